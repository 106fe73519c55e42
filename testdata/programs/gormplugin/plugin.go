// Package gormplugin confines its statements with a callback, so none of them is known to be unconfined.
package gormplugin

import "gorm.io/gorm"

type Note struct{ ID, OrgID int64 }

func Install(db *gorm.DB) error {
	return db.Callback().Delete().Before("gorm:delete").Register("org", func(db *gorm.DB) {
		db.Where("org_id = ?", db.Statement.Context.Value("org"))
	})
}

func Drop(db *gorm.DB, id int64) {
	db.Delete(&Note{}, id)                        // want "sql: DELETE FROM notes WHERE \w+ AND notes.id = \?$"
	db.Exec("DELETE FROM notes WHERE id = ?", id) // want "id-only-write"
}
