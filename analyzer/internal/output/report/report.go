// Package report writes findings as text, JSON, SARIF or GitHub annotations.
package report

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/workspace"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// Report is the outcome of a run.
type Report struct {
	// Root is the folder that the findings' files are relative to, and Dir the working directory.
	Root, Dir string
	Findings  []finding.Finding
	Stats     Stats
	// Problems says what could not be loaded. The text format leaves them to standard error.
	Problems []string

	// Version and Rules describe the tool.
	Version string
	Rules   []Rule
	// Colour and All apply to text, which All keeps from being shortened.
	Colour, All bool
	// Revision is the one whose findings are left out, if any.
	Revision string

	sources map[string][]string
}

// Stats says how much was checked.
type Stats struct {
	Packages int `json:"packages"`
	// Statements includes the Unreadable ones.
	Statements   int      `json:"statements"`
	Unreadable   int      `json:"unreadable"`
	EntryPoints  int      `json:"entry_points"`
	OwnedTables  int      `json:"owned_tables"`
	OwnerColumns []string `json:"owner_columns"`
	// UnreadTables names the tables whose DDL leaves their columns to run time.
	UnreadTables []string `json:"unread_tables,omitempty"`
	// Proved, Violated and Undecided count accesses: one entry point reaching one table in one statement.
	Proved    int `json:"proved"`
	Violated  int `json:"violated"`
	Undecided int `json:"undecided"`
	// Unfollowed counts the calls that were left out to bound the work.
	Unfollowed  int  `json:"unfollowed"`
	NoPrincipal bool `json:"no_principal"`
	// Baselined counts the findings that the baseline accepts, and Fixed its entries that accept none.
	Baselined int `json:"baselined"`
	Fixed     int `json:"baseline_fixed"`
	// OldBaseline says that some findings are accepted by entries of version 1.
	OldBaseline bool `json:"baseline_outdated,omitempty"`
	// Earlier counts the other findings that are left out because a revision has them too.
	Earlier int `json:"earlier,omitempty"`

	Inventory finding.Inventory `json:"-"`
}

// Rule describes a rule.
type Rule struct {
	Name, Summary, Description string
	Severity                   finding.Severity
}

// Formats maps the name of each format to its writer.
var Formats = map[string]func(*Report, io.Writer) error{
	"text":   (*Report).Text,
	"json":   (*Report).JSON,
	"sarif":  (*Report).SARIF,
	"github": (*Report).GitHub,
}

// ordered returns the findings with errors first.
func (r *Report) ordered() []finding.Finding {
	findings := slices.Clone(r.Findings)
	slices.SortStableFunc(findings, func(x, y finding.Finding) int { return cmp.Compare(x.Severity, y.Severity) })
	return findings
}

// from respells a file of the project for the folder dir.
func (r *Report) from(dir, file string) string {
	return workspace.Relative(dir, workspace.Resolve(r.Root, file))
}

// repository is the folder that a code host's paths start from.
func (r *Report) repository() string { return cmp.Or(workspace.Enclosing(r.Root, ".git"), r.Root) }

// Source reads a file so that its line feeds part the lines that findings count.
func Source(path string) (string, error) {
	data, err := os.ReadFile(path)
	if strings.HasSuffix(path, ".go") {
		return string(data), err
	}
	return syntax.WithLineFeeds(string(data)), err
}

// sourceLine returns the text of a place's line, split at its column.
func (r *Report) sourceLine(place finding.Place) (before, after string) {
	lines, ok := r.sources[place.File]
	if !ok {
		// A report is of use without its source lines.
		text, _ := Source(workspace.Resolve(r.Root, place.File))
		if r.sources == nil {
			r.sources = map[string][]string{}
		}
		lines = strings.Split(text, "\n")
		r.sources[place.File] = lines
	}
	if place.Line < 1 || place.Line > len(lines) {
		return "", ""
	}
	line := strings.TrimRight(lines[place.Line-1], " \t\r")
	split := min(max(place.Column-1, 0), len(line))
	return strings.TrimPrefix(line[:split], "\uFEFF"), strings.TrimPrefix(line[split:], "\uFEFF")
}

// Coverage says in one line how much was checked.
func (s Stats) Coverage() string {
	read := fmt.Sprintf("%s read, %d not read", naming.Count(s.Statements-s.Unreadable, "statement"), s.Unreadable)
	line := fmt.Sprintf("Checked %s (%s), %s, %s.",
		naming.Count(s.OwnedTables, "owned table"), strings.Join(s.OwnerColumns, ", "), naming.Count(s.EntryPoints, "entry point"), read)
	if s.OwnedTables == 0 {
		line = fmt.Sprintf("No table has an owner column, so nothing was checked against one (%s; %s). Set owner_columns or schema in .tenantvet.yaml.",
			naming.Count(s.EntryPoints, "entry point"), read)
	} else if accesses := s.Proved + s.Violated + s.Undecided; accesses > 0 {
		line += fmt.Sprintf(" Of %s, %d proved, %d violated, %d undecided.", naming.Count(accesses, "access"), s.Proved, s.Violated, s.Undecided)
	}
	if len(s.UnreadTables) > 0 {
		line += fmt.Sprintf(" Could not read the columns of %s.", strings.Join(Few(s.UnreadTables, fewItems, "table"), ", "))
	}
	return line
}

// fewItems is how many items of a long list are shown.
const fewItems = 5

// Few cuts a long list short, and ends it with a count of the rest.
func Few(items []string, shown int, noun string) []string {
	if hidden := len(items) - shown; hidden > 1 {
		return append(items[:shown:shown], "and "+naming.Count(hidden, "more "+noun))
	}
	return items
}
