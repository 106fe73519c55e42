package cli

import (
	"flag"
	"fmt"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/config"
)

// request holds the flags of every command that analyses a project.
type request struct {
	config, tags, minSeverity *string
	tests                     *bool
	// detailed asks for the outcome's input and result, which the cache does not keep.
	detailed bool
	// repairs and audit ask a detailed request for the ways to mend findings, and for the full audit.
	repairs, audit bool
}

func defineRequest(flags *flag.FlagSet) *request {
	return &request{
		config:      flags.String("config", "", "read this `file` in place of "+config.FileName),
		tags:        flags.String("tags", "", "comma-separated build `tags`"),
		tests:       flags.Bool("tests", false, "check test files too"),
		minSeverity: defineChoice(flags, "min-severity", "", "the lowest `level` to report", string(finding.Warning), string(finding.Error)),
	}
}

// defineChoice declares a flag that takes one of a few words.
func defineChoice(flags *flag.FlagSet, name, preset, usage string, choices ...string) *string {
	usage += ": " + strings.Join(choices, ", ")
	if preset != "" {
		usage += " (default " + preset + ")"
	}
	flags.Func(name, usage, func(value string) error {
		if !slices.Contains(choices, value) {
			return fmt.Errorf("want one of %s", strings.Join(choices, ", "))
		}
		preset = value
		return nil
	})
	return &preset
}
