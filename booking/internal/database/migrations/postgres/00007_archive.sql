-- +goose Up
-- All of these only lead to rows of the ledger, and a start without a checkpoint fills them again from it.

-- One row: the ledger's rows up to seq that still count.
CREATE TABLE checkpoint (
    id   BIGINT PRIMARY KEY CHECK (id = 1),
    seq  BIGINT NOT NULL,
    body BYTEA NOT NULL
);

-- The orders that have left memory. Row seq has the order, and personal_seq, unless it is zero, its passengers.
CREATE TABLE archive_orders (
    id           BIGINT PRIMARY KEY,
    seq          BIGINT NOT NULL,
    personal_seq BIGINT NOT NULL,
    account      BIGINT NOT NULL,
    state        TEXT NOT NULL,
    last_day     TEXT NOT NULL
);
CREATE INDEX archive_orders_account ON archive_orders (account, id) WHERE account <> 0;
CREATE INDEX archive_orders_unerased ON archive_orders (last_day) WHERE personal_seq <> 0;

CREATE TABLE archive_days (day TEXT NOT NULL, id BIGINT NOT NULL, PRIMARY KEY (day, id));

CREATE TABLE archive_passengers (id BIGINT NOT NULL, document BYTEA NOT NULL, PRIMARY KEY (id, document));
CREATE INDEX archive_passengers_document ON archive_passengers (document, id);

-- What else has left memory, such as the railway's decisions about a run.
CREATE TABLE archive_facts (
    day  TEXT NOT NULL,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    seq  BIGINT NOT NULL,
    PRIMARY KEY (day, kind, name)
);
