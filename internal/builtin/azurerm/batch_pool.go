package azurerm

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tenon-iac/tenon/internal/builtin/kit"
	"github.com/tenon-iac/tenon/internal/catalog/azure"
)

func batchPool() *declared     { return poolResource().declare() }
func batchPoolData() *declared { return poolResource().declareData() }

func poolResource() resource {
	const identityAdvice = "It is now user_assigned_identity_id, which takes the id of one of the pool's identities."
	return resource{
		id: inGroup + azure.BatchAccount + "/{account_name}/pools/{name}", version: batchVersion, patch: true,
		fields: slices.Concat(poolFields(), poolMachineFields(), poolNetworkFields(), []kit.Field{startTask(), mounts()}),
		renamed: map[string]string{
			"start_task.resource_file.identity_id":        identityAdvice,
			"start_task.resource_file.identity_reference": identityAdvice,
			"start_task.max_task_retry_count":             "It is now task_retry_maximum.",
			"start_task.environment":                      "It is now common_environment_properties.",
		},
		validate: validatePool, prepare: preparePool,
	}
}

func poolFields() []kit.Field {
	return []kit.Field{
		name(`[\w-]{1,64}`, "up to 64 letters, digits, hyphens and underscores"),
		group(), part("account_name"),
		identityBlock(identityType(userAssigned), identityIDs()),
		kit.Attr("display_name", "properties.displayName").ForceNew(),
		kit.Attr("vm_size", "properties.vmSize").Fold().ForceNew(),
		kit.Attr("max_tasks_per_node", "properties.taskSlotsPerNode").Between(1, 256).Default(1).ForceNew(),
		kit.Attr("inter_node_communication", "properties.interNodeCommunication").Enum("Enabled", "Disabled").Default("Enabled").Absent(""),
		kit.Attr("target_node_communication_mode", "properties.targetNodeCommunicationMode").Enum("Classic", "Default", "Simplified"),
		pairs(kit.Attr("metadata", "properties.metadata")),
		kit.Local("stop_pending_resize_operation").Default(false),
		kit.One("fixed_scale", "properties.scaleSettings.fixedScale",
			kit.Attr("target_dedicated_nodes", "targetDedicatedNodes").Between(0, 2000).Default(1).Absent(0),
			kit.Attr("target_low_priority_nodes", "targetLowPriorityNodes").Between(0, 1000).Default(0),
			kit.Attr("resize_timeout", "resizeTimeout").Default("PT15M"),
			kit.Attr("node_deallocation_method", "nodeDeallocationOption").OneOf("Requeue", "RetainedData", "TaskCompletion", "Terminate").Secret()),
		kit.One("auto_scale", "properties.scaleSettings.autoScale",
			kit.Attr("formula", "formula").Same(func(a, b string) bool { return strings.TrimSpace(a) == strings.TrimSpace(b) }),
			kit.Attr("evaluation_interval", "evaluationInterval").Default("PT15M")),
		kit.One("task_scheduling_policy", "properties.taskSchedulingPolicy",
			kit.Attr("node_fill_type", "nodeFillType").Enum("Spread", "Pack")).Computed(),
		kit.Many("user_accounts", "properties.userAccounts",
			kit.Attr("name", "name"),
			kit.Attr("password", "password").Secret(),
			kit.Attr("elevation_level", "elevationLevel").Enum("NonAdmin", "Admin"),
			kit.One("linux_user_configuration", "linuxUserConfiguration",
				kit.Attr("uid", "uid"), kit.Attr("gid", "gid"), kit.Attr("ssh_private_key", "sshPrivateKey").Secret()).OmitEmpty(),
			kit.One("windows_user_configuration", "windowsUserConfiguration", kit.Attr("login_mode", "loginMode").Enum("Batch", "Interactive")),
		).Key("name"),
	}
}

func startTask() kit.Field {
	return kit.One("start_task", "properties.startTask",
		kit.Attr("command_line", "commandLine"),
		kit.Attr("task_retry_maximum", "maxTaskRetryCount").Between(-1, 1<<31-1),
		kit.Attr("wait_for_success", "waitForSuccess").Default(false),
		pairs(kit.Attr("common_environment_properties", "environmentSettings")),
		kit.One("user_identity", "userIdentity",
			kit.Attr("user_name", "userName"),
			kit.One("auto_user", "autoUser",
				kit.Attr("scope", "scope").Enum("Task", "Pool").Default("Task").Absent(""),
				kit.Attr("elevation_level", "elevationLevel").Enum("NonAdmin", "Admin").Default("NonAdmin"))),
		kit.Many("resource_file", "resourceFiles",
			kit.Attr("http_url", "httpUrl"),
			kit.Attr("storage_container_url", "storageContainerUrl"),
			kit.Attr("auto_storage_container_name", "autoStorageContainerName"),
			kit.Attr("blob_prefix", "blobPrefix"),
			kit.Attr("file_path", "filePath"),
			kit.Attr("file_mode", "fileMode"),
			identityReference("user_assigned_identity_id", "identityReference")),
		kit.One("container", "containerSettings",
			kit.Attr("image_name", "imageName"),
			kit.Attr("run_options", "containerRunOptions"),
			kit.Attr("working_directory", "workingDirectory").Enum("TaskWorkingDirectory", "ContainerImageDefault"),
			kit.One("registry", "registry", registryLogin()...)),
	).When(func(task kit.Doc) bool { return task.String("commandLine") != "" }).Otherwise(kit.Doc{})
}

// pairs is the codec of a map that the API has as a list of names and values.
func pairs(f kit.Field) kit.Field {
	return f.Codec(
		func(v any) any {
			entries, list := kit.AsDoc(v), []kit.Doc{}
			for _, name := range slices.Sorted(maps.Keys(entries)) {
				list = append(list, kit.Doc{"name": name, "value": entries[name]})
			}
			return list
		},
		func(v any) any {
			entries := kit.Doc{}
			for _, pair := range (kit.Doc{"list": v}).Docs("list") {
				entries[pair.String("name")] = pair.String("value")
			}
			return entries
		})
}

// validatePool does not ask that a file's identity be one of the pool's, since ARM does not.
func validatePool(config kit.Values) error {
	if config.Has("fixed_scale") && config.Has("auto_scale") {
		return conflict("auto_scale", "A pool has fixed_scale or auto_scale, not both.")
	}
	if !config.Has("start_task") {
		return nil
	}
	for i, file := range config.Blocks("start_task.resource_file") {
		at := fmt.Sprintf("start_task.0.resource_file.%d.", i)
		if err := exactlyOne(config, at, "http_url", "storage_container_url", "auto_storage_container_name"); err != nil {
			return err
		}
		if file.Has("http_url") && file.Lacks("file_path") {
			return conflict(at+"http_url", "http_url needs a file_path to save the file as.")
		}
		if file.Has("http_url") && file.Has("blob_prefix") {
			return conflict(at+"blob_prefix", "blob_prefix chooses blobs from a container, so it does not go with http_url.")
		}
	}
	return exactlyOne(config, "start_task.0.user_identity.0.", "user_name", "auto_user")
}

// resizeLimit is Batch's own default for a resize, and a little more.
const resizeLimit = 20 * time.Minute

// preparePool waits for a resize to end, since Batch refuses another meanwhile.
func preparePool(ctx context.Context, t target, op *kit.Op, body kit.Doc) error {
	steady := func(pool kit.Doc) bool {
		return pool.String("properties.allocationState") == "" || is("properties.allocationState", "Steady")(pool)
	}
	if steady(body) || !op.Changed("fixed_scale", "auto_scale") {
		return nil
	}
	if op.Bool("stop_pending_resize_operation") {
		if err := t.send(ctx, http.MethodPost, "stopResize", kit.Doc{}); err != nil {
			return err
		}
	}
	return persist(ctx, op, resizeLimit, func() (string, error) {
		if pool, err := t.get(ctx, ""); err != nil || steady(pool) {
			return "", err
		}
		return "the pool to stop resizing", fmt.Errorf("%s is still resizing; stop_pending_resize_operation = true would stop that", t.id)
	})
}
