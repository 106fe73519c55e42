package analyzer_test

import (
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/tools/go/analysis/analysistest"

	"github.com/tenantvet/tenantvet/analyzer"
	"github.com/tenantvet/tenantvet/analyzer/internal/testkit/testenv"
)

// TestAnalyzer runs under go/analysis, where each package sees the others only through facts.
func TestAnalyzer(t *testing.T) {
	testdata := testenv.Testdata(t)
	root := testenv.Write(t, t.TempDir(), map[string]string{
		"go.mod": testenv.Read(t, filepath.Join(testdata, "go.mod")),
		"go.sum": testenv.Read(t, filepath.Join(testdata, "go.sum")),
	})
	if err := os.CopyFS(filepath.Join(root, "facts"), os.DirFS(filepath.Join(testdata, "facts"))); err != nil {
		t.Fatal(err)
	}
	analysistest.Run(t, root, analyzer.Analyzer, "./facts/...")
}
