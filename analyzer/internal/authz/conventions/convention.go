// Package conventions holds all that tenantvet takes the names in a program to mean. A name is the
// last resort, after the program's structure, and is matched by whole words.
package conventions

import (
	"strings"
	"sync"

	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
)

// Strength says how far a name can be relied on.
type Strength uint8

// The strengths, weakest first.
const (
	// None means that the name does not follow the convention.
	None Strength = iota
	// Guess can raise a question, and can neither prove nor accuse.
	Guess
	// Fact is an unambiguous convention.
	Fact
)

// Convention is one meaning that names can have. Each field lists terms, parted by spaces.
//
// A term is one or more whole words of a name, in the singular or plural, in lower case and with
// nothing between them: superuser matches is_superuser and SuperUsers, and not superusership. ^x must
// start the name, x$ must end it, and ^x$ is all of it. {a,b}{c,d} stands for ac, ad, bc and bd.
type Convention struct {
	Facts, Guesses string
	// Except lists the terms that take a name out of the convention.
	Except string

	expand sync.Once
	terms  map[string]Strength
	// answers remembers Of, since a program asks about the same few names many times.
	answers sync.Map
}

// Of returns the strength with which a name follows the convention.
func (c *Convention) Of(name string) Strength {
	if answer, ok := c.answers.Load(name); ok {
		return answer.(Strength)
	}
	answer := c.match(naming.Words(name))
	c.answers.Store(name, answer)
	return answer
}

// Matches reports whether a name follows the convention, if only by a guess.
func (c *Convention) Matches(name string) bool { return c.Of(name) != None }

// Lists reports whether a word is itself a term that may stand anywhere in a name.
func (c *Convention) Lists(word string) bool { return c.table()[word] != None }

// maxWords bounds the words of one term, so that a long text costs no more than its length.
const maxWords = 5

func (c *Convention) match(words []string) Strength {
	best, terms := None, c.table()
	for from := range words {
		for to := from + 1; to <= min(len(words), from+maxWords); to++ {
			for _, term := range spellings(words, from, to) {
				strength, listed := terms[term]
				if listed && strength == None {
					return None
				}
				best = max(best, strength)
			}
		}
	}
	return best
}

// spellings returns the terms that match a run of a name's words.
func spellings(words []string, from, to int) []string {
	start := strings.Join(words[from:to-1], "")
	terms := []string{start + words[to-1], start + naming.Singular(words[to-1])}
	if from == 0 {
		terms = append(terms, "^"+terms[0], "^"+terms[1])
	}
	if to == len(words) {
		for _, term := range terms {
			terms = append(terms, term+"$")
		}
	}
	return terms
}

func (c *Convention) table() map[string]Strength {
	c.expand.Do(func() {
		c.terms = map[string]Strength{}
		add := func(list string, strength Strength) {
			for pattern := range strings.FieldsSeq(list) {
				for _, term := range expanded(pattern) {
					c.terms[term] = strength
				}
			}
		}
		add(c.Guesses, Guess)
		add(c.Facts, Fact)
		add(c.Except, None)
	})
	return c.terms
}

// expanded multiplies out the braces of a pattern.
func expanded(pattern string) (terms []string) {
	before, rest, found := strings.Cut(pattern, "{")
	if !found {
		return []string{pattern}
	}
	choices, after, _ := strings.Cut(rest, "}")
	for choice := range strings.SplitSeq(choices, ",") {
		terms = append(terms, expanded(before+choice+after)...)
	}
	return terms
}
