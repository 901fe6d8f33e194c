-- +goose Up
-- Every decision, in order. Only documents and personal ever change.
CREATE TABLE ledger (
    seq       BIGINT PRIMARY KEY,
    body      BYTEA NOT NULL,
    documents BYTEA,
    personal  BYTEA
);

-- One row: which node is to write, and until when. It only says who may try; the ledger's primary key decides.
CREATE TABLE writer_lease (
    holder  TEXT NOT NULL,
    renewed TIMESTAMPTZ NOT NULL
);
INSERT INTO writer_lease VALUES ('', 'epoch');
