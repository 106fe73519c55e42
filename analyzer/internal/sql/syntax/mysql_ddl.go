package syntax

import my "github.com/sqlc-dev/marino/ast"

// definition lowers a schema change, or returns nil for one that is not modelled.
func (m *mysql) definition(statement my.StmtNode) Body {
	switch s := statement.(type) {
	case *my.CreateTableStmt:
		return m.createTable(s)
	case *my.AlterTableStmt:
		return m.alterTable(s)
	case *my.CreateIndexStmt:
		if s.KeyType == my.IndexKeyTypeUnique {
			key := Constraint{Kind: Unique, Name: lower(s.IndexName), Columns: each(s.IndexPartSpecifications, m.keyColumn)}
			return alter(myName(s.Table), addConstraint(key))
		}
	case *my.DropIndexStmt:
		return &Drop{Kind: IndexObject, Names: []Name{{Name: lower(s.IndexName)}}, Table: myName(s.Table)}
	case *my.CreateViewStmt:
		return &CreateView{Name: myName(s.ViewName), Columns: myWords(s.Cols), Select: m.query(s.Select)}
	case *my.DropTableStmt:
		return &Drop{Kind: RelationObject, Names: each(s.Tables, myName)}
	case *my.RenameTableStmt:
		return m.block(each(s.TableToTables, func(t *my.TableToTable) Body { return myRename(t.OldTable, t.NewTable) })...)
	}
	return nil
}

func (m *mysql) block(bodies ...Body) Body {
	if len(bodies) == 1 {
		return bodies[0]
	}
	return &Block{Statements: each(bodies, func(b Body) *Statement { return &Statement{Dialect: MySQL, Text: m.source.text, Body: b} })}
}

func myRename(from, to *my.TableName) Body {
	return &Rename{Kind: RelationObject, From: myName(from), To: myName(to)}
}

func (m *mysql) createTable(s *my.CreateTableStmt) Body {
	table := &CreateTable{
		Name: myName(s.Table), IfNotExists: s.IfNotExists, Temporary: s.TemporaryKeyword != my.TemporaryNone, As: m.query(s.Select),
	}
	if s.ReferTable != nil {
		table.Like = []Name{myName(s.ReferTable)}
	}
	for _, def := range s.Cols {
		column, constraints := m.columnDef(def)
		table.Columns = append(table.Columns, column)
		table.Constraints = append(table.Constraints, constraints...)
	}
	table.Constraints = append(table.Constraints, m.constraints(s.Constraints...)...)
	return table
}

func (m *mysql) alterTable(s *my.AlterTableStmt) Body {
	table := &AlterTable{Name: myName(s.Table)}
	var rename Body
	for _, spec := range s.Specs {
		if spec.Tp == my.AlterTableRenameTable {
			rename = myRename(s.Table, spec.NewTable)
		}
		table.Changes = append(table.Changes, m.changes(spec)...)
	}
	switch {
	case rename == nil:
		return table
	case table.Changes == nil:
		return rename
	}
	return m.block(table, rename)
}

func (m *mysql) changes(spec *my.AlterTableSpec) []Change {
	switch spec.Tp {
	case my.AlterTableAddColumns:
		var changes []Change
		for _, def := range spec.NewColumns {
			changes = append(changes, addColumn(m.columnDef(def))...)
		}
		return append(changes, each(m.constraints(spec.NewConstraints...), addConstraint)...)
	case my.AlterTableModifyColumn, my.AlterTableChangeColumn:
		changes := addColumn(m.columnDef(spec.NewColumns[0]))
		changes[0].Kind, changes[0].Name = ReplaceColumn, changes[0].Column.Name
		if spec.OldColumnName != nil {
			changes[0].Name = myColumn(spec.OldColumnName)
		}
		return changes
	case my.AlterTableAlterColumn:
		change := Change{Kind: SetDefault, Name: myColumn(spec.NewColumns[0].Name)}
		if options := spec.NewColumns[0].Options; len(options) > 0 {
			change.Column.Default = m.expr(options[0].Expr)
		}
		return []Change{change}
	case my.AlterTableDropColumn:
		return []Change{{Kind: DropColumn, Name: myColumn(spec.OldColumnName)}}
	case my.AlterTableRenameColumn:
		return []Change{{Kind: RenameColumn, Name: myColumn(spec.OldColumnName), NewName: myColumn(spec.NewColumnName)}}
	case my.AlterTableAddConstraint:
		return each(m.constraints(spec.Constraint), addConstraint)
	case my.AlterTableDropPrimaryKey:
		return []Change{{Kind: DropConstraint, Name: "primary"}}
	case my.AlterTableDropIndex, my.AlterTableDropForeignKey:
		return []Change{{Kind: DropConstraint, Name: lower(spec.Name)}}
	case my.AlterTableDropCheck:
		return []Change{{Kind: DropConstraint, Name: lower(spec.Constraint.Name)}}
	case my.AlterTableRenameIndex:
		return []Change{{Kind: RenameConstraint, Name: spec.FromKey.L, NewName: spec.ToKey.L}}
	}
	return nil
}

func (m *mysql) columnDef(def *my.ColumnDef) (ColumnDef, []Constraint) {
	column := ColumnDef{Name: myColumn(def.Name), Type: myType(def.Tp)}
	if column.Type == "enum" {
		column.Enum = def.Tp.GetElems()
	}
	var constraints []Constraint
	for _, option := range def.Options {
		constraint := Constraint{Name: lower(option.ConstraintName), Columns: []string{column.Name}}
		switch option.Tp {
		case my.ColumnOptionNotNull:
			column.NotNull = true
		case my.ColumnOptionAutoIncrement:
			column.Auto = true
		case my.ColumnOptionDefaultValue:
			column.Default = m.expr(option.Expr)
		case my.ColumnOptionGenerated:
			column.Generated = m.expr(option.Expr)
		case my.ColumnOptionPrimaryKey:
			constraint.Kind = PrimaryKey
		case my.ColumnOptionUniqKey:
			constraint.Kind = Unique
		case my.ColumnOptionCheck:
			constraint.Kind, constraint.Expr = Check, m.expr(option.Expr)
		case my.ColumnOptionReference:
			constraint = m.foreignKey(constraint, option.Refer)
		}
		if constraint.Kind != "" {
			constraints = append(constraints, constraint)
		}
	}
	return column, constraints
}

// constraints leaves out the indexes that are not unique.
func (m *mysql) constraints(list ...*my.Constraint) []Constraint {
	var constraints []Constraint
	for _, c := range list {
		constraint := Constraint{Name: lower(c.Name), Columns: each(c.Keys, m.keyColumn)}
		switch c.Tp {
		case my.ConstraintPrimaryKey:
			constraint.Kind = PrimaryKey
		case my.ConstraintUniq, my.ConstraintUniqKey, my.ConstraintUniqIndex:
			constraint.Kind = Unique
		case my.ConstraintCheck:
			constraint.Kind, constraint.Expr = Check, m.expr(c.Expr)
		case my.ConstraintForeignKey:
			constraint = m.foreignKey(constraint, c.Refer)
		default:
			continue
		}
		constraints = append(constraints, constraint)
	}
	return constraints
}

func (m *mysql) foreignKey(c Constraint, to *my.ReferenceDef) Constraint {
	c.Kind, c.References, c.RefColumns = ForeignKey, myName(to.Table), each(to.IndexPartSpecifications, m.keyColumn)
	return c
}

func (m *mysql) keyColumn(part *my.IndexPartSpecification) string {
	if part.Column != nil {
		return myColumn(part.Column)
	}
	return indexedColumn(m.expr(part.Expr))
}
