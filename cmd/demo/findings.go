package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path"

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

// analyse runs tenantvet on a folder of the demo's source and all below it.
func analyse(folder string) ([]finding, error) {
	const exitFindings = 1
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	pattern := path.Join("github.com/tenantvet/tenantvet/cmd/demo", folder, "...")
	var stdout, stderr bytes.Buffer
	if cli.Run(dir, []string{"-format=json", pattern}, &stdout, &stderr) > exitFindings {
		return nil, fmt.Errorf("cannot analyse the demo's source; run it inside a clone of tenantvet:\n%s", bytes.TrimSpace(stderr.Bytes()))
	}
	var report struct {
		Findings []finding `json:"findings"`
	}
	err = json.Unmarshal(stdout.Bytes(), &report)
	return report.Findings, err
}
