package bun

import (
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/builder"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/drivers"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/entity"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// bunComplete adds what bun takes from the model when the query runs.
func bunComplete(e *models.Env, chain *flow.Value) *flow.Value {
	model, verb := builder.ModelBean(e, chain), builder.Latest(e, chain, builder.VerbSlot).Name
	switch {
	case verb == "INSERT" && builder.HasOption(e, chain, "Replace"):
		return builder.WithVerb(builder.Insertion(e, chain, model), "REPLACE")
	case verb == "INSERT":
		return builder.Insertion(e, chain, model)
	case verb == "UPDATE" && (builder.Latest(e, chain, builder.SetSlot) == flow.Zero || builder.Latest(e, chain, builder.ColumnSlot) != flow.Zero):
		omitZero := builder.HasOption(e, chain, "OmitZero")
		chain = builder.Chained(chain, builder.SetSlot, builder.Written(e, model, nil, builder.Chooser(e, chain, func(f *entity.MappedField, v *flow.Value) bool {
			return !f.Primary && !f.NoUpdate && (!omitZero || builder.MaybeSet(e, v))
		})))
	}
	if builder.HasOption(e, chain, "Bulk") {
		chain = builder.WhereKey(e, chain, model)
	}
	return builder.Chained(chain, builder.GuardSlot, flow.Text("refused"))
}

// bunRun gives a query to its model's hooks, and runs it unless one of them fails.
func bunRun(e *models.Env, c *interp.Call) *flow.Value {
	chain := bunChain(e, c.Arg(0))
	model := builder.ModelBean(e, chain)
	hooks := bunHooks(e, c, chain, model)
	if len(hooks) == 0 {
		return bunExecute(e, c, chain)
	}
	return afterHooks(e, c, model, builder.NewHolder(e, chain), hooks)
}

// appendHook is the hook that is given the model's own struct, and any kind of query.
const appendHook = "BeforeAppendModel"

// bunHooks returns the hooks that a call runs first. Of the calls that read, only those that scan run BeforeSelect.
func bunHooks(e *models.Env, c *interp.Call, chain *flow.Value, model builder.Bean) []string {
	var hooks []string
	verb := builder.Latest(e, chain, builder.VerbSlot).Name
	hook := map[string]string{"SELECT": "BeforeSelect", "INSERT": "BeforeInsert", "UPDATE": "BeforeUpdate", "DELETE": "BeforeDelete"}[verb]
	if model.HasMethod(hook) && (verb != "SELECT" || strings.HasPrefix(c.Method, "Scan")) {
		hooks = append(hooks, hook)
	}
	if model.HasMethod(appendHook) && !model.IsList() && builder.MaybeSet(e, model.Value.Unboxed()) && c.Method != "Count" && c.Method != "Exists" {
		hooks = append(hooks, appendHook)
	}
	return hooks
}

func afterHooks(e *models.Env, c *interp.Call, model builder.Bean, query *flow.Value, hooks []string) *flow.Value {
	if len(hooks) == 0 {
		return bunExecute(e, c, builder.HeldChain(e.State, query))
	}
	receiver, argument := model.Value, flow.Box(query, c.Recv)
	if hooks[0] != appendHook {
		receiver, argument = flow.Box(e.NewObject("", flow.Zero), &program.Type{Kind: ir.Pointer, Elem: entity.StructType(model.Value.Type)}), query
	}
	err := e.InvokeOrUnknown(c.Site, receiver, hooks[0], c.Arg(1), argument)
	return e.If(err, func() *flow.Value { return models.WithError(c, err, flow.Zero) }, func() *flow.Value { return afterHooks(e, c, model, query, hooks[1:]) })
}

func bunExecute(e *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
	chain = bunComplete(e, chain)
	if c.Method == "Count" {
		chain = builder.Counting(chain)
	}
	run := builder.RunMapped(e, c.Site, chain)
	switch c.Method {
	case "Count":
		return models.WithError(c, drivers.Failure(run), drivers.CountRead(run))
	case "Exists":
		return models.WithError(c, drivers.Failure(run), run.Matched())
	case "Scan":
		return bunScan(e, c, run, chain)
	case "ScanAndCount":
		return models.WithError(c, bunScan(e, c, run, chain), drivers.RowCount(run))
	}
	if c.Method == "Rows" {
		return models.WithError(c, drivers.Failure(run), drivers.NewResult(run))
	}
	if len(e.AllElements(c.Last())) > 0 && c.Variadic() {
		// With a destination, Exec wants a row as Scan does.
		return models.WithError(c, bunScan(e, c, run, chain), drivers.NewResult(run))
	}
	return bunOutcome(e, c, run, chain)
}

// bunOutcome returns the result of a write, once the model has what the database gave back.
func bunOutcome(e *models.Env, c *interp.Call, run *statement.Execution, chain *flow.Value) *flow.Value {
	if builder.Latest(e, chain, builder.ReturningSlot) != flow.Zero {
		bunScan(e, c, run, chain)
	} else if builder.Latest(e, chain, builder.VerbSlot).Name == "INSERT" {
		builder.GenerateKey(e, builder.ModelBean(e, chain))
	}
	return models.WithError(c, drivers.Failure(run), drivers.NewResult(run))
}

func bunScan(e *models.Env, c *interp.Call, run *statement.Execution, chain *flow.Value) *flow.Value {
	switch destinations := e.AllElements(c.Last()); len(destinations) {
	case 0:
		return builder.Fetch(e, run, builder.ModelBean(e, chain).Value)
	case 1:
		return builder.Fetch(e, run, destinations[0])
	}
	return drivers.ScanEach(e, run, c.Last())
}
