package google

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"reflect"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tenon-iac/tenon/internal/builtin/kit"
	"github.com/tenon-iac/tenon/internal/cloud/gcp"
)

// A bucket's id is its bare name, and its resource name has no project.
var buckets = object{service: gcp.Storage, form: "b/{name}", labels: plainLabels}

const retentionLocked = "retention_policy.0.is_locked"

func bucket() *resource {
	return buckets.declare(resource{
		Fields:   bucketFields(),
		Timeouts: kit.Timeouts{Create: 10 * time.Minute, Read: 4 * time.Minute, Update: 4 * time.Minute},
		Renamed:  map[string]string{"bucket_policy_only": "It is now called uniform_bucket_level_access."},
		Plan: func(_ context.Context, _ *client, p *kit.Plan) error {
			if p.Prior.Bool(retentionLocked) && p.Known(retentionLocked) && !p.Bool(retentionLocked) {
				return kit.Invalid("retention_policy", "Retention policy is locked", "A locked retention policy cannot be unlocked or removed. Set is_locked = true.")
			}
			return nil
		},
		Create: createBucket,
		Read:   readBucket,
		Update: updateBucket,
		Delete: deleteBucket,
		Import: func(_ context.Context, _ *client, op *kit.Op, id string) error {
			if strings.Count(id, "/") > 1 || lastPart(id) == "" {
				return fmt.Errorf("%q does not have the form {name} or {project}/{name}", id)
			}
			parts{"id": lastPart(id), "name": lastPart(id), "project": parentOf(id)}.store(&op.Subject)
			return nil
		},
	})
}

func bucketFields() []kit.Field {
	return []kit.Field{
		kit.Attr("name", "name").ForceNew().Match(`[a-z0-9][a-z0-9._-]{1,220}[a-z0-9]`, "3 or more lowercase letters, digits, dots, dashes and underscores"),
		kit.Attr("location", "location").Normalize(strings.ToUpper).ForceNew(),
		kit.Attr("storage_class", "storageClass").Default("STANDARD"),
		ipFilter(),
		kit.Local("force_destroy").Default(false),
		kit.Attr("uniform_bucket_level_access", "iamConfiguration.uniformBucketLevelAccess.enabled"),
		kit.Attr("public_access_prevention", "iamConfiguration.publicAccessPrevention").OneOf("inherited", "enforced"),
		kit.Attr("requester_pays", "billing.requesterPays"),
		kit.Attr("default_event_based_hold", "defaultEventBasedHold"),
		kit.Attr("rpo", "rpo"),
		kit.Local("enable_object_retention").ForceNew().Derive(func(d kit.Doc) any { return d.String("objectRetention.mode") == "Enabled" }),
		kit.One("versioning", "versioning", kit.Attr("enabled", "enabled")).Computed(),
		kit.One("autoclass", "autoclass",
			kit.Attr("enabled", "enabled"),
			kit.Attr("terminal_storage_class", "terminalStorageClass"),
		).OmitEmpty(),
		kit.One("website", "website",
			kit.Attr("main_page_suffix", "mainPageSuffix"),
			kit.Attr("not_found_page", "notFoundPage"),
		).Computed(),
		kit.One("logging", "logging", kit.Attr("log_bucket", "logBucket"), kit.Attr("log_object_prefix", "logObjectPrefix")),
		kit.One("encryption", "encryption", kit.Attr("default_kms_key_name", "defaultKmsKeyName")).OmitEmpty(),
		kit.One("retention_policy", "retentionPolicy",
			kit.Attr("retention_period", "retentionPeriod").Between(1, 3155760000),
			kit.Attr("is_locked", "isLocked").Default(false).ReadOnly()),
		kit.One("soft_delete_policy", "softDeletePolicy",
			kit.Attr("retention_duration_seconds", "retentionDurationSeconds").Default(604800).Absent(0).Quoted(),
			kit.Attr("effective_time", "effectiveTime"),
		).Computed(),
		kit.One("custom_placement_config", "customPlacementConfig",
			kit.Attr("data_locations", "dataLocations").Normalize(strings.ToUpper),
		).ForceNew(),
		kit.One("hierarchical_namespace", "hierarchicalNamespace", kit.Attr("enabled", "enabled").ForceNew()).
			Derive(func(d kit.Doc) any { return kit.Doc{"enabled": d.Bool("hierarchicalNamespace.enabled")} }).SameValue(offIsAbsent),
		kit.Many("cors", "cors",
			kit.Attr("origin", "origin"),
			kit.Attr("method", "method"),
			kit.Attr("response_header", "responseHeader"),
			kit.Attr("max_age_seconds", "maxAgeSeconds")),
		lifecycleRules(),
		kit.Attr("project_number", "projectNumber"),
		kit.Attr("self_link", "selfLink"),
		kit.Attr("time_created", "timeCreated"),
		kit.Attr("updated", "updated").Follows(),
		kit.Local("url").Derive(func(d kit.Doc) any { return "gs://" + d.String("name") }),
	}
}

func lifecycleRules() kit.Field {
	conditions := []kit.Field{
		kit.Attr("created_before", "createdBefore"),
		kit.Attr("custom_time_before", "customTimeBefore"),
		kit.Attr("noncurrent_time_before", "noncurrentTimeBefore"),
		kit.Attr("matches_prefix", "matchesPrefix"),
		kit.Attr("matches_suffix", "matchesSuffix"),
		kit.Attr("matches_storage_class", "matchesStorageClass"),
		kit.Attr("with_state", "isLive").Default("ANY").OneOf("LIVE", "ARCHIVED", "ANY").
			Same(func(a, b string) bool { return a+b == "ANY" }).Codec(
			func(state any) any { return map[any]any{"LIVE": true, "ARCHIVED": false}[state] },
			func(live any) any { return map[bool]string{true: "LIVE", false: "ARCHIVED"}[live == true] }),
	}
	// A zero is a condition only if its send_*_if_zero says so.
	for _, count := range [][2]string{
		{"age", "age"}, {"num_newer_versions", "numNewerVersions"},
		{"days_since_custom_time", "daysSinceCustomTime"}, {"days_since_noncurrent_time", "daysSinceNoncurrentTime"},
	} {
		name, path, flag := count[0], count[1], "send_"+count[0]+"_if_zero"
		write := func(d kit.Doc, v kit.Values) {
			if d.Delete(path); v.Int(name) != 0 || v.Bool(flag) {
				d.Set(path, v.Int(name))
			}
		}
		conditions = append(conditions, kit.Attr(name, path).Write(write), kit.Local(flag).Write(write).Sticky().Derive(func(d kit.Doc) any {
			return map[string]any{"0": true, "": false}[d.String(path)]
		}))
	}
	return kit.Many("lifecycle_rule", "lifecycle.rule",
		kit.One("action", "action", kit.Attr("type", "type"), kit.Attr("storage_class", "storageClass")),
		kit.One("condition", "condition", conditions...))
}

func bucketRequest(method string, op *kit.Op) gcp.Request {
	return gcp.Request{Method: method, Service: gcp.Storage, Name: buckets.form.fill(op.String), Project: op.String("project")}
}

func createBucket(ctx context.Context, c *client, op *kit.Op) error {
	name := op.String("name")
	switch live, err := c.get(ctx, gcp.Storage, "b/"+name); {
	case gcp.Code(err) == http.StatusForbidden:
		return fmt.Errorf("the name %s is taken by a bucket that you cannot read (names are global), or you may not use Cloud Storage: %w", name, err)
	case err != nil:
		return err
	case live != nil:
		return alreadyExists(name)
	}
	if err := op.Creating(lastPart(op.String("project")) + "/" + name); err != nil {
		return err
	}
	req := bucketRequest(http.MethodPost, op)
	req.Name, req.Body, req.Query = "b", op.Body(), url.Values{"project": {lastPart(op.String("project"))}}
	if op.Bool("enable_object_retention") {
		req.Query.Set("enableObjectRetention", "true")
	}
	if err := buckets.insert(ctx, c, "b/"+name, req, nil); err != nil {
		return err
	}
	op.Created(name)
	if err := buckets.await(ctx, c, "b/"+name); err != nil {
		return err
	}
	return lockRetention(ctx, c, op)
}

func readBucket(ctx context.Context, c *client, op *kit.Op) (kit.Doc, error) {
	var doc kit.Doc
	if err := c.api.Do(ctx, bucketRequest(http.MethodGet, op), &doc); err != nil {
		return nil, ignoreNotFound(err)
	}
	if op.Has("project") {
		return doc, nil
	}
	project, err := c.get(ctx, gcp.ResourceManager, "projects/"+doc.String("projectNumber"))
	if err != nil {
		return nil, fmt.Errorf("finding the bucket's project, which an import ID of the form PROJECT/NAME would give: %w", err)
	}
	op.Set("project", project.String("projectId"))
	return doc, nil
}

func updateBucket(ctx context.Context, c *client, op *kit.Op) error {
	live, err := buckets.live(ctx, c, buckets.form.fill(op.String))
	if err != nil {
		return err
	}
	if patch := mergePatch(live, op.Merge(live.Clone())); len(patch) > 0 {
		req := bucketRequest(http.MethodPatch, op)
		req.Body = patch
		if err := c.api.Do(ctx, req, nil); err != nil {
			return err
		}
	}
	return lockRetention(ctx, c, op)
}

// mergePatch is the JSON merge patch that turns one document into another.
func mergePatch(from, to map[string]any) kit.Doc {
	patch := kit.Doc{}
	for name := range from {
		if to[name] == nil {
			patch[name] = nil
		}
	}
	for name, value := range to {
		before, wasObject := from[name].(map[string]any)
		after, isObject := value.(map[string]any)
		switch {
		case reflect.DeepEqual(from[name], value):
		case wasObject && isObject:
			patch[name] = mergePatch(before, after)
		default:
			patch[name] = value
		}
	}
	return patch
}

func lockRetention(ctx context.Context, c *client, op *kit.Op) error {
	if !op.Bool(retentionLocked) || op.Prior.Bool(retentionLocked) {
		return nil
	}
	req := bucketRequest(http.MethodPost, op)
	live, err := buckets.live(ctx, c, req.Name)
	if err != nil || live.Bool("retentionPolicy.isLocked") {
		return err
	}
	name := req.Name
	req.Name += "/lockRetentionPolicy"
	req.Query = url.Values{"ifMetagenerationMatch": {live.String("metageneration")}}
	if err = c.api.Do(ctx, req, nil); gcp.InDoubt(err) {
		// A lock whose answer was lost makes its own repeat fail.
		if live, _ := c.get(ctx, gcp.Storage, name); live.Bool("retentionPolicy.isLocked") {
			return nil
		}
	}
	return err
}

func deleteBucket(ctx context.Context, c *client, op *kit.Op) error {
	if op.Bool("force_destroy") {
		if err := emptyBucket(ctx, c, op); err != nil {
			return ignoreNotFound(err)
		}
	}
	err := ignoreNotFound(c.api.Do(ctx, bucketRequest(http.MethodDelete, op), nil))
	if gcp.Code(err) == http.StatusConflict && !op.Bool("force_destroy") {
		return fmt.Errorf("%w; to delete its objects too, set force_destroy = true and apply that first", err)
	}
	return err
}

// emptyBucket deletes every version of every object, a page at a time.
func emptyBucket(ctx context.Context, c *client, op *kit.Op) error {
	list := bucketRequest(http.MethodGet, op)
	list.Name += "/o"
	list.Query = url.Values{"versions": {"true"}}
	for {
		var page struct {
			Items         []struct{ Name, Generation string }
			NextPageToken string
		}
		if err := c.api.Do(ctx, list, &page); err != nil {
			return err
		}
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(16)
		for _, item := range page.Items {
			req := list
			req.Method, req.Leaf, req.Query = http.MethodDelete, item.Name, url.Values{"generation": {item.Generation}}
			group.Go(func() error { return ignoreNotFound(c.api.Do(ctx, req, nil)) })
		}
		if err := group.Wait(); err != nil || page.NextPageToken == "" {
			return err
		}
		list.Query.Set("pageToken", page.NextPageToken)
	}
}
