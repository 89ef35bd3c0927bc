package sim

import "time"

// chooseReplica sends every second request for a URL to a replica that is behind.
func (w *World) chooseReplica(c *Call) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.faults.Stale > 0 {
		request := c.Method + " " + c.Host + c.Path
		c.behind = w.behind[request]
		w.behind[request] = !c.behind
	}
}

// Misses reports whether the replica that answers this call has yet to hear of
// a write made at the given time. It is false unless Faults.Stale is set.
func (c *Call) Misses(written time.Time) bool {
	return c.behind && c.Now.Before(written.Add(c.Faults.Stale))
}
