package catalog

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// sqlcConfig is what we need of sqlc's configuration. JSON is read as the YAML that it is.
type sqlcConfig struct {
	Version1 []sqlcPackage `yaml:"packages"`
	Version2 []sqlcPackage `yaml:"sql"`
}

type sqlcPackage struct {
	Engine          string
	Schema, Queries sqlcPaths
}

// sqlcPaths is one path or a list of them.
type sqlcPaths []string

func (p *sqlcPaths) UnmarshalYAML(n *yaml.Node) error {
	if n.Kind == yaml.ScalarNode {
		*p = sqlcPaths{n.Value}
		return nil
	}
	return n.Decode((*[]string)(p))
}

// addSQLC adds the files that a sqlc configuration names. A missing one is no error, as it may be generated.
func (in *inputs) addSQLC(name string) {
	var c sqlcConfig
	data, err := os.ReadFile(name)
	if err == nil {
		err = yaml.Unmarshal(data, &c)
	}
	if err != nil {
		in.fail(name, fmt.Errorf("reading the sqlc configuration: %w", err))
		return
	}
	for _, pkg := range append(c.Version1, c.Version2...) {
		engine := dialectWords[cmp.Or(pkg.Engine, "postgresql")]
		for _, pattern := range pkg.Queries {
			for _, f := range in.expand(filepath.Dir(name), pattern, isSQL) {
				f.engine = engine
			}
		}
		for _, pattern := range pkg.Schema {
			in.ranks++
			for _, f := range in.expand(filepath.Dir(name), pattern, isSQL) {
				f.engine, f.rank = engine, cmp.Or(f.rank, in.ranks)
			}
		}
	}
}

var queryName = regexp.MustCompile(`^(?:--|/\*)\s*name:\s*([^\s:*]+)`)

// findQueries lists the named queries of SQL files. Of two with one name, the first is kept.
func findQueries(files []*file) map[string]Origin {
	queries := map[string]Origin{}
	for _, f := range files {
		if f.isGo() || !strings.Contains(f.text, "name:") {
			continue
		}
		s := sqlScript(f.path, f.text)
		pieces := syntax.Split(s.text, f.engine)
		for i := range pieces {
			comments := s.commentsOf(pieces, i)
			for _, c := range comments {
				match := queryName.FindStringSubmatch(c.Text)
				if match != nil && queries[match[1]].File == "" {
					queries[match[1]] = Origin{File: f.path, Line: c.Line, Comments: comments}
				}
			}
		}
	}
	return queries
}

// QueryFiles lists the files that have named queries, in order.
func (c *Catalog) QueryFiles() []string {
	var files []string
	for _, origin := range c.Queries {
		files = append(files, origin.File)
	}
	slices.Sort(files)
	return slices.Compact(files)
}
