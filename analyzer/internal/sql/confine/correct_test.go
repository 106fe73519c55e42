package confine

import (
	"regexp"
	"slices"
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

func TestCorrect(t *testing.T) {
	const pg, lite, my = syntax.Postgres, syntax.SQLite, syntax.MySQL
	s, added := office(t), regexp.MustCompile(`«(.*?)»`)
	// What stands between « and » is what the correction adds.
	for _, c := range []struct {
		dialect       syntax.Dialect
		ref, argIndex int
		text          string
	}{
		{pg, 0, 1, `DELETE FROM docs WHERE id = $1« AND org_id = $2»`},
		{pg, 0, 0, `DELETE FROM docs« WHERE org_id = $1»`},
		{pg, 0, 2, "update docs set n = $2\nwhere id = $1« and org_id = $3» -- one row\nreturning n"},
		{pg, 0, 1, `SELECT n FROM public.docs d WHERE «(»id = $1 OR n = 2«) AND d.org_id = $2» ORDER BY n LIMIT 3`},
		{pg, 0, 1, `SELECT n FROM docs WHERE (id = $1 OR CASE WHEN n = 1 THEN true END)« AND org_id = $2» FOR UPDATE`},
		{pg, 0, 1, `DELETE FROM votes WHERE id = $1« AND comment_id IN (SELECT id FROM comments WHERE doc_id IN (SELECT id FROM docs WHERE org_id = $2))»`},
		{pg, 0, 2, `WITH x AS (UPDATE docs SET n = @n WHERE id = @id« AND org_id = @org_id» RETURNING *) SELECT * FROM x`},
		{pg, 0, 2, `UPDATE docs SET org_id = :org_id WHERE id = :id::bigint« AND org_id = :caller_org_id»`},
		{pg, 0, 1, `DELETE FROM docs WHERE id = sqlc.arg(id)« AND org_id = sqlc.arg(org_id)»`},
		{pg, 1, 0, `SELECT name FROM docs UNION SELECT name FROM docs« WHERE docs.org_id = $1»`},
		{pg, 1, 0, `SELECT * FROM docs d LEFT JOIN folders f ON f.name = d.name« AND f.org_id = $1» WHERE d.n = 1`},
		{pg, 1, 1, `INSERT INTO docs (id) VALUES ($1) ON CONFLICT (id) DO UPDATE SET n = 1« WHERE docs.org_id = $2» RETURNING id`},
		{pg, 0, 1, `MERGE INTO docs d USING (SELECT $1 AS id) s ON d.id = s.id« AND d.org_id = $2» WHEN MATCHED THEN DELETE`},
		{lite, 0, 1, `SELECT n FROM docs WHERE id = ?« AND org_id = ?» LIMIT ?`},
		{lite, 0, 2, `UPDATE docs SET n = ?2 WHERE id = ?1« AND org_id = ?3»`},
		{my, 0, 1, "DELETE FROM `docs` WHERE `id` = ?« AND org_id = ?» LIMIT 1"},
		{my, 0, 0, "SELECT `docs`.n FROM `docs` JOIN regions r ON r.id = region_id« WHERE `docs`.org_id = ?» GROUP BY n"},
	} {
		stmt := parse(t, added.ReplaceAllString(c.text, ""), c.dialect)
		v := Judge(stmt, s)
		got, ok := Correct(stmt, v, v.Refs[c.ref])
		if want := added.ReplaceAllString(c.text, "$1"); !ok || got.SQL != want || got.ArgIndex != c.argIndex || got.Column != "org_id" {
			t.Errorf(" got %v %+v\nwant %s, argument %d", ok, got, want, c.argIndex)
		}
	}
}

func TestCorrectDeclines(t *testing.T) {
	s := office(t)
	for _, text := range []string{
		`DELETE FROM regions WHERE id = $1`,
		`DELETE FROM inbox WHERE id = $1`,
		`REPLACE INTO docs (id) VALUES (?)`,
		`INSERT INTO docs (id) VALUES (?) ON DUPLICATE KEY UPDATE n = 1`,
		`SELECT * FROM doc_comments`,
		`TRUNCATE docs`,
	} {
		stmt := parse(t, text)
		v := Judge(stmt, s)
		if slices.ContainsFunc(v.Refs, func(r *Ref) bool { _, ok := Correct(stmt, v, r); return ok }) {
			t.Errorf("%s was corrected", text)
		}
	}
}
