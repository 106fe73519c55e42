package std

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
)

var standardRows = []models.Row{
	{Owner: "os", Names: "Exit", Model: models.NeverReturns},
	{Owner: "runtime", Names: "Goexit", Model: models.NeverReturns},
	{Owner: "github.com/lib/pq", Names: "Array", Model: models.Returns(0)},
	{Owner: "cmp", Names: "Or", Model: firstSet},
	{Owner: "strings", Names: "EqualFold", Model: equals},
	{Owner: "bytes", Names: "Equal", Model: equals},
	{Owner: "reflect", Names: "DeepEqual", Model: equals},
	{Owner: "strings", Names: "Compare", Model: compares},
	{Owner: "bytes", Names: "Compare", Model: compares},
	{Owner: "sync.Mutex", Names: "Lock Unlock RLock RUnlock", Model: models.Succeeds},
	{Owner: "sync.RWMutex", Names: "Lock Unlock RLock RUnlock", Model: models.Succeeds},
	{Owner: "sync.Once", Names: "Do", Model: doOnce},
	{Owner: "sync", Names: "OnceValue OnceValues OnceFunc", Model: models.Returns(0)},
}

func addStandard(t models.Table) {
	t.AddRows("", standardRows)

	addAtomics(t)
	addGroups(t)
	addContainers(t)
	t.Add("error", "Error", func(e *models.Env, c *interp.Call) *flow.Value {
		if text := e.ErrorText(c.Arg(0)); text != c.Arg(0) {
			return text
		}
		return nil
	})
	t.Add("errors", "New", func(_ *models.Env, c *interp.Call) *flow.Value { return models.NewError(c.Arg(0)) })
	t.Add("fmt", "Errorf", func(e *models.Env, c *interp.Call) *flow.Value {
		return models.NewError(append([]*flow.Value{c.Arg(0)}, operandsOf(e, c.Arg(1))...)...)
	})
	for _, pkg := range []string{"errors", "github.com/pkg/errors", "github.com/cockroachdb/errors"} {
		t.Add(pkg, "Is", func(e *models.Env, c *interp.Call) *flow.Value { return e.ErrorIs(c.Arg(0), c.Arg(1), 0) })
		t.Add(pkg, "Wrap Wrapf WithStack WithMessage WithMessagef", func(e *models.Env, c *interp.Call) *flow.Value {
			return e.Select(c.Arg(0), models.NewError(c.Arg(0)), flow.Zero)
		})
		t.Add(pkg, "Cause Unwrap", models.Returns(0))
	}
	t.Add("errors", "Join", func(e *models.Env, c *interp.Call) *flow.Value {
		joined := flow.Zero
		for _, err := range e.AllElements(c.Arg(0)) {
			joined = e.Select(err, models.NewError(err), joined)
		}
		return joined
	})

	for _, pkg := range []string{"slices", "golang.org/x/exp/slices", "github.com/samber/lo"} {
		t.Add(pkg, "Contains", func(e *models.Env, c *interp.Call) *flow.Value { return e.Contains(e.Current(c.Arg(0)), c.Arg(1)) })
		t.Add(pkg, "Clone Compact Clip Grow Uniq Values All Backward Sorted Collect", func(e *models.Env, c *interp.Call) *flow.Value {
			return e.Current(c.Arg(0))
		})
		t.Add(pkg, "ContainsFunc ContainsBy SomeBy", func(e *models.Env, c *interp.Call) *flow.Value {
			return overElements(e, c, func(_, matches *flow.Value) *flow.Value { return matches })
		})
		t.Add(pkg, "DeleteFunc Filter", filter)
		t.Add(pkg, "BinarySearch", func(e *models.Env, c *interp.Call) *flow.Value {
			return flow.New(flow.Tuple, "", flow.Unknown(), e.Contains(e.Current(c.Arg(0)), c.Arg(1)))
		})
		t.Add(pkg, "Index IndexOf", func(e *models.Env, c *interp.Call) *flow.Value {
			return indexIf(e, e.Contains(e.Current(c.Arg(0)), c.Arg(1)))
		})
		t.Add(pkg, "IndexFunc", func(e *models.Env, c *interp.Call) *flow.Value {
			return indexIf(e, overElements(e, c, func(_, matches *flow.Value) *flow.Value { return matches }))
		})
	}
	t.Add("slices", "Concat", func(e *models.Env, c *interp.Call) *flow.Value {
		all := flow.Zero
		for _, list := range e.AllElements(c.Arg(0)) {
			all = e.Appended(all, list)
		}
		return all
	})
	t.Add("github.com/samber/lo", "Map", func(e *models.Env, c *interp.Call) *flow.Value {
		return overElements(e, c, func(_, mapped *flow.Value) *flow.Value { return flow.NewList(mapped) })
	})
	t.Add("maps", "Copy", func(e *models.Env, c *interp.Call) *flow.Value {
		for _, entry := range e.Entries(c.Arg(1)) {
			e.Put(c.Arg(0), entry.Key, entry.Value)
		}
		return flow.Zero
	})
	t.Add("maps", "Clone", clones)
	t.Add("google.golang.org/protobuf/proto", "Clone CloneOf", clones)
	for _, order := range []string{"littleEndian", "bigEndian"} {
		t.Add("encoding/binary."+order, "PutUint16 PutUint32 PutUint64", func(e *models.Env, c *interp.Call) *flow.Value {
			e.Write(c.Arg(1), flow.New(flow.Converted, c.Method, c.Arg(2)))
			return flow.Zero
		})
	}
}

func equals(e *models.Env, c *interp.Call) *flow.Value {
	return e.Equal(e.Snapshot(c.Arg(0)), e.Snapshot(c.Arg(1)))
}

// overElements calls the second argument with an element of the first, unless that is empty.
func overElements(e *models.Env, c *interp.Call, result func(element, returned *flow.Value) *flow.Value) *flow.Value {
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
func indexIf(e *models.Env, found *flow.Value) *flow.Value {
	if e.At == nil {
		return flow.Zero
	}
	return e.Select(found, flow.Zero, flow.Int(-1))
}

func filter(e *models.Env, c *interp.Call) *flow.Value {
	return overElements(e, c, func(element, matches *flow.Value) *flow.Value {
		if c.Method == "DeleteFunc" {
			matches = flow.Negate(matches)
		}
		return e.Select(matches, flow.NewList(element), flow.Zero)
	})
}

// firstSet is the model of cmp.Or.
func firstSet(e *models.Env, c *interp.Call) *flow.Value {
	first := flow.Zero
	for _, v := range slices.Backward(e.AllElements(c.Arg(0))) {
		first = e.Select(e.Authorizer.Defaulted(c.Site, v, first), v, first)
	}
	return first
}

// doOnce runs a function unless every path here has. Settings are often loaded so, at each use.
func doOnce(e *models.Env, c *interp.Call) *flow.Value {
	if done := flow.Address(c.Arg(0), "done"); e.Read(done) != flow.True {
		e.Write(done, flow.True)
		e.ApplyOrUnknown(c.Site, c.Arg(1))
	}
	return flow.Zero
}

// clones is the model of a call that copies a map, or the struct that its argument points to.
func clones(e *models.Env, c *interp.Call) *flow.Value {
	original := e.Resolve(c.Arg(0))
	clone := e.NewObject("", e.Current(original.Unboxed()))
	if original.Kind == flow.Boxed {
		return flow.Box(clone, original.Type)
	}
	return clone
}

// compares is the model of a function that returns 0 for equal values.
func compares(e *models.Env, c *interp.Call) *flow.Value {
	return e.Select(equals(e, c), flow.Zero, flow.Something(c.Method))
}
