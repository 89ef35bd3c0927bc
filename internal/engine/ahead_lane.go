package engine

import (
	"context"
	"time"

	"github.com/hashicorp/hcl/v2"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/provider"
)

// lane is the reads that wait for one provider, in all its configurations. Idle workers
// take them, which keeps to the limit on calls. A wide lane also has readers of its
// own, as many as its pace allows. The readAhead's lock guards it.
type lane struct {
	ahead   *readAhead
	source  addr.Provider
	waiting []addr.Object

	wide    provider.WideReader // nil unless the lane is wide
	readers int
	pace    pace
}

// laneOf finds or makes a provider's lane. The caller holds the lock.
func (a *readAhead) laneOf(source addr.Provider) *lane {
	for _, l := range a.lanes {
		if l.source == source {
			return l
		}
	}
	l := &lane{ahead: a, source: source}
	if wide := a.wideReader(source); wide != nil && a.planner.walk.engine.Parallelism <= 0 {
		l.wide, l.pace = wide, newPace(wide.ReadWidth()-DefaultParallelism)
	}
	a.lanes = append(a.lanes, l)
	return l
}

// widen gives a lane the readers that it may have and has work for. The caller holds the lock.
func (a *readAhead) widen(l *lane) {
	for l.readers < l.pace.width {
		work := a.next(l)
		if work == nil {
			return
		}
		l.readers++
		go func() {
			work()
			a.mu.Lock()
			defer a.mu.Unlock()
			l.readers--
			a.widen(l)
		}()
	}
}

// throttledPause lets the other reads of a lane end, and a cloud's allowance grow again.
const throttledPause = 5 * time.Second

// read makes one read, and sets a wide lane's pace by it. If the provider gives up because
// it is throttled, the width may be to blame, so the lane loses that and the read gets one more try.
func (l *lane) read(ctx context.Context, running provider.Provider, req provider.ReadRequest) (provider.Result, hcl.Diagnostics) {
	if l.wide == nil {
		return running.Read(ctx, req)
	}
	l.ahead.mu.Lock()
	narrow := l.pace.most == 0 && l.readers == 0
	l.ahead.mu.Unlock()

	began := time.Now()
	result, diags := running.Read(ctx, req)
	throttled := !narrow && diags.HasErrors() && l.wide.Throttled(diags)

	l.ahead.mu.Lock()
	if throttled {
		l.pace = newPace(0)
	}
	l.pace.note(req.Type, time.Since(began))
	l.ahead.widen(l)
	l.ahead.mu.Unlock()
	if !throttled {
		return result, diags
	}
	select {
	case <-ctx.Done():
		return result, diags
	case <-time.After(throttledPause):
		return running.Read(ctx, req)
	}
}

// pace is how many reads may run beside the workers' own. Plugins retry a throttled
// request without a word, so all that shows of it is an answer that comes late.
type pace struct {
	width, most int
	// fastest is the shortest read of each type so far.
	fastest map[string]time.Duration
	// prompt counts the answers since the last late one, or since the width last grew.
	prompt int
}

const (
	// An answer is late if it takes twice the fastest of its type, and this much more.
	// That is more than a new connection takes, and less than the shortest Retry-After.
	lateBy = 700 * time.Millisecond
	// The width grows by widenBy after widenAfter prompt answers in a row, which a cloud that is throttling does not give.
	widenAfter, widenBy = 32, 8
)

func newPace(most int) pace {
	return pace{width: most, most: most, fastest: map[string]time.Duration{}}
}

// note takes the time of one read. Each late answer costs a quarter of the width, so a dozen take it all.
func (p *pace) note(typeName string, took time.Duration) {
	fastest, seen := p.fastest[typeName]
	if !seen || took < fastest {
		p.fastest[typeName], fastest = took, took
	}
	if took > 2*fastest+lateBy {
		p.width, p.prompt = p.width*3/4, 0
		return
	}
	p.prompt++
	if p.prompt == widenAfter {
		p.width, p.prompt = min(p.width+widenBy, p.most), 0
	}
}
