package models

import (
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
)

// Returns makes a model that yields one of the call's arguments.
func Returns(arg int) Model {
	return func(_ *Env, c *interp.Call) *flow.Value { return c.Yield(c.Arg(arg)) }
}

// Succeeds is the model of a call that has no effect worth knowing, and returns no error.
func Succeeds(_ *Env, c *interp.Call) *flow.Value { return WithoutError(c) }

// UnknownResult is the model of a call that has no effect, and whose result no caller chooses.
func UnknownResult(_ *Env, c *interp.Call) *flow.Value { return c.Yield() }

// NeverReturns is the model of a call that ends the path.
func NeverReturns(e *Env, _ *interp.Call) *flow.Value {
	e.Halt()
	return flow.Zero
}

// MakesError is the model of a constructor of a framework's error.
func MakesError(_ *Env, c *interp.Call) *flow.Value { return NewError(c.Args...) }

// MakesOption is the model of a function that returns an Option.
func MakesOption(_ *Env, c *interp.Call) *flow.Value {
	return flow.Modelled(Option(c.Method), c.Args...)
}

// IsNoRows is the model of a test for the error that a query found nothing.
func IsNoRows(e *Env, c *interp.Call) *flow.Value { return e.ErrorIs(c.Arg(0), e.NoRows, 0) }

// Responds is the model of a method that sends its arguments to the caller. It returns no error, so
// a check that returns its result has refused nothing.
func Responds(e *Env, c *interp.Call) *flow.Value {
	e.ask(c, encodingMethods)
	sent := []*flow.Value{flow.Text(c.Method)}
	for _, arg := range c.Args[1:] {
		sent = append(sent, e.Input(arg))
	}
	e.Respond(c.Site, flow.NewList(sent...))
	return WithoutError(c, c.Arg(0))
}

// StartsServer is the model of a method by which a router starts to serve.
func StartsServer(e *Env, c *interp.Call) *flow.Value {
	e.listen(c.Site, &Route{Sub: e.RouterOf(c.Arg(0))})
	return c.Yield()
}

// Writes makes the model of a call that adds text to its first argument, if that is a buffer.
func Writes(text Model) Model {
	return func(e *Env, c *interp.Call) *flow.Value {
		buffer := e.Resolve(c.Arg(0)).Unboxed()
		if e.Snapshot(buffer).Has&flow.FromWriter != 0 || buffer.Kind == flow.Derived {
			return nil
		}
		added := text(e, c)
		e.Update(buffer, func(old *flow.Value) *flow.Value {
			if old.Kind == flow.Record {
				return old
			}
			return flow.Joined(old, added)
		})
		return WithoutError(c)
	}
}

// A Source selects one of a request's sources.
type Source func(*Request) *flow.Value

// The sources of a request.
var (
	PathSource      Source = func(r *Request) *flow.Value { return r.Path }
	ParameterSource Source = func(r *Request) *flow.Value { return r.Parameters }
	FormSource      Source = func(r *Request) *flow.Value { return r.Form }
	HeaderSource    Source = func(r *Request) *flow.Value { return r.Header }
	CookieSource    Source = func(r *Request) *flow.Value { return r.Cookies }
	BodySource      Source = func(r *Request) *flow.Value { return r.Body }
	URLSource       Source = func(r *Request) *flow.Value { return r.URL }
	WriterSource    Source = func(r *Request) *flow.Value { return r.Writer }
)

// Whole is the model of a method that returns all of the source.
func (p Source) Whole(e *Env, c *interp.Call) *flow.Value { return c.Yield(p(e.CurrentRequest())) }

// Key is the model of a method that reads one key of the source, and may say whether it is there.
func (p Source) Key(e *Env, c *interp.Call) *flow.Value {
	value := p.Read(e, c.Arg(1))
	if members := c.Result.Members(); len(members) == 2 && members[1].Kind == ir.Bool {
		return c.Yield(value, flow.IsSet(value))
	}
	return c.Yield(value)
}

// Read returns one key of the source.
func (p Source) Read(e *Env, key *flow.Value) *flow.Value {
	r := e.CurrentRequest()
	if p(r) == r.Header {
		key = e.HeaderKey(key)
	}
	return e.Keyed(p(r), key)
}
