package desk

import (
	"context"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Action is the body of a tool, run for a caller who has been let in.
type Action[In, Out any] func(context.Context, Caller, In) (Out, error)

// Reads describes a tool that claims to change nothing.
func Reads(name, description string) *mcp.Tool {
	return &mcp.Tool{Name: name, Description: description, Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}}
}

// Writes describes a tool that may change something.
func Writes(name, description string) *mcp.Tool {
	return &mcp.Tool{Name: name, Description: description, Annotations: &mcp.ToolAnnotations{}}
}

// schemas saves each new server from deriving its tools' JSON schemas again.
var schemas = mcp.NewSchemaCache()

// NewServer returns an MCP server that has no tools yet.
func NewServer() *mcp.Server {
	return mcp.NewServer(&mcp.Implementation{Name: "desk", Version: "1"}, &mcp.ServerOptions{SchemaCache: schemas})
}

// Transport serves tools over streamable HTTP. It keeps no sessions, so each request stands on its own token.
func Transport(tools *mcp.Server) http.Handler {
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return tools },
		&mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true})
}

// The arguments of the tools. The SDK refuses a call with any others.
type (
	// None is no arguments.
	None struct{}
	// ByID picks one job or ticket.
	ByID struct {
		ID string `json:"id"`
	}
	// Filter narrows a list to one workspace, if it names one.
	Filter struct {
		WorkspaceID string `json:"workspace_id,omitempty"`
	}
	// InWorkspace names a workspace.
	InWorkspace struct {
		WorkspaceID string `json:"workspace_id"`
	}
	// Search is text to look for.
	Search struct {
		Text string `json:"text"`
	}
	// Interval says how often a job runs.
	Interval struct {
		ID      string `json:"id"`
		Minutes int    `json:"minutes"`
	}
	// NamedJob is a job to create or rename.
	NamedJob struct {
		ID   string `json:"id"`
		Name string `json:"name"`
	}
	// Link ties a ticket to the job that it is about.
	Link struct {
		ID    string `json:"id"`
		JobID string `json:"job_id"`
	}
	// Draft is a ticket to create. The server picks its ID.
	Draft struct {
		WorkspaceID string `json:"workspace_id"`
		Title       string `json:"title"`
	}
	// Edit is the new workspace and title of a ticket.
	Edit struct {
		ID          string `json:"id"`
		WorkspaceID string `json:"workspace_id"`
		Title       string `json:"title"`
	}
)

// Done is the answer of a tool that has nothing else to say.
type Done struct {
	OK bool `json:"ok"`
}
