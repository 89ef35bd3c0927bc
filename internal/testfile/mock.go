package testfile

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tenon-iac/tenon/internal/addr"
)

var (
	mockBlocks = []string{"mock_resource type", "mock_data type", "mock_ephemeral type", "override_resource", "override_data"}
	// modes is keyed by what follows "mock_" or "override_".
	modes = map[string]addr.Mode{"resource": addr.Managed, "data": addr.Data, "ephemeral": addr.Ephemeral}
)

// mock reads a mock_provider block, and leaves what any provider block may have. What
// the block says itself wins over its source files.
func (d *decoder) mock(body hcl.Body) (m *Mock, rest hcl.Body) {
	content, rest, diags := body.PartialContent(schemaOf("source override_during", mockBlocks...))
	d.add(diags)
	m = &Mock{Defaults: map[addr.Local]Values{}, Late: d.late(content, false)}
	d.mockContent(m, content)
	attr := content.Attributes["source"]
	dir := d.text(attr)
	if dir == "" {
		return m, rest
	}
	names, err := d.reader.list(dir, ".tfmock.hcl", ".tfmock.json")
	if err != nil {
		d.errorf(attr.Expr.Range(), "Failed to read the mock data directory", "%s. Give a path from the working directory.", err)
	}
	for _, name := range names {
		d.mockContent(m, d.content(d.parse(name), "", mockBlocks...))
	}
	return m, rest
}

// mockContent adds one body's blocks to a mock, behind those that it has.
func (d *decoder) mockContent(m *Mock, content *hcl.BodyContent) {
	m.Overrides = append(m.Overrides, d.overrides(content, m.Late)...)
	seen := map[addr.Local]hcl.Range{}
	for _, block := range content.Blocks {
		kind, isMock := strings.CutPrefix(block.Type, "mock_")
		if !isMock {
			continue
		}
		key := addr.Local{Mode: modes[kind], Type: block.Labels[0]}
		if first, repeated := seen[key]; repeated {
			d.errorf(block.DefRange, "Duplicate "+block.Type+" block", "%s already has defaults at %s. Merge the two.", key.Type, first)
		}
		seen[key] = block.DefRange
		values := d.values(d.content(block.Body, "defaults override_during"), "defaults", m.Late)
		if _, taken := m.Defaults[key]; !taken {
			m.Defaults[key] = values
		}
	}
}

func (d *decoder) late(content *hcl.BodyContent, inherited bool) bool {
	word := d.keyword(content.Attributes["override_during"], "plan", "apply")
	return word == "apply" || word == "" && inherited
}

func (d *decoder) values(content *hcl.BodyContent, argument string, late bool) Values {
	v := Values{Late: d.late(content, late)}
	if attr := content.Attributes[argument]; attr != nil {
		v.Expr = attr.Expr
	}
	return v
}

// overrides reads the override blocks among others.
func (d *decoder) overrides(content *hcl.BodyContent, late bool) (all []*Override) {
	for _, block := range content.Blocks {
		if !strings.HasPrefix(block.Type, "override_") {
			continue
		}
		o := d.override(block, late)
		if o == nil {
			continue
		}
		if i := slices.IndexFunc(all, func(other *Override) bool { return other.Target == o.Target }); i >= 0 {
			d.errorf(o.Range, "Duplicate "+block.Type+" block", "%s is already overridden at %s. Merge the two.", o.Target, all[i].Range)
		}
		all = append(all, o)
	}
	return all
}

// override gives nil after an error.
func (d *decoder) override(block *hcl.Block, late bool) *Override {
	kind, argument := strings.TrimPrefix(block.Type, "override_"), "values"
	if kind == "module" {
		argument = "outputs"
	}
	content := d.content(block.Body, "target! override_during "+argument)
	attr := content.Attributes["target"]
	if attr == nil {
		return nil
	}
	t, diags := hcl.AbsTraversalForExpr(attr.Expr)
	if !d.add(diags) {
		return nil
	}
	target, diags := addr.TargetOf(t)
	switch {
	case !d.add(diags):
	case target.IsModule() != (kind == "module") || target.Local.Mode != modes[kind]:
		d.errorf(attr.Expr.Range(), "Invalid override target", "%s cannot override %s. Use override_resource for a resource, override_data for a data source, and override_module for a module.", block.Type, target)
	default:
		return &Override{Target: target, Values: d.values(content, argument, late), Range: attr.Expr.Range()}
	}
	return nil
}
