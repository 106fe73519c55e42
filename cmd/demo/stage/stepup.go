package stage

import (
	"slices"
	"strings"
)

// Decision is a user's answer to a request for more scopes. Only Approved approves.
type Decision string

// The answers that a consent screen gives.
const (
	Approved  Decision = "approved"
	Declined  Decision = "declined"
	Cancelled Decision = "cancelled"
)

// StepUp is a client's side of a scope challenge. It takes one decision for each resource and
// tool, so that neither a refusal nor a second challenge turns into a loop of prompts.
// The zero value is ready to use.
type StepUp struct{ decided map[attempt]bool }

type attempt struct{ resource, tool string }

// Widen returns the grant to try again with, if the answer is a scope challenge and the user
// approves. The user is asked for the scopes held so far together with those of the challenge.
func (u *StepUp) Widen(held Grant, tool string, answer Answer, ask func(scopes []string) Decision) (Grant, bool) {
	this := attempt{held.Path, tool}
	if u.decided[this] {
		return held, false
	}
	if u.decided == nil {
		u.decided = map[attempt]bool{}
	}
	u.decided[this] = true
	if answer.Outcome != InsufficientScope || answer.Challenge["error"] != "insufficient_scope" {
		return held, false
	}
	scopes := slices.Concat(held.Scopes, strings.Fields(answer.Challenge["scope"]))
	slices.Sort(scopes)
	scopes = slices.Compact(scopes)
	if ask(scopes) != Approved {
		return held, false
	}
	return held.Scoped(scopes...), true
}
