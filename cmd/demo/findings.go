package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"

	"github.com/tenantvet/tenantvet/analyzer/cli"
)

// finding is the part of tenantvet's JSON output that the demo shows.
type finding struct {
	Rule     string `json:"rule"`
	Severity string `json:"severity"`
	Message  string `json:"message"`
	File     string `json:"file"`
	Line     int    `json:"line"`
	Function string `json:"function"`
}

// settings names the demo's schema. Its module also holds the analyzer, whose own strings look like DDL
// that is made at run time.
const settings = "schema: [cmd/demo/desk, cmd/demo/vulnerable, cmd/demo/fixed]\n"

// analyse runs tenantvet on a folder of the demo's source and all below it.
func analyse(folder string) ([]finding, error) {
	const exitFindings = 1
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "tenantvet-demo-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	config := filepath.Join(scratch, "settings.yaml")
	if err := os.WriteFile(config, []byte(settings), 0o600); err != nil {
		return nil, err
	}
	pattern := path.Join("github.com/tenantvet/tenantvet/cmd/demo", folder, "...")
	var stdout, stderr bytes.Buffer
	if cli.Run(dir, []string{"-format=json", "-config", config, pattern}, &stdout, &stderr) > exitFindings {
		return nil, fmt.Errorf("cannot analyse the demo's source; run it inside a clone of tenantvet:\n%s", bytes.TrimSpace(stderr.Bytes()))
	}
	var report struct {
		Findings []finding `json:"findings"`
	}
	err = json.Unmarshal(stdout.Bytes(), &report)
	return report.Findings, err
}
