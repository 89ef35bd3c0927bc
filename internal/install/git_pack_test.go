package install

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// git itself says what the objects in its packs come to.
func TestPacksAreMeteredAsGitCountsThem(t *testing.T) {
	files := map[string]string{"empty": "", "zeros": strings.Repeat("\x00", 300_000)}
	for i := range 5 {
		files[fmt.Sprint("like", i)] = noise(50_000) + fmt.Sprint(i)
	}
	r := newRepository(t, files)
	var want uint64
	for size := range strings.FieldsSeq(r.git("", "cat-file", "--batch-all-objects", "--batch-check=%(objectsize)")) {
		want += must(strconv.ParseUint(size, 10, 64))
	}
	var packs []byte
	for _, deltas := range []string{"--delta-base-offset", "--no-delta-base-offset"} {
		name := filepath.Join(t.TempDir(), "p")
		packs = append(packs, must(os.ReadFile(name+"-"+r.git("HEAD\n", "pack-objects", "--revs", deltas, name)+".pack"))...)
	}
	for _, expand := range []bool{true, false} {
		content := tally{limit: bound{size: 1 << 30}}
		err := meterPacks(bytes.NewReader(packs), &content, expand)
		if !errors.Is(err, io.EOF) || expand && content.size != 2*want || !expand && content.size > 2*(want-4*49_000) {
			t.Errorf("expand=%v: counted %d for twice %d, %v", expand, content.size, want, err)
		}
	}
	// Whatever git's trace holds, reading it ends.
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		damaged := bytes.Clone(packs[:random.IntN(len(packs))+1])
		damaged[random.IntN(min(len(damaged), 600))] = byte(random.Uint32())
		if meterPacks(bytes.NewReader(damaged), &tally{limit: bound{size: 1 << 30}}, true) == nil {
			t.Fatal("the meter ended without a reason")
		}
	}
}

// The server sends the pack but never ends its answer, so only the meter can refuse.
func TestAPackIsRefusedAsItArrives(t *testing.T) {
	r, s := newRepository(t, map[string]string{"zeros": strings.Repeat("\x00", 2*testLimit)}), newServer(t)
	backend := &cgi.Handler{Path: must(exec.LookPath("git")), Args: []string{"http-backend"}, Root: "/repo", Env: []string{"GIT_PROJECT_ROOT=" + string(r), "GIT_HTTP_EXPORT_ALL=1"}}
	s.handle("/repo/", func(w http.ResponseWriter, request *http.Request) {
		answer := httptest.NewRecorder()
		backend.ServeHTTP(answer, request)
		maps.Copy(w.Header(), answer.Header())
		if body := answer.Body.Bytes(); !bytes.Contains(body, []byte("PACK")) {
			must(w.Write(body))
			return
		}
		must(w.Write(bytes.TrimSuffix(answer.Body.Bytes(), []byte("0000"))))
		w.(http.Flusher).Flush()
		<-request.Context().Done()
	})
	_, err := cloneOf(t, s.installer(""), s.URL+"/repo")
	wantError(t, err, "unpacks to more than the limit of 1 MiB")
}
