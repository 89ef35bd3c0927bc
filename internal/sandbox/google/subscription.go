package google

import (
	"cmp"
	"math"
	"strings"
	"time"
)

const subscriptionFields = "pushConfig bigqueryConfig cloudStorageConfig ackDeadlineSeconds retainAckedMessages messageRetentionDuration " +
	"labels expirationPolicy deadLetterPolicy retryPolicy enableExactlyOnceDelivery messageTransforms"

func subscriptionRoutes() []route {
	const one = "projects/*/subscriptions/*"
	return append(policyRoutes("GET", one, existing),
		route{"PUT " + one, createSubscription},
		route{"GET projects/*/subscriptions", listObjects},
		route{"GET " + one, getObject},
		route{"PATCH " + one, patchSubscription},
		route{"DELETE " + one, deleteObject},
	)
}

func createSubscription(r *request) (any, error) {
	return r.create(r.name, func(r *request, sub doc) error {
		return cmp.Or(r.checkReference(sub.str("topic"), "topics"), r.checkDeadLetterTopic(sub), settleSubscription(r, sub))
	})
}

func patchSubscription(r *request) (any, error) {
	return r.update(func(sub, body doc) error {
		changes, mask := body.sub("subscription"), cmp.Or(body.str("updateMask"), r.param("updateMask"))
		if strings.Contains(camelCase(mask), "deadLetterPolicy") {
			if err := r.checkDeadLetterTopic(changes); err != nil {
				return err
			}
		}
		return cmp.Or(sub.patch(changes, mask, subscriptionFields), settleSubscription(r, sub))
	})
}

func (r *request) checkDeadLetterTopic(sub doc) error {
	if !sub.has("deadLetterPolicy.deadLetterTopic") {
		return nil
	}
	return r.checkReference(sub.str("deadLetterPolicy.deadLetterTopic"), "topics")
}

func settleSubscription(r *request, sub doc) error {
	delete(sub, "tags") // input only
	sub.fill(doc{
		"ackDeadlineSeconds": 10, "messageRetentionDuration": "604800s", "state": "ACTIVE",
		"pushConfig": doc{}, "expirationPolicy": doc{"ttl": "2678400s"},
	})
	for block, defaults := range map[string]doc{
		"retryPolicy":        {"minimumBackoff": "10s", "maximumBackoff": "600s"},
		"bigqueryConfig":     {"state": "ACTIVE"},
		"cloudStorageConfig": {"state": "ACTIVE", "maxDuration": "300s"},
	} {
		if sub.has(block) {
			sub.sub(block).fill(defaults)
		}
	}
	sub.quote("cloudStorageConfig.maxBytes", "cloudStorageConfig.maxMessages")
	return cmp.Or(
		sub.only("name topic filter enableMessageOrdering state "+subscriptionFields),
		checkPubSubName(r.name, "subscriptions"),
		sub.checkLabels("labels"),
		sub.between("ackDeadlineSeconds", 10, 600),
		sub.between("deadLetterPolicy.maxDeliveryAttempts", 5, 100),
		sub.lasting("messageRetentionDuration", 10*time.Minute, 31*day),
		sub.lasting("expirationPolicy.ttl", day, math.MaxInt64),
		sub.lasting("retryPolicy.minimumBackoff", 0, 10*time.Minute),
		sub.lasting("retryPolicy.maximumBackoff", sub.duration("retryPolicy.minimumBackoff"), 10*time.Minute),
		sub.lasting("cloudStorageConfig.maxDuration", time.Minute, 10*time.Minute),
		checkDelivery(sub),
	)
}

// checkDelivery holds the rules that span several fields.
func checkDelivery(sub doc) error {
	targets := 0
	for _, target := range []string{"pushConfig.pushEndpoint", "bigqueryConfig", "cloudStorageConfig"} {
		if sub.has(target) {
			targets++
		}
	}
	switch {
	case targets > 1:
		return invalid("At most one of push_config, bigquery_config and cloud_storage_config can be set.")
	case targets > 0 && sub.flag("enableExactlyOnceDelivery"):
		return invalid("Exactly once delivery is supported only for pull subscriptions.")
	case sub.has("pushConfig.pushEndpoint") && !strings.HasPrefix(sub.str("pushConfig.pushEndpoint"), "https://"):
		return invalid("Invalid push endpoint given (endpoint=%s).", sub.str("pushConfig.pushEndpoint"))
	case sub.flag("bigqueryConfig.useTopicSchema") && sub.flag("bigqueryConfig.useTableSchema"):
		return invalid("use_topic_schema and use_table_schema cannot both be set.")
	case sub.has("expirationPolicy.ttl") && sub.duration("expirationPolicy.ttl") < sub.duration("messageRetentionDuration"):
		return invalid("The subscription's message retention duration cannot be greater than its expiration period.")
	}
	return nil
}
