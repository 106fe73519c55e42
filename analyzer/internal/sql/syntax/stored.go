package syntax

// readByTokens reads triggers, and MySQL's routines, whose bodies the parsers refuse or that need no
// more than their heads. It returns nil for any other statement.
func readByTokens(text string, tokens []Token, d Dialect) Body {
	creates := TokenAt(tokens, 0).Is("create")
	if !creates && !TokenAt(tokens, 0).Is("drop") {
		return nil
	}
	rest := SkipWords(tokens[1:], "or", "replace", "temp", "temporary", "constraint", "aggregate")
	if TokenAt(rest, 0).Is("definer") {
		rest = rest[Find(rest, "trigger", "procedure", "function", "view", "event"):]
	}
	kind := TokenAt(rest, 0)
	if !kind.Is("trigger") && (d != MySQL || !kind.Is("procedure", "function")) {
		return nil
	}
	name, rest := dottedName(SkipWords(rest[1:], "if", "not", "exists"))
	switch {
	case name.Name == "":
		return nil
	case kind.Is("trigger") && creates:
		return createTrigger(text, name, rest)
	case kind.Is("trigger"):
		table, _ := dottedName(After(rest, Find(rest, "on")))
		return &Drop{Kind: TriggerObject, Names: []Name{name}, Table: table}
	case !creates:
		return &Drop{Kind: FunctionObject, Names: []Name{name}, Signatures: []string{""}}
	case TokenAt(rest, 0).Is("("):
		return mysqlRoutine(text, &CreateFunction{Name: name, Procedure: kind.Is("procedure"), Language: "mysql"}, rest)
	}
	return nil
}

func dottedName(tokens []Token) (name Name, rest []Token) {
	if TokenAt(tokens, 1).Is(".") {
		return Name{tokens[0].Name(), TokenAt(tokens, 2).Name()}, After(tokens, 2)
	}
	return Name{Name: TokenAt(tokens, 0).Name()}, After(tokens, 0)
}

func createTrigger(text string, name Name, tokens []Token) Body {
	trigger, on := &CreateTrigger{Name: name.Name}, Find(tokens, "on")
	for _, t := range tokens[:on] {
		if t.Is("insert", "update", "delete", "truncate") {
			trigger.Events = append(trigger.Events, t.Name())
		}
	}
	if len(trigger.Events) == 0 {
		return nil
	}
	trigger.Table, tokens = dottedName(After(tokens, on))
	if call := After(tokens, Find(tokens, "execute")); TokenAt(call, 0).Is("function", "procedure") {
		trigger.Function, _ = dottedName(call[1:])
	} else {
		trigger.Source = TextOf(text, tokens)
	}
	return trigger
}

// mysqlRoutine reads from the bracket that opens the arguments.
func mysqlRoutine(text string, f *CreateFunction, tokens []Token) Body {
	for _, item := range Items(tokens[1:]) {
		declared := SkipWords(item, "in", "out", "inout")
		f.Args = append(f.Args, Argument{
			Name: TokenAt(declared, 0).Name(), Type: TokenAt(declared, 1).Name(), In: !item[0].Is("out"), Out: item[0].Is("out", "inout"),
		})
	}
	body := After(tokens, 1+Find(tokens[1:], ")"))
	if TokenAt(body, 0).Is("returns") {
		f.Returns = TokenAt(body, 1).Name()
		start := Find(body, "begin", "return", ":")
		if TokenAt(body, start).Is(":") {
			start-- // a label
		}
		body = body[start:]
	}
	for len(body) > 0 && (body[0].Kind == StringToken || body[0].Is(mysqlCharacteristics...)) {
		body = body[1:]
	}
	f.Source = TextOf(text, body)
	return f
}

var mysqlCharacteristics = []string{"comment", "language", "sql", "not", "deterministic", "contains", "no", "reads", "modifies", "data", "security", "definer", "invoker"}
