package azure_test

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// spoil replaces one value of a JSON document, at any depth, with another of any type.
func spoil(random *rand.Rand, value any) any {
	if random.IntN(5) > 0 {
		switch value := value.(type) {
		case map[string]any:
			if names := slices.Sorted(maps.Keys(value)); len(names) > 0 {
				name := names[random.IntN(len(names))]
				value[name] = spoil(random, value[name])
				return value
			}
		case []any:
			if len(value) > 0 {
				value[0] = spoil(random, value[0])
				return value
			}
		}
	}
	odd := []any{nil, "", "a/b/%", "@Microsoft.KeyVault(", subscription, -1, true, []any{}, []any{nil}, map[string]any{}}
	return odd[random.IntN(len(odd))]
}

func TestMalformedWorkloadsBreakNeitherAHandlerNorTheProbe(t *testing.T) {
	t.Parallel()
	c := withPlan(t, account, registry)
	c.openVault("")
	c.put(environment, `{`+here+`}`).OK()
	secret := vaultURL + "/secrets/a"
	valid := [][2]string{
		{vault + "/accessPolicies/add", `{"properties": {` + policyOf(c.principal(), `"secrets": ["get"]`) + `}}`},
		{vault + "/secrets/a", `{"properties": {"value": "x", "attributes": {"enabled": true}}}`},
		{vault + "/keys/k", `{"properties": {"kty": "EC", "keyOps": ["sign"], "attributes": {}}}`},
		{app, appWith(attached+`, "kind": "functionapp"`, `, "siteConfig": {"linuxFxVersion": "DOCKER|images.azurecr.io/a", "appSettings": [
			{"name": "A", "value": "@Microsoft.KeyVault(SecretUri=`+secret+`)"}, {"name": "AzureWebJobsStorage__accountName", "value": "assets"},
			{"name": "B__queueServiceUri", "value": "https://assets.queue.core.windows.net"}]}`)},
		{api, `{` + here + `, ` + attached + `, "properties": {"environmentId": "` + environment + `", "template": {"containers": [{"image": "a", "resources": {}}]},
			"configuration": {"ingress": {"traffic": []}, "secrets": [{"name": "a", "value": "x"}], "registries": [{"server": "b", "identity": "` + identity + `"}]}}}`},
		{cluster, clusterWith("", `, "nodeResourceGroup": "nodes", "networkProfile": {"loadBalancerProfile": {}}, "addonProfiles": {"omsagent": {"enabled": true}}`)},
		{cosmos, `{` + here + `, "properties": {"locations": [{"locationName": "northeurope"}], "backupPolicy": {"type": "Periodic"}}}`},
		{cosmos + "/sqlDatabases/a", `{"properties": {"resource": {"id": "a"}, "options": {"autoscaleSettings": {"maxThroughput": 4000}}}}`},
	}
	random := rand.New(rand.NewPCG(19, 1))
	for range 20 {
		for _, call := range valid {
			var body any
			if err := json.Unmarshal([]byte(call[1]), &body); err != nil {
				t.Fatal(err)
			}
			spoilt, _ := json.Marshal(spoil(random, body))
			if answer := c.put(call[0], string(spoilt)); strings.Contains(answer.Body, "The tenon sandbox failed") {
				t.Errorf("PUT %s %s: %s", call[0], spoilt, answer.Body)
			}
		}
		if _, err := c.Probe(t.Context()); err != nil {
			t.Fatal(err)
		}
		c.delete(cluster)
	}
}
