SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
SET default_tablespace = '';
CREATE TABLE public.account_documents (
    hash bytea NOT NULL,
    username text NOT NULL
)
PARTITION BY HASH (hash);
SET default_table_access_method = heap;
CREATE TABLE public.account_documents_0 (
    hash bytea NOT NULL,
    username text NOT NULL
);
CREATE TABLE public.account_documents_1 (
    hash bytea NOT NULL,
    username text NOT NULL
);
CREATE TABLE public.account_documents_2 (
    hash bytea NOT NULL,
    username text NOT NULL
);
CREATE TABLE public.account_documents_3 (
    hash bytea NOT NULL,
    username text NOT NULL
);
CREATE TABLE public.account_documents_4 (
    hash bytea NOT NULL,
    username text NOT NULL
);
CREATE TABLE public.account_documents_5 (
    hash bytea NOT NULL,
    username text NOT NULL
);
CREATE TABLE public.account_documents_6 (
    hash bytea NOT NULL,
    username text NOT NULL
);
CREATE TABLE public.account_documents_7 (
    hash bytea NOT NULL,
    username text NOT NULL
);
CREATE TABLE public.account_emails (
    hash bytea NOT NULL,
    username text NOT NULL
)
PARTITION BY HASH (hash);
CREATE TABLE public.account_emails_0 (
    hash bytea NOT NULL,
    username text NOT NULL
);
CREATE TABLE public.account_emails_1 (
    hash bytea NOT NULL,
    username text NOT NULL
);
CREATE TABLE public.account_emails_2 (
    hash bytea NOT NULL,
    username text NOT NULL
);
CREATE TABLE public.account_emails_3 (
    hash bytea NOT NULL,
    username text NOT NULL
);
CREATE TABLE public.account_emails_4 (
    hash bytea NOT NULL,
    username text NOT NULL
);
CREATE TABLE public.account_emails_5 (
    hash bytea NOT NULL,
    username text NOT NULL
);
CREATE TABLE public.account_emails_6 (
    hash bytea NOT NULL,
    username text NOT NULL
);
CREATE TABLE public.account_emails_7 (
    hash bytea NOT NULL,
    username text NOT NULL
);
CREATE TABLE public.account_phones (
    hash bytea NOT NULL,
    username text NOT NULL
)
PARTITION BY HASH (hash);
CREATE TABLE public.account_phones_0 (
    hash bytea NOT NULL,
    username text NOT NULL
);
CREATE TABLE public.account_phones_1 (
    hash bytea NOT NULL,
    username text NOT NULL
);
CREATE TABLE public.account_phones_2 (
    hash bytea NOT NULL,
    username text NOT NULL
);
CREATE TABLE public.account_phones_3 (
    hash bytea NOT NULL,
    username text NOT NULL
);
CREATE TABLE public.account_phones_4 (
    hash bytea NOT NULL,
    username text NOT NULL
);
CREATE TABLE public.account_phones_5 (
    hash bytea NOT NULL,
    username text NOT NULL
);
CREATE TABLE public.account_phones_6 (
    hash bytea NOT NULL,
    username text NOT NULL
);
CREATE TABLE public.account_phones_7 (
    hash bytea NOT NULL,
    username text NOT NULL
);
CREATE TABLE public.accounts (
    username text NOT NULL,
    created bigint NOT NULL,
    personal bytea NOT NULL
)
PARTITION BY HASH (username);
CREATE TABLE public.accounts_0 (
    username text NOT NULL,
    created bigint NOT NULL,
    personal bytea NOT NULL
);
CREATE TABLE public.accounts_1 (
    username text NOT NULL,
    created bigint NOT NULL,
    personal bytea NOT NULL
);
CREATE TABLE public.accounts_2 (
    username text NOT NULL,
    created bigint NOT NULL,
    personal bytea NOT NULL
);
CREATE TABLE public.accounts_3 (
    username text NOT NULL,
    created bigint NOT NULL,
    personal bytea NOT NULL
);
CREATE TABLE public.accounts_4 (
    username text NOT NULL,
    created bigint NOT NULL,
    personal bytea NOT NULL
);
CREATE TABLE public.accounts_5 (
    username text NOT NULL,
    created bigint NOT NULL,
    personal bytea NOT NULL
);
CREATE TABLE public.accounts_6 (
    username text NOT NULL,
    created bigint NOT NULL,
    personal bytea NOT NULL
);
CREATE TABLE public.accounts_7 (
    username text NOT NULL,
    created bigint NOT NULL,
    personal bytea NOT NULL
);
CREATE TABLE public.data_keys (
    fingerprint text NOT NULL
);
CREATE TABLE public.document_deletions (
    hash bytea NOT NULL,
    deletions bigint NOT NULL
)
PARTITION BY HASH (hash);
CREATE TABLE public.document_deletions_0 (
    hash bytea NOT NULL,
    deletions bigint NOT NULL
);
CREATE TABLE public.document_deletions_1 (
    hash bytea NOT NULL,
    deletions bigint NOT NULL
);
CREATE TABLE public.document_deletions_2 (
    hash bytea NOT NULL,
    deletions bigint NOT NULL
);
CREATE TABLE public.document_deletions_3 (
    hash bytea NOT NULL,
    deletions bigint NOT NULL
);
CREATE TABLE public.document_deletions_4 (
    hash bytea NOT NULL,
    deletions bigint NOT NULL
);
CREATE TABLE public.document_deletions_5 (
    hash bytea NOT NULL,
    deletions bigint NOT NULL
);
CREATE TABLE public.document_deletions_6 (
    hash bytea NOT NULL,
    deletions bigint NOT NULL
);
CREATE TABLE public.document_deletions_7 (
    hash bytea NOT NULL,
    deletions bigint NOT NULL
);
CREATE TABLE public.hash_key (
    id bigint NOT NULL,
    personal bytea NOT NULL,
    CONSTRAINT hash_key_id_check CHECK ((id = 1))
);
CREATE TABLE public.ledger (
    seq bigint NOT NULL,
    body bytea NOT NULL,
    documents bytea,
    personal bytea
);
CREATE TABLE public.lookup_position (
    seq bigint NOT NULL
);
CREATE TABLE public.order_lookup (
    gene integer NOT NULL,
    id bigint NOT NULL,
    account bigint NOT NULL,
    state text NOT NULL
)
PARTITION BY HASH (gene);
CREATE TABLE public.order_lookup_0 (
    gene integer NOT NULL,
    id bigint NOT NULL,
    account bigint NOT NULL,
    state text NOT NULL
);
CREATE TABLE public.order_lookup_1 (
    gene integer NOT NULL,
    id bigint NOT NULL,
    account bigint NOT NULL,
    state text NOT NULL
);
CREATE TABLE public.order_lookup_2 (
    gene integer NOT NULL,
    id bigint NOT NULL,
    account bigint NOT NULL,
    state text NOT NULL
);
CREATE TABLE public.order_lookup_3 (
    gene integer NOT NULL,
    id bigint NOT NULL,
    account bigint NOT NULL,
    state text NOT NULL
);
CREATE TABLE public.order_lookup_4 (
    gene integer NOT NULL,
    id bigint NOT NULL,
    account bigint NOT NULL,
    state text NOT NULL
);
CREATE TABLE public.order_lookup_5 (
    gene integer NOT NULL,
    id bigint NOT NULL,
    account bigint NOT NULL,
    state text NOT NULL
);
CREATE TABLE public.order_lookup_6 (
    gene integer NOT NULL,
    id bigint NOT NULL,
    account bigint NOT NULL,
    state text NOT NULL
);
CREATE TABLE public.order_lookup_7 (
    gene integer NOT NULL,
    id bigint NOT NULL,
    account bigint NOT NULL,
    state text NOT NULL
);
CREATE TABLE public.outbox (
    id text NOT NULL,
    account bigint NOT NULL,
    personal bytea,
    added bigint NOT NULL,
    due bigint NOT NULL,
    attempts bigint NOT NULL
);
CREATE TABLE public.passenger_orders (
    document bytea NOT NULL,
    id bigint NOT NULL,
    gene integer NOT NULL
)
PARTITION BY HASH (document);
CREATE TABLE public.passenger_orders_0 (
    document bytea NOT NULL,
    id bigint NOT NULL,
    gene integer NOT NULL
);
CREATE TABLE public.passenger_orders_1 (
    document bytea NOT NULL,
    id bigint NOT NULL,
    gene integer NOT NULL
);
CREATE TABLE public.passenger_orders_2 (
    document bytea NOT NULL,
    id bigint NOT NULL,
    gene integer NOT NULL
);
CREATE TABLE public.passenger_orders_3 (
    document bytea NOT NULL,
    id bigint NOT NULL,
    gene integer NOT NULL
);
CREATE TABLE public.passenger_orders_4 (
    document bytea NOT NULL,
    id bigint NOT NULL,
    gene integer NOT NULL
);
CREATE TABLE public.passenger_orders_5 (
    document bytea NOT NULL,
    id bigint NOT NULL,
    gene integer NOT NULL
);
CREATE TABLE public.passenger_orders_6 (
    document bytea NOT NULL,
    id bigint NOT NULL,
    gene integer NOT NULL
);
CREATE TABLE public.passenger_orders_7 (
    document bytea NOT NULL,
    id bigint NOT NULL,
    gene integer NOT NULL
);
CREATE TABLE public.schema_versions (
    id integer NOT NULL,
    version_id bigint NOT NULL,
    is_applied boolean NOT NULL,
    tstamp timestamp without time zone DEFAULT now() NOT NULL
);
ALTER TABLE public.schema_versions ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.schema_versions_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.writer_lease (
    holder text NOT NULL,
    renewed timestamp with time zone NOT NULL
);
ALTER TABLE ONLY public.account_documents ATTACH PARTITION public.account_documents_0 FOR VALUES WITH (modulus 8, remainder 0);
ALTER TABLE ONLY public.account_documents ATTACH PARTITION public.account_documents_1 FOR VALUES WITH (modulus 8, remainder 1);
ALTER TABLE ONLY public.account_documents ATTACH PARTITION public.account_documents_2 FOR VALUES WITH (modulus 8, remainder 2);
ALTER TABLE ONLY public.account_documents ATTACH PARTITION public.account_documents_3 FOR VALUES WITH (modulus 8, remainder 3);
ALTER TABLE ONLY public.account_documents ATTACH PARTITION public.account_documents_4 FOR VALUES WITH (modulus 8, remainder 4);
ALTER TABLE ONLY public.account_documents ATTACH PARTITION public.account_documents_5 FOR VALUES WITH (modulus 8, remainder 5);
ALTER TABLE ONLY public.account_documents ATTACH PARTITION public.account_documents_6 FOR VALUES WITH (modulus 8, remainder 6);
ALTER TABLE ONLY public.account_documents ATTACH PARTITION public.account_documents_7 FOR VALUES WITH (modulus 8, remainder 7);
ALTER TABLE ONLY public.account_emails ATTACH PARTITION public.account_emails_0 FOR VALUES WITH (modulus 8, remainder 0);
ALTER TABLE ONLY public.account_emails ATTACH PARTITION public.account_emails_1 FOR VALUES WITH (modulus 8, remainder 1);
ALTER TABLE ONLY public.account_emails ATTACH PARTITION public.account_emails_2 FOR VALUES WITH (modulus 8, remainder 2);
ALTER TABLE ONLY public.account_emails ATTACH PARTITION public.account_emails_3 FOR VALUES WITH (modulus 8, remainder 3);
ALTER TABLE ONLY public.account_emails ATTACH PARTITION public.account_emails_4 FOR VALUES WITH (modulus 8, remainder 4);
ALTER TABLE ONLY public.account_emails ATTACH PARTITION public.account_emails_5 FOR VALUES WITH (modulus 8, remainder 5);
ALTER TABLE ONLY public.account_emails ATTACH PARTITION public.account_emails_6 FOR VALUES WITH (modulus 8, remainder 6);
ALTER TABLE ONLY public.account_emails ATTACH PARTITION public.account_emails_7 FOR VALUES WITH (modulus 8, remainder 7);
ALTER TABLE ONLY public.account_phones ATTACH PARTITION public.account_phones_0 FOR VALUES WITH (modulus 8, remainder 0);
ALTER TABLE ONLY public.account_phones ATTACH PARTITION public.account_phones_1 FOR VALUES WITH (modulus 8, remainder 1);
ALTER TABLE ONLY public.account_phones ATTACH PARTITION public.account_phones_2 FOR VALUES WITH (modulus 8, remainder 2);
ALTER TABLE ONLY public.account_phones ATTACH PARTITION public.account_phones_3 FOR VALUES WITH (modulus 8, remainder 3);
ALTER TABLE ONLY public.account_phones ATTACH PARTITION public.account_phones_4 FOR VALUES WITH (modulus 8, remainder 4);
ALTER TABLE ONLY public.account_phones ATTACH PARTITION public.account_phones_5 FOR VALUES WITH (modulus 8, remainder 5);
ALTER TABLE ONLY public.account_phones ATTACH PARTITION public.account_phones_6 FOR VALUES WITH (modulus 8, remainder 6);
ALTER TABLE ONLY public.account_phones ATTACH PARTITION public.account_phones_7 FOR VALUES WITH (modulus 8, remainder 7);
ALTER TABLE ONLY public.accounts ATTACH PARTITION public.accounts_0 FOR VALUES WITH (modulus 8, remainder 0);
ALTER TABLE ONLY public.accounts ATTACH PARTITION public.accounts_1 FOR VALUES WITH (modulus 8, remainder 1);
ALTER TABLE ONLY public.accounts ATTACH PARTITION public.accounts_2 FOR VALUES WITH (modulus 8, remainder 2);
ALTER TABLE ONLY public.accounts ATTACH PARTITION public.accounts_3 FOR VALUES WITH (modulus 8, remainder 3);
ALTER TABLE ONLY public.accounts ATTACH PARTITION public.accounts_4 FOR VALUES WITH (modulus 8, remainder 4);
ALTER TABLE ONLY public.accounts ATTACH PARTITION public.accounts_5 FOR VALUES WITH (modulus 8, remainder 5);
ALTER TABLE ONLY public.accounts ATTACH PARTITION public.accounts_6 FOR VALUES WITH (modulus 8, remainder 6);
ALTER TABLE ONLY public.accounts ATTACH PARTITION public.accounts_7 FOR VALUES WITH (modulus 8, remainder 7);
ALTER TABLE ONLY public.document_deletions ATTACH PARTITION public.document_deletions_0 FOR VALUES WITH (modulus 8, remainder 0);
ALTER TABLE ONLY public.document_deletions ATTACH PARTITION public.document_deletions_1 FOR VALUES WITH (modulus 8, remainder 1);
ALTER TABLE ONLY public.document_deletions ATTACH PARTITION public.document_deletions_2 FOR VALUES WITH (modulus 8, remainder 2);
ALTER TABLE ONLY public.document_deletions ATTACH PARTITION public.document_deletions_3 FOR VALUES WITH (modulus 8, remainder 3);
ALTER TABLE ONLY public.document_deletions ATTACH PARTITION public.document_deletions_4 FOR VALUES WITH (modulus 8, remainder 4);
ALTER TABLE ONLY public.document_deletions ATTACH PARTITION public.document_deletions_5 FOR VALUES WITH (modulus 8, remainder 5);
ALTER TABLE ONLY public.document_deletions ATTACH PARTITION public.document_deletions_6 FOR VALUES WITH (modulus 8, remainder 6);
ALTER TABLE ONLY public.document_deletions ATTACH PARTITION public.document_deletions_7 FOR VALUES WITH (modulus 8, remainder 7);
ALTER TABLE ONLY public.order_lookup ATTACH PARTITION public.order_lookup_0 FOR VALUES WITH (modulus 8, remainder 0);
ALTER TABLE ONLY public.order_lookup ATTACH PARTITION public.order_lookup_1 FOR VALUES WITH (modulus 8, remainder 1);
ALTER TABLE ONLY public.order_lookup ATTACH PARTITION public.order_lookup_2 FOR VALUES WITH (modulus 8, remainder 2);
ALTER TABLE ONLY public.order_lookup ATTACH PARTITION public.order_lookup_3 FOR VALUES WITH (modulus 8, remainder 3);
ALTER TABLE ONLY public.order_lookup ATTACH PARTITION public.order_lookup_4 FOR VALUES WITH (modulus 8, remainder 4);
ALTER TABLE ONLY public.order_lookup ATTACH PARTITION public.order_lookup_5 FOR VALUES WITH (modulus 8, remainder 5);
ALTER TABLE ONLY public.order_lookup ATTACH PARTITION public.order_lookup_6 FOR VALUES WITH (modulus 8, remainder 6);
ALTER TABLE ONLY public.order_lookup ATTACH PARTITION public.order_lookup_7 FOR VALUES WITH (modulus 8, remainder 7);
ALTER TABLE ONLY public.passenger_orders ATTACH PARTITION public.passenger_orders_0 FOR VALUES WITH (modulus 8, remainder 0);
ALTER TABLE ONLY public.passenger_orders ATTACH PARTITION public.passenger_orders_1 FOR VALUES WITH (modulus 8, remainder 1);
ALTER TABLE ONLY public.passenger_orders ATTACH PARTITION public.passenger_orders_2 FOR VALUES WITH (modulus 8, remainder 2);
ALTER TABLE ONLY public.passenger_orders ATTACH PARTITION public.passenger_orders_3 FOR VALUES WITH (modulus 8, remainder 3);
ALTER TABLE ONLY public.passenger_orders ATTACH PARTITION public.passenger_orders_4 FOR VALUES WITH (modulus 8, remainder 4);
ALTER TABLE ONLY public.passenger_orders ATTACH PARTITION public.passenger_orders_5 FOR VALUES WITH (modulus 8, remainder 5);
ALTER TABLE ONLY public.passenger_orders ATTACH PARTITION public.passenger_orders_6 FOR VALUES WITH (modulus 8, remainder 6);
ALTER TABLE ONLY public.passenger_orders ATTACH PARTITION public.passenger_orders_7 FOR VALUES WITH (modulus 8, remainder 7);
COPY public.account_documents_0 (hash, username) FROM stdin;
\.
COPY public.account_documents_1 (hash, username) FROM stdin;
\.
COPY public.account_documents_2 (hash, username) FROM stdin;
\.
COPY public.account_documents_3 (hash, username) FROM stdin;
\.
COPY public.account_documents_4 (hash, username) FROM stdin;
\\x367ea7d8a9518946ca9c808954d541c0	li
\.
COPY public.account_documents_5 (hash, username) FROM stdin;
\.
COPY public.account_documents_6 (hash, username) FROM stdin;
\.
COPY public.account_documents_7 (hash, username) FROM stdin;
\.
COPY public.account_emails_0 (hash, username) FROM stdin;
\.
COPY public.account_emails_1 (hash, username) FROM stdin;
\.
COPY public.account_emails_2 (hash, username) FROM stdin;
\.
COPY public.account_emails_3 (hash, username) FROM stdin;
\.
COPY public.account_emails_4 (hash, username) FROM stdin;
\.
COPY public.account_emails_5 (hash, username) FROM stdin;
\\x8c96ae83fbda4a06770b4edacde9c0cf	li
\.
COPY public.account_emails_6 (hash, username) FROM stdin;
\.
COPY public.account_emails_7 (hash, username) FROM stdin;
\.
COPY public.account_phones_0 (hash, username) FROM stdin;
\.
COPY public.account_phones_1 (hash, username) FROM stdin;
\.
COPY public.account_phones_2 (hash, username) FROM stdin;
\.
COPY public.account_phones_3 (hash, username) FROM stdin;
\.
COPY public.account_phones_4 (hash, username) FROM stdin;
\.
COPY public.account_phones_5 (hash, username) FROM stdin;
\.
COPY public.account_phones_6 (hash, username) FROM stdin;
\.
COPY public.account_phones_7 (hash, username) FROM stdin;
\.
COPY public.accounts_0 (username, created, personal) FROM stdin;
\.
COPY public.accounts_1 (username, created, personal) FROM stdin;
\.
COPY public.accounts_2 (username, created, personal) FROM stdin;
\.
COPY public.accounts_3 (username, created, personal) FROM stdin;
li	1798233487372	\\x012a304396e545b0888b5c8220d43e2281062d9d79f82303ca5b8425578c0a88fd5020bb37c5d8946345bf6fcec69517ed204fe3aa46e28e82cca9aba59888c22235538429421b2a49faef0f3b1ec54feed1ee37a476b0d84243d58f9c97c4fe4c2ce43d37f6afab74672c2ef023c0a7d6f758b6a0841c90f8bba5ac34864af3920ef8a07aaf4b860f2409c591482aafbdca33fc2af132adca8c411b3e098842b08ede8d1200dad13a2560ca9765c905891ba38d71e875ceae04e203e5063406cd066dab52632f6852a8c77d6822bca4b08f1063590944584947805241cffb9cd1ef08e8ef6b772e72f1e1cd7f874ad5f61a66731b4a5b774327cd948f93cf5ff3301f06f3257e9d82387d83f85d7c6a0b60eae681acf5213400293e1721c1d517722415e893caec71e7813fc69d745e1e93f841523b09f5301efa7bd883e7fed179e72af8e3a0d267f421f8d80c2fac0fca8f860920b81cccd194a3510425468ed7021ebbd1a1e8ab0971965480c23beb811a885ebf5742179aa84e97a0795678b3d784dbe4946a8491eef3d45985823acf34d81595bf459cea116d3a42fbf84c91f0d359d1a2d4d01116bae58a5345c80fa96b2d5cc5a48828132ca118beaec9f94af9b5d71eec75af8813266bfde15a46773b1c2c20f63468a1179efea7f139ccaf81959240c4adad691d93f16b57b975177968a3416b49013d75a257a80892ee47b98e2ad7c077110ec1d21f2739815d0af4fc3deee5e5a5caa57c26a7c1c15035c763cf1ba297c21f8e8f138fa8bd69df8b91c28811686e293d41e72fb64f95badd4f94f04aa6808d69b451d3
\.
COPY public.accounts_4 (username, created, personal) FROM stdin;
\.
COPY public.accounts_5 (username, created, personal) FROM stdin;
\.
COPY public.accounts_6 (username, created, personal) FROM stdin;
\.
COPY public.accounts_7 (username, created, personal) FROM stdin;
\.
COPY public.data_keys (fingerprint) FROM stdin;
2a304396
\.
COPY public.document_deletions_0 (hash, deletions) FROM stdin;
\.
COPY public.document_deletions_1 (hash, deletions) FROM stdin;
\.
COPY public.document_deletions_2 (hash, deletions) FROM stdin;
\.
COPY public.document_deletions_3 (hash, deletions) FROM stdin;
\.
COPY public.document_deletions_4 (hash, deletions) FROM stdin;
\.
COPY public.document_deletions_5 (hash, deletions) FROM stdin;
\.
COPY public.document_deletions_6 (hash, deletions) FROM stdin;
\.
COPY public.document_deletions_7 (hash, deletions) FROM stdin;
\.
COPY public.hash_key (id, personal) FROM stdin;
1	\\x012a30439696f966f0312dad1aa7da12a3b211220cab55cad382303a6aa9fdb020ea9dbfa013453d4d119ef31d016c411879c701297e71260ce979eb5b6bf1d3a87f47773205bf9f6ed634f6a018cf2f860a50cd1f
\.
COPY public.ledger (seq, body, documents, personal) FROM stdin;
1	\\x01030100c313ebb1	\N	\N
2	\\x010180a080d293fce4933795b80a1054fe495908474837a18463058bc4a4dabbf3e2af97b6fee69c010468656c6400aabaa4cd949392b75f959dd2a6ca89c9db2f00d2fdb095a16e03434e590000016b2f323033302d30312d31335f47315f3037303030305f723635656e68666d2e723635656e68666d2e6f7862367a34706f02473103564e500d4265696a696e6720536f757468e0f1dc8e0e80c20303414f48115368616e6768616920486f6e677169616fc8f3de8e0e80c203010000067365636f6e640000f4c30600000001030231412f323033302d30312d31335f47315f3037303030305f723635656e68666d2e723635656e68666d2e6f7862367a34706f03564e5003414f480000000002dd62da99	\\x011030c1f76b09d4a06e88a826dffbcf09d5a59c80ec	\\x012a304396671ea384d42cce3b6112178a00bddae12cf250e2da88b667456105c00d38ec0dd6d293285a4890e39673f254181c402f4cc319c3c4d5228694d5884ea8f1ae57b5ba1703075f7f
3	\\x010180a080d293fce4933795b80a1054fe495908474837a18463058bc4a4dabbf3e2af97b6fee69c010468656c6400aabaa4cd949392b75f959dd2a6ca89c9db2f00d2fdb095a16e03434e590000016b2f323033302d30312d31335f47315f3037303030305f723635656e68666d2e723635656e68666d2e6f7862367a34706f02473103564e500d4265696a696e6720536f757468e0f1dc8e0e80c20303414f48115368616e6768616920486f6e677169616fc8f3de8e0e80c203010000067365636f6e640000f4c30600000001030231412f323033302d30312d31335f47315f3037303030305f723635656e68666d2e723635656e68666d2e6f7862367a34706f03564e5003414f482273616e64626f785f484348325545555551415343474d554f4b4c55565748565a4543b203687474703a2f2f3132372e302e302e313a31373933302f73616e64626f782f7061792f65794a76636d526c63694936496a4d354e7a517a4d4463334f5445334d7a45354e544d324e6a51784e7a45774d6a6b694c434a6a614746795a3255694f694a7a5957356b596d39345830684453444a5652565656555546545130644e5655394c5446565756306857576b564449697769634746705a4349365a6d467363325573496d467462335675644349364e544d304f546773496d4e31636e4a6c626d4e35496a6f695130355a496977695a47567a59334a7063485270623234694f6949794d444d774c5441784c54457a494563784c4342435a576c716157356e49464e766458526f494f4b476b694254614746755a326868615342496232356e63576c6862794973496e4a6c64485679626c3931636d77694f694a6f644852774f6938764d5449334c6a41754d4334784f6a45334f544d774c3239795a4756796379387a4f5463304d7a41334e7a6b784e7a4d784f54557a4e6a59304d5463784d444935496e302e664d2d6363384a72433343736c52697138336132386d56676c31616c47715f5451377436785447674d5f67000002e9d21821	\N	\N
4	\\x010180a080d293fce4933795b80a1054fe495908474837a18463058bc4a4dabbf3e2af97b6fee69c01047061696400aabaa4cd949392b75f959dd2a6ca89c9db2f00d2fdb095a16e03434e590000016b2f323033302d30312d31335f47315f3037303030305f723635656e68666d2e723635656e68666d2e6f7862367a34706f02473103564e500d4265696a696e6720536f757468e0f1dc8e0e80c20303414f48115368616e6768616920486f6e677169616fc8f3de8e0e80c203010000067365636f6e640000f4c30600000001030231412f323033302d30312d31335f47315f3037303030305f723635656e68666d2e723635656e68666d2e6f7862367a34706f03564e5003414f480000012273616e64626f785f484348325545555551415343474d554f4b4c55565748565a454300021ac3b727	\N	\N
5	\\x010180a080da93fce49337b5972a107e468e1922ee461e8281c4af12e7d620aba293c3c3d3e8d56c0468656c640000f5c0dd9fc78d88ddd90100dafdb095a16e03434e590000016b2f323033302d30312d31335f47315f3037303030305f723635656e68666d2e723635656e68666d2e6f7862367a34706f02473103564e500d4265696a696e6720536f757468e0f1dc8e0e80c20303414f48115368616e6768616920486f6e677169616fc8f3de8e0e80c203010000067365636f6e640000f4c30600000001030231422f323033302d30312d31335f47315f3037303030305f723635656e68666d2e723635656e68666d2e6f7862367a34706f03564e5003414f480000000005363c7763	\\x0110d9ba206c73f76075acbe3416a24baf17c77e6b9e	\\x012a30439669770d86f8f782540521410ac0c354108ef743cf2be85595456eaea82367bf9a57e01f7caeab56d6f835d2729a3ae44915fb61f62c042bb710
6	\\x010180a080de93fce49337f1ba3610cec4b490f96741d19035544f7cc5e4b1e0bac6ebbafc8fc33e0468656c640000f6f9a087bcb69da65700defdb095a16e03434e590000016b2f323033302d30312d31335f47315f3037303030305f723635656e68666d2e723635656e68666d2e6f7862367a34706f02473103564e500d4265696a696e6720536f757468e0f1dc8e0e80c20303414f48115368616e6768616920486f6e677169616fc8f3de8e0e80c203010000067365636f6e640000f4c30600000001030231432f323033302d30312d31335f47315f3037303030305f723635656e68666d2e723635656e68666d2e6f7862367a34706f03564e5003414f4800000000066b5e1887	\\x0110574c75b3c0e83cf65751c22ccbcd3925bbabc6bd	\\x012a304396abda8ba170904c0f2231057cacaf4b7fc0df072c506ea02d8810da67169993c5e9e1e652a66b9bfff5ac350de60e044f1ab40ad319176faa44
7	\\x010180a080de93fce49337f1ba3610cec4b490f96741d19035544f7cc5e4b1e0bac6ebbafc8fc33e0468656c640000f6f9a087bcb69da65700defdb095a16e03434e590000016b2f323033302d30312d31335f47315f3037303030305f723635656e68666d2e723635656e68666d2e6f7862367a34706f02473103564e500d4265696a696e6720536f757468e0f1dc8e0e80c20303414f48115368616e6768616920486f6e677169616fc8f3de8e0e80c203010000067365636f6e640000f4c30600000001030231432f323033302d30312d31335f47315f3037303030305f723635656e68666d2e723635656e68666d2e6f7862367a34706f03564e5003414f482273616e64626f785f5a594d42574e4549573357495458444d36434d474f3257554153b203687474703a2f2f3132372e302e302e313a31373933302f73616e64626f782f7061792f65794a76636d526c63694936496a4d354e7a517a4d4463334f5445334e5463784d546b304f4467344f5449794e7a4d694c434a6a614746795a3255694f694a7a5957356b596d39345831705a54554a58546b564a567a4e58535652595245303251303148547a4a585655465449697769634746705a4349365a6d467363325573496d467462335675644349364e544d304f546773496d4e31636e4a6c626d4e35496a6f695130355a496977695a47567a59334a7063485270623234694f6949794d444d774c5441784c54457a494563784c4342435a576c716157356e49464e766458526f494f4b476b694254614746755a326868615342496232356e63576c6862794973496e4a6c64485679626c3931636d77694f694a6f644852774f6938764d5449334c6a41754d4334784f6a45334f544d774c3239795a4756796379387a4f5463304d7a41334e7a6b784e7a55334d5445354e4467344f446b794d6a637a496e302e48533276507a496a3056484d5242465f3473696d565638337143796a524139765276437365452d343366410000061f91d70c	\N	\N
8	\\x010180a080de93fce49337f1ba3610cec4b490f96741d19035544f7cc5e4b1e0bac6ebbafc8fc33e04706169640000f6f9a087bcb69da65700defdb095a16e03434e590000016b2f323033302d30312d31335f47315f3037303030305f723635656e68666d2e723635656e68666d2e6f7862367a34706f02473103564e500d4265696a696e6720536f757468e0f1dc8e0e80c20303414f48115368616e6768616920486f6e677169616fc8f3de8e0e80c203010000067365636f6e640000f4c30600000001030231432f323033302d30312d31335f47315f3037303030305f723635656e68666d2e723635656e68666d2e6f7862367a34706f03564e5003414f480000012273616e64626f785f5a594d42574e4549573357495458444d36434d474f32575541530006f8453948	\N	\N
9	\\x010180a080de93fce49337f1ba3610cec4b490f96741d19035544f7cc5e4b1e0bac6ebbafc8fc33e08726566756e6465640000f6f9a087bcb69da65700defdb095a16e03434e590000016b2f323033302d30312d31335f47315f3037303030305f723635656e68666d2e723635656e68666d2e6f7862367a34706f02473103564e500d4265696a696e6720536f757468e0f1dc8e0e80c20303414f48115368616e6768616920486f6e677169616fc8f3de8e0e80c203010000067365636f6e640000f4c30601e4290001030231432f323033302d30312d31335f47315f3037303030305f723635656e68666d2e723635656e68666d2e6f7862367a34706f03564e5003414f480000012273616e64626f785f5a594d42574e4549573357495458444d36434d474f3257554153012273616e64626f785f5a594d42574e4549573357495458444d36434d474f3257554153909a06000639a01023	\N	\N
10	\\x010180a080de93fce49337f1ba3610cec4b490f96741d19035544f7cc5e4b1e0bac6ebbafc8fc33e08726566756e6465640000f6f9a087bcb69da65700defdb095a16e03434e590000016b2f323033302d30312d31335f47315f3037303030305f723635656e68666d2e723635656e68666d2e6f7862367a34706f02473103564e500d4265696a696e6720536f757468e0f1dc8e0e80c20303414f48115368616e6768616920486f6e677169616fc8f3de8e0e80c203010000067365636f6e640000f4c30601e4290001030231432f323033302d30312d31335f47315f3037303030305f723635656e68666d2e723635656e68666d2e6f7862367a34706f03564e5003414f480000012273616e64626f785f5a594d42574e4549573357495458444d36434d474f3257554153012273616e64626f785f5a594d42574e4549573357495458444d36434d474f3257554153909a06010694ce738e	\N	\N
11	\\x01030216687474703a2f2f3132372e302e302e313a3431343533278ae96b	\N	\N
\.
COPY public.lookup_position (seq) FROM stdin;
11
\.
COPY public.order_lookup_0 (gene, id, account, state) FROM stdin;
\.
COPY public.order_lookup_1 (gene, id, account, state) FROM stdin;
171029	3974307791731953664	3438256752122171029	paid
\.
COPY public.order_lookup_2 (gene, id, account, state) FROM stdin;
691125	3974307791748730880	0	held
\.
COPY public.order_lookup_3 (gene, id, account, state) FROM stdin;
\.
COPY public.order_lookup_4 (gene, id, account, state) FROM stdin;
\.
COPY public.order_lookup_5 (gene, id, account, state) FROM stdin;
\.
COPY public.order_lookup_6 (gene, id, account, state) FROM stdin;
892273	3974307791757119488	0	refunded
\.
COPY public.order_lookup_7 (gene, id, account, state) FROM stdin;
\.
COPY public.outbox (id, account, personal, added, due, attempts) FROM stdin;
\.
COPY public.passenger_orders_0 (document, id, gene) FROM stdin;
\.
COPY public.passenger_orders_1 (document, id, gene) FROM stdin;
\\x30c1f76b09d4a06e88a826dffbcf09d5	3974307791731953664	171029
\.
COPY public.passenger_orders_2 (document, id, gene) FROM stdin;
\.
COPY public.passenger_orders_3 (document, id, gene) FROM stdin;
\\xd9ba206c73f76075acbe3416a24baf17	3974307791748730880	691125
\.
COPY public.passenger_orders_4 (document, id, gene) FROM stdin;
\.
COPY public.passenger_orders_5 (document, id, gene) FROM stdin;
\.
COPY public.passenger_orders_6 (document, id, gene) FROM stdin;
\\x574c75b3c0e83cf65751c22ccbcd3925	3974307791757119488	892273
\.
COPY public.passenger_orders_7 (document, id, gene) FROM stdin;
\.
COPY public.schema_versions (id, version_id, is_applied, tstamp) FROM stdin;
1	0	t	2026-12-29 06:44:47.319116
2	1	t	2026-12-29 06:44:47.348148
3	2	t	2026-12-29 06:44:47.376264
4	3	t	2026-12-29 06:44:47.398339
5	4	t	2026-12-29 06:44:47.832772
6	5	t	2026-12-29 06:44:47.841628
\.
COPY public.writer_lease (holder, renewed) FROM stdin;
	1970-01-01 00:00:00+00
\.
SELECT pg_catalog.setval('public.schema_versions_id_seq', 6, true);
ALTER TABLE ONLY public.account_documents
    ADD CONSTRAINT account_documents_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.account_documents_0
    ADD CONSTRAINT account_documents_0_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.account_documents_1
    ADD CONSTRAINT account_documents_1_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.account_documents_2
    ADD CONSTRAINT account_documents_2_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.account_documents_3
    ADD CONSTRAINT account_documents_3_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.account_documents_4
    ADD CONSTRAINT account_documents_4_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.account_documents_5
    ADD CONSTRAINT account_documents_5_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.account_documents_6
    ADD CONSTRAINT account_documents_6_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.account_documents_7
    ADD CONSTRAINT account_documents_7_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.account_emails
    ADD CONSTRAINT account_emails_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.account_emails_0
    ADD CONSTRAINT account_emails_0_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.account_emails_1
    ADD CONSTRAINT account_emails_1_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.account_emails_2
    ADD CONSTRAINT account_emails_2_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.account_emails_3
    ADD CONSTRAINT account_emails_3_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.account_emails_4
    ADD CONSTRAINT account_emails_4_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.account_emails_5
    ADD CONSTRAINT account_emails_5_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.account_emails_6
    ADD CONSTRAINT account_emails_6_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.account_emails_7
    ADD CONSTRAINT account_emails_7_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.account_phones
    ADD CONSTRAINT account_phones_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.account_phones_0
    ADD CONSTRAINT account_phones_0_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.account_phones_1
    ADD CONSTRAINT account_phones_1_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.account_phones_2
    ADD CONSTRAINT account_phones_2_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.account_phones_3
    ADD CONSTRAINT account_phones_3_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.account_phones_4
    ADD CONSTRAINT account_phones_4_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.account_phones_5
    ADD CONSTRAINT account_phones_5_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.account_phones_6
    ADD CONSTRAINT account_phones_6_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.account_phones_7
    ADD CONSTRAINT account_phones_7_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.accounts
    ADD CONSTRAINT accounts_pkey PRIMARY KEY (username);
ALTER TABLE ONLY public.accounts_0
    ADD CONSTRAINT accounts_0_pkey PRIMARY KEY (username);
ALTER TABLE ONLY public.accounts_1
    ADD CONSTRAINT accounts_1_pkey PRIMARY KEY (username);
ALTER TABLE ONLY public.accounts_2
    ADD CONSTRAINT accounts_2_pkey PRIMARY KEY (username);
ALTER TABLE ONLY public.accounts_3
    ADD CONSTRAINT accounts_3_pkey PRIMARY KEY (username);
ALTER TABLE ONLY public.accounts_4
    ADD CONSTRAINT accounts_4_pkey PRIMARY KEY (username);
ALTER TABLE ONLY public.accounts_5
    ADD CONSTRAINT accounts_5_pkey PRIMARY KEY (username);
ALTER TABLE ONLY public.accounts_6
    ADD CONSTRAINT accounts_6_pkey PRIMARY KEY (username);
ALTER TABLE ONLY public.accounts_7
    ADD CONSTRAINT accounts_7_pkey PRIMARY KEY (username);
ALTER TABLE ONLY public.data_keys
    ADD CONSTRAINT data_keys_pkey PRIMARY KEY (fingerprint);
ALTER TABLE ONLY public.document_deletions
    ADD CONSTRAINT document_deletions_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.document_deletions_0
    ADD CONSTRAINT document_deletions_0_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.document_deletions_1
    ADD CONSTRAINT document_deletions_1_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.document_deletions_2
    ADD CONSTRAINT document_deletions_2_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.document_deletions_3
    ADD CONSTRAINT document_deletions_3_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.document_deletions_4
    ADD CONSTRAINT document_deletions_4_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.document_deletions_5
    ADD CONSTRAINT document_deletions_5_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.document_deletions_6
    ADD CONSTRAINT document_deletions_6_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.document_deletions_7
    ADD CONSTRAINT document_deletions_7_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.hash_key
    ADD CONSTRAINT hash_key_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.ledger
    ADD CONSTRAINT ledger_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY public.order_lookup
    ADD CONSTRAINT order_lookup_pkey PRIMARY KEY (gene, id);
ALTER TABLE ONLY public.order_lookup_0
    ADD CONSTRAINT order_lookup_0_pkey PRIMARY KEY (gene, id);
ALTER TABLE ONLY public.order_lookup_1
    ADD CONSTRAINT order_lookup_1_pkey PRIMARY KEY (gene, id);
ALTER TABLE ONLY public.order_lookup_2
    ADD CONSTRAINT order_lookup_2_pkey PRIMARY KEY (gene, id);
ALTER TABLE ONLY public.order_lookup_3
    ADD CONSTRAINT order_lookup_3_pkey PRIMARY KEY (gene, id);
ALTER TABLE ONLY public.order_lookup_4
    ADD CONSTRAINT order_lookup_4_pkey PRIMARY KEY (gene, id);
ALTER TABLE ONLY public.order_lookup_5
    ADD CONSTRAINT order_lookup_5_pkey PRIMARY KEY (gene, id);
ALTER TABLE ONLY public.order_lookup_6
    ADD CONSTRAINT order_lookup_6_pkey PRIMARY KEY (gene, id);
ALTER TABLE ONLY public.order_lookup_7
    ADD CONSTRAINT order_lookup_7_pkey PRIMARY KEY (gene, id);
ALTER TABLE ONLY public.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.passenger_orders
    ADD CONSTRAINT passenger_orders_pkey PRIMARY KEY (document, id);
ALTER TABLE ONLY public.passenger_orders_0
    ADD CONSTRAINT passenger_orders_0_pkey PRIMARY KEY (document, id);
ALTER TABLE ONLY public.passenger_orders_1
    ADD CONSTRAINT passenger_orders_1_pkey PRIMARY KEY (document, id);
ALTER TABLE ONLY public.passenger_orders_2
    ADD CONSTRAINT passenger_orders_2_pkey PRIMARY KEY (document, id);
ALTER TABLE ONLY public.passenger_orders_3
    ADD CONSTRAINT passenger_orders_3_pkey PRIMARY KEY (document, id);
ALTER TABLE ONLY public.passenger_orders_4
    ADD CONSTRAINT passenger_orders_4_pkey PRIMARY KEY (document, id);
ALTER TABLE ONLY public.passenger_orders_5
    ADD CONSTRAINT passenger_orders_5_pkey PRIMARY KEY (document, id);
ALTER TABLE ONLY public.passenger_orders_6
    ADD CONSTRAINT passenger_orders_6_pkey PRIMARY KEY (document, id);
ALTER TABLE ONLY public.passenger_orders_7
    ADD CONSTRAINT passenger_orders_7_pkey PRIMARY KEY (document, id);
ALTER TABLE ONLY public.schema_versions
    ADD CONSTRAINT schema_versions_pkey PRIMARY KEY (id);
CREATE INDEX accounts_created ON ONLY public.accounts USING btree (created);
CREATE INDEX accounts_0_created_idx ON public.accounts_0 USING btree (created);
CREATE INDEX accounts_1_created_idx ON public.accounts_1 USING btree (created);
CREATE INDEX accounts_2_created_idx ON public.accounts_2 USING btree (created);
CREATE INDEX accounts_3_created_idx ON public.accounts_3 USING btree (created);
CREATE INDEX accounts_4_created_idx ON public.accounts_4 USING btree (created);
CREATE INDEX accounts_5_created_idx ON public.accounts_5 USING btree (created);
CREATE INDEX accounts_6_created_idx ON public.accounts_6 USING btree (created);
CREATE INDEX accounts_7_created_idx ON public.accounts_7 USING btree (created);
CREATE INDEX outbox_added ON public.outbox USING btree (added);
CREATE INDEX outbox_due ON public.outbox USING btree (due) WHERE (personal IS NOT NULL);
CREATE INDEX passenger_orders_id ON ONLY public.passenger_orders USING btree (id);
CREATE INDEX passenger_orders_0_id_idx ON public.passenger_orders_0 USING btree (id);
CREATE INDEX passenger_orders_1_id_idx ON public.passenger_orders_1 USING btree (id);
CREATE INDEX passenger_orders_2_id_idx ON public.passenger_orders_2 USING btree (id);
CREATE INDEX passenger_orders_3_id_idx ON public.passenger_orders_3 USING btree (id);
CREATE INDEX passenger_orders_4_id_idx ON public.passenger_orders_4 USING btree (id);
CREATE INDEX passenger_orders_5_id_idx ON public.passenger_orders_5 USING btree (id);
CREATE INDEX passenger_orders_6_id_idx ON public.passenger_orders_6 USING btree (id);
CREATE INDEX passenger_orders_7_id_idx ON public.passenger_orders_7 USING btree (id);
ALTER INDEX public.account_documents_pkey ATTACH PARTITION public.account_documents_0_pkey;
ALTER INDEX public.account_documents_pkey ATTACH PARTITION public.account_documents_1_pkey;
ALTER INDEX public.account_documents_pkey ATTACH PARTITION public.account_documents_2_pkey;
ALTER INDEX public.account_documents_pkey ATTACH PARTITION public.account_documents_3_pkey;
ALTER INDEX public.account_documents_pkey ATTACH PARTITION public.account_documents_4_pkey;
ALTER INDEX public.account_documents_pkey ATTACH PARTITION public.account_documents_5_pkey;
ALTER INDEX public.account_documents_pkey ATTACH PARTITION public.account_documents_6_pkey;
ALTER INDEX public.account_documents_pkey ATTACH PARTITION public.account_documents_7_pkey;
ALTER INDEX public.account_emails_pkey ATTACH PARTITION public.account_emails_0_pkey;
ALTER INDEX public.account_emails_pkey ATTACH PARTITION public.account_emails_1_pkey;
ALTER INDEX public.account_emails_pkey ATTACH PARTITION public.account_emails_2_pkey;
ALTER INDEX public.account_emails_pkey ATTACH PARTITION public.account_emails_3_pkey;
ALTER INDEX public.account_emails_pkey ATTACH PARTITION public.account_emails_4_pkey;
ALTER INDEX public.account_emails_pkey ATTACH PARTITION public.account_emails_5_pkey;
ALTER INDEX public.account_emails_pkey ATTACH PARTITION public.account_emails_6_pkey;
ALTER INDEX public.account_emails_pkey ATTACH PARTITION public.account_emails_7_pkey;
ALTER INDEX public.account_phones_pkey ATTACH PARTITION public.account_phones_0_pkey;
ALTER INDEX public.account_phones_pkey ATTACH PARTITION public.account_phones_1_pkey;
ALTER INDEX public.account_phones_pkey ATTACH PARTITION public.account_phones_2_pkey;
ALTER INDEX public.account_phones_pkey ATTACH PARTITION public.account_phones_3_pkey;
ALTER INDEX public.account_phones_pkey ATTACH PARTITION public.account_phones_4_pkey;
ALTER INDEX public.account_phones_pkey ATTACH PARTITION public.account_phones_5_pkey;
ALTER INDEX public.account_phones_pkey ATTACH PARTITION public.account_phones_6_pkey;
ALTER INDEX public.account_phones_pkey ATTACH PARTITION public.account_phones_7_pkey;
ALTER INDEX public.accounts_created ATTACH PARTITION public.accounts_0_created_idx;
ALTER INDEX public.accounts_pkey ATTACH PARTITION public.accounts_0_pkey;
ALTER INDEX public.accounts_created ATTACH PARTITION public.accounts_1_created_idx;
ALTER INDEX public.accounts_pkey ATTACH PARTITION public.accounts_1_pkey;
ALTER INDEX public.accounts_created ATTACH PARTITION public.accounts_2_created_idx;
ALTER INDEX public.accounts_pkey ATTACH PARTITION public.accounts_2_pkey;
ALTER INDEX public.accounts_created ATTACH PARTITION public.accounts_3_created_idx;
ALTER INDEX public.accounts_pkey ATTACH PARTITION public.accounts_3_pkey;
ALTER INDEX public.accounts_created ATTACH PARTITION public.accounts_4_created_idx;
ALTER INDEX public.accounts_pkey ATTACH PARTITION public.accounts_4_pkey;
ALTER INDEX public.accounts_created ATTACH PARTITION public.accounts_5_created_idx;
ALTER INDEX public.accounts_pkey ATTACH PARTITION public.accounts_5_pkey;
ALTER INDEX public.accounts_created ATTACH PARTITION public.accounts_6_created_idx;
ALTER INDEX public.accounts_pkey ATTACH PARTITION public.accounts_6_pkey;
ALTER INDEX public.accounts_created ATTACH PARTITION public.accounts_7_created_idx;
ALTER INDEX public.accounts_pkey ATTACH PARTITION public.accounts_7_pkey;
ALTER INDEX public.document_deletions_pkey ATTACH PARTITION public.document_deletions_0_pkey;
ALTER INDEX public.document_deletions_pkey ATTACH PARTITION public.document_deletions_1_pkey;
ALTER INDEX public.document_deletions_pkey ATTACH PARTITION public.document_deletions_2_pkey;
ALTER INDEX public.document_deletions_pkey ATTACH PARTITION public.document_deletions_3_pkey;
ALTER INDEX public.document_deletions_pkey ATTACH PARTITION public.document_deletions_4_pkey;
ALTER INDEX public.document_deletions_pkey ATTACH PARTITION public.document_deletions_5_pkey;
ALTER INDEX public.document_deletions_pkey ATTACH PARTITION public.document_deletions_6_pkey;
ALTER INDEX public.document_deletions_pkey ATTACH PARTITION public.document_deletions_7_pkey;
ALTER INDEX public.order_lookup_pkey ATTACH PARTITION public.order_lookup_0_pkey;
ALTER INDEX public.order_lookup_pkey ATTACH PARTITION public.order_lookup_1_pkey;
ALTER INDEX public.order_lookup_pkey ATTACH PARTITION public.order_lookup_2_pkey;
ALTER INDEX public.order_lookup_pkey ATTACH PARTITION public.order_lookup_3_pkey;
ALTER INDEX public.order_lookup_pkey ATTACH PARTITION public.order_lookup_4_pkey;
ALTER INDEX public.order_lookup_pkey ATTACH PARTITION public.order_lookup_5_pkey;
ALTER INDEX public.order_lookup_pkey ATTACH PARTITION public.order_lookup_6_pkey;
ALTER INDEX public.order_lookup_pkey ATTACH PARTITION public.order_lookup_7_pkey;
ALTER INDEX public.passenger_orders_id ATTACH PARTITION public.passenger_orders_0_id_idx;
ALTER INDEX public.passenger_orders_pkey ATTACH PARTITION public.passenger_orders_0_pkey;
ALTER INDEX public.passenger_orders_id ATTACH PARTITION public.passenger_orders_1_id_idx;
ALTER INDEX public.passenger_orders_pkey ATTACH PARTITION public.passenger_orders_1_pkey;
ALTER INDEX public.passenger_orders_id ATTACH PARTITION public.passenger_orders_2_id_idx;
ALTER INDEX public.passenger_orders_pkey ATTACH PARTITION public.passenger_orders_2_pkey;
ALTER INDEX public.passenger_orders_id ATTACH PARTITION public.passenger_orders_3_id_idx;
ALTER INDEX public.passenger_orders_pkey ATTACH PARTITION public.passenger_orders_3_pkey;
ALTER INDEX public.passenger_orders_id ATTACH PARTITION public.passenger_orders_4_id_idx;
ALTER INDEX public.passenger_orders_pkey ATTACH PARTITION public.passenger_orders_4_pkey;
ALTER INDEX public.passenger_orders_id ATTACH PARTITION public.passenger_orders_5_id_idx;
ALTER INDEX public.passenger_orders_pkey ATTACH PARTITION public.passenger_orders_5_pkey;
ALTER INDEX public.passenger_orders_id ATTACH PARTITION public.passenger_orders_6_id_idx;
ALTER INDEX public.passenger_orders_pkey ATTACH PARTITION public.passenger_orders_6_pkey;
ALTER INDEX public.passenger_orders_id ATTACH PARTITION public.passenger_orders_7_id_idx;
ALTER INDEX public.passenger_orders_pkey ATTACH PARTITION public.passenger_orders_7_pkey;
