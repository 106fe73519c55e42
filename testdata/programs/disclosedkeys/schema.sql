CREATE TABLE sessions (token_hash text PRIMARY KEY, org_id bigint NOT NULL);
CREATE TABLE parcels (id uuid PRIMARY KEY, org_id bigint NOT NULL, label text);
CREATE TABLE quotes (id uuid PRIMARY KEY, org_id bigint NOT NULL, label text);
CREATE TABLE permits (id uuid PRIMARY KEY, org_id bigint NOT NULL, label text);
CREATE TABLE tickets (id uuid PRIMARY KEY, org_id bigint NOT NULL, label text);
