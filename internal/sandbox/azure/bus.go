package azure

import (
	"cmp"
	"net/http"
	"path"
	"strings"

	"github.com/tenon-iac/tenon/internal/catalog/azure"
	"github.com/tenon-iac/tenon/internal/sandbox/sim"
)

// This file is Service Bus, and the data plane that it shares with Event Hubs.

const (
	busSuffix   = ".servicebus.windows.net"
	busAudience = "https://servicebus.azure.net"
	rootRule    = "RootManageSharedAccessKey"
)

func busKinds() []*kind {
	const (
		forever = `"P10675199DT2H48M5.4775807S"`
		common  = `"status": "Active", "enableBatchedOperations": true, "defaultMessageTimeToLive": ` + forever + `, "autoDeleteOnIdle": ` + forever + `,
			"countDetails": {"activeMessageCount": 0, "deadLetterMessageCount": 0, "scheduledMessageCount": 0, "transferMessageCount": 0, "transferDeadLetterMessageCount": 0}`
		storing = `"maxSizeInMegabytes": 1024, "sizeInBytes": 0, "requiresDuplicateDetection": false,
			"duplicateDetectionHistoryTimeWindow": "PT10M", "enablePartitioning": false, "enableExpress": false`
		delivering = `"lockDuration": "PT1M", "requiresSession": false, "deadLetteringOnMessageExpiration": false, "maxDeliveryCount": 10, "messageCount": 0`
	)
	entity := func(name string, properties ...string) *kind {
		return &kind{
			name: name, stateless: true, created: http.StatusOK, computed: []string{"properties.createdAt"},
			defaults: `{"properties": {` + strings.Join(properties, ", ") + `}}`, admit: admitBusEntity,
		}
	}
	rule := func(owner string) *kind {
		return &kind{name: owner + "/authorizationRules", stateless: true, created: http.StatusOK, actions: actions{"listkeys": listBusKeys}}
	}
	rules := setting(azure.ServiceBusNamespace+"/networkRuleSets", "default", `{"properties": {"defaultAction": "Allow",
		"publicNetworkAccess": "Enabled", "trustedServiceAccessEnabled": false, "virtualNetworkRules": [], "ipRules": []}}`)
	rules.admit = admitBusNetwork
	return []*kind{{
		name: azure.ServiceBusNamespace, tracked: true, identities: bothIdentities,
		namePattern: `[a-zA-Z][-a-zA-Z0-9]{4,48}[a-zA-Z0-9]`, badName: "BadRequest", host: hostUnder(busSuffix), hostTaken: "NameInUse",
		computed: []string{"properties.createdAt"},
		choices:  map[string][]string{"sku.name": {"Basic", "Standard", "Premium"}},
		defaults: `{"sku": {"name": "Standard"}, "tags": {}, "properties": {"status": "Active", "premiumMessagingPartitions": 0,
			"minimumTlsVersion": "1.2", "publicNetworkAccess": "Enabled", "disableLocalAuth": false, "zoneRedundant": true}}`,
		admit: admitBus, settle: settleBus, show: showConnections, members: busMembers,
	},
		entity(azure.ServiceBusQueue, common, storing, delivering),
		entity(azure.ServiceBusTopic, common, storing, `"supportOrdering": true, "subscriptionCount": 0`),
		entity(azure.ServiceBusSubscription, common, delivering, `"isClientAffine": false, "deadLetteringOnFilterEvaluationExceptions": true`),
		{name: azure.ServiceBusSubscription + "/rules", stateless: true, defaults: props(`"action": {}, "filterType": "SqlFilter", "sqlFilter?": {"compatibilityLevel": 20}`)},
		rule(azure.ServiceBusNamespace), rule(azure.ServiceBusQueue), rule(azure.ServiceBusTopic), rules,
	}
}

func admitBus(r *request, w *write) error {
	w.body.set("sku.tier", w.body.str("sku.name"))
	w.once("properties.createdAt", r.timestamp)
	w.body.obj("properties").merge(doc{
		"updatedAt": r.timestamp(), "metricId": Subscription + ":" + strings.ToLower(w.body.name()),
		"serviceBusEndpoint": "https://" + w.kind.host(w.body) + ":443/",
	})
	return nil
}

func settleBus(r *request, w *write) error {
	if w.old != nil {
		return nil
	}
	access := doc{"publicNetworkAccess": w.body.str("properties.publicNetworkAccess")}
	return cmp.Or(
		r.put(parseID(w.id()+"/networkRuleSets/default"), doc{"properties": access}),
		r.put(parseID(w.id()+"/authorizationRules/"+rootRule), doc{"properties": doc{"rights": []string{"Listen", "Manage", "Send"}}}))
}

func admitBusNetwork(r *request, w *write) error {
	for _, rule := range w.body.docs("properties.virtualNetworkRules") {
		if err := r.checkSubnetRule(rule.str("subnet.id"), "Microsoft.ServiceBus", rule.flag("ignoreMissingVnetServiceEndpoint"), "BadRequest"); err != nil {
			return err
		}
	}
	return nil
}

func busMembers(r *request, namespace doc, link azure.Link) ([]member, error) {
	if !namespace.is("sku.name", "Premium") {
		return nil, badRequest("PrivateEndpointInvalidSku", "The namespace %s has the %s SKU, and private endpoints need Premium.", namespace.name(), namespace.str("sku.name"))
	}
	return plainMembers(r, namespace, link)
}

// namespaceOf is the namespace that an entity or a rule is in.
func (r *request) namespaceOf(id string) doc {
	for !parseID(id).is(azure.ServiceBusNamespace) {
		id = parseID(id).parent
	}
	return r.load(id).Body
}

func admitBusEntity(r *request, w *write) error {
	namespace, p := r.namespaceOf(w.id()), w.body.obj("properties")
	if w.kind.name == azure.ServiceBusTopic && namespace.is("sku.name", "Basic") {
		return badRequest("MessagingGatewayBadRequest", "The namespace %s has the Basic SKU, which has no topics.", namespace.name())
	}
	for _, forward := range []string{"forwardTo", "forwardDeadLetteredMessagesTo"} {
		to := path.Base(p.str(forward))
		if p.str(forward) != "" && r.load(namespace.id()+"/queues/"+to) == nil && r.load(namespace.id()+"/topics/"+to) == nil {
			return badRequest("MessagingGatewayBadRequest", "The entity '%s' that %s forwards to does not exist.", to, w.body.name())
		}
	}
	if w.kind.name != azure.ServiceBusSubscription && !p.has("maxMessageSizeInKilobytes") {
		p["maxMessageSizeInKilobytes"] = 256
		if namespace.is("sku.name", "Premium") {
			p["maxMessageSizeInKilobytes"] = 1024
		}
	}
	if len(p.obj("clientAffineProperties")) == 0 {
		delete(p, "clientAffineProperties")
	}
	// The size that is asked for is that of each partition, and the answer is that of all.
	if p.flag("enablePartitioning") && !namespace.is("sku.name", "Premium") && p.num("maxSizeInMegabytes") != w.old.num("properties.maxSizeInMegabytes") {
		p["maxSizeInMegabytes"] = 16 * p.num("maxSizeInMegabytes")
	}
	w.body["location"] = namespace.str("location")
	w.once("properties.createdAt", r.timestamp)
	p.merge(doc{"updatedAt": r.timestamp(), "accessedAt": r.timestamp()})
	return nil
}

func listBusKeys(r *request, rule doc) (sim.Reply, error) {
	answer := doc{"keyName": rule.name()}
	for _, which := range []string{"primary", "secondary"} {
		key := r.accessKey(rule.id(), which)[:43] + "="
		text := "Endpoint=sb://" + r.namespaceOf(rule.id()).name() + busSuffix + "/;SharedAccessKeyName=" + rule.name() + ";SharedAccessKey=" + key
		if owner := parseID(parseID(rule.id()).parent); !owner.is(azure.ServiceBusNamespace) {
			text += ";EntityPath=" + owner.name
		}
		answer.merge(doc{which + "Key": key, which + "ConnectionString": text})
	}
	return sim.OK(answer)
}

// namespaceAt finds the namespace of Service Bus or Event Hubs at a host, or nil.
func (r *request) namespaceAt(host string) doc {
	if namespace := r.byHost(host); namespace != nil {
		return namespace
	}
	for _, namespace := range r.all(azure.EventHubNamespace) {
		if strings.EqualFold(namespace.name()+busSuffix, host) {
			return namespace
		}
	}
	return nil
}

// serveMessages decides who may send, by a POST to /ENTITY/messages, and who may
// receive, by a DELETE of /ENTITY/messages/head. Every entity is taken to exist,
// and to be empty.
func serveMessages(r *request) (sim.Reply, error) {
	namespace := r.namespaceAt(r.Host)
	entity, _, found := strings.Cut(strings.TrimPrefix(r.Path, "/"), "/messages")
	verb := map[string]string{http.MethodPost: "send", http.MethodDelete: "receive"}[r.Method]
	switch {
	case namespace == nil:
		return sim.Reply{}, notFound("NotFound", "There is no namespace at %s.", r.Host)
	case !found || verb == "":
		return sim.Reply{}, r.Unimplemented()
	}
	service, _, _ := strings.Cut(namespace.str("type"), "/")
	wall := firewallAt(cmp.Or(r.load(namespace.id()+"/networkRuleSets/default"), &record{}).Body, "properties", service)
	wall.off = namespace.is("properties.publicNetworkAccess", "Disabled")
	why := r.keptOut(namespace, wall)
	switch {
	case why != "":
	case !r.tokenIsFor("servicebus.azure.net", "eventhubs.azure.net", r.Host):
		why = "The request has no token for the namespace."
	default:
		why = r.refusal(dataPlane, namespace.str("type")+"/messages/"+verb+"/action", r.entityID(namespace, entity))
	}
	if why != "" {
		return sim.Reply{}, sim.Errorf(http.StatusUnauthorized, "Unauthorized", "%s", why)
	}
	return sim.Reply{Status: http.StatusNoContent}, nil
}

// entityID is the scope of a queue, a topic or a hub, or of what is below one.
func (r *request) entityID(namespace doc, entity string) string {
	name, _, _ := strings.Cut(entity, "/")
	for _, collection := range []string{"/topics/", "/eventhubs/"} {
		if r.load(namespace.id()+collection+name) != nil {
			return namespace.id() + collection + entity
		}
	}
	return namespace.id() + "/queues/" + entity
}
