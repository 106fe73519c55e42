CREATE TABLE users (id bigint PRIMARY KEY, name text NOT NULL);
CREATE TABLE sessions (token text PRIMARY KEY, user_id bigint NOT NULL REFERENCES users);
CREATE TABLE diaries (id bigint PRIMARY KEY, user_id bigint NOT NULL REFERENCES users, title text, body text, mood text);
