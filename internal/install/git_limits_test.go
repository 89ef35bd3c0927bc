package install

import (
	"archive/tar"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenon-iac/tenon/internal/testkit"
)

// repository is a directory that git manages.
type repository string

func newRepository(t *testing.T, files map[string]string) repository {
	if _, err := exec.LookPath("git"); err != nil {
		testkit.Missing(t, "git")
	}
	r := repository(t.TempDir())
	r.git("", "init", "--initial-branch=main")
	r.commit(files)
	return r
}

func (r repository) git(input string, args ...string) string {
	cmd := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "protocol.file.allow=always"}, args...)...)
	cmd.Dir, cmd.Env, cmd.Stdin = string(r), []string{"HOME=" + string(r), "PATH=" + os.Getenv("PATH")}, strings.NewReader(input)
	return strings.TrimSpace(string(must(cmd.Output())))
}

func (r repository) commit(files map[string]string) {
	writeFiles(string(r), files)
	r.git("", "add", ".")
	r.git("", "commit", "--allow-empty", "-m", "change")
}

func (r repository) url() string {
	return "file:///" + strings.TrimPrefix(filepath.ToSlash(string(r)), "/")
}

const testLimit = 1 << 20

// cloneOf returns the directory too, whatever the error.
func cloneOf(t *testing.T, in *Installer, address string) (string, error) {
	dir := filepath.Join(t.TempDir(), "clone")
	in.Settings.environ = append(in.Settings.environ, "GIT_ALLOW_PROTOCOL=file:https")
	return dir, in.clone(t.Context(), must(url.Parse(address)), dir, bound{testLimit, MaxEntries})
}

func TestATreeIsMeasuredBeforeItIsCheckedOut(t *testing.T) {
	r := newRepository(t, map[string]string{"main.tf": ""})
	// Ten levels of ten directories each.
	entry := "100644 blob " + r.git("", "rev-parse", "HEAD:main.tf")
	for range 10 {
		var listing strings.Builder
		for i := range 10 {
			fmt.Fprintf(&listing, "%s\t%d\n", entry, i)
		}
		entry = "040000 tree " + r.git(listing.String(), "mktree")
	}
	r.git("", "branch", "many", r.git("", "commit-tree", "-m", "many", strings.Fields(entry)[2]))
	half := strings.Repeat("#", testLimit/2+1)
	r.commit(map[string]string{"a": half, "b": half}) // one object
	in := newServer(t).installer("")
	for query, want := range map[string]string{"": "unpacks to more than the limit of 1 MiB", "?ref=many": "limit of 100000 entries"} {
		dir, err := cloneOf(t, in, r.url()+query)
		if wantError(t, err, want); len(must(os.ReadDir(dir))) != 1 {
			t.Errorf("%q: files were written", query)
		}
	}
}

func noise(n int) string {
	data := make([]byte, n)
	must(rand.NewChaCha8([32]byte{}).Read(data))
	return string(data)
}

func TestTheModuleLimitCanBeSet(t *testing.T) {
	r, s := newRepository(t, map[string]string{"main.tf": "", "large": strings.Repeat("#", 2<<20)}), newServer(t)
	s.put("/large.tar.gz", tarOf(tar.Header{Name: "main.tf"}, tar.Header{Name: "large", Size: 2 << 20}))
	for _, address := range []string{"git::" + r.url(), s.URL + "/large.tar.gz"} {
		for setting, want := range map[string]string{"1": "limit of 1 MiB. If it is meant to be so large, set " + moduleLimitVariable, "3": "", "3M": "whole number"} {
			in := s.installer("")
			in.Settings.environ = append(in.Settings.environ, moduleLimitVariable+"="+setting)
			if _, diags := modules(t, in, call("m", address, "")); want != "" {
				wantError(t, diags, want)
			} else if diags != nil {
				t.Errorf("%s: %v", address, diags)
			}
		}
	}
}

func TestSubmodulesAreInstalledAndCount(t *testing.T) {
	half, in := strings.Repeat("#", testLimit/2+1), newServer(t).installer("")
	inner, outer := newRepository(t, map[string]string{"main.tf": half}), newRepository(t, nil)
	outer.git("", "submodule", "add", "../"+filepath.Base(string(inner)), "inner")
	outer.commit(nil)
	if dir, err := cloneOf(t, in, outer.url()); err != nil || !exists(filepath.Join(dir, "inner", "main.tf")) {
		t.Errorf("got %v", err)
	}
	outer.commit(map[string]string{"main.tf": half})
	_, err := cloneOf(t, in, outer.url())
	wantError(t, err, "unpacks to more than the limit")
}

// The server speaks git's plain-file protocol, in which a child of git downloads.
// It cannot close, and the test cannot end, while that child is connected.
func TestAFetchWithoutEndIsStopped(t *testing.T) {
	newRepository(t, nil)
	s := newServer(t)
	id := strings.Repeat("1", 40)
	s.put("/repo/HEAD", []byte("ref: refs/heads/main\n"))
	s.put("/repo/info/refs", []byte(id+"\trefs/heads/main\n"))
	s.put("/repo/objects/info/packs", []byte("P pack-"+id+".pack\n"))
	s.handle("/repo/objects/pack/pack-"+id+".idx", func(w http.ResponseWriter, r *http.Request) {
		_, _ = w.Write(make([]byte, 2*testLimit))
		<-r.Context().Done()
	})
	_, err := cloneOf(t, s.installer(""), s.URL+"/repo")
	wantError(t, err, "limit of 1 MiB")
}
