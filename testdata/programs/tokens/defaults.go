package tokens

import (
	"cmp"
	"errors"
	"log"
	"slices"

	"github.com/golang-jwt/jwt/v5"
)

func (d *depot) defaulted(raw string) (string, bool) {
	if raw == "" { // want "fail-open-identity: .*gets .acme. as its account_id"
		return "acme", true
	}
	c, ok := d.verified(raw)
	return c.AccountID, ok
}

func (d *depot) configuredDefault(raw string) (string, bool) {
	c, ok := d.verified(raw)
	if c.AccountID == "" { // want "fail-open-identity: .*gets defaultAccount"
		log.Print("no account in the token")
		c.AccountID = d.defaultAccount
	}
	return c.AccountID, ok
}

func (d *depot) firstOf(raw string) (string, bool) {
	c, ok := d.verified(raw)
	return cmp.Or(c.AccountID, "main"), ok // want "fail-open-identity"
}

func (d *depot) guest(raw string) (string, bool) {
	if raw == "" {
		return "anonymous", true
	}
	c, ok := d.verified(raw)
	return c.AccountID, ok
}

func (d *depot) labelled(raw string) (string, bool) {
	c, ok := d.verified(raw)
	label := c.AccountID
	if label == "" {
		label = "system"
	}
	log.Print(label)
	return c.AccountID, ok
}

func authorizeClient(c *claims) error {
	if c.ClientID == "" { // want "fail-open-identity: .*authorizeClient allows a caller whose ClientID is missing"
		return nil
	}
	if c.ClientID != "scanner" {
		return errors.New("unknown client")
	}
	return nil
}

func (d *depot) firstParty(raw string) (string, bool) {
	c, ok := d.verified(raw)
	return c.AccountID, ok && authorizeClient(c) == nil
}

var budgets = map[string]int{"scanner": 10}

func rateAllows(c *claims) bool {
	budget, limited := budgets[c.ClientID]
	if !limited {
		return true
	}
	return budget > 0
}

func (d *depot) throttled(raw string) (string, bool) {
	c, ok := d.verified(raw)
	return c.AccountID, ok && rateAllows(c)
}

var (
	actionsOf  = map[string][]string{"scanner": {"read"}, "office": {"read", "write"}}
	barredFrom = map[string][]string{"kiosk": {"read"}, "scanner": {"write"}}
)

func (d *depot) listed(raw string) (string, bool) {
	c, ok := d.verified(raw)
	if actions, known := actionsOf[c.ClientID]; known && !slices.Contains(actions, "write") { // want "fail-open-identity: .*ClientID is unknown"
		return "", false
	}
	return c.AccountID, ok
}

func (d *depot) barred(raw string) (string, bool) {
	c, ok := d.verified(raw)
	if actions, known := barredFrom[c.ClientID]; known && slices.Contains(actions, "write") {
		return "", false
	}
	return c.AccountID, ok
}

func (d *depot) eitherGap(raw string) (string, bool) {
	token, err := jwt.Parse(raw, d.key)
	if err != nil {
		return "", false
	}
	account, ok := token.Claims.(jwt.MapClaims)["account"].(string)
	if !ok || account == "" { // want "fail-open-identity: .*gets .shared."
		account = "shared"
	}
	return account, true
}

func (d *depot) service(raw string) (string, bool) {
	c, ok := d.verified(raw)
	if !ok {
		if raw != string(d.secret) {
			return "", false
		}
		c = &claims{AccountID: "sorter", ClientID: "sorter"}
	}
	if c.ClientID == "" {
		log.Print("no client")
	}
	return c.AccountID, true
}
