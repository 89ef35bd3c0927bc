package azure

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/tenon-iac/tenon/internal/catalog/azure"
	"github.com/tenon-iac/tenon/internal/sandbox/sim"
)

// This file is AKS. A cluster's node pools are stored as its children, and what
// Azure makes for it is in its node resource group.

const (
	clusterPools    = "properties.agentPoolProfiles"
	kubeletIdentity = "properties.identityProfile.kubeletidentity"
	nodeGroupName   = "properties.nodeResourceGroup"
	clusterIssuer   = "properties.oidcIssuerProfile.issuerURL"
	clusterZone     = "properties.apiServerAccessProfile.privateDNSZone"
	podIdentityOn   = "properties.securityProfile.workloadIdentity.enabled"
	poolSubnetID    = "properties.vnetSubnetID"

	defaultKubernetes = "1.33"
)

// addOnsWithIdentities are those for which AKS makes an identity, in lower case.
var addOnsWithIdentities = []string{"aciconnectorlinux", "azurekeyvaultsecretsprovider", "azurepolicy", "httpapplicationrouting", "ingressapplicationgateway", "omsagent"}

func clusterKinds() []*kind {
	return []*kind{{
		name: azure.KubernetesCluster, tracked: true, writes: withOperation, slowDelete: true, identities: bothIdentities,
		namePattern: `[a-zA-Z0-9]([-\w]{0,61}[a-zA-Z0-9])?`, badName: "InvalidParameter",
		fixed:    []string{nodeGroupName, "properties.dnsPrefix"},
		computed: []string{"properties.resourceUID"},
		absent:   []string{"properties.privateFQDN", clusterIssuer},
		secret:   []string{"properties.servicePrincipalProfile.secret", "properties.windowsProfile.adminPassword"},
		defaults: `{"kind": "Base", "sku": {"name": "Base", "tier": "Free"}, "properties": {
			"powerState": {"code": "Running"}, "enableRBAC": true, "supportPlan": "KubernetesOfficial", "maxAgentPools": 100,
			"servicePrincipalProfile": {"clientId": "msi"}, "autoUpgradeProfile": {"nodeOSUpgradeChannel": "NodeImage"},
			"securityProfile": {}, "oidcIssuerProfile": {"enabled": false}, "workloadAutoScalerProfile": {},
			"metricsProfile": {"costAnalysis": {"enabled": false}}, "bootstrapProfile": {"artifactSource": "Direct"},
			"storageProfile": {"diskCSIDriver": {"enabled": true}, "fileCSIDriver": {"enabled": true}, "snapshotController": {"enabled": true}},
			"networkProfile": {"networkPolicy": "none", "networkDataplane": "azure", "loadBalancerSku": "standard",
				"serviceCidr": "10.0.0.0/16", "dnsServiceIP": "10.0.0.10", "outboundType": "loadBalancer", "ipFamilies": ["IPv4"]}}}`,
		admit: admitCluster, settle: settleCluster, show: showCluster, members: clusterMembers,
		removed: func(r *request, cluster doc) error { return r.remove(nodeGroupOf(cluster)) },
		actions: actions{
			"listclusterusercredential":           listCredentials("clusterUser"),
			"listclusteradmincredential":          listCredentials("clusterAdmin"),
			"listclustermonitoringusercredential": listCredentials("clusterMonitoringUser"),
			"resetserviceprincipalprofile":        resetServicePrincipal,
		},
	}, {
		name: azure.NodePool, writes: withOperation, slowDelete: true, busyParent: true,
		namePattern: `[a-z][a-z0-9]{0,11}`, badName: "InvalidParameter",
		fixed: []string{poolSubnetID, "properties.osType"},
		// Azure also fills in upgradeSettings, which the azurerm plugin then plans to remove forever.
		defaults: `{"properties": {"count": 1, "vmSize": "Standard_D4d_v4", "osDiskSizeGB": 128, "osDiskType": "Managed", "kubeletDiskType": "OS",
			"type": "VirtualMachineScaleSets", "enableAutoScaling": false, "scaleDownMode": "Delete", "powerState": {"code": "Running"},
			"enableNodePublicIP": false, "mode": "User", "osType": "Linux", "enableFIPS": false,
			"securityProfile": {"sshAccess": "LocalUser", "enableVTPM": false, "enableSecureBoot": false}}}`,
		admit: admitNodePool, guard: guardNodePool,
	}}
}

func clusterRoutes() routes {
	return routes{
		"GET microsoft.containerservice/locations/orchestrators":                    listKubernetesVersions,
		"GET microsoft.containerservice/managedclusters/availableagentpoolversions": listPoolVersions,
	}
}

func nodeGroupOf(cluster doc) string {
	return subscriptionID + "/resourceGroups/" + cluster.str(nodeGroupName)
}

// controlPlanePrincipal is "" for a cluster that signs in as an application.
func controlPlanePrincipal(cluster doc) string {
	if principals := slices.Sorted(maps.Keys(identitiesOf(cluster))); len(principals) > 0 {
		return principals[0]
	}
	return ""
}

// withPatch gives a version such as 1.33 the patch number that it stands for.
func withPatch(version string) string {
	if strings.Count(version, ".") == 1 {
		return version + ".5"
	}
	return version
}

func admitCluster(r *request, w *write) error {
	p, location := w.body.obj("properties"), w.body.str("location")
	switch {
	case w.old == nil && len(w.body.docs(clusterPools)) == 0 && !w.body.is("sku.name", "Automatic"):
		return badRequest("InvalidParameter", "A cluster needs at least one agent pool.")
	case w.body.flag(podIdentityOn) && !p.flag("oidcIssuerProfile.enabled"):
		return badRequest("WorkloadIdentityRequiresOIDCIssuer", "Workload identity needs the OIDC issuer to be enabled.")
	case w.old.flag("properties.oidcIssuerProfile.enabled") && !p.flag("oidcIssuerProfile.enabled"):
		return badRequest("OIDCIssuerFeatureCannotBeDisabled", "The OIDC issuer cannot be disabled once it is enabled.")
	case p.flag("disableLocalAccounts") && !p.has("aadProfile"):
		return badRequest("BadRequest", "Local accounts can be disabled only on a cluster with Microsoft Entra ID.")
	}
	w.once("properties.resourceUID", r.newVersionID)
	p["kubernetesVersion"] = cmp.Or(p.str("kubernetesVersion"), w.old.str("properties.kubernetesVersion"), defaultKubernetes)
	p["currentKubernetesVersion"] = withPatch(p.str("kubernetesVersion"))
	p["nodeResourceGroup"] = cmp.Or(p.str("nodeResourceGroup"), "MC_"+parseID(w.parent.id()).name+"_"+w.body.name()+"_"+location)
	if p.has("aadProfile") && p.str("aadProfile.tenantID") == "" {
		p.set("aadProfile.tenantID", Tenant)
	}
	if p.flag("oidcIssuerProfile.enabled") {
		w.body.set(clusterIssuer, "https://"+location+".oic.prod-aks.azure.com/"+Tenant+"/"+sim.StableUUID(p.str("resourceUID"))+"/")
	}
	for _, step := range []func(*request, *write) error{admitNodeGroup, admitClusterHosts, admitClusterNetwork, admitKubelet, admitAddOns} {
		if err := step(r, w); err != nil {
			return err
		}
	}
	w.carried = w.body.docs(clusterPools)
	w.body.set(clusterPools, nil)
	return nil
}

// admitNodeGroup makes a new cluster's node resource group.
func admitNodeGroup(r *request, w *write) error {
	switch group := nodeGroupOf(w.body); {
	case w.old != nil:
		return nil
	case !parseID(group).is(azure.ResourceGroup):
		return badRequest("InvalidParameter", "'%s' is not a valid name for a node resource group.", w.body.str(nodeGroupName))
	case r.load(group) != nil:
		return badRequest("NodeResourceGroupAlreadyExists", "The node resource group %s exists already. AKS must make it itself.", w.body.str(nodeGroupName))
	default:
		return r.put(parseID(group), doc{"location": w.body.str("location"), "managedBy": w.id()})
	}
}

func admitClusterHosts(r *request, w *write) error {
	p, domain := w.body.obj("properties"), w.body.str("location")+".azmk8s.io"
	label := cmp.Or(p.str("fqdnSubdomain"), cmp.Or(p.str("dnsPrefix"), w.body.name())+"-"+shortHash(w.id()))
	p["fqdn"] = label + ".hcp." + domain
	p["azurePortalFQDN"] = label + ".portal.hcp." + domain
	if !p.flag("apiServerAccessProfile.enablePrivateCluster") {
		return nil
	}
	w.body.set(clusterZone, cmp.Or(w.body.str(clusterZone), "system"))
	zone := parseID(w.body.str(clusterZone))
	if !zone.is(azure.PrivateZone) {
		p["privateFQDN"] = label + "." + sim.StableUUID(w.id()) + ".privatelink." + domain
		return nil
	}
	p["privateFQDN"] = label + "." + zone.name
	validName := regexp.MustCompile(`(?i)^([a-z0-9-]{1,32}\.)?private(link)?\.` + regexp.QuoteMeta(domain) + `$`)
	switch {
	case w.old != nil:
	case !validName.MatchString(zone.name):
		return badRequest("BadRequest", "The private DNS zone of a cluster in this region must be named privatelink.%s, or be a subzone of that, not %s.", domain, zone.name)
	case r.load(zone.path) == nil:
		return badRequest("InvalidPrivateDNSZoneResourceID", "The private DNS zone %s was not found.", zone.path)
	case w.body.has("identity.principalId"):
		return badRequest("BadRequest", "A cluster with a private DNS zone of its own needs a user-assigned identity.")
	default:
		return r.checkControlPlane(w.body, azure.PrivateZone+"/A/write", zone.path, "CustomPrivateDNSZoneMissingPermissionError")
	}
	return nil
}

// checkControlPlane refuses a cluster whose managed identity may not do what
// making the cluster takes.
func (r *request) checkControlPlane(cluster doc, action, resource, code string) error {
	if principal := controlPlanePrincipal(cluster); principal != "" && !r.principalMay(principal, action, resource) {
		return badRequest(code, "The cluster's identity must be allowed %s on %s before the cluster is made.", action, resource)
	}
	return nil
}

func admitClusterNetwork(r *request, w *write) error {
	network := w.body.obj("properties.networkProfile")
	if network.str("networkPlugin") == "" {
		network.merge(doc{"networkPlugin": "azure", "networkPluginMode": "overlay"})
	}
	if network.is("networkPlugin", "kubenet") || network.is("networkPluginMode", "overlay") {
		w.once("properties.networkProfile.podCidr", func() string { return "10.244.0.0/16" })
	}
	for _, name := range []string{"podCidr", "serviceCidr"} {
		if network.has(name) && len(network.strs(name+"s")) == 0 {
			network[name+"s"] = []string{network.str(name)}
		}
	}
	if !network.is("outboundType", "loadBalancer") {
		return nil
	}
	if err := network.fill(parseDoc(`{"loadBalancerProfile": {"backendPoolType": "nodeIPConfiguration"}}`)); err != nil {
		return err
	}
	balancer := network.obj("loadBalancerProfile")
	if balancer.has("outboundIPs") || balancer.has("outboundIPPrefixes") {
		balancer["effectiveOutboundIPs"] = slices.Concat(balancer.docs("outboundIPs.publicIPs"), balancer.docs("outboundIPPrefixes.publicIPPrefixes"))
		return nil
	}
	address := nodeGroupOf(w.body) + "/providers/Microsoft.Network/publicIPAddresses/" + sim.StableUUID(w.id()+" outbound")
	balancer["effectiveOutboundIPs"] = []doc{{"id": address}}
	if err := balancer.fill(parseDoc(`{"managedOutboundIPs": {"count": 1}}`)); err != nil || r.load(address) != nil {
		return err
	}
	return r.put(parseID(address), doc{"location": w.body.str("location"), "sku": doc{"name": "Standard"}, "properties": doc{"publicIPAllocationMethod": "Static"}})
}

// clusterIdentity finds or makes an identity in the node resource group, and
// describes it as a cluster does.
func (r *request) clusterIdentity(cluster doc, name string) (doc, error) {
	id := nodeGroupOf(cluster) + "/providers/" + azure.Identity + "/" + name
	if r.load(id) == nil {
		if err := r.put(parseID(id), doc{"location": cluster.str("location")}); err != nil {
			return nil, err
		}
	}
	return identityProfile(r.load(id).Body), nil
}

func identityProfile(identity doc) doc {
	return doc{"resourceId": identity.id(), "clientId": identity.str("properties.clientId"), "objectId": identity.str("properties.principalId")}
}

func admitKubelet(r *request, w *write) error {
	given := w.body.obj(kubeletIdentity)
	switch id := given.str("resourceId"); {
	case controlPlanePrincipal(w.body) == "":
		return nil
	case id == "" && w.old.has(kubeletIdentity), id != "" && w.old.is(kubeletIdentity+".resourceId", id):
		w.body.set(kubeletIdentity, w.old.get(kubeletIdentity))
		return nil
	case id == "":
		made, err := r.clusterIdentity(w.body, w.body.name()+"-agentpool")
		w.body.set(kubeletIdentity, made)
		return err
	case w.body.has("identity.principalId"):
		return badRequest("CustomKubeletIdentityOnlySupportedOnUserAssignedMSICluster", "A cluster with a kubelet identity of its own needs a user-assigned identity.")
	}
	identity := r.find(given.str("resourceId"), azure.Identity)
	actual := identityProfile(identity)
	differs := func(name string) bool { return given.str(name) != "" && !given.is(name, actual.str(name)) }
	if r.isAssumed(identity.id()) {
		return nil
	}
	if identity == nil || differs("clientId") || differs("objectId") {
		return badRequest("InvalidParameter", "The kubelet identity's resource ID, client ID and object ID must be those of one identity that exists.")
	}
	given.merge(doc{"clientId": actual["clientId"], "objectId": actual["objectId"]})
	return r.checkControlPlane(w.body, azure.Identity+"/assign/action", identity.id(), "CustomKubeletIdentityMissingPermissionError")
}

// admitAddOns gives each add-on that is on, and needs one, an identity.
func admitAddOns(r *request, w *write) error {
	addOns := map[string]doc{"webapprouting": w.body.obj("properties.ingressProfile.webAppRouting")}
	for name, addOn := range w.body.obj("properties.addonProfiles") {
		if containsFold(addOnsWithIdentities, name) {
			addOns[strings.ToLower(name)] = asDoc(addOn)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(addOns)) {
		addOn := addOns[name]
		if !addOn.flag("enabled") || controlPlanePrincipal(w.body) == "" {
			continue
		}
		identity, err := r.clusterIdentity(w.body, name+"-"+w.body.name())
		if err != nil {
			return err
		}
		addOn["identity"] = identity
		if name == "ingressapplicationgateway" {
			made := nodeGroupOf(w.body) + "/providers/Microsoft.Network/applicationGateways/" + cmp.Or(addOn.str("config.applicationGatewayName"), "applicationgateway")
			addOn.set("config.effectiveApplicationGatewayId", cmp.Or(addOn.str("config.applicationGatewayId"), made))
		}
	}
	return nil
}

// settleCluster moves the pools that a write lists into children. Those that it
// leaves out stay, as they do in Azure.
func settleCluster(r *request, w *write) error {
	for i, profile := range w.carried {
		if i == 0 && !profile.has("mode") {
			profile["mode"] = "System"
		}
		if profile.name() == "" || strings.Contains(profile.name(), "/") {
			return badRequest("InvalidParameter", "Each agent pool needs a valid name.")
		}
		if err := r.put(parseID(w.id()+"/agentPools/"+profile.name()), doc{"properties": profile.clone().merge(doc{"name": nil})}); err != nil {
			return err
		}
	}
	return nil
}

func showCluster(r *request, cluster doc) {
	profiles := []doc{}
	for _, pool := range r.children(cluster.id(), "agentPools") {
		profiles = append(profiles, pool.obj("properties").merge(doc{"name": pool.name()}))
	}
	cluster.set(clusterPools, profiles)
}

func admitNodePool(r *request, w *write) error {
	pool, network := w.body.obj("properties"), w.parent.obj("properties.networkProfile")
	pool["orchestratorVersion"] = cmp.Or(pool.str("orchestratorVersion"), w.old.str("properties.orchestratorVersion"), w.parent.str("properties.kubernetesVersion"))
	pool["currentOrchestratorVersion"] = withPatch(pool.str("orchestratorVersion"))
	system, pods := "Ubuntu", 30
	if pool.is("osType", "Windows") {
		system = "Windows2022"
	}
	switch {
	case network.is("networkPlugin", "kubenet"):
		pods = 110
	case network.is("networkPluginMode", "overlay"):
		pods = 250
	}
	pool["osSKU"] = cmp.Or(pool.str("osSKU"), system)
	pool["maxPods"] = cmp.Or(pool.num("maxPods"), pods)
	pool["osDiskSizeGB"] = cmp.Or(pool.num("osDiskSizeGB"), 128)
	pool["nodeImageVersion"] = "AKS" + pool.str("osSKU") + "-202601.07.0"
	id := w.body.str(poolSubnetID)
	if id == "" {
		return nil
	}
	subnet := r.find(id, azure.Subnet)
	switch {
	case subnet == nil:
		return badRequest("InvalidParameter", "The subnet %s of the agent pool %s was not found.", id, w.body.name())
	case w.old != nil || r.isAssumed(id):
	case overlapsSubnet(network.str("serviceCidr"), subnet):
		return badRequest("ServiceCidrOverlapExistingSubnetsCidr", "The service CIDR %s overlaps the subnet %s.", network.str("serviceCidr"), subnet.name())
	case network.is("outboundType", "userDefinedRouting") && !subnet.has("properties.routeTable.id"):
		return badRequest("ExistingRouteTableNotAssociatedWithSubnet", "The outbound type userDefinedRouting needs a route table on the subnet %s.", subnet.name())
	case network.is("outboundType", "userAssignedNATGateway") && !subnet.has("properties.natGateway.id"):
		return badRequest("SubnetNotAssociatedWithNATGateway", "The outbound type userAssignedNATGateway needs a NAT gateway on the subnet %s.", subnet.name())
	}
	w.use(id)
	return nil
}

func overlapsSubnet(cidr string, subnet doc) bool {
	outer, _ := netip.ParsePrefix(cidr) // What is not a prefix overlaps nothing.
	return slices.ContainsFunc(append(subnet.strs("properties.addressPrefixes"), subnet.str("properties.addressPrefix")), func(text string) bool {
		inner, _ := netip.ParsePrefix(text)
		return outer.Overlaps(inner)
	})
}

func guardNodePool(r *request, pool doc) error {
	another := slices.ContainsFunc(r.children(parseID(pool.id()).parent, "agentPools"), func(other doc) bool {
		return other.id() != pool.id() && other.is("properties.mode", "System")
	})
	if pool.is("properties.mode", "System") && !another {
		return badRequest("OperationNotAllowed", "There has to be at least one system agent pool.")
	}
	return nil
}

func clusterMembers(_ *request, cluster doc, link azure.Link) ([]member, error) {
	if !cluster.has("properties.privateFQDN") {
		return nil, badRequest("BadRequest", "The cluster %s is not a private cluster, so it takes no private endpoint.", cluster.name())
	}
	return []member{{link.Group, strings.ToLower(cluster.str("properties.privateFQDN"))}}, nil
}

func resetServicePrincipal(r *request, cluster doc) (sim.Reply, error) {
	var sent doc
	if err := r.Decode(&sent); err != nil {
		return sim.Reply{}, err
	}
	r.amend(cluster.id(), func(rec *record) { rec.Body.set("properties.servicePrincipalProfile.clientId", sent.str("clientId")) })
	return r.accepted(r.kindOf(cluster.id()), r.Now, "", true), nil
}

// listKubernetesVersions names a few versions. A cluster may have any.
func listKubernetesVersions(*request, resourceID) (sim.Reply, error) {
	var versions []doc
	for _, version := range []string{"1.31", "1.32", defaultKubernetes} {
		versions = append(versions, doc{"orchestratorType": "Kubernetes", "orchestratorVersion": withPatch(version), "default": version == defaultKubernetes})
	}
	return sim.OK(doc{"name": "default", "properties": doc{"orchestrators": versions}})
}

// listPoolVersions offers the cluster's own version and the two before it, with
// every patch number that a configuration is likely to name.
func listPoolVersions(r *request, id resourceID) (sim.Reply, error) {
	cluster, err := r.owner(id)
	if err != nil {
		return sim.Reply{}, err
	}
	var major, minor, last int
	_, _ = fmt.Sscanf(cluster.str("properties.currentKubernetesVersion"), "%d.%d.%d", &major, &minor, &last) // What is no version offers none.
	versions := []doc{}
	for older := max(0, minor-2); older <= minor; older++ {
		for patch := 0; patch <= 20 && (older < minor || patch <= last); patch++ {
			versions = append(versions, doc{"kubernetesVersion": fmt.Sprintf("%d.%d.%d", major, older, patch)})
		}
	}
	return sim.OK(doc{"name": "default", "properties": doc{"agentPoolVersions": versions}})
}
