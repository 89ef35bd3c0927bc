package azure

import (
	"net/http"
	"path"

	"github.com/tenon-iac/tenon/internal/sandbox/sim"
)

// This file has the services that keep scripts, workflows and pipelines. None is ever run.

func automationRows() []*kind {
	const (
		account  = "Microsoft.Automation/automationAccounts"
		workflow = "Microsoft.Logic/workflows"
		factory  = "Microsoft.DataFactory/factories"
	)
	return []*kind{
		{name: account, documents: map[string]string{"agentregistrationinformation": `{"endpoint": "https://{guid}.agentsvc.{location}.azure-automation.net",
			"keys": {"primary": "{guid}", "secondary": "{guid2}"}}`}},
		{name: account + "/runbooks", views: actions{"content": runbookContent}, actions: actions{"publish": setProperty("state", "Published")}},
		{name: account + "/configurations", views: actions{"content": func(_ *request, configuration doc) (sim.Reply, error) {
			return plainText(configuration.str("properties.source.value"))
		}}},
		{name: account + "/webhooks", secret: []string{"properties.uri"}},

		{name: workflow, defaults: props(`"state": "Enabled", "endpointsConfiguration": {"connector": {"outgoingIpAddresses": []},
			"workflow": {"accessEndpointIpAddresses": [], "outgoingIpAddresses": []}}`)},
		{name: workflow + "/triggers", always: []string{anyName}, actions: actions{"listcallbackurl": func(_ *request, trigger doc) (sim.Reply, error) {
			return sim.OK(doc{"method": "POST", "value": "https://" + madeUpHost(trigger) + "/invoke?sig=" + sim.StableUUID(keyOf(trigger.id()))})
		}}},

		{name: factory, defaults: props(`"version": "2018-06-01"`)},
		{
			name: factory + "/triggers", stateless: true, computed: []string{"properties.runtimeState"}, defaults: props(`"runtimeState": "Stopped"`),
			actions: actions{"start": setProperty("runtimeState", "Started"), "stop": setProperty("runtimeState", "Stopped")},
		},
		{name: factory + "/integrationRuntimes", stateless: true, actions: actions{"getstatus": func(_ *request, runtime doc) (sim.Reply, error) {
			return sim.OK(doc{"name": runtime.name(), "properties": doc{"type": runtime.get("properties.type"), "state": "Online", "typeProperties": doc{}}})
		}}},
	}
}

// setProperty is an action that sets one of a resource's properties.
func setProperty(name, value string) func(*request, doc) (sim.Reply, error) {
	return func(r *request, resource doc) (sim.Reply, error) {
		r.amend(resource.id(), func(rec *record) { rec.Body.set("properties."+name, value) })
		return r.answerDone(r.kindOf(resource.id()), path.Base(parseID(r.Path).kind)), nil
	}
}

func plainText(text string) (sim.Reply, error) {
	return sim.Reply{Header: http.Header{"Content-Type": {"text/powershell"}}, Body: []byte(text)}, nil
}

func runbookContent(r *request, runbook doc) (sim.Reply, error) {
	content := r.load(runbook.id()).Documents["content"]
	if content == nil {
		return sim.Reply{}, notFound("NotFound", "The runbook %s has no content here: the sandbox fetches no link.", runbook.name())
	}
	return plainText(content.str("text"))
}

// replaceDraft takes a runbook's text, which counts as published at once.
func replaceDraft(r *request, id resourceID) (sim.Reply, error) {
	runbook, err := r.owner(id)
	if err != nil {
		return sim.Reply{}, err
	}
	r.keep(runbook.id(), "content", doc{"text": string(r.Body)})
	return r.accepted(r.kindOf(runbook.id()), r.Now, "", true), nil
}
