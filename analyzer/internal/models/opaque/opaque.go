// Package opaque is the default for calls that have no model.
package opaque

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/tokens"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/web"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
)

// Default is the model of a call that has no other. It takes a call to do what its name and types
// suggest. What it returns or fills has the origins of its arguments.
func Default(e *models.Env, c *interp.Call) *flow.Value {
	if v := web.ThroughWrapper(e, c); v != nil {
		return v
	}
	if v := web.Inferred(e, c); v != nil {
		return v
	}
	if v := web.Wrapped(e, c); v != nil {
		return v
	}
	if v := throughDecorator(e, c); v != nil {
		return v
	}
	if iterated(e, c) {
		return flow.Zero
	}
	o := models.OpaqueCall{Call: c, Nature: natureOf(e, c)}
	if o.Exits {
		if strings.HasPrefix(c.Method, "Panic") {
			e.Panic(c.Site, flow.Something(""))
		}
		return models.NeverReturns(e, c)
	}
	if v := cloned(e, o); v != nil {
		return v
	}
	if o.Waits {
		e.Await()
	}
	for i, arg := range c.Args {
		if models.IsContext(c.ArgType(i)) {
			o.Context = arg
		} else if !o.Logs {
			o.Inputs = append(o.Inputs, e.Input(arg))
			o.Has |= o.Inputs[len(o.Inputs)-1].Has
			if c.ArgType(i).Name == "net/http.ResponseWriter" {
				o.Has |= flow.FromWriter
			}
		}
	}
	if o.Logs {
		return resultOf(o, func(t *program.Type) *flow.Value {
			if t.Kind == ir.Pointer && o.Result == t && constructorName.MatchString(o.Method) {
				return flow.Something("")
			}
			return flow.Unknown()
		})
	}
	if v := received(e, o); v != nil {
		return v
	}
	web.OfferHandlers(e, c)
	if o.Has&flow.FromWriter != 0 {
		writes(e, o)
	} else if exports(e, o); !o.Standard && !o.Converts {
		e.Record(&trace.Unfollowed{Moment: e.Now(c.Site), Name: c.Method, Args: o.Inputs, Unresolved: c.Func == nil, Remote: o.Context != nil})
	}
	returned, rows := runCallbacks(e, o)
	if returned != nil {
		return returned
	}
	if len(rows) > 0 {
		o.Inputs, o.Has = append(o.Inputs, rows...), o.Has|flow.NewList(rows...).Has
		if o.Has&flow.FromWriter != 0 {
			writes(e, o)
		}
	}
	if verdict := tokens.Opens(e, o); verdict != nil {
		return verdict
	}
	data := dataOf(e, o)
	if c.Func == nil {
		fill(e, o, data)
		writesThrough(e, o, data)
	}
	result := distinct(c.State, resultOf(o, func(t *program.Type) *flow.Value { return memberOf(e, o, t, data) }))
	if o.Name == "strings.Cut" && data.Kind == flow.Converted && data.Has&flow.FromCaller != 0 {
		result = flow.New(flow.Tuple, "", e.Part(data, flow.Position(0)), e.Part(data, flow.Position(1)), result.Args[2])
	}
	e.Authorizer.Called(o, result)
	return eitherMadeOrFailed(e, o, result)
}

var constructorName = naming.New(`^(New|Must)`)

// eitherMadeOrFailed gives the results of a function that makes an object from the server's own settings: an
// object, or else an error. A variable that is filled on first use is then known to be set. Otherwise each use
// would add a case to all later ones.
func eitherMadeOrFailed(e *models.Env, o models.OpaqueCall, result *flow.Value) *flow.Value {
	types := o.Result.Members()
	constructs := o.Func == nil && constructorName.MatchString(o.Method)
	if constructs && len(types) == 1 && result.Kind == flow.Derived && result.Has&origins == 0 && (types[0].Kind == ir.Pointer || types[0].Kind == ir.Interface && !types[0].IsError()) {
		result.NonZero = true
	}
	if !o.Standard || o.Recv != nil || o.Has&(origins|flow.FromHeap|flow.FromWriter) != 0 || len(types) != 2 || types[0].Kind != ir.Pointer || !types[1].IsError() || result.Args[0].Kind != flow.Derived {
		return result
	}
	made, outcome := flow.New(flow.Derived, o.Method, o.Inputs...), e.Fork(2)
	made.NonZero = true
	return flow.New(flow.Tuple, "", outcome.Choose(made, flow.Zero), outcome.Choose(flow.Zero, flow.Something("")))
}

func resultOf(o models.OpaqueCall, member func(*program.Type) *flow.Value) *flow.Value {
	return interp.Each(o.Result, func(_ int, t *program.Type) *flow.Value {
		if models.IsContext(t) && o.Context != nil {
			return o.Context
		}
		return member(t)
	})
}

// distinct gives each of a call's results a value of its own, so that a test of one says nothing of another.
func distinct(s *flow.State, result *flow.Value) *flow.Value {
	if result.Kind != flow.Tuple {
		return result
	}
	members := slices.Clone(result.Args)
	for i, v := range result.Args {
		if v.Kind == flow.Derived && slices.Contains(result.Args[:i], v) {
			members[i] = s.Once(v, "(result)"+flow.Position(int64(i)), func() *flow.Value { return flow.New(flow.Derived, v.Name, v.Args...) })
		}
	}
	return flow.New(flow.Tuple, "", members...)
}

func memberOf(e *models.Env, o models.OpaqueCall, t *program.Type, data *flow.Value) *flow.Value {
	switch {
	case t.IsError() && o.Result == t:
		return errorOf(e, o)
	case t.IsError():
		return flow.Unknown()
	case o.Result == t && isLibraryError(t) && constructsError(o):
		return libraryError(o)
	case t.Kind == ir.Bool && o.Result != t:
		return flow.New(flow.Derived, o.Method, o.Inputs...)
	case t.Kind == ir.Bool && data.Source != flow.FromCaller:
		return derived(e, o, o.Name+"?")
	case t.Is("net/http.Request") && o.Recv != nil && len(o.Inputs) == 1:
		// A connection knows the request that it was made from.
		if i := slices.IndexFunc(o.Inputs[0].Args, isRequest); i >= 0 && o.Inputs[0].Kind == flow.Derived {
			return e.NewObject("request", o.Inputs[0].Args[i])
		}
	}
	return data
}

// dataOf returns what the call computes from its inputs.
func dataOf(e *models.Env, o models.OpaqueCall) *flow.Value {
	if part := gotten(e, o); part != nil {
		return part
	}
	if reply := tokens.Redeemed(e, o); reply != nil {
		return reply
	}
	if tokens.AsksProvider(e, o) {
		return e.Authorizer.Claims()
	}
	// A decoder that was made from the whole request reads its body, and not its credential.
	if !o.Fills || !isRequest(soleSource(e, o.Inputs)) || e.Authorizer.NamesIdentity(o.Call) {
		if identity := e.Authorizer.IdentityFrom(o); identity != nil {
			return identity
		}
	}
	if writer := opened(e, o); writer != nil {
		return writer
	}
	if !o.Converts {
		return derived(e, o, o.Name)
	}
	return e.RememberedEach(o.Name, o.Inputs, func(inputs []*flow.Value) *flow.Value {
		variable := slices.DeleteFunc(slices.Clone(inputs), (*flow.Value).IsConstant)
		v := flow.New(flow.Converted, o.Method, variable...)
		v.Has |= flow.FromUnknown
		v.NonZero = len(variable) == 1 && (variable[0].NonZero && variable[0].Has&flow.FromHeap == 0 || variable[0].IsDigest())
		return v
	})
}

// derived returns what a call computes in a way that is not known. One that takes no context, and
// writes nothing, gives the same for the same inputs.
func derived(e *models.Env, o models.OpaqueCall, name string) *flow.Value {
	compute := func() *flow.Value { return flow.New(flow.Derived, o.Method, o.Inputs...) }
	if o.Context != nil || o.Name == "" || o.Has&flow.FromWriter != 0 || statefulName.MatchString(o.Method) || readsOn(o) {
		return compute()
	}
	var inputs []*flow.Value
	for i, input := range o.Inputs {
		if elements, exact := e.Elements(input); i == len(o.Inputs)-1 && o.Variadic() && exact {
			for _, element := range elements {
				inputs = append(inputs, e.Input(element))
			}
		} else {
			inputs = append(inputs, input)
		}
	}
	return e.Remembered(name, inputs, compute)
}

// readsOn reports whether a method takes the next value from a decoder: it has no arguments, and can fail.
func readsOn(o models.OpaqueCall) bool {
	return o.Recv != nil && len(o.Args) == 1 && (o.Recv.Kind == ir.Pointer || o.Recv.Kind == ir.Interface) &&
		slices.ContainsFunc(o.Result.Members(), (*program.Type).IsError)
}

// statefulName matches the calls that give something else each time: they make an object, or take the next piece of one.
var statefulName = naming.New(`^(New|Next|Read|Pop|Scan$|Token$|Generate|Rand|Open|Create|Begin|More$)`)

// gotten returns the part of the caller's input or of the principal that a getter selects, or nil.
func gotten(e *models.Env, o models.OpaqueCall) *flow.Value {
	if o.Recv == nil || len(o.Inputs) == 0 {
		return nil
	}
	source := o.Inputs[0].Source
	if ofPrincipal := source == flow.FromPrincipal && len(o.Inputs) == 1 && !o.Converts; !ofPrincipal && (!o.Gets || source&(flow.FromCaller|flow.FromPrincipal) == 0) {
		return nil
	}
	name := strings.TrimPrefix(o.Method, "Get")
	if len(o.Inputs) > 1 {
		name = e.TextOr(o.Inputs[1], "")
	}
	if name == "" {
		name = flow.AnyElement
	}
	return e.Part(o.Inputs[0], name)
}
