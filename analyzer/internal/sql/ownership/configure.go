package ownership

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/project/config"
)

// configure applies the config's overrides. With no DDL, a name that is not found may belong to
// statements that were not given, so it is no error.
func (s *Schema) configure(cfg *config.Config) error {
	file := cmp.Or(cfg.Path, config.FileName)
	complete := len(s.Catalog.Tables) > 0
	for _, name := range slices.Sorted(maps.Keys(cfg.Tables)) {
		if err := s.override(name, cfg.Tables[name]); err != nil && complete {
			return fmt.Errorf("%s:%d: %w", file, cfg.Tables[name].Line, err)
		}
	}
	if !complete {
		return nil
	}
	for _, column := range cfg.OwnerColumns {
		if !slices.ContainsFunc(s.Tables, func(t *Table) bool { return t.Has(column) }) {
			return fmt.Errorf("%s: owner_columns: no table has a column %q", file, column)
		}
	}
	for _, name := range cfg.AuditTables {
		if s.Table(name) == nil {
			return fmt.Errorf("%s: audit_tables: unknown table %q", file, name)
		}
	}
	return nil
}

func (s *Schema) override(name string, settings config.Table) error {
	t := s.Table(name)
	if t == nil {
		return fmt.Errorf("unknown table %q", name)
	}
	for _, column := range slices.Concat(settings.Owner, settings.Private, settings.Secret, settings.Public, []string{settings.Via}) {
		if t.addColumns(column); column != "" && !t.Has(column) {
			return fmt.Errorf("table %s has no column %q", t.Name, column)
		}
	}
	t.private, t.secret, t.public, t.shared = settings.Private, settings.Secret, settings.Public, settings.Shared
	if t.global = settings.Global; t.global {
		t.Why = "the config says that it is global"
	}
	for _, column := range settings.Owner {
		t.own(column, kindByName(column), "the config names its owner")
	}
	t.ownersFixed, t.AllOwners = len(settings.Owner) > 0, len(settings.Owner) > 1
	if settings.Parent != "" {
		return s.overrideParent(t, settings)
	}
	return nil
}

func (s *Schema) overrideParent(t *Table, settings config.Table) error {
	parent := s.Table(settings.Parent)
	if parent == nil {
		return fmt.Errorf("unknown table %q", settings.Parent)
	}
	via := settings.Via
	for _, column := range t.Columns {
		if via == "" && t.Reference(column) == parent {
			via = column
		}
	}
	if via == "" {
		return fmt.Errorf("no column of %s refers to %s: name one with via", t.Name, parent.Name)
	}
	link := t.links[via]
	if link.Table != parent {
		link = Link{Column: via, Table: parent, Key: parent.keyFor(via)}
	}
	link.declared, link.loose = true, false
	t.links[via], t.Parents = link, []Link{link}
	return nil
}
