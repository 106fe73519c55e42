package models

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
)

const (
	gorm       = "gorm.io/gorm"
	gormDB     = gorm + ".DB"
	gormClause = gorm + "/clause"
	// gormReusable marks a handle whose methods leave it as it is. Those of any other change it.
	gormReusable = "(reusable)"
)

func addGORM(t table) {
	for names, step := range gormSteps() {
		t.add(gormDB, names, func(e *Env, c *interp.Call) *flow.Value {
			return e.gormHandle(c.Arg(0), step(e, c, e.gormChain(c.Site, c.Arg(0))))
		})
	}
	t.add(gormDB, "Session WithContext Debug", func(e *Env, c *interp.Call) *flow.Value {
		chain := e.gormChain(c.Site, c.Arg(0))
		if c.Method == "Session" && e.Truth(e.field(c.Arg(1), "NewDB")) == flow.Yes {
			chain = e.gormStart(e.latest(chain, connSlot))
		}
		if c.Method == "Session" && e.maybeSet(e.field(c.Arg(1), "AllowGlobalUpdate")) {
			chain = without(chain, guardSlot)
		}
		return e.gormSession(chain)
	})
	t.add(gormDB, "Scopes", func(e *Env, c *interp.Call) *flow.Value {
		// GORM runs scopes last, which matters beside an Or.
		handle := e.gormHandle(c.Arg(0), chained(e.gormChain(c.Site, c.Arg(0)), deferSlot, flow.True))
		e.gormScopes(c, handle)
		return e.hold(handle, chained(heldChain(e.State, handle), deferSlot, flow.Zero))
	})
	t.add(gormDB, "Begin", gormBegin)
	t.add(gormDB, "Transaction Connection", gormTransaction)
	t.add(gormDB, "Rollback SavePoint RollbackTo", returns(0))
	t.addAs(Sink, gormDB, "AutoMigrate", migrates(gormMapper))
	t.addAs(Sink, gorm+".Migrator", "AutoMigrate CreateTable", migrates(gormMapper))
	t.add(gorm+".Statement", "Quote", returns(1))
	for _, owner := range []string{".Dialector", ".Config", ".DB", ".Statement"} {
		t.add(gorm+owner, "QuoteTo", func(e *Env, c *interp.Call) *flow.Value {
			e.invoked(c.Site, c.Arg(1), "WriteString", c.Arg(2))
			return flow.Zero
		})
	}
	addGORMAssociations(t)
	addGORMClauses(t)
	addGORMFinishers(t)
	addGORMGenerics(t)
}

// gormScopes lets the functions that a call is given change a handle.
func (e *Env) gormScopes(c *interp.Call, handle *flow.Value) {
	e.applyScopes(c.Last(), handle, func(scope *flow.Value) *flow.Value {
		if scoped := e.applied(c.Site, scope, handle); slices.ContainsFunc(e.Alternatives(scoped), isHolder) {
			return e.gormChain(c.Site, scoped)
		}
		return chained(heldChain(e.State, handle), whereSlot, flow.Unknown())
	})
}

func gormBegin(e *Env, c *interp.Call) *flow.Value {
	chain := e.gormChain(c.Site, c.Arg(0))
	return e.gormSession(chained(chain, connSlot, e.begin(e.latest(chain, connSlot))))
}

func gormTransaction(e *Env, c *interp.Call) *flow.Value {
	chain := e.gormChain(c.Site, c.Arg(0))
	return e.transact(c.Site, e.latest(chain, connSlot), func(tx *flow.Value) *flow.Value {
		return e.Apply(c.Site, c.Arg(1), e.gormSession(chained(chain, connSlot, tx)))
	})
}

// gormWhere makes the step of a method that takes a condition.
func gormWhere(s slot, form func(*flow.Value) *flow.Value) chainStep {
	return func(e *Env, c *interp.Call, chain *flow.Value) *flow.Value {
		if c.Method == "Where" {
			chain = e.withExample(chain, defaultSlot, c.Arg(1))
		}
		return chained(chain, s, form(e.gormCondition(c.Site, c.Arg(1), c.Arg(2))))
	}
}

// withExample keeps what a struct or map sets, for FirstOrCreate to store.
func (e *Env) withExample(chain *flow.Value, s slot, v *flow.Value) *flow.Value {
	b := e.beanOf(gormMapper, v)
	if !b.isMap() && (b.entity == nil || b.isList() || !isRecord(structType(b.value.Type))) {
		return chain
	}
	return chained(chain, s, e.written(b, e.modelBean(chain).entity, func(_ *mappedField, v *flow.Value) bool { return e.maybeSet(v) }))
}

// gormExamples makes the step of a method that takes structs or maps, or one name and its value.
func gormExamples(s slot) chainStep {
	return func(e *Env, c *interp.Call, chain *flow.Value) *flow.Value {
		args := e.elements(c.Arg(1))
		if len(args) == 2 && args[0].Kind == flow.Boxed && args[0].Type.Kind == ir.String {
			return chained(chain, s, assign(args[0], args[1]))
		}
		for _, v := range args {
			chain = e.withExample(chain, s, v)
		}
		return chain
	}
}

// gormSteps are the methods that only add to a query, in each of GORM's interfaces.
func gormSteps() map[string]chainStep {
	return map[string]chainStep{
		// Preloaded rows are found by the keys of the rows that the query itself finds.
		"Offset Unscoped Preload Set InstanceSet MapColumns": unchanged,

		"Attrs": gormExamples(defaultSlot), "Assign": gormExamples(forcedSlot),
		"Where": gormWhere(whereSlot, gormGrouped), "Or": gormWhere(orLateSlot, gormGrouped), "Not": gormWhere(whereSlot, negated),
		"Having": gormWhere(havingSlot, gormGrouped), "Group": adds(groupSlot, ""), "Table": adds(tableSlot, ""),
		"Order": cosmetic(orderSlot), "Limit": cosmetic(limitSlot), "Omit": lists(omitSlot),
		"Select": gormSelect, "Joins InnerJoins": gormJoins,
		"Distinct": func(e *Env, c *interp.Call, chain *flow.Value) *flow.Value {
			if !e.maybeSet(c.Arg(1)) {
				return chain
			}
			return lists(columnSlot)(e, c, without(chain, columnSlot))
		},
		"Model": func(e *Env, c *interp.Call, chain *flow.Value) *flow.Value {
			return withModel(chain, e.beanOf(gormMapper, c.Arg(1)))
		},
		"Clauses": func(e *Env, c *interp.Call, chain *flow.Value) *flow.Value { return e.withClauses(chain, c.Arg(1)) },
		"Raw": func(e *Env, c *interp.Call, chain *flow.Value) *flow.Value {
			return withRaw(chain, c.Site, e.fragment(c.Arg(1), c.Arg(2)))
		},
	}
}

func (e *Env) gormStart(conn *flow.Value) *flow.Value {
	chain := chained(chainOn(conn), guardSlot, flow.Text("refused"))
	if e.gormIntercepts() {
		return chained(chain, whereSlot, flow.Unknown())
	}
	return chain
}

// gormIntercepts reports whether the program has a callback that adds conditions to statements.
func (e *Env) gormIntercepts() bool {
	if e.intercepted == nil {
		registers := e.Program.Containing(func(_ *program.Func, in *ir.Instr) bool {
			return in.Name == gorm+".callback.Register" || in.Name == gorm+".processor.Register" || in.Name == gormV1+".CallbackProcessor.Register"
		})
		found := len(registers) > 0 && len(e.Program.Containing(func(fn *program.Func, in *ir.Instr) bool {
			return in.Name == gorm+".Statement.AddClause" || in.Name == gormV1+".search.Where" ||
				in.Name == gormDB+".Where" && len(fn.Results) == 0 && takes(gormDB)(fn, paramTypes(fn))
		})) > 0
		e.intercepted = &found
	}
	return *e.intercepted
}

// gormChain returns what a handle has been told. One that is kept in a field or variable is taken to
// be bare, but one that is passed in, or returned by code that was given a query, may have conditions.
func (e *Env) gormChain(site interp.Site, handle *flow.Value) *flow.Value {
	chain := e.Map(e.Resolve(handle).Unboxed(), func(alt *flow.Value) *flow.Value {
		if alt = alt.Unboxed(); isHolder(alt) {
			return heldChain(e.State, alt)
		}
		if alt.Kind == flow.Derived && slices.ContainsFunc(alt.Args, e.holdsQuery) {
			return chained(e.gormStart(flow.Zero), whereSlot, alt)
		}
		if e.fromCallers(site, alt) {
			return chained(e.gormStart(alt), whereSlot, alt)
		}
		return e.gormStart(alt)
	})
	if chain == nil {
		return flow.Unknown()
	}
	return chain
}

func (e *Env) holdsQuery(v *flow.Value) bool {
	return isHolder(v) || (v.Kind == flow.Record || v.Kind == flow.Choice) && len(e.links(flow.Part(v, chainField), connSlot)) > 0
}

// gormHandle returns the handle that a method leaves its chain in.
func (e *Env) gormHandle(receiver, chain *flow.Value) *flow.Value {
	if receiver = e.Resolve(receiver); isHolder(receiver) && e.field(receiver, gormReusable) == flow.Zero {
		return e.hold(receiver, chain)
	}
	return e.newHolder(chain)
}

func (e *Env) gormSession(chain *flow.Value) *flow.Value {
	return e.NewObject(chainField, flow.With(flow.With(flow.Zero, gormReusable, flow.True), chainField, chain))
}

func gormSelect(e *Env, c *interp.Call, chain *flow.Value) *flow.Value {
	first, rest := e.Resolve(c.Arg(1)), e.Current(c.Arg(2))
	return chained(without(chain, columnSlot), columnSlot, lazyText(func(r *flow.Renderer) string {
		text := r.Text(first)
		if first.Kind == flow.Boxed && first.Type.IsList() {
			text = join(r, []*flow.Value{first.Args[0], flow.Text(", ")})
		}
		if strings.ContainsAny(text, "?@") {
			return substitute(r, text, rest)
		}
		columns := append(strings.Split(text, ","), eachText(r, rest, (*flow.Renderer).Text)...)
		for i, column := range columns {
			if column = strings.TrimSpace(column); fieldPath.MatchString(column) && !strings.Contains(column, ".") {
				column = snake(column)
			}
			columns[i] = e.quotedWord(column)
		}
		return joinFilled(", ", columns...)
	}, first, rest))
}

// quotedWord is quoted for text that may be an expression.
func (e *Env) quotedWord(text string) string {
	if strings.ContainsAny(text, " -") {
		return text
	}
	return e.quoted(text)
}

var fieldPath = regexp.MustCompile(`^[A-Z]\w*(\.[A-Z]\w*)*$`)

func gormJoins(e *Env, c *interp.Call, chain *flow.Value) *flow.Value {
	path := e.constantText(c.Arg(1), "")
	if !fieldPath.MatchString(path) {
		return adds(joinSlot, "")(e, c, chain)
	}
	if c.Method == "Joins" {
		return e.withRelation(chain, "LEFT", flow.Text(path), c.Arg(2))
	}
	if chain = e.withRelation(chain, "INNER", flow.Text(path), c.Arg(2)); e.maybeSet(c.Arg(2)) {
		// The join's own conditions narrow the rows, by columns of a table that they do not name.
		return chained(chain, whereSlot, flow.Unknown())
	}
	return chain
}

// gormCondition returns the text of a condition in any of the forms that Where takes.
func (e *Env) gormCondition(site interp.Site, query, args *flow.Value) *flow.Value {
	args = e.Current(args)
	read := func(query *flow.Value) *flow.Value {
		switch b := e.beanOf(gormMapper, query); {
		case query.Kind != flow.Boxed:
			return query
		case query.Type.Is(gormDB):
			return chainConditions(e.gormChain(site, query))
		case strings.HasPrefix(query.Type.Base().Name, gormClause):
			return lazyText(func(r *flow.Renderer) string { return clauseText(r, query) }, query)
		case query.Type.Kind == ir.String:
			return lazyText(func(r *flow.Renderer) string { return gormText(r, query.Args[0], args) }, query, args)
		case b.isMap():
			content := e.Snapshot(query)
			return lazyText(func(r *flow.Renderer) string { return comparisons(r, content, "=") }, content)
		case b.entity != nil && isRecord(structType(query.Type)):
			return e.byExample(b, e.names(args))
		}
		return ownColumnIs(ownKey, query)
	}
	return e.callBack(func() *flow.Value { return e.Split(query, read) })
}

var (
	bareColumn = regexp.MustCompile("^[\\w.\"`]+$")
	number     = regexp.MustCompile(`^\d+$`)
)

// gormText reads a string as GORM does: as a primary key, a column to compare, or SQL.
func gormText(r *flow.Renderer, query, list *flow.Value) string {
	text := r.Text(query)
	args, _ := r.Spread(list)
	unknown := strings.HasPrefix(text, flow.HoleStart) && strings.Index(text, flow.HoleEnd) == len(text)-1
	isKey := query.Has&(flow.FromCaller|flow.FromRow|flow.FromPrincipal) != 0 || flow.LooksLikeID(query.Name)
	switch {
	case len(args) == 0 && (number.MatchString(text) || unknown && isKey):
		return comparison(r, ownAlias+"."+ownKey, "=", query)
	case len(args) == 1 && bareColumn.MatchString(text):
		return comparison(r, text, "=", args[0])
	}
	return substitute(r, text, list)
}

// whereInline adds the conditions that a finisher takes after its destination.
func (e *Env) whereInline(site interp.Site, chain, list *flow.Value) *flow.Value {
	conditions, exact := e.Elements(list)
	switch {
	case len(conditions) == 0:
		return chain
	case !exact:
		return chained(chain, whereSlot, list)
	}
	return chained(chain, whereSlot, gormGrouped(e.gormCondition(site, conditions[0], flow.NewList(conditions[1:]...))))
}

// gormGrouped puts a condition in parentheses where GORM does. It looks for AND or OR between two
// spaces, and so misses an OR that starts or ends a line.
func gormGrouped(condition *flow.Value) *flow.Value {
	return lazyText(func(r *flow.Renderer) string {
		text := r.Text(condition)
		if upper := strings.ToUpper(text); !strings.Contains(upper, " OR ") && !strings.Contains(upper, " AND ") {
			return text
		}
		return groupedText(text)
	}, condition)
}
