package engine_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/engine"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/testkit/testenv"
)

// asking is a service with one route, whose body and declarations are filled in.
const asking = `package main

import (
	"context"
	"database/sql"
	"fmt"
	"net/http"
	"os"
	"strings"
)

const schema = "CREATE TABLE orgs (id text PRIMARY KEY);" +
	"CREATE TABLE users (id text PRIMARY KEY, org_id text REFERENCES orgs, token text UNIQUE, name text, roams boolean);" +
	"CREATE TABLE docs (id text PRIMARY KEY, org_id text REFERENCES orgs, body text, path text, listed boolean);" +
	"CREATE TABLE invites (id text PRIMARY KEY, org_id text REFERENCES orgs, code text UNIQUE, body text)"

type user struct {
	ID, Org, Name string
	Roams         bool
}

type settings struct {
	AdminPersona string
}

type policy interface {
	Allows(ctx context.Context, org, doc string) bool
}

var (
	db    *sql.DB
	rules policy
	site  = settings{os.Getenv("PERSONA")}
	_, _  = os.Getenv, strings.HasPrefix
)

func show(w http.ResponseWriter, query string, args ...any) {
	var body string
	db.QueryRow(query, args...).Scan(&body)
	fmt.Fprint(w, body)
}

func main() {
	http.HandleFunc("/{id}", func(w http.ResponseWriter, r *http.Request) {
		var u user
		if db.QueryRow("SELECT id, org_id, name, roams FROM users WHERE token = $1", r.Header.Get("Authorization")).Scan(&u.ID, &u.Org, &u.Name, &u.Roams) == nil {
			handle(w, r, u, r.PathValue("id"))
		}
	})
	http.ListenAndServe(":8080", nil)
}

func handle(w http.ResponseWriter, r *http.Request, u user, id string) {
`

const showDoc = `show(w, "SELECT body FROM docs WHERE id = $1", id)`

var doubtful = map[string]string{
	"a call with no body": "if rules.Allows(r.Context(), u.Org, id) {\n" + showDoc + "\n}",
	"a test in Go":        "var path string\n" + `db.QueryRow("SELECT path FROM docs WHERE id = $1", id).Scan(&path)` + "\nif strings.HasPrefix(path, u.Org) {\n" + showDoc + "\n}",
	"another server":      `if answer, err := http.Get("http://policy/" + u.ID + "/" + id); err == nil && answer.StatusCode == 200 {` + "\n" + showDoc + "\n}",
	"a test in SQL":       `show(w, "SELECT body FROM docs WHERE id = $1 AND may_see(path, $2)", id, u.ID)`,
	"a trigger": `const more = "CREATE TABLE notes (org_id text, doc_id text REFERENCES docs);" +
		"CREATE FUNCTION vet() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN IF NOT ours(NEW.doc_id) THEN RAISE 'no'; END IF; RETURN NEW; END $$;" +
		"CREATE TRIGGER vets BEFORE INSERT ON notes FOR EACH ROW EXECUTE FUNCTION vet()"
		db.Exec(more)
		db.Exec("INSERT INTO notes (org_id, doc_id) VALUES ($1, $2)", u.Org, id)`,
	"a policy": `const more = "CREATE TABLE notes (org_id text, body text); ALTER TABLE notes ENABLE ROW LEVEL SECURITY;" +
		"CREATE POLICY own ON notes USING (org_id = current_setting('app.org'))"
		db.Exec(more)
		show(w, "SELECT body FROM notes")`,
	"a join by an outside ID": `const more = "CREATE TABLE pins (org_id text, docref text); CREATE TABLE files (org_id text, refid text, body text)"
		db.Exec(more)
		show(w, "SELECT f.body FROM pins p, files f WHERE p.org_id = $1 AND f.refid = p.docref", u.Org)`,
	"a reference by name alone": `const more = "CREATE TABLE links (id text PRIMARY KEY, org_id text, invite_id text)"
		db.Exec(more)
		if db.QueryRow("SELECT 1 FROM docs WHERE id = $1 AND org_id = $2", id, u.Org).Scan(new(int)) == nil {
			db.Exec("INSERT INTO links (org_id, invite_id) VALUES ($1, $2)", u.Org, id)
		}`,
	"a flag of the user":   "if u.Roams {\n" + showDoc + "\n}",
	"a setting for admins": "if u.Name == site.AdminPersona {\n" + showDoc + "\n}",
	"a flag of the row":    `show(w, "SELECT body FROM docs WHERE org_id = $1 OR listed", u.Org)`,
	"a column called code": `show(w, "SELECT body FROM invites WHERE code = $1", id)`,
	"a server setting": `if os.Getenv("OPEN") == "" {` + "\n" +
		`if db.QueryRow("SELECT 1 FROM docs WHERE id = $1 AND org_id = $2", id, u.Org).Scan(new(int)) != nil { return }` + "\n}\n" + showDoc,
}

// TestAnswersDoWhatTheQuestionSays follows each answer to the letter.
func TestAnswersDoWhatTheQuestionSays(t *testing.T) {
	for name, body := range doubtful {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			source := asking + body + "\n}\n"
			asked := check(t, source, "")
			if len(asked.Findings) != 1 || asked.Findings[0].Answers == nil || asked.Stats.Undecided == 0 {
				t.Fatalf("want one question, got %+v", asked.Findings)
			}
			question := asked.Findings[0]
			if yes := answered(t, source, question, question.Answers.Yes); len(yes.Findings) > 0 || yes.Stats.Undecided+yes.Stats.Violated > 0 {
				t.Errorf("%q left %+v", question.Answers.Yes, yes.Findings)
			}
			if no := answered(t, source, question, question.Answers.No); no.Stats.Violated == 0 || no.Stats.Undecided > 0 || no.Findings[0].Severity != finding.Error {
				t.Errorf("%q gave %+v", question.Answers.No, no.Findings)
			}
		})
	}
}

func TestAQuestionNamesItsTrigger(t *testing.T) {
	again := `db.Exec("INSERT INTO notes (doc_id, org_id) VALUES ($1, $2)", r.FormValue("other"), u.Org)`
	asked := check(t, asking+doubtful["a trigger"]+"\n"+again+"\n}\n", "").Findings
	if len(asked) != 1 || !strings.Contains(asked[0].Message, "does the trigger vets refuse") || !strings.Contains(asked[0].Message, "2 accesses") {
		t.Errorf("want one question about the trigger for both statements, got %+v", asked)
	}
}

func check(t *testing.T, source, settings string) *engine.Result {
	t.Helper()
	return run(t, testenv.Write(t, t.TempDir(), map[string]string{
		"go.mod": "module example.com/asking\n\ngo 1.24\n", "main.go": source, ".tenantvet.yaml": settings,
	}), "")
}

var directiveAnswer = regexp.MustCompile(`^put (//.*) (?:above this line|on \S*\.(\w+))$`)

func answered(t *testing.T, source string, question finding.Finding, answer string) *engine.Result {
	t.Helper()
	if _, setting, ok := strings.Cut(answer, "add to .tenantvet.yaml: "); ok {
		return check(t, source, setting)
	}
	parts := directiveAnswer.FindStringSubmatch(answer)
	if parts == nil {
		t.Fatalf("cannot follow %q", answer)
	}
	lines, at := strings.Split(source, "\n"), question.Line-1
	if parts[2] != "" {
		at = slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "\t"+parts[2]) })
	}
	comment := strings.Replace(parts[1], "REASON", "only the people who run the site can set it", 1)
	return check(t, strings.Join(slices.Insert(lines, at, comment), "\n"), "")
}

// TestALargerBudgetOnlyDecidesMore runs a chain of calls that is deeper than the usual bound. What is left out
// may come to the sign-in's statement too, so that is undecided with it.
func TestALargerBudgetOnlyDecidesMore(t *testing.T) {
	source := asking + "step0(w, id)\n" + `show(w, "SELECT body FROM invites WHERE id = $1", id)` + "\n}\n" +
		each(1100, "func step%[1]d(w http.ResponseWriter, id string) { step%[2]d(w, id) }") +
		"func step1100(w http.ResponseWriter, id string) { " + showDoc + " }\n"
	for settings, want := range map[string][2]int{"": {1, 2}, "budget: 10": {2, 0}} {
		if stats := check(t, source, settings).Stats; [2]int{stats.Violated, stats.Undecided} != want {
			t.Errorf("with %q, %d are violated and %d undecided, want %v", settings, stats.Violated, stats.Undecided, want)
		}
	}
}

// TestASignInThatIsLeftOutAccusesNobody repeats a costly sign-in until the budget leaves it out.
func TestASignInThatIsLeftOutAccusesNobody(t *testing.T) {
	source := asking + each(12, `if r.FormValue("step") == "%[1]d" { step%[1]d(w, r, id) } // %[2]d`) + "}\n" +
		each(12, `func step%[1]d(w http.ResponseWriter, r *http.Request, id string) {
			if u := signIn(r.Header.Get("Authorization")); u.Roams { show(w, "SELECT body FROM docs WHERE id = $1 LIMIT %[2]d", id) } }`) +
		"func signIn(token string) (u user) {\n" +
		"n := len(token)\n" + each(12000, "n = n*%[1]d + %[2]d") + "u.Name = fmt.Sprint(n)\n" +
		`db.QueryRow("SELECT roams FROM users WHERE token = $1", token).Scan(&u.Roams)` + "\nreturn u\n}\n"
	stats := check(t, source, "operators: [users.roams]").Stats
	if stats.Unfollowed == 0 || stats.Violated > 0 || stats.Undecided == 0 {
		t.Errorf("%d calls are left out, %d accesses violated and %d undecided, want only questions", stats.Unfollowed, stats.Violated, stats.Undecided)
	}
}

func TestAJoinedTableSharesTheVerdictOfItsRead(t *testing.T) {
	source := asking + `show(w, "SELECT d.body || i.body FROM docs d JOIN invites i ON i.org_id = d.org_id WHERE d.id = $1", id)` + "\n}\n"
	for _, a := range check(t, source, "").Audit.Entries[0].Accesses {
		if a.Table != "users" && a.Verdict != "violated" {
			t.Errorf("the read of %s is %s", a.Table, a.Verdict)
		}
	}
}
