package azure

import (
	"cmp"
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"math/big"
	"slices"
	"strings"

	"github.com/tenon-iac/tenon/internal/sandbox/sim"
)

// A vault's keys are real ones, so that what a configuration derives from them
// (a PEM, an SSH key, a ciphertext) is valid.

var (
	base64URL = base64.RawURLEncoding

	curves = map[string]elliptic.Curve{"P-256": elliptic.P256(), "P-384": elliptic.P384(), "P-521": elliptic.P521()}
)

// generateKey makes a key of a type as Key Vault names it, such as RSA-HSM.
func generateKey(vault doc, keyType string, size int, curve string) (crypto.Signer, error) {
	family, hardware := strings.CutSuffix(keyType, "-HSM")
	size, curve = cmp.Or(size, 2048), cmp.Or(curve, "P-256")
	switch {
	case hardware && !vault.is("properties.sku.name", "premium"):
		return nil, forbidden("Forbidden", "Hardware key operations are not allowed on the standard vault %s; they need the premium SKU.", vault.name())
	case family == "RSA" && slices.Contains([]int{2048, 3072, 4096}, size):
		return rsa.GenerateKey(rand.Reader, size)
	case family == "RSA":
		return nil, badRequest("BadParameter", "An RSA key has 2048, 3072 or 4096 bits, not %d.", size)
	case family != "EC":
		return nil, badRequest("BadParameter", "The key type '%s' is not one of RSA, RSA-HSM, EC and EC-HSM.", keyType)
	case curves[curve] == nil:
		return nil, badRequest("BadParameter", "The tenon sandbox does not implement the curve '%s'.", curve)
	}
	return ecdsa.GenerateKey(curves[curve], rand.Reader)
}

// setKey puts a key in a version: its public half as a JSON web key, with the
// given operations or else all that its type has.
func (v *itemVersion) setKey(private crypto.Signer, keyType string, operations any) (err error) {
	key := doc{"kid": v.Bundle.id(), "kty": keyType}
	switch public := private.Public().(type) {
	case *rsa.PublicKey:
		key["n"] = base64URL.EncodeToString(public.N.Bytes())
		key["e"] = base64URL.EncodeToString(big.NewInt(int64(public.E)).Bytes())
		key["key_ops"] = []string{"encrypt", "decrypt", "sign", "verify", "wrapKey", "unwrapKey"}
	case *ecdsa.PublicKey:
		point, err := public.Bytes()
		if err != nil {
			return err
		}
		// The point is a marker and then the two coordinates, of equal length.
		key["x"] = base64URL.EncodeToString(point[1 : 1+len(point)/2])
		key["y"] = base64URL.EncodeToString(point[1+len(point)/2:])
		key["crv"] = public.Params().Name
		key["key_ops"] = []string{"sign", "verify"}
	default:
		return badRequest("BadParameter", "The key is neither an RSA nor an EC key.")
	}
	if operations != nil {
		key["key_ops"] = operations
	}
	v.Bundle["key"] = key
	v.Private, err = x509.MarshalPKCS8PrivateKey(private)
	return err
}

func (s shelf) addKey(name string, sent doc) (*vaultItem, error) {
	item, version, err := s.addVersion(name, s.newVersionID(), sent, false)
	if err != nil {
		return nil, err
	}
	private, err := generateKey(s.vault, sent.str("kty"), sent.num("key_size"), sent.str("crv"))
	if err != nil {
		return nil, err
	}
	if err := version.setKey(private, sent.str("kty"), sent["key_ops"]); err != nil {
		return nil, err
	}
	s.store(item)
	return item, nil
}

// admitKeyResource makes a key through Resource Manager, which never changes one
// that exists.
func admitKeyResource(r *request, w *write) error {
	if w.old != nil {
		w.body = w.old
		return nil
	}
	p := w.body.obj("properties")
	sent := doc{"kty": p["kty"], "key_size": p["keySize"], "crv": p["curveName"], "key_ops": p["keyOps"], "attributes": p["attributes"]}
	return shelf{r, w.parent, keys}.addAsResource(w, sent, shelf.addKey)
}

// useKey encrypts, decrypts, wraps or unwraps.
func (s shelf) useKey(name, versionID, operation string, sent doc) (sim.Reply, error) {
	sealing := operation == "encrypt" || operation == "wrapkey"
	if !sealing && operation != "decrypt" && operation != "unwrapkey" {
		return sim.Reply{}, s.Unimplemented()
	}
	if err := s.authorize(operation, name); err != nil {
		return sim.Reply{}, err
	}
	_, version, err := s.live(name, versionID)
	if err != nil {
		return sim.Reply{}, err
	}
	parsed, _ := x509.ParsePKCS8PrivateKey(version.Private) // setKey wrote it.
	private, isRSA := parsed.(*rsa.PrivateKey)
	expiry := int64(version.Bundle.num("attributes.exp"))
	switch {
	case !version.Bundle.flag("attributes.enabled"):
		return sim.Reply{}, forbidden("Forbidden", "Operation %s is not allowed on a disabled key.", operation)
	case sealing && expiry != 0 && expiry < s.Now.Unix():
		return sim.Reply{}, forbidden("Forbidden", "Operation %s is not allowed on an expired key.", operation)
	case !isRSA:
		return sim.Reply{}, badRequest("BadParameter", "The key %s is not an RSA key, so it cannot %s.", name, operation)
	case !containsFold(version.Bundle.strs("key.key_ops"), operation):
		return sim.Reply{}, forbidden("Forbidden", "Operation %s is not among the operations of the key %s.", vaultNeeds[keys][operation].permission, name)
	}
	value, err := base64URL.DecodeString(strings.TrimRight(sent.str("value"), "="))
	if err == nil {
		value, err = applyRSA(private, sent.str("alg"), value, sealing)
	}
	if err != nil {
		return sim.Reply{}, badRequest("BadParameter", "The value or the algorithm is not valid for this key: %v.", err)
	}
	return sim.OK(doc{"kid": version.Bundle.id(), "value": base64URL.EncodeToString(value)})
}

func applyRSA(key *rsa.PrivateKey, algorithm string, value []byte, sealing bool) ([]byte, error) {
	hash := sha256.New()
	switch algorithm {
	case "RSA1_5":
		if sealing {
			return rsa.EncryptPKCS1v15(rand.Reader, &key.PublicKey, value) //nolint:staticcheck // Key Vault offers it.
		}
		return rsa.DecryptPKCS1v15(nil, key, value) //nolint:staticcheck // Key Vault offers it.
	case "RSA-OAEP":
		hash = sha1.New()
	case "RSA-OAEP-256":
	default:
		return nil, x509.ErrUnsupportedAlgorithm
	}
	if sealing {
		return rsa.EncryptOAEP(hash, rand.Reader, &key.PublicKey, value, nil)
	}
	return rsa.DecryptOAEP(hash, nil, key, value, nil)
}
