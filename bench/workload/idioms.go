package workload

import (
	"fmt"
	"strings"
)

// Idioms are the ways of writing that cost the square of their size by
// accident. Each has about n instances.
var Idioms = []Shape{
	{Name: "lookup", Files: pair(`for_each = local.keys`, `lookup(terraform_data.a, each.key).output`)},
	{Name: "element", Files: element},
	{Name: "length", Files: pair(`for_each = local.keys`, `"${each.key}/${length(terraform_data.a)}"`)},
	{Name: "try", Files: pair(`for_each = local.keys`, `try(terraform_data.a[each.key].missing, terraform_data.a[each.key].output)`)},
	{Name: "contains", Files: pair(`for_each = local.keys`, `contains(keys(terraform_data.a), each.key) ? each.key : "none"`)},
	{Name: "conditional", Files: pair(`for_each = var.on ? { for k, r in terraform_data.a : k => { name = r.input } } : {}`, `each.value.name`)},
	{Name: "merge", Files: pair(`for_each = merge([for k, r in terraform_data.a : { (k) = r.input }]...)`, `each.value`)},
	{Name: "flatten", Files: pair(`for_each = toset(flatten([for r in terraform_data.a : [r.input]]))`, `each.key`)},
	{Name: "depends-on", Files: twoModules(`items = local.items`, `depends_on = [module.first]`)},
	{Name: "module-outputs", Files: moduleOutputs},
	{Name: "typed-variable", Files: twoModules(`items = module.first.items`)},
	{Name: "sensitive", Files: sensitive},
	{Name: "object-set", Files: objectSet},
	{Name: "moved-modules", Files: movedModules},
	{Name: "deferred", Rounds: true, Files: deferred},
}

// pair is two resources of n/2 instances, the second repeating and reading as given.
func pair(repeat, input string) func(int) Files {
	return func(n int) Files {
		return Files{"main.tf": block(`variable "on"`, "default = true") + block("locals", "keys = "+keySet(n/2)) +
			data("a", "for_each = local.keys", "input = each.key") + data("b", repeat, "input = "+input) + outputs(results("b"))}
	}
}

func element(n int) Files {
	count := fmt.Sprint("count = ", n/2)
	return Files{"main.tf": data("a", count, `input = "k${count.index}"`) +
		data("b", count, "input = element(terraform_data.a[*].output, count.index)") + outputs(results("b"))}
}

var listModule = block(`variable "items"`, "type = map(object({ name = string, size = optional(number, 1) }))") +
	data("r", "for_each = var.items", "input = each.value.name") +
	block(`output "items"`, "value = { for k, r in terraform_data.r : k => { name = r.output } }")

func firstModule(n int) string {
	return block("locals", "items = { for k in "+keyList(n/2)+" : k => { name = k } }") + block(`module "first"`, `source = "./list"`, "items = local.items")
}

func twoModules(second ...string) func(int) Files {
	return func(n int) Files {
		return Files{"list/main.tf": listModule, "main.tf": firstModule(n) +
			block(`module "second"`, append([]string{`source = "./list"`}, second...)...) + outputs("[for item in module.second.items : item.name]")}
	}
}

var oneModule = block(`variable "name"`, "type = string") + data("r", "input = var.name") + block(`output "name"`, "value = terraform_data.r.output")

func moduleOutputs(n int) Files {
	return Files{
		"list/main.tf": listModule,
		"one/main.tf":  oneModule,
		"main.tf": firstModule(n) + block(`module "each"`, `source = "./one"`, "for_each = module.first.items", "name = module.first.items[each.key].name") +
			outputs("[for m in module.each : m.name]"),
	}
}

// sensitive reads a map of secrets in each instance, and stores it whole in one more.
func sensitive(n int) Files {
	return Files{"main.tf": block("locals", "keys = "+keySet(n), `secrets = { for k in local.keys : k => sensitive("s${k}") }`) +
		data("a", "for_each = local.keys", "input = lookup(local.secrets, each.key)") + data("all", "input = local.secrets") +
		outputs("keys(terraform_data.a)")}
}

// objectSet repeats over a set of objects, and stores it whole in one more instance.
func objectSet(n int) Files {
	return Files{"main.tf": block("locals", "rows = toset([for k in "+keyList(n)+" : { name = k, size = length(k) }])") +
		data("a", "for_each = { for row in local.rows : row.name => row }", "input = each.key") + data("all", "input = local.rows") + outputs(results("a"))}
}

// movedModules keeps a moved block for each instance of a module.
func movedModules(n int) Files {
	var moves strings.Builder
	for i := range n {
		moves.WriteString(block("moved", fmt.Sprintf(`from = module.old["k%d"]`, i), fmt.Sprintf("to = module.each[%d]", i)))
	}
	return Files{
		"one/main.tf": oneModule,
		"main.tf": block(`module "each"`, `source = "./one"`, fmt.Sprint("count = ", n), `name = "k${count.index}"`) + moves.String() +
			outputs("[for m in module.each : m.name]"),
	}
}

func deferred(n int) Files {
	return Files{"main.tf": data("seed") +
		data("a", "for_each = { for k in "+keyList(n)+` : k => k if terraform_data.seed.id != "" }`, "input = each.value") + outputs(results("a"))}
}
