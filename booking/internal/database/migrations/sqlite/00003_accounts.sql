-- +goose Up
CREATE TABLE accounts (
    username TEXT PRIMARY KEY,
    created  BIGINT NOT NULL,
    personal BLOB NOT NULL
);
CREATE INDEX accounts_created ON accounts (created);

-- Routing tables: a keyed hash leads to a username, and so to one partition of accounts.
CREATE TABLE account_emails (hash BLOB PRIMARY KEY, username TEXT NOT NULL);
CREATE TABLE account_phones (hash BLOB PRIMARY KEY, username TEXT NOT NULL);
CREATE TABLE account_documents (hash BLOB PRIMARY KEY, username TEXT NOT NULL);

-- How often each document has been taken off an account.
CREATE TABLE document_deletions (hash BLOB PRIMARY KEY, deletions BIGINT NOT NULL);
