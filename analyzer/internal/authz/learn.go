package authz

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

var shareTable = naming.New(`share|link`)

// binding is a column that a statement compares with a value.
type binding struct {
	table  *ownership.Table
	column string
	value  *flow.Value
}

// learn finds the columns that a statement compares with an ID of the principal. Such a column may be
// an owner column, whatever it is called.
func (l *Prover) learn(v *statement.Variant) {
	if flow.NewList(v.Values...).Has&(flow.FromPrincipal|flow.FromRow) == 0 {
		return
	}
	for _, b := range bindings(v) {
		l.learnColumn(b.table, b.column, b.value)
	}
}

func (l *Prover) learnColumn(t *ownership.Table, column string, value *flow.Value) {
	role := t.Role(column)
	if value.Has&(flow.FromPrincipal|flow.FromRow) == 0 || role != ownership.None && role != ownership.Parent && role != ownership.Key && role != ownership.Owner {
		return
	}
	id := l.symbolOf(value)
	if id == nil {
		return
	}
	source, read := statement.PlainSource(id)
	switch c := statement.ColumnOfValue(id); {
	case role == ownership.Owner:
		// What a credential's row lends to an owner column is the credential's owner.
		if read && !source.Ref.Table.Owned() && l.IsCredentialLookup(c.Execution) {
			l.noteLearned(source.Ref.Table, source.Column, column)
		}
	case c == nil:
		if isClaim(id) {
			l.noteLearned(t, column, id.Name)
		}
	case !read:
		if c.Anonymous && c.Identifies && flow.LooksLikeID(id.Name) {
			l.noteLearned(t, column, id.Name)
		}
	case shareTable.MatchString(source.Ref.Table.Name):
		// Its secret opens one row, which is no tenant.
	case c.Anonymous && c.Identifies, holdsSame(source, t, column) && l.findsCaller(c.Execution, source):
		l.noteLearned(t, column, nameOf(source))
	}
}

// isClaim reports whether authentication supplied a value. Where that is only a guess, or the value was
// computed from the principal, its name must say what it identifies.
func isClaim(v *flow.Value) bool {
	if v.Source == flow.FromPrincipal && v.Model != (Guess{}) {
		return true
	}
	// A lone "id" in a context is more often the route's than the caller's.
	return v.Has&flow.FromPrincipal != 0 && v.Source&untrusted == 0 && flow.LooksLikeID(v.Name) && (v.Parent() != nil || !strings.EqualFold(v.Name, "id"))
}

func (l *Prover) noteLearned(t *ownership.Table, column, as string) {
	if learned := (ownership.Learned{Table: t.Name, Column: column, As: as}); as != "" && !slices.Contains(l.Learned, learned) {
		l.Learned = append(l.Learned, learned)
	}
}

// symbolOf returns the one claim, field or column that a value is a form of wherever it is set, or nil.
func (l *Prover) symbolOf(v *flow.Value) *flow.Value {
	const maxDepth = 8
	for range maxDepth {
		var inner []*flow.Value
		switch v = l.Snapshot(v); v.Kind {
		case flow.Symbol:
			return v
		case flow.Converted:
			inner = v.Args
		case flow.Choice:
			inner = slices.DeleteFunc(l.Alternatives(v), (*flow.Value).IsConstant)
		}
		if len(inner) != 1 {
			break
		}
		v = inner[0]
	}
	return nil
}

// nameOf returns what other tables would call a column: clinic_id for the id of clinics.
func nameOf(source confine.Source) string {
	if source.Column == "id" {
		return source.Ref.Table.ReferenceName()
	}
	return source.Column
}

// holdsSame reports whether a column that was read holds the same kind of key as another.
func holdsSame(source confine.Source, t *ownership.Table, column string) bool {
	target := t.Reference(column)
	return nameOf(source) == column || target != nil && target == source.Ref.Table.Reference(source.Column)
}

// findsCaller reports whether a statement finds the caller's own row as a user or a member, and reads
// the source from that row or from one that it refers to.
func (l *Prover) findsCaller(e *statement.Execution, source confine.Source) bool {
	return slices.ContainsFunc(e.Variants, func(v *statement.Variant) bool {
		return slices.ContainsFunc(bindings(v), func(b binding) bool {
			related := b.table == source.Ref.Table || b.table.Has(nameOf(source))
			return related && b.value.Has&flow.FromPrincipal != 0 && l.Schema.FindsPerson(b.table, b.column)
		})
	})
}

// bindings returns the comparisons of a column with a parameter, where the column's table is certain.
func bindings(v *statement.Variant) []binding {
	var found []binding
	syntax.Walk(v.Body, func(n syntax.Node) bool {
		if column, param, ok := columnEqualsParam(n); ok {
			if t := tableOf(column, v.Verdict().Refs); t != nil {
				found = append(found, binding{t, column.Name, v.Values[param]})
			}
		}
		return true
	})
	return found
}

func tableOf(column *syntax.Column, refs []*confine.Ref) *ownership.Table {
	var t *ownership.Table
	for _, ref := range refs {
		if len(refs) > 1 && !ref.MayHold(column) {
			continue
		}
		if t != nil && t != ref.Table {
			return nil
		}
		t = ref.Table
	}
	return t
}

func columnEqualsParam(n syntax.Node) (column *syntax.Column, param int, ok bool) {
	op, ok := n.(*syntax.Op)
	if !ok || op.Name != syntax.OpEq || len(op.Args) != 2 {
		return nil, 0, false
	}
	for i, arg := range op.Args {
		other := op.Args[1-i]
		if cast, ok := other.(*syntax.Cast); ok {
			other = cast.Expr
		}
		c, isColumn := arg.(*syntax.Column)
		if p, isParam := other.(*syntax.ParamRef); isColumn && isParam {
			return c, p.Index, true
		}
	}
	return nil, 0, false
}
