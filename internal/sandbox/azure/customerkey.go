package azure

import (
	"cmp"
	"crypto/rsa"
	"crypto/x509"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tenon-iac/tenon/internal/catalog/azure"
	"github.com/tenon-iac/tenon/internal/sandbox/sim"
)

// This file is customer-managed keys: a service gets, wraps and unwraps with a
// vault's key, as an identity of the resource that it encrypts.

// keyUse is a resource's key, by its URL, and the identity that uses it, as
// signInAs takes one.
type keyUse struct{ url, identity string }

// servicesOwn is the identity of a service that signs in as an application of
// Microsoft's, whose ID the sandbox does not know.
const servicesOwn = "FirstPartyIdentity"

// keyedType is a type that can be encrypted with a customer's key.
type keyedType struct {
	name, noun string
	// use has no URL for a resource without such a key.
	use func(body doc) keyUse
	// code refuses a write whose key cannot be used. It is empty for a type that
	// takes the write, and fails later.
	code string
	// protected types need a vault with purge protection.
	protected bool
}

var keyedTypes = []keyedType{
	{azure.StorageAccount, "storage account", storageKey, "KeyVaultAuthenticationFailure", true},
	{azure.ServiceBusNamespace, "Service Bus namespace", namespaceKey, "BadRequest", true},
	{azure.EventHubNamespace, "Event Hubs namespace", namespaceKey, "BadRequest", true},
	{azure.CosmosAccount, "Cosmos DB account", cosmosKey, "BadRequest", true},
	{azure.PostgreSQLFlexibleServer, "PostgreSQL server", flexibleServerKey, "AzureKeyVaultMissingPermissions", false},
	{azure.MySQLFlexibleServer, "MySQL server", flexibleServerKey, "AzureKeyVaultMissingPermissions", false},
	{azure.SQLServer, "SQL server", keyAt("properties.keyId", "properties.primaryUserAssignedIdentityId"), "AzureKeyVaultMissingPermissions", false},
	{azure.Registry, "registry", keyAt("properties.encryption.keyVaultProperties.keyIdentifier", "properties.encryption.keyVaultProperties.identity"), "BadRequest", false},
	{"Microsoft.Compute/diskEncryptionSets", "disk encryption set", diskKey, "", false},
}

var flexibleServerKey = keyAt("properties.dataEncryption.primaryKeyURI", "properties.dataEncryption.primaryUserAssignedIdentityId")

func keyAt(url, identity string) func(doc) keyUse {
	return func(body doc) keyUse { return keyUse{body.str(url), body.str(identity)} }
}

func keyURL(vault, name, version string) string {
	return strings.TrimSuffix(strings.TrimSuffix(vault, "/")+"/keys/"+name+"/"+version, "/")
}

func storageKey(account doc) keyUse {
	e := account.obj("properties.encryption")
	// A federated client's vault is in another directory.
	if !e.is("keySource", "Microsoft.Keyvault") || e.str("identity.federatedIdentityClientId") != "" {
		return keyUse{}
	}
	key := e.obj("keyvaultproperties")
	return keyUse{keyURL(key.str("keyvaulturi"), key.str("keyname"), key.str("keyversion")), e.str("identity.userAssignedIdentity")}
}

func namespaceKey(namespace doc) keyUse {
	if listed := namespace.docs("properties.encryption.keyVaultProperties"); len(listed) > 0 {
		key := listed[0]
		return keyUse{keyURL(key.str("keyVaultUri"), key.str("keyName"), key.str("keyVersion")), key.str("identity.userAssignedIdentity")}
	}
	return keyUse{}
}

func cosmosKey(account doc) keyUse {
	sort, id, _ := strings.Cut(account.str("properties.defaultIdentity"), "=")
	if sort == servicesOwn {
		id = servicesOwn
	}
	return keyUse{account.str("properties.keyVaultKeyUri"), id}
}

func diskKey(set doc) keyUse {
	return keyUse{set.str("properties.activeKey.keyUrl"), soleIdentity(set)}
}

// admitCustomerKey refuses a write that gives a resource a key that it cannot use.
func admitCustomerKey(r *request, w *write) error {
	at := slices.IndexFunc(keyedTypes, func(k keyedType) bool { return k.code != "" && strings.EqualFold(k.name, w.kind.name) })
	if at < 0 {
		return nil
	}
	k := keyedTypes[at]
	use := k.use(w.body)
	if use.url == "" || use == k.use(w.old) {
		return nil
	}
	if vault, _ := r.vaultAt(use.url); vault != nil && k.protected && !vault.flag(purgeProtection) {
		return badRequest("KeyVaultPolicyError", "The vault %s must have purge protection to hold the key of the %s %s.", vault.name(), k.noun, w.body.name())
	}
	for _, t := range r.keyTrials(k, w.body) {
		if why := r.failure(t); why != "" {
			return badRequest(k.code, "The %s cannot %s %s: %s", t.Who, t.What, use.url, why)
		}
	}
	return nil
}

// vaultAt finds the vault of an item's URL, and the steps of its path. It gives
// nil for a vault whose settings and contents are not known.
func (r *request) vaultAt(address string) (vault doc, steps []string) {
	u, err := url.Parse(address)
	if err != nil || !strings.HasSuffix(sim.RealHost(u.Host), vaultSuffix) {
		return nil, nil
	}
	vault = r.byHost(sim.RealHost(u.Host))
	if r.isAssumed(vault.id()) {
		return nil, nil
	}
	return vault, strings.Split(strings.Trim(u.Path, "/"), "/")
}

func (r *request) customerKeyTrials() []sim.Trial {
	var trials []sim.Trial
	for _, k := range keyedTypes {
		for _, body := range r.all(k.name) {
			if k.use(body).url != "" {
				trials = append(trials, r.keyTrials(k, body)...)
			}
		}
	}
	return trials
}

// keyTrials has a resource's service do the three things that it needs its key for.
func (r *request) keyTrials(k keyedType, body doc) []sim.Trial {
	use := k.use(body)
	service := workload{who: k.noun + " " + body.name(), body: body, origin: fromService}
	get := service.trial("get its key", use.url)
	vault, steps := r.vaultAt(use.url)
	if use.identity == servicesOwn {
		get = get.Settle(sim.Untried, "The service signs in as an application of its own, whose ID the sandbox does not know.")
	}
	get = r.signInAs(get, service, use.identity, vaultAudience)
	if get.Outcome == "" && vault == nil {
		get = get.Settle(sim.Untried, "The vault is not one that was made in the sandbox.")
	}
	if get.Outcome != "" {
		return []sim.Trial{get}
	}
	get.URL = vaultURL(vault) + "/" + strings.Join(steps, "/")
	steps = append(steps, "", "")
	wrap, unwrap := get, get
	wrap.What, wrap.Method, wrap.URL = "wrap with its key", http.MethodPost, get.URL+"/wrapkey"
	unwrap.What, unwrap.Method, unwrap.URL = "unwrap with its key", http.MethodPost, get.URL+"/unwrapkey"
	const request = `{"alg": "RSA-OAEP-256", "value": %q}`
	wrap.Body = fmt.Sprintf(request, base64URL.EncodeToString([]byte("stand-in")))
	unwrap.Body = fmt.Sprintf(request, shelf{r, vault, keys}.wrapped(steps[1], steps[2]))
	return []sim.Trial{get, wrap, unwrap}
}

// wrapped is something that a key can unwrap, or nothing if it is missing or no RSA key.
func (s shelf) wrapped(name, versionID string) string {
	_, version, _ := s.live(name, versionID)
	parsed, _ := x509.ParsePKCS8PrivateKey(cmp.Or(version, &itemVersion{}).Private)
	private, isRSA := parsed.(*rsa.PrivateKey)
	if !isRSA {
		return ""
	}
	sealed, _ := applyRSA(private, "RSA-OAEP-256", []byte("stand-in"), true) // So short a text always fits.
	return base64URL.EncodeToString(sealed)
}
