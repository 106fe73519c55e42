package identity

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz/conventions"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/rules/checker"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// FailOpenIdentity reports that a missing or unknown user, client or tenant gets a default identity, or is
// allowed.
func FailOpenIdentity() checker.Rule {
	return checker.Rule{
		Name: "fail-open-identity", Severity: finding.Warning,
		Summary: "a missing or unknown user, client or tenant gets a default identity, or is allowed",
		Watch: func(p *checker.Pass) {
			if p.Entry == nil {
				return
			}
			for absence := range trace.Each[*trace.Absence](p.NewEvents()) {
				if absence.Allows || absence.Entry != nil {
					checkAllowance(p, absence)
				}
			}
			for s := range trace.Each[*trace.Statement](p.NewEvents()) {
				if !slices.ContainsFunc(s.Variants, hasChoice) {
					continue
				}
				for _, b := range p.IdentitiesBound(s) {
					p.At(s)
					checkDefaults(p, b)
				}
			}
		},
	}
}

// checkAllowance reports a permission test that says yes to a caller whom it does not know.
func checkAllowance(p *checker.Pass, absence *trace.Absence) {
	function := program.ShortName(absence.Site.Frame.Func.Declared)
	p.At(absence)
	name := identityNameOf(p, absence.Subject)
	state := "missing"
	if absence.Entry != nil {
		state = "unknown"
	}
	if name != "" && (absence.Allows && conventions.Check.Matches(function) || absence.Entry != nil && skipsList(p, absence)) {
		p.Add(absence.Site.Place(), "", checker.Diagnosis{
			Message: fmt.Sprintf("%s allows a caller whose %s is %s", function, name, state),
			Advice:  "Refuse a caller that cannot be identified, and list each client that is trusted.",
		})
	}
}

// skipsList reports whether a caller that a map knows must have something on its list there, while one
// that the map lacks gets to the same statement, as in "if list, ok := m[client]; ok && !has(list, x)".
func skipsList(p *checker.Pass, absence *trace.Absence) bool {
	l := p.Prover
	for test := range trace.Each[*trace.Branch](p.After(absence)) {
		member := flow.Elementary(test.Condition)
		if p.At(test); member.Kind != flow.Member || test.Site.Frame != absence.Site.Frame || l.Truth(l.Load(&absence.Missing)) != flow.No ||
			l.Current(member.Args[0]) != l.Current(absence.Entry) {
			continue
		}
		for s := range trace.Each[*trace.Statement](p.After(test)) {
			p.At(s)
			unknownPasses := l.Assume(l.Load(&absence.Missing), true)
			if p.At(s); unknownPasses && l.Assume(l.Load(&absence.Missing), false) && l.Truth(member) == flow.Yes {
				return true
			}
		}
	}
	return false
}

func identityNameOf(p *checker.Pass, subject *flow.Value) string {
	for _, v := range p.Prover.Alternatives(subject) {
		if v = v.Unboxed(); v.Kind == flow.Object {
			return "identity"
		}
		if v.Kind == flow.Symbol && (conventions.Identity.Matches(v.Name) || ownership.OwnerLikeName(v.Name)) {
			return v.Name
		}
	}
	return ""
}

func hasChoice(v *statement.Variant) bool {
	return slices.ContainsFunc(v.Values, func(v *flow.Value) bool { return v.Kind == flow.Choice })
}

// checkDefaults reports a fixed value that is bound as the owner wherever identity is missing.
func checkDefaults(p *checker.Pass, b checker.Binding) {
	l, start := p.Prover, p.Prover.At
	isFixed := func(v *flow.Value) bool { return describeDefault(v) != "" }
	if all := l.Alternatives(b.Value); len(all) < 2 || !slices.ContainsFunc(all, isFixed) {
		return
	}
	for _, test := range identityTests(p) {
		if l.At = start; !l.Assume(test.failed, true) {
			continue
		}
		left := l.Alternatives(b.Value)
		if len(left) != 1 || !isFixed(left[0]) {
			continue
		}
		// A fixed identity that is also had where nothing is missing, such as a service's, is no default.
		if l.At = start; l.Assume(test.passed, true) && !slices.Contains(l.Alternatives(b.Value), left[0]) {
			p.Add(test.site.Place(), "", checker.Diagnosis{
				Message: fmt.Sprintf("a caller whose identity %s gets %s as its %s", test.failure, describeDefault(left[0]), b.Column),
				Advice:  "Refuse the request instead, or use an anonymous principal that owns nothing.",
			})
			return
		}
	}
}

// identityTest is a place where the program finds out whether it knows the caller.
type identityTest struct {
	site interp.Site
	// failed and passed are true on the paths that make the test and find it so.
	failed, passed *flow.Value
	// failure says what is wrong with the identity where the test fails.
	failure string
}

// identityTests lists the tests for a missing identity, then the look-ups of one, as the present point sees them.
func identityTests(p *checker.Pass) (tests []identityTest) {
	l, start := p.Prover, p.Prover.At
	for absence := range trace.Each[*trace.Absence](p.Events) {
		tests = append(tests, identityTest{absence.Site, l.Load(&absence.Missing), l.Load(&absence.Present), "is missing"})
	}
	for s := range trace.Each[*trace.Statement](p.Events) {
		if p.At(s); s.OnlyPrepared || !s.Identifies && !l.IsCredentialLookup(s.Execution) {
			continue
		}
		l.At = start
		ran := l.Load(&s.Ran)
		passed := s.By(ran, flow.Zero, flow.Zero)
		tests = append(tests,
			identityTest{lastTestOf(p, s, statement.NoRow), s.By(flow.Zero, ran, flow.Zero), passed, "is unknown"},
			identityTest{lastTestOf(p, s, statement.Failed), s.By(flow.Zero, flow.Zero, ran), passed, "cannot be looked up"})
	}
	return tests
}

// lastTestOf returns the last place that tells an outcome of a statement from a match, or else the statement's own.
func lastTestOf(p *checker.Pass, s *trace.Statement, outcome int) interp.Site {
	site := s.Supplier
	for branch := range trace.Each[*trace.Branch](p.After(s)) {
		if p.At(branch); p.TellsApart(s.Execution, outcome, branch.Condition) {
			site = branch.Site
		}
	}
	return site
}

// describeDefault spells a value that is the same for every caller, unless it stands for nobody.
func describeDefault(v *flow.Value) string {
	switch v = v.Unboxed(); {
	case v.Kind == flow.String && !conventions.Nobody.Matches(v.Name) && strings.Trim(v.Name, "0-") != "" && v.Name[0] != '-':
		return strconv.Quote(v.Name)
	case v.Kind == flow.Number && v.Int > 0:
		return strconv.FormatInt(v.Int, 10)
	case v.Kind == flow.Symbol && v.Has == flow.FromUnknown && conventions.Default.Matches(v.Name):
		return v.Name
	}
	return ""
}
