package load

import (
	"errors"
	"fmt"
	"go/build"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"go/version"

	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
)

// maxProblems is how many errors of one package are worth showing.
const maxProblems = 5

// newestGo is the latest language version that this build's type checker knows.
var newestGo = build.Default.ReleaseTags[len(build.Default.ReleaseTags)-1]

// knownVersion lets code for a later Go be read as the latest that we know, and not be refused.
func knownVersion(goVersion string) string {
	if version.Compare(version.Lang(goVersion), newestGo) > 0 {
		return newestGo
	}
	return goVersion
}

func (n *node) goVersion() string {
	if n.Module == nil || n.Module.GoVersion == "" {
		return ""
	}
	return "go" + n.Module.GoVersion
}

func (n *node) typesConfig(onError func(error)) *types.Config {
	return &types.Config{
		Importer:    n,
		Error:       onError,
		FakeImportC: len(n.CgoFiles) > 0,
		Sizes:       types.SizesFor("gc", build.Default.GOARCH),
	}
}

// summarise checks the whole package, and keeps only its summary and its problems.
func (n *node) summarise() {
	src := ir.Source{Root: n.plan.workspace.Root, Fset: n.plan.fset}
	faults := n.parse(&src)
	faults = append(faults, n.typeCheck(&src)...)
	if n.Error != nil && len(n.problems) == 0 {
		n.problems = append(n.problems, n.listProblem())
	}
	if len(faults) == 0 && len(n.CgoFiles) == 0 {
		n.summary, _ = ir.Build(src) // salvage meets the same error
	}
	if n.summary == nil {
		n.salvage(src, faults)
	}
	if extra := len(n.problems) - maxProblems; extra > 1 {
		n.problems = append(n.problems[:maxProblems], Problem{Cause: fmt.Sprintf("and %d more errors in package %s", extra, n.path())})
	}
	if len(faults) > 0 && knownVersion(n.goVersion()) != n.goVersion() {
		n.problems = append(n.problems, Problem{Cause: fmt.Sprintf(
			"package %s is written for %s, and tenantvet was built with %s: install it again with the newer Go", n.path(), n.goVersion(), newestGo)})
	}
	for _, file := range src.Files {
		n.plan.fset.RemoveFile(n.plan.fset.File(file.FileStart))
	}
}

// parse fills in the files, and returns the places of their errors.
func (n *node) parse(src *ir.Source) (faults []token.Pos) {
	for _, source := range n.sources {
		file, err := parser.ParseFile(src.Fset, source.name, source.text, parser.ParseComments|parser.SkipObjectResolution)
		if list, ok := errors.AsType[scanner.ErrorList](err); ok {
			// The later errors of a file mostly follow from its first.
			n.problems = append(n.problems, Problem{Position: list[0].Pos, Cause: list[0].Msg})
			for _, fault := range list {
				faults = append(faults, file.FileStart+token.Pos(fault.Pos.Offset))
			}
		}
		if file.Package.IsValid() {
			file.GoVersion = knownVersion(file.GoVersion)
			src.Files = append(src.Files, file)
		}
	}
	return faults
}

// typeCheck fills in the types, and returns the places of the errors that leave them incomplete.
func (n *node) typeCheck(src *ir.Source) (faults []token.Pos) {
	parsed := len(n.problems) == 0
	config := n.typesConfig(func(err error) {
		fault, _ := errors.AsType[types.Error](err)
		if !fault.Soft {
			faults = append(faults, fault.Pos)
		}
		// A message that starts with a tab continues the one before.
		if parsed && fault.Msg != "" && fault.Msg[0] != '\t' {
			n.problems = append(n.problems, Problem{Position: src.Fset.Position(fault.Pos), Cause: fault.Msg})
		}
	})
	config.GoVersion = knownVersion(n.goVersion())
	src.Types, src.Info = types.NewPackage(n.path(), n.Name), ir.NewInfo(n.size())
	_ = types.NewChecker(config, src.Fset, src.Types, src.Info).Files(src.Files) // errors went to the handler
	return faults
}
