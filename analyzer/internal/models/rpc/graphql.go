package rpc

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
)

const gqlgen = "github.com/99designs/gqlgen/graphql"

var graphQLRows = []models.Row{
	{Owner: gqlgen + "/handler", Names: "New NewDefaultServer", Model: models.Returns(0), Role: models.Routing},
	{Owner: gqlgen + "/handler.Server", Names: "AroundOperations AroundResponses AroundRootFields AroundFields", Model: addsHook, Role: models.Routing},
	{Owner: "github.com/vektah/gqlparser/gqlerror", Names: "Errorf", Model: models.MakesError},
}

func addGraphQL(t models.Table) {
	t.AddRows("", graphQLRows)
	t.Add(gqlgen, "GetFieldContext", func(e *models.Env, _ *interp.Call) *flow.Value {
		return e.NewObject("field", flow.With(flow.Unknown(), "Args", cmp.Or(currentCall(e).typedFields, e.CurrentRequest().Fields)))
	})
	t.Add(gqlgen, "GetOperationContext", func(e *models.Env, _ *interp.Call) *flow.Value {
		r := e.CurrentRequest()
		return e.NewObject("operation", flow.With(flow.With(flow.Unknown(), "Variables", r.Body), "Headers", r.Header))
	})
}

// addsHook is the model of a method that puts func(ctx, next) in front of every resolver.
func addsHook(e *models.Env, c *interp.Call) *flow.Value {
	r := e.RouterOf(c.Arg(0))
	at := len(r.Layers)
	if c.Method == "AroundOperations" {
		// An operation's hooks run before those of its fields, whichever were added first.
		at = r.Early
		r.Early++
	}
	r.Layers = slices.Insert(r.Layers, at, models.Layer{Value: c.Last(), Site: c.Site, Run: func(e *models.Env, l models.Layer, x models.Exchange, next *models.Router) {
		e.Apply(l.Site, l.Value, x.Context, continuesWithContext(e, next))
	}})
	e.Rebuilt(r)
	return flow.Zero
}

// continuesWithContext returns the next step of middleware that passes on only a context.
func continuesWithContext(e *models.Env, next *models.Router) *flow.Value {
	return models.Callback(func(c *interp.Call) *flow.Value {
		e.Arrive(next, c.Site, models.Exchange{Context: c.Arg(0)})
		return c.Yield()
	})
}

// servesGraphQL is the model of gqlgen's NewExecutableSchema. Each resolver is a route.
func servesGraphQL(e *models.Env, c *interp.Call) *flow.Value {
	root := resolverRoot(c.ArgType(0))
	if root == nil {
		return nil
	}
	r, executors := e.NewRouter(), fieldExecutors(e, c.Func.Package)
	exposed := exposedBy(e, executors)
	for _, object := range root.Methods {
		get := interp.BoundMethod(e.FieldOf(c.Arg(0), "Resolvers"), root, object.Name)
		getters := e.FunctionsIn(get)
		if len(getters) == 0 || len(getters[0].Results) != 1 {
			continue
		}
		iface, resolver := getters[0].Package.Type(getters[0].Results[0]), e.Apply(c.Site, get)
		if e.At == nil {
			return flow.Zero
		}
		for _, field := range iface.Methods {
			var code executor
			if fn := executors[naming.Fold(object.Name+field.Name)]; fn != nil {
				code = withClosures(e, fn)
			}
			handler := interp.BoundMethod(resolver, iface, field.Name)
			e.AddRoute(e.Group(r, c.Site, "", code.directives(e, c, handler)), &models.Route{
				Site: c.Site, Method: models.MethodRPC, Pattern: object.Name + "." + field.Name, Handler: handler,
				Serve: func(e *models.Env, r *models.Route, x models.Exchange) *flow.Value {
					return code.serve(e, r, x, exposed)
				},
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

// fieldExecutors returns the generated functions that run each field, by type and field name.
func fieldExecutors(e *models.Env, pkg *program.Package) map[string]*program.Func {
	executors := map[string]*program.Func{}
	for _, fn := range pkg.Funcs {
		if name := program.ShortName(fn.Name); strings.HasPrefix(name, "_") {
			executors[naming.Fold(name)] = e.Program.Func(fn.Name)
		}
	}
	return executors
}

// executor is the generated function that runs a field, and the literals inside it.
type executor []*program.Func

// directives returns the schema directives that the executor applies, outermost first. Each is called
// from a literal of its own.
func (code executor) directives(e *models.Env, c *interp.Call, resolver *flow.Value) (layers []models.Layer) {
	for _, fn := range slices.Backward(code) {
		name := ""
		for in := range fn.Instrs {
			if in.Op == ir.FieldAddr && program.ShortName(fn.Package.Type(in.Of).Base().Name) == "DirectiveRoot" {
				name = in.Name
			}
		}
		if name != "" {
			layers = append(layers, models.Layer{Value: e.FieldOf(c.Arg(0), "Directives", name), Site: c.Site, Run: code.appliesDirective(directiveArguments(fn), resolver)})
		}
	}
	return layers
}

// directiveArguments returns what a literal passes to its directive after ctx, obj and next, with nil
// for what is not constant text. Each is unmarshalled from the constants that are boxed just before.
func directiveArguments(fn *program.Func) (args []*flow.Value) {
	const callee, fixed = 1, 3
	text := func(operand ir.Operand) *flow.Value {
		if operand < 0 && fn.Consts[^operand].Kind == ir.StringConst {
			return flow.Text(fn.Consts[^operand].Text)
		}
		return nil
	}
	var boxed []*flow.Value
	made := map[ir.Operand]*flow.Value{}
	for in := range fn.Instrs {
		switch dest := ir.Operand(in.Dest); {
		case in.Op == ir.Box && text(in.Args[0]) != nil:
			boxed = append(boxed, text(in.Args[0]))
		case in.Op == ir.Call:
			if t := fn.Package.Type(in.Type).Members(); len(t) > 0 && len(boxed) > 0 && t[0].IsList() {
				made[dest] = flow.NewList(boxed...)
			} else if len(t) > 0 && len(boxed) == 1 && t[0].Kind == ir.String {
				made[dest] = boxed[0]
			}
			boxed = nil
		case in.Op == ir.Extract && in.Index == 0:
			made[dest] = made[in.Args[0]]
		case in.Op == ir.CallValue && len(in.Args) > callee+fixed:
			for _, arg := range in.Args[callee+fixed:] {
				args = append(args, cmp.Or(made[arg], text(arg)))
			}
		}
	}
	return args
}

func (code executor) appliesDirective(constants []*flow.Value, resolver *flow.Value) func(*models.Env, models.Layer, models.Exchange, *models.Router) {
	return func(e *models.Env, l models.Layer, x models.Exchange, next *models.Router) {
		if fns := e.FunctionsIn(resolver); len(fns) > 0 {
			currentCall(e).typedFields = code.typedArguments(e, e.Request.Fields, fns[0])
		}
		e.Apply(l.Site, l.Value, append([]*flow.Value{x.Context, flow.Unknown(), continuesWithContext(e, next)}, constants...)...)
		currentCall(e).typedFields = nil
	}
}

// typedArguments returns the field's arguments with each input object in the type that the resolver takes.
func (code executor) typedArguments(e *models.Env, source *flow.Value, resolver *program.Func) *flow.Value {
	typed := source
	for name, p := range code.parameters(resolver) {
		if t := resolver.Package.Type(p.Type); len(t.Base().Fields()) > 0 {
			typed = flow.With(typed, name, flow.Box(e.Decoded(t.Base(), flow.Zero, e.Part(source, name), models.JSONTags, 0), t))
		}
	}
	return typed
}

// parameters iterates over a resolver's parameters, each with its name in the schema.
func (code executor) parameters(resolver *program.Func) iter.Seq2[string, ir.Var] {
	return func(yield func(string, ir.Var) bool) {
		for _, fn := range code {
			for _, constant := range fn.Consts {
				for _, p := range resolver.Params {
					if constant.Kind == ir.StringConst && constant.Text != "" && naming.Fold(constant.Text) == naming.Fold(p.Name) && !yield(constant.Text, p) {
						return
					}
				}
			}
		}
	}
}

// arguments returns the field's arguments under the names of the resolver's parameters, which are
// spelt as in Go. Directives read the same values under the schema's names.
func (code executor) arguments(e *models.Env, source *flow.Value, resolver *program.Func) *flow.Value {
	renamed := source
	for name, p := range code.parameters(resolver) {
		renamed = flow.With(renamed, p.Name, e.Part(source, name))
	}
	return renamed
}

// serve calls a resolver. The caller chooses its arguments, but not the parent object.
func (code executor) serve(e *models.Env, r *models.Route, x models.Exchange, exposed exposure) *flow.Value {
	fns := e.FunctionsIn(r.Handler)
	if len(fns) == 0 {
		return nil
	}
	object, _, _ := strings.Cut(r.Pattern, ".")
	hasParent := !slices.Contains([]string{"Query", "Mutation", "Subscription", "Entity"}, object)
	args := e.ChosenArguments(fns[0], x.Context, code.arguments(e, e.Request.Fields, fns[0]))
	if params := models.ParamTypes(fns[0]); hasParent && len(params) > 1 && !params[1].Base().IsScalar() {
		args[1] = flow.Something("obj")
	}
	result := e.Apply(r.Site, r.Handler, args...)
	if e.At == nil || len(fns[0].Results) != 2 {
		return result
	}
	// The fields that are not sent still reach the resolvers of the result's own fields.
	data := e.Member(result, 0)
	sent := exposed.of(e, data, fns[0].Package.Type(fns[0].Results[0]), 0)
	if sent == data {
		return result
	}
	return flow.New(flow.Tuple, "", flow.New(flow.Tuple, "", sent, flow.New(flow.Derived, "resolved", data)), e.Member(result, 1))
}

// exposure holds the fields of structs that the schema has, which are those that executors read.
type exposure map[string]bool

func exposedBy(e *models.Env, executors map[string]*program.Func) exposure {
	exposed := exposure{}
	for _, executor := range executors {
		for _, fn := range withClosures(e, executor) {
			for in := range fn.Instrs {
				if in.Op == ir.FieldAddr || in.Op == ir.FieldOf {
					exposed[program.FieldName(fn.Package.Type(in.Of), in.Name)] = true
				}
			}
		}
	}
	return exposed
}

// of returns a value without the fields that the schema lacks.
func (exposed exposure) of(e *models.Env, v *flow.Value, t *program.Type, depth int) *flow.Value {
	switch t = t.Base(); {
	case depth > models.MaxDecodeDepth:
		return flow.Zero
	case t.IsList() && len(t.Elem.Base().Fields()) > 0:
		var elements []*flow.Value
		for _, element := range e.AllElements(v) {
			elements = append(elements, exposed.of(e, element, t.Elem, depth))
		}
		return flow.NewList(elements...)
	case len(t.Fields()) == 0:
		return v
	}
	content, sent := e.Snapshot(v), flow.Zero
	for _, f := range t.Fields() {
		if exposed[program.FieldName(t, f.Name)] {
			sent = flow.With(sent, f.Name, exposed.of(e, e.Part(content, f.Name), f.Type, depth+1))
		}
	}
	return sent
}
