package engine

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz/credentials"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/rules/checker"
)

// describeEntry says how a request gets to the statements of an entry point.
func describeEntry(p *checker.Pass) Entry {
	handler := p.Entry.Handlers[len(p.Entry.Handlers)-1]
	e := Entry{Name: p.EntryName(), Handler: handler.Place(handler.Pos), Unregistered: p.Entry.Unregistered, SignIns: map[finding.Place]finding.SignIn{}}
	if p.Entry.Registration.Frame != nil {
		e.Registration = p.Entry.Registration.Place()
	}
	for s := range trace.Each[*trace.Statement](p.Events) {
		at := s.Supplier.Place()
		e.SignIns[at] = weakest(e.SignIns[at], signInBefore(s))
	}
	defer p.At(trace.Moment{At: p.Prover.At})
	defer p.Prover.Pause()()
	e.Middleware, e.Principal, e.Calls = middlewareOf(p, handler), principalSources(p), callsToStatements(p)
	return e
}

func signInBefore(s *trace.Statement) finding.SignIn {
	switch {
	case s.NoSignIn:
		return finding.SignInNone
	case s.Anonymous:
		return finding.SignInOptional
	}
	return finding.SignInRequired
}

// weakest ignores a first demand that is not set.
func weakest(a, b finding.SignIn) finding.SignIn {
	if a == "" || b.Weaker(a) {
		return b
	}
	return a
}

// middlewareOf returns the handlers that run before the last, outermost first. One that neither wraps
// the route where it is registered nor does anything that a rule looks at may be left out.
func middlewareOf(p *checker.Pass, last *program.Func) (places []finding.Place) {
	var funcs []*program.Func
	for _, event := range p.Events {
		stack := stackOf(event.When().Site)
		for _, site := range stack {
			if site.Frame.Func == last {
				break
			}
			if fn := site.Frame.Func; p.IsHandler(fn) && !fn.Generated() && !slices.Contains(funcs, fn) {
				funcs = append(funcs, fn)
			}
		}
	}
	for _, fn := range slices.Concat(funcs, p.Entry.Handlers) {
		if at := fn.Place(fn.Pos); fn != last && !slices.Contains(places, at) {
			places = append(places, at)
		}
	}
	return places
}

// stackOf returns the calls that lead to a site, outermost first.
func stackOf(site interp.Site) []interp.Site {
	if site.Frame == nil {
		return nil
	}
	stack := slices.Collect(site.Stack)
	slices.Reverse(stack)
	return stack
}

// principalSources returns what the request does with a credential to find out who is calling.
func principalSources(p *checker.Pass) (steps []finding.Step) {
	add := func(site interp.Site, note string) {
		if site.Frame == nil {
			return
		}
		if step := (finding.Step{Place: site.Place(), Note: note}); !slices.Contains(steps, step) {
			steps = append(steps, step)
		}
	}
	for _, event := range p.Events {
		if event.When().At == nil {
			continue
		}
		p.At(event)
		switch e := event.(type) {
		case *trace.Statement:
			if e.Anonymous && !e.OnlyPrepared && p.Prover.IsCredentialLookup(e.Execution) {
				add(e.Supplier, "looks up a credential")
			}
		case *trace.Verification:
			switch {
			case p.Prover.SurelyAuthenticated() && len(steps) > 0:
			case !e.Remote:
				add(e.Site, "verifies a token or signature")
			case p.Prover.Holds(e.Input, func(v *flow.Value) bool { return credentials.MayBe(v) || credentials.MayCarry(v) }):
				add(e.Site, "sends a credential to another server")
			}
		case *trace.Identity:
			add(e.Site, "hands the caller's identity to a library")
		}
	}
	return steps
}

func callsToStatements(p *checker.Pass) map[finding.Place][]finding.Place {
	calls := map[finding.Place][]finding.Place{}
	for s := range trace.Each[*trace.Statement](p.Events) {
		at := s.Supplier.Place()
		for _, site := range stackOf(s.Site) {
			if !slices.Contains(calls[at], site.Place()) {
				calls[at] = append(calls[at], site.Place())
			}
		}
	}
	return calls
}
