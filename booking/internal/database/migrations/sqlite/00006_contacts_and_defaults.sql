-- +goose Up
-- Leads from the keyed hash of an account's id to its username, once the account has given up an address.
CREATE TABLE account_ids (hash BLOB PRIMARY KEY, username TEXT NOT NULL);

-- Defaults that have changed, and that a database which was already in use keeps.
CREATE TABLE kept_defaults (name TEXT PRIMARY KEY);
INSERT INTO kept_defaults (name) SELECT 'unrounded_fares' FROM hash_key;
