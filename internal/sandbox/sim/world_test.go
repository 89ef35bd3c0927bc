package sim

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"
)

// counter is a cloud that counts calls, and refuses or panics if the path says so.
type counter struct{}

func (counter) Serves(host string) bool         { return host == "api.example" }
func (counter) Env() map[string]string          { return nil }
func (counter) Trials(*Call) ([]Trial, error)   { return nil, nil }
func (counter) Refusal(_ *Call, e *Error) Reply { return Reply{Body: e.Message} }
func (counter) Handle(c *Call) (Reply, error) {
	n := c.Next("calls")
	switch c.Path {
	case "/refuse":
		return Reply{}, c.Unimplemented()
	case "/panic":
		panic("oops")
	}
	return OK(n)
}

func get(w *World, url string) (int, string) {
	req, out := httptest.NewRequest(http.MethodGet, url, nil), httptest.NewRecorder()
	req.Header.Set("Authorization", "Bearer "+Token{Principal: "me"}.Sign())
	w.ServeHTTP(out, req)
	return out.Code, out.Body.String()
}

func TestRefusedCallsChangeNothing(t *testing.T) {
	w := &World{Store: NewStore(), Clouds: []Cloud{counter{}}}
	for _, c := range []struct {
		url    string
		status int
		body   string
	}{
		{"https://api.example/", 200, "1"},
		{"https://api.example/refuse", 400, "does not implement GET https://api.example/refuse"},
		{"https://api.example/panic", 400, "oops"},
		{"https://other.example/", 403, "never passes a request on"},
		{"https://API.example.tenon.test:443/", 200, "2"},
	} {
		if status, body := get(w, c.url); status != c.status || !strings.Contains(body, c.body) {
			t.Errorf("%s: got %d %s, want %d %s", c.url, status, body, c.status, c.body)
		}
	}
	if log := w.Requests(); len(log) != 4 || log[1].String() != "400 GET api.example/refuse" || log[1].Principal != "me" {
		t.Errorf("the log is %v", log)
	}
}

func TestFaultsAreSeededAndPass(t *testing.T) {
	statuses := func(f Faults) (got []int) {
		w := &World{Store: NewStore(), Clouds: []Cloud{counter{}}}
		w.SetFaults(f)
		for range 200 {
			status, _ := get(w, "https://api.example/")
			got = append(got, status)
		}
		return got
	}
	f := Faults{Seed: 1, Throttle: 0.2, Errors: 0.2}
	first := statuses(f)
	if kinds := slices.Compact(slices.Sorted(slices.Values(first))); !slices.Equal(kinds, []int{200, 429, 500, 503}) {
		t.Errorf("the statuses are %v", kinds)
	}
	if !slices.Equal(first, statuses(f)) {
		t.Error("one seed gave two sequences")
	}
	if f.Seed = 2; slices.Equal(first, statuses(f)) {
		t.Error("two seeds gave one sequence")
	}
	if got := statuses(Faults{Throttle: 1})[:6]; !slices.Equal(got, []int{429, 429, 200, 429, 429, 200}) {
		t.Errorf("full throttling gave %v", got)
	}
}

func TestParseFaults(t *testing.T) {
	got, err := ParseFaults("all, slow=200ms,seed=7")
	want := Faults{Seed: 7, Throttle: 0.1, Errors: 0.05, RetryAfter: time.Second, Slow: 200 * time.Millisecond, Lag: 2 * time.Second, Page: 2}
	if err != nil || got != want {
		t.Errorf("got %+v and %v", got, err)
	}
	for _, bad := range []string{"throtle", "throttle=2", "errors=NaN", "slow=5", "lag=-1s", "page=0", "bucket=0", "latency=5", "seed", "=1", "all=1"} {
		if _, err := ParseFaults(bad); err == nil || !strings.Contains(err.Error(), bad) {
			t.Errorf("%s gave %v", bad, err)
		}
	}
}

func TestTokensExpireOnTheClock(t *testing.T) {
	var clock Clock
	clock.Stop()
	signed := Token{Principal: "me", Scopes: []string{"a"}, Expires: clock.Now().Add(time.Hour)}.Sign()
	if got, err := Verify(signed, clock.Now()); err != nil || got.Principal != "me" || !slices.Equal(got.Scopes, []string{"a"}) {
		t.Errorf("got %+v and %v", got, err)
	}
	if _, err := Verify("not.a.token", clock.Now()); err == nil {
		t.Error("text that is no token was accepted")
	}
	clock.Advance(2 * time.Hour)
	if _, err := Verify(signed, clock.Now()); err == nil {
		t.Error("an expired token was accepted")
	}
}

func TestPagesCoverEveryKeyOnce(t *testing.T) {
	var keys []string
	for n := range 8 {
		c, all, after := Call{Faults: Faults{Page: 3}}, []string(nil), ""
		for more := true; more; more = after != "" {
			var page []string
			page, after = c.Page(keys, after, 100)
			if all = append(all, page...); len(page) > 3 {
				t.Fatalf("a page holds %v", page)
			}
		}
		if !slices.Equal(all, keys) {
			t.Errorf("got %v, want %v", all, keys)
		}
		keys = append(keys, fmt.Sprint("k", n))
	}
}
