// Package tools models MCP servers and the tools of agent frameworks.
package tools

import "github.com/tenantvet/tenantvet/analyzer/internal/models"

// MCPShapes are the signatures of MCP's handlers.
var MCPShapes = []models.HandlerShape{
	{Matches: isOfficialTool, Serve: serveOfficialTool, Tool: true},
	{Matches: isMark3Tool, Serve: serveMark3Tool, Tool: true},
}

// AgentShapes are the signatures of the tools of agent frameworks.
var AgentShapes = []models.HandlerShape{
	{Matches: isGenkitTool, Serve: serveFunctionTool, Tool: true},
	{Matches: isToolMethod, Serve: serveFunctionTool, Tool: true, Declared: true},
	{Matches: isOpenAITool, Serve: serveFunctionTool, Tool: true, Declared: true},
	{Matches: readsToolCalls, Serve: serveToolCalls, Tool: true, Always: true},
}

// Register adds the family's models to the table.
func Register(t models.Table) {
	addAgents(t)
	addOfficialMCP(t)
	addMark3MCP(t)
}
