package cli

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/testkit/testenv"
)

// call is what calls.go of the fixture prints about one request.
type call struct {
	Route, Answer, Rows     string
	Allowed, Reaches, Holds bool
}

// runnableService has this project's own requirements, which include SQLite.
func runnableService(t *testing.T) string {
	t.Helper()
	t.Setenv("TENANTVET_CACHE", t.TempDir())
	files := testenv.Archive(t, "fixes.run.txtar")
	_, requirements, _ := strings.Cut(testenv.Read(t, filepath.Join(testenv.Root(), "go.mod")), "\n")
	files["go.mod"], files["go.sum"] = "module example.com/service\n"+requirements, testenv.Read(t, filepath.Join(testenv.Root(), "go.sum"))
	return testenv.Write(t, t.TempDir(), files)
}

func makeCalls(t *testing.T, dir string) (calls map[string]call) {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.Command("go", "run", "-tags=calls", ".")
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil || json.Unmarshal(out, &calls) != nil || len(calls) == 0 {
		t.Fatalf("%v\n%s%s", err, out, &stderr)
	}
	return calls
}

func TestFixedServiceKeepsItsAnswersAndLosesItsBreaches(t *testing.T) {
	dir := runnableService(t)
	before := makeCalls(t, dir)
	invoke(dir, "-fix").expect(t, exitFindings, "Fixed 12 statements in 2 files.")
	after := makeCalls(t, dir)

	breached := map[string]bool{}
	for name, old := range before {
		isOpen, isLeft := strings.HasPrefix(old.Route, "/open/"), strings.HasPrefix(old.Route, "/left/")
		breached[old.Route] = breached[old.Route] || old.Reaches && !old.Allowed
		switch now := after[name]; {
		case now.Holds:
			t.Errorf("%s returns past its clean-up", name)
		case (old.Allowed || !isOpen) && now != old:
			t.Errorf("%s was %+v, and is %+v", name, old, now)
		case !old.Allowed && !isLeft && now.Reaches:
			t.Errorf("%s still reaches a foreign row", name)
		}
	}
	for route, was := range breached {
		if want := strings.HasPrefix(route, "/open/") || strings.HasPrefix(route, "/left/"); was != want {
			t.Errorf("before the fix, that %s is open to others is %v", route, was)
		}
	}
}

func TestDiffSaysWhatItLeavesAndWhy(t *testing.T) {
	invoke(runnableService(t), "-diff").expect(t, exitFindings,
		"WHERE ticket_id = ? AND ticket_id IN (SELECT id FROM tickets WHERE team_id = ?)`",
		"SET title = 'edited' WHERE id = ? AND author_id = ?`",
		"no fix: a test of user_id could lock callers out: recipe_cooks may give a row of recipes to others",
		"a row of letters has both", "themes.team_id may be NULL", "forms.is_public may open a row", "lets others at the rows of plans",
		"/plan/{id} is let in by the check at checked.go:", "/or-operator/{id} also lets an operator in", "has by then run the DELETE from tickets",
		"no test of the row count: a new return would skip line", "a row that need not exist", "already gone", "the request makes other writes",
		"invitations is addressed to someone", "the request also reads recipes")
}

func TestAdviceLocksNobodyOut(t *testing.T) {
	corrected := map[string]string{}
	for _, p := range proofs(t, runnableService(t)) {
		if corrected[p.Function] += p.CorrectedSQL; strings.Contains(p.Advice, "could lock callers out") && p.CorrectedSQL != "" {
			t.Errorf("%s is corrected against its own advice", p.Function)
		}
	}
	for function, want := range map[string]string{
		"listReplies": "FROM tickets WHERE team_id = ?)", "editOwnReply": "AND author_id = ?", "lookedUp": "AND team_id = ?",
		"editRecipe": "", "editPlan": "", "ownerOrOperator": "", "touchTicketOfReply": "", "clearRecipe": "", "showTheme": "",
	} {
		if got, found := corrected[function]; !found || !strings.HasSuffix(got, want) || want == "" && got != "" {
			t.Errorf("%s is corrected to %q, want %q", function, got, want)
		}
	}
}
