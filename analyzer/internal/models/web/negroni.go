package web

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
)

// stack is the Model of a negroni handler: middleware of the form func(w, r, next), in order.
type stack struct{ handlers []*flow.Value }

func (*stack) IsModel() {}

func addNegroni(t models.Table) {
	for _, pkg := range []string{"github.com/urfave/negroni", "github.com/codegangsta/negroni"} {
		t.AddAs(models.Routing, pkg, "New Classic", func(e *models.Env, c *interp.Call) *flow.Value {
			return flow.Modelled(&stack{slices.Clone(e.AllElements(c.Last()))})
		})
		t.Add(pkg, "Wrap WrapFunc", func(e *models.Env, c *interp.Call) *flow.Value { return stacked(e, c.Arg(0)) })
		t.AddAs(models.Routing, pkg+".Negroni", "Use UseFunc UseHandler UseHandlerFunc With Run", func(e *models.Env, c *interp.Call) *flow.Value {
			s, holder := models.ModelOf[*stack](e, c.Arg(0))
			switch {
			case holder == nil:
				return nil
			case c.Method == "With":
				return flow.Modelled(&stack{slices.Concat(s.handlers, e.AllElements(c.Last()))})
			case c.Method == "Run":
				e.ListenHTTP(c.Site, holder)
			case c.Method == "Use" || c.Method == "UseFunc":
				s.handlers = append(s.handlers, c.Last())
			default:
				s.handlers = append(s.handlers, stacked(e, c.Last()))
			}
			return flow.Zero
		})
		t.Add(pkg+".Negroni", "ServeHTTP", models.ServesHTTP)
	}
}

// stacked makes middleware that runs a plain handler, and then whatever comes next.
func stacked(e *models.Env, handler *flow.Value) *flow.Value {
	return models.Callback(func(c *interp.Call) *flow.Value {
		if e.ServeHTTP(c.Site, handler, c.Arg(0), c.Arg(1)); e.At != nil {
			e.Apply(c.Site, c.Arg(2), c.Arg(0), c.Arg(1))
		}
		return flow.Zero
	}, handler)
}

func (s *stack) Handlers() []*flow.Value { return s.handlers }

func (s *stack) Serve(e *models.Env, site interp.Site, w, r *flow.Value) {
	if len(s.handlers) == 0 {
		return
	}
	rest := &stack{s.handlers[1:]}
	next := models.Callback(func(c *interp.Call) *flow.Value {
		rest.Serve(e, c.Site, c.Arg(len(c.Args)-2), c.Last())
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
