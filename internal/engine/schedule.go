package engine

import "sync"

// flow is what a task inherits from all that it waits for.
type flow struct {
	// failed tasks and excluded tasks do not run.
	failed   bool
	excluded bool
	// partial is set below a resource with an excluded instance. That excludes
	// the resources there, but not the outputs.
	partial bool
	// curtailed is set at and below a resource whose value lacks an instance that
	// is configured, but that this run does not create.
	curtailed bool
	// changed is set at and below a resource with a pending change.
	changed bool
	// deferredBy is the first cell upstream whose own trouble defers this one.
	deferredBy *cell
	// blind is set at and below a cell that is deferred because it cannot be planned
	// yet. One that is deferred without it waits only for the sake of order.
	blind bool
	// reread is set at and below a cell whose objects may be lost with a replaced one.
	reread bool
}

// carry says how much of a flow passes along an edge.
type carry uint8

const (
	carryAll carry = iota
	carryFailure
	carryNothing
)

func (f *flow) inherit(from flow, how carry) {
	if f.failed = f.failed || from.failed && how != carryNothing; how != carryAll {
		return
	}
	f.excluded = f.excluded || from.excluded
	f.partial = f.partial || from.partial
	f.curtailed = f.curtailed || from.curtailed
	f.changed = f.changed || from.changed
	f.blind = f.blind || from.blind
	f.reread = f.reread || from.reread
	if by := from.deferredBy; by != nil && (f.deferredBy == nil || by.before(f.deferredBy)) {
		f.deferredBy = by
	}
}

// task is a piece of work that runs once all it waits for is done. No task ever
// blocks on another, so the workers are also the limit on provider calls.
type task struct {
	flow
	// work is nil for a join, which only passes the word on.
	work       work
	waiting    int
	held       bool
	done       bool
	dependents []edge
}

// work may hand back a batch, and its task is then done when the batch is.
type work interface{ run() *batch }

type workFunc func() *batch

func (f workFunc) run() *batch { return f() }

// batch is n pieces of work that may run side by side, and one after them all.
type batch struct {
	n    int
	each func(i int)
	then func() // may be nil

	started, finished int
}

// edge leads to a waiting task.
type edge struct {
	to  *task
	how carry
}

type job struct {
	task  *task
	batch *batch
}

// scheduler runs tasks, which may add further tasks as they go.
type scheduler struct {
	// guard runs one piece of work, and reports whether it ran to its end.
	guard func(func()) bool

	// spare, if set, gives a worker that has no task something to do, or nil. Nothing
	// waits for such work, so it may outlast a drain. It is called with the lock held.
	spare func() func()

	mu    sync.Mutex
	queue []job
	// limit is the most workers that there may be; 0 outside a drain. They start as they are needed.
	limit, workers int
	// asleep counts the workers that wait to be woken, and busy those that work on a task.
	asleep, busy  int
	wake, drained sync.Cond
}

// hold keeps a new task from running until release, while it gets its edges.
func (t *task) hold(w work) {
	t.work, t.held = w, true
}

// after makes t wait for another task. t must be held, or waiting for the caller.
func (s *scheduler) after(t, other *task, how carry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !other.done {
		t.waiting++
		other.dependents = append(other.dependents, edge{t, how})
	} else {
		t.inherit(other.flow, how)
	}
}

func (s *scheduler) release(t *task) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if t.held = false; t.waiting == 0 && !s.enqueue(t) {
		s.finish(t)
	}
}

// enqueue queues a ready task, unless it has nothing to do.
func (s *scheduler) enqueue(t *task) bool {
	if t.work == nil || t.failed || t.excluded {
		return false
	}
	s.push(job{task: t})
	return true
}

func (s *scheduler) push(j job) {
	s.queue = append(s.queue, j)
	s.rouse()
}

// rouse has one more worker look for work, if the limit allows.
func (s *scheduler) rouse() {
	switch {
	case s.asleep > 0:
		s.asleep--
		s.wake.Signal()
	case s.workers < s.limit:
		s.workers++
		go s.worker()
	}
}

// offerSpare says that there is more spare work.
func (s *scheduler) offerSpare() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rouse()
}

func (s *scheduler) finish(t *task) {
	for finished := []*task{t}; len(finished) > 0; {
		t, finished = finished[len(finished)-1], finished[:len(finished)-1]
		for _, e := range t.dependents {
			e.to.inherit(t.flow, e.how)
			if e.to.waiting--; e.to.waiting == 0 && !e.to.held && !s.enqueue(e.to) {
				finished = append(finished, e.to)
			}
		}
		t.done, t.dependents = true, nil
	}
}

// drain works until no task can run.
func (s *scheduler) drain(limit int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.wake.L == nil {
		s.wake.L, s.drained.L = &s.mu, &s.mu
	}
	s.limit = limit
	s.rouse()
	for len(s.queue) > 0 || s.busy > 0 {
		s.drained.Wait()
	}
	s.limit, s.asleep = 0, 0
	s.wake.Broadcast()
}

func (s *scheduler) worker() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.limit > 0 {
		if len(s.queue) > 0 {
			s.take()
		} else if !s.takeSpare() {
			s.asleep++
			s.wake.Wait()
		}
	}
	s.workers--
}

// take does the piece of work at the head of the queue, and leaves what remains to another worker.
func (s *scheduler) take() {
	j := s.queue[0]
	if j.batch == nil || j.batch.started == j.batch.n-1 {
		s.queue = s.queue[1:]
	}
	if len(s.queue) > 0 {
		s.rouse()
	}
	s.busy++
	if j.batch == nil {
		s.start(j.task)
	} else {
		s.step(j)
	}
	s.busy--
	if len(s.queue) == 0 && s.busy == 0 {
		s.drained.Signal()
	}
}

// takeSpare does a piece of spare work, and reports whether there was one.
func (s *scheduler) takeSpare() bool {
	if s.spare == nil {
		return false
	}
	work := s.spare()
	if work == nil {
		return false
	}
	s.rouse()
	s.mu.Unlock()
	defer s.mu.Lock()
	work()
	return true
}

// unlocked runs work of a task outside the lock.
func (s *scheduler) unlocked(t *task, f func()) {
	s.mu.Unlock()
	ok := s.guard(f)
	s.mu.Lock()
	if !ok {
		t.failed = true
	}
}

func (s *scheduler) start(t *task) {
	var b *batch
	s.unlocked(t, func() { b = t.work.run() })
	switch {
	case b == nil:
		s.finish(t)
	case b.n == 0:
		s.conclude(job{t, b})
	case b.n == 1:
		s.unlocked(t, func() { b.each(0) })
		s.conclude(job{t, b})
	default:
		s.push(job{t, b})
	}
}

// step does the next piece of a batch.
func (s *scheduler) step(j job) {
	b := j.batch
	i := b.started
	b.started++
	s.unlocked(j.task, func() { b.each(i) })
	if b.finished++; b.finished == b.n {
		s.conclude(j)
	}
}

func (s *scheduler) conclude(j job) {
	if j.batch.then != nil && !j.task.failed {
		s.unlocked(j.task, j.batch.then)
	}
	s.finish(j.task)
}
