-- +goose Up
-- Every decision, in order. Only documents and personal ever change.
CREATE TABLE ledger (
    seq       INTEGER PRIMARY KEY,
    body      BLOB NOT NULL,
    documents BLOB,
    personal  BLOB
);
