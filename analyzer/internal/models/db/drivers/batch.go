package drivers

import (
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// Where a pgx batch keeps the results of its statements, and the error that closing it returns.
const (
	queuedField  = "(queued)"
	failureField = "(failure)"
)

// queued is the Model of a statement in a batch. Its content is the statement's result.
type queued struct{ batch *flow.Value }

func (queued) IsModel() {}

// Call runs the statement's callback, whose error becomes the batch's.
func (q queued) Call(e *models.Env, c *interp.Call) *flow.Value {
	if err := e.Apply(c.Site, c.Last(), c.Arg(0).Args[0]); e.At != nil {
		failBatch(e, q.batch, err)
	}
	return flow.Zero
}

func queue(e *models.Env, c *interp.Call) *flow.Value {
	run := e.Execute(statement.Request{Site: c.Site, Text: c.Arg(1), Args: c.Arg(2)})
	outcome := NewResult(run)
	e.Update(flow.Address(c.Arg(0), queuedField), func(old *flow.Value) *flow.Value {
		return e.Appended(old, flow.NewList(outcome))
	})
	failBatch(e, c.Arg(0), Failure(run))
	return flow.Modelled(queued{c.Arg(0)}, outcome)
}

// failBatch gives a batch an error, which may be nil, unless it has one already.
func failBatch(e *models.Env, batch, err *flow.Value) {
	earlier := e.FieldOf(batch, failureField)
	e.Write(flow.Address(batch, failureField), e.Select(earlier, earlier, err))
}

func sendBatch(e *models.Env, batch *flow.Value) *flow.Value {
	return flow.Modelled(&batchResults{queued: e.AllElements(e.FieldOf(batch, queuedField)), failure: e.FieldOf(batch, failureField)})
}

// batchResults is the Model of the results of a batch, which are taken in order.
type batchResults struct {
	queued  []*flow.Value
	taken   int
	failure *flow.Value
}

func (*batchResults) IsModel() {}

func (b *batchResults) Call(e *models.Env, c *interp.Call) *flow.Value {
	switch {
	case len(b.queued) == 0:
		return c.Yield()
	case c.Method == "Close":
		return b.failure
	}
	outcome := b.queued[min(b.taken, len(b.queued)-1)]
	b.taken++
	if r, holder := models.ModelOf[*Result](e, outcome); holder != nil {
		return models.WithError(c, r.By(flow.Zero, flow.Zero, models.DriverError()), holder)
	}
	return c.Yield()
}
