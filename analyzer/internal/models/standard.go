package models

import (
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
)

func addStandard(t table) {
	t.add("os", "Exit", neverReturns)
	t.add("runtime", "Goexit", neverReturns)

	t.add("errors", "New", func(_ *Env, c *interp.Call) *flow.Value { return newError(c.Arg(0)) })
	t.add("fmt", "Errorf", func(e *Env, c *interp.Call) *flow.Value {
		return newError(append([]*flow.Value{c.Arg(0)}, e.operands(c.Arg(1))...)...)
	})
	for _, pkg := range []string{"errors", "github.com/pkg/errors", "github.com/cockroachdb/errors"} {
		t.add(pkg, "Is", func(e *Env, c *interp.Call) *flow.Value { return e.errorIs(c.Arg(0), c.Arg(1), 0) })
		t.add(pkg, "Wrap Wrapf WithStack WithMessage WithMessagef", func(e *Env, c *interp.Call) *flow.Value {
			return e.Select(c.Arg(0), newError(c.Arg(0)), flow.Zero)
		})
		t.add(pkg, "Cause Unwrap", returns(0))
	}
	t.add("errors", "Join", func(e *Env, c *interp.Call) *flow.Value {
		joined := flow.Zero
		for _, err := range e.elements(c.Arg(0)) {
			joined = e.Select(err, newError(err), joined)
		}
		return joined
	})

	for _, pkg := range []string{"slices", "golang.org/x/exp/slices", "github.com/samber/lo"} {
		t.add(pkg, "Contains", func(e *Env, c *interp.Call) *flow.Value { return e.Contains(e.Current(c.Arg(0)), c.Arg(1)) })
		t.add(pkg, "Clone Compact Clip Grow Uniq Values All Backward Sorted Collect", func(e *Env, c *interp.Call) *flow.Value {
			return e.Current(c.Arg(0))
		})
		t.add(pkg, "ContainsFunc ContainsBy SomeBy", func(e *Env, c *interp.Call) *flow.Value {
			return e.overElements(c, func(_, matches *flow.Value) *flow.Value { return matches })
		})
		t.add(pkg, "DeleteFunc Filter", filter)
		t.add(pkg, "Index IndexOf", func(e *Env, c *interp.Call) *flow.Value { return e.indexIf(e.Contains(e.Current(c.Arg(0)), c.Arg(1))) })
		t.add(pkg, "IndexFunc", func(e *Env, c *interp.Call) *flow.Value {
			return e.indexIf(e.overElements(c, func(_, matches *flow.Value) *flow.Value { return matches }))
		})
	}
	t.add("slices", "Concat", func(e *Env, c *interp.Call) *flow.Value {
		all := flow.Zero
		for _, list := range e.elements(c.Arg(0)) {
			all = e.Appended(all, list)
		}
		return all
	})
	t.add("github.com/samber/lo", "Map", func(e *Env, c *interp.Call) *flow.Value {
		return e.overElements(c, func(_, mapped *flow.Value) *flow.Value { return flow.NewList(mapped) })
	})
	t.add("maps", "Copy", func(e *Env, c *interp.Call) *flow.Value {
		for _, entry := range e.Entries(c.Arg(1)) {
			e.Put(c.Arg(0), entry.Key, entry.Value)
		}
		return flow.Zero
	})
	t.add("maps", "Clone", func(e *Env, c *interp.Call) *flow.Value { return e.NewObject("", e.Current(c.Arg(0))) })
	t.add("github.com/lib/pq", "Array", returns(0))
	t.add("cmp", "Or", firstSet)
	for _, order := range []string{"littleEndian", "bigEndian"} {
		t.add("encoding/binary."+order, "PutUint16 PutUint32 PutUint64", func(e *Env, c *interp.Call) *flow.Value {
			e.Write(c.Arg(1), flow.New(flow.Converted, c.Method, c.Arg(2)))
			return flow.Zero
		})
	}
	t.add("strings", "EqualFold", equals)
	t.add("bytes", "Equal", equals)
	t.add("reflect", "DeepEqual", equals)
	for _, lock := range []string{"sync.Mutex", "sync.RWMutex"} {
		t.add(lock, "Lock Unlock RLock RUnlock", succeeds)
	}
	t.add("sync", "OnceValue OnceValues OnceFunc", returns(0))
	t.add("golang.org/x/sync/errgroup.Group", "Go TryGo", func(e *Env, c *interp.Call) *flow.Value {
		err := e.Apply(c.Site, c.Arg(1))
		if e.At != nil {
			earlier := e.field(c.Arg(0), groupError)
			first := e.Select(earlier, earlier, err)
			e.Write(flow.Address(c.Arg(0), groupError), first)
		}
		return c.Yield()
	})
	t.add("golang.org/x/sync/errgroup.Group", "Wait", func(e *Env, c *interp.Call) *flow.Value {
		return e.field(c.Arg(0), groupError)
	})
}

// groupError is where an errgroup keeps its first error.
const groupError = "(error)"

func neverReturns(e *Env, _ *interp.Call) *flow.Value {
	e.At = nil
	return flow.Zero
}

func equals(e *Env, c *interp.Call) *flow.Value {
	return e.Equal(e.Snapshot(c.Arg(0)), e.Snapshot(c.Arg(1)))
}

// newError returns an error that is equal to no other, and that wraps or mentions the values.
func newError(parts ...*flow.Value) *flow.Value {
	err := flow.New(flow.Derived, "error", parts...)
	err.NonZero, err.Model = true, flow.Sentinel
	return err
}

func (e *Env) errorIs(err, target *flow.Value, depth int) *flow.Value {
	is := e.Map(err, func(err *flow.Value) *flow.Value {
		if err.Kind == flow.ZeroKind {
			return flow.Zero
		}
		if err == target || err.Model != flow.Sentinel {
			return e.Equal(err, target)
		}
		for _, wrapped := range err.Args {
			if depth < 4 && wrapped.Kind != flow.Boxed && !wrapped.IsConstant() {
				return e.errorIs(wrapped, target, depth+1)
			}
		}
		return flow.Zero
	})
	if is == nil {
		return flow.Unknown()
	}
	return is
}

// overElements calls the second argument with an element of the first, unless that is empty.
func (e *Env) overElements(c *interp.Call, result func(element, returned *flow.Value) *flow.Value) *flow.Value {
	list := e.Current(c.Arg(0))
	return e.If(e.Filled(list), func() *flow.Value {
		element := e.Read(flow.Address(list, flow.AnyElement))
		returned := e.Apply(c.Site, c.Arg(1), element)
		if e.At == nil {
			return nil
		}
		return result(element, returned)
	}, func() *flow.Value { return flow.Zero })
}

// indexIf returns the place of an element that a search has found, or -1. One element stands for all.
func (e *Env) indexIf(found *flow.Value) *flow.Value {
	if e.At == nil {
		return flow.Zero
	}
	return e.Select(found, flow.Zero, flow.Int(-1))
}

func filter(e *Env, c *interp.Call) *flow.Value {
	return e.overElements(c, func(element, matches *flow.Value) *flow.Value {
		if c.Method == "DeleteFunc" {
			matches = flow.Negate(matches)
		}
		return e.Select(matches, flow.NewList(element), flow.Zero)
	})
}

// iterated runs the body of a range over a library's iterator, which is modelled as its list. It
// reports whether the call was one.
func (e *Env) iterated(c *interp.Call) bool {
	if c.Func != nil || c.Name != "" || len(c.Args) != 2 || c.Args[1].Kind != flow.Closure || len(c.Result.Members()) > 0 {
		return false
	}
	body := e.Program.Func(c.Args[1].Name)
	if body == nil || len(body.Params) == 0 || len(body.Params) > 2 || len(body.Results) != 1 || body.Package.Type(body.Results[0]).Kind != ir.Bool {
		return false
	}
	list := e.Current(c.Args[0])
	e.If(e.Filled(list), func() *flow.Value {
		args := []*flow.Value{flow.Unknown(), e.Read(flow.Address(list, flow.AnyElement))}
		return e.Apply(c.Site, c.Args[1], args[2-len(body.Params):]...)
	}, func() *flow.Value { return flow.Zero })
	return true
}
