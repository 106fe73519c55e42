package web

import (
	"reflect"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
)

// A router that has no model calls its handlers with whatever their parameters' types ask for.

func serveInferred(e *models.Env, r *models.Route, x models.Exchange) *flow.Value {
	handler, fn := ownFunction(e, r.Handler)
	if fn == nil || models.IsHTTPHandler(fn, models.ParamTypes(fn)) {
		return models.ServeHTTPRoute(e, r, x)
	}
	k := enterInferred(e, x)
	return e.Apply(r.Site, handler, k.arguments(e, r.Site, fn, nil)...)
}

// ownFunction returns the outermost function of the program's in a handler, or nil if it starts with anything else.
func ownFunction(e *models.Env, handler *flow.Value) (value *flow.Value, fn *program.Func) {
	fns := e.FunctionsIn(handler)
	if len(fns) == 0 {
		return nil, nil
	}
	if e.Resolve(handler).Unboxed().Kind != flow.Derived {
		return handler, fns[0]
	}
	e.EachWrapped(handler, func(v *flow.Value) {
		if value == nil && v.Kind == flow.Closure {
			value = v
		}
	})
	if value == nil {
		return nil, nil
	}
	return value, fns[0]
}

// runInferred runs middleware. If it is not given the next handler, the chain goes on once it
// returns, unless it has answered or failed.
func runInferred(e *models.Env, l models.Layer, x models.Exchange, next *models.Router) {
	value, fn := ownFunction(e, l.Value)
	if fn == nil {
		e.Arrive(next, l.Site, x)
		return
	}
	params := models.ParamTypes(fn)
	if len(params) == 1 && strings.HasPrefix(params[0].Name, "net/http.Handler") {
		wrapHTTP(e, l, x, next)
		return
	}
	k := enterInferred(e, x)
	k.next = next
	defer func() { k.next = nil }()
	e.Store(&k.pending, flow.True)
	passOn := models.Callback(func(c *interp.Call) *flow.Value {
		k.proceed(e, c)
		return c.Yield()
	})
	result := e.Apply(l.Site, value, k.arguments(e, l.Site, fn, passOn)...)
	switch {
	case e.At == nil:
	case len(params) == 1 && takesNext(fn):
		if wrapper, made := ownFunction(e, result); made != nil {
			e.Apply(l.Site, wrapper, k.arguments(e, l.Site, made, passOn)...)
		}
	case !takesNext(fn):
		succeeded := e.Success(models.ResultTypes(fn), result)
		if e.Assume(e.Load(&e.Request.Answered), false) && (succeeded == nil || e.Assume(succeeded, true)) {
			k.proceed(e, &interp.Call{Site: l.Site})
		}
	}
}

func (k *carrier) arguments(e *models.Env, site interp.Site, fn *program.Func, next *flow.Value) (args []*flow.Value) {
	for i, t := range models.ParamTypes(fn) {
		v := k.ofType(e, t)
		switch base := t.Base(); {
		case v != nil:
		case models.IsHandlerLike(t) && next != nil:
			v = next
		case base.Decl == nil && base.Name != "" && !t.IsScalar():
			v = k.libraryArgument(e, t, i)
		case t.Kind == ir.Interface, t.Kind == ir.Pointer && len(fn.Results) == 0:
			// A service that code outside the program has provided.
			v = flow.Unknown()
		default:
			v = boundInput(e, site, t)
		}
		args = append(args, v)
	}
	return args
}

// libraryArgument returns a value of a library's type: the request in the router's own form, or else
// something that the library's middleware has provided.
func (k *carrier) libraryArgument(e *models.Env, t *program.Type, position int) *flow.Value {
	name := t.Base().Name
	switch {
	case t.Kind == ir.Map || t.IsList():
		return e.Request.Path
	case inferred(e).owners[packageOf(name)], models.IsWebContext(t):
		return k.self
	case e.Authorizer.NamesIdentity(&interp.Call{Name: name}):
		return e.Authorizer.UnseenValue(k.self, name[strings.LastIndexByte(name, '/')+1:], false)
	case position == 0:
		return k.self
	}
	return flow.Unknown()
}

// sourceTags are the struct tags that say where in the request a field comes from.
var sourceTags = []binding{
	{from: models.PathSource, tag: "path"}, {from: models.PathSource, tag: "uri"}, {from: models.PathSource, tag: "param"},
	{from: models.ParameterSource, tag: "query"}, {from: models.FormSource, tag: "form"},
	{from: models.HeaderSource, tag: "header"}, {from: models.CookieSource, tag: "cookie"},
}

// boundInput returns an argument that the router has decoded from the request.
func boundInput(e *models.Env, site interp.Site, t *program.Type) *flow.Value {
	content := boundFields(e, t.Base(), 0)
	if t.Kind != ir.Pointer {
		return content
	}
	input := e.NewObject("input", content)
	if decl := t.Base().Decl; decl != nil {
		// An input can complete itself from the request.
		if _, ok := decl.Method("Resolve"); ok {
			failures := e.InvokeOrUnknown(site, flow.Box(input, t), "Resolve", currentCarrier(e).self)
			e.AssumeIfPossible(e.Filled(failures), false)
		}
	}
	return input
}

func boundFields(e *models.Env, t *program.Type, depth int) *flow.Value {
	fields := t.Fields()
	// Beside a field for the body, one with no tag is not the caller's to set.
	tagged := func(key string) bool {
		return slices.ContainsFunc(fields, func(f program.Field) bool { return !f.Embedded && reflect.StructTag(f.Tag).Get(key) != "" })
	}
	enveloped := slices.ContainsFunc(fields, func(f program.Field) bool { return f.Name == "Body" }) || tagged("path") && !tagged("json")
	content := flow.Zero
	if !enveloped && depth == 0 {
		content = e.Decoded(t, flow.Zero, e.Request.Body, anyFormatTags, 0)
	}
	for _, f := range fields {
		if f.Name == "Body" || f.Name == "RawBody" {
			content = flow.With(content, f.Name, e.Decoded(f.Type.Base(), flow.Zero, e.Request.Body, models.JSONTags, 0))
		} else if f.Embedded && depth < models.MaxDecodeDepth && (enveloped || depth > 0) {
			content = flow.With(content, f.Name, boundFields(e, f.Type.Base(), depth+1))
		}
	}
	for _, b := range sourceTags {
		content = bindTagged(e, t, content, b, 0)
	}
	return content
}

// anyFormatTags are read by a decoder that goes by the content type.
var anyFormatTags = []string{"json", "form"}

// mapping returns the type under which a call provides a value to later handlers, and the value.
func mapping(e *models.Env, c *interp.Call) (name string, value *flow.Value) {
	value = e.Resolve(c.Arg(1))
	if as := e.Resolve(c.Arg(2)); as.Kind == flow.Boxed {
		return as.Type.Base().Name, value
	}
	if value.Kind == flow.Boxed {
		return value.Type.Base().Name, value.Args[0]
	}
	return "", nil
}
