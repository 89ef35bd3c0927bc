package google

import (
	"cmp"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/json"
	"encoding/pem"
	"math/big"
	"path"
	"strings"

	"github.com/tenon-iac/tenon/internal/sandbox/sim"
)

// accountKeyRoutes serve the keys of service accounts. A key is real enough for a
// client to parse, and signs in nowhere.
func accountKeyRoutes() []route {
	const all = "projects/*/serviceAccounts/*/keys"
	return []route{
		{"POST " + all, belowAccount(createAccountKey)},
		{"POST " + all + ":upload", belowAccount(uploadAccountKey)},
		{"GET " + all, belowAccount(listObjects)},
		{"GET " + all + "/**", belowAccount(getObject)},
		{"DELETE " + all + "/**", belowAccount(deleteObject)},
	}
}

// belowAccount gives a handler a name that starts with the account's stored one.
func belowAccount(handle handler) handler {
	return func(r *request) (any, error) {
		account, err := findAccount(r)
		if err != nil {
			return nil, err
		}
		r.name = account + strings.TrimPrefix(r.name, r.prefix(4))
		return handle(r)
	}
}

const maxAccountKeys = 10

// storeAccountKey keeps the public half of a new key in the collection r.name.
func (r *request) storeAccountKey(origin string, certificate []byte) (doc, error) {
	if len(r.Children(r.key(r.name))) >= maxAccountKeys {
		return nil, failedPrecondition("A service account can have at most %d keys.", maxAccountKeys)
	}
	key := doc{
		"name": r.name + "/" + strings.ReplaceAll(r.NewUUID()+r.NewUUID(), "-", "")[:40], "keyAlgorithm": "KEY_ALG_RSA_2048",
		"keyOrigin": origin, "keyType": "USER_MANAGED", "publicKeyData": certificate,
		"validAfterTime": r.timestamp(), "validBeforeTime": "9999-12-31T23:59:59Z",
	}
	r.Put(r.key(key.str("name")), key)
	return key, nil
}

func uploadAccountKey(r *request) (any, error) {
	body, badBody := r.body()
	certificate, badText := decodeBytes(body.str("publicKeyData"))
	if err := cmp.Or(badBody, badText); err != nil {
		return nil, err
	}
	if block, _ := pem.Decode(certificate); block == nil || block.Type != "CERTIFICATE" {
		return nil, invalid("The public key must be an X.509 certificate in PEM form.")
	}
	return r.storeAccountKey("USER_PROVIDED", certificate)
}

func createAccountKey(r *request) (any, error) {
	private, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{SerialNumber: big.NewInt(1), Subject: pkix.Name{CommonName: "tenon sandbox"}, NotBefore: r.Now, NotAfter: r.Now.AddDate(100, 0, 0)}
	certificate, badCertificate := x509.CreateCertificate(rand.Reader, template, template, private.Public(), private)
	der, badKey := x509.MarshalPKCS8PrivateKey(private)
	if err := cmp.Or(badCertificate, badKey); err != nil {
		return nil, err
	}
	key, err := r.storeAccountKey("GOOGLE_PROVIDED", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}))
	if err != nil {
		return nil, err
	}
	file, err := json.Marshal(doc{
		"type": "service_account", "project_id": r.project(), "client_email": r.part(3), "client_id": stored(r.Tx, iam, r.prefix(4))["uniqueId"],
		"private_key_id": path.Base(key.str("name")), "private_key": string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})),
		"token_uri": "https://" + sim.Alias("oauth2"+domain) + "/token",
	})
	key["privateKeyType"], key["privateKeyData"] = "TYPE_GOOGLE_CREDENTIALS_FILE", file
	return key, err
}
