TRUNCATE members, cases, invoices, contracts, articles;

INSERT INTO members (user_id, workspace_id) VALUES
    ('ana', 'acme'), ('ben', 'birch'), ('cleo', 'acme'), ('cleo', 'birch');

INSERT INTO cases (id, workspace_id, title, status, internal_note) VALUES
    ('A1', 'acme', 'Acme outage', 'open', 'our fault'),
    ('A2', 'acme', 'Acme refund', 'closed', 'paid as a favour'),
    ('B1', 'birch', 'Birch data loss', 'urgent', 'no backup'),
    ('B2', 'birch', 'Birch audit', 'open', 'say little');

INSERT INTO invoices (id, workspace_id, title) VALUES
    ('A1', 'acme', 'Acme March, 900'), ('B1', 'birch', 'Birch March, 48000');

INSERT INTO contracts (id, workspace_id, title) VALUES
    ('A1', 'acme', 'Acme support plan'), ('B1', 'birch', 'Birch merger terms');

INSERT INTO articles (id, workspace_id, title, published) VALUES
    ('A1', 'acme', 'Getting started', true), ('B1', 'birch', 'Birch layoffs, draft', false);
