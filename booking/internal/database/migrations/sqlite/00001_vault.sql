-- +goose Up
-- One row: the key of every keyed hash, sealed like personal data so that it outlives the data key.
CREATE TABLE hash_key (
    id       BIGINT PRIMARY KEY CHECK (id = 1),
    personal BLOB NOT NULL
);

-- The data keys that something may still be sealed with.
CREATE TABLE data_keys (
    fingerprint TEXT PRIMARY KEY
);
