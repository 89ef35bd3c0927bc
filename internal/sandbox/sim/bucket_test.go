package sim

import (
	"net/http"
	"testing"
	"time"
)

func TestBucketAllowsABurstAndThenItsRate(t *testing.T) {
	faults, err := ParseFaults("bucket,latency")
	if err != nil || faults.Latency != 100*time.Millisecond {
		t.Fatalf("got %+v and %v", faults, err)
	}
	b, now := buckets{}, time.Now()
	passing := func(method, host, path, principal string) (n int) {
		for range 300 {
			if b.take(&Call{Method: method, Host: host, Path: path, Token: &Token{Principal: principal}, Now: now, Faults: faults}) == nil {
				n++
			}
		}
		return n
	}
	for _, step := range []struct {
		name                          string
		wait                          time.Duration
		method, host, path, principal string
		want                          int
	}{
		{"the burst", 0, http.MethodGet, armHost, "/subscriptions/a/x", "me", 250},
		{"the same subscription", 0, http.MethodGet, armHost, "/Subscriptions/A/y", "me", 0},
		{"two seconds' worth", 2 * time.Second, http.MethodGet, armHost, "/subscriptions/a", "me", 50},
		{"a write", 0, http.MethodPut, armHost, "/subscriptions/a/x", "me", 300},
		{"another host", 0, http.MethodGet, "pubsub.googleapis.com", "/subscriptions/a/x", "me", 300},
		{"another subscription", 0, http.MethodGet, armHost, "/subscriptions/b/x", "me", 250},
		{"another principal", 0, http.MethodGet, armHost, "/subscriptions/a/x", "you", 250},
		{"a long rest", time.Hour, http.MethodGet, armHost, "/subscriptions/a/x", "me", 250},
	} {
		now = now.Add(step.wait)
		if got := passing(step.method, step.host, step.path, step.principal); got != step.want {
			t.Errorf("%s: %d calls passed, want %d", step.name, got, step.want)
		}
	}
}
