package seed

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/replay/lite"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// relation is an item of FROM, reduced to the one row of it that matters.
type relation struct {
	label string
	// row is set for a table, and outputs for anything else.
	row     *row
	outputs []output
	// failed says that the conditions inside could not all be met.
	failed bool
}

// output is a column of a query. Its value is only worked out if something uses it.
type output struct {
	name  string
	value func() *class
	// want, if set, steers a column that is a condition.
	want func(truth bool) bool
}

func fixed(name string, value *class) output {
	return output{name: name, value: func() *class { return value }}
}

type scope struct {
	outer     *scope
	relations []*relation
	ctes      []*cte
	// aliases are the names of the select list.
	aliases []string
}

type cte struct {
	syntax.CTE
	scope        *scope
	real, shadow *relation
	active       bool
}

func (s *solver) outputsOf(r *relation) []output {
	if r.row == nil {
		return r.outputs
	}
	var outputs []output
	for _, column := range r.row.table.AllColumns() {
		outputs = append(outputs, output{name: column, value: func() *class { return s.cell(r.row, column) }})
	}
	return outputs
}

func (r *relation) has(column string) bool {
	if r.row != nil {
		return r.row.table.Has(column) || slices.Contains(r.row.table.Extra, column)
	}
	return slices.ContainsFunc(r.outputs, func(o output) bool { return o.name == column })
}

// resolve finds the relation of a column. One that no table is known to have is added to the likeliest.
func (s *solver) resolve(c *syntax.Column, inside *scope) *relation {
	var likeliest *relation
	for sc := inside; sc != nil; sc = sc.outer {
		for _, r := range sc.relations {
			if c.Table != "" && c.Table != r.label {
				continue
			}
			if r.has(c.Name) {
				return r
			}
			if r.row != nil && (likeliest == nil || likeliest.row.table.Definition != nil && r.row.table.Definition == nil) {
				likeliest = r
			}
		}
		if c.Table == "" && slices.Contains(sc.aliases, c.Name) || c.Table != "" && likeliest != nil {
			break
		}
	}
	if likeliest == nil || c.Table == "" && slices.Contains(inside.aliases, c.Name) {
		return nil
	}
	declare(likeliest.row.table, c.Name)
	return likeliest
}

func (s *solver) column(c *syntax.Column, inside *scope) *class {
	r := s.resolve(c, inside)
	switch {
	case r == nil:
		return &class{computed: true}
	case r.row != nil:
		return s.cell(r.row, c.Name)
	}
	return r.output(c.Name).value()
}

func (r *relation) output(name string) output {
	return r.outputs[slices.IndexFunc(r.outputs, func(o output) bool { return o.name == name })]
}

// visit builds the tables and columns that expressions name, and asks nothing of their values.
func (s *solver) visit(inside *scope, exprs ...syntax.Expr) {
	for _, e := range exprs {
		syntax.Walk(e, func(n syntax.Node) bool {
			switch n := n.(type) {
			case *syntax.Column:
				// What a read shows should not be NULL.
				if r := s.resolve(n, inside); r != nil && r.row != nil && s.Access == confine.Read && r.row.table.Reference(n.Name) == nil {
					s.cell(r.row, n.Name)
				}
			case *syntax.Call:
				if body := lite.Inlined(n, s.schema); body != nil {
					s.visit(inside, body)
					return false
				}
			case *syntax.Cast:
				if param, ok := n.Expr.(*syntax.ParamRef); ok {
					s.suggest(s.params[param.Index], lite.KindOf(n.Type))
				}
			case *syntax.Subquery:
				with(&s.ghost, true, func() *relation { return s.query(n.Select, inside) })
				return false
			}
			return s.spend()
		})
	}
}
