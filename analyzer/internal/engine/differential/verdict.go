package differential

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/engine"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/load"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/config"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/parallel"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/catalog"
)

// Verdict is what the engine says of a route.
type Verdict string

// The verdicts. A route is lost if the engine did not find it.
const (
	Proved    Verdict = "proved"
	Violated  Verdict = "violated"
	Undecided Verdict = "undecided"
	Lost      Verdict = "lost"
)

// check loads the batch at once, and checks each service as a project of its own, with no config.
func (m Module) check(batch []*Service) ([]*engine.Result, error) {
	var patterns []string
	for _, s := range batch {
		patterns = append(patterns, "./"+s.folder()+"/...")
	}
	project, err := load.Project(load.Options{Dir: m.dir, Patterns: patterns})
	if err != nil {
		return nil, err
	}
	if len(project.Problems) > 0 {
		return nil, fmt.Errorf("loading the services: %v", project.Problems)
	}
	results, errs := make([]*engine.Result, len(batch)), make([]error, len(batch))
	parallel.Times(len(batch), func(i int) {
		if results[i], errs[i] = m.checkService(batch[i], project.Packages); errs[i] != nil {
			errs[i] = fmt.Errorf("%s: %w", batch[i].Name, errs[i])
		}
	})
	return results, errors.Join(errs...)
}

func (m Module) checkService(s *Service, loaded []*ir.Package) (*engine.Result, error) {
	cfg, err := config.Load(m.dir, "")
	if err != nil {
		return nil, err
	}
	tables, errs := catalog.Discover(filepath.Join(m.dir, s.folder()), cfg)
	if len(errs) > 0 {
		return nil, fmt.Errorf("reading the schema: %v", errs)
	}
	packages := slices.DeleteFunc(slices.Clone(loaded), func(p *ir.Package) bool { return !strings.HasPrefix(p.Path+"/", s.importPath()+"/") })
	return engine.Run(engine.Input{Root: m.dir, Packages: packages, Config: cfg, Catalog: tables, Whole: true, HasMain: true})
}

// verdictOf returns a route's verdict, and the finding that it rests on.
func verdictOf(result *engine.Result, label string) (verdict Verdict, reason string) {
	verdict = Lost
	if slices.ContainsFunc(result.Audit.Entries, func(e engine.Entry) bool { return e.Name == label }) {
		verdict = Proved
	}
	for _, f := range result.Findings {
		if f.Entry != label {
			continue
		}
		text := fmt.Sprintf("%s:%d: %s [%s]", f.File, f.Line, f.Message, f.Rule)
		if f.Severity == finding.Error {
			return Violated, text
		}
		if f.Rule == "undecided" {
			verdict, reason = Undecided, text
		}
	}
	return verdict, reason
}
