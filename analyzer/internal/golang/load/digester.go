package load

import (
	"bytes"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/project/cache"
)

// digester hashes each name along with all that it depends on. Declarations can refer to each
// other, so it finds their cycles by Tarjan's algorithm, and gives a cycle one digest.
type digester struct {
	visits map[*entry]*visit
	stack  []*visit
}

type visit struct {
	// depth is the place on the stack, and low the lowest place that can be reached from it.
	depth, low int
	done       bool
	// digest covers the name's own text and the finished names that it uses, and once done, its cycle.
	digest cache.Key
}

// follow adds a use to h, and returns the visit of the name if that can be edited.
func (d *digester) follow(h cache.Hasher, used use) *visit {
	if used.home.release() != "" {
		h.Keys(used.home.closure())
		return nil
	}
	found := used.home.index().byName[used.name]
	if found == nil {
		return nil
	}
	h.Strings(used.home.path(), used.name)
	if v := d.visits[found]; v != nil {
		return v
	}
	return d.visit(used, found)
}

func (d *digester) visit(named use, found *entry) *visit {
	v := &visit{depth: len(d.stack), low: len(d.stack)}
	d.visits[found], d.stack = v, append(d.stack, v)
	h := cache.NewHasher(named.home.path(), named.name)
	for _, decl := range found.decls {
		h.Bytes(decl.Text)
		decl.uses(named.home, func(home *node, name []byte) {
			if next := d.follow(h, use{home, string(name)}); next != nil && next.done {
				h.Keys(next.digest)
			} else if next != nil {
				v.low = min(v.low, next.low)
			}
		})
	}
	if v.digest = h.Key(); v.low == v.depth {
		finish(d.stack[v.depth:])
		d.stack = d.stack[:v.depth]
	}
	return v
}

func finish(cycle []*visit) {
	// The order of visits depends on who asked first, and the digest must not.
	slices.SortFunc(cycle, func(x, y *visit) int { return bytes.Compare(x.digest[:], y.digest[:]) })
	h := cache.NewHasher()
	for _, member := range cycle {
		h.Keys(member.digest)
	}
	digest := h.Key()
	for _, member := range cycle {
		member.digest, member.done = digest, true
	}
}
