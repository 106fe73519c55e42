package cli

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/tenantvet/tenantvet/analyzer/internal/output/audit"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/report"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/config"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/workspace"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
)

func defineInit(flags *flag.FlagSet) action {
	req := &request{
		tags:   flags.String("tags", "", "comma-separated build `tags`"),
		config: new(string), minSeverity: new(string), tests: new(bool), detailed: true,
	}
	return func(s *session, patterns []string) (int, error) {
		out, err := s.analyse(req, patterns)
		switch {
		case err != nil:
			return 0, err
		case out.config.Path != "":
			// A new file would hide one in a folder above.
			return 0, fmt.Errorf("%s exists already, and is left as it is", out.config.Path)
		case len(out.problems) > 0:
			return 0, errors.New("no config is written, since some of the project could not be loaded")
		}
		path := filepath.Join(out.root, config.FileName)
		if err := create(path, inferredConfig(out.result.Schema)); err != nil {
			return 0, err
		}
		_, err = fmt.Fprintf(s.stdout, "Wrote %s. Look over its list of tables, then run tenantvet.\n%s\n",
			report.Harmless(workspace.Relative(s.dir, path)), s.report(out).Stats.Coverage())
		return exitClean, err
	}
}

// create fails if the file exists.
func create(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(path)
	}
	return err
}

const configStart = `# tenantvet's settings. What it inferred is shown in comments, and is inferred again on each run,
# so new tables are checked too. Uncomment a line only to correct it.

# The lowest level that is reported: warning or error.
min_severity: warning
# The lowest level that fails the command: warning or error.
fail_on: warning
# Whether a DELETE may succeed when no row matched.
idempotent_deletes: false
# Rules that report nothing; tenantvet explain lists them.
disable: []
# Globs of files whose findings are dropped.
exclude: []
`

// inferredConfig sets only defaults. Any inferred value, once set, would stop following the project.
func inferredConfig(s *ownership.Schema) string {
	var b strings.Builder
	b.WriteString(configStart)
	setting := func(note, key, value string) { fmt.Fprintf(&b, "\n# %s\n#%s: %s\n", note, key, value) }
	if len(s.Catalog.Dialects) > 0 {
		setting("If set, no other dialect is tried.", "dialect", string(s.Catalog.Dialects[0]))
	}
	setting("If set, no other place is searched for the schema.", "schema", yamlList(s.Catalog.Sources))
	setting("If set, no other column makes a table owned.", "owner_columns", yamlList(s.OwnerColumns()))

	b.WriteString("\n# The rows of a global table are not checked, so those come first.\ntables:\n")
	tables := audit.Tables(s)
	slices.SortStableFunc(tables, func(x, y audit.Table) int {
		return cmp.Compare(strconv.FormatBool(x.Owned), strconv.FormatBool(y.Owned))
	})
	for _, t := range tables {
		value := "global: true"
		if len(t.Owners) > 0 {
			// Listing more than one would make each of them required.
			value = "owner: " + yamlList(t.Owners[:1])
		} else if t.Parent != "" {
			value = "parent: " + yamlText(t.Parent) + ", via: " + yamlText(t.Via)
		}
		fmt.Fprintf(&b, "  #%s: {%s}\n", yamlText(t.Name), value)
	}
	return b.String()
}

// yamlText spells text so that it is one line, and can stand inside brackets or braces.
func yamlText(text string) string {
	list := yamlList([]string{text})
	return list[1 : len(list)-1]
}

func yamlList(items []string) string {
	list := yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
	for _, item := range items {
		node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: strings.ToValidUTF8(item, "\uFFFD")}
		if strings.ContainsFunc(item, func(r rune) bool { return !strconv.IsPrint(r) }) {
			// Other styles break the line, which would end the comment that it is in.
			node.Style = yaml.DoubleQuotedStyle
		}
		list.Content = append(list.Content, node)
	}
	text, _ := yaml.Marshal(&list) // valid text always encodes
	return strings.TrimSuffix(string(text), "\n")
}
