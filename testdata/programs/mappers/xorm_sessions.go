package mappers

import (
	"net/http"

	"xorm.io/builder"
	"xorm.io/xorm"
	"xorm.io/xorm/schemas"
)

type Panel struct {
	OrgID  int64 `xorm:"pk"`
	Number int64 `xorm:"pk"`
	Pinned bool
	Views  int
}

// Queryer is what an engine and a session have in common.
type Queryer interface {
	Where(any, ...any) *xorm.Session
	Delete(...any) (int64, error)
}

func (s *Server) xormSessionRoutes(mux *http.ServeMux) {
	mux.HandleFunc("GET /xorm/spread", func(w http.ResponseWriter, r *http.Request) {
		var own, all []Dashboard
		s.engine.Where("org_id = ?", org(r)).Find(&own)
		var uids []any
		for _, d := range own {
			uids = append(uids, d.UID)
		}
		s.engine.In("uid", uids).Find(&all)
		s.engine.In("uid", uids...).Find(&all) // want "unscoped-query"
		reply(w, all)
	})
	mux.HandleFunc("GET /xorm/conditions", func(w http.ResponseWriter, r *http.Request) {
		var all []Dashboard
		s.engine.Where(builder.Eq{"title": "x"}, builder.Eq{"org_id": org(r)}).Find(&all)
		s.engine.Where(builder.Or(builder.Eq{}, builder.Eq{"org_id": org(r)})).Find(&all)
		reply(w, all)
	})
	mux.HandleFunc("GET /xorm/tallies", func(w http.ResponseWriter, r *http.Request) {
		// This takes more steps than a helper that cannot reach SQL is given.
		ours := func() *xorm.Session {
			weight := 0
			for i := 0; i < 1000; i++ {
				weight += i*i%7 + i*i*i%11 + i*i*i*i%13
			}
			return s.engine.Where("org_id = ?", org(r)).And("views > ?", weight)
		}
		pinned, _ := ours().And("pinned = ?", true).Count(new(Panel))
		others, _ := ours().And("pinned = ?", false).Count(new(Panel)) // want "proved: GET /xorm/tallies"
		reply(w, pinned+others)
	})
	mux.HandleFunc("GET /xorm/own/{id}", s.showOwn)
	mux.HandleFunc("GET /xorm/cursor", func(w http.ResponseWriter, r *http.Request) {
		rows, _ := s.engine.BufferSize(10).Rows(&Dashboard{}) // want "unscoped-query"
		for rows.Next() {
			var v Dashboard
			rows.Scan(&v)
			reply(w, v.Title)
		}
	})
}

func (s *Server) AsXORMWritesThem(orgID, n int64) {
	var p Panel
	s.engine.ID(schemas.PK{orgID, n}).Get(&p)                                 // want "sql: .*WHERE panel.org_id = \? AND panel.number = \?$"
	s.engine.ID("x").Where("title = 'a'").Or("title = 'b'").Get(&Dashboard{}) // want "sql: .*WHERE dashboard.uid = \? AND \(title = 'a' OR title = 'b'\)$"
	s.engine.Exist(&Panel{Pinned: true})                                      // want "sql: SELECT \* FROM panel$"
	s.engine.MustCols("org_id").Exist(&Panel{})                               // want "sql: .*WHERE panel.org_id = \?$"
	s.engine.Incr("views").Update(&Panel{}, map[string]any{"org_id": orgID})  // want "sql: UPDATE panel SET views = views \+ 1 WHERE org_id = \?$"
	s.engine.SetExpr("views", n).Where("org_id = 1").Update(&Panel{})         // want "sql: UPDATE panel SET views = \? WHERE"
	s.engine.Sums(&Panel{}, "views", "number")                                // want "sql: SELECT sum\( views\), sum\(number \) FROM panel$"
	s.engine.Truncate(&Panel{})                                               // want "sql: DELETE FROM panel$"
}

func DropThrough(q Queryer, uid string) {
	q.Where("uid = ?", uid).Delete(&Dashboard{}) // want "id-only-write" "sql: DELETE FROM dashboard WHERE uid = \?$"
	q.Delete(&Dashboard{UID: uid})               // want "id-only-write"
}

// A session that is handed down a long way has no conditions, unless some caller leaves a query unfinished.
func DropFrom(s *xorm.Session, uid string) { drop1(s, uid) }
func drop1(s *xorm.Session, uid string)    { drop2(s, uid) }
func drop2(s *xorm.Session, uid string)    { drop3(s, uid) }
func drop3(s *xorm.Session, uid string)    { drop4(s, uid) }
func drop4(s *xorm.Session, uid string)    { drop5(s, uid) }
func drop5(s *xorm.Session, uid string)    { drop6(s, uid) }
func drop6(s *xorm.Session, uid string) {
	s.ID(uid).Delete(&Dashboard{}) // want "id-only-write" "sql: DELETE FROM dashboard WHERE dashboard.uid = \?$"
}

func DropOwn(s *xorm.Session, orgID int64, title string) {
	s.Where("org_id = ?", orgID)
	dropTitled(s, title)
}

func dropTitled(s *xorm.Session, title string) {
	s.And("title = ?", title).Delete(&Dashboard{}) // want "sql: .*WHERE org_id = \? AND title = \?$"
}

func (s *Server) showOwn(w http.ResponseWriter, r *http.Request) {
	var v Dashboard
	if s.engine.NewSession().GetOrError(&Dashboard{UID: r.PathValue("id"), OrgID: org(r)}) == nil {
		s.engine.ID(r.PathValue("id")).Get(&v)
		reply(w, v)
	}
}

func DropAfterCount(s *xorm.Session, uid string, count bool) {
	if count {
		s.Count(&Dashboard{})
	}
	s.ID(uid).Delete(&Dashboard{}) // want "id-only-write" "sql: DELETE FROM dashboard WHERE dashboard.uid = \?$"
}
