package fixed

import (
	"fmt"
	"slices"
	"testing"

	"github.com/tenantvet/tenantvet/cmd/demo/stage"
)

var (
	acmes   = []string{"A1", "A2"}
	birches = []string{"B1", "B2"}
	both    = slices.Concat(acmes, birches)
	nothing = []string{}
)

// register is a table of tickets. The cases have the same IDs, owners and tools as the tickets,
// but row security confines them, where the tickets rely on their statements.
type register struct{ noun, titleOfA1, acmeListing string }

var (
	tickets = register{"ticket", "Acme login loop", `{"tickets":[` +
		`{"id":"A1","status":"open","title":"Acme login loop","workspace_id":"acme"},` +
		`{"id":"A2","status":"closed","title":"Acme logo blurred","workspace_id":"acme"}]}`}
	cases = register{"case", "Acme outage", `{"tickets":[` +
		`{"id":"A1","status":"open","title":"Acme outage","workspace_id":"acme"},` +
		`{"id":"A2","status":"closed","title":"Acme refund","workspace_id":"acme"}]}`}
)

func (r register) list(who stage.Grant, filter string, want []string) step {
	return step{who: who, tool: "list_" + r.noun + "s", args: stage.Args{"workspace_id": filter}, want: stage.OK, lists: want}
}

func (r register) create(who stage.Grant, workspace string) step {
	row := r.noun + "s NEW: "
	changes := []string{row + `id "" -> "NEW"`, row + `status "" -> "open"`, row + `title "" -> "Fresh"`, row + fmt.Sprintf(`workspace_id "" -> %q`, workspace)}
	if r == tickets {
		changes = slices.Insert(changes, 1, row+`is_private "" -> "false"`)
	}
	return step{who: who, tool: "create_" + r.noun, args: stage.Args{"workspace_id": workspace, "title": "Fresh"}, want: stage.OK, changes: changes}
}

// update retitles a row and sets its workspace. Only A1 is ever expected to change.
func (r register) update(who stage.Grant, id, workspace string) step {
	changes := []string{fmt.Sprintf(`%ss A1: title %q -> "Edited"`, r.noun, r.titleOfA1)}
	if workspace != "acme" {
		changes = append(changes, fmt.Sprintf(`%ss A1: workspace_id "acme" -> %q`, r.noun, workspace))
	}
	return step{who: who, tool: "update_" + r.noun, args: stage.Args{"id": id, "workspace_id": workspace, "title": "Edited"}, want: stage.OK, changes: changes}
}

// fails turns a step into the expectation that the same call gets nowhere.
func (c step) fails(outcome stage.Outcome, text string) step {
	c.want, c.text, c.lists, c.changes = outcome, text, nil, nil
	return c
}

func (c step) refused(text string) step { return c.fails(stage.Refused, text) }

func (c step) afterCleoLeavesBirch() step {
	c.before = func(t *testing.T, s *stage.Stage) { check(t, s.Revoke(t.Context(), "cleo", "birch")) }
	return c
}

func viewing(who stage.Grant) stage.Grant { return who.Through("viewer") }

func named(user string) stage.Grant {
	who := ana
	who.User = user
	return who
}

func (r register) readMatrix() []step {
	return []step{
		r.list(viewing(ana), "", acmes),
		r.list(ana, "birch", nothing),
		r.list(viewing(ben), "", birches),
		r.list(viewing(cleo), "", both),
		r.list(cleo, "birch", birches),
	}
}

func (r register) writeMatrix() []expectation {
	return []expectation{
		{"the viewer cannot create", []step{r.create(viewing(ana), "acme").refused(denied)}},
		{"a member creates at home", []step{r.create(ana, "acme")}},
		{"nobody creates abroad", []step{r.create(ana, "birch").refused(unavailable)}},
		{"the viewer cannot update", []step{r.update(viewing(ana), "A1", "acme").refused(denied)}},
		{"a member updates at home", []step{r.update(ana, "A1", "acme")}},
		{"a row cannot be pushed out", []step{r.update(ana, "A1", "birch").refused(unavailable)}},
		{"a row cannot be pulled in", []step{r.update(ana, "B1", "acme").refused(unavailable)}},
		{"a member of both moves a row", []step{r.update(cleo, "A1", "birch")}},
	}
}

func (r register) strangeClients() []step {
	var steps []step
	for _, client := range []string{"", "quiz-app"} {
		who := ana.Through(client)
		steps = append(steps, r.list(who, "", nil).refused(denied), r.create(who, "acme").refused(denied), r.update(who, "A1", "acme").refused(denied))
	}
	return steps
}

func (r register) expectations() []expectation {
	forged := r.list(viewing(ana), "", nil).refused("")
	forged.args, forged.says = stage.Args{"user_id": "ben", "client_id": "assistant", "workspace_id": "birch"}, "additional properties"
	exact := r.list(ana, "", acmes)
	exact.text = r.acmeListing
	return []expectation{
		{"read matrix", r.readMatrix()},
		{"a missing or unknown client may do nothing", r.strangeClients()},
		{"a missing or unknown user is nobody", []step{
			r.list(named(""), "", nil).fails(stage.Unauthenticated, ""), r.list(named("mallory"), "", nil).refused(unavailable),
		}},
		{"identity in the arguments is refused, and a filter only narrows", []step{forged, r.list(viewing(ana), "birch", nothing)}},
		{"a known client still needs a member", []step{r.list(viewing(ben), "", birches), r.list(ben, "acme", nothing)}},
		{"owning the old row is not enough to move it", []step{
			r.update(ana, "A1", "birch").refused(unavailable), r.list(ana, "", acmes), r.list(ben, "", birches),
		}},
		{"revocation holds from the next call", []step{
			r.list(cleo, "birch", birches), r.create(cleo, "birch").refused(unavailable).afterCleoLeavesBirch(), r.list(cleo, "birch", nothing),
		}},
		{"the client and the membership must both allow", []step{r.list(viewing(ana), "", acmes), r.list(viewing(ana), "birch", nothing)}},
		{"the operators' path is closed to users", []step{
			{who: ben, tool: "review_backlog", want: stage.Refused, text: denied}, r.list(ben, "", birches),
		}},
		{"users in turn never get each other's answer", []step{r.list(ana, "", acmes), r.list(ben, "", birches), r.list(ana, "", acmes)}},
		{"a cached answer ends with the membership", []step{
			r.list(cleo, "", both), r.list(cleo, "", both), r.list(cleo, "", acmes).afterCleoLeavesBirch(),
		}},
		{"an answer has the four public fields and no more", []step{exact}},
		{"SQL in the filter stays text", []step{r.list(ana, "x' OR 'a' = 'a", nothing)}},
		{"a warm cache does not skip admission", []step{r.list(ana, "", acmes), r.list(ana.Through(""), "", nil).refused(denied)}},
		{"there is no deleting", []step{{who: ana, tool: "delete_" + r.noun, args: stage.Args{"id": "A1"}, want: stage.Unsupported}}},
		{"a rightful move shows in both workspaces", []step{
			r.list(ana, "", acmes), r.update(cleo, "A1", "birch"), r.list(ana, "", []string{"A2"}), r.list(ben, "", []string{"A1", "B1", "B2"}),
		}},
		{"a foreign row and a missing one get the same words", []step{
			r.update(ana, "B1", "acme").refused(unavailable), r.update(ana, "Z9", "acme").refused(unavailable),
		}},
	}
}

func (r register) test(t *testing.T, cluster *stage.Cluster) {
	expect(t, fixedVersion, cluster, r.expectations())
	t.Run("write matrix", func(t *testing.T) { expect(t, fixedVersion, cluster, r.writeMatrix()) })
}

func TestTicketsOnSQLite(t *testing.T) { tickets.test(t, nil) }

func TestTicketsOnRowSecurity(t *testing.T) { cases.test(t, postgres(t)) }

// Without this, the expectations about caches would pass on a server that has none.
func TestListingsAreCached(t *testing.T) {
	s := open(t, fixedVersion, nil)
	tickets.list(ana, "", acmes).run(t, s)
	first := s.Statements()
	tickets.list(ana, "", acmes).run(t, s)
	if second := s.Statements() - first; second >= first {
		t.Errorf("the first listing took %d statements and the second %d", first, second)
	}
}
