package library

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
	"github.com/tenantvet/tenantvet/analyzer/internal/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/summary"
	"github.com/tenantvet/tenantvet/analyzer/internal/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/trust"
)

// nature is what a callee's name suggests about it.
type nature struct {
	// logs marks logging, metrics and tracing, which no caller sees.
	logs bool
	// exits marks a call that never returns.
	exits bool
	// converts marks a call whose result is its arguments in another form.
	converts bool
	// standard marks the standard library, which knows nothing of identity.
	standard bool
	// fills marks a call that stores its inputs in a pointer argument or in its receiver.
	fills bool
	// gets marks a getter.
	gets bool
	// identifies marks a call that returns who the caller is.
	identifies bool
	// polices marks a call that is named like an access check.
	polices bool
}

var (
	loggingPackage    = naming.New(`^(log|log/slog|expvar|runtime/\w+)\.|zap|zerolog|logrus|opentelemetry|opencensus|dd-trace|newrelic|prometheus|sentry|/log\.|hclog|statsd`)
	convertingPackage = naming.New(`^(strings|strconv|bytes|fmt|path|net/url|net/mail|encoding/\w+|regexp|slices|maps|unicode/\w+|html|bufio|io|mime/\w+|sort|database/sql)\.|uuid\.|ulid\.|/xid\.|ksuid\.|typeid|pgtype\.|/pq\.|/lo\.|/cast\.|/null\.|gjson\.|snowflake\.|bson|wrapperspb\.|structpb\.|/ptr\.|/pointer\.`)
	convertingName    = naming.New(`^(Must)?(Parse|From[A-Z]|To[A-Z]|String$|Ptr$|Int(32|64)?$)`)
	fillingName       = naming.New(`Unmarshal|Decode|Encode$|Scan|^Parse|Bind|^Load|^Read|^Process|Var$|VarP$|^As$|^Copy|Populate|^Set$|^Add$|^Write|^Execute|^Store$|^Claims$|^Put|^Convert$|^Render$`)
	gettingName       = naming.New(`^(Get|Require|MustGet|Default)`)
	identifyingName   = naming.New(`(?i)session|claims|principal|identity|authenticat|currentuser|verify|introspect|(user|tenant|token|subject|auth|jwt)[\w.]*from`)
	asksServer        = naming.New(`^net/http\.(Client\.)?(Do|Get|Post|PostForm)$`)
	policingName      = naming.New(`(?i)authori[sz]|allow|^can[A-Z]?|^may|check|^require|access|permi|enforce|member|^owns|owner|guard|polic|^has`)
)

func (e *Env) natureOf(c *interp.Call) nature {
	key := c.Name + " " + c.Method
	n, ok := e.natures[key]
	if ok {
		return n
	}
	external := c.Func == nil && c.Name != "" && (c.Recv == nil || c.Recv.Base().Decl == nil)
	host, _, nested := strings.Cut(c.Name, "/")
	n = nature{
		logs:       external && loggingPackage.MatchString(c.Name),
		standard:   external && (!nested || !strings.Contains(host, ".")) && c.Name[0] != '.',
		fills:      fillingName.MatchString(c.Method),
		gets:       gettingName.MatchString(c.Method),
		identifies: identifyingName.MatchString(c.Name[strings.LastIndexByte(c.Name, '/')+1:] + c.Method),
		polices:    policingName.MatchString(c.Method),
	}
	n.exits = n.logs && (strings.HasPrefix(c.Method, "Fatal") || strings.HasPrefix(c.Method, "Panic")) && len(c.Result.Members()) == 0
	n.converts = external && convertingPackage.MatchString(c.Name) || convertingName.MatchString(c.Method) && !n.identifies
	e.natures[key] = n
	return n
}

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
	result := e.result(o, func(t *program.Type) *flow.Value { return e.member(o, t, data) })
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
	case t.Kind == summary.Bool && o.Result != t:
		return flow.New(flow.Derived, o.Method, o.inputs...)
	case t.Kind == summary.Bool && data.Source != flow.FromCaller:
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
		return e.Ledger.Principal(o.Method)
	}
	if !o.converts {
		return flow.New(flow.Derived, o.Method, o.inputs...)
	}
	if len(o.inputs) == 1 && o.inputs[0].Kind == flow.Choice && o.has == flow.FromCaller|flow.FromUnknown {
		// Code that falls back from one source to another is often run twice, and must agree with itself.
		if each := e.Map(o.inputs[0], func(v *flow.Value) *flow.Value { return converted(o, v) }); each != nil {
			return each
		}
	}
	return converted(o, o.inputs...)
}

func converted(o opaqueCall, inputs ...*flow.Value) *flow.Value {
	variable := slices.DeleteFunc(slices.Clone(inputs), (*flow.Value).IsConstant)
	return remembered(o.Name, inputs, func() *flow.Value {
		v := flow.New(flow.Converted, o.Method, variable...)
		v.Has |= flow.FromUnknown
		v.NonZero = len(variable) == 1 && variable[0].NonZero && variable[0].Has&flow.FromHeap == 0
		return v
	})
}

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
	returnsData := slices.ContainsFunc(o.Result.Members(), func(t *program.Type) bool { return !t.IsError() && t.Kind != summary.Bool })
	switch {
	case e.request == nil || !returnsData && !o.fills || o.converts && !strings.HasPrefix(o.Method, "Parse") || o.has&flow.FromWriter != 0:
		return false
	case o.identifies && (o.context != nil || o.has&flow.FromCaller != 0):
		return true
	}
	return o.has&flow.FromCaller != 0 && !convertingPackage.MatchString(o.Name) && slices.ContainsFunc(o.inputs, func(v *flow.Value) bool {
		return (v.Kind != flow.Record || o.standard) && e.Ledger.Holds(v, trust.IsCredential)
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

// fill stores the call's data in the memory that its arguments address.
func (e *Env) fill(o opaqueCall, data *flow.Value) {
	for i, arg := range o.Args {
		target := e.Resolve(arg).Unboxed()
		accumulates := i == 0 && o.Recv != nil && target.Kind == flow.Derived && strings.HasPrefix(o.Method, "Write")
		if !accumulates && (target.Kind != flow.Object && target.Kind != flow.Pointer || !fillable(o, i)) {
			continue
		}
		if e.request == nil || !target.Predates(e.request.start) {
			e.Write(target, written(o, data))
		}
	}
}

// written returns what a call leaves in a destination. Encoding one value piece by piece leaves just
// that value, however many pieces there are.
func written(o opaqueCall, data *flow.Value) *flow.Value {
	if data.Kind == flow.Converted && len(data.Args) == 2 && o.Method == "Encode" {
		return flow.New(flow.Converted, o.Method, data.Args[1])
	}
	return data
}

// fillable reports whether an argument looks like a destination rather than a source.
func fillable(o opaqueCall, i int) bool {
	if i == 0 && o.Recv != nil {
		return o.Recv.Kind == summary.Pointer && o.Method != "Bind" && !o.Recv.Is("net/http.Request")
	}
	switch t := o.ArgType(i); {
	case t.Is("net/http.Request"), o.Method == "Set", o.Method == "Add", o.Method == "Store", strings.HasPrefix(o.Method, "Write"):
		return false
	case t.IsBytes(), strings.HasPrefix(o.Method, "Execute"), o.Method == "Encode", o.Method == "Render", o.Method == "Convert":
		return t.Name == "io.Writer" || t.IsBytes() && i == 0 && (o.Method == "Encode" || o.Method == "Decode" || strings.HasPrefix(o.Method, "Read"))
	}
	return true
}

// runCallbacks calls the first-party functions among the arguments, as a retry, transaction or
// iteration helper would. If one returns just what the call does, that is the call's result.
func (e *Env) runCallbacks(o opaqueCall) *flow.Value {
	for i, arg := range o.Args {
		fn := e.Program.Func(arg.Unboxed().Name)
		if arg.Unboxed().Kind != flow.Closure || fn == nil || o.Func != nil || i == 0 && o.Recv != nil || e.shapeOf(fn) != nil {
			continue
		}
		params := fn.Params
		if arg.Unboxed().Type != nil {
			params = params[1:]
		}
		args := make([]*flow.Value, len(params))
		for p, param := range params {
			args[p] = e.callbackArgument(o, fn.Package.Type(param.Type))
		}
		start := e.At
		returned := e.Apply(o.Site, arg, args...)
		if e.At == nil {
			e.At = start
		} else if sameResults(fn, o.Result) {
			return returned
		}
	}
	return nil
}

func (e *Env) callbackArgument(o opaqueCall, t *program.Type) *flow.Value {
	switch {
	case isContext(t) && o.context != nil:
		return o.context
	case isTransaction(t) && len(o.inputs) > 0:
		return o.inputs[0]
	case o.converts && len(o.inputs) > 0 && o.inputs[0].Kind != flow.Closure:
		return e.Read(flow.Address(o.inputs[0], flow.AnyElement))
	}
	return flow.Unknown()
}

func sameResults(fn *program.Func, result *program.Type) bool {
	return len(fn.Results) > 0 && slices.EqualFunc(fn.Results, result.Members(), func(id summary.TypeID, t *program.Type) bool {
		return program.Identical(fn.Package.Type(id), t)
	})
}

// Success returns the condition that a call's result says yes, or nil if it says neither yes nor no.
func (e *Env) Success(results []*program.Type, result *flow.Value) *flow.Value {
	member := func(i int) *flow.Value {
		if len(results) == 1 {
			return result
		}
		return e.Member(result, i)
	}
	if i := slices.IndexFunc(results, func(t *program.Type) bool { return t.Kind == summary.Bool }); i >= 0 {
		return member(i)
	}
	if i := slices.IndexFunc(results, (*program.Type).IsError); i >= 0 {
		return flow.Negate(member(i))
	}
	return nil
}

// noteCheck presumes that a call which takes both a value and the principal checks the one against
// the other, and that one which takes a stored secret and the caller's input verifies it.
func (e *Env) noteCheck(o opaqueCall, result *flow.Value) {
	success := e.Success(o.Result.Members(), result)
	if success == nil && o.Func != nil && o.polices {
		// It was too long to follow, and its verdict is of a type of its own.
		success = flow.True
	}
	if success == nil || o.converts || o.has&flow.FromWriter != 0 && !o.polices {
		return
	}
	if o.has&flow.FromRow != 0 && o.has&flow.FromCaller != 0 {
		e.Ledger.VerifySecrets(success, o.inputs)
	}
	if o.standard {
		return
	}
	if o.polices && (o.context != nil || o.has&flow.FromPrincipal != 0) {
		e.Ledger.Permit()
		if slices.ContainsFunc(e.Ledger.Names(flow.New(flow.Derived, o.Method, o.inputs...)), e.Ledger.NamesAdministrator) {
			e.Ledger.Promote(success)
		}
	}
	if o.has&flow.FromPrincipal != 0 && (o.Func == nil || o.polices) || o.polices && (o.context != nil || o.Func != nil) {
		e.Ledger.Presume(o.Site, success, e.Inputs(o.Call)...)
	}
}
