package azure

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tenon-iac/tenon/internal/catalog/roles"
	"github.com/tenon-iac/tenon/internal/sandbox/sim"
)

// plane names the two lists of a role that decide an action.
type plane struct{ allow, except string }

var (
	controlPlane = plane{"actions", "notActions"}
	dataPlane    = plane{"dataActions", "notDataActions"}
)

// grant is a role that a principal holds at a scope.
type grant struct {
	role  doc
	scope string
	// conditional grants have a condition, which the sandbox does not evaluate.
	conditional bool
}

// grantsOf lists the assignments of a principal that have taken effect.
func (r *request) grantsOf(principal string) []grant {
	var grants []grant
	for _, h := range sim.Load[holder](r.Tx, r.Children(entryKey("grant", principal))) {
		if r.Now.Before(h.Since.Add(r.Faults.Lag)) {
			continue
		}
		assignment := r.load(h.ID).Body
		role := r.definition(path.Base(assignment.str("properties.roleDefinitionId")))
		grants = append(grants, grant{role, assignment.str("properties.scope"), assignment.str("properties.condition") != ""})
	}
	return grants
}

// allowed reports whether the caller may do an action on a resource, and notes
// that it needs to.
func (r *request) allowed(p plane, action, resource string) bool {
	r.note(p, action, resource)
	return r.holds(p, action, func(scope string) bool { return within(resource, scope) })
}

// holds reports whether the caller has an action at a scope that counts.
func (r *request) holds(p plane, action string, counts func(scope string) bool) bool {
	if r.Token.Principal == ObjectID(r.Token.Client) {
		if owner, _ := roles.AzureByName("Owner"); permits(builtInDefinition(owner), p, action) {
			return true
		}
	}
	grants := slices.DeleteFunc(r.grantsOf(r.Token.Principal), func(g grant) bool { return !counts(g.scope) || !permits(g.role, p, action) })
	if len(grants) > 0 && !slices.ContainsFunc(grants, func(g grant) bool { return !g.conditional }) {
		r.Doubt = fmt.Sprintf("The role %q has a condition, which the sandbox does not evaluate.", grants[0].role.str("properties.roleName"))
	}
	return len(grants) > 0
}

// lacks explains a refusal, which the real services leave to guesswork, and
// notes an assumed role that might have allowed the call.
func (r *request) lacks(action, resource string) string {
	var held []string
	for _, g := range r.grantsOf(r.Token.Principal) {
		held = append(held, fmt.Sprintf("%q on %s", g.role.str("properties.roleName"), shortID(g.scope)))
		if r.assumedRole(g.role.name()) != nil && within(resource, g.scope) {
			r.UnknownRole = g.role.str("properties.roleName")
		}
	}
	if len(held) == 0 {
		held = []string{"no role"}
	}
	return fmt.Sprintf("The caller lacks %s on %s; it holds %s.", action, shortID(resource), strings.Join(held, ", "))
}

// shortID is a resource's last type and name, such as containers/bootstrap.
func shortID(id string) string { return path.Base(path.Dir(id)) + "/" + path.Base(id) }

func permits(role doc, p plane, action string) bool {
	matches := func(pattern string) bool { return matchAction(pattern, action) }
	return slices.ContainsFunc(role.docs("properties.permissions"), func(permission doc) bool {
		return slices.ContainsFunc(permission.strs(p.allow), matches) && !slices.ContainsFunc(permission.strs(p.except), matches)
	})
}

// matchAction matches without case, and lets * span slashes. Between two slashes
// it may stand for no step, which is how Managed Identity Operator gives assign/action.
func matchAction(pattern, action string) bool {
	if shorter := strings.Replace(pattern, "/*/", "/", 1); shorter != pattern && matchAction(shorter, action) {
		return true
	}
	flatten := strings.NewReplacer("/", " ", "?", `\?`, "[", `\[`, `\`, `\\`)
	matched, _ := path.Match(flatten.Replace(strings.ToLower(pattern)), strings.ReplaceAll(strings.ToLower(action), "/", " "))
	return matched
}
