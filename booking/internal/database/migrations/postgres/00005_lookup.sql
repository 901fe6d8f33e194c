-- +goose Up
-- All three are derived from the ledger. An order's number is its id followed by its gene as six digits.
CREATE TABLE order_lookup (
    gene    INTEGER NOT NULL,
    id      BIGINT NOT NULL,
    account BIGINT NOT NULL,
    state   TEXT NOT NULL,
    PRIMARY KEY (gene, id)
) PARTITION BY HASH (gene);

-- A routing table: the keyed hash of a document leads to orders, whoever bought them.
CREATE TABLE passenger_orders (
    document BYTEA NOT NULL,
    id       BIGINT NOT NULL,
    gene     INTEGER NOT NULL,
    PRIMARY KEY (document, id)
) PARTITION BY HASH (document);
CREATE INDEX passenger_orders_id ON passenger_orders (id);

-- The last ledger row that the two tables reflect.
CREATE TABLE lookup_position (seq BIGINT NOT NULL);
INSERT INTO lookup_position VALUES (0);

-- +goose StatementBegin
DO $$
DECLARE
    parent TEXT;
BEGIN
    FOREACH parent IN ARRAY ARRAY['order_lookup', 'passenger_orders'] LOOP
        FOR part IN 0..7 LOOP
            EXECUTE format('CREATE TABLE %I PARTITION OF %I FOR VALUES WITH (MODULUS 8, REMAINDER %s)', parent || '_' || part, parent, part);
        END LOOP;
    END LOOP;
END
$$;
-- +goose StatementEnd
