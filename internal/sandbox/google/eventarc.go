package google

import (
	"cmp"
	"path"
	"strings"

	"github.com/tenon-iac/tenon/internal/catalog/google"
	"github.com/tenon-iac/tenon/internal/sandbox/sim"
)

const (
	eventarc      = "eventarc"
	pubSubEvent   = "google.cloud.pubsub.topic.v1.messagePublished"
	storageEvents = "google.cloud.storage."
)

func eventarcRows() map[string]row {
	return map[string]row{eventarc + "/triggers": {behaves: true, settle: settleTrigger, optional: []string{"matchingCriteria"}}}
}

// filterOn is the value that a trigger requires of an attribute of its events.
func filterOn(trigger doc, attribute string) string {
	for _, filter := range trigger.docs("eventFilters.*") {
		if filter.str("attribute") == attribute {
			return filter.str("value")
		}
	}
	return ""
}

// triggeredService is the name of the Cloud Run service that a trigger delivers to, or "".
func triggeredService(tx *sim.Tx, name string, trigger doc) string {
	if function := trigger.str("destination.cloudFunction"); function != "" {
		return path.Dir(path.Dir(function)) + "/services/" + runIDOf(function)
	}
	if run := trigger.sub("destination.cloudRun"); run != nil {
		return byID(tx, within("projects/"+projectOf(name)+"/locations/"+run.str("region")+"/services", run.str("service")))
	}
	return ""
}

// settleTrigger names the topic and the subscription that carry a trigger's events.
// The sandbox does not make them.
func settleTrigger(r *request, trigger, before doc) error {
	eventType := filterOn(trigger, "type")
	if eventType == "" {
		return invalid("A trigger needs an event filter on the attribute type.")
	}
	if trigger.has("transport.pubsub.topic") && eventType != pubSubEvent && before == nil {
		return invalid("Only a trigger for %s can be given a topic.", pubSubEvent)
	}
	carrier := "eventarc-" + r.location() + "-" + path.Base(r.name)
	r.applyDefaults(trigger, doc{
		"destination.cloudRun?.region": "{location}", "transport.pubsub.subscription": r.prefix(2) + "/subscriptions/" + carrier + "-sub-001",
	})
	if topic := trigger.str("transport.pubsub.topic"); topic != "" {
		trigger.set("transport.pubsub.topic", within(r.prefix(2)+"/topics", topic))
	}
	return cmp.Or(trigger.checkLabels("labels"), r.checkTriggeredService(trigger), r.checkEventBucket(trigger))
}

// checkTriggeredService refuses a declared service that is not there, or is in another region.
func (r *request) checkTriggeredService(trigger doc) error {
	name := triggeredService(r.Tx, r.name, trigger)
	if name == "" || madeHere(r.Tx, cloudRun, name) {
		return nil
	}
	id := path.Base(name)
	if r.declares("google_cloud_run_v2_service", "name", id) || r.declares("google_cloud_run_service", "name", id) || r.originOf(cloudRun, name) == absent {
		return invalid("The Cloud Run service %s was not found.", name)
	}
	return nil
}

func (r *request) checkEventBucket(trigger doc) error {
	name := filterOn(trigger, "bucket")
	if name == "" || !strings.HasPrefix(filterOn(trigger, "type"), storageEvents) {
		return nil
	}
	location := strings.ToLower(stored(r.Tx, storage, "b/"+name).str("location"))
	switch origin := r.originOf(storage, "b/"+name); {
	case origin == absent:
		return invalid("The bucket %q of the trigger was not found.", name)
	case origin == made && location != r.location():
		return invalid("The bucket %q is in location %q, but the trigger's location is %q. They must be the same.", name, location, r.location())
	}
	return nil
}

// triggerDuties lists what a trigger needs to get its events and to start a workflow.
// The probe sends its requests to Cloud Run.
func triggerDuties(tx *sim.Tx, o object) []duty {
	eventType := filterOn(o.doc, "type")
	if eventType == "" {
		return nil
	}
	account := lastPart(cmp.Or(o.str("serviceAccount"), defaultAccount(o.project)))
	var duties []duty
	if eventType != pubSubEvent {
		receive := onProject(tx, account, o.project).to("receive events", "eventarc.events.receiveEvent")
		if eventType == "google.cloud.audit.log.v1.written" {
			receive.permission = "eventarc.events.receiveAuditLogWritten"
		}
		receive.atWrite = true
		duties = append(duties, receive)
	}
	if strings.HasPrefix(eventType, storageEvents) {
		// The topic is made with the trigger, so only a grant on the project is there in time.
		publish := onProject(tx, agentOf(google.Storage, o.project), o.project).to("publish the bucket's events", publishMessages)
		publish.atWrite, publish.ours = true, madeHere(tx, storage, "b/"+filterOn(o.doc, "bucket"))
		duties = append(duties, publish)
	}
	if workflow := o.str("destination.workflow"); workflow != "" {
		duties = append(duties, startingWorkflow(account, byID(tx, within(path.Dir(path.Dir(o.name))+"/workflows", workflow))))
	}
	return duties
}

func startingWorkflow(account, name string) duty {
	return duty{account: account, what: "start a workflow", permission: "workflows.executions.create", service: "workflows", name: name}
}
