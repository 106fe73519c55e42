package fixed

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"github.com/tenantvet/tenantvet/cmd/demo/desk"
)

const metadataPath = "/.well-known/oauth-protected-resource" + desk.Path

func (s *server) metadataURL() string {
	return strings.TrimSuffix(s.Resource, desk.Path) + metadataPath
}

// metadata tells a client that has no token yet where to get one.
func (s *server) metadata() http.Handler {
	return auth.ProtectedResourceMetadataHandler(&oauthex.ProtectedResourceMetadata{
		Resource:             s.Resource,
		AuthorizationServers: []string{s.Issuer},
		ScopesSupported:      []string{desk.Read, desk.Write},
	})
}

// challenge answers a call whose token lacks the tool's scope with a 403 that names the scope,
// which a tool's result cannot do. It only advises: admit decides, whatever slips past here.
func (s *server) challenge(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, mcp.DefaultMaxRequestBodyBytes))
		if err != nil {
			http.Error(w, "the request is cut short or too large", http.StatusBadRequest)
			return
		}
		scope, known := s.scopes[calledTool(body)]
		if known && !slices.Contains(auth.TokenInfoFromContext(r.Context()).Scopes, scope) {
			w.Header().Set("WWW-Authenticate",
				fmt.Sprintf(`Bearer error="insufficient_scope", scope=%q, resource_metadata=%q`, scope, s.metadataURL()))
			http.Error(w, "insufficient scope", http.StatusForbidden)
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		next.ServeHTTP(w, r)
	})
}

// calledTool returns the tool that a JSON-RPC message calls, or "".
func calledTool(body []byte) string {
	var message struct {
		Method string
		Params struct{ Name string }
	}
	if json.Unmarshal(body, &message) != nil || message.Method != "tools/call" {
		return ""
	}
	return message.Params.Name
}
