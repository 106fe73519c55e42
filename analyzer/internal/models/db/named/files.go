package named

import (
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/drivers"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

const (
	goyesql = "github.com/knadh/goyesql"
	dotsql  = "github.com/qustavo/dotsql"
)

// namedQueries maps the name in a "-- name:" line to the SQL below it. As a Model it is a loaded file.
type namedQueries struct{ texts map[string]*flow.Value }

func (*namedQueries) IsModel() {}

var (
	nameLine = regexp.MustCompile(`(?m)^[ \t]*--[ \t]*name[ \t]*:[ \t]*(\S+)`)
	// templateAction is what dotsql leaves to text/template.
	templateAction = regexp.MustCompile(`(?s)\{\{.*\}\}`)
)

// add reads a file's statements. Each keeps its name line, by which a finding leads back to the file.
func (q *namedQueries) add(text string) *namedQueries {
	starts := nameLine.FindAllStringSubmatchIndex(text, -1)
	for i, at := range starts {
		end := len(text)
		if i+1 < len(starts) {
			end = starts[i+1][0]
		}
		if name := text[at[2]:at[3]]; q.texts[name] == nil {
			q.texts[name] = flow.Text(strings.TrimRight(text[at[0]:end], "; \t\r\n") + "\n")
		}
	}
	return q
}

func (q *namedQueries) text(name string) *flow.Value {
	if text := q.texts[name]; text != nil {
		return text
	}
	return flow.Unknown()
}

// projectFiles are the project's SQL files that have named statements.
type projectFiles struct {
	namedQueries
	files []string
}

// projectQueries returns the named statements of all the project's SQL files. They stand for any
// file that is found at run time.
func projectQueries(e *models.Env) *namedQueries {
	project := models.StateOf[projectFiles](&e.Memos)
	if project.texts == nil {
		project.texts, project.files = map[string]*flow.Value{}, e.Reader.Schema.Catalog.QueryFiles()
		for _, file := range project.files {
			project.add(e.FileText(file).Name)
		}
	}
	// Later jobs depend on the files as much as the one that has read them.
	for _, file := range project.files {
		e.Program.Record(program.Read{Kind: program.File, Name: file})
	}
	return &project.namedQueries
}

// loadedQueries returns the statements of the text that a call is given, if that is known.
func loadedQueries(e *models.Env, c *interp.Call) *namedQueries {
	if text := e.TextOr(e.Snapshot(c.Arg(0)), ""); nameLine.MatchString(text) {
		return (&namedQueries{map[string]*flow.Value{}}).add(text)
	}
	return projectQueries(e)
}

func addNamedQueries(t models.Table) {
	t.Add(goyesql, "ParseFile MustParseFile ParseBytes MustParseBytes ParseReader", func(e *models.Env, c *interp.Call) *flow.Value {
		queries, loaded := loadedQueries(e, c), e.NewMap()
		for _, name := range slices.Sorted(maps.Keys(queries.texts)) {
			e.Put(loaded, flow.Text(name), e.NewObject(name, flow.With(flow.Zero, "Query", queries.texts[name])))
		}
		return models.WithoutError(c, loaded)
	})
	t.Add(dotsql, "Load LoadFromFile LoadFromString", func(e *models.Env, c *interp.Call) *flow.Value {
		return models.WithoutError(c, flow.Modelled(loadedQueries(e, c)))
	})
	t.Add(dotsql+".DotSql", "WithData", models.Returns(0))
	t.Add(dotsql+".DotSql", "Raw", func(e *models.Env, c *interp.Call) *flow.Value {
		return models.WithoutError(c, dotQuery(e, c.Arg(0), c.Last()))
	})
	t.AddAs(models.Sink, dotsql+".DotSql", "Prepare PrepareContext", func(e *models.Env, c *interp.Call) *flow.Value {
		return drivers.Prepare(e, c, statement.Request{Site: c.Site, Text: dotQuery(e, c.Arg(0), c.Last())}, flow.Zero)
	})
	t.AddAs(models.Sink, dotsql+".DotSql", "Exec ExecContext Query QueryContext QueryRow QueryRowContext", func(e *models.Env, c *interp.Call) *flow.Value {
		n := len(c.Args)
		run := e.Execute(statement.Request{Site: c.Site, Conn: c.Arg(n - 3).Unboxed(), Text: dotQuery(e, c.Arg(0), c.Arg(n-2)), Args: c.Last()})
		if strings.HasPrefix(c.Method, "QueryRow") {
			return models.WithoutError(c, drivers.NewResult(run))
		}
		return models.WithError(c, drivers.Failure(run), drivers.NewResult(run))
	})
}

func dotQuery(e *models.Env, file, name *flow.Value) *flow.Value {
	queries, holder := models.ModelOf[*namedQueries](e, file)
	if holder == nil {
		queries = projectQueries(e)
	}
	return models.LazyText(func(r *flow.Renderer) string {
		found := queries.texts[r.Text(name)]
		if found == nil {
			return r.Hole(name)
		}
		return templateAction.ReplaceAllLiteralString(found.Name, r.Hole(flow.Unknown()))
	}, name)
}

// TaggedQuery returns the statement that goyesql stores by reflection in a field, or nil.
func TaggedQuery(e *models.Env, of *program.Type, name string) *flow.Value {
	if len(e.Reader.Schema.Catalog.Queries) == 0 {
		return nil
	}
	for _, f := range of.Base().Fields() {
		if f.Name != name || f.Tag == "" {
			continue
		}
		query, _, _ := strings.Cut(reflect.StructTag(f.Tag).Get("query"), ",")
		switch {
		case query == "" || query == "-":
		case drivers.HasSuffix(f.Type.Base().Name, drivers.StatementTypes):
			return flow.Modelled(&drivers.Prepared{Text: projectQueries(e).text(query)})
		case f.Type.Kind == ir.String && holdsStatements(of.Base(), projectQueries(e)):
			return projectQueries(e).texts[query]
		}
	}
	return nil
}

// holdsStatements tells a struct of statements from one that is bound to a URL's query by the same tag.
func holdsStatements(t *program.Type, queries *namedQueries) bool {
	named := 0
	for _, f := range t.Fields() {
		if queries.texts[reflect.StructTag(f.Tag).Get("query")] != nil {
			named++
		}
	}
	return 2*named > len(t.Fields())
}
