package syntax

import "slices"

// maxLevel is how deep routine bodies and EXECUTE may be quoted inside each other.
const maxLevel = 4

// routine gathers the SQL inside a PL/pgSQL body. It peels control flow off by its tokens,
// because the real compiler wants the types of variables, and so a catalog.
type routine struct {
	statements, conditions []*Statement
	opaque                 bool

	text      string
	level     int
	declaring bool
	variables textVariables
	// expansions counts the texts that EXECUTE has run.
	expansions int
}

func readRoutine(text string, level int) routine {
	r := routine{text: text, level: level, variables: textVariables{}}
	tokens := Tokens(text, Postgres)
	for len(tokens) > 0 {
		end := slices.IndexFunc(tokens, func(t Token) bool { return t.Is(";") })
		if end < 0 {
			end = len(tokens)
		}
		if plain := r.peel(tokens[:end]); len(plain) > 0 {
			r.statement(plain)
		}
		tokens = after(tokens, end)
	}
	return r
}

// peel removes the control flow before a statement, and records the SQL in it.
func (r *routine) peel(tokens []Token) []Token {
	for len(tokens) > 0 {
		last := 0
		switch first := tokens[0]; {
		case first.Is("declare", "begin"):
			r.declaring = first.Is("declare")
		case first.Is("else", "loop", "exception"):
		case first.Is("<"): // <<label>>
			last = 4
		case first.Is("#"): // #variable_conflict use_column
			last = 2
		case first.Is("case"):
			last = find(tokens[1:], "when")
		case first.Is("if", "elsif", "elseif", "when", "while"):
			last = find(tokens, "then", "loop")
			r.condition(tokens[1:last])
		case first.Is("for", "foreach"):
			last = find(tokens, "loop")
			r.loop(tokens[1:last])
		default:
			return tokens
		}
		tokens = after(tokens, last)
	}
	return nil
}

func (r *routine) statement(tokens []Token) {
	first, rest := tokens[0], tokens[1:]
	switch {
	case r.declaring:
		if at := find(tokens, "for", "is"); find(tokens, "cursor") < at {
			r.query(after(tokens, at))
		} else {
			r.assign(first, after(tokens, find(tokens, "=", "default")))
		}
	case tokenAt(rest, 0).Is(":", "=", ".", "["):
		r.assign(first, after(tokens, find(tokens, "=")))
	case first.Is("end", "raise", "null", "exit", "continue", "get", "fetch", "move", "close", "commit", "rollback"):
	case first.Is("assert"):
		r.condition(rest[:find(rest, ",")])
	case first.Is("open"):
		r.query(after(tokens, find(tokens, "for")))
	case first.Is("return") && tokenAt(rest, 0).Is("query"):
		r.query(rest[1:])
	case first.Is("return") && tokenAt(rest, 0).Is("next"):
		r.statements = append(r.statements, r.selectOf(rest[1:])...)
	case first.Is("return", "perform"):
		r.statements = append(r.statements, r.selectOf(rest)...)
	default:
		r.query(tokens)
	}
}

// query records a SQL statement or an EXECUTE.
func (r *routine) query(tokens []Token) {
	if tokenAt(tokens, 0).Is("execute") {
		r.execute(tokens[1:find(tokens, "into", "using")])
		return
	}
	// INTO names variables, unless it belongs to INSERT or MERGE.
	into := find(tokens, "into")
	if tokenAt(tokens, into-1).Is("insert", "merge") {
		into += 1 + find(after(tokens, into), "into")
	}
	if into >= len(tokens) {
		r.run(r.source(tokens))
		return
	}
	last := into + 1
	if tokenAt(tokens, last).Is("strict") {
		last++
	}
	for tokenAt(tokens, last+1).Is(",", ".") {
		last += 2
	}
	r.run(r.source(tokens[:into]) + " " + r.source(after(tokens, last)))
	r.variables.set(tokenAt(tokens, last), nil)
}

func (r *routine) execute(tokens []Token) {
	for _, text := range r.variables.expand(firstTarget(r.selectOf(tokens))) {
		r.expansions++
		if r.expansions > maxExpansions {
			r.opaque = true
			return
		}
		r.opaque = r.opaque || HasHole(text)
		r.run(text)
	}
}

func (r *routine) assign(variable Token, value []Token) {
	statements := r.selectOf(value)
	r.variables.set(variable, firstTarget(statements))
	r.statements = append(r.statements, statements...)
}

// loop reads "x IN query", "x IN ARRAY a" or a range of numbers.
func (r *routine) loop(tokens []Token) {
	variable, over := tokenAt(tokens, 0), after(tokens, find(tokens, "in"))
	switch first := tokenAt(over, 0); {
	case first.Is("array"):
		r.assign(variable, over[1:])
	case first.Is("execute") || LooksLikeSQL(r.source(over)):
		before := len(r.statements)
		r.query(over)
		r.variables.set(variable, firstTarget(r.statements[before:]))
	}
}

func (r *routine) condition(tokens []Token) {
	r.conditions = append(r.conditions, r.selectOf(tokens)...)
}

func (r *routine) selectOf(tokens []Token) []*Statement {
	if len(tokens) == 0 {
		return nil
	}
	return r.parse("SELECT " + r.source(tokens))
}

func (r *routine) run(text string) { r.statements = append(r.statements, r.parse(text)...) }

func (r *routine) parse(text string) []*Statement {
	if r.level > maxLevel {
		r.opaque = true
		return nil
	}
	statements, err := parseAs(text, Postgres, r.level)
	r.opaque = r.opaque || err != nil
	return statements
}

func (r *routine) source(tokens []Token) string {
	if len(tokens) == 0 {
		return ""
	}
	return r.text[tokens[0].Offset:tokens[len(tokens)-1].End()]
}

// firstTarget is the first column of a lone query, with all the rows of a VALUES list as an array.
func firstTarget(statements []*Statement) Expr {
	if len(statements) != 1 {
		return nil
	}
	switch q, ok := statements[0].Body.(*Select); {
	case ok && len(q.Values) > 0:
		return &Array{Items: each(q.Values, func(row []Expr) Expr { return row[0] })}
	case ok && len(q.Targets) > 0 && len(q.From) == 0:
		return q.Targets[0].Expr
	}
	return nil
}
