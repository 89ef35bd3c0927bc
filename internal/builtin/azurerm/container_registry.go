package azurerm

import (
	"cmp"
	"context"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"github.com/tenon-iac/tenon/internal/builtin/kit"
	"github.com/tenon-iac/tenon/internal/catalog/azure"
	"github.com/tenon-iac/tenon/internal/cloud/arm"
)

const replications = "replications"

func containerRegistry() *declared {
	policy := func(attribute, name string) kit.Field {
		return kit.Attr(attribute, "properties.policies."+name+".status").Words("enabled", "disabled")
	}
	return resource{
		id: inGroup + azure.Registry + "/{name}", version: "2025-11-01",
		fields: []kit.Field{
			name(`[a-zA-Z0-9]{5,50}`, "5 to 50 letters and digits"),
			group(), location(), tags(), identity(systemAssigned, userAssigned, bothAssigned),
			kit.Attr("sku", "sku").Enum("Basic", "Standard", "Premium").Inside("name"), // the tier follows from it
			publicAccess("properties.publicNetworkAccess"),
			kit.Attr("admin_enabled", "properties.adminUserEnabled").Default(false),
			kit.Attr("anonymous_pull_enabled", "properties.anonymousPullEnabled"),
			kit.Attr("data_endpoint_enabled", "properties.dataEndpointEnabled"),
			kit.Attr("zone_redundancy_enabled", "properties.zoneRedundancy").Words("Enabled", "Disabled").Default(false).ForceNew(),
			kit.Attr("network_rule_bypass_option", "properties.networkRuleBypassOptions").Enum("AzureServices", "None").Default("AzureServices"),
			policy("export_policy_enabled", "exportPolicy").Default(true).Absent(false),
			policy("quarantine_policy_enabled", "quarantinePolicy"),
			policy("trust_policy_enabled", "trustPolicy").Default(false),
			switched(kit.Attr("retention_policy_in_days", "properties.policies.retentionPolicy").Between(0, 365)),
			kit.One("network_rule_set", "properties.networkRuleSet",
				kit.Attr("default_action", "defaultAction").Enum("Allow", "Deny").Default("Allow"),
				kit.Many("ip_rule", "ipRules", kit.Attr("action", "action").Enum("Allow"), ipRange("ip_range", "value")),
			).OmitEmpty(),
			adding(kit.One("encryption", "properties.encryption",
				kit.Attr("key_vault_key_id", "keyVaultProperties.keyIdentifier"),
				guid("identity_client_id", "keyVaultProperties.identity"),
			), "status", "enabled").When(is("status", "enabled")),
			kit.Many("georeplications", "_replicas",
				kit.Attr("location", "location").Normalize(normalLocation),
				kit.Attr("regional_endpoint_enabled", "properties.regionEndpointEnabled").Always(),
				kit.Attr("zone_redundancy_enabled", "properties.zoneRedundancy").Words("Enabled", "Disabled").Default(false),
				tags(),
			).Key("location"),
			kit.Attr("login_server", "properties.loginServer"),
			kit.Attr("data_endpoint_host_names", "properties.dataEndpointHostNames").Follows("data_endpoint_enabled", "georeplications"),
			kit.Attr("admin_username", "_admin.username").Sticky().Follows("admin_enabled"),
			kit.Attr("admin_password", "_admin.passwords.0.value").Sticky().Follows("admin_enabled"),
		},
		renamed:  map[string]string{"georeplication_locations": "Write one georeplications block for each location."},
		validate: validateRegistry, plan: planRegistry,
		prepare: prepareRegistry, finish: writeReplicas, enrich: readRegistry,
	}.declare()
}

// switched is the codec of a number of days that the API has with a switch.
func switched(f kit.Field) kit.Field {
	return f.Always().Codec(
		func(days any) any {
			if kit.Text(days) == "0" {
				return kit.Doc{"status": "disabled"}
			}
			return kit.Doc{"status": "enabled", "days": days}
		},
		func(v any) any {
			if policy := kit.AsDoc(v); is("status", "enabled")(policy) {
				return policy.Get("days")
			}
			return nil
		})
}

func validateRegistry(config kit.Values) error {
	if sku := config.String("sku"); sku != "" && sku != "Premium" {
		for _, attribute := range []string{
			"georeplications", "network_rule_set", "encryption", "retention_policy_in_days",
			"quarantine_policy_enabled", "trust_policy_enabled", "zone_redundancy_enabled", "data_endpoint_enabled",
		} {
			if text := config.String(attribute); config.Has(attribute) && text != "false" && text != "0" {
				return conflict(attribute, `%s needs sku = "Premium".`, attribute)
			}
		}
		if sku == "Basic" && config.Bool("anonymous_pull_enabled") {
			return conflict("anonymous_pull_enabled", "Anonymous pulls need the Standard or Premium sku.")
		}
	}
	if config.String("export_policy_enabled") == "false" && (config.Bool("public_network_access_enabled") || config.Lacks("public_network_access_enabled")) {
		return conflict("export_policy_enabled", "Turning export off needs public_network_access_enabled = false.")
	}
	if all := regions(config); len(slices.Compact(slices.Clone(all))) < len(all) {
		return conflict("georeplications", "Each replica needs a location of its own, other than the registry's.")
	}
	return nil
}

// regions are where a registry has its home and its replicas, sorted; nil if any is unknown.
func regions(v kit.Values) []string {
	all := []string{normalLocation(v.String("location"))}
	for _, replica := range v.Blocks("georeplications") {
		all = append(all, normalLocation(replica.String("location")))
	}
	if slices.Contains(all, "") || !v.Get("georeplications").IsKnown() {
		return nil
	}
	slices.Sort(all)
	return all
}

// planRegistry leaves word for the private endpoints, which are planned after their registry.
func planRegistry(_ context.Context, c *client, p *kit.Plan) error {
	id, planned := strings.ToLower(p.String("id")), regions(p.Values)
	if p.IsNew() || slices.Equal(planned, regions(p.Prior)) {
		c.plannedRegions.Delete(id)
	} else {
		c.plannedRegions.Store(id, planned)
	}
	return nil
}

func replicaBlock(v kit.Values, region string) kit.Values {
	for _, block := range v.Blocks("georeplications") {
		if normalLocation(block.String("location")) == normalLocation(region) {
			return block
		}
	}
	return kit.Values{}
}

// prepareRegistry removes replicas first, since a registry that has any cannot
// leave Premium. One whose zone redundancy changes has to be made again.
func prepareRegistry(ctx context.Context, t target, op *kit.Op, body kit.Doc) error {
	if op.Changed("network_rule_set") && op.Lacks("network_rule_set") && op.String("sku") == "Premium" {
		body.Set("properties.networkRuleSet", kit.Doc{"defaultAction": "Allow", "ipRules": []any{}})
	} else if op.String("sku") != "Premium" {
		body.Delete("properties.networkRuleSet")
	}
	if op.IsNew() || !op.Changed("georeplications") {
		return nil
	}
	live, err := listReplicas(ctx, t, op.String("location"))
	for _, replica := range live {
		was, will := replicaBlock(op.Prior, replica.String("location")), replicaBlock(op.Values, replica.String("location"))
		stays := will.Has("location") && will.Bool("zone_redundancy_enabled") == was.Bool("zone_redundancy_enabled")
		if was.Has("location") && !stays && err == nil {
			err = t.removeChild(ctx, replications, replica.String("name"))
		}
	}
	return err
}

func writeReplicas(ctx context.Context, t target, op *kit.Op) error {
	if !op.Changed("georeplications") {
		return nil
	}
	live, err := listReplicas(ctx, t, op.String("location"))
	if err != nil {
		return err
	}
	for _, replica := range op.Merge(kit.Doc{}.Set("_replicas", live)).Docs("_replicas") {
		if slices.ContainsFunc(live, func(was kit.Doc) bool { return reflect.DeepEqual(was, replica) }) {
			continue
		}
		child, err := t.child(replications, cmp.Or(replica.String("name"), replica.String("location")))
		if err == nil {
			err = child.send(ctx, http.MethodPut, "", replica)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// listReplicas leaves out the one that stands for the registry's home. The rest are sorted by region.
func listReplicas(ctx context.Context, t target, home string) ([]kit.Doc, error) {
	all, err := t.list(ctx, replications)
	if arm.NotFound(err) {
		return nil, nil
	}
	region := func(doc kit.Doc) string { return normalLocation(doc.String("location")) }
	slices.SortFunc(all, func(a, b kit.Doc) int { return strings.Compare(region(a), region(b)) })
	return slices.DeleteFunc(all, func(doc kit.Doc) bool { return region(doc) == normalLocation(home) }), err
}

func readRegistry(ctx context.Context, t target, _ *kit.Op, doc kit.Doc) error {
	replicas, err := listReplicas(ctx, t, doc.String("location"))
	if doc.Set("_replicas", replicas); err != nil {
		return err
	}
	admin := kit.Doc{"username": ""}.Set("passwords.0.value", "")
	if doc.Bool("properties.adminUserEnabled") {
		admin, err = t.secrets(ctx, "listCredentials")
	}
	doc.Set("_admin", admin)
	return err
}
