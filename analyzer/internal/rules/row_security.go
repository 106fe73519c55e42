package rules

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/sqltree"
	"github.com/tenantvet/tenantvet/analyzer/internal/statement"
)

// reportsWeaknesses makes the last step of a rule that reports one kind of fault in the schema.
func reportsWeaknesses(kind confine.WeaknessKind) func(*Checker) {
	return func(c *Checker) {
		if c.Focused {
			return
		}
		for _, w := range c.schemaWeaknesses() {
			// Dynamic SQL may have enabled row security, or added a restrictive policy.
			unsure := c.Schema.Catalog.UnknownRowSecurity && kind != confine.Bypass
			if w.Kind != kind || unsure && kind == confine.NotEnabled {
				continue
			}
			at := finding.Place{File: w.File, Line: w.Line, Function: w.Object}
			advice := strings.ToUpper(w.Advice[:1]) + w.Advice[1:] + "."
			if added := c.add(at, w.Object+" "+w.Policy, diagnosis{w.Message, advice}); added != nil {
				added.Table, added.SQL, added.Dialect = w.Table, display(w.SQL), string(sqltree.Postgres)
				added.directives = append(added.directives, c.Directives.InFile(w.Origin, w.Object)...)
				if unsure {
					added.Severity = finding.Warning
				}
			}
		}
	}
}

func (c *Checker) schemaWeaknesses() []confine.Weakness {
	if c.weaknesses == nil {
		c.weaknesses = append([]confine.Weakness{}, confine.Policies(c.Schema)...)
	}
	return c.weaknesses
}

var weaknessRules = map[confine.WeaknessKind]string{
	confine.NotEnabled: "rls-not-enabled", confine.WeakPolicy: "rls-weak-policy", confine.Bypass: "rls-bypass",
}

// leftToRowSecurity reports whether a crossing is for the table's policies to stop: they do, or a rule
// reports why they do not.
func (c *Checker) leftToRowSecurity(x *crossing) bool {
	if x.store != nil && !isPrimaryOwner(x.Ref, x.store.Column) {
		return false
	}
	if x.store != nil && confine.ChecksNewRows(c.Schema, x.Ref) {
		return true
	}
	return slices.ContainsFunc(c.schemaWeaknesses(), func(w confine.Weakness) bool {
		object := w.Object[strings.LastIndexByte(w.Object, '.')+1:]
		return w.Table == x.Ref.Table.Name && !slices.Contains(c.Config.Disable, weaknessRules[w.Kind]) &&
			(w.Kind != confine.Bypass || strings.Contains(strings.ToLower(x.Variant.Text), object))
	})
}

// settingsOf iterates over what each form of a statement changes in the database session.
func settingsOf(e *statement.Execution) func(yield func(*statement.Variant, confine.Setting) bool) {
	return func(yield func(*statement.Variant, confine.Setting) bool) {
		for _, v := range e.Variants {
			// Nearly every statement names a table, and one that only sets something does not.
			if len(v.Verdict().Refs) > 0 && !strings.Contains(v.Text, "set_config") {
				continue
			}
			for _, setting := range confine.SessionSettings(v.Statement) {
				if !yield(v, setting) {
					return
				}
			}
		}
	}
}
