package syntax

import (
	"slices"
	"testing"
)

var splitCases = []struct {
	dialect Dialect
	text    string
	want    []string
}{
	{Postgres, "\ufeffa ';' ; -- ;\r\n;b /* /* ; */ ; */ \";\"", []string{"a ';'", `b /* /* ; */ ; */ ";"`}},
	{Postgres, "DO $x$ $$;$$ ; $x$; a E'\\';'; b '\\'; c", []string{"DO $x$ $$;$$ ; $x$", `a E'\';'`, `b '\'`, "c"}},
	{Postgres, "\\restrict it's\nCOPY t FROM stdin;\n1\t';\n\\.\na \\gexec\nb", []string{"COPY t FROM stdin", "a", "b"}},
	{Postgres, "BEGIN; CREATE RULE r AS ON x DO (a; b); END", []string{"BEGIN", "CREATE RULE r AS ON x DO (a; b)", "END"}},
	{SQLite, "CREATE TRIGGER t BEGIN a CASE b END; new.end; END; c", []string{"CREATE TRIGGER t BEGIN a CASE b END; new.end; END", "c"}},
	{Postgres, "CREATE FUNCTION f(begin int) RETURN 1; a; END", []string{"CREATE FUNCTION f(begin int) RETURN 1", "a", "END"}},
	{Postgres, "CREATE TRIGGER t AFTER UPDATE OF begin ON a; b; c", []string{"CREATE TRIGGER t AFTER UPDATE OF begin ON a", "b", "c"}},
	{SQLite, "CREATE TABLE event (begin int); a", []string{"CREATE TABLE event (begin int)", "a"}},
	{MySQL, "CREATE PROCEDURE p() BEGIN IF a THEN b; END IF; END; c", []string{"CREATE PROCEDURE p() BEGIN IF a THEN b; END IF; END", "c"}},
	{MySQL, "DELIMITER $$\r\na; END$$\r\nDELIMITER ;\r\nb; # ;\nc", []string{"a; END", "b", "c"}},
}

func TestSplit(t *testing.T) {
	for _, c := range splitCases {
		if got := each(Split(c.text, c.dialect), func(p Piece) string { return p.Text }); !slices.Equal(got, c.want) {
			t.Errorf("%q\n got %q\nwant %q", c.text, got, c.want)
		}
	}
}

func FuzzSplit(f *testing.F) {
	for _, c := range splitCases {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, d := range Dialects() {
			end := 0
			for _, p := range Split(text, d) {
				if p.Text == "" || p.Offset < end || text[p.Offset:p.Offset+len(p.Text)] != p.Text {
					t.Fatalf("%s: %+v is not the next part of the text", d, p)
				}
				end = p.Offset + len(p.Text)
			}
		}
	})
}

func TestTextForms(t *testing.T) {
	const text = "-- name: Get\r\nSelect a,\n\t'--  B' /* why */FROM t;"
	if got, want := Comments(text), []Token{{CommentToken, "-- name: Get", 0}, {CommentToken, "/* why */", 33}}; !slices.Equal(got, want) {
		t.Errorf("Comments = %v", got)
	}
	if got := Compact(text); got != "Select a, '--  B' FROM t;" {
		t.Errorf("Compact = %q", got)
	}
	if got := Normalize(text); got != "select a , '--  B' from t" {
		t.Errorf("Normalize = %q", got)
	}
	if !LooksLikeSQL(text) || !LooksLikeSQL("(SELECT 1)") || LooksLikeSQL("selected rows") || LooksLikeSQL("") {
		t.Error("LooksLikeSQL misjudged a text")
	}
}
