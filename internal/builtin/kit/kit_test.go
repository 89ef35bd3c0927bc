package kit_test

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"pgregory.net/rapid"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/builtin/kit"
	"github.com/tenon-iac/tenon/internal/provider"
)

const base = `{"name":"a","region":"North"`

func wantError(t *testing.T, diags hcl.Diagnostics, words ...string) {
	t.Helper()
	for _, word := range words {
		if !diags.HasErrors() || !strings.Contains(diags.Error(), word) {
			t.Errorf("want an error with %q, got %v", word, diags)
		}
	}
}

func TestCreateSendsWhatIsSetAndWritesDefaults(t *testing.T) {
	s := newShop(t)
	s.apply(base + `,"size":3,"note":"","engine":[{"power":0}],"rule":[{"name":"r"}]}`)
	want := `{"engine":{"power":0},"region":"north","rules":[{"action":"allow","name":"r"}],"spec":{"access":"Open","size":"3"}}`
	if s.stored != want {
		t.Errorf("sent %s, want %s", s.stored, want)
	}
	state := kit.Values{Raw: s.state.Value}
	if !state.Bool("public") || !state.Bool("shiny") || state.Int("size") != 3 || !state.Get("tags").IsNull() || !s.state.Value.IsWhollyKnown() {
		t.Errorf("state is %#v", s.state.Value)
	}
	if !slices.Equal(s.journal, []string{"a"}) || !strings.Contains(string(s.state.Private), `"schema_version":"2"`) {
		t.Errorf("journal %v, private %s", s.journal, s.state.Private)
	}
}

func TestEquivalentConfigurationsPlanNothing(t *testing.T) {
	s := newShop(t)
	s.apply(base + `,"note":"Hi","rule":[{"name":"x"},{"name":"y"}],"port":[{"number":1}]}`)
	s.save(s.load().Set("limits.most", 5).Set("spec.size", "2").Set("ports.0.uid", "u1"))
	config := `{"name":"a","region":"NORTH","note":"hI","tags":{},"public":true,"shiny":true,"locked":false,"exotic":"",
		"rule":[{"name":"y","action":"allow"},{"name":"x"}],"port":[{"number":1}],"timeouts":{"create":"1h"}}`
	if !s.settled(config) {
		t.Error("the plan is not empty")
	}
	s.save(s.load().Set("spec.access", "closed"))
	if s.settled(config) {
		t.Error("drift went unseen")
	}
}

func TestUpdateKeepsUnknownProperties(t *testing.T) {
	s := newShop(t)
	s.apply(base + `,"note":"n","password":"p","tags":{"a":"b"},"engine":[{"power":1}],"rule":[{"name":"x"},{"name":"y"}]}`)
	live := s.load().Set("spec.future", 1).Set("engine.future", 2).Set("rules.0.future", 3).Set("rules.1.future", 4)
	live.Delete("spec.password")
	s.save(live)
	s.refresh()
	s.apply(base + `,"password":"p","engine":[{"power":2}],"rule":[{"name":"y","action":"deny"}]}`)
	want := `{"engine":{"future":2,"power":2},"region":"north","rules":[{"action":"deny","future":4,"name":"y"}],` +
		`"spec":{"access":"Open","future":1,"password":"p"},"tags":{}}`
	if s.stored != want {
		t.Errorf("sent %s, want %s", s.stored, want)
	}
	if want := []string{"engine", "rules", "spec.note", "tags"}; !slices.Equal(s.mask, want) {
		t.Errorf("mask is %v, want %v", s.mask, want)
	}
}

func TestReplacement(t *testing.T) {
	s := newShop(t)
	s.apply(base + `,"engine":[{"fuel":"coal"}]}`)
	for config, want := range map[string][]cty.Path{
		base + `,"engine":[{"fuel":"coal","power":2}]}`:            nil,
		base + `,"engine":[{"fuel":"wood"}]}`:                      {cty.GetAttrPath("engine").IndexInt(0).GetAttr("fuel")},
		base + `}`:                                                 {cty.GetAttrPath("engine")},
		`{"name":"b","region":"north","engine":[{"fuel":"coal"}]}`: {cty.GetAttrPath("name")},
	} {
		planned, diags := s.plan(config)
		s.must(diags)
		if !slices.EqualFunc(planned.RequiresReplace, want, cty.Path.Equals) || planned.Value.GetAttr("etag").IsKnown() {
			t.Errorf("%s: replaced by %#v, with etag %#v", config, planned.RequiresReplace, planned.Value.GetAttr("etag"))
		}
	}
}

func TestWhatStateOnlyLacksDoesNotReplace(t *testing.T) {
	s := newShop(t)
	def := definition(s.api)
	def.Resources["widget"] = func() *kit.Type[*api] {
		w := widget()
		w.Fields = []kit.Field{
			kit.Local("name"), kit.Local("region"),
			kit.Attr("note", "note").Default("usual").ForceNew(),
			kit.Attr("password", "password").Secret().ForceNew(),
		}
		return w
	}
	s.provider = kit.New(def, kit.Options{})
	s.must(s.provider.Configure(t.Context(), cty.NilVal))
	for state, want := range map[string]int{base + `}`: 0, base + `,"note":"other","password":"old"}`: 2} {
		s.state.Value = s.value(state)
		if planned, diags := s.plan(base + `,"password":"new"}`); diags.HasErrors() || len(planned.RequiresReplace) != want {
			t.Errorf("from %s: replaced by %#v, %v", state, planned.RequiresReplace, diags)
		}
	}
}

func TestCarriedArguments(t *testing.T) {
	s := newShop(t)
	s.must(s.validate(base + `,"exotic":"x"}`))
	wantError(t, s.tryApply(base+`,"exotic":"x"}`), "exotic of widget", "-providers=plugin")
	wantError(t, s.tryApply(base+`,"shiny":false}`), "shiny of widget")

	s.apply(base + `}`)
	s.state.Value = s.value(`{"id":"a","name":"a","region":"north","exotic":"from the plugin","shiny":false}`)
	s.refresh()
	s.apply(base + `,"note":"edited","exotic":"from the plugin","shiny":false}`)
	if state := (kit.Values{Raw: s.state.Value}); state.String("exotic") != "from the plugin" || state.Bool("shiny") {
		t.Errorf("carried values were lost: %#v", s.state.Value)
	}
	wantError(t, s.tryApply(base+`,"shiny":true}`), "shiny of widget")
	if _, diags := s.plan(base + `,"exotic":"from the plugin","shiny":false}`); len(diags) != 1 || diags.HasErrors() {
		t.Errorf("want one warning for a value that is already applied, got %v", diags)
	}
}

func TestFailedCreateReturnsTheObject(t *testing.T) {
	s := newShop(t)
	s.fail = func(context.Context) error { return errors.New("boom") }
	wantError(t, s.tryApply(base+`}`), "boom")
	if s.state.Value.IsNull() || !s.state.Value.IsWhollyKnown() || s.state.Value.GetAttr("id").AsString() != "a" {
		t.Errorf("state is %#v", s.state.Value)
	}
}

func TestTimeouts(t *testing.T) {
	s := newShop(t)
	wantError(t, s.validate(base+`,"timeouts":{"create":"soon"}}`), "timeouts.create must be a duration")
	s.fail = func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }
	wantError(t, s.tryApply(base+`,"timeouts":{"create":"1ms"}}`), "gave up after 1ms", "timeouts.create")
}

func TestProtectStopsDeleteAndReplacementAtPlan(t *testing.T) {
	s := newShop(t)
	s.apply(base + `,"locked":true}`)
	for _, config := range []string{"null", `{"name":"b","region":"north"}`} {
		_, diags := s.plan(config)
		wantError(t, diags, "it is locked")
	}
	s.apply(base + `}`)
	s.apply("null")
	if s.stored != "" || !s.state.Value.IsNull() {
		t.Error("the widget is still there")
	}
}

func TestValidateAndExplain(t *testing.T) {
	s := newShop(t)
	wantError(t, s.validate(`{"name":"A","region":"x"}`), "name must be lower-case letters")
	wantError(t, s.validate(`{"name":"","region":"x"}`), "name must be lower-case letters")
	wantError(t, s.validate(base+`,"size":1.5}`), "size must be a whole number from 1 to 9")
	wantError(t, s.validate(base+`,"engine":[{},{}]}`), "only one engine")
	if got := s.provider.ExplainName(addr.Managed, "widget", []string{"engine", "petrol"}); got != "Use fuel." {
		t.Errorf("explained as %q", got)
	}
	if s.provider.Schemas().Type(addr.Managed, "gadget") != nil || !strings.Contains(s.provider.ExplainType(addr.Managed, "gadget"), "-providers=plugin") {
		t.Error("an unknown type is not explained")
	}
}

func TestUpgrade(t *testing.T) {
	s := newShop(t)
	for version, want := range map[uint64]string{1: "much older plugin", 3: "newer plugin"} {
		_, diags := s.provider.Upgrade(t.Context(), provider.Stored{Type: "widget", Version: version, JSON: []byte(`{}`)})
		wantError(t, diags, want)
	}
	if got := (kit.Values{Raw: s.value(`{"size":9007199254740993,"dropped":1}`)}).Int("size"); got != 9007199254740993 {
		t.Errorf("the number became %d", got)
	}
}

func TestSettings(t *testing.T) {
	env := map[string]string{"ZONE": "west", "TOKEN": "from env", "VERBOSE": "1"}
	for sandbox, token := range map[bool]string{false: "from block", true: "from env"} {
		a := &api{}
		p := kit.New(definition(a), kit.Options{Getenv: func(name string) string { return env[name] }, Sandbox: sandbox})
		if diags := p.Configure(t.Context(), settings(t, p, `{"token":"from block"}`)); diags.HasErrors() {
			t.Fatal(diags)
		}
		if a.settings.String("region") != "west" || a.settings.String("token") != token || !a.settings.Bool("verbose") {
			t.Errorf("sandbox %t: settings are %#v", sandbox, a.settings.Raw)
		}
		wantError(t, p.Configure(t.Context(), settings(t, p, `{"exotic":"x"}`)), "setting exotic", "-providers=plugin")
	}
}

func TestVerifyFindsAMisspeltField(t *testing.T) {
	def := definition(&api{})
	def.Resources["widget"] = func() *kit.Type[*api] {
		w := widget()
		w.Fields = append(w.Fields, kit.Attr("colour", "colour"))
		return w
	}
	if err := def.Verify(); err == nil || !strings.Contains(err.Error(), "colour") {
		t.Errorf("got %v", err)
	}
}

func drawConfig(t *rapid.T) string {
	config := kit.Doc{"name": "a", "region": "north"}
	maybe := func(path string, values ...any) {
		if v := rapid.SampledFrom(append(values, nil)).Draw(t, path); v != nil {
			config.Set(path, v)
		}
	}
	maybe("note", "", "a", "A", "b")
	maybe("size", 1, 2)
	maybe("public", true, false)
	maybe("tags", kit.Doc{}, kit.Doc{"a": ""}, kit.Doc{"a": "1", "b.c": "2"})
	maybe("engine.0.power", 0, 1)
	maybe("limits.0.most", 0, 7)
	maybe("port", []kit.Doc{{"number": 1}}, []kit.Doc{{"number": 2}, {"number": 1}})
	maybe("rule", []kit.Doc{{"name": "x"}}, []kit.Doc{{"name": "y", "action": "deny"}, {"name": "x", "action": "deny"}})
	text, _ := json.Marshal(config)
	return string(text)
}

func TestAnySequenceOfEditsConverges(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		s, config := newShop(t), ""
		for range 4 {
			config = drawConfig(t)
			if s.apply(config); !s.settled(config) {
				t.Fatalf("%s leaves a change; the API has %s", config, s.stored)
			}
		}
		imported, diags := s.provider.Import(t.Context(), provider.ImportRequest{Type: "widget", ID: "a"})
		s.must(diags)
		if s.state = imported.Object; !s.settled(config) {
			t.Fatalf("%s leaves a change after import", config)
		}
	})
}

func TestRemovingACarriedArgumentIsRefused(t *testing.T) {
	s := newShop(t)
	for state, want := range map[string]string{
		`"exotic":"from the plugin","shiny":false`: "has exotic, shiny, which",
		`"guard":[{"enabled":true}]`:               "has guard, which",
		`"guard":[{"enabled":false}]`:              "",
		`"exotic":"","shiny":true`:                 "",
	} {
		s.state.Value = s.value(base + "," + state + "}")
		_, diags := s.plan(base + `}`)
		if diags.HasErrors() == (want == "") || !strings.Contains(diags.Error(), want) {
			t.Errorf("from %s: got %v, want %q", state, diags, want)
		}
		if _, diags := s.plan(`{"name":"another","region":"north"}`); len(diags) > 0 {
			t.Errorf("from %s: a replacement gave %v", state, diags)
		}
	}
}
