package named

import (
	"io/fs"
	"regexp"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/drivers"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

const zdb = "zgo.at/zdb"

func addZDB(t models.Table) {
	for _, owner := range []string{zdb, zdb + ".DB"} {
		t.AddAs(models.Sink, owner, "Get Select Exec NumRows InsertID Query", func(e *models.Env, c *interp.Call) *flow.Value {
			values := e.Current(c.Last())
			return drivers.RunText(e, c, zdbText(e, c.Arg(len(c.Args)-2), values), values)
		})
		t.Add(owner, "TX", func(e *models.Env, c *interp.Call) *flow.Value {
			return e.Transact(c.Site, flow.Zero, func(*flow.Value) *flow.Value { return e.Apply(c.Site, c.Last(), c.Arg(len(c.Args)-2)) })
		})
	}
	t.Add(zdb, "ErrNoRows", models.IsNoRows)
}

var (
	zdbConditional = regexp.MustCompile(`(?s)\{\{:(\w+)(!?)\s(.*?)\}\}`)
	zdbParameter   = regexp.MustCompile(`::\w+|:\w+`)
)

// zdbText returns a statement with its file loaded, its conditional parts decided, and the parameters
// that are SQL written in.
func zdbText(e *models.Env, query, values *flow.Value) *flow.Value {
	if name, loads := strings.CutPrefix(e.TextOr(query, ""), "load:"); loads {
		query = zdbFile(e, name)
	}
	named := func(name string) *flow.Value {
		for _, arg := range e.AllElements(values) {
			if v := statement.NamedValue(e.State, arg, name); v != nil {
				return v
			}
		}
		return flow.Unknown()
	}
	text := query
	if rest := e.TextOr(query, ""); zdbConditional.MatchString(rest) {
		text = flow.Zero
		for at := zdbConditional.FindStringSubmatchIndex(rest); at != nil; at = zdbConditional.FindStringSubmatchIndex(rest) {
			condition := e.Filled(e.Unboxed(named(rest[at[2]:at[3]])))
			if at[5] > at[4] {
				condition = flow.Negate(condition)
			}
			text = flow.Joined(flow.Joined(text, flow.Text(rest[:at[0]])), e.Select(condition, flow.Text(rest[at[6]:at[7]]), flow.Zero))
			rest = rest[at[1]:]
		}
		text = flow.Joined(text, flow.Text(rest))
	}
	return models.LazyText(func(r *flow.Renderer) string {
		return zdbParameter.ReplaceAllStringFunc(r.Text(text), func(mark string) string {
			if v := r.Resolve(named(mark[1:])); v.Kind == flow.Boxed && v.Type.Is(zdb+".SQL") {
				return r.Text(v)
			}
			return mark
		})
	}, text, values)
}

// zdbFile returns the statement of that name in a folder named query.
func zdbFile(e *models.Env, name string) *flow.Value {
	name = strings.TrimSuffix(name, ".sql")
	for _, folder := range []string{"", "*/", "*/*/"} {
		for _, suffix := range []string{".sql", "-postgres*.sql", "-sqlite*.sql"} {
			if found, _ := fs.Glob(e.Files, folder+"query/"+name+suffix); len(found) > 0 {
				return e.FileText(found[0])
			}
		}
	}
	return flow.Unknown()
}
