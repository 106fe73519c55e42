package std

import (
	"path"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
)

// embeddedFolder is the Model of an embed.FS. It is the folder that its names are relative to.
type embeddedFolder string

func (embeddedFolder) IsModel() {}

func addFiles(t models.Table) {
	read := func(e *models.Env, c *interp.Call) *flow.Value {
		folder, holder := models.ModelOf[embeddedFolder](e, c.Arg(0))
		name, known := e.Constant(c.Arg(1))
		if holder == nil || !known {
			return nil
		}
		return models.WithoutError(c, e.FileText(path.Join(string(folder), name)))
	}
	t.Add("embed.FS", "ReadFile", read)
	t.Add("io/fs", "ReadFile", read)
	for _, pkg := range []string{"path", "path/filepath"} {
		t.Add(pkg, "Join", func(e *models.Env, c *interp.Call) *flow.Value {
			return flow.Formatted("Join", models.JoinText, e.Current(c.Arg(0)), flow.Text("/"))
		})
	}
}

// Embedded returns the content of a variable that has a go:embed comment.
func Embedded(e *models.Env, pkg *program.Package, g ir.Global) *flow.Value {
	if pkg.Type(g.Type).Is("embed.FS") {
		return flow.Modelled(embeddedFolder(path.Dir(pkg.Files[0].Path)))
	}
	return e.FileText(g.Embeds[0])
}
