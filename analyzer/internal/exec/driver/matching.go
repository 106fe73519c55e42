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

// pathTest is a condition that holds if the path is one of the texts, or has one as a part.
type pathTest struct {
	condition *flow.Value
	texts     []string
	// search names the function of package strings that looks for the part, if any does.
	search string
	// trimmed is taken off the start of the path first.
	trimmed string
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
	pattern, isTrimmed := strings.CutPrefix(d.route, test.trimmed)
	fixed := pattern
	if i := strings.IndexAny(pattern, "{:*"); i >= 0 {
		fixed = pattern[:i]
	}
	// A pattern that ends in a slash may match all that is under it.
	whole := fixed == pattern && !strings.HasSuffix(d.route, "/")
	sure, possible := false, false
	if !isTrimmed && !whole && strings.HasPrefix(test.trimmed, fixed) {
		return
	}
	for _, text := range test.texts {
		switch test.search {
		case "HasSuffix":
			sure, possible = whole && strings.HasSuffix(fixed, text), !whole
		case "Contains":
			sure, possible = strings.Contains(fixed, text), !whole
		default:
			sure = sure || test.search != "" && strings.HasPrefix(fixed, text) || whole && text == fixed
			possible = possible || !whole && strings.HasPrefix(text, fixed)
		}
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
	if result.Has&flow.FromCaller != 0 && (in.Name == "strings.HasPrefix" || in.Name == "strings.HasSuffix" || in.Name == "strings.Contains") {
		// Each form that the text can have has an answer of its own.
		for _, answer := range d.Alternatives(result) {
			if answer.Kind == flow.Derived && len(answer.Args) == 2 {
				d.addPathTest(pathTest{condition: answer, search: answer.Name}, answer.Args[0], answer.Args[1])
			}
		}
		return
	}
	subject, other := at.Operand(0), at.Operand(1)
	if _, isPath := d.formOfPath(other); isPath {
		subject, other = other, subject
	} else if _, isPath := d.formOfPath(subject); !isPath {
		return
	}
	switch {
	case in.Name == "==":
		d.addPathTest(pathTest{condition: result}, subject, other)
	case in.Name == "!=":
		d.addPathTest(pathTest{condition: flow.Negate(result)}, subject, other)
	case in.Name == "slices.Contains":
		if others, exact := d.Elements(other); exact {
			d.addPathTest(pathTest{condition: result}, subject, others...)
		}
	case in.Op == ir.Lookup:
		var keys []*flow.Value
		for _, entry := range d.Env.Entries(other) {
			keys = append(keys, entry.Key)
		}
		_, has := d.Get(other, subject)
		d.addPathTest(pathTest{condition: has}, subject, keys...)
	}
}

// formOfPath reports whether a value is the request's path, perhaps without a prefix.
func (d *Driver) formOfPath(v *flow.Value) (trimmed string, isPath bool) {
	if v.Kind == flow.Converted && v.Name == "TrimPrefix" && len(v.Args) == 2 && v.Args[1].Kind == flow.String {
		trimmed, v = v.Args[1].Name, v.Args[0]
	}
	return trimmed, v.Kind == flow.Symbol && v == d.Request.URL.Recall("Path", nil)
}

func (d *Driver) addPathTest(test pathTest, subject *flow.Value, others ...*flow.Value) {
	var isPath bool
	if test.trimmed, isPath = d.formOfPath(subject); !isPath {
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
