package driver

import (
	"net/http"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
)

// Middleware runs once for all the routes behind it, down both branches of each test of the request's
// method or path. Each route then rules out the branches that a request for it cannot have taken.

// routed relates the path of the request being served to its route.
type routed struct {
	// pathTests are the tests of the path against constants.
	pathTests []pathTest
	// route is the pattern of the route whose handler is running, if that is known.
	route string
}

// pathTest is a condition that holds if the path is one of the texts, or starts with one.
type pathTest struct {
	condition *flow.Value
	texts     []string
	prefix    bool
}

// assumeRoute takes the request to be one that the route matches.
func (d *Driver) assumeRoute(r *models.Route, prefix string) {
	if r.Tool != nil || r.Method == models.MethodRPC || r.Method == models.MethodUnregistered || r.Site.Frame == nil {
		return
	}
	methods, path := r.Target(prefix)
	d.assumeMethods(methods)
	url := d.Request.URL
	if !strings.HasPrefix(path, "/") || strings.Contains(path, models.Unsure) || r.Method == models.MethodMounted || d.leadsToRouter(r.Handler) ||
		d.Read(url) != url || d.Truth(d.Load(&d.Request.Stripped)) != flow.No {
		return
	}
	d.route = path
	for _, test := range d.pathTests {
		d.assumeOutcome(test)
	}
}

// assumeParameters gives the request the parameters of the route's pattern, and tells middleware that
// has already read one whether it had a value.
func (d *Driver) assumeParameters(r *models.Route, w way) {
	_, path := r.Target(w.prefix)
	match := w.matched(path)
	passesOn := d.leadsToRouter(r.Handler)
	if r.Tool != nil || r.Method == models.MethodRPC || r.Method == models.MethodUnregistered {
		match = models.Match{Pattern: w.prefix}
	} else if r.Site.Frame == nil && !passesOn {
		// A router that is not understood may lie behind this handler.
		match.Complete = false
	}
	d.Request.Match = match
	for _, parameter := range d.Request.Unmatched {
		if has := match.Has(parameter.Name); has == flow.Yes || has == flow.No && !passesOn {
			d.AssumeIfPossible(parameter, has == flow.Yes)
		}
	}
}

func (d *Driver) hasOpenPathTest() bool {
	return slices.ContainsFunc(d.pathTests, func(t pathTest) bool { return d.Truth(t.condition) == flow.Maybe })
}

func (d *Driver) assumeMethods(methods string) {
	var arms flow.Arms
	for method := range strings.SplitSeq(methods, ",") {
		i := slices.Index(models.HTTPMethods, method)
		if i < 0 {
			return
		}
		arms |= 1 << i
	}
	d.Request.Bodiless = !strings.Contains(methods, http.MethodPost) && !strings.Contains(methods, http.MethodPut) && !strings.Contains(methods, http.MethodPatch)
	d.Narrow(d.Request.Method.Join, arms)
}

// assumeOutcome decides a test, if every path that the route matches gives the same answer.
func (d *Driver) assumeOutcome(test pathTest) {
	pattern := d.route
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
	if sure || !possible {
		d.AssumeIfPossible(test.condition, sure)
	}
}

// recordPathTest is told of each instruction of a request, and keeps those that test its path.
func (d *Driver) recordPathTest(at interp.Site, result *flow.Value) {
	in := at.Instr
	if d.Request == nil || len(in.Args) != 2 || in.Op != ir.Binary && in.Op != ir.Call && in.Op != ir.Lookup {
		return
	}
	path := d.Request.URL.Recall("Path", nil)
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
		if others, exact = d.Elements(others[0]); !exact {
			return
		}
	case in.Op == ir.Lookup:
		table := others[0]
		_, test.condition = d.Get(table, path)
		others = nil
		for _, entry := range d.Env.Entries(table) {
			others = append(others, entry.Key)
		}
	default:
		return
	}
	for _, other := range others {
		text, ok := d.Constant(other)
		if !ok {
			return
		}
		test.texts = append(test.texts, text)
	}
	if d.route != "" {
		d.assumeOutcome(test)
	} else {
		d.pathTests = append(d.pathTests, test)
	}
}
