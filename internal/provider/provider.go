// Package provider is the interface between the engine and the code that
// manages remote objects, built in or behind a plugin.
//
// Values cross it without marks, and conform to the schema's implied type.
// Every method may be called concurrently. A diagnostic has no source range;
// diag.WithPath ties it to an attribute.
package provider

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/schema"
)

// Factory starts a fresh, unconfigured instance of a provider.
type Factory func(ctx context.Context, source addr.Provider) (Provider, error)

// ErrCrashed is the cause of the one diagnostic that says how a plugin died. Its other calls only fail.
var ErrCrashed = errors.New("the plugin crashed")

// StandIn gives what serves one object in place of its provider, or nil to leave it
// to that. It is handed an instance of the provider that it must not configure, and
// may be called concurrently. A provider that serves no object is never configured.
type StandIn func(object Served, unconfigured Provider) Provider

// Served describes an object to a StandIn.
type Served struct {
	Instance addr.Instance
	By       addr.ProviderConfig
	// Stored is set if the state has the object, and Private is then its record's.
	Stored  bool
	Private []byte
}

// Schemas describes a provider. Types are converted on demand, since the large
// providers have thousands and a configuration uses few.
type Schemas interface {
	// Config is the schema of the provider block.
	Config() *schema.Block
	// Meta is the schema of provider_meta, or nil.
	Meta() *schema.Block
	// Type is the schema of one type, or nil. It returns the same pointer each time.
	Type(mode addr.Mode, name string) *schema.Resource
	// Types lists the type names of a mode, sorted.
	Types(mode addr.Mode) []string
}

// Provider is one running instance. Schemas and the Validate methods work
// before Configure; the rest only after it.
//
// The context of a call ends when the user interrupts. A provider then winds
// the call up, and still returns whatever object exists.
type Provider interface {
	Schemas() Schemas
	ValidateConfig(ctx context.Context, config cty.Value) hcl.Diagnostics
	Validate(ctx context.Context, mode addr.Mode, typeName string, config cty.Value) hcl.Diagnostics
	Configure(ctx context.Context, config cty.Value) hcl.Diagnostics

	// Upgrade decodes a stored object of any schema version.
	Upgrade(ctx context.Context, stored Stored) (Object, hcl.Diagnostics)
	// Read refreshes an object. A null Value means that it is gone.
	Read(ctx context.Context, req ReadRequest) (Result, hcl.Diagnostics)
	// Plan predicts a change. A null Config plans a delete.
	Plan(ctx context.Context, req PlanRequest) (Planned, hcl.Diagnostics)
	// Apply makes a change. A null Planned value deletes. With an error it
	// returns the object as it stands, or a null (or zero) Value if it cannot tell.
	Apply(ctx context.Context, req ApplyRequest) (Result, hcl.Diagnostics)
	// Import finds an object by ID. The engine reads it afterwards.
	Import(ctx context.Context, req ImportRequest) (Result, hcl.Diagnostics)
	// ReadData reads a data source.
	ReadData(ctx context.Context, req DataRequest) (Result, hcl.Diagnostics)

	Close() error
}

// Object is a remote object as its provider sees it.
type Object struct {
	Value   cty.Value
	Private []byte
	// Identity is the object's resource identity; the zero Value if it has none.
	Identity cty.Value
}

// Stored is an object as state holds it.
type Stored struct {
	Type    string
	Version uint64
	JSON    json.RawMessage
	Flat    map[string]string // instead of JSON, in very old states
	Private []byte

	Identity        json.RawMessage
	IdentityVersion uint64
}

// Result is a provider's answer about one object.
type Result struct {
	Object
	// Legacy providers give inconsistent answers, which the engine tolerates.
	Legacy bool
	// Deferred is the provider's reason for not answering before a later round.
	Deferred string
	// Unanswered is set, with an error, when Apply ended without the provider's
	// answer, as when a plugin dies. The change may have been made.
	Unanswered bool
	// Failed is set by the Import of an interrupted create that did not succeed.
	Failed bool
}

// ReadRequest asks for the current form of an object.
type ReadRequest struct {
	Type  string
	Prior Object
	Meta  cty.Value // the module's provider_meta; the zero Value if it has none
}

// PlanRequest asks what a change would do. Prior's Value is null for a create.
type PlanRequest struct {
	Type     string
	Prior    Object
	Proposed cty.Value
	Config   cty.Value
	Meta     cty.Value
}

// Planned is a provider's prediction.
type Planned struct {
	Result
	RequiresReplace []cty.Path
	// Overwrites is set when creating this object replaces something that
	// exists, as an IAM binding does. Approval treats such a create as an update.
	Overwrites bool
	// Evicts names the live grants that the change would remove.
	Evicts []string
}

// ApplyRequest asks for a planned change to be made.
type ApplyRequest struct {
	Type    string
	Prior   cty.Value
	Planned Object
	Config  cty.Value
	Meta    cty.Value

	// Keep holds the claims of other resources that must survive this change.
	Keep []Claim
	// Creating, never nil, journals the import ID of an object about to be
	// created, so that a crash cannot lose it. A provider calls it after it has
	// checked that no such object exists, and creates nothing if it fails.
	Creating func(importID string) error
	// Progress, never nil, tells the user why a change is taking long.
	Progress func(message string)
}

// ImportRequest names an existing object by ID or by identity.
type ImportRequest struct {
	Type     string
	ID       string
	Identity cty.Value
	// Interrupted is set when ID is what ApplyRequest.Creating journalled. The
	// provider then waits for that create to end, and sets Failed if it failed.
	Interrupted bool
}

// DataRequest asks for a data source, or opens an ephemeral resource.
type DataRequest struct {
	// Address is the data source's, by which terraform_remote_state finds its key. Plugins are not told.
	Address addr.Instance
	Type    string
	Config  cty.Value
	Meta    cty.Value
}
