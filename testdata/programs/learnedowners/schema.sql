CREATE TABLE clinics (id text PRIMARY KEY);
CREATE TABLE users (id text PRIMARY KEY, clinic_id text NOT NULL REFERENCES clinics, city_id text NOT NULL);
CREATE TABLE charts (id text PRIMARY KEY, clinic_id text NOT NULL REFERENCES clinics, title text);
CREATE TABLE forecasts (id text PRIMARY KEY, city_id text NOT NULL, title text);
CREATE TABLE labs (id text PRIMARY KEY);
CREATE TABLE samples (id text PRIMARY KEY, lab_id text NOT NULL REFERENCES labs, kind_id text);
CREATE TABLE kinds (id text PRIMARY KEY, title text);
CREATE TABLE tokens (id text PRIMARY KEY, uid text NOT NULL, token_hash text UNIQUE);
CREATE TABLE drafts (id text PRIMARY KEY, owner_id text NOT NULL, title text);
