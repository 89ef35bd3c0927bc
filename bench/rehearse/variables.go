package main

import (
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// publicKey is well formed, and has no private half.
const publicKey = "ssh-rsa AAAAB3NzaC1yc2EAAAADAQABAAABAQDDbjQLnP+zepicpUTmu3gKLHiQHT+zNzh2hRGjBhevoB1L9RIvNEVUxTveLruM0rfj0WAK1jHDhaXXzOI8d4VFmtvBtMkA/+SNV1tdpcY4BAEl9l2w/j4kSUt26phkV9mGCE/tCLl4r019GWp0RqhrWACeY2thHbFiEbZamq3/KcXlLZxQjFAjRzRNjAetkcvWBor8df9ikvBioJyjgcieced7mprp4wsNvbb1EKJk753ngVAde2uSronrBZxat0PbZ1humPrSfaC5lovAOaHvNMk5ubjlI6i++J1HhgjF7PbKNYdY9tJ+bPRScpN5d6dI/Yg5HbZ5ztp9x78fAF4B"

const (
	project      = "rehearsal-project"
	subscription = "11111111-1111-1111-1111-111111111111"
	existing     = "/subscriptions/" + subscription + "/resourceGroups/existing/providers/"
)

// guess is a value for the variables whose names, in lower case, match.
type guess struct {
	name  *regexp.Regexp
	value string
}

// guesses are tried in order.
var guesses = []guess{
	{regexp.MustCompile(`location.*(alt|second|2)|(alt|second).*location`), "northeurope"},
	{regexp.MustCompile(`location`), "westeurope"},
	{regexp.MustCompile(`region$`), "us-central1"},
	{regexp.MustCompile(`^zone$`), "us-central1-a"},
	{regexp.MustCompile(`project(_id)?$`), project},
	{regexp.MustCompile(`(org|organization|folder)_id$|project_number`), "123456789012"},
	{regexp.MustCompile(`billing_account`), "012345-6789AB-CDEF01"},
	{regexp.MustCompile(`subscription_ids?$`), subscription},
	{regexp.MustCompile(`tenant_id$`), "22222222-2222-2222-2222-222222222222"},
	{regexp.MustCompile(`(client|object|principal|app|application)_ids?$`), "33333333-3333-3333-3333-333333333333"},
	{regexp.MustCompile(`subnet_ids?$`), existing + "Microsoft.Network/virtualNetworks/existing/subnets/existing"},
	{regexp.MustCompile(`(vnet|virtual_network)_ids?$`), existing + "Microsoft.Network/virtualNetworks/existing"},
	{regexp.MustCompile(`key_vault_(resource_)?id$`), existing + "Microsoft.KeyVault/vaults/existing"},
	{regexp.MustCompile(`identity_id$`), existing + "Microsoft.ManagedIdentity/userAssignedIdentities/existing"},
	{regexp.MustCompile(`(ssh|public)_?key$`), publicKey},
	{regexp.MustCompile(`password|passphrase|secret$|_pw$|shared_key`), "Made-up-4-rehearsal!"},
	{regexp.MustCompile(`user_?name|login$`), "rehearser"},
	{regexp.MustCompile(`e?mail`), "someone@example.com"},
	{regexp.MustCompile(`cidr|_range|address_(space|prefix)`), "10.1.0.0/24"},
	{regexp.MustCompile(`_ip$|ip_address$`), "10.1.0.4"},
	{regexp.MustCompile(`domain(_name)?$|fqdn$`), "example.com"},
	{regexp.MustCompile(`ur[il]$`), "https://example.com/made-up"},
	{regexp.MustCompile(`prefix$`), "tnon"}, // With "-vmss" after it, it must fit a Windows scale set's 9 characters.
}

// variablesFor gives a TF_VAR_ setting for each required variable. Those rank
// below a configuration's own variable files.
func variablesFor(blocks []*hclsyntax.Block) []string {
	var env []string
	for _, block := range blocks {
		if block.Body.Attributes["default"] != nil {
			continue
		}
		ty := cty.String
		if written := block.Body.Attributes["type"]; written != nil {
			ty, _, _ = typeexpr.TypeConstraintWithDefaults(written.Expr) // Init reports a bad one.
		}
		v := madeUp(block.Labels[0], ty)
		text := string(hclwrite.TokensForValue(v).Bytes())
		if ty == cty.String {
			text = v.AsString()
		}
		env = append(env, "TF_VAR_"+block.Labels[0]+"="+text)
	}
	return env
}

// madeUp is a value of a type that suits a name. A list has one element, and a map none.
func madeUp(name string, ty cty.Type) cty.Value {
	switch {
	case ty == cty.Bool:
		return cty.False
	case ty == cty.Number:
		return cty.NumberIntVal(1)
	case ty.IsMapType():
		return cty.EmptyObjectVal
	case ty.IsListType(), ty.IsSetType():
		return cty.TupleVal([]cty.Value{madeUp(name, ty.ElementType())})
	case ty.IsObjectType():
		attributes := map[string]cty.Value{}
		for attribute, of := range ty.AttributeTypes() {
			if !ty.AttributeOptional(attribute) {
				attributes[attribute] = madeUp(attribute, of)
			}
		}
		return cty.ObjectVal(attributes)
	}
	name = strings.ToLower(name)
	for _, g := range guesses {
		if g.name.MatchString(name) {
			return cty.StringVal(g.value)
		}
	}
	// Names differ between variables, and suit the strictest rules: letters and digits, up to 20.
	plain := "x" + notPlain.ReplaceAllString(name, "")
	return cty.StringVal(plain[:1] + plain[max(1, len(plain)-19):])
}

var notPlain = regexp.MustCompile(`[^a-z0-9]`)
