package models

import (
	"cmp"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/catalog"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// mapper is a library that maps structs to tables, by its name.
type mapper string

const (
	gormMapper mapper = "gorm"
	bunMapper  mapper = "bun"
	xormMapper mapper = "xorm"
	pgMapper   mapper = "pg"
	gorpMapper mapper = "gorp"
	goquMapper mapper = "goqu"
	dbrMapper  mapper = "dbr"
)

// columnName returns the column of a field whose tag names none.
func (m mapper) columnName(field string) string {
	if m == gorpMapper || m == goquMapper {
		return field
	}
	return snake(field)
}

// fieldTags is what a mapper's tag says of a field.
type fieldTags struct {
	column, prefix string
	// unique names the unique key that the column is part of.
	unique                                          string
	primary, skipped, embedded, related, serialized bool
	// noInsert and noUpdate leave the column out of those statements.
	noInsert, noUpdate bool
	// unsaved says that a relation's rows are not stored with their owner.
	unsaved bool
	// through is the table of a relation between many rows and many, with the names of its columns.
	through, throughOwn, throughOther string
	// The rest describe a relation, or bun's table.
	foreignKey, references, joinOwn, joinOther, table, alias string
}

// tagOptions splits a tag into its options, whose names are lower-cased.
func tagOptions(tag, separator string) map[string]string {
	options := map[string]string{}
	for part := range strings.SplitSeq(tag, separator) {
		name, value, _ := strings.Cut(strings.TrimSpace(part), ":")
		options[strings.ToLower(name)] = cmp.Or(value, name)
	}
	return options
}

var (
	xormColumn = regexp.MustCompile(`'(\w+)'|^([a-z]+_\w+|id)(?: |$)`)
	xormUnique = regexp.MustCompile(`(?i)\bunique(\(\w+\))?`)
)

// tag returns what a mapper reads of a field's tags, and what separates the options in that.
func (m mapper) tag(tags reflect.StructTag) (tag, separator string) {
	switch m {
	case gormMapper:
		// The first GORM reads both.
		return joinFilled(";", tags.Get("sql"), tags.Get("gorm")), ";"
	case xormMapper:
		return tags.Get("xorm"), " "
	case bunMapper, pgMapper:
		return tags.Get(string(m)), ","
	}
	return tags.Get("db") + "," + tags.Get(string(m)), ","
}

// aliases reports whether a mapper gives each table an alias.
func (m mapper) aliases() bool { return m == bunMapper || m == pgMapper }

func (m mapper) tagsOf(f program.Field) fieldTags {
	tag, separator := m.tag(reflect.StructTag(f.Tag))
	o := tagOptions(tag, separator)
	has := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return o[name] != "" })
	}
	t := fieldTags{
		column: o["column"], prefix: cmp.Or(o["embeddedprefix"], o["embed"]), table: o["table"], alias: o["alias"],
		foreignKey: o["foreignkey"], references: cmp.Or(o["references"], o["association_foreignkey"]), primary: has("primarykey", "primary_key", "pk"),
		skipped: has("-") && o["-"] != "migration", embedded: has("embedded", "embed", "extends"),
		related: has("rel", "m2m"), serialized: has("serializer", "type"),
	}
	t.unique, _, _ = strings.Cut(cmp.Or(o["uniqueindex"], o["unique_index"], o["unique"]), ",")
	t.joinOwn, t.joinOther, _ = strings.Cut(o["join"], "=")
	switch m {
	case gormMapper:
		readOnly := has("->") && !has("<-") || o["<-"] == "false"
		t.noInsert, t.noUpdate = readOnly || o["<-"] == "update", readOnly || o["<-"] == "create"
		t.unsaved = t.noInsert || o["save_associations"] == "false" || o["association_autoupdate"] == "false"
		t.through = o["many2many"]
		t.throughOwn = cmp.Or(o["joinforeignkey"], o["jointable_foreignkey"])
		t.throughOther = cmp.Or(o["joinreferences"], o["association_jointable_foreignkey"])
	case xormMapper:
		if match := xormColumn.FindStringSubmatch(strings.ReplaceAll(tag, "default '", "default ")); match != nil {
			t.column = match[1] + match[2]
		}
		t.unique, t.noInsert, t.noUpdate = xormUnique.FindString(tag), has("<-"), has("<-", "created")
	default:
		if name, _, _ := strings.Cut(tag, ","); !strings.Contains(name, ":") {
			t.column = cmp.Or(t.column, name)
		}
		t.skipped, t.noInsert, t.noUpdate = t.skipped || has("scanonly"), has("skipinsert"), has("skipupdate")
		t.foreignKey, t.related = cmp.Or(o["fk"], o["join_fk"]), t.related || has("many2many")
	}
	if name := strings.ToLower(t.unique); name == "unique" || name == "uniqueindex" || name == "unique_index" {
		t.unique = f.Name
	}
	return t
}

// DeclareModels adds to the schema the structs that are tables by their own declaration. Those that
// only their use shows to be tables are added when a statement uses them.
func (e *Env) DeclareModels() {
	used := map[mapper]bool{}
	for _, pkg := range e.Program.Packages {
		for path, m := range map[string]mapper{gorm: gormMapper, gormV1: gormMapper, bun: bunMapper, goPG: pgMapper, xorm: xormMapper, oldXORM: xormMapper} {
			if slices.ContainsFunc(pkg.Imports, func(imported string) bool { return program.Unversioned(imported+".") == path+"." }) {
				used[m] = true
			}
		}
	}
	for _, m := range slices.Sorted(maps.Keys(used)) {
		for _, decl := range e.Program.Decls() {
			if m.claims(decl) {
				e.declare(e.entityFor(m, decl))
			}
		}
	}
}

// namesTable reports whether a field's tag is about the table and not a column.
func (m mapper) namesTable(f program.Field) bool {
	return f.Type.Is(bun+".BaseModel") || f.Type.Is(bun+"/schema.BaseModel") || m == pgMapper && f.Name == "tableName"
}

// claims reports whether a struct says that it is a table.
func (m mapper) claims(decl *program.Decl) bool {
	fields := decl.Package.Type(decl.Underlying).Fields()
	if m == pgMapper {
		return slices.ContainsFunc(fields, m.namesTable)
	}
	if m == bunMapper {
		return slices.ContainsFunc(fields, func(f program.Field) bool { return f.Name == "BaseModel" && m.tagsOf(f).table != "" })
	}
	method, ok := decl.Method("TableName")
	return ok && len(method.Via) == 0 && len(fields) > 0
}

// declare adds an entity's table to the schema, with those of its relations.
func (e *Env) declare(en *entity) {
	if en == nil || en.declared || len(en.columns) == 0 || syntax.HasHole(en.table) {
		return
	}
	en.declared = true
	t := &catalog.Table{Key: en.tableKey()}
	if t.Name = program.ShortName(t.Key); t.Name != t.Key {
		t.Schema = strings.TrimSuffix(t.Key, "."+t.Name)
	}
	t.File, t.Line = en.decl.Package.Files[en.decl.File].Path, int(en.decl.Pos.Line)
	for _, f := range en.columns {
		t.Columns = append(t.Columns, &catalog.Column{Name: f.column, Type: columnType(f.typ), NotNull: f.typ.IsScalar() || f.typ.IsBytes()})
		if f.primary {
			addToKey(t, catalog.Key{Primary: true}, f.column)
		}
		if f.unique != "" {
			addToKey(t, catalog.Key{Name: f.unique}, f.column)
		}
	}
	for _, r := range en.relations {
		e.declare(r.target)
		if link, ok := en.linkOf(r); ok {
			e.Reader.Declare(linkDefinition(t, link, en, r.target))
		} else if own, other, belongs := en.ends(r); belongs && own != nil && other != nil {
			t.ForeignKeys = append(t.ForeignKeys, r.target.reference(own.column, other))
		}
	}
	e.Reader.Declare(t)
}

func (en *entity) reference(column string, key *mappedField) catalog.ForeignKey {
	return catalog.ForeignKey{Columns: []string{column}, Table: en.tableKey(), RefColumns: []string{key.column}}
}

// linkDefinition returns the table that links two entities, placed where another is.
func linkDefinition(beside *catalog.Table, link linkTable, own, other *entity) *catalog.Table {
	t := &catalog.Table{Key: link.table}
	t.Name, t.File, t.Line = link.table, beside.File, beside.Line
	t.Columns = []*catalog.Column{{Name: link.own, NotNull: true}, {Name: link.other, NotNull: true}}
	t.Keys = []catalog.Key{{Primary: true, Columns: []string{link.own, link.other}}}
	t.ForeignKeys = []catalog.ForeignKey{own.reference(link.own, link.ownKey), other.reference(link.other, link.otherKey)}
	return t
}

func (en *entity) tableKey() string {
	name, _, _ := strings.Cut(en.table, " ")
	return strings.TrimPrefix(strings.ToLower(strings.NewReplacer(`"`, "", "`", "").Replace(name)), "public.")
}

func addToKey(t *catalog.Table, key catalog.Key, column string) {
	i := slices.IndexFunc(t.Keys, func(k catalog.Key) bool { return k.Name == key.Name })
	if i < 0 {
		i, t.Keys = len(t.Keys), append(t.Keys, key)
	}
	t.Keys[i].Columns = append(t.Keys[i].Columns, column)
}

// columnType returns the SQL type of a field, where its Go type decides that.
func columnType(t *program.Type) string {
	switch t = t.Base(); {
	case t.Kind == ir.Bool:
		return "bool"
	case t.Kind == ir.Int:
		return "int8"
	case t.Name == "time.Time":
		return "timestamptz"
	}
	return ""
}
