// Package jobs reuses the result of a job for as long as all that it depended on is unchanged.
//
// A job depends on its context, which is all the work that has led to it, and on its own reads. The work
// in a context is always done again, so one key stands for it. A job's reads are kept, and asked again.
package jobs

import (
	"io/fs"
	"slices"
	"strconv"

	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/cache"
)

// Round answers the questions whose answers can change within one run.
type Round struct {
	// Key stands for all that any job may depend on without reading it.
	Key cache.Key
	// Traits stands for what is known of a function apart from its code.
	Traits func(fn *program.Func, body bool) uint64
	// Answer answers a question of the models'.
	Answer func(program.Read) bool
	// Table stands for the schema's table of that name.
	Table func(name string) cache.Key
	// Query does so for a named query.
	Query func(name string) cache.Key
}

// Tracker follows the work of one round. R is what a job yields, which must be plain data.
type Tracker[R any] struct {
	store *Store[R]
	round Round
	// context stands for the work on the way to the present job, and kept for what any work has left behind.
	context, kept cache.Key
	// current has, for each of the store's dependencies that has been looked at, whether its key still holds.
	current map[int32]bool
	tables  map[string]cache.Key
	pool    *Pool[R]
	// jobs counts the calls of Run.
	jobs int64
}

// Track starts a round.
func (s *Store[R]) Track(round Round) *Tracker[R] {
	return &Tracker[R]{store: s, round: round, context: round.Key, current: map[int32]bool{}, tables: map[string]cache.Key{}}
}

// Share runs work that all later jobs depend on.
func (t *Tracker[R]) Share(name string, work func()) {
	t.absorb(name, t.watch(&program.Reads{Signatures: true}, work))
}

// Within runs work that only the jobs inside it depend on.
func (t *Tracker[R]) Within(name string, work func()) {
	t.catchUp()
	outer, p := t.context, t.store.program
	t.absorb(name, &program.Reads{})
	watching := p.Watch(&program.Reads{})
	work()
	t.catchUp()
	p.Watch(watching)
	t.context = outer
}

// Source says where a job's result has come from.
type Source uint8

// The sources. Work that has LeftState was run, and has to be for later jobs to find what it leaves.
const (
	Stored Source = iota
	Helped
	Run
	LeftState
)

// Run returns a job's result, which may be a stored one that is accepted. Work that returns nil is added to the context.
func (t *Tracker[R]) Run(name string, accepts func(*R) bool, job func() *R) (*R, Source) {
	key, p := t.keyOf(name), t.store.program
	defer p.Watch(p.Watch(nil))
	if t.jobs++; t.pool != nil {
		t.pool.passed.Store(t.jobs)
	}
	offered, _ := t.pool.claim(key, nil)
	for _, known := range slices.Backward(t.store.jobs[key]) {
		if accepts(known.result) && t.isCurrent(known.reads) {
			known.used = true
			t.store.Reused++
			return known.result, Stored
		}
	}
	if offered != nil {
		if result := t.accept(key, offered); result != nil {
			t.store.Helped++
			return result, Helped
		}
	}
	result, reads, alone := t.perform(name, job)
	if result != nil {
		t.store.Ran++
	}
	if !alone {
		return result, LeftState
	}
	t.store.add(key, result, reads, t.dependency)
	return result, Run
}

func (t *Tracker[R]) keyOf(name string) cache.Key {
	t.catchUp()
	h := cache.NewHasher(name)
	h.Keys(t.context, t.kept)
	return h.Key()
}

// perform runs a job. If that has left nothing for later ones, it returns its reads too.
func (t *Tracker[R]) perform(name string, job func() *R) (result *R, list []program.Read, alone bool) {
	reads := t.watch(&program.Reads{}, func() { result = job() })
	if result != nil && !reads.KeptAll && len(reads.Kept) == 0 {
		defer reads.Release()
		return result, reads.List, true
	}
	outer := t.context
	if t.absorb(name, reads); result != nil {
		t.context = outer
	}
	return result, nil, false
}

func (t *Tracker[R]) watch(reads *program.Reads, work func()) *program.Reads {
	p := t.store.program
	defer p.Watch(p.Watch(reads))
	work()
	return reads
}

// catchUp adds to the context what has been read so far.
func (t *Tracker[R]) catchUp() {
	if p := t.store.program; p.Watching() != nil {
		t.absorb("", p.Watch(&program.Reads{}))
	}
}

func (t *Tracker[R]) absorb(name string, reads *program.Reads) {
	p := t.store.program
	defer p.Watch(p.Watch(nil))
	defer reads.Release()
	if t.store.forgets {
		return
	}
	if name != "" || len(reads.List) > 0 {
		t.context = t.extend(t.context, name, reads.List)
	}
	if len(reads.Kept) > 0 {
		t.kept = t.extend(t.kept, "", reads.Kept)
	}
	if reads.KeptAll {
		t.kept = t.extend(t.kept, t.context.String(), nil)
	}
}

func (t *Tracker[R]) extend(key cache.Key, name string, reads []program.Read) cache.Key {
	h := cache.NewHasher(name)
	h.Keys(key)
	for _, read := range reads {
		d := t.dependency(read)
		h.Strings(strconv.Itoa(int(read.Kind)), read.Name, read.Detail, strconv.FormatUint(d.Traits, 16))
		h.Keys(d.Key)
	}
	return h.Key()
}

// dependency is a read with its answer.
type dependency struct {
	program.Read
	Key    cache.Key
	Traits uint64
}

func (t *Tracker[R]) dependency(read program.Read) dependency {
	return dependency{read, t.answer(read), t.traits(read)}
}

func (t *Tracker[R]) traits(read program.Read) uint64 {
	if read.Kind == program.Body || read.Kind == program.Signature {
		if fn := t.store.program.Func(read.Name); fn != nil {
			return t.round.Traits(fn, read.Kind == program.Body)
		}
	}
	return 0
}

func (t *Tracker[R]) answer(read program.Read) cache.Key {
	if read.Kind == program.Modelled {
		return cache.NewHasher(strconv.FormatBool(t.round.Answer(read))).Key()
	}
	if read.Kind == program.Store {
		fn := t.store.program.Func(read.Name)
		return cache.NewHasher(strconv.FormatBool(fn != nil && t.store.program.MayStore(fn, read.Detail))).Key()
	}
	if read.Kind == program.Query {
		return t.round.Query(read.Name)
	}
	if read.Kind != program.Table {
		return t.store.answer(read)
	}
	key, known := t.tables[read.Name]
	if !known {
		key = t.round.Table(read.Name)
		t.tables[read.Name] = key
	}
	return key
}

func (t *Tracker[R]) isCurrent(reads []int32) bool {
	for _, i := range reads {
		d := &t.store.dependencies[i]
		current, known := t.current[i]
		if !known {
			current = t.answer(d.Read) == d.Key
			t.current[i] = current
		}
		if !current || t.traits(d.Read) != d.Traits {
			return false
		}
	}
	return true
}

// Files returns the project's files, each use of which is a read.
func (s *Store[R]) Files() fs.FS { return watchedFiles{s.files, s.program, s.answer} }

type watchedFiles struct {
	files   fs.FS
	program *program.Program
	answer  func(program.Read) cache.Key
}

func (w watchedFiles) Open(name string) (fs.File, error) {
	read := program.Read{Kind: program.File, Name: name}
	w.program.Record(read)
	// If the file is saved in between, the result is filed under its old content, which it will not have again.
	w.answer(read)
	return w.files.Open(name)
}

func fileKey(files fs.FS, name string) cache.Key {
	content, err := fs.ReadFile(files, name)
	h := cache.NewHasher(strconv.FormatBool(err == nil))
	h.Bytes(content)
	entries, _ := fs.ReadDir(files, name) // most are no folder
	for _, entry := range entries {
		h.Strings(entry.Name())
	}
	return h.Key()
}
