package amend

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// sqlText is a statement as tokens, for finding where its clauses are.
type sqlText struct {
	stmt   *syntax.Statement
	tokens []syntax.Token
}

func newText(stmt *syntax.Statement) sqlText {
	return sqlText{stmt, syntax.Tokens(stmt.Text, stmt.Dialect)}
}

// condition is a range of tokens after WHERE or ON. An empty one is where a WHERE would go.
type condition struct {
	start, end int
	// shared says that other sources are in scope, so that columns need their table's name.
	shared bool
}

var (
	clauseEnds = strings.Fields("group having window order limit offset fetch for lock returning union intersect except when")
	joinStarts = strings.Fields("join left right full inner cross natural where set ,")
	reserved   = strings.Fields("user group order table key index check references column select from where to default end")
)

func (t sqlText) at(i int) syntax.Token { return syntax.TokenAt(t.tokens, i) }

// keyword reports whether token i is one of the words, and no column, parameter or function of that name.
func (t sqlText) keyword(i int, words ...string) bool {
	isFunction := t.at(i).Is("left", "right") && t.at(i+1).Is("(")
	return t.at(i).Is(words...) && !t.at(i-1).Is(".", ":", "@", "$") && !t.at(i+1).Is("=", ".") && !isFunction
}

// find returns the first token from start that is one of the words outside any brackets, or else
// the end of the enclosing query.
func (t sqlText) find(start int, words ...string) int {
	depth := 0
	for i := start; i < len(t.tokens); i++ {
		switch {
		case t.at(i).Is("(", "[") || t.keyword(i, "case"):
			depth++
		case t.at(i).Is(")", "]") || depth > 0 && t.keyword(i, "end"):
			if depth--; depth < 0 {
				return i
			}
		case depth > 0:
		case t.keyword(i, words...), t.keyword(i, clauseEnds...), t.at(i).Is("on") && t.at(i+1).Is("conflict", "duplicate"):
			return i
		}
	}
	return len(t.tokens)
}

// conditionFor finds the condition that picks the rows of the table named by token i.
func (t sqlText) conditionFor(i int, target Target) (condition, bool) {
	first := i
	if t.at(i - 1).Is(".") {
		first -= 2
	}
	merged := t.at(first-1).Is("merge") || t.at(first-2).Is("merge")
	if merged || t.at(first-1).Is("join") && t.at(first-2).Is("left", "outer") {
		// In WHERE, the test would drop the rows that an outer join preserves.
		on := t.find(i+1, "on", "where")
		return condition{on + 1, t.find(on+1, joinStarts...), true}, t.at(on).Is("on")
	}
	if target.Upserts {
		for i < len(t.tokens) && (!t.at(i).Is("do") || !t.at(i+1).Is("update")) {
			i++
		}
		if i == len(t.tokens) {
			return condition{}, false
		}
	}
	where := t.find(i+1, "where")
	shared := target.Upserts || t.at(first-1).Is("join", ",") || t.find(i+1, "where", "join", "from", "using") < where ||
		target.Reads && t.find(i+1, "where", ",") < where
	if !t.at(where).Is("where") {
		return condition{where, where, shared}, true
	}
	return condition{where + 1, t.find(where + 1), shared}, true
}

// hasLooseOperator reports whether the condition has an operator that binds less tightly than AND.
func (t sqlText) hasLooseOperator(c condition) bool {
	loose := []string{"or", "xor"}
	if t.stmt.Dialect == syntax.MySQL {
		loose = append(loose, "|")
	}
	return t.find(c.start, loose...) < c.end
}

func unquote(token syntax.Token) string {
	if token.Kind != syntax.WordToken && token.Kind != syntax.NameToken {
		return ""
	}
	return token.Name()
}

// spell writes a name as the statement does, or else quoted only if it must be.
func (t sqlText) spell(name string) string {
	for i, token := range t.tokens {
		if unquote(token) == name && !t.at(i-1).Is(":", "@", "$") && (token.Kind == syntax.NameToken || !slices.Contains(reserved, name)) {
			return token.Text
		}
	}
	bare := syntax.Tokens(name, t.stmt.Dialect)
	if len(bare) == 1 && bare[0].Kind == syntax.WordToken && bare[0].Text == name && !slices.Contains(reserved, name) {
		return name
	}
	quote := `"`
	if t.stmt.Dialect == syntax.MySQL {
		quote = "`"
	}
	return syntax.Quote(name, quote)
}
