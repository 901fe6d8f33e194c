-- +goose Up
CREATE TABLE accounts (
    username TEXT PRIMARY KEY,
    created  BIGINT NOT NULL,
    personal BYTEA NOT NULL
) PARTITION BY HASH (username);
CREATE INDEX accounts_created ON accounts (created);

-- Routing tables: a keyed hash leads to a username, and so to one partition of accounts.
CREATE TABLE account_emails (hash BYTEA PRIMARY KEY, username TEXT NOT NULL) PARTITION BY HASH (hash);
CREATE TABLE account_phones (hash BYTEA PRIMARY KEY, username TEXT NOT NULL) PARTITION BY HASH (hash);
CREATE TABLE account_documents (hash BYTEA PRIMARY KEY, username TEXT NOT NULL) PARTITION BY HASH (hash);

-- How often each document has been taken off an account.
CREATE TABLE document_deletions (hash BYTEA PRIMARY KEY, deletions BIGINT NOT NULL) PARTITION BY HASH (hash);

-- +goose StatementBegin
DO $$
DECLARE
    parent TEXT;
BEGIN
    FOREACH parent IN ARRAY ARRAY['accounts', 'account_emails', 'account_phones', 'account_documents', 'document_deletions'] LOOP
        FOR part IN 0..7 LOOP
            EXECUTE format('CREATE TABLE %I PARTITION OF %I FOR VALUES WITH (MODULUS 8, REMAINDER %s)', parent || '_' || part, parent, part);
        END LOOP;
    END LOOP;
END
$$;
-- +goose StatementEnd
