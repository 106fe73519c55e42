package routine

import (
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// messageLevels are those of RAISE that are no error.
var messageLevels = []string{"debug", "log", "info", "notice", "warning"}

// simple reads a statement that holds no others.
func (r *reader) simple(tokens []syntax.Token) []Step {
	if len(tokens) == 0 {
		return nil
	}
	first, rest := tokens[0], tokens[1:]
	second, mysql := syntax.TokenAt(rest, 0), r.dialect == syntax.MySQL
	switch {
	case second.Is(":", "=", ".", "["):
		return r.assignment(tokens)
	case first.Is("set") && mysql:
		var steps []Step
		for _, item := range syntax.Items(rest) {
			steps = append(steps, r.assignment(item)...)
		}
		return steps
	case first.Is("commit", "rollback"):
		r.commits = true
	case first.Is("null", "move", "close", "start", "deallocate", "prepare"):
	case first.Is("raise", "signal", "resignal"):
		if !r.resumes && !second.Is(messageLevels...) {
			return []Step{{Kind: Raise}}
		}
	case first.Is("assert"):
		return r.branch(r.source(rest[:syntax.Find(rest, ",")]), nil, []Step{{Kind: Raise}})
	case first.Is("exit", "continue", "leave", "iterate"):
		return r.leave(rest)
	case first.Is("get"):
		return r.diagnostics(syntax.After(rest, syntax.Find(rest, "diagnostics")))
	case first.Is("open"):
		return r.open(second, syntax.After(rest, syntax.Find(rest, "for")))
	case first.Is("fetch"):
		return r.fetch(rest)
	case first.Is("return"):
		return r.returns(rest)
	case first.Is("perform"), first.Is("do") && mysql:
		return r.statements("SELECT " + r.source(rest))
	case first.Is("execute") && mysql:
		return []Step{{Kind: Unread}}
	case first.Is("select", "with", "call", "(") && mysql:
		// What MySQL selects into no variable goes to the client.
		steps := r.query(tokens)
		if len(steps) == 0 || steps[0].Into == nil {
			return yielding(steps)
		}
		return append(steps, r.onNoRow...)
	default:
		return r.query(tokens)
	}
	return nil
}

func (r *reader) leave(tokens []syntax.Token) []Step {
	when := syntax.Find(tokens, "when")
	leave := []Step{{Kind: Leave, Label: syntax.TokenAt(tokens[:when], 0).Name()}}
	if when < len(tokens) {
		return r.branch(r.source(tokens[when+1:]), leave, nil)
	}
	return leave
}

// diagnostics reads the items of GET DIAGNOSTICS. A count of rows is as good as Found.
func (r *reader) diagnostics(tokens []syntax.Token) (steps []Step) {
	for _, item := range syntax.Items(tokens) {
		if item[len(item)-1].Is("row_count") {
			steps = append(steps, Step{Statement: r.selectOf(Found), Into: names(item[:1]), Assignment: true})
		}
	}
	return steps
}

// open gives a cursor's variable the rows of its query, since it may be returned.
func (r *reader) open(cursor syntax.Token, query []syntax.Token) []Step {
	if len(query) == 0 {
		return nil
	}
	r.cursors[cursor.Name()] = query
	steps := into(r.query(query), []string{cursor.Name()})
	for i := range steps {
		steps[i].Assignment = true
	}
	return steps
}

func (r *reader) fetch(tokens []syntax.Token) []Step {
	at := syntax.Find(tokens, "into")
	query := r.cursors[syntax.TokenAt(tokens, at-1).Name()]
	if query == nil {
		return []Step{{Kind: Unread}}
	}
	return append(into(r.query(query), names(syntax.After(tokens, at))), r.onNoRow...)
}

func (r *reader) returns(tokens []syntax.Token) []Step {
	switch first := syntax.TokenAt(tokens, 0); {
	case len(tokens) == 0:
		return []Step{{Kind: Return}}
	case first.Is("query"):
		return yielding(r.query(tokens[1:]))
	case first.Is("next") && len(tokens) == 1:
		return []Step{{Kind: Yield}}
	case first.Is("next"):
		return yielding(r.expression(tokens[1:]))
	}
	return append(yielding(r.expression(tokens)), Step{Kind: Return})
}

func yielding(steps []Step) []Step {
	for i := range steps {
		if steps[i].Kind == Run {
			steps[i].Kind = Yield
		}
	}
	return steps
}

func into(steps []Step, variables []string) []Step {
	for i := range steps {
		steps[i].Into = variables
	}
	return steps
}

// names reads a list of variables. An element of an array stands for the array.
func names(tokens []syntax.Token) (variables []string) {
	for _, item := range syntax.Items(tokens) {
		name := item[0].Name()
		if name == "@" {
			name += syntax.TokenAt(item, 1).Name()
		} else if syntax.TokenAt(item, 1).Is(".") {
			name += "." + syntax.TokenAt(item, 2).Name()
		}
		variables = append(variables, name)
	}
	return variables
}

func (r *reader) assignment(tokens []syntax.Token) []Step {
	at := syntax.Find(tokens, "=")
	return r.assign(tokens[:at], syntax.After(tokens, at))
}

func (r *reader) assign(variable, value []syntax.Token) []Step {
	if len(variable) == 0 || len(value) == 0 {
		return nil
	}
	steps := into(r.expression(value), names(variable))
	steps[0].Inexact = syntax.TokenAt(variable, 1).Is("[")
	r.variables[variable[0].Name()] = r.variables.expand(firstTarget(steps[0].Statement))
	return steps
}

// expression returns one step.
func (r *reader) expression(tokens []syntax.Token) []Step {
	if statement := r.selectOf(r.source(tokens)); statement != nil {
		return []Step{{Statement: statement, Assignment: true}}
	}
	return []Step{{Kind: Unread}}
}

// query reads a SQL statement or an EXECUTE.
func (r *reader) query(tokens []syntax.Token) []Step {
	// INTO names variables, unless it belongs to INSERT or MERGE.
	at := syntax.Find(tokens, "into")
	if syntax.TokenAt(tokens, at-1).Is("insert", "merge", "replace", "ignore") {
		at += 1 + syntax.Find(syntax.After(tokens, at), "into")
	}
	targets := syntax.SkipWords(syntax.After(tokens, at), "strict")
	size := 0
	for size < len(targets) && (size == 0 || targets[size].Is(",", ".") || targets[size-1].Is(",", ".", "@")) {
		size++
	}
	before, after := tokens[:min(at, len(tokens))], targets[size:]
	var steps []Step
	if syntax.TokenAt(tokens, 0).Is("execute") {
		steps = r.execute(before[1:], after)
	} else {
		steps = r.statements(r.source(before) + " " + r.source(after))
	}
	for i := range into(steps, names(targets[:size])) {
		steps[i].Strict = syntax.TokenAt(tokens, at+1).Is("strict")
		// WHERE CURRENT OF picks a cursor's row, which the statement does not show.
		steps[i].Inexact = steps[i].Inexact || syntax.StartsWith(syntax.After(tokens, syntax.Find(tokens, "where")), "current", "of")
	}
	for _, name := range names(targets[:size]) {
		delete(r.variables, name)
	}
	return steps
}

// execute reads the parts of an EXECUTE on either side of its INTO.
func (r *reader) execute(before, after []syntax.Token) (steps []Step) {
	at := syntax.Find(before, "using")
	values := syntax.After(before, at)
	if len(after) > 0 {
		values = after[1:]
	}
	using, text := r.selectOf(r.source(values)), firstTarget(r.selectOf(r.source(before[:at])))
	_, exact := text.(*syntax.Literal)
	for _, text := range r.variables.expand(text) {
		if r.expansions++; r.expansions > maxExpansions {
			return append(steps, Step{Kind: Unread})
		}
		for _, step := range r.statements(text) {
			step.Using, step.Inexact = using, !exact
			steps = append(steps, step)
		}
	}
	return steps
}

// statements returns a step for each statement of a text.
func (r *reader) statements(text string) (steps []Step) {
	parsed, err := syntax.Parse(text, r.dialect)
	if err != nil {
		return []Step{{Kind: Unread}}
	}
	for _, statement := range parsed {
		steps = append(steps, Step{Statement: statement})
	}
	return steps
}

// selectOf returns nil for text that is no list of expressions.
func (r *reader) selectOf(text string) *syntax.Statement {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	if steps := r.statements("SELECT " + text); len(steps) == 1 {
		return steps[0].Statement
	}
	return nil
}

func (r *reader) source(tokens []syntax.Token) string { return syntax.TextOf(r.text, tokens) }
