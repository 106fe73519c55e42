// Package seed makes up rows and parameters under which a statement has something to act on.
//
// It solves the statement's conditions and the tables' constraints once, for one tenant, and gives
// each of two tenants a copy. The copies differ in owners and in keys that are unique across
// tenants, and agree in whatever else the statement tests. The solver is only a guess: whether the
// rows fit is for the database to say.
package seed

import (
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/replay/lite"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/catalog"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// Tenant says whose a row or value is.
type Tenant uint8

// The two tenants. Rows of global tables are Nobody's.
const (
	Nobody Tenant = iota
	Caller
	Victim
)

// Goal says what the rows are for.
type Goal struct {
	// Table and Access name the reference that has to reach a row.
	Table  *ownership.Table
	Access confine.Access
	// Set and Unset list the parameters that cannot be, and that must be, empty or false.
	Set, Unset []int
	// Apart lists the parameters whose value must differ between the tenants.
	Apart []int
	// Distinct makes every part of a unique key differ between the tenants.
	Distinct bool
	// Attempt varies the choices among alternatives. Attempt 0 makes the likeliest.
	Attempt int
}

// Row is a row to insert. Its values are SQL literals.
type Row struct {
	Table           *lite.Table
	Tenant          Tenant
	Columns, Values []string
}

// Pair holds a SQL literal for Caller and one for Victim.
type Pair [Victim + 1]string

// Scenario is a database for two tenants, with the arguments by which each would run the statement.
type Scenario struct {
	Tables []*lite.Table
	Views  []*catalog.View
	Rows   []Row
	Params []Pair
	// Session is the identity of the database session.
	Session Pair

	tenant, person Pair
}

// Owner returns the value that each tenant has in a table's owner column.
func (w *Scenario) Owner(t *ownership.Table) Pair {
	if t.NamesPerson(t.Owners[0]) {
		return w.person
	}
	return w.tenant
}

// IsOwner reports whether a parameter holds the value of a primary owner column.
func (w *Scenario) IsOwner(param int) bool {
	return w.Params[param] == w.tenant || w.Params[param] == w.person
}

// maxSteps bounds the search, which nested alternatives and CTEs can multiply.
const maxSteps = 200_000

// solver holds what is known so far. Every change goes on the trail, so that a failed try leaves nothing.
type solver struct {
	Goal
	schema *ownership.Schema
	random *rand.Rand
	trail  []func()
	steps  int

	tables []*lite.Table
	views  []*catalog.View
	rows   []*row
	params []*class
	// tenant and person are the values of primary owner columns.
	tenant, person, session *class
	// ghost is set in a part of the statement that needs its tables and must not get rows.
	ghost bool
	// absent makes scalar subqueries find nothing.
	absent bool
	// oneArm makes an OR make do with its first arm that fits.
	oneArm bool
}

// Plan makes a scenario for a statement.
func Plan(stmt *syntax.Statement, s *ownership.Schema, goal Goal) (*Scenario, error) {
	sv := &solver{Goal: goal, schema: s, random: rand.New(rand.NewPCG(uint64(goal.Attempt), 0)), session: &class{}}
	sv.tenant = &class{name: "tenant", tenancy: true, apart: true, nonNull: true}
	sv.person = &class{name: "user", tenancy: true, apart: true, nonNull: true}
	for i, param := range stmt.Params {
		sv.params = append(sv.params, &class{
			hint: param.Name, nonZero: slices.Contains(goal.Set, i), apart: slices.Contains(goal.Apart, i), param: true,
		})
		if slices.Contains(goal.Unset, i) {
			sv.params[i].constant = boolean(false).constant
		}
	}
	sv.body(stmt.Body, &scope{})
	sv.complete()
	if sv.steps > maxSteps || len(sv.rows) > maxRows {
		return nil, errors.New("the statement is too intricate to make up rows for")
	}
	return sv.scenario(), nil
}

// try keeps what the attempt does only if it succeeds.
func (s *solver) try(attempt func() bool) bool {
	mark := len(s.trail)
	if attempt() {
		return true
	}
	for _, undo := range slices.Backward(s.trail[mark:]) {
		undo()
	}
	s.trail = s.trail[:mark]
	return false
}

// set assigns to a variable on the trail.
func set[T any](s *solver, variable *T, value T) {
	old := *variable
	*variable = value
	s.trail = append(s.trail, func() { *variable = old })
}

// with runs a function with a mode set.
func with[T any](mode *bool, value bool, do func() T) T {
	defer func(old bool) { *mode = old }(*mode)
	*mode = value
	return do()
}

// sometimes is false in the first attempts, and then true one time in three.
func (s *solver) sometimes() bool { return s.Attempt > 1 && s.random.IntN(3) == 0 }

// varied returns alternatives in the order in which this attempt tries them.
func varied[T any](s *solver, items []T) []T {
	if s.Attempt > 0 {
		items = slices.Clone(items)
		s.random.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	}
	return items
}

func (s *solver) spend() bool {
	s.steps++
	return s.steps <= maxSteps
}

func (s *solver) scenario() *Scenario {
	v := newValuer()
	w := &Scenario{Tables: s.tables, Views: s.views}
	tenants := []Tenant{Caller, Victim}
	if s.Attempt%2 == 1 {
		// A LIMIT may only get to the rows that come first.
		slices.Reverse(tenants)
	}
	for _, tenant := range tenants {
		for _, r := range s.rows {
			if !r.seeded() || r.single && tenant == Caller {
				continue
			}
			made := Row{Table: r.table, Tenant: tenant}
			if !r.table.Owned() && r.table.Table != s.Table {
				made.Tenant = Nobody
			}
			for _, column := range r.table.AllColumns() {
				if c := r.find(column); c != nil {
					made.Columns, made.Values = append(made.Columns, column), append(made.Values, v.pair(c)[tenant])
				}
			}
			w.Rows = append(w.Rows, made)
		}
	}
	for _, param := range s.params {
		w.Params = append(w.Params, v.pair(param))
	}
	w.tenant, w.person, w.Session = v.pair(s.tenant), v.pair(s.person), v.pair(s.session)
	return w
}
