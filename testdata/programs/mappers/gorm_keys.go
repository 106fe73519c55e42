package mappers

import (
	"net/http"
	"strconv"

	"gorm.io/gorm/clause"
)

type invoiceKey string

func (s *Server) gormKeyRoutes(mux *http.ServeMux) {
	mux.HandleFunc("GET /keys/text/{id}", func(w http.ResponseWriter, r *http.Request) {
		var v Invoice
		s.orm.Where(r.PathValue("id")).Where("org_id = ?", org(r)).Take(&v) // want "permissive-or"
		reply(w, v)
	})
	mux.HandleFunc("GET /keys/parsed/{id}", func(w http.ResponseWriter, r *http.Request) {
		var v Invoice
		id, _ := strconv.Atoi(r.PathValue("id"))
		s.orm.Where("org_id = ?", org(r)).Take(&v, id)
		s.orm.Where("org_id = ?", org(r)).Take(&v, strconv.Itoa(id))
		reply(w, v)
	})
	mux.HandleFunc("GET /keys/vetted/{id}", func(w http.ResponseWriter, r *http.Request) {
		var v Invoice
		id := r.PathValue("id")
		if _, err := strconv.Atoi(id); err == nil {
			s.orm.Where("org_id = ?", org(r)).Take(&v, id)
			reply(w, v)
		}
	})
	mux.HandleFunc("GET /keys/vetted-wide/{id}", func(w http.ResponseWriter, r *http.Request) {
		var v Invoice
		if _, err := strconv.ParseUint(r.PathValue("id"), 10, 64); err == nil {
			s.orm.Where("org_id = ?", org(r)).Take(&v, r.PathValue("id"))
			reply(w, v)
		}
	})
	mux.HandleFunc("GET /keys/named/{id}", func(w http.ResponseWriter, r *http.Request) {
		var v Invoice
		s.orm.Where("org_id = ?", org(r)).Take(&v, invoiceKey(r.PathValue("id"))) // want "sql: .*WHERE org_id = \? AND invoices.id = \? LIMIT 1$"
		reply(w, v)
	})
	mux.HandleFunc("GET /keys/none", func(w http.ResponseWriter, r *http.Request) {
		var all []Invoice
		s.orm.Find(&all, s.ownInvoices(r)) // want "unscoped-query"
		reply(w, all)
	})
	mux.HandleFunc("GET /keys/some", func(w http.ResponseWriter, r *http.Request) {
		var all []Invoice
		if ids := s.ownInvoices(r); len(ids) > 0 {
			s.orm.Find(&all, ids)
		}
		reply(w, all)
	})
	mux.HandleFunc("DELETE /keys/cards/{id}", func(w http.ResponseWriter, r *http.Request) {
		s.orm.Where("org_id = ?", org(r)).Select("Cards").Delete(&Board{ID: r.PathValue("id")}) // want "unchecked-id: .*cards" "ignored-zero-rows"
	})
	mux.HandleFunc("DELETE /keys/links/{id}", func(w http.ResponseWriter, r *http.Request) {
		s.orm.Where("org_id = ?", org(r)).Select(clause.Associations).Omit("Cards").Delete(&Board{ID: r.PathValue("id")}) // want "unchecked-id: .*board_labels" "ignored-zero-rows"
	})
	mux.HandleFunc("DELETE /keys/loaded/{id}", func(w http.ResponseWriter, r *http.Request) {
		var board Board
		if s.orm.Take(&board, "id = ? AND org_id = ?", r.PathValue("id"), org(r)).Error == nil {
			s.orm.Select(clause.Associations).Delete(&board) // want "id-only-write: .*boards"
		}
	})
}

func (s *Server) ownInvoices(r *http.Request) (ids []string) {
	s.orm.Model(&Invoice{}).Where("org_id = ?", org(r)).Pluck("id", &ids)
	return ids
}
