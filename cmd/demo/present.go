package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/cmd/demo/fixed"
	"github.com/tenantvet/tenantvet/cmd/demo/stage"
	"github.com/tenantvet/tenantvet/cmd/demo/vulnerable"
)

var (
	vulnerableVersion = stage.Version{Name: "vulnerable", Handler: vulnerable.Handler, PostgresSchema: vulnerable.PostgresSchema}
	fixedVersion      = stage.Version{Name: "fixed", Handler: fixed.Handler, PostgresSchema: fixed.PostgresSchema}
)

const (
	introduction = "A help desk has two workspaces. Ana is in Acme, Ben is in Birch, and Cleo is in both.\n" +
		"Each scenario makes the same MCP calls to a vulnerable and a fixed server, on fresh rows.\n"
	needsPostgres = "  skipped: row security needs PostgreSQL 15 or later, with initdb on PATH\n" +
		"  (apt install postgresql, or brew install postgresql)\n"
)

// scenario is a way to watch one rule's fault happen.
type scenario struct {
	rule string
	// at is the function, table or view in which tenantvet finds the fault.
	at    string
	story string
	// rowSecurity says that the scenario needs PostgreSQL.
	rowSecurity bool
	// play makes the calls, and reports whether the answers or the rows show harm.
	play func(*take) bool
}

func scenarios() []scenario {
	return slices.Concat(statementScenarios, toolScenarios, identityScenarios, rowSecurityScenarios)
}

// demo holds what the scenarios share.
type demo struct {
	findings []finding
	// cluster is nil where PostgreSQL is not installed or not needed.
	cluster *stage.Cluster
}

// present plays the scenarios, and fails if any does not turn out as its rule says.
func (d *demo) present(ctx context.Context, chosen []scenario, out io.Writer) error {
	if _, err := io.WriteString(out, introduction); err != nil {
		return err
	}
	var reproduced, skipped int
	var failures error
	for _, s := range chosen {
		var page strings.Builder
		err := d.showFinding(&page, s)
		if s.rowSecurity && d.cluster == nil {
			page.WriteString(needsPostgres)
			skipped++
		} else if err = errors.Join(err, d.compare(ctx, &page, s)); err == nil {
			reproduced++
		}
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", s.rule, err))
		}
		if _, err := io.WriteString(out, page.String()); err != nil {
			return err
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
	_, err := fmt.Fprintf(out, "\n%d of %d found, reproduced and stopped by the fix; %d skipped.\n", reproduced, len(chosen), skipped)
	return errors.Join(failures, err)
}

func (d *demo) showFinding(page *strings.Builder, s scenario) error {
	fmt.Fprintf(page, "\n== %s\n%s\n\n", s.rule, s.story)
	i := slices.IndexFunc(d.findings, s.shows)
	if i < 0 {
		return fmt.Errorf("tenantvet does not report it in %s", s.at)
	}
	f := d.findings[i]
	fmt.Fprintf(page, "  finding: %s:%d\n    %s: %s\n", f.File, f.Line, f.Severity, f.Message)
	return nil
}

func (s scenario) shows(f finding) bool { return f.Rule == s.rule && f.Function == s.at }

// compare plays a scenario on both versions.
func (d *demo) compare(ctx context.Context, page *strings.Builder, s scenario) error {
	before, err := d.play(ctx, page, s, vulnerableVersion)
	if err != nil {
		return err
	}
	after, err := d.play(ctx, page, s, fixedVersion)
	switch {
	case err != nil:
		return err
	case !before.harmed:
		return errors.New("the vulnerable server did no harm")
	case after.harmed:
		return errors.New("the fixed server did harm too")
	case len(after.changes) > 0:
		return fmt.Errorf("the fixed server changed %s", after.changes[0])
	}
	return nil
}

func (d *demo) play(ctx context.Context, page *strings.Builder, s scenario, version stage.Version) (*take, error) {
	var cluster *stage.Cluster
	if s.rowSecurity {
		cluster = d.cluster
	}
	server, err := stage.Open(ctx, version, cluster)
	if err != nil {
		return nil, err
	}
	fmt.Fprintf(page, "  %s:\n", version.Name)
	t := &take{ctx: ctx, stage: server, page: page}
	t.perform(s)
	return t, errors.Join(t.err, server.Close())
}
