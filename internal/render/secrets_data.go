package render

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/change"
	"github.com/tenon-iac/tenon/internal/plan"
	"github.com/tenon-iac/tenon/internal/schema"
	"github.com/tenon-iac/tenon/internal/state"
)

// A terraform_data copies its input to its output, and the copy is not sensitive.
// Making it so would break every configuration that passes it to a root output or
// to for_each. So it is hidden only here, as it is printed.

func isTerraformData(l addr.Local) bool { return l.Mode == addr.Managed && l.Type == "terraform_data" }

// concealOutput takes two states of an object, of which one may be null. For a
// terraform_data, it marks output on both sides wherever input is marked on either.
func concealOutput(l addr.Local, before, after cty.Value) (cty.Value, cty.Value) {
	if !isTerraformData(l) {
		return before, after
	}
	var paths []cty.Path
	for _, side := range []cty.Value{before, after} {
		if input := inputOf(side); !isAbsent(input) {
			_, sensitive, _ := schema.Unmark(input)
			paths = append(paths, sensitive...)
		}
	}
	if len(paths) == 0 {
		return before, after
	}
	if isAbsent(orAbsent(before)) && !attribute(after, "output").IsKnown() {
		return before, after // "known after apply" says more, and gives nothing away
	}
	return markOutput(before, paths), markOutput(after, paths)
}

// inputOf is absent if a terraform_data has no input, or cannot be looked into.
func inputOf(object cty.Value) cty.Value {
	if isAbsent(orAbsent(object)) || object.IsMarked() || !object.IsKnown() {
		return absent
	}
	return attribute(object, "input")
}

func markOutput(object cty.Value, paths []cty.Path) cty.Value {
	if isAbsent(orAbsent(object)) || object.IsMarked() || isAbsent(attribute(object, "output")) {
		return object
	}
	values := object.AsValueMap()
	values["output"] = schema.MarkSensitive(values["output"], paths)
	return cty.ObjectVal(values)
}

// ForState returns the style that also hides the sensitive inputs of a state's
// terraform_data objects, in other values that hold a copy of one.
func (t Style) ForState(st *state.State) Style { return t.hiding(storedInputs(st)) }

// forPlan is ForState for the objects both before and after a plan.
func (t Style) forPlan(pl *plan.Plan) Style {
	secrets := storedInputs(pl.Prior)
	lists := [][]*plan.Change{pl.Changes}
	for _, d := range pl.Deferred {
		lists = append(lists, d.Previews)
	}
	for _, c := range slices.Concat(lists...) {
		if !isTerraformData(c.Addr.Local) || c.Action == change.NoOp { // the state has its input
			continue
		}
		if input := inputOf(c.After); !isAbsent(input) && schema.ContainsMarked(input) {
			secrets = appendTexts(secrets, input, false)
		}
	}
	return t.hiding(secrets)
}

func (t Style) hiding(secrets []string) Style {
	if !t.ShowSensitive {
		t.copies = newCopies(secrets)
	}
	return t
}

// storedInputs lists the sensitive strings in the inputs of a state's terraform_data
// objects. It needs no provider, and passes over an object that it cannot read.
func storedInputs(st *state.State) []string {
	if st == nil {
		return nil
	}
	loose := cty.DynamicPseudoType
	stored := cty.Object(map[string]cty.Type{"id": cty.String, "input": loose, "output": loose, "triggers_replace": loose})
	var secrets []string
	for at, o := range st.Objects {
		if len(o.Sensitive) == 0 || !isTerraformData(at.Local) {
			continue
		}
		v, err := state.DecodeAttributes(o.Attributes, stored)
		if err != nil {
			continue
		}
		if input := inputOf(schema.MarkSensitive(v, o.Sensitive)); !isAbsent(input) {
			secrets = appendTexts(secrets, input, false)
		}
	}
	return secrets
}
