package caches

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
)

// loaderOf returns the function that loads what a look-up does not find, or nil. The call names it, or else the cache was made with it.
func loaderOf(e *models.Env, c *interp.Call) *flow.Value {
	if last := e.Resolve(c.Last()).Unboxed(); last.Kind == flow.Closure {
		return last
	}
	return loaderIn(e, c.Arg(0))
}

// loaderIn returns the loader that a value was made from, or nil. A function that is told of evictions returns nothing.
func loaderIn(e *models.Env, v *flow.Value) *flow.Value {
	held := e.HeldBy(v)
	if i := slices.IndexFunc(held, func(h models.HeldFunction) bool { return len(e.Program.Func(h.Value.Name).Results) > 0 }); i >= 0 {
		return held[i].Value
	}
	return nil
}

// loadThrough is the model of a call that runs a loader unless it has that key's result.
func loadThrough(e *models.Env, c *interp.Call, loader *flow.Value, cache trace.Cache, key *flow.Value, shared bool) *flow.Value {
	fn := e.Program.Func(loader.Name)
	if fn == nil || len(fn.Results) == 0 {
		return nil
	}
	read := &trace.CacheRead{Moment: e.Now(c.Site), Cache: cache, Key: key, Hit: flow.Zero, Passed: e.Flag()}
	if shared {
		e.Record(read)
	}
	loaded := e.Apply(c.Site, loader, loaderArguments(e, c, fn, key)...)
	if e.At == nil {
		return flow.Zero
	}
	value, err := loaded, flow.Zero
	if len(fn.Results) > 1 {
		value, err = e.Member(loaded, 0), e.Member(loaded, len(fn.Results)-1)
	}
	if isOwn := loader != e.Resolve(c.Last()).Unboxed(); isOwn && !slices.ContainsFunc(c.Result.Members(), func(t *program.Type) bool { return program.Identical(t, models.ResultTypes(fn)[0]) }) {
		// The cache takes the value out of some envelope of its own.
		value = flow.New(flow.Derived, c.Method, e.Input(value))
	}
	if read.Hit = value; shared {
		recordFill(e, c.Site, cache, key, value, expires(e, c))
	}
	return models.WithError(c, err, value)
}

// loaderArguments gives a loader the key. One that returns no value writes it to a sink, and is taken to send it. Since the
// request may yet check what the sink holds, a verdict that depends on the key is then a question.
func loaderArguments(e *models.Env, c *interp.Call, loader *program.Func, key *flow.Value) (args []*flow.Value) {
	hasSink := models.ResultTypes(loader)[0].IsError()
	if hasSink {
		key = flow.New(flow.Derived, c.Method, key)
		e.Authorizer.Recalled(c, key)
	}
	for _, t := range models.ParamTypes(loader) {
		switch {
		case models.IsContext(t):
			args = append(args, c.Arg(1))
		case hasSink && t.Kind == ir.Interface && len(t.Methods) > 0:
			args = append(args, flow.Source(flow.FromWriter, "sink"))
		default:
			args = append(args, key)
		}
	}
	return args
}
