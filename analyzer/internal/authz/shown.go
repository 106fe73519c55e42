package authz

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz/causes"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
)

// One prover follows the program, and forgets each job once it has handed over what that has shown.
// Another adds it all up, and weighs the doubts.

// Shown is what some work has shown about the whole program, as plain data.
type Shown struct {
	Doubts                      []DoubtRecord
	Learned                     []ownership.Learned
	Drawn                       map[string]bool
	Filled                      map[string]string
	Disclosed                   []string
	SawPrincipal, CarriesTenant bool
	SetsInHook                  bool
}

// DoubtRecord is a Doubt as plain data.
type DoubtRecord struct {
	Cause  causes.Cause
	Name   string
	Place  finding.Place
	Part   string
	Form   Form
	Answer answer
	CutOff bool
	// Ordinary and Relying are about the one entry point.
	Claimed, Anonymous, Ordinary, Relying bool
}

// Record returns the doubt as plain data.
func (d *Doubt) Record() DoubtRecord {
	return DoubtRecord{d.Cause, d.Name, d.Place, d.Part, d.Form, d.answer, d.cutOff, d.claimed, d.anonymous, len(d.ordinary) > 0, len(d.relying) > 0}
}

// TakeShown returns what has been shown since it was last called. The proofs that follow have their whole budget.
func (p *Prover) TakeShown() Shown {
	shown := Shown{Learned: p.Learned, Drawn: p.drawn, Filled: p.filled, Disclosed: p.disclosed, SawPrincipal: p.SawPrincipal, CarriesTenant: p.carriesTenant, SetsInHook: p.setsInHook}
	for _, d := range p.all {
		shown.Doubts = append(shown.Doubts, d.Record())
		d.ordinary, d.relying = nil, nil
	}
	p.Learned, p.evidence = nil, evidence{stepsBeforeEntry: p.ProofSteps}
	return shown
}

// Save returns a function that makes the prover forget what it is told from now on, apart from what TakeShown returns.
func (p *Prover) Save() (restore func()) {
	before := *p
	before.byKey = maps.Clone(p.byKey)
	var doubts []Doubt
	for _, d := range p.all {
		doubts = append(doubts, *d)
	}
	return func() {
		before.Learned, before.SawPrincipal, before.evidence = p.Learned, p.SawPrincipal, p.evidence
		*p = before
		for i, d := range p.all {
			*d = doubts[i]
			d.ordinary, d.relying = nil, nil
		}
		clear(p.bySite)
	}
}

// DoubtOf returns this prover's own form of a doubt.
func (p *Prover) DoubtOf(r DoubtRecord) *Doubt {
	key := doubtKey{cause: r.Cause, name: r.Name}
	if r.Name == "" {
		key = doubtKey{r.Cause, r.Place.File, r.Place.Line}
	}
	d := p.intern(key, func() *Doubt {
		return &Doubt{Cause: r.Cause, Name: r.Name, Place: r.Place, Form: r.Form, answer: r.Answer}
	})
	d.Part, d.cutOff = cmp.Or(d.Part, r.Part), d.cutOff || r.CutOff
	return d
}

// AddShown adds what has been shown on the way to the next entry point, or in it.
func (p *Prover) AddShown(shown Shown) {
	for _, r := range shown.Doubts {
		d := p.DoubtOf(r)
		d.claimed, d.anonymous = d.claimed || r.Claimed, d.anonymous || r.Anonymous
		if r.Ordinary {
			d.ordinary = with(d.ordinary, p.entry)
		}
		if r.Relying {
			d.relying = with(d.relying, p.entry)
		}
	}
	for _, learned := range shown.Learned {
		if !slices.Contains(p.Learned, learned) {
			p.Learned = append(p.Learned, learned)
		}
	}
	for column, random := range shown.Drawn {
		p.addDrawn(column, random)
	}
	for table, column := range shown.Filled {
		p.addFilled(table, column)
	}
	p.addDisclosed(shown.Disclosed...)
	p.setsInHook = p.setsInHook || shown.SetsInHook
	p.SawPrincipal, p.carriesTenant = p.SawPrincipal || shown.SawPrincipal, p.carriesTenant || shown.CarriesTenant
}
