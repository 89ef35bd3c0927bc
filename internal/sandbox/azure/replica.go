package azure

import (
	"net/http"
	"time"

	"github.com/tenon-iac/tenon/internal/catalog/azure"
	"github.com/tenon-iac/tenon/internal/sandbox/sim"
)

// This file is the fault "stale": what Azure answers while a write spreads.

// earlier is a resource as it was before a write. Body is nil before its first.
type earlier struct {
	Body  doc       `json:"body,omitempty"`
	Until time.Time `json:"until"`
}

// earlierOf is nil for a write that every reader sees at once.
func (r *request) earlierOf(w *write) *earlier {
	if r.Faults.Stale == 0 || w.kind.name != azure.RoleAssignment && w.kind.name != azure.RoleDefinition {
		return nil
	}
	return &earlier{Body: w.old, Until: r.Now}
}

// missedWrite is what the answering replica has of a resource, or nil if it is up to date.
func (r *request) missedWrite(id resourceID, k *kind) *earlier {
	if r.Faults.Stale == 0 {
		return nil
	}
	if k.name == azure.RoleDefinition {
		id = definitionHome(id)
	}
	rec := r.load(id.path)
	if rec == nil || rec.Earlier == nil || !r.Misses(rec.Earlier.Until) {
		return nil
	}
	return rec.Earlier
}

func (e *earlier) reply(id resourceID, k *kind) (sim.Reply, error) {
	switch {
	case e.Body != nil:
		return sim.OK(e.Body)
	case k.name == azure.RoleDefinition:
		return sim.Reply{}, unknownRole(http.StatusNotFound, id.name)
	}
	return sim.Reply{}, missing(id, k)
}

// checkProvisioned refuses the use of a storage account that is still being
// created, or so new that its service does not know that it is ready.
func (r *request) checkProvisioned(account string) error {
	if r.busy(account) || r.Faults.Stale > 0 && r.Now.Before(r.load(account).Created.Add(r.Faults.Stale)) {
		return conflict("StorageAccountIsNotProvisioned", "The storage account provisioning state must be 'Succeeded' before executing the operation.")
	}
	return nil
}
