// Package fixed is the help desk's MCP server with the faults of package vulnerable mended.
package fixed

import (
	"context"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenantvet/tenantvet/cmd/demo/desk"
)

type server struct {
	*desk.Desk
	tools *mcp.Server
	// scopes holds the scope that each tool needs.
	scopes map[string]string

	listings sync.Map
	titles   sync.Map
	cached   atomic.Int64
}

// Handler serves the desk's tools to the holders of a bearer token.
func Handler(d *desk.Desk) http.Handler { return newServer(d).routes() }

func newServer(d *desk.Desk) *server {
	s := &server{Desk: d, tools: desk.NewServer(), scopes: map[string]string{}}
	s.addJobTools()
	s.addTicketTools()
	if d.Pool != nil {
		s.addRowSecurityTools()
	}
	return s
}

func (s *server) routes() http.Handler {
	authenticate := auth.RequireBearerToken(s.verifyToken, &auth.RequireBearerTokenOptions{ResourceMetadataURL: s.metadataURL()})
	mux := http.NewServeMux()
	mux.Handle(metadataPath, s.metadata())
	mux.Handle(desk.Path, authenticate(s.challenge(desk.Transport(s.tools))))
	return mux
}

func (s *server) addJobTools() {
	add(s, desk.Read, desk.Reads("list_jobs", "List a workspace's jobs."), s.listJobs)
	add(s, desk.Read, desk.Reads("get_job", "Show a job."), s.getJob)
	add(s, desk.Read, desk.Reads("linked_job", "Show the job that a ticket is about."), s.LinkedJob)
	add(s, desk.Write, desk.Writes("try_job", "Run a job once."), s.tryJob)
	add(s, desk.Write, desk.Writes("save_job", "Create or rename a job."), s.saveJob)
	add(s, desk.Write, desk.Writes("set_interval", "Set how often a job runs."), s.setInterval)
	add(s, desk.Write, desk.Writes("stop_job", "Stop a job."), s.stopJob)
}

func (s *server) addTicketTools() {
	add(s, desk.Read, desk.Reads("list_tickets", "List your tickets."), s.listTickets)
	add(s, desk.Read, desk.Reads("ticket_titles", "List the titles of your tickets."), s.ticketTitles)
	add(s, desk.Read, desk.Reads("pending_tickets", "List the tickets that need work."), s.pendingTickets)
	add(s, desk.Read, desk.Reads("search_tickets", "Find tickets by title."), s.searchTickets)
	add(s, desk.Read, desk.Reads("get_ticket", "Show a ticket."), s.getTicket)
	add(s, desk.Read, desk.Reads("preview_ticket", "Show a ticket that is not private."), s.previewTicket)
	add(s, desk.Read, desk.Reads("summarize_ticket", "Put a ticket into words."), s.summarizeTicket)
	add(s, desk.Read, desk.Reads("review_backlog", "List the whole backlog, for operators."), s.reviewBacklog)
	add(s, desk.Write, desk.Writes("create_ticket", "Create a ticket."), s.CreateTicket)
	add(s, desk.Write, desk.Writes("update_ticket", "Retitle or move a ticket."), s.updateTicket)
	add(s, desk.Write, desk.Writes("link_job", "Say which job a ticket is about."), s.linkJob)
	add(s, desk.Write, desk.Writes("close_ticket", "Close a ticket."), s.closeTicket)
}

func (s *server) addRowSecurityTools() {
	add(s, desk.Read, desk.Reads("list_cases", "List your escalated cases."), s.listCases)
	add(s, desk.Read, desk.Reads("open_cases", "List the titles of open cases."), s.openCases)
	add(s, desk.Read, desk.Reads("list_invoices", "List your invoices."), s.listInvoices)
	add(s, desk.Read, desk.Reads("list_contracts", "List your contracts."), s.listContracts)
	add(s, desk.Read, desk.Reads("list_articles", "List published articles and your drafts."), s.listArticles)
	add(s, desk.Read, desk.Reads("published_articles", "List published articles."), s.publishedArticles)
	add(s, desk.Write, desk.Writes("create_case", "Create a case."), s.createCase)
	add(s, desk.Write, desk.Writes("update_case", "Retitle or move a case."), s.updateCase)
}

// add registers a tool behind the admission checks.
func add[In, Out any](s *server, scope string, tool *mcp.Tool, run desk.Action[In, Out]) {
	s.scopes[tool.Name] = scope
	mcp.AddTool(s.tools, tool, func(ctx context.Context, req *mcp.CallToolRequest, in In) (_ *mcp.CallToolResult, out Out, _ error) {
		s.OnCall(tool.Name)
		who, err := s.admit(ctx, req, scope)
		if err != nil {
			return nil, out, err
		}
		out, err = run(ctx, who, in)
		return nil, out, err
	})
}
