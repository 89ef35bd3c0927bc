// Package google_test runs the tenon program, OpenTofu and the real google
// plugin against the sandbox.
package google_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tenon-iac/tenon/internal/cloud/gcp"
	"github.com/tenon-iac/tenon/internal/sandbox"
	"github.com/tenon-iac/tenon/internal/sandbox/sandboxtest"
	"github.com/tenon-iac/tenon/internal/sandbox/sim"
	"github.com/tenon-iac/tenon/internal/testkit"
)

// TestMain runs more tests at once than there are cores, unless -parallel says
// otherwise: the real plugin spends most of its time asleep.
func TestMain(m *testing.M) {
	if err := flag.Set("test.parallel", "8"); err != nil {
		panic(err)
	}
	m.Run()
}

const providerBlock = `
provider "google" {
  project = "demo-project"
  region  = "us-central1"
  zone    = "us-central1-a"
}
`

// project is a working directory whose sandbox the test can look into.
type project struct {
	t       *testing.T
	dir     string
	env     []string
	sandbox *sandbox.Sandbox
	api     *gcp.Client
	// observe sees each request after it takes effect and before it is answered.
	observe atomic.Pointer[func(sim.Request)]
}

// newProject copies a directory below the source root, unless from is "".
func newProject(t *testing.T, from string, mirrors ...string) *project {
	t.Helper()
	p := &project{t: t, dir: t.TempDir(), env: testkit.Env(t, mirrors...)}
	if from != "" {
		p.must(os.CopyFS(p.dir, os.DirFS(filepath.Join(testkit.Root(t), from))))
		p.must(os.RemoveAll(filepath.Join(p.dir, ".tenon"))) // someone may have tried the example
	}
	p.sandbox = sandboxtest.Start(t, sandbox.Options{Dir: sandbox.Dir(p.dir), Shared: true, Observe: func(r sim.Request) {
		if observe := p.observe.Load(); observe != nil {
			(*observe)(r)
		}
	}})
	api, err := gcp.New(gcp.Config{Transport: p.sandbox.Transport()}.WithEnvironment(p.sandbox.Getenv))
	p.must(err)
	p.api = api
	return p
}

func (p *project) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

func (p *project) write(name, content string) {
	p.t.Helper()
	p.must(os.WriteFile(filepath.Join(p.dir, name), []byte(content), 0o600))
}

func (p *project) read(name string) string {
	p.t.Helper()
	content, err := os.ReadFile(filepath.Join(p.dir, name))
	p.must(err)
	return string(content)
}

// configure replaces the configuration.
func (p *project) configure(blocks ...string) {
	p.t.Helper()
	p.write("main.tf", providerBlock+strings.Join(blocks, "\n"))
}

// tool is a program and the way in which it reaches the sandbox.
type tool struct {
	*project
	command []string
	env     []string
}

// tenon runs with TENON_SANDBOX=1, on the sandbox's own state.
func (p *project) tenon(env ...string) tool {
	return tool{p, []string{testkit.Tenon(p.t)}, slices.Concat(p.env, env, []string{"TENON_SANDBOX=1"})}
}

// builtin is tenon as it runs against a real cloud, on the ordinary state.
func (p *project) builtin() tool {
	tenon := testkit.Tenon(p.t)
	return tool{p, []string{tenon, "sandbox", "exec", "--", tenon}, append(slices.Clip(p.env), "TENON_PROVIDERS=builtin")}
}

// tofu is OpenTofu with the real plugin, on the ordinary state.
func (p *project) tofu() tool {
	return tool{p, []string{testkit.Tenon(p.t), "sandbox", "exec", "--", testkit.Peer(p.t, "tofu")}, p.env}
}

func (x tool) try(args ...string) (stdout, both string, code int) {
	x.t.Helper()
	cmd := exec.CommandContext(x.t.Context(), x.command[0], slices.Concat(x.command[1:], args[:1], []string{"-no-color"}, args[1:])...)
	var out, errOut bytes.Buffer
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = x.dir, x.env, &out, &errOut
	if err := cmd.Run(); !errors.As(err, new(*exec.ExitError)) {
		x.must(err)
	}
	return out.String(), out.String() + errOut.String(), cmd.ProcessState.ExitCode()
}

func (x tool) run(args ...string) string {
	x.t.Helper()
	_, out, code := x.try(args...)
	if code != 0 {
		x.t.Fatalf("%s %v: exit code %d\n%s", filepath.Base(x.command[len(x.command)-1]), args, code, out)
	}
	return out
}

func (x tool) apply(args ...string) string {
	x.t.Helper()
	return x.run(append([]string{"apply", "-auto-approve"}, args...)...)
}

func (x tool) wantNoChanges(args ...string) {
	x.t.Helper()
	x.run(append([]string{"plan", "-detailed-exitcode"}, args...)...)
}

// wantError expects exit code 1 and each phrase, wherever lines are broken.
func (x tool) wantError(phrases []string, args ...string) {
	x.t.Helper()
	_, out, code := x.try(args...)
	if code != 1 {
		x.t.Fatalf("%v: exit code %d, want 1\n%s", args, code, out)
	}
	wantPhrases(x.t, out, phrases...)
}

func wantPhrases(t *testing.T, out string, phrases ...string) {
	t.Helper()
	flat := strings.Join(strings.Fields(strings.ReplaceAll(out, "│", "")), " ")
	for _, phrase := range phrases {
		if !strings.Contains(flat, phrase) {
			t.Errorf("%q is missing from:\n%s", phrase, out)
		}
	}
}

// plan saves a plan as "saved", and returns its JSON form.
func (x tool) plan(args ...string) *tfjson.Plan {
	x.t.Helper()
	x.run(append([]string{"plan", "-out=saved"}, args...)...)
	out, both, code := x.try("show", "-json", "saved")
	var plan tfjson.Plan
	if err := json.Unmarshal([]byte(out), &plan); err != nil || code != 0 {
		x.t.Fatalf("show -json: %v\n%s", err, both)
	}
	return &plan
}

func (x tool) destroyToNothing(args ...string) {
	x.t.Helper()
	x.run(append([]string{"destroy", "-auto-approve"}, args...)...)
	if left := x.objects(); len(left) > 0 {
		x.t.Errorf("destroy left %v", left)
	}
}

// objects lists what exists in the sandbox's Google Cloud, policies included.
func (p *project) objects() []string {
	var keys []string
	for _, entry := range p.sandbox.World.Store.Entries() {
		key, ours := strings.CutPrefix(entry.Key, "google/")
		if ours && !strings.HasPrefix(key, "operations/") && !strings.HasPrefix(key, "numbers/") && !strings.HasPrefix(key, "index/") {
			keys = append(keys, key)
		}
	}
	return keys
}

type policy struct {
	Etag     string    `json:"etag,omitempty"`
	Version  int       `json:"version"`
	Bindings []binding `json:"bindings"`
}

type binding struct {
	Role      string            `json:"role"`
	Members   []string          `json:"members"`
	Condition map[string]string `json:"condition,omitempty"`
}

// policyOf reads the policy of a topic or subscription in demo-project.
func (p *project) policyOf(name string) (found policy, err error) {
	err = p.api.Do(p.t.Context(), gcp.Request{
		Service: gcp.PubSub, Name: "projects/demo-project/" + name, Verb: "getIamPolicy",
		Query: map[string][]string{"options.requestedPolicyVersion": {"3"}},
	}, &found)
	return found, err
}

// grant adds a binding as another client would, in one attempt.
func (p *project) grant(name string, b binding) error {
	live, err := p.policyOf(name)
	if err != nil {
		return err
	}
	live.Version, live.Bindings = 3, append(live.Bindings, b)
	return p.api.Do(p.t.Context(), gcp.Request{
		Method: http.MethodPost, Service: gcp.PubSub, Name: "projects/demo-project/" + name, Verb: "setIamPolicy",
		Body: map[string]policy{"policy": live},
	}, nil)
}

func (p policy) holders(role string) []string {
	var members []string
	for _, b := range p.Bindings {
		if b.Role == role {
			members = append(members, b.Members...)
		}
	}
	return slices.Sorted(slices.Values(members))
}

func (p *project) wantHolders(name, role string, want ...string) {
	p.t.Helper()
	live, err := p.policyOf(name)
	p.must(err)
	if got := live.holders(role); fmt.Sprint(got) != fmt.Sprint(slices.Sorted(slices.Values(want))) {
		p.t.Errorf("%s on %s is held by %v, want %v", role, name, got, want)
	}
}
