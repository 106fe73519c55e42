package confine

import (
	"maps"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax/routine"
)

// steps follows the control flow of the routine that is running, and takes both arms of each branch.
func (j *judge) steps(steps []routine.Step) {
	f := j.frame
	for i := 0; i < len(steps) && f.path != never; i++ {
		switch s := &steps[i]; s.Kind {
		case routine.Run:
			j.runStep(s)
		case routine.Yield:
			j.yield(s)
		case routine.Return:
			f.exits, f.path = append(f.exits, f.progress), never
		case routine.Raise:
			f.path = never
		case routine.Leave:
			f.left, f.path = append(f.left, departure{s.Label, f.progress}), never
		case routine.If:
			j.branch(s)
		case routine.Loop:
			j.loop(s)
		case routine.Block:
			j.steps(s.Then)
			f.progress = merge(append(f.arrivals(s), f.progress)...)
		case routine.Unread:
			j.unreadStep(s)
		}
	}
}

// unreadStep takes a step that cannot be read for one that may check anything.
func (j *judge) unreadStep(s *routine.Step) {
	f := j.frame
	j.leaveUnread(f.fn.Key)
	f.path = and(f.path, unreadable)
	for _, name := range append([]string{routine.Found}, s.Into...) {
		f.set(name, holding(j.unknown()))
	}
}

// arrivals takes the ways that leave for the end of a block or loop.
func (f *frame) arrivals(s *routine.Step) (ways []progress) {
	f.left = slices.DeleteFunc(f.left, func(d departure) bool {
		arrives := d.label != "" && d.label == s.Label || d.label == "" && s.Kind == routine.Loop
		if arrives {
			ways = append(ways, d.progress)
		}
		return arrives
	})
	return ways
}

// statement judges a step's statement where the routine has got to.
func (j *judge) statement(s *routine.Step) *relation {
	f := j.frame
	start, stores := len(j.rows), len(j.stores)
	var using []field
	if s.Using != nil {
		using = j.body(s.Using.Body, f.scope(s.Using, nil)).fields
	}
	inexact := f.inexact
	f.inexact = inexact || s.Inexact
	result := j.body(s.Statement.Body, f.scope(s.Statement, using))
	f.inexact = inexact
	j.demand(start, stores, f.path)
	syntax.Walk(s.Statement.Body, func(n syntax.Node) bool {
		if t, ok := n.(*syntax.Table); ok && t.Hole {
			j.leaveUnread(f.fn.Key)
		}
		return true
	})
	if s.Inexact {
		return j.unreadResult(result.shown()).rows
	}
	// Where errors are passed over, getting past a statement shows nothing.
	result.always = result.always && !f.fn.Body.Resumes
	return result
}

// exclusive returns two formulas of which only one can hold, each with what follows from it.
func exclusive(first, second *formula) (*formula, *formula) {
	group := &row{}
	arm := func(f *formula) *formula {
		if f == never {
			return never
		}
		return present(&row{union: group, context: []*formula{f}})
	}
	return arm(first), arm(second)
}

func (j *judge) runStep(s *routine.Step) {
	f := j.frame
	result := j.statement(s)
	var found *formula
	missing := never
	if result.always || s.Strict {
		f.path = and(f.path, result.holds)
	} else if result.holds != nil || !s.Assignment {
		found, missing = exclusive(result.holds, nil)
	}
	if s.Inexact {
		found, missing = unreadable, unreadable
	}
	if !s.Assignment && missing == never {
		// A built-in function can yield no row either, so neither arm of a test is ruled out.
		f.set(routine.Found, holding(value{}))
	} else if !s.Assignment {
		f.set(routine.Found, holding(value{yes: found, no: missing}))
	}
	if j.findsByKey(s.Statement.Body) {
		missing = never
	}
	j.assign(s.Into, result, found, missing)
}

// findsByKey reports a statement whose one condition is that a row's own key has some value. If it finds
// no row, then that key is nobody's, and it does no harm that tests of the row are NULL.
func (j *judge) findsByKey(body syntax.Body) bool {
	var tables []*ownership.Table
	syntax.Walk(body, func(n syntax.Node) bool {
		if t, ok := n.(*syntax.Table); ok {
			tables = append(tables, j.schema.Lookup(t.Schema, t.Name))
		}
		return true
	})
	var where syntax.Expr
	switch b := body.(type) {
	case *syntax.Select:
		where = b.Where
	case *syntax.Update:
		where = b.Where
	case *syntax.Delete:
		where = b.Where
	}
	op, ok := where.(*syntax.Op)
	return ok && op.Name == syntax.OpEq && slices.ContainsFunc(op.Args, func(e syntax.Expr) bool {
		c, ok := e.(*syntax.Column)
		return ok && slices.ContainsFunc(tables, func(t *ownership.Table) bool {
			return t != nil && isOwnKey(term{kind: columnTerm, row: &row{table: t}, name: c.Name})
		})
	})
}

// assign puts a row in variables.
func (j *judge) assign(names []string, result *relation, found, missing *formula) {
	f, row := j.frame, &relation{fields: slices.Clone(result.fields)}
	for i := range row.fields {
		row.fields[i].value = row.fields[i].given(found)
		row.fields[i].completes, row.fields[i].rowless = nil, false
	}
	for i, name := range names {
		v := &variable{missing: missing}
		switch {
		case len(names) == 1 && len(row.fields) > 1:
			v.value = value{sources: result.shown()}.given(found)
		case i < len(row.fields):
			v.value = row.fields[i].value
		default:
			v.value = j.unreadResult(result.shown()).rows.fields[0].value
		}
		if len(names) == 1 {
			v.record = row
		}
		if old := f.variables[name]; old != nil && j.dialect == syntax.MySQL && missing != never {
			// MySQL leaves a variable as it was.
			v.value, v.missing = oneOf([]value{v.value, old.given(missing)}), and(missing, old.missing)
		}
		f.set(name, v)
		maps.DeleteFunc(f.variables, func(other string, _ *variable) bool { return strings.HasPrefix(other, name+".") })
	}
}

func (j *judge) yield(s *routine.Step) {
	f := j.frame
	if s.Statement == nil {
		f.yields = append(f.yields, f.outputs(f.progress))
		return
	}
	result := *j.statement(s)
	if result.always {
		f.path = and(f.path, result.holds)
	}
	if !s.Assignment {
		f.set(routine.Found, holding(value{yes: result.holds}))
	}
	if v := f.variables[soleName(s.Statement)]; v != nil && v.record != nil && len(v.record.fields) > 1 {
		result.fields = v.record.fields
	}
	if result.holds = and(f.path, result.holds); len(result.fields) > 0 || result.open {
		f.yields = append(f.yields, &result)
	}
}

// soleName returns x for SELECT x.
func soleName(stmt *syntax.Statement) string {
	if q, ok := stmt.Body.(*syntax.Select); ok && q.From == nil && len(q.Targets) == 1 {
		if c, ok := q.Targets[0].Expr.(*syntax.Column); ok && c.Table == "" {
			return c.Name
		}
	}
	return ""
}

func (j *judge) branch(s *routine.Step) {
	f := j.frame
	before := f.progress
	var starts, ends [2]progress
	starts[0].path, starts[1].path = exclusive(j.condition(s))
	for i, arm := range [][]routine.Step{s.Then, s.Else} {
		starts[i] = progress{and(before.path, starts[i].path), before.variables}
		f.progress = starts[i]
		j.steps(arm)
		ends[i] = f.progress
	}
	f.progress = merge(ends[:]...)
	if ends[0].path == starts[0].path && ends[1].path == starts[1].path {
		f.path = before.path
	} else {
		f.path = and(before.path, f.path)
	}
}

// condition returns what holds in each arm of a branch.
func (j *judge) condition(s *routine.Step) (then, otherwise *formula) {
	if s.Statement == nil {
		return nil, nil
	}
	q, ok := s.Statement.Body.(*syntax.Select)
	if !ok || len(q.Targets) != 1 || q.From != nil {
		j.statement(s)
		return unreadable, unreadable
	}
	start := len(j.rows)
	t := j.test(q.Targets[0].Expr, j.frame.scope(s.Statement, nil))
	j.demand(start, len(j.stores), j.frame.path)
	return t.yes, t.notYes
}

// outcome says what holds if a test is true, is false, is false or NULL, and is true or NULL.
type outcome struct{ yes, no, notYes, notNo *formula }

// test reads a condition. One that is NULL for want of a row takes the ELSE arm, so that
// IF role <> 'admin' THEN RAISE lets through someone who has no role.
func (j *judge) test(e syntax.Expr, sc *scope) outcome {
	op, _ := e.(*syntax.Op)
	switch {
	case op != nil && op.Name == syntax.OpNot && len(op.Args) == 1:
		t := j.test(op.Args[0], sc)
		return outcome{t.no, t.yes, t.notNo, t.notYes}
	case op != nil && (op.Name == syntax.OpAnd || op.Name == syntax.OpOr):
		all, some := and, or
		if op.Name == syntax.OpOr {
			all, some = or, and
		}
		t := j.test(op.Args[0], sc)
		for _, arg := range op.Args[1:] {
			u := j.test(arg, sc)
			t = outcome{all(t.yes, u.yes), some(t.no, u.no), some(t.notYes, u.notYes), all(t.notNo, u.notNo)}
		}
		return t
	}
	v, missing := j.eval(e, sc), j.missing(e)
	return outcome{v.yes, v.no, or(v.no, missing), or(v.yes, missing)}
}

// missing returns what holds where an expression is NULL for want of a row.
func (j *judge) missing(e syntax.Expr) *formula {
	var cases []*formula
	syntax.Walk(e, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Op:
			return n.Name != syntax.OpIs
		case *syntax.Call:
			return n.Name != "coalesce" && n.Name != "ifnull"
		case *syntax.Subquery:
			if aggregates, _ := summarises(n.Select); n.Kind == syntax.Scalar && n.Select.From != nil && !aggregates && !j.findsByKey(n.Select) {
				cases = append(cases, trivially)
			}
			return false
		case *syntax.Column:
			for _, name := range []string{n.Table, n.Name} {
				if v := j.frame.variables[name]; v != nil {
					cases = append(cases, v.missing)
					break
				}
			}
		}
		return true
	})
	return or(cases...)
}

// loop judges one round, in which the variables that any round sets may hold anything.
func (j *judge) loop(s *routine.Step) {
	f := j.frame
	before, exits := f.progress, len(f.exits)
	rows := &relation{}
	if s.Statement != nil {
		rows = j.statement(s)
	}
	for inner := range routine.All(s.Then) {
		for _, name := range inner.Into {
			v := j.unknown()
			if old := f.variables[name]; old != nil {
				v.sources = old.sources
			}
			f.set(name, holding(v))
		}
	}
	round, _ := exclusive(rows.holds, nil)
	f.path = and(f.path, round)
	j.assign(s.Into, rows, nil, never)
	entered := f.path
	j.steps(s.Then)
	// A round that can end the routine may be a check of each element of a list.
	checks := len(f.exits) > exits || routine.Has(s.Then, routine.Raise) || f.path != entered && j.callsRaising(s.Then)
	f.progress = merge(append(f.arrivals(s), f.progress, before)...)
	if f.path = before.path; checks {
		f.path = and(f.path, unreadable)
	}
	if s.Statement != nil {
		f.set(routine.Found, holding(value{yes: round}))
	}
}

// callsRaising reports whether the steps call a routine of the schema that can raise an error.
func (j *judge) callsRaising(steps []routine.Step) bool {
	return j.schema.Catalog.StepsCall(steps, func(c *syntax.Call) bool {
		fn := j.schema.Catalog.Function(c.Schema, c.Name)
		return fn != nil && routine.Has(fn.Body.Steps, routine.Raise)
	})
}
