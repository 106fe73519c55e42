package drivers

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
)

// rebinders has, for a function that has been looked at, the text that it rebinds or -1.
type rebinders struct{ parameter map[*program.Func]int }

// Rebound stands in for a function of the program's that numbers the placeholders of a statement.
// The reader understands each style, so the text stays as it is. It returns nil for any other call.
func Rebound(e *models.Env, c *interp.Call) *flow.Value {
	fn := c.Func
	if len(fn.Results) != 1 || fn.Package.Type(fn.Results[0]).Kind != ir.String {
		return nil
	}
	fn.RecordBody()
	state := models.StateOf[rebinders](&e.Memos)
	at, known := state.parameter[fn]
	if !known {
		if at = reboundParameter(fn); state.parameter == nil {
			state.parameter = map[*program.Func]int{}
		}
		state.parameter[fn] = at
	}
	if at < 0 {
		return nil
	}
	return c.Arg(at)
}

// clause tells a piece of a statement from a message about one.
var clause = regexp.MustCompile(`(?i)\b(select|from|where|and|or|join|on|union|with|set|values|into|returning)\b`)

// reboundParameter returns the index of the text in which a function looks for question marks, if it
// also spells a numbered placeholder and no SQL of its own. Otherwise it returns -1.
func reboundParameter(fn *program.Func) int {
	numbers := false
	for _, k := range fn.Consts {
		switch {
		case k.Kind == ir.IntConst:
			numbers = numbers || k.Int == '$'
		case slices.Contains([]string{"$", "$%d", "$%v", "$%s", "@p", "@p%d"}, k.Text):
			numbers = true
		case k.Kind == ir.StringConst && strings.Contains(k.Text, " ") && clause.MatchString(k.Text):
			return -1
		}
	}
	var texts []int
	for i, param := range fn.Params {
		if t := fn.Package.Type(param.Type); t.Kind == ir.String && t.Name == "string" {
			texts = append(texts, i)
		}
	}
	if !numbers || len(texts) == 0 {
		return -1
	}
	isMark := func(o ir.Operand) bool { return o < 0 && (fn.Consts[^o].Int == '?' || fn.Consts[^o].Text == "?") }
	for in := range fn.Instrs {
		searches := in.Name == "==" || in.Name == "!=" || strings.HasPrefix(in.Name, "strings.") && !strings.HasPrefix(in.Name, "strings.Builder") && in.Name != "strings.Repeat"
		if searches && slices.ContainsFunc(in.Args, isMark) {
			return statementParameter(fn, texts)
		}
	}
	return -1
}

// statementParameter picks the only one of a function's texts, or the one that is named like a statement.
func statementParameter(fn *program.Func, texts []int) int {
	for _, i := range texts {
		if len(texts) == 1 || slices.Contains([]string{"q", "query", "sql", "stmt", "statement"}, fn.Params[i].Name) {
			return i
		}
	}
	return -1
}
