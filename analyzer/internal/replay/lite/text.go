// Package lite writes SQLite from the tree of any dialect.
//
// Everything that it writes is on one line, with users' text inside quotes, so that a script made of
// it holds no dot-command and no statement but the intended ones.
package lite

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// Now is the time at which translated statements run, so that a proof is the same every day.
const Now = "2030-01-01 00:00:00"

const reserved = ` add all alter and as autoincrement between case cast check collate commit constraint create cross
 current_date current_time current_timestamp default deferrable delete distinct drop else escape except exists false filter
 foreign from full glob group having if in index indexed inner insert intersect into is isnull join left like limit match
 natural not nothing notnull null on or order outer over primary raise recursive references regexp returning right select
 set table then to transaction true union unique update using values when where window with `

// Name quotes an identifier where it needs that.
func Name(name string) string {
	plain := name != "" && !unicode.IsDigit(rune(name[0])) && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789_") == ""
	if plain && !strings.Contains(reserved, " "+name+" ") && !strings.Contains(reserved, " "+name+"\n") {
		return name
	}
	// Unlike double quotes, these never turn into a string where no such column exists.
	return "`" + oneLine(strings.ReplaceAll(name, "`", "``")) + "`"
}

// Names lists identifiers.
func Names(names []string) string { return join(names, Name) }

func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// Quote spells a string.
func Quote(text string) string {
	if !strings.ContainsFunc(text, unicode.IsControl) {
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	var parts []string
	for text != "" {
		at := strings.IndexFunc(text, unicode.IsControl)
		if at < 0 {
			parts = append(parts, Quote(text))
			break
		}
		control := []rune(text[at:min(at+2, len(text))])[0]
		parts = append(parts, Quote(text[:at]), "char("+strconv.Itoa(int(control))+")")
		text = text[at+len(string(control)):]
	}
	return "(" + strings.Join(parts, " || ") + ")"
}

// Constant spells a literal.
func Constant(l syntax.Literal) string {
	switch l.Kind {
	case syntax.Bool:
		return strings.ToUpper(l.Value)
	case syntax.Number:
		return strings.ReplaceAll(l.Value, "_", "")
	case syntax.String:
		return Quote(l.Value)
	case syntax.Bytes:
		return "x" + Quote(l.Value)
	}
	return "NULL"
}

// Bind puts a value in place of each ?N. The index is N-1, and Session for the session's identity.
func Bind(sql string, value func(index int) string) string {
	var out strings.Builder
	tokens := syntax.Tokens(sql, syntax.SQLite)
	end := 0
	for i := 0; i < len(tokens); i++ {
		t := tokens[i]
		if i > 0 && t.Offset > end && !t.Is(",", ")") && !tokens[i-1].Is("(") {
			out.WriteByte(' ')
		}
		switch end = t.End(); {
		case t.Is("?") && i+1 < len(tokens) && tokens[i+1].Kind == syntax.NumberToken:
			i++
			n, _ := strconv.Atoi(tokens[i].Text) // This package and sqltree write the numbers.
			end = tokens[i].End()
			out.WriteString(signed(value(n - 1)))
		case t.Kind == syntax.StringToken && len(t.Text) > 1:
			out.WriteString(Quote(strings.ReplaceAll(t.Text[1:len(t.Text)-1], "''", "'")))
		default:
			out.WriteString(oneLine(t.Text))
		}
	}
	return out.String()
}

// signed keeps a minus sign from meeting another, which would start a comment.
func signed(value string) string {
	if strings.HasPrefix(value, "-") {
		return "(" + value + ")"
	}
	return value
}

// Session is the index under which Bind asks for the identity of the database session.
const Session = -1

var sessionFunctions = map[string]bool{
	"current_setting": true, "current_user": true, "session_user": true, "current_role": true, "auth.uid": true,
}

// IsSession reports whether a call yields the identity of the database session.
func IsSession(call *syntax.Call) bool {
	return sessionFunctions[syntax.Name{Schema: call.Schema, Name: call.Name}.String()]
}

// Kind groups the types that SQLite holds alike.
type Kind uint8

// The kinds of value. A List is held as a JSON array, and an Interval as a number of seconds.
const (
	Untyped Kind = iota
	Text
	Real
	Integer
	Interval
	Bool
	Time
	JSON
	List
)

var integerType = regexp.MustCompile(`\b(tiny|small|medium|big|u)?(int(eger|\d*)|serial\d?)\b`)

// KindOf classifies a type as sqltree spells it.
func KindOf(name string) Kind {
	has := func(parts ...string) bool {
		for _, part := range parts {
			if strings.HasPrefix(name, part) {
				return true
			}
		}
		return false
	}
	switch {
	case name == "":
		return Untyped
	case strings.HasSuffix(name, "[]"):
		return List
	case name == "interval":
		return Interval
	case name == "bool", name == "boolean", name == "bit":
		return Bool
	case name == "json", name == "jsonb":
		return JSON
	case name == "date", name == "time", has("timestamp", "datetime", "timetz"):
		return Time
	case has("float", "double", "real", "numeric", "decimal"):
		return Real
	case integerType.MatchString(name):
		return Integer
	}
	return Text
}

func join[T any](items []T, spell func(T) string) string {
	return strings.Join(each(items, spell), ", ")
}

func each[T any](items []T, spell func(T) string) []string {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = spell(item)
	}
	return parts
}
