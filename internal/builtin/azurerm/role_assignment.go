package azurerm

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/tenon-iac/tenon/internal/builtin/kit"
	"github.com/tenon-iac/tenon/internal/catalog/azure"
	"github.com/tenon-iac/tenon/internal/cloud/arm"
	"github.com/tenon-iac/tenon/internal/diag"
)

const assignmentKind = azure.RoleAssignment

// replicationLimit is how long a new principal or role may stay unknown to ARM.
// A wrong ID gives the same error, so it is also how long that takes to fail.
const replicationLimit = 90 * time.Second

func roleAssignment() *declared {
	// A role's ID comes with and without a subscription in front.
	sameRole := func(a, b string) bool { return strings.EqualFold(path.Base(a), path.Base(b)) }
	t := resource{
		version: "2022-04-01", replicated: true,
		naming: &naming{chooseAssignment, locateAssignment},
		fields: []kit.Field{
			guid("name", "").ForceNew(),
			scope().ForceNew(),
			reference("role_definition_id", "properties.roleDefinitionId").Same(sameRole).ForceNew(),
			kit.Attr("role_definition_name", "_role.properties.roleName").Fold().ReadOnly().Sticky().ForceNew(),
			guid("principal_id", "properties.principalId").ForceNew(),
			kit.Attr("principal_type", "properties.principalType").OneOf("User", "Group", "ServicePrincipal").ForceNew(),
			kit.Attr("condition", "properties.condition").ForceNew(),
			kit.Attr("condition_version", "properties.conditionVersion").OneOf("1.0", "2.0").ForceNew(),
			kit.Attr("description", "properties.description").ForceNew(),
			kit.Local("skip_service_principal_aad_check"),
		},
		validate: validateAssignment, plan: planAssignment,
		prepare: prepareAssignment, submit: submitAssignment, enrich: readAssignedRole,
	}.declare()
	t.Update = nil // all that ARM holds forces replacement
	return t
}

func validateAssignment(config kit.Values) error {
	if config.Has("condition_version") && config.Lacks("condition") {
		return conflict("condition_version", "condition_version needs a condition.")
	}
	return exactlyOne(config, "", "role_definition_name", "role_definition_id")
}

func chooseAssignment(_ context.Context, _ *client, op *kit.Op) (string, error) {
	at, err := arm.ParseID(op.String("scope"))
	if err != nil {
		return "", err
	}
	id, err := at.Child(assignmentKind, cmp.Or(op.String("name"), uuid.NewString()))
	return id.String(), err
}

func locateAssignment(_ context.Context, _ *client, op *kit.Op, text string) (arm.ID, error) {
	text, _, _ = strings.Cut(text, "|") // the plugin appends the tenant of a delegated assignment
	id, err := arm.ParseID(text)
	if same, _ := id.Parent().Child(assignmentKind, id.Name()); err != nil || id.Name() == "" || !same.Equal(id) {
		return arm.ID{}, fmt.Errorf("%q is not an ID of the form {scope}/providers/%s/{uuid}", text, assignmentKind)
	}
	op.Set("name", id.Name())
	op.Set("scope", id.Parent().String())
	return id, nil
}

// planAssignment refuses a role name that is neither in Azure nor in this
// plan. When it cannot look, it leaves the verdict to apply.
func planAssignment(ctx context.Context, c *client, p *kit.Plan) error {
	name := p.Config.String("role_definition_name")
	if _, planned := plannedRoles.Load(strings.ToLower(name)); !p.IsNew() || name == "" || planned {
		return nil
	}
	at, err := arm.ParseID(p.String("scope"))
	if err != nil {
		// The scope is yet to be made, most likely in the provider's subscription.
		if at, err = c.fill(ctx, "/subscriptions/{subscription}", p.Values); err != nil {
			return nil
		}
	}
	if role, err := c.findRole(ctx, at, name); role != nil || err != nil && !arm.NotFound(err) {
		return nil
	}
	if subscription, err := arm.ParseID("/subscriptions/" + at.Subscription()); err == nil {
		at = subscription
	}
	roles, err := c.listRoles(ctx, at, "atScopeAndBelow()")
	if err != nil || slices.ContainsFunc(roles, is("properties.roleName", name)) {
		return nil
	}
	var names []string
	for _, role := range roles {
		names = append(names, role.String("properties.roleName"))
	}
	return kit.Invalid("role_definition_name", "Unknown role",
		"There is no role called %q in %s.%s For a custom role that lives elsewhere or is yet to be made, use role_definition_id.",
		name, at, diag.Suggest(name, slices.Values(names)))
}

func prepareAssignment(ctx context.Context, t target, op *kit.Op, body kit.Doc) error {
	if op.Bool("skip_service_principal_aad_check") && !op.Has("principal_type") {
		body.Set("properties.principalType", "ServicePrincipal")
	}
	if op.Has("condition") && !op.Has("condition_version") {
		body.Set("properties.conditionVersion", "2.0")
	}
	if op.Has("role_definition_id") {
		return nil
	}
	role, err := t.awaitRole(ctx, op, t.id.Parent(), op.String("role_definition_name"))
	body.Set("properties.roleDefinitionId", role.String("id"))
	return err
}

func submitAssignment(ctx context.Context, op *kit.Op, put func() error) error {
	err := persist(ctx, op, replicationLimit, func() (string, error) {
		switch err := put(); {
		case arm.HasCode(err, "PrincipalNotFound"):
			return "the principal to replicate", err
		case arm.HasCode(err, "RoleDefinitionDoesNotExist"):
			return "the role to replicate", err
		default:
			return "", err
		}
	})
	switch {
	case arm.HasCode(err, "PrincipalNotFound"):
		return kit.Invalid("principal_id", "Unknown principal",
			"Azure still does not know this principal. principal_id must be an object ID, not a client ID. "+
				"If the principal is new, set principal_type, which spares the wait for replication.\n\n%s", err)
	case arm.HasCode(err, "RoleAssignmentExists"):
		if existing, bad := uuid.Parse(regexp.MustCompile(`\b[[:xdigit:]]{32}\b`).FindString(err.Error())); bad == nil {
			return fmt.Errorf("the principal already has this role here; remove this resource, or import %s/providers/%s/%s",
				strings.TrimSuffix(op.String("scope"), "/"), assignmentKind, existing)
		}
	}
	return err
}

func readAssignedRole(ctx context.Context, t target, _ *kit.Op, doc kit.Doc) error {
	role, err := t.Get(ctx, doc.String("properties.roleDefinitionId"), definitionVersion)
	if doc.Set("_role", role); withheld(err) {
		return nil
	}
	return err
}
