package planjson

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/plan"
	"github.com/tenon-iac/tenon/internal/schema"
	"github.com/tenon-iac/tenon/internal/state"
	"github.com/tenon-iac/tenon/internal/version"
)

type stateDocument struct {
	FormatVersion    string  `json:"format_version"`
	TerraformVersion string  `json:"terraform_version,omitempty"`
	Values           *values `json:"values,omitempty"`
	Checks           []check `json:"checks,omitempty"`
}

type values struct {
	Outputs    map[string]output `json:"outputs,omitempty"`
	RootModule *module           `json:"root_module"`
}

type output struct {
	Sensitive  bool      `json:"sensitive"`
	Deprecated string    `json:"deprecated,omitempty"`
	Value      *any      `json:"value,omitempty"`
	Type       *cty.Type `json:"type,omitempty"`
}

type module struct {
	Resources []resource `json:"resources,omitempty"`
	Address   string     `json:"address,omitempty"`
	Children  []*module  `json:"child_modules,omitempty"`
}

type resource struct {
	Address         string   `json:"address"`
	Mode            string   `json:"mode"`
	Type            string   `json:"type"`
	Name            string   `json:"name"`
	Index           any      `json:"index,omitempty"`
	ProviderName    string   `json:"provider_name"`
	SchemaVersion   uint64   `json:"schema_version"`
	Values          any      `json:"values,omitempty"`
	SensitiveValues any      `json:"sensitive_values"`
	DependsOn       []string `json:"depends_on,omitempty"`
	Tainted         bool     `json:"tainted,omitempty"`
	DeposedKey      string   `json:"deposed_key,omitempty"`
	IdentityVersion *uint64  `json:"identity_schema_version,omitempty"`
	Identity        any      `json:"identity,omitempty"`
}

// State is what `show -json` prints for a state, which may be nil.
func State(s *state.State, schemas schema.Set) ([]byte, error) {
	if isEmpty(s) {
		return json.Marshal(stateDocument{FormatVersion: "1.0"})
	}
	d, err := stateOf(s, schemas)
	if err != nil {
		return nil, err
	}
	return json.Marshal(d)
}

func isEmpty(s *state.State) bool { return s == nil || len(s.Objects)+len(s.Outputs) == 0 }

func stateOf(s *state.State, schemas schema.Set) (*stateDocument, error) {
	v := &values{Outputs: map[string]output{}}
	for name, o := range s.Outputs {
		entry := outputOf(o.Value, o.Sensitive)
		entry.Deprecated = o.Deprecated
		v.Outputs[name] = entry
	}
	tree := newModuleTree()
	for _, at := range s.Addresses() {
		o := s.Objects[at]
		value, _, err := plan.StoredValue(at, o, schemas)
		if err != nil {
			return nil, err
		}
		r := resourceOf(at.Instance, o.Provider.Provider, value)
		r.SchemaVersion, r.Tainted, r.DeposedKey = o.SchemaVersion, o.Tainted, at.Deposed
		if len(o.Identity) > 0 {
			r.IdentityVersion, r.Identity = &o.IdentityVersion, o.Identity
		}
		for _, block := range o.Dependencies {
			r.DependsOn = append(r.DependsOn, block.String())
		}
		tree.add(at.Module, r)
	}
	v.RootModule = tree.root()
	return &stateDocument{FormatVersion: "1.0", TerraformVersion: version.Language, Values: v, Checks: checksOf(s.Checks)}, nil
}

func outputOf(v cty.Value, sensitive bool) output {
	o := output{Sensitive: sensitive}
	if v.Type() != cty.NilType && schema.WhollyKnown(v) {
		o.Value, o.Type = new(known(v)), new(v.Type())
	}
	return o
}

func resourceOf(at addr.Instance, provider addr.Provider, v cty.Value) resource {
	r := resource{
		Address: at.String(), Mode: at.Mode.String(), Type: at.Type, Name: at.Name, Index: indexOf(at.Key),
		ProviderName: provider.String(), SensitiveValues: sensitivity(v),
	}
	if attributes, _ := known(v).(map[string]any); len(attributes) > 0 {
		r.Values = attributes
	}
	return r
}

// moduleTree holds the modules that have resources, and those above them.
type moduleTree map[addr.ModuleInstance]*module

func newModuleTree() moduleTree { return moduleTree{"": {}} }

func (t moduleTree) add(at addr.ModuleInstance, r resource) {
	m := t.module(at)
	m.Resources = append(m.Resources, r)
}

func (t moduleTree) module(at addr.ModuleInstance) *module {
	if t[at] == nil {
		steps := at.Steps()
		parent := t.module(addr.ModuleOf(steps[:len(steps)-1]))
		t[at] = &module{Address: string(at)}
		parent.Children = append(parent.Children, t[at])
	}
	return t[at]
}

func (t moduleTree) root() *module {
	for _, m := range t {
		slices.SortFunc(m.Children, func(a, b *module) int { return cmp.Compare(a.Address, b.Address) })
	}
	return t[""]
}
