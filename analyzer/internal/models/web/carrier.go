package web

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
)

const responseWriter = "net/http.ResponseWriter"

// carrier is the Model of the value in which a router that has no model passes the request. Its
// methods and fields do what their types and the words in their names say.
type carrier struct {
	self *flow.Value
	// request holds the *http.Request, and data the map that templates are given.
	request, data flow.Cell
	// locals holds a chain of contexts, with what middleware has set.
	locals flow.Cell
	// keys are those that it has set on any path.
	keys []string
	// mapped holds what middleware has provided, by type.
	mapped map[string]*flow.Cell
	// next is the rest of the chain while middleware runs, and pending is true until that has passed the request on.
	next    *models.Router
	pending flow.Cell
}

func (*carrier) IsModel() {}

// IsCarrier reports whether a value is the one in which a router passes the request.
func IsCarrier(v *flow.Value) bool {
	_, ok := v.Model.(*carrier)
	return ok
}

func currentCarrier(e *models.Env) *carrier {
	k := models.StateOf[carrier](&e.CurrentRequest().Families)
	if k.self == nil {
		k.self, k.mapped = flow.Modelled(k), map[string]*flow.Cell{}
	}
	return k
}

func enterInferred(e *models.Env, x models.Exchange) *carrier {
	k := currentCarrier(e)
	e.Store(&k.request, e.HTTPRequest(x.Context))
	if e.Load(&k.data) == flow.Zero {
		e.Store(&k.data, e.NewMap())
		e.Store(&k.locals, x.Context)
	}
	return k
}

func (k *carrier) context(e *models.Env) *flow.Value { return e.ContextOf(e.Load(&k.request)) }

// ContextValue implements models.ContextCarrier.
func (k *carrier) ContextValue(e *models.Env, _, key *flow.Value) *flow.Value {
	return e.ContextValue(e.Load(&k.locals), key)
}

// ofType returns the part of the exchange that has the type, or nil.
func (k *carrier) ofType(e *models.Env, t *program.Type) *flow.Value {
	name := t.Base().Name
	switch {
	case k.mapped[name] != nil && e.Load(k.mapped[name]) != flow.Zero:
		return e.Load(k.mapped[name])
	case models.IsContext(t):
		return k.context(e)
	case name == httpRequest:
		return e.Load(&k.request)
	case strings.HasSuffix(name, ".ResponseWriter") || name == "io.Writer":
		return e.Request.Writer
	case name == "net/url.URL":
		return e.Request.URL
	}
	return wiringOf(e).services[name]
}

// proceed passes the request on, with any context or request among a call's arguments.
func (k *carrier) proceed(e *models.Env, c *interp.Call) {
	k.adopt(e, c)
	if before := e.At; k.next != nil {
		if e.Assume(e.Load(&k.pending), true) {
			e.Arrive(k.next, c.Site, models.Exchange{Context: k.context(e)})
		}
		e.At = before
		e.Store(&k.pending, flow.Zero)
	}
}

// adopt makes a context or a request among a call's arguments the present one, and reports whether there was any.
func (k *carrier) adopt(e *models.Env, c *interp.Call) (found bool) {
	for i, arg := range c.Args {
		if t := c.ArgType(i); t.Is(httpRequest) {
			e.Store(&k.request, arg)
			found = true
		} else if models.IsContext(t) && arg != k.self {
			e.Store(&k.request, e.HTTPRequest(arg))
			found = true
		}
	}
	return found
}

// sourceWords give the source that a getter reads. The first that its name has counts.
var sourceWords = []struct {
	*naming.Pattern
	models.Source
}{
	{naming.New(`Query|Form|GetFile|PostValue`), models.ParameterSource},
	{naming.New(`Header`), models.HeaderSource},
	{naming.New(`Cookie`), models.CookieSource},
	{pathWord, models.PathSource},
	{naming.New(`Body|RawData`), models.BodySource},
	{naming.New(`^(Get)?(Path|URL|URI|Host)$`), models.URLSource},
}

var (
	pathWord     = naming.New(`Param|PathV|^Vars?$`)
	passingName  = naming.New(`^(Next|ProcessFilter)$`)
	bindingName  = naming.New(`Bind|^Read|Decode|Parse|Unmarshal`)
	keepingName  = naming.New(`^(Set|With)(Value|UserValue|Attribute|Local)?$`)
	keptName     = naming.New(`^(Must)?(Get|Value|UserValue|Attribute|Local)(String|Int|Int64|Uint|Bool)?$`)
	preparesName = naming.New(`^(Set|Add|Append|Del|Remove|Reset|Replace|Change|Save|Log|Header)`)
	templateName = naming.New(`HTML|Render|View|^Serve(JSON|XML|YAML|Formatted)`)
	signedName   = naming.New(`Secure|Signed|Encrypted`)
)

// Call implements models.Object.
func (k *carrier) Call(e *models.Env, c *interp.Call) *flow.Value {
	if e.Request == nil {
		return nil
	}
	if k.changes(e, c) {
		return k.result(e, c)
	}
	if first := c.Result.Members(); len(first) > 0 && !first[0].IsError() && !inferred(e).owners[packageOf(first[0].Base().Name)] {
		return k.reads(e, c, first[0])
	}
	if len(c.Args) == 1 && len(c.Result.Members()) == 1 && pathWord.MatchString(c.Method) {
		// The router has a type of its own for the path's parameters.
		return e.Request.Path
	}
	if bindingName.MatchString(c.Method) && len(c.Args) > 1 {
		e.Decode(c.Last(), e.Request.Body, anyFormatTags)
		return c.Yield()
	}
	if len(c.Args) > 1 || len(c.Result.Members()) == 0 {
		k.responds(e, c)
	}
	return k.result(e, c)
}

// result is what a method returns that yields no data. The router's own types all stand for the exchange.
func (k *carrier) result(e *models.Env, c *interp.Call) *flow.Value {
	return models.WithoutError(c, k.self)
}

// changes makes the change that a call asks of the exchange, and reports whether it asks for one.
func (k *carrier) changes(e *models.Env, c *interp.Call) bool {
	switch {
	case passingName.MatchString(c.Method):
		k.proceed(e, c)
	case c.Method == "Map" || c.Method == "MapTo":
		if name, value := mapping(e, c); name != "" {
			if k.mapped[name] == nil {
				k.mapped[name] = &flow.Cell{}
			}
			e.Authorizer.Shared(e.Input(value))
			e.Store(k.mapped[name], value)
		}
	case keepingName.MatchString(c.Method) && len(c.Args) == 3 && c.ArgType(2).Kind == ir.Interface:
		k.keys = append(slices.Clip(k.keys), e.TextOr(c.Arg(1), ""))
		e.Store(&k.locals, e.AddValue(c.Site, e.Load(&k.locals), c.Arg(1), c.Arg(2)))
		e.Store(&k.request, e.HTTPRequest(models.WithValue(k.context(e), c.Arg(1), c.Arg(2))))
	default:
		return (strings.HasPrefix(c.Method, "Set") || strings.HasPrefix(c.Method, "With") || strings.HasPrefix(c.Method, "Reset")) && k.adopt(e, c)
	}
	return true
}

// reads is the model of a method that returns data of the type.
func (k *carrier) reads(e *models.Env, c *interp.Call, t *program.Type) *flow.Value {
	if v := k.ofType(e, t); v != nil {
		return c.Yield(v)
	}
	switch {
	case c.Method == "Written" || c.Method == "IsAborted" || c.Method == "IsStopped":
		return e.Load(&e.Request.Answered)
	case c.Method == "Method":
		return e.Request.Method
	case t.Is(httpHeader):
		return e.Request.Writer
	case signedName.MatchString(c.Method):
		return c.Yield(e.Authorizer.UnseenValue(k.self, "session "+e.TextOr(c.Last(), ""), false))
	case strings.HasPrefix(c.Method, "Write"):
		k.responds(e, c)
		return c.Yield()
	case keptName.MatchString(c.Method) && (len(c.Args) == 2 || len(c.Args) == 3 && c.Variadic()):
		value := k.kept(e, c)
		if t.Kind != ir.Interface {
			value = e.Unboxed(value)
		}
		return c.Yield(value, flow.IsSet(value))
	}
	if v := readsRequest(e, c); v != nil {
		return v
	}
	name := e.TextOr(c.Arg(1), "")
	if isData := t.IsScalar() || t.IsBytes() || t.Kind == ir.Map || name != ""; isData && t.Kind != ir.Bool && !e.Authorizer.NamesServers(c.Method+" "+name) {
		return c.Yield(k.unclear(e, c, name))
	}
	return c.Yield()
}

// kept returns what is kept with the request under a key. Some routers keep the path's parameters there.
func (k *carrier) kept(e *models.Env, c *interp.Call) *flow.Value {
	key := c.Arg(1)
	switch name, isWord := e.Constant(key.Unboxed()); {
	case !isWord || slices.Contains(k.keys, name):
	case e.Request.Match.Names(strings.TrimPrefix(name, ":")):
		return models.PathSource.Read(e, flow.Text(strings.TrimPrefix(name, ":")))
	case !e.Authorizer.NamesServers(name):
		return k.unclear(e, c, name)
	}
	return k.ContextValue(e, nil, key)
}

// unclear returns a value that may be the caller's or the server's. A verdict that depends on it is a question.
func (k *carrier) unclear(e *models.Env, c *interp.Call, name string) *flow.Value {
	return e.Once(e.Request.URL, c.Method+" "+name, func() *flow.Value {
		v := flow.New(flow.Derived, c.Method, models.ParameterSource.Read(e, flow.Text(cmp.Or(name, c.Method))))
		e.Authorizer.Recalled(c, v)
		return v
	})
}

// readsRequest is the model of a getter that names a part of the request. It returns nil for any other call.
func readsRequest(e *models.Env, c *interp.Call) *flow.Value {
	for _, word := range sourceWords {
		if !word.MatchString(c.Method) {
			continue
		}
		for i := range c.Args {
			if c.ArgType(i).Kind != ir.String {
				continue
			}
			key := c.Arg(i)
			if name, ok := e.Constant(key); ok {
				key = flow.Text(strings.TrimPrefix(name, ":"))
			}
			return c.Yield(word.Read(e, key))
		}
		return word.Whole(e, c)
	}
	return nil
}

func (k *carrier) responds(e *models.Env, c *interp.Call) {
	models.Responds(e, c)
	if preparesName.MatchString(c.Method) {
		return
	}
	// The page for a failure is taken to show nothing of what was gathered for another.
	if status := e.Resolve(c.Arg(1)); templateName.MatchString(c.Method) && (status.Kind != flow.Number || status.Int < http.StatusBadRequest) {
		e.Respond(c.Site, e.Current(e.Load(&k.data)))
	}
	e.Store(&e.Request.Answered, flow.True)
}

// inferredInRequest is the model of a router's function that takes the exchange, and of any library's that reads the request.
func inferredInRequest(e *models.Env, c *interp.Call) *flow.Value {
	owner := ownerOf(e, c)
	if owner == "" {
		return nil
	}
	isRouter := inferred(e).owners[owner]
	if i := slices.IndexFunc(c.Args, IsCarrier); i >= 0 && isRouter {
		call := *c
		call.Args = c.Args[i:]
		if call.Recv = nil; i == 0 {
			call.Recv = c.Recv
		}
		return currentCarrier(e).Call(e, &call)
	}
	if isRouter && len(c.Args) == 2 && c.ArgType(1).Kind == ir.String && e.Snapshot(c.Arg(0)) == e.Request.Path {
		return c.Yield(models.PathSource.Read(e, c.Arg(1)))
	}
	for i := range c.Args {
		t, results := c.ArgType(i), c.Result.Members()
		if isRouter && models.IsContext(t) && len(c.Args) == 1 && len(results) == 1 && packageOf(results[0].Base().Name) == owner && !e.Authorizer.NamesIdentity(c) {
			// This is what the router itself keeps in the context.
			return currentCarrier(e).self
		}
		if (t.Is(httpRequest) || isRouter && models.IsContext(t)) && len(results) > 0 && (results[0].IsScalar() || results[0].Kind == ir.Map) &&
			!e.Authorizer.NamesIdentity(c) && !signedName.MatchString(c.Method) {
			return readsRequest(e, c)
		}
	}
	return nil
}

// CarrierField returns a field of the value in which a router passes the request, or its address if the
// instruction takes that. It returns nil if the instruction selects from anything else.
func CarrierField(e *models.Env, at interp.Site) *flow.Value {
	holder := at.Operand(0)
	if (holder.Kind == flow.Object || holder.Kind == flow.Pointer && holder.Root().Name == controllerObject) && (holder.Name == carrierField || at.Frame.Type(at.Instr.Of).Base().Decl == nil) {
		holder = e.Read(holder)
	}
	k, ok := holder.Model.(*carrier)
	if !ok {
		return nil
	}
	t := at.Frame.Type(at.Instr.Type)
	if at.Instr.Op == ir.FieldAddr {
		t = t.Elem
	}
	content := k.ofType(e, t)
	switch {
	case content != nil:
	case t.Kind == ir.Map && pathWord.MatchString(at.Instr.Name):
		content = e.Request.Path
	case t.Kind == ir.Map:
		content = e.Load(&k.data)
	case t.Base().Kind == ir.Struct || t.Kind == ir.Interface && !models.IsAny(t):
		content = k.self
	default:
		return nil
	}
	if at.Instr.Op == ir.FieldOf {
		return content
	}
	return e.NewObject(carrierField, content)
}

// carrierField names the variables that stand for the fields of a carrier.
const carrierField = "(exchange)"
