-- +goose Up
-- Every token here is a hash.
CREATE TABLE operators (
    name    TEXT PRIMARY KEY,
    role    TEXT NOT NULL,
    channel TEXT NOT NULL,
    token   BLOB NOT NULL UNIQUE
);

CREATE TABLE operator_logins (
    token       BLOB PRIMARY KEY,
    opened_with BLOB NOT NULL,
    expires     BIGINT NOT NULL
);

-- Who did what. Ids rise with time. An action outlives its operator.
CREATE TABLE actions (
    id       TEXT PRIMARY KEY,
    at       BIGINT NOT NULL,
    operator TEXT NOT NULL,
    action   TEXT NOT NULL,
    subject  TEXT NOT NULL,
    detail   TEXT NOT NULL,
    outcome  TEXT NOT NULL
);
CREATE INDEX actions_operator ON actions (operator, id);
CREATE INDEX actions_subject ON actions (subject, id);
