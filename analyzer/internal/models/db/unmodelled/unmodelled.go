// Package unmodelled handles the calls of the database that have no model.
package unmodelled

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/builder"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/drivers"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/entity"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/xorm"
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
)

// MayRun reports whether a call that has no model may run a statement.
func MayRun(c *interp.Call) bool {
	if xorm.ThroughInterface(c) != nil {
		return runningName.MatchString(c.Method)
	}
	if constantStatement(c) != "" {
		return true
	}
	if !runningName.MatchString(c.Method) || c.Func != nil || c.Recv != nil && c.Recv.Base().Decl != nil {
		return false
	}
	if !slices.ContainsFunc(c.Result.Members(), func(t *program.Type) bool { return t.IsError() || drivers.IsResult(t) }) {
		return false
	}
	if sqlLibrary.MatchString(c.Name) {
		return !bystander.MatchString(c.Name)
	}
	return textArgument(c) >= 0
}

// takesStatement matches the calls of any library that may run the SQL which they are given.
var takesStatement = naming.New(`^(Must)?(Exec|Query|Prep|Select|Run|Fetch)`)

// constantStatement returns the statement that such a call is given as a constant, if any.
func constantStatement(c *interp.Call) string {
	if c.Func != nil || c.Instr == nil || c.Recv != nil && c.Recv.Base().Decl != nil || !takesStatement.MatchString(c.Method) || sqlLibrary.MatchString(c.Name) {
		return ""
	}
	for _, operand := range c.Instr.Args {
		if operand < 0 && isStatement(c.Frame.Func.Consts[^operand].Text) {
			return c.Frame.Func.Consts[^operand].Text
		}
	}
	return ""
}

// textArgument returns the index of the text that comes just before a call's variadic values, or -1.
func textArgument(c *interp.Call) int {
	last := len(c.Args) - 1
	if last < 1 || !c.Variadic() || !models.IsAny(c.ArgType(last).Elem) {
		return -1
	}
	if t := c.ArgType(last - 1); t.Kind == ir.String || models.IsAny(t) && strings.HasPrefix(c.Name, entity.GoPGPath) {
		return last - 1
	}
	return -1
}

// Call runs a call of the database that has no model. It returns nil unless it knows the result.
func Call(e *models.Env, c *interp.Call) *flow.Value {
	if call := xorm.ThroughInterface(c); call != nil {
		return e.Model(call)
	}
	if !MayRun(c) {
		return nil
	}
	known, at := sqlLibrary.MatchString(c.Name), textArgument(c)
	if known && at >= 0 && strings.HasPrefix(c.Name, entity.GoPGPath+"/orm.Query.") {
		// The text may refer to the query's model.
		at = -1
	}
	switch {
	case at >= 0 && models.IsAny(c.ArgType(at)):
		// go-pg fills in placeholders as its builder does.
		return drivers.RunText(e, c, builder.Fragment(e, c.Arg(at), c.Last()), nil)
	case at >= 0 && (known || isSQL(e, c.Arg(at))):
		return drivers.RunText(e, c, c.Arg(at), c.Last())
	case known, slices.ContainsFunc(syntax.Tokens(constantStatement(c), ""), func(t syntax.Token) bool { return e.Reader.Schema.Table(t.Text) != nil }):
		e.Execute(statement.Request{Site: c.Site, Text: flow.Unknown()})
	}
	return nil
}

// isSQL reports whether text is a query or a write, and not a command of some other store.
func isSQL(e *models.Env, text *flow.Value) bool {
	r := flow.Renderer{State: e.State}
	return isStatement(r.Text(text))
}

func isStatement(text string) bool {
	return syntax.LooksLikeSQL(text) && slices.ContainsFunc(syntax.Tokens(text, ""), func(t syntax.Token) bool { return t.Is("from", "into", "where") })
}
