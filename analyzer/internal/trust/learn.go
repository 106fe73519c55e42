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
	if len(refs) != 1 || !slices.ContainsFunc(v.Values, l.isPrincipalID) {
		return
	}
	sqltree.Walk(v.Body, func(n sqltree.Node) bool {
		if column, param, ok := columnEqualsParam(n); ok && l.isPrincipalID(v.Values[param]) {
			l.learnColumn(refs[0].Table, column)
		}
		return true
	})
}

func (l *Ledger) learnColumn(t *schema.Table, column string) {
	learned := schema.Learned{Table: t.Name, Column: column}
	// A child has its parent's owner. Its other columns say who is mentioned, not whose the row is.
	isChild := t.Owned() && len(t.Owners) == 0
	if t.Role(column) != schema.Owner && !isChild && !slices.Contains(l.Learned, learned) {
		l.Learned = append(l.Learned, learned)
	}
}

// isPrincipalID reports whether a value is an identifier that authentication itself supplied.
func (l *Ledger) isPrincipalID(v *flow.Value) bool {
	if v.Has&flow.FromPrincipal == 0 {
		return false
	}
	for v = l.Snapshot(v); v.Kind == flow.Converted && len(v.Args) == 1; {
		v = l.Snapshot(v.Args[0])
	}
	if c := statement.ColumnOfValue(v); c != nil && !c.Anonymous {
		return false
	}
	return v.Kind == flow.Symbol && flow.LooksLikeID(v.Name)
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
