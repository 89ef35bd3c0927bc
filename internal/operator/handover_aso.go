package operator

import (
	"context"
	"fmt"
	"slices"
	"strings"

	admission "k8s.io/api/admissionregistration/v1"
	apps "k8s.io/api/apps/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenon-iac/tenon/internal/aso"
)

// asoPrefix starts the names of ASO's Deployment and Service.
const asoPrefix = "azureserviceoperator-"

// checkStopped also finds an ASO that holds no lease just now, or never takes one.
func (h *handover) checkStopped(ctx context.Context) error {
	var all apps.DeploymentList
	if err := h.live.List(ctx, &all); err != nil {
		return fmt.Errorf("looking for ASO's Deployment: %w", err)
	}
	for _, d := range all.Items {
		isASO := d.Labels[appLabel] == asoApp || strings.HasPrefix(d.Name, asoPrefix)
		if isASO && (d.Spec.Replicas == nil || *d.Spec.Replicas > 0 || d.Status.Replicas > 0) {
			return fmt.Errorf("ASO is still running; stop it, and wait until its pods are gone: kubectl scale -n %s deployment/%s --replicas=0", d.Namespace, d.Name)
		}
	}
	running, err := findASO(ctx, h.live)
	if running != "" {
		return fmt.Errorf("%s; scale its Deployment to 0 and wait a minute", running)
	}
	return err
}

// callsASO reports whether a webhook is ASO's and, unless kinds is nil, applies to one of those.
func callsASO(c admission.WebhookClientConfig, rules []admission.RuleWithOperations, kinds []*aso.Kind) bool {
	applies := func(k *aso.Kind) bool {
		return slices.ContainsFunc(rules, func(rule admission.RuleWithOperations) bool {
			return slices.Contains(rule.APIGroups, k.Group) && slices.Contains(rule.Resources, k.Plural)
		})
	}
	return c.Service != nil && strings.HasPrefix(c.Service.Name, asoPrefix) && (kinds == nil || slices.ContainsFunc(kinds, applies))
}

// removeWebhooks takes out ASO's admission webhooks for some kinds, or for all if
// kinds is nil. They refuse every write to a kind that ASO does not serve.
func (in *installer) removeWebhooks(ctx context.Context, kinds []*aso.Kind) error {
	var mutating admission.MutatingWebhookConfigurationList
	var validating admission.ValidatingWebhookConfigurationList
	for _, list := range []client.ObjectList{&mutating, &validating} {
		if err := in.live.List(ctx, list); err != nil {
			return fmt.Errorf("listing the admission webhooks: %w", err)
		}
	}
	var changed []client.Object
	for _, c := range mutating.Items {
		if drop(&c.Webhooks, func(w admission.MutatingWebhook) bool { return callsASO(w.ClientConfig, w.Rules, kinds) }) {
			changed = append(changed, &c)
		}
	}
	for _, c := range validating.Items {
		if drop(&c.Webhooks, func(w admission.ValidatingWebhook) bool { return callsASO(w.ClientConfig, w.Rules, kinds) }) {
			changed = append(changed, &c)
		}
	}
	for _, c := range changed {
		if err := in.live.Update(ctx, c); err != nil {
			return fmt.Errorf("taking ASO's webhooks out of %s: %w", c.GetName(), err)
		}
		in.say("Took ASO's webhooks out of %s.", c.GetName())
	}
	return nil
}

// drop removes items from a list, and reports whether there were any.
func drop[T any](list *[]T, unwanted func(T) bool) bool {
	before := len(*list)
	*list = slices.DeleteFunc(*list, unwanted)
	return len(*list) < before
}
