package install

import (
	"archive/tar"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/testkit"
)

func runIn(t *testing.T, dir string, env []string, program string, args ...string) (string, error) {
	cmd := exec.CommandContext(t.Context(), program, append(args, "-no-color")...)
	cmd.Dir, cmd.Env = dir, env
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func mustRun(t *testing.T, dir string, env []string, program string, args ...string) string {
	t.Helper()
	out, err := runIn(t, dir, env, program, args...)
	if err != nil {
		t.Fatalf("%s %q: %v\n%s", filepath.Base(program), args, err, out)
	}
	return out
}

// lockBody leaves out the comment that names the program.
func lockBody(dir string) string {
	_, body, _ := strings.Cut(string(must(os.ReadFile(filepath.Join(dir, LockFile)))), "\n")
	return body
}

func needsCertificateFile(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only on Linux can a program be told to trust the test's certificate")
	}
}

// Whichever program initialises a directory, the other finds nothing to do.
func TestDirectoriesAreSharedWithThePeers(t *testing.T) {
	needsCertificateFile(t)
	for _, name := range []string{"tofu", "terraform"} {
		t.Run(name, func(t *testing.T) {
			peer, tenon, s := testkit.Peer(t, name), testkit.Tenon(t), newServer(t)
			s.serveGit()
			s.put("/files/m.tar.gz", tarOf(tar.Header{Name: "main.tf", Mode: 0o644, Size: 1}))
			files := map[string]string{"local/main.tf": call("deep", s.host+"/acme/net/any//parts", "1.0.0"), "main.tf": call("local", "./local/", "") +
				call("registry", s.host+"/acme/net/any", "~> 1.0") + call("git", "git::"+s.URL+"/git/repo//sub?ref=v1", "") + call("web", s.URL+"/files/m.tar.gz", "") +
				fmt.Sprintf("terraform {\nrequired_providers {\nthing = { source = %q, version = \"~> 1, >= 1.0\" }\n}\n}", s.thing())}
			var locks []string
			for _, order := range [][2]string{{tenon, peer}, {peer, tenon}} {
				dir, env := t.TempDir(), s.environ("")
				writeFiles(dir, files)
				mustRun(t, dir, env, order[0], "init")
				locks = append(locks, lockBody(dir))
				downloads := func() int { return s.count(".zip") + s.count(".gz") + s.count("/download") + s.count("/refs") }
				before := downloads()
				mustRun(t, dir, env, order[1], "providers")
				if out := mustRun(t, dir, env, order[1], "init"); downloads() != before || lockBody(dir) != locks[0] {
					t.Errorf("after %s, %s downloaded again or locked differently:\n%s\n%s\n%s", order[0], order[1], out, locks[0], lockBody(dir))
				}
			}
		})
	}
}

func TestPeersInstallFromOurMirror(t *testing.T) {
	needsCertificateFile(t)
	tofu, tenon, s := testkit.Peer(t, "tofu"), testkit.Tenon(t), newServer(t)
	dir := t.TempDir()
	writeFiles(dir, map[string]string{"main.tf": fmt.Sprintf("terraform {\nrequired_providers {\nthing = { source = %q }\n}\n}", s.thing())})
	mustRun(t, dir, s.environ(""), tenon, "providers", "mirror", "mirror")
	mustRun(t, dir, s.environ(""), tenon, "providers", "lock", "-platform="+otherPlatform, "-platform="+CurrentPlatform)
	locked := lockBody(dir)
	if mustRun(t, dir, testkit.Env(t, filepath.Join(dir, "mirror")), tofu, "init"); lockBody(dir) != locked {
		t.Errorf("OpenTofu changed\n%s\nto\n%s", locked, lockBody(dir))
	}
}

func TestInitOptions(t *testing.T) {
	tenon, dir, env := testkit.Tenon(t), t.TempDir(), testkit.Env(t)
	writeFiles(dir, map[string]string{
		"main.tf": `resource "google_pubsub_topic" "a" { name = "orders" }`,
		"plugins/" + addr.DefaultHost + "/hashicorp/google/1.0.0/" + CurrentPlatform + "/terraform-provider-google": "",
	})
	for _, step := range []struct {
		args, want string
		locked     int
	}{
		{"init -sandbox", "successfully initialized", 0},
		{"init", "it was not found in", 0},
		{"init -plugin-dir=plugins -lockfile=readonly", "Provider dependency changes detected", 0},
		{"init -plugin-dir=plugins -backend=false", "Installed hashicorp/google v1.0.0", 1},
		{"init -providers=builtin", "successfully initialized", 1},
		{"init -lockfile=readonly", "Using previously-installed", 1},
		{"init -json", `"@message":"Terraform has been successfully initialized!"`, 1},
		{"providers", "└── provider[registry.opentofu.org/hashicorp/google]", 1},
	} {
		out, _ := runIn(t, dir, env, tenon, strings.Fields(step.args)...)
		if lock, _ := ReadLock(dir); !strings.Contains(out, step.want) || len(lock.Entries) != step.locked {
			t.Errorf("%s: want %q and %d locked, got %d and\n%s", step.args, step.want, step.locked, len(lock.Entries), out)
		}
	}
}

// The peers refuse a lock file whose constraints are not in their normal form.
func TestConstraintsAgreeWithOpenTofu(t *testing.T) {
	tofu, dir := testkit.Peer(t, "tofu"), t.TempDir()
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	versions := []string{"0.9.0", "1.0.0", "1.0.3", "1.1.0", "1.1.2", "1.2.0-rc1", "2.0.0", "2.1.0"}
	want, entries := map[addr.Provider]Locked{}, ""
	for len(want) < 60 {
		var terms []string
		for range 1 + random.IntN(4) {
			terms = append(terms, pick("", "= ", "!=", ">", ">= ", "< ", "<=", "~> ", "~>")+pick("1", "1.0", "1.0.0", "1.1", "1.1.0", "1.2.0-rc1", "2", "2.0.0"))
		}
		text := strings.Join(terms, pick(",", " , "))
		constraints := must(ParseConstraints(text))
		if version := newest(versions, constraints.Allows); version != "" {
			p := addr.Provider{Host: addr.DefaultHost, Namespace: "hashicorp", Type: fmt.Sprint("p", len(want))}
			want[p] = Locked{Version: version, Constraints: constraints.String()}
			entries += fmt.Sprintf("%s = { version = %q }\n", p.Type, text)
			for _, v := range versions {
				writeFiles(packageDir(filepath.Join(dir, "plugins"), p, v, CurrentPlatform), map[string]string{"terraform-provider-" + p.Type: ""})
			}
		}
	}
	writeFiles(dir, map[string]string{"main.tf": "terraform {\nrequired_providers {\n" + entries + "}\n}"})
	mustRun(t, dir, testkit.Env(t, filepath.Join(dir, "plugins")), tofu, "init")
	lock, diags := ReadLock(dir)
	for p, ours := range want {
		if theirs := lock.Entries[p]; theirs.Version != ours.Version || theirs.Constraints != ours.Constraints {
			t.Errorf("got %+v, OpenTofu %+v, %v", ours, theirs, diags)
		}
	}
}
