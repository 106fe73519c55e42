package models

import (
	"go/token"
	"reflect"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
)

// maxDecodeDepth bounds how far into nested structs the fields are told apart.
const maxDecodeDepth = 3

// A decoder is described by the struct tags that it reads.
var (
	jsonTags = []string{"json"}
	formTags = []string{"schema", "form", "query"}
)

func addDecoders(t table) {
	for _, pkg := range []string{
		"encoding/json", "github.com/goccy/go-json", "github.com/json-iterator/go", "github.com/bytedance/sonic",
		"google.golang.org/protobuf/proto", "google.golang.org/protobuf/encoding/protojson",
	} {
		t.add(pkg, "Unmarshal UnmarshalRead", decodes(0, 1, jsonTags))
		t.add(pkg, "Marshal MarshalIndent", encodes)
		t.add(pkg+".Decoder", "Decode", decodes(0, 1, jsonTags))
		t.add(pkg, "NewDecoder NewEncoder", returns(0))
		t.add(pkg+".Decoder", "DisallowUnknownFields UseNumber", succeeds)
	}
	for _, pkg := range []string{"google.golang.org/protobuf/proto", "google.golang.org/protobuf/encoding/protojson"} {
		t.add(pkg+".UnmarshalOptions", "Unmarshal", decodes(1, 2, jsonTags))
	}
	t.add("encoding/xml", "Unmarshal", decodes(0, 1, []string{"xml"}))
	t.add("github.com/gorilla/schema.Decoder", "Decode", decodes(2, 1, formTags))
	t.add("github.com/go-playground/form.Decoder", "Decode", decodes(2, 1, formTags))
	t.add("github.com/go-chi/render", "DecodeJSON", decodes(0, 1, jsonTags))
	t.add("github.com/go-chi/render", "Bind Decode", func(e *Env, c *interp.Call) *flow.Value {
		e.decode(c.Arg(1), e.currentRequest().body, jsonTags)
		return c.Yield()
	})
	for _, pkg := range []string{"github.com/mitchellh/mapstructure", "github.com/go-viper/mapstructure"} {
		t.add(pkg, "Decode WeakDecode", decodes(0, 1, []string{"mapstructure"}))
	}
	t.add("io", "ReadAll LimitReader NopCloser TeeReader", returns(0))
	t.add("net/http", "MaxBytesReader", returns(1))
	t.add("bytes", "NewReader", returns(0))
	t.add("strings", "NewReader", returns(0))
}

func decodes(source, target int, tags []string) model {
	return func(e *Env, c *interp.Call) *flow.Value {
		if e.decodeOwn(c.Arg(target), c.Arg(source), tags) {
			return withoutError(c)
		}
		e.decode(c.Arg(target), e.payloadOr(c.Site, c.Arg(source)), tags)
		return c.Yield()
	}
}

// decode fills what a pointer in an interface addresses from a source.
func (e *Env) decode(target, source *flow.Value, tags []string) {
	source = e.Snapshot(source)
	for source.Kind == flow.Converted && len(source.Args) == 1 {
		source = e.Snapshot(source.Args[0])
	}
	if source.IsConstant() || source.Kind == flow.Object || source.Kind == flow.Choice || source.Kind == flow.Record && source.Name != "" && len(source.Args) < 3 {
		source = flow.New(flow.Converted, "decode", source)
	}
	for _, alt := range e.Alternatives(target) {
		e.Update(alt.Unboxed(), func(old *flow.Value) *flow.Value {
			if alt.Kind != flow.Boxed {
				return source
			}
			return decoded(alt.Type.Base(), old, source, tags, 0)
		})
	}
}

// decoded returns old with every field that a decoder can set taken from the source.
func decoded(t *program.Type, old, source *flow.Value, tags []string, depth int) *flow.Value {
	if t.IsList() && hasHiddenField(t.Elem.Base(), tags, depth+1) {
		element := decoded(t.Elem.Base(), flow.Zero, flow.Part(source, flow.AnyElement), tags, depth+1)
		return flow.With(source, flow.AnyElement, element)
	}
	if t.Kind != ir.Struct || len(t.Fields()) == 0 || depth > 0 && !hasHiddenField(t, tags, depth) {
		return source
	}
	if old.Kind != flow.Record && old.Kind != flow.Choice && old.Kind != flow.Symbol {
		old = flow.Zero
	}
	for _, f := range t.Fields() {
		switch name, ok := wireName(f, tags); {
		case !ok:
		case f.Embedded && name == f.Name && depth < maxDecodeDepth:
			old = flow.With(old, f.Name, decoded(f.Type.Base(), flow.Part(old, f.Name), source, tags, 0))
		default:
			if source.Source != flow.FromCaller && source.Kind != flow.Record {
				name = f.Name
			}
			old = flow.With(old, f.Name, decoded(f.Type.Base(), flow.Part(old, f.Name), flow.Part(source, name), tags, depth+1))
		}
	}
	return old
}

// wireName returns the name under which a caller sets a field, and whether a caller can.
func wireName(f program.Field, tags []string) (string, bool) {
	hidden := false
	for _, key := range tags {
		tag := reflect.StructTag(f.Tag).Get(key)
		if name, _, _ := strings.Cut(tag, ","); tag == "-" {
			hidden = true
		} else if name != "" {
			return name, true
		}
	}
	return f.Name, !hidden && (token.IsExported(f.Name) || f.Embedded && f.Type.Kind == ir.Struct)
}

// hasHiddenField reports whether a struct has an exported field that a decoder leaves alone.
func hasHiddenField(t *program.Type, tags []string, depth int) bool {
	return depth <= maxDecodeDepth && slices.ContainsFunc(t.Fields(), func(f program.Field) bool {
		_, ok := wireName(f, tags)
		return !ok && token.IsExported(f.Name) || ok && hasHiddenField(f.Type.Base(), tags, depth+1)
	})
}
