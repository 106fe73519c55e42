package statement

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// What a statement that has found a row can show, by its shape alone.

// ShownByColumn returns the references of which one has a row if the column is not zero: those that it
// counts, or those of an outer join that it is made from. A label, as from a CASE, may speak of any such.
func ShownByColumn(c *Column, v *Variant) []*confine.Ref {
	i, verdict := c.Output(v), v.Verdict()
	if i < 0 {
		return nil
	}
	output := verdict.Outputs[i]
	isLabel := !output.Plain && len(output.Sources) == 0
	return slices.DeleteFunc(slices.Concat(verdict.Refs, output.Narrowed), func(ref *confine.Ref) bool {
		if !output.Plain && slices.Contains(output.Matched, ref) || slices.Contains(output.Narrowed, ref) {
			return false
		}
		return slices.Contains(verdict.Matched, ref) || !isLabel && !slices.ContainsFunc(output.Sources, func(s confine.Source) bool { return s.Ref == ref && s.Column != "" })
	})
}

// StandsForMany reports whether a symbol that is bound as one of several values is a whole list.
func StandsForMany(symbol *flow.Value, v *Variant, predicate *confine.KeyPredicate) (many bool) {
	for part := symbol; part != nil && !many; part = part.Parent() {
		many = part.Name == flow.AnyElement
	}
	syntax.Walk(v.Body, func(n syntax.Node) bool {
		if in, ok := n.(*syntax.Quantified); ok {
			list := in.Right
			if cast, ok := list.(*syntax.Cast); ok {
				list = cast.Expr
			}
			param, ok := list.(*syntax.ParamRef)
			many = many || ok && param.Index == predicate.Param
		}
		return !many
	})
	return many
}

// LooksUp reports whether a statement only reads one table by one column.
func LooksUp(e *Execution, table *ownership.Table, column string) bool {
	return !slices.ContainsFunc(e.Variants, func(v *Variant) bool {
		refs := v.Verdict().Refs
		return v.Writes() || len(refs) != 1 || refs[0].Table != table ||
			refs[0].Filter == nil || refs[0].Filter.Op != confine.Keyed || refs[0].Filter.Predicate.Column != column
	})
}

// ChangesWhatIsRead reports whether a statement may write a table that another reads.
func ChangesWhatIsRead(write, read *Execution) bool {
	for w := range Reaches(write) {
		for r := range Reaches(read) {
			if w.Ref.Access != confine.Read && w.Ref.Table == r.Ref.Table {
				return true
			}
		}
	}
	return len(write.Variants) == 0
}
