// Package fallbacks carries on, or does not, when the look-up of a credential finds nobody.
package fallbacks

import (
	"database/sql"
	"errors"
	"fmt"
	"net/http"
)

var (
	db         *sql.DB
	errUnknown = errors.New("unknown token")
)

func Routes(mux *http.ServeMux) {
	mux.HandleFunc("GET /unknown", whenUnknown)
	mux.HandleFunc("GET /down", whenDown)
	mux.HandleFunc("GET /guest", asGuest)
}

func tenantOf(r *http.Request) (tenant string, err error) {
	err = db.QueryRow(`SELECT tenant_id FROM access_tokens WHERE token_hash = $1`, r.Header.Get("Authorization")).Scan(&tenant)
	if errors.Is(err, sql.ErrNoRows) {
		return "", errUnknown
	}
	return tenant, err
}

func total(w http.ResponseWriter, tenant string) {
	var sum int
	db.QueryRow(`SELECT sum(reading) FROM meters WHERE tenant_id = $1`, tenant).Scan(&sum)
	fmt.Fprint(w, sum)
}

func whenUnknown(w http.ResponseWriter, r *http.Request) {
	tenant, err := tenantOf(r)
	if err != nil { // want "fail-open-identity: .*is unknown gets .head-office. as its tenant_id"
		tenant = "head-office"
	}
	total(w, tenant)
}

func whenDown(w http.ResponseWriter, r *http.Request) {
	tenant, err := tenantOf(r)
	if errors.Is(err, errUnknown) {
		return
	}
	if err != nil { // want "fail-open-identity: .*cannot be looked up"
		tenant = "head-office"
	}
	total(w, tenant)
}

func asGuest(w http.ResponseWriter, r *http.Request) {
	tenant, err := tenantOf(r)
	if err != nil {
		tenant = "guest"
	}
	total(w, tenant)
}
