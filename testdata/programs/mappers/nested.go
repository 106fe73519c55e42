package mappers

import (
	"encoding/json"
	"net/http"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// Shelf has one plate, and cleans up after itself.
type Shelf struct {
	ID    string
	OrgID int64
	Plate *Plate
}

type Plate struct {
	ID      string
	ShelfID string
}

// AfterDelete runs even if the statement has matched no row.
func (s *Shelf) AfterDelete(tx *gorm.DB) error {
	return tx.Where("shelf_id = ?", s.ID).Delete(&Plate{}).Error
}

// Pin takes the place of a label.
type Pin struct {
	ID      int64
	OrgID   int64
	LabelID string `gorm:"-"`
}

func (p *Pin) AfterCreate(tx *gorm.DB) error {
	return tx.Delete(&Label{ID: p.LabelID}).Error // want "id-only-write"
}

func (s *Server) ownBoard(r *http.Request) (board Board, found bool) {
	return board, s.orm.First(&board, "id = ? AND org_id = ?", r.PathValue("id"), org(r)).Error == nil
}

func (s *Server) nestedRoutes(mux *http.ServeMux) {
	mux.HandleFunc("POST /nested/parent/{id}", func(w http.ResponseWriter, r *http.Request) {
		var card Card
		json.NewDecoder(r.Body).Decode(&card)
		if _, found := s.ownBoard(r); found {
			card.ID, card.BoardID = "", r.PathValue("id")
			s.orm.Create(&card) // want "foreign-reference"
		}
	})
	mux.HandleFunc("POST /nested/parent-cleared/{id}", func(w http.ResponseWriter, r *http.Request) {
		var card Card
		json.NewDecoder(r.Body).Decode(&card)
		if _, found := s.ownBoard(r); found {
			card.ID, card.BoardID, card.Board = "", r.PathValue("id"), nil
			s.orm.Create(&card)
		}
	})
	mux.HandleFunc("POST /nested/parent-omitted/{id}", func(w http.ResponseWriter, r *http.Request) {
		var card Card
		json.NewDecoder(r.Body).Decode(&card)
		if _, found := s.ownBoard(r); found {
			card.ID, card.BoardID = "", r.PathValue("id")
			s.orm.Omit(clause.Associations).Create(&card)
		}
	})
	mux.HandleFunc("POST /nested/child", func(w http.ResponseWriter, r *http.Request) {
		s.orm.Create(&Shelf{OrgID: org(r), Plate: &Plate{ID: r.FormValue("plate")}}) // want "unscoped-upsert"
	})
	mux.HandleFunc("PUT /nested/updates/{id}", func(w http.ResponseWriter, r *http.Request) {
		board := Board{ID: r.PathValue("id"), OrgID: org(r)}
		json.NewDecoder(r.Body).Decode(&board.Cards)
		s.orm.Where("org_id = ?", org(r)).Updates(&board) // want "unscoped-upsert" "foreign-reference" "ignored-zero-rows"
	})
	mux.HandleFunc("PUT /nested/updates-other/{id}", func(w http.ResponseWriter, r *http.Request) {
		changes := Board{OrgID: org(r)}
		json.NewDecoder(r.Body).Decode(&changes.Cards)
		s.orm.Model(&Board{ID: r.PathValue("id")}).Where("org_id = ?", org(r)).Updates(changes) // want "ignored-zero-rows"
	})
	mux.HandleFunc("DELETE /nested/shelves/{id}", func(w http.ResponseWriter, r *http.Request) {
		s.orm.Where("org_id = ?", org(r)).Delete(&Shelf{ID: r.PathValue("id")}) // want "unchecked-id" "ignored-zero-rows"
	})
	mux.HandleFunc("POST /nested/pins", func(w http.ResponseWriter, r *http.Request) {
		s.orm.Create([]Pin{{OrgID: org(r), LabelID: r.FormValue("label")}}) // want "unchecked-id"
	})
}
