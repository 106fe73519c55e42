package fixed

import (
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"github.com/tenantvet/tenantvet/cmd/demo/desk"
	"github.com/tenantvet/tenantvet/cmd/demo/stage"
)

func (c step) withToken(token func(*testing.T, *stage.Stage) string) step {
	c.token = token
	return c
}

func wantToolCalls(t *testing.T, s *stage.Stage, want int) {
	t.Helper()
	if got := s.ToolCalls(); got != want {
		t.Errorf("%d tools ran, want %d", got, want)
	}
	if want == 0 && s.Statements() > 0 {
		t.Errorf("%d statements ran, want none", s.Statements())
	}
}

var (
	anonymous  = tickets.list(reader, "acme", nil).fails(stage.Unauthenticated, "")
	elsewhere  = tickets.list(reader.For("/wiki"), "acme", nil).fails(stage.Unauthenticated, "")
	challenged = tickets.update(reader, "A1", "acme").fails(stage.InsufficientScope, "")
	pushedOut  = tickets.update(ana, "A1", "birch").refused(unavailable)
)

func TestAdmission(t *testing.T) {
	for _, row := range []struct {
		name      string
		step      step
		toolCalls int
		scope     string
	}{
		{"a token for reading reads", tickets.list(reader, "acme", acmes), 1, ""},
		{"a token for another resource on the host", elsewhere, 0, ""},
		{"no token", anonymous.withToken(noToken), 0, ""},
		{"a token that nobody issued", anonymous.withToken(func(*testing.T, *stage.Stage) string { return "made-up" }), 0, ""},
		{"a token for reading is told the scope to ask for", challenged, 0, desk.Write},
		{"a token for writing writes", tickets.update(ana, "A1", "acme"), 1, ""},
		{"a scope is no membership", pushedOut, 1, ""},
		{"a scope does not promote the client", tickets.update(viewing(ana), "A1", "acme").refused(denied), 1, ""},
		{"an unknown tool", step{who: ana, tool: "delete_ticket", args: stage.Args{"id": "A1"}, want: stage.Unsupported}, 0, ""},
	} {
		t.Run(row.name, func(t *testing.T) {
			s := open(t, fixedVersion, nil)
			if got := row.step.run(t, s).Challenge["scope"]; got != row.scope {
				t.Errorf("challenged for scope %q, want %q", got, row.scope)
			}
			wantToolCalls(t, s, row.toolCalls)
		})
	}
}

func TestBadTokensReachNoTool(t *testing.T) {
	_, strangersKey, err := ed25519.GenerateKey(nil)
	check(t, err)
	type forge func(*stage.Stage, *desk.Claims) (string, error)
	altered := func(alter func(*desk.Claims)) forge {
		return func(s *stage.Stage, c *desk.Claims) (string, error) { alter(c); return s.Sign(c) }
	}
	for name, makeToken := range map[string]forge{
		"wrong issuer":   altered(func(c *desk.Claims) { c.Issuer = "https://login.other.invalid" }),
		"wrong audience": altered(func(c *desk.Claims) { c.Audience[0] = "https://other.invalid" + desk.Path }),
		"longer path":    altered(func(c *desk.Claims) { c.Audience[0] += "/export" }),
		"no audience":    altered(func(c *desk.Claims) { c.Audience = nil }),
		"expired":        altered(func(c *desk.Claims) { c.ExpiresAt = jwt.NewNumericDate(time.Now().Add(-time.Minute)) }),
		"no expiry":      altered(func(c *desk.Claims) { c.ExpiresAt = nil }),
		"no workspace":   altered(func(c *desk.Claims) { c.Workspace = "" }),
		"wrong signature": func(_ *stage.Stage, c *desk.Claims) (string, error) {
			return jwt.NewWithClaims(jwt.SigningMethodEdDSA, c).SignedString(strangersKey)
		},
		"no signature": func(_ *stage.Stage, c *desk.Claims) (string, error) {
			return jwt.NewWithClaims(jwt.SigningMethodNone, c).SignedString(jwt.UnsafeAllowNoneSignatureType)
		},
		"wrong algorithm": func(s *stage.Stage, c *desk.Claims) (string, error) {
			return jwt.NewWithClaims(jwt.SigningMethodHS256, c).SignedString([]byte(s.Desk.Key))
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := open(t, fixedVersion, nil)
			token, err := makeToken(s, s.Claims(ana))
			check(t, err)
			tickets.update(ana, "A1", "acme").fails(stage.Unauthenticated, "").
				withToken(func(*testing.T, *stage.Stage) string { return token }).run(t, s)
			wantToolCalls(t, s, 0)
		})
	}
}

func TestDiscoveryNeedsNoToken(t *testing.T) {
	s := open(t, fixedVersion, nil)
	response, err := http.Get(anonymous.withToken(noToken).run(t, s).Challenge["resource_metadata"])
	check(t, err)
	var metadata oauthex.ProtectedResourceMetadata
	check(t, errors.Join(json.NewDecoder(response.Body).Decode(&metadata), response.Body.Close()))
	if metadata.Resource != s.Desk.Resource || !slices.Equal(metadata.AuthorizationServers, []string{s.Desk.Issuer}) {
		t.Errorf("got %+v", metadata)
	}
}

// consent is a user who always gives one answer.
type consent struct {
	decision stage.Decision
	prompts  [][]string
}

func (c *consent) ask(scopes []string) stage.Decision {
	c.prompts = append(c.prompts, scopes)
	return c.decision
}

func TestStepUpKeepsTheScopesHeld(t *testing.T) {
	s, user := open(t, fixedVersion, nil), consent{decision: stage.Approved}
	var stepUp stage.StepUp
	wider, ok := stepUp.Widen(reader, challenged.tool, challenged.run(t, s), user.ask)
	if want := []string{desk.Read, desk.Write}; !ok || !slices.Equal(wider.Scopes, want) || len(user.prompts) != 1 || !slices.Equal(user.prompts[0], want) {
		t.Fatalf("got %v, %t after the prompts %v", wider, ok, user.prompts)
	}
	wantToolCalls(t, s, 0)
	tickets.update(wider, "A1", "acme").run(t, s)
	wantToolCalls(t, s, 1)
}

func TestStepUpTakesOneDecision(t *testing.T) {
	for _, row := range []struct {
		name               string
		step               step
		decision           stage.Decision
		widens             bool
		prompts, toolCalls int
	}{
		{"declined", challenged, stage.Declined, false, 1, 0},
		{"cancelled", challenged, stage.Cancelled, false, 1, 0},
		{"no answer", challenged, "", false, 1, 0},
		{"an answer that only looks like yes", challenged, "true", false, 1, 0},
		{"an answer in other letters", challenged, "APPROVED", false, 1, 0},
		{"approved, and challenged again", challenged, stage.Approved, true, 1, 0},
		{"a business refusal asks for nothing", pushedOut, stage.Approved, false, 0, 2},
		{"a 401 asks for nothing", elsewhere, stage.Approved, false, 0, 0},
	} {
		t.Run(row.name, func(t *testing.T) {
			s, user := open(t, fixedVersion, nil), consent{decision: row.decision}
			var stepUp stage.StepUp
			if _, ok := stepUp.Widen(row.step.who, row.step.tool, row.step.run(t, s), user.ask); ok != row.widens {
				t.Errorf("widened: %t, want %t", ok, row.widens)
			}
			user.decision = stage.Approved
			if _, ok := stepUp.Widen(row.step.who, row.step.tool, row.step.run(t, s), user.ask); ok {
				t.Error("a late approval reopened the attempt")
			}
			if len(user.prompts) != row.prompts {
				t.Errorf("the user was asked %d times, want %d", len(user.prompts), row.prompts)
			}
			wantToolCalls(t, s, row.toolCalls)
		})
	}
}
