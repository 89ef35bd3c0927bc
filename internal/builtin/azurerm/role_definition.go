package azurerm

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/tenon-iac/tenon/internal/builtin/kit"
	"github.com/tenon-iac/tenon/internal/catalog/azure"
	"github.com/tenon-iac/tenon/internal/cloud/arm"
)

const (
	definitionKind    = azure.RoleDefinition
	definitionVersion = "2022-05-01-preview"
)

// plannedRoles holds the lower-case names of the custom roles planned so far,
// which an assignment may name before they exist. Provider aliases share it.
var plannedRoles sync.Map

func roleDefinition() *declared {
	return resource{
		version: definitionVersion, slow: true, replicated: true,
		naming: &naming{chooseDefinition, locateDefinition},
		fields: append(definitionFields(),
			guid("role_definition_id", "").ForceNew(),
			scope().ForceNew(),
			kit.Attr("role_definition_resource_id", "id").Fold(),
		),
		plan: func(_ context.Context, _ *client, p *kit.Plan) error {
			plannedRoles.Store(strings.ToLower(p.String("name")), true)
			return nil
		},
		prepare: func(_ context.Context, _ target, op *kit.Op, body kit.Doc) error {
			body.Set("properties.type", "CustomRole")
			if len(body.Strings("properties.assignableScopes")) == 0 {
				body.Set("properties.assignableScopes", []string{op.String("scope")})
			}
			return nil
		},
	}.declare()
}

func definitionFields(morePermissions ...kit.Field) []kit.Field {
	return []kit.Field{
		kit.Attr("name", "properties.roleName"),
		kit.Attr("description", "properties.description"),
		kit.Attr("assignable_scopes", "properties.assignableScopes").Same(sameBut("/")),
		kit.Many("permissions", "properties.permissions", append(morePermissions,
			kit.Attr("actions", "actions"),
			kit.Attr("not_actions", "notActions"),
			kit.Attr("data_actions", "dataActions"),
			kit.Attr("not_data_actions", "notDataActions"),
		)...),
	}
}

func scope() kit.Field { return reference("scope", "").Same(sameBut("/")) }

// chooseDefinition follows the plugin, whose id is the role's ID, a bar, and its scope.
func chooseDefinition(_ context.Context, _ *client, op *kit.Op) (string, error) {
	at, err := arm.ParseID(op.String("scope"))
	if err != nil {
		return "", err
	}
	// ARM reports a role under its subscription, or under no scope at all.
	home := ""
	if at.Subscription() != "" {
		home = "/subscriptions/" + at.Subscription()
	}
	return fmt.Sprintf("%s/providers/%s/%s|%s", home, definitionKind, cmp.Or(op.String("role_definition_id"), uuid.NewString()), op.String("scope")), nil
}

func locateDefinition(_ context.Context, _ *client, op *kit.Op, text string) (arm.ID, error) {
	role, scopeText, _ := strings.Cut(text, "|")
	at, err := arm.ParseID(scopeText)
	if err != nil || !strings.HasSuffix(strings.ToLower(path.Dir(role)), strings.ToLower(definitionKind)) {
		return arm.ID{}, fmt.Errorf("%q is not an ID of the form /subscriptions/{subscription}/providers/%s/{uuid}|{scope}", text, definitionKind)
	}
	op.Set("role_definition_id", path.Base(role))
	op.Set("scope", scopeText)
	return at.Child(definitionKind, path.Base(role))
}

// listRoles lists the roles that a scope may use, and that pass an OData filter.
func (c *client) listRoles(ctx context.Context, at arm.ID, filter string) ([]kit.Doc, error) {
	request := arm.Request{Path: at.Path("providers/" + definitionKind), Query: url.Values{"$filter": {filter}}}
	return target{c, at, definitionVersion}.listBy(ctx, request)
}

// findRole returns the role with a name, or nil.
func (c *client) findRole(ctx context.Context, at arm.ID, name string) (kit.Doc, error) {
	roles, err := c.listRoles(ctx, at, "roleName eq '"+strings.ReplaceAll(name, "'", "''")+"'")
	_, planned := plannedRoles.Load(strings.ToLower(name))
	for _, role := range roles {
		// The sandbox answers a name that it does not know with a stand-in for a built-in role.
		if is("properties.roleName", name)(role) && (!planned || is("properties.type", "CustomRole")(role)) {
			return role, nil
		}
	}
	return nil, err
}

// awaitRole is findRole that fails for an unknown role, after waiting for one that this run made.
func (c *client) awaitRole(ctx context.Context, op *kit.Op, at arm.ID, name string) (role kit.Doc, err error) {
	err = persist(ctx, op, replicationLimit, func() (string, error) {
		if role, err = c.findRole(ctx, at, name); role != nil || err != nil {
			return "", err
		}
		missing := fmt.Errorf("no role called %q can be used at %s", name, at)
		if _, planned := plannedRoles.Load(strings.ToLower(name)); planned {
			return "the new role to replicate", missing
		}
		return "", missing
	})
	return role, err
}

func roleDefinitionData() *declared {
	return &declared{
		Fields: append(definitionFields(kit.Attr("condition", "condition"), kit.Attr("condition_version", "conditionVersion")),
			kit.Local("role_definition_id"), scope(), kit.Attr("type", "properties.type")),
		Timeouts: kit.Timeouts{Read: 5 * time.Minute},
		Validate: func(config kit.Values) error { return exactlyOne(config, "", "name", "role_definition_id") },
		Read:     readRole,
	}
}

func readRole(ctx context.Context, c *client, op *kit.Op) (kit.Doc, error) {
	at, err := arm.ParseID(cmp.Or(op.String("scope"), "/"))
	if err != nil {
		return nil, err
	}
	var role kit.Doc
	if op.Has("name") {
		role, err = c.awaitRole(ctx, op, at, op.String("name"))
		op.Set("role_definition_id", role.String("id"))
	} else if at, err = at.Child(definitionKind, path.Base(op.String("role_definition_id"))); err == nil {
		role, err = c.Get(ctx, at.String(), definitionVersion)
	}
	op.Set("id", role.String("id"))
	return role, err
}
