package operator

import (
	"context"
	"fmt"
	"path"
	"time"

	core "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenon-iac/tenon/internal/aso"
)

// longestPoll is the most that an object waits to look again at one of ASO's,
// since those are not watched.
const longestPoll = 15 * time.Second

// objectOfASO reads an owner, or the target of a reference, that ASO manages.
func (c *cluster) objectOfASO(ctx context.Context, key aso.Key) (*aso.Object, error) {
	k := aso.KindByID(key.Kind)
	version, err := c.versionOfASO(ctx, k)
	c.polls = c.polls || len(c.census.Load().asos) > 0
	if err != nil {
		return nil, err
	}
	u := blank(key.Kind)
	u.SetAPIVersion(k.Group + "/" + version)
	switch err := c.live.Get(ctx, objectKey(key), u); {
	case apierrors.IsForbidden(err):
		return nil, aso.Refusal(aso.ReasonBlocked, "%s is Azure Service Operator's, and tenon may not read it. To allow that, run: tenon-operator install", key)
	case err != nil:
		return nil, client.IgnoreNotFound(err)
	}
	o, err := aso.Decode(u.Object)
	if err != nil {
		return nil, err
	}
	// The status of some kinds has no ID or name. ASO itself goes by the annotation.
	if id := o.Metadata.Annotations[aso.IDAnnotation]; id != "" && o.Status.Ready.True() {
		o.Status.ID, o.Status.Azure = id, map[string]any{"name": path.Base(id)}
	}
	return o, nil
}

// versionOfASO is the version in which ASO stores a kind, which needs no conversion webhook.
func (r *reconciler) versionOfASO(ctx context.Context, k *aso.Kind) (string, error) {
	listed, installed := r.census.Load().asos[crdName(k)]
	if !installed {
		return "", aso.ErrNotInstalled
	}
	revision := fmt.Sprint(listed.UID, "/", listed.Generation)
	if version, known := r.storedVersions.Load(revision); known {
		return version.(string), nil
	}
	var whole crd
	if err := r.live.Get(ctx, client.ObjectKey{Name: listed.Name}, &whole); err != nil {
		return "", err
	}
	r.storedVersions.Store(revision, storedAs(&whole).Version)
	return storedAs(&whole).Version, nil
}

// leftToASO reports whether a running ASO has marked an object as its own, and
// says so in an event. That can only be if both serve its kind, or in a copy.
func (r *reconciler) leftToASO(stored *unstructured.Unstructured) bool {
	manager, running := stored.GetAnnotations()[managerAnnotation], r.census.Load().asoRuns
	if manager == "" || manager == tenonsMark || running == "" {
		return false
	}
	r.event(stored, core.EventTypeWarning, "Overlap", fmt.Sprintf(
		"%s, and the annotation %s gives it this object, so tenon leaves it alone. If ASO does not serve the kind, take the annotation out.", running, managerAnnotation))
	return true
}

// spellName writes out the default azureName of an object that ASO can read. ASO
// makes the IDs of its children from that field, which its webhook would have set.
func (r *reconciler) spellName(ctx context.Context, k *aso.Kind, stored *unstructured.Unstructured) error {
	spec, _ := stored.Object["spec"].(map[string]any)
	if !r.census.Load().served[k.ID()] || !k.NamedAsObject() || spec["azureName"] != nil || spec["azureNameFromConfig"] != nil {
		return nil
	}
	return r.live.Patch(ctx, stored, jsonPatch(types.MergePatchType, map[string]any{
		"metadata": map[string]any{"resourceVersion": stored.GetResourceVersion()},
		"spec":     map[string]any{"azureName": stored.GetName()},
	}), client.FieldOwner(name))
}
