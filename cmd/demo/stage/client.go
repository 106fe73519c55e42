package stage

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
)

// Args is the arguments of a tool call.
type Args map[string]any

// Outcome says how far a call got.
type Outcome string

// The outcomes of a call.
const (
	Unauthenticated   Outcome = "401"
	InsufficientScope Outcome = "403"
	// Unsupported is a protocol error, such as a call to a tool that does not exist.
	Unsupported Outcome = "unsupported"
	// Refused is a tool error, be it about the arguments or about permission.
	Refused Outcome = "refused"
	OK      Outcome = "ok"
)

// Answer is what the client learns from a call.
type Answer struct {
	Outcome Outcome
	// Text is the tool's result as JSON, or the reason that there is none.
	Text string
	// Challenge holds the parameters of the WWW-Authenticate header of a 401 or 403.
	Challenge map[string]string
}

// Call calls a tool with a token issued for the grant.
func (s *Stage) Call(ctx context.Context, grant Grant, tool string, args Args) (Answer, error) {
	token, err := s.Sign(s.Claims(grant))
	if err != nil {
		return Answer{}, err
	}
	return s.CallWithToken(ctx, token, tool, args)
}

// CallWithToken calls a tool with any bearer token, or with none if it is empty.
// The error is for a call that got no answer.
func (s *Stage) CallWithToken(ctx context.Context, token, tool string, args Args) (Answer, error) {
	link := &bearer{token: token}
	defer link.transport.CloseIdleConnections()
	result, err := s.exchange(ctx, link, &mcp.CallToolParams{Name: tool, Arguments: args})
	if turnedAway := link.turnedAway.Load(); turnedAway != nil {
		return *turnedAway, nil
	}
	if protocol, ok := errors.AsType[*jsonrpc.Error](err); ok && protocol.Code == jsonrpc.CodeInvalidParams {
		return Answer{Outcome: Unsupported, Text: protocol.Message}, nil
	}
	if err != nil {
		return Answer{}, err
	}
	answer := Answer{Outcome: OK}
	if result.IsError {
		answer.Outcome = Refused
	}
	for _, content := range result.Content {
		if text, ok := content.(*mcp.TextContent); ok {
			answer.Text += text.Text
		}
	}
	return answer, nil
}

func (s *Stage) exchange(ctx context.Context, link *bearer, call *mcp.CallToolParams) (*mcp.CallToolResult, error) {
	client := mcp.NewClient(&mcp.Implementation{Name: "demo", Version: "1"}, nil)
	session, err := client.Connect(ctx, &mcp.StreamableClientTransport{
		Endpoint: s.Desk.Resource, HTTPClient: &http.Client{Transport: link}, DisableStandaloneSSE: true,
	}, nil)
	if err != nil {
		return nil, err
	}
	result, err := session.CallTool(ctx, call)
	return result, errors.Join(err, session.Close())
}

// bearer sends the token, and keeps a 401 or 403, whose challenge the SDK's error leaves out.
type bearer struct {
	token      string
	transport  http.Transport
	turnedAway atomic.Pointer[Answer]
}

var httpOutcomes = map[int]Outcome{http.StatusUnauthorized: Unauthenticated, http.StatusForbidden: InsufficientScope}

func (b *bearer) RoundTrip(req *http.Request) (*http.Response, error) {
	if b.token != "" {
		req = req.Clone(req.Context())
		req.Header.Set("Authorization", "Bearer "+b.token)
	}
	response, err := b.transport.RoundTrip(req)
	if err != nil || httpOutcomes[response.StatusCode] == "" {
		return response, err
	}
	challenges, err := oauthex.ParseWWWAuthenticate(response.Header.Values("WWW-Authenticate"))
	if err != nil {
		return nil, errors.Join(err, response.Body.Close())
	}
	answer := Answer{Outcome: httpOutcomes[response.StatusCode], Text: strings.ToLower(http.StatusText(response.StatusCode))}
	if len(challenges) > 0 {
		answer.Challenge = challenges[0].Params
	}
	b.turnedAway.Store(&answer)
	return response, nil
}
