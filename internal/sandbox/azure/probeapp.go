package azure

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tenon-iac/tenon/internal/catalog/azure"
	"github.com/tenon-iac/tenon/internal/sandbox/sim"
)

// This file is the trials of web apps, function apps and their slots.

const (
	referencePrefix = "@microsoft.keyvault("
	hostStorage     = "AzureWebJobsStorage"
)

// site is an app with its settings.
type site struct {
	workload
	// settings has the app settings by their names in lower case.
	settings map[string]string
	general  doc
}

func (r *request) sites() []site {
	var sites []site
	for _, body := range slices.Concat(r.all(azure.Site), r.all(azure.Slot)) {
		s := site{workload{who: "web app " + siteLabel(body), body: body, origin: body.str(siteSubnet)}, map[string]string{}, r.siteConfig(body, "web")}
		if s.isFunction() {
			s.who = "function app " + siteLabel(body)
		}
		switch {
		case r.find(body.str(sitePlan), azure.ServicePlan).has("properties.hostingEnvironmentProfile.id"):
			s.origin = fromAnywhere
		// A Consumption app's addresses change, and those of an app in a subnet may be a gateway's.
		case s.origin == "" && !containsFold([]string{"Dynamic", "FlexConsumption"}, body.str("properties.sku")):
			s.addresses = body.str("properties.outboundIpAddresses")
		}
		for name, value := range r.siteConfig(body, "appsettings") {
			s.settings[strings.ToLower(name)], _ = value.(string)
		}
		sites = append(sites, s)
	}
	return sites
}

func (s site) isFunction() bool { return strings.Contains(s.body.str("kind"), "functionapp") }

func (s site) setting(name string) string { return s.settings[strings.ToLower(name)] }

func (r *request) siteTrials(s site) []sim.Trial {
	trials := slices.Concat(r.referenceTrials(s), r.imageTrials(s))
	if client := s.setting("AZURE_CLIENT_ID"); r.Has(entryKey("client", client)) || r.Has(entryKey("principal", client)) {
		if t := r.signInAs(s.trial("get a token as AZURE_CLIENT_ID", client), s.workload, client, ""); t.Outcome != "" {
			trials = append(trials, t)
		}
	}
	if s.isFunction() {
		trials = slices.Concat(trials, r.hostStorageTrials(s), r.connectionTrials(s))
	}
	return trials
}

// referenceTrials resolves each app setting and connection string that refers to a vault.
func (r *request) referenceTrials(s site) []sim.Trial {
	values := r.siteConfig(s.body, "appsettings").clone()
	for name, connection := range r.siteConfig(s.body, "connectionstrings") {
		values["connection string "+name] = asDoc(connection).str("value")
	}
	resolver := s.workload
	routesAll := s.general.flag("vnetRouteAllEnabled") || s.body.flag("properties.vnetRouteAllEnabled") || s.setting("WEBSITE_VNET_ROUTE_ALL") == "1"
	if s.origin != "" && s.body.flag("properties.reserved") && !routesAll && !s.body.is("properties.sku", "FlexConsumption") {
		resolver.origin = fromAnywhere // Microsoft says only that a Linux app should route all its traffic for this.
	}
	var trials []sim.Trial
	for _, name := range slices.Sorted(maps.Keys(values)) {
		value, _ := values[name].(string)
		if !strings.HasPrefix(strings.ToLower(value), referencePrefix) {
			continue
		}
		address := referencedSecret(value)
		t := resolver.trial("resolve the Key Vault reference of "+name, cmp.Or(address, "no vault"))
		if address == "" {
			t = t.Settle(sim.Denied, "The reference must end with a bracket, and hold a SecretUri that is a URL, or a VaultName and a SecretName.")
		}
		trials = append(trials, r.readSecret(r.signInAs(t, resolver, s.body.str("properties.keyVaultReferenceIdentity"), vaultAudience), address))
	}
	return trials
}

// pairsOf reads NAME=VALUE;NAME=VALUE, with the names in lower case.
func pairsOf(text string) map[string]string {
	pairs := map[string]string{}
	for pair := range strings.SplitSeq(text, ";") {
		name, value, _ := strings.Cut(pair, "=")
		pairs[strings.ToLower(strings.TrimSpace(name))] = strings.TrimSpace(value)
	}
	return pairs
}

// referencedSecret is the URL that a reference names, or "" if it is malformed.
func referencedSecret(reference string) string {
	inner, closed := strings.CutSuffix(strings.TrimSpace(reference[len(referencePrefix):]), ")")
	pairs := pairsOf(inner)
	switch {
	case !closed:
	case strings.HasPrefix(pairs["secreturi"], "https://"):
		return pairs["secreturi"]
	case pairs["vaultname"] != "" && pairs["secretname"] != "":
		return strings.TrimSuffix("https://"+pairs["vaultname"]+vaultSuffix+"/secrets/"+pairs["secretname"]+"/"+pairs["secretversion"], "/")
	}
	return ""
}

// readSecret aims a trial at a secret's URL.
func (r *request) readSecret(t sim.Trial, address string) sim.Trial {
	vault, steps := r.vaultAt(address)
	switch {
	case t.Outcome != "":
		return t
	case vault == nil:
		return t.Settle(sim.Untried, "The vault is not one that was made in the sandbox.")
	case len(steps) < 2 || len(steps) > 3 || !strings.EqualFold(steps[0], string(secrets)):
		return t.Settle(sim.Denied, "The URL is not a secret's.")
	}
	t.URL = vaultURL(vault) + (&url.URL{Path: "/" + strings.Join(steps, "/")}).EscapedPath()
	t.Absent = "The caller may read the secret, but the vault does not hold it. Something else must put it there."
	return t
}

// imageTrials has an app that runs an image from one of Azure's registries pull it.
func (r *request) imageTrials(s site) []sim.Trial {
	image, isImage := strings.CutPrefix(strings.ToLower(cmp.Or(s.general.str("linuxFxVersion"), s.general.str("windowsFxVersion"))), "docker|")
	host, _, _ := strings.Cut(strings.TrimPrefix(image, "https://"), "/")
	if !isImage || !strings.HasSuffix(host, registrySuffix) {
		return nil
	}
	puller := s.workload
	if strings.HasPrefix(s.origin, "/") && !s.body.flag("properties.vnetImagePullEnabled") && !strings.EqualFold(s.setting("WEBSITE_PULL_IMAGE_OVER_VNET"), "true") {
		puller.origin = fromInternet
	}
	t := puller.trial("pull an image", host)
	if s.general.flag("acrUseManagedIdentityCreds") {
		t = r.signInAs(t, puller, s.general.str("acrUserManagedIdentityID"), registryAudience)
	}
	return []sim.Trial{r.pull(t, host, s.setting("DOCKER_REGISTRY_SERVER_USERNAME"))}
}

// connectionIdentity is the identity that the settings with a prefix choose.
func (s site) connectionIdentity(prefix string) string {
	return cmp.Or(s.setting(prefix+"__clientId"), s.setting(prefix+"__managedIdentityResourceId"), s.setting("AZURE_CLIENT_ID"))
}

// hostStorageTrials has a function app write where its host keeps its locks, and
// where its code is deployed.
func (r *request) hostStorageTrials(s site) []sim.Trial {
	var trials []sim.Trial
	write := func(what, container string, signIn func(sim.Trial) sim.Trial) {
		address, err := url.Parse(strings.TrimSuffix(container, "/") + "/stand-in")
		if err != nil {
			return
		}
		t := signIn(s.trial(what, sim.RealHost(address.Host)))
		if t.Outcome == "" {
			t = r.download(t, address, false)
		}
		t.Method = http.MethodPut
		trials = append(trials, t)
	}
	as := func(identity string) func(sim.Trial) sim.Trial {
		return func(t sim.Trial) sim.Trial { return r.signInAs(t, s.workload, identity, storageAudience) }
	}
	const what, container = "write to its host's storage", "/azure-webjobs-hosts"
	keyed := pairsOf(s.setting(hostStorage))
	switch account, service := s.setting(hostStorage+"__accountName"), s.setting(hostStorage+"__blobServiceUri"); {
	case keyed["accountname"] != "" && keyed["accountkey"] != "":
		write(what, "https://"+keyed["accountname"]+".blob"+storageSuffix+container, func(t sim.Trial) sim.Trial { return r.withStorageKey(t, keyed["accountkey"]) })
	case service != "":
		write(what, strings.TrimSuffix(service, "/")+container, as(s.connectionIdentity(hostStorage)))
	case account != "":
		write(what, "https://"+account+".blob"+storageSuffix+container, as(s.connectionIdentity(hostStorage)))
	}
	if code := s.body.obj("properties.functionAppConfig.deployment.storage"); strings.HasSuffix(code.str("authentication.type"), "Identity") {
		write("write to its deployment's storage", code.str("value"), as(code.str("authentication.userAssignedIdentityResourceId")))
	}
	return trials
}

// withStorageKey signs a trial whose Where is a storage host with an account key.
func (r *request) withStorageKey(t sim.Trial, key string) sim.Trial {
	account := r.storageAccountAt(t.Where)
	if account != nil && !r.isAssumed(account.id()) && key != r.accessKey(account.id(), "key1") && key != r.accessKey(account.id(), "key2") {
		return t.Settle(sim.Denied, fmt.Sprintf("The key is not one of those of the account %s.", account.name()))
	}
	t.Header.Set("Authorization", "SharedKey "+account.name()+":probe")
	return t
}

// connectionTrials has a function app use each service that it is given by an
// identity-based connection.
func (r *request) connectionTrials(s site) []sim.Trial {
	var trials []sim.Trial
	for _, name := range slices.Sorted(maps.Keys(r.siteConfig(s.body, "appsettings"))) {
		prefix, property, _ := strings.Cut(name, "__")
		endpoint := containsFold([]string{"fullyQualifiedNamespace", "serviceUri", "blobServiceUri", "queueServiceUri", "tableServiceUri", "accountEndpoint"}, property)
		if !endpoint || strings.EqualFold(prefix, hostStorage) || strings.HasPrefix(s.setting(name), "@") {
			continue
		}
		address, _, _ := strings.Cut(s.setting(name), "?") // The rest may be a signature.
		host, _, _ := strings.Cut(strings.TrimPrefix(address, "https://"), "/")
		t := r.signInAs(s.trial("use the connection "+prefix, sim.RealHost(host)), s.workload, s.connectionIdentity(prefix), "")
		trials = append(trials, r.useService(t))
	}
	return trials
}
