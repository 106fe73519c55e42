package syntax

import (
	"strings"
	"testing"
)

// salvageCases gives a part of the tree, which is "unknown" where the columns are, and "" where nothing is salvaged.
var salvageCases = []struct {
	text, want string
	exact      bool
}{
	{"CREATE TABLE t (id int, org_id int) %s", "{Name:org_id Type:int", true},
	{"CREATE TABLE IF NOT EXISTS t (id %s PRIMARY KEY, CHECK (%s))", "IfNotExists Columns:[{Name:id}] Constraints:[{Kind:primary key Columns:[id]}]", false},
	{"CREATE TABLE t (org_id {key} REFERENCES orgs (id) {cascade})", "Columns:[org_id] References:orgs RefColumns:[id]", false},
	{"ALTER TABLE t ADD COLUMN org_id %s, ADD n %s", "Column:{Name:org_id}} {Kind:", false},
	{"CREATE TABLE t (id int, %s)", "unknown", false},
	{"CREATE TABLE t (id int, " + Hole + ")", "{Name:" + Hole + "}]", false},
	{"CREATE TABLE t (id int,", "unknown", false},
	{"ALTER TABLE t ADD %s", "unknown", false},
	{"CREATE TABLE %s (id int)", "", false},
	{"create table failed", "", false},
	{"CREATE VIEW v AS %s", "", false},
}

func TestSalvage(t *testing.T) {
	for _, c := range salvageCases {
		for _, d := range Dialects() {
			s, ok := Salvage(c.text, d)
			got := ""
			if s.Statement != nil {
				got = dump(s.Statement)
			} else if ok {
				got = "unknown"
			}
			if !strings.Contains(got, c.want) || ok != (c.want != "") || ok && s.Table.Name != "t" || s.Exact != c.exact {
				t.Errorf("%s: %q: got %+v, %s", d, c.text, s, got)
			}
		}
	}
}

// FuzzSalvage checks that a table which parses has the same columns when it is salvaged.
func FuzzSalvage(f *testing.F) {
	for _, c := range salvageCases {
		f.Add(c.text)
	}
	f.Add("CREATE TABLE s.t (id int PRIMARY KEY, `n` decimal(3, 1) DEFAULT 1, UNIQUE (id))")
	names := func(t *CreateTable) string {
		return strings.Join(each(t.Columns, func(c ColumnDef) string { return c.Name }), ",")
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, d := range Dialects() {
			s, _ := Salvage(text, d)
			whole, err := Parse(text, d)
			if !s.Exact || err != nil || len(whole) != 1 {
				continue
			}
			got, _ := s.Statement.Body.(*CreateTable)
			if want, ok := whole[0].Body.(*CreateTable); ok && want.As == nil && names(got) != names(want) {
				t.Errorf("%s: salvaged %s of %s", d, names(got), names(want))
			}
		}
	})
}
