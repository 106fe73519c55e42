package runner

import (
	"database/sql"
	"fmt"
	"net/http"
	"strings"
	"testing"
)

// The cases share a database, so each also shows that those before it left the data fresh.
func TestOutcomesAreObserved(t *testing.T) {
	cases := []struct{ statement, breach, broken string }{
		{statement: "DELETE FROM docs WHERE id = ? AND org = 1 RETURNING ''"},
		{statement: "DELETE FROM docs WHERE id = ? RETURNING ''", breach: "a foreign row of docs changed"},
		{statement: "SELECT title FROM docs WHERE id = ? AND org = 1"},
		{statement: "SELECT title FROM docs WHERE id = ?", breach: "the response holds"},
		{statement: "UPDATE docs SET org = 1, title = '' WHERE id = ? RETURNING ''", breach: "a foreign row of docs changed"},
		{statement: "UPDATE docs SET link = ? WHERE id = 1 RETURNING ''", breach: "docs.link now refers"},
		{statement: "INSERT INTO docs (org) VALUES (?) RETURNING ''", breach: "docs.org now refers"},
		{statement: "INSERT INTO docs (org, title) SELECT 1, title FROM docs WHERE id = ? RETURNING ''", breach: "was copied"},
		{statement: "SELECT title FROM docs WHERE id = ? AND 0", broken: "did nothing"},
		{statement: "UPDATE docs SET org = org WHERE id = ? RETURNING ''", broken: "did nothing"},
		{statement: "SELECT missing FROM docs WHERE id = ?", broken: "failed"},
	}
	plan := Plan{
		Schema:  "CREATE TABLE orgs (id INTEGER PRIMARY KEY, name TEXT); CREATE TABLE docs (id INTEGER PRIMARY KEY, org INTEGER, link INTEGER, title TEXT);",
		Seed:    fmt.Sprintf("INSERT INTO orgs VALUES (1, '%s'), (2, '%s'); INSERT INTO docs SELECT id, id, NULL, name FROM orgs;", OwnMarker, ForeignMarker),
		Tables:  []Table{{Name: "orgs"}, {"docs", map[string]string{"org": "orgs", "link": "docs"}}},
		Members: []Caller{{}},
	}
	for i := range cases {
		plan.Routes = append(plan.Routes, Route{Method: "POST", Path: fmt.Sprintf("/%d/{id}", i), Params: []Param{{"id", Path, []string{"1", "2"}}}})
	}
	outcomes, err := Run(plan, func(db *sql.DB) http.Handler {
		mux := http.NewServeMux()
		for i, c := range cases {
			mux.HandleFunc(plan.Routes[i].Path, func(w http.ResponseWriter, r *http.Request) {
				var text string
				if err := db.QueryRow(c.statement, r.PathValue("id")).Scan(&text); err != nil && err != sql.ErrNoRows {
					w.WriteHeader(http.StatusInternalServerError)
				}
				_, _ = fmt.Fprint(w, text)
			})
		}
		return mux
	})
	if err != nil {
		t.Fatal(err)
	}
	matches := func(got, want string) bool { return strings.Contains(got, want) && (got == "") == (want == "") }
	for i, c := range cases {
		if got := outcomes[i]; !matches(got.Breach, c.breach) || !matches(got.Broken, c.broken) {
			t.Errorf("%s: %+v", c.statement, got)
		}
	}
}
