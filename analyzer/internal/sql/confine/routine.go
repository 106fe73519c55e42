package confine

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/catalog"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// frame is one call of a stored routine.
type frame struct {
	fn     *catalog.Function
	caller *frame
	// positional lists the names that $1, $2 and so on stand for.
	positional []string
	progress
	// exits holds the ways in which the routine ends well, and left those that leave a block or loop.
	exits  []progress
	left   []departure
	yields []*relation
	// inexact says that the steps may not be those that run.
	inexact bool
}

// progress is what is known at one point of a routine.
type progress struct {
	// path holds wherever the point is reached.
	path      *formula
	variables map[string]*variable
}

type departure struct {
	label string
	progress
}

type variable struct {
	value
	// record is set for a variable that holds a row.
	record *relation
	// missing holds where the variable is NULL because a query found no row. It is never if there is no such case.
	missing *formula
}

func holding(v value) *variable { return &variable{value: v, missing: never} }

// invocation is what a call of a routine comes to.
type invocation struct {
	rows *relation
	// completes holds if the call raises no error.
	completes *formula
	// set says that there may be any number of rows, and otherwise there is one.
	set bool
	// named says that the routine gives its columns their names.
	named bool
}

// overloadsFor returns the routines of the schema that take the call's arguments.
func (j *judge) overloadsFor(call *syntax.Call) []*catalog.Function {
	fn := j.schema.Catalog.Function(call.Schema, call.Name)
	if fn == nil {
		return nil
	}
	return slices.DeleteFunc(fn.WithOverloads(), func(o *catalog.Function) bool {
		// A function in C comes with an extension, and knows nothing of the project's tables.
		return o.Definition.Language == "c" || o.Definition.Language == "internal" || o.Definition.Places(call) == nil
	})
}

// isCallable reports whether a call is of a stored routine. That of a procedure always is.
func (j *judge) isCallable(call *syntax.Call) bool {
	return call.Procedure || len(j.overloadsFor(call)) > 0
}

// invoke judges the statements of a routine as if they stood in the place of the call.
func (j *judge) invoke(call *syntax.Call, args []value, sc *scope) *invocation {
	fitting := j.overloadsFor(call)
	if len(fitting) == 0 {
		j.leaveUnread(call.Name)
		return j.unreadResult(sourcesOf(args))
	}
	var shown []Source
	var result *invocation
	for _, fn := range slices.Backward(fitting) {
		// Types are not known, so nothing is sure where they would choose.
		result = j.run(&frame{fn: fn, caller: j.frame, inexact: len(fitting) > 1}, call, args, sc)
		shown = append(shown, result.rows.shown()...)
	}
	if len(fitting) > 1 {
		return j.unreadResult(shown)
	}
	return result
}

func (j *judge) leaveUnread(name string) {
	if !j.shadow && !slices.Contains(j.unread, name) {
		j.unread = append(j.unread, name)
	}
}

func (j *judge) unreadResult(sources []Source) *invocation {
	v := j.unknown()
	v.sources = sources
	return &invocation{rows: &relation{fields: []field{{value: v}}, open: true}, completes: unreadable, set: true}
}

func (j *judge) run(f *frame, call *syntax.Call, args []value, sc *scope) *invocation {
	def := &f.fn.Definition
	leave, ok := j.enter("function " + f.fn.Key + def.Signature())
	if !ok {
		j.leaveUnread(f.fn.Key)
		return j.unreadResult(sourcesOf(args))
	}
	defer leave()
	inner := j.calling(f.fn)
	inner.frame = f
	defer j.switchTo(inner)()
	if sc != nil {
		f.path = sc.holds
	}
	if f.caller != nil {
		f.inexact, f.path = f.inexact || f.caller.inexact, and(f.caller.path, f.path)
	}
	at := def.Places(call)
	j.bind(f, at, args)
	start, stores := len(j.rows), len(j.stores)
	j.steps(f.fn.Body.Steps)
	f.exits = append(f.exits, f.progress)
	end := merge(f.exits...)
	result := j.result(f, end, start)
	j.concludeWrites(f, end.path, start, stores)
	for i, arg := range def.Args {
		if !arg.Out || at[i] < 0 || f.caller == nil || end.variables[arg.Name] == nil {
			continue
		}
		if target, ok := call.Args[at[i]].(*syntax.Column); ok && call.Procedure {
			f.caller.set(target.Name, end.variables[arg.Name])
		}
	}
	return result
}

func (j *judge) bind(f *frame, at []int, args []value) {
	def := &f.fn.Definition
	f.variables = map[string]*variable{}
	for i, arg := range def.Args {
		name := cmp.Or(arg.Name, "$"+strconv.Itoa(i+1))
		if arg.In || def.Language != "sql" {
			f.positional = append(f.positional, name)
		}
		var v value
		switch {
		case !arg.In:
			continue
		case at[i] < 0:
			v = j.eval(arg.Default, nil)
		case arg.Variadic:
			element := j.several(args[at[i]:])
			v = value{element: &element, sources: element.sources}
		default:
			v = args[at[i]]
		}
		if t := v.sole(); t.kind == paramTerm && (arg.Type == "bool" || arg.Type == "boolean") {
			j.flags = append(j.flags, t.param)
		}
		f.variables[name] = holding(v)
	}
}

// concludeWrites finishes a routine that writes, whose rows and stores start at the given indexes.
func (j *judge) concludeWrites(f *frame, completes *formula, start, stores int) {
	rows := j.rows[start:]
	if !slices.ContainsFunc(rows, func(r *row) bool { return r.ref != nil && r.ref.Access != Read }) {
		return
	}
	// A later error undoes a write, so a later check counts, unless the write may be what passes it.
	if f.fn.Body.Atomic && !slices.ContainsFunc(j.stores[stores:], changesOwnership) {
		j.demand(start, stores, completes)
	}
	for _, r := range rows {
		r.sealed = true
	}
}

func changesOwnership(p pendingStore) bool {
	return p.row.table.IsMembership() || p.row.ref.Access != Insert && decides(term{kind: columnTerm, row: p.row, name: p.column})
}

// demand says that the rows and stores from the given indexes on count only where the formula holds.
func (j *judge) demand(start, stores int, f *formula) {
	for _, r := range j.rows[start:] {
		r.context = append(r.context, f)
	}
	joined := map[*formula]*formula{}
	for i := stores; i < len(j.stores); i++ {
		holds := j.stores[i].holds
		if joined[holds] == nil {
			joined[holds] = and(holds, f)
		}
		j.stores[i].holds = joined[holds]
	}
}

// result gathers what a routine yields. A row that it has read matters only where it is yielded.
func (j *judge) result(f *frame, end progress, start int) *invocation {
	def := &f.fn.Definition
	result := &invocation{completes: end.path, set: def.ReturnsSet || def.Procedure && len(f.yields) > 0 && def.Language == "mysql"}
	if outputs := f.outputs(end); def.Language != "sql" && !def.ReturnsSet && len(outputs.fields) > 0 {
		f.yields = append(f.yields, outputs)
	}
	if def.Returns == "void" || len(f.yields) == 0 {
		result.rows = &relation{}
		return result
	}
	shown := map[*Ref][]*formula{}
	var ways []*formula
	result.rows, ways = unite(f.yields)
	for i, yield := range f.yields {
		for _, source := range append(yield.shown(), yield.existence()...) {
			if !slices.Contains(shown[source.Ref], ways[i]) {
				shown[source.Ref] = append(shown[source.Ref], ways[i])
			}
		}
	}
	for _, r := range j.rows[start:] {
		if ways := shown[r.ref]; ways != nil && r.ref.Access == Read && !r.ref.Exposed {
			if r.shown = and(r.shown, or(ways...)); f.fn.Body.Atomic {
				r.shown = and(r.shown, end.path)
			}
		}
	}
	names := j.resultNames(def)
	result.rows, result.named = result.rows.as("", names), names != nil || def.Procedure
	result.rows.open = result.rows.open || def.Procedure && len(f.yields) > 1
	return result
}

// outputs returns the row of the output arguments.
func (f *frame) outputs(at progress) *relation {
	row := &relation{holds: at.path}
	for _, arg := range f.fn.Definition.Args {
		if v := at.variables[arg.Name]; arg.Out && v != nil {
			row.fields = append(row.fields, field{arg.Name, v.value})
		} else if arg.Out {
			row.fields = append(row.fields, field{name: arg.Name})
		}
	}
	return row
}

func (j *judge) resultNames(def *syntax.CreateFunction) (names []string) {
	if def.Language == "mysql" {
		return nil
	}
	for _, arg := range def.Args {
		if arg.Out {
			names = append(names, arg.Name)
		}
	}
	if t := j.schema.Lookup("", def.Returns); t != nil && t.Definition != nil && names == nil {
		return t.Columns
	}
	return names
}

// scalar returns the result of a call that stands as a value.
func (c *invocation) scalar() value {
	v := value{sources: c.rows.shown()}
	if len(c.rows.fields) == 1 {
		v = c.rows.fields[0].given(and(c.rows.holds, trivially))
	}
	if v.completes, v.rowless = c.completes, c.set; c.set {
		v.completes = and(c.completes, c.rows.holds)
	}
	return v
}

// relation returns the result of a call that stands in FROM.
func (c *invocation) relation() *relation {
	rows := *c.rows
	if !c.set {
		rows = *rows.nullable(rows.holds)
		rows.holds = nil
	}
	rows.holds, rows.always = and(rows.holds, c.completes), !c.set
	return &rows
}

// set gives a variable a value without changing what other points of the routine know.
func (p *progress) set(name string, v *variable) {
	p.variables = maps.Clone(p.variables)
	p.variables[name] = v
}

// merge returns what is known where several ways meet.
func merge(ways ...progress) progress {
	reached := slices.DeleteFunc(slices.Clone(ways), func(p progress) bool { return p.path == never })
	switch len(reached) {
	case 0:
		return ways[0]
	case 1:
		return reached[0]
	}
	merged, paths := progress{variables: map[string]*variable{}}, make([]*formula, len(reached))
	for i, way := range reached {
		paths[i] = way.path
		maps.Copy(merged.variables, way.variables)
	}
	merged.path = or(paths...)
	for name, last := range merged.variables {
		if !slices.ContainsFunc(reached, func(p progress) bool { return p.variables[name] != last }) {
			continue
		}
		var values []value
		var missing []*formula
		for _, way := range reached {
			// A variable that a way has not set is NULL on it.
			if v := way.variables[name]; v != nil {
				values, missing = append(values, v.given(way.path)), append(missing, and(way.path, v.missing))
			}
		}
		merged.variables[name] = &variable{value: oneOf(values), missing: or(missing...)}
	}
	return merged
}

// scope returns the names that a step's statement can use.
func (f *frame) scope(stmt *syntax.Statement, using []field) *scope {
	sc := &scope{arguments: []field{}, frame: f}
	for _, p := range stmt.Params {
		v := valueOf(term{kind: unknownTerm, name: p.Name})
		switch at := p.Position - 1; {
		case at >= 0 && at < len(using):
			v = using[at].value
		case at >= 0 && at < len(f.positional):
			v = f.lookup("", f.positional[at])
		case f.variables["@"+p.Name] != nil:
			v = f.variables["@"+p.Name].value
		}
		sc.arguments = append(sc.arguments, field{value: v})
	}
	return sc
}

// lookup finds a variable or a record's field. Any other name may hold anything.
func (f *frame) lookup(qualifier, name string) value {
	if v := f.variables[syntax.Name{Schema: qualifier, Name: name}.String()]; v != nil {
		return v.value
	}
	unknown := valueOf(term{kind: unknownTerm, name: qualifier + "." + name})
	switch whole := f.variables[qualifier]; {
	case whole != nil && whole.record != nil:
		if v, ok := whole.record.field(name); ok {
			return v
		}
		unknown.sources = whole.sources
	case whole != nil:
		unknown.sources = whole.sources
	case f.variables[name] != nil: // qualified by the routine's name or a label
		return f.variables[name].value
	}
	return unknown
}
