package golangci

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/project/workspace"
	"github.com/tenantvet/tenantvet/analyzer/internal/vethost/modular"
)

// targets are the packages that golangci-lint was asked to check. It does not tell a plugin, so
// they are taken from the command line. There are none unless the command is "run".
type targets []target

type target struct {
	dir       string
	recursive bool
}

func targetsOf(args []string) (found targets) {
	start := slices.Index(args, "run")
	cwd, err := os.Getwd()
	if start < 0 || err != nil {
		return nil
	}
	for i, arg := range args[start+1:] {
		// What follows a flag is its value, unless it is plainly a pattern.
		if flag := args[start+i]; strings.HasPrefix(flag, "-") && !strings.Contains(flag, "=") && !strings.Contains(arg, ".") {
			continue
		}
		folder, recursive := strings.CutSuffix(arg, "...")
		if strings.HasSuffix(folder, ".go") {
			folder = filepath.Dir(folder)
		}
		dir := workspace.Resolve(cwd, folder)
		if info, err := os.Stat(dir); err == nil && info.IsDir() {
			found = append(found, target{dir, recursive})
		}
	}
	if found == nil {
		return targets{{cwd, true}}
	}
	return found
}

// roots lists the roots of the projects that the run can touch.
func (t targets) roots() (roots []string) {
	for _, target := range append(targets{{dir: "."}}, t...) {
		if found, err := workspace.Find(target.dir); err == nil && !slices.Contains(roots, found.Root) {
			roots = append(roots, found.Root)
		}
	}
	return roots
}

func (t targets) include(dir string) bool {
	return slices.ContainsFunc(t, func(target target) bool {
		return target.dir == dir || target.recursive && filepath.IsLocal(workspace.Relative(target.dir, dir))
	})
}

// unlinked warns of a run that leaves out a command, or a library's chief root, and so its routes.
func (t targets) unlinked(project *modular.Project) string {
	outline, err := project.Survey()
	if err != nil || len(t) == 0 {
		return ""
	}
	for i, root := range outline.Roots {
		if (i == 0 || root.Command) && !t.include(root.Dir) {
			return fmt.Sprintf("this run leaves out %s, so any routes and tools that it serves are not checked; "+
				"run golangci-lint on all of %s, or the tenantvet command on any part", root.Path, project.Root)
		}
	}
	return ""
}
