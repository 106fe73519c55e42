package amend

import (
	"strings"
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/testkit/schematest"
)

func TestPrimaryOwner(t *testing.T) {
	s := schematest.Infer(t, `
CREATE TABLE orgs (id bigint PRIMARY KEY);
CREATE TABLE users (id bigint PRIMARY KEY, email text NOT NULL UNIQUE);
CREATE TABLE maps (id bigint PRIMARY KEY, org_id bigint NOT NULL REFERENCES orgs, author_id bigint NOT NULL REFERENCES users);
CREATE TABLE markers (id bigint PRIMARY KEY, map_id bigint NOT NULL REFERENCES maps, author_id bigint NOT NULL REFERENCES users);
CREATE TABLE photos (id bigint PRIMARY KEY, marker_id bigint NOT NULL REFERENCES markers);
CREATE TABLE map_shares (map_id bigint REFERENCES maps, org_id bigint REFERENCES orgs, PRIMARY KEY (map_id, org_id));
CREATE TABLE map_settings (org_id bigint REFERENCES orgs, map_id bigint REFERENCES maps, PRIMARY KEY (org_id, map_id));
CREATE TABLE trips (id bigint PRIMARY KEY, user_id bigint NOT NULL REFERENCES users, map_id bigint REFERENCES maps);
CREATE TABLE stops (id bigint PRIMARY KEY, trip_id bigint NOT NULL REFERENCES trips, author_id bigint NOT NULL REFERENCES users);`, nil)
	// Each is a table, and then the columns that pick its rows.
	for statement, want := range map[string]string{
		"maps id": "org_id", "markers id": "maps.org_id", "photos id": "maps.org_id",
		"map_shares map_id": "maps.org_id", "map_settings map_id": "org_id",
		"trips id": "user_id", "trips map_id": "maps.org_id", "stops trip_id": "trips.user_id",
	} {
		words := strings.Fields(statement)
		if got := PrimaryOwner(s.Table(words[0]), words[1:]).String(); got != want {
			t.Errorf("%s: got %s, want %s", statement, got, want)
		}
	}
}
