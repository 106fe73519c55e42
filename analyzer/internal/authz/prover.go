// Package authz decides whether a value or a row is the principal's on a path. It holds all the policy
// on who may reach what.
//
// As the program runs, the prover attaches to each caller-chosen value and each column the facts that
// might tie it to the principal: a comparison, a statement that found a row, a check. A claim is proved
// later by following those back to something trusted. A fact that is only guessed carries a Doubt. If a
// proof needs one, the verdict is undecided, and that doubt is the question to ask.
package authz

import (
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/keys"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/origins"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/directive"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
)

// Prover holds what is known on each path about who the caller is, and what has been checked.
type Prover struct {
	*flow.State
	origins.Tracer
	Program    *program.Program
	Schema     *ownership.Schema
	Directives *directive.Set
	// Learned lists what the program has shown about owners and parents.
	Learned []ownership.Learned
	// SawPrincipal says that the program has a principal somewhere.
	SawPrincipal bool
	// Server is the doubt whether strangers can reach the server of the present request, or nil.
	Server *Doubt

	// Each cell is true on the paths that have passed that kind of test.
	authenticated, signedIn, permitted flow.Cell
	// Each of these is the subject of the facts that are about a whole path: that the caller is an operator,
	// that the path is assumed away, that a server setting has chosen it, that the principal has some
	// other attribute, and that a number has been compared with the length of a list.
	operators, assumptions, settings, attributes, counting *flow.Value
	// statements is the subject of a FoundRow for each statement of the request.
	statements *flow.Value
	// elements lists the checks of every element of a list.
	elements *flow.Value
	// signIns counts the places where a principal has been established.
	signIns int
	// hasReplies says that some other server has been asked about the principal.
	hasReplies bool
	// domains remembers domainOf, which every step of a proof asks.
	domains map[keys.Column]keys.Domain
	// branch is the test that the program is making.
	branch interp.Site
	// unplaced are the comparisons that the present instruction has made.
	unplaced []*flow.Value

	doubts
	evidence
	admission
	proof
	failures
}

// NewProver returns a prover that watches the state.
func NewProver(s *flow.State, code *program.Program, owners *ownership.Schema, directives *directive.Set) *Prover {
	p := &Prover{State: s, Tracer: origins.Tracer{State: s}, Program: code, Schema: owners, Directives: directives, domains: map[keys.Column]keys.Domain{}}
	for _, subject := range []**flow.Value{&p.operators, &p.assumptions, &p.settings, &p.attributes, &p.counting, &p.statements, &p.elements} {
		*subject = flow.Unknown()
	}
	s.OnAssume, s.OnCondition = p.assumed, p.compared
	return p
}

// Authorize records that a check, which the user has declared, ties the values wherever it succeeds.
func (p *Prover) Authorize(at interp.Site, success *flow.Value, values ...*flow.Value) {
	p.record(Fact{Kind: Authorized, basis: Declared, Site: at, condition: p.here(success)}, values...)
}

// Authenticate records that the path has established a principal.
func (p *Prover) Authenticate() {
	if p.SawPrincipal = true; p.Server != nil {
		p.Server.ordinary = with(p.Server.ordinary, p.entry)
	}
	p.signIn()
}

func (p *Prover) signIn() {
	p.signIns++
	p.Admit()
	p.Store(&p.signedIn, flow.True)
}

// Unseen is the Model of a value that is taken to be the principal's only because no code was seen to
// set it. It is trusted, but does not show that the program has a principal.
type Unseen struct{}

// IsModel implements flow.Model.
func (Unseen) IsModel() {}

// reliesOn records that the program has a principal, if a value that it relies on shows so.
func (p *Prover) reliesOn(v *flow.Value) {
	if !p.SawPrincipal && v.Has&flow.FromPrincipal != 0 {
		p.Search(v, flow.FromPrincipal, func(v *flow.Value) bool {
			p.SawPrincipal = p.SawPrincipal || v.Source == flow.FromPrincipal && v.Model != Unseen{}
			return !p.SawPrincipal
		})
	}
}

// Admit takes the path to be behind authentication, though none was seen.
func (p *Prover) Admit() { p.Store(&p.authenticated, flow.True) }

// Principal returns a new value that the server has established as identity.
func (p *Prover) Principal(name string) *flow.Value {
	p.Authenticate()
	return p.Holder(name)
}

// Holder is Principal for what a service says of a token from the request's body, which need not be for signing
// in. The program has a principal only if it relies on that as an owner.
func (p *Prover) Holder(name string) *flow.Value {
	p.signIn()
	v := flow.Source(flow.FromPrincipal, name)
	v.NonZero = flow.LooksLikeID(name)
	return v
}

// Session is Principal for what a session holds, which a stranger has too, though empty.
func (p *Prover) Session(name string) *flow.Value {
	signedIn := p.Load(&p.signedIn)
	defer p.Store(&p.signedIn, signedIn)
	return p.Principal(name)
}

// SurelySignedIn reports whether every path that leads here has a principal that is more than a session.
func (p *Prover) SurelySignedIn() bool { return p.Truth(p.Load(&p.signedIn)) == flow.Yes }

// SurelyAuthenticated reports whether every path that leads here has established a principal.
func (p *Prover) SurelyAuthenticated() bool { return p.Truth(p.Load(&p.authenticated)) == flow.Yes }

// Permit records that the path has tested a scope or permission.
func (p *Prover) Permit() { p.Store(&p.permitted, flow.True) }

// Permitted reports whether some path that leads here has tested a scope or permission.
func (p *Prover) Permitted() bool { return p.Truth(p.Load(&p.permitted)) != flow.No }
