package routine

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// maxExpansions bounds the statements that one routine's EXECUTEs may yield.
const maxExpansions = 4096

// textVariables holds the strings that PL/pgSQL variables can take. Row security is often set up by
// EXECUTE format(...) in a loop over a list of tables, and this is enough to follow that.
type textVariables map[string][]string

// expand returns the strings that e can be, with syntax.Hole for what is unknown. The lists of variables
// advance together, which is right for values that derive from one loop.
func (v textVariables) expand(e syntax.Expr) []string {
	switch e := e.(type) {
	case *syntax.Literal:
		return []string{e.Value}
	case *syntax.Cast:
		return v.expand(e.Expr)
	case *syntax.Column:
		if values := v[e.Name]; e.Table == "" && len(values) > 0 {
			return values
		}
	case *syntax.Array:
		var values []string
		for _, item := range e.Items {
			if values = append(values, v.expand(item)...); len(values) > maxExpansions {
				return []string{syntax.Hole}
			}
		}
		return values
	case *syntax.Op:
		if e.Name == syntax.OpConcat {
			return v.combine(e.Args, concatenate)
		}
	case *syntax.Call:
		if apply := textFunctions[e.Name]; apply != nil && len(e.Args) > 0 {
			return v.combine(e.Args, apply)
		}
	}
	return []string{syntax.Hole}
}

func (v textVariables) combine(args []syntax.Expr, apply func([]string) string) []string {
	lists := make([][]string, len(args))
	for i, arg := range args {
		lists[i] = v.expand(arg)
	}
	count := 1
	for _, list := range lists {
		if len(list) == 0 || len(list) > 1 && count > 1 && len(list) != count {
			return []string{syntax.Hole}
		}
		count = max(count, len(list))
	}
	results, size := make([]string, count), 0
	for i := range results {
		texts := make([]string, len(lists))
		for k, list := range lists {
			texts[k] = list[min(i, len(list)-1)]
		}
		results[i] = apply(texts)
		if size += len(results[i]); size > syntax.MaxSize {
			return []string{syntax.Hole}
		}
	}
	return results
}

var textFunctions = map[string]func([]string) string{
	"format":        format,
	"concat":        concatenate,
	"unnest":        func(args []string) string { return args[0] },
	"quote_ident":   func(args []string) string { return syntax.Quote(args[0], `"`) },
	"quote_literal": func(args []string) string { return syntax.Quote(args[0], "'") },
}

func concatenate(args []string) string { return strings.Join(args, "") }

var formatVerb = regexp.MustCompile(`%(\d+\$)?[sIL%]`)

// format is PostgreSQL's function of that name.
func format(args []string) string {
	next, size := 1, 0
	return formatVerb.ReplaceAllStringFunc(args[0], func(verb string) string {
		kind := verb[len(verb)-1]
		if kind == '%' {
			return "%"
		}
		if position, err := strconv.Atoi(strings.Trim(verb, "%$sIL")); err == nil {
			next = position
		}
		if next >= len(args) || size > syntax.MaxSize {
			return syntax.Hole
		}
		value := args[next]
		next, size = next+1, size+len(value)
		switch kind {
		case 'I':
			return syntax.Quote(value, `"`)
		case 'L':
			return syntax.Quote(value, "'")
		}
		return value
	})
}

// firstTarget is the first column of a query, with all the rows of a VALUES list as an array.
func firstTarget(statement *syntax.Statement) syntax.Expr {
	if statement == nil {
		return nil
	}
	switch q, ok := statement.Body.(*syntax.Select); {
	case ok && len(q.Values) > 0:
		column := &syntax.Array{}
		for _, row := range q.Values {
			column.Items = append(column.Items, row[0])
		}
		return column
	case ok && len(q.Targets) > 0 && len(q.From) == 0:
		return q.Targets[0].Expr
	}
	return nil
}
