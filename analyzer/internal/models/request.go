package models

import (
	"net/textproto"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
)

// request holds the sources of one request. Every framework reads the same ones, so two reads of one
// key are one value however they are spelt.
type request struct {
	start *flow.Point
	// What the caller chooses.
	path, parameters, header, cookies, body, url, arguments, meta, fields *flow.Value
	// method is a choice among httpMethods, which the route narrows.
	method *flow.Value
	routed
	// values holds a chain of contexts, with what is kept beside the request and not in it.
	values flow.Cell
	// web is made when a framework that has such a value first needs it.
	web    *webContext
	writer *flow.Value
	// procedure is the full name of the RPC method that is called, if one is.
	procedure *flow.Value
	// typedFields is fields as a GraphQL directive sees it, with each input object in its Go type.
	typedFields *flow.Value
	// peer is the state of the TLS connection, whose certificates the server has verified.
	peer *flow.Value
	// token is the verified bearer token of a tool call.
	token *flow.Value
}

func (e *Env) newRequest() *request {
	chosen := func(name string) *flow.Value { return flow.Source(flow.FromCaller, name) }
	r := &request{
		start: e.Tick(),
		path:  chosen("path parameter"), parameters: chosen("request parameter"), header: chosen(authz.Header),
		cookies: chosen(authz.Cookie), body: chosen("request body"), url: chosen("request URL"),
		arguments: chosen("tool argument"), meta: chosen("_meta field"), fields: chosen("argument"),
		writer: flow.Source(flow.FromWriter, "response"), token: flow.Source(flow.FromPrincipal, "token"),
		peer: flow.Source(flow.FromPrincipal, "TLS"),
	}
	r.method = e.anyMethod()
	r.writer.NonZero, r.header.NonZero, r.url.NonZero, r.body.NonZero = true, true, true, true
	return r
}

// currentRequest returns the request being served. Outside one, it returns sources that no caller
// chooses, since then nothing is known about the way in.
func (e *Env) currentRequest() *request {
	if e.request != nil {
		return e.request
	}
	return &request{
		path: flow.Unknown(), parameters: flow.Unknown(), header: flow.Unknown(), cookies: flow.Unknown(),
		body: flow.Unknown(), url: flow.Unknown(), arguments: flow.Unknown(), meta: flow.Unknown(),
		fields: flow.Unknown(), writer: Writer(), token: flow.Unknown(), peer: flow.Unknown(), method: flow.Unknown(),
	}
}

// Writer returns a response writer for a function that runs outside any request.
func Writer() *flow.Value { return flow.Source(flow.FromWriter, "response") }

// keyed reads a key of one of the request's sources.
func (e *Env) keyed(source, key *flow.Value) *flow.Value {
	if name, ok := e.Constant(key); ok {
		key = flow.Text(name)
	}
	value, _ := e.Get(source, key)
	return value
}

// headerKey spells a header's name as net/http does.
func (e *Env) headerKey(key *flow.Value) *flow.Value {
	if name, ok := e.Constant(key); ok {
		return flow.Text(textproto.CanonicalMIMEHeaderKey(name))
	}
	return key
}

// contextField is where a modelled *http.Request keeps its context.
const contextField = "(context)"

// httpRequest returns an *http.Request with the context.
func (e *Env) httpRequest(ctx *flow.Value) *flow.Value {
	r := e.currentRequest()
	content := flow.Source(0, "request")
	for _, f := range [...]struct {
		name  string
		value *flow.Value
	}{
		{"Form", r.parameters}, {"PostForm", r.parameters}, {"MultipartForm", r.parameters}, {"RequestURI", r.url},
		{"Method", r.method}, {"TLS", r.peer}, {"Body", r.body}, {"URL", r.url}, {"Header", r.header}, {contextField, ctx},
	} {
		content = flow.With(content, f.name, f.value)
	}
	return e.NewObject("request", content)
}

// contextOf returns the context of an *http.Request.
func (e *Env) contextOf(httpRequest *flow.Value) *flow.Value {
	return e.Resolve(flow.Part(e.Read(httpRequest), contextField))
}

// PathParameters returns the value that all of the request's path parameters are parts of.
func (e *Env) PathParameters() *flow.Value { return e.currentRequest().path }

// addRequestValues models the packages that keep values in a map keyed by the request.
func addRequestValues(t table) {
	const pkg = "github.com/gorilla/context"
	t.addAs(Relaying, pkg, "Set Delete", func(e *Env, c *interp.Call) *flow.Value {
		if r := e.request; r != nil {
			e.Store(&r.values, e.addValue(c.Site, e.Load(&r.values), c.Arg(1), c.Arg(2)))
		}
		return flow.Zero
	})
	t.addAs(Relaying, pkg, "Get GetOk", func(e *Env, c *interp.Call) *flow.Value {
		values := flow.Unknown()
		if e.request != nil {
			values = e.Load(&e.request.values)
		}
		value := e.contextValue(values, c.Arg(1))
		return c.Yield(value, flow.IsSet(value))
	})
	t.add(pkg, "ClearHandler", returns(0))
}
