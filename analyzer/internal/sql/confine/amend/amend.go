// Package amend writes an owner predicate into a statement's text, in the statement's own style.
package amend

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// Correction is a statement with an owner predicate added.
type Correction struct {
	SQL string
	// Owner is what is tested.
	Owner
	// Param is the new placeholder.
	Param syntax.Param
	// ArgIndex is where the new value goes among the call's bound values, from 0.
	ArgIndex int
	// Edits turn the statement's Text into SQL. They are in order.
	Edits []Edit
}

// Edit inserts text at a byte offset.
type Edit struct {
	Offset int
	Text   string
}

// Target is the table reference that is to get the predicate.
type Target struct {
	Table *ownership.Table
	Alias string
	Owner Owner
	// Upserts says that it is the arm of an INSERT that overwrites a row, and Alone that the statement has no other.
	Reads, Upserts, Alone bool
}

// Candidates iterates over a correction for each place that names the target's table.
func Candidates(stmt *syntax.Statement, target Target) iter.Seq[Correction] {
	text := newText(stmt)
	return func(yield func(Correction) bool) {
		for i, token := range text.tokens {
			if unquote(token) != bareName(target.Table) || text.at(i+1).Is(".") {
				continue
			}
			place, ok := text.conditionFor(i, target)
			if !ok {
				continue
			}
			qualifier := ""
			if target.Alias != "" {
				qualifier = text.spell(target.Alias) + "."
			} else if place.shared || !target.Alone {
				qualifier = token.Text + "."
			}
			if !yield(text.correct(place, qualifier, target.Owner)) {
				return
			}
		}
	}
}

// HasBarePlaceholders reports whether the statement's placeholders have neither names nor numbers.
func HasBarePlaceholders(stmt *syntax.Statement) bool {
	_, bare := newText(stmt).style()
	return bare > 0
}

func bareName(t *ownership.Table) string { return t.Name[strings.LastIndexByte(t.Name, '.')+1:] }

func (t sqlText) correct(place condition, qualifier string, owner Owner) Correction {
	c, predicate := Correction{Owner: owner}, qualifier
	for _, link := range owner.Via {
		table := link.Table
		parent := strings.TrimSuffix(table.Name, bareName(table)) + t.spell(bareName(table))
		predicate += fmt.Sprintf("%s IN (SELECT %s FROM %s WHERE ", t.spell(link.Column), t.spell(link.Key), parent)
	}
	end := t.at(place.end - 1).End()
	var placeholder string
	placeholder, c.Param, c.ArgIndex = t.placeholder(c.Column, end)
	predicate += t.spell(c.Column) + " = " + placeholder + strings.Repeat(")", len(owner.Via))

	lower := strings.ToLower(t.at(0).Text) == t.at(0).Text
	cased := strings.NewReplacer()
	if lower {
		cased = strings.NewReplacer(" IN (SELECT ", " in (select ", " FROM ", " from ", " WHERE ", " where ", " AND ", " and ")
	}
	switch {
	case place.start == place.end:
		c.Edits = []Edit{{end, cased.Replace(" WHERE " + predicate)}}
	case t.hasLooseOperator(place):
		c.Edits = []Edit{{t.at(place.start).Offset, "("}, {end, cased.Replace(") AND " + predicate)}}
	default:
		c.Edits = []Edit{{end, cased.Replace(" AND " + predicate)}}
	}
	c.SQL = t.stmt.Text
	for _, e := range slices.Backward(c.Edits) {
		c.SQL = c.SQL[:e.Offset] + e.Text + c.SQL[e.Offset:]
	}
	return c
}

// style returns the sigil of the first placeholder that has a name or number, and counts the bare ones.
func (t sqlText) style() (sigil string, bare int) {
	for i, token := range t.tokens {
		next := t.at(i + 1)
		joined := next.Offset == token.End() && (next.Kind == syntax.NumberToken || next.Kind == syntax.WordToken)
		switch {
		case token.Is("$", "?", "@", ":") && joined && (next.Kind == syntax.NumberToken || t.hasParam(next.Text)):
			if !token.Is(":") || next.Kind == syntax.WordToken || t.stmt.Dialect != syntax.Postgres {
				sigil = cmp.Or(sigil, token.Text)
			}
		case token.Is("sqlc") && next.Is("."):
			sigil = cmp.Or(sigil, "sqlc")
		case token.Is("?"):
			bare++
		}
	}
	if sigil != "" {
		// Beside other placeholders, ? is an operator.
		bare = 0
	}
	return sigil, bare
}

func (t sqlText) hasParam(name string) bool {
	return slices.ContainsFunc(t.stmt.Params, func(p syntax.Param) bool { return p.Name == name })
}

// placeholder writes a new placeholder for the given offset.
func (t sqlText) placeholder(column string, offset int) (text string, param syntax.Param, argIndex int) {
	params := t.stmt.Params
	sigil, bare := t.style()
	if len(params) == 0 && t.stmt.Dialect == syntax.Postgres {
		return "$1", syntax.Param{Position: 1}, 0
	}
	if bare > 0 || len(params) == 0 {
		for _, token := range t.tokens {
			if token.Is("?") && token.Offset < offset {
				argIndex++
			}
		}
		if len(params) > 0 {
			argIndex += params[0].Position - 1
		}
		return "?", syntax.Param{Position: argIndex + 1}, argIndex
	}
	if params[0].Name == "" {
		last := slices.MaxFunc(params, func(a, b syntax.Param) int { return a.Position - b.Position }).Position
		return fmt.Sprint(sigil, last+1), syntax.Param{Position: last + 1}, last
	}
	name := column
	for t.hasParam(name) {
		name = "caller_" + name
	}
	if text = sigil + name; sigil == "sqlc" {
		text = "sqlc.arg(" + name + ")"
	}
	return text, syntax.Param{Name: name}, len(params)
}
