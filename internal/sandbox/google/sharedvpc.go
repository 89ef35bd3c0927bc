package google

import (
	"slices"
	"strings"

	"github.com/tenon-iac/tenon/internal/catalog/google"
	"github.com/tenon-iac/tenon/internal/sandbox/sim"
)

// This file holds what lies in a Shared VPC to its host's attachments and grants.

func hostOf(tx *sim.Tx, project string) (host string) {
	tx.Get(hostKey(project), &host)
	return host
}

func isHost(tx *sim.Tx, project string) bool {
	return stored(tx, compute, "projects/"+project).str("xpnProjectStatus") == "HOST"
}

// mayBeHost reports whether a project is a host, or may have become one long ago:
// neither it nor its being a host is made here.
func (r *request) mayBeHost(project string) bool {
	ours := madeHere(r.Tx, resourceManager, "projects/"+project) || r.declares("google_compute_shared_vpc_host_project", "project", project)
	return isHost(r.Tx, project) || !ours && !r.Declared.Empty()
}

// subnetUse says where a service's objects name subnets, and whose agents put them
// there. With no agents it is whoever makes the call.
type subnetUse struct {
	paths  []string
	agents []string
}

// apisAgent stands for the agent that belongs to no one API.
const apisAgent = "cloudservices"

var subnetUses = map[string]subnetUse{
	container:   {[]string{"networkConfig.subnetwork"}, []string{container, apisAgent}},
	cloudRun:    {[]string{"template.vpcAccess.networkInterfaces.*.subnetwork", "template.template.vpcAccess.networkInterfaces.*.subnetwork"}, []string{cloudRun}},
	compute:     {[]string{"networkInterfaces.*.subnetwork", "subnetwork"}, nil},
	"composer":  {[]string{"config.nodeConfig.subnetwork"}, []string{"composer"}},
	"dataproc":  {[]string{"config.gceClusterConfig.subnetworkUri", "environmentConfig.executionConfig.subnetworkUri"}, []string{"dataproc"}},
	"vpcaccess": {nil, []string{"vpcaccess", apisAgent}},
}

const subnetPath = "projects/*/regions/*/subnetworks/*"

// sharedSubnets lists the subnets of other projects that an object is in.
func sharedSubnets(tx *sim.Tx, o object) []string {
	var names []string
	for _, at := range subnetUses[o.service].paths {
		names = append(names, o.texts(at)...)
	}
	if matches(connectorPath, o.name) && o.has("subnet.projectId") {
		names = append(names, "projects/"+o.str("subnet.projectId")+"/regions/"+strings.Split(o.name, "/")[3]+"/subnetworks/"+o.str("subnet.name"))
	}
	var shared []string
	for _, name := range names {
		if name = byID(tx, name); matches(subnetPath, name) && projectOf(name) != o.project && !strings.Contains(o.name, "/nodePools/") {
			shared = append(shared, name)
		}
	}
	return shared
}

// checkSharedSubnets refuses a subnet of a host that the object's project is not
// attached to. Unless the host or the attachment is made here, it may have been long ago.
func (r *request) checkSharedSubnets(o, old object) error {
	for _, subnet := range sharedSubnets(r.Tx, o) {
		host := projectOf(subnet)
		ours := isHost(r.Tx, host) || hostOf(r.Tx, o.project) != "" ||
			r.declares("google_compute_shared_vpc_host_project", "project", host) ||
			r.declares("google_compute_shared_vpc_service_project", "service_project", o.project)
		if ours && hostOf(r.Tx, o.project) != host && !slices.Contains(sharedSubnets(r.Tx, old), subnet) {
			return invalid("The project %s is not attached to the Shared VPC host %s, so it cannot use %s.", o.project, host, subnet)
		}
	}
	return nil
}

func subnetDuties(tx *sim.Tx, o object) []duty {
	var duties []duty
	for _, subnet := range sharedSubnets(tx, o) {
		// The host's grants belong with whatever shares its subnet.
		ours := madeHere(tx, compute, subnet) || hostOf(tx, o.project) != ""
		for _, name := range subnetUses[o.service].agents {
			account := agentOf(name+domain, o.project)
			if name == apisAgent {
				account = accountFor(google.APIsAgent, o.project)
			}
			duties = append(duties, duty{
				account: account, what: "use a shared subnet", permission: "compute.subnetworks.use",
				service: compute, name: subnet, atWrite: true, ours: ours,
			})
			if name == container {
				duties = append(duties, duty{
					account: account, what: "have the host's agent set up its network", permission: "container.hostServiceAgent.use",
					service: resourceManager, name: "projects/" + projectOf(subnet), atWrite: true, ours: ours,
				})
			}
		}
	}
	return duties
}
