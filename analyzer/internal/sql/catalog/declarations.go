package catalog

import (
	"fmt"
	"path"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/catalog/declared"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// translators read the schemas that are not SQL, by their files' extension.
var translators = map[string]func([]*declared.File){".hcl": declared.Atlas, ".prisma": declared.Prisma}

func isDeclared(name string) bool { return translators[strings.ToLower(path.Ext(name))] != nil }

// glanceAtDeclarations keeps a file's text if it is a schema.
func (f *file) glanceAtDeclarations(text string) {
	if prisma := strings.EqualFold(path.Ext(f.path), ".prisma"); prisma || declared.IsAtlas(text) {
		f.text, f.hasDDL = text, true
		f.createsTable = prisma || strings.Contains(text, "column ")
	}
}

// translate gives each such file the DDL that it stands for.
func translate(files []*file) {
	for extension, read := range translators {
		var sources []*file
		var schema []*declared.File
		for _, f := range files {
			if strings.EqualFold(path.Ext(f.path), extension) && !f.queriesOnly {
				sources, schema = append(sources, f), append(schema, &declared.File{Path: f.path, Text: f.text})
			}
		}
		read(schema)
		for i, f := range sources {
			if f.declarations, f.engine = schema[i].Statements, schema[i].Dialect; schema[i].Err != nil && !f.isSample() {
				f.errs = append(f.errs, schema[i].Err)
			}
		}
	}
}

// parseDeclarations reads the DDL that translate made. A view or routine in it is in the database's own dialect.
func (f *file) parseDeclarations() {
	for _, d := range f.declarations {
		dialects := union([]syntax.Dialect{syntax.Postgres}, f.dialects)
		if f.dialects[0] != syntax.Postgres && strings.HasPrefix(d.SQL, "CREATE VIEW") {
			dialects = f.dialects
		}
		parsed, err := syntax.Parse(d.SQL, union(dialects, syntax.Dialects())...)
		if err != nil && !f.silent {
			f.errs = append(f.errs, fmt.Errorf("%s:%d: cannot read the SQL of this block: %w", f.path, d.Line, err))
		}
		for _, p := range parsed {
			f.statements = append(f.statements, statement{p, Origin{File: f.path, Line: d.Line}})
		}
	}
}
