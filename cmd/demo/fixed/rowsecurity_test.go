package fixed

import (
	"errors"
	"slices"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/tenantvet/tenantvet/cmd/demo/desk"
	"github.com/tenantvet/tenantvet/cmd/demo/stage"
)

// unadmitted runs a step's statement with none of the server's checks, so only the policies decide.
func unadmitted(t *testing.T, s *stage.Stage, c step) {
	t.Helper()
	bare := &server{Desk: s.Desk}
	who := desk.Caller{UserID: c.who.User, ClientID: c.who.Client}
	arg := func(name string) string { text, _ := c.args[name].(string); return text }
	var list desk.Tickets
	var err error
	changes := changesDuring(t, s, func() {
		switch c.tool {
		case "list_cases":
			list, err = bare.listCases(t.Context(), who, desk.Filter{WorkspaceID: arg("workspace_id")})
		case "create_case":
			_, err = bare.createCase(t.Context(), who, desk.Draft{WorkspaceID: arg("workspace_id"), Title: arg("title")})
		case "update_case":
			_, err = bare.updateCase(t.Context(), who, desk.Edit{ID: arg("id"), WorkspaceID: arg("workspace_id"), Title: arg("title")})
		}
	})
	var want error
	if c.want != stage.OK && c.tool != "list_cases" { // A policy refuses a read by showing no rows.
		want = desk.ErrUnavailable
	}
	if !errors.Is(err, want) || !slices.Equal(ticketIDs(list), c.lists) || !slices.Equal(changes, c.changes) {
		t.Errorf("%v calling %s %v: got %v, rows %v, changes %q; want %v, %v, %q",
			c.who, c.tool, c.args, err, ticketIDs(list), changes, want, c.lists, c.changes)
	}
}

func TestPoliciesAloneHoldTheMatrices(t *testing.T) {
	cluster := postgres(t)
	table := append(cases.writeMatrix(), expectation{"reads", cases.readMatrix()}, expectation{"strange clients", cases.strangeClients()})
	for _, e := range table {
		t.Run(e.name, func(t *testing.T) {
			s := open(t, fixedVersion, cluster)
			for _, c := range e.steps {
				unadmitted(t, s, c)
			}
		})
	}
}

func TestRoleIsRestricted(t *testing.T) {
	s := open(t, fixedVersion, postgres(t))
	var exempt bool
	check(t, s.Desk.Pool.QueryRow(t.Context(), `
		SELECT rolsuper OR rolbypassrls OR EXISTS (SELECT FROM pg_class WHERE relowner = r.oid)
		FROM pg_roles r WHERE rolname = current_user`).Scan(&exempt))
	if exempt {
		t.Error("the server's role is a superuser, bypasses row security or owns a table")
	}
	for _, statement := range []string{
		`INSERT INTO members VALUES ('ana', 'birch')`,
		`SELECT internal_note FROM fixed.cases`,
		`DELETE FROM fixed.cases`,
	} {
		err := s.Desk.As(t.Context(), desk.Caller{UserID: "ana", ClientID: "assistant"}, func(tx pgx.Tx) error {
			_, err := tx.Exec(t.Context(), statement)
			return err
		})
		if !errors.Is(err, desk.ErrUnavailable) {
			t.Errorf("%s: got %v, want a refusal", statement, err)
		}
	}
}

func TestUsersTakeTurnsOnOneConnection(t *testing.T) {
	s := open(t, fixedVersion, postgres(t))
	for tool, names := range map[string][2]string{
		"open_cases":     {`"Acme outage"`, `"Birch data loss","Birch audit"`},
		"list_invoices":  {`"Acme March, 900"`, `"Birch March, 48000"`},
		"list_contracts": {`"Acme support plan"`, `"Birch merger terms"`},
		"list_articles":  {`"Getting started"`, `"Getting started","Birch layoffs, draft"`},
	} {
		for turn, who := range []stage.Grant{ana, ben, ana, ben} {
			step{who: viewing(who), tool: tool, want: stage.OK, text: `{"names":[` + names[turn%2] + `]}`}.run(t, s)
		}
		step{who: ana, tool: "published_articles", want: stage.OK, text: `{"names":["Getting started"]}`}.run(t, s)
	}
	if opened := s.Desk.Pool.Stat().NewConnsCount(); opened != 1 {
		t.Errorf("the pool opened %d connections, want 1", opened)
	}
}
