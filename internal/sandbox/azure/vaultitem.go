package azure

import (
	"cmp"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tenon-iac/tenon/internal/catalog/azure"
	"github.com/tenon-iac/tenon/internal/sandbox/sim"
)

// This file is a vault's data plane: what secrets, keys and certificates share,
// which is versions, soft deletion and purging, and secrets themselves.

// collection is one of the three sorts of item, as URLs name it.
type collection string

const (
	secrets      collection = "secrets"
	keys         collection = "keys"
	certificates collection = "certificates"
)

var itemName = regexp.MustCompile(`^[0-9a-zA-Z-]{1,127}$`)

// vaultItem is a secret, a key or a certificate, with its versions, oldest first.
type vaultItem struct {
	Name     string        `json:"name"`
	Versions []itemVersion `json:"versions"`
	// Policy is a key's rotation policy, or a certificate's policy.
	Policy doc `json:"policy,omitempty"`
	// Managed marks the secret and the key of a certificate, which change only with it.
	Managed bool      `json:"managed,omitempty"`
	Deleted time.Time `json:"deleted,omitzero"`
}

type itemVersion struct {
	ID string `json:"id"`
	// Bundle is what a read answers.
	Bundle doc `json:"bundle"`
	// Private is a key's private half, in PKCS #8.
	Private []byte `json:"private,omitempty"`
}

// version is the version with an ID, the newest for "", or nil.
func (item *vaultItem) version(id string) *itemVersion {
	for i := range slices.Backward(item.Versions) {
		if id == "" || strings.EqualFold(item.Versions[i].ID, id) {
			return &item.Versions[i]
		}
	}
	return nil
}

// keyPart makes a name one step of a store key.
func keyPart(name string) string { return url.PathEscape(strings.ToLower(name)) }

// vaultDataKey holds a vault's items, also while the vault is soft-deleted.
func vaultDataKey(vault doc) string { return "azure/vaults/" + keyPart(vault.name()) }

// shelf is one collection of one vault, during a request.
type shelf struct {
	*request
	vault doc
	of    collection
}

func (s shelf) key(name string) string {
	return vaultDataKey(s.vault) + "/" + string(s.of) + "/" + keyPart(name)
}
func (s shelf) url(name string) string        { return vaultURL(s.vault) + "/" + string(s.of) + "/" + name }
func (s shelf) resourceID(name string) string { return s.vault.id() + "/" + string(s.of) + "/" + name }

// noun is Secret, Key or Certificate, as error codes have it.
func (s shelf) noun() string {
	return strings.ToUpper(string(s.of[:1])) + string(s.of[1:len(s.of)-1])
}

func (s shelf) expired(item vaultItem) bool {
	return !item.Deleted.IsZero() && s.Now.After(item.Deleted.Add(retentionOf(s.vault)))
}

// item is a live or a soft-deleted item, or nil.
func (s shelf) item(name string) *vaultItem {
	var item vaultItem
	if !s.Get(s.key(name), &item) || s.expired(item) {
		return nil
	}
	return &item
}

func (s shelf) all() []vaultItem {
	return slices.DeleteFunc(sim.Load[vaultItem](s.Tx, s.Children(vaultDataKey(s.vault)+"/"+string(s.of))), s.expired)
}

// live finds a version of an item that is not deleted.
func (s shelf) live(name, version string) (*vaultItem, *itemVersion, error) {
	item := s.item(name)
	if item == nil || !item.Deleted.IsZero() || item.version(version) == nil {
		return nil, nil, notFound(s.noun()+"NotFound", "%s '%s' was not found in the vault %s.", s.noun(), strings.TrimSuffix(name+"/"+version, "/"), s.vault.name())
	}
	return item, item.version(version), nil
}

// addVersion gives an item, new or not, a version with the attributes and tags
// that were sent. The caller completes the bundle and stores the item.
func (s shelf) addVersion(name, id string, sent doc, managed bool) (*vaultItem, *itemVersion, error) {
	item := cmp.Or(s.item(name), &vaultItem{Name: name, Managed: managed})
	switch {
	case !itemName.MatchString(name):
		return nil, nil, badRequest("BadParameter", "The name '%s' is not valid: it may hold letters, digits and hyphens.", name)
	case !item.Deleted.IsZero():
		return nil, nil, conflict("Conflict", "%s %s is currently in a deleted but recoverable state, and its name cannot be reused; recover or purge it first.", s.noun(), name)
	case item.Managed != managed:
		return nil, nil, conflict("Conflict", "The name %s is taken: a certificate has a secret and a key of its own name.", name)
	}
	level := "Recoverable+Purgeable"
	if s.vault.flag(purgeProtection) {
		level = "Recoverable"
	}
	attributes := doc{"enabled": true}.merge(sent.obj("attributes")).merge(doc{
		"created": s.Now.Unix(), "updated": s.Now.Unix(), "recoveryLevel": level, "recoverableDays": int(retentionOf(s.vault).Hours() / 24),
	})
	bundle := doc{"id": s.url(item.Name) + "/" + id, "attributes": attributes}
	bundle.set("tags", sent.get("tags"))
	if managed {
		bundle["managed"] = true
	}
	item.Versions = append(item.Versions, itemVersion{ID: id, Bundle: bundle})
	return item, item.version(id), nil
}

func (r *request) newVersionID() string { return strings.ReplaceAll(r.NewUUID(), "-", "") }

func (s shelf) store(item *vaultItem) {
	s.Put(s.key(item.Name), item)
	s.mirror(item)
}

// mirror shows a live item to Resource Manager, where it is a scope for roles.
func (s shelf) mirror(item *vaultItem) {
	if !item.Deleted.IsZero() {
		return
	}
	rec := cmp.Or(s.load(s.resourceID(item.Name)), &record{Created: s.Now})
	rec.Body = s.resourceView(item)
	s.save(rec, rec.Entries)
}

func (s shelf) resourceView(item *vaultItem) doc {
	newest, noun := item.version(""), strings.ToLower(s.noun())
	body := doc{
		"id": s.resourceID(item.Name), "name": item.Name, "type": azure.KeyVault + "/" + string(s.of), "location": s.vault.str("location"),
		"properties": doc{"attributes": newest.Bundle.get("attributes"), noun + "Uri": s.url(item.Name), noun + "UriWithVersion": newest.Bundle.id()},
	}
	body.set("tags", newest.Bundle.get("tags"))
	body.set("properties.contentType", newest.Bundle.get("contentType"))
	body.set("properties.kty", newest.Bundle.get("key.kty"))
	body.set("properties.keyOps", newest.Bundle.get("key.key_ops"))
	return body
}

// serveVault answers /COLLECTION[/NAME[/VERSION][/OPERATION]], and the same
// under /deletedCOLLECTION.
func serveVault(r *request) (sim.Reply, error) {
	vault := r.byHost(r.Host)
	if vault == nil {
		return sim.Reply{}, notFound("VaultNotFound", "There is no vault at %s.", r.Host)
	}
	if err := r.enterVault(vault); err != nil {
		return sim.Reply{}, err
	}
	var sent doc
	if err := r.Decode(&sent); err != nil {
		return sim.Reply{}, err
	}
	parts := append(strings.FieldsFunc(r.Path, func(c rune) bool { return c == '/' }), "", "", "", "")
	first, deleted := strings.CutPrefix(strings.ToLower(parts[0]), "deleted")
	s, name, rest := shelf{r, vault, collection(first)}, parts[1], strings.ToLower(parts[2])
	switch {
	case vaultNeeds[s.of] == nil:
		return sim.Reply{}, r.Unimplemented()
	case r.Method == http.MethodGet && name == "":
		return s.listItems(deleted)
	case deleted:
		return s.serveDeleted(name)
	case s.of == certificates && (name == "contacts" || name == "issuers"):
		return s.serveCertificateSetting(name, parts[2], sent)
	case rest == "rotationpolicy" || rest == "policy":
		return s.servePolicy(name, sent)
	case r.Method == http.MethodGet && rest == "versions":
		return s.listVersions(name)
	case r.Method == http.MethodGet && rest == "pending":
		return s.readIssuance(name)
	case r.Method == http.MethodGet:
		return s.readItem(name, rest)
	case r.Method == http.MethodPatch:
		return s.updateItem(name, rest, sent)
	case r.Method == http.MethodDelete:
		return s.deleteItem(name)
	case r.Method == http.MethodPut && s.of == secrets:
		return s.create("create", name, sent, shelf.addSecret)
	case r.Method != http.MethodPost:
	case s.of == keys && rest == "create":
		return s.create("create", name, sent, shelf.addKey)
	case s.of == keys && parts[3] == "":
		return s.useKey(name, "", rest, sent)
	case s.of == keys:
		return s.useKey(name, rest, strings.ToLower(parts[3]), sent)
	case s.of == certificates && rest == "import":
		return s.create("import", name, sent, shelf.importCertificate)
	case s.of == certificates && rest == "create":
		return s.issueCertificate(name, sent)
	}
	return sim.Reply{}, r.Unimplemented()
}

// create serves a call that makes a version by add.
func (s shelf) create(operation, name string, sent doc, add func(shelf, string, doc) (*vaultItem, error)) (sim.Reply, error) {
	if err := s.authorize(operation, name); err != nil {
		return sim.Reply{}, err
	}
	item, err := add(s, name, sent)
	if err != nil {
		return sim.Reply{}, err
	}
	return sim.OK(s.bundle(item, item.version("")))
}

func (s shelf) addSecret(name string, sent doc) (*vaultItem, error) {
	if _, isText := sent["value"].(string); !isText {
		return nil, badRequest("BadParameter", "A secret needs a value, which is a string.")
	}
	item, version, err := s.addVersion(name, s.newVersionID(), sent, false)
	if err != nil {
		return nil, err
	}
	version.Bundle["value"] = sent["value"]
	version.Bundle.set("contentType", sent["contentType"])
	s.store(item)
	return item, nil
}

// admitSecretResource sets a secret through Resource Manager, which asks for no
// permission in the vault.
func admitSecretResource(r *request, w *write) error {
	return shelf{r, w.parent, secrets}.addAsResource(w, w.body.obj("properties"), shelf.addSecret)
}

func (s shelf) addAsResource(w *write, sent doc, add func(shelf, string, doc) (*vaultItem, error)) error {
	sent.set("tags", w.body.get("tags"))
	item, err := add(s, w.body.name(), sent)
	if err == nil {
		w.body = s.resourceView(item)
	}
	return err
}

func (s shelf) bundle(item *vaultItem, version *itemVersion) doc {
	bundle := version.Bundle.clone()
	if s.of == certificates {
		bundle["policy"] = item.Policy
	}
	return bundle
}

// summary is a bundle without what only a reader of the item itself may see.
func (s shelf) summary(version *itemVersion, id string) doc {
	summary := version.Bundle.clone().merge(doc{"id": id, "value": nil, "key": nil, "cer": nil})
	if s.of == keys {
		summary["kid"] = id
	}
	return summary
}

func (s shelf) readItem(name, versionID string) (sim.Reply, error) {
	if err := s.authorize("get", name); err != nil {
		return sim.Reply{}, err
	}
	if err := s.assumeItem(name); err != nil {
		return sim.Reply{}, err
	}
	item, version, err := s.live(name, versionID)
	switch {
	case err != nil:
		return sim.Reply{}, err
	case s.of == secrets && !version.Bundle.flag("attributes.enabled"):
		return sim.Reply{}, forbidden("Forbidden", "Operation get is not allowed on a disabled secret.")
	}
	return sim.OK(s.bundle(item, version))
}

// assumeItem makes a stand-in for an item that a data source reads and that no
// resource block may make.
func (s shelf) assumeItem(name string) error {
	const types = "azurerm_key_vault_"
	read := sim.Any(s.Declared.Reads(types), func(b sim.Block) bool { return b.Mentions(name) })
	makes := func(b sim.Block) bool {
		return b.Arguments["name"] != "" && s.Declared.MayName(b.Arguments["name"], name)
	}
	if !read || s.item(name) != nil || sim.Any(s.Declared.Claims(types), makes) || sim.Any(s.Declared.Holds(types), makes) {
		return nil
	}
	var err error
	switch s.of {
	case secrets:
		_, err = s.addSecret(name, doc{"value": "Assumed-by-tenon-1"}) // It passes for a password.
	case keys:
		_, err = s.addKey(name, doc{"kty": "RSA"})
	case certificates:
		_, err = s.signCertificate(name, doc{"policy": doc{"x509_props": doc{"subject": "CN=" + name}}})
	}
	s.Assume(keyOf(s.resourceID(name)), s.resourceID(name))
	return err
}

func (s shelf) listItems(deleted bool) (sim.Reply, error) {
	if err := s.authorize("list", ""); err != nil {
		return sim.Reply{}, err
	}
	summaries := []doc{}
	for _, item := range s.all() {
		if item.Deleted.IsZero() != deleted {
			summaries = append(summaries, s.summary(item.version(""), s.url(item.Name)))
		}
	}
	return sim.OK(doc{"value": summaries})
}

func (s shelf) listVersions(name string) (sim.Reply, error) {
	if err := s.authorize("list", name); err != nil {
		return sim.Reply{}, err
	}
	summaries := []doc{}
	if item, _, err := s.live(name, ""); err == nil {
		for _, version := range item.Versions {
			summaries = append(summaries, s.summary(&version, version.Bundle.id()))
		}
	}
	return sim.OK(doc{"value": summaries})
}

// changeable finds a live item that the caller may change by an operation.
func (s shelf) changeable(operation, name, versionID string) (*vaultItem, *itemVersion, error) {
	if err := s.authorize(operation, name); err != nil {
		return nil, nil, err
	}
	item, version, err := s.live(name, versionID)
	if err == nil && item.Managed {
		return nil, nil, forbidden("Forbidden", "%s %s belongs to a certificate, and changes only with it.", s.noun(), name)
	}
	return item, version, err
}

func (s shelf) updateItem(name, versionID string, sent doc) (sim.Reply, error) {
	item, version, err := s.changeable("update", name, versionID)
	if err != nil {
		return sim.Reply{}, err
	}
	version.Bundle.obj("attributes").merge(sent.obj("attributes")).merge(doc{"updated": s.Now.Unix()})
	for from, to := range map[string]string{"tags": "tags", "contentType": "contentType", "key_ops": "key.key_ops"} {
		if sent.has(from) {
			version.Bundle.set(to, sent.get(from))
		}
	}
	s.store(item)
	if s.of == secrets {
		return sim.OK(s.summary(version, version.Bundle.id()))
	}
	return sim.OK(s.bundle(item, version))
}

func (s shelf) servePolicy(name string, sent doc) (sim.Reply, error) {
	operation := "setpolicy"
	if s.reading() {
		operation = "getpolicy"
	}
	if err := s.authorize(operation, name); err != nil {
		return sim.Reply{}, err
	}
	item, _, err := s.live(name, "")
	if err != nil {
		return sim.Reply{}, err
	}
	if !s.reading() {
		if s.Method == http.MethodPut {
			item.Policy = nil
		}
		item.Policy = item.Policy.clone().merge(sent)
		s.store(item)
	}
	return sim.OK(item.Policy.clone().merge(doc{"id": s.Origin + s.Path}))
}

// withParts lists the shelves on which an item has a part: a certificate also
// has a secret and a key.
func (s shelf) withParts() []shelf {
	if s.of != certificates {
		return []shelf{s}
	}
	return []shelf{s, {s.request, s.vault, secrets}, {s.request, s.vault, keys}}
}

// markDeleted soft-deletes an item and its parts at a time, or with the zero
// time recovers them. Roles on a deleted item go with it.
func (s shelf) markDeleted(name string, when time.Time) error {
	for _, part := range s.withParts() {
		item := part.item(name)
		if item == nil {
			continue
		}
		item.Deleted = when
		if err := s.remove(part.resourceID(name)); err != nil {
			return err
		}
		part.store(item)
	}
	return nil
}

func (s shelf) deletedView(item *vaultItem) doc {
	newest := item.version("")
	return s.summary(newest, newest.Bundle.id()).merge(doc{
		"recoveryId":  vaultURL(s.vault) + "/deleted" + string(s.of) + "/" + item.Name,
		"deletedDate": item.Deleted.Unix(), "scheduledPurgeDate": item.Deleted.Add(retentionOf(s.vault)).Unix(),
	})
}

func (s shelf) deleteItem(name string) (sim.Reply, error) {
	item, _, err := s.changeable("delete", name, "")
	if err != nil {
		return sim.Reply{}, err
	}
	item.Deleted = s.Now
	return sim.Reply{Body: s.deletedView(item)}, s.markDeleted(name, s.Now)
}

// serveDeleted reads, recovers or purges a soft-deleted item.
func (s shelf) serveDeleted(name string) (sim.Reply, error) {
	operation := map[string]string{http.MethodGet: "describe", http.MethodPost: "recover", http.MethodDelete: "purge"}[s.Method]
	if err := s.authorize(operation, name); err != nil {
		return sim.Reply{}, err
	}
	item := s.item(name)
	switch {
	case item == nil || item.Deleted.IsZero():
		return sim.Reply{}, notFound(s.noun()+"NotFound", "There is no deleted %s named %s.", strings.ToLower(s.noun()), name)
	case operation == "describe":
		return sim.OK(s.deletedView(item))
	case item.Managed:
		return sim.Reply{}, forbidden("Forbidden", "%s %s belongs to a certificate, and changes only with it.", s.noun(), name)
	case operation == "recover":
		return sim.Reply{Body: s.bundle(item, item.version("")).merge(doc{"value": nil})}, s.markDeleted(name, time.Time{})
	case s.vault.flag(purgeProtection):
		return sim.Reply{}, forbidden("Forbidden", "Operation purge is not allowed, because the vault %s has purge protection.", s.vault.name())
	}
	for _, part := range s.withParts() {
		s.Delete(part.key(name))
	}
	return sim.Reply{Status: http.StatusNoContent}, nil
}
