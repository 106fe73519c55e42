package models

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
)

// Match is how far routers have matched the request's path, which decides the parameters that it has.
type Match struct {
	// Pattern is what the innermost router has matched, and Outer what those around it have.
	Pattern, Outer string
	// Complete says that there are no parameters but those that the two name.
	Complete bool
}

// parameterInPattern matches {name}, {name:regexp}, {name...}, :name, :name? and *name.
var parameterInPattern = regexp.MustCompile(`([{:*<])\s*([\w-]+)([^/]?)`)

// Has says whether a path parameter has a value.
func (m Match) Has(name string) flow.Truth {
	if name == "" || !isLetter(name[0]) {
		// Routers have names of their own for a wildcard, such as "*" and "0".
		return flow.Maybe
	}
	for _, p := range parameterInPattern.FindAllStringSubmatch(strings.TrimSuffix(m.Pattern, Unsure), -1) {
		// Any other form can match nothing at all.
		if p[2] == name && (p[1] == "{" && p[3] == "}" || p[1] == ":" && p[3] == "") {
			return flow.Yes
		}
	}
	all := m.Outer + "/" + m.Pattern
	for _, p := range parameterInPattern.FindAllStringSubmatch(all, -1) {
		// Some routers end a name at a hyphen, and fiber ignores its case.
		if strings.HasPrefix(p[2], name+"-") || p[2] == name || p[1] == ":" && strings.EqualFold(p[2], name) {
			return flow.Maybe
		}
	}
	if !m.Complete || strings.Contains(all, Unsure) || strings.Contains(all, "-:"+name) {
		return flow.Maybe
	}
	return flow.No
}

// Names reports whether a pattern that has been matched is known to have the parameter.
func (m Match) Names(name string) bool {
	return slices.ContainsFunc(parameterInPattern.FindAllStringSubmatch(m.Outer+"/"+m.Pattern, -1), func(p []string) bool { return p[2] == name })
}

func isLetter(c byte) bool { return c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z' }

// AsMatched returns a value that was read from the path's parameters, as the present match leaves it.
func (e *Env) AsMatched(v *flow.Value) *flow.Value {
	if e.Request == nil || v.Parent() != e.Request.Path {
		return v
	}
	switch e.Request.Match.Has(v.Name) {
	case flow.No:
		return flow.Zero
	case flow.Yes:
		e.AssumeIfPossible(v, true)
	default:
		if !slices.Contains(e.Request.Unmatched, v) {
			e.Request.Unmatched = append(e.Request.Unmatched, v)
		}
	}
	return v
}

// AssumeIfPossible takes a condition to have an outcome, unless no path would be left.
func (e *Env) AssumeIfPossible(condition *flow.Value, holds bool) {
	if before := e.At; !e.Assume(condition, holds) {
		e.At = before
	}
}
