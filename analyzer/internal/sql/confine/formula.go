package confine

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
)

// row stands for any one row that a table reference matches. With no table, it stands for the
// choice of one arm of a UNION.
type row struct {
	table *ownership.Table
	ref   *Ref
	// context holds whenever this row has a part in the statement's effect.
	context []*formula
	// shown holds whenever a routine yields this row, which may have a part elsewhere too.
	shown *formula
	// optional says that an outer join may find no such row.
	optional bool
	// union is shared by the arms of one UNION, of which a result row comes from only one.
	union *row
	// sealed marks the rows of a routine that writes. What the caller asks of its result does not limit them.
	sealed bool
	// inexact marks a row of a routine's statement that may not be the one that runs.
	inexact bool
}

type termKind uint8

const (
	opaqueTerm termKind = iota
	columnTerm
	paramTerm
	literalTerm
	// constantTerm is computed from literals alone.
	constantTerm
	nullTerm
	sessionTerm
	// unknownTerm may be anything, the caller's identity included.
	unknownTerm
)

// term is one side of an equality. Equal terms stand for one value.
type term struct {
	// name is a column, a literal's text or the session's setting.
	name  string
	row   *row
	param int
	// serial tells apart values that look alike, such as two elements of one list.
	serial int
	kind   termKind
	many   bool
}

func (t term) role() ownership.Role {
	if t.kind != columnTerm {
		return ownership.None
	}
	return t.row.table.Role(t.name)
}

type connective uint8

const (
	conjunction connective = iota
	disjunction
	// equality says that a and b are equal, and so neither is NULL.
	equality
	// presence says that the row of a has matched.
	presence
	// publicity says that column a marks its row as public, when compared with b.
	publicity
	// containment says that b is inside the array or document of column a.
	containment
	// verbatim passes a filter that names no column to every row.
	verbatim
)

// formula is what is known to hold. It has no negation: what cannot be said is left out, so it only
// ever errs towards more rows. The nil formula says nothing.
type formula struct {
	op     connective
	parts  []*formula
	a, b   term
	filter *RowFilter
}

var (
	never = &formula{op: disjunction}
	// trivially says nothing either, but marks a value as one that may be NULL for want of a row.
	trivially  = &formula{op: conjunction}
	unreadable = &formula{op: verbatim, filter: &RowFilter{Op: Unknown}}
)

func and(parts ...*formula) *formula {
	var kept []*formula
	for _, p := range parts {
		if p == never {
			return never
		}
		if p != nil {
			kept = append(kept, p)
		}
	}
	if len(kept) == 0 {
		return nil
	}
	return combine(conjunction, kept)
}

// or keeps an arm that says nothing, because the driver reports the way round a test.
func or(parts ...*formula) *formula {
	kept := slices.DeleteFunc(slices.Clone(parts), func(p *formula) bool { return p == never })
	switch {
	case len(kept) == 0:
		return never
	case !slices.ContainsFunc(kept, func(p *formula) bool { return p != nil }):
		return nil
	}
	return combine(disjunction, kept)
}

func combine(op connective, parts []*formula) *formula {
	if len(parts) == 1 {
		return parts[0]
	}
	return &formula{op: op, parts: parts}
}

func present(r *row) *formula { return &formula{op: presence, a: term{row: r}} }

func onParam(op Op, param int) *formula {
	return &formula{op: verbatim, filter: &RowFilter{Op: op, Param: param}}
}

// mentions reports whether some atom has a term that passes the test.
func (f *formula) mentions(test func(term) bool, seen map[*formula]bool) bool {
	if f == nil || seen[f] {
		return false
	}
	if len(f.parts) == 0 {
		return test(f.a) || test(f.b)
	}
	seen[f] = true
	return slices.ContainsFunc(f.parts, func(p *formula) bool { return p.mentions(test, seen) })
}

// facts is what follows from some formulas without choosing an arm of any disjunction.
// A layer adds to the one below it.
type facts struct {
	below      *facts
	seen       map[*formula]bool
	rows       map[*row]bool
	equals     map[term][]term
	compared   map[*row][]term
	marks      []*formula
	choices    []*formula
	filters    []*RowFilter
	impossible bool
	// classes remembers what class has found.
	classes map[term][]term
}

// assume returns a new layer in which the formulas hold. The receiver may be nil.
func (f *facts) assume(formulas ...*formula) *facts {
	layer := &facts{
		below: f, seen: map[*formula]bool{}, rows: map[*row]bool{},
		equals: map[term][]term{}, compared: map[*row][]term{},
	}
	for _, g := range formulas {
		layer.add(g)
	}
	return layer
}

func (f *facts) add(g *formula) {
	if g == nil {
		return
	}
	for layer := f; layer != nil; layer = layer.below {
		if layer.seen[g] {
			return
		}
	}
	f.seen[g] = true
	switch g.op {
	case conjunction:
		for _, p := range g.parts {
			f.add(p)
		}
	case disjunction:
		f.impossible = f.impossible || g == never
		f.choices = append(f.choices, g)
	case equality:
		f.connect(g.a, g.b)
		f.connect(g.b, g.a)
	case presence:
		f.admit(g.a.row)
	case containment:
		f.marks = append(f.marks, g)
		f.admit(g.a.row)
	case publicity:
		f.marks = append(f.marks, g)
	case verbatim:
		f.filters = append(f.filters, g.filter)
	}
}

func (f *facts) connect(from, to term) {
	if from.kind == columnTerm && len(f.equals[from]) == 0 {
		f.compared[from.row] = append(f.compared[from.row], from)
	}
	f.equals[from] = append(f.equals[from], to)
	f.admit(from.row)
}

func (f *facts) admit(r *row) {
	if r == nil || f.has(r) {
		return
	}
	f.rows[r] = true
	if r.union != nil {
		f.impossible = f.impossible || f.has(r.union)
		f.rows[r.union] = true
	}
	for _, g := range r.context {
		f.add(g)
	}
}

func (f *facts) has(r *row) bool {
	for ; f != nil; f = f.below {
		if f.rows[r] {
			return true
		}
	}
	return false
}

// class returns t and every term that is known to equal it.
func (f *facts) class(t term) []term {
	if members, known := f.classes[t]; known {
		return members
	}
	members, seen := []term{t}, map[term]bool{t: true}
	for i := 0; i < len(members); i++ {
		for layer := f; layer != nil; layer = layer.below {
			for _, next := range layer.equals[members[i]] {
				if !seen[next] {
					seen[next] = true
					members = append(members, next)
				}
			}
		}
	}
	if f.classes == nil {
		f.classes = map[term][]term{}
	}
	for _, member := range members {
		f.classes[member] = members
	}
	return members
}

// columns returns the columns of r that are equal to something. One may be listed twice.
func (f *facts) columns(r *row) []term {
	if f == nil {
		return nil
	}
	return append(f.below.columns(r), f.compared[r]...)
}
