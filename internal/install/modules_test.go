package install

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"

	"github.com/tenon-iac/tenon/internal/config"
)

func call(name, source, version string) string {
	if version != "" {
		version = fmt.Sprintf("version = %q", version)
	}
	return fmt.Sprintf("module %q {\nsource = %q\n%s\n}\n", name, source, version)
}

// modules installs what a root module calls, and loads the result afresh.
func modules(t *testing.T, in *Installer, text string) (*config.Config, hcl.Diagnostics) {
	writeFiles(in.Dir, map[string]string{"main.tf": text})
	if _, diags := in.Modules(t.Context(), new(config.Loader)); diags != nil {
		return nil, diags
	}
	return new(config.Loader).Load(in.Dir)
}

func TestRegistryModules(t *testing.T) {
	s := newServer(t)
	in, source := s.installer(""), s.host+"/acme/net/any"
	for _, step := range []struct {
		constraint, want string
		upgrade          bool
		downloads        int
	}{
		{"1.0.0", "1.0.0", false, 1},
		{"~> 1.0", "1.0.0", false, 1},
		{"~> 1.0", "1.4.0", true, 1},
		{">= 2", "2.0.0", false, 1},
	} {
		in.Upgrade = step.upgrade
		root, diags := modules(t, in, call("a", source, step.constraint)+call("b", source+"//parts", step.constraint))
		if diags != nil {
			t.Fatal(diags)
		}
		got, _ := root.Descendant("module.b.module.whole").Module.Outputs["version"].Expr.Value(nil)
		if downloads := s.count("net-" + step.want); got.AsString() != step.want || root.Children["a"].Version != step.want || downloads != step.downloads {
			t.Errorf("%+v: got %#v after %d downloads", step, got, downloads)
		}
	}
	_, diags := modules(t, in, call("a", source, "> 2"))
	wantError(t, diags, "the newest is 2.0.0")
	_, diags = modules(t, in, call("a", s.host+"/acme/absent/any", ""))
	wantError(t, diags, "no such module")
	if _, diags := modules(t, in, call("a", source, "")); diags != nil || s.count("net-2.0.0") != 1 {
		t.Errorf("the failures cost what was installed: %v", diags)
	}
}

func TestGitModules(t *testing.T) {
	s := newServer(t)
	commit, repo := s.serveGit(), "git::"+s.URL+"/git/repo"
	in := s.installer("")
	// As in a git hook.
	in.Settings.environ = append(in.Settings.environ, "GIT_DIR="+t.TempDir(), "GIT_WORK_TREE="+t.TempDir())
	for query, want := range map[string]string{"": "# second", "?ref=v1": "# first", "?ref=old": "# first", "?ref=" + commit[:10]: "# first", "?depth=1&ref=v1": "# first"} {
		root, diags := modules(t, in, call("m", repo+"//sub"+query, ""))
		if diags != nil {
			t.Fatal(diags)
		}
		if got := must(os.ReadFile(filepath.Join(in.Dir, root.Children["m"].Module.Files[0]))); string(got) != want {
			t.Errorf("%q: got %q", query, got)
		}
	}
	for source, want := range map[string]string{
		repo + "?ref=absent":                           `ref "absent" cannot be checked out`,
		repo + "?ref=sub":                              `ref "sub" cannot be checked out`,
		repo + "?checksum=sha256:00":                   "only an archive",
		repo + "//absent":                              `no directory "absent"`,
		repo + "//outside":                             `no directory "outside"`,
		repo + "?ref=--orphan=x":                       "cannot start with a dash",
		repo + "?depth=--bare":                         "positive whole number",
		"git::ssh://-oProxyCommand=false/x":            "cannot start with a dash",
		"git::ext://false":                             "a git address starts with",
		"hg::" + s.URL:                                 `"hg" sources`,
		"git::https://u:hunter2@" + s.host + "/absent": "git failed",
	} {
		_, diags := modules(t, in, call("m", source, ""))
		if wantError(t, diags, want); strings.Contains(diags.Error(), "hunter2") {
			t.Errorf("the password was printed: %v", diags)
		}
	}
}

// The ssh here is a script, which notes its key and runs the command locally.
func TestGitOverSSHWithAKey(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("ssh is a shell script")
	}
	s, bin := newServer(t), t.TempDir()
	s.serveGit()
	writeFiles(bin, map[string]string{"ssh": `#!/bin/sh
cat "$2" >"$0.key"
for command; do :; done
eval "git ${command#git-}"`})
	check(os.Chmod(filepath.Join(bin, "ssh"), 0o700))
	in, said := s.installer(""), ""
	in.Say = func(line string) { said += line }
	in.Settings.environ = append(in.Settings.environ, "PATH="+bin+":"+os.Getenv("PATH"), "GIT_SSH_VARIANT=simple")
	const key, encoded = "key>>>", "a2V5Pj4+"
	if _, diags := modules(t, in, call("m", "git::ssh://git@localhost"+s.repository+"//sub?ref=v1&sshkey="+encoded, "")); diags != nil {
		t.Fatal(diags)
	}
	left := must(os.ReadDir(filepath.Join(in.Dir, ".terraform", "modules")))
	if got := string(must(os.ReadFile(filepath.Join(bin, "ssh.key")))); got != key || strings.Contains(said, encoded[:6]) || len(left) != 2 {
		t.Errorf("ssh got the key %q; init said %q and left %v", got, said, left)
	}
}

func TestFailedReinstallIsNotTakenForTheOldModule(t *testing.T) {
	s := newServer(t)
	in := s.installer("")
	good := call("m", s.URL+"/files/net-1.0.0//*?archive=zip", "")
	if root, diags := modules(t, in, good); diags != nil || root.Children["m"].Module.Dir != ".terraform/modules/m/net" {
		t.Fatalf("the folder that wraps the archive was not found: %v", diags)
	}
	_, diags := modules(t, in, call("m", s.URL+"/files/net-2.0.0//absent?archive=zip", ""))
	wantError(t, diags, `no directory "absent"`)
	writeFiles(in.Dir, map[string]string{"main.tf": good})
	_, diags = new(config.Loader).Load(in.Dir)
	wantError(t, diags, "Module not installed")
}

func TestWebModules(t *testing.T) {
	s := newServer(t)
	archive := tarOf(tar.Header{Name: "./sub/main.tf", Size: 1}, tar.Header{Name: "link", Typeflag: tar.TypeSymlink, Linkname: "sub"})
	s.put("/files/m.tar.gz", archive)
	s.put("/page", []byte(`<html><meta name="terraform-get" content="./files/m.tar.gz//sub"/>`))
	s.refer("/header", "./page")
	s.refer("/loop", "./loop")
	s.refer("/local", "git::file://"+t.TempDir())
	for path, want := range map[string]string{
		fmt.Sprintf("/files/m.tar.gz//link?checksum=sha256:%x", sha256.Sum256(archive)): "",
		"/header": "",
		fmt.Sprintf("/files/m.tar.gz?checksum=sha256:%x", sha256.Sum256(nil)): "checksum is",
		"/header?checksum=sha256:00":                                          "only an archive",
		"/files/m.tar.gz?checksum=":                                           "sha256:HEX",
		"/files/m.tar.gz?checksum=sha256:00;x":                                "sha256:HEX",
		"/loop":                                                               "refer to one another",
		"/local":                                                              "path on this machine",
		"/files/m.tar.gz?archive=rar":                                         `"rar" archives`,
		"/files/m.tar.gz?archive=zip":                                         "not a zip archive",
	} {
		root, diags := modules(t, s.installer(""), call("m", s.URL+path, ""))
		if want != "" {
			wantError(t, diags, want)
		} else if diags != nil || len(root.Children["m"].Module.Files) != 1 {
			t.Errorf("%s: %v", path, diags)
		}
	}
}

func TestNetrc(t *testing.T) {
	s, home := newServer(t), t.TempDir()
	s.refer("/page", "./private.zip")
	s.handle("/private.zip", func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "me" || password != "hunter2" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		_, _ = w.Write(zipOf(map[string]string{"main.tf": ""}))
	})
	const login, other = " login me password hunter2\n", "machine example.com login you password machine\n"
	for text, admitted := range map[string]bool{
		"# machine\nmacdef init\ndefault\n\n" + other + "machine " + s.host + login + other: true,
		"machine 127.0.0.1\r\n" + login: true,
		other + "default" + login:       false,
	} {
		writeFiles(home, map[string]string{".netrc": text})
		in := s.installer("")
		in.Settings.environ = append(in.Settings.environ, "HOME="+home)
		if _, diags := modules(t, in, call("m", s.URL+"/page", "")); admitted == diags.HasErrors() {
			t.Errorf("%q: got %v", text, diags)
		}
	}
}

func TestNothingUnpacksOutsideItsFolder(t *testing.T) {
	link := func(name, target string) tar.Header {
		return tar.Header{Name: name, Typeflag: tar.TypeSymlink, Linkname: target}
	}
	outer := t.TempDir()
	for name, content := range map[string][]byte{
		"parent.zip":    zipOf(map[string]string{"../evil": ""}),
		"backslash.zip": zipOf(map[string]string{`..\evil`: ""}),
		"absolute.tgz":  tarOf(tar.Header{Name: filepath.Join(outer, "evil")}),
		"through.tgz":   tarOf(link("up", ".."), tar.Header{Name: "up/evil"}),
		"onto.tgz":      tarOf(link("f", "../evil"), tar.Header{Name: "f", Size: 1}),
		"chain.tgz":     tarOf(link("here", "."), link("here/up", "..")),
		"reads.tgz":     tarOf(link("main.tf", filepath.Join(outer, "secret"))),
		"hard.tgz":      tarOf(tar.Header{Name: "f", Typeflag: tar.TypeLink, Linkname: "../secret"}),
		"device.tgz":    tarOf(tar.Header{Name: "f", Typeflag: tar.TypeFifo}),
	} {
		writeFiles(outer, map[string]string{name: string(content), "secret": ""})
		if err := unpack(filepath.Join(outer, name), archiveFormat(name), filepath.Join(outer, name+".d"), bound{MaxModuleSize, MaxEntries}); err == nil || exists(filepath.Join(outer, "evil")) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestArchiveLimits(t *testing.T) {
	var lying bytes.Buffer
	w := zip.NewWriter(&lying)
	must(must(w.CreateRaw(&zip.FileHeader{Name: "f", CompressedSize64: 2000, UncompressedSize64: 10})).Write(make([]byte, 2000)))
	check(w.Close())
	var listing bytes.Buffer
	w = zip.NewWriter(&listing)
	for i := range maxZipListing/60_000 + 1 {
		must(w.CreateHeader(&zip.FileHeader{Name: fmt.Sprint(i), Comment: strings.Repeat("x", 60_000)}))
	}
	check(w.Close())
	many := map[string]string{}
	for i := range MaxEntries + 1 {
		many[fmt.Sprint(i, "/")] = ""
	}
	dir := t.TempDir()
	for name, c := range map[string][2]string{
		"sum.tgz":     {string(tarOf(tar.Header{Name: "a", Size: 600}, tar.Header{Name: "b", Size: 600})), "limit of 1000 bytes"},
		"headers.tgz": {string(tarOf(tar.Header{Name: "a", PAXRecords: map[string]string{"comment": strings.Repeat("x", 1000)}})), "limit of 1000 bytes"},
		"lying.zip":   {lying.String(), "not a valid zip file"},
		"listing.zip": {listing.String(), "list of entries is larger than the limit of 32 MiB"},
		"many.zip":    {string(zipOf(many)), "limit of 100000 entries"},
	} {
		writeFiles(dir, map[string]string{name: c[0]})
		wantError(t, unpack(filepath.Join(dir, name), archiveFormat(name), filepath.Join(dir, name+".d"), bound{1000, MaxEntries}), c[1])
	}
}

func TestCopyModule(t *testing.T) {
	s := newServer(t)
	in := s.installer("")
	check(in.CopyModule(t.Context(), s.host+"/acme/net/any"))
	inside := &Installer{Dir: filepath.Join(in.Dir, "copy"), Settings: in.Settings}
	check(os.Mkdir(inside.Dir, 0o750))
	check(inside.CopyModule(t.Context(), "../"))
	if !exists(filepath.Join(inside.Dir, "parts", "main.tf")) || exists(filepath.Join(inside.Dir, "copy")) {
		t.Errorf("got %v", must(os.ReadDir(inside.Dir)))
	}
	wantError(t, inside.CopyModule(t.Context(), "../"), "exists")
}
