package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
)

const (
	// maxLines is what a report is shortened to, if its errors leave room for that.
	maxLines = 100
	// A shortened report gives a line each to between minListed and maxListed warnings.
	minListed, maxListed = 5, 20
	// sourceWidth is how many characters of a source line are shown on each side of the finding.
	sourceWidth = 100
)

// The styles of a terminal.
const (
	bold   = "1"
	faint  = "2"
	red    = "1;31"
	yellow = "1;33"
)

type textWriter struct {
	*Report
	out strings.Builder
	// errors, questions and warnings hold faults. The dormant warnings come last.
	errors, questions, warnings [][]finding.Finding
}

// Text writes for a person: errors, questions and warnings, then totals and coverage. To keep a report
// short, it gives up the details of warnings, then those of questions, the warnings' lines, and last some answers.
func (r *Report) Text(w io.Writer) error {
	t := &textWriter{Report: r}
	for _, fault := range finding.ByUrgency(r.Findings) {
		switch {
		case fault[0].Severity == finding.Error:
			t.errors = append(t.errors, fault)
		case fault[0].IsQuestion():
			t.questions = append(t.questions, fault)
		default:
			t.warnings = append(t.warnings, fault)
		}
	}
	fits := t.write(layout{fullQuestions: true, fullWarnings: true}) || r.All || t.write(layout{fullQuestions: true, listed: maxListed})
	for listed := maxListed; !fits && listed >= minListed; listed-- {
		fits = t.write(layout{listed: listed})
	}
	for bare := 1; !fits && bare <= min(len(t.questions)-minListed, maxLines); bare++ {
		fits = t.write(layout{listed: minListed, bareQuestions: bare})
	}
	if !fits {
		// The answers are not given up for nothing.
		t.write(layout{listed: minListed})
	}
	_, err := io.WriteString(w, t.out.String())
	return err
}

// layout says how much room is given to what is not an error.
type layout struct {
	fullQuestions, fullWarnings bool
	// listed is the most warnings that get a line each, if they are not given in full.
	listed int
	// bareQuestions is how many of the last questions get only a line.
	bareQuestions int
}

// write replaces the text, and reports whether it is short enough.
func (t *textWriter) write(l layout) bool {
	t.out.Reset()
	full := usual
	if t.All {
		full = whole
	}
	for _, fault := range t.errors {
		t.fault(fault, full)
	}
	for i, fault := range t.questions {
		switch {
		case l.fullQuestions:
			t.fault(fault, full)
		case i < len(t.questions)-l.bareQuestions:
			t.fault(fault, brief)
		default:
			t.heading(fault[0])
		}
	}
	if l.bareQuestions > 0 {
		t.line()
	}
	rest := t.warnings
	for ; l.fullWarnings && len(rest) > 0 && (t.All || !rest[0][0].Dormant); rest = rest[1:] {
		t.fault(rest[0], full)
	}
	if len(rest) > 0 {
		t.foldedWarnings(rest, cmp.Or(l.listed, maxListed))
	}
	t.totals(len(rest) > 0 || !l.fullQuestions && len(t.questions) > 0)
	return strings.Count(t.out.String(), "\n") <= maxLines
}

// foldedWarnings gives a line to each of a few warnings. Of many, it lists the first that are not
// dormant, and counts the rest.
func (t *textWriter) foldedWarnings(warnings [][]finding.Finding, listed int) {
	if listed = min(listed, len(warnings)); listed < len(warnings) {
		if i := slices.IndexFunc(warnings[:listed], func(fault []finding.Finding) bool { return fault[0].Dormant }); i >= 0 {
			listed = i
		}
	}
	for _, fault := range warnings[:listed] {
		t.heading(fault[0])
	}
	t.warningCounts(warnings[listed:], len(warnings)-listed < len(t.warnings))
	t.line()
}

func (t *textWriter) line(parts ...string) { t.out.WriteString(strings.Join(parts, "") + "\n") }

func (t *textWriter) styled(style, text string) string {
	if !t.Colour || text == "" {
		return Harmless(text)
	}
	return "\x1b[" + style + "m" + Harmless(text) + "\x1b[0m"
}

func styleOf(severity finding.Severity) string {
	if severity == finding.Error {
		return red
	}
	return yellow
}

func (t *textWriter) heading(f finding.Finding) {
	rule := f.Rule
	if f.Dormant {
		rule += ", dormant"
	}
	t.line(t.styled(bold, t.position(f.EditAt())+":"), " ", t.styled(styleOf(f.Severity), string(f.Severity)+":"), " ",
		Harmless(f.Message), " ", t.styled(faint, "["+rule+"]"))
}

// fault shows a fault once, at the place to edit.
func (t *textWriter) fault(fault []finding.Finding, d depth) {
	if t.heading(fault[0]); d > brief {
		t.source(fault[0].EditAt(), fault[0].Severity)
	}
	// The longest label sets the margin of its own fault alone.
	details, margin := t.details(fault, t.Dir, d), len("entry: ")
	for _, d := range details {
		margin = max(margin, len(d.label)+1)
	}
	for _, d := range details {
		t.line("  ", t.styled(faint, fmt.Sprintf("%-*s", margin, d.label)), Harmless(d.text))
	}
	t.line()
}

func (t *textWriter) position(place finding.Place) string {
	position := fmt.Sprintf("%s:%d", t.from(t.Dir, place.File), place.Line)
	if place.Column > 0 {
		position += fmt.Sprintf(":%d", place.Column)
	}
	return position
}

func (t *textWriter) source(at finding.Place, severity finding.Severity) {
	before, after := t.sourceLine(at)
	if before+after == "" {
		return
	}
	left, right := []rune(strings.TrimLeft(Harmless(before), " ")), []rune(Harmless(after))
	if len(left) > sourceWidth {
		left = append([]rune("..."), left[len(left)-sourceWidth:]...)
	}
	if len(right) > sourceWidth {
		right = append(right[:sourceWidth], []rune("...")...)
	}
	t.line(t.styled(faint, fmt.Sprintf("%6d | ", at.Line)), Harmless(string(left)+string(right)))
	if at.Column > 0 {
		t.line(t.styled(faint, "       | "), strings.Repeat(" ", len(left)), t.styled(styleOf(severity), "^"))
	}
}

func (t *textWriter) totals(shortened bool) {
	counts := []string{naming.Count(len(t.errors), "error"), naming.Count(len(t.warnings), "warning")}
	if len(t.questions) > 0 {
		counts = slices.Insert(counts, 1, naming.Count(len(t.questions), "question"))
	}
	totals := strings.Join(counts, ", ") + "."
	if shortened {
		totals += " Run with -all to see each in full."
	}
	if t.Stats.Earlier > 0 {
		totals += fmt.Sprintf(" %s has %d more.", t.Revision, t.Stats.Earlier)
	}
	if t.Stats.Baselined > 0 {
		totals += fmt.Sprintf(" The baseline accepts %d more.", t.Stats.Baselined)
	}
	if t.Stats.Fixed > 0 {
		totals += fmt.Sprintf(" Run tenantvet baseline -prune to forget %s now fixed.", naming.Count(t.Stats.Fixed, "finding"))
	}
	if t.Stats.OldBaseline {
		totals += " The baseline is of version 1, which misses some new faults: tenantvet baseline -prune upgrades it."
	}
	if len(t.Problems) > 0 {
		totals += " Some of the project could not be loaded."
	}
	t.line(t.styled(bold, totals))
	t.line(Harmless(t.Stats.Coverage()))
}
