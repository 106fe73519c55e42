package rpc

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
)

const (
	grpc           = "google.golang.org/grpc"
	grpcMiddleware = "github.com/grpc-ecosystem/go-grpc-middleware"
	grpcGateway    = "github.com/grpc-ecosystem/grpc-gateway/runtime"
)

var grpcRows = []models.Row{
	{Owner: grpc, Names: "UnaryInterceptor ChainUnaryInterceptor StreamInterceptor ChainStreamInterceptor", Model: models.MakesOption},
	{Owner: grpc + ".Server", Names: "Serve", Model: models.StartsServer, Role: models.Routing},
	{Owner: grpc + ".Server", Names: "RegisterService", Model: registersDescriptor, Role: models.Routing},
	{Owner: grpc + ".ServiceRegistrar", Names: "RegisterService", Model: registersDescriptor, Role: models.Routing},
	{Owner: grpc + "/internal/status.Status", Names: "Err", Model: models.MakesError},
}

func addGRPC(t models.Table) {
	t.AddRows("", grpcRows)
	t.AddAs(models.Routing, grpc, "NewServer", func(e *models.Env, c *interp.Call) *flow.Value {
		return flow.Modelled(e.NewRouter(), e.Current(c.Arg(0)))
	})
	t.Add(grpc, "Method", func(e *models.Env, c *interp.Call) *flow.Value { return c.Yield(procedureName(e), flow.True) })
	addMetadata(t)
	addGRPCMiddleware(t)
	addGateway(t)
}

func registersDescriptor(e *models.Env, c *interp.Call) *flow.Value {
	service, iface := e.PatternOf(e.FieldOf(c.Arg(1), "ServiceName")), &program.Type{}
	if pointer := e.FieldOf(c.Arg(1), "HandlerType"); pointer.Kind == flow.Boxed {
		iface = pointer.Type.Base()
	}
	for _, kind := range [][2]string{{"Methods", "MethodName"}, {"Streams", "StreamName"}} {
		for _, method := range e.AllElements(e.FieldOf(c.Arg(1), kind[0])) {
			name := e.PatternOf(e.FieldOf(method, kind[1]))
			full := "/" + service + "/" + name
			addGRPCMethod(e, c, newProcedure(e, full, flow.Text(full), interp.BoundMethod(c.Arg(2), iface, exportedName(name))))
		}
	}
	return flow.Zero
}

// exportedName spells the name of a method as generated Go code does.
func exportedName(name string) string {
	words := strings.Split(name, "_")
	for i, word := range words {
		if word != "" {
			words[i] = strings.ToUpper(word[:1]) + word[1:]
		}
	}
	return strings.Join(words, "")
}

// registersGRPCService is the model of a generated RegisterXServer that is in another module.
func registersGRPCService(e *models.Env, c *interp.Call) *flow.Value {
	for _, p := range proceduresOf(e, c, 1, "Server") {
		addGRPCMethod(e, c, p)
	}
	return flow.Zero
}

// addGRPCMethod adds a method to the server that is the call's first argument.
func addGRPCMethod(e *models.Env, c *interp.Call, p *procedure) {
	if p == nil {
		return
	}
	kind, intercept := "Unary", interceptUnary
	if p.streams() {
		kind, intercept = "Stream", interceptStream
	}
	var single, chained []*flow.Value
	if _, server := models.ModelOf[*models.Router](e, c.Arg(0)); server != nil && len(server.Args) > 0 {
		for _, element := range e.AllElements(server.Args[0]) {
			switch name, holder := models.ModelOf[models.Option](e, element); string(name) {
			case kind + "Interceptor", "With" + kind + "ServerChain":
				single = grpcChain(e, holder.Args[0])
			case "Chain" + kind + "Interceptor":
				chained = append(chained, grpcChain(e, holder.Args[0])...)
			}
		}
	}
	addProcedure(e, e.RouterOf(c.Arg(0)), c, p, slices.Concat(single, chained), intercept)
}

// grpcChain flattens an interceptor or a list of them.
func grpcChain(e *models.Env, v *flow.Value) (chain []*flow.Value) {
	if !slices.ContainsFunc(e.Alternatives(e.Current(v)), func(v *flow.Value) bool { return v.Kind == flow.List || v.Kind == flow.Append }) {
		return []*flow.Value{v}
	}
	for _, element := range e.AllElements(v) {
		chain = append(chain, grpcChain(e, element)...)
	}
	return chain
}

func (p *procedure) info(e *models.Env) *flow.Value {
	return e.NewObject("info", flow.With(flow.With(flow.Unknown(), "FullMethod", p.name), "Server", p.handler.Args[0]))
}

func interceptUnary(e *models.Env, p *procedure, l models.Layer, x models.Exchange, next *models.Router) {
	e.Apply(l.Site, l.Value, x.Context, p.request(e, x), p.info(e), continuesUnary(e, next))
}

func interceptStream(e *models.Env, p *procedure, l models.Layer, x models.Exchange, next *models.Router) {
	passOn := models.Callback(func(c *interp.Call) *flow.Value {
		if ctx := e.Invoke(c.Site, c.Last(), "Context"); e.At != nil {
			e.Arrive(next, c.Site, models.Exchange{Context: ctx})
		}
		return c.Yield()
	})
	e.Apply(l.Site, l.Value, p.handler.Args[0], flow.Modelled(&rpcStream{x.Context}), p.info(e), passOn)
}

const incomingMetadata = "(metadata)"

// metadataOf returns the incoming metadata of a context, which is the request's header until replaced.
func metadataOf(e *models.Env, ctx *flow.Value) *flow.Value {
	header := e.CurrentRequest().Header
	md := e.Map(e.ContextValue(ctx, flow.Text(incomingMetadata)), func(v *flow.Value) *flow.Value {
		if v.Kind == flow.ZeroKind || v.Name == incomingMetadata {
			return header
		}
		return v
	})
	if md == nil {
		return header
	}
	return md
}

// metadataKey spells a key as gRPC does.
func metadataKey(e *models.Env, key *flow.Value) *flow.Value {
	if name, ok := e.Constant(key); ok {
		return flow.Text(strings.ToLower(name))
	}
	return key
}

func addMetadata(t models.Table) {
	const metadata = grpc + "/metadata"
	t.AddAs(models.Relaying, metadata, "FromIncomingContext", func(e *models.Env, c *interp.Call) *flow.Value {
		return c.Yield(e.NewObject("metadata", e.Current(metadataOf(e, c.Arg(0)))), flow.True)
	})
	t.AddAs(models.Relaying, metadata, "ValueFromIncomingContext", func(e *models.Env, c *interp.Call) *flow.Value {
		return e.Keyed(metadataOf(e, c.Arg(0)), metadataKey(e, c.Arg(1)))
	})
	t.AddAs(models.Relaying, metadata, "NewIncomingContext", func(_ *models.Env, c *interp.Call) *flow.Value {
		return models.WithValue(c.Arg(0), flow.Text(incomingMetadata), c.Arg(1))
	})
	t.Add(metadata, "New", func(e *models.Env, c *interp.Call) *flow.Value {
		md := e.NewMap()
		for _, entry := range e.Entries(c.Arg(0)) {
			e.Put(md, metadataKey(e, entry.Key), flow.NewList(entry.Value))
		}
		return md
	})
	t.Add(metadata, "Pairs", func(e *models.Env, c *interp.Call) *flow.Value {
		md := e.NewMap()
		for pair := range slices.Chunk(e.AllElements(c.Arg(0)), 2) {
			e.Put(md, metadataKey(e, pair[0]), flow.NewList(pair[1:]...))
		}
		return md
	})
	t.Add(metadata+".MD", "Get", func(e *models.Env, c *interp.Call) *flow.Value { return e.Keyed(c.Arg(0), metadataKey(e, c.Arg(1))) })
	t.Add(metadata+".MD", "Copy", func(e *models.Env, c *interp.Call) *flow.Value { return e.NewObject("metadata", e.Current(c.Arg(0))) })
	t.Add(metadata+".MD", "Set Delete Append", func(e *models.Env, c *interp.Call) *flow.Value {
		key, values := metadataKey(e, c.Arg(1)), c.Arg(2)
		if c.Method == "Append" {
			values = e.Appended(e.Keyed(c.Arg(0), key), values)
		}
		e.Put(c.Arg(0), key, values)
		return flow.Zero
	})
}

var grpcMiddlewareRows = []models.Row{
	{Owner: grpcMiddleware, Names: "ChainUnaryServer ChainStreamServer", Model: models.Returns(0)},
	{Owner: grpcMiddleware, Names: "WithUnaryServerChain WithStreamServerChain", Model: models.MakesOption},
	{Owner: grpcMiddleware + ".WrappedServerStream", Names: "Context", Model: readsField("WrappedContext")},
	{Owner: grpcMiddleware + "/interceptors/selector", Names: "UnaryServerInterceptor StreamServerInterceptor", Model: selects},
	{Owner: grpcMiddleware + "/interceptors/selector", Names: "MatchFunc", Model: models.Returns(0)},
	{Owner: grpcMiddleware + "/interceptors.CallMeta", Names: "FullMethod", Model: func(e *models.Env, _ *interp.Call) *flow.Value { return procedureName(e) }},
}

func addGRPCMiddleware(t models.Table) {
	t.AddRows("", grpcMiddlewareRows)
	t.Add(grpcMiddleware, "WrapServerStream", func(e *models.Env, c *interp.Call) *flow.Value {
		return e.NewObject("stream", flow.With(flow.Unknown(), "WrappedContext", e.Invoke(c.Site, c.Arg(0), "Context")))
	})
	for _, auth := range []string{grpcMiddleware + "/auth", grpcMiddleware + "/interceptors/auth"} {
		t.Add(auth, "AuthFromMD", func(e *models.Env, c *interp.Call) *flow.Value {
			return c.Yield(e.Read(flow.Address(e.Keyed(metadataOf(e, c.Arg(0)), flow.Text("authorization")), flow.AnyElement)))
		})
		t.Add(auth, "UnaryServerInterceptor StreamServerInterceptor", authenticatesRPC)
	}
}

// authenticatesRPC is the model of an interceptor that is made from func(ctx) (ctx, error).
func authenticatesRPC(e *models.Env, c *interp.Call) *flow.Value {
	authenticate, streams := c.Arg(0), c.Method == "StreamServerInterceptor"
	return models.Callback(func(c *interp.Call) *flow.Value {
		ctx := c.Arg(0)
		if streams {
			ctx = e.Invoke(c.Site, c.Arg(1), "Context")
		}
		before, verdict := e.At, authenticated(e, c, authenticate, ctx)
		if e.At == nil || !e.Assume(e.Member(verdict, 1), false) {
			e.At = before
			return c.Yield()
		}
		if ctx = e.Member(verdict, 0); streams {
			e.Apply(c.Site, c.Last(), c.Arg(0), flow.Modelled(&rpcStream{ctx}))
		} else {
			e.Apply(c.Site, c.Last(), ctx, c.Arg(1))
		}
		return c.Yield()
	}, authenticate)
}

// authenticated runs the function that authenticates a call. A service may have one of its own.
func authenticated(e *models.Env, c *interp.Call, authenticate, ctx *flow.Value) *flow.Value {
	const override = "AuthFuncOverride"
	if service := e.Resolve(e.Read(flow.Address(c.Arg(2), "Server"))); service.Kind == flow.Boxed && service.Type.Base().Decl != nil {
		if _, ok := service.Type.Base().Decl.Method(override); ok {
			return e.Invoke(c.Site, service, override, ctx, procedureName(e))
		}
	}
	return e.Apply(c.Site, authenticate, ctx)
}

// selects is the model of an interceptor that runs another only for the calls that a matcher picks.
func selects(e *models.Env, c *interp.Call) *flow.Value {
	inner, matcher, streams := c.Arg(0), c.Arg(1), c.Method == "StreamServerInterceptor"
	return models.Callback(func(c *interp.Call) *flow.Value {
		ctx, call := c.Arg(0), flow.Unknown()
		if streams {
			ctx = e.Invoke(c.Site, c.Arg(1), "Context")
		}
		if name, ok := e.Constant(procedureName(e)); ok {
			service, method, _ := strings.Cut(strings.TrimPrefix(name, "/"), "/")
			call = flow.With(flow.With(call, "Service", flow.Text(service)), "Method", flow.Text(method))
		}
		picked := e.OrUnknown(func() *flow.Value {
			if matcher.Kind == flow.Boxed && matcher.Type.Base().Decl != nil {
				return e.Invoke(c.Site, matcher, "Match", ctx, call)
			}
			return e.Apply(c.Site, matcher, ctx, call)
		})
		// Where the method's name is not known, every call is taken to be picked.
		if e.Truth(picked) == flow.No {
			return e.Apply(c.Site, c.Last(), c.Arg(0), c.Arg(1))
		}
		return e.Apply(c.Site, inner, c.Args...)
	}, inner)
}

func addGateway(t models.Table) {
	t.Add(grpcGateway, "WithMiddlewares", models.MakesOption)
	t.AddAs(models.Routing, grpcGateway, "NewServeMux", func(e *models.Env, c *interp.Call) *flow.Value {
		r := e.NewRouter()
		for _, list := range e.Options(c.Last(), "WithMiddlewares") {
			r.Layers = append(r.Layers, e.LayersOf(c, list, wrapWithParams)...)
		}
		return flow.Modelled(r)
	})
	t.AddAs(models.Routing, grpcGateway+".ServeMux", "Handle HandlePath", func(e *models.Env, c *interp.Call) *flow.Value {
		e.Handle(e.RouterOf(c.Arg(0)), c.Site, e.MethodOf(c.Arg(1)), c.Arg(2), c.Last()).Serve = models.ServeWithParams
		return models.WithoutError(c)
	})
}

// wrapWithParams runs middleware around a handler that takes the path's parameters after the request.
func wrapWithParams(e *models.Env, l models.Layer, x models.Exchange, next *models.Router) {
	passOn := models.Callback(func(c *interp.Call) *flow.Value {
		e.Arrive(next, c.Site, models.Exchange{Context: e.ContextOf(c.Arg(1))})
		return flow.Zero
	})
	if handler := e.Apply(l.Site, l.Value, passOn); e.At != nil {
		models.ServeWithParams(e, &models.Route{Site: l.Site, Handler: handler}, x)
	}
}

// registersGateway is the model of a generated RegisterXHandlerServer. It calls the service's unary
// methods in process, so no gRPC interceptor runs.
func registersGateway(e *models.Env, c *interp.Call) *flow.Value {
	for _, p := range proceduresOf(e, c, 2, "Server") {
		// A method has a function of this name if it has an HTTP rule.
		local := "local_request_" + strings.ReplaceAll(p.label, "/", "_") + "_0"
		if !p.streams() && (c.Func == nil || e.Program.Func(c.Func.Package.Path+"."+local) != nil) {
			p.label = "gateway " + p.label
			addProcedure(e, e.RouterOf(c.Arg(1)), c, p, nil, nil)
		}
	}
	return models.WithoutError(c)
}
