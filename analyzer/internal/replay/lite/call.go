package lite

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// Generated stands for a random identifier.
const Generated = "generated-id"

// functions maps a function to SQLite's. Only those that the sqlite3 shell has had since 3.39 are used.
var functions = func() map[string]string {
	names := map[string]string{
		"char_length": "length", "character_length": "length", "octet_length": "length", "btrim": "trim", "substring": "substr",
		"strpos": "instr", "position": "instr", "if": "iif", "lcase": "lower", "ucase": "upper",
		"cardinality": "json_array_length", "jsonb_array_length": "json_array_length", "jsonb_typeof": "json_type", "json_typeof": "json_type",
		"json_build_object": "json_object", "jsonb_build_object": "json_object", "json_build_array": "json_array", "jsonb_build_array": "json_array",
		"to_json": "json_quote", "to_jsonb": "json_quote", "string_agg": "group_concat",
		"array_agg": "json_group_array", "json_agg": "json_group_array", "jsonb_agg": "json_group_array", "json_arrayagg": "json_group_array",
		"json_object_agg": "json_group_object", "jsonb_object_agg": "json_group_object",
		"bool_or": "max", "bool_and": "min", "every": "min", "any_value": "min", "unix_timestamp": "unixepoch",
	}
	for name := range strings.FieldsSeq(`abs avg coalesce count date datetime dense_rank first_value group_concat hex ifnull iif
		instr json json_array json_array_length json_extract json_group_array json_group_object json_insert json_object json_patch
		json_remove json_set json_type json_valid julianday lag last_value lead length lower ltrim max min ntile nullif rank
		replace round row_number rtrim strftime substr sum time total trim typeof unixepoch upper`) {
		names[name] = name
	}
	return names
}()

// IsNow reports whether a call yields the present time.
func IsNow(call *syntax.Call) bool {
	switch call.Name {
	case "now", "current_timestamp", "current_date", "curdate", "localtimestamp", "clock_timestamp", "statement_timestamp",
		"transaction_timestamp", "utc_timestamp", "sysdate":
		return true
	}
	return false
}

func (p *printer) call(c *syntax.Call) string {
	if body := Inlined(c, p.schema); body != nil {
		p.learnTables(body)
		return p.expr(body)
	}
	if text, ok := p.rewritten(c); ok {
		return text
	}
	if p.isRoutine(c) {
		// It may refuse the caller, or mask or replace the value.
		return p.fail("the statement calls the stored routine %s, which is not replayed", c.Name)
	}
	name, known := functions[c.Name]
	if !known || c.Schema != "" {
		return p.standIn(syntax.Name{Schema: c.Schema, Name: c.Name}.String()+"()", c.Args)
	}
	args := c.Args
	if c.Distinct {
		// SQLite allows DISTINCT with one argument only, and so with no separator.
		args = args[:1]
	}
	text := join(args, p.expr)
	switch {
	case c.Distinct:
		text = "DISTINCT " + text
	case name == "coalesce" && len(args) == 1:
		text += ", NULL"
	}
	text = name + "(" + text + ")"
	if c.Filter != nil {
		text += " FILTER (WHERE " + p.condition(c.Filter, true) + ")"
	}
	if c.Over != nil {
		text += " OVER (" + strings.TrimSpace(list(" PARTITION BY ", c.Over.PartitionBy, p.expr)+p.orderBy(c.Over.OrderBy)) + ")"
	}
	return text
}

// isRoutine reports whether a call is of the project's own code, and not of the database's.
func (p *printer) isRoutine(c *syntax.Call) bool {
	return c.Schema != "" && c.Schema != "pg_catalog" || p.schema.Catalog.Function(c.Schema, c.Name) != nil
}

// rewritten writes the functions that SQLite spells in another shape.
func (p *printer) rewritten(c *syntax.Call) (string, bool) {
	args := c.Args
	switch name := c.Name; {
	case IsSession(c):
		p.note("%s is taken to be the caller's identity", name)
		return "?0", true
	case IsNow(c):
		return Quote(Now), true
	case name == "gen_random_uuid" || name == "uuid" || name == "uuidv7" || strings.HasPrefix(name, "uuid_generate_"):
		return Quote(Generated), true
	case len(args) == 0:
	case name == "greatest" || name == "least":
		return p.extreme(c), true
	case name == "concat":
		return "(" + strings.Join(each(args, func(e syntax.Expr) string { return "coalesce(" + p.expr(e) + ", '')" }), " || ") + ")", true
	case name == "make_interval":
		p.note("the first argument of make_interval() is read as seconds")
		return p.operand(args[0]), true
	case name == "array_length":
		return "nullif(json_array_length(" + p.expr(args[0]) + "), 0)", true
	case name == "array_append" && len(args) == 2:
		return "json_insert(coalesce(" + p.expr(args[0]) + ", '[]'), '$[#]', " + p.expr(args[1]) + ")", true
	case name == "unnest":
		p.note("unnest() in a select list yields the first item, and each seeded list has one")
		return "json_extract(" + p.expr(args[0]) + ", '$[0]')", true
	case name == "json_unquote" || name == "timezone":
		if name == "timezone" {
			p.note("time zones are ignored")
		}
		return p.operand(args[len(args)-1]), true
	case (name == "date_add" || name == "date_sub") && len(args) == 3:
		if unit, ok := args[2].(*syntax.Literal); ok {
			sign := map[string]string{"date_add": "+", "date_sub": "-"}[name]
			return shift(p.expr(args[0]), sign, p.operand(args[1])+" * "+p.interval("1 "+unit.Value)), true
		}
	}
	return "", false
}

// extreme writes GREATEST or LEAST, which pass over NULL in PostgreSQL.
func (p *printer) extreme(c *syntax.Call) string {
	args := each(c.Args, p.expr)
	all := strings.Join(args, ", ")
	switch {
	case len(args) == 1:
		return "(" + all + ")"
	case len(args)*len(all) > maxText:
		return p.tooLarge()
	case p.dialect == syntax.Postgres:
		all = join(args, func(arg string) string { return "coalesce(" + arg + ", " + all + ")" })
	}
	return map[string]string{"greatest": "max(", "least": "min("}[c.Name] + all + ")"
}

type unit struct {
	prefix  string
	seconds float64
}

var (
	intervalPart = regexp.MustCompile(`(-?[\d.]+)\s*([a-z]*)`)
	// units is searched in order, by prefix.
	units = []unit{{"mic", 1e-6}, {"mil", 1e-3}, {"ms", 1e-3}, {"mo", 30 * 86400}, {"m", 60}, {"h", 3600}, {"d", 86400}, {"w", 7 * 86400}, {"y", 365 * 86400}, {"", 1}}
)

// interval writes the seconds of a text such as "1 day 2 hours".
func (p *printer) interval(text string) string {
	total := 0.0
	for _, part := range intervalPart.FindAllStringSubmatch(strings.ToLower(text), -1) {
		amount, err := strconv.ParseFloat(part[1], 64)
		if err != nil || strings.Contains(text, ":") {
			return p.standIn("the interval "+text, nil)
		}
		total += amount * units[slices.IndexFunc(units, func(u unit) bool { return strings.HasPrefix(part[2], u.prefix) })].seconds
	}
	return signed(strconv.FormatFloat(total, 'f', -1, 64))
}
