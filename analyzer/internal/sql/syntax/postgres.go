package syntax

import (
	"errors"
	"strings"

	pg "github.com/sqlc-dev/oliphant/ast"
	pgparser "github.com/sqlc-dev/oliphant/parser"
)

// postgres lowers one statement of PostgreSQL's raw parse tree.
type postgres struct {
	source  rewritten
	windows windows
}

func parsePostgres(source rewritten) (Body, error) {
	// The parser refuses invalid UTF-8, which old dumps have in comments and strings.
	text := strings.ToValidUTF8(source.text, "\ufffd")
	tree, err := pgparser.ParseToTree(text)
	if syntax, ok := errors.AsType[*pgparser.Error](err); ok {
		runes := []rune(text)
		before := string(runes[:max(0, min(syntax.Cursorpos-1, len(runes)))])
		return nil, &Error{Line: lineAt(before, len(before)), Message: syntax.Message, Truncated: strings.HasSuffix(syntax.Message, "at end of input")}
	}
	if err != nil {
		return nil, err
	}
	if len(tree.Stmts) != 1 {
		return nil, errNotOneStatement
	}
	p := postgres{source: source}
	return p.body(tree.Stmts[0].Stmt), nil
}

var errNotOneStatement = errors.New("cannot tell where the statement ends")

// body returns nil for a statement that is not modelled.
func (p *postgres) body(n *pg.Node) Body {
	switch s := n.GetNode().(type) {
	case *pg.Node_SelectStmt:
		return p.query(s.SelectStmt)
	case *pg.Node_InsertStmt:
		return p.insert(s.InsertStmt)
	case *pg.Node_UpdateStmt:
		u := s.UpdateStmt
		return &Update{
			With: p.with(u.WithClause), Table: pgTable(u.Relation), Set: each(u.TargetList, p.assignment),
			From: each(u.FromClause, p.from), Where: p.expr(u.WhereClause), Returning: p.returning(u.ReturningClause),
		}
	case *pg.Node_DeleteStmt:
		d := s.DeleteStmt
		return &Delete{
			With: p.with(d.WithClause), Table: pgTable(d.Relation), From: each(d.UsingClause, p.from),
			Where: p.expr(d.WhereClause), Returning: p.returning(d.ReturningClause),
		}
	case *pg.Node_MergeStmt:
		m := s.MergeStmt
		return &Merge{
			With: p.with(m.WithClause), Table: pgTable(m.Relation), Source: p.from(m.SourceRelation),
			On: p.expr(m.JoinCondition), Arms: each(m.MergeWhenClauses, p.mergeArm), Returning: p.returning(m.ReturningClause),
		}
	case *pg.Node_VariableSetStmt:
		return p.set(s.VariableSetStmt)
	case *pg.Node_TruncateStmt:
		return &Truncate{Tables: each(s.TruncateStmt.Relations, func(n *pg.Node) *Table { return pgTable(n.GetRangeVar()) })}
	case *pg.Node_DeclareCursorStmt:
		return p.body(s.DeclareCursorStmt.Query)
	case *pg.Node_CopyStmt:
		return p.copy(s.CopyStmt)
	case *pg.Node_CallStmt:
		return callStatement(p.call(s.CallStmt.Funccall))
	case *pg.Node_ReturnStmt:
		return &Select{Targets: []Target{{Expr: p.expr(s.ReturnStmt.Returnval)}}}
	}
	return p.definition(n)
}

var pgSetOps = map[pg.SetOperation]string{
	pg.SetOperation_SETOP_UNION: "union", pg.SetOperation_SETOP_INTERSECT: "intersect", pg.SetOperation_SETOP_EXCEPT: "except",
}

func (p *postgres) query(s *pg.SelectStmt) *Select {
	if s == nil {
		return nil
	}
	defer func(outer windows) { p.windows = outer }(p.windows)
	p.windows = windows{}
	for _, n := range s.WindowClause {
		def := n.GetWindowDef()
		p.windows[lower(def.Name)] = *p.window(def.Refname, def)
	}
	q := &Select{
		With: p.with(s.WithClause), SetOp: pgSetOps[s.Op], All: s.All, Left: p.query(s.Larg), Right: p.query(s.Rarg),
		Values:   each(s.ValuesLists, func(row *pg.Node) []Expr { return p.exprs(row.GetList().GetItems()) }),
		Distinct: len(s.DistinctClause) > 0, Targets: each(s.TargetList, p.target), From: each(s.FromClause, p.from),
		Where: p.expr(s.WhereClause), GroupBy: p.exprs(s.GroupClause), Having: p.expr(s.HavingClause),
		OrderBy: each(s.SortClause, p.order), Limit: p.expr(s.LimitCount), Offset: p.expr(s.LimitOffset),
		Locking: len(s.LockingClause) > 0,
	}
	// Plain DISTINCT is a list of one empty node.
	if q.Distinct && s.DistinctClause[0].GetNode() != nil {
		q.DistinctOn = p.exprs(s.DistinctClause)
	}
	return q
}

func (p *postgres) with(w *pg.WithClause) *With {
	if w == nil {
		return nil
	}
	return &With{Recursive: w.Recursive, CTEs: each(w.Ctes, func(n *pg.Node) CTE {
		c := n.GetCommonTableExpr()
		return CTE{Name: lower(c.Ctename), Columns: pgWords(c.Aliascolnames), Body: p.body(c.Ctequery)}
	})}
}

func (p *postgres) target(n *pg.Node) Target {
	t := n.GetResTarget()
	return Target{Expr: p.expr(t.Val), Alias: lower(t.Name)}
}

func (p *postgres) returning(r *pg.ReturningClause) []Target { return each(r.GetExprs(), p.target) }

func (p *postgres) order(n *pg.Node) Order {
	s := n.GetSortBy()
	return Order{Expr: p.expr(s.Node), Desc: s.SortbyDir == pg.SortByDir_SORTBY_DESC}
}

var pgJoins = map[pg.JoinType]JoinKind{
	pg.JoinType_JOIN_INNER: InnerJoin, pg.JoinType_JOIN_LEFT: LeftJoin,
	pg.JoinType_JOIN_RIGHT: RightJoin, pg.JoinType_JOIN_FULL: FullJoin,
}

func (p *postgres) from(n *pg.Node) Source {
	switch s := n.Node.(type) {
	case *pg.Node_RangeVar:
		return pgTable(s.RangeVar)
	case *pg.Node_RangeTableSample:
		return p.from(s.RangeTableSample.Relation)
	case *pg.Node_RangeSubselect:
		alias, columns := pgAlias(s.RangeSubselect.Alias)
		query := p.query(s.RangeSubselect.Subquery.GetSelectStmt())
		return &Derived{Select: query, Lateral: s.RangeSubselect.Lateral, Alias: alias, Columns: columns}
	case *pg.Node_RangeFunction:
		f := s.RangeFunction
		alias, columns := pgAlias(f.Alias)
		for _, def := range f.Coldeflist {
			columns = append(columns, lower(def.GetColumnDef().Colname))
		}
		calls := each(f.Functions, func(n *pg.Node) Expr { return p.expr(n.GetList().Items[0]) })
		return &TableFunc{Calls: calls, Alias: alias, Columns: columns}
	case *pg.Node_JoinExpr:
		j := s.JoinExpr
		return joined(&Join{
			Kind: pgJoins[j.Jointype], Left: p.from(j.Larg), Right: p.from(j.Rarg), On: p.expr(j.Quals),
			Using: pgWords(j.UsingClause), Natural: j.IsNatural, Alias: lower(j.Alias.GetAliasname()),
		})
	}
	alias, columns := pgAlias(n.GetJsonTable().GetAlias())
	if xml := n.GetRangeTableFunc(); xml != nil {
		alias, columns = pgAlias(xml.Alias)
	}
	return &TableFunc{Calls: []Expr{p.unknown(n)}, Alias: alias, Columns: columns}
}

func (p *postgres) insert(s *pg.InsertStmt) *Insert {
	insert := &Insert{
		With: p.with(s.WithClause), Table: pgTable(s.Relation), Select: p.query(s.SelectStmt.GetSelectStmt()),
		Columns:   each(s.Cols, func(n *pg.Node) string { return lower(n.GetResTarget().Name) }),
		Returning: p.returning(s.ReturningClause),
	}
	if c := s.OnConflictClause; c != nil {
		insert.Conflicts = []Conflict{{
			Target: each(c.Infer.GetIndexElems(), p.indexed), TargetWhere: p.expr(c.Infer.GetWhereClause()),
			Constraint: lower(c.Infer.GetConname()), Set: each(c.TargetList, p.assignment), Where: p.expr(c.WhereClause),
		}}
	}
	return insert
}

func (p *postgres) indexed(n *pg.Node) Expr {
	elem := n.GetIndexElem()
	if elem.Expr != nil {
		return p.expr(elem.Expr)
	}
	return newColumn(lower(elem.Name))
}

func (p *postgres) assignment(n *pg.Node) Assignment {
	t := n.GetResTarget()
	if multi := t.Val.GetMultiAssignRef(); multi != nil {
		return Assignment{Column: lower(t.Name), Value: rowItem(p.expr(multi.Source), int(multi.Colno)-1, int(multi.Ncolumns))}
	}
	return Assignment{Column: lower(t.Name), Value: p.expr(t.Val)}
}

var (
	pgMatches = map[pg.MergeMatchKind]MergeMatch{
		pg.MergeMatchKind_MERGE_WHEN_MATCHED:               Matched,
		pg.MergeMatchKind_MERGE_WHEN_NOT_MATCHED_BY_TARGET: NotMatched,
		pg.MergeMatchKind_MERGE_WHEN_NOT_MATCHED_BY_SOURCE: NotMatchedBySource,
	}
	pgActions = map[pg.CmdType]string{
		pg.CmdType_CMD_UPDATE: "update", pg.CmdType_CMD_DELETE: "delete",
		pg.CmdType_CMD_INSERT: "insert", pg.CmdType_CMD_NOTHING: "nothing",
	}
)

func (p *postgres) mergeArm(n *pg.Node) MergeArm {
	w := n.GetMergeWhenClause()
	arm := MergeArm{
		Match: pgMatches[w.MatchKind], Condition: p.expr(w.Condition),
		Action: pgActions[w.CommandType], Set: each(w.TargetList, p.assignment),
	}
	for i, value := range w.Values {
		if i == len(arm.Set) {
			arm.Set = append(arm.Set, Assignment{})
		}
		arm.Set[i].Value = p.expr(value)
	}
	return arm
}

func (p *postgres) set(s *pg.VariableSetStmt) Body {
	switch s.Kind {
	case pg.VariableSetKind_VAR_SET_MULTI: // SET TRANSACTION
		return nil
	case pg.VariableSetKind_VAR_RESET_ALL:
		return &Set{Name: "all"}
	}
	return &Set{Name: lower(s.Name), Local: s.IsLocal, Values: p.exprs(s.Args)}
}

// copy treats COPY TO as the read that it is, and COPY FROM as an insert of unknown rows.
func (p *postgres) copy(s *pg.CopyStmt) Body {
	switch {
	case s.Query != nil:
		return p.body(s.Query)
	case !s.IsFrom:
		return selectAll(pgTable(s.Relation))
	}
	row := each(s.Attlist, func(*pg.Node) Expr { return &Unknown{What: "copied data"} })
	return &Insert{Table: pgTable(s.Relation), Columns: pgWords(s.Attlist), Select: &Select{Values: [][]Expr{row}}}
}

func pgTable(r *pg.RangeVar) *Table {
	table := newTable(pgRelation(r), "")
	table.Alias, table.Columns = pgAlias(r.Alias)
	return table
}

func pgRelation(r *pg.RangeVar) Name { return Name{lower(r.GetSchemaname()), lower(r.GetRelname())} }

func pgAlias(a *pg.Alias) (string, []string) {
	return lower(a.GetAliasname()), pgWords(a.GetColnames())
}

func pgWords(list []*pg.Node) []string {
	return each(list, func(n *pg.Node) string { return lower(n.GetString_().GetSval()) })
}

func pgName(list []*pg.Node) Name { return newName(pgWords(list)) }
