package confine

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine/amend"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// Correction is a statement with an owner predicate added.
type Correction = amend.Correction

// Edit inserts text at a byte offset.
type Edit = amend.Edit

// KeysOf returns the columns of its own table that a reference requires to hold a key.
func KeysOf(ref *Ref) []string {
	return slices.DeleteFunc(slices.Clone(ref.Table.Columns), func(column string) bool {
		return ref.Filter == nil || !ref.Filter.Confines(func(l *RowFilter) bool {
			return l.Op == Keyed && l.Predicate.Ref == ref && l.Predicate.Column == column && l.Predicate.Role != Public
		})
	})
}

// OwnersOf returns the owners that a reference to an owned table could test, the primary one first.
func OwnersOf(ref *Ref) []amend.Owner { return amend.Owners(ref.Table, KeysOf(ref)) }

// Correct is CorrectBy for the primary owner.
func Correct(stmt *syntax.Statement, verdict *Verdict, ref *Ref) (Correction, bool) {
	if !ref.Table.Owned() {
		return Correction{}, false
	}
	return CorrectBy(stmt, verdict, ref, amend.PrimaryOwner(ref.Table, KeysOf(ref)))
}

// CorrectBy confines one reference of a statement by an owner, in the statement's own style. It reports
// false where one more predicate cannot do that, as in REPLACE.
//
// The tree has no positions, so each place that names the table is tried until the result is
// judged to be confined.
func CorrectBy(stmt *syntax.Statement, verdict *Verdict, ref *Ref, owner amend.Owner) (Correction, bool) {
	if ref.Access == Insert || verdict.schema == nil {
		return Correction{}, false
	}
	target := amend.Target{Table: ref.Table, Alias: ref.Alias, Owner: owner, Reads: ref.Access == Read, Upserts: ref.Access == Upsert, Alone: len(verdict.Refs) == 1}
	for c := range amend.Candidates(stmt, target) {
		if confines(c, stmt, verdict, ref) {
			return c, true
		}
	}
	return Correction{}, false
}

// confines reports whether the corrected statement confines the same reference by its new parameter.
func confines(c Correction, stmt *syntax.Statement, verdict *Verdict, ref *Ref) bool {
	parsed, err := syntax.Parse(c.SQL, stmt.Dialect)
	if err != nil || len(parsed) != 1 || len(parsed[0].Params) != len(stmt.Params)+1 {
		return false
	}
	alike := func(refs []*Ref) []*Ref {
		return slices.DeleteFunc(slices.Clone(refs), func(r *Ref) bool { return r.Table != ref.Table || r.Access != ref.Access })
	}
	at, refs := slices.Index(alike(verdict.Refs), ref), alike(Judge(parsed[0], verdict.schema).Refs)
	added := slices.Index(parsed[0].Params, c.Param)
	if amend.HasBarePlaceholders(stmt) && len(stmt.Params) > 0 {
		// Bare placeholders count on from those of earlier statements in the same text.
		added = c.Param.Position - stmt.Params[0].Position
	}
	return at >= 0 && at < len(refs) && refs[at].Filter.Confines(func(l *RowFilter) bool {
		return l.Op == Keyed && l.Predicate.Role == Owner && l.Predicate.Param == added
	})
}
