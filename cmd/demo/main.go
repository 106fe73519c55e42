// Command demo shows each of tenantvet's findings coming true on a real MCP server, and the fixed
// server standing up to the same calls.
//
//	go run ./cmd/demo [rule ...]
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/tenantvet/tenantvet/analyzer/pgtemp"
	"github.com/tenantvet/tenantvet/cmd/demo/stage"
)

func main() {
	// SIGPIPE is caught so that `demo | head` still stops PostgreSQL and removes the databases.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGPIPE)
	err := run(ctx, os.Args[1:], os.Stdout)
	stop()
	if err != nil && !errors.Is(err, syscall.EPIPE) {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, rules []string, out io.Writer) (err error) {
	if slices.ContainsFunc(rules, func(arg string) bool { return arg == "-h" || arg == "-help" || arg == "--help" }) {
		_, err := fmt.Fprintln(out, usage())
		return err
	}
	chosen, err := choose(rules)
	if err != nil {
		return err
	}

	var d demo
	var analysisErr, clusterErr error
	var starting sync.WaitGroup
	starting.Go(func() { d.findings, analysisErr = analyse("vulnerable") })
	if slices.ContainsFunc(chosen, func(s scenario) bool { return s.rowSecurity }) {
		d.cluster, clusterErr = stage.StartCluster(ctx, vulnerableVersion, fixedVersion)
	}
	starting.Wait()
	if d.cluster != nil {
		defer func() { err = errors.Join(err, d.cluster.Stop()) }()
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if errors.Is(clusterErr, pgtemp.ErrNotInstalled) {
		clusterErr = nil
	}
	if err := errors.Join(analysisErr, clusterErr); err != nil {
		return err
	}
	return d.present(ctx, chosen, out)
}

// choose returns the scenarios of the rules, or all of them if none is named.
func choose(rules []string) ([]scenario, error) {
	all := scenarios()
	if len(rules) == 0 {
		return all, nil
	}
	var chosen []scenario
	for _, rule := range rules {
		i := slices.IndexFunc(all, func(s scenario) bool { return s.rule == rule })
		if i < 0 {
			return nil, fmt.Errorf("no scenario is named %q\n%s", rule, usage())
		}
		chosen = append(chosen, all[i])
	}
	return chosen, nil
}

func usage() string {
	lines := []string{"usage: go run ./cmd/demo [rule ...]", "", "The rules that have a scenario:"}
	for _, s := range scenarios() {
		lines = append(lines, "  "+s.rule)
	}
	return strings.Join(lines, "\n")
}
