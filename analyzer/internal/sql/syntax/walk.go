package syntax

// Walk calls visit for n and, wherever visit returns true, for the nodes below it, parents first.
// It covers queries, writes and expressions; a schema change has no nodes below it. A nil n is skipped.
func Walk(n Node, visit func(Node) bool) { walker(visit).node(n) }

type walker func(Node) bool

func (w walker) node(n Node) {
	if n == nil || !w(n) {
		return
	}
	switch n := n.(type) {
	case Expr:
		w.belowExpr(n)
	case Source:
		w.belowSource(n)
	case *Select:
		w.belowSelect(n)
	case Body:
		w.belowWrite(n)
	}
}

func (w walker) belowExpr(e Expr) {
	switch e := e.(type) {
	case *Op:
		w.exprs(e.Args...)
	case *Quantified:
		w.exprs(e.Left, e.Right)
	case *Call:
		w.exprs(e.Args...)
		w.orders(e.OrderBy)
		w.node(e.Filter)
		if e.Over != nil {
			w.exprs(e.Over.PartitionBy...)
			w.orders(e.Over.OrderBy)
		}
	case *Cast:
		w.node(e.Expr)
	case *Case:
		w.node(e.Operand)
		for _, when := range e.Whens {
			w.exprs(when.Condition, when.Result)
		}
		w.node(e.Else)
	case *Row:
		w.exprs(e.Items...)
	case *Array:
		w.exprs(e.Items...)
	case *Subquery:
		w.query(e.Select)
	case *Unknown:
		w.exprs(e.Args...)
	}
}

func (w walker) belowSource(s Source) {
	switch s := s.(type) {
	case *Derived:
		w.query(s.Select)
	case *TableFunc:
		w.exprs(s.Calls...)
	case *Join:
		w.sources(s.Left, s.Right)
		w.node(s.On)
	}
}

func (w walker) belowSelect(s *Select) {
	w.with(s.With)
	w.query(s.Left)
	w.query(s.Right)
	for _, row := range s.Values {
		w.exprs(row...)
	}
	w.exprs(s.DistinctOn...)
	w.targets(s.Targets)
	w.sources(s.From...)
	w.node(s.Where)
	w.exprs(s.GroupBy...)
	w.node(s.Having)
	w.orders(s.OrderBy)
	w.exprs(s.Limit, s.Offset)
}

func (w walker) belowWrite(b Body) {
	switch b := b.(type) {
	case *Insert:
		w.with(b.With)
		w.table(b.Table)
		w.query(b.Select)
		for _, c := range b.Conflicts {
			w.exprs(c.Target...)
			w.node(c.TargetWhere)
			w.assignments(c.Set)
			w.node(c.Where)
		}
		w.targets(b.Returning)
	case *Update:
		w.with(b.With)
		w.table(b.Table)
		w.assignments(b.Set)
		w.selection(b.From, b.Where, b.OrderBy, b.Limit)
		w.targets(b.Returning)
	case *Delete:
		w.with(b.With)
		w.table(b.Table)
		w.selection(b.From, b.Where, b.OrderBy, b.Limit)
		w.targets(b.Returning)
	case *Merge:
		w.with(b.With)
		w.table(b.Table)
		w.node(b.Source)
		w.node(b.On)
		for _, arm := range b.Arms {
			w.node(arm.Condition)
			w.assignments(arm.Set)
		}
		w.targets(b.Returning)
	case *Set:
		w.exprs(b.Values...)
	case *Truncate:
		for _, t := range b.Tables {
			w.table(t)
		}
	}
}

func (w walker) selection(from []Source, where Expr, order []Order, limit Expr) {
	w.sources(from...)
	w.node(where)
	w.orders(order)
	w.node(limit)
}

func (w walker) query(s *Select) {
	if s != nil {
		w.node(s)
	}
}

func (w walker) table(t *Table) {
	if t != nil {
		w.node(t)
	}
}

func (w walker) with(with *With) {
	if with != nil {
		for _, cte := range with.CTEs {
			w.node(cte.Body)
		}
	}
}

func (w walker) exprs(list ...Expr) {
	for _, e := range list {
		w.node(e)
	}
}

func (w walker) sources(list ...Source) {
	for _, s := range list {
		w.node(s)
	}
}

func (w walker) targets(list []Target) {
	for _, t := range list {
		w.node(t.Expr)
	}
}

func (w walker) orders(list []Order) {
	for _, o := range list {
		w.node(o.Expr)
	}
}

func (w walker) assignments(list []Assignment) {
	for _, a := range list {
		w.node(a.Value)
	}
}
