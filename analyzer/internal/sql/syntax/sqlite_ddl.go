package syntax

import lite "github.com/sqlc-dev/meyer/ast"

// definition lowers a schema change, or returns nil for one that is not modelled.
func (l *sqlite) definition(statement lite.Stmt) Body {
	switch s := statement.(type) {
	case *lite.CreateTableStmt:
		table := &CreateTable{Name: liteName(s.Name), IfNotExists: s.IfNotExists, Temporary: s.Temp, As: l.query(s.Select)}
		for _, def := range s.Columns {
			column, constraints := l.column(def)
			table.Columns = append(table.Columns, column)
			table.Constraints = append(table.Constraints, constraints...)
		}
		table.Constraints = append(table.Constraints, each(s.Constraints, l.constraint)...)
		return table
	case *lite.CreateVirtualTableStmt:
		return liteVirtualTable(s)
	case *lite.CreateIndexStmt:
		if s.Unique {
			name := liteName(s.Name)
			key := Constraint{Kind: Unique, Name: name.Name, Columns: each(s.Columns, l.keyColumn), Expr: l.expr(s.Where)}
			return alter(Name{name.Schema, liteWord(s.Table)}, addConstraint(key))
		}
	case *lite.CreateViewStmt:
		return &CreateView{Name: liteName(s.Name), Columns: liteColumns(s.Columns), Select: l.query(s.Select)}
	case *lite.AlterTableStmt:
		return l.alterTable(s)
	case *lite.DropTableStmt:
		return &Drop{Kind: RelationObject, Names: []Name{liteName(s.Name)}}
	case *lite.DropViewStmt:
		return &Drop{Kind: RelationObject, Names: []Name{liteName(s.Name)}}
	case *lite.DropIndexStmt:
		return &Drop{Kind: IndexObject, Names: []Name{liteName(s.Name)}}
	}
	return nil
}

// liteVirtualTable takes each argument that is not an option (key=value) for a column, as FTS and R-Tree do.
func liteVirtualTable(s *lite.CreateVirtualTableStmt) Body {
	table := &CreateTable{Name: liteName(s.Name), IfNotExists: s.IfNotExists}
	for _, arg := range s.Args {
		if tokens := Head(arg, SQLite, 2); TokenAt(tokens, 0).Kind == WordToken && !TokenAt(tokens, 1).Is("=") {
			table.Columns = append(table.Columns, ColumnDef{Name: lower(tokens[0].Text)})
		}
	}
	return table
}

func (l *sqlite) alterTable(s *lite.AlterTableStmt) Body {
	table, column := liteName(s.Table), liteWord(s.Column)
	switch s.Action {
	case lite.AlterRenameTable:
		return &Rename{Kind: RelationObject, From: table, To: Name{Name: liteWord(s.NewName)}}
	case lite.AlterRenameColumn:
		return alter(table, Change{Kind: RenameColumn, Name: column, NewName: liteWord(s.NewName)})
	case lite.AlterAddColumn:
		return alter(table, addColumn(l.column(s.ColumnDef))...)
	case lite.AlterDropColumn:
		return alter(table, Change{Kind: DropColumn, Name: column})
	case lite.AlterDropConstraint:
		return alter(table, Change{Kind: DropConstraint, Name: liteWord(s.ConstraintName)})
	case lite.AlterAddConstraintCheck:
		return alter(table, addConstraint(Constraint{Kind: Check, Name: liteWord(s.ConstraintName), Expr: l.expr(s.Expr)}))
	}
	return alter(table, Change{Kind: SetNotNull, Name: column, On: s.Action == lite.AlterSetNotNull})
}

func (l *sqlite) column(def *lite.ColumnDef) (ColumnDef, []Constraint) {
	column := ColumnDef{Name: liteWord(def.Name), Type: liteType(def.Type)}
	var constraints []Constraint
	for _, c := range def.Constraints {
		constraint := Constraint{Name: liteWord(c.Name), Columns: []string{column.Name}}
		switch c.Kind {
		case lite.ColumnNotNull:
			column.NotNull = true
		case lite.ColumnDefault:
			column.Default = l.expr(c.Expr)
			if word, ok := c.Expr.(*lite.Ident); ok && indexedColumn(column.Default) != "" {
				column.Default = newString(word.Name) // DEFAULT "text" names no column
			}
		case lite.ColumnGenerated:
			column.Generated = l.expr(c.Expr)
		case lite.ColumnPrimaryKey:
			constraint.Kind, column.Auto = PrimaryKey, column.Type == "integer"
		case lite.ColumnUnique:
			constraint.Kind = Unique
		case lite.ColumnCheck:
			constraint.Kind, constraint.Expr = Check, l.expr(c.Expr)
		case lite.ColumnReferences:
			constraint = liteForeignKey(constraint, c.References)
		}
		if constraint.Kind != "" {
			constraints = append(constraints, constraint)
		}
	}
	return column, constraints
}

func (l *sqlite) constraint(c *lite.TableConstraint) Constraint {
	constraint := Constraint{Kind: Unique, Name: liteWord(c.Name), Columns: each(c.Columns, l.keyColumn)}
	switch c.Kind {
	case lite.TablePrimaryKey:
		constraint.Kind = PrimaryKey
	case lite.TableCheck:
		constraint.Kind, constraint.Expr = Check, l.expr(c.Expr)
	case lite.TableForeignKey:
		constraint.Columns = liteColumns(c.FKColumns)
		return liteForeignKey(constraint, c.References)
	}
	return constraint
}

func (l *sqlite) keyColumn(t *lite.OrderingTerm) string {
	e := l.term(t)
	if quoted, ok := e.(*Literal); ok { // SQLite lets a key name its column in single quotes
		return lower(quoted.Value)
	}
	return indexedColumn(e)
}

func liteForeignKey(c Constraint, to *lite.ForeignKeyClause) Constraint {
	c.Kind, c.References, c.RefColumns = ForeignKey, Name{Name: liteWord(to.Table)}, liteColumns(to.Columns)
	return c
}

func liteColumns(columns []*lite.IndexedColumn) []string {
	return each(columns, func(c *lite.IndexedColumn) string { return liteWord(c.Name) })
}
