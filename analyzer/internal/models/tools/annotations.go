package tools

import (
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
)

// registrations is what is known of the tools that have been registered.
type registrations struct {
	// servers numbers the tool servers of all wirings.
	servers []*models.Router
	// hintTests are the wiring's tests of annotations since the last tool was registered.
	hintTests []*trace.Branch
}

// IsAnnotations reports whether a type holds a tool's hints.
func IsAnnotations(t *program.Type) bool {
	return t.Is(officialMCP+".ToolAnnotations") || t.Is(mark3MCP+".ToolAnnotation")
}

// HintRead returns what the program gets when it reads one of a tool's hints.
func HintRead(e *models.Env, at interp.Site, name string, actual *flow.Value) *flow.Value {
	hint := flow.Source(0, name)
	annotation := &trace.Annotation{Site: at, Actual: actual}
	e.Store(&annotation.Read, flow.True)
	hint.Model = annotation
	return hint
}

// RecordHintTest keeps a condition of the wiring if it tests a hint.
func RecordHintTest(e *models.Env, at interp.Site, condition *flow.Value) {
	if trace.AnnotationIn(condition) != nil {
		known := models.StateOf[registrations](&e.Families)
		known.hintTests = append(known.hintTests, &trace.Branch{Moment: e.Now(at), Condition: condition})
	}
}
