package syntax

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	my "github.com/sqlc-dev/marino/ast"
	myparser "github.com/sqlc-dev/marino/parser"
)

// mysql lowers one statement of MySQL's syntax tree.
type mysql struct {
	source  rewritten
	windows windows
	// proposed is set inside ON DUPLICATE KEY to the statement whose row alias is in scope.
	proposed *my.InsertStmt
}

var mysqlParsers = sync.Pool{New: func() any {
	p := myparser.New()
	p.SetMariaDB(true)
	return p
}}

func parseMySQL(source rewritten) (Body, error) {
	m := mysql{source: source}
	text, returning := cutReturning(source.text)
	statement, err := parseMySQLText(text)
	if err != nil {
		return m.respelled(text, err)
	}
	body := m.body(statement)
	if returning == "" {
		return body, nil
	}
	if statement, err = parseMySQLText(returning); err != nil {
		return nil, err
	}
	targets := m.query(statement).Targets
	switch body := body.(type) {
	case *Insert:
		body.Returning = targets
	case *Update:
		body.Returning = targets
	case *Delete:
		body.Returning = targets
	}
	return body, nil
}

// respelled lowers the first other spelling of text that parses. Failing that, it returns the refusal
// that got furthest.
func (m *mysql) respelled(text string, refusal error) (Body, error) {
	// A placeholder is known by its offset, which respelling would move.
	if len(m.source.params) > 0 {
		return nil, refusal
	}
	for _, spelling := range mysqlSpellings(text) {
		statement, err := parseMySQLText(spelling)
		if err == nil {
			return m.body(statement), nil
		}
		if lineOf(err) > lineOf(refusal) {
			refusal = err
		}
	}
	return nil, refusal
}

func lineOf(err error) int {
	if syntax, ok := errors.AsType[*Error](err); ok {
		return syntax.Line
	}
	return 0
}

// cutReturning takes MariaDB's RETURNING, which the parser lacks, off a write. It comes back
// as a SELECT in which each placeholder has its old offset.
func cutReturning(text string) (write, returning string) {
	if !strings.Contains(lower(text), "returning") {
		return text, ""
	}
	tokens := Tokens(text, MySQL)
	at := Find(tokens, "returning")
	if at == len(tokens) || !tokens[0].Is("insert", "replace", "update", "delete") {
		return text, ""
	}
	end := tokens[at].End()
	return text[:tokens[at].Offset], "SELECT" + strings.Repeat(" ", end-len("SELECT")) + text[end:]
}

var mysqlSyntaxError = regexp.MustCompile(`line (\d+) column \d+ near "((?s:.*))"`)

func parseMySQLText(text string) (my.StmtNode, error) {
	p := mysqlParsers.Get().(*myparser.Parser)
	statement, err := p.ParseOneStmt(text, "", "")
	mysqlParsers.Put(p)
	if err == nil {
		return statement, nil
	}
	if match := mysqlSyntaxError.FindStringSubmatch(err.Error()); match != nil {
		line, _ := strconv.Atoi(match[1])
		near, _, _ := strings.Cut(strings.TrimSpace(match[2]), "\n")
		return nil, &Error{Line: line, Message: fmt.Sprintf("syntax error near %.40q", near), Truncated: near == ""}
	}
	return nil, err
}

// body returns nil for a statement that is not modelled.
func (m *mysql) body(statement my.StmtNode) Body {
	switch s := statement.(type) {
	case *my.SelectStmt, *my.SetOprStmt:
		return m.query(s)
	case *my.InsertStmt:
		return m.insert(s)
	case *my.UpdateStmt:
		u := &Update{With: m.with(s.With), Set: each(s.List, m.assignment), Where: m.expr(s.Where), OrderBy: m.orders(s.Order)}
		u.Table, u.From = m.written(s.TableRefs)
		u.Limit, _ = m.limit(s.Limit)
		return u
	case *my.DeleteStmt:
		d := &Delete{With: m.with(s.With), Where: m.expr(s.Where), OrderBy: m.orders(s.Order)}
		if d.Table, d.From = m.written(s.TableRefs); d.Table == nil && s.Tables != nil {
			d.Targets = each(s.Tables.Tables, func(t *my.TableName) string { return t.Name.L })
		}
		d.Limit, _ = m.limit(s.Limit)
		return d
	case *my.TruncateTableStmt:
		return &Truncate{Tables: []*Table{newTable(myName(s.Table), "")}}
	case *my.CallStmt:
		return callStatement(m.expr(s.Procedure))
	case *my.SetStmt:
		if v := s.Variables[0]; len(s.Variables) == 1 && v.Value != nil {
			name := lower(v.Name)
			if !v.IsSystem {
				name = "@" + name
			}
			return &Set{Name: name, Values: []Expr{m.expr(v.Value)}}
		}
	}
	return m.definition(statement)
}

// written returns the one table of a write, or else all its sources.
func (m *mysql) written(refs *my.TableRefsClause) (*Table, []Source) {
	source := m.from(refs.TableRefs)
	if table, ok := source.(*Table); ok {
		return table, nil
	}
	return nil, []Source{source}
}

func (m *mysql) query(n my.Node) *Select {
	switch s := n.(type) {
	case *my.SelectStmt:
		return m.plainQuery(s)
	case *my.SetOprStmt:
		return m.wrap(m.query(s.SelectList), s.With, s.OrderBy, s.Limit)
	case *my.SetOprSelectList:
		return m.wrap(m.compound(s.Selects), s.With, s.OrderBy, s.Limit)
	case *my.SubqueryExpr:
		return m.query(s.Query)
	}
	return nil
}

// wrap adds the clauses written around a query. Where it has its own, it becomes a subquery.
func (m *mysql) wrap(q *Select, with *my.WithClause, order *my.OrderByClause, limit *my.Limit) *Select {
	if with != nil && q.With != nil || (order != nil || limit != nil) && q.Limit != nil {
		q = selectAll(&Derived{Select: q})
	}
	if with != nil {
		q.With = m.with(with)
	}
	if order != nil {
		q.OrderBy = m.orders(order)
	}
	if limit != nil {
		q.Limit, q.Offset = m.limit(limit)
	}
	return q
}

// compound builds a tree from the parser's flat list. INTERSECT binds tighter than the others.
func (m *mysql) compound(parts []my.Node) *Select {
	tree := m.query(parts[0])
	var loosest *Select
	for _, part := range parts[1:] {
		name, all := strings.CutSuffix(lower(operatorBefore(part).String()), " all")
		op := &Select{SetOp: name, All: all, Left: tree, Right: m.query(part)}
		switch {
		case name != "intersect":
			tree, loosest = op, op
		case loosest != nil:
			op.Left, loosest.Right = loosest.Right, op
		default:
			tree = op
		}
	}
	return tree
}

func operatorBefore(part my.Node) *my.SetOprType {
	if s, ok := part.(*my.SelectStmt); ok {
		return s.AfterSetOperator
	}
	return part.(*my.SetOprSelectList).AfterSetOperator
}

func (m *mysql) plainQuery(s *my.SelectStmt) *Select {
	defer func(outer windows) { m.windows = outer }(m.windows)
	m.windows = windows{}
	for i := range s.WindowSpecs {
		spec := &s.WindowSpecs[i]
		m.windows[spec.Name.L] = *m.window(spec.Ref.L, spec)
	}
	q := &Select{
		With: m.with(s.With), Distinct: s.Distinct, Where: m.expr(s.Where), OrderBy: m.orders(s.OrderBy),
		Values:  each(s.Lists, func(row *my.RowExpr) []Expr { return m.exprs(row.Values) }),
		Locking: s.LockInfo != nil && s.LockInfo.LockType != my.SelectLockNone,
	}
	q.Limit, q.Offset = m.limit(s.Limit)
	if s.Fields != nil && q.Values == nil {
		q.Targets = each(s.Fields.Fields, m.target)
	}
	if s.From != nil {
		q.From = []Source{m.from(s.From.TableRefs)}
	}
	if s.GroupBy != nil {
		q.GroupBy = each(s.GroupBy.Items, m.byItem)
	}
	if s.Having != nil {
		q.Having = m.expr(s.Having.Expr)
	}
	return q
}

func (m *mysql) target(f *my.SelectField) Target {
	if f.WildCard != nil {
		return Target{Expr: &Star{Table: f.WildCard.Table.L}}
	}
	return Target{Expr: m.expr(f.Expr), Alias: f.AsName.L}
}

func (m *mysql) with(w *my.WithClause) *With {
	if w == nil {
		return nil
	}
	return &With{Recursive: w.IsRecursive, CTEs: each(w.CTEs, func(c *my.CommonTableExpression) CTE {
		return CTE{Name: c.Name.L, Columns: myWords(c.ColNameList), Body: m.query(c.Query)}
	})}
}

func (m *mysql) byItem(item *my.ByItem) Expr { return m.expr(item.Expr) }

func (m *mysql) orders(by *my.OrderByClause) []Order {
	if by == nil {
		return nil
	}
	return each(by.Items, func(item *my.ByItem) Order { return Order{m.byItem(item), item.Desc} })
}

func (m *mysql) limit(limit *my.Limit) (count, offset Expr) {
	if limit == nil {
		return nil, nil
	}
	return m.expr(limit.Count), m.expr(limit.Offset)
}

var myJoins = map[my.JoinType]JoinKind{0: InnerJoin, my.CrossJoin: InnerJoin, my.LeftJoin: LeftJoin, my.RightJoin: RightJoin}

func (m *mysql) from(n my.ResultSetNode) Source {
	switch s := n.(type) {
	case *my.Join:
		if s.Right == nil {
			return m.from(s.Left)
		}
		j := &Join{Kind: myJoins[s.Tp], Left: m.from(s.Left), Right: m.from(s.Right), Using: each(s.Using, myColumn), Natural: s.NaturalJoin}
		if s.On != nil {
			j.On = m.expr(s.On.Expr)
		}
		return joined(j)
	case *my.TableSource:
		return m.item(s)
	}
	return m.item(&my.TableSource{Source: n})
}

func (m *mysql) item(s *my.TableSource) Source {
	switch inner := s.Source.(type) {
	case *my.TableName:
		return newTable(myName(inner), s.AsName.L)
	case *my.Join:
		return m.from(inner)
	case *my.JSONTableExpr:
		call := &Unknown{What: "JSON_TABLE", Args: []Expr{m.expr(inner.Doc)}}
		return &TableFunc{Calls: []Expr{call}, Alias: s.AsName.L}
	}
	return &Derived{Select: m.query(s.Source), Lateral: s.Lateral, Alias: s.AsName.L, Columns: myWords(s.ColumnNames)}
}

func (m *mysql) insert(s *my.InsertStmt) *Insert {
	insert := &Insert{Columns: each(s.Columns, myColumn), Replace: s.IsReplace, Select: m.query(s.Select)}
	insert.Table, _ = m.written(s.Table)
	if len(s.Lists) > 0 && len(s.Lists[0]) > 0 {
		insert.Select = &Select{Values: each(s.Lists, m.exprs)}
	}
	if s.IgnoreErr || len(s.OnDuplicate) > 0 {
		m.proposed = s
		insert.Conflicts = []Conflict{{Set: each(s.OnDuplicate, m.assignment)}}
		m.proposed = nil
	}
	return insert
}

// column resolves the aliases of INSERT ... AS new(a, b) to the table "excluded".
func (m *mysql) column(c *my.ColumnName) Expr {
	s := m.proposed
	if s == nil || s.RowAlias == nil || c.Table.L != "" && c.Table.L != s.RowAlias.L {
		return newColumn(c.Schema.L, c.Table.L, c.Name.L)
	}
	if i := slices.IndexFunc(s.ColumnAliases, func(a *my.CIStr) bool { return a.L == c.Name.L }); 0 <= i && i < len(s.Columns) {
		return newColumn("excluded", myColumn(s.Columns[i]))
	}
	if c.Table.L == "" {
		return newColumn(c.Name.L)
	}
	return newColumn("excluded", c.Name.L)
}

func (m *mysql) assignment(a *my.Assignment) Assignment {
	return Assignment{Table: a.Column.Table.L, Column: myColumn(a.Column), Value: m.expr(a.Expr)}
}

func myName(t *my.TableName) Name { return Name{t.Schema.L, t.Name.L} }

func myColumn(c *my.ColumnName) string { return c.Name.L }

func myWords(list []my.CIStr) []string { return each(list, func(s my.CIStr) string { return s.L }) }
