package cli

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/output/audit"
	"github.com/tenantvet/tenantvet/analyzer/internal/testkit/testenv"
)

func audited(t *testing.T) string {
	t.Setenv("TENANTVET_CACHE", t.TempDir())
	return testenv.Write(t, t.TempDir(), testenv.Archive(t, "audit.txtar"))
}

func TestAuditText(t *testing.T) {
	dir := audited(t)
	invoke(dir).expect(t, exitFindings) // an audit must not make do with this cached run
	run := invoke(dir, "audit")
	run.expect(t, exitClean)
	testenv.Golden(t, filepath.Join(testenv.Testdata(t), "audit.txt"), run.stdout)
}

func TestAuditJSON(t *testing.T) {
	var a audit.Audit
	if err := json.Unmarshal([]byte(invoke(audited(t), "audit", "-format=json").stdout), &a); err != nil {
		t.Fatal(err)
	}
	counts := []int{len(a.Tables), len(a.Entries), len(a.Unreadable), len(a.Questions), len(a.Unforced), len(a.Suppressions), len(a.Nolints)}
	if !slices.Equal(counts, []int{5, 6, 1, 1, 1, 2, 1}) || *a.Suppressions[0].Hides != 3 || a.Suppressions[0].Until != "2999-01-01" {
		t.Errorf("counts %v in %+v", counts, a)
	}
}

func TestAuditOfABrokenProjectFails(t *testing.T) {
	dir := testenv.Write(t, audited(t), map[string]string{"broken.go": "package audited\n\nvar _ int = \"\"\n"})
	invoke(dir, "audit", "-format=html").expect(t, exitTrouble, "not loaded</span> <code>broken.go", "</html>")
}

var (
	markupTag = regexp.MustCompile(`<[^>]*>`)
	tagValue  = regexp.MustCompile(`"[^"]*"`)
	linkOrID  = regexp.MustCompile(`(href|id)="([^"]*)"`)
)

// TestAuditKeepsHostileTextAsText compares the markup for a harmless word with that for an attack.
func TestAuditKeepsHostileTextAsText(t *testing.T) {
	run := func(word, format string) string {
		quoted := `"t` + strings.ReplaceAll(word, `"`, `""`) + `"`
		source := `package audited

import "net/http"

func More(mux *http.ServeMux) {
	mux.HandleFunc(` + strconv.Quote("/"+word) + `, func(w http.ResponseWriter, r *http.Request) {
		//tenantvet:ignore id-only-write -- a reason with ` + word + `
		db.Exec(` + strconv.Quote("DELETE FROM "+quoted+" WHERE id = $1") + `, r.FormValue("id")) //nolint // ` + word + `
		db.Exec(` + strconv.Quote("SELECT FROM FROM "+word) + `)
	})
}
`
		ddl := "CREATE TABLE " + quoted + " (id int PRIMARY KEY, doc_id bigint NOT NULL REFERENCES docs);"
		dir := testenv.Write(t, audited(t), map[string]string{"more.go": source, "more.sql": ddl, ".tenantvet.yaml": "schema: [schema.sql, more.sql]\n"})
		result := invoke(dir, "audit", "-format="+format)
		result.expect(t, exitClean)
		return result.stdout
	}
	markup := func(page string) string {
		return tagValue.ReplaceAllString(strings.Join(markupTag.FindAllString(page, -1), ""), "")
	}
	const attack = "z\"'></title></svg><script>x()</script>\x1b[2J"
	page := run(attack, "html")
	if markup(page) != markup(run("zharmless", "html")) || strings.Count(page, "&lt;script&gt;") < 8 {
		t.Errorf("the markup changed, or the text is missing:\n%s", page)
	}
	for _, link := range linkOrID.FindAllStringSubmatch(page, -1) {
		if id, local := strings.CutPrefix(link[2], "#"); link[1] == "href" && (!local || !strings.Contains(page, `id="`+id+`"`)) {
			t.Errorf("%s leads nowhere on the page", link[0])
		}
	}
	if text := run(attack, "text"); strings.Contains(text, "\x1b") || !strings.Contains(text, "<script>") {
		t.Errorf("the text steers the terminal, or is missing:\n%q", text)
	}
}
