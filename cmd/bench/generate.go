package main

import (
	_ "embed"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"text/template"

	"golang.org/x/tools/txtar"
)

// serviceTemplate yields a txtar archive: a main, two shared packages, and any number of features.
// A feature is a package of about 340 lines with a table and twelve routes, three of them faulty.
//
//go:embed service.tmpl
var serviceTemplate string

func generateService(dir string, packages int) error {
	features := make([]string, max(packages-3, 1))
	for i := range features {
		features[i] = "feature" + strconv.Itoa(i)
	}
	var archive strings.Builder
	data := map[string][]string{"Features": features, "Views": {"Draft", "Live", "Archived"}}
	if err := template.Must(template.New("").Parse(serviceTemplate)).Execute(&archive, data); err != nil {
		return err
	}
	for _, file := range txtar.Parse([]byte(archive.String())).Files {
		path := filepath.Join(dir, file.Name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, file.Data, 0o644); err != nil {
			return err
		}
	}
	return nil
}
