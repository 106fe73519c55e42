package syntax

import (
	"errors"

	lite "github.com/sqlc-dev/meyer/ast"
	liteparser "github.com/sqlc-dev/meyer/parser"
)

// sqlite lowers one statement of SQLite's syntax tree.
type sqlite struct {
	source  rewritten
	windows windows
}

func parseSQLite(source rewritten) (Body, error) {
	statements, err := liteparser.Options{UpdateDeleteLimit: true}.ParseString(source.text)
	if syntax, ok := errors.AsType[*liteparser.Error](err); ok {
		return nil, &Error{Line: lineAt(source.text, syntax.Offset), Message: syntax.Message, Truncated: syntax.Message == "incomplete input"}
	}
	if err != nil {
		return nil, err
	}
	if len(statements) != 1 {
		return nil, errNotOneStatement
	}
	l := sqlite{source: source}
	return l.body(statements[0]), nil
}

// body returns nil for a statement that is not modelled.
func (l *sqlite) body(statement lite.Stmt) Body {
	switch s := statement.(type) {
	case *lite.SelectStmt:
		return l.query(s)
	case *lite.InsertStmt:
		return l.insert(s)
	case *lite.UpdateStmt:
		limit, _ := l.limit(s.Limit)
		return &Update{
			With: l.with(s.With), Table: liteTable(s.Table, s.Alias), Set: l.assignments(s.Set), From: l.from(s.From),
			Where: l.expr(s.Where), OrderBy: each(s.OrderBy, l.order), Limit: limit, Returning: each(s.Returning, l.target),
		}
	case *lite.DeleteStmt:
		limit, _ := l.limit(s.Limit)
		return &Delete{
			With: l.with(s.With), Table: liteTable(s.Table, s.Alias), Where: l.expr(s.Where),
			OrderBy: each(s.OrderBy, l.order), Limit: limit, Returning: each(s.Returning, l.target),
		}
	}
	return l.definition(statement)
}

func (l *sqlite) query(s *lite.SelectStmt) *Select {
	if s == nil {
		return nil
	}
	q := l.core(s.Cores[0])
	for i, op := range s.Ops {
		// The parser leaves a compound's ORDER BY and LIMIT on its last part.
		right := l.core(s.Cores[i+1])
		q = &Select{SetOp: lower(op.Op), All: op.All, Left: q, Right: right, OrderBy: right.OrderBy, Limit: right.Limit, Offset: right.Offset}
		right.OrderBy, right.Limit, right.Offset = nil, nil, nil
	}
	q.With = l.with(s.With)
	return q
}

func (l *sqlite) core(core lite.SelectCore) *Select {
	s, ok := core.(*lite.SelectQuery)
	if !ok {
		return &Select{Values: each(core.(*lite.ValuesClause).Rows, l.exprs)}
	}
	defer func(outer windows) { l.windows = outer }(l.windows)
	l.windows = windows{}
	for _, def := range s.Windows {
		l.windows[liteWord(def.Name)] = *l.window(def)
	}
	q := &Select{
		Distinct: s.Distinct == lite.DistinctDistinct, Targets: each(s.Columns, l.target), From: l.from(s.From),
		Where: l.expr(s.Where), GroupBy: l.exprs(s.GroupBy), Having: l.expr(s.Having), OrderBy: each(s.OrderBy, l.order),
	}
	q.Limit, q.Offset = l.limit(s.Limit)
	return q
}

func (l *sqlite) limit(limit *lite.Limit) (count, offset Expr) {
	if limit == nil {
		return nil, nil
	}
	return l.expr(limit.Count), l.expr(limit.Offset)
}

func (l *sqlite) with(w *lite.With) *With {
	if w == nil {
		return nil
	}
	return &With{Recursive: true, CTEs: each(w.CTEs, func(c *lite.CTE) CTE {
		return CTE{Name: liteWord(c.Name), Columns: each(c.Columns, liteWord), Body: l.query(c.Select)}
	})}
}

func (l *sqlite) target(c *lite.ResultColumn) Target {
	return Target{Expr: l.expr(c.Expr), Alias: liteWord(c.Alias)}
}

func (l *sqlite) order(t *lite.OrderingTerm) Order {
	return Order{Expr: l.expr(t.Expr), Desc: t.Order == lite.SortDesc}
}

func (l *sqlite) term(t *lite.OrderingTerm) Expr { return l.expr(t.Expr) }

// from builds one tree, because SQLite gives commas and joins the same precedence.
func (l *sqlite) from(refs []*lite.TableRef) []Source {
	if len(refs) == 0 {
		return nil
	}
	tree := l.item(refs[0])
	for _, ref := range refs[1:] {
		tree = joined(&Join{
			Kind: liteJoin(ref.Join.Type), Left: tree, Right: l.item(ref), On: l.expr(ref.On),
			Using: each(ref.Using, liteWord), Natural: ref.Join.Type&lite.JoinNatural != 0,
		})
	}
	return []Source{tree}
}

func liteJoin(t lite.JoinType) JoinKind {
	switch t & (lite.JoinLeft | lite.JoinRight) {
	case lite.JoinLeft:
		return LeftJoin
	case lite.JoinRight:
		return RightJoin
	case lite.JoinLeft | lite.JoinRight:
		return FullJoin
	}
	return InnerJoin
}

func (l *sqlite) item(ref *lite.TableRef) Source {
	alias := liteWord(ref.Alias)
	switch {
	case ref.Select != nil:
		return &Derived{Select: l.query(ref.Select), Alias: alias}
	case ref.HasArgs:
		return &TableFunc{Calls: []Expr{&Call{Name: liteName(ref.Name).Name, Args: l.exprs(ref.Args)}}, Alias: alias}
	case ref.Name != nil:
		return liteTable(ref.Name, ref.Alias)
	case alias != "":
		return &Derived{Select: selectAll(l.from(ref.List)[0]), Alias: alias}
	}
	return l.from(ref.List)[0]
}

func (l *sqlite) insert(s *lite.InsertStmt) *Insert {
	insert := &Insert{
		With: l.with(s.With), Table: liteTable(s.Table, s.Alias), Columns: each(s.Columns, liteWord),
		Select: l.query(s.Select), Replace: s.Replace || s.OrConflict == lite.ConflictReplace,
		Returning: each(s.Returning, l.target),
		Conflicts: each(s.Upserts, func(u *lite.Upsert) Conflict {
			return Conflict{Target: each(u.Target, l.term), TargetWhere: l.expr(u.TargetWhere), Set: l.assignments(u.Set), Where: l.expr(u.Where)}
		}),
	}
	if s.OrConflict == lite.ConflictIgnore && insert.Conflicts == nil {
		insert.Conflicts = []Conflict{{}}
	}
	return insert
}

func (l *sqlite) assignments(pairs []*lite.SetPair) []Assignment {
	var set []Assignment
	for _, pair := range pairs {
		value := l.expr(pair.Value)
		for i, column := range pair.Columns {
			assignment := Assignment{Column: liteWord(column), Value: value}
			if len(pair.Columns) > 1 {
				assignment.Value = rowItem(value, i, len(pair.Columns))
			}
			set = append(set, assignment)
		}
	}
	return set
}

func liteTable(name *lite.QualifiedName, alias *lite.Ident) *Table {
	return newTable(liteName(name), liteWord(alias))
}

func liteName(n *lite.QualifiedName) Name { return Name{liteWord(n.Schema), liteWord(n.Name)} }

func liteWord(id *lite.Ident) string {
	if id == nil {
		return ""
	}
	return lower(id.Name)
}
