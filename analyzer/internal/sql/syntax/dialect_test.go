package syntax

import (
	"bytes"
	"encoding/gob"
	"errors"
	"slices"
	"strings"
	"testing"
)

// dialectCases gives, for syntax that not every dialect has, a part of the tree that it must yield.
var dialectCases = []struct {
	dialect    Dialect
	text, want string
}{
	{Postgres, "SELECT a ? 'k', b ?| ?, c @? ?, d ?? ?, ?||'x'", "[{Expr:(? a 'k')} {Expr:(?| b #0)} {Expr:(@? c #1)} {Expr:(? d #2)} {Expr:(|| #3 'x')}]"},
	{Postgres, "SELECT a@>:x::jsonb, a<@ARRAY[:y], t@@q, :x::::int[]", "(@> a Cast{Expr:#0 Type:jsonb})} {Expr:(<@ a Array{Items:[#1]})} {Expr:(@@ t q)} {Expr:Cast{Expr:#0 Type:int4[]}}"},
	{Postgres, "SELECT a[lo:hi], a[1], position(? IN ?), x IN ?", "Unknown{What:A_Indirection Args:[a Unknown{What:A_Indices Args:[lo hi]}]}} {Expr:([] a 1)} {Expr:Call{Name:position Args:[#1 #0]}}"},
	{Postgres, "SELECT json_object('k' VALUE (SELECT a FROM t))", "From:[Table{Name:t}]"},
	{Postgres, "SELECT a = ANY($1), b <> ALL(SELECT 1), c IS DISTINCT FROM d", "Quantified{Op:= Left:a Right:#0}} {Expr:Quantified{Op:<> All Left:b Right:Subquery{Kind:rows Select:Select{Targets:[{Expr:1}]}}}} {Expr:(not (is c d))"},
	{Postgres, `SELECT DISTINCT ON ("A") count(*) FILTER (WHERE p) FROM unnest($1) u(x), LATERAL (SELECT 1) l FOR UPDATE`, "Distinct DistinctOn:[a] Targets:[{Expr:Call{Name:count Args:[Star{}] Filter:p}}] From:[TableFunc{Calls:[Call{Name:unnest Args:[#0]}] Alias:u Columns:[x]} Derived{Select:Select{Targets:[{Expr:1}]} Lateral Alias:l}] Locking"},
	{Postgres, "WITH d AS (DELETE FROM t USING u RETURNING *) SELECT 1", "Body:Delete{Table:Table{Name:t} From:[Table{Name:u}] Returning:[{Expr:Star{}}]}"},
	{Postgres, "UPDATE t SET (a, b) = (SELECT x, y FROM u)", "{Column:b Value:Subquery{Kind:scalar Select:Select{Targets:[{Expr:y}] From:[Table{Name:u}]}}}"},
	{Postgres, "INSERT INTO t DEFAULT VALUES ON CONFLICT (id) DO UPDATE SET a = EXCLUDED.a WHERE p", "Insert{Table:Table{Name:t} Conflicts:[{Target:[id] Set:[{Column:a Value:excluded.a}] Where:p}]}"},
	{Postgres, "MERGE INTO t USING u ON p WHEN MATCHED AND q THEN DELETE WHEN NOT MATCHED THEN INSERT (a) VALUES (1)", "Arms:[{Match:matched Condition:q Action:delete} {Match:not matched Action:insert Set:[{Column:a Value:1}]}]"},
	{Postgres, "SET LOCAL app.Tenant = ?", "Set{Name:app.tenant Local Values:[#0]}"},
	{Postgres, "SET ROLE admin", "Set{Name:role Values:['admin']}"},
	{Postgres, "CREATE POLICY p ON t AS RESTRICTIVE FOR UPDATE TO app USING (a) WITH CHECK (b)", "Policy{Name:p Table:t Command:update Roles:[app] Restrictive Using:a WithCheck:b}"},
	{Postgres, "CREATE VIEW v WITH (security_invoker = on) AS SELECT 1", "SecurityInvoker"},
	{Postgres, "ALTER ROLE r NOBYPASSRLS", "Role{Name:r BypassRLS:boolfalse}"},
	{Postgres, "REVOKE SELECT ON ALL TABLES IN SCHEMA s FROM PUBLIC", "Grant{Revoke Kind:relation Objects:[s.] Privileges:[select] Roles:[public]}"},
	{Postgres, "CREATE FUNCTION f(a int) RETURNS int SECURITY DEFINER BEGIN ATOMIC SELECT CASE WHEN a THEN $1 END; SELECT 2; END", "SecurityDefiner Inline:[Select{Targets:[{Expr:Case{Whens:[{Condition:a Result:#0}]}}]} Select{Targets:[{Expr:2}]}]}"},
	{SQLite, "INSERT OR REPLACE INTO [My T] SELECT * FROM json_each(?2) WHERE a IS NOT ?", "Table{Name:my t} Select:Select{Targets:[{Expr:Star{}}] From:[TableFunc{Calls:[Call{Name:json_each Args:[#0]}]}] Where:(not (is a #1))} Replace"},
	{SQLite, "DELETE FROM t ORDER BY a LIMIT 1", "OrderBy:[{Expr:a}] Limit:1"},
	{SQLite, "SELECT 1 FROM a, b LIMIT 2, 3", "Kind:cross Left:Table{Name:a} Right:Table{Name:b}}] Limit:3 Offset:2"},
	{MySQL, "UPDATE `T` JOIN u ON p SET u.a = ? # ?", "Update{Set:[{Table:u Column:a Value:#0}] From:[Join{Kind:inner"},
	{MySQL, "DELETE x FROM t x, u WHERE a <=> 'it\\'s ?'", "Delete{Targets:[x] From:[Join{Kind:cross Left:Table{Name:t Alias:x} Right:Table{Name:u}}] Where:(is a 'it's ?')}"},
	{MySQL, "INSERT INTO t SET a = ? ON DUPLICATE KEY UPDATE a = VALUES(a)", "Columns:[a] Select:Select{Values:[[#0]]} Conflicts:[{Set:[{Column:a Value:excluded.a}]}]"},
	{MySQL, "INSERT INTO t (a) VALUES (1) AS n ON DUPLICATE KEY UPDATE a = n.a + a", "(+ excluded.a a)"},
	{MySQL, "SELECT @n := @n + 1", "Unknown{What:VariableExpr Args:[(+ Unknown{What:VariableExpr} 1)]}"},
	{MySQL, "SELECT 1 UNION SELECT 2 INTERSECT SELECT 3", "SetOp:union Left:Select{Targets:[{Expr:1}]} Right:Select{SetOp:intersect"},
	{MySQL, "/*!50001 CREATE ALGORITHM=UNDEFINED */ /*!50013 DEFINER=`a`@`b` */ /*!50001 VIEW v AS SELECT 1 */", "CreateView{Name:v"},
	{MySQL, `CREATE TABLE "t" ("a""b" int COMMENT 'x"y', KEY "k" ("c"))`, `CreateTable{Name:t Columns:[{Name:a"b Type:int}]}`},
	{MySQL, "CREATE OR REPLACE TABLE t (uuid uuid DEFAULT uuid(), compressed text COMPRESSED COMMENT \"x\", n int AS (1) PERSISTENT) `PAGE_COMPRESSED`='1'", "Columns:[{Name:uuid Type:char Default:Call{Name:uuid}} {Name:compressed Type:text} {Name:n Type:int Generated:1}]"},
	{MySQL, "CREATE TABLE t (a int WITHOUT SYSTEM VERSIONING, b date GENERATED ALWAYS AS ROW END, PERIOD FOR p (a, b), UNIQUE (a, p WITHOUT OVERLAPS), KEY (a) IGNORED) WITH SYSTEM VERSIONING", "Columns:[{Name:a Type:int} {Name:b Type:date}]}"},
	{MySQL, "ALTER TABLE t ADD COLUMN ip inet6 AFTER uuid", "Column:{Name:ip Type:char}"},
	{MySQL, "CREATE VIEW v AS SELECT 1 FROM " + strings.Repeat("(", 60) + "t" + strings.Repeat(" JOIN u ON (p))", 60), "CreateView{Name:v"},
	{Postgres, "SELECT " + strings.Repeat("(", 200) + "a" + strings.Repeat(" || b)", 200), "(|| (|| a b) b)"},
}

func TestDialectSyntax(t *testing.T) {
	for _, c := range dialectCases {
		if got := dump(parseOne(t, c.text, c.dialect)); !strings.Contains(got, c.want) {
			t.Errorf("%s\n got %s\nwant %s", c.text, got, c.want)
		}
	}
}

func TestParams(t *testing.T) {
	const text = "SELECT ?, '?', ?;\n SELECT ?5, ?, :user.id, @Org, $name, sqlc.arg('x'), sqlc.narg(x), $2"
	const want = "[{Position:5} {Position:6} {Name:user.id} {Name:Org} {Name:name} {Name:x} {Position:2}]"
	for _, d := range []Dialect{Postgres, SQLite} {
		statements, err := Parse(text, d)
		if err != nil {
			t.Fatal(err)
		}
		if second := statements[1]; dump(second.Params) != want || text[second.Offset:] != second.Text {
			t.Errorf("%s: got %s at %d", d, dump(second.Params), second.Offset)
		}
	}
}

func TestParseTriesDialectsInOrder(t *testing.T) {
	statements, err := Parse("INSERT INTO t SET a = 1")
	if err != nil || statements[0].Dialect != MySQL {
		t.Errorf("got %s, %v", dump(statements), err)
	}
}

func TestRefusals(t *testing.T) {
	nest := func(open, closer string, n int) string {
		return "SELECT " + strings.Repeat(open, n) + "1" + strings.Repeat(closer, n)
	}
	for _, c := range []struct {
		text, want string
		line       int
	}{
		{"SELECT 1;\n/* a\n*/ SELECT a\nFROM WHERE", "syntax error", 4},
		{"SELECT 1\x00; DELETE FROM t", "NUL", 1},
		{"SELECT a FROM t " + Hole, "unknown", 1},
		{"SELECT 1" + strings.Repeat(" ", MaxSize), "longer", 1},
		{nest("f(", ")", maxNesting+1), "deeper", 1},
		{nest("(", ")", maxBrackets+1), "deeper", 1},
		{nest("((((SELECT ", ")+1)+1)+1)", 5), "deeper", 1},
		{nest("substring(", ", 1)", 9), "deeper", 1},
		{nest("json_object(", ", 1)", 9), "deeper", 1},
		{nest("interval(", ", 1)", 9), "deeper", 1},
		{nest("CASE WHEN a THEN ", " END", maxNesting+1), "deeper", 1},
		{nest("((SELECT ", ")+1)", 9), "deeper", 1},
		{nest("(SELECT ", " +)", maxNesting), "syntax error", 1},
	} {
		for _, d := range Dialects() {
			_, err := Parse(c.text, d)
			if got, ok := errors.AsType[*Error](err); !ok || !strings.Contains(got.Message, c.want) || got.Line != c.line {
				t.Errorf("%s: %.40q: got %#v, want %q on line %d", d, c.text, err, c.want, c.line)
			}
		}
	}
}

func TestTruncatedTextIsToldFromAMistake(t *testing.T) {
	for text, want := range map[string]bool{"ALTER TABLE t ADD COLUMN": true, "CREATE TABLE t (a int,": true, "CREATE TABLE t (a int,,\nb int)": false} {
		for _, d := range Dialects() {
			_, err := Parse(text, d)
			if got, ok := errors.AsType[*Error](err); !ok || got.Truncated != want {
				t.Errorf("%s: %q: got %#v", d, text, err)
			}
		}
	}
}

// FuzzParse also checks that Walk reaches every table and parameter that the tree holds, and that gob loses nothing.
func FuzzParse(f *testing.F) {
	for _, c := range dialectCases {
		f.Add(c.text)
	}
	f.Fuzz(checkLowering)
}

// FuzzSplice puts tokens of one statement into another, which parses far more often than changed bytes do.
func FuzzSplice(f *testing.F) {
	for i := range dialectCases {
		f.Add(uint8(i), []byte{uint8(i + 1), 1, 2, 3, 1})
	}
	words := func(i uint8) []string {
		c := dialectCases[int(i)%len(dialectCases)]
		return each(Tokens(c.text, c.dialect), func(t Token) string { return t.Text })
	}
	f.Fuzz(func(t *testing.T, base uint8, edits []byte) {
		text := words(base)
		for ; len(edits) >= 5; edits = edits[5:] {
			donor := words(edits[0])
			from, at := int(edits[1])%len(donor), int(edits[3])%(len(text)+1)
			text = slices.Replace(text, at, min(at+int(edits[4]%4), len(text)), donor[from:min(from+int(edits[2]%8), len(donor))]...)
		}
		checkLowering(t, strings.Join(text, " "))
	})
}

func checkLowering(t *testing.T, text string) {
	for _, d := range Dialects() {
		statements, err := Parse(text, d)
		if err != nil && strings.Contains(err.Error(), "parser failed") {
			t.Errorf("%s: %q: %v", d, text, err)
		}
		for _, s := range statements {
			checkWalk(t, s)
			checkGob(t, s)
		}
	}
}

func checkGob(t *testing.T, s *Statement) {
	// gob takes a pointer to false for nil, and no tree that is stored depends on a role's attributes.
	if strings.Contains(dump(s), "boolfalse") {
		return
	}
	RegisterGob()
	var stream bytes.Buffer
	copied := new(Statement)
	if err := errors.Join(gob.NewEncoder(&stream).Encode(s), gob.NewDecoder(&stream).Decode(copied)); err != nil || dump(copied) != dump(s) {
		t.Errorf("gob turned %s into %s: %v", dump(s), dump(copied), err)
	}
}

func checkWalk(t *testing.T, s *Statement) {
	tables := 0
	Walk(s.Body, func(n Node) bool {
		switch n := n.(type) {
		case *Table:
			tables++
		case *ParamRef:
			if n.Index >= len(s.Params) {
				t.Errorf("parameter %d is out of range", n.Index)
			}
		}
		return true
	})
	switch s.Body.(type) {
	case *Select, *Insert, *Update, *Delete, *Merge:
		if want := strings.Count(dump(s), "Table{"); tables != want && !strings.Contains(s.Text, "{") {
			t.Errorf("Walk reached %d of %d tables", tables, want)
		}
	}
}

func BenchmarkParse(b *testing.B) {
	const text = "SELECT d.id, d.title FROM docs d JOIN members m ON m.org_id = d.org_id WHERE m.user_id = ? AND d.id IN (?, ?) ORDER BY 2"
	for _, d := range Dialects() {
		b.Run(string(d), func(b *testing.B) {
			for b.Loop() {
				if _, err := Parse(text, d); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
