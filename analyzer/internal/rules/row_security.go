package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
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
				added.Table, added.SQL, added.Dialect = w.Table, display(w.SQL), string(syntax.Postgres)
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

// leftToRowSecurity reports whether a violation is for the table's policies to stop: they do, or a rule
// reports why they do not.
func (c *Checker) leftToRowSecurity(x *violation) bool {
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

// chosenSettings finds a caller's value that becomes the identity which the policies go by.
func (p *pass) chosenSettings() {
	for s := range trace.Each[*trace.Statement](p.fresh()) {
		for v, setting := range settingsOf(s.Execution) {
			if setting.Param == confine.NoParam || !confine.IdentifiesTenant(p.Schema, setting.Name) || p.exempt(s.Execution) {
				continue
			}
			value := v.Values[setting.Param]
			if p.at(s); value.Has&flow.FromCaller == 0 {
				continue
			}
			// The membership itself may have to be read under the setting.
			cause := p.Prover.BlameValue(value, authz.ToWrite)
			if cause == nil || cause.Chosen == nil || cause.Chosen.HasAttachments() {
				continue
			}
			if added := p.addPath(s.Site, setting.Name, "runs the statement", diagnosis{
				fmt.Sprintf("%s becomes the setting %s unchecked, so the caller chooses whose rows the policies show", authz.Describe(cause.Chosen), setting.Name),
				takeFromPrincipal,
			}); added != nil {
				added.SQL, added.Dialect = display(v.Text), string(v.Dialect)
			}
		}
	}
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
