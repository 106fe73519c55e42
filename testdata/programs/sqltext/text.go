// Package sqltext puts statements together in each way that text is followed. Whether a handler is
// reported depends on each placeholder being bound to the right value.
package sqltext

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
)

var (
	db *sql.DB
	//go:embed queries/title.sql
	titleSQL string
	//go:embed queries
	queries embed.FS
)

type teamKey struct{}

func team(ctx context.Context) int64 { return ctx.Value(teamKey{}).(int64) }

func Routes(mux *http.ServeMux) {
	for pattern, handler := range map[string]http.HandlerFunc{
		"/embedded": embedded, "/folder": fromFolder, "/numbered": numbered, "/swapped": swapped, "/counter": counter,
		"/list": list, "/interpolated": interpolated, "/filters": filters, "/forgotten": forgotten, "/sorted": sorted, "/looped": looped,
	} {
		mux.Handle(pattern, handler)
	}
}

func show(w io.Writer, query string, args ...any) {
	var title string
	db.QueryRow(query, args...).Scan(&title)
	io.WriteString(w, title)
}

func embedded(w http.ResponseWriter, r *http.Request) {
	show(w, titleSQL, r.FormValue("id")) // want "unchecked-id"
}

func fromFolder(w http.ResponseWriter, r *http.Request) {
	text, _ := queries.ReadFile("queries/" + "title.sql")
	show(w, strings.TrimSpace(string(text))+" AND team_id = $2", r.FormValue("id"), team(r.Context()))
}

type where struct {
	tests []string
	args  []any
}

func (q *where) add(column string, value any) *where {
	q.args = append(q.args, value)
	q.tests = append(q.tests, column+" = $"+strconv.Itoa(len(q.args)))
	return q
}

func (q *where) text() string {
	return "SELECT title FROM boards WHERE " + strings.Join(q.tests, " AND ")
}

func optional(r *http.Request) *where {
	q := &where{}
	for _, name := range []string{"title", "id"} {
		if value := r.FormValue(name); value != "" {
			q.add(name, value)
		}
	}
	return q
}

func numbered(w http.ResponseWriter, r *http.Request) {
	q := optional(r).add("team_id", team(r.Context()))
	show(w, q.text(), q.args...)
}

func swapped(w http.ResponseWriter, r *http.Request) {
	q := optional(r).add("title", team(r.Context())).add("team_id", r.FormValue("team"))
	show(w, q.text(), q.args...) // want "principal-from-args: request parameter .team."
}

func counter(w http.ResponseWriter, r *http.Request) {
	var b strings.Builder
	var args []any
	n := 1
	b.WriteString("SELECT title FROM boards WHERE true")
	if title := r.FormValue("title"); title != "" {
		fmt.Fprintf(&b, " AND (title = $%[1]d OR title ILIKE $%[1]d)", n)
		args, n = append(args, title), n+1
	}
	fmt.Fprintf(&b, " AND team_id = $%d", n)
	show(w, b.String(), append(args, team(r.Context()))...)
}

func list(w http.ResponseWriter, r *http.Request) {
	var args []any
	for _, id := range r.Form["id"] {
		args = append(args, id)
	}
	marks := strings.Repeat("?,", len(args))
	show(w, "SELECT title FROM boards WHERE id IN ("+marks[:len(marks)-1]+")", args...) // want "unchecked-id"
}

func interpolated(w http.ResponseWriter, r *http.Request) {
	id, _ := strconv.Atoi(r.FormValue("id"))
	show(w, fmt.Sprintf("SELECT title FROM boards WHERE id = %d AND team_id = %d", id, team(r.Context())))
	show(w, fmt.Sprintf("SELECT title FROM boards WHERE team_id = '%s'", r.FormValue("team"))) // want "principal-from-args" "permissive-or: .*written into the text"
}

type filter struct {
	ID   string
	Team *int64
}

func find(w io.Writer, f filter) {
	query := "SELECT title FROM boards WHERE id = ?"
	if f.Team != nil {
		query += " AND team_id = ?"
	}
	args := []any{f.ID}
	if f.Team != nil {
		args = append(args, *f.Team)
	}
	show(w, query, args...)
}

func filters(w http.ResponseWriter, r *http.Request) {
	mine := team(r.Context())
	find(w, filter{ID: r.FormValue("id"), Team: &mine})
}

func forgotten(w http.ResponseWriter, r *http.Request) {
	find(w, filter{ID: r.FormValue("id")}) // want "unchecked-id"
}

func sorted(w http.ResponseWriter, r *http.Request) {
	show(w, "SELECT title FROM boards WHERE id = $1 ORDER BY "+r.FormValue("sort"), r.FormValue("id")) // want "unchecked-id" "permissive-or: .*written into the text"
}

func looped(w http.ResponseWriter, r *http.Request) {
	q := optional(r).add("team_id", team(r.Context()))
	query := "SELECT title FROM boards WHERE true"
	for _, test := range q.tests {
		query += " AND " + test
	}
	show(w, query, q.args...)
}
