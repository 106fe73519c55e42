package engine_test

import (
	"fmt"
	"strings"
	"testing"
)

// outcome is how many accesses are violated and undecided.
type outcome [2]int

var (
	clean    = outcome{0, 0}
	violated = outcome{1, 0}
	asked    = outcome{0, 1}
)

func expect(t *testing.T, name, source, settings string, want outcome) {
	t.Helper()
	if result := check(t, source, settings); (outcome{result.Stats.Violated, result.Stats.Undecided}) != want {
		t.Errorf("%s: want %v violated and undecided, got %+v with %+v", name, want, result.Stats, result.Findings)
	}
}

func TestAMarkThatAStatementRequiresMayBeAnOperators(t *testing.T) {
	program := strings.Replace(asking, "roams boolean", "roams boolean, is_admin boolean, role text", 1) + `var n int
		db.Exec("CREATE TABLE members (org_id text REFERENCES orgs, user_id text REFERENCES users, is_admin boolean)")
		db.Exec("CREATE TABLE site_admins (user_id text REFERENCES users)")
		err := db.QueryRow(QUERY).Scan(&n)
		if TEST { ` + showDoc + " }\n}"
	const counted, found = "err == nil && n > 0", "err == nil"
	for _, test := range []struct {
		query, test, settings string
		want                  outcome
	}{
		{`"SELECT 1 FROM users WHERE id = $1 AND is_admin", u.ID`, found, "", asked},
		{`"SELECT 1 FROM users WHERE id = $1 AND is_admin", u.ID`, found, "operators: [users.is_admin]", clean},
		{`"SELECT 1 FROM users WHERE id = $1 AND is_admin", u.ID`, found, "no_checks: [users.is_admin]", violated},
		{`"SELECT 1 FROM users WHERE id = $1 AND is_admin", u.ID`, "err != nil", "", violated},
		{`"SELECT count(*) FROM (SELECT 1 FROM users u WHERE u.id = $1 AND u.is_admin = true) x", u.ID`, counted, "", asked},
		{`"SELECT count(*) FROM users WHERE id = $1 AND is_admin IS TRUE", u.ID`, found, "", violated},
		{`"SELECT EXISTS (SELECT 1 FROM users WHERE id = $1 AND role = 'superadmin')", u.ID`, counted, "operators: [users.role=superadmin]", clean},
		{`"SELECT 1 FROM site_admins WHERE user_id = $1", u.ID`, found, "", asked},
		{`"SELECT 1 FROM site_admins WHERE user_id = $1", u.ID`, found, "operators: [site_admins.user_id]", clean},
		{`"SELECT 1 FROM users WHERE id = $1 AND role = 'admin'", u.ID`, found, "", violated},
		{`"SELECT 1 FROM users WHERE id = $1 AND (is_admin OR roams)", u.ID`, found, "", violated},
		{`"SELECT 1 FROM users WHERE org_id = $1 AND is_admin", u.Org`, found, "", violated},
		{`"SELECT 1 FROM members WHERE user_id = $1 AND is_admin", u.ID`, found, "", violated},
	} {
		expect(t, test.query+" "+test.test, strings.NewReplacer("QUERY", test.query, "TEST", test.test).Replace(program), test.settings, test.want)
	}
}

func TestAHashOfTheServersSecretSignsWhatElseItCovers(t *testing.T) {
	program := strings.Replace(asking, `"fmt"`, `"fmt"; "crypto/md5"`, 1) + `
		if r.Header.Get("Request-Token") == fmt.Sprintf("%x", md5.Sum([]byte(HASHED))) { ` + showDoc + " }\n}"
	for hashed, want := range map[string]outcome{
		`id + os.Getenv("SECRET_KEY")`:               clean,
		`r.FormValue("n") + os.Getenv("SECRET_KEY")`: violated,
		`id + os.Getenv("REGION")`:                   violated,
		`id + "salt"`:                                violated,
	} {
		expect(t, hashed, strings.Replace(program, "HASHED", hashed, 1), "", want)
	}
}

func TestAColumnThatAStrangerMustMatchIsASecretIfItIsRandom(t *testing.T) {
	program := strings.NewReplacer(`"fmt"`, `"fmt"; "crypto/rand"`, "func main() {", `var _ = rand.Text
	func main() {
		http.HandleFunc("/hooks/{id}/{shown}", func(w http.ResponseWriter, r *http.Request) {
			var path, body string
			if db.QueryRow("SELECT path, body FROM docs WHERE id = $1", r.PathValue("id")).Scan(&path, &body) == nil && path == r.PathValue("shown") {
				fmt.Fprint(w, body)
			}
		})`).Replace(asking) + `db.Exec("UPDATE docs SET path = $1 WHERE org_id = $2", STORED, u.Org)` + "\n}"
	for stored, want := range map[string]outcome{"rand.Text()": clean, "id": violated} {
		expect(t, stored, strings.Replace(program, "STORED", stored, 1), "", want)
	}
}

func TestTheKeyOfARowThatWasFoundIsNotEmpty(t *testing.T) {
	program := asking + `if id = r.FormValue("org"); TEST { show(w, "SELECT body FROM docs WHERE $1 = '' OR org_id = $1", id) }` + "\n}"
	const member = `db.QueryRow("SELECT 1 FROM users WHERE id = $1 AND org_id = $2", u.ID, id).Scan(new(int)) == nil`
	for test, want := range map[string]outcome{member: clean, `id == "" || ` + member: violated} {
		expect(t, test, strings.Replace(program, "TEST", test, 1), "", want)
	}
}

func TestASecondServerWithNoSignInIsAQuestion(t *testing.T) {
	program := strings.Replace(asking, `http.ListenAndServe(":8080", nil)`, `inner := http.NewServeMux()
		inner.HandleFunc("/docs/{id}", func(w http.ResponseWriter, r *http.Request) { id := r.PathValue("id"); `+showDoc+` })
		MORE
		go http.ListenAndServe(":9090", inner)
		http.ListenAndServe(":8080", nil)`, 1) + "}"
	for more, want := range map[string]outcome{
		"":                                     asked,
		"//tenantvet:operator -- port is ours": clean,
		"//tenantvet:no-check":                 violated,
		`inner.HandleFunc("/me", func(w http.ResponseWriter, r *http.Request) { show(w, "SELECT name FROM users WHERE token = $1", r.Header.Get("Authorization")) })`: violated,
	} {
		expect(t, more, strings.Replace(program, "MORE", more, 1), "", want)
	}
}

func TestARightIsFoundInAListFromAnyOfSeveralSources(t *testing.T) {
	program := strings.Replace(people, `"fmt"`, `"fmt"; "regexp"; "slices"; "sync"`, 1) + `
		rights := strings.Fields(u.Org)
		if r.FormValue("key") != "" {
			rights = rightsOf(u.Org)
		}
		if admin, ok := may(rights); ok && admin { ` + showDoc + ` }
		}
		var known, _ = new(sync.Map), regexp.Compile
		func may(rights []string) (admin, ok bool) {
			if slices.Contains(rights, RIGHT) { return true, true }
			return false, slices.Contains(rights, "docs.view")
		}
		func rightsOf(role string) []string {
			if hit, ok := known.Load(role); ok { return hit.([]string) }
			var names []string
			for rows, _ := db.Query("SELECT name FROM rights WHERE role = $1", role); rows.Next(); {
				var name string
				rows.Scan(&name)
				names = append(names, name)
			}
			return append(names, "automation")
		}`
	const rewritten = "regexp.MustCompile(`[.][a-z]+$`).ReplaceAllString(`docs.view`, `.%s`)"
	for right, want := range map[string]outcome{
		`"docs.admin"`: clean, `"docs.edit"`: violated, fmt.Sprintf(rewritten, "admin"): clean, fmt.Sprintf(rewritten, "edit"): violated,
	} {
		expect(t, right, strings.Replace(program, "RIGHT", right, 1), "", want)
	}
}

func TestMiddlewareThatGoesByAPartOfThePathIsFollowedForEachRoute(t *testing.T) {
	program := strings.Replace(asking, `http.ListenAndServe(":8080", nil)`, `mux := http.NewServeMux()
		mux.HandleFunc("ROUTE", func(w http.ResponseWriter, r *http.Request) { id := r.FormValue("id"); `+showDoc+` })
		mux.Handle("/app/", http.DefaultServeMux)
		http.ListenAndServe(":8080", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if TEST && r.Header.Get("Authorization") != os.Getenv("ADMIN_TOKEN") { return }
			mux.ServeHTTP(w, r)
		}))`, 1) + "}"
	const trimmed = `strings.HasPrefix(strings.TrimPrefix(r.URL.Path, "/api"), "/ops")`
	for _, test := range []struct {
		test, route string
		want        outcome
	}{
		{trimmed, "/api/ops/{name}", clean},
		{trimmed, "/ops/docs", clean},
		{trimmed, "/api/docs", violated},
		{trimmed, "/{area}/ops", violated},
		{`strings.TrimPrefix(r.URL.Path, "/docs/") == ""`, "/docs/", violated},
		{`strings.Contains(r.URL.Path, "/ops/")`, "/api/ops/{name}", clean},
		{`!strings.Contains(r.URL.Path, "/health")`, "/api/docs", clean},
		{`!strings.Contains(r.URL.Path, "/health")`, "/api/docs/{name}", violated},
		{`!strings.HasSuffix(r.URL.Path, ".css")`, "/api/docs", clean},
		{`!strings.HasSuffix(r.URL.Path, ".css")`, "/api/docs/{name}", violated},
	} {
		expect(t, test.test+" "+test.route, strings.NewReplacer("TEST", test.test, "ROUTE", test.route).Replace(program), "", test.want)
	}
}

func TestASignInThatIsNamedLikeAnOperatorsMayBeOne(t *testing.T) {
	const program = `}
		func NAME(next http.Handler) http.Handler {
			return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				var role string
				if db.QueryRow("SELECT name FROM users WHERE token = $1", r.Header.Get("Authorization")).Scan(&role) == nil TEST {
					next.ServeHTTP(w, r)
				}
			})
		}
		func serve() {
			router := web.New()
			router.Use(NAME)
			router.GET("/docs", func(w http.ResponseWriter, r *http.Request) { id := r.FormValue("id"); ` + showDoc + ` })
			router.Run()
		}`
	const router = `import "net/http"
		type Router struct{}
		func New() *Router { return nil }
		func (*Router) Use(func(http.Handler) http.Handler) {}
		func (*Router) GET(string, http.HandlerFunc) {}
		func (*Router) Run() {}`
	for change, want := range map[[2]string]outcome{
		{"adminAuth", ""}: asked, {"userAuth", ""}: violated, {"adminAuth", `&& role == "admin"`}: violated,
	} {
		source := strings.Replace(asking, `http.ListenAndServe(":8080", nil)`, "serve()", 1) + strings.NewReplacer("NAME", change[0], "TEST", change[1]).Replace(program)
		if stats := checkWithLibrary(t, source, router).Stats; (outcome{stats.Violated, stats.Undecided}) != want {
			t.Errorf("%q: want %v violated and undecided, got %+v", change, want, stats)
		}
	}
}

func TestATokenInTheBodyDoesNotShowThatAProgramHasASignIn(t *testing.T) {
	before, _, _ := strings.Cut(asking, "func main() {")
	source := before + `func main() {
		http.HandleFunc("/link", func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, web.Swap(SHOWN)) })
		http.HandleFunc("/{id}", func(w http.ResponseWriter, r *http.Request) { id := r.PathValue("id"); ` + showDoc + ` })
		http.ListenAndServe(":8080", nil)
	}`
	for shown, none := range map[string]bool{`r.FormValue("token")`: true, `r.Header.Get("Authorization")`: false} {
		result := checkWithLibrary(t, strings.Replace(source, "SHOWN", shown, 1), "type Item struct{}\nfunc Swap(string) *Item { return nil }")
		if result.Stats.NoPrincipal != none {
			t.Errorf("with %s, want NoPrincipal to be %t", shown, none)
		}
	}
}

func TestOnlyARequestThatCarriesTheCredentialIsPartOfTheSignIn(t *testing.T) {
	source := strings.Replace(asking, "var u user\n", "var u user\nhttp.Get(`http://other/` + SENT)\n", 1) + showDoc + "\n}"
	for sent, want := range map[string]string{`r.Header.Get("Authorization")`: "sends a credential to another server", `r.FormValue("page")`: "looks up a credential"} {
		if steps := check(t, strings.Replace(source, "SENT", sent, 1), "").Audit.Entries[0].Principal; len(steps) == 0 || steps[0].Note != want {
			t.Errorf("with %s sent, want %q first, got %+v", sent, want, steps)
		}
	}
}

func TestAValueThatIsUniqueInItsOwnTableMayBeAKeyInAnother(t *testing.T) {
	source := asking + `db.Exec("CREATE TABLE flows (id text PRIMARY KEY, org_id text REFERENCES orgs, path text CONSTRAINT)")
		var path string
		if db.QueryRow("SELECT path FROM flows WHERE id = $1 AND org_id = $2", id, u.Org).Scan(&path) == nil {
			show(w, "SELECT body FROM docs WHERE path = $1", path)
		} }`
	for constraint, want := range map[string]outcome{"UNIQUE": asked, "": violated} {
		expect(t, constraint, strings.Replace(source, "CONSTRAINT", constraint, 1), "", want)
	}
}

func TestAServerThatIsSentTheCredentialInAHeaderMayCheckTheKey(t *testing.T) {
	source := asking + `ask, _ := http.NewRequest("GET", "http://policy/"+id, nil)
		ask.SEND
		if answer, err := http.DefaultClient.Do(ask); err == nil && answer.StatusCode == 200 { ` + showDoc + " }\n}"
	for sent, want := range map[string]outcome{`r.Header.Get("Authorization")`: asked, "u.ID": asked, `"us"`: violated} {
		for _, way := range []string{`Header.Set("X-Who", %s)`, `SetBasicAuth("who", %s)`, `AddCookie(&http.Cookie{Name: "who", Value: %s})`} {
			send := fmt.Sprintf(way, sent)
			expect(t, send, strings.Replace(source, "SEND", send, 1), "", want)
		}
	}
}
