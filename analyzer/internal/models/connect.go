package models

import (
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
)

const connect = "connectrpc.com/connect"

// Where a modelled connect.Request keeps what its methods return.
const (
	headerField = "(header)"
	anyField    = "(any)"
)

func addConnect(t table) {
	t.add(connect, "WithInterceptors WithHandlerOptions WithOptions", makesOption)
	t.addAs(Routing, connect, "NewUnaryHandler NewUnaryHandlerSimple NewServerStreamHandler NewServerStreamHandlerSimple "+
		"NewClientStreamHandler NewClientStreamHandlerSimple NewBidiStreamHandler", func(e *Env, c *interp.Call) *flow.Value {
		r := e.newRouter()
		e.addConnectMethod(r, c, e.newProcedure(e.patternOf(c.Arg(0)), c.Arg(0), c.Arg(1)))
		return flow.Modelled(r)
	})
	t.add(connect+".UnaryInterceptorFunc", "WrapUnary", func(e *Env, c *interp.Call) *flow.Value {
		return e.Apply(c.Site, c.Arg(0), c.Arg(1))
	})
	t.add(connect+".UnaryInterceptorFunc", "WrapStreamingHandler", returns(1))
	t.add(connect, "NewError", makesError)
	t.add(connect, "NewRequest NewResponse", func(e *Env, c *interp.Call) *flow.Value {
		return e.NewObject(c.Method, flow.With(flow.With(flow.Unknown(), "Msg", c.Arg(0)), headerField, e.NewMap()))
	})
	for _, request := range []string{connect + ".Request", connect + ".AnyRequest"} {
		t.add(request, "Header", readsField(headerField))
		t.add(request, "Any", readsField(anyField))
		t.add(request, "Spec", connectSpec)
		t.add(request, "Peer HTTPMethod", unknownResult)
	}
	for _, response := range []string{connect + ".Response", connect + ".AnyResponse"} {
		t.add(response, "Header Trailer", part(writerPart).whole)
	}
	t.add(connect, "CallInfoForHandlerContext", func(_ *Env, c *interp.Call) *flow.Value {
		return c.Yield(flow.Modelled(&rpcStream{c.Arg(0)}), flow.True)
	})
}

// readsField makes the model of a method that returns a field of its receiver.
func readsField(name string) model {
	return func(e *Env, c *interp.Call) *flow.Value { return e.Read(flow.Address(e.unboxed(c.Arg(0)), name)) }
}

func connectSpec(e *Env, _ *interp.Call) *flow.Value {
	return flow.With(flow.With(flow.Unknown(), "IsClient", flow.Zero), "Procedure", e.procedureName())
}

func (e *Env) procedureName() *flow.Value {
	if name := e.currentRequest().procedure; name != nil {
		return name
	}
	return flow.Unknown()
}

// addConnectMethod adds a method, with the interceptors among the call's options.
func (e *Env) addConnectMethod(r *router, c *interp.Call, p *procedure) {
	if p != nil {
		p.connects = true
		e.addProcedure(r, c, p, e.connectInterceptors(c.Last()), interceptConnect)
	}
}

func (e *Env) connectInterceptors(options *flow.Value) (interceptors []*flow.Value) {
	for _, element := range e.elements(options) {
		if name, holder := modelOf[option](e, element); name == "WithInterceptors" {
			interceptors = append(interceptors, e.elements(holder.Args[0])...)
		} else if holder != nil {
			interceptors = append(interceptors, e.connectInterceptors(holder.Args[0])...)
		}
	}
	return interceptors
}

func interceptConnect(e *Env, p *procedure, l layer, x exchange, next *router) {
	if !p.streams() {
		if handler := e.Invoke(l.site, l.value, "WrapUnary", e.continuesUnary(next)); e.At != nil {
			e.Apply(l.site, handler, x.context, p.request(e, x))
		}
		return
	}
	passOn := callback(func(c *interp.Call) *flow.Value {
		e.arrive(next, c.Site, exchange{context: c.Arg(0)})
		return c.Yield()
	})
	if handler := e.Invoke(l.site, l.value, "WrapStreamingHandler", passOn); e.At != nil {
		e.Apply(l.site, handler, x.context, flow.Modelled(&rpcStream{x.context}))
	}
}

// servesConnectService is the model of a generated NewXHandler that is in another module.
func servesConnectService(e *Env, c *interp.Call) *flow.Value {
	r := e.newRouter()
	for _, p := range e.proceduresOf(c, 0, "Handler") {
		e.addConnectMethod(r, c, p)
	}
	return c.Yield(flow.Unknown(), flow.Modelled(r))
}
