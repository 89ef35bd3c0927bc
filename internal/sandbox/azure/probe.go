package azure

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/tenon-iac/tenon/internal/catalog/azure"
	"github.com/tenon-iac/tenon/internal/sandbox/sim"
)

// Trials implements sim.Cloud.
func (cl *Cloud) Trials(c *sim.Call) ([]sim.Trial, error) {
	r := &request{Call: c, kinds: cl.kinds}
	if err := r.finishDeletions(); err != nil {
		return nil, err
	}
	var trials []sim.Trial
	for _, pool := range r.all(azure.BatchPool) {
		trials = append(trials, r.poolTrials(pool)...)
	}
	trials = slices.Concat(trials, r.searchTrials(), r.workloadTrials())
	for _, endpoint := range r.all(azure.PrivateEndpoint) {
		trials = append(trials, r.resolverTrials(endpoint)...)
	}
	return trials, nil
}

// workloadTrials lists what apps, clusters, machines and encrypted resources need:
// first what their settings say, and then what their grants do.
func (r *request) workloadTrials() []sim.Trial {
	trials := slices.Concat(r.customerKeyTrials(), r.certificateTrials(), r.containerGroupTrials())
	workloads := r.machineWorkloads()
	for _, s := range r.sites() {
		trials = append(trials, r.siteTrials(s)...)
		workloads = append(workloads, s.workload)
	}
	for _, app := range slices.Concat(r.all(azure.ContainerApp), r.all(azure.ContainerJob)) {
		trials = append(trials, r.containerAppTrials(app)...)
		workloads = append(workloads, r.containerWorkload(app))
	}
	for _, cluster := range r.all(azure.KubernetesCluster) {
		if r.isAssumed(cluster.id()) {
			continue
		}
		trials = append(trials, r.clusterTrials(cluster)...)
		workloads = append(workloads, r.podWorkloads(cluster)...)
	}
	return r.grantTrials(workloads, trials)
}

func tokenFor(principal, resource string) *sim.Token {
	return &sim.Token{Principal: principal, Tenant: Tenant, Scopes: []string{resource}}
}

// searchTrials has each holder of a role that reads indexes query each service
// in the role's scope.
func (r *request) searchTrials() []sim.Trial {
	var trials []sim.Trial
	services := r.all(azure.SearchService)
	for _, assignment := range r.all(azure.RoleAssignment) {
		if !permits(r.roleOf(assignment), dataPlane, queryAction) {
			continue
		}
		for _, service := range services {
			if within(service.id(), assignment.str("properties.scope")) {
				trials = append(trials, r.queryTrial(assignment.str("properties.principalId"), service))
			}
		}
	}
	// A principal with two roles need only try once.
	seen := map[sim.Attempt]bool{}
	return slices.DeleteFunc(trials, func(t sim.Trial) (repeated bool) {
		repeated, seen[t.Attempt] = seen[t.Attempt], true
		return repeated
	})
}

func (r *request) queryTrial(principal string, service doc) sim.Trial {
	host := service.name() + searchSuffix
	t := sim.Trial{
		Attempt: sim.Attempt{Who: "principal " + principal, What: "query an index", Where: host},
		URL:     "https://" + host + "/indexes/stand-in/docs?api-version=2024-07-01&search=*",
		Header:  http.Header{originHeader: {fromAnywhere}},
		Token:   tokenFor(principal, "https://search.azure.com"),
	}
	if h, isClient := r.holderOf(entryKey("client", principal)); isClient {
		t.Token.Principal = r.load(h.ID).Body.str("properties.principalId")
		t.Who = fmt.Sprintf("identity %s (the role was given to its client ID)", path.Base(h.ID))
	} else if h, known := r.holderOf(entryKey("principal", principal)); known {
		t.Who = "identity " + path.Base(h.ID)
	}
	return t
}

// resolverTrials has an endpoint's own network look up each of its hosts.
func (r *request) resolverTrials(endpoint doc) []sim.Trial {
	network := r.load(parseID(endpoint.str("properties.subnet.id")).parent).Body
	link := linkOf(endpoint)
	var trials []sim.Trial
	for _, h := range r.hostsOf(endpoint) {
		// Any endpoint to the same host in this network is as good as this one.
		right := r.privateAddresses(network.id(), link.str(linkTarget), h.host)
		t := sim.Trial{
			Attempt: sim.Attempt{
				Who: "network " + network.name(), What: fmt.Sprintf("resolve the host of private endpoint %s to %s", endpoint.name(), h.address), Where: h.host,
			},
			URL: "https://" + resolverHost + "/?" + url.Values{"network": {network.id()}, "name": {h.host}}.Encode(),
			Judge: func(body []byte) string {
				var found resolution
				if json.Unmarshal(body, &found) == nil && found.leadsTo(right) {
					return ""
				}
				return "In this network, " + found.How + "."
			},
		}
		if status := link.str(linkState + ".status"); !strings.EqualFold(status, "Approved") {
			t = t.Settle(sim.Denied, "The endpoint's connection is "+status+", and carries nothing until it is approved.")
		} else if len(network.strs("properties.dhcpOptions.dnsServers")) > 0 {
			t = t.Settle(sim.Untried, "The network has DNS servers of its own.")
		} else if privateAlias(h.host) == h.host && !strings.Contains(h.host, ".privatelink.") {
			t = t.Settle(sim.Untried, "The sandbox does not know which private name public DNS gives for this host.")
		}
		trials = append(trials, t)
	}
	return trials
}
