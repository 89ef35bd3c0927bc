package engine

import (
	"slices"

	"github.com/tenon-iac/tenon/internal/change"
)

// checkReaders lists the data sources of check blocks that the round reads.
func (o *order) checkReaders() []*resource {
	readers := o.blocksWith(func(action change.Action) bool { return action == change.Read })
	return slices.DeleteFunc(readers, func(r *resource) bool { return r.config.Check == nil })
}

// connectChecks has those data sources read after the round's changes, since a check is
// about what the apply leaves. It leaves out the changes that themselves wait for one.
func (o *order) connectChecks(readers []*resource) {
	if len(readers) == 0 {
		return
	}
	writers := o.blocksWith(change.Action.Writes)
	for _, reader := range readers {
		for _, writer := range writers {
			if !slices.Contains(writer.dependencies, reader.addr) {
				o.wait(reader.node.id, writer.node.id, carryNothing, checkLast)
			}
		}
		for _, group := range o.groups {
			if !group.depends.has(reader.addr) {
				o.wait(reader.node.id, group.vertex, carryNothing, checkLast)
			}
		}
	}
}

// blocksWith lists, once each, the blocks that have a planned change of a wanted kind.
func (o *order) blocksWith(wanted func(change.Action) bool) (blocks []*resource) {
	seen := map[*resource]bool{}
	for _, c := range o.applier.plan.Changes {
		if !wanted(c.Action) {
			continue
		}
		if r := o.applier.walk.graph.resource(c.Addr.Block()); r != nil && !seen[r] {
			seen[r], blocks = true, append(blocks, r)
		}
	}
	return blocks
}
