package gcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"
)

// inMemory serves every host from one handler, so that no test opens a socket.
type inMemory http.HandlerFunc

func (h inMemory) RoundTrip(req *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	h(recorder, req)
	return recorder.Result(), nil
}

func newClient(t *testing.T, config Config, handler inMemory) *Client {
	t.Helper()
	if config.Credentials == "" {
		config.AccessToken = "secret"
	}
	config.Transport, config.FirstDelay = handler, time.Microsecond
	c, err := New(config)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func refuse(w http.ResponseWriter, code int, status string) {
	w.WriteHeader(code)
	fmt.Fprintf(w, `{"error":{"code":%d,"status":%q,"message":"no"}}`, code, status)
}

var topic = Request{Service: PubSub, Name: "projects/p/topics/t"}

func TestRetries(t *testing.T) {
	for _, test := range []struct {
		codes    []int // the last one repeats
		calls    int
		want     int
		repeated bool
	}{
		{[]int{503, 429, 200}, 3, 0, false},
		{[]int{404}, 1, 404, false},
		{[]int{500}, maxAttempts, 500, true},
		{[]int{502, 409}, 2, 409, true},
		{[]int{429, 409}, 2, 409, false},
	} {
		calls := 0
		c := newClient(t, Config{}, func(w http.ResponseWriter, r *http.Request) {
			if body, _ := io.ReadAll(r.Body); string(body) != `"x"` {
				t.Errorf("attempt %d sent %q", calls, body)
			}
			refuse(w, test.codes[min(calls, len(test.codes)-1)], "X")
			calls++
		})
		err := c.Do(t.Context(), Request{Method: http.MethodPut, Service: PubSub, Name: topic.Name, Body: "x"}, nil)
		refusal, _ := errors.AsType[*Error](err)
		if calls != test.calls || Code(err) != test.want || refusal != nil && refusal.Repeated != test.repeated {
			t.Errorf("%v: %d calls, %#v", test.codes, calls, err)
		}
	}
}

func TestRetryAfterIsHonouredAndBounded(t *testing.T) {
	for header, want := range map[string]time.Duration{"7": 7 * time.Second, "999999": longestRetryAfter} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			c := newClient(t, Config{}, func(w http.ResponseWriter, _ *http.Request) {
				if time.Since(start) == 0 {
					w.Header().Set("Retry-After", header)
					refuse(w, 429, "RESOURCE_EXHAUSTED")
				}
			})
			if err := c.Do(t.Context(), topic, nil); err != nil || time.Since(start) != want {
				t.Errorf("waited %v, want %v: %v", time.Since(start), want, err)
			}
		})
	}
}

func TestNamesStayText(t *testing.T) {
	var got *url.URL
	c := newClient(t, Config{}, func(_ http.ResponseWriter, r *http.Request) { got = r.URL })
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.StringMatching(`[a-z.%?#:+ \\é]{0,6}`).Draw(t, "name")
		err := c.Do(context.Background(), Request{Service: PubSub, Name: "topics/" + name}, nil)
		if name == "" || name == "." || name == ".." {
			if err == nil {
				t.Fatal("a collapsing segment was sent")
			}
			return
		}
		if err != nil || got.Path != "/v1/topics/"+name || got.RawQuery != "" || strings.Contains(got.EscapedPath(), ":") {
			t.Fatalf("sent %v: %v", got, err)
		}
	})
}

func TestRedirects(t *testing.T) {
	for location, followed := range map[string]bool{
		"https://pubsub.googleapis.com/moved": true,
		"https://elsewhere.test/moved":        false,
		"http://pubsub.googleapis.com/moved":  false,
	} {
		arrived := false
		c := newClient(t, Config{}, func(w http.ResponseWriter, r *http.Request) {
			if arrived = r.URL.Path == "/moved"; !arrived {
				http.Redirect(w, r, location, http.StatusTemporaryRedirect)
			}
		})
		if err := c.Do(t.Context(), topic, nil); arrived != followed || errors.Is(err, errRedirect) == followed {
			t.Errorf("%s: arrived %v, error %v", location, arrived, err)
		}
	}
}

func TestOversizedAnswer(t *testing.T) {
	c := newClient(t, Config{}, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, strings.Repeat(" ", maxResponse+1)) })
	if err := c.Do(t.Context(), topic, nil); err == nil || !strings.Contains(err.Error(), "limit of 32 MiB") {
		t.Errorf("got %v", err)
	}
}

func TestUserProjectOverride(t *testing.T) {
	for want, config := range map[string]Config{
		"":      {BillingProject: "payer"},
		"p":     {UserProjectOverride: true},
		"payer": {UserProjectOverride: true, BillingProject: "payer"},
	} {
		got := "no request"
		c := newClient(t, config, func(_ http.ResponseWriter, r *http.Request) { got = r.Header.Get("X-Goog-User-Project") })
		if err := c.Do(t.Context(), topic, nil); err != nil || got != want {
			t.Errorf("charged %q, want %q: %v", got, want, err)
		}
	}
}

func TestList(t *testing.T) {
	pages := map[string]string{"": `{"n":[1,2],"nextPageToken":"a&b"}`, "a&b": `{"nextPageToken":"c"}`, "c": `{"n":[3]}`}
	c := newClient(t, Config{}, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, pages[r.FormValue("pageToken")]) })
	if got, err := List[int](t.Context(), c, topic, "n"); err != nil || !slices.Equal(got, []int{1, 2, 3}) {
		t.Errorf("got %v, %v", got, err)
	}
	pages["c"] = pages[""]
	if _, err := List[int](t.Context(), c, topic, "n"); err == nil {
		t.Error("a loop of pages was accepted")
	}
}

func TestWait(t *testing.T) {
	for last, want := range map[string]string{
		`{"done":true}`:     "",
		`{"status":"DONE"}`: "",
		`{"done":true,"error":{"code":9,"message":"busy"}}`: "busy (400 FAILED_PRECONDITION)",
		`{"status":"DONE","statusMessage":"no quota"}`:      "no quota (500 UNKNOWN)",
	} {
		var polls atomic.Int32
		c := newClient(t, Config{}, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/v1/projects/p/locations/l/operations/op" {
				t.Errorf("polled %s", r.URL)
			}
			fmt.Fprint(w, []string{`{"status":"RUNNING"}`, `{}`, last}[polls.Add(1)-1])
		})
		got := ""
		if err := c.Wait(t.Context(), Container, "projects/p/locations/l", Operation{Name: "op"}); err != nil {
			got = err.Error()
		}
		if got != want || polls.Load() != 3 {
			t.Errorf("%s: %q after %d polls", last, got, polls.Load())
		}
	}

	c := newClient(t, Config{}, func(w http.ResponseWriter, _ *http.Request) { refuse(w, 404, "NOT_FOUND") })
	if err := c.Wait(t.Context(), ServiceUsage, "", Operation{Name: "operations/x"}); err == nil || IsNotFound(err) {
		t.Errorf("a lost operation gave %#v", err)
	}
}

func TestOnlyTheAPISaysNotFound(t *testing.T) {
	c := newClient(t, Config{}, http.NotFound)
	if err := c.Do(t.Context(), topic, nil); err == nil || IsNotFound(err) || !strings.Contains(err.Error(), "pubsub_custom_endpoint") {
		t.Errorf("a web server's 404 gave %#v", err)
	}
	c = newClient(t, Config{}, func(http.ResponseWriter, *http.Request) {})
	if err := c.Do(t.Context(), topic, new(any)); err == nil {
		t.Error("an empty answer passed for a resource")
	}
}

func TestWaitOutlastsAnOutage(t *testing.T) {
	polls := 0
	c := newClient(t, Config{}, func(w http.ResponseWriter, _ *http.Request) {
		if polls++; polls <= 2*maxAttempts {
			refuse(w, 503, "UNAVAILABLE")
		} else {
			fmt.Fprint(w, `{"done":true}`)
		}
	})
	if err := c.Wait(t.Context(), ServiceUsage, "", Operation{Name: "operations/x"}); err != nil {
		t.Error(err)
	}
}

func TestBrokenHTTP2ConnectionsAreTransient(t *testing.T) {
	for text, want := range map[string]bool{
		"http2: client connection lost":                                 true,
		"stream error: stream ID 3; INTERNAL_ERROR; received from peer": true,
		"Forbidden": false,
	} {
		if got := transient(&url.Error{Op: "Get", URL: "https://api.test", Err: errors.New(text)}); got != want {
			t.Errorf("%s: got %v", text, got)
		}
	}
}

// recovering is a client, with its real pauses, whose server gives one answer
// until a time has passed.
func recovering(t *testing.T, after time.Duration, code int, details string) *Client {
	start := time.Now()
	c := newClient(t, Config{}, func(w http.ResponseWriter, _ *http.Request) {
		if time.Since(start) < after {
			w.WriteHeader(code)
			fmt.Fprintf(w, `{"error":{"message":"no","details":[%s]}}`, details)
		}
	})
	c.config.FirstDelay = firstDelay
	return c
}

func TestWhatIsWaitedOut(t *testing.T) {
	const off = `{"reason":"SERVICE_DISABLED","metadata":{"service":"%s.googleapis.com"}}`
	for name, test := range map[string]struct {
		lasts   time.Duration
		code    int
		details string
		passes  bool
	}{
		"a minute's quota":      {80 * time.Second, 429, "", true},
		"an older API's quota":  {80 * time.Second, 403, `{"reason":"RATE_LIMIT_EXCEEDED"}`, true},
		"a quota that lasts":    {time.Hour, 429, "", false},
		"a delay that is named": {20 * time.Minute, 503, `{"retryDelay":"200.5s"}`, true},
		"a request timeout":     {time.Second, 408, "", true},
		"an API just enabled":   {80 * time.Second, 403, fmt.Sprintf(off, "pubsub"), true},
		"an API that is off":    {time.Millisecond, 403, fmt.Sprintf(off, "iam"), false},
	} {
		synctest.Test(t, func(t *testing.T) {
			c := recovering(t, test.lasts, test.code, test.details)
			c.NoteEnabled("pubsub.googleapis.com")
			if err := c.Do(t.Context(), topic, nil); (err == nil) != test.passes {
				t.Errorf("%s: got %v", name, err)
			}
		})
	}
}

func TestAnOutageOfTheTokenServiceIsRetried(t *testing.T) {
	const user = `{"type":"authorized_user","client_id":"c","client_secret":"s","refresh_token":"r","token_uri":"https://tokens.test/token"}`
	for code, passes := range map[int]bool{503: true, 400: false} {
		refusals := 0
		c := newClient(t, Config{Credentials: user}, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			if r.URL.Path == "/token" && refusals < 4 {
				refusals++
				w.WriteHeader(code)
			}
			fmt.Fprint(w, `{"access_token":"t","expires_in":3600}`)
		})
		if err := c.Do(t.Context(), topic, nil); (err == nil) != passes {
			t.Errorf("after %d answers of %d: %v", refusals, code, err)
		}
	}
}
