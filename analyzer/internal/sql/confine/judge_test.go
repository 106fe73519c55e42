package confine

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/project/config"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
	"github.com/tenantvet/tenantvet/analyzer/internal/testkit/schematest"
)

const officeDDL = `
CREATE TABLE orgs (id bigint PRIMARY KEY, slug text NOT NULL UNIQUE);
CREATE TABLE users (id bigint PRIMARY KEY, email text NOT NULL UNIQUE, name text);
CREATE TABLE members (org_id bigint NOT NULL REFERENCES orgs, user_id bigint NOT NULL REFERENCES users, PRIMARY KEY (org_id, user_id));
CREATE TABLE regions (id bigint PRIMARY KEY, name text NOT NULL);
CREATE TABLE folders (id bigint PRIMARY KEY, org_id bigint NOT NULL, name text NOT NULL, parent_id bigint, UNIQUE (org_id, name));
CREATE TABLE docs (id bigint PRIMARY KEY, org_id bigint NOT NULL, folder_id bigint REFERENCES folders, region_id bigint REFERENCES regions,
  creator_id bigint REFERENCES users, name text NOT NULL, is_public boolean NOT NULL, n int);
CREATE TABLE comments (id bigint PRIMARY KEY, doc_id bigint NOT NULL REFERENCES docs, body text NOT NULL);
CREATE TABLE votes (id bigint PRIMARY KEY, comment_id bigint NOT NULL, n int);
CREATE TABLE drafts (id bigint PRIMARY KEY, user_id bigint NOT NULL REFERENCES users, body text);
CREATE TABLE tokens (token_hash text PRIMARY KEY, user_id bigint NOT NULL);
CREATE TABLE prefs (org_id bigint NOT NULL, name text NOT NULL, body text, CONSTRAINT prefs_pk PRIMARY KEY (org_id, name));
CREATE TABLE inbox (id bigint PRIMARY KEY, org_id bigint NOT NULL, recipient_id bigint NOT NULL);
CREATE TABLE pages (org_id bigint, id bigint, PRIMARY KEY (org_id, id));
CREATE TABLE rooms (id bigint PRIMARY KEY);
CREATE TABLE room_members (room_id bigint NOT NULL, user_id bigint NOT NULL);
CREATE TABLE posts (id bigint PRIMARY KEY, room_id bigint NOT NULL, author_id bigint NOT NULL);
CREATE TABLE files (id uuid PRIMARY KEY, org_id bigint NOT NULL, editor_ids bigint[], tags text[]);
CREATE TABLE blobs (id uuid PRIMARY KEY, org_id bigint NOT NULL);
CREATE TABLE pins (org_id bigint NOT NULL, doc_type text NOT NULL, doc_id bigint NOT NULL, target_id bigint);
CREATE VIEW doc_comments AS SELECT c.id, c.body, d.org_id FROM comments c JOIN docs d ON d.id = c.doc_id;
CREATE FUNCTION belongs(org bigint, who bigint) RETURNS boolean LANGUAGE sql
  AS 'SELECT EXISTS (SELECT 1 FROM members m WHERE m.org_id = org AND m.user_id = $2)';
`

func office(t testing.TB) *ownership.Schema {
	return schematest.Infer(t, officeDDL, &config.Config{Tables: map[string]config.Table{"inbox": {Owner: []string{"org_id", "recipient_id"}}}})
}

func parse(t testing.TB, text string, dialects ...syntax.Dialect) *syntax.Statement {
	t.Helper()
	statements, err := syntax.Parse(text, dialects...)
	if err != nil || len(statements) != 1 {
		t.Fatalf("%s: %d statements, %v", text, len(statements), err)
	}
	return statements[0]
}

// grade says what holds a reference when the first parameter is the caller's own: + that parameter,
// s the session, p a public mark, ? something unknown, - nothing.
func grade(stmt *syntax.Statement, ref *Ref) string {
	first := slices.IndexFunc(stmt.Params, func(p syntax.Param) bool { return p.Position == 1 })
	tests := []func(*RowFilter) bool{
		func(l *RowFilter) bool {
			return first >= 0 && (l.Op == IfZero && l.Param == first || l.Op == Keyed && l.Predicate.Param == first && l.Predicate.Role != Public)
		},
		func(l *RowFilter) bool { return l.Op == Keyed && l.Predicate.Role == Session },
		func(l *RowFilter) bool { return l.Op == Keyed && l.Predicate.Role == Public },
		func(l *RowFilter) bool { return l.Op == Unknown },
	}
	for i := range tests {
		if ref.Filter.Confines(func(l *RowFilter) bool {
			return slices.ContainsFunc(tests[:i+1], func(test func(*RowFilter) bool) bool { return test(l) })
		}) {
			return "+sp?"[i : i+1]
		}
	}
	return "-"
}

func grades(stmt *syntax.Statement, s *ownership.Schema) string {
	var parts []string
	for _, ref := range Judge(stmt, s).Refs {
		if ref.Table.Owned() && ref.Access != Insert {
			parts = append(parts, ref.Table.Name+grade(stmt, ref))
		}
	}
	return strings.Join(parts, " ")
}

// checkGrades runs lines of the form "want | statement".
func checkGrades(t *testing.T, s *ownership.Schema, table string, dialects ...syntax.Dialect) {
	t.Helper()
	for line := range strings.Lines(strings.TrimSpace(table)) {
		want, text, _ := strings.Cut(strings.TrimSpace(line), " | ")
		if got := grades(parse(t, text, dialects...), s); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestPredicates(t *testing.T) {
	checkGrades(t, office(t), `
docs+ | SELECT * FROM docs WHERE org_id = $1
docs+ | SELECT * FROM docs WHERE $1::bigint = org_id AND (name LIKE $2 OR n > 3)
docs+ | SELECT * FROM docs WHERE lower(org_id::text) = lower($1)
docs+ | SELECT * FROM docs WHERE creator_id = $1
docs+ | SELECT * FROM docs WHERE org_id = ANY($1)
docs+ | SELECT * FROM docs WHERE org_id IN ($1)
docs+ | SELECT * FROM docs WHERE org_id IN (SELECT unnest($1::bigint[]))
docs+ | SELECT d.* FROM docs d JOIN unnest($2::text[], $1::bigint[]) u(name, org) ON u.org = d.org_id
docs+ | SELECT * FROM docs WHERE (id, org_id) = ($2, $1)
docs+ | SELECT * FROM docs WHERE (id, org_id) IN (($2, $1), ($3, $1))
docs+ | SELECT * FROM docs WHERE org_id IS NOT DISTINCT FROM $1
docs+ | SELECT * FROM docs WHERE NOT (org_id <> $1 OR n = 2)
docs+ | SELECT * FROM docs WHERE org_id = $1 OR creator_id = $1
docs+ | SELECT * FROM docs WHERE org_id = $1 OR 1 = 0
docs+ | SELECT * FROM docs WHERE false
docs+ | SELECT org_id, count(*) FROM docs GROUP BY org_id HAVING org_id = $1
docs- | SELECT * FROM docs WHERE org_id IN ($1, $2)
docs- | SELECT * FROM docs WHERE org_id <> $1
docs- | SELECT * FROM docs WHERE NOT org_id = $1
docs- | SELECT * FROM docs WHERE org_id >= $1
docs- | SELECT * FROM docs WHERE org_id = $1 + 1
docs- | SELECT * FROM docs WHERE org_id::text LIKE $1
docs- | SELECT * FROM docs WHERE org_id = ALL($1)
docs- | SELECT * FROM docs WHERE org_id = $1 AND n = 1 OR n = 2
docs- | SELECT * FROM docs WHERE org_id = $1 OR 1 = 1
docs- | SELECT * FROM docs WHERE name = $1
docs- | SELECT * FROM docs WHERE region_id = $1
docs- | SELECT * FROM docs ORDER BY org_id = $1
docs- | UPDATE docs SET org_id = $1 WHERE id = $2
docs- | TRUNCATE docs
docs+ | SELECT * FROM docs WHERE $1 IS NULL OR org_id = $1
docs+ | SELECT * FROM docs WHERE org_id = COALESCE($1, org_id)
docs+ | SELECT * FROM docs WHERE org_id = COALESCE(NULLIF($1, 0), org_id)
docs+ | SELECT * FROM docs WHERE cardinality($1::bigint[]) = 0 OR org_id = ANY($1)
docs+ | SELECT * FROM docs WHERE CASE WHEN $1 > 0 THEN org_id = $1 ELSE true END
docs+ | SELECT * FROM docs WHERE CASE WHEN $1 IS NULL THEN true ELSE org_id = $1 END
docs- | SELECT * FROM docs WHERE CASE WHEN $2 THEN true ELSE org_id = $1 END
docs- | SELECT * FROM docs WHERE org_id = COALESCE($2, $1)
docs- | SELECT * FROM docs WHERE $2 = '' OR org_id = $1
docsp | SELECT * FROM docs WHERE org_id = $1 OR is_public
docsp | SELECT * FROM docs WHERE org_id = $1 OR org_id IS NULL
docs- | SELECT * FROM docs WHERE org_id = $1 OR creator_id IS NULL
docs- | SELECT * FROM docs WHERE org_id = $1 OR is_public = false
docss | SELECT * FROM docs WHERE org_id = current_setting('app.org')::bigint
docs? | SELECT * FROM docs WHERE n = 1 AND tenantvet_hole
docs? | SELECT * FROM docs WHERE org_id = tenantvet_hole
docs? | SELECT * FROM docs WHERE tenantvet_hole = $1
docs- | SELECT * FROM docs WHERE name = 'tenantvet_hole' ORDER BY tenantvet_hole
docs- | SELECT * FROM docs WHERE tenantvet_hole OR n = 1
docs? | SELECT d.* FROM docs d JOIN tenantvet_hole h ON h.id = d.id
docs+ members+ | SELECT * FROM docs WHERE belongs(org_id, $1)
docs- members+ | SELECT * FROM docs WHERE belongs($2, $1)
tokens+ | SELECT * FROM tokens WHERE token_hash = encode(sha256($1), 'hex')
files+ | SELECT * FROM files WHERE org_id = $1 OR $1 = ANY(editor_ids) OR editor_ids @> ARRAY[$1] OR editor_ids && $1
files- | SELECT * FROM files WHERE editor_ids @> $1
files- | SELECT * FROM files WHERE $1 = ANY(tags)
inbox- | SELECT * FROM inbox WHERE org_id = $1
inbox+ | SELECT * FROM inbox WHERE org_id = $1 AND recipient_id = $1
inbox+ members+ | SELECT i.* FROM inbox i JOIN members m ON m.org_id = i.org_id AND m.user_id = i.recipient_id WHERE m.user_id = $1
`)
}

func TestJoins(t *testing.T) {
	checkGrades(t, office(t), `
comments+ docs+ | SELECT * FROM comments c JOIN docs d ON d.id = c.doc_id WHERE d.org_id = $1
votes+ comments+ docs+ | SELECT v.* FROM votes v, comments c, docs d WHERE v.comment_id = c.id AND c.doc_id = d.id AND org_id = $1
docs+ folders+ | SELECT * FROM docs d JOIN folders f USING (org_id) WHERE f.org_id = $1
docs+ folders+ | SELECT * FROM docs d JOIN folders f ON f.id = d.folder_id WHERE d.org_id = $1
docs+ folders- | SELECT * FROM docs d JOIN folders f ON f.name = d.name WHERE d.org_id = $1
docs+ folders- | SELECT * FROM docs d JOIN folders f ON f.id = d.id WHERE d.org_id = $1
posts+ room_members+ | SELECT p.* FROM posts p JOIN room_members m USING (room_id) WHERE m.user_id = $1
files+ blobs+ | SELECT * FROM files f JOIN blobs b ON b.id = f.id WHERE f.org_id = $1
pins+ folders+ | SELECT * FROM pins p JOIN folders f ON f.id = p.doc_id WHERE p.org_id = $1
pins+ comments+ | SELECT * FROM pins p JOIN comments c ON c.doc_id = p.target_id WHERE p.org_id = $1
pins+ pins- | SELECT * FROM pins a JOIN pins b USING (target_id) WHERE a.org_id = $1
docs+ docs- | SELECT * FROM docs a JOIN docs b ON a.region_id = b.region_id WHERE a.org_id = $1
docs- | SELECT * FROM docs d JOIN regions r ON r.id = d.region_id WHERE r.id = $1
docs+ members+ | SELECT d.* FROM docs d JOIN members m ON m.org_id = d.org_id WHERE m.user_id = $1
docs- members+ | SELECT d.* FROM docs d, members m WHERE m.user_id = $1
orgs+ members+ | SELECT o.* FROM orgs o JOIN members m ON m.org_id = o.id AND m.user_id = $1
docs+ users+ drafts- | SELECT * FROM docs d JOIN users u ON u.id = d.creator_id JOIN drafts x ON x.user_id = u.id WHERE d.org_id = $1
tokens+ drafts+ | SELECT x.* FROM tokens t JOIN drafts x ON x.user_id = t.user_id WHERE t.token_hash = $1
docsp commentsp folders- | SELECT * FROM docs d JOIN comments c ON c.doc_id = d.id JOIN folders f ON f.org_id = d.org_id WHERE d.is_public
docs+ comments+ | SELECT * FROM docs d LEFT JOIN comments c ON c.doc_id = d.id WHERE d.org_id = $1
comments- docs+ | SELECT * FROM comments c LEFT JOIN docs d ON d.id = c.doc_id AND d.org_id = $1
comments+ docs+ | SELECT * FROM comments c LEFT JOIN docs d ON d.id = c.doc_id WHERE d.org_id = $1
docs+ comments- | SELECT * FROM docs d RIGHT JOIN comments c ON d.id = c.doc_id AND d.org_id = $1
docs- comments- | SELECT * FROM docs d FULL JOIN comments c ON d.id = c.doc_id AND d.org_id = $1
docs+ members+ | SELECT d.* FROM docs d LEFT JOIN members m ON m.org_id = d.org_id AND m.user_id = $1 WHERE m.user_id IS NOT NULL OR d.creator_id = $1
docs- members+ | SELECT d.* FROM docs d LEFT JOIN members m ON m.org_id = d.org_id AND m.user_id = $1 WHERE m.user_id IS NULL
comments+ docs+ | SELECT * FROM comments c JOIN docs d ON d.id = c.doc_id WHERE d.org_id = $1 OR d.creator_id = $1
folders+ docs+ | SELECT * FROM folders f JOIN docs d ON f.id = d.folder_id OR f.parent_id = d.folder_id WHERE d.org_id = $1 OR d.creator_id = $1
comments+ docs+ | SELECT * FROM doc_comments WHERE org_id = $1
comments- docs- | SELECT * FROM doc_comments WHERE body = $1
docs+ comments+ | SELECT * FROM docs d, LATERAL (SELECT count(*) OVER () FROM comments c WHERE c.doc_id = d.id) x WHERE d.org_id = $1
comments+ docs+ | DELETE FROM comments c USING docs d WHERE d.id = c.doc_id AND d.org_id = $1 AND c.id = $2
docs+ | UPDATE docs SET n = v.n FROM (VALUES ($1, 1), ($1, 2)) v(org, n) WHERE org_id = v.org
`)
}

func TestSubqueries(t *testing.T) {
	checkGrades(t, office(t), `
comments+ docs+ | DELETE FROM comments WHERE doc_id IN (SELECT id FROM docs WHERE org_id = $1)
comments- docs+ | DELETE FROM comments WHERE doc_id NOT IN (SELECT id FROM docs WHERE org_id = $1)
comments+ docs+ | DELETE FROM comments c WHERE EXISTS (SELECT 1 FROM docs d WHERE d.id = c.doc_id AND d.org_id = $1)
comments- docs+ | DELETE FROM comments c WHERE EXISTS (SELECT 1 FROM docs d WHERE d.org_id = $1)
comments- docs+ | DELETE FROM comments c WHERE NOT EXISTS (SELECT 1 FROM docs d WHERE d.id = c.doc_id AND d.org_id = $1)
comments- docs+ | DELETE FROM comments c WHERE EXISTS (SELECT count(*) FROM docs d WHERE d.id = c.doc_id AND d.org_id = $1)
comments+ docs+ | DELETE FROM comments c WHERE (SELECT count(*) FROM docs d WHERE d.id = c.doc_id AND d.org_id = $1) > 0
comments- docs+ | DELETE FROM comments c WHERE (SELECT count(*) FROM docs d WHERE d.id = c.doc_id AND d.org_id = $1) = 0
comments+ docs+ | DELETE FROM comments WHERE doc_id = $2 AND EXISTS (SELECT 1 FROM docs WHERE id = $2 AND org_id = $1)
comments- docs+ | DELETE FROM comments WHERE doc_id = ANY($2) AND EXISTS (SELECT 1 FROM docs WHERE id = ANY($2) AND org_id = $1)
comments+ docs+ | SELECT * FROM comments c WHERE (SELECT org_id FROM docs WHERE id = c.doc_id) = $1
comments+ docs+ | SELECT * FROM comments WHERE doc_id = (SELECT max(id) FROM docs WHERE org_id = $1)
comments+ docs+ | SELECT * FROM comments WHERE doc_id = ANY(ARRAY(SELECT id FROM docs WHERE org_id = $1))
docs+ comments+ | SELECT (SELECT count(*) FROM comments c WHERE c.doc_id = d.id) FROM docs d WHERE org_id = $1
docs+ comments- | SELECT (SELECT count(*) FROM comments) FROM docs d WHERE org_id = $1
docs+ | SELECT * FROM (SELECT org_id AS o, name FROM docs) x WHERE o = $1
docs- | SELECT * FROM (SELECT org_id, sum(n) OVER () FROM docs) x WHERE org_id = $1
docs+ | SELECT * FROM (SELECT org_id, row_number() OVER (PARTITION BY folder_id) FROM docs) x WHERE org_id = $1
docs+ folders+ | SELECT * FROM (SELECT org_id, name FROM docs UNION ALL SELECT org_id, name FROM folders) x WHERE org_id = $1
docs+ folders- | SELECT name FROM docs WHERE org_id = $1 UNION SELECT name FROM folders
docs+ folders- | SELECT name FROM docs WHERE org_id = $1 EXCEPT SELECT name FROM folders
comments- docs+ docs- | SELECT * FROM comments WHERE doc_id IN (SELECT id FROM docs WHERE org_id = $1 UNION SELECT id FROM docs)
comments+ docs+ docs+ | SELECT * FROM comments WHERE doc_id IN (SELECT id FROM docs INTERSECT SELECT id FROM docs WHERE org_id = $1)
members+ docs+ | WITH mine(o) AS (SELECT org_id FROM members WHERE user_id = $1) SELECT d.* FROM mine JOIN docs d ON d.org_id = o
docs- | WITH unused AS (SELECT id FROM docs WHERE org_id = $1) SELECT * FROM docs
docs+ docs- | WITH d AS (SELECT * FROM docs) SELECT * FROM d a, d b WHERE a.org_id = $1
docs+ | WITH docs AS (SELECT * FROM docs WHERE org_id = $1) SELECT * FROM docs
docs- | WITH gone AS (DELETE FROM docs WHERE id = $2 RETURNING *) SELECT * FROM gone WHERE org_id = $1
docs+ comments+ | WITH gone AS (DELETE FROM docs WHERE org_id = $1 RETURNING id) DELETE FROM comments WHERE doc_id IN (SELECT id FROM gone)
folders- | WITH made AS (INSERT INTO docs (org_id, folder_id) VALUES ($1, $2) RETURNING folder_id) UPDATE folders SET name = '' WHERE id IN (SELECT folder_id FROM made)
users+ | WITH made AS (INSERT INTO docs (org_id, creator_id) VALUES ($1, $2) RETURNING *) SELECT u.name FROM made JOIN users u ON u.id = creator_id
folders+ folders+ docs+ | WITH RECURSIVE t AS (SELECT id FROM folders WHERE org_id = $1 UNION SELECT f.id FROM folders f JOIN t ON f.parent_id = t.id) SELECT d.* FROM t JOIN docs d ON d.folder_id = t.id
folders+ folders- | WITH RECURSIVE t AS (SELECT name FROM folders WHERE org_id = $1 UNION SELECT f.name FROM folders f JOIN t USING (name)) SELECT * FROM t
docs+ docs- | WITH RECURSIVE t(o) AS (SELECT org_id FROM docs WHERE org_id = $1 UNION SELECT d.n FROM docs d JOIN t ON d.org_id = o) SELECT * FROM t
docs- | INSERT INTO docs (org_id, name) SELECT $1, name FROM docs WHERE id = $2
docs+ | INSERT INTO comments (doc_id, body) SELECT id, $3 FROM docs WHERE id = $2 AND org_id = $1
`)
}

func TestUpserts(t *testing.T) {
	s := office(t)
	checkGrades(t, s, `
docs- | INSERT INTO docs (org_id, id) VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET n = 1
docs+ | INSERT INTO docs (org_id, id) VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET n = 1 WHERE docs.org_id = excluded.org_id
docs- | INSERT INTO docs (org_id, id) VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET n = 1 WHERE excluded.org_id = $1
prefs+ | INSERT INTO prefs VALUES ($1, $2, $3) ON CONFLICT (org_id, name) DO UPDATE SET body = excluded.body
prefs+ | INSERT INTO prefs VALUES ($1, $2, $3) ON CONFLICT ON CONSTRAINT prefs_pk DO UPDATE SET body = excluded.body
docs- | MERGE INTO docs d USING (SELECT $2 AS id) s ON d.id = s.id WHEN MATCHED THEN UPDATE SET n = 1 WHEN NOT MATCHED THEN INSERT (id, org_id) VALUES (s.id, $1)
docs+ docs- | MERGE INTO docs d USING (SELECT $2 AS id) s ON d.id = s.id WHEN MATCHED AND d.org_id = $1 THEN UPDATE SET n = 1 WHEN MATCHED THEN DELETE
`)
	checkGrades(t, s, `
folders+ | INSERT INTO folders (org_id, name) VALUES (?, ?) ON DUPLICATE KEY UPDATE name = VALUES(name)
folders- | INSERT INTO folders (org_id, name, id) VALUES (?, ?, ?) ON DUPLICATE KEY UPDATE name = VALUES(name)
folders- | REPLACE INTO folders (org_id, name, id) VALUES (?, ?, ?)
comments+ docs+ | DELETE c FROM comments c JOIN docs d ON d.id = c.doc_id WHERE d.org_id = ?
docs- | SELECT * FROM (SELECT org_id, count(*) FROM docs) x WHERE org_id = ?
docs- | SELECT count(*) FROM docs GROUP BY name HAVING org_id = ?
docs+ | SELECT * FROM (SELECT org_id, count(*) FROM docs GROUP BY org_id) x WHERE org_id = ?
`, syntax.MySQL)
}

func TestTablesWithoutDDL(t *testing.T) {
	const queries = `
notes+ boards+ | SELECT n.text FROM notes n JOIN boards b ON b.id = n.board_id WHERE b.tenant_id = $1
boards+ club_members+ | SELECT b.tenant_id FROM boards b JOIN club_members m ON m.club_id = b.club_id WHERE m.user_id = $1
notes- | DELETE FROM notes WHERE text = $1
boards+ | SELECT * FROM (SELECT * FROM boards) b WHERE tenant_id = $1`
	var statements []*syntax.Statement
	for line := range strings.Lines(strings.TrimSpace(queries)) {
		_, text, _ := strings.Cut(line, " | ")
		statements = append(statements, parse(t, text))
	}
	s, err := ownership.Infer(nil, nil, statements, nil)
	if err != nil {
		t.Fatal(err)
	}
	checkGrades(t, s, queries)
	if v := Judge(parse(t, `SELECT * FROM elsewhere WHERE id = $1`), s); !v.OpenEnded || !v.Refs[0].OneRow || show(v.Refs[0].Filter) != "key(id=0)" {
		t.Errorf("an unknown table gives %+v, limited by %s", v, show(v.Refs[0].Filter))
	}
}

// wideStatements would each take exponential time without the caps.
func wideStatements() map[string]string {
	join, crossed, chain := "SELECT * FROM docs d0", "SELECT d0.n FROM docs d0", "WITH c0 AS (SELECT * FROM docs WHERE org_id = $1)"
	for i := 1; i < 40; i++ {
		join += fmt.Sprintf(" JOIN docs d%d ON d%[1]d.org_id = d%d.org_id AND (d%[1]d.n = 1 OR $2)", i, i-1)
		chain += fmt.Sprintf(", c%d AS (SELECT a.* FROM c%d a JOIN c%[2]d b ON a.id = b.id)", i, i-1)
		if i < 20 {
			crossed += fmt.Sprintf(" JOIN docs d%d ON d%[1]d.id = d%d.id OR d%[1]d.org_id = d%[2]d.org_id", i, i-1)
		}
	}
	return map[string]string{
		"join": join + " WHERE d0.org_id = $1", "crossed": crossed + " WHERE d0.org_id = $1", "chain": chain + " SELECT id FROM c39",
		"tableless": strings.Replace(strings.ReplaceAll(chain, "a.*", "a.id"), "* FROM docs WHERE org_id = $1", "1 AS id", 1) + " SELECT d.n FROM docs d, c39 WHERE org_id = $1",
		"list":      "DELETE FROM docs WHERE org_id = $1 AND id IN ($2" + strings.Repeat(", 7", 5000) + ")",
	}
}

func TestWideStatementsAreNeverCalledOpen(t *testing.T) {
	s := office(t)
	for name, text := range wideStatements() {
		if got := grades(parse(t, text), s); strings.Contains(got, "-") || !strings.HasPrefix(got, "docs+") {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func BenchmarkJudge(b *testing.B) {
	s := office(b)
	statements := wideStatements()
	statements["usual"] = `SELECT c.* FROM comments c JOIN docs d ON d.id = c.doc_id WHERE d.org_id = $1 AND ($2 = '' OR c.body = $2)`
	for name, text := range statements {
		stmt := parse(b, text)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Judge(stmt, s)
			}
		})
	}
}

func TestTooManyTablesAreUnknown(t *testing.T) {
	got := grades(parse(t, "SELECT 1 FROM docs"+strings.Repeat(" CROSS JOIN docs", maxRows)), office(t))
	if want := "docs?" + strings.Repeat(" docs?", maxRows); got != want {
		t.Errorf("got %s", got)
	}
}
