package render

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/engine"
	"github.com/tenon-iac/tenon/internal/plan"
)

const (
	// flushEvery bounds how long a line about a read, or of a provisioner's output,
	// waits. Those can come so fast that a system call for each would be felt.
	flushEvery = 100 * time.Millisecond
	// remindEvery is how often a slow step says that it is still running.
	remindEvery = 10 * time.Second
)

// Progress prints the engine's events as they happen, and reminds the user of
// slow steps. It is safe for concurrent use.
type Progress struct {
	mu      sync.Mutex
	out     *bufio.Writer
	running map[runningKey]*runningStep
	// write prints an event; a reminder is a Progress event with Elapsed set.
	write func(engine.Event)
	// style says which secrets to hide in IDs and messages.
	style Style
	stop  chan struct{}
}

type runningKey struct {
	object addr.Object
	step   engine.Step
}

type runningStep struct {
	started    engine.Event
	since, due time.Time
}

// NewProgress starts printing progress for a person. Close stops it.
func NewProgress(w io.Writer, style Style) *Progress {
	p := newProgress(w)
	p.style = style
	p.write = func(e engine.Event) {
		if line := progressLine(e); line != "" {
			ink := Bold
			if e.Step == engine.Provisioning && e.Phase == engine.Progress {
				ink = Plain
			}
			fmt.Fprintln(p.out, style.Paint(ink, CleanLine(style.Unsigned(e.Object.String())+line)))
		}
	}
	go p.watch()
	return p
}

// NewResults is NewProgress for use above a live area, which shows what is running. It prints
// a line for each step that has ended, other than a refresh, and what steps have to say.
func NewResults(w io.Writer, style Style) *Progress {
	p := newProgress(w)
	p.style = style
	p.write = func(e engine.Event) {
		address := style.Unsigned(e.Object.String())
		if style.Width > 0 && Cells(address+progressLine(e)) >= style.Width {
			e.ID = ""
		}
		switch {
		case e.Phase == engine.Failed && e.Step != engine.Provisioning:
			fmt.Fprintln(p.out, style.Red(CleanLine(address+": "+EventText(e))))
		case e.Phase == engine.Finished && progressLine(e) != "", e.Message != "":
			fmt.Fprintln(p.out, CleanLine(address+progressLine(e)))
		}
	}
	go p.watch()
	return p
}

func newProgress(w io.Writer) *Progress {
	return &Progress{out: bufio.NewWriterSize(w, 64<<10), running: map[runningKey]*runningStep{}, stop: make(chan struct{})}
}

// Observe is an engine.Observer. The start and the end of a create, update or
// delete are written before it returns, so the log of a killed apply has them.
func (p *Progress) Observe(e engine.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	e.ID, e.Message = p.hideSecrets(e.ID), p.hideSecrets(e.Message)
	key := runningKey{e.Object, e.Step}
	switch {
	case e.Step == engine.Provisioning: // the create or delete around it reminds
	case e.Phase == engine.Started:
		now := time.Now()
		p.running[key] = &runningStep{e, now, now.Add(remindEvery)}
	case e.Phase != engine.Progress:
		delete(p.running, key)
	}
	p.write(e)
	if e.Step == engine.Creating || e.Step == engine.Updating || e.Step == engine.Deleting || e.Step == engine.Invoking {
		p.out.Flush()
	}
}

// Expect takes the plan that is to be applied, to learn which secrets its
// IDs and its provisioners' output may hold.
func (p *Progress) Expect(pl *plan.Plan) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.style = p.style.forPlan(pl)
}

func (p *Progress) hideSecrets(text string) string {
	return p.style.Unsigned(p.style.copies.hide(text))
}

// Flush writes what is buffered. Call it before printing anything else.
func (p *Progress) Flush() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.out.Flush()
}

// Close flushes and stops the reminders.
func (p *Progress) Close() {
	close(p.stop)
	p.Flush()
}

func (p *Progress) watch() {
	ticker := time.NewTicker(flushEvery)
	defer ticker.Stop()
	for {
		select {
		case <-p.stop:
			return
		case now := <-ticker.C:
			p.remind(now)
			p.Flush()
		}
	}
}

func (p *Progress) remind(now time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	byAddress := func(a, b *runningStep) int { return a.started.Object.Compare(b.started.Object) }
	for _, step := range slices.SortedFunc(maps.Values(p.running), byAddress) {
		if now.Before(step.due) {
			continue
		}
		e := step.started
		e.Phase, e.Message, e.Elapsed = engine.Progress, "", now.Sub(step.since).Truncate(remindEvery)
		step.due = step.since.Add(e.Elapsed + remindEvery)
		p.write(e)
	}
}

// wordsFor is how a step is spoken of: while it runs, and once it is over.
func wordsFor(step engine.Step) (doing, noun string) {
	words := [...][2]string{
		engine.Refreshing:   {"Refreshing state", "Refresh"},
		engine.Reading:      {"Reading", "Read"},
		engine.Importing:    {"Importing", "Import"},
		engine.Creating:     {"Creating", "Creation"},
		engine.Updating:     {"Modifying", "Modifications"},
		engine.Deleting:     {"Destroying", "Destruction"},
		engine.Provisioning: {"Provisioning with 'local-exec'", "Provisioning"},
		engine.Opening:      {"Opening", "Open"},
		engine.Renewing:     {"Renewing", "Renew"},
		engine.Invoking:     {"Invoking", "Invocation"},
		engine.Closing:      {"Closing", "Close"},
	}[step]
	return words[0], words[1]
}

// progressLine is what follows the address, or "" for an event that a person
// need not see. A failure is left to its diagnostic.
func progressLine(e engine.Event) string {
	quiet := e.Step == engine.Refreshing || e.Step == engine.Provisioning
	switch {
	case e.Phase == engine.Failed, e.Phase == engine.Finished && quiet:
		return ""
	case e.Phase == engine.Progress && e.Step == engine.Provisioning:
		return " (local-exec): " + e.Message
	}
	return ": " + EventText(e)
}

// EventText puts any event into Terraform's words.
func EventText(e engine.Event) string {
	doing, noun := wordsFor(e.Step)
	id := ""
	if e.ID != "" && (e.Step != engine.Deleting || e.Phase != engine.Finished) {
		id = e.IDKey + "=" + e.ID
	}
	switch {
	case e.Phase == engine.Started:
		return doing + "..." + bracketed(id)
	case e.Phase == engine.Finished:
		return noun + " complete after " + wholeSeconds(e.Elapsed) + bracketed(id)
	case e.Phase == engine.Failed:
		return noun + " errored after " + wholeSeconds(e.Elapsed)
	case e.Message != "":
		return e.Message
	}
	return "Still " + strings.ToLower(doing) + "..." + bracketed(strings.TrimPrefix(id+", "+wholeSeconds(e.Elapsed)+" elapsed", ", "))
}

func bracketed(text string) string {
	if text == "" {
		return ""
	}
	return " [" + text + "]"
}

func wholeSeconds(d time.Duration) string { return d.Round(time.Second).String() }
