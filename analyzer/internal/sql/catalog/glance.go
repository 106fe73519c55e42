package catalog

import (
	"bytes"
	"errors"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// gap matches what parts two words, in SQL or as a Go string spells it.
const gap = `(?:\s|\\[nrt]|/\*.*?\*/)+`

var (
	ddlStart = regexp.MustCompile(`^(create|alter|drop|rename)` + gap + `((or|replace|unique|virtual|unlogged|foreign|materialized|constraint|definer\s*=\s*\S+)` + gap + `)*` +
		"(table|view|index|policy|function|procedure|trigger|type|role)[\\s\\\\\"`[]")
	// newTable wants the parenthesis, which prose about creating a table lacks.
	newTable = regexp.MustCompile(`^create` + gap + `(?:\w+` + gap + `)?table(?:` + gap + `if\s+not\s+exists)?\s*("[^"+]+"|\S+?)\s*\(`)
	// bookkeeping matches the tables in which a migration runner notes its progress.
	bookkeeping = regexp.MustCompile(`migrat|schema_version|db_version|%`)
)

// load reads the file. It stays empty if the file cannot matter.
func (f *file) load(name string, constants *packageConstants) {
	data, err := os.ReadFile(name)
	switch {
	case err != nil:
		f.readErr = err
	case bytes.IndexByte(data[:min(len(data), 512)], 0) >= 0:
		if strings.HasSuffix(strings.ToLower(name), ".sql") && (f.rank > 0 || f.looksLikeSchema()) {
			f.readErr = errors.New("the file is not UTF-8 text; save it as UTF-8")
		}
	case isDeclared(f.path):
		f.glanceAtDeclarations(syntax.WithLineFeeds(string(data)))
	default:
		if f.glance(data); !f.isGo() {
			f.text = syntax.WithLineFeeds(string(data))
		} else if f.hasDDL {
			scripts := goScripts(f.path, string(data), constants.beside(name))
			f.hints = hints{marksIn(string(data)), len(scripts) > 0 && countMarks(strings.ToLower(string(data)), foreignDrivers) > 0}
			f.scripts = slices.DeleteFunc(scripts, isNeedless)
		}
	}
}

// glance looks for DDL without lexing, since it runs on every Go file of the module.
func (f *file) glance(data []byte) {
	data = bytes.ToLower(data)
	for _, verb := range []string{"create", "alter", "drop", "rename"} {
		for rest := data; !f.createsTable; rest = rest[1:] {
			at := bytes.Index(rest, []byte(verb))
			if at < 0 {
				break
			}
			rest = rest[at:]
			head := rest[:min(len(rest), 200)]
			if len(head) == len(verb) || head[len(verb)] > ' ' && head[len(verb)] != '\\' || !ddlStart.Match(head) {
				continue
			}
			f.hasDDL = true
			if match := newTable.FindSubmatch(head); match != nil {
				f.createsTable = !bookkeeping.Match(match[1])
			}
		}
	}
}
