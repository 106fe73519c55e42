// Package cli is the tenantvet command.
package cli

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/output/report"
)

// The exit statuses.
const (
	exitClean    = 0
	exitFindings = 1
	exitTrouble  = 2
)

// command is one subcommand.
type command struct {
	name, operands, summary string
	// define declares the command's flags, and returns what runs once they are parsed.
	define func(*flag.FlagSet) action
}

// action runs a command on its operands. An error is printed, and makes the status exitTrouble.
type action func(s *session, operands []string) (status int, err error)

// commands is in the order of the help text. The first runs when none is named.
var commands = []command{
	{"check", "[packages]", "check the packages, ./... by default; the word check can be left out", profiled(defineCheck)},
	{"prove", "[packages]", "replay each finding's statement for two tenants in embedded SQLite", profiled(defineProve)},
	{"why", "ROUTE|TOOL|FILE:LINE", "show each access there, its verdict, and the facts behind it", profiled(defineWhy)},
	{"baseline", "[packages]", "accept today's findings, so that only new ones fail", profiled(defineBaseline)},
	{"audit", "[packages]", "show the owners that were inferred, the verdicts, and what is suppressed", profiled(defineAudit)},
	{"init", "[packages]", "write a config that shows what was inferred", profiled(defineInit)},
	{"explain", "[rule]", "print a rule's page, or list the rules", defineExplain},
	{"version", "", "print the version", defineVersion},
}

// session is one run of the command.
type session struct {
	// dir is the working directory.
	dir            string
	stdout, stderr io.Writer
}

// Main runs the command, or serves go vet if that is the caller, and exits.
func Main() {
	if calledByVet(os.Args[1:]) {
		serveVet(os.Args[1:])
	}
	tuneCollector()
	os.Exit(Run(".", os.Args[1:], os.Stdout, os.Stderr))
}

// Run runs the command in the folder dir, and returns its exit status.
func Run(dir string, args []string, stdout, stderr io.Writer) int {
	s := &session{stdout: stdout, stderr: stderr}
	status, err := s.run(dir, args)
	if err != nil {
		s.complain(err)
		return exitTrouble
	}
	return status
}

func (s *session) run(dir string, args []string) (status int, err error) {
	if s.dir, err = filepath.Abs(dir); err != nil {
		return 0, err
	}
	if len(args) > 0 && args[0] == "help" {
		args = append(slices.Clone(args[1:]), "-help")
	} else if len(args) == 1 && strings.TrimLeft(args[0], "-") == "version" {
		args = []string{"version"}
	}
	chosen := commands[0]
	if i := slices.IndexFunc(commands, func(c command) bool { return len(args) > 0 && c.name == args[0] }); i >= 0 {
		chosen, args = commands[i], args[1:]
	}
	flags := flag.NewFlagSet(chosen.name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	act := chosen.define(flags)
	operands, err := parse(flags, args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		_, err = io.WriteString(s.stdout, help(chosen, flags))
		return exitClean, err
	case err != nil:
		return 0, fmt.Errorf("%w; see tenantvet help %s", err, chosen.name)
	case chosen.operands == "" && len(operands) > 0:
		return 0, fmt.Errorf("%s takes no operands, but was given %s", chosen.name, operands[0])
	}
	return act(s, operands)
}

// parse lets flags come after operands as well as before.
func parse(flags *flag.FlagSet, args []string) (operands []string, err error) {
	for {
		if err := flags.Parse(args); err != nil || flags.NArg() == 0 {
			return operands, err
		}
		operands, args = append(operands, flags.Arg(0)), flags.Args()[1:]
	}
}

// complain prints an error, a line at a time.
func (s *session) complain(err error) {
	for line := range strings.Lines(s.describe(err)) {
		// There is nowhere left to report a failure to write here.
		_, _ = fmt.Fprintln(s.stderr, "tenantvet:", report.Harmless(strings.TrimRight(line, "\r\n")))
	}
}

// describe spells an error with its paths from the working directory, as findings are.
func (s *session) describe(err error) string {
	if s.dir == "" {
		return err.Error()
	}
	return strings.ReplaceAll(err.Error(), s.dir+string(filepath.Separator), "")
}
