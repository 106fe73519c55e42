package lite

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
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

func (p *printer) query(s *syntax.Select) string {
	defer func(outer map[syntax.Name]string) { p.replaced = outer }(p.replaced)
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
		return text + "VALUES " + join(s.Values, func(row []syntax.Expr) string { return "(" + join(row, p.expr) + ")" })
	default:
		text += p.plain(s)
	}
	return text + p.orderBy(s.OrderBy) + p.limit(s.Limit, s.Offset)
}

// side writes one side of a set operation, which SQLite does not let have brackets.
func (p *printer) side(s *syntax.Select, left bool) string {
	if s.With != nil || s.OrderBy != nil || s.Limit != nil || s.Offset != nil || s.SetOp != "" && !left {
		return "SELECT * FROM (" + p.query(s) + ")"
	}
	return p.query(s)
}

func (p *printer) plain(s *syntax.Select) string {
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
	rest := from + p.clause("WHERE", s.Where) + list(" GROUP BY ", groups, p.expr) + p.clause("HAVING", s.Having)
	return text + cmp.Or(join(s.Targets, p.target), "1") + rest
}

// tracked writes something that yields the named columns, and remembers if a stand-in goes into them.
func (p *printer) tracked(write func() string, columns ...string) string {
	known := len(p.gaps)
	text := write()
	for _, column := range columns {
		if len(p.gaps) > known {
			p.unreliable[column] = p.gaps[known]
		}
	}
	return text
}

func (p *printer) target(t syntax.Target) string {
	text := p.tracked(func() string { return p.expr(t.Expr) }, t.OutputName())
	if name := t.OutputName(); name != "" && text != Name(name) {
		return text + " AS " + Name(name)
	}
	return text
}

func (p *printer) orderBy(orders []syntax.Order) string {
	return list(" ORDER BY ", orders, func(o syntax.Order) string {
		if o.Desc {
			return p.expr(o.Expr) + " DESC"
		}
		return p.expr(o.Expr)
	})
}

func (p *printer) limit(limit, offset syntax.Expr) string {
	count := func(e syntax.Expr, otherwise string) string {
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

func (p *printer) with(with *syntax.With) string {
	if with == nil {
		return ""
	}
	if slices.ContainsFunc(with.CTEs, writes) {
		p.stage(with)
		return ""
	}
	return "WITH " + join(with.CTEs, p.cte) + " "
}

func (p *printer) cte(c syntax.CTE) string {
	return Name(c.Name) + bracketed(c.Columns) + " AS (" + p.named(c.Body.(*syntax.Select), c.Columns) + ")"
}

// named writes a query whose columns are given other names.
func (p *printer) named(s *syntax.Select, columns []string) string {
	return p.tracked(func() string { return p.query(s) }, columns...)
}
