package rpc

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
)

// Dispatched makes an entry point of each operation of a generated server that matches paths by
// itself, as those of ogen and Twirp do. Its ServeHTTP calls, for each method of the service that it
// holds, a method of its own with that in its name. The result is nil for any other call.
func Dispatched(e *models.Env, c *interp.Call) *flow.Value {
	if e.Request == nil || c.Frame == nil || !c.Func.Generated() || !c.Func.Receiver || len(c.Func.Results) > 0 || c.Recv == nil ||
		program.ShortName(c.Frame.Func.Name) != "ServeHTTP" || !c.Frame.Func.Generated() {
		return nil
	}
	service, method := operationOf(c)
	if method == "" {
		return nil
	}
	name, args := c.Name, slices.Clone(c.Args)
	operation := &models.Router{}
	e.AddRoute(operation, &models.Route{
		Site: c.Site, Method: models.MethodRPC, Pattern: program.ShortName(service.Type.Name) + "/" + method,
		Handler: interp.BoundMethod(e.FieldOf(c.Arg(0), service.Name), service.Type, method),
		Serve: func(e *models.Env, r *models.Route, _ models.Exchange) *flow.Value {
			e.Apply(r.Site, interp.FuncValue(name), args...)
			return nil
		},
	})
	e.Arrive(operation, c.Site, models.Exchange{Context: flow.Unknown()})
	return flow.Zero
}

var coderName = naming.New(`^(decode\w+(Request|Params)|encode\w+Response)$`)

// Coded stands in for the functions that ogen generates to decode an operation's input and encode its
// result, which are too long to follow. The result is nil for any other call.
func Coded(e *models.Env, c *interp.Call) *flow.Value {
	if e.Request == nil || !c.Func.Generated() || !coderName.MatchString(c.Method) {
		return nil
	}
	takes := func(name string) bool {
		return slices.ContainsFunc(models.ParamTypes(c.Func), func(t *program.Type) bool { return t.Is(name) })
	}
	if takes("net/http.ResponseWriter") {
		e.Respond(c.Site, c.Arg(0))
		return c.Yield()
	}
	if !takes("net/http.Request") || len(c.Func.Results) < 2 {
		return nil
	}
	source, t := e.Request.Body, models.ResultTypes(c.Func)[0]
	if strings.HasSuffix(c.Method, "Params") {
		source = e.Request.Parameters
	}
	input := e.Decoded(t.Base(), flow.Zero, source, models.JSONTags, 0)
	if t.Kind == ir.Pointer {
		input = e.NewObject("input", input)
	}
	return c.Yield(input)
}

// operationOf returns the field of a call's receiver that holds a service, and the method of that
// which the callee is named after.
func operationOf(c *interp.Call) (service program.Field, method string) {
	for _, f := range c.Recv.Base().Fields() {
		if f.Type.Kind != ir.Interface || f.Type.Decl == nil {
			continue
		}
		for _, m := range f.Type.Methods {
			if len(m.Name) > len(method) && m.Name != c.Method && strings.Contains(c.Method, m.Name) {
				service, method = f, m.Name
			}
		}
	}
	return service, method
}

// isServerConstructor matches a function of another module that makes an HTTP server from a service.
func isServerConstructor(c *interp.Call) bool {
	serves := func(m ir.Method) bool { return m.Name == "ServeHTTP" }
	service := c.ArgType(0)
	return service.Kind == ir.Interface && len(service.Methods) > 0 && !slices.ContainsFunc(service.Methods, serves) && !models.IsContext(service) &&
		slices.ContainsFunc(c.Result.Members(), func(t *program.Type) bool {
			return slices.ContainsFunc(t.Methods, serves) || t.Kind == ir.Pointer && t.Elem.Name == strings.TrimSuffix(service.Name, "Handler")+"Server"
		})
}

// servesService is the model of such a function.
func servesService(e *models.Env, c *interp.Call) *flow.Value {
	procedures := slices.DeleteFunc(proceduresOf(e, c, 0, ""), func(p *procedure) bool { return !models.IsContext(p.params[0]) })
	if len(procedures) == 0 {
		return nil
	}
	r := e.NewRouter()
	for _, p := range procedures {
		addProcedure(e, r, c, p, twirpInterceptors(e, c.Last()), interceptTwirp)
	}
	return models.WithoutError(c, flow.Modelled(r))
}

const twirp = "github.com/twitchtv/twirp"

// addTwirp models interceptors, which have the form func(next Method) Method.
func addTwirp(t models.Table) {
	t.Add(twirp, "WithServerInterceptors", func(e *models.Env, c *interp.Call) *flow.Value {
		interceptors := e.Current(c.Arg(0))
		option := models.Callback(func(c *interp.Call) *flow.Value {
			field := flow.Address(c.Last(), "Interceptors")
			e.Write(field, e.Appended(e.Read(field), interceptors))
			return flow.Zero
		}, interceptors)
		option.Name = c.Method
		return option
	})
	t.Add(twirp+".ServerOptions", "ReadOpt", models.UnknownResult)
	t.Add(twirp, "ChainInterceptors", func(e *models.Env, c *interp.Call) *flow.Value {
		chain := e.AllElements(c.Arg(0))
		if len(chain) == 0 {
			return flow.Zero
		}
		return models.Callback(func(c *interp.Call) *flow.Value {
			method := c.Last()
			for _, wrap := range slices.Backward(chain) {
				method = e.ApplyOrUnknown(c.Site, wrap, method)
			}
			return method
		})
	})
}

func twirpInterceptors(e *models.Env, options *flow.Value) (chain []*flow.Value) {
	for _, option := range e.AllElements(options) {
		if option = e.Resolve(option).Unboxed(); option.Name == "WithServerInterceptors" {
			chain = append(chain, e.AllElements(option.Args[0])...)
		}
	}
	return chain
}

func interceptTwirp(e *models.Env, p *procedure, l models.Layer, x models.Exchange, next *models.Router) {
	if method := e.Apply(l.Site, l.Value, continuesUnary(e, next)); e.At != nil {
		e.Apply(l.Site, method, x.Context, p.request(e, x))
	}
}
