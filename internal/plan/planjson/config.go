package planjson

import (
	"cmp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tenon-iac/tenon/internal/config"
	"github.com/tenon-iac/tenon/internal/schema"
)

type configuration struct {
	Providers  map[string]providerConfig `json:"provider_config,omitempty"`
	RootModule moduleConfig              `json:"root_module"`

	schemas schema.Set
}

type providerConfig struct {
	Name              string      `json:"name"`
	FullName          string      `json:"full_name"`
	Alias             string      `json:"alias,omitempty"`
	VersionConstraint string      `json:"version_constraint,omitempty"`
	ModuleAddress     string      `json:"module_address,omitempty"`
	Expressions       expressions `json:"expressions,omitempty"`
}

type moduleConfig struct {
	Outputs   map[string]outputConfig   `json:"outputs,omitempty"`
	Resources []resourceConfig          `json:"resources,omitempty"`
	Calls     map[string]callConfig     `json:"module_calls,omitempty"`
	Variables map[string]variableConfig `json:"variables,omitempty"`
	Actions   []actionConfig            `json:"actions,omitempty"`
}

type actionConfig struct {
	Address           string      `json:"address"`
	Type              string      `json:"type"`
	Name              string      `json:"name"`
	ProviderConfigKey string      `json:"provider_config_key"`
	Count             *expression `json:"count_expression,omitempty"`
	ForEach           *expression `json:"for_each_expression,omitempty"`
}

type outputConfig struct {
	Sensitive   bool        `json:"sensitive,omitempty"`
	Ephemeral   bool        `json:"ephemeral,omitempty"`
	Deprecated  string      `json:"deprecated,omitempty"`
	Expression  *expression `json:"expression,omitempty"`
	DependsOn   []string    `json:"depends_on,omitempty"`
	Description string      `json:"description,omitempty"`
}

type resourceConfig struct {
	Address           string              `json:"address"`
	Mode              string              `json:"mode"`
	Type              string              `json:"type"`
	Name              string              `json:"name"`
	ProviderConfigKey string              `json:"provider_config_key"`
	Provisioners      []provisionerConfig `json:"provisioners,omitempty"`
	Expressions       expressions         `json:"expressions,omitempty"`
	SchemaVersion     uint64              `json:"schema_version"`
	Count             *expression         `json:"count_expression,omitempty"`
	ForEach           *expression         `json:"for_each_expression,omitempty"`
	DependsOn         []string            `json:"depends_on,omitempty"`
}

type provisionerConfig struct {
	Type        string      `json:"type"`
	Expressions expressions `json:"expressions,omitempty"`
}

type callConfig struct {
	Source            string       `json:"source"`
	Expressions       expressions  `json:"expressions,omitempty"`
	Count             *expression  `json:"count_expression,omitempty"`
	ForEach           *expression  `json:"for_each_expression,omitempty"`
	Module            moduleConfig `json:"module"`
	VersionConstraint string       `json:"version_constraint,omitempty"`
	DependsOn         []string     `json:"depends_on,omitempty"`
}

type variableConfig struct {
	Type        *cty.Type `json:"type,omitempty"`
	Default     *any      `json:"default,omitempty"`
	Description string    `json:"description,omitempty"`
	Required    bool      `json:"required,omitempty"`
	Sensitive   bool      `json:"sensitive,omitempty"`
	Ephemeral   bool      `json:"ephemeral,omitempty"`
	Deprecated  string    `json:"deprecated,omitempty"`
}

func configurationOf(root *config.Config, schemas schema.Set) *configuration {
	d := &configuration{Providers: map[string]providerConfig{}, schemas: schemas}
	d.RootModule = d.module(root)
	return d
}

func (d *configuration) module(c *config.Config) moduleConfig {
	d.addProviders(c)
	m := moduleConfig{Outputs: map[string]outputConfig{}, Calls: map[string]callConfig{}, Variables: map[string]variableConfig{}}
	for name, o := range c.Module.Outputs {
		m.Outputs[name] = outputConfig{o.Sensitive, o.Ephemeral, o.Deprecated, expressionOf(o.Expr), dependsOn(o.DependsOn), o.Description}
	}
	for name, v := range c.Module.Variables {
		m.Variables[name] = variableConfigOf(v)
	}
	for name, child := range c.Children {
		m.Calls[name] = callConfig{
			Source: child.Call.Source, VersionConstraint: child.Call.Version, Expressions: argumentsOf(child.Call.Arguments),
			Count: repetitionOf(child.Call.Count), ForEach: repetitionOf(child.Call.ForEach),
			Module: d.module(child), DependsOn: dependsOn(child.Call.DependsOn),
		}
	}
	for _, r := range c.Module.Resources {
		m.Resources = append(m.Resources, d.resource(c, r))
	}
	for _, a := range c.Module.Actions {
		m.Actions = append(m.Actions, actionConfig{a.String(), a.Type, a.Name, providerKey(c, a.Provider.ProviderName), repetitionOf(a.Count), repetitionOf(a.ForEach)})
	}
	slices.SortFunc(m.Actions, func(a, b actionConfig) int { return cmp.Compare(a.Address, b.Address) })
	slices.SortFunc(m.Resources, func(a, b resourceConfig) int {
		return cmp.Or(cmp.Compare(modeOrder(a.Mode), modeOrder(b.Mode)), cmp.Compare(a.Address, b.Address))
	})
	return m
}

func modeOrder(mode string) int { return slices.Index([]string{"managed", "data", "ephemeral"}, mode) }

func variableConfigOf(v *config.Variable) variableConfig {
	out := variableConfig{Description: v.Description, Required: v.Required(), Sensitive: v.Sensitive, Ephemeral: v.Ephemeral, Deprecated: v.Deprecated}
	if v.Type != cty.DynamicPseudoType {
		out.Type = &v.Type
	}
	if !v.Required() {
		out.Default = new(known(v.Default))
	}
	return out
}

func (d *configuration) resource(c *config.Config, r *config.Resource) resourceConfig {
	out := resourceConfig{
		Address: r.String(), Mode: r.Mode.String(), Type: r.Type, Name: r.Name,
		ProviderConfigKey: providerKey(c, r.Provider.ProviderName),
		Count:             repetitionOf(r.Count), ForEach: repetitionOf(r.ForEach), DependsOn: dependsOn(r.DependsOn),
	}
	source := c.Module.Requirements[r.Provider.Name].Source
	if s := d.schemas.Types[schema.TypeRef{Provider: source, Mode: r.Mode, Type: r.Type}]; s != nil {
		out.SchemaVersion, out.Expressions = s.Version, expressionsOf(r.Body, s.Block)
	}
	for _, p := range r.Provisioners {
		attributes, _ := p.Body.JustAttributes() // it complains of when and connection, and still answers
		out.Provisioners = append(out.Provisioners, provisionerConfig{p.Type, argumentsOf(attributes)})
	}
	return out
}

// addProviders lists the configurations that a module has of its own, written or implied.
func (d *configuration) addProviders(c *config.Config) {
	add := func(name config.ProviderName) {
		key := ownKey(c, name)
		if providerKey(c, name) != key {
			return
		}
		required := c.Module.Requirements[name.Name]
		p := providerConfig{
			Name: name.Name, FullName: required.Source.String(), Alias: name.Alias,
			VersionConstraint: canonicalConstraints(required.Version), ModuleAddress: string(c.Path),
		}
		if block, s := c.Module.Providers[name], d.schemas.Providers[required.Source]; block != nil && s != nil {
			p.Expressions = expressionsOf(block.Body, s)
		}
		d.Providers[key] = p
	}
	for name := range c.Module.Providers {
		add(name)
	}
	for name := range c.Module.Requirements {
		add(config.ProviderName{Name: name})
	}
}

func ownKey(c *config.Config, name config.ProviderName) string {
	if c.Path == "" {
		return name.String()
	}
	return string(c.Path) + ":" + name.String()
}

// providerKey follows a name up to the module that the configuration comes from.
func providerKey(c *config.Config, name config.ProviderName) string {
	if c.Call == nil {
		return ownKey(c, name)
	}
	if passed, ok := c.Call.Providers[name]; ok {
		return providerKey(c.Parent, passed.ProviderName)
	}
	if c.Module.Providers[name] == nil && name.Alias == "" {
		// As in OpenTofu, the trail ends at a module that does not use the provider.
		if r := c.Parent.Module.Requirements[name.Name]; r != nil && r.Source == c.Module.Requirements[name.Name].Source {
			return providerKey(c.Parent, name)
		}
	}
	return ownKey(c, name)
}

// canonicalConstraints spells each constraint as the peers do: ">=3" is ">= 3.0.0".
func canonicalConstraints(text string) string {
	if text == "" {
		return ""
	}
	parts := strings.Split(text, ",")
	for i, part := range parts {
		part = strings.TrimSpace(part)
		number := strings.TrimLeft(part, "<>=!~ ")
		operator, dots := strings.TrimSpace(strings.TrimSuffix(part, number)), 2
		if operator == "~>" {
			dots = 1
		}
		number += strings.Repeat(".0", max(0, dots-strings.Count(number, ".")))
		if parts[i] = number; operator != "" && operator != "=" {
			parts[i] = operator + " " + number
		}
	}
	return strings.Join(parts, ", ")
}
