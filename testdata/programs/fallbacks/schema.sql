CREATE TABLE access_tokens (token_hash text PRIMARY KEY, tenant_id text NOT NULL);
CREATE TABLE meters (id bigint PRIMARY KEY, tenant_id text NOT NULL, reading int NOT NULL);
