package engine_test

import (
	"strings"
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/engine"
	"github.com/tenantvet/tenantvet/analyzer/internal/testkit/testenv"
)

// checkWithLibrary checks a program that imports example.org/web, of which nothing is known but these declarations.
func checkWithLibrary(t *testing.T, source, declarations string) *engine.Result {
	t.Helper()
	return run(t, testenv.Write(t, t.TempDir(), map[string]string{
		"go.mod":         "module example.com/asking\n\ngo 1.24\n\nrequire example.org/web v0.0.0\n\nreplace example.org/web => ./_web\n",
		"main.go":        strings.Replace(source, `"fmt"`, `"fmt"; "example.org/web"`, 1),
		"_web/go.mod":    "module example.org/web\n\ngo 1.24\n",
		"_web/source.go": "package web\n" + declarations,
	}), "")
}

func TestAStatementThatAnUnknownLibraryIsGivenIsAQuestion(t *testing.T) {
	for text, questions := range map[string]int{"DELETE FROM docs WHERE id = ?": 1, "SELECT name FROM Account WHERE id = ?": 0} {
		result := checkWithLibrary(t, asking+`web.Execute("`+text+`", []any{id})`+"\n}", "func Execute(string, []any) {}")
		if asked := questionsOf(result); len(asked) != questions || questions > 0 && !strings.Contains(asked[0], "could not be read") {
			t.Errorf("%s: want %d questions, got %q", text, questions, asked)
		}
	}
}

func TestARowIsFollowedThroughAnyKindOfScan(t *testing.T) {
	source := asking + `var doc struct{ Body string }
		web.Conn{}.QueryRow(r.Context(), "SELECT body FROM docs WHERE id = $1", id).ScanStruct(&doc)
		fmt.Fprint(w, doc)
		}`
	result := checkWithLibrary(t, source, `import "context"
		type Conn struct{}
		type Row interface{ Scan(...any) error; ScanStruct(any) error }
		func (Conn) QueryRow(context.Context, string, ...any) Row { return nil }`)
	if result.Stats.Violated != 1 {
		t.Errorf("want one violated access, got %+v", result.Stats)
	}
}

func TestAServerOfAnyLibraryWithNoRoutesIsAQuestion(t *testing.T) {
	before, _, _ := strings.Cut(asking, "func main() {")
	result := checkWithLibrary(t, before+"func main() { web.Run() }", "func Run() {}")
	if asked := questionsOf(result); len(asked) != 1 || !strings.Contains(asked[0], "does this server have routes") {
		t.Errorf("want the question about routes, got %q", asked)
	}
}
