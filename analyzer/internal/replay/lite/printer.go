package lite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// Program is the SQLite form of one statement. Its parameters are ?N, for Bind.
type Program struct {
	// Steps run in order. The statement's result is that of the one step that returns rows.
	Steps []string
	// Notes says where the steps differ from the statement.
	Notes []string
	// Translated is false for a statement that runs as it was written.
	Translated bool
}

// AsWritten returns a SQLite statement unchanged but for its placeholders.
func AsWritten(stmt *syntax.Statement) *Program {
	return &Program{Steps: []string{stmt.Numbered()}}
}

// Translate writes a statement of any dialect as SQLite, or says why it cannot.
func Translate(stmt *syntax.Statement, s *ownership.Schema) (*Program, error) {
	p := newPrinter(s, stmt.Dialect, stmt.Body)
	steps := p.statement(stmt.Body)
	return &Program{Steps: steps, Notes: p.notes, Translated: true}, p.err
}

// printer holds the state of one translation. It keeps the first error and goes on.
type printer struct {
	schema  *ownership.Schema
	dialect syntax.Dialect
	// kinds and keys describe the columns of the statement's tables by name alone.
	kinds map[string]Kind
	keys  map[string]bool
	// replaced gives the text of columns that SQLite knows by another expression.
	replaced map[syntax.Name]string
	// staged maps the name of a CTE to the table that holds its rows.
	staged map[string]string
	// before and after are the steps around the main one.
	before, after []string
	// gaps lists what has been given a stand-in and not yet accounted for.
	gaps []string
	// unreliable maps a result column to the stand-in that it is made from. deciding is set inside a condition.
	unreliable map[string]string
	deciding   bool
	notes      []string
	steps      int
	err        error
}

func newPrinter(s *ownership.Schema, dialect syntax.Dialect, root syntax.Node) *printer {
	p := &printer{
		schema: s, dialect: dialect, kinds: map[string]Kind{}, keys: map[string]bool{},
		replaced: map[syntax.Name]string{}, staged: map[string]string{}, unreliable: map[string]string{},
	}
	p.learnTables(root)
	return p
}

func (p *printer) learnTables(root syntax.Node) {
	syntax.Walk(root, func(n syntax.Node) bool {
		if named, ok := n.(*syntax.Table); ok {
			p.learn(p.schema.Lookup(named.Schema, named.Name))
		}
		return true
	})
}

func (p *printer) learn(t *ownership.Table) {
	if t == nil {
		return
	}
	for _, column := range t.Columns {
		if role := t.Role(column); role == ownership.Owner || role == ownership.Parent || role == ownership.Key {
			p.keys[column] = true
		}
	}
	if t.Definition != nil {
		for _, column := range t.Definition.Columns {
			p.kinds[column.Name] = KindOf(column.Type)
		}
	}
}

func (p *printer) fail(format string, args ...any) string {
	if p.err == nil {
		p.err = fmt.Errorf(format, args...)
	}
	return "NULL"
}

// Some forms repeat their operands, which nesting multiplies.
const (
	maxSteps = 200_000
	maxText  = 1 << 20
)

func (p *printer) tooLarge() string { return p.fail("the statement is too large to translate") }

func (p *printer) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(p.notes, note) {
		p.notes = append(p.notes, note)
	}
}

// standIn is a value in place of something that SQLite lacks. It keeps the data that went in.
func (p *printer) standIn(what string, args []syntax.Expr) string {
	p.gaps = append(p.gaps, what)
	args = slices.DeleteFunc(slices.Clone(args), func(e syntax.Expr) bool {
		switch e.(type) {
		case *syntax.Literal, *syntax.Star, *syntax.Row, nil:
			return true
		}
		return false
	})
	if len(args) == 0 {
		return Quote(what)
	}
	return "coalesce(" + join(args, p.expr) + ", " + Quote(what) + ")"
}

// recordGaps accounts for the stand-ins that only make values.
func (p *printer) recordGaps() {
	for _, what := range p.gaps {
		p.note("%s is replaced by a stand-in value", what)
	}
	p.gaps = nil
}

// condition writes an expression that picks rows. A search or a test of dates that SQLite cannot make is
// taken to come out as wanted. Any other such test may be what keeps the caller out.
func (p *printer) condition(e syntax.Expr, wanted bool) string {
	if op, ok := e.(*syntax.Op); ok && isLogic(op) {
		return p.logic(op, func(arg syntax.Expr) string { return p.condition(arg, wanted != (op.Name == syntax.OpNot)) })
	}
	defer func(outer bool) { p.deciding = outer }(p.deciding)
	p.deciding = true
	known := len(p.gaps)
	text := p.expr(e)
	if len(p.gaps) == known {
		return text
	}
	other := slices.IndexFunc(p.gaps[known:], func(gap string) bool { return !isSearchOrDate(gap) })
	what := p.gaps[known+max(other, 0)]
	p.gaps = p.gaps[:known]
	if other >= 0 || p.mayConfine(e) {
		return p.fail("a condition depends on %s, which SQLite cannot evaluate and which may tell tenants apart", what)
	}
	p.note("a condition with %s is taken to hold; it names no key or owner", what)
	if wanted {
		return "TRUE"
	}
	return "FALSE"
}

var searchesAndDates = []string{
	"the operator @@", "MatchAgainst", "to_tsvector()", "setweight()", "ts_rank()", "ts_rank_cd()", "similarity()", "unaccent()",
	"age()", "date_bin()", "date_format()", "date_part()", "date_trunc()", "datediff()", "extract()", "from_unixtime()",
	"timestampdiff()", "to_date()", "to_timestamp()",
}

func isSearchOrDate(gap string) bool {
	gap = strings.TrimPrefix(gap, "pg_catalog.")
	return slices.Contains(searchesAndDates, gap) || strings.HasSuffix(gap, "_tsquery()") || strings.HasPrefix(gap, "the interval ")
}

// mayConfine is false only for a test of a row's own data.
func (p *printer) mayConfine(e syntax.Expr) bool {
	may := !usesColumn(e)
	syntax.Walk(e, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Column:
			may = may || p.keys[n.Name]
		case *syntax.Call:
			if strings.HasSuffix(n.Name, "_tsquery") {
				// However a search is configured, it only matches text.
				return false
			}
			may = may || IsSession(n) || p.isRoutine(n)
		case *syntax.Subquery:
			may = true
		}
		return !may
	})
	return may
}

// clause writes a keyword and its condition, or nothing if there is none.
func (p *printer) clause(keyword string, e syntax.Expr) string {
	if e == nil {
		return ""
	}
	return " " + keyword + " " + p.condition(e, true)
}
