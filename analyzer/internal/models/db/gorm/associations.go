package gorm

import (
	"slices"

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

const (
	// associationField is where a handle keeps the name that Association was given.
	associationField = "(association)"
	// allAssociations is the value of clause.Associations.
	allAssociations = "~~~as~~~"
)

var associationRows = []models.Row{
	{Owner: ".Association", Names: "Unscoped", Model: models.Returns(0)},
	{Owner: ".Association", Names: "Find Count Append Replace Delete Clear", Model: gormAssociation, Role: models.Sink},
}

func addGORMAssociations(t models.Table) {
	for _, pkg := range []string{entity.GORMPath, entity.GORMV1Path} {
		t.Add(pkg+".DB", "Association", func(e *models.Env, c *interp.Call) *flow.Value {
			handle := gormSession(e, gormChain(e, c.Site, c.Arg(0)))
			e.Write(flow.Address(handle, associationField), c.Arg(1))
			return handle
		})
		t.AddRows(pkg, associationRows)
	}
}

func gormAssociation(e *models.Env, c *interp.Call) *flow.Value {
	chain := gormChain(e, c.Site, c.Arg(0))
	owner := builder.ModelBean(e, chain)
	r := owner.Relation(e.TextOr(e.FieldOf(c.Arg(0), associationField), ""))
	entity.Declare(e, owner.Entity)
	var run *statement.Execution
	switch {
	case r == nil:
		run = builder.RunChain(e, c.Site, flow.Unknown())
	case c.Method == "Count":
		run = builder.RunMapped(e, c.Site, builder.Counting(relatedRows(e, chain, owner, r)))
		return drivers.CountRead(run)
	case c.Method == "Find":
		run = builder.RunMapped(e, c.Site, whereInline(e, c.Site, relatedRows(e, chain, owner, r), c.Arg(2)))
		drivers.ScanInto(e, run, c.Arg(1), false)
	case c.Method == "Delete":
		for _, v := range e.AllElements(c.Arg(1)) {
			run = detach(e, c.Site, builder.Latest(e, chain, builder.ConnSlot), owner, r, builder.BeanOf(e, entity.GORMMapper, v))
		}
	case c.Method != "Append":
		run = detach(e, c.Site, builder.Latest(e, chain, builder.ConnSlot), owner, r, builder.Bean{Value: flow.Zero})
	}
	if r != nil && (c.Method == "Append" || c.Method == "Replace") {
		for _, v := range e.AllElements(c.Arg(1)) {
			run = attach(e, c.Site, builder.Latest(e, chain, builder.ConnSlot), owner, r, builder.BeanOf(e, entity.GORMMapper, v))
		}
	}
	switch {
	case run == nil || c.Method == "Count":
		return c.Yield()
	case c.Result.IsError():
		return drivers.Failure(run)
	}
	return gormOutcome(e, c.Arg(0), run, drivers.Failure(run))
}

// valueIn returns what a bean holds in a field, which may be nil.
func valueIn(e *models.Env, b builder.Bean, f *entity.MappedField) *flow.Value {
	if b.Entity == nil || f == nil {
		return flow.Unknown()
	}
	return flow.Box(e.FieldOf(builder.RowOf(e, b), f.Path...), f.Typ)
}

// relatedRows returns the query for the rows of a relation, which may be nil if it is not known.
func relatedRows(e *models.Env, chain *flow.Value, owner builder.Bean, r *entity.Relation) *flow.Value {
	if r == nil {
		return flow.Unknown()
	}
	chain = builder.WithModel(builder.Without(chain, builder.TableSlot), builder.Bean{Entity: r.Target, Value: flow.Zero})
	if link, ok := owner.LinkOf(r); ok {
		on := link.Table + "." + link.Other + " = " + builder.OwnAlias + "." + link.OtherKey.SQL
		chain = builder.Chained(chain, builder.JoinSlot, flow.Text("JOIN "+link.Table+" ON "+on))
		return builder.Chained(chain, builder.WhereSlot, builder.ColumnIs(link.Table+"."+link.Own, valueIn(e, owner, link.OwnKey)))
	}
	own, other, _ := owner.Ends(r)
	if own == nil || other == nil {
		return builder.Chained(chain, builder.WhereSlot, flow.Unknown())
	}
	return builder.Chained(chain, builder.WhereSlot, builder.OwnColumnIs(other.SQL, valueIn(e, owner, own)))
}

// detach takes rows out of a relation: those of a bean, or all if it has no entity.
func detach(e *models.Env, site interp.Site, conn *flow.Value, owner builder.Bean, r *entity.Relation, rows builder.Bean) *statement.Execution {
	if link, ok := owner.LinkOf(r); ok {
		chain := builder.Chained(builder.WithVerb(builder.ChainOn(conn), "DELETE"), builder.TableSlot, flow.Text(link.Table))
		if rows.Entity != nil {
			chain = builder.Chained(chain, builder.WhereSlot, builder.Compared(flow.Text(link.Other), "IN", valueIn(e, rows, link.OtherKey)))
		}
		return builder.RunChain(e, site, builder.Chained(chain, builder.WhereSlot, builder.OwnColumnIs(link.Own, valueIn(e, owner, link.OwnKey))))
	}
	own, other, belongs := owner.Ends(r)
	switch {
	case own == nil || other == nil:
		return builder.RunChain(e, site, flow.Unknown())
	case belongs:
		return setReference(e, site, conn, owner, own, builder.NewExpression(flow.Text("NULL")))
	}
	chain := builder.Chained(relatedRows(e, builder.ChainOn(conn), owner, r), builder.SetSlot, builder.Assign(flow.Text(other.SQL), builder.NewExpression(flow.Text("NULL"))))
	return builder.RunMapped(e, site, builder.WithVerb(builder.WhereKey(e, chain, rows), "UPDATE"))
}

// attach puts rows in a relation. A child that exists already is moved, whoever had it.
func attach(e *models.Env, site interp.Site, conn *flow.Value, owner builder.Bean, r *entity.Relation, rows builder.Bean) *statement.Execution {
	if link, ok := owner.LinkOf(r); ok {
		pairs := []builder.Assignment{{Column: link.Own, Value: valueIn(e, owner, link.OwnKey)}, {Column: link.Other, Value: valueIn(e, rows, link.OtherKey)}}
		chain := builder.Chained(builder.WithVerb(builder.ChainOn(conn), "INSERT"), builder.TableSlot, flow.Text(link.Table))
		return builder.RunChain(e, site, builder.Chained(chain, builder.SetSlot, builder.AssignAll(pairs)))
	}
	own, other, belongs := owner.Ends(r)
	switch {
	case own == nil || other == nil:
		return builder.RunChain(e, site, flow.Unknown())
	case belongs:
		return setReference(e, site, conn, owner, own, valueIn(e, rows, other))
	}
	chain := builder.Chained(builder.Insertion(e, builder.ChainOn(conn), rows), builder.SetSlot, builder.Assign(flow.Text(other.SQL), valueIn(e, owner, own)))
	if builder.HasKey(e, rows) && !rows.HasMethod("BeforeCreate", "BeforeSave") {
		chain = builder.Chained(chain, builder.ConflictSlot, flow.Text("ON CONFLICT ("+builder.AllKeys+") DO UPDATE SET "+other.SQL+" = excluded."+other.SQL))
	}
	return builder.RunMapped(e, site, chain)
}

func setReference(e *models.Env, site interp.Site, conn *flow.Value, owner builder.Bean, f *entity.MappedField, v *flow.Value) *statement.Execution {
	chain := builder.Chained(builder.WithModel(builder.ChainOn(conn), owner), builder.SetSlot, builder.Assign(flow.Text(f.SQL), v))
	return builder.RunMapped(e, site, builder.WithVerb(builder.WhereKey(e, chain, owner), "UPDATE"))
}

// nested is what a struct holds in the field of a relation.
type nested struct {
	*entity.Relation
	rows builder.Bean
}

// savedWith lists the rows inside a struct that GORM stores with it, unless it is told otherwise, and whose
// keys have one of the origins. No others can be another tenant's.
func savedWith(e *models.Env, chain *flow.Value, b builder.Bean, origins flow.Origin) (saved []nested) {
	selected, omitted := builder.NamesIn(e, chain, builder.ColumnSlot), builder.NamesIn(e, chain, builder.OmitSlot)
	if b.Entity == nil || slices.Contains(omitted, allAssociations) {
		return nil
	}
	all := builder.Latest(e, chain, builder.ColumnSlot) == flow.Zero || slices.Contains(selected, "*") || slices.Contains(selected, allAssociations)
	for _, r := range b.Relations {
		if r.Unsaved || !all && !slices.Contains(selected, r.Name) || slices.Contains(omitted, r.Name) || slices.Contains(omitted, entity.Snake(r.Name)) {
			continue
		}
		rows := builder.Bean{Entity: r.Target, Value: flow.Box(e.FieldOf(builder.RowOf(e, b), r.Path...), r.Typ)}
		if len(builder.FieldValues(e, rows, func(f *entity.MappedField, v *flow.Value) bool { return f.Primary && v.Has&origins != 0 })) > 0 {
			saved = append(saved, nested{r, rows})
		}
	}
	return saved
}

// saveChildren attaches the rows that hang from a struct which is being stored.
func saveChildren(e *models.Env, site interp.Site, chain *flow.Value, b builder.Bean, origins flow.Origin) {
	for _, n := range savedWith(e, chain, b, origins) {
		if _, _, belongs := b.Ends(n.Relation); !belongs {
			attach(e, site, builder.Latest(e, chain, builder.ConnSlot), b, n.Relation, n.rows)
		}
	}
}

// withParents returns the struct as GORM stores it: the key of a parent that the caller has put inside it
// takes the place of the foreign key, whatever the program has set that to.
func withParents(e *models.Env, chain *flow.Value, b builder.Bean) builder.Bean {
	for _, n := range savedWith(e, chain, b, flow.FromCaller) {
		if own, other, belongs := b.Ends(n.Relation); belongs && own != nil && other != nil && len(own.Path) == 1 {
			row := builder.RowOf(e, b)
			key := e.Either(valueIn(e, n.rows, other).Unboxed(), e.FieldOf(row, own.Path...))
			b = copyOf(e, b, flow.With(row, own.Path[0], key))
		}
	}
	return b
}

// copyOf returns a bean that points to one row of another's struct.
func copyOf(e *models.Env, b builder.Bean, row *flow.Value) builder.Bean {
	pointer := &program.Type{Kind: ir.Pointer, Elem: entity.StructType(b.Value.Type)}
	return builder.Bean{Entity: b.Entity, Value: flow.Box(e.NewObject("", row), pointer)}
}

// deleteAssociations deletes the rows of the relations that a Delete selects. GORM does that first, by
// the struct's key and with none of the chain's conditions.
func deleteAssociations(e *models.Env, site interp.Site, chain *flow.Value, b builder.Bean) {
	selected, omitted := builder.NamesIn(e, chain, builder.ColumnSlot), builder.NamesIn(e, chain, builder.OmitSlot)
	if b.Entity == nil || len(selected) == 0 || isV1(e, chain) {
		return
	}
	for _, r := range b.Relations {
		if !slices.Contains(selected, r.Name) && !slices.Contains(selected, allAssociations) || slices.Contains(omitted, r.Name) {
			continue
		}
		own, _, belongs := b.Ends(r)
		_, linked := b.LinkOf(r)
		switch {
		case belongs || !builder.MaybeSet(e, valueIn(e, b, own).Unboxed()):
		case linked:
			detach(e, site, builder.Latest(e, chain, builder.ConnSlot), b, r, builder.Bean{Value: flow.Zero})
		default:
			builder.RunMapped(e, site, builder.WithVerb(relatedRows(e, gormRestart(e, chain), b, r), "DELETE"))
		}
	}
}
