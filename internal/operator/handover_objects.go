package operator

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	core "k8s.io/api/core/v1"
	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/tools/pager"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenon-iac/tenon/internal/aso"
)

// propertyBag is where ASO's storage versions keep, as JSON text, the fields
// that only other versions have.
const propertyBag = "$propertyBag"

// storedAs is a CRD's resource in the version that it stores, which is read with no conversion.
func storedAs(c *crd) schema.GroupVersionResource {
	version, _ := apihelpers.GetCRDStorageVersion(c) // The API server accepts no CRD without one.
	return schema.GroupVersionResource{Group: c.Spec.Group, Version: version, Resource: c.Spec.Names.Plural}
}

func (h *handover) each(ctx context.Context, resource schema.GroupVersionResource, visit func(*unstructured.Unstructured) error) error {
	list := func(ctx context.Context, o meta.ListOptions) (runtime.Object, error) {
		return h.objects.Resource(resource).List(ctx, o)
	}
	err := pager.New(list).EachListItem(ctx, meta.ListOptions{}, func(o runtime.Object) error { return visit(o.(*unstructured.Unstructured)) })
	if err != nil {
		return fmt.Errorf("%s: %w", resource.GroupResource(), err)
	}
	return nil
}

// checkObjects finds, before anything changes, what tenon could not carry on with.
func (h *handover) checkObjects(ctx context.Context) error {
	var problems []string
	for _, c := range h.taken {
		err := h.each(ctx, storedAs(c), func(u *unstructured.Unstructured) error {
			problems = append(problems, unpackObject(kindOf(c), u)...)
			return nil
		})
		if err != nil && len(c.Status.StoredVersions) > 1 && !h.dryRun {
			h.say("Some %s are stored in an older version, which cannot be read without ASO. They are checked later.", c.Name)
		} else if err != nil {
			return fmt.Errorf("reading %w", err)
		}
	}
	for _, c := range h.others {
		if h.asoStays() {
			break
		}
		count := 0
		if err := h.each(ctx, storedAs(c), func(*unstructured.Unstructured) error { count++; return nil }); err != nil {
			return fmt.Errorf("reading %w; if they are stored in several versions, start ASO, write each object once, and stop it again", err)
		}
		if count > 0 && !h.leaveOthers {
			problems = append(problems, fmt.Sprintf("tenon does not serve %s, of which there are %d. To leave them with ASO, add -crd-pattern '*'; with no operator, -leave-other-kinds.", c.Name, count))
		}
	}
	if len(problems) > 0 {
		return errors.New("these stand in the way, and nothing was changed:\n  " + strings.Join(problems, "\n  "))
	}
	return nil
}

// unpackObject turns a stored spec into one of tenon's, and lists what is wrong with the result.
func unpackObject(k *aso.Kind, u *unstructured.Unstructured) (problems []string) {
	version, _, _ := unstructured.NestedString(u.Object, "spec", "originalVersion")
	if !slices.Contains(k.Versions, version) {
		version = k.Stored()
	}
	unpack(k.Spec(version), u.Object["spec"])
	o, err := aso.Decode(u.Object)
	if err != nil {
		return []string{fmt.Sprintf("%s %s/%s: %v", k.Name, u.GetNamespace(), u.GetName(), err)}
	}
	o.APIVersion = k.Group + "/" + version
	for _, mistake := range aso.Validate(o) {
		problems = append(problems, fmt.Sprintf("%s, %s", o.Key(), mistake))
	}
	return problems
}

// unpack puts the content of property bags back in place. What has no place
// keeps its name, for the check to report.
func unpack(f *aso.Field, v any) {
	if items, isList := v.([]any); isList && f.Item != nil {
		for _, item := range items {
			unpack(f.Item, item)
		}
	}
	fields, _ := v.(map[string]any)
	if f.Type == aso.Map {
		for _, item := range fields {
			unpack(f.Item, item)
		}
	}
	if f.Type != aso.Struct {
		return
	}
	bag, _ := fields[propertyBag].(map[string]any)
	delete(fields, propertyBag)
	for name, packed := range bag {
		if child := f.Child(name); child != nil {
			name = child.Name
		}
		text, _ := packed.(string)
		var value any
		if json.Unmarshal([]byte(text), &value) != nil {
			value = packed
		}
		if fields[name] == nil && value != nil {
			fields[name] = value
		}
	}
	for i := range f.Fields {
		unpack(&f.Fields[i], fields[f.Fields[i].Name])
	}
}

// edit writes back each object that change says to, and counts those that the
// API server did store anew.
func (h *handover) edit(ctx context.Context, resource schema.GroupVersionResource, change func(*unstructured.Unstructured) (bool, error)) (written int, err error) {
	err = h.each(ctx, resource, func(u *unstructured.Unstructured) error {
		in, name, fresh := h.objects.Resource(resource).Namespace(u.GetNamespace()), u.GetName(), true
		return client.IgnoreNotFound(retry.RetryOnConflict(retry.DefaultBackoff, func() (err error) {
			if !fresh {
				if u, err = in.Get(ctx, name, meta.GetOptions{}); err != nil {
					return err
				}
			}
			fresh = false
			if write, err := change(u); err != nil || !write {
				return err
			}
			stored, err := in.Update(ctx, u, meta.UpdateOptions{FieldManager: handoverName})
			if err == nil && stored.GetResourceVersion() != u.GetResourceVersion() {
				written++
			}
			return err
		}))
	})
	return written, err
}

// rewriteObjects stores every object in tenon's version. A write that changes
// nothing is not stored, so a pass without effect shows that none is left.
func (h *handover) rewriteObjects(ctx context.Context) error {
	for _, c := range h.taken {
		total := 0
		for written := 1; written > 0; total = max(total, written) {
			var err error
			written, err = h.edit(ctx, storedAs(c), func(u *unstructured.Unstructured) (bool, error) {
				if problems := unpackObject(kindOf(c), u); len(problems) > 0 {
					return false, errors.New(strings.Join(problems, "; ") + " Mend it with kubectl edit, and run the hand-over again")
				}
				h.redirectOwners(u)
				if err := unstructured.SetNestedField(u.Object, tenonsMark, "metadata", "annotations", managerAnnotation); err != nil {
					return false, err
				}
				return true, nil
			})
			if err != nil {
				return fmt.Errorf("rewriting %w", err)
			}
		}
		h.say("Rewrote %d of %s.", total, c.Name)
	}
	return nil
}

// redirectDependents mends the owner references of all else that ASO made. The
// garbage collector could take an owner in a version that is gone for a deleted one.
func (h *handover) redirectDependents(ctx context.Context) error {
	if h.beside {
		return nil
	}
	resources := []schema.GroupVersionResource{core.SchemeGroupVersion.WithResource("configmaps"), core.SchemeGroupVersion.WithResource("secrets")}
	for _, c := range h.others {
		resources = append(resources, storedAs(c))
	}
	for _, resource := range resources {
		written, err := h.edit(ctx, resource, func(u *unstructured.Unstructured) (bool, error) { return h.redirectOwners(u), nil })
		if err != nil {
			return fmt.Errorf("mending the owner references of %w", err)
		}
		if written > 0 {
			h.say("Mended the owner references of %d of %s.", written, resource.GroupResource())
		}
	}
	return nil
}

func (h *handover) redirectOwners(u *unstructured.Unstructured) (changed bool) {
	owners := u.GetOwnerReferences()
	for i, owner := range owners {
		group, version, _ := strings.Cut(owner.APIVersion, "/")
		if k := aso.KindByID(aso.KindID(group, owner.Kind)); slices.Contains(h.kinds, k) && !slices.Contains(k.Versions, version) {
			owners[i].APIVersion, changed = group+"/"+k.Stored(), true
		}
	}
	if changed {
		u.SetOwnerReferences(owners)
	}
	return changed
}
