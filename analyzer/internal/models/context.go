package models

import (
	"cmp"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
)

// valueContext is the Model of a context with one more value.
type valueContext struct{ parent, key, value *flow.Value }

func (*valueContext) IsModel() {}

// RootContext is the Model of a context that has no parent.
type RootContext uint8

func (RootContext) IsModel() {}

const (
	// Background holds nothing.
	Background RootContext = iota
	// Served is that of a request whose way in is known, though a library on it may add values.
	Served
	// Assumed is that of a request that is taken to have passed authentication.
	Assumed
)

// AddValue returns a context with one more value, and records one that the caller has a part in.
func (e *Env) AddValue(site interp.Site, parent, key, value *flow.Value) *flow.Value {
	if e.Snapshot(value).Has&flow.FromCaller != 0 && e.Request != nil {
		e.Record(&trace.ContextValue{Moment: e.Now(site), Old: e.ContextValue(parent, key), New: value})
	}
	if e.Request != nil {
		e.Authorizer.Shared(e.Input(value))
		if value.Has&(flow.FromRow|flow.FromHeap) != 0 {
			e.Store(&e.Request.Kept, flow.NewList(value, e.Load(&e.Request.Kept)))
		}
	}
	return WithValue(parent, key, value)
}

// WithValue returns a context with one more value, and records nothing.
func WithValue(parent, key, value *flow.Value) *flow.Value {
	return flow.Modelled(&valueContext{parent, key, value})
}

// ContextCarrier is the Model of a framework's value that can serve as a context.
type ContextCarrier interface {
	flow.Model
	ContextValue(e *Env, self, key *flow.Value) *flow.Value
}

// ContextValue returns what a context holds under a key.
func (e *Env) ContextValue(ctx, key *flow.Value) *flow.Value {
	return (&contextSearch{Env: e, key: key, found: map[*flow.Value]*flow.Value{}}).in(ctx)
}

// contextSearch looks for a key in each context once. Middleware that adds a value only on some paths
// doubles the ways to the contexts before it.
type contextSearch struct {
	*Env
	key   *flow.Value
	found map[*flow.Value]*flow.Value
}

func (s *contextSearch) in(ctx *flow.Value) *flow.Value {
	if ctx = s.Resolve(ctx); s.found[ctx] == nil {
		s.found[ctx] = cmp.Or(s.search(ctx), flow.Unknown())
	}
	return s.found[ctx]
}

func (s *contextSearch) search(ctx *flow.Value) *flow.Value {
	if ctx.Kind == flow.Choice {
		values := make([]*flow.Value, len(ctx.Args))
		for arm := range s.Live(ctx.Join).All {
			if ctx.Args[arm] != nil {
				values[arm] = s.in(ctx.Args[arm])
			}
		}
		return ctx.Join.Choose(values...)
	}
	switch m := ctx.Unboxed().Model.(type) {
	case *valueContext:
		if sameKey(s.Resolve(m.key), s.key) {
			return m.value
		}
		return s.in(m.parent)
	case ContextCarrier:
		return m.ContextValue(s.Env, ctx.Unboxed(), s.key)
	case RootContext:
		// Only first-party code can use a key of a first-party type, and that has all been seen.
		ownKey := s.key.Kind == flow.Boxed && s.key.Type.Base().Decl != nil
		if m == Background || m == Served && ownKey && s.Authorizer.SurelyAuthenticated() {
			return flow.Zero
		}
		return s.Authorizer.UnseenValue(ctx, keyName(s.key), m == Served)
	}
	if ctx.Kind == flow.Boxed && ctx.Type.Base().Decl != nil {
		return s.in(s.FieldOf(ctx, "Context"))
	}
	return s.Authorizer.UnseenValue(ctx, keyName(s.key), false)
}

func sameKey(a, b *flow.Value) bool {
	if a.Kind == flow.Boxed && b.Kind == flow.Boxed && !program.Identical(a.Type, b.Type) {
		return false
	}
	a, b = a.Unboxed(), b.Unboxed()
	if a.Kind == flow.Record && b.Kind == flow.Record {
		return sameKey(a.Args[1], b.Args[1])
	}
	return a == b || a.IsConstant() && a.Kind == b.Kind && a.Int == b.Int && (a.Kind == flow.Number || a.Name == b.Name)
}

func keyName(key *flow.Value) string {
	if inner := key.Unboxed(); inner.Name != "" && inner.Kind != flow.Object || key.Kind != flow.Boxed {
		return inner.Name
	}
	return program.ShortName(key.Type.Base().Name)
}

// IsContext reports whether a type is context.Context.
func IsContext(t *program.Type) bool { return t.Name == "context.Context" }

// IsWebContext reports whether a type is a library's own kind of context, such as a framework gives its handlers.
func IsWebContext(t *program.Type) bool {
	return !IsContext(t) && t.Base().Decl == nil && (strings.HasSuffix(t.Base().Name, "Context") || t.Is("github.com/gofiber/fiber.Ctx"))
}
