package builders

import (
	"fmt"
	"maps"
	"slices"
	"sort"
	"strconv"
	"strings"
	"text/template"

	"github.com/jackc/pgx/v5"
)

type clauses struct {
	tests []string
	args  []any
}

func (c *clauses) add(column string, v any) *clauses {
	c.args = append(c.args, v)
	c.tests = append(c.tests, column+" = $"+strconv.Itoa(len(c.args)))
	return c
}

func (c *clauses) String() string { return "WHERE " + strings.Join(c.tests, " AND ") }

type table string

func (t table) String() string { return "public." + string(t) }

var dropTemplate = template.Must(template.New("drop").Parse(`DELETE FROM {{.Table}} WHERE id = $1 {{- if .Owned}} AND org_id = $2{{end}}`))

type dropping struct {
	Table string
	Owned bool
}

// Handmade builds one statement in each of the ways that programs do.
func (s *Server) Handmade(id string, ids []string, changes map[string]any, label *string) {
	where := new(clauses).add("id", id)
	s.db.Exec(fmt.Sprintf("DELETE FROM %s %s", table("parcels"), where), where.args...) // want "id-only-write" "sql: DELETE FROM public.parcels WHERE id = \$1$"

	s.db.Exec(strings.NewReplacer("{table}", "parcels", "{key}", "id").Replace("DELETE FROM {table} WHERE {key} = $1"), id) // want "id-only-write"
	s.db.Exec(fmt.Sprintln("DELETE FROM", pgx.Identifier{"parcels"}.Sanitize(), "WHERE id = $1"), id)                       // want "id-only-write"
	s.db.Exec(string(fmt.Appendf([]byte("DELETE "), "FROM %s WHERE id = $1", "parcels")), id)                               // want "id-only-write"
	s.db.Exec(strings.Join(strings.Fields("DELETE  FROM parcels\n WHERE id = $1"), " "), id)                                // want "id-only-write"

	marks := strings.Join(slices.Repeat([]string{"?"}, len(ids)), ", ")
	s.db.Exec("DELETE FROM parcels WHERE id IN ("+marks+")", ids) // want "id-only-write"
	trimmed := strings.Repeat("?,", len(ids))
	s.db.Exec("DELETE FROM parcels WHERE id IN ("+trimmed[:len(trimmed)-1]+")", ids) // want "id-only-write"
	split := strings.Join(strings.Split(strings.Repeat("?", len(ids)), ""), ",")
	s.db.Exec("DELETE FROM parcels WHERE id IN ("+split+")", ids) // want "id-only-write"

	for _, text := range strings.Split("DELETE FROM parcels WHERE id = $1;SELECT $1", ";") {
		s.db.Exec(text, id) // want "id-only-write"
	}

	var rendered, scoped strings.Builder
	dropTemplate.Execute(&rendered, dropping{Table: "parcels"})
	s.db.Exec(rendered.String(), id) // want "id-only-write"
	dropTemplate.Execute(&scoped, map[string]any{"Table": "parcels", "Owned": true})
	s.db.Exec(scoped.String(), id, 1) // want "ignored-zero-rows"

	keys := slices.Collect(maps.Keys(changes))
	sort.Strings(keys)
	var sets []string
	var args []any
	for i, key := range keys {
		sets, args = append(sets, fmt.Sprintf("%q = $%d", key, i+1)), append(args, changes[key])
	}
	s.db.Exec(fmt.Sprintf("UPDATE parcels SET %s WHERE id = $%d", strings.Join(sets, ", "), len(args)+1), append(args, id)...) // want "id-only-write"

	text := "UPDATE parcels SET "
	if label != nil {
		text += "label = 'x', "
	}
	text += "label = 'y', "
	s.db.Exec(text[:len(text)-2]+" WHERE id = $1", id) // want "id-only-write"
}

// Fragments is given parts of statements by callers that are not here.
func (s *Server) Fragments(columns, with, subquery, direction, rows string, id string) {
	s.db.Query("SELECT " + columns + " FROM parcels ORDER BY label " + direction + " LIMIT 1")
	s.db.Query(with + " SELECT label FROM parcels") // want "unreadable"
	s.db.Query("SELECT label FROM parcels WHERE EXISTS (" + subquery + ")")
	s.db.Query("SELECT label FROM parcels p "+with+" WHERE p.id = $1 "+subquery+" ORDER BY label "+direction+" "+rows, id) // want "sql: .*parcels p JOIN \w+ ON \w+ WHERE p.id = \$1 +AND \w+ +ORDER BY label"
	s.db.Query("WITH picked AS (" + subquery + ") SELECT * FROM picked")
	s.db.Exec("INSERT INTO parcels (id, label) VALUES " + rows + " ON CONFLICT DO NOTHING")
	s.db.Query("SELECT label FROM parcels WHERE label "+direction+" $1", id)
	s.db.Exec("DELETE FROM parcels WHERE id = $1 RETURNING "+columns, id) // want "id-only-write"
}
