package rpc

import (
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
)

const connect = "connectrpc.com/connect"

// Where a modelled connect.Request keeps what its methods return.
const (
	headerField = "(header)"
	anyField    = "(any)"
)

var connectRows = []models.Row{
	{Owner: connect, Names: "WithInterceptors WithHandlerOptions WithOptions", Model: models.MakesOption},
	{Owner: connect, Names: "WithConditionalHandlerOptions", Model: models.MakesOption},
	{Owner: connect + ".UnaryInterceptorFunc", Names: "WrapStreamingHandler", Model: models.Returns(1)},
	{Owner: connect, Names: "NewError", Model: models.MakesError},
	{Owner: connect + ".Response", Names: "Header Trailer", Model: models.WriterSource.Whole},
	{Owner: connect + ".AnyResponse", Names: "Header Trailer", Model: models.WriterSource.Whole},
}

var connectRequestRows = []models.Row{
	{Names: "Header", Model: readsField(headerField)},
	{Names: "Any", Model: readsField(anyField)},
	{Names: "Spec", Model: connectSpec},
	{Names: "Peer HTTPMethod", Model: models.UnknownResult},
}

func addConnect(t models.Table) {
	t.AddRows("", connectRows)
	t.AddAs(models.Routing, connect, "NewUnaryHandler NewUnaryHandlerSimple NewServerStreamHandler NewServerStreamHandlerSimple "+
		"NewClientStreamHandler NewClientStreamHandlerSimple NewBidiStreamHandler", func(e *models.Env, c *interp.Call) *flow.Value {
		r := e.NewRouter()
		addConnectMethod(e, r, c, newProcedure(e, e.PatternOf(c.Arg(0)), c.Arg(0), c.Arg(1)))
		return flow.Modelled(r)
	})
	t.Add(connect+".UnaryInterceptorFunc", "WrapUnary", func(e *models.Env, c *interp.Call) *flow.Value {
		return e.Apply(c.Site, c.Arg(0), c.Arg(1))
	})
	t.Add(connect, "NewRequest NewResponse", func(e *models.Env, c *interp.Call) *flow.Value {
		return e.NewObject(c.Method, flow.With(flow.With(flow.Unknown(), "Msg", c.Arg(0)), headerField, e.NewMap()))
	})
	for _, request := range []string{connect + ".Request", connect + ".AnyRequest"} {
		t.AddRows(request, connectRequestRows)
	}
	t.Add(connect, "CallInfoForHandlerContext", func(_ *models.Env, c *interp.Call) *flow.Value {
		return c.Yield(flow.Modelled(&rpcStream{c.Arg(0)}), flow.True)
	})
}

// readsField makes the model of a method that returns a field of its receiver.
func readsField(name string) models.Model {
	return func(e *models.Env, c *interp.Call) *flow.Value {
		return e.Read(flow.Address(e.Unboxed(c.Arg(0)), name))
	}
}

func connectSpec(e *models.Env, _ *interp.Call) *flow.Value { return specOf(procedureName(e)) }

func specOf(procedure *flow.Value) *flow.Value {
	return flow.With(flow.With(flow.Unknown(), "IsClient", flow.Zero), "Procedure", procedure)
}

func procedureName(e *models.Env) *flow.Value {
	if name := currentCall(e).procedure; name != nil {
		return name
	}
	return flow.Unknown()
}

// addConnectMethod adds a method, with the interceptors among the call's options.
func addConnectMethod(e *models.Env, r *models.Router, c *interp.Call, p *procedure) {
	if p != nil {
		p.connects = true
		addProcedure(e, r, c, p, connectInterceptors(e, c.Site, p, c.Last()), interceptConnect)
	}
}

func connectInterceptors(e *models.Env, site interp.Site, p *procedure, options *flow.Value) (interceptors []*flow.Value) {
	for _, element := range e.AllElements(options) {
		if name, holder := models.ModelOf[models.Option](e, element); name == "WithInterceptors" {
			interceptors = append(interceptors, e.AllElements(holder.Args[0])...)
		} else if name == "WithConditionalHandlerOptions" {
			chosen := e.ApplyOrUnknown(site, holder.Args[0], specOf(p.name))
			interceptors = append(interceptors, connectInterceptors(e, site, p, chosen)...)
		} else if holder != nil {
			interceptors = append(interceptors, connectInterceptors(e, site, p, holder.Args[0])...)
		}
	}
	return interceptors
}

func interceptConnect(e *models.Env, p *procedure, l models.Layer, x models.Exchange, next *models.Router) {
	if !p.streams() {
		if handler := e.Invoke(l.Site, l.Value, "WrapUnary", continuesUnary(e, next)); e.At != nil {
			e.Apply(l.Site, handler, x.Context, p.request(e, x))
		}
		return
	}
	if handler := e.Invoke(l.Site, l.Value, "WrapStreamingHandler", continuesWithContext(e, next)); e.At != nil {
		e.Apply(l.Site, handler, x.Context, flow.Modelled(&rpcStream{x.Context}))
	}
}

// servesConnectService is the model of a generated NewXHandler that is in another module.
func servesConnectService(e *models.Env, c *interp.Call) *flow.Value {
	r := e.NewRouter()
	for _, p := range proceduresOf(e, c, 0, "Handler") {
		addConnectMethod(e, r, c, p)
	}
	return c.Yield(flow.Unknown(), flow.Modelled(r))
}
