package project

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tenon-iac/tenon/internal/access/symbolic"
	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/builtin/kit"
	"github.com/tenon-iac/tenon/internal/config"
	"github.com/tenon-iac/tenon/internal/diag"
	"github.com/tenon-iac/tenon/internal/install"
	"github.com/tenon-iac/tenon/internal/provider"
	"github.com/tenon-iac/tenon/internal/sandbox"
	"github.com/tenon-iac/tenon/internal/state"
)

// This file chooses between the built-in providers and the plugins, for a run in the
// sandbox that names neither.

// shortfall is a reason for the plugins. The zero value is none.
type shortfall struct {
	// what completes "the built-in providers lack".
	what string
	at   hcl.Range
	// certain says that the built-ins would fail. Otherwise the plugins are only better.
	certain bool
}

// shortfalls looks for the first certain shortfall, and failing that for the first of any kind.
type shortfalls struct {
	first    shortfall
	builtIns map[string]kit.Gaps
	// plugins are the sources that the choice is about.
	plugins map[addr.Provider]bool
}

func newShortfalls() *shortfalls {
	return &shortfalls{builtIns: map[string]kit.Gaps{}, plugins: map[addr.Provider]bool{}}
}

func (s *shortfalls) add(found shortfall) {
	if s.first.what == "" || found.certain && !s.first.certain {
		s.first = found
	}
}

func (s *shortfalls) addGap(gap kit.Gap, of string, at hcl.Range) {
	if gap.Name != "" {
		s.add(shortfall{gap.Name + " of " + of, at, gap.Certain})
	}
}

// builtInFor is nil for a source that has no built-in, or no plugin.
func (s *shortfalls) builtInFor(source addr.Provider) kit.Gaps {
	if !isCloud(source) || install.AlwaysBuiltIn(source) {
		return nil
	}
	s.plugins[source] = true
	if s.builtIns[source.Type] == nil {
		s.builtIns[source.Type] = builtIns()[source.Type].start(kit.Options{}).(kit.Gaps)
	}
	return s.builtIns[source.Type]
}

// lookAt adds the shortfalls of a run's configuration, if it has one.
func (s *shortfalls) lookAt(r *Run) {
	if r.config == nil {
		return
	}
	s.lookAtTypes(r.config)
	if len(s.plugins) == 0 || s.first.certain {
		return
	}
	s.lookAtOutline(r.outlined())
	for _, d := range install.CheckMirrored(r.config, Cloud{Providers: ProvidersBuiltIn}.mirroredVersion) {
		s.add(shortfall{what: "the version that the configuration asks for", at: *d.Subject})
	}
	for _, file := range r.loader.Sources() {
		if bytes.Contains(file.Bytes, []byte("provider::azurerm")) || bytes.Contains(file.Bytes, []byte("provider::google")) {
			s.add(shortfall{what: "the plugins' functions"})
		}
	}
}

// lookAtTypes counts a block with no instances too, since it is validated by its schema.
func (s *shortfalls) lookAtTypes(root *config.Config) {
	for node := range root.All() {
		for _, r := range blocksOf(node.Module) {
			builtIn := s.builtInFor(node.Module.Requirements[r.Provider.Name].Source)
			if builtIn != nil && builtIn.Schemas().Type(r.Mode, r.Type) == nil {
				s.add(shortfall{typeName(r.Local), r.TypeRange, true})
			}
		}
	}
}

func typeName(at addr.Local) string {
	if at.Mode == addr.Data {
		return "the data source " + at.Type
	}
	return at.Type
}

func (s *shortfalls) lookAtOutline(o *outline) {
	settingsSeen := map[addr.ProviderConfig]bool{}
	for _, seen := range o.sightings {
		source := seen.Provider.Provider
		builtIn := s.builtInFor(source)
		if builtIn == nil {
			continue
		}
		gap := builtIn.GapInArguments(seen.Addr.Mode, seen.Addr.Type, withoutOpenValues(seen.Arguments))
		gap.Certain = gap.Certain && seen.Certain
		first, _, _ := strings.Cut(gap.Name, ".")
		s.addGap(gap, seen.Addr.Type, seen.Range(cty.GetAttrPath(first)))
		if !settingsSeen[seen.Provider] {
			settingsSeen[seen.Provider] = true
			settings := argumentsOf(seen.Settings)
			maps.DeleteFunc(settings, func(name string, _ cty.Value) bool { return sandbox.Overridden(source.Type, name) })
			s.addGap(builtIn.GapInSettings(withoutOpenValues(cty.ObjectVal(settings))), "the "+source.Type+" provider block", diag.Nowhere)
		}
	}
	inOrder := func(a, b result) int { return cmp.Or(a.of.Compare(b.of), cmp.Compare(a.attribute, b.attribute)) }
	for _, read := range slices.SortedFunc(maps.Keys(o.results), inOrder) {
		if builtIn := s.builtInFor(o.results[read].Provider.Provider); builtIn != nil {
			s.addGap(builtIn.GapInResult(read.of.Mode, read.of.Type, read.attribute), read.of.Type, diag.Nowhere)
		}
	}
}

// withoutOpenValues removes the marks, and makes unknown what may turn out to be null or
// a default: a variable that has no value yet, or a data source's result. A resource's
// attribute stays a token, since a plan could not know it either.
func withoutOpenValues(written cty.Value) cty.Value {
	written, _ = written.UnmarkDeep()
	plain, _ := cty.Transform(written, func(_ cty.Path, v cty.Value) (cty.Value, error) { // the callback never fails
		if v.Type() == cty.String && v.IsKnown() && !v.IsNull() {
			if _, name, isToken := symbolic.ParseToken(v.AsString()); isToken && !strings.HasPrefix(name, madePrefix) {
				return cty.UnknownVal(cty.String), nil
			}
		}
		return v, nil
	})
	return plain
}

// lookAtState adds the shortfalls of a state, which may be nil.
func (s *shortfalls) lookAtState(held *state.State) {
	if held == nil {
		return
	}
	for _, at := range held.Addresses() {
		object := held.Objects[at]
		switch builtIn := s.builtInFor(object.Provider.Provider); {
		case builtIn == nil:
		case builtIn.Schemas().Type(at.Mode, at.Type) == nil:
			s.add(shortfall{what: typeName(at.Local) + ", which the state holds", certain: at.Mode == addr.Managed})
		case at.Mode == addr.Managed && s.first.what == "":
			gap := builtIn.GapInState(provider.Stored{Type: at.Type, Version: object.SchemaVersion, JSON: object.Attributes})
			s.addGap(gap, at.Type+", which the state holds", diag.Nowhere)
		}
	}
}

// chooseProviders settles the choice of a run in the sandbox: the plugins if the built-ins
// would fail, or if they might do less and the plugins are installed. held may be nil.
func (r *Run) chooseProviders(held *state.State) hcl.Diagnostics {
	if !r.cloud.undecided() {
		return nil
	}
	found := newShortfalls()
	found.lookAt(r)
	found.lookAtState(held)
	reason := found.first
	installed := reason.what != "" && !slices.ContainsFunc(slices.Collect(maps.Keys(found.plugins)), r.providers.lacksPlugin)
	switch {
	case installed:
		r.cloud.Providers, r.cloud.lacking = ProvidersPlugin, reason.what
	case reason.certain:
		return diag.Errorf(reason.at, "The sandbox needs the plugin", "The built-in providers lack %s. Run \"tenon init -sandbox\" to install the plugin, and then run this again.", reason.what)
	}
	r.providers.cloud = r.cloud
	return nil
}

func (s *providerSet) lacksPlugin(source addr.Provider) bool {
	_, err := s.finder.Executable(source)
	return err != nil
}

// chooseProviders settles which plugins an installation for the sandbox needs. Those
// that are only better than the built-ins become optional.
func (in *installation) chooseProviders(r *Run) {
	if !in.cloud.undecided() {
		return
	}
	found := newShortfalls()
	r.loader = in.loader
	r.workspace = in.loader.Workspace
	for _, root := range append([]*config.Config{in.config}, in.tested...) {
		r.config, r.outline = root, nil
		r.variables, _ = in.loader.Variables(root) // The plan reports what is wrong with them.
		found.lookAt(r)
	}
	found.lookAtState(in.held)
	if found.first.what != "" {
		in.cloud.Providers, in.cloud.lacking, in.pluginsOptional = ProvidersPlugin, found.first.what, !found.first.certain
	}
}

// whyPlugins is a sentence, or "" if the plugins were not chosen for a shortfall.
func (o Cloud) whyPlugins() string {
	if o.lacking == "" {
		return ""
	}
	return fmt.Sprintf("The built-in providers lack %s.", o.lacking)
}
