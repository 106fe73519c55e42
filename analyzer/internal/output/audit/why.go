package audit

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/report"
)

// Why says what protects the accesses of a route, a tool or a line. Its files are relative to the project's root.
type Why struct {
	Subject string `json:"subject"`
	// Entries have only the accesses that were asked about.
	Entries  []Entry  `json:"entry_points"`
	Problems []string `json:"problems,omitempty"`
	// All keeps the text from being cut to one screen.
	All bool `json:"-"`
}

// WhyFormats maps the name of each format to its writer.
var WhyFormats = map[string]func(*Why, io.Writer) error{
	"text": (*Why).Text,
	"json": func(y *Why, w io.Writer) error { return report.WriteJSON(w, y) },
}

// The bounds that keep an answer to one screen.
const (
	screenLines = 40
	shownFacts  = 4
	shownItems  = 3
)

// group is an access that several entry points make for the same reason.
type group struct {
	Access
	entries []string
	// alike counts the other accesses that are folded into it.
	alike int
}

// Text writes for a person, with the worst verdict first.
func (y *Why) Text(w io.Writer) error {
	lines := []string{fmt.Sprintf("%s: %s", y.Subject, naming.Count(len(y.Entries), "entry point"))}
	if len(y.Entries) == 1 {
		lines = y.wayIn(y.Entries[0])
	} else if slices.ContainsFunc(y.Entries, func(e Entry) bool { return len(e.Accesses) == 0 }) {
		var idle []string
		for _, e := range y.Entries {
			if len(e.Accesses) == 0 {
				idle = append(idle, e.Name)
			}
		}
		lines = append(lines, "  with no owned table in reach: "+strings.Join(y.few(idle, shownItems, "entry point"), ", "))
	}
	lines = append(lines, "")
	const closingLines = 3
	room, groups := screenLines-len(lines)-closingLines, y.groups()
	unfolded := len(groups)
	// An access takes about three lines.
	if !y.All && 3*len(groups) > room {
		groups = fold(groups)
	}
	body, shortened := y.fit(groups, room)
	counts := count(y.Entries...)
	total := fmt.Sprintf("Of %s, %d proved, %d violated, %d undecided.", naming.Count(counts.Total(), "access"), counts.Proved, counts.Violated, counts.Undecided)
	if counts.Total() == 0 {
		total = "No owned table is in reach."
	} else if body = append(body, ""); shortened || len(groups) < unfolded {
		total += " Run with -all to see each in full."
	}
	p := printer{bufio.NewWriter(w)}
	for _, line := range slices.Concat(lines, body, []string{total}) {
		p.line("%s", line)
	}
	return p.Flush()
}

func (y *Why) few(items []string, shown int, noun string) []string {
	if y.All {
		return items
	}
	return report.Few(items, shown, noun)
}

// wayIn describes how a request gets to a handler.
func (y *Why) wayIn(e Entry) []string {
	lines := []string{e.Name}
	add := func(label string, texts ...string) {
		for _, text := range texts {
			lines, label = append(lines, fmt.Sprintf("  %-12s%s", label, text)), ""
		}
	}
	if e.Unregistered {
		add("registered:", "nowhere that was found, so no middleware is known")
	} else if e.Registration.File != "" {
		add("registered:", place(e.Registration)+" "+e.Registration.Function)
	}
	var middleware, sources []string
	for _, m := range e.Middleware {
		middleware = append(middleware, place(m)+" "+m.Function)
	}
	add("middleware:", y.few(middleware, 2*shownItems, "function")...)
	for _, step := range e.Principal {
		sources = append(sources, place(step.Place)+" "+step.Function+" "+step.Note)
	}
	has := func(signIn finding.SignIn) bool {
		return slices.ContainsFunc(e.Accesses, func(a Access) bool { return a.SignIn == signIn })
	}
	switch sources = y.few(sources, 2*shownItems, "place"); {
	case has(finding.SignInOptional):
		sources = append(sources, "some paths have none")
	case has(finding.SignInRequired) && len(sources) == 0:
		sources = []string{"from a session, the context or a declared function"}
	case has(finding.SignInNone) && len(sources) == 0:
		sources = []string{"none: no sign-in was found"}
	}
	add("principal:", sources...)
	add("handler:", place(e.Handler)+" "+e.Handler.Function)
	return lines
}

func (y *Why) groups() (groups []*group) {
	type key struct {
		statement      finding.Place
		action, reason string
		check          finding.Place
	}
	byKey := map[key]*group{}
	for _, e := range y.Entries {
		for _, a := range e.Accesses {
			k := key{a.Statement, a.Action(), a.Reason, a.Check}
			if byKey[k] == nil {
				byKey[k] = &group{Access: a}
				groups = append(groups, byKey[k])
			}
			if !slices.Contains(byKey[k].entries, e.Name) {
				byKey[k].entries = append(byKey[k].entries, e.Name)
			}
		}
	}
	slices.SortStableFunc(groups, func(x, y *group) int { return cmp.Compare(rank(x.Verdict), rank(y.Verdict)) })
	return groups
}

// fold keeps one access for each question, and one for each kind of proof of reads and of writes.
func fold(groups []*group) (kept []*group) {
	first := map[string]*group{}
	for _, g := range groups {
		key := fmt.Sprint(g.Protection, g.Write)
		if g.Verdict == undecided {
			key = fmt.Sprintf("%s %v", g.Reason, g.Cause)
		}
		if lead := first[key]; lead != nil && g.Verdict != violated {
			lead.alike++
		} else {
			first[key], kept = g, append(kept, g)
		}
	}
	return kept
}

// fit gives a line to as many groups as there is room for, and their details to the first of those.
func (y *Why) fit(groups []*group, room int) (lines []string, shortened bool) {
	shown := len(groups)
	if !y.All && shown > room {
		// Some room is kept for details, without which nothing is explained.
		shown = max(1, room/2)
	}
	room -= shown
	for _, g := range groups[:shown] {
		lines = append(lines, g.String()+g.likewise())
		details := y.details(g)
		if room -= len(details); room < 0 && !y.All {
			shortened = true
			continue
		}
		for _, text := range details {
			lines = append(lines, "             "+text)
		}
	}
	if hidden := len(groups) - shown; hidden > 0 {
		return append(lines, "and "+naming.Count(hidden, "more line")+" like these"), true
	}
	return lines, shortened
}

func (g *group) likewise() string {
	if g.alike == 0 {
		return ""
	}
	return fmt.Sprintf("; likewise %d more", g.alike)
}

func (y *Why) details(g *group) (lines []string) {
	if len(y.Entries) > 1 {
		lines = append(lines, "from "+strings.Join(y.few(g.entries, shownItems, "entry point"), ", "))
	}
	if g.Answers != nil && g.Cause != nil {
		return append(lines, "asked at "+place(g.Cause.Place), "yes: "+g.Answers.Yes, "no:  "+g.Answers.No)
	}
	if g.Cause != nil && g.Cause.Place != g.Statement {
		lines = append(lines, place(g.Cause.Place)+" "+report.StepText(*g.Cause))
	}
	var facts []string
	for _, f := range g.Facts {
		// The reason has named the statement's own test.
		if text := describeFact(f); (f.Place != g.Statement || f.Column != g.Detail) && !slices.Contains(facts, text) {
			facts = append(facts, text)
		}
	}
	return append(lines, y.few(facts, shownFacts, "fact")...)
}
