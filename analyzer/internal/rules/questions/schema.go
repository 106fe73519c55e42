package questions

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz/causes"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/rules/checker"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine/triggers"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// askOfSchema asks about what the schema adds to a statement, and what its verdict does not cover.
func askOfSchema(p *checker.Pass, at trace.Moment, r statement.Reach) {
	t := r.Ref.Table
	for _, trigger := range triggers.FiredBy(r.Ref) {
		if triggers.Strays(p.Schema, t, trigger) {
			askOfReach(p, at, r, causes.StrayTrigger, "fires the trigger "+trigger.Name)
		}
	}
	if t.Definition != nil && t.Definition.Namesake != "" && t.Owned() && !testsOwner(r.Ref) {
		askOfReach(p, at, r, causes.Namesakes, "uses "+t.Name+", which "+t.Definition.Namesake+" and "+t.Definition.File+" define differently")
	}
}

func askOfReach(p *checker.Pass, at trace.Moment, r statement.Reach, cause causes.Cause, note string) {
	if added := askAt(p, at, cause, note); added != nil {
		p.Attach(added, r)
	}
}

// testsOwner reports whether a reference names its own owner column, and so needs nothing else that the DDL says.
func testsOwner(ref *confine.Ref) bool {
	if ref.Access == confine.Insert {
		return slices.ContainsFunc(ref.Stores, func(store confine.Store) bool { return checker.IsPrimaryOwner(ref, store.Column) })
	}
	return ref.Filter.Confines(func(l *confine.RowFilter) bool {
		return l.Op == confine.Keyed && l.Predicate.Ref == ref && l.Predicate.Role == confine.Owner
	})
}
