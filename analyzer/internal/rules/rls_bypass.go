package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
)

func rlsBypass() Rule {
	return Rule{
		Name: weaknessRules[confine.Bypass], Severity: finding.Error,
		Summary: "a view, a SECURITY DEFINER function or a change of role gets round row security",
		finish:  reportsWeaknesses(confine.Bypass),
		watch: func(p *pass) {
			if p.Entry == nil {
				return
			}
			role, at := "", (*trace.Statement)(nil)
			for s := range trace.Each[*trace.Statement](p.Events) {
				if taken, ok := p.roleTaken(s); ok {
					role, at = taken, s
				} else if role != "" && confine.BypassesRowSecurity(p.Schema, role) && p.checkUnderRole(role, at, s) {
					return
				}
			}
		},
	}
}

// roleTaken returns the role that a statement switches to, which is empty if it is not known.
func (p *pass) roleTaken(s *trace.Statement) (string, bool) {
	for v, setting := range settingsOf(s.Execution) {
		if setting.Name != "role" {
			continue
		}
		if p.at(s); setting.Param != confine.NoParam {
			role, _ := p.Prover.Constant(v.Values[setting.Param])
			return strings.ToLower(role), true
		}
		return setting.Role, true
	}
	return "", false
}

// checkUnderRole reports a switch of role if the statement relies on the policies that it lifts.
func (p *pass) checkUnderRole(role string, switched, s *trace.Statement) bool {
	if p.at(s); p.exempt(s.Execution) || !p.Prover.Assume(p.Prover.Load(&switched.Ran), true) || p.Prover.Administrator() {
		return false
	}
	for r := range authz.Reaches(s.Execution) {
		if def := r.Ref.Table.Definition; def == nil || !def.RowSecurity || r.Ref.Access == confine.Insert || p.confinesWithoutSession(r, r.Ref.Filter) {
			continue
		}
		if added := p.addPath(switched.Site, "role", "switches the role", diagnosis{
			fmt.Sprintf("the request switches to role %s, which bypasses row security, before %s", role, action(r.Ref)),
			"Run requests under a role that the policies bind, or test for an administrator of the installation first.",
		}); added != nil {
			p.attach(added, r)
			added.directives = append(added.directives, p.directivesIn(switched.Execution)...)
		}
		return true
	}
	return false
}

// confinesWithoutSession reports whether a filter would still confine if no policy applied.
func (p *pass) confinesWithoutSession(r authz.Reach, filter *confine.RowFilter) bool {
	confines := func(part *confine.RowFilter) bool { return p.confinesWithoutSession(r, part) }
	switch {
	case filter.Op == confine.All:
		return slices.ContainsFunc(filter.Parts, confines)
	case filter.Op == confine.Any:
		return !slices.ContainsFunc(filter.Parts, func(part *confine.RowFilter) bool { return !confines(part) })
	case filter.Op == confine.Keyed && filter.Predicate.Role == confine.Session:
		return false
	}
	return !r.Ref.Table.Owned() || p.Prover.Satisfied(r.Execution, r.Variant, filter)
}
