package models

import (
	"github.com/tenantvet/tenantvet/analyzer/internal/authz"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
)

// valueContext is the Model of a context with one more value.
type valueContext struct{ parent, key, value *flow.Value }

func (*valueContext) IsModel() {}

// rootContext is the Model of a context that has no parent.
type rootContext uint8

func (rootContext) IsModel() {}

const (
	// background holds nothing.
	background rootContext = iota
	// served is that of a request whose way in is known, though a library on it may add values.
	served
	// assumed is that of a request that is taken to have passed authentication.
	assumed
)

func addContext(t table) {
	t.add("context", "Background TODO", func(*Env, *interp.Call) *flow.Value { return flow.Modelled(background) })
	t.add("context", "WithCancel WithCancelCause WithTimeout WithTimeoutCause WithDeadline WithDeadlineCause WithoutCancel", returns(0))
	t.add("context", "WithValue", func(e *Env, c *interp.Call) *flow.Value {
		return e.addValue(c.Site, c.Arg(0), c.Arg(1), c.Arg(2))
	})
	t.add("context.Context", "Value", func(e *Env, c *interp.Call) *flow.Value { return e.contextValue(c.Arg(0), c.Arg(1)) })
	t.add("context.Context", "Err", succeeds)
}

// addValue returns a context with one more value, and records one that the caller has a part in.
func (e *Env) addValue(site interp.Site, parent, key, value *flow.Value) *flow.Value {
	if e.Snapshot(value).Has&flow.FromCaller != 0 && e.request != nil {
		e.Record(&trace.ContextValue{Moment: e.Now(site), Old: e.contextValue(parent, key), New: value})
	}
	if e.request != nil {
		e.Prover.Share(e.input(value))
	}
	return withValue(parent, key, value)
}

func withValue(parent, key, value *flow.Value) *flow.Value {
	return flow.Modelled(&valueContext{parent, key, value})
}

// contextCarrier is the Model of a framework's value that can serve as a context.
type contextCarrier interface {
	flow.Model
	contextValue(e *Env, self, key *flow.Value) *flow.Value
}

func (e *Env) contextValue(ctx, key *flow.Value) *flow.Value {
	value := e.Map(ctx, func(ctx *flow.Value) *flow.Value {
		switch m := ctx.Unboxed().Model.(type) {
		case *valueContext:
			if sameKey(e.Resolve(m.key), key) {
				return m.value
			}
			return e.contextValue(m.parent, key)
		case contextCarrier:
			return m.contextValue(e, ctx.Unboxed(), key)
		case rootContext:
			// Only first-party code can use a key of a first-party type, and that has all been seen.
			ownKey := key.Kind == flow.Boxed && key.Type.Base().Decl != nil
			if m == background || m == served && ownKey && e.Prover.SurelyAuthenticated() {
				return flow.Zero
			}
			return e.unseenValue(ctx, keyName(key), m == served)
		}
		if ctx.Kind == flow.Boxed && ctx.Type.Base().Decl != nil {
			return e.contextValue(e.field(ctx, "Context"), key)
		}
		return e.unseenValue(ctx, keyName(key), false)
	})
	if value == nil {
		return flow.Unknown()
	}
	return value
}

var plumbingKey = naming.New(`(?i)tx|transaction|^db|db$|dbkey|conn|querier|pool|logger|^log|trace|span|request_?id|locale|lang`)

// identityKey matches the keys under which authentication libraries keep what they have verified.
var identityKey = naming.New(`(?i)user|claims|token|principal|auth|session|identity|subject|account|actor|viewer|caller`)

// unseenValue returns what a context or request holds under a key that no known code has set. Only
// the server can have set it, so it is the principal's.
func (e *Env) unseenValue(holder *flow.Value, name string, mayBeAbsent bool) *flow.Value {
	if v := holder.Recall(name, nil); v != nil {
		return v
	}
	v := flow.Source(flow.FromPrincipal, name)
	if v.NonZero = flow.LooksLikeID(name); plumbingKey.MatchString(name) {
		v = flow.Unknown()
	} else if e.request == nil || e.sawWayIn && !identityKey.MatchString(name) {
		v.Model = authz.Guess{}
	}
	if mayBeAbsent {
		v = e.Either(flow.Zero, v)
	}
	return holder.Remember(name, nil, v)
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

func isContext(t *program.Type) bool { return t.Name == "context.Context" }
