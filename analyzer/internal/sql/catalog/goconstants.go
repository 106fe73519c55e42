package catalog

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
)

// topLevelValues returns the constants and variables that a file declares with a value.
func topLevelValues(syntax *ast.File) map[string]ast.Expr {
	values := map[string]ast.Expr{}
	for _, decl := range syntax.Decls {
		if general, ok := decl.(*ast.GenDecl); ok {
			addValues(values, general)
		}
	}
	return values
}

func addValues(values map[string]ast.Expr, decl *ast.GenDecl) {
	for _, spec := range decl.Specs {
		if v, ok := spec.(*ast.ValueSpec); ok && len(v.Names) == len(v.Values) {
			for i, name := range v.Names {
				values[name.Name] = v.Values[i]
			}
		}
	}
}

// packageConstants finds the values that DDL takes from another file of its package.
type packageConstants struct {
	lock    sync.Mutex
	folders map[string][]*sibling
}

// sibling is a Go file, which is parsed only if it may declare a name that is wanted.
type sibling struct {
	assigned map[string]bool
	values   func() map[string]ast.Expr
}

var assignedName = regexp.MustCompile(`^(?:const |var |\t)([\pL\d_]+)[ \t\w]*=`)

// beside returns the look-up for the Go file at path. That gives nil for a name that it cannot find.
func (p *packageConstants) beside(path string) func(name string) ast.Expr {
	return func(name string) ast.Expr {
		for _, s := range p.siblings(filepath.Dir(path)) {
			if s.assigned[name] && s.values()[name] != nil {
				return s.values()[name]
			}
		}
		return nil
	}
}

func (p *packageConstants) siblings(dir string) []*sibling {
	p.lock.Lock()
	defer p.lock.Unlock()
	if found, ok := p.folders[dir]; ok {
		return found
	}
	var found []*sibling
	entries, _ := os.ReadDir(dir) // the search for DDL reports what cannot be read
	for _, entry := range entries {
		if name := filepath.Join(dir, entry.Name()); isGoSource(name) && isRegular(name) {
			data, _ := os.ReadFile(name)
			found = append(found, newSibling(string(data)))
		}
	}
	p.folders[dir] = found
	return found
}

func newSibling(text string) *sibling {
	s := &sibling{assigned: map[string]bool{}}
	for line := range strings.Lines(text) {
		if match := assignedName.FindStringSubmatch(line); match != nil {
			s.assigned[match[1]] = true
		}
	}
	s.values = sync.OnceValue(func() map[string]ast.Expr {
		syntax, _ := parser.ParseFile(token.NewFileSet(), "", text, parser.SkipObjectResolution)
		return topLevelValues(syntax)
	})
	return s
}
