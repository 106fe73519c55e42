// Package naming recognises conventions in the names of functions, fields and columns.
package naming

import (
	"regexp"
	"sync"
)

// Pattern is a regular expression that remembers its answers, since a program asks about the same few
// names many times. It is compiled when it is first used.
type Pattern struct {
	compiled func() *regexp.Regexp
	answers  sync.Map
}

// New returns the pattern for an expression.
func New(expression string) *Pattern {
	return &Pattern{compiled: sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })}
}

// MatchString reports whether the name matches.
func (p *Pattern) MatchString(name string) bool {
	if answer, ok := p.answers.Load(name); ok {
		return answer.(bool)
	}
	answer := p.compiled().MatchString(name)
	p.answers.Store(name, answer)
	return answer
}
