// Package plan is what the engine intends to do in one round: the data, its
// file and JSON forms, and the rule for what an approval covers.
package plan

import (
	"slices"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/change"
	"github.com/tenon-iac/tenon/internal/schema"
	"github.com/tenon-iac/tenon/internal/state"
)

// Mode is the goal of a plan.
type Mode uint8

// The modes of planning.
const (
	Normal Mode = iota
	Destroy
	RefreshOnly
)

// Options are the user's choices. They hold for every round.
type Options struct {
	Mode        Mode
	SkipRefresh bool
	Targets     []addr.Target
	Excludes    []addr.Target
	Replace     []addr.Instance
	// Invoke, if set, is the action to run; with NoKey, all its instances. The mode is
	// then RefreshOnly, and the run is limited to what the action depends on.
	Invoke *addr.Instance
	// Variables are the root variables that were given a value, as given: not
	// converted, without defaults and without marks. A plan file must leave out
	// the ephemeral ones.
	Variables map[string]cty.Value
}

// Plan is one round. Its lists are sorted by address.
type Plan struct {
	Options
	Round     int // from 1
	Timestamp time.Time
	// Errored plans are partial: they can be shown, but not applied.
	Errored bool

	// Changes has an entry for every managed object that was planned, no-ops
	// included, and for every data source that is read during apply.
	Changes []*Change
	// Drift is what the refresh found changed: updates, deletes, and no-ops
	// for objects that only moved.
	Drift   []*Change
	Outputs []*OutputChange
	// Invocations are the actions to run. Those of one trigger are in the order of running.
	Invocations []*Invocation
	// Deferred is the work left for later rounds.
	Deferred []*Deferral
	// Spared are changes that -target or -exclude leaves out, and that declare a
	// grant which Changes would revoke. They are not made, but their grants stay.
	Spared []*Change
	// Carried are the ephemeral resources whose values serve more than one round.
	Carried []*Carried
	// Drawn holds, by address, the locals and module arguments that an earlier
	// round made with timestamp(), uuid() or their like.
	Drawn map[string]cty.Value
	// Promised holds, by address, outputs of called modules that the apply keeps as planned,
	// though they might evaluate otherwise by then.
	Promised map[string]cty.Value
	// Relevant lists the attributes that the changes refer to, directly or not.
	// Drift elsewhere is not worth showing.
	Relevant []Attribute
	Checks   []state.CheckResult

	// Stored is the state as it was read, and Prior is that state after moves,
	// imports, upgrades and the refresh. Apply starts from Prior.
	Stored *state.State
	Prior  *state.State

	// Schemas covers every provider and type in the configuration and in Prior.
	Schemas schema.Set
}

// Carried is an ephemeral resource that stays open from one round to another,
// so that all its users get one value. The value itself is in no plan.
type Carried struct {
	Addr addr.Resource
	// Earlier is set if this round needs the value that an earlier one opened.
	Earlier bool
	// Owed is set if a later round is to write the value.
	Owed bool
	// Users are the objects that this round writes with it.
	Users []addr.Object
}

// Attribute is a part of a resource instance; with NoKey, of all its instances.
type Attribute struct {
	Instance addr.Instance
	Path     cty.Path
}

// Change is what happens to one object.
type Change struct {
	Addr addr.Object
	// MovedFrom is the instance's address in the stored state, if that differs.
	MovedFrom *addr.Instance
	Provider  addr.ProviderConfig
	Action    change.Action
	Reason    Reason

	// Before and After are null, never zero, where there is no object. They are
	// marked sensitive wherever the configuration or the schema says so.
	Before, After cty.Value
	ReplacePaths  []cty.Path
	Private       []byte
	// BeforeIdentity and AfterIdentity are resource identities; the zero Value where there is none.
	BeforeIdentity, AfterIdentity cty.Value

	// Import is set when the object enters the state with this plan.
	Import *Import
	// HoldDelete, on a create-first replacement, leaves the old object deposed
	// until a later round has settled what depends on it.
	HoldDelete bool
	// HoldCreate, on a delete-first replacement, leaves the create to a later round.
	HoldCreate bool
	// Undecided marks a preview of the most that may happen to an object. Its round
	// may find that an update is enough, or that there is nothing to do.
	Undecided bool
	// LostWith names the replaced objects that may take this one, or a part of it, with them.
	LostWith []addr.Instance
	// SharedWith, on a change that would delete, is another instance that manages
	// the same remote object. The record goes, and the remote object stays.
	SharedWith *addr.Instance
	// Guessed marks a preview that was made without the provider.
	Guessed bool
	// Written is the configuration of an instance whose preview was guessed; otherwise the zero Value.
	Written cty.Value
	// Overwrites and Evicts are as in provider.Planned.
	Overwrites bool
	Evicts     []string
}

// Open reports whether the change is a preview for instances whose keys are unknown.
func (c *Change) Open() bool { return c.Addr.Key == addr.AnyKey || c.Addr.Module.Open() }

// TypeRef finds the change's schema in Plan.Schemas.
func (c *Change) TypeRef() schema.TypeRef {
	return schema.TypeRef{Provider: c.Provider.Provider, Mode: c.Addr.Mode, Type: c.Addr.Type}
}

// Idle reports whether there is nothing to do or to show for the object.
func (c *Change) Idle() bool {
	return c.Action == change.NoOp && c.MovedFrom == nil && c.Import == nil
}

// Import says how an existing object was found.
type Import struct {
	ID string
	// Identity names the object if ID is "".
	Identity cty.Value
	// Adopted is set when an interrupted create of ours made the object.
	Adopted bool
}

// Reason explains an action, in the words of plan JSON's action_reason.
type Reason string

// The reasons for an action.
const (
	ReplaceTainted        Reason = "replace_because_tainted"
	ReplaceCannotUpdate   Reason = "replace_because_cannot_update"
	ReplaceByRequest      Reason = "replace_by_request"
	ReplaceByTriggers     Reason = "replace_by_triggers"
	DeleteNoConfig        Reason = "delete_because_no_resource_config"
	DeleteWrongRepetition Reason = "delete_because_wrong_repetition"
	DeleteCountIndex      Reason = "delete_because_count_index"
	DeleteEachKey         Reason = "delete_because_each_key"
	DeleteDisabled        Reason = "delete_because_enabled_false"
	DeleteNoModule        Reason = "delete_because_no_module"
	DeleteNoMoveTarget    Reason = "delete_because_no_move_target"
	ReadConfigUnknown     Reason = "read_because_config_unknown"
	ReadDependencyPending Reason = "read_because_dependency_pending"
	ReadInCheck           Reason = "read_because_check_nested"
)

// OutputChange is what happens to one root output.
type OutputChange struct {
	Name   string
	Action change.Action
	// Before and After carry no marks, and are null where there is no value.
	Before, After                   cty.Value
	BeforeSensitive, AfterSensitive bool
	// Deferred outputs get their value in a later round; After is a preview.
	Deferred bool
}

// Cause says why a resource is deferred.
type Cause string

// The causes of a deferral.
const (
	UnknownCount    Cause = "count"
	UnknownForEach  Cause = "for_each"
	UnknownEnabled  Cause = "enabled"
	UnknownProvider Cause = "provider" // its provider's configuration is unknown
	UnknownImport   Cause = "import"
	ProviderAsked   Cause = "provider_asked"
	Upstream        Cause = "dependency" // it depends on something deferred
	Held            Cause = "held"       // deferred objects depend on what it would delete
	// UnknownArgument is for an object that is replaced only if an unknown value turns out to differ.
	UnknownArgument Cause = "argument"
	NamesReplaced   Cause = "names_replaced"   // it is read again once what it names has been replaced
	SharesName      Cause = "shares_name"      // what it creates may be what a later round deletes
	SharesEphemeral Cause = "shares_ephemeral" // a deferred block uses the same ephemeral value
)

// Deferral is one resource whose changes wait for a later round.
type Deferral struct {
	// Invocations are previews of the actions that its round may trigger.
	Invocations []*Invocation

	// Addr's module holds addr.AnyKey where a module's keys are unknown.
	Addr  addr.Resource
	Cause Cause
	// Range is the expression at fault, which may be on a module call.
	Range hcl.Range
	// WaitsFor names the unknown values (google_service_account.a.name) or, for
	// the causes that are about other blocks, those. For ProviderAsked it is the reason.
	WaitsFor []string

	// Previews shows each candidate instance, and the existing objects that
	// would be deleted. A preview whose address holds addr.AnyKey stands for
	// instances whose keys cannot be foreseen.
	Previews []*Change
	// Certain is set when the previews' keys are exactly the final ones. If not,
	// they are "at most these".
	Certain bool
	// Foreseen is set when nothing kept the block from being planned now. It waits
	// only so that the work is done in a safe order.
	Foreseen bool
	// Reread is set if its objects, or some that they depend on, may be lost with a
	// replaced one. Its round reads them even under SkipRefresh.
	Reread bool
	// Cap is the most instances that approving the addr.AnyKey previews covers.
	Cap int
	// Kept lists the existing objects, which this round leaves alone.
	Kept []addr.Object
	// Triggered lists the instances, by their addresses in Prior, whose replacement
	// this round's changes ask for through replace_triggered_by.
	Triggered []addr.Instance
}

// DefaultCap is how many instances an approval covers of a block whose keys,
// and even whose size, cannot be foreseen.
const DefaultCap = 20

// DeposedLater stands, in a preview, for the key of an object that this round deposes.
const DeposedLater = "replaced"

// OnlyDeletes reports whether all that waits is the removal of objects, while
// the resource's other instances are planned in this round.
func (d *Deferral) OnlyDeletes() bool {
	return d.Cause == Held && !slices.ContainsFunc(d.Previews, func(c *Change) bool { return c.Action != change.Delete })
}

// Endangered lists the existing objects that the block's round may find it has
// to destroy, though no preview says so. That would need a further approval.
func (d *Deferral) Endangered() []addr.Object {
	settled := map[addr.Object]bool{}
	for _, c := range d.Previews {
		settled[c.Addr] = settled[c.Addr] || c.Action.Deletes() || c.Action.Forgets() || d.Certain && !c.Guessed
	}
	return slices.DeleteFunc(slices.Clone(d.Kept), func(at addr.Object) bool { return settled[at] })
}

// Indivisible reports whether an apply must not stop after this round by choice:
// the deferred work is what a single round would have done, or it needs an
// ephemeral value that would be lost.
func (p *Plan) Indivisible() bool {
	return !slices.ContainsFunc(p.Deferred, func(d *Deferral) bool { return !d.Foreseen }) ||
		slices.ContainsFunc(p.Carried, func(c *Carried) bool { return c.Owed })
}

// Empty reports whether applying the plan would change nothing.
func (p *Plan) Empty() bool {
	return len(p.Deferred)+len(p.Invocations) == 0 && (p.Mode != RefreshOnly || !p.refreshes()) &&
		!slices.ContainsFunc(p.Changes, func(c *Change) bool { return !c.Idle() }) &&
		!slices.ContainsFunc(p.Outputs, func(o *OutputChange) bool { return o.Action != change.NoOp })
}

// refreshes reports whether the refresh changed an object, or what the state says of its order.
func (p *Plan) refreshes() bool {
	movedTo := map[addr.Instance]addr.Instance{}
	for _, c := range p.Drift {
		if c.Action != change.NoOp {
			return true
		}
		if c.MovedFrom != nil {
			movedTo[*c.MovedFrom] = c.Addr.Instance
		}
	}
	if p.Stored == nil || p.Prior == nil {
		return false
	}
	for at, was := range p.Stored.Objects {
		if to, ok := movedTo[at.Instance]; ok {
			at.Instance = to
		}
		if is := p.Prior.Objects[at]; is != nil && at.Mode == addr.Managed &&
			(is.CreateBeforeDestroy != was.CreateBeforeDestroy || is.SkipDestroy != was.SkipDestroy || !slices.Equal(is.Dependencies, was.Dependencies)) {
			return true
		}
	}
	return false
}
