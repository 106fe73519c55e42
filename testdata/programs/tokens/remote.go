package tokens

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"

	"github.com/golang-jwt/jwt/v5"
)

const issuer = "https://issuer.example/introspect"

func accepted(answer *http.Response, err error) bool {
	return err == nil && answer.StatusCode == http.StatusOK
}

func (d *depot) count(w http.ResponseWriter, account string) {
	var n int
	d.db.QueryRow(`SELECT count(*) FROM parcels WHERE account_id = $1`, account).Scan(&n)
	json.NewEncoder(w).Encode(n)
}

// Another server can vouch for a token only if it is sent that token.
func RemoteRoutes(d *depot, mux *http.ServeMux) {
	mux.HandleFunc("GET /notified", func(w http.ResponseWriter, r *http.Request) {
		var c claims
		jwt.NewParser().ParseUnverified(r.Header.Get("Authorization"), &c) // want "weak-token-check: .*without verifying"
		d.count(w, c.AccountID)
		http.Post("https://hooks.example/counted", "text/plain", strings.NewReader(r.FormValue("note")))
	})
	for path, vouches := range map[string]func(r *http.Request, raw string) bool{
		"/form": func(_ *http.Request, raw string) bool {
			return accepted(http.PostForm(issuer, url.Values{"token": {raw}}))
		},
		"/encoded": func(_ *http.Request, raw string) bool {
			form := url.Values{}
			form.Set("token", raw)
			return accepted(http.Post(issuer, "application/x-www-form-urlencoded", strings.NewReader(form.Encode())))
		},
		"/json": func(_ *http.Request, raw string) bool {
			var body bytes.Buffer
			json.NewEncoder(&body).Encode(map[string]string{"token": raw})
			return accepted(http.Post(issuer, "application/json", &body))
		},
		"/header": func(r *http.Request, raw string) bool {
			ask, _ := http.NewRequestWithContext(r.Context(), http.MethodGet, issuer, nil)
			ask.Header.Set("Authorization", raw)
			return accepted(http.DefaultClient.Do(ask))
		},
		"/password": func(_ *http.Request, raw string) bool {
			ask, _ := http.NewRequest(http.MethodGet, issuer, nil)
			ask.SetBasicAuth("token", raw)
			return accepted(http.DefaultClient.Do(ask))
		},
		"/cookie": func(_ *http.Request, raw string) bool {
			ask, _ := http.NewRequest(http.MethodGet, issuer, nil)
			ask.AddCookie(&http.Cookie{Name: "token", Value: raw})
			return accepted(http.DefaultClient.Do(ask))
		},
		"/headers": func(r *http.Request, _ string) bool {
			ask, _ := http.NewRequest(http.MethodGet, issuer, nil)
			ask.Header = r.Header.Clone()
			return accepted(http.DefaultClient.Do(ask))
		},
		"/copied": func(r *http.Request, _ string) bool {
			ask, _ := http.NewRequest(http.MethodGet, issuer, nil)
			for name, values := range r.Header {
				ask.Header[name] = values
			}
			return accepted(http.DefaultClient.Do(ask))
		},
		"/forwarded": func(r *http.Request, _ string) bool {
			ask := r.Clone(r.Context())
			ask.URL, ask.RequestURI = d.self, ""
			return accepted(http.DefaultClient.Do(ask))
		},
		"/transport": func(_ *http.Request, raw string) bool {
			return accepted((&http.Client{Transport: bearing{raw}}).Get(issuer))
		},
	} {
		mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
			var c claims
			raw := r.Header.Get("Authorization")
			if jwt.NewParser().ParseUnverified(raw, &c); vouches(r, raw) {
				d.count(w, c.AccountID)
			}
		})
	}
}

type bearing struct{ raw string }

func (b bearing) RoundTrip(r *http.Request) (*http.Response, error) {
	r.Header.Set("Authorization", b.raw)
	return http.DefaultTransport.RoundTrip(r)
}
