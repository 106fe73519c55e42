package std

import (
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
)

// addAtomics models the variables in which a handler or a setting is swapped while requests are served.
func addAtomics(t models.Table) {
	t.Add("sync/atomic", "LoadInt32 LoadInt64 LoadUint32 LoadUint64", loadsNumber)
	t.Add("sync/atomic", "StoreInt32 StoreInt64 StoreUint32 StoreUint64", storesNumber)
	for _, number := range []string{"Int32", "Int64", "Uint32", "Uint64"} {
		t.Add("sync/atomic."+number, "Load", loadsNumber)
		t.Add("sync/atomic."+number, "Store", storesNumber)
	}
	for _, owner := range []string{"sync/atomic.Value", "sync/atomic.Pointer"} {
		t.Add(owner, "Store", func(e *models.Env, c *interp.Call) *flow.Value {
			e.Write(c.Arg(0), c.Arg(1))
			e.Installed()
			return flow.Zero
		})
		t.Add(owner, "Load", func(e *models.Env, c *interp.Call) *flow.Value {
			if stored := e.Read(c.Arg(0)); stored.Kind != flow.ZeroKind {
				return stored
			}
			// Another goroutine may have set it.
			return flow.Unknown()
		})
	}
}

// loadsNumber gives an ID as it is. A counter or a state may have been changed by another goroutine.
func loadsNumber(e *models.Env, c *interp.Call) *flow.Value {
	if stored := e.Read(c.Arg(0)); stored.Kind == flow.Symbol || stored.Has&(flow.FromCaller|flow.FromPrincipal|flow.FromRow) != 0 {
		return stored
	}
	return flow.Unknown()
}

func storesNumber(e *models.Env, c *interp.Call) *flow.Value {
	e.Write(c.Arg(0), c.Arg(1))
	return flow.Zero
}
