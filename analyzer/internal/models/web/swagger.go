package web

import (
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
)

// go-swagger generates an API struct, and an http.Handler for each operation. Those are run as they are. The
// library between them finds the handler, calls the struct's authenticators and binds the parameters.

const swagger = "github.com/go-openapi/runtime/middleware"

// swaggerContext is the Model of the library's Context.
type swaggerContext struct{ api *flow.Value }

func (swaggerContext) IsModel() {}

func addSwagger(t models.Table) {
	t.AddAs(models.Routing, swagger, "NewRoutableContext", func(e *models.Env, c *interp.Call) *flow.Value {
		return flow.Modelled(swaggerContext{e.Resolve(c.Arg(1))})
	})
	t.AddAs(models.Routing, swagger+".Context", "APIHandler APIHandlerSwaggerUI APIHandlerRapiDoc RoutesHandler", withSwaggerAPI(routesOperations))
	t.Add(swagger+".Context", "Authorize", withSwaggerAPI(authenticatesOperation))
	t.Add(swagger+".Context", "RouteInfo", func(_ *models.Env, c *interp.Call) *flow.Value {
		return c.Yield(flow.Something("route"), flow.Zero, flow.True)
	})
	t.Add(swagger+".Context", "BindValidRequest", bindsOperation)
	t.Add(swagger+".Context", "Respond", func(e *models.Env, c *interp.Call) *flow.Value {
		e.Respond(c.Site, e.Input(c.Last()))
		return flow.Zero
	})
}

func withSwaggerAPI(model func(e *models.Env, c *interp.Call, api *flow.Value) *flow.Value) models.Model {
	return func(e *models.Env, c *interp.Call) *flow.Value {
		if context, holder := models.ModelOf[swaggerContext](e, c.Arg(0)); holder != nil && context.api.Kind == flow.Boxed {
			return model(e, c, context.api)
		}
		return nil
	}
}

func routesOperations(e *models.Env, c *interp.Call, api *flow.Value) *flow.Value {
	r := e.NewRouter()
	if builder := c.Arg(1); e.Truth(builder) != flow.No {
		r.Layers = e.LayersOf(c, flow.NewList(builder), wrapHTTP)
	}
	for _, method := range e.Entries(e.FieldOf(api.Unboxed(), "handlers")) {
		for _, path := range e.Entries(method.Value) {
			e.Handle(r, c.Site, e.MethodOf(method.Key), path.Key, path.Value)
		}
	}
	return flow.Modelled(r)
}

// authenticatesOperation tries each of the API's schemes, since only the specification says which an operation takes.
func authenticatesOperation(e *models.Env, c *interp.Call, api *flow.Value) *flow.Value {
	var schemes []program.Field
	for _, f := range api.Type.Base().Fields() {
		if strings.HasSuffix(f.Name, "Auth") && f.Type.Underlying().Kind == ir.Signature {
			schemes = append(schemes, f)
		}
	}
	if len(schemes) == 0 {
		return nil
	}
	return e.Cases(len(schemes), func(i int) *flow.Value {
		authenticate := e.FieldOf(api.Unboxed(), schemes[i].Name)
		fns := e.FunctionsIn(authenticate)
		if len(fns) == 0 || len(fns[0].Results) != 2 {
			return c.Yield(flow.Unknown(), flow.Zero)
		}
		result := e.ApplyOrUnknown(c.Site, authenticate, credentialsFor(e, c, fns[0])...)
		principal := e.Member(result, 0)
		return e.If(e.Select(e.Member(result, 1), flow.Zero, principal), func() *flow.Value {
			if t := fns[0].Package.Type(fns[0].Results[0]); t.Kind != ir.Interface {
				principal = flow.Box(principal, t)
			}
			return c.Yield(principal, flow.Zero, authorizes(e, c, api, principal))
		}, func() *flow.Value { return c.Yield(flow.Zero, flow.Zero, models.NewError()) })
	})
}

// credentialsFor returns the arguments of an authenticator: a key or token, or a name and a password.
func credentialsFor(e *models.Env, c *interp.Call, authenticate *program.Func) (args []*flow.Value) {
	credential := models.HeaderSource.Read(e, flow.Text("Authorization"))
	var texts []int
	for i, t := range models.ParamTypes(authenticate) {
		switch args = append(args, flow.Unknown()); {
		case models.IsContext(t):
			args[i] = e.ContextOf(c.Arg(1))
		case t.Kind == ir.String:
			args[i], texts = credential, append(texts, i)
		}
	}
	if len(texts) == 2 {
		args[texts[0]], args[texts[1]] = e.Part(credential, "user"), e.Part(credential, "password")
	}
	return args
}

// authorizes returns the error of the API's authorizer, if the program has one of its own.
func authorizes(e *models.Env, c *interp.Call, api, principal *flow.Value) *flow.Value {
	switch authorizer := e.Resolve(e.FieldOf(api.Unboxed(), "APIAuthorizer")); {
	case authorizer.Unboxed().Kind == flow.Closure:
		return e.ApplyOrUnknown(c.Site, authorizer.Unboxed(), c.Arg(1), principal)
	case authorizer.Kind == flow.Boxed:
		return e.InvokeOrUnknown(c.Site, authorizer, "Authorize", c.Arg(1), principal)
	}
	return flow.Zero
}

func bindsOperation(e *models.Env, c *interp.Call) *flow.Value {
	params, r := e.Resolve(c.Last()), e.CurrentRequest()
	if params.Kind != flow.Boxed {
		return nil
	}
	for _, f := range params.Type.Base().Fields() {
		field, value := flow.Address(params.Unboxed(), f.Name), c.Arg(1)
		if len(f.Type.Base().Fields()) == 0 {
			value = e.Decoded(f.Type, flow.Zero, e.Keyed(r.Parameters, flow.Text(f.Name)), models.JSONTags, 0)
		} else if !f.Type.Is(httpRequest) {
			value = e.Decoded(f.Type, flow.Zero, r.Body, models.JSONTags, 0)
		}
		e.Write(field, value)
	}
	return c.Yield()
}
