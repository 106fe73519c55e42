package checker

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// minGroup is how many errors one function must explain before it is offered as a guard.
const minGroup = 3

// unrecognisedChecks returns a guard directive for each function that seems to have checked the value
// at fault, though nothing in it was seen to tie that value.
func (p *Pass) unrecognisedChecks(c *Violation) (guards []string) {
	for _, fn := range slices.Concat(p.testsPassed(c), p.middlewareThatLooked(c)) {
		fn = cmp.Or(p.Program.Func(program.Outermost(fn.Name)), fn)
		at := fn.Place(fn.Pos)
		if guard := fmt.Sprintf("//tenantvet:guard above %s (%s:%d)", at.Function, at.File, at.Line); !slices.Contains(guards, guard) {
			guards = append(guards, guard)
		}
	}
	p.Prover.At = c.use.At
	return guards
}

// testsPassed returns the functions that are named like checks, were given the value and have succeeded.
func (p *Pass) testsPassed(c *Violation) (tests []*program.Func) {
	for test := range trace.Each[*trace.Test](p.Events) {
		if p.At(test); !p.Prover.Holds(flow.NewList(test.Args...), c.isAtFault) {
			continue
		}
		if p.Prover.At = c.use.At; p.Prover.Truth(test.Success) == flow.Yes {
			tests = append(tests, test.Func)
		}
	}
	return tests
}

// isAtFault reports whether a value is the caller's unchecked choice, or is from the row that it found.
func (c *Violation) isAtFault(v *flow.Value) bool {
	column := statement.ColumnOfValue(v)
	return v == c.Cause.Chosen || column != nil && column.Execution == c.Cause.Execution
}

// middlewareThatLooked returns the middleware that may have checked a path parameter which is at fault.
func (p *Pass) middlewareThatLooked(c *Violation) (middleware []*program.Func) {
	if c.Cause.Chosen == nil || c.Cause.Chosen.Parent() == nil || c.Cause.Chosen.Parent().Name != authz.PathParameter {
		return nil
	}
	handler := p.Entry.Handlers[len(p.Entry.Handlers)-1]
	for _, event := range p.Events {
		if site := event.When().Site; site.Frame != nil && p.looksAt(event, c) {
			if fn := p.HandlerFrame(site).Func; fn != handler && p.IsHandler(fn) {
				middleware = append(middleware, fn)
			}
		}
	}
	return middleware
}

// looksAt reports whether an event asks the database or a service about both the value at fault and the
// principal, or finds the principal to be some kind of administrator.
func (p *Pass) looksAt(event trace.Event, c *Violation) bool {
	var asked []*flow.Value
	switch e := event.(type) {
	case *trace.Statement:
		for _, v := range e.Variants {
			asked = append(asked, v.Values...)
		}
	case *trace.Unfollowed:
		asked = e.Args
	case *trace.Branch:
		test := Elementary(e.Condition)
		p.Prover.At = c.use.At
		return test.Has&flow.FromPrincipal != 0 && p.Prover.Truth(test) == flow.Yes && slices.ContainsFunc(p.Prover.Names(test), authz.NamesAnyAdministrator)
	}
	p.At(event)
	all := flow.NewList(asked...)
	return all.Has&flow.FromPrincipal != 0 && p.Prover.Holds(all, c.isAtFault)
}

// group marks the errors that one guard would clear together.
func group(reports []*Report) {
	counts := map[string]int{}
	for _, r := range reports {
		for _, guard := range r.suspects {
			counts[guard]++
		}
	}
	for _, r := range reports {
		for _, guard := range r.suspects {
			// Of two that explain as many, the outer one comes later, and is the one that users know.
			if counts[guard] >= max(minGroup, counts[r.Group]) {
				r.Group = guard
			}
		}
	}
}
