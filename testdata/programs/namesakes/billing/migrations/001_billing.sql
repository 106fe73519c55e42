CREATE TABLE documents (id bigint PRIMARY KEY, tenant_id bigint NOT NULL, total text);
CREATE TABLE tags (id bigint PRIMARY KEY, tenant_id bigint NOT NULL, name text);
