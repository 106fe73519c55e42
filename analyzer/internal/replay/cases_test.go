package replay

import (
	"slices"
	"strings"
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

const ddl = `
CREATE TYPE stage AS ENUM ('draft', 'live');
CREATE TABLE orgs (id bigserial PRIMARY KEY, name text NOT NULL UNIQUE);
CREATE TABLE users (id uuid PRIMARY KEY DEFAULT gen_random_uuid(), email text NOT NULL UNIQUE);
CREATE TABLE members (org_id bigint NOT NULL REFERENCES orgs, user_id uuid NOT NULL REFERENCES users, role text NOT NULL, PRIMARY KEY (org_id, user_id));
CREATE TABLE boards (
	id uuid PRIMARY KEY DEFAULT gen_random_uuid(), org_id bigint NOT NULL REFERENCES orgs, slug text NOT NULL,
	stage stage NOT NULL, parent_id uuid REFERENCES boards, closed_by uuid REFERENCES users, UNIQUE (org_id, slug), UNIQUE (org_id, id));
CREATE TABLE cards (
	id bigserial PRIMARY KEY, org_id bigint NOT NULL REFERENCES orgs, board_id uuid REFERENCES boards, board_slug text,
	title text NOT NULL CHECK (length(title) <= 80), state text NOT NULL DEFAULT 'open' CHECK (state IN ('open', 'done', 'lost')),
	weight int NOT NULL DEFAULT 10 CHECK (weight BETWEEN 10 AND 20), pinned boolean NOT NULL DEFAULT false, tags text[] NOT NULL DEFAULT '{}',
	meta jsonb, due_at timestamptz, done_at timestamptz, CHECK ((state = 'done') = (done_at IS NOT NULL)));
CREATE TABLE notes (id bigserial PRIMARY KEY, card_id bigint NOT NULL REFERENCES cards, body text NOT NULL, "order" int);
CREATE TABLE pins (id bigserial PRIMARY KEY, org_id bigint NOT NULL, board_id uuid NOT NULL, FOREIGN KEY (org_id, board_id) REFERENCES boards (org_id, id));
CREATE TABLE hooks (id bigserial PRIMARY KEY, org_id bigint NOT NULL, code text NOT NULL CHECK (code LIKE 'a%b' AND substr(code, 2, 1) = 'z'), url text CHECK (url ~ '^https'));
CREATE TABLE guarded (id bigserial PRIMARY KEY, org_id bigint NOT NULL, body text);
ALTER TABLE guarded ENABLE ROW LEVEL SECURITY;
CREATE TABLE locks (id bigserial PRIMARY KEY, org_id bigint NOT NULL, body text, updated_at timestamptz);
CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RETURN NULL; END $$;
CREATE FUNCTION stamp() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.updated_at := now(); RETURN NEW; END; $$;
CREATE TRIGGER keep BEFORE DELETE ON locks FOR EACH ROW EXECUTE FUNCTION refuse();
CREATE TRIGGER touch BEFORE UPDATE ON locks FOR EACH ROW EXECUTE FUNCTION stamp();
CREATE TABLE links (id bigserial PRIMARY KEY, org_id bigint NOT NULL, card_id bigint REFERENCES cards, CHECK (may_edit(card_id::text)));
CREATE VIEW open_cards AS SELECT id, org_id, title FROM cards WHERE state = 'open';
CREATE FUNCTION is_member(org bigint, who uuid) RETURNS boolean LANGUAGE sql AS $$ SELECT EXISTS (SELECT 1 FROM members WHERE org_id = org AND user_id = who) $$;
CREATE FUNCTION may_edit(what text) RETURNS boolean LANGUAGE plpgsql AS $$ BEGIN RETURN what <> ''; END $$;
`

// claimed is a claim about a statement. Its sql may start with "mysql:" or "sqlite:", and its
// target is a table, with "read " or "upsert " in front where that is not the first reference to it.
type claimed struct {
	sql, target string
	finding.Claim
}

func (c claimed) finding(t testing.TB, s *ownership.Schema) finding.Finding {
	t.Helper()
	dialect := syntax.Postgres
	for _, d := range syntax.Dialects() {
		if rest, ok := strings.CutPrefix(c.sql, string(d)+":"); ok {
			dialect, c.sql = d, rest
		}
	}
	parsed, err := syntax.Parse(c.sql, dialect)
	if err != nil {
		t.Fatal(err)
	}
	access, table, qualified := strings.Cut(c.target, " ")
	if !qualified {
		table = access
	}
	refs := confine.Judge(parsed[0], s).Refs
	c.Text, c.Ref = c.sql, slices.IndexFunc(refs, func(r *confine.Ref) bool {
		return r.Table.Name == table && (!qualified || r.Access == map[string]confine.Access{"read": confine.Read, "upsert": confine.Upsert, "update": confine.Update}[access])
	})
	return finding.Finding{Rule: "unchecked-id", SQL: c.sql, Dialect: string(dialect), Claim: &c.Claim}
}

func reaches(target, sql string, trusted ...int) claimed {
	return claimed{sql, target, finding.Claim{Trusted: trusted}}
}

func stores(target, column string, param int, sql string, trusted ...int) claimed {
	return claimed{sql, target, finding.Claim{Kind: finding.Stores, Column: column, Param: param, ChoosesOwner: column == "org_id", Trusted: trusted}}
}

func keyed(target, sql string) claimed {
	return claimed{sql, target, finding.Claim{Kind: finding.Unconfined}}
}

func misses(target, sql string) claimed {
	return claimed{sql, target, finding.Claim{Kind: finding.Misses}}
}

// faults are true claims.
var faults = []claimed{
	keyed("cards", "DELETE FROM cards WHERE id = $1"),
	keyed("notes", `UPDATE notes SET body = $2, "order" = "order" + 1 WHERE id = $1 RETURNING *`),
	keyed("cards", "UPDATE cards SET state = $2, done_at = now() WHERE id = $1 AND state <> 'done'"),
	keyed("cards", "UPDATE cards c SET weight = $2 WHERE c.id = ANY($1::bigint[]) AND due_at < now() - interval '2 days' RETURNING c.id"),
	keyed("cards", "UPDATE cards SET pinned = NOT pinned WHERE id = $1 AND meta->>'kind' = 'bug' AND meta ? 'seen' AND title ILIKE '%' || $2 || '%'"),
	keyed("cards", "UPDATE cards SET meta = meta || $2, tags = array_append(tags, $3) WHERE id = $1 AND tags && $4::text[]"),
	keyed("cards", "UPDATE cards SET title = initcap($2) WHERE id = $1 AND to_tsvector(title) @@ to_tsquery($3)"),
	keyed("cards", "UPDATE cards SET title = v.title FROM unnest($1::bigint[], $2::text[]) AS v(id, title) WHERE cards.id = v.id"),
	keyed("cards", "DELETE FROM cards WHERE id = $1 AND NOT EXISTS (SELECT 1 FROM notes WHERE card_id = cards.id)"),
	keyed("cards", "DELETE FROM cards WHERE id = $1 AND (SELECT count(*) FROM notes n WHERE n.card_id = cards.id) = 0"),
	keyed("boards", "UPDATE boards SET closed_by = $2, stage = 'live' WHERE id = $1"),
	keyed("locks", "UPDATE locks SET body = $2 WHERE id = $1"),
	keyed("hooks", "DELETE FROM hooks WHERE id = $1"),
	keyed("notes", "DELETE FROM notes n USING cards c WHERE n.card_id = c.id AND n.id = $1 AND c.state = 'done' RETURNING n.id, c.title"),
	keyed("cards", "WITH gone AS (DELETE FROM cards WHERE id = $1 RETURNING id) DELETE FROM notes WHERE card_id IN (SELECT id FROM gone)"),
	keyed("cards", "mysql:UPDATE cards c JOIN boards b ON b.id = c.board_id SET c.title = ? WHERE c.id = ? AND b.stage = 'live'"),
	keyed("notes", "mysql:DELETE n FROM notes n JOIN cards c ON c.id = n.card_id WHERE n.id = ? AND c.due_at < DATE_SUB(NOW(), INTERVAL 3 DAY)"),
	keyed("cards", "mysql:DELETE FROM cards WHERE id = ? ORDER BY id LIMIT 1"),
	keyed("cards", "sqlite:UPDATE cards SET due_at = CURRENT_TIMESTAMP, title = :title -- as written\nWHERE id = :id"),
	keyed("cards", "sqlite:UPDATE cards SET title = own_function(?) WHERE id = ?"),

	reaches("cards", "SELECT id, title FROM cards WHERE id = $1 LIMIT $2 OFFSET $3"),
	reaches("cards", "SELECT count(*) FROM cards WHERE state = $1"),
	reaches("cards", "SELECT unnest(tags) AS tag, count(*) FROM cards WHERE cardinality(tags) > 0 GROUP BY tag"),
	reaches("cards", "sqlite:SELECT id FROM cards WHERE instr(lower(title), ?) > 0"),
	reaches("cards", "SELECT max(due_at) FROM cards"),
	reaches("cards", "SELECT title FROM open_cards o JOIN cards USING (id, title) WHERE o.id = $1"),
	reaches("cards", "SELECT DISTINCT ON (board_id) id, title FROM cards ORDER BY board_id, due_at DESC"),
	reaches("cards", "SELECT c.id FROM cards c LEFT JOIN notes n ON n.card_id = c.id WHERE n.id IS NULL"),
	reaches("notes", "SELECT c.id, last.body FROM cards c LEFT JOIN LATERAL (SELECT n.body FROM notes n WHERE n.card_id = c.id LIMIT 1) last ON true WHERE c.id = $1"),
	reaches("boards", "SELECT b.id FROM cards c JOIN boards b ON b.slug = c.board_slug WHERE c.org_id = $1", 0),
	reaches("boards", "WITH RECURSIVE up AS (SELECT id, parent_id FROM boards WHERE id = $1 UNION ALL SELECT b.id, b.parent_id FROM boards b JOIN up ON b.id = up.parent_id) SELECT id FROM up"),
	reaches("cards", "SELECT title FROM cards WHERE org_id = $1 AND state = 'open' OR title LIKE $2", 0),
	reaches("cards", "SELECT id FROM cards WHERE $1::bigint IS NULL OR org_id = $1", 0),
	reaches("cards", "UPDATE cards SET pinned = true WHERE org_id = $1 OR $2", 0),
	reaches("cards", "UPDATE cards SET org_id = $1 WHERE id = $2", 0),
	reaches("read cards", "INSERT INTO cards (org_id, title) SELECT $1, title FROM cards WHERE id = $2 RETURNING id", 0),
	reaches("upsert cards", "INSERT INTO cards (id, org_id, title) VALUES ($1, $2, $3) ON CONFLICT (id) DO UPDATE SET title = excluded.title", 1),
	reaches("upsert cards", "mysql:INSERT INTO cards (id, org_id, title) VALUES (?, ?, ?) ON DUPLICATE KEY UPDATE title = VALUES(title)", 1),
	reaches("upsert cards", "sqlite:INSERT OR REPLACE INTO cards (id, org_id, title) VALUES (?, ?, ?)", 1),
	reaches("upsert cards", `MERGE INTO cards c USING (SELECT $1::bigint AS id) s ON c.id = s.id
		WHEN MATCHED THEN UPDATE SET title = $2 WHEN NOT MATCHED THEN INSERT (id, org_id, title) VALUES (s.id, $3, $2)`, 2),
	{"SELECT title FROM cards WHERE org_id = $1", "cards", finding.Claim{ChoosesOwner: true}},

	stores("cards", "org_id", 0, "INSERT INTO cards (org_id, title) VALUES ($1, $2)"),
	stores("cards", "org_id", 0, "UPDATE cards SET org_id = $1 WHERE id = $2 AND org_id = $3", 2),
	stores("cards", "org_id", 0, "INSERT INTO cards (org_id) VALUES ($1)"),
	stores("cards", "board_id", 1, "INSERT INTO cards (org_id, board_id, title) VALUES ($1, $2, $3)", 0),
	stores("boards", "parent_id", 0, "UPDATE boards SET parent_id = COALESCE($1, parent_id) WHERE id = $2 AND org_id = $3", 2),
	stores("notes", "card_id", 0, "INSERT INTO notes (card_id, body) SELECT unnest($1::bigint[]), $2"),

	misses("cards", "UPDATE cards SET title = $3 WHERE id = $1 AND org_id = $2"),
	misses("boards", "DELETE FROM boards WHERE org_id = $1 AND slug = $2"),
	misses("members", "DELETE FROM members WHERE org_id = $1 AND user_id = $2"),
}

// falseClaims are made of statements that are safe.
var falseClaims = []claimed{
	keyed("cards", "DELETE FROM cards WHERE id = $1 AND org_id = $2"),
	keyed("notes", "DELETE FROM notes n USING cards c WHERE n.card_id = c.id AND n.id = $1 AND c.org_id = $2"),
	keyed("cards", "DELETE FROM cards WHERE id = $1 AND org_id = current_setting('app.org')::bigint"),
	keyed("cards", "mysql:UPDATE cards c JOIN members m ON m.org_id = c.org_id SET c.title = ? WHERE c.id = ? AND m.user_id = ?"),
	keyed("cards", "sqlite:UPDATE cards SET title = ? WHERE id = ? AND org_id = ?"),
	reaches("cards", "SELECT * FROM cards WHERE id = $1 AND org_id = $2", 1),
	reaches("cards", "SELECT count(*) FROM cards WHERE org_id = $1 AND (state = 'open' OR title LIKE $2)", 0),
	reaches("cards", "SELECT id FROM cards WHERE id = $1 AND is_member(org_id, $2)", 1),
	reaches("cards", "sqlite:SELECT id, random() FROM cards WHERE org_id = ?", 0),
	reaches("boards", "SELECT b.id FROM cards c JOIN boards b ON b.slug = c.board_slug AND b.org_id = c.org_id WHERE c.org_id = $1", 0),
	reaches("read cards", "INSERT INTO cards (org_id, title, weight) SELECT $1, $2, (SELECT 10 + count(*) FROM cards WHERE org_id = $1) RETURNING id", 0),
	reaches("upsert cards", "INSERT INTO cards (id, org_id, title) VALUES ($1, $2, $3) ON CONFLICT (id) DO UPDATE SET title = excluded.title WHERE cards.org_id = $2", 1),
	reaches("upsert boards", "INSERT INTO boards (org_id, slug, stage) VALUES ($1, $2, $3) ON CONFLICT (org_id, slug) DO UPDATE SET stage = excluded.stage", 0),
	{"SELECT id FROM cards WHERE $1::bigint IS NULL OR org_id = $1", "cards", finding.Claim{Trusted: []int{0}, Set: []int{0}}},
	{"SELECT id FROM cards WHERE org_id = $1 OR $2", "cards", finding.Claim{Trusted: []int{0}, Unset: []int{1}}},
	stores("cards", "org_id", 0, "INSERT INTO cards (org_id, title) VALUES ($1, $2)", 0),
	stores("pins", "board_id", 1, "INSERT INTO pins (org_id, board_id) VALUES ($1, $2)", 0),
	stores("notes", "card_id", 0, "INSERT INTO notes (card_id, body) SELECT $1, $2 WHERE EXISTS (SELECT 1 FROM cards WHERE id = $1 AND org_id = $3)", 2),
	misses("cards", "DELETE FROM cards WHERE id = $1"),
}
