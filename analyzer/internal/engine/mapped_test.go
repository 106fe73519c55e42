package engine_test

import (
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/engine"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/load"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/config"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/catalog"
	"github.com/tenantvet/tenantvet/analyzer/internal/testkit/testenv"
)

func TestStructsAreSchemaForOnePackage(t *testing.T) {
	root := testenv.Module(t, map[string]string{
		"model/model.go": "package model\n\ntype Note struct{ ID, OrgID int64 }\n",
		"store/store.go": `package store

import (
	"example.com/testdata/model"
	"gorm.io/gorm"
)

func Drop(db *gorm.DB, id int64) { db.Delete(&model.Note{}, id) }
`,
	})
	project, err := load.Project(load.Options{Dir: root})
	if err != nil {
		t.Fatal(err)
	}
	ddl, errs := catalog.Discover(root, nil)
	if len(errs) > 0 {
		t.Fatal(errs)
	}
	result, err := engine.Run(engine.Input{
		Root: root, Packages: project.Packages, Config: &config.Config{}, Catalog: ddl, Focus: "example.com/testdata/store",
	})
	if err != nil {
		t.Fatal(err)
	}
	if got := result.Findings; len(got) != 1 || got[0].Rule != "id-only-write" || got[0].Table != "notes" {
		t.Errorf("findings = %+v, want one id-only-write on notes", got)
	}
	if len(ddl.Tables) > 0 {
		t.Errorf("the caller's catalog gained %v", ddl.Tables)
	}
}
