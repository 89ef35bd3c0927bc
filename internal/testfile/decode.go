package testfile

import (
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tenon-iac/tenon/internal/config"
	"github.com/tenon-iac/tenon/internal/diag"
)

// decoder reads one test file, and gathers what is wrong with it.
type decoder struct {
	reader Reader
	diags  hcl.Diagnostics
}

// add keeps diagnostics, and reports whether there is no error among them.
func (d *decoder) add(diags hcl.Diagnostics) bool {
	d.diags = append(d.diags, diags...)
	return !diags.HasErrors()
}

func (d *decoder) errorf(at hcl.Range, summary, detail string, args ...any) {
	d.add(diag.Errorf(at, summary, detail, args...))
}

// schemaOf takes the names of arguments, the required ones ending in "!", and block
// types, each followed by the names of its labels.
func schemaOf(arguments string, blocks ...string) *hcl.BodySchema {
	s := &hcl.BodySchema{}
	for word := range strings.FieldsSeq(arguments) {
		s.Attributes = append(s.Attributes, hcl.AttributeSchema{Name: strings.TrimSuffix(word, "!"), Required: strings.HasSuffix(word, "!")})
	}
	for _, block := range blocks {
		kind, labels, _ := strings.Cut(block, " ")
		s.Blocks = append(s.Blocks, hcl.BlockHeaderSchema{Type: kind, LabelNames: strings.Fields(labels)})
	}
	return s
}

func (d *decoder) content(body hcl.Body, arguments string, blocks ...string) *hcl.BodyContent {
	content, diags := body.Content(schemaOf(arguments, blocks...))
	d.add(diags)
	return content
}

// only gives the one block of a type, or nil, and refuses a second.
func (d *decoder) only(content *hcl.BodyContent, kind string) *hcl.Block {
	blocks := content.Blocks.OfType(kind)
	if len(blocks) == 0 {
		return nil
	}
	for _, again := range blocks[1:] {
		d.errorf(again.DefRange, "Multiple \""+kind+"\" blocks", "There is already a %s block at %s. Merge the two.", kind, blocks[0].DefRange)
	}
	return blocks[0]
}

// constant gives the value of an argument that refers to nothing, or else fallback, whose type it must have.
func (d *decoder) constant(attr *hcl.Attribute, fallback cty.Value) cty.Value {
	if attr == nil {
		return fallback
	}
	v, diags := attr.Expr.Value(nil)
	if !d.add(diags) {
		return fallback
	}
	v, err := convert.Convert(v, fallback.Type())
	if err != nil || v.IsNull() {
		d.errorf(attr.Expr.Range(), "Unsuitable value type", "The argument %q takes a %s.", attr.Name, fallback.Type().FriendlyName())
		return fallback
	}
	return v
}

func (d *decoder) text(attr *hcl.Attribute) string {
	return d.constant(attr, cty.StringVal("")).AsString()
}

// keyword gives the word that an argument holds, or "" if it is absent or not one of the two.
func (d *decoder) keyword(attr *hcl.Attribute, first, second string) string {
	if attr == nil {
		return ""
	}
	word := hcl.ExprAsKeyword(attr.Expr)
	if word != first && word != second {
		d.errorf(attr.Expr.Range(), "Invalid \""+attr.Name+"\" keyword", "Write %s or %s, without quotes.", first, second)
		return ""
	}
	return word
}

// traversals reads a list of addresses.
func (d *decoder) traversals(attr *hcl.Attribute) (all []hcl.Traversal) {
	if attr == nil {
		return nil
	}
	exprs, diags := hcl.ExprList(attr.Expr)
	d.add(diags)
	for _, expr := range exprs {
		if t, diags := hcl.AbsTraversalForExpr(expr); d.add(diags) {
			all = append(all, t)
		}
	}
	return all
}

func (d *decoder) variables(content *hcl.BodyContent) hcl.Attributes {
	block := d.only(content, "variables")
	if block == nil {
		return nil
	}
	attrs, diags := block.Body.JustAttributes()
	d.add(diags)
	return attrs
}

func (d *decoder) file(name string) *File {
	content := d.content(d.parse(name), "", "test", "run name", "variables", "variable name", "provider name", "mock_provider name",
		"override_resource", "override_data", "override_module")
	f := &File{
		Name: name, Variables: d.variables(content), Overrides: d.overrides(content, false),
		Declared: map[string]*config.Variable{}, Providers: map[config.ProviderName]*Provider{},
	}
	if block := d.only(content, "test"); block != nil {
		f.parallel = d.constant(d.content(block.Body, "parallel").Attributes["parallel"], cty.False).True()
	}
	for _, block := range content.Blocks {
		switch block.Type {
		case "variable":
			d.declare(f, block)
		case "provider", "mock_provider":
			d.provider(f, block)
		}
	}
	for _, block := range content.Blocks.OfType("run") {
		run := d.run(f, block)
		if i := slices.IndexFunc(f.Runs, func(other *Run) bool { return other.Name == run.Name }); i >= 0 {
			d.errorf(run.Range, "Duplicate \"run\" block names", "There is already a run %q at %s. Rename one of them.", run.Name, f.Runs[i].Range)
		}
		f.Runs = append(f.Runs, run)
	}
	return f
}

func (d *decoder) declare(f *File, block *hcl.Block) {
	v, diags := config.DecodeVariable(block)
	d.add(diags)
	if first := f.Declared[v.Name]; first != nil {
		d.errorf(v.Range, "Duplicate variable declaration", "Variable %q is already declared at %s. Remove one of them.", v.Name, first.Range)
	}
	if len(v.Validations) > 0 {
		d.add(diag.Warnf(v.Range, "Validation in a test file has no effect", "The rules of a test file's variables are not checked. Move them to the module's variable."))
	}
	f.Declared[v.Name] = v
}

func (d *decoder) provider(f *File, block *hcl.Block) {
	p, plain := &Provider{}, *block
	if block.Type == "mock_provider" {
		p.Mock, plain.Body = d.mock(block.Body)
	}
	decoded, diags := config.DecodeProvider(&plain)
	d.add(diags)
	p.Provider = decoded
	if p.Mock != nil {
		d.content(p.Body, "")
		p.Body, p.Empty = hcl.EmptyBody(), true
	}
	if first := f.Providers[p.ProviderName]; first != nil {
		d.errorf(p.Range, "Duplicate provider block", "%s is already configured at %s. Give one of them an alias.", p.ProviderName, first.Range)
	}
	f.Providers[p.ProviderName] = p
}

// moduleKey is the name that the peers give a run's module in modules.json.
func moduleKey(file, run string) string {
	stem := strings.TrimSuffix(file, path.Ext(file))
	stem = strings.TrimSuffix(stem, ".tftest")
	return "test." + strings.ReplaceAll(stem, "/", ".") + "." + run
}
