package std

import (
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
)

var contextRows = []models.Row{
	{Owner: "context", Names: "WithCancel WithCancelCause WithTimeout WithTimeoutCause WithDeadline WithDeadlineCause WithoutCancel", Model: models.Returns(0)},
	{Owner: "context.Context", Names: "Err", Model: models.Succeeds},
}

func addContext(t models.Table) {
	t.Add("context", "Background TODO", func(*models.Env, *interp.Call) *flow.Value { return flow.Modelled(models.Background) })
	t.AddRows("", contextRows)
	t.Add("context", "WithValue", func(e *models.Env, c *interp.Call) *flow.Value {
		return e.AddValue(c.Site, c.Arg(0), c.Arg(1), c.Arg(2))
	})
	t.Add("context.Context", "Value", func(e *models.Env, c *interp.Call) *flow.Value { return e.ContextValue(c.Arg(0), c.Arg(1)) })
}
