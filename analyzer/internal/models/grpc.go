package models

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
)

const (
	grpc           = "google.golang.org/grpc"
	grpcMiddleware = "github.com/grpc-ecosystem/go-grpc-middleware"
	grpcGateway    = "github.com/grpc-ecosystem/grpc-gateway/runtime"
)

func addGRPC(t table) {
	t.add(grpc, "UnaryInterceptor ChainUnaryInterceptor StreamInterceptor ChainStreamInterceptor", makesOption)
	t.addAs(Routing, grpc, "NewServer", func(e *Env, c *interp.Call) *flow.Value {
		return flow.Modelled(e.newRouter(), e.Current(c.Arg(0)))
	})
	t.addAs(Routing, grpc+".Server", "Serve", startsServer)
	for _, owner := range []string{grpc + ".Server", grpc + ".ServiceRegistrar"} {
		t.addAs(Routing, owner, "RegisterService", registersDescriptor)
	}
	t.add(grpc, "Method", func(e *Env, c *interp.Call) *flow.Value { return c.Yield(e.procedureName(), flow.True) })
	t.add(grpc+"/internal/status.Status", "Err", makesError)
	addMetadata(t)
	addGRPCMiddleware(t)
	addGateway(t)
}

func registersDescriptor(e *Env, c *interp.Call) *flow.Value {
	service, iface := e.patternOf(e.field(c.Arg(1), "ServiceName")), &program.Type{}
	if pointer := e.field(c.Arg(1), "HandlerType"); pointer.Kind == flow.Boxed {
		iface = pointer.Type.Base()
	}
	for _, kind := range [][2]string{{"Methods", "MethodName"}, {"Streams", "StreamName"}} {
		for _, method := range e.elements(e.field(c.Arg(1), kind[0])) {
			name := e.patternOf(e.field(method, kind[1]))
			full := "/" + service + "/" + name
			e.addGRPCMethod(c, e.newProcedure(full, flow.Text(full), boundMethod(c.Arg(2), iface, exportedName(name))))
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
func registersGRPCService(e *Env, c *interp.Call) *flow.Value {
	for _, p := range e.proceduresOf(c, 1, "Server") {
		e.addGRPCMethod(c, p)
	}
	return flow.Zero
}

// addGRPCMethod adds a method to the server that is the call's first argument.
func (e *Env) addGRPCMethod(c *interp.Call, p *procedure) {
	if p == nil {
		return
	}
	kind, intercept := "Unary", interceptUnary
	if p.streams() {
		kind, intercept = "Stream", interceptStream
	}
	var single, chained []*flow.Value
	if _, server := modelOf[*router](e, c.Arg(0)); server != nil && len(server.Args) > 0 {
		for _, element := range e.elements(server.Args[0]) {
			switch name, holder := modelOf[option](e, element); string(name) {
			case kind + "Interceptor", "With" + kind + "ServerChain":
				single = e.grpcChain(holder.Args[0])
			case "Chain" + kind + "Interceptor":
				chained = append(chained, e.grpcChain(holder.Args[0])...)
			}
		}
	}
	e.addProcedure(e.routerOf(c.Arg(0)), c, p, slices.Concat(single, chained), intercept)
}

// grpcChain flattens an interceptor or a list of them.
func (e *Env) grpcChain(v *flow.Value) (chain []*flow.Value) {
	if !slices.ContainsFunc(e.Alternatives(e.Current(v)), func(v *flow.Value) bool { return v.Kind == flow.List || v.Kind == flow.Append }) {
		return []*flow.Value{v}
	}
	for _, element := range e.elements(v) {
		chain = append(chain, e.grpcChain(element)...)
	}
	return chain
}

func (p *procedure) info(e *Env) *flow.Value {
	return e.NewObject("info", flow.With(flow.With(flow.Unknown(), "FullMethod", p.name), "Server", p.handler.Args[0]))
}

func interceptUnary(e *Env, p *procedure, l layer, x exchange, next *router) {
	e.Apply(l.site, l.value, x.context, p.request(e, x), p.info(e), e.continuesUnary(next))
}

func interceptStream(e *Env, p *procedure, l layer, x exchange, next *router) {
	passOn := callback(func(c *interp.Call) *flow.Value {
		if ctx := e.Invoke(c.Site, c.Last(), "Context"); e.At != nil {
			e.arrive(next, c.Site, exchange{context: ctx})
		}
		return c.Yield()
	})
	e.Apply(l.site, l.value, p.handler.Args[0], flow.Modelled(&rpcStream{x.context}), p.info(e), passOn)
}

const incomingMetadata = "(metadata)"

// metadata returns the incoming metadata of a context, which is the request's header until replaced.
func (e *Env) metadata(ctx *flow.Value) *flow.Value {
	header := e.currentRequest().header
	md := e.Map(e.contextValue(ctx, flow.Text(incomingMetadata)), func(v *flow.Value) *flow.Value {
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
func (e *Env) metadataKey(key *flow.Value) *flow.Value {
	if name, ok := e.Constant(key); ok {
		return flow.Text(strings.ToLower(name))
	}
	return key
}

func addMetadata(t table) {
	const metadata = grpc + "/metadata"
	t.addAs(Relaying, metadata, "FromIncomingContext", func(e *Env, c *interp.Call) *flow.Value {
		return c.Yield(e.NewObject("metadata", e.Current(e.metadata(c.Arg(0)))), flow.True)
	})
	t.addAs(Relaying, metadata, "ValueFromIncomingContext", func(e *Env, c *interp.Call) *flow.Value {
		return e.keyed(e.metadata(c.Arg(0)), e.metadataKey(c.Arg(1)))
	})
	t.addAs(Relaying, metadata, "NewIncomingContext", func(_ *Env, c *interp.Call) *flow.Value {
		return withValue(c.Arg(0), flow.Text(incomingMetadata), c.Arg(1))
	})
	t.add(metadata, "New", func(e *Env, c *interp.Call) *flow.Value {
		md := e.NewMap()
		for _, entry := range e.Entries(c.Arg(0)) {
			e.Put(md, e.metadataKey(entry.Key), flow.NewList(entry.Value))
		}
		return md
	})
	t.add(metadata, "Pairs", func(e *Env, c *interp.Call) *flow.Value {
		md := e.NewMap()
		for pair := range slices.Chunk(e.elements(c.Arg(0)), 2) {
			e.Put(md, e.metadataKey(pair[0]), flow.NewList(pair[1:]...))
		}
		return md
	})
	t.add(metadata+".MD", "Get", func(e *Env, c *interp.Call) *flow.Value { return e.keyed(c.Arg(0), e.metadataKey(c.Arg(1))) })
	t.add(metadata+".MD", "Copy", func(e *Env, c *interp.Call) *flow.Value { return e.NewObject("metadata", e.Current(c.Arg(0))) })
	t.add(metadata+".MD", "Set Delete Append", func(e *Env, c *interp.Call) *flow.Value {
		key, values := e.metadataKey(c.Arg(1)), c.Arg(2)
		if c.Method == "Append" {
			values = e.Appended(e.keyed(c.Arg(0), key), values)
		}
		e.Put(c.Arg(0), key, values)
		return flow.Zero
	})
}

func addGRPCMiddleware(t table) {
	t.add(grpcMiddleware, "ChainUnaryServer ChainStreamServer", returns(0))
	t.add(grpcMiddleware, "WithUnaryServerChain WithStreamServerChain", makesOption)
	t.add(grpcMiddleware, "WrapServerStream", func(e *Env, c *interp.Call) *flow.Value {
		return e.NewObject("stream", flow.With(flow.Unknown(), "WrappedContext", e.Invoke(c.Site, c.Arg(0), "Context")))
	})
	t.add(grpcMiddleware+".WrappedServerStream", "Context", readsField("WrappedContext"))
	t.add(grpcMiddleware+"/interceptors/selector", "UnaryServerInterceptor StreamServerInterceptor", returns(0))
	for _, auth := range []string{grpcMiddleware + "/auth", grpcMiddleware + "/interceptors/auth"} {
		t.add(auth, "AuthFromMD", func(e *Env, c *interp.Call) *flow.Value {
			return c.Yield(e.Read(flow.Address(e.keyed(e.metadata(c.Arg(0)), flow.Text("authorization")), flow.AnyElement)))
		})
		t.add(auth, "UnaryServerInterceptor StreamServerInterceptor", authenticatesRPC)
	}
}

// authenticatesRPC is the model of an interceptor that is made from func(ctx) (ctx, error).
func authenticatesRPC(e *Env, c *interp.Call) *flow.Value {
	authenticate, streams := c.Arg(0), c.Method == "StreamServerInterceptor"
	return callback(func(c *interp.Call) *flow.Value {
		ctx := c.Arg(0)
		if streams {
			ctx = e.Invoke(c.Site, c.Arg(1), "Context")
		}
		before, verdict := e.At, e.Apply(c.Site, authenticate, ctx)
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

func addGateway(t table) {
	t.add(grpcGateway, "WithMiddlewares", makesOption)
	t.addAs(Routing, grpcGateway, "NewServeMux", func(e *Env, c *interp.Call) *flow.Value {
		r := e.newRouter()
		for _, list := range e.options(c.Last(), "WithMiddlewares") {
			r.layers = append(r.layers, e.layersOf(c, list, wrapWithParams)...)
		}
		return flow.Modelled(r)
	})
	t.addAs(Routing, grpcGateway+".ServeMux", "Handle HandlePath", func(e *Env, c *interp.Call) *flow.Value {
		e.handle(e.routerOf(c.Arg(0)), c.Site, e.methodOf(c.Arg(1)), c.Arg(2), c.Last()).serve = serveWithParams
		return withoutError(c)
	})
}

// wrapWithParams runs middleware around a handler that takes the path's parameters after the request.
func wrapWithParams(e *Env, l layer, x exchange, next *router) {
	passOn := callback(func(c *interp.Call) *flow.Value {
		e.arrive(next, c.Site, exchange{context: e.contextOf(c.Arg(1))})
		return flow.Zero
	})
	if handler := e.Apply(l.site, l.value, passOn); e.At != nil {
		serveWithParams(e, &route{site: l.site, handler: handler}, x)
	}
}

// registersGateway is the model of a generated RegisterXHandlerServer. It calls the service's unary
// methods in process, so no gRPC interceptor runs.
func registersGateway(e *Env, c *interp.Call) *flow.Value {
	for _, p := range e.proceduresOf(c, 2, "Server") {
		// A method has a function of this name if it has an HTTP rule.
		local := "local_request_" + strings.ReplaceAll(p.label, "/", "_") + "_0"
		if !p.streams() && (c.Func == nil || e.Program.Func(c.Func.Package.Path+"."+local) != nil) {
			p.label = "gateway " + p.label
			e.addProcedure(e.routerOf(c.Arg(1)), c, p, nil, nil)
		}
	}
	return withoutError(c)
}
