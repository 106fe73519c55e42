// Package engine is the engine: it links summaries, applies the rules and returns the findings.
package engine

import (
	"encoding/json"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz"
	"github.com/tenantvet/tenantvet/analyzer/internal/engine/jobs"
	"github.com/tenantvet/tenantvet/analyzer/internal/engine/symbols"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/digest"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/cache"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/config"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/directive"
	"github.com/tenantvet/tenantvet/analyzer/internal/rules"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/catalog"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// Input is a project, or the part of one that a host can see.
type Input struct {
	// Root is the folder that file paths are relative to.
	Root     string
	Packages []*ir.Package
	Config   *config.Config
	Catalog  *catalog.Catalog
	// Focus, if set, is the one package to report on, with only what it can decide for good.
	Focus string
	// Whole says that Packages is the whole project.
	Whole bool
	// HasMain says that the project has a main package, whether or not it is among Packages.
	HasMain bool
	// Now decides which directives have expired.
	Now time.Time
	// Progress, if set, is told how many entry points have been checked.
	Progress func(done, total int)
	// Cache, if set, keeps the results of jobs for the next run that has the same CacheName. A run that
	// OnlyReads leaves it as it is.
	Cache     *cache.Cache
	CacheName string
	OnlyReads bool
	// Cores is how many may follow entry points at once. The result does not depend on it.
	Cores int
	// RunAll has every job run in every round. That takes longer, and gives the same result.
	RunAll bool
}

// Result is what a check found.
type Result struct {
	// Findings are sorted by place. The config's min_severity has not been applied.
	Findings []finding.Finding
	Stats    Stats
	Schema   *ownership.Schema
	Audit    Audit
	// Inventory is what a baseline needs to know a renamed route or function.
	Inventory finding.Inventory
	// Unmatched reports the names in the config that match nothing, if the input was whole.
	Unmatched error
	// Jobs counts those of all rounds. It alone depends on the cache and the cores.
	Jobs jobs.Counts
}

// Stats says how much was checked.
type Stats struct {
	Packages int
	// Statements counts the calls that supply SQL, and Unreadable those whose SQL could not be read.
	Statements, Unreadable int
	EntryPoints            int
	OwnedTables            int
	// Proved, Violated and Undecided count accesses.
	Proved, Violated, Undecided int
	// Unfollowed counts the calls that were left out to bound the work.
	Unfollowed   int
	OwnerColumns []string
	// NoPrincipal says that the program has entry points, and nothing that identifies their callers.
	NoPrincipal bool
}

// maxRounds bounds how often the program is run again because it has taught the schema something.
const maxRounds = 4

// Run checks a project. It fails if the config does not fit the schema.
func Run(in Input) (_ *Result, err error) {
	var r *round
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error%s: %v; please report it with this trace:\n%s", r.place(), cause, debug.Stack())
		}
	}()
	if err := in.Config.CheckRules(rules.Names()); err != nil {
		return nil, err
	}
	owners, err := ownership.Infer(in.Catalog, in.Config, nil, nil)
	if err != nil {
		// The table may be one that only statements name.
		if owners, err = ownership.Infer(in.Catalog, nil, nil, nil); err != nil {
			return nil, err
		}
	}
	whole, err := newRun(in, owners)
	if err != nil {
		return nil, err
	}
	start := func(schema *ownership.Schema) {
		whole.reader.Schema = schema
		r = whole.newRound()
		r.driver.Initialise()
	}
	start(owners)
	// Structs cost little to read, and may spare a round. The config may still name a table that is to come.
	revised, _ := r.revise(nil)
	var learned []ownership.Learned
	unchanged := false
	for n := 1; ; n++ {
		if revised != nil {
			start(revised)
		}
		r.driver.Statements(in.Focus)
		revised, err = r.revise(learned)
		if err == nil && (revised == nil || n >= maxRounds) && in.Focus == "" {
			if n < maxRounds && !unchanged {
				r.scout = scout{round: n, learned: learned, mayRestart: len(learned) == 0 && n < maxRounds-1}
			}
			r.serve()
			learned = append(learned, r.checker.Prover.Learned...)
			if revised, err = r.revise(learned); revised == nil && r.scout.used {
				// What was learned early has been taken back, so the same schema needs a round with the rules.
				revised, unchanged = r.reader.Schema, true
			}
		}
		if err != nil {
			return nil, err
		}
		if revised == nil || n >= maxRounds {
			saved := make(chan error, 1)
			go func() { saved <- whole.store.Save() }()
			result := r.result()
			return result, <-saved
		}
	}
}

// run is what all the rounds share.
type run struct {
	Input
	program *program.Program
	reader  *statement.Reader
	store   *jobs.Store[contribution]
	// key stands for the inputs that every job depends on.
	key cache.Key
}

func newRun(in Input, owners *ownership.Schema) (*run, error) {
	r := &run{Input: in, program: program.New(in.Packages), reader: &statement.Reader{Schema: owners, Dialects: dialects(in)}}
	digester := digest.New(r.program, r.directives().AtLine)
	// Where the config lies bears only on the catalog, and on which findings are shown.
	placeless := *in.Config
	placeless.Path, placeless.Dir = "", ""
	settings, err := json.Marshal(placeless)
	h := cache.NewHasher(string(settings), in.Catalog.SchemaDigest, fmt.Sprint(r.reader.Dialects, in.HasMain, in.Focus))
	h.Keys(digester.Surroundings())
	r.key = h.Key()
	r.store = jobs.Open[contribution](jobs.Options{
		Program: r.program, Digester: digester, Files: os.DirFS(in.Root), Today: in.Now.UTC().Format(time.DateOnly), Forget: in.RunAll, OnlyReads: in.OnlyReads,
		Cache: in.Cache, Key: cache.NewHasher("jobs", in.CacheName).Key(),
	})
	return r, err
}

func (r *run) directives() *directive.Set {
	return directive.Collect(r.program, r.Config, rules.Names(), r.Now)
}

// place says what was being run when the engine failed.
func (r *round) place() string {
	if r == nil || r.driver.Running == nil {
		return ""
	}
	return " in " + r.driver.Running.Name
}

// revise infers the schema again with what the program has shown. It returns nil unless that changes
// who owns what.
func (r *round) revise(learned []ownership.Learned) (*ownership.Schema, error) {
	revised, err := ownership.Infer(r.reader.Complete(r.Catalog), r.Config, r.reader.All, learned)
	if err != nil && r.Whole {
		return nil, err
	}
	if err != nil || ownersOf(revised) == ownersOf(r.reader.Schema) {
		return nil, nil
	}
	return revised, nil
}

func ownersOf(s *ownership.Schema) string {
	var b strings.Builder
	fmt.Fprint(&b, s.Blind)
	for _, t := range s.Tables {
		if t.Owned() {
			fmt.Fprint(&b, t.Name, t.Owners, len(t.Parents))
		}
	}
	return b.String()
}

func (r *round) result() *Result {
	findings := slices.DeleteFunc(r.checker.Findings(), func(f finding.Finding) bool {
		return slices.Contains(r.Config.Disable, f.Rule) || r.Config.Excludes(f.File) || r.Focus != "" && !r.isFinal(f)
	})
	dropFalseMisses(findings, r.Packages)
	r.auditor.addSubjects(findings)
	result := &Result{Findings: identify(findings), Schema: r.checker.Schema, Audit: r.auditor.finish(r.checker.Directives), Inventory: r.auditor.inventory(), Jobs: r.store.Counts}
	if r.Whole {
		result.Unmatched = symbols.Check(r.Config, r.checker.Program, r.checker.Schema, r.checker.Directives.Applied)
	}
	result.Stats = Stats{
		Packages: len(r.Packages), Statements: len(result.Audit.Statements), EntryPoints: len(result.Audit.Entries),
		Unfollowed: r.driver.Unfollowed, OwnerColumns: result.Schema.OwnerColumns(),
		NoPrincipal: len(result.Audit.Entries) > 0 && !r.checker.Prover.SawPrincipal,
	}
	counts := map[string]int{}
	for i, accesses := range r.checker.Accesses() {
		result.Audit.Entries[i].Accesses = accesses
		for _, a := range accesses {
			counts[a.Verdict]++
		}
	}
	result.Stats.Proved, result.Stats.Violated, result.Stats.Undecided = counts[authz.Proved.String()], counts[authz.Violated.String()], counts[authz.Undecided.String()]
	for _, s := range result.Audit.Statements {
		if s.Problem != "" {
			result.Stats.Unreadable++
		}
	}
	for _, t := range result.Schema.Tables {
		if t.Owned() {
			result.Stats.OwnedTables++
		}
	}
	return result
}

// isFinal reports whether a finding is in the focused package, and no importer can change it.
func (r *round) isFinal(f finding.Finding) bool {
	if t := r.checker.Schema.Table(f.Table); f.Table != "" && (t == nil || t.Definition == nil) {
		return false
	}
	return slices.ContainsFunc(r.Packages, func(pkg *ir.Package) bool {
		return pkg.Path == r.Focus && slices.ContainsFunc(pkg.Files, func(file ir.File) bool { return file.Path == f.File })
	})
}
