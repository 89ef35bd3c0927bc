package state

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tenon-iac/tenon/internal/addr"
)

// replay is what a journal adds to one stored snapshot.
type replay struct {
	// continues is false if the journal never mentions the snapshot, which
	// someone else must then have written. Writes are all the journal's in that case.
	continues bool
	writes    []Write
	intents   []Intent // the operations without a result
	// begun is set if one of the intents was made after the snapshot's header or commit.
	begun  bool
	serial uint64 // the highest that the journal announces
}

func (j *journal) replayOnto(stored snapshotID) (*replay, error) {
	var (
		r      replay
		first  int   // the record that the stored snapshot descends from
		covers int64 // results before this offset are in the snapshot
	)
	for i, rec := range j.records {
		if rec.Snapshot == nil {
			continue
		}
		r.serial = max(r.serial, rec.Snapshot.Serial)
		if rec.Snapshot.names(stored) {
			r.continues, covers = true, rec.Covers
			if rec.Kind != recordCheckpoint {
				first = i
			}
		}
	}
	records := j.records[first:]
	if err := r.collectWrites(records, covers); err != nil {
		return nil, err
	}
	return &r, r.collectIntents(records)
}

func (r *replay) collectWrites(records []record, covers int64) error {
	d := newDecoder(nil)
	for _, rec := range records {
		if rec.Kind != recordFinish || rec.offset < covers {
			continue
		}
		writes, err := rec.writes(d)
		if err != nil {
			return fmt.Errorf("the record at byte %d: %w", rec.offset, err)
		}
		r.writes = append(r.writes, writes...)
	}
	return nil
}

func (r *replay) collectIntents(records []record) error {
	open, begun := map[objectRecord]intentRecord{}, map[objectRecord]bool{}
	for i, rec := range records {
		if i == 0 || rec.Kind == recordBegin {
			for _, intent := range rec.Intents {
				open[intent.objectRecord], begun[intent.objectRecord] = intent, i > 0
			}
		} else if rec.Kind == recordFinish && rec.Object != nil {
			delete(open, *rec.Object)
		}
	}
	intents := map[addr.Object]Intent{}
	for object, rec := range open {
		intent, err := rec.parse()
		if err != nil {
			return err
		}
		intents[intent.Object], r.begun = intent, r.begun || begun[object]
	}
	r.intents = sortedIntents(intents)
	return nil
}

func sortedIntents(intents map[addr.Object]Intent) []Intent {
	return slices.SortedFunc(maps.Values(intents), func(a, b Intent) int { return a.Object.Compare(b.Object) })
}
