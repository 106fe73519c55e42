package cli

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/tenantvet/tenantvet/analyzer/internal/rules"
	"github.com/tenantvet/tenantvet/analyzer/internal/rules/checker"
	"github.com/tenantvet/tenantvet/docs"
)

func defineExplain(*flag.FlagSet) action {
	return func(s *session, names []string) (int, error) {
		if len(names) > 1 {
			return 0, errors.New("explain takes one rule")
		}
		text := ruleList()
		if len(names) == 1 {
			if !slices.Contains(rules.Names(), names[0]) {
				return 0, unknownRule(names[0])
			}
			page, err := docs.RulePage(names[0])
			if err != nil {
				return 0, err
			}
			text = page
		}
		_, err := io.WriteString(s.stdout, text)
		return exitClean, err
	}
}

func ruleList() string {
	all := rules.All()
	slices.SortFunc(all, func(a, b checker.Rule) int { return strings.Compare(a.Name, b.Name) })
	var b strings.Builder
	for _, rule := range all {
		fmt.Fprintf(&b, "%-25s %-8s %s\n", rule.Name, rule.Severity, rule.Summary)
	}
	return b.String() + "\nRun tenantvet explain RULE for its page.\n"
}

// unknownRule suggests the rules that hold the word, or that are a few slips away from it.
func unknownRule(word string) error {
	const maxSlips, minPart, maxLength = 3, 3, 64
	bare := strings.NewReplacer("-", "", "_", "").Replace
	typed := bare(strings.ToLower(word[:min(len(word), maxLength)]))
	near := slices.DeleteFunc(rules.Names(), func(name string) bool {
		holds := len(typed) >= minPart && strings.Contains(bare(name), typed)
		return !holds && levenshtein.ComputeDistance(typed, bare(name)) > maxSlips
	})
	if len(near) == 0 {
		return fmt.Errorf("no rule is named %q; tenantvet explain lists them", word)
	}
	return fmt.Errorf("no rule is named %q; did you mean %s?", word, strings.Join(near, " or "))
}
