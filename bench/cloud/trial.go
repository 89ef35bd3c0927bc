package main

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing/fstest"
	"time"

	"github.com/tenon-iac/tenon/internal/sandbox"
	"github.com/tenon-iac/tenon/internal/sandbox/sim"
)

// trial is what is the same for every cloud.
type trial struct {
	scratch, tenon, peer string
	env                  []string
	groups, runs         int
	faults               sim.Faults
}

// cost is what one plan took. Its CPU time includes the plugin's, and not the sandbox's.
type cost struct {
	wall, cpu                   time.Duration
	requests, throttled, atOnce int
}

func (c cost) String() string {
	return fmt.Sprintf("%.1f | %.1f | %d | %d | %d", c.wall.Seconds(), c.cpu.Seconds(), c.requests, c.throttled, c.atOnce)
}

// site is a cloud's objects in a sandbox, and the directory that manages them.
type site struct {
	dir     string
	env     []string
	sandbox *sandbox.Sandbox

	mu        sync.Mutex
	arrivals  []time.Time
	throttled int
}

// compare makes a cloud's objects, and times the peer's plan and tenon's.
func (t trial) compare(cloud string) (theirs, ours cost, err error) {
	s := &site{dir: filepath.Join(t.scratch, cloud)}
	text, err := shapes.ReadFile(cloud + ".tf")
	if err != nil {
		return theirs, ours, fmt.Errorf("the clouds are azure and google: %w", err)
	}
	if err := os.CopyFS(s.dir, fstest.MapFS{"main.tf": {Data: text}}); err != nil {
		return theirs, ours, err
	}
	if s.sandbox, err = sandbox.Start(context.Background(), sandbox.Options{Observe: s.observe}); err != nil {
		return theirs, ours, err
	}
	defer s.sandbox.Close()
	s.env = append(s.sandbox.Environ(t.env), fmt.Sprint("TF_VAR_n=", t.groups))
	for _, command := range [][]string{
		{t.peer, "init"},
		// The built-in providers make the objects in a moment, and write the plugins' state.
		{t.tenon, "apply", "-auto-approve", "-providers=builtin"},
		// The first use of a plugin reads it from disk, and tenon keeps its checksum.
		{t.tenon, "validate"},
	} {
		if _, err := s.run(command...); err != nil {
			return theirs, ours, err
		}
	}
	if theirs, err = t.plan(s, t.peer); err != nil {
		return theirs, ours, err
	}
	ours, err = t.plan(s, t.tenon)
	return theirs, ours, err
}

// plan gives the cost of a tool's median plan. It fails if a plan has an error or a change.
func (t trial) plan(s *site, tool string) (cost, error) {
	var costs []cost
	for range t.runs {
		s.sandbox.World.SetFaults(t.faults) // which fills the bucket
		s.count(0)
		c, err := s.run(tool, "plan", "-detailed-exitcode")
		if err != nil {
			return c, err
		}
		c.requests, c.throttled, c.atOnce = s.count(t.faults.Latency)
		costs = append(costs, c)
	}
	slices.SortFunc(costs, func(a, b cost) int { return cmp.Compare(a.wall, b.wall) })
	return costs[len(costs)/2], nil
}

func (s *site) run(command ...string) (cost, error) {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir, cmd.Env = s.dir, s.env
	began := time.Now()
	out, err := cmd.CombinedOutput()
	if err != nil {
		return cost{}, fmt.Errorf("%v: %w\n%s", command, err, out[max(len(out)-2000, 0):])
	}
	return cost{wall: time.Since(began), cpu: cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()}, nil
}

func (s *site) observe(r sim.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.arrivals = append(s.arrivals, time.Now())
	if r.Status == http.StatusTooManyRequests {
		s.throttled++
	}
}

// count sums up the requests since it was last called. Each was under way for one latency from its arrival.
func (s *site) count(latency time.Duration) (requests, throttled, atOnce int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	oldest := 0
	for i, at := range s.arrivals {
		for at.Sub(s.arrivals[oldest]) > latency {
			oldest++
		}
		atOnce = max(atOnce, i-oldest+1)
	}
	requests, throttled = len(s.arrivals), s.throttled
	s.arrivals, s.throttled = nil, 0
	return requests, throttled, atOnce
}
