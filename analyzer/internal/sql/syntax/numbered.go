package syntax

// Numbered returns the text of a SQLite statement without its comments, and with every placeholder,
// whatever its style, as ?N, where N is one more than its index in Params.
func (s *Statement) Numbered() string {
	r := rewriter{dialect: SQLite}
	return r.rewrite(s.Text, Tokens(s.Text, SQLite)).text
}
