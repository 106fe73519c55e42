package declared

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

var (
	atlasBlock     = regexp.MustCompile(`(?m)^\x{feff}?\s*(table|view|materialized|function|procedure|trigger|enum|policy)\s+"`)
	atlasReference = regexp.MustCompile(`=\s*(schema|table)[.\[]`)
)

// IsAtlas tells an Atlas schema from other HCL, such as Atlas's own project file or Terraform's.
func IsAtlas(text string) bool {
	return atlasBlock.MatchString(text) && atlasReference.MatchString(text)
}

// atlas translates one file.
type atlas struct {
	*File
	// schemas maps each object to its schema. It is empty where there is only one, which queries then leave out.
	schemas map[string]string
}

// Atlas translates the files of an Atlas schema.
func Atlas(files []*File) {
	bodies, schemas := map[*File]*hclsyntax.Body{}, map[string]string{}
	distinct := map[string]bool{}
	for _, f := range files {
		parsed, problems := hclsyntax.ParseConfig([]byte(f.Text), f.Path, hcl.InitialPos)
		if problems.HasErrors() {
			f.fail(cmp.Or(problems[0].Subject, &hcl.Range{}).Start.Line, "Atlas HCL", problems[0].Summary)
			continue
		}
		bodies[f] = parsed.Body.(*hclsyntax.Body)
		for _, b := range bodies[f].Blocks {
			if schema := last(reference(attribute(b, "schema"))); schema != "" {
				schemas[last(b.Labels)], distinct[schema] = schema, true
			}
		}
	}
	if len(distinct) < 2 {
		schemas = nil
	}
	for f, body := range bodies {
		for _, b := range body.Blocks {
			atlas{f, schemas}.block(b)
		}
	}
}

func (a atlas) block(b *hclsyntax.Block) {
	line, name := b.TypeRange.Start.Line, a.name(b.Labels)
	switch b.Type {
	case "table":
		a.table(b, line, name)
	case "enum":
		a.add(line, "CREATE TYPE %s AS ENUM (%s)", name, quoteWith(a.list(b, "values"), "'"))
	case "view", "materialized":
		kind, options := "VIEW", ""
		if b.Type == "materialized" {
			kind = "MATERIALIZED VIEW"
		} else if a.word(b, "security") == "INVOKER" || a.word(b, "security_invoker") == "TRUE" {
			options = " WITH (security_invoker)"
		}
		a.add(line, "CREATE %s %s%s AS %s", kind, name, options, a.text(attribute(b, "as")))
	case "function", "procedure":
		a.routine(b, line, name)
	case "policy":
		a.policy(b, line)
	case "trigger":
		a.trigger(b, line)
	}
}

// name takes an object's labels, or a reference without its first word.
func (a atlas) name(parts []string) string {
	if len(parts) > 1 && a.schemas != nil {
		return qualified(parts[0], last(parts))
	}
	return qualified(a.schemas[last(parts)], last(parts))
}

// target names the object that an attribute refers to, as in on = table.users.
func (a atlas) target(b *hclsyntax.Block, name string) string {
	parts := reference(attribute(b, name))
	return a.name(parts[min(1, len(parts)):])
}

func (a atlas) table(b *hclsyntax.Block, line int, name string) {
	var t table
	var after []string
	for _, item := range b.Body.Blocks {
		columns := a.list(item, "columns")
		switch item.Type {
		case "column":
			t.column(column{
				name: last(item.Labels), typ: a.typeOf(attribute(item, "type")), notNull: a.word(item, "null") != "TRUE",
				auto: a.word(item, "auto_increment") == "TRUE" || nested(item, "identity") != nil, fallback: a.fallback(attribute(item, "default")),
			})
		case "primary_key":
			t.key("PRIMARY KEY", columns)
		case "unique":
			t.key("UNIQUE", columns)
		case "index":
			if a.word(item, "unique") == "TRUE" {
				after = append(after, a.uniqueIndex(item, name))
			}
		case "foreign_key":
			target := name
			if keys := elements(attribute(item, "ref_columns")); len(keys) > 0 {
				if parts := reference(keys[0]); len(parts) > 3 { // table.NAME.column.NAME
					target = a.name(parts[1 : len(parts)-2])
				}
			}
			t.foreignKey(columns, target, a.list(item, "ref_columns"))
		case "row_security":
			if a.word(item, "enabled") == "TRUE" {
				after = append(after, rowSecurity(name, "ENABLE"))
			}
			if a.word(item, "enforced") == "TRUE" {
				after = append(after, rowSecurity(name, "FORCE"))
			}
		}
	}
	a.add(line, "CREATE TABLE %s (%s)", name, t.items())
	for _, statement := range after {
		a.add(line, "%s", statement)
	}
}

func (a atlas) uniqueIndex(b *hclsyntax.Block, table string) string {
	var parts []string
	for _, name := range a.list(b, "columns") {
		parts = append(parts, quote(name))
	}
	for _, on := range b.Body.Blocks {
		switch expr := a.text(attribute(on, "expr")); {
		case on.Type != "on":
		case expr == "":
			parts = append(parts, quote(a.text(attribute(on, "column"))))
		case isExpression(expr):
			parts = append(parts, "("+expr+")")
		default:
			parts = append(parts, "(1)")
		}
	}
	text := "CREATE UNIQUE INDEX " + quote(last(b.Labels)) + " ON " + table + " (" + strings.Join(parts, ", ") + ")"
	if attribute(b, "where") != nil {
		text += " WHERE true" // only that the index is partial matters
	}
	return text
}

func rowSecurity(table, verb string) string {
	return strings.Join([]string{"ALTER TABLE", table, verb, "ROW LEVEL SECURITY"}, " ")
}

func (a atlas) policy(b *hclsyntax.Block, line int) {
	text := strings.Join([]string{
		"CREATE POLICY", quote(last(b.Labels)), "ON", a.target(b, "on"),
		"AS", cmp.Or(a.word(b, "as"), "PERMISSIVE"), "FOR", cmp.Or(a.word(b, "for"), "ALL"),
	}, " ")
	if roles := a.list(b, "to"); len(roles) > 0 {
		text += " TO " + strings.ToLower(quoteAll(roles))
	}
	for _, clause := range [][2]string{{"using", " USING ("}, {"check", " WITH CHECK ("}} {
		if test := a.text(attribute(b, clause[0])); test != "" {
			text += clause[1] + test + "\n)"
		}
	}
	a.add(line, "%s", text)
}

func (a atlas) routine(b *hclsyntax.Block, line int, name string) {
	var args []string
	for _, arg := range b.Body.Blocks {
		if arg.Type != "arg" {
			continue
		}
		text := a.word(arg, "mode") + " " + quote(cmp.Or(last(arg.Labels), "_")) + " " + a.typeOf(attribute(arg, "type"))
		if attribute(arg, "default") != nil {
			text += " DEFAULT " + cmp.Or(a.fallback(attribute(arg, "default")), "NULL")
		}
		args = append(args, text)
	}
	head, body := "CREATE "+b.Type+" "+name+"("+strings.Join(args, ", ")+")", a.text(attribute(b, "as"))
	if attribute(b, "lang") == nil { // only PostgreSQL has a choice of languages
		a.add(line, "%s %s", strings.ReplaceAll(head, `"`, "`")+map[string]string{"function": " RETURNS int"}[b.Type], body)
		return
	}
	switch returns := a.text(attribute(b, "return")); {
	case b.Type == "procedure":
	case nested(b, "return_table") != nil:
		head += " RETURNS SETOF record"
	case a.word(b, "return_set") == "TRUE" || strings.HasPrefix(strings.ToLower(returns), "setof "):
		head += " RETURNS SETOF " + sqlType(strings.TrimPrefix(strings.ToLower(returns), "setof "))
	default:
		head += " RETURNS " + a.typeOf(attribute(b, "return"))
	}
	head += " LANGUAGE " + quote(strings.ToLower(a.word(b, "lang"))) + " SECURITY " + cmp.Or(a.word(b, "security"), "INVOKER")
	if words := syntax.Head(body, syntax.Postgres, 2); a.word(b, "lang") != "SQL" || !syntax.TokenAt(words, 0).Is("begin", "return") {
		body = "AS " + syntax.Quote(body, "'")
	}
	a.add(line, "%s %s", head, body)
}

func (a atlas) trigger(b *hclsyntax.Block, line int) {
	var events []string
	for _, timing := range b.Body.Blocks {
		for _, event := range []string{"insert", "update", "delete"} {
			if a.word(timing, event) == "TRUE" || attribute(timing, event+"_of") != nil {
				events = append(events, event)
			}
		}
	}
	action := "BEGIN " + a.text(attribute(b, "as")) + "\nEND"
	if execute := nested(b, "execute"); execute != nil {
		action = "EXECUTE FUNCTION " + a.target(execute, "function") + "()"
	}
	if events != nil {
		a.add(line, "CREATE TRIGGER %s BEFORE %s ON %s %s", quote(last(b.Labels)), strings.Join(events, " OR "), a.target(b, "on"), action)
	}
}

func (a atlas) typeOf(e hclsyntax.Expression) string { return sqlType(a.text(e)) }

// fallback returns a default as SQL.
func (a atlas) fallback(e hclsyntax.Expression) string {
	if _, quoted := e.(*hclsyntax.TemplateExpr); quoted {
		return syntax.Quote(a.text(e), "'")
	}
	return a.text(e)
}

// text returns a string's content, the argument of sql(), the last name of a reference, or else the source.
func (a atlas) text(e hclsyntax.Expression) string {
	switch e := e.(type) {
	case nil:
		return ""
	case *hclsyntax.FunctionCallExpr:
		if e.Name == "sql" && len(e.Args) == 1 {
			return a.text(e.Args[0])
		}
	case *hclsyntax.ScopeTraversalExpr:
		return last(reference(e))
	case *hclsyntax.TemplateExpr:
		var text strings.Builder
		for _, part := range e.Parts {
			if literal, ok := part.(*hclsyntax.LiteralValueExpr); ok && literal.Val.Type() == cty.String {
				text.WriteString(literal.Val.AsString())
			} else if parts := reference(part); len(parts) > 2 && last(parts) == "name" { // ${table.users.name}
				text.WriteString(parts[len(parts)-2])
			} else {
				text.WriteString(syntax.Hole)
			}
		}
		return text.String()
	}
	return string(e.Range().SliceBytes([]byte(a.Text)))
}

// word returns an attribute that is a keyword, in upper case.
func (a atlas) word(b *hclsyntax.Block, name string) string {
	return strings.ToUpper(typeName.FindString(a.text(attribute(b, name))))
}

func (a atlas) list(b *hclsyntax.Block, name string) (texts []string) {
	for _, e := range elements(attribute(b, name)) {
		texts = append(texts, a.text(e))
	}
	return texts
}

func attribute(b *hclsyntax.Block, name string) hclsyntax.Expression {
	if found := b.Body.Attributes[name]; found != nil {
		return found.Expr
	}
	return nil
}

func nested(b *hclsyntax.Block, kind string) *hclsyntax.Block {
	if at := slices.IndexFunc(b.Body.Blocks, func(inner *hclsyntax.Block) bool { return inner.Type == kind }); at >= 0 {
		return b.Body.Blocks[at]
	}
	return nil
}

func elements(e hclsyntax.Expression) []hclsyntax.Expression {
	if list, ok := e.(*hclsyntax.TupleConsExpr); ok {
		return list.Exprs
	}
	return nil
}

// reference returns the names in table.users.column["id"].
func reference(e hclsyntax.Expression) (names []string) {
	traversal, ok := e.(*hclsyntax.ScopeTraversalExpr)
	if !ok {
		return nil
	}
	for _, step := range traversal.Traversal {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			names = append(names, step.Name)
		case hcl.TraverseAttr:
			names = append(names, step.Name)
		case hcl.TraverseIndex:
			if step.Key.Type() == cty.String {
				names = append(names, step.Key.AsString())
			}
		}
	}
	return names
}

func last(names []string) string {
	if len(names) == 0 {
		return ""
	}
	return names[len(names)-1]
}
