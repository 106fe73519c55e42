package syntax

import (
	"strconv"
	"strings"

	pg "github.com/sqlc-dev/oliphant/ast"
)

// definition lowers a schema change, or returns nil for one that is not modelled.
func (p *postgres) definition(n *pg.Node) Body {
	switch s := n.GetNode().(type) {
	case *pg.Node_CreateStmt:
		return p.createTable(s.CreateStmt)
	case *pg.Node_CreateForeignTableStmt:
		return p.createTable(s.CreateForeignTableStmt.BaseStmt)
	case *pg.Node_CompositeTypeStmt:
		composite := p.createTable(&pg.CreateStmt{Relation: s.CompositeTypeStmt.Typevar, TableElts: s.CompositeTypeStmt.Coldeflist})
		composite.Composite = true
		return composite
	case *pg.Node_CreateTableAsStmt:
		return p.createAs(s.CreateTableAsStmt)
	case *pg.Node_AlterTableStmt:
		table := &AlterTable{Name: pgRelation(s.AlterTableStmt.Relation)}
		for _, cmd := range s.AlterTableStmt.Cmds {
			table.Changes = append(table.Changes, p.changes(cmd.GetAlterTableCmd())...)
		}
		return table
	case *pg.Node_IndexStmt:
		if index := s.IndexStmt; index.Unique {
			columns := each(each(index.IndexParams, p.indexed), indexedColumn)
			key := Constraint{Kind: Unique, Name: lower(index.Idxname), Columns: columns, Expr: p.expr(index.WhereClause)}
			return alter(pgRelation(index.Relation), addConstraint(key))
		}
	case *pg.Node_ViewStmt:
		v := s.ViewStmt
		invoker, _ := pgFlag(v.Options, "security_invoker")
		return &CreateView{Name: pgRelation(v.View), Columns: pgWords(v.Aliases), Select: p.query(v.Query.GetSelectStmt()), SecurityInvoker: invoker}
	case *pg.Node_CreateEnumStmt:
		values := each(s.CreateEnumStmt.Vals, func(n *pg.Node) string { return n.GetString_().GetSval() })
		return &CreateEnum{Name: pgName(s.CreateEnumStmt.TypeName), Values: values}
	case *pg.Node_AlterEnumStmt:
		e := s.AlterEnumStmt
		return &CreateEnum{Name: pgName(e.TypeName), Values: []string{e.NewVal}, Extend: true, Replaces: e.OldVal}
	case *pg.Node_DropStmt:
		return pgDrop(s.DropStmt)
	case *pg.Node_RenameStmt:
		return pgRename(s.RenameStmt)
	case *pg.Node_AlterObjectSchemaStmt:
		move := s.AlterObjectSchemaStmt
		if kind := pgKinds[move.ObjectType]; kind != "" {
			return &Rename{Kind: kind, From: pgSubject(move.Relation, move.Object), To: Name{Schema: lower(move.Newschema)}}
		}
	}
	return p.accessControl(n)
}

func (p *postgres) createTable(s *pg.CreateStmt) *CreateTable {
	table := &CreateTable{
		Name: pgRelation(s.Relation), IfNotExists: s.IfNotExists, Temporary: s.Relation.Relpersistence == "t",
		Like: each(s.InhRelations, pgObject), Partition: s.Partbound != nil,
	}
	if s.OfTypename != nil {
		table.Like = append(table.Like, pgName(s.OfTypename.Names))
	}
	for _, element := range s.TableElts {
		switch e := element.Node.(type) {
		case *pg.Node_ColumnDef:
			column, constraints := p.column(e.ColumnDef)
			table.Columns = append(table.Columns, column)
			table.Constraints = append(table.Constraints, constraints...)
		case *pg.Node_Constraint:
			table.Constraints = append(table.Constraints, p.constraint(e.Constraint, nil)...)
		case *pg.Node_TableLikeClause:
			table.Like = append(table.Like, pgRelation(e.TableLikeClause.Relation))
		}
	}
	return table
}

func (p *postgres) createAs(s *pg.CreateTableAsStmt) Body {
	name, columns, query := pgRelation(s.Into.Rel), pgWords(s.Into.ColNames), p.query(s.Query.GetSelectStmt())
	if s.Objtype == pg.ObjectType_OBJECT_MATVIEW {
		return &CreateView{Name: name, Columns: columns, Select: query, Materialized: true}
	}
	return &CreateTable{
		Name: name, IfNotExists: s.IfNotExists, Temporary: s.Into.Rel.Relpersistence == "t", As: query,
		Columns: each(columns, func(name string) ColumnDef { return ColumnDef{Name: name} }),
	}
}

func (p *postgres) column(def *pg.ColumnDef) (ColumnDef, []Constraint) {
	column := ColumnDef{Name: lower(def.Colname), Type: pgType(def.TypeName)}
	if strings.HasSuffix(strings.TrimRight(column.Type, "248"), "serial") {
		column.Auto, column.NotNull = true, true
	}
	var constraints []Constraint
	for _, n := range def.Constraints {
		switch c := n.GetConstraint(); c.Contype {
		case pg.ConstrType_CONSTR_NOTNULL:
			column.NotNull = true
		case pg.ConstrType_CONSTR_DEFAULT:
			column.Default = p.expr(c.RawExpr)
		case pg.ConstrType_CONSTR_GENERATED:
			column.Generated = p.expr(c.RawExpr)
		case pg.ConstrType_CONSTR_IDENTITY:
			column.Auto, column.NotNull = true, true
		default:
			constraints = append(constraints, p.constraint(c, []string{column.Name})...)
		}
	}
	return column, constraints
}

var pgConstraints = map[pg.ConstrType]ConstraintKind{
	pg.ConstrType_CONSTR_PRIMARY: PrimaryKey, pg.ConstrType_CONSTR_UNIQUE: Unique,
	pg.ConstrType_CONSTR_FOREIGN: ForeignKey, pg.ConstrType_CONSTR_CHECK: Check,
}

// constraint returns one constraint, or none for a kind that is not modelled.
func (p *postgres) constraint(c *pg.Constraint, onColumn []string) []Constraint {
	kind := pgConstraints[c.Contype]
	if kind == "" {
		return nil
	}
	if onColumn == nil {
		onColumn = append(pgWords(c.Keys), pgWords(c.FkAttrs)...)
	}
	return []Constraint{{
		Kind: kind, Name: lower(c.Conname), Columns: onColumn, Expr: p.expr(c.RawExpr), Index: lower(c.Indexname),
		References: pgRelation(c.Pktable), RefColumns: pgWords(c.PkAttrs),
	}}
}

// pgSimpleChanges holds the changes that need no more than a name.
var pgSimpleChanges = map[pg.AlterTableType]Change{
	pg.AlterTableType_AT_DropColumn:         {Kind: DropColumn},
	pg.AlterTableType_AT_DropConstraint:     {Kind: DropConstraint},
	pg.AlterTableType_AT_SetNotNull:         {Kind: SetNotNull, On: true},
	pg.AlterTableType_AT_DropNotNull:        {Kind: SetNotNull},
	pg.AlterTableType_AT_AddIdentity:        {Kind: SetAuto, On: true},
	pg.AlterTableType_AT_DropIdentity:       {Kind: SetAuto},
	pg.AlterTableType_AT_EnableRowSecurity:  {Kind: SetRowSecurity, On: true},
	pg.AlterTableType_AT_DisableRowSecurity: {Kind: SetRowSecurity},
	pg.AlterTableType_AT_ForceRowSecurity:   {Kind: SetForceSecurity, On: true},
	pg.AlterTableType_AT_NoForceRowSecurity: {Kind: SetForceSecurity},
}

func (p *postgres) changes(cmd *pg.AlterTableCmd) []Change {
	name := lower(cmd.Name)
	if change, ok := pgSimpleChanges[cmd.Subtype]; ok {
		change.Name = name
		return []Change{change}
	}
	switch cmd.Subtype {
	case pg.AlterTableType_AT_AddColumn:
		return addColumn(p.column(cmd.Def.GetColumnDef()))
	case pg.AlterTableType_AT_AddConstraint:
		return each(p.constraint(cmd.Def.GetConstraint(), nil), addConstraint)
	case pg.AlterTableType_AT_AlterColumnType:
		return []Change{{Kind: SetType, Name: name, Column: ColumnDef{Type: pgType(cmd.Def.GetColumnDef().TypeName)}}}
	case pg.AlterTableType_AT_ColumnDefault:
		return []Change{{Kind: SetDefault, Name: name, Column: ColumnDef{Default: p.expr(cmd.Def)}}}
	case pg.AlterTableType_AT_ChangeOwner:
		return []Change{{Kind: SetOwner, Name: pgRoleSpec(cmd.Newowner)}}
	case pg.AlterTableType_AT_AttachPartition:
		return []Change{{Kind: AttachPartition, Name: lower(cmd.Def.GetPartitionCmd().Name.Relname)}}
	case pg.AlterTableType_AT_SetRelOptions, pg.AlterTableType_AT_ResetRelOptions:
		if on, found := pgFlag(cmd.Def.GetList().GetItems(), "security_invoker"); found {
			return []Change{{Kind: SetSecurityInvoker, On: on && cmd.Subtype == pg.AlterTableType_AT_SetRelOptions}}
		}
	}
	return nil
}

var pgKinds = map[pg.ObjectType]ObjectKind{
	pg.ObjectType_OBJECT_TABLE: RelationObject, pg.ObjectType_OBJECT_FOREIGN_TABLE: RelationObject,
	pg.ObjectType_OBJECT_VIEW: RelationObject, pg.ObjectType_OBJECT_MATVIEW: RelationObject,
	pg.ObjectType_OBJECT_FUNCTION: FunctionObject, pg.ObjectType_OBJECT_PROCEDURE: FunctionObject,
	pg.ObjectType_OBJECT_ROUTINE: FunctionObject, pg.ObjectType_OBJECT_INDEX: IndexObject,
	pg.ObjectType_OBJECT_POLICY: PolicyObject, pg.ObjectType_OBJECT_TYPE: TypeObject,
	pg.ObjectType_OBJECT_ROLE: RoleObject, pg.ObjectType_OBJECT_SCHEMA: SchemaObject,
}

func pgDrop(s *pg.DropStmt) Body {
	drop := &Drop{Kind: pgKinds[s.RemoveType]}
	switch drop.Kind {
	case "":
		return nil
	case PolicyObject:
		parts := pgWords(s.Objects[0].GetList().Items)
		last := len(parts) - 1
		drop.Table, drop.Names = newName(parts[:last]), []Name{{Name: parts[last]}}
	default:
		drop.Names = each(s.Objects, pgObject)
	}
	if drop.Kind == FunctionObject {
		drop.Signatures = each(s.Objects, pgSignature)
	}
	return drop
}

func pgSignature(n *pg.Node) string {
	function := n.GetObjectWithArgs()
	if function.GetArgsUnspecified() {
		return ""
	}
	return signature(each(function.GetObjargs(), func(arg *pg.Node) string { return pgType(arg.GetTypeName()) }))
}

func pgRename(s *pg.RenameStmt) Body {
	subject, from, to := pgSubject(s.Relation, s.Object), lower(s.Subname), lower(s.Newname)
	switch kind := pgKinds[s.RenameType]; {
	case s.RenameType == pg.ObjectType_OBJECT_COLUMN:
		return alter(subject, Change{Kind: RenameColumn, Name: from, NewName: to})
	case s.RenameType == pg.ObjectType_OBJECT_TABCONSTRAINT:
		return alter(subject, Change{Kind: RenameConstraint, Name: from, NewName: to})
	case kind == "":
		return nil
	case from != "":
		return &Rename{Kind: kind, Table: subject, From: Name{Name: from}, To: Name{Name: to}}
	default:
		return &Rename{Kind: kind, From: subject, To: Name{Name: to}}
	}
}

func pgSubject(relation *pg.RangeVar, object *pg.Node) Name {
	if relation != nil {
		return pgRelation(relation)
	}
	return pgObject(object)
}

func pgObject(n *pg.Node) Name {
	switch o := n.GetNode().(type) {
	case *pg.Node_RangeVar:
		return pgRelation(o.RangeVar)
	case *pg.Node_List:
		return pgName(o.List.Items)
	case *pg.Node_ObjectWithArgs:
		return pgName(o.ObjectWithArgs.Objname)
	case *pg.Node_TypeName:
		return pgName(o.TypeName.Names)
	case *pg.Node_RoleSpec:
		return Name{Name: pgRole(n)}
	}
	return Name{Name: lower(n.GetString_().GetSval())}
}

func pgOption(options []*pg.Node, name string) *pg.DefElem {
	for _, n := range options {
		if option := n.GetDefElem(); option.GetDefname() == name {
			return option
		}
	}
	return nil
}

// pgFlag reads a boolean option, which may be written bare, or as a word, string or number.
func pgFlag(options []*pg.Node, name string) (on, found bool) {
	option := pgOption(options, name)
	if option == nil {
		return false, false
	}
	var word string
	switch v := option.Arg.GetNode().(type) {
	case nil:
		return true, true
	case *pg.Node_Boolean:
		return v.Boolean.GetBoolval(), true
	case *pg.Node_Integer:
		word = strconv.Itoa(int(v.Integer.GetIval()))
	default:
		word = pgObject(option.Arg).Name
	}
	return truthy[word], true
}

var truthy = wordSet("true t on yes y 1")
