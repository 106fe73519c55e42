package std

import (
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/tokens"
)

// formTags are the struct tags that form decoders read.
var formTags = []string{"schema", "form", "query"}

var decoderRows = []models.Row{
	{Owner: "github.com/coreos/go-oidc.IDToken", Names: "Claims", Model: decodes(0, 1, models.JSONTags)},
	{Owner: "github.com/coreos/go-oidc/oidc.IDToken", Names: "Claims", Model: decodes(0, 1, models.JSONTags)},
	{Owner: "encoding/xml", Names: "Unmarshal", Model: decodes(0, 1, []string{"xml"})},
	{Owner: "github.com/gorilla/schema.Decoder", Names: "Decode", Model: decodes(2, 1, formTags)},
	{Owner: "github.com/go-playground/form.Decoder", Names: "Decode", Model: decodes(2, 1, formTags)},
	{Owner: "github.com/go-chi/render", Names: "DecodeJSON", Model: decodes(0, 1, models.JSONTags)},
	{Owner: "github.com/mitchellh/mapstructure", Names: "Decode WeakDecode", Model: decodes(0, 1, []string{"mapstructure"})},
	{Owner: "github.com/go-viper/mapstructure", Names: "Decode WeakDecode", Model: decodes(0, 1, []string{"mapstructure"})},
	{Owner: "io", Names: "ReadAll LimitReader NopCloser TeeReader", Model: models.Returns(0)},
	{Owner: "io/ioutil", Names: "ReadAll NopCloser", Model: models.Returns(0)},
	{Owner: "net/http", Names: "MaxBytesReader", Model: models.Returns(1)},
	{Owner: "bytes", Names: "NewReader", Model: models.Returns(0)},
	{Owner: "strings", Names: "NewReader", Model: models.Returns(0)},
}

var jsonRows = []models.Row{
	{Names: "Unmarshal UnmarshalRead", Model: decodes(0, 1, models.JSONTags)},
	{Names: "Marshal MarshalIndent", Model: encodes},
	{Owner: ".Decoder", Names: "Decode", Model: decodes(0, 1, models.JSONTags)},
	{Names: "NewDecoder NewEncoder", Model: models.Returns(0)},
	{Owner: ".Decoder", Names: "DisallowUnknownFields UseNumber", Model: models.Succeeds},
}

func addDecoders(t models.Table) {
	for _, pkg := range []string{
		"encoding/json", "github.com/goccy/go-json", "github.com/json-iterator/go", "github.com/bytedance/sonic",
		"google.golang.org/protobuf/proto", "google.golang.org/protobuf/encoding/protojson",
	} {
		t.AddRows(pkg, jsonRows)
	}
	for _, pkg := range []string{"google.golang.org/protobuf/proto", "google.golang.org/protobuf/encoding/protojson"} {
		t.Add(pkg+".UnmarshalOptions", "Unmarshal", decodes(1, 2, models.JSONTags))
	}
	t.AddRows("", decoderRows)
	for _, pkg := range []string{"github.com/mitchellh/mapstructure", "github.com/go-viper/mapstructure"} {
		// The decoder stands for the variable that it fills.
		t.Add(pkg, "NewDecoder", func(e *models.Env, c *interp.Call) *flow.Value {
			return models.WithoutError(c, e.FieldOf(c.Arg(0), "Result"))
		})
		t.Add(pkg+".Decoder", "Decode", func(e *models.Env, c *interp.Call) *flow.Value {
			e.Decode(c.Arg(0), e.Input(c.Arg(1)), []string{"mapstructure", "json"})
			return c.Yield()
		})
	}
	t.Add("github.com/go-chi/render", "Bind Decode", func(e *models.Env, c *interp.Call) *flow.Value {
		e.Decode(c.Arg(1), e.CurrentRequest().Body, models.JSONTags)
		return c.Yield()
	})
}

func decodes(source, target int, tags []string) models.Model {
	return func(e *models.Env, c *interp.Call) *flow.Value {
		if decodeOwn(e, c.Arg(target), c.Arg(source), tags) {
			return models.WithoutError(c)
		}
		e.Decode(c.Arg(target), tokens.PayloadOr(e, c.Site, c.Arg(source)), tags)
		return c.Yield()
	}
}
