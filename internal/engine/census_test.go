package engine_test

import (
	"fmt"
	"testing"

	"github.com/tenon-iac/tenon/internal/plan"
)

func TestTooManyInstancesAreRefusedBeforeAnyIsPlanned(t *testing.T) {
	const first = "resource \"terraform_data\" \"a\" {\n count = 30000\n input = count.index\n}\n"
	for name, rest := range map[string]string{
		"a dependent": `resource "terraform_data" "b" {
			count = 480000
			input = terraform_data.a[0].id
		}`,
		"a count from its length":    `resource "terraform_data" "b" { count = 16 * length(terraform_data.a) }`,
		"a count from its argument":  `resource "terraform_data" "b" { count = 20 * terraform_data.a[24000].input }`,
		"a count from all arguments": `resource "terraform_data" "b" { count = 20 * length([for x in terraform_data.a : 1 if x.input < 24000]) }`,
		"a module behind it": `module "m" {
			source     = "./m"
			depends_on = [terraform_data.a]
		}` + "\n-- m/main.tf --\n" + `resource "terraform_data" "b" { count = 480000 }`,
		"an argument passed on": `module "m" {
			source = "./m"
			n      = terraform_data.a[24000].input
		}` + "\n-- m/main.tf --\n" + `variable "n" {}
		resource "terraform_data" "b" { input = 20 * var.n }
		resource "terraform_data" "c" { count = terraform_data.b.input }`,
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			p, diags := w.engine(first+rest).Plan(t.Context(), w.state, plan.Options{})
			if len(diags) != 1 || diags[0].Summary != "Too many instances" || !p.Errored || len(p.Changes) > 0 {
				t.Errorf("planned %d changes, and said %v", len(p.Changes), diags)
			}
		})
	}
}

// What is stored is the result of planning, so only the plan can tell the census of it.
func TestACensusTakesWhatThePlanHasFound(t *testing.T) {
	const size = `resource "terraform_data" "size" { input = 300000 }`
	w := newWorld(t)
	w.apply(size)
	p, diags := w.engine(size+`
		resource "terraform_data" "a" { count = terraform_data.size.output }
		resource "terraform_data" "b" { count = length(terraform_data.a) }`).Plan(t.Context(), w.state, plan.Options{})
	if len(diags) != 1 || diags[0].Summary != "Too many instances" || len(p.Changes) > 1 {
		t.Errorf("planned %d changes, and said %v", len(p.Changes), diags)
	}
}

func TestACensusChangesNothingWithinTheLimit(t *testing.T) {
	w := newWorld(t)
	w.apply(`resource "terraform_data" "kept" { input = 2 }`)
	p := w.plan(`
		resource "terraform_data" "a" {
			count = 20001
			input = count.index
		}
		resource "terraform_data" "kept" {
			input      = 490000
			depends_on = [terraform_data.a]
			lifecycle { ignore_changes = [input] }
		}
		resource "terraform_data" "b" { count = length(terraform_data.a) - 20000 }
		resource "terraform_data" "c" { count = terraform_data.a[3].input }
		resource "terraform_data" "d" { count = terraform_data.kept.input }`)
	if want := 20001 + 1 + 1 + 3 + 2; len(p.Changes) != want {
		t.Errorf("planned %d changes, want %d", len(p.Changes), want)
	}
}

func TestACensusOfARefreshTrustsNoArgument(t *testing.T) {
	const files = `
		resource "terraform_data" "a" { count = 20001 }
		resource "terraform_data" "size" {
			input      = %d
			depends_on = [terraform_data.a]
		}
		resource "terraform_data" "b" { count = terraform_data.size.input }`
	w := newWorld(t)
	w.apply(fmt.Sprintf(files, 1))
	if _, diags := w.engine(fmt.Sprintf(files, 490000)).Plan(t.Context(), w.state, plan.Options{Mode: plan.RefreshOnly}); diags.HasErrors() {
		t.Error(diags)
	}
}

// The branch that is not chosen decides whether the other is [1] or ["1"].
func TestALimitInAnUnchosenBranchIsAnError(t *testing.T) {
	const large = "flatten(setproduct(range(501), range(1000), [path.module]))"
	for _, form := range []string{"locals { a = %s }", "\n-- a.tf.json --\n" + `{"locals": {"a": {"b": ["${%s}"]}}}`} {
		for _, e := range []string{"true ? [1] : " + large, "try(false ? " + large + " : [1], [])"} {
			_, diags := newWorld(t).try(fmt.Sprintf(form, e))
			wantError(t, diags, "more than 500000")
		}
		newWorld(t).plan(fmt.Sprintf(form, "true ? path.module : jsonencode("+large+")"))
	}
}

func TestLongNumbersAreRefusedBeforeTheyAreWritten(t *testing.T) {
	for _, files := range []string{
		`output "o" { value = { a = [sensitive(1e499999999)] } }`,
		`resource "terraform_data" "a" { input = yamldecode("commit: 12e45678") }`,
		`locals { a = try("v${1e-499999999}", "") }`,
	} {
		_, diags := newWorld(t).try(files)
		wantError(t, diags, "39,000 digits")
	}
}
