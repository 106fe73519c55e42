CREATE TABLE hives (id bigint PRIMARY KEY, org_id bigint NOT NULL, name text NOT NULL, frames int NOT NULL);
