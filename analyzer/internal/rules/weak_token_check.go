package rules

import (
	"fmt"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
)

func weakTokenCheck() Rule {
	return Rule{
		Name: "weak-token-check", Severity: finding.Error,
		Summary: "a principal is built from a token that is not verified, or whose audience is compared by host alone",
		watch: func(p *pass) {
			if p.Entry == nil {
				return
			}
			for token := range trace.Each[*trace.Token](p.Events) {
				p.checkToken(token)
			}
			for host := range trace.Each[*trace.Host](p.fresh()) {
				p.checkAudience(host)
			}
		},
	}
}

func (p *pass) checkToken(token *trace.Token) {
	p.at(token)
	if token.Failure != nil && token.Failure.Touched() || !p.Prover.Holds(token.Raw, isChosen) || p.byKey[p.keyOf(token.Site.Place(), "")] != nil {
		return
	}
	d := diagnosis{"claims that are parsed without verifying the token's signature become %s", "Verify the signature, issuer, audience and expiry first, and build the principal from the verified claims."}
	if token.Failure != nil {
		d = diagnosis{"the result of verifying the token is never tested, and its claims become %s", "Refuse the request when the parse returns an error."}
	}
	for _, event := range p.after(token) {
		if use := p.identityFrom(token, event); use != "" {
			d.message = fmt.Sprintf(d.message, use)
			added := p.add(token.Site.Place(), "", d)
			if s, ok := event.(*trace.Statement); ok {
				p.addSteps(added, chain(s.Site, p.handlerFrame(s.Site)), "takes the claim for identity")
			}
			return
		}
	}
}

func isChosen(v *flow.Value) bool { return v.Source == flow.FromCaller }

// identityFrom names what an event makes of a token's claims while nothing has verified them.
func (p *pass) identityFrom(token *trace.Token, event trace.Event) string {
	unverified := func(v *flow.Value) bool {
		p.at(event)
		return p.mentions(v, flow.FromPrincipal, func(v *flow.Value) bool { return v.Model == token && !p.mayBeVerified(token, event) })
	}
	switch e := event.(type) {
	case *trace.Identity:
		if unverified(e.Value) {
			return "the caller's identity"
		}
	case *trace.Statement:
		for _, b := range p.identitiesBound(e) {
			if unverified(b.value) {
				return "the " + b.column + " of a statement"
			}
		}
	}
	return ""
}

// mayBeVerified reports whether something else may vouch for a token: before a use on the present
// path, or after it, as when a claim only picks the key.
func (p *pass) mayBeVerified(token *trace.Token, use trace.Event) bool {
	sameToken := func(input *flow.Value) bool {
		return input == nil || p.Prover.Holds(input, func(v *flow.Value) bool {
			return isChosen(v) && p.Prover.Holds(token.Raw, func(raw *flow.Value) bool { return raw == v })
		})
	}
	past := true
	for _, event := range p.Events {
		switch e := event.(type) {
		case *trace.Verification:
			possible := p.Prover.Truth(p.Prover.Load(&e.Passed)) != flow.No || !past
			if e.Site != token.Site && possible && sameToken(e.Input) {
				return true
			}
		case *trace.Unfollowed:
			if verifyingName.MatchString(e.Name) && sameToken(flow.NewList(e.Args...)) {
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

var (
	verifyingName = naming.New(`(?i)verif|valid|introspect|authenticat|check|parse|userinfo|review`)
	audienceName  = naming.New(`(?i)^(aud|audiences?|resource)$`)
)

// checkAudience reports a comparison of the host in a token's audience, if no test looks at the rest.
func (p *pass) checkAudience(host *trace.Host) {
	var audience *flow.Value
	if p.at(host); !p.mentions(host.URL, flow.FromPrincipal, func(v *flow.Value) bool {
		audience = v
		return audienceName.MatchString(v.Name)
	}) {
		return
	}
	compared := false
	for branch := range trace.Each[*trace.Branch](p.Events) {
		p.at(branch)
		if p.mentions(branch.Condition, flow.FromPrincipal, func(v *flow.Value) bool {
			if v.Kind != flow.Equal && v.Kind != flow.Member && (v.Kind != flow.Derived || len(v.Args) < 2) {
				return false
			}
			compared = compared || p.mentionsValue(v, host.Value)
			return p.seesMoreThanHost(v, audience)
		}) {
			return
		}
	}
	if compared {
		p.add(host.Site.Place(), "audience", diagnosis{
			"the token's audience is compared by host alone, so a token for another resource on that host is accepted",
			"Compare the whole audience with this resource's identifier.",
		})
	}
}

var originPart = naming.New(`^(Host|Hostname|Port|Scheme)$`)

func (p *pass) seesMoreThanHost(test, audience *flow.Value) (sees bool) {
	p.Prover.Walk(test, flow.FromPrincipal, func(v *flow.Value) bool {
		sees = sees || v == audience
		return !originPart.MatchString(v.Name)
	})
	return sees
}
