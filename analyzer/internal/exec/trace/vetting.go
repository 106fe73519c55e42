package trace

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
)

// IsCallersText reports whether a string is as the caller wrote it, and the request has vetted neither it
// nor the struct that holds it.
func IsCallersText(s *flow.State, events []Event, text *flow.Value) bool {
	text = s.Resolve(text)
	return !wasParsedAsNumber(text) && IsUnexamined(s, events, text, func(v *flow.Value) bool { return v == text || v == text.Parent() })
}

// wasParsedAsNumber reports whether strconv has been given a string, whose error does not lead back to it.
func wasParsedAsNumber(text *flow.Value) bool {
	// The names are those under which models.Remembered keeps a call with its constant arguments.
	calls := []string{"strconv.Atoi"}
	for _, bits := range []string{"0", "16", "32", "64"} {
		calls = append(calls, "strconv.ParseInt,10,"+bits, "strconv.ParseUint,10,"+bits)
	}
	return slices.ContainsFunc(calls, func(call string) bool { return text.Recall(call, nil) != nil })
}

// IsUnexamined reports whether a value is the caller's, and the request has made no test or unfollowed
// call that involves what vets it.
func IsUnexamined(s *flow.State, events []Event, v *flow.Value, vets func(*flow.Value) bool) bool {
	if v.Kind != flow.Symbol || v.Source != flow.FromCaller {
		return false
	}
	examined := false
	for _, event := range events {
		var asked *flow.Value
		switch event := event.(type) {
		case *Branch:
			asked = event.Condition
		case *Unfollowed:
			asked = flow.NewList(event.Args...)
		default:
			continue
		}
		// A test for emptiness says nothing of a name.
		if asked == v || asked.Kind == flow.Not && asked.Args[0] == v {
			continue
		}
		s.Walk(asked, flow.FromCaller, func(part *flow.Value) bool {
			examined = examined || vets(part)
			return !examined && part.Kind != flow.Symbol && part.Kind != flow.Length
		})
	}
	return !examined
}
