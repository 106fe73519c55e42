package identity

import (
	"fmt"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz/conventions"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/credentials"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/budget"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/rules/checker"
)

// WeakTokenCheck reports that a principal is built from a token that is not verified, or whose audience is
// compared by host alone.
func WeakTokenCheck() checker.Rule {
	return checker.Rule{
		Name: "weak-token-check", Severity: finding.Error,
		Summary: "a principal is built from a token that is not verified, or whose audience is compared by host alone",
		Watch: func(p *checker.Pass) {
			if p.Entry == nil {
				return
			}
			for token := range trace.Each[*trace.Token](p.Events) {
				checkToken(p, token)
			}
			for host := range trace.Each[*trace.Host](p.NewEvents()) {
				checkAudience(p, host)
			}
		},
	}
}

func checkToken(p *checker.Pass, token *trace.Token) {
	p.At(token)
	if !p.Prover.Holds(token.Raw, checker.IsChosen) || p.Reported(p.Rule(), token.Site.Place(), "") != nil {
		return
	}
	d := checker.Diagnosis{Message: "claims that are parsed without verifying the token's signature become %s", Advice: "Verify the signature, issuer, audience and expiry first, and build the principal from the verified claims."}
	if token.Failure != nil {
		d = checker.Diagnosis{Message: "the result of verifying the token does not refuse the request, and its claims become %s", Advice: "Refuse the request when the parse returns an error."}
	}
	for _, event := range p.After(token) {
		if use := identityFrom(p, token, event); use != "" {
			d.Message = fmt.Sprintf(d.Message, use)
			added := p.Add(token.Site.Place(), "", d)
			if s, ok := event.(*trace.Statement); ok {
				p.AddSteps(added, checker.Chain(s.Site, p.HandlerFrame(s.Site)), "takes the claim for identity")
			}
			return
		}
	}
}

// identityFrom names what an event makes of a token's claims while nothing has verified them.
func identityFrom(p *checker.Pass, token *trace.Token, event trace.Event) string {
	unverified := func(v *flow.Value) bool {
		p.At(event)
		var claims []*flow.Value
		contents := p.Prover.ContentsOf(budget.Walk, v, flow.FromPrincipal, func(v *flow.Value) bool {
			if v.Model == token {
				claims = append(claims, v)
			}
			return v.Model != token && p.IsOutput(v)
		})
		if len(claims) == 0 {
			return false
		}
		way, forged := mayBeForged(p, token, p.Prover.PresenceOf(contents, claims...))
		return forged && !p.Prover.Within(way, func() bool { return mayBeVerified(p, token, event) })
	}
	switch e := event.(type) {
	case *trace.Identity:
		if unverified(e.Value) {
			return "the caller's identity"
		}
	case *trace.Statement:
		for _, b := range p.IdentitiesBound(e) {
			if p.At(event); p.Prover.Within(b.Variant.Decisions, func() bool { return unverified(b.Value) }) {
				return "the " + b.Column + " of a statement"
			}
		}
	}
	return ""
}

// mayBeForged reports whether some path here has a token's claims, and has let a bad signature through.
func mayBeForged(p *checker.Pass, token *trace.Token, claims *flow.Presence) (way flow.Decisions, forged bool) {
	p.Prover.Always(flow.Effort{Steps: p.Prover.Budget.Of(budget.Proof)}, func() flow.Paths {
		if token.Failure == nil {
			return p.Prover.Missing(claims)
		}
		return p.Prover.Or(p.Prover.Is(token.Failure, false), p.Prover.Missing(claims))
	}, func() { way, forged = p.Prover.WayOnExample(claims), true })
	return way, forged
}

// mayBeVerified reports whether something else may vouch for a token: before a use on the present
// path, or after it, as when a claim only picks the key.
func mayBeVerified(p *checker.Pass, token *trace.Token, use trace.Event) bool {
	sameToken := func(input *flow.Value) bool {
		return p.Prover.Holds(input, func(v *flow.Value) bool {
			return checker.IsChosen(v) && p.Prover.Holds(token.Raw, func(raw *flow.Value) bool { return raw == v })
		})
	}
	past := true
	for _, event := range p.Events {
		switch e := event.(type) {
		case *trace.Verification:
			possible := p.Prover.Truth(p.Prover.Load(&e.Passed)) != flow.No || !past
			if e.Site != token.Site && possible && (sameToken(e.Input) || e.Remote && p.Prover.Holds(e.Input, credentials.MayCarry)) {
				return true
			}
		case *trace.Unfollowed:
			if conventions.Verifier.Matches(e.Name) && sameToken(flow.NewList(e.Args...)) {
				return true
			}
		case *trace.Statement:
			// The whole token is looked up among those that were issued.
			if len(e.Variants) > 0 && slices.ContainsFunc(e.Variants[0].Values, sameToken) {
				return true
			}
		}
		past = past && event != use
	}
	return false
}

// checkAudience reports a comparison of the host in a token's audience, if no test looks at the rest.
func checkAudience(p *checker.Pass, host *trace.Host) {
	var audience *flow.Value
	if p.At(host); !p.Mentions(host.URL, flow.FromPrincipal, func(v *flow.Value) bool {
		audience = v
		return conventions.Audience.Matches(v.Name)
	}) {
		return
	}
	compared := false
	for branch := range trace.Each[*trace.Branch](p.Events) {
		p.At(branch)
		if p.Mentions(branch.Condition, flow.FromPrincipal, func(v *flow.Value) bool {
			if v.Kind != flow.Equal && v.Kind != flow.Member && (v.Kind != flow.Derived || len(v.Args) < 2) {
				return false
			}
			compared = compared || p.MentionsValue(v, host.Value)
			return seesMoreThanHost(p, v, audience)
		}) {
			return
		}
	}
	if compared {
		p.Add(host.Site.Place(), "audience", checker.Diagnosis{
			Message: "the token's audience is compared by host alone, so a token for another resource on that host is accepted",
			Advice:  "Compare the whole audience with this resource's identifier.",
		})
	}
}

var originPart = naming.New(`^(Host|Hostname|Port|Scheme)$`)

func seesMoreThanHost(p *checker.Pass, test, audience *flow.Value) (sees bool) {
	p.Prover.Walk(test, flow.FromPrincipal, func(v *flow.Value) bool {
		sees = sees || v == audience
		return !originPart.MatchString(v.Name)
	})
	return sees
}
