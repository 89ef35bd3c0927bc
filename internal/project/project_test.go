package project_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/hashicorp/hcl/v2"

	"github.com/tenon-iac/tenon/internal/ambient"
	"github.com/tenon-iac/tenon/internal/config"
	"github.com/tenon-iac/tenon/internal/plan"
	"github.com/tenon-iac/tenon/internal/project"
	"github.com/tenon-iac/tenon/internal/render"
	"github.com/tenon-iac/tenon/internal/state"
	"github.com/tenon-iac/tenon/internal/testkit"
)

// site is a directory and an environment of its own, and the view of the project there.
type site struct {
	*testing.T
	env ambient.Env
	// meet returns once every site has a run open, or has ended.
	meet func()
}

func (s *site) Report(diags hcl.Diagnostics) {
	if diags.HasErrors() {
		s.Error(diags.Errs())
	}
}

func (s *site) Ask(context.Context, project.Question) (string, error) {
	return "", errors.New("no one is there")
}

func (s *site) Say(render.Ink, string, ...any) {}
func (s *site) WaitingForLock()                { s.Error("another project holds the lock") }
func (s *site) AtAbort(func() error)           {}
func (s *site) Step(string)                    {}
func (s *site) Downloaded(int64, int64)        {}

func (s *site) must(diags hcl.Diagnostics) {
	s.Helper()
	if diags.HasErrors() {
		s.Fatal(diags.Errs())
	}
}

func (s *site) write(files map[string]string) {
	s.Helper()
	for name, text := range files {
		path := s.env.Path(name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o700)); err != nil {
			s.Fatal(err)
		}
	}
}

func (s *site) wantFile(name, part string) {
	s.Helper()
	if text, err := os.ReadFile(s.env.Path(name)); err != nil || !strings.Contains(string(text), part) {
		s.Errorf("%s holds %q (%v), want %q in it", name, text, err, part)
	}
}

func (s *site) wantOutputs(applied *state.State, want map[string]string) {
	s.Helper()
	for name, text := range want {
		if got := render.Value(applied.Outputs[name].Value); got != fmt.Sprintf("%q", text) {
			s.Errorf("the output %s is %s, want %q", name, got, text)
		}
	}
}

// apply initializes the project, saves a plan under a relative name, and applies that.
func (s *site) apply(options project.Options) project.Outcome {
	s.Helper()
	p := project.New(s.env, s, options)
	_, diags := p.Init(s.Context(), s, project.InitOptions{})
	s.must(diags)

	planning, diags := p.Open(s.Context(), project.Request{})
	s.must(diags)
	s.meet()
	planned := planning.Plan(plan.Options{}, nil)
	if planned != nil {
		diags = planning.SavePlan("saved.tfplan", planned, true)
	}
	s.must(append(diags, planning.Close()...))

	saved, err := p.LoadPlan("saved.tfplan")
	if err != nil {
		s.Fatal(err)
	}
	applying, diags := p.Open(s.Context(), project.Request{Saved: saved})
	s.must(diags)
	outcome := applying.ApplySaved()
	s.must(applying.Close())
	if outcome.Ending != project.Completed {
		s.Fatalf("the apply ended as %+v", outcome)
	}
	return outcome
}

const usesItsSurroundings = `
terraform {
  backend "local" {
    path          = "states/default.tfstate"
    workspace_dir = "states"
  }
}
variable "from_environment" {}
variable "from_file" {}
variable "from_option" {}
module "child" { source = "./child" }
data "terraform_remote_state" "other" {
  backend = "local"
  config  = { path = "other.tfstate" }
}
resource "terraform_data" "first" {
  provisioner "local-exec" {
    interpreter = ["own-shell"]
    command     = "echo $MARK >provisioned"
  }
}
resource "terraform_data" "later" { for_each = toset([terraform_data.first.id]) }
output "variables" { value = "${var.from_environment} ${var.from_file} ${var.from_option}" }
output "paths" { value = "${path.root} ${path.module} ${module.child.path}" }
output "cwd" { value = path.cwd }
output "absolute" { value = abspath(".") }
output "home" { value = pathexpand("~") }
output "files" { value = "${module.child.text} ${templatefile("~/note", {})} ${one(fileset(".", "child/*.txt"))}" }
output "remote" { value = data.terraform_remote_state.other.outputs.mark }
output "workspace" { value = terraform.workspace }
`

func ordinary(s *site, mark string) {
	s.env.Vars = append(s.env.Vars, "MARK="+mark, "TF_VAR_from_environment="+mark, "TF_WORKSPACE="+mark,
		"TF_DATA_DIR=data-"+mark, "HOME="+s.env.Path("home"), "PATH="+s.env.Path("bin"))
	s.write(map[string]string{
		"main.tf":          usesItsSurroundings,
		"terraform.tfvars": fmt.Sprintf("from_file = %q", mark),
		"given.tfvars":     fmt.Sprintf("from_option = %q", mark),
		"child/main.tf":    "output \"path\" { value = path.module }\noutput \"text\" { value = file(\"${path.module}/note.txt\") }",
		"child/note.txt":   mark,
		"home/note":        mark,
		"bin/own-shell":    "#!/bin/sh\neval \"$1\"\n",
		"other.tfstate":    fmt.Sprintf(`{"version":4,"serial":1,"lineage":"l","outputs":{"mark":{"value":%q,"type":"string"}}}`, mark),
	})
	outcome := s.apply(project.Options{Vars: []config.VarArg{{File: true, Text: "given.tfvars"}}})
	if outcome.Rounds != 2 || outcome.Done.Add != 2 {
		s.Errorf("added %d in %d rounds, want 2 in 2", outcome.Done.Add, outcome.Rounds)
	}
	s.wantOutputs(outcome.State, map[string]string{
		"variables": mark + " " + mark + " " + mark, "paths": ". . child", "cwd": s.env.Dir, "absolute": s.env.Dir,
		"home": s.env.Path("home"), "files": mark + " " + mark + " child/note.txt", "remote": mark, "workspace": mark,
	})
	s.wantFile("provisioned", mark)
	s.wantFile("states/"+mark+"/terraform.tfstate", `"later"`)
	s.wantFile("data-"+mark+"/terraform.tfstate", `"local"`)
}

func sandboxed(s *site, mark string) {
	s.env.Vars = append(s.env.Vars, "GOOGLE_PROJECT=project-"+mark)
	s.write(map[string]string{"main.tf": `
resource "google_pubsub_topic" "t" { name = "topic" }
output "id" { value = google_pubsub_topic.t.id }
`})
	cloud, dir := project.Cloud{Sandbox: true}, ".tenon/sandbox"
	if mark == "second" {
		s.env.Vars = append(s.env.Vars, "TENON_SANDBOX_DIR=elsewhere")
		dir = "elsewhere/" + dir
	}
	id := "projects/project-" + mark + "/topics/topic"
	s.wantOutputs(s.apply(project.Options{Cloud: cloud}).State, map[string]string{"id": id})
	if mark == "first" {
		s.wantFile(dir+"/terraform.tfstate", id)
	}
	s.wantFile(dir+"/store.jsonl", id)

	s.env.Vars = append(s.env.Vars, "TENON_SANDBOX_FAULTS=nonsense")
	if _, diags := project.New(s.env, s, project.Options{Cloud: cloud}).StartSandbox(s.Context()); !diags.HasErrors() {
		s.Error("the sandbox did not take its faults from the project's environment")
	}
}

func withRealPlugin(s *site, mark string) {
	s.env.Vars = append(s.env.Vars, "TF_CLI_CONFIG_FILE=mirror.tfrc")
	s.write(map[string]string{
		"mirror.tfrc": fmt.Sprintf("provider_installation {\nfilesystem_mirror { path = %q }\n}", testkit.Mirror(s)),
		"in.txt":      mark,
		"main.tf": `
data "local_file" "in" { filename = "in.txt" }
resource "local_file" "out" {
  filename = "${path.module}/out.txt"
  content  = data.local_file.in.content
}
`})
	s.apply(project.Options{})
	s.wantFile("out.txt", mark)
	s.wantFile(".terraform.lock.hcl", "hashicorp/local")
	s.wantFile("terraform.tfstate", "./out.txt")
}

// Six projects are open at once, each in its own directory and environment. The
// test changes neither of the process's, and nothing may appear in its directory.
func TestProjectsShareAProcess(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the provisioner needs a POSIX shell")
	}
	kinds := map[string]func(*site, string){"ordinary": ordinary, "sandbox": sandboxed, "plugin": withRealPlugin}
	marks := []string{"first", "second"}
	before, _ := filepath.Glob("*")

	var open, done sync.WaitGroup
	open.Add(len(kinds) * len(marks))
	for kind, try := range kinds {
		for _, mark := range marks {
			// t.Parallel would run only as many at once as there are processors.
			done.Go(func() {
				arrive := sync.OnceFunc(open.Done)
				defer arrive()
				t.Run(kind+"/"+mark, func(t *testing.T) {
					meet := func() {
						arrive()
						open.Wait()
					}
					try(&site{t, ambient.Env{Dir: t.TempDir(), Vars: testkit.Env(t)}, meet}, mark)
				})
			})
		}
	}
	done.Wait()

	if after, _ := filepath.Glob("*"); !slices.Equal(before, after) {
		t.Errorf("the process's directory held %q, and now holds %q", before, after)
	}
}

// A run outlives its first apply, and each outcome counts only its own work.
func TestOneRunAppliesTwice(t *testing.T) {
	s := &site{T: t, env: ambient.Env{Dir: t.TempDir()}}
	s.write(map[string]string{"main.tf": `resource "terraform_data" "a" {}`})
	run, diags := project.New(s.env, s, project.Options{}).Open(t.Context(), project.Request{})
	s.must(diags)
	defer func() { s.must(run.Close()) }()
	for _, step := range []struct {
		mode plan.Mode
		want plan.Counts
	}{{plan.Normal, plan.Counts{Add: 1}}, {plan.Destroy, plan.Counts{Destroy: 1}}} {
		outcome := run.Apply(run.Plan(plan.Options{Mode: step.mode}, nil), project.AutoApprove)
		if outcome.Ending != project.Completed || outcome.Done != step.want {
			t.Errorf("got %+v, want %+v done", outcome, step.want)
		}
	}
}
