package sim

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

type fataler interface {
	Helper()
	Fatal(...any)
}

func must(t fataler, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t fataler, path string) *Store {
	t.Helper()
	s, err := OpenStore(path)
	must(t, err)
	return s
}

func put(t fataler, s *Store, key string, v any) {
	t.Helper()
	must(t, s.Update(func(tx *Tx) error { tx.Put(key, v); return nil }))
}

func contents(s *Store) map[string]string {
	all := map[string]string{}
	for _, e := range s.Entries() {
		all[e.Key] = string(e.Value)
	}
	return all
}

func storeWith(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "store.jsonl")
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func fixture(t *testing.T) string {
	t.Helper()
	data, err := os.ReadFile("testdata/store-v1.jsonl")
	must(t, err)
	return string(data)
}

func TestCommittedWritesOutliveAFailedUpdate(t *testing.T) {
	path := filepath.Join(t.TempDir(), "store.jsonl")
	s, refusal := open(t, path), errors.New("refused")
	err := s.Update(func(tx *Tx) error {
		tx.Put("a", 1)
		must(t, tx.Commit())
		tx.Put("a", 2)
		tx.Put("b", 2)
		return refusal
	})
	want := map[string]string{"a": "1"}
	if got := contents(s); !errors.Is(err, refusal) || !maps.Equal(got, want) {
		t.Errorf("got %v and %v", got, err)
	}
	must(t, s.Close())
	s = open(t, path)
	defer s.Close()
	if got := contents(s); !maps.Equal(got, want) {
		t.Errorf("the file holds %v", got)
	}
}

func TestVersion1Opens(t *testing.T) {
	s := open(t, storeWith(t, fixture(t)))
	defer s.Close()
	must(t, s.Update(func(tx *Tx) error {
		var a map[string]any
		if !tx.Get("cloud/a", &a) || a["n"] != json.Number("9007199254740993") {
			t.Errorf("cloud/a is %v", a)
		}
		if got := tx.Below("cloud"); !slices.Equal(got, []string{"cloud/a", "cloud/a/child"}) {
			t.Errorf("keys are %v", got)
		}
		if n := tx.Next("uuid"); n != 42 {
			t.Errorf("the counter went on at %d", n)
		}
		return nil
	}))
}

func TestBadFilesAreRefusedAndKept(t *testing.T) {
	for text, want := range map[string]string{
		`{"format":"tenon-sandbox","version":2}` + "\n": "has version 2",
		"hello\n":                   "not a sandbox store",
		fixture(t) + "[{oops\n[]\n": "line 5 is damaged",
	} {
		path := storeWith(t, text)
		if _, err := OpenStore(path); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "sandbox reset") {
			t.Errorf("got %v, want %q and the remedy", err, want)
		}
		if after, _ := os.ReadFile(path); string(after) != text {
			t.Errorf("the refused file was changed to %q", after)
		}
	}
}

func TestAFileCutAnywhereHoldsWholeUpdates(t *testing.T) {
	text := fixture(t)
	for cut := range len(text) {
		whole := open(t, storeWith(t, text[:strings.LastIndexByte(text[:cut], '\n')+1]))
		want := contents(whole)
		want["x"] = "1"
		must(t, whole.Close())

		path := storeWith(t, text[:cut])
		s := open(t, path)
		put(t, s, "x", 1)
		must(t, s.Close())
		s = open(t, path)
		if got := contents(s); !maps.Equal(got, want) {
			t.Fatalf("cut at %d: got %v, want %v", cut, got, want)
		}
		must(t, s.Close())
	}
}

func TestStoreAgreesWithAMap(t *testing.T) {
	dir, run := t.TempDir(), 0
	keys := rapid.Custom(func(t *rapid.T) string {
		return strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "a-", "b"}), 1, 3).Draw(t, "parts"), "/")
	})
	rapid.Check(t, func(t *rapid.T) {
		run++
		path := filepath.Join(dir, strconv.Itoa(run))
		s, model := open(t, path), map[string]string{}
		for range rapid.IntRange(1, 8).Draw(t, "updates") {
			next, fails := maps.Clone(model), rapid.Bool().Draw(t, "fails")
			err := s.Update(func(tx *Tx) error {
				for i, key := range rapid.SliceOfN(keys, 1, 5).Draw(t, "keys") {
					switch rapid.IntRange(0, 3).Draw(t, "action") {
					case 0:
						tx.Delete(key)
						delete(next, key)
					case 1:
						tx.DeleteTree(key)
						maps.DeleteFunc(next, func(k, _ string) bool { return strings.HasPrefix(k+"/", key+"/") })
					default:
						tx.Put(key, i)
						next[key] = strconv.Itoa(i)
					}
				}
				if fails {
					return errors.New("refused")
				}
				return nil
			})
			if err == nil {
				model = next
			}
			if got := contents(s); (err != nil) != fails || !maps.Equal(got, model) {
				t.Fatalf("got %v and %v, want %v", got, err, model)
			}
		}
		must(t, s.Close())
		s = open(t, path)
		defer s.Close()
		if got := contents(s); !maps.Equal(got, model) {
			t.Fatalf("reopened: got %v, want %v", got, model)
		}
	})
}

func TestOpeningDropsOverwrittenValues(t *testing.T) {
	path := storeWith(t, "")
	s := open(t, path)
	for i := range 1500 {
		put(t, s, "k", i)
	}
	must(t, s.Close())
	s = open(t, path)
	defer s.Close()
	if data, _ := os.ReadFile(path); strings.Count(string(data), "\n") != 2 || contents(s)["k"] != "1499" {
		t.Errorf("the file has %d bytes and holds %v", len(data), contents(s))
	}
}

func TestAGrowingDocumentTakesSpaceInProportion(t *testing.T) {
	path := storeWith(t, "")
	s := open(t, path)
	size := func() int {
		info, err := os.Stat(path)
		must(t, err)
		return int(info.Size())
	}
	const member = "user:somebody@example.com,"
	var members string
	for range 1500 {
		members += member
		put(t, s, "policy", members)
		if size() > 5*len(members)+growthSlack+2*wasteSlack {
			t.Fatalf("%d bytes of members take %d while the store is open", len(members), size())
		}
	}
	must(t, s.Close())
	if size() > 2*len(members)+2*wasteSlack {
		t.Errorf("%d bytes of members take %d", len(members), size())
	}
	s = open(t, path)
	defer s.Close()
	if contents(s)["policy"] != strconv.Quote(members) {
		t.Error("the last write was lost")
	}
}

func TestAnUpdateThatCannotBeSavedIsUndone(t *testing.T) {
	s := open(t, storeWith(t, fixture(t)))
	before := s.Entries()
	must(t, s.Close())
	err := s.Update(func(tx *Tx) error { tx.DeleteTree("cloud"); return nil })
	if err == nil || !reflect.DeepEqual(s.Entries(), before) {
		t.Errorf("got %v and %v", err, contents(s))
	}
}

func TestAnsweredWritesSurviveKill(t *testing.T) {
	const variable = "TENON_TEST_STORE"
	if path := os.Getenv(variable); path != "" {
		s := open(t, path)
		for i := range 1_000_000 {
			put(t, s, fmt.Sprint("k/", os.Getpid(), "/", i), strings.Repeat("x", 5000))
			fmt.Println(fmt.Sprint("k/", os.Getpid(), "/", i))
		}
		return
	}
	path := storeWith(t, "")
	var answered []string
	for _, after := range []int{1, 30, 200} {
		cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), variable+"="+path)
		out, err := cmd.StdoutPipe()
		must(t, errors.Join(err, cmd.Start()))
		for lines, n := bufio.NewScanner(out), 1; lines.Scan(); n++ {
			if answered = append(answered, lines.Text()); n == after {
				must(t, cmd.Process.Kill())
			}
		}
		_ = cmd.Wait() // It was killed.
	}
	s := open(t, path)
	defer s.Close()
	stored := contents(s)
	if len(answered) < 231 || slices.ContainsFunc(answered, func(key string) bool { return stored[key] == "" }) {
		t.Errorf("%d writes were answered and %d are stored", len(answered), len(stored))
	}
}
