package authz

import (
	"fmt"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz/causes"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/directive"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// answer is what the user has said of a doubt.
type answer uint8

const (
	unanswered answer = iota
	yes
	no
)

// Doubt is one question: something that a proof needs, and that is not known.
type Doubt struct {
	Cause causes.Cause
	// Name is what the config calls the subject. A doubt about one line, or the whole program, has none.
	Name  string
	Place finding.Place
	// Part is the condition that an UnclearSQL is about, if that is known.
	Part string

	// Form says what the name is of.
	Form   Form
	answer answer
	// cutOff says that more work would have removed the doubt.
	cutOff bool
	// claimed says that an OperatorMark is a plain "admin" among the claims of a token.
	claimed bool
	// anonymous says that an OpenTable is shown to callers who have not signed in.
	anonymous bool
	// ordinary holds the entry points that speak against the guess, and relying those that need it.
	ordinary, relying map[int]bool
}

// Form is a kind of thing that a doubt can be about.
type Form uint8

const (
	Line Form = iota
	// Declaration is one of the program's, which can take a directive.
	Declaration
	// Outside is named only in the config.
	Outside
)

// doubts holds one Doubt for each subject.
type doubts struct {
	all    []*Doubt
	byKey  map[doubtKey]*Doubt
	bySite map[siteKey]*Doubt
}

type doubtKey struct {
	cause causes.Cause
	name  string
	line  int
}

type siteKey struct {
	cause causes.Cause
	instr *ir.Instr
}

// doubtAt returns the doubt about a line. In generated code, or in one dialect's copy of a store, that is
// the line which calls it.
func (p *Prover) doubtAt(cause causes.Cause, at interp.Site) *Doubt {
	for at.Frame != nil && at.Frame.Func.Generated() && at.Frame.From.Frame != nil {
		at = at.Frame.From
	}
	at = p.OutsideDialects(at)
	if d := p.bySite[siteKey{cause, at.Instr}]; d != nil {
		return d
	}
	place := placeOf(at)
	d := p.intern(doubtKey{cause, place.File, place.Line}, func() *Doubt {
		d := &Doubt{Cause: cause, Place: place}
		if p.Directives.AnswersAt(directive.NoCheck, place) {
			d.answer = no
		} else if p.Directives.AnswersAt(cause.Affirmation(), place) {
			d.answer = yes
		}
		return d
	})
	p.bySite[siteKey{cause, at.Instr}] = d
	return d
}

// doubtAboutSQL returns the doubt about a statement that has a condition which is not understood. That may be nil.
func (p *Prover) doubtAboutSQL(e *statement.Execution, condition syntax.Expr) *Doubt {
	d := p.doubtAt(causes.UnclearSQL, e.Supplier)
	if d.Part == "" && condition != nil {
		d.Part = syntax.Sketch(condition)
	}
	return d
}

// doubtAboutUnread returns the doubt about a statement's test of the principal. All the statements that only set the
// principal equal to one column share a doubt, though each can be answered by itself.
func (p *Prover) doubtAboutUnread(e *statement.Execution) *Doubt {
	if len(e.Unread) == 0 {
		return p.doubtAt(causes.UnclearSQL, e.Supplier)
	}
	test := e.Unread[len(e.Unread)-1]
	own := p.doubtAboutSQL(e, test.Condition)
	if b, plain := test.Binding(); plain && own.answer == unanswered && b.Table.Role(b.Column) != ownership.Owner {
		return p.doubtAboutColumn(causes.TestedColumn, b.Table, b.Column, e)
	}
	return own
}

// OutsideDialects returns the call of an interface that leads to a site within the same package, if the
// implementations are like-named types of different packages. Otherwise it returns the site.
func (p *Prover) OutsideDialects(at interp.Site) interp.Site {
	for s := range at.Stack {
		from := s.Frame.From
		if s.Frame.Func.Package != at.Frame.Func.Package || from.Frame == nil || from.Instr == nil {
			break
		}
		if from.Instr.Op == ir.Invoke && slices.ContainsFunc(p.Program.Targets(from.Frame.Type(from.Instr.Of), from.Instr.Name), func(other *program.Func) bool {
			return other.Package != s.Frame.Func.Package && other.Declared == s.Frame.Func.Declared
		}) {
			return from
		}
	}
	return at
}

// doubtAbout returns the doubt about something that has a name, which is first met at the site.
func (p *Prover) doubtAbout(cause causes.Cause, name string, of Form, at interp.Site) *Doubt {
	return p.intern(doubtKey{cause: cause, name: name}, func() *Doubt {
		d := &Doubt{Cause: cause, Name: name, Form: of, Place: placeOf(at)}
		if fn := p.Program.Func(name); fn != nil {
			d.Place = fn.Place(fn.Pos)
		}
		if p.Directives.On(directive.NoCheck, name) != nil {
			d.answer = no
		} else if p.Directives.On(cause.Affirmation(), name) != nil {
			d.answer = yes
		}
		return d
	})
}

// doubtAboutColumn returns the doubt about a column that a statement uses.
func (p *Prover) doubtAboutColumn(cause causes.Cause, t *ownership.Table, column string, e *statement.Execution) *Doubt {
	return p.doubtAbout(cause, t.Name+"."+column, Outside, e.Supplier)
}

// doubtAboutOpenTable returns the doubt whether everyone may read a table that a statement uses.
func (p *Prover) doubtAboutOpenTable(t *ownership.Table, e *statement.Execution) *Doubt {
	d := p.doubtAbout(causes.OpenTable, t.Name, Outside, e.Supplier)
	if t.Shared() {
		d.answer = yes
	}
	return d
}

// DoubtAboutRole returns the doubt about a role of the database that a policy lets through.
func (p *Prover) DoubtAboutRole(role string) *Doubt {
	return p.doubtAbout(causes.ServicePolicy, RolePrefix+role, Outside, interp.Site{})
}

// DoubtAboutHandover returns the one doubt about all the calls of unknown code that are given rows, or nil if
// the call at the site is said to send them.
func (p *Prover) DoubtAboutHandover(at interp.Site) *Doubt {
	if p.doubtAt(causes.Sends, at).answer == no {
		return nil
	}
	return p.DoubtAboutProgram(causes.Sends)
}

// DoubtAboutProgram returns the one doubt of a cause that has a single answer for the whole program.
// It has no place of its own.
func (p *Prover) DoubtAboutProgram(cause causes.Cause) *Doubt {
	return p.intern(doubtKey{cause: cause}, func() *Doubt { return &Doubt{Cause: cause, cutOff: cause == causes.OutOfBudget} })
}

func (p *Prover) intern(key doubtKey, create func() *Doubt) *Doubt {
	if p.byKey == nil {
		p.byKey, p.bySite = map[doubtKey]*Doubt{}, map[siteKey]*Doubt{}
	}
	if p.byKey[key] == nil {
		p.byKey[key] = create()
		p.all = append(p.all, p.byKey[key])
	}
	return p.byKey[key]
}

func placeOf(at interp.Site) finding.Place {
	if at.Frame == nil {
		return finding.Place{}
	}
	return at.Place()
}

// IsCutOff reports whether more work would have removed the doubt.
func (d *Doubt) IsCutOff() bool { return d.cutOff }

// ID tells the doubt from all others, and stays the same while its subject does.
func (d *Doubt) ID() string {
	if d.Name == "" {
		return fmt.Sprint(d.Cause, " ", d.Place.File, ":", d.Place.Line)
	}
	return fmt.Sprint(d.Cause, " ", d.Name)
}

// Authentication is the name under which the config says that a program has no sign-in.
const Authentication = "authentication"

// OtherRoles is the name under which the config speaks of every role but an ordinary user's.
const OtherRoles = "other_roles"

// RolePrefix starts the name under which the config speaks of a role of the database.
const RolePrefix = "role:"
