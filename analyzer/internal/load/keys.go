package load

import (
	"bytes"
	"go/build"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/cache"
	"github.com/tenantvet/tenantvet/analyzer/internal/embedded"
	"github.com/tenantvet/tenantvet/analyzer/internal/parallel"
	"github.com/tenantvet/tenantvet/analyzer/internal/workspace"
)

// Digest stands for the result of Load, and for the files that the packages embed. It takes a small
// part of Load's time.
func (p *Plan) Digest() cache.Key {
	parallel.Each(p.nodes, func(n *node) { n.content() })
	h := cache.NewHasher("project", build.Default.GOARCH)
	for _, n := range p.nodes {
		h.Keys(n.content())
	}
	for _, n := range p.targets {
		h.Strings(n.ImportPath)
		for _, file := range n.sources {
			h.Keys(embedded.Digest(n.Dir, embedded.Patterns(file.text)))
		}
	}
	return h.Key()
}

// release names the published version that the package belongs to. It is empty for one that can
// be edited: first-party, vendored or replaced by a folder.
func (n *node) release() string {
	switch {
	case n.sources != nil:
		return ""
	case n.Module == nil:
		return n.plan.toolchain
	case n.Module.Version != "" && strings.Contains(filepath.Base(n.Module.Dir), "@v"):
		return n.Module.Dir
	}
	return ""
}

// toolchainRelease reads the version of the Go installation that has the standard library in dir.
func toolchainRelease(dir, importPath string) string {
	goroot := filepath.Dir(strings.TrimSuffix(dir, filepath.FromSlash("/"+importPath)))
	version, _ := os.ReadFile(filepath.Join(goroot, "VERSION"))
	return string(version)
}

// hashContent stands for the package's own source.
func (n *node) hashContent() cache.Key {
	h := cache.NewHasher(n.ImportPath, n.Name, n.goVersion(), n.release())
	h.Strings(n.Imports...)
	if n.Error != nil {
		h.Strings(n.Error.Err)
	}
	if n.release() != "" {
		h.Strings(slices.Concat(n.GoFiles, n.CgoFiles)...)
		return h.Key()
	}
	for _, file := range n.files() {
		h.Strings(workspace.Relative(n.plan.workspace.Root, file.name))
		h.Bytes(file.text)
	}
	return h.Key()
}

// hashClosure stands for the source of the package and of all that it imports.
func (n *node) hashClosure() cache.Key {
	h := cache.NewHasher()
	h.Keys(n.content())
	for _, id := range n.Imports {
		if imported, err := n.resolve(id); err == nil {
			h.Keys(imported.closure())
		}
	}
	return h.Key()
}

// setKeys gives each target the key of its summary. That covers its source and the declarations
// that it uses, and no others, so that an edit to a much-imported package renews few summaries.
func (p *Plan) setKeys() {
	digests := digester{visits: map[*entry]*visit{}}
	for _, n := range p.targets {
		h := cache.NewHasher("summary", build.Default.GOARCH)
		h.Keys(n.content())
		for _, id := range n.Imports {
			imported, err := n.resolve(id)
			if h.Strings(strconv.FormatBool(err == nil)); err == nil {
				h.Strings(imported.Name)
			}
		}
		for _, used := range n.uses {
			if v := digests.follow(h, used); v != nil {
				h.Keys(v.digest)
			}
		}
		n.key = h.Key()
	}
}

// digester hashes each name along with all that it depends on. Declarations can refer to each
// other, so it finds their cycles by Tarjan's algorithm, and gives a cycle one digest.
type digester struct {
	visits map[*entry]*visit
	stack  []*visit
}

type visit struct {
	// depth is the place on the stack, and low the lowest place that can be reached from it.
	depth, low int
	done       bool
	// digest covers the name's own text and the finished names that it uses, and once done, its cycle.
	digest cache.Key
}

// follow adds a use to h, and returns the visit of the name if that can be edited.
func (d *digester) follow(h cache.Hasher, used use) *visit {
	if used.home.release() != "" {
		h.Keys(used.home.closure())
		return nil
	}
	found := used.home.index().byName[used.name]
	if found == nil {
		return nil
	}
	h.Strings(used.home.path(), used.name)
	if v := d.visits[found]; v != nil {
		return v
	}
	return d.visit(used, found)
}

func (d *digester) visit(named use, found *entry) *visit {
	v := &visit{depth: len(d.stack), low: len(d.stack)}
	d.visits[found], d.stack = v, append(d.stack, v)
	h := cache.NewHasher(named.home.path(), named.name)
	for _, decl := range found.decls {
		h.Bytes(decl.Text)
		decl.uses(named.home, func(home *node, name []byte) {
			if next := d.follow(h, use{home, string(name)}); next != nil && next.done {
				h.Keys(next.digest)
			} else if next != nil {
				v.low = min(v.low, next.low)
			}
		})
	}
	if v.digest = h.Key(); v.low == v.depth {
		finish(d.stack[v.depth:])
		d.stack = d.stack[:v.depth]
	}
	return v
}

func finish(cycle []*visit) {
	// The order of visits depends on who asked first, and the digest must not.
	slices.SortFunc(cycle, func(x, y *visit) int { return bytes.Compare(x.digest[:], y.digest[:]) })
	h := cache.NewHasher()
	for _, member := range cycle {
		h.Keys(member.digest)
	}
	digest := h.Key()
	for _, member := range cycle {
		member.digest, member.done = digest, true
	}
}
