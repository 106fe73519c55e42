package declared

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// prismaBlock is a model, an enum or a datasource. Each of its declarations takes one line.
type prismaBlock struct {
	file       *File
	line       int
	kind, name string
	lines      [][]syntax.Token
}

// Prisma translates the files of a Prisma schema, whose models may refer to each other.
func Prisma(files []*File) {
	var blocks []*prismaBlock
	named := map[string]*prismaBlock{}
	for _, f := range files {
		blocks = append(blocks, readPrisma(f)...)
	}
	var provider string
	for _, b := range blocks {
		if named[b.name] = b; b.kind == "datasource" {
			provider = content(syntax.TokenAt(b.declaration("provider"), 2))
		}
	}
	if provider == "mongodb" {
		return
	}
	for _, b := range blocks {
		b.file.Dialect = prismaProviders[provider]
		switch b.kind {
		case "model":
			b.model(named)
		case "enum":
			var values []string
			for _, line := range b.fields() {
				values = append(values, mapped(line))
			}
			b.file.add(b.line, "CREATE TYPE %s AS ENUM (%s)", b.sqlName(), quoteWith(values, "'"))
		}
	}
}

var prismaProviders = map[string]syntax.Dialect{
	"postgresql": syntax.Postgres, "postgres": syntax.Postgres, "cockroachdb": syntax.Postgres, "mysql": syntax.MySQL, "sqlite": syntax.SQLite,
}

var prismaToken = regexp.MustCompile(`//.*|"(?:[^"\\]|\\.)*"|@{0,2}[\pL\d_][\pL\d_.]*|[^\s\x{feff}]`)

var blockComment = regexp.MustCompile(`(?ms)^\s*/\*.*?\*/`)

func readPrisma(f *File) (blocks []*prismaBlock) {
	var open *prismaBlock
	number := 0
	text := blockComment.ReplaceAllStringFunc(f.Text, func(comment string) string { return strings.Repeat("\n", strings.Count(comment, "\n")) })
	for line := range strings.Lines(text) {
		number++
		var tokens []syntax.Token
		for _, word := range prismaToken.FindAllString(line, -1) {
			if !strings.HasPrefix(word, "//") {
				tokens = append(tokens, syntax.Token{Text: word})
			}
		}
		switch opens := syntax.TokenAt(tokens, 2).Is("{"); {
		case len(tokens) == 0:
		case open == nil && opens:
			open = &prismaBlock{file: f, line: number, kind: tokens[0].Text, name: tokens[1].Text}
			if blocks = append(blocks, open); tokens[len(tokens)-1].Is("}") {
				open = nil
			}
		case open == nil || opens && !tokens[1].Is("="):
			f.fail(number, "Prisma", "a block must start here, after the one before it has ended")
			return nil
		case tokens[0].Is("}"):
			open = nil
		default:
			open.lines = append(open.lines, tokens)
		}
	}
	if open != nil {
		f.fail(open.line, "Prisma", "the block never ends")
		return nil
	}
	return blocks
}

// declaration returns the line that starts with a word, or nil.
func (b *prismaBlock) declaration(first string) []syntax.Token {
	if at := slices.IndexFunc(b.lines, func(line []syntax.Token) bool { return line[0].Text == first }); at >= 0 {
		return b.lines[at]
	}
	return nil
}

func (b *prismaBlock) fields() [][]syntax.Token {
	return slices.DeleteFunc(slices.Clone(b.lines), func(line []syntax.Token) bool { return strings.HasPrefix(line[0].Text, "@@") })
}

func (b *prismaBlock) sqlName() string {
	return qualified(firstArgument(b.declaration("@@schema"), "@@schema"), cmp.Or(firstArgument(b.declaration("@@map"), "@@map"), b.name))
}

// columns returns the names in the database of a list of fields, such as [a, b(sort: Desc)].
func (b *prismaBlock) columns(list []syntax.Token) (names []string) {
	for _, item := range syntax.Items(syntax.After(list, 0)) {
		if field := b.declaration(item[0].Text); field != nil {
			names = append(names, mapped(field))
		}
	}
	return names
}

var prismaTypes = map[string]string{
	"String": "text", "Int": "int4", "BigInt": "int8", "Boolean": "bool", "DateTime": "timestamp", "Float": "float8",
	"Decimal": "numeric", "Json": "jsonb", "Bytes": "bytea",
}

var prismaKeys = []struct{ mark, sql string }{{"@id", "PRIMARY KEY"}, {"@unique", "UNIQUE"}}

func (b *prismaBlock) model(named map[string]*prismaBlock) {
	var t table
	for _, field := range b.fields() {
		kind, name := syntax.TokenAt(field, 1).Text, mapped(field)
		if target := named[kind]; target != nil && (target.kind == "model" || target.kind == "view") {
			t.foreignKey(b.columns(argument(field, "@relation", "fields")), target.sqlName(), target.columns(argument(field, "@relation", "references")))
			continue
		} else if target != nil {
			kind = cmp.Or(firstArgument(target.declaration("@@map"), "@@map"), kind)
		}
		if kind = cmp.Or(prismaTypes[kind], kind); has(field, "@db.Uuid") {
			kind = "uuid"
		}
		if syntax.TokenAt(field, 2).Is("[") {
			kind += "[]"
		}
		fallback := firstArgument(field, "@default")
		t.column(column{
			name: name, typ: sqlType(kind), notNull: !has(field, "?"), auto: fallback == "autoincrement",
			fallback: map[string]string{"uuid": "gen_random_uuid()", "now": "now()", "true": "true", "false": "false"}[fallback],
		})
		for _, key := range prismaKeys {
			if has(field, key.mark) {
				t.key(key.sql, []string{name})
			}
		}
	}
	for _, line := range b.lines {
		for _, key := range prismaKeys {
			t.key(key.sql, b.columns(argument(line, "@"+key.mark, "fields")))
		}
	}
	b.file.add(b.line, "CREATE TABLE %s (%s)", b.sqlName(), t.items())
}

func has(line []syntax.Token, word string) bool { return syntax.Find(line, word) < len(line) }

// mapped returns the name that a field or an enum's value has in the database.
func mapped(line []syntax.Token) string { return cmp.Or(firstArgument(line, "@map"), line[0].Text) }

func arguments(line []syntax.Token, attribute string) [][]syntax.Token {
	if rest := syntax.After(line, syntax.Find(line, attribute)); syntax.TokenAt(rest, 0).Is("(") {
		return syntax.Items(rest[1:])
	}
	return nil
}

// argument returns the value of an attribute's argument that has the name, or of the first if that has none.
func argument(line []syntax.Token, attribute, name string) []syntax.Token {
	items := arguments(line, attribute)
	for _, item := range items {
		if syntax.StartsWith(item, name, ":") {
			return item[2:]
		}
	}
	if len(items) > 0 && !syntax.TokenAt(items[0], 1).Is(":") {
		return items[0]
	}
	return nil
}

func firstArgument(line []syntax.Token, attribute string) string {
	return content(syntax.TokenAt(argument(line, attribute, "name"), 0))
}

func content(t syntax.Token) string { return strings.Trim(t.Text, `"`) }
