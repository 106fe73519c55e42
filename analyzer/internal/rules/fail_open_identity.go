package rules

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

func failOpenIdentity() Rule {
	return Rule{
		Name: "fail-open-identity", Severity: finding.Warning,
		Summary: "a missing or unknown user, client or tenant gets a default identity, or is allowed",
		watch: func(p *pass) {
			if p.Entry == nil {
				return
			}
			for absence := range trace.Each[*trace.Absence](p.fresh()) {
				if absence.Allows || absence.Entry != nil {
					p.checkAllowance(absence)
				}
			}
			for s := range trace.Each[*trace.Statement](p.fresh()) {
				if !slices.ContainsFunc(s.Variants, hasChoice) {
					continue
				}
				for _, b := range p.identitiesBound(s) {
					p.at(s)
					p.checkDefaults(b)
				}
			}
		},
	}
}

var (
	permissionTest = naming.New(`(?i:authori[sz]|allow|permi[st]|access|scope|member|guard|policy)|^(?i:may|can|gate)([A-Z]|$)|(May|Can)([A-Z]|$)`)
	// refusalTest marks a function whose true is no permission.
	refusalTest  = naming.New(`(?i)limit|quota|throttl|rate|ban|block|den[iy]|revok|suspend|missing|lack|skip|need|disallow|unauth|record|log|touch|cache`)
	identityName = naming.New(`(?i)^(sub|subject|azp|cid|claims|token|principal|identity|caller)$|client|^(app|user|account|role|scope)s?(_?id)?$`)
	nobodyName   = naming.New(`(?i)anon|guest|nobody|none|unknown|public|^[-0]*$|^-\d`)
)

func isPermissionTest(name string) bool {
	return permissionTest.MatchString(name) && !refusalTest.MatchString(name)
}

// checkAllowance reports a permission test that says yes to a caller whom it does not know.
func (p *pass) checkAllowance(absence *trace.Absence) {
	function := program.ShortName(absence.Site.Frame.Func.Declared)
	p.at(absence)
	name := p.identityNameOf(absence.Subject)
	state := "missing"
	if absence.Entry != nil {
		state = "unknown"
	}
	if name != "" && (absence.Allows && isPermissionTest(function) || absence.Entry != nil && p.skipsList(absence)) {
		p.add(absence.Site.Place(), "", diagnosis{
			fmt.Sprintf("%s allows a caller whose %s is %s", function, name, state),
			"Refuse a caller that cannot be identified, and list each client that is trusted.",
		})
	}
}

// skipsList reports whether a caller that a map knows must have something on its list there, while one
// that the map lacks gets to the same statement, as in "if list, ok := m[client]; ok && !has(list, x)".
func (p *pass) skipsList(absence *trace.Absence) bool {
	l := p.Prover
	for test := range trace.Each[*trace.Branch](p.after(absence)) {
		member := elementary(test.Condition)
		if p.at(test); member.Kind != flow.Member || test.Site.Frame != absence.Site.Frame || l.Truth(l.Load(&absence.Missing)) != flow.No ||
			l.Current(member.Args[0]) != l.Current(absence.Entry) {
			continue
		}
		for s := range trace.Each[*trace.Statement](p.after(test)) {
			p.at(s)
			unknownPasses := l.Assume(l.Load(&absence.Missing), true)
			if p.at(s); unknownPasses && l.Assume(l.Load(&absence.Missing), false) && l.Truth(member) == flow.Yes {
				return true
			}
		}
	}
	return false
}

func (p *pass) identityNameOf(subject *flow.Value) string {
	for _, v := range p.Prover.Alternatives(subject) {
		if v = v.Unboxed(); v.Kind == flow.Object {
			return "identity"
		}
		if v.Kind == flow.Symbol && (identityName.MatchString(v.Name) || ownership.OwnerLikeName(v.Name)) {
			return v.Name
		}
	}
	return ""
}

func hasChoice(v *statement.Variant) bool {
	return slices.ContainsFunc(v.Values, func(v *flow.Value) bool { return v.Kind == flow.Choice })
}

// checkDefaults reports a fixed value that is bound as the owner wherever identity is missing.
func (p *pass) checkDefaults(b binding) {
	l, start := p.Prover, p.Prover.At
	isFixed := func(v *flow.Value) bool { return describeDefault(v) != "" }
	if all := l.Alternatives(b.value); len(all) < 2 || !slices.ContainsFunc(all, isFixed) {
		return
	}
	for absence := range trace.Each[*trace.Absence](p.Events) {
		if l.At = start; !l.Assume(l.Load(&absence.Missing), true) {
			continue
		}
		left := l.Alternatives(b.value)
		if len(left) != 1 || !isFixed(left[0]) {
			continue
		}
		// A fixed identity that is also had where nothing is missing, such as a service's, is no default.
		if l.At = start; l.Assume(l.Load(&absence.Present), true) && !slices.Contains(l.Alternatives(b.value), left[0]) {
			p.add(absence.Site.Place(), "", diagnosis{
				fmt.Sprintf("a caller whose identity is missing gets %s as its %s", describeDefault(left[0]), b.column),
				"Refuse the request instead, or use an anonymous principal that owns nothing.",
			})
			return
		}
	}
}

// describeDefault spells a value that is the same for every caller, unless it stands for nobody.
func describeDefault(v *flow.Value) string {
	switch v = v.Unboxed(); {
	case v.Kind == flow.String && !nobodyName.MatchString(v.Name):
		return strconv.Quote(v.Name)
	case v.Kind == flow.Number && v.Int > 0:
		return strconv.FormatInt(v.Int, 10)
	case v.Kind == flow.Symbol && v.Has == flow.FromUnknown && authz.NamesDefault(v.Name):
		return v.Name
	}
	return ""
}
