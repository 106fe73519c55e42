package engine_test

import (
	"strings"
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/testkit/testenv"
)

// gated has a helper and a piece of middleware that each decide in a way that cannot be understood.
const gated = `package gated

import (
	"database/sql"
	"net/http"
)

const schema = "CREATE TABLE docs (id text PRIMARY KEY, org_id text); CREATE TABLE grants (rule text, verdict text)"

var db *sql.DB

// helper
func mayEdit(id string) bool { return len(id) > 3 }

// middleware
func gate(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var verdict string
		db.QueryRow("SELECT verdict FROM grants WHERE rule LIKE $1 || $2", r.Context().Value("userID"), r.PathValue("id")).Scan(&verdict)
		if verdict == "yes" {
			next(w, r)
		}
	}
}

func drop(w http.ResponseWriter, r *http.Request) { db.Exec("DELETE FROM docs WHERE id = $1", r.PathValue("id")) }

func dropIfAllowed(w http.ResponseWriter, r *http.Request) {
	if mayEdit(r.PathValue("id")) {
		drop(w, r)
	}
}

func Routes(mux *http.ServeMux) {
	for _, name := range []string{"a", "b", "c"} {
		mux.HandleFunc("/gate/"+name+"/{id}", gate(drop))
		mux.HandleFunc("/helper/"+name+"/{id}", dropIfAllowed)
	}
	mux.HandleFunc("/open/{id}", drop)
}
`

func TestTheGuardOfAGroupClearsIt(t *testing.T) {
	groups := func(source string) map[string]int {
		counts := map[string]int{}
		for _, f := range run(t, testenv.Module(t, map[string]string{"gated/gated.go": source}), "").Findings {
			if f.Rule == "unchecked-id" {
				counts[f.Fault]++
			}
		}
		return counts
	}
	for comment, guard := range map[string]string{
		"// helper":     "//tenantvet:guard above mayEdit (gated/gated.go:13)",
		"// middleware": "//tenantvet:guard above gate (gated/gated.go:16)",
	} {
		if before := groups(gated); before[guard] != 3 || before[""] != 1 {
			t.Errorf("want three errors under %q and one alone, got %v", guard, before)
		}
		if after := groups(strings.Replace(gated, comment, "//tenantvet:guard", 1)); len(after) != 2 || after[guard] != 0 || after[""] != 1 {
			t.Errorf("%q should clear its group and nothing else, but left %v", guard, after)
		}
	}
}
