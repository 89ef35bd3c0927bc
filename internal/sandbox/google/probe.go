package google

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/tenon-iac/tenon/internal/catalog/google"
	"github.com/tenon-iac/tenon/internal/sandbox/sim"
)

// prober turns the objects of a store into trials.
type prober struct{ *sim.Tx }

// Trials implements sim.Cloud.
func (Cloud) Trials(c *sim.Call) ([]sim.Trial, error) {
	p := prober{c.Tx}
	var trials []sim.Trial
	for _, name := range p.names(pubSub, "projects/*/subscriptions/*") {
		trials = append(trials, p.deadLetterTrials(name)...)
	}
	for _, name := range p.names(logging, "projects/*/sinks/*") {
		// A sink to its own project's log bucket has no writer, and needs none.
		if sink := stored(p.Tx, logging, name); sink.has("writerIdentity") && !sink.flag("disabled") {
			trials = append(trials, p.sinkTrial(name, sink))
		}
	}
	for _, name := range p.names(container, clusterPath) {
		trials = append(trials, p.clusterTrials(name)...)
	}
	objects := p.objects()
	for _, o := range objects {
		for _, d := range dutiesOf(p.Tx, o) {
			t := p.dutyTrial(o.label(), d)
			if outcome, why := databaseObstacle(p.Tx, o, d); outcome == sim.Denied {
				t = t.Settle(outcome, why)
			} else {
				t.Doubt = why
			}
			trials = append(trials, t)
		}
		for _, s := range p.sendings(o) {
			trials = append(trials, p.sendingTrial(s))
		}
	}
	return slices.Concat(trials, p.federationTrials(), p.apiTrials(objects)), nil
}

// objects lists the resources that were made here, in any service.
func (p prober) objects() []object {
	var objects []object
	for _, served := range Objects(p.Tx) {
		key := objectKey(served.Service, served.Name)
		if o, ok := asObject(p.Tx, key, stored(p.Tx, served.Service, served.Name)); ok && !p.IsAssumed(key) {
			objects = append(objects, o)
		}
	}
	return objects
}

// names lists the objects of a service that were made here and match a route's pattern.
func (p prober) names(service, pattern string) []string {
	var names []string
	for _, key := range p.Below(objectKey(service, "projects")) {
		if name := strings.TrimPrefix(key, objectKey(service, "")); matches(pattern, name) && !p.IsAssumed(key) {
			names = append(names, name)
		}
	}
	return names
}

// standIn makes an object that is not declared.
func (p prober) standIn(service, name string) {
	if !p.Has(objectKey(service, name)) {
		p.Put(objectKey(service, name), doc{"name": name})
		p.Assume(objectKey(service, name), name)
	}
}

func projectOf(name string) string { return strings.Split(name, "/")[1] }

// as starts a POST by a workload with its service account's token.
func (p prober) as(who, email string, scopes ...string) sim.Trial {
	if len(scopes) == 0 {
		scopes = []string{scopePrefix + "cloud-platform"}
	}
	t := sim.Trial{
		Attempt: sim.Attempt{Who: who + " as " + email}, Method: http.MethodPost,
		Token: &sim.Token{Principal: "serviceAccount:" + strings.ToLower(email), Scopes: scopes},
	}
	if name, ours := accountName(strings.ToLower(email)); ours {
		if account := stored(p.Tx, iam, name); account == nil || account.flag("disabled") {
			return t.Settle(sim.Denied, "The service account is deleted or disabled, so it gets no token.")
		}
		if !madeHere(p.Tx, iam, name) {
			t.Excuse = outsideAccount
		}
	}
	return t
}

// call aims a trial at a custom method of a resource.
func call(t sim.Trial, what, service, name, verb string) sim.Trial {
	t.What, t.Where = what, name
	t.URL = (&url.URL{Scheme: "https", Host: service + domain, Path: cmp.Or(services()[service].base, "/v1/") + name + ":" + verb}).String()
	return t
}

// deadLetterTrials moves a message as the Pub/Sub service agent does: it
// publishes a copy and then acknowledges the original.
func (p prober) deadLetterTrials(name string) []sim.Trial {
	topic := stored(p.Tx, pubSub, name).str("deadLetterPolicy.deadLetterTopic")
	if topic == "" {
		return nil
	}
	agent := p.as("subscription "+path.Base(name), agentOf(google.PubSub, projectOf(name)))
	publish := call(agent, "publish a dead letter", pubSub, topic, "publish")
	if p.IsAssumed(objectKey(pubSub, topic)) {
		publish.Excuse = outsideTarget
	}
	return []sim.Trial{publish, call(agent, "acknowledge a dead-lettered message", pubSub, name, "acknowledge")}
}

func (p prober) sinkTrial(name string, sink doc) sim.Trial {
	t := p.as("sink "+projectOf(name)+"/"+path.Base(name), strings.TrimPrefix(sink.str("writerIdentity"), "serviceAccount:"))
	service, target, _ := strings.Cut(sink.str("destination"), domain+"/")
	t.What, t.Where = "export log entries", sink.str("destination")
	switch {
	case t.Outcome != "":
		return t
	case service == pubSub:
		p.standIn(pubSub, target)
		return call(t, "publish log entries", pubSub, target, "publish")
	case service == logging:
		return call(t, "route log entries", logging, target, "route")
	case service == bigQuery && madeHere(p.Tx, bigQuery, byID(p.Tx, target)):
		return p.aim(t, duty{permission: "bigquery.tables.updateData", service: bigQuery, name: byID(p.Tx, target)})
	case service == storage && madeHere(p.Tx, storage, "b/"+target):
		t.URL = "https://" + storage + domain + "/upload/storage/v1/b/" + url.PathEscape(target) + "/o?uploadType=media&name=stand-in"
		return t
	}
	return t.Settle(sim.Untried, "The destination and its policy are not in the sandbox.")
}

// clusterTrials has a node of each pool, and one that the cluster would
// provision, pull an image and write logs.
func (p prober) clusterTrials(name string) []sim.Trial {
	cluster := stored(p.Tx, container, name)
	var trials []sim.Trial
	for _, pool := range sim.Load[doc](p.Tx, p.Children(objectKey(container, name+"/nodePools"))) {
		who := fmt.Sprintf("node of pool %s in cluster %s", pool.str("name"), cluster.str("name"))
		trials = append(trials, p.nodeTrials(who, name, cluster, pool.sub("config"))...)
	}
	if cluster.flag("autoscaling.enableNodeAutoprovisioning") || cluster.flag("autopilot.enabled") {
		who := "auto-provisioned node in cluster " + cluster.str("name")
		trials = append(trials, p.nodeTrials(who, name, cluster, cluster.sub("autoscaling.autoprovisioningNodePoolDefaults"))...)
	}
	return trials
}

func (p prober) nodeTrials(who, name string, cluster, config doc) []sim.Trial {
	project, email := projectOf(name), config.str("serviceAccount")
	if cmp.Or(email, "default") == "default" {
		email = defaultAccount(project)
	}
	scopes := config.strs("oauthScopes")
	if len(scopes) == 0 && !cluster.flag("autopilot.enabled") {
		scopes = []string{scopePrefix + "logging.write", scopePrefix + "monitoring"}
	}
	node := p.as(who, email, scopes...)
	var trials []sim.Trial
	for _, repository := range p.repositoriesFor(node.Token.Principal, project) {
		trials = append(trials, pull(node, repository))
	}
	if cluster.str("loggingService") != "none" {
		t := call(node, "write logs", logging, "entries", "write")
		t.Where, t.Body = "projects/"+project, fmt.Sprintf(`{"logName": "projects/%s/logs/kubelet"}`, project)
		trials = append(trials, t)
	}
	return trials
}

// pull aims a trial at an image in a repository.
func pull(t sim.Trial, repository string) sim.Trial {
	parts := strings.Split(repository, "/")
	t.Method, t.What, t.Where = http.MethodGet, "pull an image", parts[3]+dockerSuffix+"/"+parts[1]+"/"+parts[5]
	t.URL = "https://" + parts[3] + dockerSuffix + "/v2/" + parts[1] + "/" + parts[5] + "/stand-in/manifests/latest"
	return t
}

// repositoriesFor guesses where a node's images are, which no configuration
// says: in the repositories whose policies name its account, else in one of its
// project's, else in a stand-in there.
func (p prober) repositoriesFor(member, project string) []string {
	var named, local []string
	for _, name := range p.names(artifactRegistry, "projects/*/locations/*/repositories/*") {
		if stored(p.Tx, artifactRegistry, name).str("format") != "DOCKER" {
			continue
		}
		if slices.ContainsFunc(loadPolicy(p.Tx, artifactRegistry, name).Bindings, func(b binding) bool { return slices.Contains(b.Members, member) }) {
			named = append(named, name)
		} else if projectOf(name) == project {
			local = append(local, name)
		}
	}
	switch {
	case named != nil:
		return named
	case local != nil:
		return local[:1]
	}
	name := "projects/" + project + "/locations/us/repositories/stand-in"
	p.standIn(artifactRegistry, name)
	return []string{name}
}
