package syntax

import (
	"regexp"
	"strconv"
	"strings"
)

// maxExpansions bounds the statements that one routine's EXECUTEs may yield.
const maxExpansions = 4096

// textVariables holds the strings that PL/pgSQL variables can take. Row security is often set up by
// EXECUTE format(...) in a loop over a list of tables, and this is enough to follow that.
type textVariables map[string][]string

func (v textVariables) set(variable Token, value Expr) { v[lower(variable.Text)] = v.expand(value) }

// expand returns the strings that e can be, with Hole for what is unknown. The lists of variables
// advance together, which is right for values that derive from one loop.
func (v textVariables) expand(e Expr) []string {
	switch e := e.(type) {
	case *Literal:
		return []string{e.Value}
	case *Cast:
		return v.expand(e.Expr)
	case *Column:
		if values := v[e.Name]; e.Table == "" && len(values) > 0 {
			return values
		}
	case *Array:
		var values []string
		for _, item := range e.Items {
			if values = append(values, v.expand(item)...); len(values) > maxExpansions {
				return []string{Hole}
			}
		}
		return values
	case *Op:
		if e.Name == OpConcat {
			return v.combine(e.Args, concatenate)
		}
	case *Call:
		if apply := textFunctions[e.Name]; apply != nil && len(e.Args) > 0 {
			return v.combine(e.Args, apply)
		}
	}
	return []string{Hole}
}

func (v textVariables) combine(args []Expr, apply func([]string) string) []string {
	lists := each(args, v.expand)
	count := 1
	for _, list := range lists {
		if len(list) == 0 || len(list) > 1 && count > 1 && len(list) != count {
			return []string{Hole}
		}
		count = max(count, len(list))
	}
	results, size := make([]string, count), 0
	for i := range results {
		results[i] = apply(each(lists, func(list []string) string { return list[min(i, len(list)-1)] }))
		if size += len(results[i]); size > MaxSize {
			return []string{Hole}
		}
	}
	return results
}

var textFunctions = map[string]func([]string) string{
	"format":        format,
	"concat":        concatenate,
	"unnest":        func(args []string) string { return args[0] },
	"quote_ident":   func(args []string) string { return quote(args[0], `"`) },
	"quote_literal": func(args []string) string { return quote(args[0], "'") },
}

func concatenate(args []string) string { return strings.Join(args, "") }

func quote(s, mark string) string { return mark + strings.ReplaceAll(s, mark, mark+mark) + mark }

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
		if next >= len(args) || size > MaxSize {
			return Hole
		}
		value := args[next]
		next, size = next+1, size+len(value)
		switch kind {
		case 'I':
			return quote(value, `"`)
		case 'L':
			return quote(value, "'")
		}
		return value
	})
}
