package lang

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/lang/funcs"
	"github.com/tenon-iac/tenon/internal/schema"
)

// variables resolves var.NAME.
type variables map[string]cty.Value

func (v variables) Value(ref Ref) cty.Value           { return v[ref.Name] }
func (v variables) Module(string, []string) cty.Value { return cty.DynamicVal }

func parse(t testing.TB, text string) hclsyntax.Expression {
	t.Helper()
	e, diags := hclsyntax.ParseExpression([]byte(text), "test.tf", hcl.InitialPos)
	if diags.HasErrors() {
		t.Fatalf("%s: %s", text, diags)
	}
	return e
}

var functions = NewScope(funcs.Table(funcs.Options{BaseDir: ".", Pure: true}))

func sampleValues() variables {
	elements := map[string]func(i int) cty.Value{
		"strings": func(i int) cty.Value { return cty.StringVal(fmt.Sprint("k", i)) },
		"mixed": func(i int) cty.Value {
			return []cty.Value{cty.StringVal("k1"), cty.NumberIntVal(2), cty.True, cty.NullVal(cty.DynamicPseudoType)}[i%4]
		},
		"objects": func(i int) cty.Value {
			return cty.ObjectVal(map[string]cty.Value{"id": cty.StringVal(fmt.Sprint("k", i)), "n": cty.NumberIntVal(int64(i))})
		},
		"partly": func(i int) cty.Value {
			return []cty.Value{cty.StringVal("k1"), cty.UnknownVal(cty.String), cty.StringVal("s").Mark(schema.Sensitive)}[i%3]
		},
	}
	v := variables{
		"unknown": cty.DynamicVal, "maybe": cty.UnknownVal(cty.Bool), "secret": cty.StringVal("k2").Mark(schema.Sensitive),
		"nothing": cty.NullVal(cty.List(cty.String)), "later": cty.UnknownVal(cty.Map(cty.String)),
	}
	for name, element := range elements {
		var list []cty.Value
		byKey := map[string]cty.Value{}
		for i := range 20 {
			list = append(list, element(i))
			byKey[fmt.Sprint("k", i)] = element(i)
		}
		v[name+"_tuple"], v[name+"_object"] = cty.TupleVal(list), cty.ObjectVal(byKey)
		v[name+"_marked"] = cty.ObjectVal(byKey).Mark(schema.Sensitive)
		if name != "mixed" {
			v[name+"_list"], v[name+"_map"], v[name+"_set"] = cty.ListVal(list), cty.MapVal(byKey), cty.SetVal(list)
		}
	}
	return v
}

func randomExpression(r *rand.Rand, names, bound []string, depth int) string {
	pick := func(from ...string) string { return from[r.IntN(len(from))] }
	if depth == 0 {
		if r.IntN(2) == 0 {
			return "var." + pick(names...)
		}
		return pick(append([]string{"each.key", "each.value", `"k3"`, `"none"`, "1", "23", "true", "false", "null", "[]", "{}"}, bound...)...)
	}
	form := pick(
		"lookup(@, each.key)", "lookup(@, @, @)", "lookup(@, each.key, @)", "element(@, each.value)", "element(@, @)", "length(@)",
		"contains(@, each.key)", "contains(@, @)", "try(@, @)", "try(@[each.key].id, @)", "can(@[@])", "keys(@)", "toset(@)", "merge(@, @)",
		"(true ? @ : @)", "(false ? @ : @)", "(var.maybe ? @ : @)", "(true ? @ : {})", "(false ? @ : [])", "(each.value == 1 ? @ : @)",
		"@[*].id", "@[each.key]", "[@, @]", "{ a = @, (each.key) = @ }", `"x${@}"`, "(@ == @)", "(@)",
		"(@ != null)", "(@ == null)", "values(@)", "slice(@, each.value, 2)", "slice(@, 1, @)", "concat(@, @)", "concat([@], [@]...)", "merge([@, @]...)", "merge(@...)", "flatten([@, [@]])",
		"(@ != @)", "(each.value + @)", "(@ && @)", `"${each.value}-${@}"`,
		"[for k, v in @ : #]", "{ for k, v in @ : k => # if k != each.key }", "[for each in @ : [each, #]]", "[for k, v in @ : @[*][k]]",
		"[for a in [1, 2] : [for k, v in @ : #]]", "{ for k, v in @ : k => [for b in [v] : #] }",
	)
	var b strings.Builder
	for _, c := range form {
		switch {
		case c == '@':
			b.WriteString("(" + randomExpression(r, names, bound, r.IntN(depth)) + ")")
		case c == '#' && strings.Contains(form, "k, v"):
			b.WriteString(randomExpression(r, names, []string{"k", "v", "k", "v"}, r.IntN(depth)))
		case c == '#':
			b.WriteString(randomExpression(r, names, bound, 0))
		default:
			b.WriteRune(c)
		}
	}
	return b.String()
}

// plainly evaluates with HCL alone, which has panics of its own on odd marks.
func plainly(source hcl.Expression, s Scope) (v cty.Value, diags hcl.Diagnostics, ok bool) {
	defer func() { _ = recover() }()
	v, diags = source.Value(s.ctx)
	return v, diags, true
}

// eitherMayBeUndecided allows for cty, which compares maps in a random order, and
// so says false or unknown for those that both differ and hold an unknown.
func eitherMayBeUndecided(text string, got, want cty.Value) bool {
	compares := strings.Contains(text, ") == (") || strings.Contains(text, ") != (")
	return compares && strings.Contains(text, "var.partly_") && (!got.IsWhollyKnown() || !want.IsWhollyKnown())
}

func TestCompiledExpressionsMatchPlainOnes(t *testing.T) {
	r, values := rand.New(rand.NewPCG(1, 2)), sampleValues()
	names, valid := sortedKeys(values), 0
	for range 5000 {
		text := randomExpression(r, names, nil, 1+r.IntN(3))
		source, c := parse(t, text), Compiler{Each: true}
		compiled := c.Expr(source)
		cell := functions.Bind(c.Refs, values)
		for i := range 3 {
			scope := cell.For(Instance{addr.StringKey(fmt.Sprint("k", i)), cty.NumberIntVal(int64(i))})
			want, wantDiags, ok := plainly(source, scope)
			if !ok {
				continue
			}
			got, gotDiags := compiled.Value(scope)
			switch {
			case gotDiags.HasErrors() != wantDiags.HasErrors():
				t.Fatalf("%s\ncompiled: %v\nplain: %v", text, gotDiags, wantDiags)
			case wantDiags.HasErrors():
			case !got.RawEquals(want) && !eitherMayBeUndecided(text, got, want):
				t.Fatalf("%s\ncompiled: %#v\nplain: %#v", text, got, want)
			default:
				valid++
			}
		}
	}
	if valid < 1500 {
		t.Errorf("only %d evaluations were free of errors; the generator tests too little", valid)
	}
}

func TestSharedSubexpressionsRunOncePerCell(t *testing.T) {
	calls := 0
	counting := functions.WithFunctions(map[string]function.Function{"counted": function.New(&function.Spec{
		Type: function.StaticReturnType(cty.String),
		Impl: func([]cty.Value, cty.Type) (cty.Value, error) { calls++; return cty.StringVal("x"), nil },
	})})
	for text, want := range map[string]int{
		`counted()`:                               1,
		`"${counted()}-${count.index}"`:           1,
		`[for i in [1, 2, 3] : [i, counted()]]`:   1,
		`try(count.index, counted())`:             0,
		`try([counted(), count.index], "unused")`: 1,
	} {
		calls = 0
		c := Compiler{Count: true}
		e, cell := c.Expr(parse(t, text)), counting.Bind(nil, nil)
		for i := range 5 {
			if _, diags := e.Value(cell.For(Instance{Key: addr.IntKey(i)})); diags != nil {
				t.Fatal(diags)
			}
		}
		if calls != want {
			t.Errorf("%s made %d calls for 5 instances, want %d", text, calls, want)
		}
	}
}

func TestImpureCallsAreNotShared(t *testing.T) {
	c := Compiler{Count: true}
	e, cell := c.Expr(parse(t, `upper(uuid())`)), NewScope(funcs.Table(funcs.Options{})).Bind(nil, nil)
	a, _ := e.Value(cell.For(Instance{Key: addr.IntKey(0)}))
	b, _ := e.Value(cell.For(Instance{Key: addr.IntKey(1)}))
	if a.RawEquals(b) || !e.Varies {
		t.Errorf("two instances got %#v and %#v", a, b)
	}
}

func TestErrorsKeepTheReferencesWhoseValuesAreShown(t *testing.T) {
	values := variables{"n": cty.Zero, "list": cty.TupleVal([]cty.Value{cty.True}), "none": cty.EmptyTupleVal}
	for _, text := range []string{`var.n / var.n`, `upper([for v in var.list : v])`, `element(var.none, var.n)`, `"a${var.list}"`, `var.list + 1`} {
		source, c := parse(t, text), Compiler{}
		compiled := c.Expr(source)
		scope := functions.Bind(c.Refs, values)
		_, want, _ := plainly(source, scope)
		_, got := compiled.Value(scope)
		if len(got) != 1 || len(want) != 1 {
			t.Fatalf("%s\ncompiled: %v\nplain: %v", text, got, want)
		}
		if got, want := got[0].Expression.Variables(), want[0].Expression.Variables(); len(want) == 0 || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: the error has %d references, want %d", text, len(got), len(want))
		}
	}
}
