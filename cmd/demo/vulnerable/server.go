// Package vulnerable is a help desk's MCP server with one fault for each of tenantvet's rules.
// Package fixed has the same files and tools without the faults. Copy nothing from here.
package vulnerable

import (
	"context"
	"net/http"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenantvet/tenantvet/cmd/demo/desk"
)

type server struct {
	*desk.Desk
	tools *mcp.Server

	listings sync.Map
	titles   sync.Map
}

// Handler serves the desk's tools to the holders of a bearer token.
func Handler(d *desk.Desk) http.Handler {
	s := &server{Desk: d, tools: desk.NewServer()}
	s.addJobTools()
	s.addTicketTools()
	if d.Pool != nil {
		s.addRowSecurityTools()
	}
	return auth.RequireBearerToken(s.verifyToken, nil)(desk.Transport(s.tools))
}

func (s *server) addJobTools() {
	add(s, desk.Reads("list_jobs", "List a workspace's jobs."), s.listJobs)
	add(s, desk.Reads("get_job", "Show a job."), s.getJob)
	add(s, desk.Reads("linked_job", "Show the job that a ticket is about."), s.LinkedJob)
	add(s, desk.Reads("try_job", "Run a job once."), s.tryJob)
	add(s, desk.Writes("save_job", "Create or rename a job."), s.saveJob)
	add(s, desk.Writes("set_interval", "Set how often a job runs."), s.setInterval)
	add(s, desk.Writes("stop_job", "Stop a job."), s.stopJob)
}

func (s *server) addTicketTools() {
	add(s, desk.Reads("list_tickets", "List your tickets."), s.listTickets)
	add(s, desk.Reads("ticket_titles", "List the titles of your tickets."), s.ticketTitles)
	add(s, desk.Reads("pending_tickets", "List the tickets that need work."), s.pendingTickets)
	add(s, desk.Reads("search_tickets", "Find tickets by title."), s.searchTickets)
	add(s, desk.Reads("get_ticket", "Show a ticket."), s.getTicket)
	add(s, desk.Reads("preview_ticket", "Show a ticket that is not private."), s.previewTicket)
	add(s, desk.Reads("summarize_ticket", "Put a ticket into words."), s.summarizeTicket)
	add(s, desk.Reads("review_backlog", "List the whole backlog, for operators."), s.reviewBacklog)
	add(s, desk.Writes("create_ticket", "Create a ticket."), s.CreateTicket)
	add(s, desk.Writes("update_ticket", "Retitle or move a ticket."), s.updateTicket)
	add(s, desk.Writes("link_job", "Say which job a ticket is about."), s.linkJob)
	mcp.AddTool(s.tools, desk.Writes("close_ticket", "Close a ticket."), s.closeTicket)
}

func (s *server) addRowSecurityTools() {
	add(s, desk.Reads("list_cases", "List your escalated cases."), s.listCases)
	add(s, desk.Reads("open_cases", "List the titles of open cases."), s.openCases)
	add(s, desk.Reads("list_invoices", "List your invoices."), s.listInvoices)
	add(s, desk.Reads("list_contracts", "List your contracts."), s.listContracts)
	add(s, desk.Reads("list_articles", "List published articles and your drafts."), s.listArticles)
	add(s, desk.Reads("published_articles", "List published articles."), s.publishedArticles)
	add(s, desk.Writes("create_case", "Create a case."), s.createCase)
	add(s, desk.Writes("update_case", "Retitle or move a case."), s.updateCase)
}

// add registers a tool behind the admission checks.
func add[In, Out any](s *server, tool *mcp.Tool, run desk.Action[In, Out]) {
	mcp.AddTool(s.tools, tool, func(ctx context.Context, req *mcp.CallToolRequest, in In) (_ *mcp.CallToolResult, out Out, _ error) {
		s.OnCall(tool.Name)
		who, err := s.admit(ctx, req, tool)
		if err != nil {
			return nil, out, err
		}
		out, err = run(ctx, who, in)
		return nil, out, err
	})
}
