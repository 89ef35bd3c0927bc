package plugin

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"
	goplugin "github.com/hashicorp/go-plugin"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/provider"
)

// ask has the fake tell a fact about its process, or a variable.
func ask(p provider.Provider, fact string) string {
	got, diags := p.ReadData(context.Background(), provider.DataRequest{Type: "fake_data", Config: thing(fact)})
	if diags.HasErrors() {
		return diags.Error()
	}
	return nameOf(got.Value)
}

// holdPlugin starts a plugin, prints its process ID, and waits to be killed.
func holdPlugin() error {
	h, err := NewHost(Options{Find: self, Env: []string{"FAKE=6"}})
	if err != nil {
		return err
	}
	p, err := h.Start(context.Background(), fakeSource)
	if err != nil {
		return err
	}
	fmt.Println(ask(p, "pid"))
	time.Sleep(time.Minute)
	return nil
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Errorf("gave up waiting until %s", what)
			return
		}
	}
}

func TestAPrestartedPluginServesTheFirstStart(t *testing.T) {
	h := newHost(t, Options{Env: []string{"FAKE=6"}})
	h.Prestart(t.Context(), fakeSource)
	h.prestarts.Wait()
	equal(t, len(h.running), 1)
	equal(t, ask(start(t, h, fakeSource), "schemas"), "1")
	equal(t, len(h.running), 1)

	unwanted := newHost(t, Options{Env: []string{"FAKE=6"}})
	unwanted.Prestart(t.Context(), fakeSource)
	unwanted.Close()
	equal(t, len(unwanted.running), 0)
}

func TestInstancesShareOneSchema(t *testing.T) {
	for old, schemaCalls := range map[string]string{"": "0", "1": "1"} {
		h := newHost(t, Options{Env: []string{"FAKE=6", "FAKE_OLD=" + old}})
		first, second := start(t, h, fakeSource), start(t, h, fakeSource)
		equal(t, first.Schemas(), second.Schemas())
		equal(t, len(h.running), 1)
		equal(t, ask(second, "schemas"), schemaCalls)
		equal(t, ask(first, "pid") != ask(second, "pid"), true)

		child := first.conn.child
		equal(t, first.Close(), nil)
		equal(t, child.cmd.ProcessState.Success(), true)
		mentions(t, ask(first, "pid"), "shut down")
		h.Close()
		equal(t, second.conn.child.cmd.ProcessState.Success(), true)
		mentions(t, ask(second, "pid"), "shut down")
	}
}

func TestChildGetsOnlyTheGivenEnvironment(t *testing.T) {
	t.Setenv("AMBIENT_SECRET", "x")
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	p := start(t, newHost(t, Options{Env: []string{"FAKE=6", "GOGC=50"}, Dir: dir}), fakeSource)
	for fact, want := range map[string]string{"AMBIENT_SECRET": "", "dir": dir, "GOGC": "50", "TF_LOG_SDK": "off", "TF_LOG_PROVIDER_FAKE": "off"} {
		equal(t, ask(p, fact), want)
	}
}

func TestLogsFollowTheLevel(t *testing.T) {
	var log strings.Builder
	h := newHost(t, Options{Env: []string{"FAKE=6", "TF_LOG=trace", "TF_LOG_PROVIDER=warn"}, Log: &log})
	succeeded(t, start(t, h, fakeSource).Configure(t.Context(), thing("c")))
	h.Close()
	mentions(t, log.String(), "[WARN]", "loud words")
	equal(t, strings.Contains(log.String(), "quiet words"), false)
}

func TestInterruptedCallKeepsItsObject(t *testing.T) {
	for _, protocol := range []string{"5", "6"} {
		p := startFake(t, "FAKE="+protocol)
		begun := filepath.Join(t.TempDir(), "begun")
		ctx, interrupt := context.WithCancel(t.Context())
		go func() {
			defer interrupt()
			eventually(t, "the call has begun", func() bool { _, err := os.Stat(begun); return err == nil })
		}()
		request := provider.ApplyRequest{Type: "fake_thing", Planned: object("wait"), Config: thing(begun)}
		got, diags := p.Apply(ctx, request)
		equal(t, nameOf(got.Value)+"|"+told(diags), "half-made|Stopped")
		equal(t, got.Unanswered, false)
		got, diags = p.Apply(ctx, request)
		equal(t, nameOf(got.Value)+"|"+told(diags), "null|Interrupted")
		equal(t, got.Unanswered, false)
	}
}

func TestCrashIsReportedOnce(t *testing.T) {
	p := startFake(t, "FAKE=6", "TF_LOG_PROVIDER_FAKE=trace")
	details := make([]string, 4)
	var calls sync.WaitGroup
	for i := range details {
		calls.Go(func() {
			_, diags := p.Apply(t.Context(), provider.ApplyRequest{Type: "fake_thing", Planned: object("panic")})
			equal(t, told(diags), "Provider plugin crashed")
			details[i] = diags[0].Detail
		})
	}
	calls.Wait()
	all := strings.Join(details, "\n")
	mentions(t, all, "test/fake ended (exit status 2) without answering ApplyResourceChange", "panic: the provider fell over", "goroutine")
	equal(t, strings.Count(all, "Its output:"), 1)
	equal(t, strings.Contains(all, "hunter2"), false)
}

func TestOnlyACallThatMayHaveArrivedIsUnanswered(t *testing.T) {
	p := startFake(t, "FAKE=6")
	got, diags := p.Apply(t.Context(), provider.ApplyRequest{Type: "fake_thing", Planned: object("unreadable")})
	equal(t, told(diags), "Provider returned an invalid answer")
	equal(t, got.Unanswered, true)
	for _, mayHaveArrived := range []bool{true, false} {
		got, diags := p.Apply(t.Context(), provider.ApplyRequest{Type: "fake_thing", Planned: object("panic")})
		equal(t, told(diags), "Provider plugin crashed")
		equal(t, got.Unanswered, mayHaveArrived)
	}
}

func TestAnAnswerOverTheLimit(t *testing.T) {
	p := startFake(t, "FAKE=6")
	got, diags := p.Apply(t.Context(), provider.ApplyRequest{Type: "fake_thing", Planned: object("huge")})
	mentions(t, diags, "too large", "256 MiB")
	equal(t, got.Unanswered, true)
	equal(t, ask(p, "schemas"), "1")
}

func TestProgramThatIsNoPlugin(t *testing.T) {
	_, err := newHost(t, Options{Env: []string{"FAKE=broken"}}).Start(t.Context(), fakeSource)
	mentions(t, err, "test/fake", "did not start", "the licence has expired")

	path := filepath.Join(t.TempDir(), "plugin")
	h := newHost(t, Options{Find: func(addr.Provider) (string, error) { return path, nil }})
	_, err = h.Start(t.Context(), fakeSource)
	mentions(t, err, "is missing", "tenon init")

	equal(t, os.WriteFile(path, []byte("text"), 0o600), nil)
	_, err = h.Start(t.Context(), fakeSource)
	mentions(t, err, "did not start", path)
}

func TestReattachedPluginIsLeftRunning(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	configs, closed := make(chan *goplugin.ReattachConfig), make(chan struct{})
	go tf6server.Serve("registry.terraform.io/test/fake", func() tfprotov6.ProviderServer { return &fake{} }, //nolint:errcheck // it is nil in debug mode
		tf6server.WithDebug(ctx, configs, closed), tf6server.WithGoPluginLogger(hclog.NewNullLogger()))
	t.Setenv("TF_LOG_SDK", "off")
	config := <-configs
	address, _ := json.Marshal(config.Addr.String())
	env := []string{fmt.Sprintf(`TF_REATTACH_PROVIDERS={"registry.terraform.io/test/fake":{"Protocol":"grpc","ProtocolVersion":6,"Pid":1,"Test":true,"Addr":{"Network":%q,"String":%s}}}`,
		config.Addr.Network(), address)}
	for range 2 {
		h := newHost(t, Options{Env: env})
		equal(t, h.Reattached(fakeSource) && !h.Reattached(addr.Terraform), true)
		equal(t, h.Reattached(addr.Provider{Host: "example.com", Namespace: "test", Type: "fake"}), false)
		equal(t, ask(start(t, h, fakeSource), "pid"), fmt.Sprint(os.Getpid()))
		h.Close()
	}
	stop()
	<-closed
	_, err := newHost(t, Options{Env: env}).Start(t.Context(), fakeSource)
	mentions(t, err, "does not answer", "unset the variable")
}

func TestMalformedReattachSetting(t *testing.T) {
	for setting, want := range map[string]string{
		`{`:                                      "is not the JSON",
		`{"a":{"Protocol":"netrpc"}}`:            `protocol "netrpc"`,
		`{"a":{"Addr":{"Network":"udp"}}}`:       `network "udp"`,
		`{"a/b/c/d":{"Addr":{"Network":"tcp"}}}`: "not a provider address",
	} {
		_, err := NewHost(Options{Env: []string{"TF_REATTACH_PROVIDERS=" + setting}})
		mentions(t, err, "TF_REATTACH_PROVIDERS", want)
	}
}

func TestAHostTakesNothingFromTheProcessEnvironment(t *testing.T) {
	t.Setenv("TF_REATTACH_PROVIDERS", "not JSON")
	h := newHost(t, Options{})
	if len(h.options.Env) > 0 {
		t.Errorf("its plugins would get %d variables", len(h.options.Env))
	}
}
