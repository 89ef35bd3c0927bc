package azure

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/tenon-iac/tenon/internal/catalog/azure"
	"github.com/tenon-iac/tenon/internal/sandbox/sim"
)

const (
	storageAudience  = "https://storage.azure.com"
	registryAudience = "https://containerregistry.azure.net"
)

// poolTrials has a node of the pool fetch each file and pull from each registry.
func (r *request) poolTrials(pool doc) []sim.Trial {
	var trials []sim.Trial
	for _, file := range pool.docs(poolFiles) {
		trials = append(trials, r.fileTrial(pool, file))
	}
	for _, registry := range poolRegistriesOf(pool) {
		trials = append(trials, r.pullTrial(pool, registry))
	}
	return trials
}

func nodeTrial(pool doc, what, where string) sim.Trial {
	return sim.Trial{
		Attempt: sim.Attempt{Who: "Batch pool " + path.Base(parseID(pool.id()).parent) + "/" + pool.name(), What: what, Where: where},
		Header:  http.Header{originHeader: {cmp.Or(pool.str(poolSubnet), fromInternet)}},
	}
}

// signIn gets a node a token, which it can have only for its pool's identities.
func (r *request) signIn(t sim.Trial, pool doc, identity, audience string) sim.Trial {
	if identity == "" {
		return t
	}
	t.Who += " as " + path.Base(identity)
	for id, attached := range pool.obj("identity.userAssignedIdentities") {
		if principal := asDoc(attached).str("principalId"); strings.EqualFold(id, identity) {
			if !r.Has(entryKey("principal", principal)) {
				return t.Settle(sim.Denied, "The identity has been deleted since it was put on the pool.")
			}
			t.Token = tokenFor(principal, audience)
			return t
		}
	}
	return t.Settle(sim.Denied, fmt.Sprintf("The identity %s is not on the pool, so a node gets no token for it.", path.Base(identity)))
}

func (r *request) fileTrial(pool, file doc) sim.Trial {
	if container := file.str("autoStorageContainerName"); container != "" {
		return r.autoStorageTrial(pool, container)
	}
	source := cmp.Or(file.str("httpUrl"), file.str("storageContainerUrl"))
	where, _, _ := strings.Cut(source, "?") // The rest may be a signature.
	t := r.signIn(nodeTrial(pool, "fetch a resource file", where), pool, file.str("identityReference.resourceId"), storageAudience)
	u, err := url.Parse(source)
	switch {
	case t.Outcome != "":
		return t
	case err != nil || u.Scheme != "https" && u.Scheme != "http":
		return t.Settle(sim.Denied, "That is not a valid URL.")
	}
	t.Where = (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}).String()
	return r.download(t, u, file.str("httpUrl") == "")
}

func (r *request) autoStorageTrial(pool doc, container string) sim.Trial {
	t := nodeTrial(pool, "fetch a resource file", "auto-storage container "+container)
	auto := r.load(parseID(pool.id()).parent).Body.obj("properties.autoStorage")
	account := r.find(auto.str("storageAccountId"), azure.StorageAccount)
	switch identity := auto.str("nodeIdentityReference.resourceId"); {
	case account == nil:
		return t.Settle(sim.Denied, "The Batch account has no auto-storage account.")
	case identity != "":
		t = r.signIn(t, pool, identity, storageAudience)
	case auto.is("authenticationMode", "StorageKeys"):
		t.Header.Set("Authorization", "SharedKey "+account.name()+":probe")
	default:
		return t.Settle(sim.Untried, "The Batch service would fetch it with the account's own identity.")
	}
	if t.Outcome != "" {
		return t
	}
	return r.download(t, &url.URL{Scheme: "https", Host: account.name() + ".blob" + storageSuffix, Path: "/" + container}, true)
}

// download aims a trial at a blob, or at a container's listing, and makes
// stand-ins for the blob and for a container that is not declared.
func (r *request) download(t sim.Trial, u *url.URL, listing bool) sim.Trial {
	host := sim.RealHost(u.Host)
	account := r.storageAccountAt(host)
	if !strings.HasSuffix(host, ".blob"+storageSuffix) || account == nil {
		return t.Settle(sim.Untried, "The host is not a storage account of the sandbox.")
	}
	name, blob, _ := strings.Cut(strings.TrimPrefix(u.Path, "/"), "/")
	container := containerID(account, name)
	if r.find(container, azure.StorageContainer) == nil {
		if err := r.put(parseID(container), doc{}); err != nil {
			return t.Settle(sim.Denied, fmt.Sprintf("%q cannot be a container of %s.", name, account.name()))
		}
	}
	switch query := u.Query(); {
	case listing:
		query.Set("restype", "container")
		query.Set("comp", "list")
		u.Path, u.RawPath, u.RawQuery = "/"+name, "", query.Encode()
	case blob == "":
		return t.Settle(sim.Denied, "The URL names a container, not a blob.")
	default:
		r.Put(blobsKey(container)+"/"+url.PathEscape(blob), []byte("stand-in"))
	}
	t.URL = u.String()
	return t
}

func (r *request) pullTrial(pool, registry doc) sim.Trial {
	host := strings.TrimSuffix(strings.TrimPrefix(strings.ToLower(registry.str("registryServer")), "https://"), "/")
	t := nodeTrial(pool, "pull an image", cmp.Or(host, "docker.io"))
	t = r.signIn(t, pool, registry.str("identityReference.resourceId"), registryAudience)
	return r.pull(t, host, registry.str("username"))
}

// pull aims a trial at an image in a registry. Without a token it signs in as a
// user, if one is named.
func (r *request) pull(t sim.Trial, host, username string) sim.Trial {
	registry := r.byHost(host)
	switch {
	case t.Outcome != "":
		return t
	case !strings.HasSuffix(host, registrySuffix) || registry == nil:
		return t.Settle(sim.Untried, "The host is not a registry of the sandbox.")
	case t.Token == nil && r.isAssumed(registry.id()):
		return t.Settle(sim.Untried, "The registry is only assumed to exist, so its settings are not known.")
	case t.Token == nil && registry.is("name", username) && !registry.flag("properties.adminUserEnabled"):
		return t.Settle(sim.Denied, "It signs in as the registry's admin user, which is off.")
	case t.Token == nil && username != "":
		return t.Settle(sim.Untried, "It signs in with a password, which the sandbox does not keep.")
	}
	t.URL = "https://" + host + "/v2/stand-in/manifests/latest"
	return t
}
