package models

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
)

// opaqueCall is a call whose body is not interpreted.
type opaqueCall struct {
	*interp.Call
	nature
	// inputs are the arguments as they stand now, contexts aside.
	inputs  []*flow.Value
	has     flow.Origin
	context *flow.Value
}

// Opaque implements interp.Host. It takes a call to do what its name and types suggest, and takes
// care that nothing which is merely unknown counts as the caller's choice.
func (e *Env) Opaque(c *interp.Call) *flow.Value {
	if v := e.throughWrapper(c); v != nil {
		return v
	}
	if e.iterated(c) {
		return flow.Zero
	}
	o := opaqueCall{Call: c, nature: e.natureOf(c)}
	if o.exits {
		return neverReturns(e, c)
	}
	for i, arg := range c.Args {
		if isContext(c.ArgType(i)) {
			o.context = arg
		} else if !o.logs {
			o.inputs = append(o.inputs, e.input(arg))
			o.has |= o.inputs[len(o.inputs)-1].Has
			if c.ArgType(i).Name == "net/http.ResponseWriter" {
				o.has |= flow.FromWriter
			}
		}
	}
	if o.logs {
		return e.result(o, func(*program.Type) *flow.Value { return flow.Unknown() })
	}
	e.offerHandlers(c)
	if o.has&flow.FromWriter != 0 {
		e.respond(c.Site, flow.NewList(o.inputs...))
	} else if !o.standard && !o.converts {
		e.Record(&trace.Unfollowed{Moment: e.Now(c.Site), Name: c.Method, Args: o.inputs, Unresolved: c.Func == nil, Remote: o.context != nil})
	}
	if returned := e.runCallbacks(o); returned != nil {
		return returned
	}
	data := e.dataOf(o)
	if o.fills && c.Func == nil {
		e.fill(o, data)
	}
	result := apart(e.result(o, func(t *program.Type) *flow.Value { return e.member(o, t, data) }))
	if o.Name == "strings.Cut" && data.Kind == flow.Converted && data.Has&flow.FromCaller != 0 {
		result = flow.New(flow.Tuple, "", flow.Part(data, flow.Position(0)), flow.Part(data, flow.Position(1)), result.Args[2])
	}
	e.noteCheck(o, result)
	return result
}

// Inputs returns a call's arguments as they stand now, without the context and the request.
func (e *Env) Inputs(c *interp.Call) []*flow.Value {
	var inputs []*flow.Value
	for i, arg := range c.Args {
		if t := c.ArgType(i); !isContext(t) && !t.Is("net/http.Request") {
			inputs = append(inputs, e.input(arg))
		}
	}
	return inputs
}

// input returns an argument as it stands now. The server's long-lived objects are not looked into.
func (e *Env) input(arg *flow.Value) *flow.Value {
	if inner := e.Resolve(arg).Unboxed(); e.request != nil && inner.Predates(e.request.start) {
		return inner
	}
	return e.Snapshot(arg)
}

// respond records that a value is sent to the caller.
func (e *Env) respond(at interp.Site, v *flow.Value) {
	e.Record(&trace.Response{Moment: e.Now(at), Value: v})
}

func (e *Env) result(o opaqueCall, member func(*program.Type) *flow.Value) *flow.Value {
	return interp.Each(o.Result, func(_ int, t *program.Type) *flow.Value {
		if isContext(t) && o.context != nil {
			return o.context
		}
		return member(t)
	})
}

// apart gives each of a call's results a value of its own, so that a test of one says nothing of another.
func apart(result *flow.Value) *flow.Value {
	if result.Kind != flow.Tuple {
		return result
	}
	members := slices.Clone(result.Args)
	for i, v := range result.Args {
		if v.Kind == flow.Derived && slices.Contains(result.Args[:i], v) {
			members[i] = flow.New(flow.Derived, v.Name, v.Args...)
		}
	}
	return flow.New(flow.Tuple, "", members...)
}

var errorConstructor = naming.New(`^(New|Errorf?$|Newf|Internal|NotFound|BadRequest|Forbidden|Unauth|Invalid)|Error$|Denied$`)

// errorOf returns the result of a call that yields only an error. One that wraps a failure fails too.
func (e *Env) errorOf(o opaqueCall) *flow.Value {
	if o.Recv == nil && errorConstructor.MatchString(o.Method) {
		return newError(o.inputs...)
	}
	if o.Recv != nil && len(o.inputs) > 0 && o.inputs[0].Kind == flow.Derived && errorBuilder.MatchString(o.inputs[0].Name+"."+o.Method) {
		return newError(o.inputs...)
	}
	for i, arg := range o.Args {
		if o.ArgType(i).IsError() && o.has&flow.FromWriter == 0 {
			return e.Select(arg, newError(arg), flow.Unknown())
		}
	}
	return flow.Unknown()
}

var errorBuilder = naming.New(`(Error|^Newf?)\.(Wrap\w*|With\w+|Err)$|\.Errorf$`)

func (e *Env) member(o opaqueCall, t *program.Type, data *flow.Value) *flow.Value {
	switch {
	case t.IsError() && o.Result == t:
		return e.errorOf(o)
	case t.IsError():
		return flow.Unknown()
	case t.Kind == ir.Bool && o.Result != t:
		return flow.New(flow.Derived, o.Method, o.inputs...)
	case t.Kind == ir.Bool && data.Source != flow.FromCaller:
		return remembered(o.Name, o.inputs, func() *flow.Value { return flow.New(flow.Derived, o.Method, o.inputs...) })
	}
	return data
}

// dataOf returns what the call computes from its inputs.
func (e *Env) dataOf(o opaqueCall) *flow.Value {
	if part := e.gotten(o); part != nil {
		return part
	}
	if (!o.standard || asksServer.MatchString(o.Name)) && e.establishesIdentity(o) {
		if strings.Contains(strings.ToLower(o.Name), "session") {
			return e.Prover.Session(o.Method)
		}
		return e.Prover.Principal(o.Method)
	}
	if !o.converts {
		return flow.New(flow.Derived, o.Method, o.inputs...)
	}
	return e.rememberedEach(o.Name, o.inputs, func(inputs []*flow.Value) *flow.Value {
		variable := slices.DeleteFunc(slices.Clone(inputs), (*flow.Value).IsConstant)
		v := flow.New(flow.Converted, o.Method, variable...)
		v.Has |= flow.FromUnknown
		v.NonZero = len(variable) == 1 && (variable[0].NonZero && variable[0].Has&flow.FromHeap == 0 || isDigest(variable[0]))
		return v
	})
}

func isDigest(v *flow.Value) bool { return v.Kind == flow.Derived && strings.HasPrefix(v.Name, "Sum") }

// gotten returns the part of the caller's input or of the principal that a getter selects, or nil.
func (e *Env) gotten(o opaqueCall) *flow.Value {
	if o.Recv == nil || len(o.inputs) == 0 {
		return nil
	}
	source := o.inputs[0].Source
	if ofPrincipal := source == flow.FromPrincipal && len(o.inputs) == 1 && !o.converts; !ofPrincipal && (!o.gets || source&(flow.FromCaller|flow.FromPrincipal) == 0) {
		return nil
	}
	name := strings.TrimPrefix(o.Method, "Get")
	if len(o.inputs) > 1 {
		name = e.constantText(o.inputs[1], "")
	}
	if name == "" {
		name = flow.AnyElement
	}
	return flow.Part(o.inputs[0], name)
}

func (e *Env) establishesIdentity(o opaqueCall) bool {
	returnsData := slices.ContainsFunc(o.Result.Members(), func(t *program.Type) bool { return !t.IsError() && t.Kind != ir.Bool })
	switch {
	case e.request == nil || !returnsData && !o.fills || o.converts && !strings.HasPrefix(o.Method, "Parse") || o.has&flow.FromWriter != 0:
		return false
	case o.identifies && (o.context != nil || o.has&flow.FromCaller != 0):
		return true
	}
	return o.has&flow.FromCaller != 0 && !convertingPackage.MatchString(o.Name) && slices.ContainsFunc(o.inputs, func(v *flow.Value) bool {
		return (v.Kind != flow.Record || o.standard) && e.Prover.Holds(v, authz.IsCredential)
	})
}

// remembered gives two calls of one function with the same inputs the same result.
func remembered(name string, inputs []*flow.Value, compute func() *flow.Value) *flow.Value {
	var variable []*flow.Value
	for _, input := range inputs {
		if input.IsConstant() {
			name += "," + input.Name + strconv.FormatInt(input.Int, 10)
		} else {
			variable = append(variable, input)
		}
	}
	if len(variable) != 1 || variable[0].Has&(flow.FromCaller|flow.FromPrincipal|flow.FromRow) == 0 {
		return compute()
	}
	return flow.Once(variable[0], name, compute)
}

// rememberedEach is remembered for each of the caller's values that a lone input can be. Code that falls
// back from one to another is often run twice, and must agree with itself.
func (e *Env) rememberedEach(name string, inputs []*flow.Value, compute func(inputs []*flow.Value) *flow.Value) *flow.Value {
	once := func(inputs ...*flow.Value) *flow.Value {
		return remembered(name, inputs, func() *flow.Value { return compute(inputs) })
	}
	if len(inputs) == 1 && inputs[0].Kind == flow.Choice && inputs[0].Has == flow.FromCaller|flow.FromUnknown {
		if each := e.Map(inputs[0], func(v *flow.Value) *flow.Value { return once(v) }); each != nil {
			return each
		}
	}
	return once(inputs...)
}
