package render

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"pgregory.net/rapid"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/change"
	"github.com/tenon-iac/tenon/internal/diag"
	"github.com/tenon-iac/tenon/internal/plan"
)

// unfold lists the instances that branches stand for, with what happens to each.
func unfold(branches []*branch, prefix string, into map[string]int) {
	for _, b := range branches {
		for _, key := range b.keys {
			if b.below == nil {
				into[fmt.Sprint(prefix, b.name, key, " ", b.action, " ", b.note)]++
			}
			unfold(b.below, prefix+b.name+key.String()+".", into)
		}
	}
}

func TestFoldingLosesAndInventsNothing(t *testing.T) {
	keys := rapid.SampledFrom([]addr.Key{addr.NoKey, addr.IntKey(0), addr.IntKey(1), addr.StringKey("a"), addr.StringKey("a] (b")})
	rapid.Check(t, func(t *rapid.T) {
		var leaves []leaf
		want := map[string]int{}
		for range rapid.IntRange(1, 30).Draw(t, "leaves") {
			var module addr.ModuleInstance
			for range rapid.IntRange(0, 2).Draw(t, "depth") {
				module = module.Child(rapid.SampledFrom([]string{"m", "mm"}).Draw(t, "call"), keys.Draw(t, "key"))
			}
			l := leaf{
				at:     addr.Resource{Module: module, Local: addr.Local{Type: "t", Name: "n"}}.Instance(keys.Draw(t, "key")),
				action: rapid.SampledFrom([]change.Action{change.Create, change.Delete}).Draw(t, "action"),
				note:   rapid.SampledFrom([]string{"", "why"}).Draw(t, "note"),
			}
			leaves = append(leaves, l)
			want[fmt.Sprint(l.at, " ", l.action, " ", l.note)]++
		}
		got := map[string]int{}
		unfold(treeOf(leaves), "", got)
		if fmt.Sprint(got) != fmt.Sprint(want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestShortenFits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, columns := rapid.StringOf(rapid.RuneFrom([]rune("aé名"))).Draw(t, "text"), rapid.IntRange(1, 30).Draw(t, "columns")
		got := Shorten(text, columns)
		if Cells(got) > columns || !utf8.ValidString(got) || Cells(text) <= columns && got != text {
			t.Fatalf("got %q", got)
		}
	})
}

func TestEqualErrorsAreFoldedOnATerminal(t *testing.T) {
	var diags hcl.Diagnostics
	fail := func(line int, name, detail string) {
		at := hcl.Range{Filename: "main.tf", Start: hcl.Pos{Line: line, Byte: line}}
		diags = append(diags, diag.WithAddress(diag.Errorf(at, "Cannot create", "%s", detail), addr.Local{Type: "t", Name: name})...)
	}
	fail(1, "a", "The name one is taken by someone else.")
	fail(1, "b", "The name two is taken by someone else.")
	fail(1, "c", "Your quota for this region has run out.")
	fail(5, "d", "The name one is taken by someone else.")
	fail(9, "e", "The name six is taken by someone else.")
	var terminal, pipe strings.Builder
	Diagnostics(&terminal, Style{Terminal: true}, diags, DiagnosticOptions{})
	Diagnostics(&pipe, Style{}, diags, DiagnosticOptions{})
	const folded = "The same error came 2 more times:\n- t.b, with two\n- t.d, on main.tf line 5\n"
	if got := terminal.String(); strings.Count(got, "Error:") != 3 || !strings.Contains(got, folded) || !strings.Contains(got, "quota") {
		t.Errorf("on a terminal:\n%s", got)
	}
	if strings.Count(pipe.String(), "Error:") != 5 {
		t.Errorf("in a pipe:\n%s", pipe.String())
	}
}

func TestFoldedErrorsKeepTheirValuesAndColumns(t *testing.T) {
	failed := func(address string, column int, size string) Diagnostic {
		return Diagnostic{
			Severity: "error", Summary: "Too large", Address: address,
			Range:   &SourceRange{Filename: "main.tf", Start: SourcePosition{Line: 3, Column: column}},
			Snippet: &Snippet{Values: []SnippetValue{{"var.most", "is 4"}, {"each.value", "is " + size}}},
		}
	}
	folded := foldErrors([]Diagnostic{failed("t.a", 1, "5"), failed("t.b", 1, "9"), failed("t.c", 20, "5")})
	const want = "\n- t.b, where each.value is 9\n- t.c, on main.tf line 3, column 20"
	if len(folded) != 1 || !strings.HasSuffix(folded[0].Detail, want) {
		t.Errorf("got %+v", folded)
	}
}

func changeOf(name string, action change.Action) *plan.Change {
	at := addr.Resource{Local: addr.Local{Mode: addr.Managed, Type: "t", Name: name}}
	return &plan.Change{Addr: at.Instance(addr.NoKey).Current(), Action: action}
}

func wantSummary(t *testing.T, pl *plan.Plan, s Style, want string) {
	t.Helper()
	var got strings.Builder
	if err := Summary(&got, pl, s); err != nil || !strings.Contains(got.String(), want) {
		t.Errorf("want %q, got %v and:\n%s", want, err, &got)
	}
}

func TestADestroyStaysInSightOfALongSummary(t *testing.T) {
	pl := &plan.Plan{Changes: []*plan.Change{changeOf("old", change.Delete)}}
	for i := range 50 {
		pl.Changes = append(pl.Changes, changeOf(fmt.Sprint("n", i), change.Create))
	}
	wantSummary(t, pl, Style{Terminal: true}, "revoked:\n└─   - t.old\n\nPlan:")
	wantSummary(t, pl, Style{}, "+ t.n9\n\nPlan:")
}

func TestASummarySaysWhatIsDoubtfulOrOverwritten(t *testing.T) {
	policy := changeOf("policy", change.Create)
	policy.Overwrites = true
	pl := &plan.Plan{Changes: []*plan.Change{policy}, Deferred: []*plan.Deferral{
		{Previews: []*plan.Change{changeOf("a", change.Delete)}},
		{Previews: []*plan.Change{changeOf("b", change.Delete)}, Certain: true},
	}}
	wantSummary(t, pl, Style{}, "- t.a  perhaps, in a later round\n└─   - t.b  in a later round\n")
	wantSummary(t, pl, Style{}, "+ t.policy  overwrites what is there\n")
}
