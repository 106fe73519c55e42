package trust

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/schema"
	"github.com/tenantvet/tenantvet/analyzer/internal/sqltree"
	"github.com/tenantvet/tenantvet/analyzer/internal/statement"
)

// learn finds the columns that a statement on one table compares with an ID of the principal. Such
// a column is an owner column, whatever it is called.
func (l *Ledger) learn(v *statement.Variant) {
	refs := v.Verdict().Refs
	if len(refs) != 1 || flow.NewList(v.Values...).Has&flow.FromPrincipal == 0 {
		return
	}
	sqltree.Walk(v.Body, func(n sqltree.Node) bool {
		if column, param, ok := columnEqualsParam(n); ok {
			l.learnColumn(refs[0].Table, column, v.Values[param])
		}
		return true
	})
}

func (l *Ledger) learnColumn(t *schema.Table, column string, value *flow.Value) {
	id := l.principalID(value)
	if role := t.Role(column); id == nil || role != schema.None && role != schema.Parent {
		return
	}
	// Where a table has an owner already, its other columns say who is mentioned, unless the principal
	// has an ID of the same name.
	learned := schema.Learned{Table: t.Name, Column: column}
	if (!t.Owned() || statement.Fold(id.Name) == statement.Fold(column)) && !slices.Contains(l.Learned, learned) {
		l.Learned = append(l.Learned, learned)
	}
}

// principalID returns the identifier, supplied by authentication itself, that a value is, or nil.
func (l *Ledger) principalID(v *flow.Value) *flow.Value {
	if v.Has&flow.FromPrincipal == 0 {
		return nil
	}
	for v = l.Snapshot(v); v.Kind == flow.Converted && len(v.Args) == 1; {
		v = l.Snapshot(v.Args[0])
	}
	if c := statement.ColumnOfValue(v); c != nil && !c.Anonymous || v.Kind != flow.Symbol || !flow.LooksLikeID(v.Name) {
		return nil
	}
	return v
}

func columnEqualsParam(n sqltree.Node) (column string, param int, ok bool) {
	op, ok := n.(*sqltree.Op)
	if !ok || op.Name != sqltree.OpEq || len(op.Args) != 2 {
		return "", 0, false
	}
	for i, arg := range op.Args {
		other := op.Args[1-i]
		if cast, ok := other.(*sqltree.Cast); ok {
			other = cast.Expr
		}
		c, isColumn := arg.(*sqltree.Column)
		if p, isParam := other.(*sqltree.ParamRef); isColumn && isParam {
			return c.Name, p.Index, true
		}
	}
	return "", 0, false
}
