package checker

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/cache"
)

// Result is all that the rules make of one trace, as plain data. Merge does not change it.
type Result struct {
	IsEntry      bool
	Reports      []reportRecord
	Withdrawn    []key
	Accesses     []accessRecord
	Observations []Observation
	Checks       map[finding.Place]finding.Place
	Repairs      []*siteRecord
	SafeWays     []finding.Place
}

type reportRecord struct {
	finding.Finding
	Key        key
	Directives []cache.Key
	Doubts     []authz.DoubtRecord
	Server     []authz.DoubtRecord
	Otherwise  [][]authz.DoubtRecord
	Placement  placement
	Provisos   []Topic
	Crosses    bool
}

type accessRecord struct {
	Access
	Reports []key
}

// Topic is something that a trace can show, and that a rule needs to know of the whole program.
type Topic struct {
	Name, Subject string
	At            finding.Place
}

// Observation says that a trace has shown a topic, perhaps at some place.
type Observation struct {
	Topic
	Where finding.Place
}

// Tell keeps an observation for when the last trace is done. A rule may keep nothing else.
func (p *Pass) Tell(o Observation) {
	if !slices.Contains(p.observations, o) {
		p.observations = append(p.observations, o)
	}
}

// Observed returns where a topic was first shown, and whether it was.
func (c *Checker) Observed(t Topic) (where finding.Place, shown bool) {
	where, shown = c.observed[t]
	return where, shown
}

// Topics iterates over those that have been shown under a name, in no order.
func (c *Checker) Topics(name string) func(yield func(Topic) bool) {
	return func(yield func(Topic) bool) {
		for t := range c.observed {
			if t.Name == name && !yield(t) {
				return
			}
		}
	}
}

// Entries counts the entry points that have been merged.
func (c *Checker) Entries() int { return len(c.accesses) }

func (p *Pass) result() *Result {
	result := &Result{IsEntry: p.Entry != nil, Repairs: p.gatherRepairs(), Observations: p.observations, Withdrawn: p.withdrawals, SafeWays: p.safeWays}
	if result.IsEntry {
		result.Accesses = p.listAccesses()
	}
	if len(p.checks) > 0 {
		result.Checks = p.checks
	}
	for _, r := range p.reports {
		result.Reports = append(result.Reports, r.record())
	}
	return result
}

func (r *Report) record() reportRecord {
	record := reportRecord{Finding: r.Finding, Key: r.key, Placement: r.placement, Provisos: r.Provisos, Crosses: r.crosses}
	for _, d := range r.Directives {
		record.Directives = append(record.Directives, d.ID)
	}
	record.Doubts, record.Server = mapped(r.Doubts, (*authz.Doubt).Record), mapped(r.server, (*authz.Doubt).Record)
	for _, doubts := range r.otherwise {
		record.Otherwise = append(record.Otherwise, mapped(doubts, (*authz.Doubt).Record))
	}
	return record
}

func (c *Checker) reportOf(record reportRecord) *Report {
	r := &Report{Finding: record.Finding, key: record.Key, placement: record.Placement, Provisos: record.Provisos, crosses: record.Crosses}
	r.Path = slices.Clip(r.Path)
	for _, id := range record.Directives {
		r.Directives = append(r.Directives, c.Directives.ByID(id))
	}
	r.Doubts, r.server = mapped(record.Doubts, c.Prover.DoubtOf), mapped(record.Server, c.Prover.DoubtOf)
	for _, doubts := range record.Otherwise {
		r.otherwise = append(r.otherwise, mapped(doubts, c.Prover.DoubtOf))
	}
	return r
}

func mapped[T, U any](items []T, convert func(T) U) (converted []U) {
	for _, item := range items {
		converted = append(converted, convert(item))
	}
	return converted
}

// Merge adds the result of the next trace. Of two reports of one finding, the first stands.
func (c *Checker) Merge(result *Result) {
	var relied []*authz.Doubt
	for _, record := range result.Reports {
		if c.byKey[record.Key] != nil {
			continue
		}
		r := c.reportOf(record)
		if c.byKey[r.key], c.reports = r, append(c.reports, r); result.IsEntry {
			relied = append(relied, r.Doubts...)
		}
	}
	c.Prover.FinishEntry(relied)
	for _, k := range result.Withdrawn {
		c.withdrawn[k] = true
	}
	for _, o := range result.Observations {
		if _, known := c.observed[o.Topic]; !known {
			c.observed[o.Topic] = o.Where
		}
	}
	for at, check := range result.Checks {
		if c.checks[at].File == "" {
			c.checks[at] = check
		}
	}
	for _, at := range result.SafeWays {
		c.safeWays[at]++
	}
	for _, site := range result.Repairs {
		c.repairs.add(site)
	}
	if result.IsEntry {
		c.accesses = append(c.accesses, result.Accesses)
	}
}

func (c *Checker) reportsOf(keys []key) (reports []*Report) {
	for _, k := range keys {
		reports = append(reports, c.byKey[k])
	}
	return reports
}

func keysOf(reports []*Report) (keys []key) {
	for _, r := range reports {
		keys = append(keys, r.key)
	}
	return keys
}
