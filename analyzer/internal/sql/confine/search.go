package confine

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
)

// standing is how far a row is the caller's. Each implies those before it.
type standing uint8

const (
	// visible rows may be read. A confined row's assignee is one, and lends nothing to the assignee's own rows.
	visible standing = iota
	// shared rows may be read with their children. A public post is one, and lends nothing to its tenant's rows.
	shared
	// mine rows belong to the caller.
	mine
)

// goal asks for a row to have a standing.
type goal struct {
	row      *row
	standing standing
}

// inquiry asks what a column is equal to. Columns of one class that ask alike share the answer.
type inquiry struct {
	term     term
	standing standing
	role     ownership.Role
	domain   *ownership.Table
}

// search walks backwards from a goal to everything that would achieve it, under one set of facts.
type search struct {
	facts  *facts
	goals  []goal
	queued map[goal]bool
	asked  map[inquiry]bool
	// tied holds the terms that were reached, with true for a key that achieves the goal if it is the caller's.
	tied       map[term]bool
	predicates []KeyPredicate
	// required holds the rows whose owner columns must all be the caller's.
	required []*row
	unknown  bool
	// tested holds the parameters that are looked for inside a column.
	tested []int
}

// explore starts from a goal, or else from one owner column, and never returns to the barred rows.
func explore(f *facts, start origin, barred []*row) *search {
	s := &search{facts: f, queued: map[goal]bool{}, asked: map[inquiry]bool{}, tied: map[term]bool{}}
	for _, r := range barred {
		s.queued[goal{r, mine}] = true
	}
	if start.column != "" {
		s.follow(term{kind: columnTerm, row: start.row, name: start.column}, mine)
	} else {
		s.want(goal{start.row, visible})
	}
	for i := 0; i < len(s.goals); i++ {
		s.pursue(s.goals[i])
	}
	return s
}

// extend returns the search under one more layer of facts. It is run again only if they bear on it.
func (s *search) extend(f *facts, start origin, barred []*row) *search {
	bears := slices.ContainsFunc(f.marks, func(mark *formula) bool { return s.queued[goal{mark.a.row, mark.standing()}] })
	for t := range f.equals {
		_, reached := s.tied[t]
		bears = bears || reached || t.row == start.row || t.kind == columnTerm && s.queued[goal{t.row, mine}] && decides(t)
	}
	if bears {
		return explore(f, start, barred)
	}
	same := *s
	same.facts = f
	return &same
}

// want queues a goal with the higher standings, each of which would achieve it too.
func (s *search) want(g goal) {
	for standing := mine; ; standing-- {
		if next := (goal{g.row, standing}); !s.queued[next] {
			s.queued[next] = true
			s.goals = append(s.goals, next)
		}
		if standing == g.standing {
			return
		}
	}
}

func (s *search) pursue(g goal) {
	if g.standing == mine && g.row.table.AllOwners {
		s.required = append(s.required, g.row)
	}
	for _, column := range s.facts.columns(g.row) {
		if decides(column) {
			s.follow(column, g.standing)
		}
	}
	s.followCompositeKeys(g)
	for layer := s.facts; layer != nil; layer = layer.below {
		for _, mark := range layer.marks {
			switch {
			case mark.a.row != g.row || mark.standing() != g.standing:
			case mark.op == containment:
				s.test(mark.b)
			default:
				s.predicate(mark.a, Public, mark.b)
			}
		}
	}
}

// standing is what a mark gives its row, if it holds for the caller.
func (f *formula) standing() standing {
	if f.op == containment {
		return mine
	}
	return shared
}

// decides reports whether a column's value is enough to say whose its row is.
func decides(column term) bool {
	switch column.role() {
	case ownership.Owner, ownership.Parent:
		return !column.row.table.AllOwners
	case ownership.Key, ownership.Secret, ownership.Login:
		return true
	}
	return false
}

// achieves reports whether the goal is met once an owner, parent or key is found to be the caller's.
func (s *search) achieves(column term) bool {
	return s.tied[column] || decides(column) && predicateRoles[column.role()] <= Key && s.queued[goal{column.row, mine}]
}

var predicateRoles = map[ownership.Role]Role{
	ownership.Owner: Owner, ownership.Parent: Parent, ownership.Key: Key, ownership.Secret: Secret, ownership.Login: Login,
}

// follow looks among the values that equal a column for those that give its row the standing.
func (s *search) follow(column term, wanted standing) {
	question := inquiry{column, wanted, column.role(), domain(column)}
	if s.asked[question] {
		return
	}
	for _, other := range s.facts.class(column) {
		same := alike(other, column)
		if same && other.role() == question.role {
			s.asked[inquiry{other, wanted, question.role, question.domain}] = true
		}
		if other.kind == columnTerm && other.row != column.row && lends(other, column, wanted) {
			s.want(goal{other.row, wanted})
		}
		s.tied[other] = s.tied[other] || wanted == mine && predicateRoles[question.role] <= Key && same
		if wanted != mine {
			continue
		}
		switch other.kind {
		case paramTerm:
			s.predicate(column, predicateRoles[question.role], other)
		case literalTerm, constantTerm:
			// A fixed value of a key that has no known table is more likely a kind than a row.
			if question.role != ownership.Parent || question.domain != nil {
				s.predicate(column, predicateRoles[question.role], other)
			}
		case sessionTerm:
			s.predicate(column, Session, other)
		case unknownTerm:
			s.unknown = true
		}
	}
}

func (s *search) predicate(column term, role Role, value term) {
	p := KeyPredicate{Ref: column.row.ref, Column: column.name, Role: role, Param: NoParam, Many: value.many}
	if value.kind == paramTerm {
		p.Param = value.param
	}
	if !slices.Contains(s.predicates, p) {
		s.predicates = append(s.predicates, p)
	}
}

// domain returns the table whose rows the column's values pick, or nil if that is not known.
func domain(t term) *ownership.Table {
	if t.kind != columnTerm {
		return nil
	}
	if target := t.row.table.Reference(t.name); target != nil {
		return target
	}
	if role := t.role(); role == ownership.Parent || role == ownership.Owner && !t.row.table.IsTenants() {
		return nil
	}
	return t.row.table
}

// alike reports whether two columns hold the same kind of key.
func alike(a, b term) bool {
	return domain(a) == domain(b) && isIdentity(a) == isIdentity(b) && isPerson(a) == isPerson(b)
}

// isIdentity reports whether a column holds a tenant or a user.
func isIdentity(t term) bool {
	role, d := t.role(), domain(t)
	return role == ownership.Owner || role == ownership.Parent && d != nil && d.IsTenants()
}

func isPerson(t term) bool {
	if t.role() == ownership.Owner {
		return t.row.table.NamesPerson(t.name)
	}
	return isIdentity(t) && domain(t).IsUsers()
}

// isOwnKey reports whether a column picks one row of its own table.
func isOwnKey(t term) bool {
	switch t.role() {
	case ownership.Key, ownership.Secret:
		return true
	case ownership.Owner:
		return t.row.table.IsTenants() && domain(t) == t.row.table
	}
	return slices.ContainsFunc(t.row.table.Uniques, func(u []string) bool { return len(u) == 1 && u[0] == t.name })
}

// refers reports whether column from, being equal to column to, points at the row of to.
func refers(from, to term) bool {
	source, target := from.row.table, to.row.table
	switch {
	case !isOwnKey(to):
		return false
	case source == target && from.name == to.name:
		return true
	case source.Reference(from.name) == target:
		return true
	case source.HoldsUUID(from.name) && target.HoldsUUID(to.name) && decides(from):
		// UUIDs are never equal by accident, whatever the columns are declared to be.
		return true
	case from.role() == ownership.Owner:
		return isIdentity(to) && isPerson(from) == isPerson(to) && source.MayRefer(from.name, target)
	}
	return from.role() == ownership.Parent && source.MayRefer(from.name, target)
}

// lends reports whether the row of column has a standing whenever that of other has it, given that
// the two columns are equal.
func lends(other, column term, wanted standing) bool {
	switch {
	case !other.row.table.Owned() || !column.row.table.Owned():
		return false
	case other.row.ref.Access == Insert && !isIdentity(column) && !refers(column, other):
		// Nothing has checked what a row that is only now being made points at.
		return false
	case wanted == visible:
		return refers(other, column)
	case wanted == shared:
		return refers(column, other)
	case isIdentity(column) && isIdentity(other):
		return lendsIdentity(other, column)
	case isIdentity(column):
		return refers(column, other)
	}
	return siblings(column, other) || siblings(other, column) || refers(column, other) || refers(other, column)
}

// siblings reports whether two equal columns point at one parent, which is known for the first or
// is what the first lists the members of.
func siblings(a, b term) bool {
	parent := domain(a)
	switch {
	case a.role() != ownership.Parent || b.role() != ownership.Parent:
		return false
	case parent == nil:
		return a.name == b.name && a.row.table.IsMembership()
	}
	return !parent.IsTenants() && b.row.table.MayRefer(b.name, parent)
}

// lendsIdentity reports whether other holds the caller's own tenant or user if its row is the
// caller's. The creator of a tenant's row may be anyone, unless users belong to one tenant too.
func lendsIdentity(other, column term) bool {
	a, b := domain(other), domain(column)
	if isPerson(other) != isPerson(column) || a != nil && b != nil && a != b {
		return false
	}
	table := other.row.table
	personal := !table.InTenant() && len(table.Owners) > 0 && table.Owners[0] == other.name
	return !isPerson(other) || personal || a == table || a != nil && a.InTenant()
}
