package live

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/engine"
	"github.com/tenon-iac/tenon/internal/render"
	"github.com/tenon-iac/tenon/internal/tally"
)

const (
	redrawEvery = 100 * time.Millisecond
	// mostSteps is how many running steps the area lists, if half the terminal holds them.
	mostSteps = 10
	barCells  = 20
)

// Board fills a screen's area with the progress of a plan or an apply. It is safe for concurrent use.
type Board struct {
	screen *Screen
	style  render.Style
	stop   chan struct{}

	mu sync.Mutex
	// work is nil while the area is not shown.
	work *work
}

// work is one walk of the engine.
type work struct {
	round int
	since time.Time
	// applying is nil in a plan, which counts the objects that it has read, of stored.
	applying     *tally.Round
	read, stored int
	running      map[stepKey]step
}

type stepKey struct {
	object addr.Object
	step   engine.Step
}

type step struct {
	engine.Event
	since time.Time
}

// NewBoard starts redrawing a screen. Close stops it.
func NewBoard(screen *Screen, style render.Style) *Board {
	b := &Board{screen: screen, style: style, stop: make(chan struct{})}
	go func() {
		ticker := time.NewTicker(redrawEvery)
		defer ticker.Stop()
		for {
			select {
			case <-b.stop:
				return
			case now := <-ticker.C:
				b.redraw(now)
			}
		}
	}()
	return b
}

// Planning shows the area for a plan that is to read so many objects, or with 0 an unknown number.
func (b *Board) Planning(round, objects int) { b.begin(&work{round: round, stored: objects}) }

// Applying shows the area for the apply of a round.
func (b *Board) Applying(round *tally.Round) {
	b.begin(&work{round: round.Plan.Round, applying: round})
}

func (b *Board) begin(w *work) {
	b.mu.Lock()
	defer b.mu.Unlock()
	w.since, w.running = time.Now(), map[stepKey]step{}
	b.work = w
}

// Observe is an engine.Observer.
func (b *Board) Observe(e engine.Event) {
	b.mu.Lock()
	defer b.mu.Unlock()
	w, key := b.work, stepKey{e.Object, e.Step}
	switch {
	case w == nil || e.Step == engine.Provisioning || e.Phase == engine.Progress:
	case e.Phase == engine.Started:
		w.running[key] = step{e, time.Now()}
	default:
		delete(w.running, key)
		if e.Step == engine.Refreshing {
			w.read++
		}
	}
}

// Hide removes the area until the next plan or apply.
func (b *Board) Hide() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.work = nil
	b.screen.Show(nil)
}

// Close removes the area for good.
func (b *Board) Close() {
	close(b.stop)
	b.screen.Close()
}

func (b *Board) redraw(now time.Time) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.work == nil {
		return
	}
	columns, rows := b.screen.Size()
	b.screen.Show(b.work.lines(b.style, now, columns-1, rows))
}

// lines draws the heading, and the steps that have run longest.
func (w *work) lines(style render.Style, now time.Time, columns, rows int) []string {
	lines := []string{w.heading(style, now, columns)}
	steps := slices.SortedFunc(maps.Values(w.running), func(a, b step) int {
		return cmp.Or(a.since.Compare(b.since), a.Object.Compare(b.Object))
	})
	shown := min(len(steps), mostSteps, max(rows/2-2, 0))
	names, widest := make([]string, shown), 0
	for i, s := range steps[:shown] {
		names[i] = render.CleanLine(style.Unsigned(s.Object.String()))
		widest = max(widest, render.Cells(names[i]))
	}
	for i, s := range steps[:shown] {
		lines = append(lines, w.stepLine(style, s, names[i], widest, now, columns))
	}
	if shown > 0 && shown < len(steps) {
		lines = append(lines, style.Dim(fmt.Sprintf("  and %d more", len(steps)-shown)))
	}
	return lines
}

func (w *work) heading(style render.Style, now time.Time, columns int) string {
	title, done, total, facts := "Planning", w.read, w.stored, ""
	switch {
	case w.applying != nil:
		n := w.applying.Counts()
		title, done, total = "Applying", n.Done+n.Failed, n.Total
		facts = fmt.Sprintf("%d of %d done, ", n.Done, n.Total)
		if n.Failed > 0 {
			facts += fmt.Sprintf("%d failed, ", n.Failed)
		}
	case total > 0:
		facts = fmt.Sprintf("%d of %d read, ", min(done, total), total)
	case done > 0:
		facts = fmt.Sprintf("%d read, ", done)
	}
	title += fmt.Sprint(" round ", w.round)
	facts += clock(now.Sub(w.since))
	bar := ""
	if cells := min(barCells, columns-len(title)-len(facts)-4); total > 0 && cells >= barCells/4 {
		full := cells * min(done, total) / total
		bar = style.Green(strings.Repeat("━", full)) + style.Dim(strings.Repeat("─", cells-full)) + "  "
	}
	return style.Bold(title) + "  " + bar + facts
}

// stepLine gives up, for lack of room, first the name of what waits and then the middle of the step's own.
func (w *work) stepLine(style render.Style, s step, name string, widest int, now time.Time, columns int) string {
	const aside = len("  destroying ") + len(" 10m10s") + len("  holds up 100")
	room := max(min(widest, columns-aside), 8)
	name = render.Shorten(name, room)
	name += strings.Repeat(" ", room-render.Cells(name))
	doing := fmt.Sprintf("  %-10s ", verbs[s.Step])
	line := fmt.Sprintf("%s %6s", name, clock(now.Sub(s.since)))
	return style.Cyan(doing) + line + style.Dim(w.heldUp(s, columns-len(doing)-render.Cells(line)))
}

func (w *work) heldUp(s step, room int) string {
	if w.applying == nil {
		return ""
	}
	n, nearest := w.applying.Waiting(s.Event)
	if n == 0 {
		return ""
	}
	text := fmt.Sprint("  holds up ", n)
	const shortestName = 16
	name := ": " + nearest.String()
	if room -= len(text); room >= min(shortestName, render.Cells(name)) {
		text += render.Shorten(name, room)
	}
	return text
}

var verbs = map[engine.Step]string{
	engine.Refreshing: "reading", engine.Reading: "reading", engine.Importing: "importing", engine.Creating: "creating", engine.Updating: "updating",
	engine.Deleting: "destroying", engine.Opening: "opening", engine.Renewing: "renewing", engine.Closing: "closing", engine.Invoking: "invoking",
}

func clock(d time.Duration) string { return d.Truncate(time.Second).String() }
