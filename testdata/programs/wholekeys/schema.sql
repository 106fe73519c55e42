CREATE TABLE maps (id bigint PRIMARY KEY, org_id bigint NOT NULL, user_id bigint NOT NULL, zoom bigint, title text);
CREATE TABLE sessions (token_hash text PRIMARY KEY, org_id bigint NOT NULL, user_id bigint NOT NULL, zoom bigint);
