package models

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
)

const (
	entPackage = "entgo.io/ent"
	entSQL     = entPackage + "/dialect/sql"
	entGraph   = entSQL + "/sqlgraph"
)

// addEnt models the library that ent's generated predicates call. A predicate is a function that
// adds a condition to a selector, and a selector holds a chain.
func addEnt(t table) {
	for names, operator := range map[string]string{
		"FieldEQ": "=", "FieldNEQ": "<>", "FieldGT": ">", "FieldGTE": ">=", "FieldLT": "<", "FieldLTE": "<=", "FieldIn": "IN", "FieldNotIn": "NOT IN",
		"FieldEqualFold FieldContains FieldContainsFold FieldHasPrefix FieldHasSuffix": "LIKE", "FieldIsNull": "IS NULL", "FieldNotNull": "IS NOT NULL",
	} {
		t.add(entSQL, names, func(e *Env, c *interp.Call) *flow.Value {
			name, value := c.Arg(0), flow.Box(e.Current(c.Arg(1)), &program.Type{})
			return e.entPredicate(lazyText(func(r *flow.Renderer) string {
				if column := e.quoted(r.Text(name)); !strings.HasPrefix(operator, "IS") {
					return comparison(r, column, operator, value)
				}
				return e.quoted(r.Text(name)) + " " + operator
			}, name, value))
		})
	}
	t.add(entSQL, "AndPredicates OrPredicates NotPredicates", func(e *Env, c *interp.Call) *flow.Value {
		if c.Method == "OrPredicates" {
			return e.entPredicate(grouped(e.entConditions(c.Site, c.Arg(0), " OR ")))
		}
		all := e.entConditions(c.Site, c.Arg(0), " AND ")
		if c.Method == "NotPredicates" {
			all = negated(all)
		}
		return e.entPredicate(all)
	})
	t.add(entSQL+".Selector", "Where Join LeftJoin", func(e *Env, c *interp.Call) *flow.Value { return e.narrow(c.Arg(0), flow.Unknown()) })
	t.add(entGraph, "From To Edge", func(e *Env, c *interp.Call) *flow.Value {
		return flow.New(flow.Tuple, c.Method, append(slices.Clone(c.Args[:len(c.Args)-1]), e.Current(c.Last()))...)
	})
	t.add(entGraph, "NewStep", newEntEdge)
	t.add(entGraph, "HasNeighbors HasNeighborsWith", func(e *Env, c *interp.Call) *flow.Value {
		edge, known := e.Resolve(c.Arg(1)).Model.(*entEdge)
		if !known {
			return e.narrow(c.Arg(0), flow.Unknown())
		}
		neighbours := e.newHolder(chained(flow.Zero, tableSlot, flow.Text(edge.toTable)))
		if len(c.Args) > 2 {
			e.applied(c.Site, c.Arg(2), neighbours)
		}
		return e.narrow(c.Arg(0), edge.reaches(heldChain(e.State, neighbours)))
	})
}

func (e *Env) narrow(selector, condition *flow.Value) *flow.Value {
	return e.hold(selector, chained(heldChain(e.State, selector), whereSlot, condition))
}

func (e *Env) entPredicate(condition *flow.Value) *flow.Value {
	return callback(func(c *interp.Call) *flow.Value { return e.narrow(c.Arg(0), condition) }, condition)
}

// entConditions returns the text of a list of predicates.
func (e *Env) entConditions(site interp.Site, list *flow.Value, separator string) *flow.Value {
	texts := map[*flow.Value]*flow.Value{}
	list = e.Current(list)
	for _, element := range e.elements(list) {
		for _, predicate := range e.Alternatives(element) {
			if _, modelled := predicate.Model.(interp.Callback); modelled && len(predicate.Args) == 1 {
				texts[predicate] = predicate.Args[0]
			} else if predicate.Kind == flow.Closure {
				selector := e.newHolder(flow.Zero)
				e.applied(site, predicate, selector)
				texts[predicate] = chainConditions(heldChain(e.State, selector))
			}
		}
	}
	return lazyText(func(r *flow.Renderer) string {
		return joinFilled(separator, eachText(r, list, func(r *flow.Renderer, predicate *flow.Value) string {
			return r.Text(cmp.Or(texts[predicate], predicate))
		})...)
	}, list)
}

// entEdge is the Model of the way from one table to another.
type entEdge struct {
	fromTable, toTable string
	// from and to are the columns that match, directly or through those of a junction table.
	from, to                           string
	junction, junctionFrom, junctionTo string
	// holdsKey says that from is a foreign key.
	holdsKey bool
}

func (*entEdge) IsModel() {}

// The values of sqlgraph.Rel.
const (
	entOneToOne = iota + 1
	entOneToMany
	entManyToOne
	entManyToMany
)

func newEntEdge(e *Env, c *interp.Call) *flow.Value {
	options := map[string][]*flow.Value{}
	for _, option := range e.elements(c.Arg(0)) {
		options[option.Name] = option.Args
	}
	from, to, spec := options["From"], options["To"], options["Edge"]
	if len(from) < 2 || len(to) < 2 || len(spec) < 4 || len(e.elements(spec[3])) == 0 {
		return nil
	}
	edge := &entEdge{fromTable: e.quoted(from[0].Name), from: from[1].Name, toTable: e.quoted(to[0].Name), to: to[1].Name}
	columns := slices.Clone(e.elements(spec[3]))
	switch rel, inverse := spec[0].Int, spec[1].NonZero; {
	case rel == entManyToMany:
		if inverse {
			slices.Reverse(columns)
		}
		edge.junction, edge.junctionFrom, edge.junctionTo = spec[2].Name, columns[0].Name, columns[len(columns)-1].Name
	case rel == entManyToOne || rel == entOneToOne && inverse:
		edge.from, edge.holdsKey = columns[0].Name, true
	case rel == entOneToMany || rel == entOneToOne:
		edge.to = columns[0].Name
	}
	return flow.Modelled(edge)
}

func (g *entEdge) reversed() *entEdge {
	return &entEdge{
		fromTable: g.toTable, toTable: g.fromTable, from: g.to, to: g.from,
		junction: g.junction, junctionFrom: g.junctionTo, junctionTo: g.junctionFrom,
	}
}

// reaches returns the condition that a row has a neighbour among those that a chain selects.
func (g *entEdge) reaches(neighbours *flow.Value) *flow.Value {
	query := chainText(chained(without(neighbours, columnSlot), columnSlot, flow.Text(g.to)))
	return lazyText(func(r *flow.Renderer) string {
		keys := r.Text(query)
		if g.junction != "" {
			keys = "SELECT " + g.junctionFrom + " FROM " + g.junction + " WHERE " + g.junctionTo + " IN (" + keys + ")"
		}
		return g.from + " IN (" + keys + ")"
	}, query)
}
