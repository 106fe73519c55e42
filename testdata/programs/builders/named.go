package builders

import (
	"database/sql"
	"embed"
	"fmt"

	"github.com/jmoiron/sqlx"
	"github.com/knadh/goyesql/v2"
)

type statements struct {
	Drop     *sqlx.Stmt `query:"drop-parcel"`
	DropOwn  *sql.Stmt  `query:"drop-own-parcel"`
	DropFrom string     `query:"drop-from"`
	Missing  *sql.Stmt  `query:"made-at-run-time"`
}

//go:embed queries.sql
var queryFile []byte

var queries = goyesql.MustParseBytes(queryFile)

//go:embed drop.sql
var files embed.FS

func load(name string) string {
	text, err := files.ReadFile(name + ".sql")
	if err != nil {
		panic(err)
	}
	return string(text)
}

func (s *Server) ByName(orgID int64, id string) {
	s.statements.Drop.Exec(id)                                   // want "id-only-write"
	s.statements.DropOwn.Exec(id, orgID)                         // want "ignored-zero-rows"
	s.db.Exec(fmt.Sprintf(s.statements.DropFrom, "parcels"), id) // want "id-only-write"
	s.statements.Missing.Exec(id)                                // want "unreadable"
	s.db.Exec(queries["drop-parcel"].Query, id)                  // want "id-only-write"
	s.dot.Exec(s.db, "drop-parcel", id)                          // want "id-only-write"
	s.db.Exec(load("drop"), id)                                  // want "id-only-write"
}
