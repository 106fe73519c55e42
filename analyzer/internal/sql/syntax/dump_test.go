package syntax

import (
	"fmt"
	"reflect"
	"strings"
)

// dump prints a tree briefly, leaving out empty fields.
func dump(node any) string {
	switch n := node.(type) {
	case *Column:
		return Name{Name{n.Schema, n.Table}.String(), n.Name}.String()
	case *Literal:
		if n.Kind == String {
			return "'" + n.Value + "'"
		}
		if n.Value == "" {
			return string(n.Kind)
		}
		return n.Value
	case *ParamRef:
		return fmt.Sprint("#", n.Index)
	case *Op:
		return "(" + n.Name + " " + strings.Trim(dump(n.Args), "[]") + ")"
	case *Statement:
		return dump(n.Body)
	case Name:
		return n.String()
	}
	switch v := reflect.ValueOf(node); v.Kind() {
	case reflect.Pointer:
		return v.Type().Elem().Name() + dump(v.Elem().Interface())
	case reflect.Slice:
		var items []string
		for i := range v.Len() {
			items = append(items, dump(v.Index(i).Interface()))
		}
		return "[" + strings.Join(items, " ") + "]"
	case reflect.Struct:
		var fields []string
		for i := range v.NumField() {
			switch field, name := v.Field(i), v.Type().Field(i).Name; {
			case field.IsZero():
			case field.Kind() == reflect.Bool:
				fields = append(fields, name)
			default:
				fields = append(fields, name+":"+dump(field.Interface()))
			}
		}
		return "{" + strings.Join(fields, " ") + "}"
	}
	return fmt.Sprint(node)
}
