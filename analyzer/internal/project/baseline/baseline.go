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
const version = 2

// Baseline is a list of accepted findings.
type Baseline []Entry

// Entry accepts one finding on one statement. It has no line number, so that the file changes only
// when the findings do.
type Entry struct {
	// File and Function are the handler's, if there is an entry point, and otherwise the finding's.
	File     string           `json:"file"`
	Function string           `json:"function,omitempty"`
	Rule     string           `json:"rule"`
	Severity finding.Severity `json:"severity"`
	Entry    string           `json:"entry,omitempty"`
	// Router is the folder in which the entry point is registered.
	Router string         `json:"router,omitempty"`
	SignIn finding.SignIn `json:"sign_in,omitempty"`
	Table  string         `json:"table,omitempty"`
	// Statement is a digest of the SQL. An entry that is left from version 1 has a Fingerprint instead.
	Statement   string `json:"statement,omitempty"`
	Fingerprint string `json:"fingerprint,omitempty"`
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
		if entry.Statement == "" && entry.Fingerprint == "" || entry.Severity != finding.Error && entry.Severity != finding.Warning {
			return nil, damaged(fmt.Errorf("finding %d lacks a statement or a severity", i+1))
		}
		if !slices.Contains([]finding.SignIn{"", finding.SignInRequired, finding.SignInOptional, finding.SignInNone}, entry.SignIn) {
			return nil, damaged(fmt.Errorf("finding %d has the unknown sign_in %q", i+1, entry.SignIn))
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
			cmp.Compare(x.Entry, y.Entry), cmp.Compare(x.Statement, y.Statement), cmp.Compare(x.Fingerprint, y.Fingerprint))
	})
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(document{Version: version, Findings: sorted})
	return out.Bytes(), err
}
