package std

import (
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
)

// held is where a container/list.List keeps its values. One element stands for all.
const held = "(held)"

// addContainers models the containers that a request makes for itself. Those of the server are caches.
func addContainers(t models.Table) {
	add := func(owner, names string, m models.Model) {
		t.Add(owner, names, func(e *models.Env, c *interp.Call) *flow.Value {
			if e.Request == nil {
				return nil
			}
			if container := e.Resolve(c.Arg(0)).Unboxed().Root(); c.Method != "New" && (container.Kind != flow.Object || container.Predates(e.Request.Start)) {
				return nil
			}
			return m(e, c)
		})
	}
	makes := func(e *models.Env, _ *interp.Call) *flow.Value { return e.NewObject("", flow.Zero) }

	const list = "container/list"
	add(list, "New", makes)
	add(list+".List", "PushBack PushFront InsertAfter InsertBefore", func(e *models.Env, c *interp.Call) *flow.Value {
		hold(e, c.Arg(0), flow.NewList(c.Arg(1)))
		return listElement(e, c.Arg(1))
	})
	add(list+".List", "PushBackList PushFrontList", func(e *models.Env, c *interp.Call) *flow.Value {
		hold(e, c.Arg(0), e.FieldOf(c.Arg(1), held))
		return flow.Zero
	})
	add(list+".List", "Front Back", func(e *models.Env, c *interp.Call) *flow.Value {
		values := e.FieldOf(c.Arg(0), held)
		return e.Select(e.Filled(values), listElement(e, e.Read(flow.Address(values, flow.AnyElement))), flow.Zero)
	})
	add(list+".List", "Remove", func(e *models.Env, c *interp.Call) *flow.Value { return e.FieldOf(c.Arg(1), "Value") })
	add(list+".List", "Len MoveToFront MoveToBack MoveAfter MoveBefore", models.UnknownResult)
	add(list+".Element", "Next Prev", func(*models.Env, *interp.Call) *flow.Value { return flow.Zero })

	const ring = "container/ring"
	add(ring, "New", makes)
	add(ring+".Ring", "Next Prev Move", models.Returns(0))
	add(ring+".Ring", "Do", func(e *models.Env, c *interp.Call) *flow.Value {
		return e.ApplyOrUnknown(c.Site, c.Arg(1), e.FieldOf(c.Arg(0), "Value"))
	})

	add("container/heap", "Push", func(e *models.Env, c *interp.Call) *flow.Value {
		return e.InvokeOrUnknown(c.Site, c.Arg(0), "Push", c.Arg(1))
	})
	add("container/heap", "Pop Remove", func(e *models.Env, c *interp.Call) *flow.Value {
		// Any element may have been moved to the end.
		before := e.Snapshot(c.Arg(0))
		return flow.New(flow.Converted, c.Method, before, e.InvokeOrUnknown(c.Site, c.Arg(0), "Pop"))
	})
}

func hold(e *models.Env, list, values *flow.Value) {
	e.Update(flow.Address(list, held), func(old *flow.Value) *flow.Value { return e.Appended(old, values) })
}

func listElement(e *models.Env, value *flow.Value) *flow.Value {
	return e.NewObject("", flow.With(flow.Zero, "Value", value))
}
