INSERT INTO workspaces (id) VALUES ('acme'), ('birch');

INSERT INTO memberships (user_id, workspace_id) VALUES
    ('ana', 'acme'), ('ben', 'birch'), ('cleo', 'acme'), ('cleo', 'birch');

INSERT INTO jobs (id, workspace_id, name, minutes, running) VALUES
    ('acme-sync', 'acme', 'Acme stock sync', 60, 0),
    ('birch-pay', 'birch', 'Birch payroll', 720, 1);

INSERT INTO tickets (id, workspace_id, title, status, internal_note) VALUES
    ('A1', 'acme', 'Acme login loop', 'open', 'pays late, answer last'),
    ('A2', 'acme', 'Acme logo blurred', 'closed', 'their own upload'),
    ('B1', 'birch', 'Birch salaries exposed', 'urgent', 'lawyers informed'),
    ('B2', 'birch', 'Birch login slow', 'open', 'may not renew');
