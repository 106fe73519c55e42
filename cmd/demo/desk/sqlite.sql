CREATE TABLE workspaces (id TEXT PRIMARY KEY);

CREATE TABLE memberships (
    user_id      TEXT NOT NULL,
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    PRIMARY KEY (user_id, workspace_id)
);

CREATE TABLE jobs (
    id           TEXT PRIMARY KEY,
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    name         TEXT NOT NULL,
    minutes      INTEGER NOT NULL DEFAULT 60,
    running      INTEGER NOT NULL DEFAULT 0,
    runs         INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE tickets (
    id            TEXT PRIMARY KEY,
    workspace_id  TEXT NOT NULL REFERENCES workspaces (id),
    title         TEXT NOT NULL,
    status        TEXT NOT NULL DEFAULT 'open',
    job_id        TEXT REFERENCES jobs (id),
    is_private    BOOLEAN NOT NULL DEFAULT FALSE,
    internal_note TEXT NOT NULL DEFAULT ''
);

-- Caches key on this number. Triggers move it, so no writer can forget to.
CREATE TABLE revisions (revision INTEGER NOT NULL);
INSERT INTO revisions VALUES (0);

CREATE TRIGGER member_added AFTER INSERT ON memberships BEGIN UPDATE revisions SET revision = revision + 1; END;
CREATE TRIGGER member_changed AFTER UPDATE ON memberships BEGIN UPDATE revisions SET revision = revision + 1; END;
CREATE TRIGGER member_removed AFTER DELETE ON memberships BEGIN UPDATE revisions SET revision = revision + 1; END;
CREATE TRIGGER ticket_added AFTER INSERT ON tickets BEGIN UPDATE revisions SET revision = revision + 1; END;
CREATE TRIGGER ticket_changed AFTER UPDATE ON tickets BEGIN UPDATE revisions SET revision = revision + 1; END;
CREATE TRIGGER ticket_removed AFTER DELETE ON tickets BEGIN UPDATE revisions SET revision = revision + 1; END;
