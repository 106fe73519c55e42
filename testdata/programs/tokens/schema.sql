CREATE TABLE parcels (id bigint PRIMARY KEY, account_id text NOT NULL, label text NOT NULL);
CREATE TABLE couriers (id bigint PRIMARY KEY, account_id text NOT NULL, name text NOT NULL, password_hash text NOT NULL);
