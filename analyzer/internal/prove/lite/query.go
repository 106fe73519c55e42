package lite

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/sqltree"
)

// list writes a keyword and its items, or nothing if there are none.
func list[T any](keyword string, items []T, spell func(T) string) string {
	if len(items) == 0 {
		return ""
	}
	return keyword + join(items, spell)
}

func bracketed(names []string) string {
	if len(names) == 0 {
		return ""
	}
	return " (" + Names(names) + ")"
}

func (p *printer) query(s *sqltree.Select) string {
	defer func(outer map[sqltree.Name]string) { p.replaced = outer }(p.replaced)
	p.replaced = maps.Clone(p.replaced)
	text := p.with(s.With)
	switch {
	case s.SetOp != "":
		operator := strings.ToUpper(s.SetOp)
		if s.All && s.SetOp == "union" {
			operator += " ALL"
		}
		text += p.side(s.Left, true) + " " + operator + " " + p.side(s.Right, false)
	case s.Values != nil:
		return text + "VALUES " + join(s.Values, func(row []sqltree.Expr) string { return "(" + join(row, p.expr) + ")" })
	default:
		text += p.plain(s)
	}
	return text + p.orderBy(s.OrderBy) + p.limit(s.Limit, s.Offset)
}

// side writes one side of a set operation, which SQLite does not let have brackets.
func (p *printer) side(s *sqltree.Select, left bool) string {
	if s.With != nil || s.OrderBy != nil || s.Limit != nil || s.Offset != nil || s.SetOp != "" && !left {
		return "SELECT * FROM (" + p.query(s) + ")"
	}
	return p.query(s)
}

func (p *printer) plain(s *sqltree.Select) string {
	// FROM comes first, since it can rename the columns that the rest uses.
	from := list(" FROM ", s.From, p.source)
	text := "SELECT "
	if s.Distinct && s.DistinctOn == nil {
		text += "DISTINCT "
	}
	groups := s.GroupBy
	if s.DistinctOn != nil && groups == nil {
		p.note("DISTINCT ON keeps any one row of each group")
		groups = s.DistinctOn
	}
	return text + cmp.Or(join(s.Targets, p.target), "1") + from + p.clause("WHERE", s.Where) + list(" GROUP BY ", groups, p.expr) + p.clause("HAVING", s.Having)
}

// OutputName returns the name of a result column, or "" if it has none.
func OutputName(t sqltree.Target) string {
	if t.Alias != "" {
		return t.Alias
	}
	switch e := t.Expr.(type) {
	case *sqltree.Column:
		return e.Name
	case *sqltree.Call:
		return e.Name
	case *sqltree.Cast:
		return OutputName(sqltree.Target{Expr: e.Expr})
	case *sqltree.Subquery:
		if e.Kind == sqltree.Scalar && len(e.Select.Targets) == 1 {
			return OutputName(e.Select.Targets[0])
		}
		return string(e.Kind)
	}
	return ""
}

func (p *printer) target(t sqltree.Target) string {
	text := p.expr(t.Expr)
	if name := OutputName(t); name != "" && text != Name(name) {
		return text + " AS " + Name(name)
	}
	return text
}

func (p *printer) orderBy(orders []sqltree.Order) string {
	return list(" ORDER BY ", orders, func(o sqltree.Order) string {
		if o.Desc {
			return p.expr(o.Expr) + " DESC"
		}
		return p.expr(o.Expr)
	})
}

func (p *printer) limit(limit, offset sqltree.Expr) string {
	count := func(e sqltree.Expr, otherwise string) string {
		known := len(p.gaps)
		switch text := p.expr(e); {
		case e == nil || len(p.gaps) > known || text == "NULL":
			return otherwise
		case strings.HasSuffix(text, ")"):
			return "coalesce(" + text + ", " + otherwise + ")"
		default:
			return text
		}
	}
	switch {
	case offset != nil:
		return " LIMIT " + count(limit, "-1") + " OFFSET " + count(offset, "0")
	case limit != nil:
		return " LIMIT " + count(limit, "-1")
	}
	return ""
}

func (p *printer) with(with *sqltree.With) string {
	if with == nil {
		return ""
	}
	if slices.ContainsFunc(with.CTEs, writes) {
		p.stage(with)
		return ""
	}
	return "WITH " + join(with.CTEs, p.cte) + " "
}

func (p *printer) cte(c sqltree.CTE) string {
	return Name(c.Name) + bracketed(c.Columns) + " AS (" + p.query(c.Body.(*sqltree.Select)) + ")"
}

func (p *printer) source(source sqltree.Source) string {
	switch s := source.(type) {
	case *sqltree.Table:
		if staged, ok := p.staged[s.Name]; ok && s.Schema == "" {
			return staged + " AS " + Name(s.Label())
		}
		return p.table(s)
	case *sqltree.Derived:
		if s.Lateral {
			return p.lateral(s)
		}
		return renamed(p.query(s.Select), s.Columns) + alias(s.Alias)
	case *sqltree.TableFunc:
		return p.tableFunc(s)
	case *sqltree.Join:
		return p.joined(s)
	}
	return p.fail("an item of FROM is not understood")
}

func alias(name string) string {
	if name == "" {
		return ""
	}
	return " AS " + Name(name)
}

// renamed brackets a query, and gives its columns names if there are any.
func renamed(query string, columns []string) string {
	if len(columns) == 0 {
		return "(" + query + ")"
	}
	return "(WITH renamed" + bracketed(columns) + " AS (" + query + ") SELECT * FROM renamed)"
}

func (p *printer) table(t *sqltree.Table) string {
	if t.Hole {
		return p.fail("the name of a table is only known at run time")
	}
	name := p.tableName(t)
	if t.Label() == name {
		return Name(name)
	}
	return Name(name) + alias(t.Label())
}

func (p *printer) tableName(t *sqltree.Table) string {
	if known := p.schema.Lookup(t.Schema, t.Name); known != nil {
		return known.Name
	}
	return t.Name
}

func (p *printer) joined(j *sqltree.Join) string {
	text := p.source(j.Left)
	if j.Natural {
		text += " NATURAL"
	}
	if j.Kind != sqltree.InnerJoin && j.Kind != sqltree.CrossJoin {
		text += " " + strings.ToUpper(string(j.Kind))
	}
	right := p.source(j.Right)
	if _, nested := j.Right.(*sqltree.Join); nested {
		right = "(" + right + ")"
	}
	if text += " JOIN " + right + p.clause("ON", j.On); len(j.Using) > 0 {
		text += " USING" + bracketed(j.Using)
	}
	if j.Alias != "" {
		return "(" + text + ")" + alias(j.Alias)
	}
	return text
}

// lateral packs the rows into JSON, since only a table-valued function sees the items before it.
func (p *printer) lateral(d *sqltree.Derived) string {
	first := d.Select
	for first.Left != nil {
		first = first.Left
	}
	names := each(first.Targets, OutputName)
	if first.Values != nil {
		names = make([]string, len(first.Values[0]))
	}
	copy(names, d.Columns)
	slots := make([]string, len(names))
	for i := range names {
		if first.Values == nil && isStar(first.Targets[i]) {
			return p.fail("a LATERAL subquery selects *")
		}
		slots[i] = fmt.Sprint("c", i)
	}
	rows := "(WITH packed" + bracketed(slots) + " AS (" + p.query(d.Select) + ") SELECT json_group_array(json_array(" + Names(slots) + ")) FROM packed)"
	for i, name := range names {
		p.replace(d.Alias, name, fmt.Sprintf("json_extract(%s.value, '$[%d]')", Name(d.Alias), i))
	}
	return "json_each(" + rows + ")" + alias(d.Alias)
}

func isStar(t sqltree.Target) bool {
	_, star := t.Expr.(*sqltree.Star)
	return star
}

// replace makes a column of a source stand for other text, by its bare name too if no table has that.
func (p *printer) replace(label, column, text string) {
	p.replaced[sqltree.Name{Schema: label, Name: column}] = text
	if _, taken := p.kinds[column]; !taken {
		p.replaced[sqltree.Name{Name: column}] = text
	}
}

// Unnested returns the lists whose items are the rows of a function in FROM, and the name of each column.
func Unnested(f *sqltree.TableFunc) (lists []sqltree.Expr, columns []string) {
	for _, e := range f.Calls {
		call, ok := e.(*sqltree.Call)
		if !ok || call.Name != "unnest" && call.Name != "json_each" && !strings.Contains(call.Name, "_array_elements") || len(call.Args) == 0 {
			return nil, nil
		}
		if lists = append(lists, call.Args...); call.Name == "unnest" {
			columns = append(columns, cmp.Or(f.Alias, call.Name))
		}
	}
	for len(columns) < max(len(lists), len(f.Columns)) {
		columns = append(columns, "value")
	}
	copy(columns, f.Columns)
	return lists, columns
}

func (p *printer) tableFunc(f *sqltree.TableFunc) string {
	lists, columns := Unnested(f)
	label := cmp.Or(f.Alias, "unnest")
	switch {
	case lists == nil:
		name := "a function"
		if call, ok := f.Calls[0].(*sqltree.Call); ok {
			name = call.Name + "()"
		}
		return p.fail("SQLite has nothing like %s in FROM", name)
	case len(lists) == 1 && usesColumn(lists[0]):
		text := "json_each(" + p.expr(lists[0]) + ")" + alias(label)
		p.replace(label, label, Name(label)+".value")
		p.replace(label, columns[0], Name(label)+".value")
		if len(columns) > 1 {
			p.replace(label, columns[1], "("+Name(label)+".key + 1)")
		}
		return text
	}
	values := []string{"value"}
	for _, other := range lists[1:] {
		values = append(values, p.operand(other)+" ->> key")
	}
	// A column past the lists is that of WITH ORDINALITY.
	if len(columns) > len(lists) {
		values = append(values, "key + 1")
	}
	return renamed("SELECT "+strings.Join(values, ", ")+" FROM json_each("+p.expr(lists[0])+")", columns) + alias(label)
}

func usesColumn(e sqltree.Expr) (uses bool) {
	sqltree.Walk(e, func(n sqltree.Node) bool {
		_, column := n.(*sqltree.Column)
		uses = uses || column
		return !uses
	})
	return uses
}
