// Package schema is the input from which ent generated the folder above.
package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/edge"
	"entgo.io/ent/schema/field"
)

type Shelf struct{ ent.Schema }

func (Shelf) Fields() []ent.Field {
	return []ent.Field{field.Int("org").StorageKey("org_id")}
}

func (Shelf) Edges() []ent.Edge { return []ent.Edge{edge.To("boxes", Box.Type)} }

type Box struct{ ent.Schema }

func (Box) Edges() []ent.Edge {
	return []ent.Edge{edge.From("shelf", Shelf.Type).Ref("boxes").Unique()}
}
