package std

import (
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
)

// groupError is where an errgroup keeps its first error.
const groupError = "(error)"

// addGroups models the libraries that start goroutines and wait for them.
func addGroups(t models.Table) {
	t.Add("sync.WaitGroup", "Go", func(e *models.Env, c *interp.Call) *flow.Value {
		e.Go(c.Site, func() { e.Apply(c.Site, c.Arg(1)) })
		return flow.Zero
	})
	t.Add("golang.org/x/sync/errgroup.Group", "Go TryGo", func(e *models.Env, c *interp.Call) *flow.Value {
		e.Go(c.Site, func() {
			if err := e.Apply(c.Site, c.Arg(1)); e.At != nil {
				earlier := e.FieldOf(c.Arg(0), groupError)
				e.Write(flow.Address(c.Arg(0), groupError), e.Select(earlier, earlier, err))
			}
		})
		return c.Yield()
	})
	t.Add("golang.org/x/sync/errgroup.Group", "Wait", func(e *models.Env, c *interp.Call) *flow.Value {
		e.Await()
		return e.FieldOf(c.Arg(0), groupError)
	})
}
