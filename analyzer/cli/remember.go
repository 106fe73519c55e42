package cli

import (
	"bytes"
	"encoding/json"

	"github.com/tenantvet/tenantvet/analyzer/internal/golang/load"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/report"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/cache"
	"github.com/tenantvet/tenantvet/analyzer/internal/vethost/survey"
)

// remembered is what the cache keeps of a run in which everything loaded.
type remembered struct {
	Findings []finding.Finding
	Stats    report.Stats
}

// key covers every input of the engine. Patterns, levels and the baseline apply after it.
func (o *outcome) key(plan *load.Plan, schemaDigest string) cache.Key {
	var settings bytes.Buffer
	// The config is taken as it was read, since the file may have changed since.
	_ = json.NewEncoder(&settings).Encode(o.config)
	h := cache.NewHasher("result", schemaDigest, settings.String())
	h.Strings(survey.Days(o.input.Now)...)
	h.Keys(plan.Digest())
	return h.Key()
}

func (o *outcome) recall(store *cache.Cache, key cache.Key) bool {
	if len(o.problems) > 0 {
		return false
	}
	run := cache.Recall[remembered](store, key)
	if run != nil {
		o.findings, o.stats = run.Findings, run.Stats
	}
	return run != nil
}

func (o *outcome) remember(store *cache.Cache, key cache.Key) {
	if len(o.problems) == 0 {
		cache.Remember(store, key, &remembered{o.findings, o.stats})
	}
}
