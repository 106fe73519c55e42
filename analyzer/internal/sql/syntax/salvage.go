package syntax

import "slices"

// Salvaged is what can be read of a CREATE TABLE, or an ALTER TABLE that adds columns, that does not parse.
type Salvaged struct {
	Table Name
	// Statement is nil unless every column's name is known.
	Statement *Statement
	// Exact says that each column and constraint parsed by itself, so that the fault lay outside them.
	Exact bool
}

// Salvage reads a statement one column at a time, for templates that leave out a type or an option.
// It reports false for any other statement, and where the table's name is unknown.
func Salvage(text string, d Dialect) (Salvaged, bool) {
	if len(text) > MaxSize {
		return Salvaged{}, false
	}
	tokens := Tokens(text, d)
	at, creates := Find(tokens, "table"), TokenAt(tokens, 0).Is("create")
	if at > 3 || !creates && !TokenAt(tokens, 0).Is("alter") {
		return Salvaged{}, false
	}
	rest := SkipWords(After(tokens, at), "if", "not", "exists", "only")
	size := Find(rest, "(", "add")
	if size == 0 || size == len(rest) || rest[size].Is("(") != creates {
		return Salvaged{}, false
	}
	s := salvager{text: text, dialect: d, exact: true}
	named := s.parse(TextOf(s.text, rest[:size]), "a int")
	if named == nil || HasHole(named.Name.Name) {
		return Salvaged{}, false
	}
	s.table = &CreateTable{Name: named.Name, IfNotExists: TokenAt(tokens, at+1).Is("if")}
	s.table.Temporary = slices.ContainsFunc(tokens[:at], func(t Token) bool { return t.Is("temp", "temporary") })
	result := Salvaged{Table: named.Name}
	if creates && s.columns(rest[size+1:]) {
		result.Statement = &Statement{Dialect: d, Text: text, Body: s.table}
	} else if !creates && s.additions(rest[size:]) {
		changes := each(s.table.Columns, func(c ColumnDef) Change { return Change{Kind: AddColumn, Column: c} })
		changes = append(changes, each(s.table.Constraints, addConstraint)...)
		result.Statement = &Statement{Dialect: d, Text: text, Body: alter(named.Name, changes...)}
	}
	result.Exact = result.Statement != nil && s.exact
	return result, true
}

type salvager struct {
	text    string
	dialect Dialect
	table   *CreateTable
	exact   bool
}

// parse returns nil if the items do not make a table.
func (s *salvager) parse(name, items string) *CreateTable {
	statements, err := Parse("CREATE TABLE "+name+" ("+items+")", s.dialect)
	if err != nil || len(statements) != 1 {
		return nil
	}
	table, _ := statements[0].Body.(*CreateTable)
	return table
}

// columns reads up to the closing parenthesis, and reports whether it got there. Columns that are
// left to run time become one that is named Hole.
func (s *salvager) columns(tokens []Token) bool {
	for {
		size := ItemSize(tokens)
		switch {
		case size == len(tokens):
			return false
		case size > 0 && HasHole(tokens[0].Text):
			s.table.Columns, s.exact = append(s.table.Columns, ColumnDef{Name: Hole}), false
		case !s.item(tokens[:size]):
			return false
		}
		if !tokens[size].Is(",") {
			return true
		}
		tokens = tokens[size+1:]
	}
}

func (s *salvager) additions(tokens []Token) bool {
	for len(tokens) > 0 {
		size := ItemSize(tokens)
		if !tokens[0].Is("add") || !s.item(SkipWords(tokens[1:size], "column", "if", "not", "exists")) {
			return false
		}
		tokens = After(tokens, size)
	}
	return true
}

// item adds a column or constraint, and reports false if it may stand for columns that are unknown.
func (s *salvager) item(tokens []Token) bool {
	if len(tokens) == 0 {
		s.exact = false
		return true
	}
	first := tokens[0]
	if HasHole(first.Text) || first.Is("like") {
		return false
	}
	// SQLite wants a column before any constraint.
	const filler = Hole + " int, "
	read := s.parse("t", filler+TextOf(s.text, tokens))
	if read == nil {
		s.exact = false
		if first.Is("constraint", "primary", "foreign", "unique", "check", "key", "index", "exclude", "fulltext", "spatial") {
			return true
		}
		if read = s.parse("t", filler+first.Text+" int"); read == nil || len(read.Columns) != 2 {
			return false
		}
		if keyed := s.parse("t", filler+first.Text+" int"+s.keys(tokens[1:])); keyed != nil {
			read.Constraints = keyed.Constraints
		}
		read.Columns[1].Type = ""
	}
	s.table.Columns = append(s.table.Columns, read.Columns[1:]...)
	s.table.Constraints = append(s.table.Constraints, read.Constraints...)
	return true
}

// keys returns the clauses of a column that make it a key.
func (s *salvager) keys(tokens []Token) (clauses string) {
	if Find(tokens, "primary") < len(tokens) {
		clauses += " PRIMARY KEY"
	} else if Find(tokens, "unique") < len(tokens) {
		clauses += " UNIQUE"
	}
	target := After(tokens, Find(tokens, "references"))
	if len(target) == 0 {
		return clauses
	}
	size := 1
	if TokenAt(target, size).Is(".") {
		size += 2
	}
	if TokenAt(target, size).Is("(") {
		size += 3
	}
	return clauses + " REFERENCES " + TextOf(s.text, target[:min(size, len(target))])
}
