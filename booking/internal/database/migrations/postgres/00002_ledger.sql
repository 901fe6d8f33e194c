-- +goose Up
-- Every decision, in order. Only documents and personal ever change.
CREATE TABLE ledger (
    seq       BIGINT PRIMARY KEY,
    body      BYTEA NOT NULL,
    documents BYTEA,
    personal  BYTEA
);
