package azure

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/tenon-iac/tenon/internal/catalog/azure"
	"github.com/tenon-iac/tenon/internal/sandbox/sim"
)

// This file is the trials that follow from grants. A data role on a service says
// that its holder means to use the service, so whatever runs as the holder tries
// that, from its own network.

// dataUse is one call to a service's data plane.
type dataUse struct {
	what string
	// action is what a role must hold for it, and service the last part of the
	// host's name, after the resource's own.
	action, service string
	// in is the ARM collection of the thing that it calls, and route the method
	// and the path, in which NAME stands for that thing's name.
	in, route string
}

// dataUses lists, by a resource's type, the calls that tell whether a role works.
// A holder makes the first that its role allows.
var dataUses = map[string][]dataUse{
	azure.KeyVault: {
		{"read a secret", azure.KeyVault + "/secrets/getSecret/action", vaultSuffix, "secrets", "GET /secrets/NAME"},
		{"read a key", azure.KeyVault + "/keys/read", vaultSuffix, "keys", "GET /keys/NAME"},
	},
	azure.StorageAccount: {
		{"list blobs", blobActions + "read", ".blob" + storageSuffix, "blobServices/default/containers", "GET /NAME?restype=container&comp=list"},
		{"peek at a queue", messageActions + "read", ".queue" + storageSuffix, "queueServices/default/queues", "GET /NAME/messages?peekonly=true"},
		{"send to a queue", messageActions + "add/action", ".queue" + storageSuffix, "queueServices/default/queues", "POST /NAME/messages"},
		{"query a table", entityActions + "read", ".table" + storageSuffix, "tableServices/default/tables", "GET /NAME()"},
	},
	azure.ServiceBusNamespace: messageUses(azure.ServiceBusNamespace),
	azure.EventHubNamespace:   messageUses(azure.EventHubNamespace),
}

func messageUses(namespace string) []dataUse {
	return []dataUse{
		{"receive a message", namespace + "/messages/receive/action", busSuffix, "", "DELETE /NAME/messages/head"},
		{"send a message", namespace + "/messages/send/action", busSuffix, "", "POST /NAME/messages"},
	}
}

func usesOf(target doc) []dataUse {
	for name, uses := range dataUses {
		if target.is("type", name) {
			return uses
		}
	}
	return nil
}

func (u dataUse) host(target doc) string { return strings.ToLower(target.name()) + u.service }

// aim points a trial that has a token at what a scope names in a target, or else
// at a stand-in.
func (r *request) aim(t sim.Trial, u dataUse, target doc, scope string) sim.Trial {
	if t.Outcome != "" {
		return t
	}
	name := "standin"
	switch below := strings.Split(strings.Trim(scope[min(len(scope), len(target.id())):], "/"), "/"); {
	case u.service == busSuffix && len(below) > 1:
		name = strings.Join(below[1:], "/")
	case u.in != "" && strings.EqualFold(path.Dir(path.Join(below...)), u.in):
		name = path.Base(scope)
	case u.service == vaultSuffix && (shelf{r, target, collection(u.in)}).item(name) != nil:
	case u.in == string(secrets):
		_, _ = shelf{r, target, secrets}.addSecret(name, doc{"value": ""}) // The call reports a stand-in that is missing.
	case u.in == string(keys):
		_, _ = shelf{r, target, keys}.addKey(name, doc{"kty": "EC"})
	case u.in != "" && r.load(target.id()+"/"+u.in+"/"+name) == nil:
		_ = r.put(parseID(target.id()+"/"+u.in+"/"+name), doc{})
	}
	method, route, _ := strings.Cut(u.route, " ")
	t.Method, t.URL = method, "https://"+u.host(target)+strings.Replace(route, "NAME", (&url.URL{Path: name}).EscapedPath(), 1)
	t.Token = tokenFor(t.Token.Principal, "https://"+u.host(target))
	if u.service == vaultSuffix {
		t.Token = tokenFor(t.Token.Principal, vaultAudience)
	}
	return t
}

// useService has a trial that has a token use the service whose host is its
// Where, in the first way that its roles allow.
func (r *request) useService(t sim.Trial) sim.Trial {
	var target doc
	switch host := t.Where; {
	case t.Outcome != "":
		return t
	case strings.HasSuffix(host, cosmosSuffix) && r.byHost(host) != nil:
		return readCosmos(t, r.byHost(host))
	case strings.HasSuffix(host, storageSuffix):
		target = r.storageAccountAt(host)
	case strings.HasSuffix(host, busSuffix):
		target = r.namespaceAt(host)
	}
	uses := slices.DeleteFunc(slices.Clone(usesOf(target)), func(u dataUse) bool { return u.host(target) != t.Where })
	if len(uses) == 0 {
		return t.Settle(sim.Untried, "The host is not one whose calls the sandbox decides.")
	}
	for _, g := range r.grantsOf(t.Token.Principal) {
		if u, found := firstAllowed(uses, g.role); found && overlaps(g.scope, target.id()) {
			return r.aim(t, u, target, g.scope)
		}
	}
	return r.aim(t, uses[0], target, "")
}

func firstAllowed(uses []dataUse, role doc) (dataUse, bool) {
	if at := slices.IndexFunc(uses, func(u dataUse) bool { return permits(role, dataPlane, u.action) }); at >= 0 {
		return uses[at], true
	}
	return dataUse{}, false
}

func readCosmos(t sim.Trial, account doc) sim.Trial {
	if t.Outcome == "" {
		t.Method, t.URL = http.MethodGet, "https://"+account.name()+cosmosSuffix+"/"
		t.Token = tokenFor(t.Token.Principal, cosmosAudience)
	}
	return t
}

// machineWorkloads are the virtual machines, each in the subnet of its first interface.
func (r *request) machineWorkloads() []workload {
	var machines []workload
	for _, machine := range r.all("Microsoft.Compute/virtualMachines") {
		w := workload{who: "virtual machine " + machine.name(), body: machine, origin: fromAnywhere}
		for _, nic := range slices.Backward(machine.docs("properties.networkProfile.networkInterfaces")) {
			for _, configuration := range r.find(nic.id(), azure.NetworkInterface).docs("properties.ipConfigurations") {
				w.origin = cmp.Or(configuration.str("properties.subnet.id"), w.origin)
			}
		}
		machines = append(machines, w)
	}
	return machines
}

// holders makes the trials that follow from grants.
type holders struct {
	*request
	workloads []workload
	// tried has the principal and host of each trial so far, with who made it.
	tried  map[[2]string][]string
	trials []sim.Trial
}

// grantTrials adds to the trials so far those that grants call for, unless the
// same workload calls the same host already.
func (r *request) grantTrials(workloads []workload, trials []sim.Trial) []sim.Trial {
	h := holders{request: r, workloads: workloads, tried: map[[2]string][]string{}}
	for _, t := range trials {
		h.add(t)
	}
	for _, name := range slices.Sorted(maps.Keys(dataUses)) {
		for _, target := range r.all(name) {
			h.tryRoles(target)
			h.tryAccessPolicies(target)
		}
	}
	for _, account := range r.all(azure.CosmosAccount) {
		h.tryCosmos(account)
	}
	return h.trials
}

func (h *holders) add(t sim.Trial) {
	h.trials = append(h.trials, t)
	if address, err := url.Parse(t.URL); err == nil && t.Token != nil {
		key := [2]string{t.Token.Principal, sim.RealHost(address.Host)}
		h.tried[key] = append(h.tried[key], t.Who)
	}
}

// try has each workload that runs as a principal make a call. If none does, the
// identity makes it alone when alone is set, from a network that is not known.
func (h *holders) try(principal, what, host string, alone bool, aim func(sim.Trial) sim.Trial) {
	owner, managed := h.holderOf(entryKey("principal", principal))
	carried := false
	for _, w := range h.workloads {
		if identity, has := identitiesOf(w.body)[principal]; has {
			carried = true
			if t := h.signInAs(w.trial(what, host), w, identity, ""); !slices.Contains(h.tried[[2]string{principal, host}], t.Who) {
				h.add(aim(t))
			}
		}
	}
	if managed && alone && !carried && len(h.tried[[2]string{principal, host}]) == 0 {
		t := workload{who: "identity " + path.Base(owner.ID), origin: fromAnywhere}.trial(what, host)
		t.Token = tokenFor(principal, "")
		h.add(aim(t))
	}
}

func (h *holders) assignmentsIn(target doc) []doc {
	return h.bodies(h.keysBelow(target.id(), func(id resourceID) bool { return id.is(azure.RoleAssignment) }))
}

// tryRoles is for the roles on a service or on something in it. Only a vault can
// ignore a role, so only there is one worth trying without a workload.
func (h *holders) tryRoles(target doc) {
	for _, assignment := range h.assignmentsIn(target) {
		if u, found := firstAllowed(usesOf(target), h.roleOf(assignment)); found {
			h.try(assignment.str("properties.principalId"), u.what, u.host(target), u.service == vaultSuffix, func(t sim.Trial) sim.Trial {
				return h.aim(t, u, target, assignment.str("properties.scope"))
			})
		}
	}
}

func (h *holders) tryAccessPolicies(vault doc) {
	for _, policy := range vault.docs(vaultPolicies) {
		for _, u := range usesOf(vault) {
			if containsFold(policy.strs("permissions."+u.in), "get") {
				h.try(strings.ToLower(policy.str("objectId")), u.what, u.host(vault), true, func(t sim.Trial) sim.Trial { return h.aim(t, u, vault, "") })
			}
		}
	}
}

// tryCosmos is for the holders of the account's own roles and, where keys are
// off, of an Azure role on it that would otherwise have led to its data by a key.
func (h *holders) tryCosmos(account doc) {
	assignments := h.children(account.id(), "sqlRoleAssignments")
	for _, assignment := range h.assignmentsIn(account) {
		if account.flag("properties.disableLocalAuth") && permits(h.roleOf(assignment), controlPlane, azure.CosmosAccount+"/readonlykeys/action") {
			assignments = append(assignments, assignment)
		}
	}
	for _, assignment := range assignments {
		if cosmosAPI(account) == "Sql" {
			h.try(strings.ToLower(assignment.str("properties.principalId")), "connect to Cosmos DB", account.name()+cosmosSuffix, true, func(t sim.Trial) sim.Trial {
				return readCosmos(t, account)
			})
		}
	}
}
