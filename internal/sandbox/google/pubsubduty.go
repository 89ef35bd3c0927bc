package google

import (
	"cmp"
	"strings"

	"github.com/tenon-iac/tenon/internal/catalog/google"
	"github.com/tenon-iac/tenon/internal/sandbox/sim"
)

const publishMessages = "pubsub.topics.publish"

func publishing(account, topic string, atWrite bool) duty {
	return duty{account: account, what: "publish to a topic", permission: publishMessages, service: pubSub, name: topic, atWrite: atWrite}
}

// pubSubDuties lists what Pub/Sub needs to export a subscription's messages, and to
// import a topic's.
func pubSubDuties(tx *sim.Tx, o object) []duty {
	agent := agentOf(google.PubSub, o.project)
	var duties []duty
	if export := o.sub("cloudStorageConfig"); export != nil {
		bucket := duty{account: cmp.Or(export.str("serviceAccountEmail"), agent), service: storage, name: "b/" + export.str("bucket"), atWrite: true}
		duties = append(duties, bucket.to("write messages to a bucket", "storage.objects.create"), bucket.to("look up the bucket", "storage.buckets.get"))
	}
	// A table is PROJECT.DATASET.TABLE, or has a colon after the project.
	if parts := strings.Split(strings.Replace(o.str("bigqueryConfig.table"), ":", ".", 1), "."); len(parts) == 3 {
		name := byID(tx, "projects/"+parts[0]+"/datasets/"+parts[1]+"/tables/"+parts[2])
		table := duty{account: cmp.Or(o.str("bigqueryConfig.serviceAccountEmail"), agent), service: bigQuery, name: name, atWrite: true}
		duties = append(duties, table.to("write messages to a table", "bigquery.tables.updateData"), table.to("look up the table", "bigquery.tables.get"))
	}
	if name := o.str("ingestionDataSourceSettings.cloudStorage.bucket"); name != "" {
		bucket := duty{account: agent, service: storage, name: "b/" + name}
		duties = append(duties, bucket.to("import objects", "storage.objects.get"), bucket.to("look up the bucket", "storage.buckets.get"))
	}
	if o.has("ingestionDataSourceSettings") {
		duties = append(duties, publishing(agent, o.name, false))
	}
	return duties
}

// notificationDuties has Cloud Storage announce a bucket's changes.
func notificationDuties(tx *sim.Tx, o object) []duty {
	if !matches("b/*/notificationConfigs/*", o.name) {
		return nil
	}
	return []duty{publishing(agentOf(google.Storage, o.project), byID(tx, o.str("topic")), true)}
}
