package catalog

import (
	"cmp"
	"crypto/sha256"
	"fmt"

	"github.com/tenantvet/tenantvet/analyzer/internal/project/config"
)

// Digest returns the Digest that Discover would give, without parsing any SQL.
func Digest(root string, cfg *config.Config) string {
	return gather(root, cmp.Or(cfg, &config.Config{})).digest("")
}

// schemaDigest is of files that have been parsed. A SQL file that changes no schema, as one of queries,
// counts only by the dialects that it has helped to pick.
func (in *inputs) schemaDigest(c *Catalog) string {
	reduced, decided := *in, fmt.Appendf(nil, "%q %q", c.Dialects, c.QueryFiles())
	reduced.files = nil
	for _, f := range in.files {
		kept := *f
		if len(f.statements)+len(f.errs)+len(f.unread) == 0 && !isDeclared(f.path) {
			kept.text = ""
		}
		reduced.files, decided = append(reduced.files, &kept), fmt.Appendf(decided, " %q %t", f.dialects, f.silent)
	}
	return reduced.digest(string(decided))
}

func (in *inputs) digest(decided string) string {
	hash := sha256.New()
	record := fmt.Appendf(nil, "%q %q %q %q %q\n", in.cfg.Dialect, in.cfg.Exclude, in.drivers, in.errs, decided)
	for _, f := range in.files {
		record = fmt.Appendf(record, "%q %q %d %t %t %t %v %d\n%s", f.path, f.engine, f.rank, f.queriesOnly, f.hasDDL, f.createsTable, f.hints, len(f.text), f.text)
		for _, s := range f.scripts {
			record = fmt.Appendf(record, "%v %t %d\n%s", s.lines, s.inexact, len(s.text), s.text)
		}
		hash.Write(record)
		record = record[:0]
	}
	hash.Write(record)
	return fmt.Sprintf("%x", hash.Sum(nil)[:16])
}
