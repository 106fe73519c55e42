package models

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// A call of the database that has no model is still read if it is given SQL, and is otherwise
// counted as not read, so that a run never looks complete when it is not.

var (
	sqlLibrary = naming.New(`^(gorm\.io/(gorm|gen)|xorm\.io/xorm|zgo\.at/zdb|gopkg\.in/(gorp|reform|pg)\.v\d+|upper\.io/db\.v\d+|github\.com/(` +
		`jinzhu/gorm|go-xorm/xorm|uptrace/bun|go-gorp/gorp|go-pg/pg|doug-martin/goqu|upper/db|(gocraft|mailru)/dbr|go-jet/jet|` +
		`(volatiletech|aarondl)/sqlboiler|stephenafamo/bob|gobuffalo/pop|go-rel/rel|pocketbase/dbx|go-ozzo/ozzo-dbx|vingarcia/ksql|` +
		`(astaxie/beego|beego/beego/client)/orm|gogf/gf/database/gdb|zeromicro/go-zero/core/stores/sql[xc]))[./]`)
	// runningName matches the names that such libraries give to the calls that run a statement.
	runningName = naming.New(`^(Must|Raw)?(Exec|Query|Select|Get|Find|First|Last$|Take|One|All|Load|Read|Reload|Scan|Bind|Count|Sum|Exist|Pluck|Iterate|Rows?$|` +
		`Column$|Return|Insert|Create$|Save|Update|Upsert|Replace|Delete|Destroy|Truncate|NumRows|ValidateAnd)`)
	// bystander matches the types and packages of those libraries whose calls run no query of the program's.
	bystander = naming.New(`(?i)(rows?|scanner|iterator|cursor|scope|statement|field|schema|migrator|dialect(or)?|callback|processor|tablemap|` +
		`(table|index|column)query|bulkinsert)\.\w+$|/(migrate|schemas?|types|logger|dialects?|drivers?|clause|exp|qm)[./]`)
	wantsOneRow = naming.New(`^Get|^Scan(Struct|Val)($|[^s])|One|Row($|[^s])`)
)

// runsUnmodelled reports whether a call that has no model may run a statement.
func runsUnmodelled(c *interp.Call) bool {
	if !runningName.MatchString(c.Method) || c.Func != nil || c.Recv != nil && c.Recv.Base().Decl != nil {
		return false
	}
	if !slices.ContainsFunc(c.Result.Members(), func(t *program.Type) bool { return t.IsError() || IsResult(t) }) {
		return false
	}
	if sqlLibrary.MatchString(c.Name) {
		return !bystander.MatchString(c.Name)
	}
	return textArgument(c) >= 0
}

// textArgument returns the index of the text that comes just before a call's variadic values, or -1.
func textArgument(c *interp.Call) int {
	last := len(c.Args) - 1
	if last < 1 || !c.Variadic() || !isAny(c.ArgType(last).Elem) {
		return -1
	}
	if t := c.ArgType(last - 1); t.Kind == ir.String || isAny(t) && strings.HasPrefix(c.Name, goPG) {
		return last - 1
	}
	return -1
}

func isAny(t *program.Type) bool { return t.Kind == ir.Interface && len(t.Methods) == 0 }

// unmodelled runs a call of the database that has no model. It returns nil unless it knows the result.
func (e *Env) unmodelled(c *interp.Call) *flow.Value {
	if !runsUnmodelled(c) {
		return nil
	}
	known, at := sqlLibrary.MatchString(c.Name), textArgument(c)
	if known && at >= 0 && strings.HasPrefix(c.Name, goPG+"/orm.Query.") {
		// The text may refer to the query's model.
		at = -1
	}
	switch {
	case at >= 0 && isAny(c.ArgType(at)):
		// go-pg fills in placeholders as its builder does.
		return e.runText(c, e.fragment(c.Arg(at), c.Last()), nil)
	case at >= 0 && (known || e.isSQL(c.Arg(at))):
		return e.runText(c, c.Arg(at), c.Last())
	case known:
		e.execute(statement.Request{Site: c.Site, Text: flow.Unknown()})
	}
	return nil
}

// isSQL reports whether text is a query or a write, and not a command of some other store.
func (e *Env) isSQL(text *flow.Value) bool {
	r := flow.Renderer{State: e.State}
	start := r.Text(text)
	return syntax.LooksLikeSQL(start) && slices.ContainsFunc(syntax.Tokens(start, ""), func(t syntax.Token) bool { return t.Is("from", "into", "where") })
}

// runText runs the statement of a call that ends in text and its values. An interface just before
// those is where the rows go.
func (e *Env) runText(c *interp.Call, text, values *flow.Value) *flow.Value {
	run := e.execute(statement.Request{Site: c.Site, Conn: e.receiverConnection(c), Text: text, Args: values})
	if at := len(c.Args) - 3; at >= 0 && isAny(c.ArgType(at)) {
		return e.outcome(c, run, e.scanInto(run, c.Arg(at), wantsOneRow.MatchString(c.Method)))
	}
	if wantsOneRow.MatchString(c.Method) && !slices.ContainsFunc(c.Result.Members(), IsResult) {
		return e.outcome(c, run, e.rowError(run))
	}
	return e.outcome(c, run, failure(run))
}

// outcome returns what each result of a call holds of a statement, going by its type.
func (e *Env) outcome(c *interp.Call, run *statement.Execution, err *flow.Value) *flow.Value {
	reads := len(run.Variants) > 0 && len(run.Variants[0].Verdict().Outputs) == 1
	return interp.Each(c.Result, func(_ int, t *program.Type) *flow.Value {
		switch name := program.ShortName(t.Base().Name); {
		case t.IsError():
			return err
		case t.Base().Decl == nil && (name == "Result" || name == "Rows" || name == "Row") || IsResult(t):
			return newResult(run)
		case (t.Kind == ir.Int || t.Kind == ir.Bool) && !reads:
			return rowCount(run)
		}
		return run.By(e.rowsValue(run, t), flow.Zero, flow.Zero)
	})
}
