package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
)

const (
	// maxWarnings is the most that are listed unasked. More would bury the errors.
	maxWarnings = 20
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
}

// Text writes for a person: errors, questions and warnings, then totals and coverage.
func (r *Report) Text(w io.Writer) error {
	t := &textWriter{Report: r}
	var errs, questions, warnings [][]finding.Finding
	for _, fault := range finding.Faults(r.Findings) {
		switch {
		case fault[0].Severity == finding.Error:
			errs = append(errs, fault)
		case fault[0].Answers != nil:
			questions = append(questions, fault[:1])
		default:
			warnings = append(warnings, fault)
		}
	}
	for _, fault := range slices.Concat(errs, questions) {
		t.group(fault)
	}
	if len(warnings) > maxWarnings && !r.AllWarnings {
		t.counts(warnings)
	} else {
		for _, fault := range warnings {
			t.group(fault)
		}
	}
	t.totals(len(errs), len(questions), len(warnings))
	_, err := io.WriteString(w, t.out.String())
	return err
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

// group shows the first finding in full, and the rest in a line each.
func (t *textWriter) group(group []finding.Finding) {
	first := group[0]
	t.line(t.styled(bold, t.position(first.Place)+":"), " ", t.styled(styleOf(first.Severity), string(first.Severity)+":"), " ",
		Harmless(first.Message), " ", t.styled(faint, "["+first.Rule+"]"))
	t.source(first)
	details := t.details(first, t.Dir)
	label := "also:"
	for _, f := range group[1:] {
		details = append(details, detail{label, strings.Join(slices.DeleteFunc([]string{t.position(f.Place), cmp.Or(f.Entry, f.Function), f.Table, "[" + f.Rule + "]"}, func(s string) bool { return s == "" }), " ")})
		label = ""
	}
	for _, d := range details {
		t.line("  ", t.styled(faint, fmt.Sprintf("%-7s", d.label)), Harmless(d.text))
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

func (t *textWriter) source(f finding.Finding) {
	before, after := t.sourceLine(f.Place)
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
	t.line(t.styled(faint, fmt.Sprintf("%6d | ", f.Line)), Harmless(string(left)+string(right)))
	if f.Column > 0 {
		t.line(t.styled(faint, "       | "), strings.Repeat(" ", len(left)), t.styled(styleOf(f.Severity), "^"))
	}
}

func (t *textWriter) counts(warnings [][]finding.Finding) {
	rules, tables := map[string]int{}, map[string]map[string]int{}
	for _, fault := range warnings {
		f := fault[0]
		if rules[f.Rule]++; tables[f.Rule] == nil {
			tables[f.Rule] = map[string]int{}
		}
		if f.Table != "" {
			tables[f.Rule][f.Table]++
		}
	}
	t.line(t.styled(yellow, naming.Count(len(warnings), "warning")), ", by rule and table (-all lists them):")
	for _, rule := range commonestFirst(rules) {
		var parts []string
		for _, table := range commonestFirst(tables[rule]) {
			parts = append(parts, fmt.Sprintf("%s %d", table, tables[rule][table]))
		}
		t.line(strings.TrimRight(fmt.Sprintf("%6d %-22s %s", rules[rule], rule, Harmless(strings.Join(fewTables(parts), ", "))), " "))
	}
	t.line()
}

func commonestFirst(counts map[string]int) []string {
	return slices.SortedFunc(maps.Keys(counts), func(x, y string) int {
		return cmp.Or(cmp.Compare(counts[y], counts[x]), cmp.Compare(x, y))
	})
}

func (t *textWriter) totals(errs, questions, warnings int) {
	counts := []string{naming.Count(errs, "error"), naming.Count(warnings, "warning")}
	if questions > 0 {
		counts = slices.Insert(counts, 1, naming.Count(questions, "question"))
	}
	totals := strings.Join(counts, ", ") + "."
	if t.Stats.Baselined > 0 {
		totals += fmt.Sprintf(" The baseline accepts %d more.", t.Stats.Baselined)
	}
	if t.Stats.Fixed > 0 {
		totals += fmt.Sprintf(" Run tenantvet baseline -prune to forget %s now fixed.", naming.Count(t.Stats.Fixed, "finding"))
	}
	if len(t.Problems) > 0 {
		totals += " Some of the project could not be loaded."
	}
	t.line(t.styled(bold, totals))
	t.line(Harmless(t.Stats.Coverage()))
}
