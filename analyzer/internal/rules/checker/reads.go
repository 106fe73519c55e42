package checker

import (
	"cmp"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/budget"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// readViolations finds the unconfined reads whose result reaches a response or a write before it has
// been tied to the principal.
func (p *Pass) readViolations() []*Violation {
	s := leakSearch{Pass: p, suspects: map[*statement.Execution]bool{}, doubted: map[*statement.Execution]bool{}, retries: map[*statement.Execution]int{}}
	for read := range trace.Each[*trace.Statement](p.Events) {
		if !read.Proved && len(read.Columns()) > 0 && !p.Exempt(read.Execution) {
			s.suspects[read.Execution] = true
		}
	}
	if len(s.suspects) == 0 || p.IsPublic() {
		return nil
	}
	for _, event := range p.NewEvents() {
		if values := usedBy(event); len(values) > 0 && len(s.suspects) > 0 {
			s.search(event, flow.NewList(values...))
		}
	}
	s.searchHandovers()
	return s.found
}

// leakSearch looks for the rows of unconfined reads in what an entry point sends or stores.
type leakSearch struct {
	*Pass
	// suspects are the reads that have no error yet, and doubted those of them that have a question.
	suspects, doubted map[*statement.Execution]bool
	retries           map[*statement.Execution]int
	found             []*Violation
}

func (s *leakSearch) search(event trace.Event, value *flow.Value) {
	s.At(event)
	var reads []*statement.Execution
	columns := map[*statement.Execution][]*flow.Value{}
	contents := s.Prover.ContentsOf(budget.Response, value, flow.FromRow|flow.FromCaller, func(v *flow.Value) bool {
		c := statement.ColumnOfValue(v)
		if c == nil && v.Source == flow.FromCaller {
			// Rows may have been stored in the caller's own list.
			return s.Prover.Read(v) != v
		}
		if c == nil || !s.suspects[c.Execution] {
			return c == nil && s.IsOutput(v) && v.Model != flow.Sentinel
		}
		if columns[c.Execution] = append(columns[c.Execution], v); len(columns[c.Execution]) == 1 {
			reads = append(reads, c.Execution)
		}
		return false
	})
	if !contents.Whole && event.When().Site.Frame != nil {
		s.Unsearched = append(s.Unsearched, event.When().Site)
	}
	for _, read := range reads {
		s.judgeRead(read, columns[read], contents, event)
	}
}

// judgeRead judges the columns of a read in turn, until none can add a finding. Once it has a question, that takes an error.
func (s *leakSearch) judgeRead(read *statement.Execution, columns []*flow.Value, contents *flow.Contents, event trace.Event) {
	whole := s.Prover.WhereSent(s.presenceOf(contents, columns...), s.Prover.ResultClaim(read), nil)
	if !s.doubted[read] && s.Prover.IsProved(whole) || s.addsNothing(s.approachTo(read), whole) {
		return
	}
	for len(columns) > 0 && s.suspects[read] {
		next := 0
		if s.doubted[read] {
			// Only a column that lies on a path where no guess helps is worth a proof.
			rest := s.presenceOf(contents, columns...)
			if s.Prover.MayHold(s.Prover.WhereSent(rest, s.Prover.ResultClaim(read), new(flow.Decisions))) {
				return
			}
			next = max(slices.Index(columns, rest.Reached), 0)
		}
		s.judge(columns[next], contents, event)
		columns = slices.Delete(columns, next, next+1)
	}
}

// maxRetries bounds the further columns that are tried for an error, of a read that has a question.
const maxRetries = 4

func (s *leakSearch) judge(column *flow.Value, contents *flow.Contents, event trace.Event) {
	c := statement.ColumnOfValue(column)
	if s.doubted[c.Execution] {
		if s.retries[c.Execution]++; s.retries[c.Execution] > maxRetries {
			delete(s.suspects, c.Execution)
			return
		}
	}
	var j authz.Judgement
	var way flow.Decisions
	claim := s.Prover.WhereSent(s.presenceOf(contents, column), s.Prover.ValueClaim(column, authz.ToRead), &way)
	if write, ok := event.(*trace.Statement); ok {
		j = s.judgeWrite(write.Execution, s.Events[slices.Index(s.Events, event)+1:], claim)
	} else {
		j = s.Prover.Judge(claim)
	}
	if j.Verdict == authz.Proved || j.Verdict == authz.Undecided && s.doubted[c.Execution] {
		return
	}
	s.Prover.Within(way, func() bool {
		s.report(c, claim, j, event)
		return true
	})
}

// report adds the violation by which a column that is not proved comes to be used, unless that is by design.
func (s *leakSearch) report(c *statement.Column, claim authz.Claim, j authz.Judgement, event trace.Event) {
	leak, foreign := &Violation{use: event.When(), claim: claim}, false
	if sent, ok := event.(*trace.Response); ok {
		leak.Sent, leak.apart = true, sent.To == trace.Outside && sent.Value.Has&(flow.FromCaller|flow.FromPrincipal) == 0
	}
	// A foreign row that a write returns is reported as that write.
	if s.asFailed(j.Doubts, func() { leak.Reach, foreign = s.Prover.Foreign(c, authz.ToRead) }); !foreign || leak.Ref.Access != confine.Read {
		return
	}
	if leak = s.explain(leak, j, func() *authz.Blame { return s.Prover.BlameReach(leak.Reach, authz.ToRead) }); leak == nil {
		return
	}
	if len(leak.doubts) == 0 {
		delete(s.suspects, c.Execution)
		if sent, ok := event.(*trace.Response); ok && sent.To != trace.Outside {
			s.Prover.Leaked(leak.Reach, sent.Value)
		}
	} else if s.doubted[c.Execution] {
		return
	}
	s.found, s.doubted[c.Execution] = append(s.found, s.remember(s.approachTo(c.Execution), leak)), true
}

// presenceOf returns the ways by which some columns are used. A key that an error mentions in passing is no use of its row.
func (s *leakSearch) presenceOf(contents *flow.Contents, columns ...*flow.Value) *flow.Presence {
	present := s.Prover.PresenceOf(contents, columns...)
	if slices.ContainsFunc(columns, func(column *flow.Value) bool { return !flow.LooksLikeID(column.Name) }) {
		return present
	}
	return cmp.Or(present.Avoiding(isOwnError), present)
}

func isOwnError(v *flow.Value) bool {
	if v.Kind != flow.Boxed || v.Type.Base().Decl == nil {
		return false
	}
	_, isError := v.Type.Base().Decl.Method("Error")
	return isError
}

// IsOutput reports whether what is inside a value goes with it when it is sent or stored.
func (p *Pass) IsOutput(v *flow.Value) bool {
	return v.Kind != flow.Closure && v.Kind != flow.Native && !v.Predates(p.Start)
}

// usedBy returns the values that an event sends to the caller, or stores where a tenant can read
// them. A global table, such as a cache, is no such place.
func usedBy(event trace.Event) []*flow.Value {
	var values []*flow.Value
	switch e := event.(type) {
	case *trace.Response:
		values = append(values, e.Value)
	case *trace.Statement:
		for r := range statement.Reaches(e.Execution) {
			for _, store := range r.Ref.Stores {
				if store.Param != confine.NoParam && r.Ref.Table.Owned() && r.Ref.Table.Reference(store.Column) == nil {
					values = append(values, r.Variant.Values[store.Param])
				}
			}
		}
	}
	return values
}
