package engine

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz"
	"github.com/tenantvet/tenantvet/analyzer/internal/engine/jobs"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/driver"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/cache"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/directive"
	"github.com/tenantvet/tenantvet/analyzer/internal/rules"
	"github.com/tenantvet/tenantvet/analyzer/internal/rules/checker"
)

// contribution is all that one job adds to a round, as plain data. Merging does not change it.
type contribution struct {
	Effects *driver.Effects
	Shown   authz.Shown
	Uses    directive.Uses
	// Texts are the SQL that was read.
	Texts []string
	// ScoutedIn, unless it is 0, is the round that did not apply the rules, since the next would run the job again.
	ScoutedIn int
	// The rest come from the job's trace, if it has one.
	Checked    *checker.Result
	Entry      *Entry
	Statements []sighting
}

// round is one pass over the whole program under one schema. It implements driver.Jobs.
type round struct {
	*run
	driver  *driver.Driver
	tracker *jobs.Tracker[contribution]
	// checker and auditor hold what has been merged.
	checker *checker.Checker
	auditor *auditor
	// job is the one that is running.
	job *contribution
	// routes is how many the wiring had when they were last counted.
	routes int
	team   team
	scout  scout
	// helper is set if the round only helps another.
	helper *helper
}

func (in *run) newRound() *round {
	r, schema := &round{run: in}, in.reader.Schema
	directives := in.directives()
	r.driver = driver.New(driver.Options{
		Program: in.program, Config: in.Config, Directives: directives, Reader: in.reader, Files: in.store.Files(), Observe: r.observe, Jobs: r,
	})
	subject := &checker.Subject{
		Rules: rules.All(), Program: in.program, Config: in.Config, Schema: schema, Reader: in.reader, Directives: directives,
		IsHandler: r.driver.IsHandler, Served: r.driver.Served, HasMain: in.HasMain, Whole: in.Whole, Focused: in.Focus != "",
	}
	r.checker = subject.Merger()
	r.auditor = &auditor{byPlace: map[finding.Place]*Statement{}, checker: r.checker}

	tables, h := schema.Digests(), cache.NewHasher(r.driver.Summary()...)
	h.Keys(in.key, directives.Marks(), tables.Whole())
	h.Strings(fmt.Sprint(subject.SchemaWeaknesses(), subject.ServicePolicies()))
	query := func(name string) cache.Key {
		return cache.NewHasher(fmt.Sprintf("%#v", in.Catalog.Queries[name])).Key()
	}
	r.tracker = in.store.Track(jobs.Round{Key: h.Key(), Traits: r.driver.Traits, Answer: r.driver.Answer, Table: tables.Table, Query: query})
	return r
}

// Share implements driver.Jobs.
func (r *round) Share(name string, work func()) {
	r.quitIfDone()
	r.tracker.Share(name, func() { r.shared(work) })
}

// Within implements driver.Jobs.
func (r *round) Within(name string, work func()) {
	r.quitIfDone()
	r.flush()
	r.tracker.Within(name, func() { r.shared(work) })
}

func (r *round) shared(work func()) {
	if schema := r.checker.Schema; schema.Lookups == nil {
		schema.Lookups = map[string]bool{}
		defer func() { schema.Lookups = nil }()
	}
	work()
	r.flush()
}

// flush merges what work outside any job has shown.
func (r *round) flush() {
	var c contribution
	r.take(&c)
	r.checker.Prover.AddShown(c.Shown)
}

// take collects what the work since the last call has left with the prover, the directives and the reader.
func (r *round) take(c *contribution) {
	c.Shown, c.Uses, c.Texts = r.driver.Prover.TakeShown(), r.checker.Directives.TakeUses(), r.reader.TakeTexts()
	if slices.ContainsFunc(c.Uses.InSQL, directive.Comment.MayExpire) {
		r.program.Record(program.Read{Kind: program.Today})
	}
	lookups := r.checker.Schema.Lookups
	for _, name := range slices.Sorted(maps.Keys(lookups)) {
		r.program.Record(program.Read{Kind: program.Table, Name: name})
	}
	clear(lookups)
}

// Run implements driver.Jobs.
func (r *round) Run(name string, mayPassOn bool, job func() *driver.Effects) *driver.Effects {
	r.flush()
	prover := r.driver.Prover
	name += strconv.FormatBool(prover.SawPrincipal)
	contribute := func() *contribution {
		r.job = &contribution{}
		if r.job.Effects = job(); r.job.Effects == nil {
			return nil
		}
		r.take(r.job)
		return r.job
	}
	if r.helper != nil {
		return r.help(name, mayPassOn, contribute)
	}
	before := prover.Steps + prover.ProofSteps
	c, source := r.tracker.Run(name, r.accepts, contribute)
	if source == jobs.Stored || source == jobs.Helped {
		prover.SawPrincipal = c.Shown.SawPrincipal
		r.checker.Directives.Replay(c.Uses)
		r.reader.Replay(c.Texts)
	}
	steps := prover.Steps + prover.ProofSteps - before
	if r.recordJob(c, source, mayPassOn, steps); c == nil {
		return nil
	}
	r.merge(c)
	r.lookAhead(c, steps)
	return c.Effects
}

func (r *round) observe(t *trace.Trace) {
	if r.willRunAgain(t) {
		r.job.ScoutedIn = r.scout.round
		return
	}
	pass := r.checker.NewPass(r.driver.Prover, t)
	if r.job.Statements, r.job.Checked = sightings(t), pass.Check(); t.Entry != nil {
		r.job.Entry = new(describeEntry(pass))
	}
}

func (r *round) merge(c *contribution) {
	r.checker.Prover.AddShown(c.Shown)
	if c.Checked != nil {
		r.checker.Merge(c.Checked)
	}
	for _, s := range c.Statements {
		r.auditor.add(s)
	}
	if c.Entry == nil {
		return
	}
	r.auditor.Entries = append(r.auditor.Entries, *c.Entry)
	// Counting takes long where there are many routes.
	if done := len(r.auditor.Entries); r.Progress != nil {
		if done > r.routes {
			r.routes = r.driver.RouteCount()
		}
		r.Progress(done, max(done, r.routes))
	}
}
