package rpc

import (
	"cmp"
	"go/token"
	"regexp"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
)

// graph-gophers/graphql-go resolves each field of a schema with the method of that name.

func addGophers(t models.Table) {
	const pkg = "github.com/graph-gophers/graphql-go"
	t.AddAs(models.Routing, pkg, "ParseSchema MustParseSchema", func(e *models.Env, c *interp.Call) *flow.Value {
		r := e.NewRouter()
		schemaNames(e.TextOr(c.Arg(0), "")).addRoots(e, r, c.Site, e.Resolve(c.Arg(1)), "")
		return models.WithoutError(c, flow.Modelled(r))
	})
	t.AddAs(models.Relaying, pkg+".Schema", "Exec Subscribe", executesIn)
}

// fieldNames holds the folded names of a schema's fields. It is empty if the schema's text is not known.
type fieldNames map[string]bool

var fieldInSchema = regexp.MustCompile(`(\w+)\s*[:(]`)

func schemaNames(text string) fieldNames {
	names := fieldNames{}
	for _, match := range fieldInSchema.FindAllStringSubmatch(text, -1) {
		names[naming.Fold(match[1])] = true
	}
	return names
}

// resolverMethod is a method of a resolver, bound to it.
type resolverMethod struct {
	name  string
	value *flow.Value
	fn    *program.Func
}

// methodsOf returns the exported methods of a resolver that return something.
func methodsOf(e *models.Env, resolver *flow.Value) (methods []resolverMethod) {
	if resolver.Kind != flow.Boxed || resolver.Type.Base().Decl == nil {
		return nil
	}
	for _, m := range resolver.Type.Base().Decl.AllMethods() {
		if fn := e.Program.Func(m.Func); fn != nil && token.IsExported(m.Name) && len(fn.Results) > 0 {
			methods = append(methods, resolverMethod{m.Name, interp.BoundMethod(resolver, &program.Type{Kind: ir.Interface}, m.Name), fn})
		}
	}
	return methods
}

func (names fieldNames) has(method string) bool { return len(names) == 0 || names[naming.Fold(method)] }

func (names fieldNames) addRoots(e *models.Env, r *models.Router, site interp.Site, resolver *flow.Value, prefix string) {
	for _, m := range methodsOf(e, resolver) {
		if isOperation := m.name == "Query" || m.name == "Mutation" || m.name == "Subscription"; isOperation && prefix == "" && len(m.fn.Params) == 1 {
			names.addRoots(e, r, site, typed(e.ApplyOrUnknown(site, m.value), models.ResultTypes(m.fn)[0]), m.name+".")
		} else if names.has(m.name) {
			e.AddRoute(r, &models.Route{
				Site: site, Method: models.MethodRPC, Pattern: cmp.Or(prefix, "GraphQL.") + m.name, Handler: m.value,
				Serve: func(e *models.Env, r *models.Route, x models.Exchange) *flow.Value {
					return names.resolve(&query{Env: e, site: r.Site, ctx: x.Context, followed: map[any]bool{}}, m, e.Request.Fields)
				},
			})
		}
	}
}

// resolve returns what the caller is sent of a method's result, and the error.
func (names fieldNames) resolve(q *query, m resolverMethod, arguments *flow.Value) *flow.Value {
	var args []*flow.Value
	for _, t := range models.ParamTypes(m.fn) {
		if args = append(args, q.ctx); !models.IsContext(t) {
			args[len(args)-1] = q.Decoded(t.Base(), flow.Zero, arguments, nil, 0)
		}
	}
	value, err := q.ApplyOrUnknown(q.site, m.value, args...), flow.Zero
	if len(m.fn.Results) > 1 {
		value, err = q.Member(value, 0), q.Member(value, 1)
	}
	if q.followed[m.fn] {
		return flow.New(flow.Tuple, "", flow.New(flow.Derived, "resolved", q.Snapshot(value)), err)
	}
	q.followed[m.fn] = true
	return q.selecting(typed(value, models.ResultTypes(m.fn)[0]), err, func(object *flow.Value) (sent []*flow.Value) {
		for _, child := range methodsOf(q.Env, object) {
			if names.has(child.name) || strings.HasPrefix(child.name, "To") {
				sent = append(sent, q.Member(names.resolve(q, child, q.ownArguments()), 0))
			}
		}
		if len(sent) == 0 {
			return []*flow.Value{object}
		}
		return sent
	})
}
