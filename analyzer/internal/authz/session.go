package authz

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz/causes"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/config"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine/roles"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine/settings"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// A policy that reads the session confines only the statements that run where the session has been set.
// Any other finds no rows, or else runs as a role that the policies do not bind.

// RowSecurity is the name under which the config says whether policies bind the program's role.
const RowSecurity = config.RowSecurity

// findSetters records whether a statement tells the session who is calling, and which earlier ones have told its own.
func (p *Prover) findSetters(e *statement.Execution) {
	for _, setting := range e.Settings {
		if !setting.Reset && (setting.Name == "role" || settings.IdentifiesTenant(p.Schema, setting.Name)) {
			e.SetsSession, e.SetsLocally = true, setting.Local
			p.setsInHook = p.setsInHook || !setting.Local && e.IsUnpooled(p.State)
		}
	}
	for f := range factsOf(p.statements) {
		// Outside a transaction, a local setting ends with its statement.
		if set := f.lookup; set.SetsSession && (set == e || set.InTransaction || !set.SetsLocally) && e.RunsWithin(p.State, set.Request) {
			e.Setters = append(e.Setters, set)
		}
	}
}

// mayBypass reports whether a statement leaves a table to policies that the program's role may not be subject to.
func (p *Prover) mayBypass(v *statement.Variant) bool {
	return !strings.Contains(strings.ToLower(v.Text), "current_setting") && slices.ContainsFunc(v.Verdict().Refs, func(ref *confine.Ref) bool {
		return hasRowSecurity(ref) && !roles.BindsRequests(p.Schema, ref.Table.Definition)
	})
}

func hasRowSecurity(ref *confine.Ref) bool {
	return ref.Table.Definition != nil && ref.Table.Definition.RowSecurity
}

// inSession is the claim that the database holds a statement to the caller's session.
func (p *Prover) inSession(e *statement.Execution, v *statement.Variant) flow.Paths {
	if !p.mayBypass(v) || PerTenant(e.Conn) {
		return flow.AllPaths
	}
	return p.first(
		func() flow.Paths {
			return some(p, e.Setters, func(set *statement.Execution) flow.Paths { return p.Is(p.Load(&set.Ran), true) })
		},
		func() flow.Paths {
			return p.guess(Keyed, p.doubtAbout(causes.UnsetSession, RowSecurity, Outside, interp.Site{}), e)
		})
}

// SessionClaim is the claim that row security applies to a reference.
func (p *Prover) SessionClaim(r statement.Reach) Claim {
	return Claim{holds: func() flow.Paths { return p.Or(p.inSession(r.Execution, r.Variant), p.skipped(r.Execution)) }, excusable: true}
}
