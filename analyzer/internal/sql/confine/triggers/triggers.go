// Package triggers finds the triggers whose statements may change another owner's rows.
//
// The row that fires a trigger is judged where the program writes it. So a trigger's statement is sound if that
// row's owner, key or references confine it, as the parameters of a routine would.
package triggers

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/catalog"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax/routine"
)

// events are those of the triggers that each access may fire. REPLACE deletes the old row.
var events = map[confine.Access][]string{
	confine.Insert: {"insert"}, confine.Update: {"update"}, confine.Delete: {"delete"}, confine.Upsert: {"update", "delete"},
}

// FiredBy returns the triggers that a reference may fire.
func FiredBy(ref *confine.Ref) (fired []*catalog.Trigger) {
	if ref.Table.Definition == nil {
		return nil
	}
	fires := func(event string) bool {
		return slices.Contains(events[ref.Access], event) || ref.Truncates && event == "truncate"
	}
	for _, t := range ref.Table.Definition.Triggers {
		if slices.ContainsFunc(t.Events, fires) {
			fired = append(fired, t)
		}
	}
	return fired
}

// Strays reports whether a trigger on a table, or one that it fires, may write rows that the fired row does not lead to.
func Strays(s *ownership.Schema, on *ownership.Table, t *catalog.Trigger) bool {
	return strays(s, on, t, map[*catalog.Trigger]bool{})
}

func strays(s *ownership.Schema, on *ownership.Table, t *catalog.Trigger, seen map[*catalog.Trigger]bool) bool {
	if seen[t] {
		return false
	}
	seen[t] = true
	verdict, columns := judge(s, t)
	if verdict == nil {
		return false
	}
	tied := func(l *confine.RowFilter) bool {
		if l.Op != confine.Keyed {
			return false
		}
		return l.Predicate.Role == confine.Session || l.Predicate.Param >= 0 && l.Predicate.Role <= confine.Key && vouches(on, columns[l.Predicate.Param])
	}
	return len(verdict.Unread) > 0 || slices.ContainsFunc(verdict.Refs, func(ref *confine.Ref) bool {
		return ref.Table.Owned() && !isConfined(ref, tied) ||
			slices.ContainsFunc(FiredBy(ref), func(next *catalog.Trigger) bool { return strays(s, ref.Table, next, seen) })
	})
}

// vouches reports whether a column of a row that is the caller's leads only to other such rows.
func vouches(t *ownership.Table, column string) bool {
	role := t.Role(column)
	return t.Owned() && (role == ownership.Owner || role == ownership.Key || t.Reference(column) != nil)
}

// isConfined reports whether a reference keeps to tied rows. A new row is as good as the owner or parent that it gets.
func isConfined(ref *confine.Ref, tied func(*confine.RowFilter) bool) bool {
	switch ref.Access {
	case confine.Read:
		return true
	case confine.Insert:
		keys := slices.DeleteFunc(slices.Clone(ref.Stores), func(store confine.Store) bool { return store.Filter == nil })
		return len(keys) == 0 || slices.ContainsFunc(keys, func(store confine.Store) bool {
			return store.Filter.Confines(tied) || store.From != nil && store.From.Filter.Confines(tied)
		})
	}
	return ref.Filter.Confines(tied)
}

// asRoutine is the name under which a trigger's body is called.
const asRoutine = "tenantvet_trigger"

// judge judges a trigger's body as a routine whose parameters are the columns of the row that it names. It
// returns those too. The verdict is nil if the schema lacks the body.
func judge(s *ownership.Schema, t *catalog.Trigger) (*confine.Verdict, []string) {
	def, dialect := syntax.CreateFunction{Source: bodyOf(t), Language: "mysql"}, t.Dialect
	if t.Function.Name != "" {
		fn := s.Catalog.Function(t.Function.Schema, t.Function.Name)
		if fn == nil || fn.Definition.Language == "c" {
			return nil, nil
		}
		def, dialect = fn.Definition, syntax.Postgres
	}
	var columns, placeholders []string
	def.Name, def.Returns = syntax.Name{Name: asRoutine}, "void"
	def.Source, def.Args, columns = withParameters(def.Source, dialect)
	if dialect == syntax.SQLite {
		def = asSQL(def)
	}
	for i := range columns {
		placeholders = append(placeholders, fmt.Sprint("$", i+1))
	}
	call, err := syntax.Parse("SELECT "+asRoutine+"("+strings.Join(placeholders, ", ")+")", syntax.Postgres)
	if err != nil {
		return &confine.Verdict{Unread: []string{t.Name}}, nil
	}
	schema, tables := *s, *s.Catalog
	schema.Catalog, tables.Functions = &tables, maps.Clone(tables.Functions)
	tables.Functions[asRoutine] = &catalog.Function{Key: asRoutine, Name: asRoutine, Definition: def, Body: routine.Read(&def)}
	return confine.Judge(call[0], &schema), columns
}

// bodyOf returns the statements of a trigger that has no function, without what says when it fires.
func bodyOf(t *catalog.Trigger) string {
	tokens := syntax.Tokens(t.Source, t.Dialect)
	if t.Dialect == syntax.SQLite {
		body := syntax.After(tokens, slices.IndexFunc(tokens, func(t syntax.Token) bool { return t.Is("begin") }))
		return syntax.TextOf(t.Source, body[:max(0, len(body)-1)])
	}
	if tokens = syntax.SkipWords(tokens, "for", "each", "row"); syntax.TokenAt(tokens, 0).Is("follows", "precedes") {
		tokens = syntax.After(tokens, 1)
	}
	return syntax.TextOf(t.Source, tokens)
}

// withParameters puts a parameter in the place of each column of the new or the old row.
func withParameters(source string, d syntax.Dialect) (text string, args []syntax.Argument, columns []string) {
	var out strings.Builder
	tokens, done := syntax.Tokens(source, d), 0
	for i, t := range tokens {
		column := syntax.TokenAt(tokens, i+2)
		if t.Offset < done || !t.Is("new", "old") || !syntax.TokenAt(tokens, i+1).Is(".") || column.Is("*") || column.Name() == "" {
			continue
		}
		at := slices.Index(columns, column.Name())
		if at < 0 {
			at, columns = len(columns), append(columns, column.Name())
			args = append(args, syntax.Argument{Name: fmt.Sprint(asRoutine, "_", at), In: true})
		}
		out.WriteString(source[done:t.Offset] + args[at].Name)
		done = column.End()
	}
	return out.String() + source[done:], args, columns
}

// asSQL turns a body that is a list of SQLite's statements into a function in plain SQL.
func asSQL(def syntax.CreateFunction) syntax.CreateFunction {
	statements, err := syntax.Parse(def.Source, syntax.SQLite)
	if def.Language, def.Source, def.Inline = "sql", "", statements; err != nil {
		def.Language = "unknown"
	}
	return def
}
