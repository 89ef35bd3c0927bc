package install

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"
)

func TestOnlyTheCommitIsFetched(t *testing.T) {
	r, in := newRepository(t, map[string]string{"main.tf": noise(2 * testLimit)}), newServer(t).installer("")
	r.commit(map[string]string{"main.tf": "tagged"})
	r.git("", "tag", "--annotate", "--message=release", "v1")
	r.git("", "branch", "feature/x")
	commit := r.git("", "rev-parse", "HEAD")
	r.commit(map[string]string{"main.tf": "newest"})
	r.git("", "config", "uploadpack.allowFilter", "true")
	for query, want := range map[string]string{
		"": "newest", "?ref=main": "newest", "?depth=1": "newest", "?ref=v1": "tagged", "?ref=refs/tags/v1": "tagged", "?ref=feature/x": "tagged",
		"?ref=origin/feature/x": "tagged", "?ref=" + commit: "tagged", "?ref=" + commit[:7]: "tagged", "?ref=main~1": "tagged", "?depth=1&ref=v1": "tagged",
	} {
		dir, err := cloneOf(t, in, r.url()+query)
		if got, _ := os.ReadFile(filepath.Join(dir, "main.tf")); err != nil || string(got) != want {
			t.Errorf("%q: got %.20q, %v", query, got, err)
		}
	}
	_, err := cloneOf(t, in, r.url()+"?depth=3")
	wantError(t, err, "limit of 1 MiB")
}

// What a name means is decided by git's own clone and checkout, which the peers run.
func TestANameOfBothATagAndABranch(t *testing.T) {
	r, in := newRepository(t, map[string]string{"main.tf": "tag"}), newServer(t).installer("")
	r.git("", "tag", "main")
	r.git("", "tag", "other")
	r.commit(map[string]string{"main.tf": "branch"})
	r.git("", "branch", "other", "HEAD")
	for _, ref := range []string{"main", "other"} {
		plain := repository(t.TempDir())
		r.git("", "clone", r.url(), string(plain))
		plain.git("", "checkout", ref)
		want := must(os.ReadFile(filepath.Join(string(plain), "main.tf")))
		dir, err := cloneOf(t, in, r.url()+"?ref="+ref)
		if got, _ := os.ReadFile(filepath.Join(dir, "main.tf")); err != nil || string(got) != string(want) {
			t.Errorf("%s: got %q, %v; want %q", ref, got, err, want)
		}
	}
}

func TestAServerOfPlainFilesIsCloned(t *testing.T) {
	r, s := newRepository(t, map[string]string{"main.tf": "first"}), newServer(t)
	r.git("", "tag", "v1")
	r.commit(map[string]string{"main.tf": "second"})
	r.git("", "update-server-info")
	s.handle("/repo/", http.StripPrefix("/repo/", http.FileServer(http.Dir(filepath.Join(string(r), ".git")))).ServeHTTP)
	dir, err := cloneOf(t, s.installer(""), s.URL+"/repo?ref=v1")
	if got, _ := os.ReadFile(filepath.Join(dir, "main.tf")); err != nil || string(got) != "first" {
		t.Errorf("got %q, %v", got, err)
	}
}
