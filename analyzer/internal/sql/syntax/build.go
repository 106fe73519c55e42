package syntax

import (
	"slices"
	"strings"
)

// This file holds the constructors that give all dialects the same tree.

func each[From, To any](list []From, convert func(From) To) []To {
	if len(list) == 0 {
		return nil
	}
	out := make([]To, len(list))
	for i, item := range list {
		out[i] = convert(item)
	}
	return out
}

func newTable(name Name, alias string) *Table {
	return &Table{Schema: name.Schema, Name: name.Name, Alias: alias, Hole: HasHole(name.Name)}
}

// newName reads the last two parts of a dotted name.
func newName(parts []string) Name {
	switch n := len(parts); n {
	case 0:
		return Name{}
	case 1:
		return Name{Name: parts[0]}
	default:
		return Name{parts[n-2], parts[n-1]}
	}
}

// newColumn reads a dotted name. An unknown schema alone still leaves the column known.
func newColumn(parts ...string) Expr {
	last := len(parts) - 1
	table := newName(parts[:last])
	if HasHole(parts[last]) || HasHole(table.Name) {
		return &HoleExpr{Text: Name{table.String(), parts[last]}.String()}
	}
	return &Column{Schema: table.Schema, Table: table.Name, Name: parts[last]}
}

func newString(value string) Expr {
	if HasHole(value) {
		return &HoleExpr{Text: value, Quoted: true}
	}
	return &Literal{Kind: String, Value: value}
}

func newBool(value bool) Expr {
	if value {
		return &Literal{Kind: Bool, Value: "true"}
	}
	return &Literal{Kind: Bool, Value: "false"}
}

func newNull() Expr { return &Literal{Kind: Null} }

// newOp flattens AND and OR, and folds a minus sign into its number.
func newOp(name string, args ...Expr) Expr {
	if number, ok := args[0].(*Literal); ok && name == "-" && len(args) == 1 && number.Kind == Number && number.Value[0] != '-' {
		return &Literal{Kind: Number, Value: "-" + number.Value}
	}
	if name != OpAnd && name != OpOr {
		return &Op{Name: name, Args: args}
	}
	var flat []Expr
	for _, arg := range args {
		switch op, ok := arg.(*Op); {
		case !ok || op.Name != name:
			flat = append(flat, arg)
		case flat == nil:
			flat = op.Args // taken over, so that a long chain is linear
		default:
			flat = append(flat, op.Args...)
		}
	}
	return &Op{Name: name, Args: flat}
}

func negateIf(negate bool, e Expr) Expr {
	if negate {
		return newOp(OpNot, e)
	}
	return e
}

func newIn(negate bool, left, right Expr) Expr {
	return negateIf(negate, &Quantified{Op: OpEq, Left: left, Right: right})
}

// joined marks an inner join with no condition as a cross join, and the reverse.
func joined(j *Join) *Join {
	if j.Kind == InnerJoin || j.Kind == CrossJoin {
		j.Kind = InnerJoin
		if j.On == nil && len(j.Using) == 0 && !j.Natural {
			j.Kind = CrossJoin
		}
	}
	return j
}

// selectAll is SELECT * FROM source.
func selectAll(source Source) *Select {
	return &Select{Targets: []Target{{Expr: &Star{}}}, From: []Source{source}}
}

// rowItem is the value that column i of n gets from SET (a, b) = row.
func rowItem(row Expr, i, n int) Expr {
	switch row := row.(type) {
	case *Row:
		if len(row.Items) == n {
			return row.Items[i]
		}
	case *Subquery:
		if len(row.Select.Targets) == n {
			one := *row.Select
			one.Targets = one.Targets[i : i+1]
			return &Subquery{Kind: Scalar, Select: &one}
		}
	}
	return &Unknown{What: "part of a row", Args: []Expr{row}}
}

// windows holds the named windows of the query being lowered.
type windows map[string]Window

// extend fills in what w inherits from the window named base.
func (named windows) extend(base string, w Window) *Window {
	parent := named[base]
	return &Window{
		PartitionBy: slices.Concat(parent.PartitionBy, w.PartitionBy),
		OrderBy:     slices.Concat(parent.OrderBy, w.OrderBy),
		Framed:      parent.Framed || w.Framed,
	}
}

// indexedColumn names the one column that an index's expression reads, or returns "".
func indexedColumn(e Expr) string {
	var names []string
	Walk(e, func(n Node) bool {
		if c, ok := n.(*Column); ok && !slices.Contains(names, c.Name) {
			names = append(names, c.Name)
		}
		return len(names) < 2
	})
	if len(names) != 1 {
		return ""
	}
	return names[0]
}

// addColumn is the changes that add a column with the constraints written on it.
func addColumn(column ColumnDef, constraints []Constraint) []Change {
	return append([]Change{{Kind: AddColumn, Column: column}}, each(constraints, addConstraint)...)
}

func addConstraint(c Constraint) Change { return Change{Kind: AddConstraint, Constraint: c} }

func alter(table Name, changes ...Change) Body { return &AlterTable{Name: table, Changes: changes} }

func lower(name string) string { return strings.ToLower(name) }

// callStatement lowers CALL p() to SELECT * FROM p(), which yields the same.
func callStatement(procedure Expr) Body {
	if call, ok := procedure.(*Call); ok {
		call.Procedure = true
	}
	return &Select{Targets: []Target{{Expr: &Star{}}}, From: []Source{&TableFunc{Calls: []Expr{procedure}}}}
}
