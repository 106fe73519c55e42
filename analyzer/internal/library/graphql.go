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
	root := resolverRoot(c.ArgType(0))
	if root == nil {
		return nil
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
			var code executor
			if fn := executors[foldedName(object.Name+field.Name)]; fn != nil {
				code = e.withClosures(fn)
			}
			e.addRoute(e.group(r, c.Site, "", code.directives(e, c)), &route{
				site: c.Site, method: rpc, pattern: object.Name + "." + field.Name,
				handler: boundMethod(resolver, iface, field.Name), serve: code.serve,
			})
		}
	}
	return flow.Modelled(r)
}

// resolverRoot returns the type of a Config's resolvers. Newer versions make Config generic in it.
func resolverRoot(config *program.Type) *program.Type {
	for _, f := range config.Fields() {
		if f.Name == "Resolvers" {
			return f.Type
		}
	}
	if config.Name == gqlgen+".Config" && len(config.Args) > 0 {
		return config.Args[0]
	}
	return nil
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

// executor is the generated function that runs a field, and the literals inside it.
type executor []*program.Func

// directives returns the schema directives that the executor applies, outermost first. Each
// is called from a literal of its own, which boxes the directive's constant arguments.
func (code executor) directives(e *Env, c *interp.Call) (layers []layer) {
	for _, fn := range slices.Backward(code) {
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

// arguments returns the field's arguments under the names of the resolver's parameters, which are
// spelt as in Go. Directives read the same values under the schema's names.
func (code executor) arguments(source *flow.Value, resolver *program.Func) *flow.Value {
	renamed := source
	for _, fn := range code {
		for _, constant := range fn.Consts {
			for _, p := range resolver.Params {
				if constant.Kind == summary.StringConst && constant.Text != "" && foldedName(constant.Text) == foldedName(p.Name) {
					renamed = flow.With(renamed, p.Name, flow.Part(source, constant.Text))
				}
			}
		}
	}
	return renamed
}

// serve calls a resolver. The caller chooses its arguments, but not the parent object.
func (code executor) serve(e *Env, r *route, x exchange) *flow.Value {
	fns := e.functionsIn(r.handler)
	if len(fns) == 0 {
		return nil
	}
	object, _, _ := strings.Cut(r.pattern, ".")
	hasParent := !slices.Contains([]string{"Query", "Mutation", "Subscription", "Entity"}, object)
	args := e.chosenArguments(fns[0], x.context, code.arguments(e.request.fields, fns[0]))
	if params := paramTypes(fns[0]); hasParent && len(params) > 1 && !params[1].Base().IsScalar() {
		args[1] = flow.Something("obj")
	}
	return e.Apply(r.site, r.handler, args...)
}
