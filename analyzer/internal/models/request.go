package models

import (
	"slices"
	"strings"

	"net/http"
	"net/textproto"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
)

// Request holds the sources of one request. Every framework reads the same ones, so two reads of one
// key are one value however they are spelt.
type Request struct {
	Start *flow.Point
	// What the caller chooses.
	Path, Parameters, Header, Cookies, Body, URL, Arguments, Meta, Fields *flow.Value
	// Form has the fields of a form. They are apart from the query's Parameters, unless the route is Bodiless.
	Form *flow.Value
	// Bodiless says that the route whose handler is running takes only methods that have no form in their body.
	Bodiless bool
	// firstRead has, for each name, what was first read of the form or the query under it.
	firstRead map[string]*flow.Cell
	// Root is the context with which the request came in.
	Root RootContext
	// Method is a choice among HTTPMethods, which the route narrows.
	Method *flow.Value
	// Match is what is known of the routing while the present middleware or handler runs.
	Match Match
	// Unmatched are the path parameters that were read before it was known whether the route has them.
	Unmatched []*flow.Value
	// Answered is true once the response has been begun.
	Answered flow.Cell
	// Stripped is true where the router sees another path than middleware has.
	Stripped flow.Cell
	// Arrivals are the routers that the code which is running has handed the request to.
	Arrivals []Arrival
	// Values holds a chain of contexts, with what is kept beside the request and not in it.
	Values flow.Cell
	// Kept holds all that has been put in any of its contexts, and may hold rows.
	Kept   flow.Cell
	Writer *flow.Value
	// peer is the state of the TLS connection, whose certificates the server has verified.
	peer *flow.Value
	// Token is the verified bearer token of a tool call.
	Token *flow.Value
	// Families holds what each family keeps for this request.
	Families States
}

// The names of the sources that credentials come in.
const (
	HeaderName = "header"
	CookieName = "cookie"
)

// NewRequest returns a request of which the caller chooses every part.
func (e *Env) NewRequest() *Request {
	chosen := func(name string) *flow.Value { return flow.Source(flow.FromCaller, name) }
	r := &Request{
		Start: e.Tick(),
		Path:  chosen("path parameter"), Parameters: chosen("request parameter"), Header: chosen(HeaderName),
		Cookies: chosen(CookieName), Body: chosen("request body"), URL: chosen("request URL"),
		Arguments: chosen("tool argument"), Meta: chosen("_meta field"), Fields: chosen("argument"),
		Writer: flow.Source(flow.FromWriter, "response"), Token: flow.Source(flow.FromPrincipal, "token"),
		peer: flow.Source(flow.FromPrincipal, "TLS"),
	}
	r.Method, r.Form, r.firstRead = e.anyMethod(), chosen(r.Parameters.Name), map[string]*flow.Cell{}
	r.Writer.NonZero, r.Header.NonZero, r.URL.NonZero, r.Body.NonZero = true, true, true, true
	return r
}

// CurrentRequest returns the request being served. Outside one, it returns sources that no caller
// chooses, since then nothing is known about the way in.
func (e *Env) CurrentRequest() *Request {
	if e.Request != nil {
		return e.Request
	}
	return &Request{
		Path: flow.Unknown(), Parameters: flow.Unknown(), Header: flow.Unknown(), Cookies: flow.Unknown(),
		Body: flow.Unknown(), URL: flow.Unknown(), Arguments: flow.Unknown(), Meta: flow.Unknown(),
		Fields: flow.Unknown(), Writer: Writer(), Token: flow.Unknown(), peer: flow.Unknown(), Method: flow.Unknown(),
		Form: flow.Unknown(),
	}
}

// Writer returns a response writer for a function that runs outside any request.
func Writer() *flow.Value { return flow.Source(flow.FromWriter, "response") }

// Keyed reads a key of one of the request's sources.
func (e *Env) Keyed(source, key *flow.Value) *flow.Value {
	if name, ok := e.Constant(key); ok {
		key = flow.Text(name)
	}
	value, _ := e.Get(source, key)
	if r := e.Request; r != nil && (value.Parent() == r.Form || value.Parent() == r.Parameters) {
		return e.sameInFormAndQuery(value)
	}
	return e.AsMatched(value)
}

// sameInFormAndQuery makes a form's field and the query's parameter one value, where the form is the query.
func (e *Env) sameInFormAndQuery(v *flow.Value) *flow.Value {
	first := e.Request.firstRead[v.Name]
	if first == nil {
		first = &flow.Cell{}
		e.Request.firstRead[v.Name] = first
	}
	for _, earlier := range e.Alternatives(e.Load(first)) {
		if earlier.Name == v.Name && earlier.Kind == flow.Symbol {
			if e.Request.Bodiless {
				return earlier
			}
			return v
		}
	}
	if e.Request.Bodiless {
		return e.Part(e.Request.Parameters, v.Name)
	}
	e.Store(first, v)
	return v
}

// HeaderKey spells a header's name as net/http does.
func (e *Env) HeaderKey(key *flow.Value) *flow.Value {
	if name, ok := e.Constant(key); ok {
		return flow.Text(textproto.CanonicalMIMEHeaderKey(name))
	}
	return key
}

// ContextField is where a modelled *http.Request keeps its context.
const ContextField = "(context)"

// HTTPRequest returns an *http.Request with the context.
func (e *Env) HTTPRequest(ctx *flow.Value) *flow.Value {
	r := e.CurrentRequest()
	content := flow.Source(0, "request")
	// What a library makes of the whole request is the caller's, and holds no principal.
	e.Remember(content, "TLS", nil, r.peer)
	for _, f := range [...]struct {
		name  string
		value *flow.Value
	}{
		{"Form", r.Form}, {"PostForm", r.Form}, {"MultipartForm", r.Form}, {"RequestURI", r.URL},
		{"Method", r.Method}, {"Body", r.Body}, {"URL", r.URL}, {"Header", r.Header},
		{"Host", e.Part(r.Header, "Host")}, {"ContentLength", e.Part(r.Header, "Content-Length")}, {"Trailer", r.Header},
		{ContextField, ctx},
	} {
		content = flow.With(content, f.name, f.value)
	}
	return e.NewObject("request", content)
}

// ContextOf returns the context of an *http.Request.
func (e *Env) ContextOf(httpRequest *flow.Value) *flow.Value {
	return e.Resolve(e.Part(e.Read(httpRequest), ContextField))
}

// PathParameters returns the value that all of the request's path parameters are parts of.
func (e *Env) PathParameters() *flow.Value { return e.CurrentRequest().Path }

// HTTPMethods are those that a request's method is told apart by.
var HTTPMethods = []string{
	http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete, http.MethodOptions,
}

// anyMethod returns a choice among HTTPMethods, with one more arm for the rest.
func (e *Env) anyMethod() *flow.Value {
	var methods []*flow.Value
	for _, method := range HTTPMethods {
		methods = append(methods, flow.Text(method))
	}
	return e.Either(append(methods, flow.Text("(other)"))...)
}

// Respond records that a value is sent to the caller.
func (e *Env) Respond(at interp.Site, v *flow.Value) {
	e.Record(&trace.Response{Moment: e.Now(at), Value: v})
}

// InRequest reports whether a request is being served.
func (e *Env) InRequest() bool { return e.Request != nil }

// IsPattern matches "/path" and "METHOD /path".
func IsPattern(text string) bool {
	if method, path, found := strings.Cut(text, " "); found && IsMethods(method) {
		text = path
	}
	return strings.HasPrefix(text, "/")
}

// IsMethods matches an HTTP method, or several with commas between them.
func IsMethods(text string) bool {
	first, _, _ := strings.Cut(text, ",")
	return slices.Contains(HTTPMethods, first)
}
