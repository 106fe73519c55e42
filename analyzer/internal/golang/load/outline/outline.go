// Package outline cuts a Go file into declarations without parsing it.
//
// An importer needs only the types of the few names that it uses. Outlines let the loader parse and
// check those declarations alone, where a compiler would take every line of every dependency.
package outline

import (
	"bytes"
	"go/token"
	"strconv"
)

// File is the outline of a source file.
type File struct {
	Imports []Import
	Decls   []Decl
}

// Import is one import. Name is empty unless the file gives one.
type Import struct{ Name, Path string }

// Decl is a top-level declaration, or a parenthesised group of them.
type Decl struct {
	Kind token.Token
	// Names holds every name whose meaning the declaration adds to, and may hold a few others.
	// That of a method is its receiver's type.
	Names []string
	// Text is the source less its comments, function bodies and the elements of composite literals.
	Text []byte
}

// OnlyLiterals reports whether each name in the declaration is being given a value.
func (d Decl) OnlyLiterals() bool {
	l := lexer{src: d.Text}
	l.next()
	for l.next() {
		isName := l.kind == word && l.src[l.start] > '9'
		if isName && (!l.next() || l.kind != '=') {
			return false
		}
	}
	return true
}

var (
	byteOrderMark = []byte("\uFEFF")
	declKinds     = map[string]token.Token{
		"import": token.IMPORT, "const": token.CONST, "type": token.TYPE, "var": token.VAR, "func": token.FUNC,
	}
)

// Of outlines a file. The result does not refer to src.
func Of(src []byte) *File {
	c := cutter{lexer: lexer{src: bytes.TrimPrefix(src, byteOrderMark)}}
	file := new(File)
	for c.next() && !c.startsDecl(';') {
	}
	for c.start < len(c.src) {
		decl := c.cut()
		switch decl.Kind {
		case token.IMPORT:
			file.Imports = append(file.Imports, imports(decl.Text)...)
			continue
		case token.FUNC:
			decl.Names = funcNames(decl.Text)
		default:
			decl.Names = specNames(decl)
		}
		file.Decls = append(file.Decls, decl)
	}
	return file
}

type cutter struct {
	lexer
	scratch []byte
}

// startsDecl reports whether the current token, which is in no bracket, begins a declaration.
func (c *cutter) startsDecl(previous byte) bool {
	if c.kind != word {
		return false
	}
	kind, ok := declKinds[string(c.text())]
	if kind != token.FUNC {
		return ok
	}
	return previous == ';' || c.gap == '\n' && bytes.IndexByte([]byte{word, literal, ')', ']', '}'}, previous) >= 0
}

// cut copies the declaration at the current keyword, and stops at the next.
func (c *cutter) cut() Decl {
	kind := declKinds[string(c.text())]
	text := append(c.scratch[:0], c.text()...)
	var (
		depth       int
		typeFollows bool
		// The length of a [...]T is the number of its elements, so those have to stay.
		counted bool
	)
	for previous := c.kind; c.next() && (depth > 0 || !c.startsDecl(previous)); previous = c.kind {
		if c.gap != 0 {
			text = append(text, c.gap)
		}
		switch c.kind {
		case '{':
			if !typeFollows && !counted {
				text = append(text, '{')
				c.skipBraces()
				break
			}
			counted = counted && typeFollows
			depth++
		case '(', '[':
			depth++
		case ')', ']', '}':
			counted = counted || bytes.HasSuffix(text, []byte("[..."))
			depth = max(depth-1, 0)
		}
		typeFollows = c.is("struct") || c.is("interface")
		text = append(text, c.text()...)
	}
	c.scratch = text
	return Decl{Kind: kind, Text: bytes.Clone(text)}
}

func imports(text []byte) (list []Import) {
	l := lexer{src: text}
	l.next()
	var name string
	for l.next() {
		switch l.kind {
		case word, '.':
			name = string(l.text())
		case literal:
			if path, err := strconv.Unquote(string(l.text())); err == nil {
				list = append(list, Import{Name: name, Path: path})
			}
			name = ""
		}
	}
	return list
}

func funcNames(text []byte) []string {
	l := lexer{src: text}
	l.next()
	l.next()
	name := l.text()
	if l.kind == '(' {
		for l.next() && l.kind != ')' && l.kind != '[' {
			if l.kind == word {
				name = l.text()
			}
		}
	}
	return []string{string(name)}
}

func specNames(decl Decl) (names []string) {
	l := lexer{src: decl.Text}
	l.next()
	depth, specDepth := 0, 0
	for previous, first := byte(';'), true; l.next(); previous, first = l.kind, false {
		switch l.kind {
		case '(', '[', '{':
			if depth++; first {
				specDepth = 1
			}
		case ')', ']', '}':
			depth--
		case word:
			// An alias adds to its target, which gains any method that is declared on the alias.
			aliased := previous == '=' && decl.Kind == token.TYPE
			startsSpec := l.gap == '\n' || previous == ';' || previous == ',' || previous == '('
			if depth == specDepth && (startsSpec || aliased) && token.IsIdentifier(string(l.text())) {
				names = append(names, string(l.text()))
			}
		}
	}
	return names
}

// References calls visit for each name in src. The qualifier of x.Name is x, and that of a name
// that stands alone is empty. Fields, parameters and keywords are visited like any other name.
func References(src []byte, visit func(qualifier, name []byte)) {
	l := lexer{src: src}
	var alone []byte
	dots := 0
	for l.next() {
		switch {
		case l.kind == '.':
			dots++
			continue
		case l.kind != word:
			alone = nil
		case dots != 1:
			alone = l.text()
			visit(nil, alone)
		case alone != nil:
			visit(alone, l.text())
			alone = nil
		}
		dots = 0
	}
}
