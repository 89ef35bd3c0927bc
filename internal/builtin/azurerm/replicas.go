package azurerm

import (
	"context"
	"fmt"
	"time"

	"github.com/tenon-iac/tenon/internal/builtin/kit"
	"github.com/tenon-iac/tenon/internal/cloud/arm"
)

const (
	// agreeingReads is how many reads in a row settle what the replicas have.
	agreeingReads = 5
	// spreadLimit is how long a write may take to reach all replicas.
	spreadLimit = 5 * time.Minute
	// Between agreeing reads pass this many of their round trips, up to
	// longestPause: seconds against Azure, and no time against a local sandbox.
	tripsBetweenReads = 4
	longestPause      = 5 * time.Second
)

// find reads an object. It gives nil for a replicated one only if several reads miss it.
func (r resource) find(ctx context.Context, t target) (kit.Doc, error) {
	for tries := 0; ; tries++ {
		doc, err := t.get(ctx, "")
		if doc != nil || err != nil || !r.replicated || tries+1 == agreeingReads {
			return doc, err
		}
		if err := arm.Sleep(ctx, arm.Backoff(tries)); err != nil {
			return nil, err
		}
	}
}

// awaitReplicas waits until several reads in a row show the write just made, so
// that what depends on the object, and the next plan, find it. The last read
// that showed it becomes the operation's answer.
func (r resource) awaitReplicas(ctx context.Context, t target, op *kit.Op) error {
	var latest kit.Doc
	settled := false
	err := persist(ctx, op, spreadLimit, func() (string, error) {
		var pause time.Duration
		for range agreeingReads {
			if err := arm.Sleep(ctx, pause); err != nil {
				return "", err
			}
			start := time.Now()
			doc, err := t.get(ctx, "")
			if err != nil {
				return "", err
			}
			if doc == nil || !op.IsNew() && !op.Shows(doc) {
				return "the change to replicate", nil
			}
			latest = doc
			pause = min(tripsBetweenReads*time.Since(start), longestPause)
		}
		settled = true
		return "", nil
	})
	switch {
	case latest == nil && op.IsNew() && err != nil:
		return fmt.Errorf("%w: %w", kit.ErrUnseen, err)
	case latest == nil && op.IsNew():
		return kit.ErrUnseen
	case err != nil:
		return err
	case !settled:
		op.Warn("", "Change has not replicated", "Azure accepted the change to %s, but after %s not every read shows it.", t.id, spreadLimit)
	}
	if latest == nil {
		return nil
	}
	op.Answer = latest
	return r.complete(ctx, t, op, latest)
}
