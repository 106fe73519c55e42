package authz

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// Blame is the first cause of a value or row not being the principal's.
type Blame struct {
	// Reach is the first reference that got to foreign rows. It is unset if the caller's value has
	// keyed no statement.
	Reach
	// Predicate is where the caller's value keys that reference, or nil if no value does.
	Predicate *confine.KeyPredicate
	// Chosen is the caller's value, or nil.
	Chosen *flow.Value
}

// ChoosesOwner reports whether the caller's value says whose rows are wanted, rather than which.
func (b *Blame) ChoosesOwner() bool {
	return b.Predicate != nil && (b.Predicate.Role == confine.Owner || b.Predicate.Role == confine.Login && b.Predicate.Ref.Table.IsTenants())
}

// maxBlameDepth bounds the chain of rows that each keyed the next.
const maxBlameDepth = 8

// BlameValue explains why a value is not Checked. It returns nil if no cause can be shown.
func (l *Prover) BlameValue(v *flow.Value, purpose Purpose) *Blame {
	return l.blameValue(v, purpose, 0)
}

// BlameReach explains why a reference is not Confined. It returns nil if no cause can be shown.
func (l *Prover) BlameReach(r Reach, purpose Purpose) *Blame { return l.blameReach(r, purpose, 0) }

func (l *Prover) blameValue(v *flow.Value, purpose Purpose, depth int) (blame *Blame) {
	l.WalkPaths(v, untrusted, func(v *flow.Value) bool {
		if blame != nil || v.Kind == flow.Derived || v.Kind == flow.Closure || v.Kind == flow.Native {
			return false
		}
		if v.IsPiece() && l.Checked(v.Parent(), purpose) && !l.Checked(v, purpose) {
			blame = &Blame{Chosen: l.sources(v, false)[0]}
		}
		if v.Kind != flow.Symbol || v.Source&untrusted == 0 {
			return true
		}
		if l.Checked(v, purpose) {
			return false
		}
		if c := statement.ColumnOfValue(v); c == nil {
			blame = l.blameWitness(v, purpose, depth)
		} else if r, ok := l.Foreign(c, purpose); ok && depth < maxBlameDepth {
			blame = l.blameReach(r, purpose, depth+1)
		}
		return false
	})
	return blame
}

// blameWitness blames a caller's value, unless it was checked against an owner that is itself the
// caller's choice. Then that owner is the one fault.
func (l *Prover) blameWitness(chosen *flow.Value, purpose Purpose, depth int) *Blame {
	blame := &Blame{Chosen: chosen}
	anyNote(chosen, func(n *note) bool {
		e := n.witness
		if e == nil || depth >= maxBlameDepth || l.Truth(e.Matched()) != flow.Yes {
			return false
		}
		for _, ref := range e.Variants[0].Verdict().Matched {
			if owner := l.blameOwner(Reach{e, e.Variants[0], ref}, purpose); owner != nil && owner.Chosen != chosen {
				blame = owner
				return true
			}
		}
		return false
	})
	return blame
}

// blameOwner finds a caller's value that a row's owner was tested against, in SQL or in Go.
func (l *Prover) blameOwner(r Reach, purpose Purpose) (blame *Blame) {
	try := func(predicate *confine.KeyPredicate, v *flow.Value) bool {
		if blame = l.blameValue(v, purpose, maxBlameDepth); blame != nil {
			blame.Reach, blame.Predicate = r, predicate
		}
		return blame != nil
	}
	for predicate := range Predicates(r.Ref.Filter) {
		if predicate.Role == confine.Owner && predicate.Param != confine.NoParam && try(predicate, r.Variant.Values[predicate.Param]) {
			return blame
		}
	}
	for _, column := range r.Execution.Columns() {
		plain, ok := statement.PlainSource(column)
		if ok && plain.Ref == r.Ref && slices.Contains(r.Ref.Table.Owners, plain.Column) {
			compared := func(n *note) bool {
				return n.peer != nil && l.Truth(n.condition) != flow.No && try(&confine.KeyPredicate{Ref: r.Ref, Column: plain.Column, Param: confine.NoParam}, n.peer)
			}
			if anyNote(column, compared) || anyNote(flow.Part(column, flow.Pointee), compared) {
				return blame
			}
		}
	}
	return nil
}

// Foreign returns a reference by which a column may hold another tenant's data.
func (l *Prover) Foreign(c *statement.Column, purpose Purpose) (Reach, bool) {
	for _, v := range c.Variants {
		for _, source := range c.Sources(v) {
			if source.Ref.Access != confine.Insert && !l.Confined(c.Execution, v, source.Ref, purpose) {
				return Reach{c.Execution, v, source.Ref}, true
			}
		}
	}
	return Reach{}, false
}

func (l *Prover) blameReach(r Reach, purpose Purpose, depth int) (blame *Blame) {
	predicates := slices.Collect(Predicates(r.Ref.Filter))
	predicates = slices.DeleteFunc(predicates, func(p *confine.KeyPredicate) bool { return p.Param == confine.NoParam })
	// An owner that the caller chose is the worse fault, so it is looked for first.
	slices.SortStableFunc(predicates, func(a, b *confine.KeyPredicate) int { return int(a.Role) - int(b.Role) })
	l.Within(r.Variant.Decisions, func() bool {
		for _, predicate := range predicates {
			if blame = l.blameValue(r.Variant.Values[predicate.Param], purpose, depth); blame == nil {
				continue
			}
			if blame.Execution == nil {
				blame.Reach, blame.Predicate = r, predicate
			}
			return true
		}
		if !l.Satisfied(r.Execution, r.Variant, r.Ref.Filter) && (len(predicates) == 0 || r.HasOr()) {
			blame = &Blame{Reach: r}
		}
		return true
	})
	return blame
}

// Describe names a caller-chosen value for a message, as in `path parameter "id"`.
func Describe(v *flow.Value) string {
	var path []string
	for ; v.Parent() != nil && v.Parent().Source == flow.FromCaller; v = v.Parent() {
		if name := v.Name; name != flow.AnyElement && name != flow.Pointee && name[0] != '(' && name[0] != '#' {
			path = append(path, name)
		}
	}
	if len(path) == 0 {
		return v.Name
	}
	slices.Reverse(path)
	return v.Name + ` "` + strings.Join(path, ".") + `"`
}

// CheckOf returns the statement, other than the given one, that loaded or checked a value which is
// Checked. It returns nil if there is none.
func (l *Prover) CheckOf(v *flow.Value, other *statement.Execution) (check *statement.Execution) {
	if !l.always(ToWrite, func() flow.Paths { return l.owned(v) }) {
		return nil
	}
	for _, source := range l.sources(v, false) {
		if c := statement.ColumnOfValue(source); c != nil {
			return c.Execution
		}
		if anyNote(source, func(n *note) bool {
			check = n.witness
			return check != nil && check != other && l.Truth(l.Load(&check.Ran)) != flow.No
		}) {
			return check
		}
	}
	return nil
}
