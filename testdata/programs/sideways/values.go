package sideways

import (
	"container/heap"
	"container/list"
	"container/ring"
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"sync"
)

func SecondSlice(w http.ResponseWriter, r *http.Request) {
	all := make([]string, 4)
	rest := all[1:]
	rest[0] = label(r.PathValue("id")) // want "unchecked-id.*error"
	fmt.Fprint(w, all)
}

func FirstSlice(w http.ResponseWriter, r *http.Request) {
	var all [4]string
	some := all[:2]
	all[0] = label(r.PathValue("id")) // want "unchecked-id.*error"
	fmt.Fprint(w, some)
}

func OtherPart(w http.ResponseWriter, r *http.Request) {
	all := make([]string, 4)
	head, rest := all[:1], all[1:]
	rest[0] = label(r.PathValue("id"))
	fmt.Fprint(w, head)
}

func UnknownLength(w http.ResponseWriter, r *http.Request) {
	all := make([]string, len(r.Form))
	copy(all[1:], []string{label(r.PathValue("id"))}) // want "unchecked-id.*error"
	fmt.Fprint(w, all)
}

func AppendsInPlace(w http.ResponseWriter, r *http.Request) {
	all := make([]string, 4)
	_ = append(all[:0], label(r.PathValue("id"))) // want "unchecked-id.*error"
	fmt.Fprint(w, all)
}

func Copied(w http.ResponseWriter, r *http.Request) {
	all := make([]string, 4)
	other := append([]string(nil), all...)
	other[0] = label(r.PathValue("id"))
	fmt.Fprint(w, all)
}

type view struct{ Label, Note string }

func SetByName(w http.ResponseWriter, r *http.Request) {
	var out view
	reflect.ValueOf(&out).Elem().FieldByName("Label").SetString(label(r.PathValue("id"))) // want "unchecked-id.*error"
	fmt.Fprint(w, out.Label)
}

func assign(to, from any) {
	target, source := reflect.ValueOf(to).Elem(), reflect.ValueOf(from)
	for i := range target.NumField() {
		target.Field(i).Set(source.Field(i))
	}
}

func SetInLoop(w http.ResponseWriter, r *http.Request) {
	var out view
	assign(&out, view{Label: label(r.PathValue("id"))}) // want "unchecked-id.*error"
	fmt.Fprint(w, out)
}

func SetInMap(w http.ResponseWriter, r *http.Request) {
	out := map[string]string{}
	reflect.ValueOf(out).SetMapIndex(reflect.ValueOf("label"), reflect.ValueOf(label(r.PathValue("id")))) // want "unchecked-id.*error"
	fmt.Fprint(w, out)
}

func SetElsewhere(w http.ResponseWriter, r *http.Request) {
	var out, other view
	assign(&other, view{Label: label(r.PathValue("id"))})
	fmt.Fprint(w, out)
}

func ReadByReflection(w http.ResponseWriter, r *http.Request) {
	fmt.Fprint(w, reflect.ValueOf(view{Label: label(r.PathValue("id"))}).Field(0).Interface()) // want "unchecked-id.*error"
}

func Listed(w http.ResponseWriter, r *http.Request) {
	all := list.New()
	all.PushBack(label(r.PathValue("id"))) // want "unchecked-id.*error"
	for e := all.Front(); e != nil; e = e.Next() {
		fmt.Fprint(w, e.Value)
	}
}

func ListedKeys(_ http.ResponseWriter, r *http.Request) {
	var all list.List
	all.PushFront(r.PathValue("id"))
	remove(all.Remove(all.Back()).(string)) // want "unchecked-id.*error"
}

func ListedOwnKeys(_ http.ResponseWriter, r *http.Request) {
	var all list.List
	for _, id := range r.Form["id"] {
		if owns(r, id) {
			all.PushBack(id)
		}
	}
	for e := all.Front(); e != nil; e = e.Next() {
		remove(e.Value.(string))
	}
}

func OtherList(w http.ResponseWriter, r *http.Request) {
	all, other := list.New(), list.New()
	all.PushBack(label(r.PathValue("id")))
	other.PushBack("none")
	fmt.Fprint(w, other.Front().Value)
}

func InRing(w http.ResponseWriter, r *http.Request) {
	all := ring.New(2)
	all.Next().Value = label(r.PathValue("id")) // want "unchecked-id.*error"
	all.Do(func(v any) { fmt.Fprint(w, v) })
}

func InSyncMap(w http.ResponseWriter, r *http.Request) {
	var all sync.Map
	all.Store("label", label(r.PathValue("id"))) // want "unchecked-id.*error"
	all.Range(func(_, v any) bool {
		fmt.Fprint(w, v)
		return true
	})
}

type labels []string

func (l labels) Len() int           { return len(l) }
func (l labels) Less(i, j int) bool { return l[i] < l[j] }
func (l labels) Swap(i, j int)      { l[i], l[j] = l[j], l[i] }
func (l *labels) Push(v any)        { *l = append(*l, v.(string)) }
func (l *labels) Pop() any {
	last := (*l)[len(*l)-1]
	*l = (*l)[:len(*l)-1]
	return last
}

func InHeap(w http.ResponseWriter, r *http.Request) {
	all := &labels{"none"}
	heap.Push(all, label(r.PathValue("id"))) // want "unchecked-id.*error"
	fmt.Fprint(w, heap.Pop(all))
}

type lazyJSON struct{ id string }

func (l lazyJSON) MarshalJSON() ([]byte, error) {
	return json.Marshal(label(l.id))
}

func Encoded(w http.ResponseWriter, r *http.Request) {
	body, _ := json.Marshal(lazyJSON{r.PathValue("id")}) // want "unchecked-id.*error"
	w.Write(body)
}

func Nested(w http.ResponseWriter, r *http.Request) {
	type reply struct{ Crates []*lazyJSON }
	json.NewEncoder(w).Encode(map[string]any{"data": reply{[]*lazyJSON{{r.PathValue("id")}}}}) // want "unchecked-id.*error"
}

func EncodedOwn(w http.ResponseWriter, r *http.Request) {
	if id := r.PathValue("id"); owns(r, id) {
		json.NewEncoder(w).Encode(lazyJSON{id})
	}
}

type lazyText string

func (l lazyText) String() string {
	return label(string(l))
}

func Printed(w http.ResponseWriter, r *http.Request) {
	fmt.Fprint(w, lazyText(r.PathValue("id"))) // want "unchecked-id.*error"
}

func Formatted(w http.ResponseWriter, r *http.Request) {
	w.Write([]byte(fmt.Sprintf("crate %v", lazyText(r.PathValue("id"))))) // want "unchecked-id.*error"
}

func NotPrinted(w http.ResponseWriter, r *http.Request) {
	json.NewEncoder(w).Encode(lazyText(r.PathValue("id")))
}
