package confine

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// maxRows caps the expansion of CTEs, views, functions and policies, which can double at each level.
const maxRows = 1200

// maxProbes caps, for one statement, the outputs that are tried as a check by solving anew.
const maxProbes = 64

// judge reads one statement into rows and formulas.
type judge struct {
	schema  *ownership.Schema
	dialect syntax.Dialect
	// rows is in order of creation, so those of a subquery or a join's side form a range.
	rows []*row
	// listed holds the rows that the verdict reports.
	listed []*row
	// refs lets a shadow share the Ref of the row that was read from the same text.
	refs   map[use]*Ref
	stores []pendingStore
	// active holds the views, functions and policies that are being expanded.
	active         map[string]bool
	serial, probes int
	// unread and settings are for the Verdict, and flags holds the parameters that a routine takes as booleans.
	unread   []string
	settings []Setting
	flags    []int
	unclear  syntax.Expr
	mode
}

type use struct {
	table  *syntax.Table
	access Access
}

// mode is what changes inside a view, a function or a policy.
type mode struct {
	// shadow rows take part in formulas and are not reported: the text is read for a second time,
	// or is not the statement's own.
	shadow bool
	// definer marks a SECURITY DEFINER function, and inView a view that reads with its owner's
	// rights. Row security applies in neither, unless it is known to bind the owner.
	definer, inView       bool
	definerRole, viewRole string
	// frame is the routine that is running, if any.
	frame *frame
	// inDatabase says that the text is a policy or part of what it guards.
	inDatabase bool
}

func newJudge(s *ownership.Schema, dialect syntax.Dialect) *judge {
	return &judge{schema: s, dialect: dialect, refs: map[use]*Ref{}, active: map[string]bool{}}
}

// Judge works out which rows each table reference of a statement can reach.
func Judge(stmt *syntax.Statement, s *ownership.Schema) *Verdict {
	j := newJudge(s, stmt.Dialect)
	if countSources(stmt.Body) > maxRows {
		return j.giveUp(stmt.Body)
	}
	return j.verdict(j.body(stmt.Body, nil))
}

func countSources(body syntax.Body) int {
	n := 0
	syntax.Walk(body, func(node syntax.Node) bool {
		switch node.(type) {
		case *syntax.Table, *syntax.Derived, *syntax.TableFunc:
			n++
		}
		return true
	})
	return n
}

// giveUp lists the tables of a statement that is too large to judge, each with an unknown filter.
func (j *judge) giveUp(body syntax.Body) *Verdict {
	v := &Verdict{OpenEnded: true, TooLarge: true}
	syntax.Walk(body, func(node syntax.Node) bool {
		if t, ok := node.(*syntax.Table); ok {
			v.Refs = append(v.Refs, j.newRow(t, Read).ref)
		}
		return true
	})
	return v
}

func (j *judge) body(body syntax.Body, outer *scope) *relation {
	switch b := body.(type) {
	case *syntax.Select:
		return j.query(b, outer)
	case *syntax.Insert:
		return j.insert(b, outer)
	case *syntax.Update:
		return j.update(b, outer)
	case *syntax.Delete:
		return j.delete(b, outer)
	case *syntax.Merge:
		return j.merge(b, outer)
	case *syntax.Set:
		j.recordSettings(b, value{})
	case *syntax.Truncate:
		for _, t := range b.Tables {
			j.newRow(t, Delete).ref.Truncates = true
		}
	}
	return &relation{}
}

// switchTo changes the mode until the result is called.
func (j *judge) switchTo(m mode) (restore func()) {
	before := j.mode
	j.mode = m
	return func() { j.mode = before }
}

func (j *judge) shadowed() (restore func()) {
	m := j.mode
	m.shadow = true
	return j.switchTo(m)
}

func (j *judge) newRow(t *syntax.Table, access Access) *row {
	table := j.schema.Referred(t)
	ref := j.refs[use{t, access}]
	if ref == nil || !j.shadow && ref.listed {
		ref = &Ref{Table: table, Alias: t.Alias, Access: access, Filter: &RowFilter{Op: Unknown}}
		j.refs[use{t, access}] = ref
	}
	r := &row{table: table, ref: ref}
	j.rows = append(j.rows, r)
	if j.frame != nil {
		ref.Routine, r.inexact = j.frame.fn.Key, j.frame.inexact
	}
	if !j.shadow {
		ref.listed = true
		j.listed = append(j.listed, r)
	}
	return r
}

// constrain says that the formula holds for the rows from the given index on.
func (j *judge) constrain(start int, f *formula) { constrain(j.rows[start:], f) }

func constrain(rows []*row, f *formula) {
	for _, r := range rows {
		if f != nil && !r.sealed {
			r.context = append(r.context, f)
		}
	}
}

func (j *judge) verdict(result *relation) *Verdict {
	v := &Verdict{OpenEnded: result.open, AlwaysRow: result.always, TooLarge: len(j.rows) > maxRows, Unread: j.unread, Settings: j.settings, Unclear: j.unclear, schema: j.schema}
	var none *facts
	known := none.assume(result.holds)
	v.Matched = j.matched(known)
	for _, f := range result.fields {
		output := Output{Name: f.name, Sources: f.sources, Plain: f.plain, Matched: v.Matched}
		if f.yes != nil {
			output.Matched = j.matched(known.assume(f.yes))
		}
		v.Outputs = append(v.Outputs, output)
	}
	expose(result.shown())
	given := map[*row]*facts{}
	for _, r := range j.listed {
		f := none.assume(present(r), r.shown)
		var s *search
		if r.ref.Filter, s = filterOf(f, r); r.inexact {
			r.ref.Filter = unreadable.filter
		}
		given[r], r.ref.ByKey = f, isByKey(f, r)
		r.ref.OneRow = isOneRow(f, r) && (r.ref.Routine == "" || r.ref.Access == Read)
		if r.table.Owned() && (r.ref.Exposed || r.ref.Access != Read || known.has(r)) {
			r.ref.Checks = j.checks(s, r, result.fields)
		}
		v.Refs = append(v.Refs, r.ref)
	}
	v.findChoosers()
	j.finishStores()
	j.narrow(v.Outputs, result.fields, known)
	j.addSwitches(given)
	return v
}

func (v *Verdict) findChoosers() {
	if len(v.Outputs) == 0 || slices.ContainsFunc(v.Refs, func(r *Ref) bool { return r.Access != Read || r.Exposed && r.Table.Owned() }) ||
		!slices.ContainsFunc(v.Refs, func(r *Ref) bool { return r.Exposed }) {
		return
	}
	for _, r := range v.Matched {
		if r.Table.Owned() && r.ByKey {
			v.Choosers = append(v.Choosers, Source{Ref: r})
		}
	}
	expose(v.Choosers)
}

func (j *judge) matched(f *facts) []*Ref {
	var refs []*Ref
	for _, r := range j.listed {
		matches := func(other *row) bool { return other.ref == r.ref && f.has(other) }
		if r.ref.Access != Insert && (f.has(r) || len(j.rows) > len(j.listed) && slices.ContainsFunc(j.rows, matches)) {
			refs = append(refs, r.ref)
		}
	}
	return refs
}

func expose(sources []Source) {
	for _, s := range sources {
		s.Ref.Exposed = true
	}
}

func isByKey(f *facts, r *row) bool {
	return slices.ContainsFunc(f.columns(r), func(column term) bool {
		parent := r.table.Reference(column.name)
		named := column.name == "id" || parent != nil && parent.Owned()
		return named && column.role() != ownership.Owner && slices.ContainsFunc(f.class(column), func(t term) bool { return t.kind == paramTerm })
	})
}

func isOneRow(f *facts, r *row) bool {
	single := func(column string) bool {
		return slices.ContainsFunc(f.class(term{kind: columnTerm, row: r, name: column}), func(t term) bool {
			return t.kind != columnTerm && !t.many
		})
	}
	for _, column := range f.columns(r) {
		if isOwnKey(column) && single(column.name) {
			return true
		}
	}
	keys := r.table.Uniques
	if len(keys) == 0 {
		keys = [][]string{{"id"}}
	}
	return slices.ContainsFunc(keys, func(key []string) bool {
		return !slices.ContainsFunc(key, func(column string) bool { return !single(column) })
	})
}

// checks returns the outputs that confine the row once they are known to be the caller's.
func (j *judge) checks(s *search, r *row, fields []field) []int {
	const probe = NoParam - 1
	var indexes []int
	for i, f := range fields {
		if !slices.ContainsFunc(f.alts, func(a alt) bool { return a.role() != ownership.None }) {
			continue
		}
		// Of a UNION's alternatives, only that of the row's own arm counts.
		possible := slices.DeleteFunc(slices.Clone(f.alts), func(a alt) bool { return a.when != nil && s.facts.assume(a.when).impossible })
		confines := !slices.ContainsFunc(possible, func(a alt) bool { return !s.achieves(a.term) })
		if !confines && slices.ContainsFunc(possible, func(a alt) bool { return !s.facts.has(a.row) }) && j.probes < maxProbes {
			j.probes++
			filter, _ := filterOf(s.facts.assume(j.equal(f.value, valueOf(term{kind: paramTerm, param: probe}))), r)
			confines = filter.contains(Keyed) && filter.Confines(func(l *RowFilter) bool {
				if l.Op != Keyed {
					return l.Op == IfZero && l.Param == probe
				}
				keyed := term{kind: columnTerm, row: &row{table: l.Predicate.Ref.Table}, name: l.Predicate.Column}
				return l.Predicate.Param == probe && l.Predicate.Role <= Key && slices.ContainsFunc(f.alts, func(a alt) bool { return alike(a.term, keyed) })
			})
		}
		if confines {
			indexes = append(indexes, i)
		}
	}
	return indexes
}
