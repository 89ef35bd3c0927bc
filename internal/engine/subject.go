package engine

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/change"
	"github.com/tenon-iac/tenon/internal/diag"
	"github.com/tenon-iac/tenon/internal/lang"
	"github.com/tenon-iac/tenon/internal/plan"
	"github.com/tenon-iac/tenon/internal/provider"
	"github.com/tenon-iac/tenon/internal/schema"
	"github.com/tenon-iac/tenon/internal/state"
)

// subject is one object being worked on, which may have no configuration.
type subject struct {
	outcome
	walk     *walk
	addr     addr.Object
	source   addr.Provider
	provider *providerInstance
	schema   *schema.Resource
	body     *lang.Body // or nil
	meta     cty.Value
	// movedFrom is its address in the stored state, if that differs.
	movedFrom *addr.Instance
	// lenient, for a candidate or the data source of a check block, is told of each
	// error, which then counts as a warning.
	lenient func(*hcl.Diagnostic)
	// silent is set for a trial, whose diagnostics are dropped.
	silent bool
	// early, while the object is being examined, holds the calls that were made ahead. It may be nil.
	early *earlyRead
}

// outcome is what came of the work on an object.
type outcome struct {
	value      cty.Value
	failed     bool
	unselected bool
	// asked is the provider's reason for deferring.
	asked           string
	providerUnknown bool
	// unanswered is set if nobody knows what came of an operation.
	unanswered bool

	change, drift *plan.Change
	// examined is set once record is what the plan's prior state should hold.
	examined bool
	record   *state.Object

	// undecided is set for a replacement that only unknown arguments call for.
	undecided *unknownArguments
	// likely is set for an undecided replacement that a write in this plan gives reason to expect.
	likely bool
	// lostWith are the replaced objects that this one names. idle is set if it has no
	// change of its own besides, and enclosed if it lies inside one of them.
	lostWith       []*renewal
	idle, enclosed bool
}

// ok reports diagnostics about the object, and fails it if there is an error among them.
func (s *subject) ok(diags hcl.Diagnostics) bool {
	if len(diags) == 0 {
		return true
	}
	good := !diags.HasErrors()
	if s.silent {
		s.failed = s.failed || !good
		return good
	}
	diags = locate(diags, s.body, s.addr)
	for _, d := range diags {
		if s.lenient != nil && d.Severity == hcl.DiagError {
			s.lenient(d)
			d.Severity = hcl.DiagWarning
		}
	}
	s.failed = !s.walk.report(diags) || s.failed
	return good
}

// running is the object's configured provider, or nil after a failure.
func (s *subject) running() provider.Provider {
	if other := s.standIn(); other != nil {
		return other
	}
	p := s.provider.get()
	s.failed = s.failed || p == nil
	return p
}

// standIn is what serves the object in place of its provider, or nil.
func (s *subject) standIn() provider.Provider {
	w := s.walk
	if w.engine.StandIn == nil {
		return nil
	}
	unconfigured, _ := w.engine.shared(w.ctx, s.provider.addr.Provider)
	if unconfigured == nil {
		return nil
	}
	about := provider.Served{Instance: s.addr.Instance, By: s.provider.addr}
	if record := cmp.Or(w.state.Objects[s.addr], w.state.Objects[s.addr.Current()]); record != nil {
		about.Stored, about.Private = true, record.Private
	}
	return w.engine.StandIn(about, unconfigured)
}

// blame reports the rules that a provider's answer breaks.
func (s *subject) blame(summary string, broken []error) bool {
	var diags hcl.Diagnostics
	for _, err := range broken {
		text := err.Error()
		if at, ok := errors.AsType[cty.PathError](err); ok && len(at.Path) > 0 {
			text = lang.FormatPath(at.Path) + ": " + text
		}
		diags = append(diags, diag.Errorf(diag.Nowhere, summary,
			"For %s, provider %s gave an answer that breaks the rules: %s.\n\nThis is a bug in the provider; please report it there.", s.addr, s.source.Short(), text)...)
	}
	return s.ok(diags)
}

func (s *subject) null() cty.Value { return cty.NullVal(s.schema.Block.ImpliedType()) }

// conforming checks the type of a provider's answer, and evens out what it may.
func (s *subject) conforming(result *provider.Result) bool {
	if result.Value == cty.NilVal {
		result.Value = s.null()
	}
	if !s.blame("Provider produced invalid object", result.Value.Type().TestConformance(s.schema.Block.ImpliedType())) {
		result.Value = s.null()
		return false
	}
	if result.Legacy {
		result.Value = change.NormalizeLegacy(s.schema.Block, result.Value)
	}
	if s.schema.Block.HasWriteOnly() {
		result.Value = change.NullWriteOnly(s.schema.Block, result.Value)
	}
	return true
}

// complete checks that a provider's answer about a real object holds no unknown.
func (s *subject) complete(result *provider.Result) bool {
	if schema.WhollyKnown(result.Value) {
		return true
	}
	result.Value = cty.UnknownAsNull(result.Value)
	return s.blame("Provider returned invalid result object", []error{errors.New("some values are still unknown")})
}

// marked gives a value the given sensitive paths, and those of its schema.
func (s *subject) marked(value cty.Value, sensitive []cty.Path) cty.Value {
	return schema.MarkSensitive(value, append(s.schema.Block.SensitivePaths(value), sensitive...))
}

// sensitivePaths lists a marked value's sensitive paths, in order.
func sensitivePaths(marked cty.Value) []cty.Path {
	_, paths, _ := schema.Unmark(marked)
	slices.SortFunc(paths, func(a, b cty.Path) int { return strings.Compare(lang.FormatPath(a), lang.FormatPath(b)) })
	return paths
}

// encode makes the record of an object. What it does not set comes from base, if any.
func (s *subject) encode(object provider.Object, sensitive []cty.Path, base *state.Object) *state.Object {
	var record state.Object
	if base != nil {
		record = *base
	}
	if !s.provider.unknown {
		record.Provider = s.provider.addr
	}
	record.SchemaVersion, record.Private = s.schema.Version, object.Private
	record.AttributesFlat, record.Sensitive = nil, nil
	if len(sensitive) > 0 || s.schema.Block.HasSensitive() {
		record.Sensitive = sensitivePaths(s.marked(object.Value, sensitive))
	}
	var err error
	record.Attributes, err = state.EncodeAttributes(object.Value, s.schema.Block.ImpliedType())
	if id := object.Identity; err == nil && s.schema.Identity != nil && id != cty.NilVal && !id.IsNull() && id.IsWhollyKnown() {
		record.Identity, err = state.EncodeAttributes(id, s.schema.Identity.ImpliedType())
		record.IdentityVersion = s.schema.IdentityVersion
	}
	if !s.ok(diag.FromError("Cannot store "+s.addr.String(), err)) {
		return base
	}
	return &record
}

func storedForm(typeName string, record *state.Object) provider.Stored {
	return provider.Stored{
		Type: typeName, Version: record.SchemaVersion, JSON: record.Attributes, Flat: record.AttributesFlat,
		Private: record.Private, Identity: record.Identity, IdentityVersion: record.IdentityVersion,
	}
}

// decode reads a record with no configured provider. A record of another schema
// needs the provider's upgrade, which in practice works before configuration.
func (s *subject) decode(record *state.Object) (provider.Object, bool) {
	object := provider.Object{Private: record.Private}
	if record.Identity != nil && s.schema.Identity != nil && record.IdentityVersion == s.schema.IdentityVersion {
		if identity, err := state.DecodeAttributes(record.Identity, s.schema.Identity.ImpliedType()); err == nil {
			object.Identity = identity
		}
	}
	if record.SchemaVersion == s.schema.Version && record.Attributes != nil {
		var err error
		if object.Value, err = state.DecodeAttributes(record.Attributes, s.schema.Block.ImpliedType()); err == nil {
			return object, true
		}
	}
	if s.addr.Mode != addr.Managed {
		return object, false // a data source is simply read again
	}
	running, diags := s.walk.engine.shared(s.walk.ctx, s.source)
	if !s.ok(diags) {
		return object, false
	}
	return s.upgrade(running, record)
}

func (s *subject) upgrade(running provider.Provider, record *state.Object) (provider.Object, bool) {
	if record.SchemaVersion > s.schema.Version {
		return provider.Object{}, s.ok(diag.Errorf(diag.Nowhere, "Resource instance managed by newer provider version",
			"%s was stored by a newer version of %s than the one selected. Upgrade the provider.", s.addr, s.source.Short()))
	}
	object, diags := s.early.upgrade(s.walk.ctx, running, storedForm(s.addr.Type, record))
	result := provider.Result{Object: object, Legacy: true}
	ok := s.ok(diags) && s.conforming(&result) && s.complete(&result)
	if ok && result.Value.IsNull() {
		ok = s.blame("Provider lost an object", []error{errors.New("upgrading the stored object gave null")})
	}
	result.Private = record.Private
	return result.Object, ok
}

// recall takes the instance's value from state. It stays unknown if there is none.
func (v *visit) recall() {
	if record := v.walk.state.Objects[v.addr]; record != nil {
		if object, ok := v.decode(record); ok {
			v.value = v.marked(object.Value, record.Sensitive)
		}
	}
}
