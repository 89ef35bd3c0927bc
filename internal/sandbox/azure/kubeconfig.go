package azure

import (
	"cmp"
	"crypto/ed25519"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/hex"
	"encoding/pem"
	"fmt"
	"math/big"

	"github.com/tenon-iac/tenon/internal/sandbox/sim"
)

// The arguments are the cluster's name, its certificate, its host, the user's
// name and the user's credentials.
const kubeconfig = `apiVersion: v1
kind: Config
current-context: %[1]q
clusters:
- name: %[1]q
  cluster:
    certificate-authority-data: %[2]s
    server: %[3]q
contexts:
- name: %[1]q
  context:
    cluster: %[1]q
    user: %[4]q
users:
- name: %[4]q
  user:
%[5]s`

const entraUser = `    exec:
      apiVersion: client.authentication.k8s.io/v1beta1
      command: kubelogin
      args: [get-token, --login, azurecli, --server-id, 6dae42f8-4368-4678-94ff-3960e28e3630]
`

// listCredentials gives a kubeconfig that clients can load, and that is the same
// at each call. Its server is an alias which nothing answers.
func listCredentials(role string) func(*request, doc) (sim.Reply, error) {
	return func(r *request, cluster doc) (sim.Reply, error) {
		if role == "clusterAdmin" && cluster.flag("properties.disableLocalAccounts") {
			return sim.Reply{}, badRequest("BadRequest", "Getting static credential is not allowed because this cluster is set to disable local accounts.")
		}
		secret := []byte(r.accessKey(cluster.id(), role))
		certificate, key, err := selfSigned(ed25519.NewKeyFromSeed(secret[:ed25519.SeedSize]), r.load(cluster.id()))
		if err != nil {
			return sim.Reply{}, err
		}
		user := fmt.Sprintf("    client-certificate-data: %s\n    client-key-data: %s\n    token: %q\n", certificate, key, hex.EncodeToString(secret[ed25519.SeedSize:]))
		if role != "clusterAdmin" && cluster.has("properties.aadProfile") {
			user = entraUser
		}
		server := "https://" + sim.Alias(cmp.Or(cluster.str("properties.privateFQDN"), cluster.str("properties.fqdn"))) + ":443"
		text := fmt.Sprintf(kubeconfig, cluster.name(), certificate, server, role+"_"+parseID(cluster.id()).group+"_"+cluster.name(), user)
		return sim.OK(doc{"kubeconfigs": []doc{{"name": role, "value": []byte(text)}}})
	}
}

// selfSigned gives a certificate for a cluster and its key, each as PEM in base64.
func selfSigned(private ed25519.PrivateKey, cluster *record) (certificate, key string, err error) {
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), Subject: pkix.Name{CommonName: cluster.Body.name()},
		NotBefore: cluster.Created, NotAfter: cluster.Created.AddDate(30, 0, 0), IsCA: true, BasicConstraintsValid: true,
	}
	signed, err := x509.CreateCertificate(nil, template, template, private.Public(), private)
	if err != nil {
		return "", "", err
	}
	encoded, err := x509.MarshalPKCS8PrivateKey(private)
	wrap := func(label string, der []byte) string {
		return base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: label, Bytes: der}))
	}
	return wrap("CERTIFICATE", signed), wrap("PRIVATE KEY", encoded), err
}
