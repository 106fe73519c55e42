package catalog

import (
	"bytes"
	"errors"
	"os"
	"regexp"
	"strings"
)

var (
	ddlStart = regexp.MustCompile(`(?i)^(create|alter|drop|rename)\s+(or\s+replace\s+|unique\s+|virtual\s+|unlogged\s+|materialized\s+)?(table|view|index|policy|function|type|role)\s`)
	// newTable wants the parenthesis, which prose about creating a table lacks.
	newTable = regexp.MustCompile(`(?i)^create\s+(\w+\s+)?table\s+(if\s+not\s+exists\s+)?(\S+?)\s*\(`)
	// bookkeeping matches the tables in which a migration runner notes its progress.
	bookkeeping = regexp.MustCompile(`(?i)migrat|schema_version|db_version|%`)
)

// load reads the file. It leaves text empty if the file cannot matter.
func (f *file) load(name string) {
	data, err := os.ReadFile(name)
	switch {
	case err != nil:
		f.readErr = err
	case bytes.IndexByte(data[:min(len(data), 512)], 0) >= 0:
		if strings.HasSuffix(strings.ToLower(name), ".sql") && (f.rank > 0 || f.looksLikeSchema()) {
			f.readErr = errors.New("the file is not UTF-8 text; save it as UTF-8")
		}
	default:
		f.glance(data)
		if f.hasDDL || !f.isGo() {
			f.text = string(data)
		}
	}
}

// glance looks for DDL without lexing, since it runs on every Go file of the module.
func (f *file) glance(data []byte) {
	for _, verb := range []string{"CREATE", "create", "Create ", "ALTER", "alter", "Alter ", "DROP", "drop", "RENAME"} {
		for rest := data; !f.createsTable; rest = rest[1:] {
			at := bytes.Index(rest, []byte(verb))
			if at < 0 {
				break
			}
			rest = rest[at:]
			head := rest[:min(len(rest), 200)]
			if after := len(strings.TrimSpace(verb)); after >= len(head) || head[after] > ' ' || !ddlStart.Match(head) {
				continue
			}
			f.hasDDL = true
			if match := newTable.FindSubmatch(head); match != nil {
				f.createsTable = !bookkeeping.Match(match[3])
			}
		}
	}
}
