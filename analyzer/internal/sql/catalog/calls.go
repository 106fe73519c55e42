package catalog

import (
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax/routine"
)

// PoliciesCall reports whether some policy makes a call that passes the test, itself or through functions.
func (c *Catalog) PoliciesCall(test func(*syntax.Call) bool) bool {
	var nodes []syntax.Node
	for _, t := range c.Tables {
		for _, p := range t.Policies {
			nodes = append(nodes, p.Using, p.WithCheck)
		}
	}
	return c.calls(nodes, map[string]bool{}, test)
}

// StepsCall is PoliciesCall for the steps of a routine.
func (c *Catalog) StepsCall(steps []routine.Step, test func(*syntax.Call) bool) bool {
	return c.calls(nodesOf(steps), map[string]bool{}, test)
}

func (c *Catalog) calls(nodes []syntax.Node, seen map[string]bool, test func(*syntax.Call) bool) bool {
	found := false
	for _, node := range nodes {
		syntax.Walk(node, func(n syntax.Node) bool {
			if call, ok := n.(*syntax.Call); ok && !found {
				found = test(call)
				if fn := c.Function(call.Schema, call.Name); fn != nil && !found && !seen[fn.Key] {
					seen[fn.Key] = true
					found = c.calls(nodesOf(fn.Body.Steps), seen, test)
				}
			}
			return !found
		})
	}
	return found
}

func nodesOf(steps []routine.Step) (nodes []syntax.Node) {
	for s := range routine.All(steps) {
		if s.Statement != nil {
			nodes = append(nodes, s.Statement.Body)
		}
	}
	return nodes
}
