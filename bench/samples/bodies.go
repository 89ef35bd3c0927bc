package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tenon-iac/tenon/bench/internal/recording"
	"github.com/tenon-iac/tenon/internal/aso"
	"github.com/tenon-iac/tenon/internal/aso/manifest"
	"github.com/tenon-iac/tenon/internal/sandbox/azure"
	"github.com/tenon-iac/tenon/internal/sandbox/sim"
)

// put is the first write of a resource.
type put struct {
	id, version string
	body        any
}

// collection is the resource's type and api-version, in lower case.
func (p put) collection() string {
	var steps []string
	segments := strings.Split(strings.ToLower(p.id), "/")
	for i := 1; i < len(segments); i += 2 {
		steps = append(steps, segments[i])
	}
	return strings.Join(steps, "/") + "@" + p.version
}

func addPut(puts []put, id string, query url.Values, body string) []put {
	p := put{id: id, version: query.Get("api-version")}
	if json.Unmarshal([]byte(body), &p.body) != nil || slices.ContainsFunc(puts, func(earlier put) bool { return earlier.id == id }) {
		return puts
	}
	return append(puts, p)
}

// recordedPuts gives what ASO wrote for the folder, without the test's own group.
func (t *trial) recordedPuts() (puts []put, err error) {
	test := "Test_"
	for part := range strings.SplitSeq(path.Base(path.Dir(t.folder)), ".") {
		test += strings.ToUpper(part[:1]) + part[1:]
	}
	exchanges, err := recording.ReadCassette(filepath.Join(t.v2, "internal", "testsamples", "recordings",
		"Test_Samples_CreationAndDeletion", test+"_"+path.Base(t.folder)+"_CreationAndDeletion.yaml"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, e := range exchanges {
		if target, err := url.Parse(e.URL); err == nil && e.Method == http.MethodPut && !strings.HasPrefix(path.Base(target.Path), "asotest-rg-") {
			puts = addPut(puts, target.Path, target.Query(), e.Body)
		}
	}
	return puts, err
}

// compare pairs each of ASO's writes with the nearest of tenon's to that type.
func (t *trial) compare(set *manifest.Set, requests []sim.Request) error {
	recorded, err := t.recordedPuts()
	if err != nil {
		return err
	}
	var sent []put
	existing := map[string]bool{}
	for _, r := range requests {
		if r.Method == http.MethodPut {
			sent = addPut(sent, r.Path, r.Query, r.Body)
		} else if r.Method == http.MethodGet && r.Status == http.StatusOK {
			existing[put{id: r.Path, version: r.Query.Get("api-version")}.collection()] = true
		}
	}
	for _, p := range sent {
		delete(existing, p.collection())
	}
	// A setting that comes with its parent may already be as the sample asks.
	t.unneeded = len(recorded)
	recorded = slices.DeleteFunc(recorded, func(p put) bool { return existing[p.collection()] })
	t.unneeded -= len(recorded)
	// A generated name matches any, so those with a name of their own choose first.
	slices.SortStableFunc(recorded, func(a, b put) int {
		return len(generated.FindString(path.Base(a.id))) - len(generated.FindString(path.Base(b.id)))
	})
	j := newJudge(set, sent)
	t.bodies, t.differences = len(recorded), nil
	for _, want := range recorded {
		best, nearest := -1, []string{"tenon sent none"}
		for i, got := range sent {
			if got.collection() != want.collection() {
				continue
			}
			if found := j.differences("", want.body, got.body); best < 0 || len(found) < len(nearest) {
				best, nearest = i, found
			}
		}
		if len(nearest) == 0 {
			sent = slices.Delete(sent, best, best+1)
		} else {
			t.differences = append(t.differences, path.Base(want.collection())+": "+strings.Join(nearest, "; "))
		}
	}
	return nil
}

const guid = `[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`

var (
	// generated finds what ASO's tests make up: names, and zeros in place of their subscription and tenant.
	generated = regexp.MustCompile(`asotest(?:-rg-)?[a-z]{6}\b|00000000-0000-0000-0000-000000000000`)
	wholeGUID = regexp.MustCompile("^" + guid + "$")
)

// judge compares bodies, and allows only for what differs from run to run.
type judge struct {
	// standIns matches what may stand for a generated part: a name of tenon's run, or the sandbox's IDs.
	standIns string
	// given holds the supplied password and what Azure gave to exports, which may stand for any string.
	given map[string]bool
}

func newJudge(set *manifest.Set, sent []put) *judge {
	names := []string{azure.Subscription, azure.Tenant, path.Base(noSubscription)}
	for _, p := range sent {
		names = append(names, regexp.QuoteMeta(path.Base(p.id)))
	}
	j := &judge{standIns: "(?:" + strings.Join(names, "|") + ")", given: map[string]bool{password: true}}
	for _, key := range slices.Concat(set.Exports(aso.ConfigMap), set.Exports(aso.Secret)) {
		data, _ := set.Data(context.Background(), key)
		for _, value := range data {
			j.given[value] = true
		}
	}
	return j
}

func (j *judge) sameText(at, want, got string) bool {
	// A role's GUID is made from the namespace, which the tests make up too.
	if j.given[got] || at == ".name" && wholeGUID.MatchString(want) && wholeGUID.MatchString(got) {
		return true
	}
	parts := generated.Split(want, -1)
	for i := range parts {
		parts[i] = regexp.QuoteMeta(parts[i])
	}
	return want == got || len(parts) > 1 && regexp.MustCompile("^"+strings.Join(parts, j.standIns)+"$").MatchString(got)
}

func (j *judge) differences(at string, want, got any) (found []string) {
	switch want := want.(type) {
	case map[string]any:
		if got, ok := got.(map[string]any); ok {
			return j.differentEntries(at, want, got)
		}
	case []any:
		if got, ok := got.([]any); ok && len(got) == len(want) {
			for i := range want {
				found = append(found, j.differences(fmt.Sprintf("%s[%d]", at, i), want[i], got[i])...)
			}
			return found
		}
	case string:
		if got, ok := got.(string); ok && j.sameText(at, want, got) {
			return nil
		}
	default:
		if want == got {
			return nil
		}
	}
	return []string{fmt.Sprintf("%s is %s, and ASO's %s", at, brief(got), brief(want))}
}

func (j *judge) differentEntries(at string, want, got map[string]any) (found []string) {
	left := slices.Sorted(maps.Keys(got))
	for _, name := range slices.Sorted(maps.Keys(want)) {
		i := slices.IndexFunc(left, func(other string) bool { return j.sameText("", name, other) })
		if i < 0 {
			found = append(found, fmt.Sprintf("%s.%s is missing, and ASO's %s", at, name, brief(want[name])))
			continue
		}
		found = append(found, j.differences(at+"."+name, want[name], got[left[i]])...)
		left = slices.Delete(left, i, i+1)
	}
	for _, name := range left {
		found = append(found, fmt.Sprintf("%s.%s is %s, and ASO sent none", at, name, brief(got[name])))
	}
	return found
}

func brief(v any) string {
	const most = 200
	text, _ := json.Marshal(v) // It came from JSON.
	return string(text[:min(len(text), most)])
}
