package engine_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
)

// loading has routes that share a loader, one that checks by itself, and one that checks nothing.
const loading = `
	for route, handler := range map[string]func(http.ResponseWriter, user, string){"a": read, "b": wipe, "c": careful, "d": careless, "e": compares, "f": compares, "g": forgets} {
		http.HandleFunc("/"+route+"/{id}", func(w http.ResponseWriter, r *http.Request) {
			var u user
			if db.QueryRow("SELECT org_id FROM users WHERE token = $1", r.Header.Get("Authorization")).Scan(&u.Org) == nil {
				handler(w, u, r.PathValue("id"))
			}
		})
	}
	http.ListenAndServe(":8080", nil)
}

func load(id string) (key string, err error) {
	err = db.QueryRow("SELECT id FROM docs WHERE id = $1", id).Scan(&key) // loader
	return key, err
}

func body(w http.ResponseWriter, id string) { show(w, "SELECT body FROM docs WHERE id = $1", id) }

func read(w http.ResponseWriter, _ user, id string) {
	if key, err := load(id); err == nil {
		body(w, key)
	}
}

// find is not what to edit, since most of its callers compare the owner.
func find(id string) (org, path string) {
	db.QueryRow("SELECT org_id, path FROM docs WHERE id = $1", id).Scan(&org, &path)
	return org, path
}

func compares(w http.ResponseWriter, u user, id string) {
	if org, path := find(id); org == u.Org {
		w.Write([]byte(path))
	}
}

func forgets(w http.ResponseWriter, _ user, id string) {
	_, path := find(id) // caller
	db.Exec("DELETE FROM invites WHERE body = $1 AND id = $1", path)
}

func wipe(_ http.ResponseWriter, _ user, id string) {
	if _, err := load(id); err == nil {
		db.Exec("DELETE FROM docs WHERE id = $1", id)
	}
}

func careful(w http.ResponseWriter, u user, id string) {
	if db.QueryRow("SELECT 1 FROM docs WHERE id = $1 AND org_id = $2", id, u.Org).Scan(new(int)) == nil {
		body(w, id)
	}
}

func careless(w http.ResponseWriter, _ user, id string) {
	body(w, id) // handler
	db.Exec("UPDATE docs SET body = '' WHERE id = $1", id)
}
`

func TestFindingsThatOneEditClearsAreOneFault(t *testing.T) {
	head, _, _ := strings.Cut(asking, "func main() {")
	source := head + "func main() {" + loading
	lines := strings.Split(source, "\n")
	causes, faults := map[string]int{}, map[string]bool{}
	for _, f := range check(t, source, "").Findings {
		if f.Severity != finding.Error {
			continue
		}
		_, comment, _ := strings.Cut(lines[f.Cause.Line-1], "// ")
		causes[comment]++
		faults[f.Fault] = true
		if strings.Contains(f.SQL, "SELECT body") && !strings.Contains(f.Advice, "check first, in careful") {
			t.Errorf("the advice does not name the sibling's check: %s", f.Advice)
		}
	}
	if want := (map[string]int{"loader": 2, "handler": 2, "caller": 1}); !maps.Equal(causes, want) || len(faults) != 3 {
		t.Errorf("%d faults with the causes %v, want 3 with %v", len(faults), causes, want)
	}
}

// ignoring has two routes whose one check answers with an error, and then lets them go on.
const ignoring = `
	http.HandleFunc("GET /{id}", func(w http.ResponseWriter, r *http.Request) {
		mustOwn(w, r)
		show(w, "SELECT body FROM docs WHERE id = $1", r.PathValue("id"))
	})
	http.HandleFunc("DELETE /{id}", func(w http.ResponseWriter, r *http.Request) {
		mustOwn(w, r)
		db.Exec("DELETE FROM docs WHERE id = $1", r.PathValue("id"))
	})
	http.ListenAndServe(":8080", nil)
}

func mustOwn(w http.ResponseWriter, r *http.Request) {
	var org string
	if db.QueryRow("SELECT org_id FROM users WHERE token = $1", r.Header.Get("Authorization")).Scan(&org) != nil {
		panic(http.ErrAbortHandler)
	}
	if db.QueryRow("SELECT 1 FROM docs WHERE id = $1 AND org_id = $2", r.PathValue("id"), org).Scan(new(int)) != nil { // check
		http.Error(w, "no such doc", http.StatusNotFound)
	}
}
`

func TestRoutesThatOutliveOneFailedCheckAreOneFault(t *testing.T) {
	head, _, _ := strings.Cut(asking, "func main() {")
	source := head + "func main() {" + ignoring
	routes := map[string]bool{}
	for _, f := range check(t, source, "").Findings {
		if f.Severity != finding.Error {
			continue
		}
		if routes[f.Entry] = true; !strings.HasSuffix(strings.Split(source, "\n")[f.Cause.Line-1], "// check") {
			t.Errorf("the fault of %s is at line %d, and not at the check", f.Entry, f.Cause.Line)
		}
	}
	if len(routes) != 2 {
		t.Errorf("the routes in error are %v, want both", routes)
	}
}

// switching has routes that take one helper's switch of role, and one that makes its own.
const switching = `
	db.Exec("CREATE ROLE auditor BYPASSRLS; CREATE TABLE notes (org_id text, body text, title text);" +
		"ALTER TABLE notes ENABLE ROW LEVEL SECURITY; CREATE POLICY own ON notes USING (org_id = current_setting('app.org'))")
	http.HandleFunc("/bodies", func(w http.ResponseWriter, r *http.Request) {
		send(w, elevate(begin(r)).QueryRow("SELECT body FROM notes"))
	})
	http.HandleFunc("/titles", func(w http.ResponseWriter, r *http.Request) {
		send(w, elevate(begin(r)).QueryRow("SELECT title FROM notes"))
	})
	http.HandleFunc("/count", func(w http.ResponseWriter, r *http.Request) {
		tx := begin(r)
		tx.Exec("SET LOCAL ROLE auditor") // own
		send(w, tx.QueryRow("SELECT count(*) FROM notes"))
	})
	http.ListenAndServe(":8080", nil)
}

func begin(r *http.Request) *sql.Tx {
	var org string
	if db.QueryRow("SELECT org_id FROM users WHERE token = $1", r.Header.Get("Authorization")).Scan(&org) != nil {
		panic(http.ErrAbortHandler)
	}
	tx, _ := db.Begin()
	tx.Exec("SELECT set_config('app.org', $1, true)", org)
	return tx
}

func elevate(tx *sql.Tx) *sql.Tx {
	tx.Exec("SET LOCAL ROLE auditor") // shared
	return tx
}

func send(w http.ResponseWriter, row *sql.Row) {
	var text string
	row.Scan(&text)
	fmt.Fprint(w, text)
}
`

func TestRoutesThatShareASwitchOfRoleAreOneFault(t *testing.T) {
	head, _, _ := strings.Cut(asking, "func main() {")
	source := head + "func main() {" + switching
	causes, faults := map[string]string{}, map[string]string{}
	for _, f := range check(t, source, "").Findings {
		if f.Rule == "rls-bypass" && f.Cause != nil {
			_, causes[f.Entry], _ = strings.Cut(strings.Split(source, "\n")[f.Cause.Line-1], "// ")
			faults[f.Entry] = f.Fault
		}
	}
	if want := (map[string]string{"/bodies": "shared", "/titles": "shared", "/count": "own"}); !maps.Equal(causes, want) {
		t.Errorf("the causes are %v, want %v", causes, want)
	}
	if faults["/bodies"] != faults["/titles"] || faults["/bodies"] == faults["/count"] {
		t.Errorf("the faults are %v, want one for each switch", faults)
	}
}
