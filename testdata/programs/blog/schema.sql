CREATE TABLE users (id bigint PRIMARY KEY, name text NOT NULL);
CREATE TABLE api_tokens (sha text NOT NULL, user_id bigint NOT NULL REFERENCES users);
CREATE TABLE posts (id bigint PRIMARY KEY, refid text NOT NULL, user_id bigint NOT NULL REFERENCES users, body text NOT NULL);
CREATE TABLE drafts (id bigint PRIMARY KEY, user_id bigint NOT NULL REFERENCES users, body text NOT NULL);
CREATE TABLE editors (draft_id bigint NOT NULL REFERENCES drafts, user_id bigint NOT NULL REFERENCES users, role text NOT NULL);
CREATE TABLE bookmarks (user_id bigint NOT NULL REFERENCES users, postref text NOT NULL);
