package tools

import (
	"fmt"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz/conventions"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/rules/checker"
)

// AnnotationAsPermission reports that a tool's annotation decides whether a call is allowed.
func AnnotationAsPermission() checker.Rule {
	return checker.Rule{
		Name: "annotation-as-permission", Severity: finding.Error,
		Summary: "a tool's annotation decides whether a call is allowed",
		Watch: func(p *checker.Pass) {
			if p.Entry == nil {
				return
			}
			tests := slices.Collect(trace.Each[*trace.Branch](p.Events))
			if p.IsTool() {
				tests = append(tests, p.Entry.Tool.HintTests...)
			}
			for _, test := range tests {
				hint := trace.AnnotationIn(test.Condition)
				if hint == nil || !decidesAccess(p, hint.Model.(*trace.Annotation), test) {
					continue
				}
				for hint.Parent() != nil {
					hint = hint.Parent()
				}
				at := test.Site.Place()
				p.Add(hint.Model.(*trace.Annotation).Site.Place(), "", checker.Diagnosis{
					Message: fmt.Sprintf("the annotation %s decides in %s whether a call is allowed", hint.Name, at.Function),
					Advice:  "Keep the scope that each tool needs in the server's own policy, and test that. An annotation is only a hint for clients.",
				})
			}
		},
	}
}

// decidesAccess reports whether what it takes to reach the entry point's statements depends on a test
// of an annotation.
func decidesAccess(p *checker.Pass, annotation *trace.Annotation, hintTest *trace.Branch) bool {
	var sides []*flow.Point
	for _, holds := range []bool{true, false} {
		if reachesWork(p, annotation, hintTest.Condition, holds) {
			sides = append(sides, p.Prover.At)
		}
	}
	if len(sides) < 2 {
		// A tool that the wiring leaves out is only not listed.
		return len(sides) == 1 && p.IsTool() && hintTest.At.After(p.Start)
	}
	for test := range trace.Each[*trace.Branch](p.Events) {
		if p.At(test); isAccessTest(p, test.Condition) && !slices.Equal(demand(p, sides[0], test.Condition), demand(p, sides[1], test.Condition)) {
			return true
		}
	}
	return false
}

// reachesWork moves to the last of the entry point's own statements that can run where an annotation
// was read and a condition has the given truth. It reports whether there is one.
func reachesWork(p *checker.Pass, annotation *trace.Annotation, condition *flow.Value, holds bool) bool {
	for _, event := range slices.Backward(p.Events[p.Entry.Own:]) {
		if s, ok := event.(*trace.Statement); ok && !p.InWrapper(s.Site) {
			if p.At(s); p.Prover.Assume(p.Prover.Load(&annotation.Read), true) && p.Prover.Assume(condition, holds) {
				return true
			}
		}
	}
	return false
}

func isAccessTest(p *checker.Pass, condition *flow.Value) bool {
	return trace.AnnotationIn(condition) == nil &&
		(flow.NewList(flow.Grounds(condition)...).Has&flow.FromPrincipal != 0 || slices.ContainsFunc(p.Prover.Names(condition), conventions.ReadOnlyMode.Matches))
}

// demand describes what the paths to a point require of a test: its outcome, and the constant that it
// compares with. It is empty if they require nothing.
func demand(p *checker.Pass, at *flow.Point, test *flow.Value) []*flow.Value {
	p.Prover.At = at
	truth := p.Prover.Truth(test)
	if truth == flow.Maybe {
		return nil
	}
	demand := []*flow.Value{flow.Bool(truth == flow.Yes)}
	for _, operand := range flow.Elementary(p.Prover.Resolve(test)).Args {
		if operand != nil && p.Prover.Resolve(operand).Kind == flow.String {
			demand = append(demand, p.Prover.Resolve(operand))
		}
	}
	return demand
}
