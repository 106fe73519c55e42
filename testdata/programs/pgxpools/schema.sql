CREATE TABLE tickets (id bigint PRIMARY KEY, org_id bigint NOT NULL, subject text);
CREATE TABLE sessions (token_hash text PRIMARY KEY, org_id bigint NOT NULL);
