package flow

import (
	"cmp"
	"slices"
)

// maxElements bounds how much of a list is kept apart.
const maxElements = 2048

// sized is the Model of a slice that was made with a length that is not constant.
type sized struct{ length *Value }

func (sized) IsModel() {}

// NewList returns a list of the elements.
func NewList(elements ...*Value) *Value { return New(List, "", elements...) }

// MakeList returns a list of zero values.
func MakeList(length *Value) *Value {
	n := length.Int
	if n > maxElements/2 {
		return Something("")
	}
	if !length.IsConstant() {
		n = max(n, 1)
	}
	list := NewList(slices.Repeat([]*Value{Zero}, int(max(n, 0)))...)
	if !length.IsConstant() {
		list.Model = sized{length}
	}
	return list
}

// Fillable marks a new list whose elements may be set later, so that the values around it are searched for those.
func Fillable(list *Value) *Value {
	list.Has |= FromHeap
	return list
}

// Appended returns one list followed by another.
func (s *State) Appended(a, b *Value) *Value {
	a, b = s.Current(a), s.Current(b)
	const maxCopied = 32
	plain := func(v *Value) bool { return v.Kind == ZeroKind || v.Kind == List && v.Model == nil }
	if plain(a) && plain(b) && len(a.Args) < maxCopied {
		return NewList(slices.Concat(a.Args, b.Args)...)
	}
	return New(Append, "", a, b)
}

// Elements returns every element that a list can have, in order, and whether it has exactly those.
// An element that only some paths have is a Choice that does not exist on the others.
func (s *State) Elements(list *Value) (elements []*Value, exact bool) {
	if list = s.Current(list); list.Kind == List {
		return list.Args, list.Model == nil
	}
	f := flattener{State: s, exact: true}
	elements = f.flatten(list)
	return elements, f.exact
}

type flattener struct {
	*State
	exact bool
	done  map[*Value][]*Value
	// data remembers isData of choices, which are made of those of the level below.
	data map[*Value]bool
}

func (f *flattener) flatten(list *Value) []*Value {
	switch list = f.Resolve(list); list.Kind {
	case ZeroKind:
		return nil
	case List:
		f.exact = f.exact && list.Model == nil
		return list.Args
	case Append, Choice:
		if _, ok := f.done[list]; !ok {
			elements := f.fold(f.combine(list))
			if f.done == nil {
				f.done = map[*Value][]*Value{}
			}
			f.done[list] = elements
		}
		return f.done[list]
	case Record:
		f.exact = false
		if rest := f.flatten(list.Args[0]); len(rest) > 1 {
			return append(slices.Clone(rest), list.Args[1])
		}
		return []*Value{list.Args[1]}
	}
	f.exact = false
	return []*Value{f.Part(list, AnyElement)}
}

func (f *flattener) combine(list *Value) []*Value {
	if list.Kind == Choice {
		return f.align(list)
	}
	return slices.Concat(f.flatten(list.Args[0]), f.flatten(list.Args[1]))
}

// fold lets one element stand for several, so that loops which fill one list from another do not
// multiply its length. Fragments of text are kept apart for longer than data is.
func (f *flattener) fold(elements []*Value) []*Value {
	const maxFragments = 48
	limit := maxElements
	// The wiring's lists, such as a table of routes with some that are optional, are not a request's data.
	if !f.exact && f.Started != nil {
		limit = maxFragments
		if slices.ContainsFunc(elements, f.isData) && !f.areWrittenOut(elements) {
			limit = 1
		}
	}
	if len(elements) <= limit {
		return elements
	}
	f.exact = false
	return append(elements[:limit-1:limit-1], f.Either(slices.Clone(elements[limit-1:])...))
}

// areWrittenOut reports whether a few records, of which one is always there, were listed one by one, as the
// options of a query are. A list that a loop fills from rows or a request may be empty.
func (f *flattener) areWrittenOut(elements []*Value) bool {
	const maxOptions = 12
	return len(elements) <= maxOptions && slices.ContainsFunc(elements, func(v *Value) bool { return v.Kind != Choice || !slices.Contains(v.Args, nil) }) &&
		!slices.ContainsFunc(elements, func(v *Value) bool { return !isRecord(someForm(v)) })
}

// someForm returns one of the values that v can be.
func someForm(v *Value) *Value {
	for v.Kind == Choice {
		v = v.firstArm()
	}
	return v
}

func (v *Value) firstArm() *Value {
	return v.Args[slices.IndexFunc(v.Args, func(alt *Value) bool { return alt != nil })]
}

// isData reports whether a value comes from a request or a row, and is not text that mentions one.
func (f *flattener) isData(v *Value) bool {
	if v.Kind == Choice && v.Has&(FromRow|FromCaller|FromHeap) != 0 {
		if f.data == nil {
			f.data = map[*Value]bool{}
		}
		data, known := f.data[v]
		if !known {
			data = f.isData(v.firstArm())
			f.data[v] = data
		}
		return data
	}
	return v.Has&(FromRow|FromCaller|FromHeap) != 0 && v.Kind != Concat && v.Kind != Closure && v.size == 0 || v.Kind == Record && v.Has&FromRow != 0
}

// align merges the lists that a choice can be, position by position.
func (f *flattener) align(choice *Value) []*Value {
	lists := make([][]*Value, len(choice.Args))
	shortest, longest := maxElements, 0
	for arm := range f.Live(choice.Join).All {
		if choice.Args[arm] != nil {
			lists[arm] = f.flatten(choice.Args[arm])
		}
		shortest, longest = min(shortest, len(lists[arm])), max(longest, len(lists[arm]))
	}
	f.exact = f.exact && shortest == longest
	elements := make([]*Value, longest)
	for i := range elements {
		values := make([]*Value, len(lists))
		for arm, list := range lists {
			if i < len(list) {
				values[arm] = list[i]
			}
		}
		if i < shortest {
			elements[i] = choice.Join.Choose(values...)
		} else {
			elements[i] = choice.Join.choice(values)
		}
	}
	return elements
}

func (s *State) element(list *Value, name string) *Value {
	elements, _ := s.Elements(list)
	if i, ok := IndexOf(name); ok && i < len(elements) {
		return s.Resolve(elements[i])
	}
	if _, ok := IndexOf(name); ok && list.Kind == Converted {
		// The pieces of split text differ, so a test of one says nothing of the others.
		return s.Part(list, name)
	}
	if len(elements) == 0 {
		return Zero
	}
	return s.Either(slices.Clone(elements)...)
}

// Len returns the length of a list.
func (s *State) Len(list *Value) *Value {
	list = s.Current(list)
	if made, ok := list.Model.(sized); ok {
		return made.length
	}
	elements, exact := s.Elements(list)
	// A copy of the caller's list has one element that stands for all, and is as long as that list.
	if exact && (len(elements) != 1 || !elements[0].StandsForMany()) {
		return Int(int64(len(elements)))
	}
	length := New(Length, "", list, s.Filled(list))
	length.Int = int64(len(elements))
	return length
}

// Filled returns the condition that a list, map or string is not empty.
func (s *State) Filled(v *Value) *Value {
	filled := s.Map(v, func(v *Value) *Value {
		if made, ok := v.Model.(sized); ok {
			return made.length
		}
		switch v.Kind {
		case List:
			return Bool(len(v.Args) > 0)
		case Append:
			last := s.Filled(v.Args[1])
			if last.NonZero {
				return True
			}
			first := s.Filled(v.Args[0])
			if first.NonZero || last == Zero {
				return first
			}
			if first == Zero {
				return last
			}
			return Unknown()
		}
		return v
	})
	if filled == nil {
		return Unknown()
	}
	return filled
}

// Entry is a key of a map and its value.
type Entry struct{ Key, Value *Value }

// keyName returns the name under which a map keeps a constant key. All other keys share one name.
func keyName(key *Value) string {
	switch key.Kind {
	case String:
		return key.Name
	case Number, ZeroKind:
		return "=" + Position(key.Int)
	}
	return AnyElement
}

// Put sets a key of a map.
func (s *State) Put(m, key, v *Value) {
	key = s.Known(s.Resolve(key).Unboxed())
	s.Update(m, func(content *Value) *Value { return New(Record, keyName(key), content, v, key) })
}

// Entries returns every entry that a map can have, oldest first.
func (s *State) Entries(m *Value) []Entry {
	content := s.Current(m)
	var entries []Entry
	seen := map[*Value]bool{}
	named := map[string]bool{}
	var visit func(int, *Value) bool
	visit = func(_ int, v *Value) bool {
		for ; !seen[v] && !v.IsConstant(); v = v.Args[0] {
			switch seen[v] = true; {
			case v.Kind == Choice:
				return s.Arms(v, visit)
			case v.Kind != Record:
				entries = append(entries, Entry{s.Part(v, anyKey), s.Part(v, AnyElement)})
				return true
			case len(v.Args) < 3:
			case v.Name == AnyElement:
				entries = append(entries, Entry{s.guarded(v.Args[2]), s.guarded(v.Args[1])})
			case !named[v.Name]:
				named[v.Name] = true
				entries = append(entries, Entry{v.Args[2], s.Resolve(s.Part(content, v.Name))})
			}
		}
		return true
	}
	visit(0, content)
	slices.Reverse(entries)
	return s.foldEntries(entries)
}

// foldEntries lets one entry stand for all whose keys are data.
func (s *State) foldEntries(entries []Entry) []Entry {
	var keys, values []*Value
	entries = slices.DeleteFunc(entries, func(e Entry) bool {
		if e.Key.Has&FromUnknown == 0 {
			return false
		}
		keys, values = append(keys, e.Key), append(values, e.Value)
		return true
	})
	if len(keys) == 0 {
		return entries
	}
	n := min(len(keys), maxArms)
	if len(keys) > n {
		keys[n-1], values[n-1] = s.Either(slices.Clone(keys[n-1:])...), s.Either(slices.Clone(values[n-1:])...)
	}
	either := s.Fork(n)
	return append(entries, Entry{either.Choose(keys[:n]...), either.Choose(values[:n]...)})
}

// guarded returns v as a value that exists only on the arms that are being visited.
func (s *State) guarded(v *Value) *Value {
	const maxGuards = 4
	for _, j := range slices.Backward(s.forced[max(0, len(s.forced)-maxGuards):]) {
		var values []*Value
		for arm := range j.all.All {
			if values = append(values, nil); j.forced == 1<<arm {
				values[arm] = v
			}
		}
		v = j.choice(values)
	}
	return v
}

// Get looks a key up in a map, and returns its value and the condition that it is there.
func (s *State) Get(m, key *Value) (value, found *Value) {
	content := s.Current(m)
	key = s.Known(s.Resolve(key).Unboxed())
	if content.Kind == ZeroKind {
		return Zero, Zero
	}
	if key.IsConstant() {
		if value = s.Resolve(s.Part(content, keyName(key))); value != absent {
			return value, s.present(value)
		}
	} else if content.Kind != Record && content.Kind != Choice {
		value, found = s.Part(content, AnyElement), s.Contains(s.Part(content, anyKey), key)
		if content.Has&FromPrincipal != 0 {
			// A role that is not zero shows that the principal has the key.
			value = s.Select(found, value, Zero)
		}
		return value, found
	}
	var keys, values []*Value
	for _, e := range s.Entries(m) {
		if e.Key == key {
			return e.Value, True
		}
		if !key.IsConstant() || !e.Key.IsConstant() {
			keys, values = append(keys, e.Key), append(values, e.Value)
		}
	}
	if len(keys) == 0 {
		return Zero, Zero
	}
	if isRoleAmong(key, keys) && !slices.ContainsFunc(values, func(v *Value) bool { return !v.IsConstant() }) {
		picked := s.pickAmong(key, keys, values)
		return picked.Args[0], picked.Args[1]
	}
	all := content.Recall(anyKey, True)
	if all == nil {
		all = s.Remember(content, anyKey, True, NewList(keys...))
	}
	found = s.condition(Member, all, key)
	return s.Select(found, s.Either(values...), Zero), found
}

// isRoleAmong reports whether a part of the principal or of a row is looked for among a few words.
func isRoleAmong(x *Value, words []*Value) bool {
	const maxRoles = 6
	return x.Name != AnyElement && x.Has&FromCaller == 0 && x.Has&(FromPrincipal|FromRow) != 0 && len(words) > 1 && len(words) <= maxRoles &&
		!slices.ContainsFunc(words, func(word *Value) bool { return word.Kind != String && word.Kind != Number })
}

// pickAmong compares x with each key in turn, and returns that key's value and whether there was one.
// So a set of roles that has an operator's in it makes no operator of the rest.
func (s *State) pickAmong(x *Value, keys, values []*Value) *Value {
	if len(keys) == 0 {
		return New(Tuple, "", Zero, Zero)
	}
	equal := s.Equal(x, keys[0])
	picked := s.If(equal, func() *Value { return New(Tuple, "", values[0], True) }, func() *Value { return s.pickAmong(x, keys[1:], values[1:]) })
	for _, member := range picked.Args {
		if member.Kind == Choice && member.Join.selector == nil {
			member.Join.selector = equal
		}
	}
	return picked
}

func (s *State) present(value *Value) *Value {
	found := s.Map(value, func(v *Value) *Value {
		if v.Parent() != nil && !v.NonZero {
			return IsSet(v)
		}
		return Bool(v != absent)
	})
	if found == nil {
		return Unknown()
	}
	return found
}

// Exists returns the condition that an optional element of a list is there. It looks at no more
// than so many choices.
func (s *State) Exists(element *Value, choices int) *Value { return s.exists(element, &choices) }

// IsClause reports whether an element of a list may add to a statement: it is a function, a record or has constant text.
func IsClause(element *Value) bool {
	v := someForm(element)
	return v.Kind == Closure || isRecord(v) || v.size > 0 && (v.Kind == String || v.Kind == Concat || v.Kind == Converted)
}

func isRecord(v *Value) bool { return v.Kind == Record || v.Kind == Boxed && !v.Type.IsScalar() }

func (s *State) exists(element *Value, fuel *int) *Value {
	if element == nil {
		return Zero
	}
	if element = s.Resolve(element); element.Kind != Choice || *fuel <= 0 {
		return True
	}
	*fuel--
	values := make([]*Value, len(element.Args))
	for arm := range s.Live(element.Join).All {
		values[arm] = s.exists(element.Args[arm], fuel)
	}
	return cmp.Or(element.Join.Choose(values...), True)
}
