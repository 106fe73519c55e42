package syntax

import (
	"strings"
	"testing"
)

func parseOne(t *testing.T, text string, d Dialect) *Statement {
	t.Helper()
	statements, err := Parse(text, d)
	if err != nil || len(statements) != 1 {
		t.Fatalf("%s: Parse(%q) gave %d statements, error %v", d, text, len(statements), err)
	}
	return statements[0]
}

func TestDialectsGiveOneTree(t *testing.T) {
	const head = "Select{Targets:[{Expr:1}] From:[Table{Name:t}] Where:"
	for condition, want := range map[string]string{
		"A = ? AND (b = 'x' AND T.c != -1.5) OR NOT d": "(or (and (= a #0) (= b 'x') (<> t.c -1.5)) (not d))",
		"a IS NOT NULL AND b IS TRUE AND c = false":    "(and (not (is a null)) (is b true) (= c false))",
		"a NOT BETWEEN 1 AND :high":                    "(not (between a 1 #0))",
		"a NOT LIKE @p ESCAPE '!'":                     "(not (like a #0 '!'))",
		"a NOT IN ($2, $1, $2)":                        "(not Quantified{Op:= Left:a Right:Array{Items:[#0 #1 #0]}})",
		"a IN ?":                                       "Quantified{Op:= Left:a Right:Array{Items:[#0]}}",
		"a IN (SELECT b FROM u)":                       "Quantified{Op:= Left:a Right:Subquery{Kind:rows Select:Select{Targets:[{Expr:b}] From:[Table{Name:u}]}}}",
		"NOT EXISTS (SELECT u.* FROM s.u)":             "(not Subquery{Kind:exists Select:Select{Targets:[{Expr:Star{Table:u}}] From:[Table{Schema:s Name:u}]}})",
		"(a, b) < (1, 2)":                              "(< Row{Items:[a b]} Row{Items:[1 2]})",
		"COALESCE(a, (SELECT count(*))) > 0":           "(> Call{Name:coalesce Args:[a Subquery{Kind:scalar Select:Select{Targets:[{Expr:Call{Name:count Args:[Star{}]}}]}}]} 0)",
		"CASE a WHEN 1 THEN b ELSE NULL END":           "Case{Operand:a Whens:[{Condition:1 Result:b}] Else:null}",
		"CAST(a AS date) = CURRENT_DATE":               "(= Cast{Expr:a Type:date} Call{Name:current_date})",
		"tenantvet_hole AND x_tenantvet_hole.a":        "(and HoleExpr{Text:tenantvet_hole} HoleExpr{Text:x_tenantvet_hole.a})",
		"a = '%tenantvet_hole' OR b = $tenantvet_hole": "(or (= a HoleExpr{Text:%tenantvet_hole Quoted}) (= b HoleExpr{Text:tenantvet_hole}))",
	} {
		for _, d := range Dialects() {
			if got := dump(parseOne(t, "SELECT 1 FROM t WHERE "+condition, d)); got != head+want+"}" {
				t.Errorf("%s: %s\n got %s\nwant %s", d, condition, strings.TrimPrefix(got, head), want)
			}
		}
	}
}

func TestStatementsInEveryDialect(t *testing.T) {
	for text, want := range map[string]string{
		"SELECT DISTINCT a AS B FROM t x LEFT JOIN u ON p JOIN v USING (id) GROUP BY a HAVING q ORDER BY 1 DESC LIMIT ? OFFSET ?": "Select{Distinct Targets:[{Expr:a Alias:b}] From:[Join{Kind:inner Left:Join{Kind:left Left:Table{Name:t Alias:x} Right:Table{Name:u} On:p} Right:Table{Name:v} Using:[id]}] GroupBy:[a] Having:q OrderBy:[{Expr:1 Desc}] Limit:#0 Offset:#1}",
		"SELECT * FROM t NATURAL RIGHT JOIN (SELECT 1) d":                                                                         "Select{Targets:[{Expr:Star{}}] From:[Join{Kind:right Left:Table{Name:t} Right:Derived{Select:Select{Targets:[{Expr:1}]} Alias:d} Natural}]}",
		"WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT 2) SELECT n":                                                           "Select{With:With{Recursive CTEs:[{Name:c Columns:[n] Body:Select{SetOp:union All Left:Select{Targets:[{Expr:1}]} Right:Select{Targets:[{Expr:2}]}}}]} Targets:[{Expr:n}]}",
		"SELECT a EXCEPT SELECT b FROM t ORDER BY a LIMIT 3":                                                                      "Select{SetOp:except Left:Select{Targets:[{Expr:a}]} Right:Select{Targets:[{Expr:b}] From:[Table{Name:t}]} OrderBy:[{Expr:a}] Limit:3}",
		"SELECT sum(a) OVER w FROM t WINDOW w AS (PARTITION BY b)":                                                                "Select{Targets:[{Expr:Call{Name:sum Args:[a] Over:Window{PartitionBy:[b]}}}] From:[Table{Name:t}]}",
		"INSERT INTO t (a, b) VALUES (?, 1), (?, 2) RETURNING id, ?":                                                              "Insert{Table:Table{Name:t} Columns:[a b] Select:Select{Values:[[#0 1] [#1 2]]} Returning:[{Expr:id} {Expr:#2}]}",
		"INSERT INTO t (a) VALUES tenantvet_hole":                                                                                 "Insert{Table:Table{Name:t} Columns:[a] Select:Select{Values:[[HoleExpr{Text:tenantvet_hole}]]}}",
		"-- née\nUPDATE t SET a = 'é' /* ? */ WHERE id = ?;":                                                                      "Update{Table:Table{Name:t} Set:[{Column:a Value:'é'}] Where:(= id #0)}",
		"UPDATE t SET a = 1, tenantvet_hole WHERE p":                                                                              "Update{Table:Table{Name:t} Set:[{Column:a Value:1} {Column:tenantvet_hole Value:HoleExpr{Text:tenantvet_hole}}] Where:p}",
		"DELETE FROM log_tenantvet_hole WHERE p":                                                                                  "Delete{Table:Table{Name:log_tenantvet_hole Hole} Where:p}",
		"BEGIN":                                                                                                                   "Other{Verb:begin}",
		"CREATE UNIQUE INDEX i ON t (a, (lower(b)))":                                                                              "AlterTable{Name:t Changes:[{Kind:9 Constraint:{Kind:unique Name:i Columns:[a b]}}]}",
		"CREATE VIEW v (a) AS SELECT 1":                                                                                           "CreateView{Name:v Columns:[a] Select:Select{Targets:[{Expr:1}]}}",
		"ALTER TABLE t RENAME TO u":                                                                                               "Rename{Kind:relation From:t To:u}",
		"ALTER TABLE t RENAME COLUMN a TO b":                                                                                      "AlterTable{Name:t Changes:[{Kind:4 Name:a NewName:b}]}",
		"DROP TABLE IF EXISTS t":                                                                                                  "Drop{Kind:relation Names:[t]}",
		"CREATE TABLE t (a text NOT NULL DEFAULT 'x' UNIQUE, b date CHECK (b > 0), PRIMARY KEY (a, b), CONSTRAINT f FOREIGN KEY (b) REFERENCES u (id))": "CreateTable{Name:t Columns:[{Name:a Type:text NotNull Default:'x'} {Name:b Type:date}] Constraints:[{Kind:unique Columns:[a]} {Kind:check Columns:[b] Expr:(> b 0)} {Kind:primary key Columns:[a b]} {Kind:foreign key Name:f Columns:[b] References:u RefColumns:[id]}]}",
	} {
		for _, d := range Dialects() {
			if got := dump(parseOne(t, text, d)); got != want {
				t.Errorf("%s: %s\n got %s\nwant %s", d, text, got, want)
			}
		}
	}
}
