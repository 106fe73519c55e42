package library

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/summary"
)

const gqlgen = "github.com/99designs/gqlgen/graphql"

func addGraphQL(t table) {
	t.addAs(Routing, gqlgen+"/handler", "New NewDefaultServer", returns(0))
	t.add(gqlgen, "GetFieldContext", func(e *Env, _ *interp.Call) *flow.Value {
		return e.NewObject("field", flow.With(flow.Unknown(), "Args", e.currentRequest().fields))
	})
	t.add(gqlgen, "GetOperationContext", func(e *Env, _ *interp.Call) *flow.Value {
		r := e.currentRequest()
		return e.NewObject("operation", flow.With(flow.With(flow.Unknown(), "Variables", r.body), "Headers", r.header))
	})
	t.add("github.com/vektah/gqlparser/gqlerror", "Errorf", makesError)
}

// servesGraphQL is the model of gqlgen's NewExecutableSchema. Each resolver is a route.
func servesGraphQL(e *Env, c *interp.Call) *flow.Value {
	fields := c.ArgType(0).Fields()
	root := &program.Type{}
	if i := slices.IndexFunc(fields, func(f program.Field) bool { return f.Name == "Resolvers" }); i >= 0 {
		root = fields[i].Type
	} else if args := c.ArgType(0).Args; len(args) > 0 {
		// Newer versions declare Config as an instance of a generic type.
		root = args[0]
	} else if args := c.ArgType(0).Underlying().Args; len(args) > 0 {
		root = args[0]
	}
	r, executors := e.newRouter(), e.fieldExecutors(c.Func.Package)
	for _, object := range root.Methods {
		get := boundMethod(e.field(c.Arg(0), "Resolvers"), root, object.Name)
		getters := e.functionsIn(get)
		if len(getters) == 0 || len(getters[0].Results) != 1 {
			continue
		}
		iface, resolver := getters[0].Package.Type(getters[0].Results[0]), e.Apply(c.Site, get)
		if e.At == nil {
			return flow.Zero
		}
		for _, field := range iface.Methods {
			directives := e.directivesOf(c, executors[foldedName(object.Name+field.Name)])
			e.addRoute(e.group(r, c.Site, "", directives), &route{
				site: c.Site, method: rpc, pattern: object.Name + "." + field.Name,
				handler: boundMethod(resolver, iface, field.Name), serve: serveResolver,
			})
		}
	}
	return flow.Modelled(r)
}

func foldedName(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// fieldExecutors returns the generated functions that run each field, by type and field name.
func (e *Env) fieldExecutors(pkg *program.Package) map[string]*program.Func {
	executors := map[string]*program.Func{}
	for _, fn := range pkg.Funcs {
		if name := program.ShortName(fn.Name); strings.HasPrefix(name, "_") {
			executors[foldedName(name)] = e.Program.Func(fn.Name)
		}
	}
	return executors
}

// directivesOf returns the schema directives that a field's executor applies, outermost first. Each
// is called from a literal of its own, which boxes the directive's constant arguments.
func (e *Env) directivesOf(c *interp.Call, executor *program.Func) (layers []layer) {
	if executor == nil {
		return nil
	}
	for _, fn := range slices.Backward(e.withClosures(executor)) {
		name := ""
		var constants []*flow.Value
		for in := range fn.Instrs {
			switch {
			case in.Op == summary.FieldAddr && program.ShortName(fn.Package.Type(in.Of).Base().Name) == "DirectiveRoot":
				name = in.Name
			case in.Op == summary.Box && in.Args[0] < 0 && fn.Consts[^in.Args[0]].Kind == summary.StringConst:
				constants = append(constants, flow.Text(fn.Consts[^in.Args[0]].Text))
			}
		}
		if name != "" {
			layers = append(layers, layer{e.field(c.Arg(0), "Directives", name), c.Site, appliesDirective(constants)})
		}
	}
	return layers
}

func appliesDirective(constants []*flow.Value) func(*Env, layer, exchange, *router) {
	return func(e *Env, l layer, x exchange, next *router) {
		passOn := callback(func(c *interp.Call) *flow.Value {
			e.arrive(next, c.Site, exchange{context: c.Arg(0)})
			return c.Yield()
		})
		args := []*flow.Value{x.context, flow.Unknown(), passOn}
		for _, fn := range e.functionsIn(l.value) {
			params := paramTypes(fn)
			for i := len(args); i < len(params); i++ {
				if len(params) == 4 && len(constants) == 1 && params[i].Kind == summary.String {
					args = append(args, constants[0])
				} else {
					args = append(args, flow.Unknown())
				}
			}
		}
		e.Apply(l.site, l.value, args...)
	}
}

// serveResolver calls a resolver. The caller chooses its arguments, but not the parent object.
func serveResolver(e *Env, r *route, x exchange) *flow.Value {
	fns := e.functionsIn(r.handler)
	if len(fns) == 0 {
		return nil
	}
	object, _, _ := strings.Cut(r.pattern, ".")
	hasParent := !slices.Contains([]string{"Query", "Mutation", "Subscription", "Entity"}, object)
	args := e.chosenArguments(fns[0], x.context, e.request.fields)
	if params := paramTypes(fns[0]); hasParent && len(params) > 1 && !params[1].Base().IsScalar() {
		args[1] = flow.Something("obj")
	}
	return e.Apply(r.site, r.handler, args...)
}
