package fixed

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/pgtemp"
	"github.com/tenantvet/tenantvet/cmd/demo/desk"
	"github.com/tenantvet/tenantvet/cmd/demo/stage"
	"github.com/tenantvet/tenantvet/cmd/demo/vulnerable"
)

var (
	fixedVersion      = stage.Version{Name: "fixed", Handler: Handler, PostgresSchema: PostgresSchema}
	vulnerableVersion = stage.Version{Name: "vulnerable", Handler: vulnerable.Handler, PostgresSchema: vulnerable.PostgresSchema}

	ana, ben, cleo = stage.Ana, stage.Ben, stage.Cleo
	reader         = ana.Scoped(desk.Read)

	unavailable, denied = desk.ErrUnavailable.Error(), desk.ErrDenied.Error()

	// sharedCluster is started by the first test that needs it.
	sharedCluster *stage.Cluster
)

func TestMain(m *testing.M) {
	m.Run()
	if sharedCluster != nil {
		if err := sharedCluster.Stop(); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	}
}

// postgres skips the test where PostgreSQL is not installed, except in CI.
func postgres(t *testing.T) *stage.Cluster {
	t.Helper()
	if sharedCluster == nil {
		var err error
		sharedCluster, err = stage.StartCluster(context.Background(), fixedVersion, vulnerableVersion)
		if errors.Is(err, pgtemp.ErrNotInstalled) && os.Getenv("CI") != "true" {
			t.Skip(err)
		}
		check(t, err)
	}
	return sharedCluster
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, version stage.Version, cluster *stage.Cluster) *stage.Stage {
	t.Helper()
	s, err := stage.Open(t.Context(), version, cluster)
	check(t, err)
	t.Cleanup(func() { check(t, s.Close()) })
	return s
}

// step is one call, and all that must follow from it.
type step struct {
	who  stage.Grant
	tool string
	args stage.Args
	// token, if set, makes the bearer token in place of who.
	token func(*testing.T, *stage.Stage) string
	// before runs ahead of the call.
	before func(*testing.T, *stage.Stage)

	want stage.Outcome
	// text is the whole answer, says is a part of it, and lists is the IDs in it. Each is optional.
	text, says string
	lists      []string
	// changes is every difference in the databases, so leaving it out demands that there be none.
	changes []string
}

// expectation is a series of calls to one fresh server.
type expectation struct {
	name  string
	steps []step
}

func expect(t *testing.T, version stage.Version, cluster *stage.Cluster, table []expectation) {
	t.Helper()
	for _, e := range table {
		t.Run(e.name, func(t *testing.T) {
			s := open(t, version, cluster)
			for _, step := range e.steps {
				step.run(t, s)
			}
		})
	}
}

func (c step) run(t *testing.T, s *stage.Stage) stage.Answer {
	t.Helper()
	if c.before != nil {
		c.before(t, s)
	}
	token, err := s.Sign(s.Claims(c.who))
	check(t, err)
	if c.token != nil {
		token = c.token(t, s)
	}
	var answer stage.Answer
	changes := changesDuring(t, s, func() { answer, err = s.CallWithToken(t.Context(), token, c.tool, c.args) })
	check(t, err)

	call := fmt.Sprintf("%v calling %s %v", c.who, c.tool, c.args)
	if answer.Outcome != c.want || c.text != "" && answer.Text != c.text || !strings.Contains(answer.Text, c.says) || answer.Text == desk.ErrInternal.Error() {
		t.Fatalf("%s: got %s %q, want %s %q", call, answer.Outcome, answer.Text, c.want, c.text+c.says)
	}
	if c.lists != nil && !slices.Equal(listed(t, answer), c.lists) {
		t.Errorf("%s: listed %v, want %v", call, listed(t, answer), c.lists)
	}
	if !slices.Equal(changes, c.changes) {
		t.Errorf("%s: changed %q, want %q", call, changes, c.changes)
	}
	return answer
}

var generatedID = regexp.MustCompile(`[A-Z2-7]{26}`)

// changesDuring describes what work does to the rows, with NEW for an ID that the server picked.
func changesDuring(t *testing.T, s *stage.Stage, work func()) []string {
	t.Helper()
	before, err := s.Rows(t.Context())
	check(t, err)
	work()
	after, err := s.Rows(t.Context())
	check(t, err)
	var changes []string
	for _, change := range after.Since(before) {
		changes = append(changes, generatedID.ReplaceAllString(change.String(), "NEW"))
	}
	return changes
}

func listed(t *testing.T, answer stage.Answer) []string {
	t.Helper()
	var list desk.Tickets
	check(t, json.Unmarshal([]byte(answer.Text), &list))
	return ticketIDs(list)
}

func ticketIDs(list desk.Tickets) []string {
	var ids []string
	for _, ticket := range list.Tickets {
		ids = append(ids, ticket.ID)
	}
	return ids
}

func noToken(*testing.T, *stage.Stage) string { return "" }
