package mappers

import (
	"encoding/json"
	"net/http"

	"gorm.io/gorm/clause"
)

type Board struct {
	ID     string
	OrgID  int64
	Cards  []Card
	Labels []Label `gorm:"many2many:board_labels"`
}

type Card struct {
	ID      string
	BoardID string
	Board   *Board
}

type Label struct {
	ID    string
	OrgID int64
	Name  string
}

type Tree struct {
	ID    string `bun:",pk"`
	OrgID int64
}

type Leaf struct {
	ID     string `bun:",pk"`
	TreeID string
	Tree   *Tree `bun:"rel:belongs-to,join:tree_id=id"`
}

func (s *Server) associationRoutes(mux *http.ServeMux) {
	mux.HandleFunc("GET /association/find/{id}", func(w http.ResponseWriter, r *http.Request) {
		var cards []Card
		s.orm.Model(&Board{ID: r.PathValue("id")}).Association("Cards").Find(&cards) // want "unchecked-id"
		reply(w, cards)
	})
	mux.HandleFunc("GET /association/find-own/{id}", func(w http.ResponseWriter, r *http.Request) {
		var board Board
		var labels []Label
		if s.orm.First(&board, "id = ? AND org_id = ?", r.PathValue("id"), org(r)).Error == nil {
			s.orm.Model(&board).Association("Labels").Find(&labels) // want "sql: .* JOIN board_labels ON board_labels.label_id = labels.id WHERE board_labels.board_id = \?$"
			reply(w, labels)
		}
	})
	mux.HandleFunc("PUT /association/replace/{id}", func(w http.ResponseWriter, r *http.Request) {
		var board Board
		if s.orm.First(&board, "id = ? AND org_id = ?", r.PathValue("id"), org(r)).Error == nil {
			s.orm.Model(&board).Association("Labels").Replace(&Label{ID: r.FormValue("label")}) // want "foreign-reference"
		}
	})
	mux.HandleFunc("PUT /association/replace-own/{id}", func(w http.ResponseWriter, r *http.Request) {
		var board Board
		var labels []Label
		if s.orm.First(&board, "id = ? AND org_id = ?", r.PathValue("id"), org(r)).Error == nil {
			s.orm.Find(&labels, "id IN ? AND org_id = ?", r.Form["label"], org(r))
			s.orm.Model(&board).Association("Labels").Replace(labels)
		}
	})
	mux.HandleFunc("DELETE /association/delete/{id}", func(w http.ResponseWriter, r *http.Request) {
		s.orm.Model(&Board{ID: r.PathValue("id")}).Association("Labels").Delete(&Label{ID: r.FormValue("label")}) // want "unchecked-id" "sql: DELETE FROM board_labels WHERE label_id IN .* AND board_labels.board_id = \?$"
	})
	mux.HandleFunc("POST /association/nested", func(w http.ResponseWriter, r *http.Request) {
		board := Board{OrgID: org(r)}
		json.NewDecoder(r.Body).Decode(&board.Cards)
		s.orm.Create(&board) // want "unscoped-upsert"
	})
	mux.HandleFunc("POST /association/nested-new", func(w http.ResponseWriter, r *http.Request) {
		board := Board{OrgID: org(r)}
		json.NewDecoder(r.Body).Decode(&board.Cards)
		for i := range board.Cards {
			board.Cards[i].ID = ""
		}
		s.orm.Create(&board)
	})
	mux.HandleFunc("POST /association/nested-omitted", func(w http.ResponseWriter, r *http.Request) {
		board := Board{OrgID: org(r)}
		json.NewDecoder(r.Body).Decode(&board.Cards)
		s.orm.Omit(clause.Associations).Create(&board)
	})
	mux.HandleFunc("GET /association/joined/{id}", func(w http.ResponseWriter, r *http.Request) {
		var card Card
		if s.orm.Joins("Board").First(&card, "cards.id = ?", r.PathValue("id")).Error == nil && card.Board.OrgID == org(r) {
			reply(w, card)
		}
	})
	mux.HandleFunc("GET /association/relation/{id}", func(w http.ResponseWriter, r *http.Request) {
		var leaf Leaf
		if s.bun.NewSelect().Model(&leaf).Relation("Tree").Where("leaf.id = ?", r.PathValue("id")).Scan(r.Context()) == nil && leaf.Tree.OrgID == org(r) {
			reply(w, leaf)
		}
	})
	mux.HandleFunc("PUT /association/assign/{id}", func(w http.ResponseWriter, r *http.Request) {
		s.orm.Where("id = ?", r.PathValue("id")).Assign(Label{Name: r.FormValue("name")}).FirstOrCreate(&Label{}) // want "unchecked-id" "id-only-write"
	})
	mux.HandleFunc("PUT /association/assign-own/{id}", func(w http.ResponseWriter, r *http.Request) {
		s.orm.Where("id = ? AND org_id = ?", r.PathValue("id"), org(r)).Assign(Label{Name: r.FormValue("name")}).FirstOrCreate(&Label{})
	})
}
