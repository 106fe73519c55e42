package rpc

import (
	"go/token"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
)

// procedure is one method of a gRPC or Connect service. Each gets its own run of the interceptors,
// since they often go by its name or by the type of its message.
type procedure struct {
	label string
	// name is the full name that interceptors see.
	name    *flow.Value
	handler *flow.Value
	params  []*program.Type
	// connects says that interceptors see the message in an envelope.
	connects bool
}

// callState is what interceptors and directives can ask of the request being served.
type callState struct {
	// procedure is the full name of the RPC method that is called, if one is.
	procedure *flow.Value
	// typedFields is the request's fields as a GraphQL directive sees them, with each input object in its Go type.
	typedFields *flow.Value
}

func currentCall(e *models.Env) *callState {
	return models.StateOf[callState](&e.CurrentRequest().Families)
}

// newProcedure returns nil for a method that the program does not implement.
func newProcedure(e *models.Env, label string, name, handler *flow.Value) *procedure {
	fns := slices.DeleteFunc(e.FunctionsIn(handler), func(fn *program.Func) bool { return strings.Contains(fn.Name, ".Unimplemented") })
	if len(fns) == 0 || len(models.ParamTypes(fns[0])) == 0 {
		return nil
	}
	return &procedure{label: label, name: name, handler: handler, params: models.ParamTypes(fns[0])}
}

func (p *procedure) streams() bool { return slices.ContainsFunc(p.params, isStream) }

func isStream(t *program.Type) bool {
	name := t.Base().Name
	return t.Kind == ir.Interface && !models.IsContext(t) || strings.HasPrefix(name, connect+".") && strings.HasSuffix(name, "Stream")
}

// addProcedure adds a method to a router, behind interceptors that intercept calls.
func addProcedure(e *models.Env, r *models.Router, c *interp.Call, p *procedure, interceptors []*flow.Value, intercept func(*models.Env, *procedure, models.Layer, models.Exchange, *models.Router)) {
	layers := e.LayersOf(c, flow.NewList(interceptors...), func(e *models.Env, l models.Layer, x models.Exchange, next *models.Router) {
		currentCall(e).procedure = p.name
		intercept(e, p, l, x, next)
	})
	e.AddRoute(e.Group(r, c.Site, "", layers), &models.Route{Site: c.Site, Method: models.MethodRPC, Pattern: p.label, Handler: p.handler, Serve: p.serve})
}

func (p *procedure) serve(e *models.Env, r *models.Route, x models.Exchange) *flow.Value {
	currentCall(e).procedure = p.name
	args := make([]*flow.Value, len(p.params))
	for i, t := range p.params {
		switch {
		case models.IsContext(t):
			args[i] = x.Context
		case isStream(t):
			args[i] = flow.Modelled(&rpcStream{x.Context})
		case x.Carrier != nil:
			args[i] = e.Unboxed(x.Carrier)
			if p.connects && !t.Is(connect+".Request") {
				args[i] = e.Read(flow.Address(args[i], "Msg"))
			}
		default:
			args[i] = rpcRequest(e, t)
		}
	}
	return e.Apply(r.Site, p.handler, args...)
}

// serveProcedure serves a method that was found by its signature.
func serveProcedure(e *models.Env, r *models.Route, x models.Exchange) *flow.Value {
	p := procedure{name: flow.Something("procedure"), handler: r.Handler, params: models.ParamTypes(e.Program.Func(r.Handler.Name))}
	return p.serve(e, r, x)
}

// request returns what a unary interceptor is given.
func (p *procedure) request(e *models.Env, x models.Exchange) *flow.Value {
	if x.Carrier != nil {
		return x.Carrier
	}
	t := p.params[len(p.params)-1]
	if !t.Is(connect+".Request") && p.connects {
		t = &program.Type{Kind: ir.Pointer, Elem: &program.Type{Kind: ir.Struct, Name: connect + ".Request", Args: []*program.Type{t.Base()}}}
	}
	return flow.Box(rpcRequest(e, t), t)
}

// rpcRequest returns a pointer to the caller's message, or to Connect's envelope around it.
func rpcRequest(e *models.Env, t *program.Type) *flow.Value {
	r := e.CurrentRequest()
	if t = t.Base(); t.Name != connect+".Request" || len(t.Args) == 0 {
		return e.NewObject("message", e.Decoded(t, flow.Zero, r.Body, models.JSONTags, 0))
	}
	message := flow.Box(rpcRequest(e, t.Args[0]), &program.Type{Kind: ir.Pointer, Elem: t.Args[0]})
	envelope := flow.With(flow.With(flow.Unknown(), "Msg", message.Unboxed()), anyField, message)
	return e.NewObject("request", flow.With(envelope, headerField, r.Header))
}

// continuesUnary returns the next step of a unary interceptor.
func continuesUnary(e *models.Env, next *models.Router) *flow.Value {
	return models.Callback(func(c *interp.Call) *flow.Value {
		e.Arrive(next, c.Site, models.Exchange{Context: c.Arg(0), Carrier: c.Last()})
		return c.Yield()
	})
}

// rpcStream is the Model of a stream of messages.
type rpcStream struct{ context *flow.Value }

func (*rpcStream) IsModel() {}

func (s *rpcStream) Call(e *models.Env, c *interp.Call) *flow.Value {
	switch c.Method {
	case "Context":
		return s.context
	case "Recv", "RecvMsg", "Receive", "Msg":
		if len(c.Args) > 1 {
			e.Decode(c.Arg(1), e.CurrentRequest().Body, models.JSONTags)
		} else if t := c.Result.Members()[0]; t.Kind == ir.Pointer {
			return c.Yield(rpcRequest(e, t))
		}
		return c.Yield()
	case "Send", "SendMsg", "SendAndClose":
		models.Responds(e, c)
		return c.Yield()
	case "RequestHeader":
		return e.CurrentRequest().Header
	case "ResponseHeader", "ResponseTrailer":
		return e.CurrentRequest().Writer
	case "Spec":
		return connectSpec(e, c)
	case "Conn":
		return c.Arg(0)
	}
	return c.Yield()
}

// isProcedure matches a method that takes Connect's types, or the messages of a service whose
// generated base its receiver embeds.
func isProcedure(fn *program.Func, params []*program.Type) bool {
	if len(params) == 0 || len(params) > 3 || len(fn.Results) == 0 || !fn.Package.Type(fn.Results[len(fn.Results)-1]).IsError() || fn.Generated() {
		return false
	}
	if len(params) > 1 && models.IsContext(params[0]) && (params[1].Is(connect+".Request") || params[1].Kind == ir.Pointer && isStream(params[1])) {
		return len(fn.TypeParams) == 0
	}
	if !fn.Receiver || !token.IsExported(program.ShortName(fn.Name)) {
		return false
	}
	receiver := fn.Package.Type(fn.Params[0].Type).Base()
	return slices.ContainsFunc(receiver.Fields(), func(f program.Field) bool {
		generated := strings.TrimSuffix(f.Type.Base().Name, f.Name)
		return f.Embedded && (strings.HasPrefix(f.Name, "Unimplemented") || strings.HasPrefix(f.Name, "Unsafe")) && takesMessages(params, generated)
	})
}

func takesMessages(params []*program.Type, generated string) bool {
	last := params[len(params)-1]
	name := last.Base().Name
	if isStream(last) {
		return strings.HasPrefix(name, generated) || strings.HasPrefix(name, grpc+".")
	}
	return len(params) == 2 && models.IsContext(params[0]) && last.Kind == ir.Pointer &&
		(strings.HasPrefix(name, generated) || strings.HasPrefix(name, "google.golang.org/protobuf/") || last.Elem.Decl == nil && strings.HasSuffix(name, "Request"))
}
