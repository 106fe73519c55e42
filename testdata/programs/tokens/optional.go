package tokens

import (
	"fmt"
	"net/http"

	"github.com/golang-jwt/jwt/v5"
	"gorm.io/gorm"
)

type visitor struct{ Account string }

func (d *depot) visitorOf(raw string) (visitor, error) {
	token, err := jwt.ParseWithClaims(raw, &claims{}, d.key)
	if err != nil {
		return visitor{}, err
	}
	return visitor{token.Claims.(*claims).AccountID}, nil
}

// Recent lists the caller's parcels, and none to a stranger. Only one form of its statement has the claim.
func (d *depot) Recent(mux *http.ServeMux, db *gorm.DB) {
	mux.HandleFunc("GET /recent", func(w http.ResponseWriter, r *http.Request) {
		var account *string
		if raw := r.Header.Get("Authorization"); raw != "" {
			v, err := d.visitorOf(raw)
			if err != nil {
				return
			}
			account = &v.Account
		}
		query := db.Table("parcels").Select("label")
		if account == nil {
			query = query.Where("false")
		} else {
			query = query.Where("account_id = ?", account)
		}
		var label string
		query.Scan(&label) // want "proved: GET /recent"
		fmt.Fprint(w, label)
	})
}
