// Package digest stands for each part of a program by a key, which stays the same while only other
// parts change, and while lines only move.
package digest

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/cache"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/parallel"
)

// Digester makes the keys of one program. The program must not be watched while it does.
type Digester struct {
	program *program.Program
	// comments returns what comments say about a line.
	comments func(file string, line int) string
	decls    cache.Graph[*program.Decl]
	types    map[*program.Type]cache.Key
	// bodies is by the functions' indexes, and zero until known.
	bodies []cache.Key
	// declared lists the functions that have code in each declared function of each folder.
	declared   func() map[string][]*program.Func
	everything func() cache.Key
	scratch    ir.Code
}

// New returns a digester. A function's key covers what comments returns for each of its lines.
func New(p *program.Program, comments func(file string, line int) string) *Digester {
	d := &Digester{program: p, comments: comments, types: map[*program.Type]cache.Key{}, bodies: make([]cache.Key, len(p.Funcs))}
	d.decls.Describe = func(decl *program.Decl, h cache.Hasher, follow func(*program.Decl)) {
		h.Strings(decl.Name, fmt.Sprint(decl.TypeParams, decl.Package.Files[decl.File]))
		h.Bytes(spell(nil, decl.Package.Type(decl.Underlying), nil, follow))
	}
	d.declared, d.everything = sync.OnceValue(d.indexDeclared), sync.OnceValue(d.digestEverything)
	return d
}

// Of returns the key of the answer to a question about the program itself.
func (d *Digester) Of(read program.Read) cache.Key {
	p := d.program
	fn := p.Func(read.Name)
	if read.Kind == program.Body && fn != nil {
		return d.body(fn)
	}
	h := cache.NewHasher()
	switch decl := p.Decl(read.Name); {
	case read.Kind == program.Signature && fn != nil:
		return d.withTypes(fn, d.outline(&d.scratch, fn, fn.WithoutBody()))
	case read.Kind == program.Declaration && decl != nil:
		h.Keys(d.decls.Key(decl))
	case read.Kind == program.Method && decl != nil:
		h.Strings(fmt.Sprint(decl.Method(read.Detail)))
	case read.Kind == program.Methods && decl != nil:
		h.Strings(fmt.Sprint(decl.Methods))
	case read.Kind == program.Implementers:
		for _, decl := range p.Implementers(program.InterfaceOf(read)) {
			h.Strings(decl.Name)
			h.Keys(d.decls.Key(decl))
		}
	case read.Kind == program.Constants:
		h.Strings(p.ConstantsFor(read.Name)...)
	case read.Kind == program.Structs:
		for _, t := range p.StructsWith(strings.Split(read.Name, " ")) {
			h.Keys(d.typeKey(t))
		}
	case read.Kind == program.Lines:
		d.addLines(h, read.Name)
	case read.Kind == program.Everything:
		return d.everything()
	}
	return h.Key()
}

// Surroundings stands for what may bear on any function: the libraries that each package imports.
func (d *Digester) Surroundings() cache.Key {
	own := map[string]bool{}
	for _, pkg := range d.program.Packages {
		own[pkg.Path] = true
	}
	var imports []string
	for _, pkg := range d.program.Packages {
		for _, path := range pkg.Imports {
			if host, _, _ := strings.Cut(path, "/"); !own[path] && strings.Contains(host, ".") || path == "testing" {
				imports = append(imports, pkg.Path+" "+path)
			}
		}
	}
	slices.Sort(imports)
	return cache.NewHasher(append(imports, d.program.Prefix)...).Key()
}

func (d *Digester) digestEverything() cache.Key {
	h := cache.NewHasher()
	for _, pkg := range d.program.Packages {
		h.Bytes(ir.Encode(pkg.Package))
	}
	return h.Key()
}

func (d *Digester) body(fn *program.Func) cache.Key {
	if d.bodies[fn.Index] == (cache.Key{}) {
		d.bodies[fn.Index] = d.withTypes(fn, d.outline(&d.scratch, fn, fn.Func))
	}
	return d.bodies[fn.Index]
}

// Prepare works out on all cores the keys of the named functions' bodies.
func (d *Digester) Prepare(names []string) {
	const batch = 256
	var funcs []*program.Func
	for _, name := range names {
		if fn := d.program.Func(name); fn != nil {
			funcs = append(funcs, fn)
		}
	}
	outlines := make([]outline, len(funcs))
	parallel.Times((len(funcs)+batch-1)/batch, func(n int) {
		var scratch ir.Code
		for i := n * batch; i < min((n+1)*batch, len(funcs)); i++ {
			outlines[i] = d.outline(&scratch, funcs[i], funcs[i].Func)
		}
	})
	for i, fn := range funcs {
		d.bodies[fn.Index] = d.withTypes(fn, outlines[i])
	}
}

// outline is some code's key, apart from what its types are.
type outline struct {
	key   cache.Key
	types []ir.TypeID
}

// outline covers the order of the code's lines, but not their numbers.
func (d *Digester) outline(code *ir.Code, fn *program.Func, part *ir.Func) outline {
	pkg := fn.Package
	code.Set(part)
	code.Data = fmt.Appendf(code.Data, "%q%q", pkg.Path, pkg.Name)
	for i, at := range code.Lines {
		file := pkg.Files[at.File]
		if i == 0 || code.Lines[i-1].File != at.File {
			code.Data = fmt.Appendf(code.Data, "%d%q%t", i, file.Path, file.Generated)
		}
		if text := d.comments(file.Path, int(at.Line)); text != "" && part == fn.Func {
			code.Data = fmt.Appendf(code.Data, "%d%q", i, text)
		}
	}
	return outline{sha256.Sum256(code.Data), slices.Clone(code.Types)}
}

func (d *Digester) withTypes(fn *program.Func, o outline) cache.Key {
	data := append(d.scratch.Data[:0], o.key[:]...)
	for _, id := range o.types {
		key := d.typeKey(fn.Package.Type(id))
		data = append(data, key[:]...)
	}
	d.scratch.Data = data
	return sha256.Sum256(data)
}

func (d *Digester) typeKey(t *program.Type) cache.Key {
	key, known := d.types[t]
	if !known {
		var decls []*program.Decl
		text := spell(make([]byte, 0, 256), t, nil, func(decl *program.Decl) { decls = append(decls, decl) })
		for _, decl := range decls {
			key := d.decls.Key(decl)
			text = append(text, key[:]...)
		}
		key = sha256.Sum256(text)
		d.types[t] = key
	}
	return key
}

// spell describes a type down to the first-party declarations in it, which it reports. outer are the types around it.
func spell(text []byte, t *program.Type, outer []*program.Type, report func(*program.Decl)) []byte {
	text = append(append(text, '(', byte(t.Kind)), t.Name...)
	if at := slices.Index(outer, t); at >= 0 || t.Kind == ir.Invalid {
		return append(strconv.AppendInt(append(text, '^'), int64(at), 10), ')')
	}
	outer = append(outer, t)
	text = strconv.AppendInt(append(text, ' '), t.Len, 10)
	for _, inner := range [...][]*program.Type{{t.Elem}, t.Args, t.Params, t.Results} {
		for _, part := range inner {
			text = spell(text, part, outer, report)
		}
		text = append(text, ';')
	}
	for _, m := range t.Methods {
		text = strconv.AppendUint(append(append(append(text, ' '), m.Name...), ' '), uint64(m.Shape), 10)
	}
	if t.Decl != nil {
		report(t.Decl)
		return append(text, ')')
	}
	for _, f := range t.Fields() {
		text = strconv.AppendBool(strconv.AppendQuote(append(append(text, ' '), f.Name...), f.Tag), f.Embedded)
		text = spell(text, f.Type, outer, report)
	}
	return append(text, ')')
}
