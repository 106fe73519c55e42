package models

import (
	"cmp"
	"go/token"
	"regexp"
	"slices"
	"strings"

	"github.com/jinzhu/inflection"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// mapping is what is known of the program's use of mappers and of files of statements.
type mapping struct {
	entities map[entityKey]*entity
	// intercepted says, once it is known, whether callbacks may add conditions to every query.
	intercepted *bool
	// gorpRegistered says that the functions which register tables have been run.
	gorpRegistered bool

	entEntities map[string]*entEntity
	// entMiddleware holds the names of the methods that hand-written code gives ent or calls on its client.
	entMiddleware map[string]bool
	named         *namedQueries
	// rebinders has, for a function that has been looked at, the text that it rebinds or -1.
	rebinders map[*program.Func]int
}

type entityKey struct {
	*program.Decl
	mapper
}

// entity is a struct that maps to a table. As a Model, its content is the struct or a list of them.
type entity struct {
	mapper
	decl *program.Decl
	// table and alias are quoted where they must be. Only bun and go-pg give a table an alias.
	table, alias string
	// named says that the program spells the table's name out.
	named     bool
	columns   []*mappedField
	relations []*relation
	declared  bool
}

func (*entity) IsModel() {}

// mappedField is a field that holds a column.
type mappedField struct {
	fieldTags
	path []string
	typ  *program.Type
	// sql is the column's name, quoted where it must be.
	sql string
}

func (f *mappedField) name() string { return f.path[len(f.path)-1] }

// relation is a field that holds rows of another table.
type relation struct {
	fieldTags
	name   string
	path   []string
	typ    *program.Type
	target *entity
	many   bool
}

// structType strips pointers and lists.
func structType(t *program.Type) *program.Type {
	if t = t.Base(); t.IsList() {
		return t.Elem.Base()
	}
	return t
}

// entityOf returns the entity of a struct, or of a pointer to or list of them. It is nil for other types.
func (e *Env) entityOf(m mapper, t *program.Type) *entity {
	if m == xormMapper && t.Base().Kind == ir.Map {
		// xorm can find rows into a map by their key.
		t = t.Base().Underlying().Elem
	}
	if t = structType(t); t.Decl == nil || t.Kind != ir.Struct {
		return nil
	}
	return e.entityFor(m, t.Decl)
}

// entityIn returns the entity of what an interface holds, or nil.
func (e *Env) entityIn(m mapper, v *flow.Value) *entity {
	if v = e.Resolve(v); v.Kind != flow.Boxed {
		return nil
	}
	return e.entityOf(m, v.Type)
}

func (e *Env) entityFor(m mapper, decl *program.Decl) *entity {
	key := entityKey{decl, m}
	if known := e.entities[key]; known != nil {
		return known
	}
	if e.entities == nil {
		e.entities = map[entityKey]*entity{}
	}
	en := &entity{mapper: m, decl: decl}
	e.entities[key] = en
	e.mapFields(en, decl.Package.Type(decl.Underlying), nil, "")
	if len(en.keys()) == 0 && en.field("id") != nil {
		en.field("id").primary = true
	}
	e.nameTable(en)
	return en
}

func (e *Env) mapFields(en *entity, t *program.Type, path []string, prefix string) {
	for _, f := range t.Fields() {
		tags, at, inner := en.tagsOf(f), append(slices.Clone(path), f.Name), structType(f.Type)
		switch {
		case en.namesTable(f):
			en.table, en.alias, en.named = cmp.Or(tags.table, tags.column), tags.alias, cmp.Or(tags.table, tags.column) != ""
		case tags.skipped || !f.Embedded && !token.IsExported(f.Name):
		case f.Type.Is(gorm+".Model") || f.Type.Is(gormV1+".Model"):
			for _, name := range []string{"ID", "CreatedAt", "UpdatedAt", "DeletedAt"} {
				en.columns = append(en.columns, &mappedField{fieldTags{column: snake(name)}, append(slices.Clone(at), name), f.Type, snake(name)})
			}
		case (f.Embedded || tags.embedded) && len(inner.Fields()) > 0:
			if len(path) < maxDecodeDepth {
				e.mapFields(en, inner, at, prefix+tags.prefix)
			}
		case tags.related || (en.mapper == gormMapper || en.mapper == goquMapper) && !tags.serialized && isRecord(inner):
			if target := e.entityOf(en.mapper, inner); target != nil {
				en.relations = append(en.relations, &relation{tags, f.Name, at, f.Type, target, f.Type.Base().IsList()})
			}
		default:
			tags.column = prefix + strings.ToLower(cmp.Or(tags.column, en.columnName(f.Name)))
			en.columns = slices.DeleteFunc(en.columns, func(old *mappedField) bool { return old.column == tags.column })
			en.columns = append(en.columns, &mappedField{tags, at, f.Type, e.quoted(tags.column)})
		}
	}
}

// isRecord reports whether a type is a struct of the program's that cannot be stored in one column.
func isRecord(t *program.Type) bool {
	if t.Decl == nil || t.Kind != ir.Struct {
		return false
	}
	_, scans := t.Decl.Method("Scan")
	_, stores := t.Decl.Method("Value")
	return !scans && !stores && len(t.Fields()) > 0
}

func (en *entity) typeName() string {
	name, _, _ := strings.Cut(program.ShortName(en.decl.Name), "#")
	return name
}

// hasMethod reports whether the struct has one of the methods. The entity may be nil.
func (en *entity) hasMethod(names ...string) bool {
	return en != nil && slices.ContainsFunc(names, func(name string) bool { _, ok := en.decl.Method(name); return ok })
}

func (e *Env) nameTable(en *entity) {
	singular := snake(en.typeName())
	if method, ok := en.decl.Method("TableName"); ok && (en.mapper == gormMapper || en.mapper == xormMapper) && e.Program.Func(method.Func) != nil {
		en.table, en.named = syntax.Hole, true
		e.inIsolation(e.Program.Func(method.Func), func(name *flow.Value) { en.table = cmp.Or(e.constantText(name, ""), syntax.Hole) })
	}
	if !en.named {
		usual, other := inflection.Plural(singular), singular
		if en.mapper == xormMapper || en.mapper == gorpMapper {
			usual, other = other, usual
		}
		// A naming strategy is set where a statement cannot see it, but the schema shows its result.
		if ddl := e.Reader.Schema.Catalog; ddl.Table("", usual) == nil && ddl.Table("", other) != nil {
			usual = other
		}
		en.table = usual
	}
	if en.table = e.quoted(en.table); en.aliases() {
		en.alias = e.quoted(cmp.Or(en.alias, singular))
	}
}

// inIsolation shows what a function returns whatever its arguments are, and leaves no trace of the call.
func (e *Env) inIsolation(fn *program.Func, use func(result *flow.Value)) {
	mark, events := e.Mark(), len(e.Events)
	if result := e.Start(fn, nil); e.At != nil {
		use(result)
	}
	e.Rewind(mark)
	e.Events = e.Events[:events]
}

var (
	wordStart   = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	acronymEnd  = regexp.MustCompile(`([A-Z])([A-Z](?:[a-rt-z]|s[a-z]))`)
	reservedSQL = regexp.MustCompile(`^(all|and|any|array|as|asc|both|by|case|cast|change|check|collate|column|condition|constraint|create|cross|database|default|delete|desc|distinct|do|drop|else|end|except|exists|false|fetch|for|foreign|from|full|function|grant|group|groups|having|in|index|inner|insert|interval|into|is|join|key|keys|leading|left|like|limit|lock|match|not|null|offset|on|only|option|or|order|outer|primary|range|rank|read|references|release|repeat|right|row|rows|schema|select|set|show|signal|some|system|table|then|to|transaction|trigger|true|union|unique|update|usage|user|using|values|when|where|window|with|write)$|-`)
)

// snake spells a Go name as mappers do: OrgID is org_id, and HTTPLogIDs is http_log_ids.
func snake(name string) string {
	return strings.ToLower(wordStart.ReplaceAllString(acronymEnd.ReplaceAllString(name, "${1}_$2"), "${1}_$2"))
}

// quoted quotes a name that would not parse bare.
func (e *Env) quoted(name string) string {
	switch {
	case !reservedSQL.MatchString(strings.ToLower(name)):
		return name
	case len(e.Reader.Dialects) > 0 && e.Reader.Dialects[0] == syntax.MySQL:
		return "`" + name + "`"
	}
	return `"` + name + `"`
}

// field finds a field by its own name or its column's. The entity may be nil.
func (en *entity) field(name string) *mappedField {
	if en == nil {
		return nil
	}
	name = strings.Trim(name, "\"` ")
	if i := slices.IndexFunc(en.columns, func(f *mappedField) bool { return f.column == name || f.name() == name }); i >= 0 {
		return en.columns[i]
	}
	return nil
}

// columnFor returns the column that a field's name stands for, or else the name itself.
func (en *entity) columnFor(name string) string {
	if f := en.field(name); f != nil {
		return f.sql
	}
	return name
}

func (en *entity) keys() []*mappedField {
	if en == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(en.columns), func(f *mappedField) bool { return !f.primary })
}

func (en *entity) keyColumn() string {
	if keys := en.keys(); len(keys) > 0 && !en.isKey("id") {
		return keys[0].sql
	}
	return "id"
}

func (en *entity) isKey(column string) bool {
	return en.field(column) != nil && en.field(column).primary
}
