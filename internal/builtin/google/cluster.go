package google

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tenon-iac/tenon/internal/builtin/kit"
	"github.com/tenon-iac/tenon/internal/cloud/gcp"
)

const defaultPool = "default-pool"

var clusters = object{
	service: gcp.Container, form: "projects/{project}/locations/{location}/clusters/{name}",
	labels: labelling{"resource_labels", "resourceLabels"}, location: (*client).zone,
}

func cluster() *resource {
	const long = 90 * time.Minute
	return clusters.declare(resource{
		Fields:   append(clusterFields(), kit.Local("deletion_protection").Default(true)),
		Timeouts: kit.Timeouts{Create: long, Read: long, Update: long, Delete: long},
		Renamed:  gkeRenames(),
		Validate: validateCluster,
		Plan:     planCluster,
		Protect: func(prior kit.Values) error {
			if prior.JSON("deletion_protection") == false {
				return nil
			}
			return kit.Invalid("deletion_protection", "Cluster is protected",
				"%s cannot be destroyed or replaced while deletion_protection is true. Set it to false and apply that first.", prior.String("id"))
		},
		Create: createCluster,
		Read: func(ctx context.Context, c *client, op *kit.Op) (kit.Doc, error) {
			return readCluster(ctx, c, op, isAutoProvisioned)
		},
		Update: updateCluster,
		Delete: deleteInGKE,
		Await:  awaitInGKE,
	})
}

func validateCluster(config kit.Values) error {
	if config.Bool("enable_autopilot") {
		for _, name := range []string{"node_pool", "remove_default_node_pool", "network_policy", "cluster_autoscaling.0.resource_limits"} {
			if config.Has(name) {
				return kit.Invalid(name, "Conflicting arguments", "Autopilot manages the nodes, so %s cannot be set with enable_autopilot.", name)
			}
		}
	}
	if config.Has("location") && slices.Contains(config.Strings("node_locations"), config.String("location")) {
		return kit.Invalid("node_locations", "Invalid value", "node_locations lists the zones besides the cluster's own. Remove %s from it.", config.String("location"))
	}
	if config.Bool("remove_default_node_pool") {
		return atMostOne(config, "remove_default_node_pool", "node_pool")
	}
	return nil
}

func planCluster(_ context.Context, _ *client, p *kit.Plan) error {
	if p.IsNew() && p.Has("node_version") && p.Known("min_master_version") && p.String("node_version") != p.String("min_master_version") {
		return kit.Invalid("node_version", "Conflicting arguments", "A new cluster's nodes run the version of its control plane. Set min_master_version to the same value.")
	}
	project := "projects/" + lastPart(p.String("project"))
	expand(p, "network", project+"/global/networks", "project")
	expand(p, "subnetwork", project+"/regions/"+regionOf(p.String("location"))+"/subnetworks", "project", "location")
	keepAutopilotChoices(p)
	return nil
}

// keepAutopilotChoices plans no change to the scaling settings that Autopilot
// decides by itself, whatever the configuration or its defaults say.
func keepAutopilotChoices(p *kit.Plan) {
	if p.IsNew() || !p.Bool("enable_autopilot") {
		return
	}
	for block, names := range map[string][]string{
		"cluster_autoscaling.0":                              {"autoscaling_profile", "resource_limits"},
		"cluster_autoscaling.0.auto_provisioning_defaults.0": {"disk_size", "disk_type", "image_type"},
	} {
		if !p.Has(block) || !p.Prior.Has(block) {
			continue
		}
		for _, name := range names {
			p.Set(block+"."+name, p.Prior.Get(block+"."+name))
		}
	}
}

func createCluster(ctx context.Context, c *client, op *kit.Op) error {
	name := clusters.form.fill(op.String)
	if err := clusters.createInGKE(ctx, c, op, name, kit.Doc{"cluster": newCluster(op)}); err != nil {
		return err
	}
	return removeDefaultPool(ctx, c, op)
}

// newCluster is the body of a create, with what the fields cannot say alone.
func newCluster(op *kit.Op) kit.Doc {
	body := op.Body()
	for i, pool := range body.Docs("nodePools") {
		preparePool(pool, op.Blocks("node_pool")[i])
	}
	if body["nodeConfig"] == nil && body["nodePools"] == nil {
		body.Set("nodeConfig", defaultNodeConfig())
	}
	if body["locations"] != nil {
		body.Set("locations", nodeZones(op))
	}
	switch mode := op.String("networking_mode"); {
	case mode == "ROUTES":
		body.Set("ipAllocationPolicy.useRoutes", true)
	case mode != "" || body["ipAllocationPolicy"] != nil:
		body.Set("ipAllocationPolicy.useIpAliases", true)
	}
	if op.Has("private_cluster_config.master_ipv4_cidr_block") {
		body.Set("privateClusterConfig.enablePrivateNodes", op.Bool("private_cluster_config.enable_private_nodes"))
	}
	if !op.Bool("network_policy.enabled") {
		body.Set("networkPolicy", kit.Doc{})
	}
	return body.Set(ipEndpoints+".enabled", true).Set(ipEndpoints+".enablePublicEndpoint", !op.Bool("private_cluster_config.enable_private_endpoint"))
}

// nodeZones are the node_locations with a zonal cluster's own zone.
func nodeZones(op *kit.Op) []string {
	zones := op.Strings("node_locations")
	if location := op.String("location"); regionOf(location) != location {
		zones = append(zones, location)
	}
	return zones
}

func removeDefaultPool(ctx context.Context, c *client, op *kit.Op) error {
	if !op.Bool("remove_default_node_pool") || op.Prior.Bool("remove_default_node_pool") {
		return nil
	}
	return ignoreNotFound(c.changeGKE(ctx, op, gkeCall(http.MethodDelete, op.ID()+"/nodePools/"+defaultPool, "", nil)))
}

// isAutoProvisioned recognises the pools that GKE makes and removes by itself.
// Beside node_pool blocks, one would read as a reason to replace the cluster.
func isAutoProvisioned(pool kit.Doc) bool {
	return pool.Bool("autoscaling.autoprovisioned") && strings.HasPrefix(pool.String("name"), "nap-")
}

// readCluster leaves out the pools that are hidden.
func readCluster(ctx context.Context, c *client, op *kit.Op, hidden func(pool kit.Doc) bool) (kit.Doc, error) {
	cluster, err := clusters.read(ctx, c, op)
	if cluster == nil {
		return nil, err
	}
	if op.Bool("remove_default_node_pool") {
		// GKE now reports some other pool here. Comparing node_config with that
		// would replace the cluster.
		delete(cluster, "nodeConfig")
	}
	splitTaints(cluster.Doc("nodeConfig"), op.Values)
	cluster.Set("nodePools", slices.DeleteFunc(cluster.Docs("nodePools"), hidden))
	for _, pool := range orderPools(cluster, op.Values) {
		if err := c.describePool(ctx, pool, poolBlock(op.Values, pool.String("name"))); err != nil {
			return nil, err
		}
	}
	return cluster, nil
}

// orderPools puts a cluster's pools in the order of its node_pool blocks, which
// are compared by position, with any others after them.
func orderPools(cluster kit.Doc, v kit.Values) []kit.Doc {
	blocks, pools := v.Blocks("node_pool"), cluster.Docs("nodePools")
	position := func(pool kit.Doc) int {
		at := slices.IndexFunc(blocks, func(block kit.Values) bool { return block.String("name") == pool.String("name") })
		if at < 0 {
			return len(blocks)
		}
		return at
	}
	slices.SortStableFunc(pools, func(a, b kit.Doc) int { return position(a) - position(b) })
	return cluster.Set("nodePools", pools).Docs("nodePools")
}

// poolBlock is a cluster's node_pool block of that name, or an empty one.
func poolBlock(cluster kit.Values, name string) kit.Values {
	blocks := cluster.Blocks("node_pool")
	if at := slices.IndexFunc(blocks, func(v kit.Values) bool { return v.String("name") == name }); at >= 0 {
		return blocks[at]
	}
	return kit.Values{}
}

func clusterData() *resource {
	return &resource{
		Fields: append(clusterFields(), kit.Local("project"), kit.Carry("deletion_policy", "DELETE"),
			kit.Attr("resource_labels", "resourceLabels"), kit.Attr("terraform_labels", "resourceLabels"), kit.Attr("effective_labels", "resourceLabels")),
		Renamed: gkeRenames(),
		Read: func(ctx context.Context, c *client, op *kit.Op) (kit.Doc, error) {
			if err := clusters.place(c, &op.Subject); err != nil {
				return nil, err
			}
			op.Set("id", clusters.form.fill(op.String))
			return readCluster(ctx, c, op, func(kit.Doc) bool { return false })
		},
	}
}
