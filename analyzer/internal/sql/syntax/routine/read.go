package routine

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// maxDepth bounds how deep blocks nest, and how many arms one IF or CASE has.
const maxDepth = 200

// reader consumes the tokens of a body.
type reader struct {
	text    string
	dialect syntax.Dialect
	rest    []syntax.Token
	depth   int

	variables textVariables
	// cursors holds each cursor's query.
	cursors map[string][]syntax.Token
	// expansions counts the texts that EXECUTE has run.
	expansions int
	// onNoRow is what MySQL's handler for NOT FOUND does, and resumes says that another one carries on after errors.
	onNoRow                          []Step
	resumes, commits, variablesFirst bool
}

func newReader(text string, d syntax.Dialect) *reader {
	return &reader{text: text, dialect: d, rest: syntax.Tokens(text, d), variables: textVariables{}, cursors: map[string][]syntax.Token{}}
}

func (r *reader) next() syntax.Token { return syntax.TokenAt(r.rest, 0) }

// accept consumes the next token if it is one of the words.
func (r *reader) accept(words ...string) bool {
	found := r.next().Is(words...)
	if found {
		r.rest = r.rest[1:]
	}
	return found
}

// through consumes the first of the words, and returns the tokens before it.
func (r *reader) through(words ...string) []syntax.Token { return r.cut(syntax.Find(r.rest, words...)) }

// sentence consumes a semicolon, however the brackets before it stand, and returns the tokens before it.
func (r *reader) sentence() []syntax.Token {
	end := slices.IndexFunc(r.rest, func(t syntax.Token) bool { return t.Is(";") })
	if end < 0 {
		end = len(r.rest)
	}
	return r.cut(end)
}

func (r *reader) cut(at int) (before []syntax.Token) {
	before, r.rest = r.rest[:at], syntax.After(r.rest, at)
	return before
}

// all reads to the end of the text. A word that closes nothing shows that some of it was misread.
func (r *reader) all() []Step {
	steps := r.sequence()
	for len(r.rest) > 0 {
		r.cut(0)
		steps = slices.Concat([]Step{{Kind: Unread}}, steps, r.sequence())
		if r.depth++; r.depth > maxDepth {
			break
		}
	}
	return steps
}

// sequence reads up to the word that ends a block or an arm.
func (r *reader) sequence() (steps []Step) {
	for len(r.rest) > 0 && !r.next().Is("end", "else", "elsif", "elseif", "when", "exception", "until") {
		steps = append(steps, r.nested(r.step)...)
	}
	return steps
}

func (r *reader) nested(read func() []Step) []Step {
	if r.depth >= maxDepth {
		r.rest = nil
		return []Step{{Kind: Unread}}
	}
	r.depth++
	defer func() { r.depth-- }()
	return read()
}

func (r *reader) step() []Step {
	for r.dialect == syntax.Postgres && r.accept("#") { // #variable_conflict use_variable
		r.variablesFirst = r.variablesFirst || syntax.TokenAt(r.rest, 1).Is("use_variable")
		r.rest = syntax.After(r.rest, 1)
	}
	label := r.label()
	switch {
	case r.next().Is("begin"), r.next().Is("declare") && r.dialect == syntax.Postgres:
		return []Step{{Kind: Block, Label: label, Then: r.block()}}
	case r.accept("declare"):
		return r.mysqlDeclaration()
	case r.accept("if"):
		return r.closed(r.arms("", "elsif", "elseif"))
	case r.accept("case"):
		operand := r.source(r.through("when"))
		return r.closed(r.arms(operand, "when"))
	case r.next().Is("loop", "while", "for", "foreach", "repeat"):
		return r.closed(r.loop(label))
	}
	return r.simple(r.sentence())
}

// closed consumes END and what follows it.
func (r *reader) closed(steps []Step) []Step {
	r.sentence()
	return steps
}

func (r *reader) label() (name string) {
	switch {
	case syntax.StartsWith(r.rest, "<", "<"):
		name, r.rest = syntax.TokenAt(r.rest, 2).Name(), syntax.After(r.rest, 4)
	case r.dialect == syntax.MySQL && syntax.TokenAt(r.rest, 1).Is(":"):
		name, r.rest = r.next().Name(), r.rest[2:]
	}
	return name
}

func (r *reader) block() (steps []Step) {
	for len(r.rest) > 0 && !r.accept("begin") {
		if !r.accept("declare") {
			steps = append(steps, r.declaration(r.sentence())...)
		}
	}
	if syntax.StartsWith(r.rest, "not", "atomic") {
		r.rest = r.rest[2:]
	}
	outer := r.onNoRow
	body := r.sequence()
	r.onNoRow = outer
	// A handler starts from where the block did, since the block's work is undone.
	for r.accept("exception"); r.accept("when"); {
		r.through("then")
		body = []Step{{Kind: If, Then: body, Else: r.sequence()}}
	}
	return r.closed(append(steps, body...))
}

// arms reads the arms of IF or CASE, from just after the word that opens the first.
func (r *reader) arms(operand string, opens ...string) []Step {
	test := r.source(r.through("then"))
	if operand != "" {
		test = "(" + operand + ") IN (" + test + ")"
	}
	then := r.sequence()
	var otherwise []Step
	switch {
	case r.accept(opens...):
		otherwise = r.nested(func() []Step { return r.arms(operand, opens...) })
	case r.accept("else"):
		otherwise = r.sequence()
	case opens[0] == "when":
		otherwise = []Step{{Kind: Raise}} // a CASE that has no arm for its value
	}
	return r.branch(test, then, otherwise)
}

func (r *reader) branch(test string, then, otherwise []Step) []Step {
	step := Step{Kind: If, Statement: r.selectOf(test), Then: then, Else: otherwise}
	if step.Statement == nil {
		return []Step{{Kind: Unread}, step}
	}
	return []Step{step}
}

func (r *reader) loop(label string) []Step {
	loop := Step{Kind: Loop, Label: label}
	var before []Step
	switch {
	case r.accept("while"):
		test := r.source(r.through("loop", "do"))
		loop.Then = r.branch(test, r.sequence(), nil)
		return []Step{loop}
	case r.accept("for", "foreach"):
		loop.Into = names(r.through("in"))
		if rows := r.rowsOf(r.through("loop", "do")); len(rows) == 1 && rows[0].Kind == Run {
			loop.Statement, loop.Using, loop.Inexact = rows[0].Statement, rows[0].Using, rows[0].Inexact
		} else {
			before = rows
		}
		for _, name := range loop.Into {
			r.variables[name] = r.variables.expand(firstTarget(loop.Statement))
		}
	default:
		r.cut(0)
	}
	if loop.Then = r.sequence(); r.accept("until") {
		r.rest = r.rest[syntax.Find(r.rest, "end"):]
	}
	return append(before, loop)
}

// rowsOf reads what a loop runs over: a query, an array or a cursor. A range of numbers gives nothing.
func (r *reader) rowsOf(over []syntax.Token) []Step {
	switch first := syntax.TokenAt(over, 0); {
	case first.Is("array"):
		return r.statements("SELECT unnest(" + r.source(over[1:]) + ")")
	case r.cursors[first.Name()] != nil:
		return r.query(r.cursors[first.Name()])
	case first.Is("execute") || syntax.LooksLikeSQL(r.source(over)):
		return r.query(over)
	}
	return nil
}

// declaration reads one item of PL/pgSQL's DECLARE.
func (r *reader) declaration(tokens []syntax.Token) []Step {
	at := syntax.Find(tokens, "for", "is")
	switch {
	case len(tokens) == 0:
	case syntax.Find(tokens, "cursor") < at:
		r.cursors[tokens[0].Name()] = syntax.After(tokens, at)
		return r.open(tokens[0], syntax.After(tokens, at))
	case syntax.TokenAt(tokens, 1).Is("alias"):
		return r.assign(tokens[:1], syntax.After(tokens, at))
	default:
		return r.assign(tokens[:1], syntax.After(tokens, syntax.Find(tokens, "=", "default")))
	}
	return nil
}

// mysqlDeclaration reads what follows DECLARE: variables, a cursor, a condition or a handler.
func (r *reader) mysqlDeclaration() (steps []Step) {
	if syntax.TokenAt(r.rest, 1).Is("handler") {
		return r.handler()
	}
	tokens := r.sentence()
	if syntax.TokenAt(tokens, 1).Is("cursor") {
		return r.declaration(tokens)
	}
	at := syntax.Find(tokens, "default")
	for _, item := range syntax.Items(tokens[:at]) {
		steps = append(steps, r.assign(item[:1], syntax.After(tokens, at))...)
	}
	return steps
}

// handler reads EXIT or CONTINUE HANDLER FOR conditions statement.
func (r *reader) handler() []Step {
	exits, noRow, errors := !r.next().Is("continue"), false, false
	for r.rest = syntax.After(r.rest, 2); len(r.rest) > 0; {
		r.rest = syntax.SkipWords(r.rest, "not", "sqlstate", "value")
		missing := r.next().Is("found", "'02000'", "1329")
		noRow, errors = noRow || missing, errors || !missing
		if r.cut(0); !r.accept(",") {
			break
		}
	}
	action := r.nested(r.step)
	if exits {
		action = append(action, Step{Kind: Return})
	}
	if noRow {
		r.onNoRow = r.branch("NOT "+Found, action, nil)
	}
	if r.resumes = r.resumes || errors && !exits; errors {
		return []Step{{Kind: If, Then: action}}
	}
	return nil
}
