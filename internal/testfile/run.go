package testfile

import (
	"path"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/config"
)

func (d *decoder) run(f *File, block *hcl.Block) *Run {
	content := d.content(block.Body, "command providers expect_failures state_key parallel",
		"plan_options", "variables", "module", "assert", "override_resource", "override_data", "override_module")
	attrs := content.Attributes
	r := &Run{
		Name: block.Labels[0], Range: block.DefRange, PlanOnly: d.keyword(attrs["command"], "apply", "plan") == "plan",
		Variables: d.variables(content), Overrides: d.overrides(content, false),
	}
	if !hclsyntax.ValidIdentifier(r.Name) {
		d.errorf(block.LabelRanges[0], "Invalid run block name", "A name starts with a letter or an underscore, and holds only letters, digits, underscores and dashes.")
	}
	r.Parallel = d.constant(attrs["parallel"], cty.BoolVal(f.parallel)).True()
	if options := d.only(content, "plan_options"); options != nil {
		r.Options = d.planOptions(options)
	}
	if module := d.only(content, "module"); module != nil {
		given := d.content(module.Body, "source! version").Attributes
		r.Module = &config.Entry{Key: moduleKey(f.Name, r.Name), Source: d.text(given["source"]), Version: d.text(given["version"]), Range: module.DefRange}
		r.StateKey = "module " + path.Clean(r.Module.Source)
	}
	if key := attrs["state_key"]; key != nil {
		r.StateKey = d.text(key)
	}
	if attr := attrs["providers"]; attr != nil {
		r.Providers = d.passedProviders(f, attr)
	}
	for _, assert := range content.Blocks.OfType("assert") {
		if c := d.assertion(assert); c != nil {
			r.Asserts = append(r.Asserts, c)
		}
	}
	for _, t := range d.traversals(attrs["expect_failures"]) {
		r.Expected = append(r.Expected, Expectation{d.checkable(t), t.SourceRange()})
	}
	return r
}

func (d *decoder) passedProviders(f *File, attr *hcl.Attribute) map[config.ProviderName]config.ProviderRef {
	passed, diags := config.DecodePassedProviders(attr)
	d.add(diags)
	for _, ref := range passed {
		switch {
		case f.Providers[ref.ProviderName] == nil:
			d.errorf(ref.Range, "Missing provider definition for "+ref.String(), "This file has no provider or mock_provider block of that name. Add one, or correct the name.")
		case ref.Key != nil:
			d.errorf(ref.Range, "Unexpected provider instance key", "A run takes a whole provider block. Remove the key.")
		}
	}
	return passed
}

func (d *decoder) assertion(block *hcl.Block) *config.Condition {
	attrs := d.content(block.Body, "condition! error_message!").Attributes
	condition, message := attrs["condition"], attrs["error_message"]
	if condition == nil || message == nil {
		return nil
	}
	if len(condition.Expr.Variables()) == 0 {
		d.errorf(condition.Expr.Range(), "Invalid assert expression", "The condition refers to nothing, so it checks nothing. Refer to a value of the module.")
	}
	return &config.Condition{Condition: condition.Expr, Message: message.Expr, Range: block.DefRange}
}

// checkable gives the address of something in the root module that can have conditions.
func (d *decoder) checkable(t hcl.Traversal) string {
	switch root := t.RootName(); root {
	case "var", "output", "check":
		if len(t) >= 2 && addr.StepName(t[1]) != "" {
			return root + "." + addr.StepName(t[1])
		}
	case "local", "module", "run":
	default:
		if target, diags := addr.TargetOf(t); !diags.HasErrors() {
			return target.String()
		}
	}
	d.errorf(t.SourceRange(), "Invalid `expect_failures` reference", "Name a variable, output, check block, resource or data source of the module that is run.")
	return ""
}

func (d *decoder) planOptions(block *hcl.Block) PlanOptions {
	attrs := d.content(block.Body, "mode refresh replace target").Attributes
	o := PlanOptions{
		RefreshOnly: d.keyword(attrs["mode"], "normal", "refresh-only") == "refresh-only",
		SkipRefresh: d.constant(attrs["refresh"], cty.True).False(),
	}
	if o.RefreshOnly && o.SkipRefresh {
		d.errorf(block.DefRange, "Incompatible plan options", "With refresh = false, mode = refresh-only would do nothing. Remove one of them.")
	}
	for _, t := range d.traversals(attrs["target"]) {
		if target, diags := addr.TargetOf(t); d.add(diags) {
			o.Targets = append(o.Targets, target)
		}
	}
	for _, t := range d.traversals(attrs["replace"]) {
		target, diags := addr.TargetOf(t)
		switch {
		case !d.add(diags):
		case target.IsModule() || target.Local.Mode != addr.Managed:
			d.errorf(t.SourceRange(), "Invalid replace address", "Only an instance of a managed resource can be replaced.")
		default:
			o.Replace = append(o.Replace, target.Instance())
		}
	}
	return o
}
