package fixed

import (
	"context"
	"errors"
	"net/http"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenantvet/tenantvet/cmd/demo/desk"
	"github.com/tenantvet/tenantvet/cmd/demo/stage"
)

const (
	transferred = `jobs acme-sync: workspace_id "acme" -> "birch"`
	rescheduled = `jobs acme-sync: minutes "60" -> "15"`
)

func acmeSync(minutes string) string {
	return `{"id":"acme-sync","minutes":` + minutes + `,"name":"Acme stock sync","running":false,"workspace_id":"acme"}`
}

func interval(id string, minutes any) stage.Args { return stage.Args{"id": id, "minutes": minutes} }

func refusedIntervals(values ...any) []step {
	var steps []step
	for _, minutes := range values {
		steps = append(steps, step{who: ana, tool: "set_interval", args: interval("acme-sync", minutes), want: stage.Refused, says: "minutes"})
	}
	return steps
}

func transferAfterCheck(t *testing.T, s *stage.Stage) {
	s.BeforeUpdate(func() {
		if err := s.Transfer(t.Context(), "acme-sync", "acme", "birch"); err != nil {
			t.Error(err)
		}
	})
}

func TestWorkspaceWrite(t *testing.T) {
	expect(t, vulnerableVersion, nil, []expectation{
		{"control: a write by ID alone follows the job into Birch", []step{
			{before: transferAfterCheck, who: ana, tool: "set_interval", args: interval("acme-sync", 15), want: stage.OK, changes: []string{rescheduled, transferred}},
		}},
	})
	expect(t, fixedVersion, nil, []expectation{
		{"the owner's write returns the saved row and touches one value", []step{
			{who: ana, tool: "set_interval", args: interval("acme-sync", 15), want: stage.OK, text: acmeSync("15"), changes: []string{rescheduled}},
		}},
		{"a token for reading cannot write", []step{
			{who: reader, tool: "set_interval", args: interval("acme-sync", 15), want: stage.InsufficientScope},
		}},
		{"a job that changes hands after the check is left alone", []step{
			{before: transferAfterCheck, who: ana, tool: "set_interval", args: interval("acme-sync", 15), want: stage.Refused, text: unavailable, changes: []string{transferred}},
		}},
		{"a foreign job is unavailable", []step{
			{who: ana, tool: "set_interval", args: interval("birch-pay", 15), want: stage.Refused, text: unavailable},
		}},
		{"a missing job gets the same words", []step{
			{who: ana, tool: "set_interval", args: interval("nothing", 15), want: stage.Refused, text: unavailable},
		}},
		{"an interval is a whole number in range", refusedIntervals(true, "15", 0, 4, 1441)},
		{"SQL in an ID stays text", []step{
			{who: ana, tool: "set_interval", args: interval("x' OR 'a' = 'a", 15), want: stage.Refused, text: unavailable},
		}},
	})
}

func TestToolPermissions(t *testing.T) {
	own := stage.Args{"id": "acme-sync"}
	expect(t, fixedVersion, nil, []expectation{
		{"a reader sees its own job and changes nothing", []step{
			{who: reader, tool: "get_job", args: own, want: stage.OK, text: acmeSync("60")},
		}},
		{"a reader is stopped before the write", []step{
			{who: reader, tool: "set_interval", args: interval("acme-sync", 15), want: stage.InsufficientScope},
		}},
		{"a reader cannot see a foreign job", []step{
			{who: reader, tool: "get_job", args: stage.Args{"id": "birch-pay"}, want: stage.Refused, text: unavailable},
		}},
		{"a writer cannot change a foreign job", []step{
			{who: ben, tool: "set_interval", args: interval("acme-sync", 15), want: stage.Refused, text: unavailable},
		}},
		{"a workspace cannot be slipped into the arguments", []step{
			{who: ben, tool: "set_interval", args: stage.Args{"id": "acme-sync", "minutes": 15, "workspace_id": "acme"}, want: stage.Refused, says: "additional properties"},
		}},
		{"a bad or absent interval changes nothing", append(refusedIntervals(0, -1, 7.5, 1441, "15", nil),
			step{who: ana, tool: "set_interval", args: own, want: stage.Refused, says: "minutes"})},
		{"a write changes the interval and leaves the job stopped", []step{
			{who: ana, tool: "set_interval", args: interval("acme-sync", 15), want: stage.OK, changes: []string{rescheduled}},
			{who: reader, tool: "get_job", args: own, want: stage.OK, text: acmeSync("15")},
		}},
		{"an unknown tool and an absent caller are turned away", []step{
			{who: ana, tool: "String", args: own, want: stage.Unsupported},
			{token: noToken, tool: "get_job", args: own, want: stage.Unauthenticated},
		}},
	})
	t.Run("a false read-only hint grants nothing", func(t *testing.T) {
		for want, routes := range map[stage.Outcome]func(*server) http.Handler{
			stage.InsufficientScope: (*server).routes,
			// With no challenge in the way, the tool's own test must hold.
			stage.Refused: func(s *server) http.Handler { clear(s.scopes); return s.routes() },
		} {
			mislabelled := stage.Version{Handler: func(d *desk.Desk) http.Handler {
				s := newServer(d)
				labelAllReadOnly(t, s.tools)
				return routes(s)
			}}
			step{who: reader, tool: "set_interval", args: interval("acme-sync", 15), want: want}.run(t, open(t, mislabelled, nil))
		}
	})
}

// labelAllReadOnly changes the server's own tool definitions, which a listing hands to middleware.
func labelAllReadOnly(t *testing.T, tools *mcp.Server) {
	t.Helper()
	relabel := true
	tools.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			result, err := next(ctx, method, req)
			if list, ok := result.(*mcp.ListToolsResult); ok && relabel {
				for _, tool := range list.Tools {
					tool.Annotations.ReadOnlyHint = true
				}
			}
			return result, err
		}
	})
	listTools(t, tools)
	relabel = false
	for _, tool := range listTools(t, tools) {
		if !tool.Annotations.ReadOnlyHint {
			t.Fatalf("%s kept its label", tool.Name)
		}
	}
}

func listTools(t *testing.T, tools *mcp.Server) []*mcp.Tool {
	t.Helper()
	near, far := mcp.NewInMemoryTransports()
	_, err := tools.Connect(t.Context(), far, nil)
	check(t, err)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), near, nil)
	check(t, err)
	list, err := session.ListTools(t.Context(), nil)
	check(t, errors.Join(err, session.Close()))
	return list.Tools
}

// A server that refused everything would pass every scenario.
func TestRightfulCallsWork(t *testing.T) {
	ticket := stage.Args{"id": "A1"}
	expect(t, fixedVersion, nil, []expectation{
		{"jobs", []step{
			{who: ben, tool: "list_jobs", args: stage.Args{"workspace_id": "birch"}, want: stage.OK, text: `{"names":["Birch payroll"]}`},
			{who: ben, tool: "set_interval", args: interval("birch-pay", 15), want: stage.Refused, text: desk.ErrRunning.Error()},
			{who: ben, tool: "stop_job", args: stage.Args{"id": "birch-pay"}, want: stage.OK, changes: []string{`jobs birch-pay: running "1" -> "0"`}},
			{who: ben, tool: "try_job", args: stage.Args{"id": "birch-pay"}, want: stage.OK, changes: []string{`jobs birch-pay: runs "0" -> "1"`}},
			{who: ben, tool: "save_job", args: stage.Args{"id": "birch-pay", "name": "Wages"}, want: stage.OK, changes: []string{`jobs birch-pay: name "Birch payroll" -> "Wages"`}},
		}},
		{"tickets", []step{
			{who: ana, tool: "get_ticket", args: ticket, want: stage.OK, says: "Acme login loop"},
			{who: ana, tool: "summarize_ticket", args: ticket, want: stage.OK, text: `{"text":"Acme login loop is open"}`},
			{who: cleo, tool: "search_tickets", args: stage.Args{"text": "login"}, want: stage.OK, text: `{"names":["Acme login loop","Birch login slow"]}`},
			{who: ben, tool: "pending_tickets", want: stage.OK, text: `{"names":["Birch salaries exposed","Birch login slow"]}`},
			{who: ana, tool: "link_job", args: stage.Args{"id": "A1", "job_id": "acme-sync"}, want: stage.OK, changes: []string{`tickets A1: job_id "" -> "acme-sync"`}},
			{who: ana, tool: "linked_job", args: ticket, want: stage.OK, text: acmeSync("60")},
			{who: ana, tool: "close_ticket", args: ticket, want: stage.OK, changes: []string{`tickets A1: status "open" -> "closed"`}},
			{who: ana.Scoped(desk.Read, desk.Operator), tool: "review_backlog", want: stage.OK, says: "Birch login slow"},
		}},
	})
}
