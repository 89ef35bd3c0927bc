package state

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/version"
)

// formatVersion is the only version of the state file that tenon reads or writes.
const formatVersion = 4

// Encode writes s in format version 4, on one line, as OpenTofu does. It leaves
// out s.Interrupted, which belongs to the journal.
func Encode(s *State) ([]byte, error) {
	size := 512
	entries := make([]Write, 0, len(s.Objects))
	for address, object := range s.Objects {
		entries = append(entries, Write{address, object})
		size += len(object.Attributes) + 256 + 32*len(object.Dependencies)
	}
	slices.SortFunc(entries, fileOrder)

	e := encoder{b: make([]byte, 0, size)}
	e.b = fmt.Appendf(e.b, `{"version":%d,"terraform_version":%q,"serial":%d`, formatVersion, version.Language, s.Serial)
	e.text("lineage", s.Lineage)
	e.outputs(s.Outputs)
	e.b = append(e.b, `,"resources":[`...)
	for len(entries) > 0 && e.err == nil {
		n := 1
		for n < len(entries) && entries[n].Addr.Resource == entries[0].Addr.Resource {
			n++
		}
		e.resource(entries[:n])
		entries = entries[n:]
	}
	e.b = append(e.b, ']')
	e.checks(s.Checks)
	e.extra(s.Extra)
	if e.err != nil {
		return nil, e.err
	}
	return append(e.b, "}\n"...), nil
}

// fileOrder is the peers' order, which compares module addresses as text.
func fileOrder(a, b Write) int {
	if a.Addr.Module != b.Addr.Module {
		return cmp.Compare(a.Addr.Module, b.Addr.Module)
	}
	return a.Addr.Compare(b.Addr)
}

// Equal reports whether two states would be stored alike, lineage and serial aside.
func Equal(a, b *State) bool {
	if len(a.Objects) != len(b.Objects) {
		return false
	}
	var left, right encoder
	same := func() bool { return left.err == nil && right.err == nil && bytes.Equal(left.b, right.b) }
	for address, x := range a.Objects {
		y := b.Objects[address]
		if x == y {
			continue
		}
		if y == nil || x.Provider != y.Provider {
			return false
		}
		left.content(x)
		right.content(y)
		if !same() {
			return false
		}
	}
	left.summary(a)
	right.summary(b)
	return same()
}

// encoder appends JSON to a buffer, and keeps the first error.
type encoder struct {
	b   []byte
	err error

	// The last provider and dependencies written, since neighbours share them.
	provider         addr.ProviderConfig
	providerJSON     []byte
	dependencies     []addr.Block
	dependenciesJSON []byte
}

func (e *encoder) content(o *Object) {
	e.b = append(e.b[:0], '[')
	e.instance(Write{Object: o}, "")
	e.extra(o.ResourceExtra)
}

func (e *encoder) summary(s *State) {
	e.b = append(e.b[:0], '{')
	e.outputs(s.Outputs)
	e.checks(s.Checks)
	e.extra(s.Extra)
}

func (e *encoder) name(name string) { e.b = appendName(e.b, name) }

func (e *encoder) text(name, value string) { e.b = appendString(appendName(e.b, name), value) }

func (e *encoder) number(name string, n uint64) {
	e.b = strconv.AppendUint(appendName(e.b, name), n, 10)
}

// raw checks what it copies: one bad value must not make a whole state unreadable.
func (e *encoder) raw(name string, value json.RawMessage) {
	buffer := bytes.NewBuffer(appendName(e.b, name))
	if err := json.Compact(buffer, value); err != nil {
		e.err = cmp.Or(e.err, fmt.Errorf("%s: %w", name, err))
	}
	e.b = buffer.Bytes()
}

func (e *encoder) marshal(name string, value any) {
	raw, err := json.Marshal(value)
	e.b, e.err = append(appendName(e.b, name), raw...), cmp.Or(e.err, err)
}

func (e *encoder) extra(fields map[string]json.RawMessage) {
	for _, name := range sortedNames(nil, fields) {
		e.raw(name, fields[name])
	}
}

func (e *encoder) outputs(outputs map[string]Output) {
	e.b = append(appendName(e.b, "outputs"), '{')
	for _, name := range sortedNames(nil, outputs) {
		output := outputs[name]
		b, err := appendTyped(append(appendName(e.b, name), '{'), output.Value)
		if err != nil {
			e.err = cmp.Or(e.err, fmt.Errorf("output %q: %w", name, err))
			return
		}
		if e.b = b; output.Sensitive {
			e.b = append(e.b, `,"sensitive":true`...)
		}
		if output.Deprecated != "" {
			e.text("deprecated", output.Deprecated)
		}
		e.b = append(e.b, '}')
	}
	e.b = append(e.b, '}')
}

func (e *encoder) checks(checks []CheckResult) {
	var sorted []CheckResult
	for _, check := range checks {
		check.Objects = slices.SortedFunc(slices.Values(check.Objects), func(a, b CheckObject) int {
			return strings.Compare(a.Address, b.Address)
		})
		sorted = append(sorted, check)
	}
	slices.SortFunc(sorted, func(a, b CheckResult) int { return strings.Compare(a.Address, b.Address) })
	e.marshal("check_results", sorted)
}

// ownProviderField holds an object's provider where that differs from its
// resource's by more than a key. The peers have no way to say so, and ignore it.
const ownProviderField = "tenon_provider"

// These fields are stored only between the rounds of an apply. The peers ignore them too.
const triggeredField, sharesField = "tenon_triggered", "tenon_shares"

// resource appends the objects of one resource as the next element of an array.
func (e *encoder) resource(objects []Write) {
	address, first := objects[0].Addr, objects[0].Object
	e.b = append(appendComma(e.b), '{')
	if address.Module != "" {
		e.text("module", string(address.Module))
	}
	e.text("mode", address.Mode.String())
	e.text("type", address.Type)
	e.text("name", address.Name)
	keyed := first.Provider.Key != addr.NoKey
	if !keyed {
		e.providerField("provider", first.Provider)
	}
	e.b = append(e.b, `,"instances":[`...)
	var extra map[string]json.RawMessage
	for _, w := range objects {
		providerField := ""
		if keyed {
			providerField = "provider"
		} else if w.Object.Provider != first.Provider {
			providerField = ownProviderField
		}
		failed := e.err != nil
		if e.instance(w, providerField); e.err != nil && !failed {
			e.err = fmt.Errorf("%s: %w", w.Addr, e.err)
		}
		if extra == nil {
			extra = w.Object.ResourceExtra
		}
	}
	e.b = append(e.b, ']')
	e.extra(extra)
	e.b = append(e.b, '}')
}

func (e *encoder) providerField(name string, p addr.ProviderConfig) {
	if p != e.provider || e.providerJSON == nil {
		if p.Provider.Type == "" {
			e.err = cmp.Or(e.err, fmt.Errorf("an object has no provider"))
		}
		e.provider, e.providerJSON = p, appendString(nil, p.String())
	}
	e.name(name)
	e.b = append(e.b, e.providerJSON...)
}

func (e *encoder) instance(w Write, providerField string) {
	o := w.Object
	e.b = append(appendComma(e.b), '{')
	switch key := w.Addr.Key; key.Kind() {
	case addr.KeyInt:
		e.number("index_key", uint64(key.Index()))
	case addr.KeyString:
		e.text("index_key", key.Name())
	}
	if o.Tainted {
		e.text("status", "tainted")
	}
	if w.Addr.Deposed != "" {
		e.text("deposed", w.Addr.Deposed)
	}
	if providerField != "" {
		e.providerField(providerField, o.Provider)
	}
	e.attributes(o)
	if len(o.Private) > 0 {
		e.b = append(base64.StdEncoding.AppendEncode(append(e.b, `,"private":"`...), o.Private), '"')
	}
	if len(o.Dependencies) > 0 {
		e.dependenciesField(o.Dependencies)
	}
	if o.CreateBeforeDestroy {
		e.b = append(e.b, `,"create_before_destroy":true`...)
	}
	if o.SkipDestroy {
		e.b = append(e.b, `,"skip_destroy":true`...)
	}
	if o.Triggered {
		e.marshal(triggeredField, true)
	}
	if len(o.Shares) > 0 {
		e.marshal(sharesField, o.Shares)
	}
	e.extra(o.Extra)
	e.b = append(e.b, '}')
}

func (e *encoder) attributes(o *Object) {
	e.number("schema_version", o.SchemaVersion)
	if len(o.Attributes) > 0 {
		e.raw("attributes", o.Attributes)
	} else if len(o.AttributesFlat) > 0 {
		e.marshal("attributes_flat", o.AttributesFlat)
	}
	e.paths(o.Sensitive)
	if len(o.Identity) > 0 || o.IdentityVersion != 0 {
		e.number("identity_schema_version", o.IdentityVersion)
	}
	if len(o.Identity) > 0 {
		e.raw("identity", o.Identity)
	}
}

func (e *encoder) dependenciesField(blocks []addr.Block) {
	if len(blocks) != len(e.dependencies) || &blocks[0] != &e.dependencies[0] {
		b := append(e.dependenciesJSON[:0], '[')
		for _, block := range blocks {
			b = appendString(appendComma(b), block.String())
		}
		e.dependencies, e.dependenciesJSON = blocks, append(b, ']')
	}
	e.name("dependencies")
	e.b = append(e.b, e.dependenciesJSON...)
}

// paths writes a set of paths in one order, whatever order they were found in.
func (e *encoder) paths(paths []cty.Path) {
	var encoded []string
	for _, path := range paths {
		b, err := appendPath(nil, path)
		encoded, e.err = append(encoded, string(b)), cmp.Or(e.err, err)
	}
	slices.Sort(encoded)
	e.b = append(e.b, `,"sensitive_attributes":[`...)
	for _, path := range slices.Compact(encoded) {
		e.b = append(appendComma(e.b), path...)
	}
	e.b = append(e.b, ']')
}

func appendPath(b []byte, path cty.Path) (_ []byte, err error) {
	b = append(b, '[')
	for _, step := range path {
		switch step := step.(type) {
		case cty.GetAttrStep:
			b = appendString(append(appendComma(b), `{"type":"get_attr","value":`...), step.Name)
		case cty.IndexStep:
			b = append(appendComma(b), `{"type":"index","value":`...)
			if b, err = appendValue(b, step.Key, cty.DynamicPseudoType); err != nil {
				return nil, fmt.Errorf("a sensitive path: %w", err)
			}
		}
		b = append(b, '}')
	}
	return append(b, ']'), nil
}
