package agents

import (
	"context"
	"encoding/json"
	"net/http"

	"example.com/testdata/programs/routers/store"
	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/toolrunner"
	"github.com/cloudwego/eino/components/tool"
	"github.com/cloudwego/eino/components/tool/utils"
	"github.com/cloudwego/eino/schema"
	"github.com/firebase/genkit/go/ai"
	"github.com/firebase/genkit/go/core"
	"github.com/firebase/genkit/go/genkit"
	"github.com/openai/openai-go/v3"
	goopenai "github.com/sashabaranov/go-openai"
	"github.com/tmc/langchaingo/llms"
)

type input struct {
	Kite string `json:"kite"`
}

type teamKey struct{}

func Genkit(g *genkit.Genkit) {
	genkit.DefineTool(g, "name", "", func(_ *ai.ToolContext, in input) (string, error) {
		return store.Name(in.Kite), nil // want "unchecked-id: tool argument .kite.*error"
	})
	ai.NewTool("drop", "", func(ctx *ai.ToolContext, in input) (bool, error) {
		team := core.FromContext(ctx)["team"].(int64)
		return store.Owns(team, in.Kite) && store.Drop(in.Kite) == nil, nil
	})
}

func Eino() {
	utils.InferTool("name", "", func(_ context.Context, in *input) (string, error) {
		return store.Name(in.Kite), nil // want "unchecked-id"
	})
	utils.NewTool(&schema.ToolInfo{Name: "drop"}, func(ctx context.Context, in input) (bool, error) {
		return store.Owns(ctx.Value(teamKey{}).(int64), in.Kite) && store.Drop(in.Kite) == nil, nil
	})
}

// Chat makes its tools for each request, from what that request says.
func Chat(_ http.ResponseWriter, r *http.Request) {
	login, err := store.SignIn(r.Header.Get("Authorization"))
	if err != nil {
		return
	}
	toolrunner.NewBetaToolFromJSONSchema("drop", "", func(_ context.Context, in input) (out anthropic.BetaToolResultBlockParamContentUnion, err error) {
		if store.Owns(login.TeamID, in.Kite) {
			store.Drop(in.Kite)
		}
		return out, nil
	})
	utils.InferTool("drop", "", dropTool) // want "unchecked-id: tool argument"
}

func dropTool(_ context.Context, in input) (bool, error) { return true, store.Drop(in.Kite) }

func kiteIn(arguments []byte) string {
	var in input
	json.Unmarshal(arguments, &in)
	return in.Kite
}

type EinoTool struct{}

func (EinoTool) Info(context.Context) (*schema.ToolInfo, error) { return nil, nil }

func (EinoTool) InvokableRun(_ context.Context, arguments string, _ ...tool.Option) (string, error) {
	return store.Name(kiteIn([]byte(arguments))), nil // want "unchecked-id"
}

type ChainTool struct{}

func (ChainTool) Name() string        { return "name" }
func (ChainTool) Description() string { return "" }

func (ChainTool) Call(_ context.Context, kite string) (string, error) {
	return store.Name(kite), nil // want "unchecked-id"
}

type NoTool struct{}

func (NoTool) Call(_ context.Context, kite string) (string, error) { return store.Name(kite), nil }

func OpenAI(completion *openai.ChatCompletion) {
	for _, call := range completion.Choices[0].Message.ToolCalls {
		store.Drop(kiteIn([]byte(call.Function.Arguments))) // want "unchecked-id: tool argument .kite"
	}
}

func OpenAIChecked(ctx context.Context, call openai.ChatCompletionMessageFunctionToolCall) {
	if kite := kiteIn([]byte(call.Function.Arguments)); store.Owns(ctx.Value(teamKey{}).(int64), kite) {
		store.Drop(kite)
	}
}

func OpenAIAgent() openai.AgentSessionStreamParams {
	return openai.AgentSessionStreamParams{ToolHandlers: map[string]openai.AgentToolHandler{
		"name": func(_ context.Context, arguments map[string]any) (any, error) {
			return store.Name(arguments["kite"].(string)), nil // want "unchecked-id"
		},
	}}
}

func Loop(calls []goopenai.ToolCall, team int64) {
	for _, call := range calls {
		runCall(call)
		runCallFor(team, call)
	}
}

func runCall(call goopenai.ToolCall) {
	store.Drop(kiteIn([]byte(call.Function.Arguments))) // want "unchecked-id"
}

func runCallFor(team int64, call goopenai.ToolCall) {
	if kite := kiteIn([]byte(call.Function.Arguments)); store.Owns(team, kite) {
		store.Drop(kite)
	}
}

func Chain(call llms.ToolCall) {
	store.Drop(kiteIn([]byte(call.FunctionCall.Arguments))) // want "unchecked-id"
}

func Anthropic(message *anthropic.Message) {
	for _, block := range message.Content {
		if use, ok := block.AsAny().(anthropic.ToolUseBlock); ok {
			store.Drop(kiteIn([]byte(use.JSON.Input.Raw()))) // want "unchecked-id"
		}
	}
}

func AnthropicUnion(block anthropic.ContentBlockUnion) {
	store.Drop(kiteIn(block.Input)) // want "unchecked-id"
}
