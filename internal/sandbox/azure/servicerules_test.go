package azure_test

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"math/big"
	"testing"

	"github.com/golang-jwt/jwt/v5"

	"github.com/tenon-iac/tenon/internal/sandbox/azure"
	"github.com/tenon-iac/tenon/internal/sandbox/sim"
)

func TestAVolumeGroupsVolumesLiveInTheirPool(t *testing.T) {
	const (
		files   = group + "/providers/Microsoft.NetApp/netAppAccounts/files"
		fast    = files + "/capacityPools/fast"
		volume  = fast + "/volumes/data"
		volumes = files + "/volumeGroups/oracle"
	)
	body := func(pool, subnet string) string {
		return fmt.Sprintf(`{%s, "properties": {"volumes": [{"name": "data", "properties": {
			"capacityPoolResourceId": %q, "subnetId": %q, "creationToken": "data", "usageThreshold": 100}}]}}`, here, pool, subnet)
	}
	c := start(t, network, subnet)
	c.put(files, `{`+here+`}`).OK()
	c.put(fast, `{`+here+`, "properties": {"serviceLevel": "Ultra", "size": 4}}`).OK()
	c.put(volumes, body("", subnet)).Want(400, "error.code", "InvalidParameter")
	c.put(volumes, body(fast+"er", subnet)).Want(404)
	c.put(volumes, body(fast, subnet+"2")).Want(400, "error.code", "InvalidResourceReference")
	c.get(volume).Want(404)

	c.put(volumes, body(fast, subnet)).OK()
	c.put(volumes+"2", body(fast, subnet)).Want(409)
	c.patch(volume, `{"properties": {"usageThreshold": 200}}`).OK()
	c.get(volumes).Want(200, "properties.volumes.0.id", volume, "properties.volumes.0.properties.usageThreshold", "200")
	c.delete(volumes).Want(409)
	c.delete(volume).OK()
	c.delete(volumes).OK()
}

func TestALinkServiceShowsOnlyStaticAddresses(t *testing.T) {
	const service = networks + "/privateLinkServices/shop"
	c := start(t, network, subnet)
	c.put(service, `{`+here+`, "properties": {"ipConfigurations": [{"name": "a", "properties": {"subnet": {"id": "`+subnet+`"}}},
		{"name": "b", "properties": {"subnet": {"id": "`+subnet+`"}, "privateIPAllocationMethod": "Static", "privateIPAddress": "10.0.1.5"}}]}}`).OK()
	c.get(service).Want(200, "properties.ipConfigurations.1.properties.privateIPAddress", "10.0.1.5")
	if got := c.get(service).Get("properties.ipConfigurations.0.properties.privateIPAddress"); got == "10.0.1.4" {
		t.Errorf("the dynamic address %s is shown", got)
	}
	c.put(endpoint, endpointTo(service, "", "")).OK()
	c.get(c.nic()).Want(200, addresses, "[10.0.1.6]")
}

func TestAnIoTHubsEndpointAlsoServesItsEvents(t *testing.T) {
	const hub = group + "/providers/Microsoft.Devices/IotHubs/fleet"
	c := start(t, network, subnet)
	c.put(hub, `{`+here+`, "sku": {"name": "S1"}}`).OK()
	c.put(endpoint, endpointTo(hub, "iotHub", "")).OK()
	c.get(endpoint).Want(200, "properties.customDnsConfigs.0.fqdn", "fleet.azure-devices.net")

	devices := networks + "/privateDnsZones/privatelink.azure-devices.net"
	c.put(devices, bodies[zone]).OK()
	c.put(zoneGroup, `{"properties": {"privateDnsZoneConfigs": [{"name": "z", "properties": {"privateDnsZoneId": "`+devices+`"}}]}}`).OK()
	c.get(devices+"/A").Want(200, "value.*.name", "[fleet]")
	left := c.get(endpoint).Get("properties.customDnsConfigs.0.fqdn")
	c.get(hub).Want(200, "properties.eventHubEndpoints.events.endpoint", "sb://"+left+"/")
}

func TestAFirewallRuleHasTheDefaultProtocolUnlessItListsPorts(t *testing.T) {
	const stack = group + "/providers/PaloAltoNetworks.Cloudngfw/localRulestacks/stack"
	c := start(t)
	c.put(stack, `{`+here+`, "properties": {}}`).OK()
	c.put(stack+"/localRules/1", `{"properties": {"ruleName": "a"}}`).OK()
	c.get(stack+"/localRules/1").Want(200, "properties.protocol", "application-default")
	c.put(stack+"/localRules/1", `{"properties": {"ruleName": "a", "protocolPortList": ["TCP:80"]}}`).OK()
	if got := c.get(stack + "/localRules/1").Get("properties.protocol"); got == "application-default" {
		t.Errorf("a rule with ports has the protocol %s", got)
	}
}

func TestAWindowsMachinesAgentUpdatesItself(t *testing.T) {
	const nic, machine = networks + "/networkInterfaces/desk", group + "/providers/Microsoft.Compute/virtualMachines/desk"
	c := start(t, network, subnet)
	c.put(nic, `{`+here+`, "properties": {"ipConfigurations": [{"name": "a", "properties": {"subnet": {"id": "`+subnet+`"}}}]}}`).OK()
	c.put(machine, `{`+here+`, "properties": {"hardwareProfile": {"vmSize": "Standard_B2s"}, "storageProfile": {"osDisk": {"createOption": "FromImage"}},
		"osProfile": {"windowsConfiguration": {"provisionVMAgent": true}}, "networkProfile": {"networkInterfaces": [{"id": "`+nic+`"}]}}}`).OK()
	c.get(machine).Want(200, "properties.osProfile.windowsConfiguration.enableVMAgentPlatformUpdates", "true")
}

func TestAnIsolatedAttestationProviderTakesOnlySignedPolicies(t *testing.T) {
	const providers = group + "/providers/Microsoft.Attestation/attestationProviders/"
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	template := &x509.Certificate{SerialNumber: big.NewInt(1)}
	der, err := x509.CreateCertificate(nil, template, template, key.Public(), key)
	if err != nil {
		t.Fatal(err)
	}
	claims := jwt.MapClaims{"AttestationPolicy": "dmVyc2lvbj0xLjA7"}
	signed, _ := jwt.NewWithClaims(jwt.SigningMethodEdDSA, claims).SignedString(key)
	unsigned, _ := jwt.NewWithClaims(jwt.SigningMethodNone, claims).SignedString(jwt.UnsafeAllowNoneSignatureType)

	c := start(t)
	open := c.put(providers+"open", `{`+here+`, "properties": {}}`).Get("properties.attestUri") + "/policies/Tpm"
	isolated := c.put(providers+"isolated", `{`+here+`, "properties": {"policySigningCertificates": {"keys": [
		{"kty": "OKP", "x5c": ["`+base64.StdEncoding.EncodeToString(der)+`"]}]}}}`).Get("properties.attestUri") + "/policies/Tpm"
	c.get(providers+"isolated").Want(200, "properties.trustModel", "Isolated")
	c.get(open).Want(401)

	c.token = sim.Token{Principal: azure.ObjectID(azure.ClientID), Client: azure.ClientID, Tenant: azure.Tenant, Scopes: []string{"https://attest.azure.net"}}.Sign()
	c.put(open, "version=1.0;").Want(400)
	c.put(open, unsigned).Want(200)
	c.put(isolated, unsigned).Want(400)
	c.put(isolated, signed).Want(200)
	got := jwt.MapClaims{}
	if _, _, err := jwt.NewParser().ParseUnverified(c.get(isolated).Get("token"), got); err != nil || got["x-ms-policy"] != signed {
		t.Errorf("the policy is %v: %v", got, err)
	}
}
