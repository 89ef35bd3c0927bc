package azure

import (
	"cmp"
	"crypto"
	"crypto/ecdsa"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha1"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"net/http"
	"strings"

	"software.sslmate.com/src/go-pkcs12"

	"github.com/tenon-iac/tenon/internal/sandbox/sim"
)

// A certificate is a real one. The sandbox signs it itself, whichever issuer its
// policy names.

const (
	pfxContent = "application/x-pkcs12"
	pemContent = "application/x-pem-file"

	defaultCertificatePolicy = `{"issuer": {"name": "Unknown"}, "key_props": {"exportable": true, "kty": "RSA", "reuse_key": false},
		"secret_props": {"contentType": "` + pfxContent + `"},
		"x509_props": {"key_usage": ["digitalSignature", "keyEncipherment"], "validity_months": 12}}`
)

// policyFor is the policy that was sent, else the certificate's last, with defaults.
func (s shelf) policyFor(name string, sent doc) (doc, error) {
	policy := sent.obj("policy")
	if last := s.item(name); policy == nil && last != nil {
		policy = last.Policy
	}
	policy = policy.clone()
	return policy, policy.fill(parseDoc(defaultCertificatePolicy))
}

func (s shelf) issueCertificate(name string, sent doc) (sim.Reply, error) {
	if _, err := s.create("create", name, sent, shelf.signCertificate); err != nil {
		return sim.Reply{}, err
	}
	return sim.Reply{Status: http.StatusAccepted, Body: s.issuance(s.item(name))}, nil
}

func (s shelf) signCertificate(name string, sent doc) (*vaultItem, error) {
	policy, err := s.policyFor(name, sent)
	if err != nil {
		return nil, err
	}
	issuer := policy.str("issuer.name")
	if !containsFold([]string{"Self", "Unknown"}, issuer) && !s.Has(s.settingKey("issuers", issuer)) {
		return nil, badRequest("BadParameter", "The vault %s has no certificate issuer named '%s'.", s.vault.name(), issuer)
	}
	private, err := generateKey(s.vault, policy.str("key_props.kty"), policy.num("key_props.key_size"), policy.str("key_props.crv"))
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		Subject:   parseSubject(policy.str("x509_props.subject")),
		NotBefore: s.Now, NotAfter: s.Now.AddDate(0, policy.num("x509_props.validity_months"), 0),
		DNSNames: policy.strs("x509_props.sans.dns_names"), EmailAddresses: policy.strs("x509_props.sans.emails"),
		KeyUsage: x509.KeyUsageDigitalSignature | x509.KeyUsageKeyEncipherment,
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, private.Public(), private)
	if err != nil {
		return nil, badRequest("BadParameter", "The certificate's policy is not valid: %v.", err)
	}
	certificate, err := x509.ParseCertificate(der)
	if err != nil {
		return nil, err
	}
	return s.addCertificate(name, sent, policy, private, []*x509.Certificate{certificate})
}

// parseSubject reads the commonest parts of a name such as "CN=shop, O=Example".
func parseSubject(subject string) pkix.Name {
	var name pkix.Name
	lists := map[string]*[]string{"O": &name.Organization, "OU": &name.OrganizationalUnit, "C": &name.Country, "L": &name.Locality, "ST": &name.Province}
	for part := range strings.SplitSeq(subject, ",") {
		attribute, value, _ := strings.Cut(strings.TrimSpace(part), "=")
		if list := lists[attribute]; list != nil {
			*list = append(*list, value)
		} else if attribute == "CN" {
			name.CommonName = value
		}
	}
	return name
}

func (s shelf) importCertificate(name string, sent doc) (*vaultItem, error) {
	private, chain, content, err := parseCertificate(sent.str("value"), sent.str("pwd"))
	signer, usable := private.(crypto.Signer)
	if err != nil || !usable {
		return nil, badRequest("BadParameter", "The certificate is neither a PFX file that opens with the password, nor PEM with a private key.")
	}
	policy, err := s.policyFor(name, sent)
	if err != nil {
		return nil, err
	}
	if !sent.has("policy") {
		policy.set("secret_props.contentType", content)
	}
	if !policy.has("x509_props.subject") {
		policy.set("x509_props.subject", chain[0].Subject.String())
	}
	return s.addCertificate(name, sent, policy, signer, chain)
}

// parseCertificate reads a key and its chain, leaf first, from a PFX file in
// base64, or from PEM text as it is or in base64.
func parseCertificate(value, password string) (private any, chain []*x509.Certificate, content string, err error) {
	data, err := base64.StdEncoding.DecodeString(value)
	if err != nil {
		data = []byte(value)
	}
	if pair, err := tls.X509KeyPair(data, data); err == nil {
		for _, der := range pair.Certificate {
			certificate, err := x509.ParseCertificate(der)
			if err != nil {
				return nil, nil, "", err
			}
			chain = append(chain, certificate)
		}
		return pair.PrivateKey, chain, pemContent, nil
	}
	private, leaf, rest, err := pkcs12.DecodeChain(data, password)
	return private, append([]*x509.Certificate{leaf}, rest...), pfxContent, err
}

// addCertificate stores a version of a certificate, and the same version of its
// secret and its key.
func (s shelf) addCertificate(name string, sent, policy doc, private crypto.Signer, chain []*x509.Certificate) (*vaultItem, error) {
	id, leaf := s.newVersionID(), chain[0]
	sent = sent.clone().merge(doc{"attributes": doc{"nbf": leaf.NotBefore.Unix(), "exp": leaf.NotAfter.Unix()}})
	switch public := private.Public().(type) {
	case *rsa.PublicKey:
		policy.set("key_props.key_size", public.N.BitLen())
	case *ecdsa.PublicKey:
		policy.obj("key_props").merge(doc{"key_size": public.Params().BitSize, "crv": public.Params().Name})
		policy.set("key_props.kty", strings.Replace(policy.str("key_props.kty"), "RSA", "EC", 1))
	}
	for _, part := range s.withParts() {
		item, version, err := part.addVersion(name, id, sent, part.of != certificates)
		if err != nil {
			return nil, err
		}
		switch part.of {
		case certificates:
			thumbprint := sha1.Sum(leaf.Raw)
			item.Policy = policy
			version.Bundle.merge(doc{
				"sid": vaultURL(s.vault) + "/secrets/" + item.Name + "/" + id, "kid": vaultURL(s.vault) + "/keys/" + item.Name + "/" + id,
				"x5t": base64URL.EncodeToString(thumbprint[:]), "cer": base64.StdEncoding.EncodeToString(leaf.Raw),
			})
		case secrets:
			version.Bundle["contentType"] = policy.str("secret_props.contentType")
			version.Bundle["value"], err = exportCertificate(policy, private, chain)
		case keys:
			err = version.setKey(private, policy.str("key_props.kty"), nil)
		}
		if err != nil {
			return nil, err
		}
		part.store(item)
	}
	return s.item(name), nil
}

// exportCertificate is the value of a certificate's secret, which holds the key
// only if the policy lets it out.
func exportCertificate(policy doc, private crypto.Signer, chain []*x509.Certificate) (string, error) {
	exportable := policy.flag("key_props.exportable")
	if policy.is("secret_props.contentType", pfxContent) {
		// The old ciphers are the only ones that the azurerm plugin reads.
		pfx, err := pkcs12.LegacyDES.EncodeTrustStore(chain, "")
		if exportable {
			pfx, err = pkcs12.LegacyDES.Encode(private, chain[0], chain[1:], "")
		}
		return base64.StdEncoding.EncodeToString(pfx), err
	}
	var text []byte
	if exportable {
		der, err := x509.MarshalPKCS8PrivateKey(private)
		if err != nil {
			return "", err
		}
		text = pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})
	}
	for _, certificate := range chain {
		text = append(text, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Raw})...)
	}
	return string(text), nil
}

// issuance is the operation that made a certificate, which is always over.
func (s shelf) issuance(item *vaultItem) doc {
	return doc{"id": s.url(item.Name) + "/pending", "issuer": item.Policy.get("issuer"), "status": "completed", "target": s.url(item.Name)}
}

func (s shelf) readIssuance(name string) (sim.Reply, error) {
	if err := s.authorize("get", name); err != nil {
		return sim.Reply{}, err
	}
	item, _, err := s.live(name, "")
	if err != nil {
		return sim.Reply{}, err
	}
	return sim.OK(s.issuance(item))
}

func (s shelf) settingKey(setting, name string) string {
	return vaultDataKey(s.vault) + "/" + setting + "/" + cmp.Or(keyPart(name), "default")
}

// serveCertificateSetting keeps a vault's contacts, or one of its issuers.
func (s shelf) serveCertificateSetting(setting, name string, sent doc) (sim.Reply, error) {
	operation := "managecontacts"
	if setting == "issuers" {
		operation = cmp.Or(map[string]string{http.MethodGet: "getissuer", http.MethodDelete: "deleteissuer"}[s.Method], "setissuer")
	}
	var stored doc
	key := s.settingKey(setting, name)
	found := s.Get(key, &stored)
	// The plugin asks every vault for its contacts and takes a refusal for none,
	// so that call alone must not put a permission in the deployer's role.
	if found || !s.reading() || setting == "issuers" {
		if err := s.authorize(operation, ""); err != nil {
			return sim.Reply{}, err
		}
	}
	switch {
	case s.Method == http.MethodPut || s.Method == http.MethodPatch && found:
		if s.Method == http.MethodPut {
			stored = doc{}
		}
		stored.merge(sent).merge(doc{"id": strings.TrimSuffix(s.url(setting)+"/"+name, "/")})
		if stored.has("credentials") {
			stored.set("credentials.pwd", nil)
		}
		s.Put(key, stored)
	case !found:
		return sim.Reply{}, notFound("NotFound", "The vault %s has no such certificate %s.", s.vault.name(), setting)
	case s.Method == http.MethodDelete:
		s.Delete(key)
	}
	return sim.OK(stored)
}
