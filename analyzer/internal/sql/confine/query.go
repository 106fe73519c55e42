package confine

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

func (j *judge) query(q *syntax.Select, outer *scope) *relation {
	outer = j.with(q.With, outer)
	var result *relation
	switch {
	case q.SetOp == "union":
		result = j.union(q, outer)
	case q.SetOp != "":
		result = j.compare(q, outer)
	case q.Values != nil:
		result = j.values(q.Values, outer)
	default:
		result = j.selection(q, outer)
	}
	j.evalAll([]syntax.Expr{q.Limit, q.Offset}, outer)
	result.always = result.always && q.Offset == nil
	return result
}

// selection reads a plain SELECT.
//
// A window, or a group with a column that is not grouped, mixes rows into one result. A test of that
// result holds for only one of them, so such fields come from a second reading, in shadow.
func (j *judge) selection(q *syntax.Select, outer *scope) *relation {
	result, mixed := j.project(q, outer)
	if j.shadow || !slices.Contains(mixed, true) {
		return result
	}
	defer j.shadowed()()
	twin, _ := j.project(q, outer)
	for i := range min(len(result.fields), len(twin.fields)) {
		if f := &result.fields[i]; mixed[i] {
			f.alts, f.yes, f.no = twin.fields[i].alts, twin.fields[i].yes, twin.fields[i].no
		}
	}
	result.holds = and(result.holds, twin.holds)
	return result
}

func (j *judge) project(q *syntax.Select, outer *scope) (result *relation, mixed []bool) {
	start := len(j.rows)
	sc := outer.with(j.from(nil, q.From, outer))
	sc.holds = and(sc.from.holds, j.filter(q.Where, sc))
	result = j.targets(q.Targets, sc)
	grouped := j.groupedTerms(q, result, sc)
	having := j.filter(q.Having, sc)
	j.evalAll(q.DistinctOn, sc)
	for _, order := range q.OrderBy {
		j.eval(order.Expr, sc)
	}
	aggregates, windows := summarises(q)
	result.holds, result.always = and(sc.holds, having), sc.from.always && q.Where == nil && q.Having == nil
	if q.From == nil {
		for _, f := range result.fields {
			result.holds, result.always = and(result.holds, f.completes), result.always && !f.rowless
		}
	}
	if j.dialect == syntax.Postgres || !namesUngrouped(q.Having, grouped, sc) || !aggregates && q.GroupBy == nil {
		j.constrain(start, having)
	} else {
		result.holds = sc.holds
	}
	j.constrain(start, sc.holds)
	if aggregates && q.GroupBy == nil {
		result.holds, result.always = having, q.Having == nil
	}
	loose := j.dialect != syntax.Postgres && (aggregates || q.GroupBy != nil)
	for _, f := range result.fields {
		mixed = append(mixed, windows || loose && slices.ContainsFunc(f.alts, func(a alt) bool { return !grouped(a.term) }))
	}
	return result, mixed
}

// groupedTerms returns a test for the terms that have one value in each group.
func (j *judge) groupedTerms(q *syntax.Select, result *relation, sc *scope) func(term) bool {
	terms, rows := map[term]bool{}, map[*row]bool{}
	for _, e := range q.GroupBy {
		v := j.eval(e, sc)
		if l, ok := e.(*syntax.Literal); ok {
			if n, err := strconv.Atoi(l.Value); err == nil && n >= 1 && n <= len(result.fields) {
				v = result.fields[n-1].value
			}
		}
		for _, a := range v.alts {
			terms[a.term] = true
			if a.kind == columnTerm && isOwnKey(a.term) {
				rows[a.row] = true
			}
		}
	}
	return func(t term) bool { return t.kind != columnTerm || terms[t] || rows[t.row] }
}

// namesUngrouped reports whether a HAVING clause tests a column that differs within a group.
func namesUngrouped(having syntax.Expr, grouped func(term) bool, sc *scope) bool {
	found := false
	syntax.Walk(having, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Column:
			found = found || slices.ContainsFunc(sc.column(n).alts, func(a alt) bool { return !grouped(a.term) })
		case *syntax.Call:
			return !isAggregate(n)
		case *syntax.Subquery:
			return false
		}
		return true
	})
	return found
}

// summarises reports whether the select list has an aggregate, and whether it has a window that
// shows something of other rows. A rank within a partition does not count.
func summarises(q *syntax.Select) (aggregates, windows bool) {
	visit := func(n syntax.Node) bool {
		if call, ok := n.(*syntax.Call); ok {
			aggregates = aggregates || isAggregate(call)
			ranks := call.Name == "row_number" || strings.HasSuffix(call.Name, "rank")
			windows = windows || call.Over != nil && (!ranks || call.Over.PartitionBy == nil)
		}
		_, nested := n.(*syntax.Subquery)
		return !nested
	}
	for _, t := range q.Targets {
		syntax.Walk(t.Expr, visit)
	}
	syntax.Walk(q.Having, visit)
	return aggregates, windows
}

func (j *judge) targets(targets []syntax.Target, sc *scope) *relation {
	result := &relation{drivers: sc.from.drivers}
	for _, t := range targets {
		switch e := t.Expr.(type) {
		case *syntax.Star:
			from := sc.from
			if e.Table != "" {
				from = sc.relation(e.Table)
			}
			if result.open = result.open || from == nil || from.open; from != nil {
				result.fields = append(result.fields, from.fields...)
			}
		case *syntax.HoleExpr:
			result.open = result.open || !e.Quoted
			result.fields = append(result.fields, field{name: t.Alias})
		default:
			result.fields = append(result.fields, field{t.OutputName(), j.eval(e, sc)})
		}
	}
	return result
}

func (j *judge) values(rows [][]syntax.Expr, sc *scope) *relation {
	var columns [][]value
	for _, items := range rows {
		for i, v := range j.evalAll(items, sc) {
			if i == len(columns) {
				columns = append(columns, nil)
			}
			columns[i] = append(columns[i], v)
		}
	}
	result := &relation{always: true}
	for i, column := range columns {
		v := column[0]
		if len(column) > 1 {
			v = j.several(column)
		}
		result.fields = append(result.fields, field{"column" + strconv.Itoa(i+1), v})
	}
	return result
}

func (j *judge) union(q *syntax.Select, outer *scope) *relation {
	var arms []*relation
	starts := []int{len(j.rows)}
	for _, query := range unionArms(q, nil) {
		arms = append(arms, j.query(query, outer))
		starts = append(starts, len(j.rows))
	}
	result, chosen := unite(arms)
	for i, choice := range chosen {
		constrain(j.rows[starts[i]:starts[i+1]], choice)
	}
	return result
}

// unite gives each field one alternative for each arm, and returns what holds where each arm is chosen.
// Arms exclude each other, so that a test of the result reaches the rows of every arm.
func unite(arms []*relation) (result *relation, chosen []*formula) {
	if len(arms) == 1 {
		return arms[0], []*formula{arms[0].holds}
	}
	result, group := &relation{}, &row{}
	for _, arm := range arms {
		chosen = append(chosen, present(&row{union: group, context: []*formula{arm.holds}}))
		result.fields = append(result.fields, arm.fields[min(len(result.fields), len(arm.fields)):]...)
		result.open, result.always = result.open || arm.open, result.always || arm.always
		result.drivers = append(result.drivers, arm.drivers...)
	}
	for k := range result.fields {
		column := make([]value, len(arms))
		for i, arm := range arms {
			if k < len(arm.fields) {
				column[i] = arm.fields[k].value
			}
			column[i] = column[i].given(chosen[i])
		}
		result.fields[k].value = oneOf(column)
	}
	result.holds = or(chosen...)
	return result, chosen
}

func unionArms(q *syntax.Select, arms []*syntax.Select) []*syntax.Select {
	for _, side := range []*syntax.Select{q.Left, q.Right} {
		if side.SetOp == "union" && side.With == nil {
			arms = unionArms(side, arms)
		} else {
			arms = append(arms, side)
		}
	}
	return arms
}

// compare reads INTERSECT and EXCEPT, whose right side only filters the left.
func (j *judge) compare(q *syntax.Select, outer *scope) *relation {
	start := len(j.rows)
	left := j.query(q.Left, outer)
	middle := len(j.rows)
	right := j.query(q.Right, outer)
	both := and(left.holds, right.holds)
	for i := range min(len(left.fields), len(right.fields)) {
		both = and(both, j.same(left.fields[i].value, right.fields[i].value))
	}
	j.constrain(middle, both)
	if left.always = false; q.SetOp == "intersect" {
		constrain(j.rows[start:middle], both)
		left.holds = both
	}
	return left
}
