package operator

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	coordination "k8s.io/api/coordination/v1"
	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenon-iac/tenon/internal/aso"
)

// How ASO shows in a cluster.
const (
	asoLease        = "controllers-leader-election-azinfra-generated"
	asoApp          = "azure-service-operator"
	asoVersionLabel = aso.Prefix + "version"
	appLabel        = "app.kubernetes.io/name"
	// storageSuffix ends the versions in which ASO stores and reads objects.
	storageSuffix = "storage"
)

// ASO leaves alone an object whose managerAnnotation is not its own namespace.
// tenonsMark cannot be the name of one.
const (
	managerAnnotation = aso.Prefix + "operator-namespace"
	tenonsMark        = "tenon/operator"
)

// census says whose each CRD is, which decides who manages its objects. It is
// never changed.
type census struct {
	// served holds the IDs of tenon's kinds, with true for those that ASO can read.
	served map[string]bool
	// asos holds ASO's CRDs by name, with their metadata only.
	asos map[string]meta.ObjectMeta
	// asoRuns says where ASO is running, or is "".
	asoRuns string
}

func takeCensus(ctx context.Context, live client.Reader) (*census, error) {
	// The schemas of ASO's CRDs come to hundreds of megabytes.
	var all meta.PartialObjectMetadataList
	all.SetGroupVersionKind(apiextensions.SchemeGroupVersion.WithKind("CustomResourceDefinitionList"))
	if err := live.List(ctx, &all); err != nil {
		return nil, fmt.Errorf("listing the CRDs: %w", err)
	}
	kinds := map[string]*aso.Kind{}
	for _, k := range aso.Kinds() {
		kinds[crdName(k)] = k
	}
	c := &census{served: map[string]bool{}, asos: map[string]meta.ObjectMeta{}}
	for _, item := range all.Items {
		k, found := kinds[item.Name], &crd{ObjectMeta: item.ObjectMeta}
		if k != nil && !belongsToASO(found) && item.Labels[appLabel] != name {
			if err := live.Get(ctx, client.ObjectKey{Name: item.Name}, found); err != nil {
				return nil, fmt.Errorf("reading the CRD %s: %w", item.Name, err)
			}
		}
		if belongsToASO(found) {
			c.asos[item.Name] = meta.ObjectMeta{Name: item.Name, UID: item.UID, Generation: item.Generation}
		} else if k != nil {
			c.served[k.ID()] = item.Labels[besideLabel] != ""
		}
	}
	var err error
	c.asoRuns, err = findASO(ctx, live)
	return c, err
}

func belongsToASO(c *crd) bool {
	return c.Labels[appLabel] == asoApp || c.Labels[asoVersionLabel] != "" ||
		slices.ContainsFunc(c.Spec.Versions, func(v apiextensions.CustomResourceDefinitionVersion) bool {
			return strings.HasSuffix(c.Spec.Group, ".azure.com") && v.Storage && strings.HasSuffix(v.Name, storageSuffix)
		})
}

// kinds lists the served kinds.
func (c *census) kinds() (kinds []*aso.Kind) {
	for _, id := range slices.Sorted(maps.Keys(c.served)) {
		kinds = append(kinds, aso.KindByID(id))
	}
	return kinds
}

// checkServes fails if there is nothing to serve.
func (c *census) checkServes() error {
	switch {
	case len(c.served) > 0:
		return nil
	case len(c.asos) > 0:
		return &notAlone{"every CRD belongs to Azure Service Operator; to move some or all, run: tenon-operator handover"}
	}
	return &notAlone{"no CRD is installed; run: kubectl apply -k deploy"}
}

// checkSame fails if the kinds to serve are no longer those of an earlier census.
func (c *census) checkSame(earlier *census) error {
	for _, k := range earlier.kinds() {
		if _, taken := c.asos[crdName(k)]; taken {
			return &notAlone{fmt.Sprintf("the CRD %s now belongs to Azure Service Operator; take it out of ASO's crdPattern, and run: tenon-operator handover", crdName(k))}
		}
	}
	if !maps.Equal(c.served, earlier.served) {
		return errNewKinds
	}
	return nil
}

// notAlone means that kinds are not, or no longer, tenon's to serve.
type notAlone struct{ why string }

func (e *notAlone) Error() string { return e.why }

// findASO says where an ASO holds its lease, or is "" if none does.
func findASO(ctx context.Context, live client.Reader) (string, error) {
	var leases coordination.LeaseList
	if err := live.List(ctx, &leases, client.MatchingFields{"metadata.name": asoLease}); err != nil {
		return "", fmt.Errorf("looking for Azure Service Operator's lease: %w", err)
	}
	for _, lease := range leases.Items {
		spec := lease.Spec
		if spec.HolderIdentity == nil || *spec.HolderIdentity == "" || spec.RenewTime == nil || spec.LeaseDurationSeconds == nil {
			continue
		}
		// Twice the term, for clocks that differ.
		if time.Since(spec.RenewTime.Time) < 2*time.Duration(*spec.LeaseDurationSeconds)*time.Second {
			return fmt.Sprintf("Azure Service Operator is running in the namespace %s (%s holds its lease)", lease.Namespace, *spec.HolderIdentity), nil
		}
	}
	return "", nil
}
