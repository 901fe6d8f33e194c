-- +goose Up
-- A message that has left keeps its row for a while, without its content, so that adding it again does nothing.
CREATE TABLE outbox (
    id        TEXT PRIMARY KEY,
    account   BIGINT NOT NULL,
    personal  BLOB,
    added     BIGINT NOT NULL,
    due       BIGINT NOT NULL,
    attempts  BIGINT NOT NULL
);
CREATE INDEX outbox_due ON outbox (due) WHERE personal IS NOT NULL;
CREATE INDEX outbox_added ON outbox (added);
