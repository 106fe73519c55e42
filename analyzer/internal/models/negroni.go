package models

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
)

// stack is the Model of a negroni handler: middleware of the form func(w, r, next), in order.
type stack struct{ handlers []*flow.Value }

func (*stack) IsModel() {}

func addNegroni(t table) {
	for _, pkg := range []string{"github.com/urfave/negroni", "github.com/codegangsta/negroni"} {
		t.addAs(Routing, pkg, "New Classic", func(e *Env, c *interp.Call) *flow.Value {
			return flow.Modelled(&stack{slices.Clone(e.elements(c.Last()))})
		})
		t.add(pkg, "Wrap WrapFunc", func(e *Env, c *interp.Call) *flow.Value { return e.stacked(c.Arg(0)) })
		t.addAs(Routing, pkg+".Negroni", "Use UseFunc UseHandler UseHandlerFunc With Run", func(e *Env, c *interp.Call) *flow.Value {
			s, holder := modelOf[*stack](e, c.Arg(0))
			switch {
			case holder == nil:
				return nil
			case c.Method == "With":
				return flow.Modelled(&stack{slices.Concat(s.handlers, e.elements(c.Last()))})
			case c.Method == "Run":
				e.listenHTTP(holder)
			case c.Method == "Use" || c.Method == "UseFunc":
				s.handlers = append(s.handlers, c.Last())
			default:
				s.handlers = append(s.handlers, e.stacked(c.Last()))
			}
			return flow.Zero
		})
		t.add(pkg+".Negroni", "ServeHTTP", servesHTTP)
	}
}

// stacked makes middleware that runs a plain handler, and then whatever comes next.
func (e *Env) stacked(handler *flow.Value) *flow.Value {
	return callback(func(c *interp.Call) *flow.Value {
		if e.serveHTTP(c.Site, handler, c.Arg(0), c.Arg(1)); e.At != nil {
			e.Apply(c.Site, c.Arg(2), c.Arg(0), c.Arg(1))
		}
		return flow.Zero
	}, handler)
}

func (s *stack) serve(e *Env, site interp.Site, w, r *flow.Value) {
	if len(s.handlers) == 0 {
		return
	}
	rest := &stack{s.handlers[1:]}
	next := callback(func(c *interp.Call) *flow.Value {
		rest.serve(e, c.Site, c.Arg(len(c.Args)-2), c.Last())
		return flow.Zero
	})
	e.Split(s.handlers[0], func(h *flow.Value) *flow.Value {
		switch _, isCallback := h.Model.(interp.Callback); {
		case h.Kind == flow.Boxed && h.Type.Base().Decl != nil:
			return e.Invoke(site, h, "ServeHTTP", w, r, next)
		case isCallback || h.Unboxed().Kind == flow.Closure:
			return e.Apply(site, h, w, r, next)
		}
		return e.Apply(site, next, w, r)
	})
}
