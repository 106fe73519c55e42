// Package caches models cache libraries, and the maps and lists that requests share.
package caches

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
)

// Cache libraries are many and much alike, so they are known by their paths and their methods' names.
var (
	cacheLibrary    = naming.New(`^sync\.Map\.|/.*(cache|lru|ristretto|otter|theine|sturdyc|xsync|haxmap|concurrent-map|singleflight|redis|valkey).*\.\w+$`)
	cacheType       = naming.New(`(Cache|LRU|Map|MapOf|Client)$`)
	remoteCache     = naming.New(`redis|valkey|memcache`)
	lastingCache    = naming.New(`^sync\.|xsync|haxmap|concurrent-map|ristretto|golang-lru(/simplelru|/arc)?\.|groupcache/lru|redis|valkey`)
	cacheReads      = naming.New(`^(H?Get|H?MGet|GetDel|JSONGet|LRange|LoadAndDelete|GetAndDelete|HasGet|HGetAll|SMembers|SIsMember|Peek|Load|GetIfPresent|GetEx|GetWithExpiration|Has|Contains|Exists)$`)
	cacheFills      = naming.New(`^(H?Set|SetXX|Swap|Replace|[LR]Push|SAdd|Add|Put|Store|SetDefault|SetE[Xx]|SetNX|SetWith\w+|LoadOrStore|ContainsOrAdd|PeekOrAdd)$`)
	cacheLoadsAlone = naming.New(`^(Do|Fetch|GetOrFetch|GetOrSet|GetOrLoad|GetOrCompute|LoadOrCompute|Get)$`)
)

// Call is the model of every cache library. It returns nil for a call of anything else.
func Call(e *models.Env, c *interp.Call) *flow.Value {
	if c.Recv != nil && c.Recv.Base().Decl != nil || !cacheLibrary.MatchString(c.Name) {
		return nil
	}
	if c.Recv == nil && strings.HasPrefix(c.Method, "New") && makesCache(c) {
		// As an object, it shows whether it was made for one request, and so does what it embeds.
		cache := e.NewObject("", flow.Zero)
		e.Write(cache, e.Part(cache, "(cache)"))
		if loader := loaderIn(e, flow.NewList(e.Inputs(c)...)); loader != nil {
			e.Write(flow.Address(cache, "(loader)"), loader)
		}
		return c.Yield(cache)
	}
	args := c.Args[min(1, len(c.Args)):]
	if len(args) > 0 && models.IsContext(c.ArgType(1)) {
		args = args[1:]
	}
	if len(args) == 2 && c.ArgType(1).IsBytes() && c.ArgType(2).IsBytes() && cacheReads.MatchString(c.Method) {
		// The first is a buffer for the result.
		args = args[1:]
	}
	if e.Request == nil || c.Recv == nil || len(args) == 0 {
		return nil
	}
	cache, shared := sharedCache(e, c.Arg(0))
	if remoteCache.MatchString(c.Name) {
		cache, shared = trace.Cache{ID: "remote", Remote: true}, true
	}
	key, rest := args[0], args[1:]
	if c.Variadic() && len(rest) == 0 {
		key = e.Read(flow.Address(key, flow.Position(0)))
	}
	if cache.Remote && (c.Method == "HGet" || c.Method == "HSet") && len(rest) > 0 {
		key = flow.NewList(key, rest[0])
	}
	if cacheLoadsAlone.MatchString(c.Method) {
		if loader := loaderOf(e, c); loader != nil {
			return loadThrough(e, c, loader, cache, key, shared)
		}
	}
	switch {
	case cacheReads.MatchString(c.Method):
		lookUp := *c
		if shared {
			// An entry is as good as its key, whatever else the request has put in the cache or looked for there.
			lookUp = c.On(flow.Unknown())
		}
		result := e.Opaque(&lookUp)
		hit := result
		if result.Kind == flow.Tuple {
			hit = result.Args[0]
		}
		if e.Authorizer.Recalled(c, hit); shared {
			e.Record(&trace.CacheRead{Moment: e.Now(c.Site), Cache: cache, Key: key, Hit: hit, Passed: e.Flag()})
		}
		return result
	case shared && cacheFills.MatchString(c.Method) && len(rest) > 0:
		if c.Method == "HSet" {
			key, rest = hashField(e, args[0], rest[0])
		}
		recordFill(e, c.Site, cache, key, rest[0], expires(e, c))
	}
	return nil
}

func makesCache(c *interp.Call) bool {
	results := c.Result.Members()
	return len(results) > 0 && cacheType.MatchString(results[0].Base().Name) && !remoteCache.MatchString(c.Name)
}

// hashField splits the arguments of Redis's HSET into the whole key and the value.
func hashField(e *models.Env, key, pairs *flow.Value) (*flow.Value, []*flow.Value) {
	if elements := e.AllElements(pairs); len(elements) == 2 {
		return flow.NewList(key, elements[0]), elements[1:]
	}
	return key, []*flow.Value{pairs}
}

// expires reports whether a library drops the entry that a call stores.
func expires(e *models.Env, c *interp.Call) bool {
	for i, arg := range c.Args {
		if c.ArgType(i).Name == "time.Duration" && arg != flow.Zero {
			return !arg.IsConstant() || arg.Int > 0
		}
	}
	return !lastingCache.MatchString(c.Name)
}

// sharedCache identifies the cache at an address, and reports whether other requests reach it too.
func sharedCache(e *models.Env, address *flow.Value) (cache trace.Cache, shared bool) {
	v := e.Resolve(address).Unboxed()
	for ; v.Kind == flow.Pointer || v.Parent() != nil; v = e.Resolve(v.Args[0]) {
		if v.Name == flow.AnyElement {
			// It is one of several, such as one for each tenant.
			return cache, false
		}
		cache.ID += v.Name + " "
	}
	cache.ID += fmt.Sprintf("%p", v)
	// Where the wiring is not known, the server is a named unknown.
	return cache, v.Predates(e.Request.Start) || v.Kind == flow.Symbol && v.Name != "" && v.Has == flow.FromUnknown
}

// sharedMap identifies the map that an instruction works on. It goes by the variable that holds the
// map where it can, since the first request may be the one that makes it.
func sharedMap(e *models.Env, at interp.Site) (trace.Cache, bool) {
	m := at.Operand(0)
	if m.Has&(flow.FromCaller|flow.FromPrincipal|flow.FromRow) != 0 {
		return trace.Cache{}, false
	}
	if load := e.Definition(at.Frame.Func, at.Instr.Args[0]); load != nil && load.Op == ir.Load {
		if cache, shared := sharedCache(e, interp.Site{Frame: at.Frame, Instr: load}.Operand(0)); shared {
			return cache, true
		}
	}
	return sharedCache(e, m)
}

// LookedUp records a look-up in a map. A shared map that the wiring left empty may have been filled by
// earlier requests.
func LookedUp(e *models.Env, at interp.Site, result *flow.Value) *flow.Value {
	key, value := at.Operand(1), result
	if at.Instr.CommaOk {
		value = result.Args[0]
	}
	cache, shared := sharedMap(e, at)
	if element, found := pickedByKey(e, at.Operand(0), key); element != nil {
		if result, value = element, element; at.Instr.CommaOk {
			result = flow.New(flow.Tuple, "", element, found)
		}
	}
	isKeyring := shared && e.Authorizer.IsKeyring(at.Frame.Type(at.Instr.Type).Members()[0], key)
	if isKeyring || shared && value == flow.Zero && len(e.Entries(at.Operand(0))) == 0 {
		found := flow.Unknown()
		value = flow.New(flow.Derived, "cached", key)
		if session := e.Authorizer.SessionUnder(key); session != nil {
			value = session
		}
		if result = value; at.Instr.CommaOk {
			result = flow.New(flow.Tuple, "", value, found)
		}
	} else if at.Instr.CommaOk {
		e.Authorizer.Tested(at, key, result)
	}
	if shared {
		e.Record(&trace.CacheRead{Moment: e.Now(at), Cache: cache, Key: key, Hit: value, Passed: e.Flag()})
	}
	return result
}

// recordFill records a store in a cache that the request has looked in before.
func recordFill(e *models.Env, at interp.Site, cache trace.Cache, key, value *flow.Value, expires bool) {
	first := slices.IndexFunc(e.Events, func(event trace.Event) bool {
		read, ok := event.(*trace.CacheRead)
		return ok && read.ID == cache.ID
	})
	if first < 0 {
		return
	}
	fill := &trace.CacheFill{Moment: e.Now(at), Key: key, Value: value, Expires: expires}
	var between []*trace.Statement
	// updater is the call that has made both the last look-up and this store, with no statement between them.
	var updater *interp.Frame
	for _, event := range slices.Backward(e.Events[first:]) {
		switch event := event.(type) {
		case *trace.Statement:
			if !event.OnlyPrepared && e.Truth(e.Load(&event.Ran)) != flow.No {
				between = append(between, event)
			}
		case *trace.CacheRead:
			switch {
			case event.ID != cache.ID || !sameShape(e, event.Key, key):
			case len(between) == 0:
				updater = cmp.Or(updater, commonFrame(event.Site, at))
			case !inEarlierCall(event.Site, updater):
				fill.Read = event
			}
		}
		if fill.Read != nil {
			slices.Reverse(between)
			fill.Loaders = between
			e.Record(fill)
			e.Authorizer.Cached(fill.Read.Passed, between[0].Execution)
			dropHits(e, fill)
			return
		}
	}
}

// dropHits ends the paths on which the call that fills a cache returns a hit. A hit is what some miss has
// returned, and all that is known of its row is known only there.
func dropHits(e *models.Env, fill *trace.CacheFill) {
	frame := commonFrame(fill.Read.Site, fill.Site)
	if frame == nil || frame.From.Frame == nil || len(frame.Func.Results) == 0 || e.IsHandler(frame.Func) {
		return
	}
	fill.Through = frame
	frame.DropExits(func() bool {
		return e.Truth(fill.Read.Passed) == flow.Yes &&
			!slices.ContainsFunc(fill.Loaders, func(s *trace.Statement) bool { return e.Truth(e.Load(&s.Ran)) != flow.No })
	})
}

// commonFrame returns the innermost call that two sites lie in, or nil.
func commonFrame(a, b interp.Site) *interp.Frame {
	for outer := range a.Stack {
		if b.IsWithin(outer.Frame) {
			return outer.Frame
		}
	}
	return nil
}

// inEarlierCall reports whether a look-up was made by another call of a function that updates an entry by
// itself, as a counter or a queue does. Such a look-up saves none of the statements that follow it.
func inEarlierCall(lookUp interp.Site, updater *interp.Frame) bool {
	for site := range lookUp.Stack {
		if updater != nil && site.Frame.Func == updater.Func {
			return site.Frame != updater
		}
	}
	return false
}

// sameShape reports whether two keys have the same constant text, which tells apart the uses of one store.
// An ID that is zero on some path is no such text.
func sameShape(e *models.Env, a, b *flow.Value) bool {
	shape := func(key *flow.Value) string {
		return strings.ReplaceAll(e.PatternOf(e.Resolve(key).Unboxed()), "0", "")
	}
	return a == b || shape(a) == shape(b)
}

// Stored is told of each store in a map.
func Stored(e *models.Env, at interp.Site) {
	if cache, shared := sharedMap(e, at); shared {
		recordFill(e, at, cache, at.Operand(1), at.Operand(2), false)
	}
}
