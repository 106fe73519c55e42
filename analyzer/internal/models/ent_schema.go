package models

import (
	"cmp"
	"go/token"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
)

const entMapper mapper = "ent"

// entEntity is a table of ent's, as its generated code describes it.
type entEntity struct {
	*entity
	// predicates is the path of the package that holds its predicates and edges.
	predicates string
	edges      map[string]*entEdge
	linked     bool
}

// firstText returns the first string constant that a function passes to a library.
func firstText(fn *program.Func) string {
	if fn == nil {
		return ""
	}
	for in := range fn.Instrs {
		if in.Op == ir.Call && len(in.Args) > 0 && in.Args[0] < 0 && fn.Consts[^in.Args[0]].Kind == ir.StringConst &&
			!strings.HasSuffix(in.Name, "NewFieldSpec") {
			return fn.Consts[^in.Args[0]].Text
		}
	}
	return ""
}

// entEntity returns the entity whose struct has the qualified name, or nil if ent generated none.
func (e *Env) entEntity(name string) *entEntity {
	if known, ok := e.entEntities[name]; ok {
		return known
	}
	spec, scanner := e.Program.Func(name+"Query.querySpec"), e.Program.Func(name+".scanValues")
	if spec == nil || scanner == nil {
		return nil
	}
	decl := scanner.Package.Type(scanner.Params[0].Type).Base().Decl
	en := &entEntity{
		entity:     &entity{mapper: entMapper, decl: decl, table: e.quoted(firstText(spec))},
		predicates: spec.Package.Path + "/" + strings.ToLower(program.ShortName(name)), edges: map[string]*entEdge{},
	}
	for _, f := range decl.Package.Type(decl.Underlying).Fields() {
		// A foreign key that the schema does not declare as a field is unexported, and named as its column.
		if !f.Embedded && f.Name != "Edges" && (token.IsExported(f.Name) || strings.Contains(f.Name, "_")) {
			column := cmp.Or(firstText(e.Program.Func(en.predicates+"."+f.Name+"EQ")), snake(f.Name))
			en.columns = append(en.columns, &mappedField{fieldTags{column: column, primary: f.Name == "ID"}, []string{f.Name}, f.Type, e.quoted(column)})
		}
	}
	if e.entEntities == nil {
		e.entEntities = map[string]*entEntity{}
	}
	e.entEntities[name] = en
	return en
}

// entEdge returns the edge that ent's methods call by the name, or nil.
func (e *Env) entEdge(en *entEntity, name string) *entEdge {
	if fn := e.Program.Func(en.predicates + ".new" + name + "Step"); fn != nil && en.edges[name] == nil {
		e.inIsolation(fn, func(step *flow.Value) { en.edges[name], _ = step.Model.(*entEdge) })
	}
	return en.edges[name]
}

// entColumn returns the column that a setter's name stands for, or "" if it is in another table.
func (e *Env) entColumn(en *entEntity, name string) string {
	if f := en.field(name); f != nil {
		return f.sql
	}
	if edge := e.entEdge(en, strings.TrimSuffix(name, "ID")); edge != nil && edge.holdsKey {
		return edge.from
	}
	return ""
}

// declareEnt adds an entity to the schema, with a foreign key for each edge that it holds.
func (e *Env) declareEnt(en *entEntity) {
	if en.linked {
		return
	}
	en.linked = true
	fields := en.decl.Package.Type(en.decl.Underlying).Fields()
	if i := slices.IndexFunc(fields, func(f program.Field) bool { return f.Name == "Edges" }); i >= 0 {
		for _, f := range fields[i].Type.Fields() {
			edge, target := e.entEdge(en, f.Name), e.entEntity(structType(f.Type).Name)
			if edge != nil && target != nil && edge.holdsKey {
				e.declareEnt(target)
				en.relations = append(en.relations, &relation{fieldTags: fieldTags{joinOwn: edge.from, joinOther: edge.to}, target: target.entity})
			}
		}
	}
	e.declare(en.entity)
}

// entIntercepts reports whether the program has privacy rules, interceptors or, for a write, hooks.
// Those are given each query, and may add any condition.
func (e *Env) entIntercepts(writes bool) bool {
	if e.entMiddleware == nil {
		e.entMiddleware = map[string]bool{}
		for _, fn := range e.Program.Funcs {
			if fn.Generated() {
				continue
			}
			if fn.Receiver && slices.Contains(fn.Package.Imports, entPackage) {
				e.entMiddleware[program.ShortName(fn.Name)] = true
			}
			for in := range fn.Instrs {
				if callee := e.Program.Func(in.Name); callee != nil && callee.Generated() && slices.Contains(callee.Package.Imports, entGraph) {
					e.entMiddleware[program.ShortName(in.Name)] = true
				}
			}
		}
	}
	has := e.entMiddleware
	return has["Policy"] || has["Interceptors"] || has["Intercept"] || writes && (has["Hooks"] || has["Use"])
}
