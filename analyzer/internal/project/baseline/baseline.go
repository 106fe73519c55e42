// Package baseline reads and writes the list of findings that a project has accepted for now.
package baseline

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/atomicfile"
)

// FileName is the baseline's name in the project's root.
const FileName = ".tenantvet-baseline.json"

// version is that of the format. A change that an older release would misread must raise it.
const version = 1

// Baseline is a list of accepted findings.
type Baseline []Entry

// Entry accepts one finding. It has no line number, so that the file changes only when the
// findings do. Only Fingerprint and Severity are compared; the rest is for the reviewer.
type Entry struct {
	File        string           `json:"file"`
	Function    string           `json:"function,omitempty"`
	Rule        string           `json:"rule"`
	Severity    finding.Severity `json:"severity"`
	Entry       string           `json:"entry,omitempty"`
	Table       string           `json:"table,omitempty"`
	Fingerprint string           `json:"fingerprint"`
	// Note is the user's own.
	Note string `json:"note,omitempty"`
}

type document struct {
	Version  int      `json:"version"`
	Findings Baseline `json:"findings"`
}

// Load reads the project's baseline, which is empty if there is no file.
func Load(root string) (Baseline, error) {
	path := filepath.Join(root, FileName)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	baseline, err := parse(bytes.TrimPrefix(data, []byte("\uFEFF")))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return baseline, nil
}

func parse(data []byte) (Baseline, error) {
	// The version is read by itself, since a newer file may differ in any other way.
	var header struct{ Version int }
	if err := json.Unmarshal(data, &header); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			err = fmt.Errorf("line %d: %w", 1+bytes.Count(data[:syntax.Offset], []byte("\n")), err)
		}
		return nil, damaged(err)
	}
	if header.Version > version {
		return nil, fmt.Errorf("the baseline has format version %d, and this tenantvet reads up to %d: upgrade tenantvet", header.Version, version)
	}
	var doc document
	decoder := json.NewDecoder(bytes.NewReader(data))
	// A field that is not understood would be lost at the next write.
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&doc); err != nil {
		return nil, damaged(err)
	}
	if doc.Version < 1 || doc.Findings == nil {
		return nil, damaged(errors.New(`"version" or "findings" is missing`))
	}
	for i, entry := range doc.Findings {
		if entry.Fingerprint == "" || entry.Severity != finding.Error && entry.Severity != finding.Warning {
			return nil, damaged(fmt.Errorf("finding %d lacks a fingerprint or a severity", i+1))
		}
	}
	return doc.Findings, nil
}

func damaged(cause error) error {
	return fmt.Errorf("the baseline is damaged (%w): mend it, or delete it and run tenantvet baseline", cause)
}

// Save replaces the project's baseline.
func (b Baseline) Save(root string) error {
	data, err := b.encode()
	if err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(root, FileName), data)
}

func (b Baseline) encode() ([]byte, error) {
	sorted := append(Baseline{}, b...)
	slices.SortStableFunc(sorted, func(x, y Entry) int {
		return cmp.Or(cmp.Compare(x.File, y.File), cmp.Compare(x.Function, y.Function), cmp.Compare(x.Rule, y.Rule),
			cmp.Compare(x.Entry, y.Entry), cmp.Compare(x.Fingerprint, y.Fingerprint))
	})
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(document{Version: version, Findings: sorted})
	return out.Bytes(), err
}

// Match is how findings stand to a baseline.
type Match struct {
	// New holds the findings that no entry accepts.
	New []finding.Finding
	// Live holds the entries that accept a finding, and Fixed the rest.
	Live, Fixed Baseline
}

// Match pairs findings with entries. An entry accepts one finding, so a copy of an old fault is
// new, and so is a warning that has become an error.
func (b Baseline) Match(findings []finding.Finding) (match Match) {
	unused := map[string][]Entry{}
	for _, entry := range b {
		unused[entry.Fingerprint] = append(unused[entry.Fingerprint], entry)
	}
	for _, f := range findings {
		entries := unused[f.Fingerprint]
		i := slices.IndexFunc(entries, func(e Entry) bool { return e.Severity == finding.Error || f.Severity == finding.Warning })
		if i < 0 {
			match.New = append(match.New, f)
			continue
		}
		match.Live = append(match.Live, entries[i])
		unused[f.Fingerprint] = slices.Delete(entries, i, i+1)
	}
	for _, entry := range b {
		match.Fixed = append(match.Fixed, unused[entry.Fingerprint]...)
		delete(unused, entry.Fingerprint)
	}
	return match
}

// With returns the baseline with an entry added for each finding.
func (b Baseline) With(findings []finding.Finding) Baseline {
	b = slices.Clip(b)
	for _, f := range findings {
		b = append(b, Entry{
			File: f.File, Function: f.Function, Rule: f.Rule, Severity: f.Severity,
			Entry: f.Entry, Table: f.Table, Fingerprint: f.Fingerprint,
		})
	}
	return b
}
