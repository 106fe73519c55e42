package engine_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/engine"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/cache"
	"github.com/tenantvet/tenantvet/analyzer/internal/testkit/testenv"
)

// editable is a service in which each "«a|b»" is an edit: of a body, the wiring, the implementations of
// an interface, the schema, the config, a directive, an embedded file, or only of where lines stand.
var editable = map[string]string{
	"go.mod":          "module shop\ngo 1.26\n",
	".tenantvet.yaml": "fail_on: error\n«|idempotent_deletes: true|guards: [shop/api.Server.mayEdit]|tables: {notes: {shared: true}}»\n",
	"schema.sql": `«|-- A comment.
		»CREATE TABLE orgs (id bigint PRIMARY KEY);
		CREATE TABLE sessions (token text PRIMARY KEY, org_id bigint NOT NULL REFERENCES orgs, is_admin bool NOT NULL);
		CREATE TABLE docs (id bigint PRIMARY KEY, org_id bigint NOT NULL REFERENCES orgs, body text NOT NULL«|, is_public bool NOT NULL»);
		CREATE TABLE notes (id bigint PRIMARY KEY, doc_id bigint NOT NULL« REFERENCES docs|», body text NOT NULL);
		CREATE TABLE carts (id bigint PRIMARY KEY, «stall_id|stall_id bigint, org_id» bigint NOT NULL, body text NOT NULL);`,
	"store/queries.sql": `«|-- A comment.
		»-- name: Cart :one
		«|-- tenantvet:ignore unchecked-id -- the ids cannot be guessed
		»SELECT body FROM carts WHERE id = $1;
		-- name: Unused :one
		SELECT 1;`,
	"store/notes.txt": "SELECT body FROM notes WHERE id = $1«| AND doc_id IN (SELECT id FROM docs WHERE org_id = $2)»",
	"store/store.go": `package store
		import ("database/sql"; _ "embed")
		«|// A comment.
		»
		type Store struct{ DB *sql.DB }
		type Doc struct{ ID, OrgID int64; Body string «|` + "`json:\"-\"`" + `» }
		//go:embed notes.txt
		var noteQuery string
		var table = "docs"
		«|func Configure(name string) { table = name }»
		func (s *Store) Session(token string) (org int64, admin bool, err error) {
			«|println()
			»err = s.DB.QueryRow("SELECT org_id, is_admin FROM sessions WHERE token = $1", token).Scan(&org, &admin)
			return org, admin, err
		}
		func (s *Store) Doc(id string, org int64) (d Doc, err error) {
			err = s.DB.QueryRow("SELECT id, org_id, body FROM docs WHERE id = $1«"| AND org_id = $2"»«, id|, id, org»).Scan(&d.ID, &d.OrgID, &d.Body)
			return d, err
		}
		«|//tenantvet:privileged -- only the support desk calls this
		»func (s *Store) Delete(id string) error {
			«|//tenantvet:ignore id-only-write -- every caller has checked first|//tenantvet:ignore id-only-write until=2001-01-01 -- every caller has checked first»
			_, err := s.DB.Exec("DELETE FROM "+table+" WHERE id = $1«| -- tenantvet:ignore unchecked-id -- the ids cannot be guessed»", id)
			return err
		}
		func (s *Store) Move(id string, org int64) error {
			_, err := s.DB.Exec("UPDATE docs SET «body = ''|org_id = $2» WHERE id = $1 AND org_id = $2", id, org)
			return err
		}
		func (s *Store) Note(id string, org int64) (body string, err error) {
			return body, s.DB.QueryRow(noteQuery, id, org).Scan(&body)
		}
		func (s *Store) Cart(id string) (body string, err error) {
			err = s.DB.QueryRow("-- name: Cart :one\nSELECT body FROM carts WHERE id = $1", id).Scan(&body)
			return body, err
		}
		func (s *Store) Carts(stall int64) (n int, err error) {
			err = s.DB.QueryRow("SELECT count(*) FROM carts WHERE «stall_id|id» = $1", stall).Scan(&n)
			return n, err
		}`,
	"store/archive.go": `package store
		import "database/sql"
		type Archiver interface{ Archive(id string) error }
		var Plugin Archiver
		func Install(a Archiver) { Plugin = a }
		type Disk struct{}
		func (Disk) Archive(string) error { return nil }
		type Purger struct{ *Store }
		func (p Purger) «Purge|Archive»(id string) error { return p.Delete(id) }
		type Tasks struct{ DB *sql.DB }
		func (t Tasks) Ping(string) { t.DB.Exec("SELECT 1") }
		func (s *Store) Log(id string) { «|_ = s.Delete(id)» }`,
	"api/api.go": `package api
		import ("context"; "encoding/json"; "net/http"; "reflect"; "shop/store")
		type Server struct{ Store *store.Store }
		type caller struct{ OrgID, StallID int64; Admin bool }
		type key struct{}
		func who(r *http.Request) caller { return r.Context().Value(key{}).(caller) }
		func (s *Server) SignIn(next http.Handler) http.Handler {
			return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				org, admin, err := s.Store.Session(r.Header.Get("Authorization"))
				if err != nil { «return|println()» }
				next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), key{}, caller{org, org, admin})))
			})
		}
		«|
		// Lines.
		»
		func (s *Server) mayEdit(r *http.Request, id string) bool {
			d, err := s.Store.Doc(id, who(r).OrgID)
			return err == nil && «d.OrgID == who(r).OrgID|d.ID > 0|(who(r).Admin != (d.OrgID == who(r).OrgID))»
		}
		«|//tenantvet:public -- the documents are open to all
		»func (s *Server) Get(w http.ResponseWriter, r *http.Request) {
			d, err := s.Store.Doc(r.PathValue("id"), who(r).OrgID)
			if err != nil «|&& d.OrgID != who(r).OrgID» { return }
			«|//tenantvet:ignore unchecked-id -- the ids cannot be guessed»
			_ = json.NewEncoder(w).Encode(d)
		}
		func (s *Server) Delete(w http.ResponseWriter, r *http.Request) {
			«|//tenantvet:guard|//tenantvet:no-check»
			if id := r.PathValue("id"); «s.mayEdit(r, id)|id != ""|who(r).Admin» {«|
			» _ = s.Store.Delete(id) }
		}
		func (s *Server) Move(w http.ResponseWriter, r *http.Request) {
			«|s.Store.Log(r.PathValue("id"))»
			_ = s.Store.Move(r.PathValue("id"), who(r).OrgID)
		}
		func (s *Server) Archive(w http.ResponseWriter, r *http.Request) { _ = store.Plugin.Archive(r.PathValue("id")) }
		func (s *Server) Task(w http.ResponseWriter, r *http.Request) {
			reflect.ValueOf(store.Tasks{DB: s.Store.DB}).MethodByName(r.PathValue("task")).Call([]reflect.Value{reflect.ValueOf(r.PathValue("id"))})
		}
		func (s *Server) Audit(w http.ResponseWriter, r *http.Request) { s.Store.Log(r.PathValue("id")) }
		func (s *Server) Note(w http.ResponseWriter, r *http.Request) {
			body, _ := s.Store.Note(r.PathValue("id"), who(r).OrgID)
			_, _ = w.Write([]byte(body))
		}
		func (s *Server) Cart(w http.ResponseWriter, r *http.Request) {
			body, _ := s.Store.Cart(r.PathValue("id"))
			_, _ = w.Write([]byte(body))
		}
		func (s *Server) Carts(w http.ResponseWriter, r *http.Request) { _, _ = s.Store.Carts(«who(r).StallID|7») }`,
	"main.go": `package main
		import ("database/sql"; "net/http"; "shop/api"; "shop/store")
		«|// A comment.
		»func main() {
			db, _ := sql.Open("postgres", "")
			s, mux := &api.Server{Store: &store.Store{DB: db}}, http.NewServeMux()
			«|store.Install(store.Disk{})»
			«|mux.HandleFunc("POST /carts/{id}", s.Cart)»
			mux.HandleFunc("GET /docs/{id}", s.«Get|Note»)
			mux.HandleFunc("«DELETE /docs|POST /trash»/{id}", s.Delete)
			mux.HandleFunc("GET /inline/{id}", func(w http.ResponseWriter, r *http.Request) {«|
				_ = s.Store.Delete(r.PathValue("id"))
			»})
			mux.HandleFunc("PUT /docs/{id}", s.Move)
			mux.HandleFunc("POST /archive/{id}", s.Archive)
			mux.HandleFunc("POST /tasks/{task}/{id}", s.Task)
			mux.HandleFunc("POST /audit/{id}", s.Audit)
			mux.HandleFunc("GET /notes/{id}", s.«Note|Get»)
			«mux.HandleFunc("GET /carts/{id}", s.Cart)|»
			mux.HandleFunc("GET /carts", s.Carts)
			_ = http.ListenAndServe("", «s.SignIn(mux)|mux»)
		}`,
}

// editor holds one version of the editable service.
type editor struct {
	t     *testing.T
	root  string
	store *cache.Cache
	// picks has, for each place that can be edited, a number that picks its option.
	picks []int
	cores int
}

func newEditor(t *testing.T) *editor {
	t.Parallel()
	e := &editor{t: t, root: t.TempDir(), store: cache.At(t.TempDir())}
	for _, text := range editable {
		e.picks = append(e.picks, make([]int, strings.Count(text, "«"))...)
	}
	return e
}

// check writes the service, with each old text replaced by the new one after it, and checks it.
func (e *editor) check(when string, oldNew ...string) *engine.Result {
	e.t.Helper()
	next := 0
	for _, name := range slices.Sorted(maps.Keys(editable)) {
		text := testenv.Edited(editable[name], func(options int) int {
			next++
			return e.picks[next-1] % options
		})
		testenv.Write(e.t, e.root, map[string]string{name: strings.NewReplacer(oldNew...).Replace(text)})
	}
	in := input(e.t, e.root, e.root+"/.tenantvet.yaml", e.store)
	in.Cores = e.cores
	return checkWarm(e.t, in, e.store, when)
}

func TestWarmEqualsColdAfterRandomEdits(t *testing.T) {
	e, random := newEditor(t), rand.New(rand.NewPCG(*editSeed, 2))
	outputs, reused := map[string]bool{}, 0
	for step := range 2 * len(e.picks) * *editCount {
		// Each place has its turn, and now and then all start afresh.
		at := step % len(e.picks)
		if step >= len(e.picks) {
			at = random.IntN(len(e.picks))
		}
		if random.IntN(8) == 0 {
			clear(e.picks)
			e.check("at the start")
		}
		e.cores = 1 + step%3
		e.picks[at] += 1 + random.IntN(2)*random.IntN(2)
		result := e.check(fmt.Sprint("step ", step, " of ", e.picks))
		outputs[fmt.Sprint(spell(result))], reused = true, reused+result.Jobs.Reused
	}
	if len(outputs) < len(e.picks) || reused == 0 {
		t.Errorf("%d outputs and %d reused jobs show too little", len(outputs), reused)
	}
}

func TestEditsRunOnlyTheJobsThatTheyTouch(t *testing.T) {
	e := newEditor(t)
	first := e.check("at first")
	if !first.Schema.Table("carts").Owned() || first.Jobs.Reused <= first.Jobs.Ran/2 {
		t.Errorf("learning who owns carts spared too few jobs: %+v", first.Jobs)
	}
	for _, edit := range []struct {
		name, old, new string
		want           int
	}{
		{"nothing", "package", "package", 0},
		{"lines above every function", "\t\tfunc ", "\n\n\t\tfunc ", 0},
		{"lines inside functions", "\t\t\treturn ", "\n\t\t\treturn ", 0},
		{"a new function", "type Disk", "func Added() {}\ntype Disk", 0},
		{"a new method, where reflection picks one", "type Disk", `func (t Tasks) Drop(id string) { t.DB.Exec("DELETE FROM docs WHERE id = $1", id) }` + "\ntype Disk", 2},
		{"a handler", "_ = s.Store.Move(", "println()\n_ = s.Store.Move(", 1},
		{"a handler inside the wiring", "r *http.Request) {})", "r *http.Request) {\nprintln()\n})", 1},
		{"a named query that nothing runs", "SELECT 1;", "SELECT 2;", 0},
		{"the place of a named query", "-- name: Cart :one\n", "\n-- name: Cart :one\n", 4},
		{"a store function and its one route", "SET body = ''", "SET body = 'moved'", 2},
	} {
		if ran := e.check(edit.name, edit.old, edit.new).Jobs.Ran; ran != edit.want {
			t.Errorf("an edit of %s ran %d jobs, want %d", edit.name, ran, edit.want)
		}
		e.check("undoing " + edit.name)
	}
}

func TestHelpersRunJobsAhead(t *testing.T) {
	e := newEditor(t)
	e.cores = 4
	// Whether a helper gets ahead is up to the scheduler, so there are many routes, and several tries.
	for try := range 20 {
		routes := fmt.Sprintf(`for _, kind := range []string{%s} { mux.HandleFunc("DELETE /"+kind+"/{id}", s.Delete) }; _ = http.Listen`, quotedNumbers(try, 300))
		if e.check("with helpers", "_ = http.Listen", routes).Jobs.Helped > 0 {
			return
		}
	}
	t.Error("no helper's result was ever taken")
}

func quotedNumbers(first, count int) (list string) {
	for i := range count {
		list += fmt.Sprintf(`"%d", `, first+i)
	}
	return list
}

func TestEveryRouteSeesAnEditToAFileOfQueriesThatIsOpenedAtRunTime(t *testing.T) {
	t.Parallel()
	const query = "DELETE FROM notes WHERE id = $1 AND org_id = $2"
	root, store := testenv.Module(t, map[string]string{
		"app/schema.sql": notesDDL, "app/queries.sql": "-- name: drop\n" + query + ";\n",
		"app/main.go": strings.Replace(base, `"net/http"`, `"net/http"; "os"; "github.com/qustavo/dotsql"`, 1) + `
		func drop(w http.ResponseWriter, r *http.Request) {
			queries, _ := dotsql.LoadFromFile(os.Getenv("QUERIES"))
			queries.Exec(db, "drop", r.FormValue("id"), r.Context().Value(orgKey{}))
		}
		func main() {
			mux := http.NewServeMux()
			mux.HandleFunc("/a", func(w http.ResponseWriter, r *http.Request) { drop(w, r) })
			mux.HandleFunc("/b", func(w http.ResponseWriter, r *http.Request) { drop(w, r) })
			http.ListenAndServe("", authenticate(mux))
		}`,
	}), cache.At(t.TempDir())
	before := checkWarm(t, input(t, root, "", store), store, "at first")
	testenv.Replace(t, root+"/app/queries.sql", " AND ", " OR ")
	after := checkWarm(t, input(t, root, "", store), store, "after the edit")
	if before.Stats.Violated != 0 || after.Stats.Violated != 2 {
		t.Errorf("want both routes violated only after the edit, got %+v and then %+v", before.Stats, after.Stats)
	}
}
