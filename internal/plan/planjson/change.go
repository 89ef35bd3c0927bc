package planjson

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/change"
	"github.com/tenon-iac/tenon/internal/plan"
	"github.com/tenon-iac/tenon/internal/schema"
)

type resourceChange struct {
	Address         string      `json:"address"`
	PreviousAddress string      `json:"previous_address,omitempty"`
	ModuleAddress   string      `json:"module_address,omitempty"`
	Mode            string      `json:"mode"`
	Type            string      `json:"type"`
	Name            string      `json:"name"`
	Index           any         `json:"index,omitempty"`
	IndexUnknown    bool        `json:"index_unknown,omitempty"`
	ProviderName    string      `json:"provider_name,omitempty"`
	Deposed         string      `json:"deposed,omitempty"`
	Change          changeBody  `json:"change"`
	ActionReason    plan.Reason `json:"action_reason,omitempty"`
	Preview         bool        `json:"preview,omitempty"`
}

type changeBody struct {
	Actions         []string   `json:"actions"`
	Before          any        `json:"before"`
	After           *any       `json:"after,omitempty"` // left out if wholly unknown
	AfterUnknown    any        `json:"after_unknown"`
	BeforeSensitive any        `json:"before_sensitive"`
	AfterSensitive  any        `json:"after_sensitive"`
	BeforeIdentity  any        `json:"before_identity,omitempty"`
	AfterIdentity   any        `json:"after_identity,omitempty"`
	ReplacePaths    [][]any    `json:"replace_paths,omitempty"`
	Importing       *importing `json:"importing,omitempty"`
	Overwrites      bool       `json:"overwrites,omitempty"`
	Evicts          []string   `json:"evicts,omitempty"`
	HoldDelete      bool       `json:"hold_delete,omitempty"`
	HoldCreate      bool       `json:"hold_create,omitempty"`
	Undecided       bool       `json:"undecided,omitempty"`
	LostWith        []string   `json:"lost_with,omitempty"`
	SharedWith      string     `json:"shared_with,omitempty"`
}

type importing struct {
	ID       string `json:"id,omitempty"`
	Identity any    `json:"identity,omitempty"`
	Adopted  bool   `json:"adopted,omitempty"`
}

func resourceChanges(changes []*plan.Change) []resourceChange {
	out := make([]resourceChange, len(changes))
	for i, c := range changes {
		out[i] = resourceChangeOf(c)
	}
	return out
}

// approvedChanges lists all that approving a plan allows: this round's changes, and then the previews.
func approvedChanges(p *plan.Plan) []resourceChange {
	out := resourceChanges(p.Changes)
	for _, c := range p.Previews() {
		preview := resourceChangeOf(c)
		preview.Preview = true
		out = append(out, preview)
	}
	return out
}

func resourceChangeOf(c *plan.Change) resourceChange {
	r := resourceChange{
		Address: c.Addr.Instance.String(), ModuleAddress: string(c.Addr.Module),
		Mode: c.Addr.Mode.String(), Type: c.Addr.Type, Name: c.Addr.Name,
		Index: indexOf(c.Addr.Key), IndexUnknown: c.Addr.Key == addr.AnyKey,
		Deposed: c.Addr.Deposed, ActionReason: c.Reason,
		Change: bodyOf(c.Action, c.Before, c.After, struct{}{}),
	}
	if c.Provider.Provider != (addr.Provider{}) {
		r.ProviderName = c.Provider.Provider.String()
	}
	if c.MovedFrom != nil {
		r.PreviousAddress = c.MovedFrom.String()
	}
	body := &r.Change
	body.BeforeSensitive, body.AfterSensitive = sensitivity(c.Before), sensitivity(c.After)
	body.BeforeIdentity, body.AfterIdentity = known(c.BeforeIdentity), known(c.AfterIdentity)
	body.Overwrites, body.Evicts, body.HoldDelete = c.Overwrites, c.Evicts, c.HoldDelete
	body.HoldCreate, body.Undecided = c.HoldCreate, c.Undecided
	for _, replaced := range c.LostWith {
		body.LostWith = append(body.LostWith, replaced.String())
	}
	if c.SharedWith != nil {
		body.SharedWith = c.SharedWith.String()
	}
	for _, path := range c.ReplacePaths {
		body.ReplacePaths = append(body.ReplacePaths, pathSteps(path))
	}
	if c.Import != nil {
		body.Importing = &importing{c.Import.ID, known(c.Import.Identity), c.Import.Adopted}
	}
	return r
}

// bodyOf gives noneUnknown as after_unknown where after is wholly known.
func bodyOf(action change.Action, before, after cty.Value, noneUnknown any) changeBody {
	body := changeBody{Actions: action.Verbs(), Before: known(before), AfterUnknown: noneUnknown}
	if after.IsKnown() {
		body.After = new(known(after))
	}
	if !schema.WhollyKnown(after) {
		body.AfterUnknown = unknowns(after)
	}
	return body
}

func indexOf(key addr.Key) any {
	switch key.Kind() {
	case addr.KeyInt:
		return key.Index()
	case addr.KeyString:
		return key.Name()
	}
	return nil
}

// deferredChange has the shape that Terraform gives it, and Block besides.
type deferredChange struct {
	Reason         string         `json:"reason"`
	Block          string         `json:"block"`
	ResourceChange resourceChange `json:"resource_change"`
}

type deferredBlock struct {
	Address    string     `json:"address"`
	Cause      plan.Cause `json:"cause"`
	Filename   string     `json:"filename,omitempty"`
	Line       int        `json:"line,omitempty"`
	WaitsFor   []string   `json:"waits_for,omitempty"`
	Certain    bool       `json:"certain"`
	Cap        int        `json:"cap"`
	Kept       []string   `json:"kept,omitempty"`
	MayDestroy []string   `json:"may_destroy,omitempty"`
}

// deferrals gives every block at least one deferred change, so that a gate
// which reads only those misses none.
func deferrals(deferred []*plan.Deferral) (changes []deferredChange, blocks []deferredBlock) {
	for _, d := range deferred {
		block := deferredBlock{
			Address: d.Addr.String(), Cause: d.Cause, Filename: d.Range.Filename, Line: d.Range.Start.Line,
			WaitsFor: d.WaitsFor, Certain: d.Certain, Cap: d.Cap,
		}
		for _, object := range d.Kept {
			block.Kept = append(block.Kept, object.String())
		}
		for _, object := range d.Endangered() {
			block.MayDestroy = append(block.MayDestroy, object.String())
		}
		blocks = append(blocks, block)
		previews := d.Previews
		if len(previews) == 0 {
			previews = []*plan.Change{{Addr: d.Addr.Instance(addr.AnyKey).Current()}}
		}
		for _, c := range previews {
			changes = append(changes, deferredChange{deferralReason(d.Cause), block.Address, resourceChangeOf(c)})
		}
	}
	return changes, blocks
}

// deferralReason is the nearest of Terraform's words for a cause.
func deferralReason(cause plan.Cause) string {
	switch cause {
	case plan.UnknownCount, plan.UnknownForEach, plan.UnknownEnabled:
		return "instance_count_unknown"
	case plan.UnknownProvider:
		return "provider_config_unknown"
	case plan.UnknownImport, plan.UnknownArgument:
		return "resource_config_unknown"
	case plan.ProviderAsked:
		return "absent_prereq"
	}
	return "deferred_prereq"
}
