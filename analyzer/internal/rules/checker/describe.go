package checker

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/directive"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/catalog"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine/amend"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

func ChangesRows(ref *confine.Ref) bool {
	return ref.Access == confine.Update || ref.Access == confine.Delete
}

var accessNames = map[confine.Access]string{
	confine.Read: "SELECT from", confine.Insert: "INSERT into", confine.Update: "UPDATE of",
	confine.Delete: "DELETE from", confine.Upsert: "upsert into",
}

// Action names what a reference does, as in "DELETE from docs".
func Action(ref *confine.Ref) string {
	if ref.Truncates {
		return "TRUNCATE of " + ref.Table.Name
	}
	return accessNames[ref.Access] + " " + ref.Table.Name
}

// OwnerOf names the column that would confine a table. For a child, or a table with only an author, it is an ancestor's.
func OwnerOf(t *ownership.Table) string {
	if !t.Owned() {
		return "an owner column"
	}
	return amend.PrimaryOwner(t, nil).String()
}

// AddStatement reports a finding on the call that supplies a statement.
func (p *Pass) AddStatement(r statement.Reach, d Diagnosis) *Report {
	added := p.Add(r.Execution.Supplier.Place(), r.Ref.Table.Name, d)
	if added != nil {
		p.Attach(added, r)
		p.AddSteps(added, Chain(r.Execution.Site, r.Execution.Supplier.Frame)[1:], "runs the statement")
	}
	return added
}

// Attach puts a statement on a finding.
func (p *Pass) Attach(to *Report, r statement.Reach) {
	e := r.Execution
	to.Table, to.SQL, to.Dialect = r.Ref.Table.Name, Display(r.Variant.Text), string(r.Variant.Dialect)
	to.Statement = e.Supplier.Place()
	to.Directives = slices.Concat(to.Directives, p.DirectivesIn(e), p.Directives.Covering(directive.Ignore, to.Statement))
	name := queryName(r.Variant.Source)
	if origin, ok := p.namedQuery(name); ok {
		to.Query = &finding.Place{File: origin.File, Line: origin.Line, Function: name}
	}
}

// Correct adds the statement with a test of its primary owner. That is withdrawn on release if it could lock a caller out.
func Correct(to *Report, r statement.Reach) {
	if text := r.Variant.Corrected(r.Ref); text != "" {
		to.CorrectedSQL = Display(text)
	}
}

func Display(sql string) string { return syntax.Compact(sql) }

// queryName returns the name in a statement's "-- name:" comment.
func queryName(text string) string {
	rest, ok := strings.CutPrefix(strings.TrimSpace(text), "-- name:")
	if words := strings.Fields(rest[:min(len(rest), 200)]); ok && len(words) > 0 {
		return words[0]
	}
	return ""
}

// namedQuery records that the job depends on the query, since the key of all jobs does not cover it.
func (p *Pass) namedQuery(name string) (catalog.Origin, bool) {
	if name != "" {
		p.Program.Record(program.Read{Kind: program.Query, Name: name})
	}
	origin, ok := p.Schema.Catalog.Queries[name]
	return origin, ok
}

// DirectivesIn returns the directives in a statement's text, or in the query file that it is from.
func (p *Pass) DirectivesIn(e *statement.Execution) []*directive.Directive {
	if len(e.Variants) == 0 {
		return nil
	}
	text := e.Variants[0].Source
	found := p.Directives.InText(text, e.Supplier.Place())
	if origin, ok := p.namedQuery(queryName(text)); ok && len(found) == 0 {
		return p.Directives.InFile(origin, queryName(text))
	}
	return found
}

// Chain returns the calls from a frame down to a site. If the frame is not on the way, that is the
// site alone.
func Chain(site interp.Site, from *interp.Frame) []interp.Site {
	var sites []interp.Site
	for s := range site.Stack {
		if sites = append(sites, s); s.Frame == from {
			slices.Reverse(sites)
			return sites
		}
	}
	return []interp.Site{site}
}

func (p *Pass) AddSteps(to *Report, sites []interp.Site, last string) {
	for i, site := range sites {
		note := last
		if i+1 < len(sites) {
			note = "calls " + sites[i+1].Frame.Func.Declared
			if sites[i+1].Frame.Func.IsClosure() {
				note = "runs a function literal"
			}
		}
		to.Path = append(to.Path, finding.Step{Place: site.Place(), Note: note})
		to.Directives = append(to.Directives, p.Directives.Covering(directive.Ignore, site.Place())...)
	}
}

// HandlerFrame returns the frame of the entry point on the way to a site: the innermost hand-written
// handler, or else the outermost hand-written function.
func (p *Pass) HandlerFrame(site interp.Site) *interp.Frame {
	outermost := site.Frame
	for s := range site.Stack {
		fn, from := s.Frame.Func, s.Frame.From.Instr
		if fn.Generated() {
			continue
		}
		outermost = s.Frame
		if slices.Contains(p.Entry.Handlers, fn) && !p.isHelper(s.Frame) || p.IsHandler(fn) && (from == nil || from.Op != ir.Call) {
			break
		}
	}
	return outermost
}

// isHelper reports whether a function that a handler captured is called for its result.
func (p *Pass) isHelper(f *interp.Frame) bool {
	last := p.Entry.Handlers[len(p.Entry.Handlers)-1]
	return f.Func != last && !p.IsHandler(f.Func) && p.IsHandler(last)
}

// AddPath reports a finding where the entry point starts on the way to a site, with that way.
func (p *Pass) AddPath(site interp.Site, detail, last string, d Diagnosis) *Report {
	return p.AddPathTo(site, finding.Place{}, detail, last, d)
}

// AddPathTo is AddPath for findings that a second place tells apart.
func (p *Pass) AddPathTo(site interp.Site, about finding.Place, detail, last string, d Diagnosis) *Report {
	frame := p.HandlerFrame(site)
	sites := Chain(site, frame)
	added := p.add(key{p.Rule(), sites[0].Place(), about, p.Entry.Label + " " + detail}, d)
	if added != nil {
		added.Entry, added.Unrouted = p.EntryName(), p.Entry.Unregistered
		added.Handler = frame.Func.Place(frame.Func.Pos)
		p.AddSteps(added, sites, last)
	}
	return added
}

// HasPath reports whether AddPathTo has made that report already.
func (p *Pass) HasPath(site interp.Site, about finding.Place, detail string) bool {
	return p.byKey[key{p.Rule(), Chain(site, p.HandlerFrame(site))[0].Place(), about, p.Entry.Label + " " + detail}] != nil
}

func (p *Pass) EntryName() string {
	if p.Entry.Label != "" {
		return p.Entry.Label
	}
	return p.Entry.Handlers[len(p.Entry.Handlers)-1].Declared
}

// IsPublic reports whether a directive opens the entry point's reads to everyone.
func (p *Pass) IsPublic() bool {
	return slices.ContainsFunc(p.Entry.Handlers, func(fn *program.Func) bool {
		return p.Directives.On(directive.Public, fn.Name) != nil || len(p.Directives.Covering(directive.Public, fn.Place(fn.Pos))) > 0
	}) || p.Entry.Registration.Frame != nil && len(p.Directives.Covering(directive.Public, p.Entry.Registration.Place())) > 0
}
