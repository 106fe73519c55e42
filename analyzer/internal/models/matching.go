package models

import (
	"net/http"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
)

// Middleware runs once for all the routes behind it, down both branches of each test of the request's
// method or path. Each route then rules out the branches that a request for it cannot have taken.

var httpMethods = []string{
	http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete, http.MethodOptions,
}

// routed is the part of a request that relates its path to its route.
type routed struct {
	// pathTests are the tests of the path against constants.
	pathTests []pathTest
	// route is the pattern of the route whose handler is running, if that is known.
	route string
	// stripped is true where the router sees another path than middleware has.
	stripped flow.Cell
}

// pathTest is a condition that holds if the path is one of the texts, or starts with one.
type pathTest struct {
	condition *flow.Value
	texts     []string
	prefix    bool
}

// anyMethod returns a choice among httpMethods, with one more arm for the rest.
func (e *Env) anyMethod() *flow.Value {
	var methods []*flow.Value
	for _, method := range httpMethods {
		methods = append(methods, flow.Text(method))
	}
	return e.Either(append(methods, flow.Text("(other)"))...)
}

// assumeRoute takes the request to be one that the route matches.
func (e *Env) assumeRoute(r *route, prefix string) {
	if r.tool != nil || r.method == rpc || r.method == unregistered || r.site.Frame == nil {
		return
	}
	methods, path := r.target(prefix)
	e.assumeMethods(methods)
	url := e.request.url
	if !strings.HasPrefix(path, "/") || strings.Contains(path, unsure) || r.method == mounted || e.leadsToRouter(r.handler) ||
		e.Read(url) != url || e.Truth(e.Load(&e.request.stripped)) != flow.No {
		return
	}
	e.request.route = path
	for _, test := range e.request.pathTests {
		e.assumeOutcome(test)
	}
}

func (e *Env) hasOpenPathTest() bool {
	return slices.ContainsFunc(e.request.pathTests, func(t pathTest) bool { return e.Truth(t.condition) == flow.Maybe })
}

func (e *Env) assumeMethods(methods string) {
	var arms flow.Arms
	for method := range strings.SplitSeq(methods, ",") {
		i := slices.Index(httpMethods, method)
		if i < 0 {
			return
		}
		arms |= 1 << i
	}
	e.Narrow(e.request.method.Join, arms)
}

// assumeOutcome decides a test, if every path that the route matches gives the same answer.
func (e *Env) assumeOutcome(test pathTest) {
	pattern := e.request.route
	fixed := pattern
	if i := strings.IndexAny(pattern, "{:*"); i >= 0 {
		fixed = pattern[:i]
	}
	// A pattern that ends in a slash may match all that is under it.
	whole := fixed == pattern && !strings.HasSuffix(pattern, "/")
	sure, possible := false, false
	for _, text := range test.texts {
		sure = sure || test.prefix && strings.HasPrefix(fixed, text) || whole && text == fixed
		possible = possible || !whole && strings.HasPrefix(text, fixed)
	}
	if before := e.At; (sure || !possible) && !e.Assume(test.condition, sure) {
		e.At = before
	}
}

// RecordPathTest is told of each instruction of a request, and keeps those that test its path.
func (e *Env) RecordPathTest(at interp.Site, result *flow.Value) {
	in := at.Instr
	if e.request == nil || len(in.Args) != 2 || in.Op != ir.Binary && in.Op != ir.Call && in.Op != ir.Lookup {
		return
	}
	path := e.request.url.Recall("Path", nil)
	if path == nil || at.Operand(0) != path && at.Operand(1) != path {
		return
	}
	test, others := pathTest{condition: result}, []*flow.Value{at.Operand(1)}
	if others[0] == path {
		others[0] = at.Operand(0)
	}
	switch exact := false; {
	case in.Name == "==":
	case in.Name == "!=":
		test.condition = flow.Negate(result)
	case in.Name == "strings.HasPrefix" && at.Operand(0) == path:
		test.prefix = true
	case in.Name == "slices.Contains":
		if others, exact = e.Elements(others[0]); !exact {
			return
		}
	case in.Op == ir.Lookup:
		table := others[0]
		_, test.condition = e.Get(table, path)
		others = nil
		for _, entry := range e.Entries(table) {
			others = append(others, entry.Key)
		}
	default:
		return
	}
	for _, other := range others {
		text, ok := e.Constant(other)
		if !ok {
			return
		}
		test.texts = append(test.texts, text)
	}
	if e.request.route != "" {
		e.assumeOutcome(test)
	} else {
		e.request.pathTests = append(e.request.pathTests, test)
	}
}
