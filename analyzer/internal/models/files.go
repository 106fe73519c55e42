package models

import (
	"io/fs"
	"path"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
)

// embeddedFolder is the Model of an embed.FS. It is the folder that its names are relative to.
type embeddedFolder string

func (embeddedFolder) IsModel() {}

func addFiles(t table) {
	read := func(e *Env, c *interp.Call) *flow.Value {
		folder, holder := modelOf[embeddedFolder](e, c.Arg(0))
		name, known := e.Constant(c.Arg(1))
		if holder == nil || !known {
			return nil
		}
		return withoutError(c, e.fileText(path.Join(string(folder), name)))
	}
	t.add("embed.FS", "ReadFile", read)
	t.add("io/fs", "ReadFile", read)
	for _, pkg := range []string{"path", "path/filepath"} {
		t.add(pkg, "Join", func(e *Env, c *interp.Call) *flow.Value {
			return flow.Formatted("Join", join, e.Current(c.Arg(0)), flow.Text("/"))
		})
	}
}

// Embedded returns the content of a variable that has a go:embed comment.
func (e *Env) Embedded(pkg *program.Package, g ir.Global) *flow.Value {
	if pkg.Type(g.Type).Is("embed.FS") {
		return flow.Modelled(embeddedFolder(path.Dir(pkg.Files[0].Path)))
	}
	return e.fileText(g.Embeds[0])
}

func (e *Env) fileText(name string) *flow.Value {
	const maxSize = 1 << 20
	if info, err := fs.Stat(e.Files, name); err != nil || info.Size() > maxSize {
		return flow.Unknown()
	}
	content, err := fs.ReadFile(e.Files, name)
	if err != nil {
		return flow.Unknown()
	}
	return flow.Text(strings.TrimPrefix(string(content), "\uFEFF"))
}
