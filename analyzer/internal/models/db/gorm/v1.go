package gorm

import (
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/builder"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/drivers"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/entity"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

const gormV1DB = entity.GORMV1Path + ".DB"

var gormV1Rows = []models.Row{
	{Owner: gormV1DB, Names: "Begin BeginTx", Model: gormBegin},
	{Owner: gormV1DB, Names: "Transaction", Model: gormTransaction},
	{Owner: gormV1DB, Names: "Rollback RollbackUnlessCommitted QueryExpr", Model: models.Returns(0)},
	{Owner: entity.GORMV1Path, Names: "IsRecordNotFoundError", Model: models.IsNoRows},
	{Owner: gormV1DB, Names: "AutoMigrate CreateTable", Model: entity.Migrates(entity.GORMMapper), Role: models.Sink},
}

// addGORMV1 models the first GORM, where it differs from the second: no method changes its receiver,
// scopes run at once, each condition is in parentheses, and a write needs no condition.
func addGORMV1(t models.Table) {
	add := func(names string, step builder.ChainStep) {
		t.Add(gormV1DB, names, func(e *models.Env, c *interp.Call) *flow.Value {
			return gormSession(e, step(e, c, gormV1Chain(e, c)))
		})
	}
	for names, step := range gormSteps() {
		add(names, step)
	}
	add("Debug LogMode InstantSet BlockGlobalUpdate", builder.Unchanged)
	add("Where", gormWhere(builder.WhereSlot, builder.Grouped))
	add("Or", func(e *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
		// An alternative stands beside all the plain conditions, even those that come after it.
		return builder.Chained(gormWhere(builder.OrSlot, builder.Grouped)(e, c, builder.Chained(chain, builder.DeferSlot, flow.True)), builder.DeferSlot, flow.Zero)
	})
	add("New", func(e *models.Env, _ *interp.Call, chain *flow.Value) *flow.Value {
		return gormStart(e, builder.Latest(e, chain, builder.ConnSlot))
	})
	add("Scopes", func(e *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
		handle := gormSession(e, chain)
		gormScopes(e, c, handle)
		return builder.HeldChain(e.State, handle)
	})
	t.AddRows("", gormV1Rows)
	t.Add(gormV1DB, "SubQuery", func(e *models.Env, c *interp.Call) *flow.Value {
		return builder.NewExpression(flow.Joined(flow.Joined(flow.Text("("), builder.ChainText(gormChain(e, c.Site, c.Arg(0)))), flow.Text(")")))
	})
	t.Add(gormV1DB, "RecordNotFound", func(e *models.Env, c *interp.Call) *flow.Value {
		return e.ErrorIs(e.FieldOf(c.Arg(0), "Error"), e.NoRows, 0)
	})

	finishers := gormFinishers()
	finishers["Save"], finishers["Related"] = gormV1Save, gormRelated
	finishers["Update UpdateColumn Updates UpdateColumns"] = gormV1Update
	for names, finish := range finishers {
		t.AddAs(models.Sink, gormV1DB, names, func(e *models.Env, c *interp.Call) *flow.Value {
			chain := gormV1Chain(e, c)
			run, err := finish(e, c, builder.Without(chain, builder.GuardSlot))
			if e.At == nil {
				return flow.Zero
			}
			if (c.Method == "Find" || c.Method == "Scan") && !builder.BeanOf(e, entity.GORMMapper, c.Arg(1)).IsList() {
				err = drivers.RowError(e, run)
			}
			return gormOutcome(e, gormSession(e, gormAfter(e, c, chain)), run, err)
		})
	}
}

// firstVersion is the option that marks a chain of the first GORM's.
const firstVersion = "first version"

func isV1(e *models.Env, chain *flow.Value) bool { return builder.HasOption(e, chain, firstVersion) }

func gormV1Chain(e *models.Env, c *interp.Call) *flow.Value {
	return builder.Chained(gormChain(e, c.Site, c.Arg(0)), builder.OptionSlot, flow.Text(firstVersion))
}

// gormV1Save updates a row that has a key. Unlike its successor, it keeps to the chain's conditions.
func gormV1Save(e *models.Env, c *interp.Call, chain *flow.Value) (*statement.Execution, *flow.Value) {
	if b := builder.BeanOf(e, entity.GORMMapper, c.Arg(1)); builder.HasKey(e, b) && len(builder.Links(e, chain, builder.WhereSlot)) > 0 {
		return gormWrite(e, c.Site, chain, b)
	}
	return gormSave(e, c, chain)
}

func gormV1Update(e *models.Env, c *interp.Call, chain *flow.Value) (*statement.Execution, *flow.Value) {
	if strings.HasPrefix(c.Method, "UpdateColumn") {
		chain = withoutHooks(chain)
	}
	args := []*flow.Value{c.Arg(1)}
	if !strings.HasSuffix(c.Method, "s") {
		args = e.AllElements(c.Arg(1))
	}
	switch len(args) {
	case 0:
		args = []*flow.Value{flow.Unknown()}
	case 2:
		return gormSet(e, c.Site, chain, args[0], args[1])
	}
	return gormWrite(e, c.Site, chain, builder.BeanOf(e, entity.GORMMapper, args[0]))
}

// gormRelated reads the rows of a relation that it finds by the destination's type, or by a name.
func gormRelated(e *models.Env, c *interp.Call, chain *flow.Value) (*statement.Execution, *flow.Value) {
	owner, destination := builder.ModelBean(e, chain), builder.BeanOf(e, entity.GORMMapper, c.Arg(1))
	var r *entity.Relation
	if owner.Entity != nil && destination.Entity != nil {
		r = &entity.Relation{Name: destination.TypeName(), Target: destination.Entity, Many: destination.IsList()}
		for _, name := range builder.ConstantNames(e, c.Arg(2)) {
			if r.ForeignKey = name; owner.Relation(name) != nil {
				r = owner.Relation(name)
				break
			}
		}
	}
	run := builder.RunMapped(e, c.Site, relatedRows(e, chain, owner, r))
	return run, builder.Fetch(e, run, c.Arg(1))
}
