package azure

import (
	"strings"

	"github.com/tenon-iac/tenon/internal/sandbox/sim"
)

// The sandbox has one subscription, which stands for all that a configuration writes
// out. parseID reads IDs so, and this file gives clients their own spelling back.

// inSubscription writes an answer's own IDs in the subscription that the request named.
func inSubscription(reply sim.Reply, subscription string) sim.Reply {
	body, isDoc := reply.Body.(doc)
	if !isDoc || subscription == "" || subscription == Subscription {
		return reply
	}
	for _, item := range append(body.docs("value"), body) {
		for _, at := range []string{"id", "subscriptionId", "properties.scope", "properties.roleDefinitionId"} {
			if item.str(at) != "" {
				item.set(at, strings.Replace(item.str(at), Subscription, subscription, 1))
			}
		}
	}
	return reply
}

// foreignIDs gives the IDs in a body that name another subscription, by the
// sandbox's own in lower case.
func foreignIDs(body doc) map[string]string {
	spellings := map[string]string{}
	eachText(body.obj("properties"), "", func(_, text string) {
		if !within(text, "/subscriptions") || within(text, subscriptionID) {
			return
		}
		if id := parseID(text); id.group != "" {
			spellings[strings.ToLower(id.path)] = text
		}
	})
	return spellings
}

// respell puts back the foreign IDs that a type's rules have replaced with the sandbox's own.
func respell(v any, spellings map[string]string) {
	if len(spellings) == 0 {
		return
	}
	switch list := v.(type) {
	case []any:
		for _, item := range list {
			respell(item, spellings)
		}
	case []doc:
		for _, item := range list {
			respell(item, spellings)
		}
	}
	object := asDoc(v)
	for name, inner := range object {
		if text, ok := inner.(string); ok && spellings[strings.ToLower(text)] != "" {
			object[name] = spellings[strings.ToLower(text)]
		}
		respell(inner, spellings)
	}
}
