package models

import (
	"go/token"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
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

// newProcedure returns nil for a method that the program does not implement.
func (e *Env) newProcedure(label string, name, handler *flow.Value) *procedure {
	fns := slices.DeleteFunc(e.functionsIn(handler), func(fn *program.Func) bool { return strings.Contains(fn.Name, ".Unimplemented") })
	if len(fns) == 0 || len(paramTypes(fns[0])) == 0 {
		return nil
	}
	return &procedure{label: label, name: name, handler: handler, params: paramTypes(fns[0])}
}

// boundMethod returns a method of an interface value.
func boundMethod(receiver *flow.Value, iface *program.Type, name string) *flow.Value {
	method := interp.FuncValue(name, receiver)
	if method.Type = iface; iface.Kind != ir.Interface {
		method.Type = &program.Type{Kind: ir.Interface}
	}
	return method
}

func (p *procedure) streams() bool { return slices.ContainsFunc(p.params, isStream) }

func isStream(t *program.Type) bool {
	name := t.Base().Name
	return t.Kind == ir.Interface && !isContext(t) || strings.HasPrefix(name, connect+".") && strings.HasSuffix(name, "Stream")
}

// addProcedure adds a method to a router, behind interceptors that intercept calls.
func (e *Env) addProcedure(r *router, c *interp.Call, p *procedure, interceptors []*flow.Value, intercept func(*Env, *procedure, layer, exchange, *router)) {
	layers := e.layersOf(c, flow.NewList(interceptors...), func(e *Env, l layer, x exchange, next *router) {
		e.request.procedure = p.name
		intercept(e, p, l, x, next)
	})
	e.addRoute(e.group(r, c.Site, "", layers), &route{site: c.Site, method: rpc, pattern: p.label, handler: p.handler, serve: p.serve})
}

func (p *procedure) serve(e *Env, r *route, x exchange) *flow.Value {
	e.request.procedure = p.name
	args := make([]*flow.Value, len(p.params))
	for i, t := range p.params {
		switch {
		case isContext(t):
			args[i] = x.context
		case isStream(t):
			args[i] = flow.Modelled(&rpcStream{x.context})
		case x.carrier != nil:
			args[i] = e.unboxed(x.carrier)
			if p.connects && !t.Is(connect+".Request") {
				args[i] = e.Read(flow.Address(args[i], "Msg"))
			}
		default:
			args[i] = e.rpcRequest(t)
		}
	}
	return e.Apply(r.site, p.handler, args...)
}

// serveProcedure serves a method that was found by its signature.
func serveProcedure(e *Env, r *route, x exchange) *flow.Value {
	p := procedure{name: flow.Something("procedure"), handler: r.handler, params: paramTypes(e.Program.Func(r.handler.Name))}
	return p.serve(e, r, x)
}

// request returns what a unary interceptor is given.
func (p *procedure) request(e *Env, x exchange) *flow.Value {
	if x.carrier != nil {
		return x.carrier
	}
	t := p.params[len(p.params)-1]
	if !t.Is(connect+".Request") && p.connects {
		t = &program.Type{Kind: ir.Pointer, Elem: &program.Type{Kind: ir.Struct, Name: connect + ".Request", Args: []*program.Type{t.Base()}}}
	}
	return flow.Box(e.rpcRequest(t), t)
}

// rpcRequest returns a pointer to the caller's message, or to Connect's envelope around it.
func (e *Env) rpcRequest(t *program.Type) *flow.Value {
	r := e.currentRequest()
	if t = t.Base(); t.Name != connect+".Request" || len(t.Args) == 0 {
		return e.NewObject("message", decoded(t, flow.Zero, r.body, jsonTags, 0))
	}
	message := flow.Box(e.rpcRequest(t.Args[0]), &program.Type{Kind: ir.Pointer, Elem: t.Args[0]})
	envelope := flow.With(flow.With(flow.Unknown(), "Msg", message.Unboxed()), anyField, message)
	return e.NewObject("request", flow.With(envelope, headerField, r.header))
}

// continuesUnary returns the next step of a unary interceptor.
func (e *Env) continuesUnary(next *router) *flow.Value {
	return callback(func(c *interp.Call) *flow.Value {
		e.arrive(next, c.Site, exchange{c.Arg(0), c.Last()})
		return c.Yield()
	})
}

// rpcStream is the Model of a stream of messages.
type rpcStream struct{ context *flow.Value }

func (*rpcStream) IsModel() {}

func (s *rpcStream) call(e *Env, c *interp.Call) *flow.Value {
	switch c.Method {
	case "Context":
		return s.context
	case "Recv", "RecvMsg", "Receive", "Msg":
		if len(c.Args) > 1 {
			e.decode(c.Arg(1), e.currentRequest().body, jsonTags)
		} else if t := c.Result.Members()[0]; t.Kind == ir.Pointer {
			return c.Yield(e.rpcRequest(t))
		}
		return c.Yield()
	case "Send", "SendMsg", "SendAndClose":
		responds(e, c)
		return c.Yield()
	case "RequestHeader":
		return e.currentRequest().header
	case "ResponseHeader", "ResponseTrailer":
		return e.currentRequest().writer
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
	if len(params) > 1 && isContext(params[0]) && (params[1].Is(connect+".Request") || params[1].Kind == ir.Pointer && isStream(params[1])) {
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
	return len(params) == 2 && isContext(params[0]) && last.Kind == ir.Pointer &&
		(strings.HasPrefix(name, generated) || strings.HasPrefix(name, "google.golang.org/protobuf/") || last.Elem.Decl == nil && strings.HasSuffix(name, "Request"))
}
