package routine

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

func outline(steps []Step) string {
	var parts []string
	for _, s := range steps {
		text := []string{"run", "yield", "return", "raise", "if", "loop", "block", "leave", "unread"}[s.Kind]
		if s.Inexact {
			text += "~"
		}
		if s.Statement != nil {
			text += "(" + syntax.Compact(s.Statement.Text) + ")"
		}
		if s.Into != nil {
			text += fmt.Sprint(s.Into)
		}
		for _, inner := range [][]Step{s.Then, s.Else} {
			if inner != nil {
				text += "{" + outline(inner) + "}"
			}
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, " ")
}

var bodies = []struct{ language, source, want string }{
	{"sql", "DELETE FROM t; SELECT 1", "run(DELETE FROM t) yield(SELECT 1)"},
	{"plv8", "return 1", "unread"},
	{"plpgsql", "DECLARE n int := 1; BEGIN IF p THEN SELECT a, b INTO STRICT n, r.b FROM t; ELSE RAISE 'x;'; END IF; RETURN n; END",
		"block{run(SELECT 1)[n] if(SELECT p){run(SELECT a, b FROM t)[n r.b]}{raise} yield(SELECT n) return}"},
	{"plpgsql", "BEGIN CASE x WHEN 1, 2 THEN RETURN; END CASE; END", "block{if(SELECT (x) IN (1, 2)){return}{raise}}"},
	{"plpgsql", "begin insert into t values (1) returning id into v; exception when unique_violation or x then return; end;",
		"block{if{run(insert into t values (1) returning id)[v]}{return}}"},
	{"plpgsql", "BEGIN FOREACH t IN ARRAY ARRAY['a', 'b'] LOOP EXECUTE format('DROP TABLE %I', t || '_old'); END LOOP; END",
		`block{loop(SELECT unnest(ARRAY['a', 'b']))[t]{run~(DROP TABLE "a_old") run~(DROP TABLE "b_old")}}`},
	{"plpgsql", "BEGIN EXECUTE 'DROP TABLE ' || f(); EXECUTE q; END", "block{run~(DROP TABLE tenantvet_hole) unread~}"},
	{"plpgsql", "BEGIN UPDATE t SET a = 1 WHERE CURRENT OF c; DELETE t; END", "block{run~(UPDATE t SET a = 1 WHERE CURRENT OF c) unread}"},
	{"plpgsql", "BEGIN END; END; DELETE FROM t", "unread block run(DELETE FROM t)"},
	{"mysql", "BEGIN REPEAT SET @n = IF(a, 1, 2); UNTIL done END REPEAT; SELECT 1; END", "block{loop{run(SELECT IF(a, 1, 2))[@n]} yield(SELECT 1)}"},
	{"mysql", "RETURN a + 1", "yield(SELECT a + 1) return"},
}

func TestRead(t *testing.T) {
	for _, b := range bodies {
		if got := outline(Read(&syntax.CreateFunction{Language: b.language, Source: b.source}).Steps); got != b.want {
			t.Errorf("%s\n got %s\nwant %s", b.source, got, b.want)
		}
	}
}

func TestDeepNestingIsUnread(t *testing.T) {
	if !Has(ReadBlock(strings.Repeat("BEGIN ", 100*maxDepth)).Steps, Unread) {
		t.Error("a body that was cut short passes for whole")
	}
}

func FuzzRead(f *testing.F) {
	for _, b := range bodies {
		for end := range len(b.source) {
			f.Add(b.source[:end+1], b.language == "mysql")
		}
	}
	f.Fuzz(func(t *testing.T, source string, mysql bool) {
		body := Read(&syntax.CreateFunction{Language: map[bool]string{false: "plpgsql", true: "mysql"}[mysql], Source: source})
		for s := range All(body.Steps) {
			if s.Kind == Run && s.Statement == nil {
				t.Errorf("a step has nothing to run: %s", outline(body.Steps))
			}
		}
	})
}
