package lite_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tenantvet/tenantvet/analyzer/internal/replay/lite"
	"github.com/tenantvet/tenantvet/analyzer/internal/replay/sandbox"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
	"github.com/tenantvet/tenantvet/analyzer/internal/testkit/pgtest"
	"github.com/tenantvet/tenantvet/analyzer/internal/testkit/schematest"
	"github.com/tenantvet/tenantvet/analyzer/pgtemp"
)

const ddl = `
CREATE TABLE cards (id int PRIMARY KEY, org_id int NOT NULL, title text NOT NULL DEFAULT 'none', tags text[], meta jsonb, due_at timestamp);
CREATE TABLE notes (id int PRIMARY KEY, card_id int, "order" int);
CREATE FUNCTION note_count(card int) RETURNS bigint LANGUAGE sql AS $$ SELECT count(*) FROM notes WHERE card_id = card $$;`

var rows = []string{
	`INSERT INTO cards VALUES (1, 1, 'Alpha', '{a,b}', '{"kind": "bug"}', '2020-01-01 00:00:00'), (2, 1, 'beta', '{b}', '{"n": 1}', '2020-01-05 00:00:00'), (3, 2, 'it''s', '{}', NULL, NULL)`,
	`INSERT INTO notes VALUES (10, 1, 2), (11, 1, 1), (12, 3, NULL)`,
}

var dumps = []string{"SELECT id, org_id, title FROM cards", "SELECT * FROM notes"}

var statements = []string{
	"SELECT id FROM cards WHERE id = ANY('{1,3}'::int[]) OR 'b' = ANY(tags) AND NOT org_id = 1",
	"SELECT id FROM cards WHERE id <> ALL(ARRAY[1, 2]) OR id < ALL(SELECT card_id - 1 FROM notes WHERE id = 12)",
	"SELECT id FROM cards WHERE title ILIKE ANY(ARRAY['al%', 'zz']) OR tags @> ARRAY['b'] AND NOT tags && '{a}'::text[]",
	"SELECT id, meta->>'kind', tags[2], cardinality(tags) FROM cards WHERE meta ? 'kind'",
	"SELECT id FROM cards WHERE due_at + interval '1 day 12 hours' < '2020-01-03'::timestamp",
	"SELECT id FROM cards WHERE due_at - interval '2 days' > '2020-01-01'::timestamp AND due_at < now()",
	"SELECT (id + 1) * -2 - -1, id::text || title, concat(title, meta->>'n'), greatest(id, NULL, 2) FROM cards",
	`SELECT id FROM notes WHERE "order" IS DISTINCT FROM 1 AND (card_id, id) IN (SELECT id, 9 + id FROM cards)`,
	"(SELECT id FROM cards ORDER BY id DESC LIMIT 1) UNION ALL (SELECT id FROM notes ORDER BY id OFFSET 2)",
	"SELECT org_id, count(*) FILTER (WHERE id > 1), row_number() OVER (ORDER BY org_id DESC) FROM cards GROUP BY org_id HAVING count(*) > 0",
	`SELECT c.id, n.first FROM cards c LEFT JOIN LATERAL (SELECT id AS first FROM notes WHERE card_id = c.id ORDER BY "order" LIMIT 1) n ON true`,
	"SELECT c.id, tag FROM cards c, unnest(c.tags) AS tag",
	"SELECT * FROM unnest(ARRAY[5, 6], ARRAY['x', 'y']) AS u(n, s) JOIN (VALUES (5, 'five')) AS v(n, word) USING (n)",
	"SELECT id, note_count(id) FROM cards",
	"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3) SELECT i FROM n",
	"UPDATE cards c SET title = DEFAULT WHERE c.id = 1 RETURNING c.id, title",
	"UPDATE cards c SET title = title || n.id FROM notes n WHERE n.card_id = c.id AND n.id > 10 RETURNING c.title, n.id",
	"DELETE FROM notes n USING cards c WHERE c.id = n.card_id AND c.org_id = 1 RETURNING n.id, c.title",
	"WITH gone AS (DELETE FROM cards WHERE id = 1 RETURNING id) DELETE FROM notes WHERE card_id IN (SELECT id FROM gone)",
	"WITH cards AS (UPDATE cards SET org_id = 9 WHERE id < 3 RETURNING *) SELECT id, org_id FROM cards",
	"WITH gone AS (DELETE FROM notes RETURNING 1) SELECT count(*) FROM notes",
	"WITH made AS (INSERT INTO cards (id, org_id) VALUES (4, 2) RETURNING id, title) INSERT INTO notes SELECT 13, id, length(title) FROM made",
	"INSERT INTO cards (id, org_id, title) SELECT card_id, 7, 'new' FROM notes WHERE id > 10 ON CONFLICT (id) DO UPDATE SET title = excluded.title WHERE cards.org_id = 2",
	`MERGE INTO cards c USING (VALUES (1), (3), (8)) AS s(id) ON c.id = s.id WHEN MATCHED AND c.org_id = 2 THEN DELETE
		WHEN MATCHED THEN UPDATE SET title = 'merged' WHEN NOT MATCHED THEN INSERT (id, org_id) VALUES (s.id, 5)`,
}

// TestTranslationAgreesWithPostgres compares what each statement returns and leaves in the tables.
func TestTranslationAgreesWithPostgres(t *testing.T) {
	conn := pgtest.Connect(t, pgtest.Start(t), pgtemp.Superuser).PgConn()
	inPostgres(t, conn, ddl+strings.Join(rows, ";"))
	s := schematest.Infer(t, ddl, nil)
	db, err := sandbox.Open(time.Now().Add(time.Minute))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	for _, table := range s.Tables {
		create, _ := lite.Create(&lite.Table{Table: table}, nil, s, nil)
		inSQLite(t, db, create)
	}
	for _, insert := range rows {
		inSQLite(t, db, translate(t, s, insert))
	}
	for _, sql := range statements {
		want := inPostgres(t, conn, "BEGIN;"+sql+";"+strings.Join(dumps, ";")+";ROLLBACK")
		steps := translate(t, s, sql)
		if got := inSQLite(t, db, slices.Concat([]string{"BEGIN"}, steps, dumps, []string{"ROLLBACK"})); !slices.Equal(got, want) {
			t.Errorf("%s\n%s\n got %q\nwant %q", sql, steps, got, want)
		}
	}
}

func translate(t *testing.T, s *ownership.Schema, sql string) []string {
	t.Helper()
	parsed, err := syntax.Parse(sql, syntax.Postgres)
	if err != nil {
		t.Fatal(err)
	}
	program, err := lite.Translate(parsed[0], s)
	if err != nil || program.Notes != nil {
		t.Fatalf("%s: %v %v", sql, err, program.Notes)
	}
	return program.Steps
}

func inPostgres(t *testing.T, conn *pgconn.PgConn, sql string) (lines []string) {
	t.Helper()
	results, err := conn.Exec(t.Context(), sql).ReadAll()
	if err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	for _, result := range results {
		for _, row := range result.Rows {
			var values []string
			for _, value := range row {
				if value == nil {
					value = []byte("NULL")
				}
				values = append(values, string(value))
			}
			lines = append(lines, line(values))
		}
	}
	return slices.Sorted(slices.Values(lines))
}

func inSQLite(t *testing.T, db *sandbox.DB, steps []string) (lines []string) {
	t.Helper()
	for _, step := range steps {
		result, err := db.Run(step)
		if err != nil {
			t.Fatalf("%s: %v", step, err)
		}
		for _, row := range result.Rows {
			lines = append(lines, line(row))
		}
	}
	return slices.Sorted(slices.Values(lines))
}

func line(values []string) string { return strings.ReplaceAll(strings.Join(values, "|"), "'", "") }
