package render

import (
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/change"
	"github.com/tenon-iac/tenon/internal/plan"
	"github.com/tenon-iac/tenon/internal/tally"
)

// The most keys that a line names: of what is destroyed, and of anything else.
const mostDestroyedKeys, mostKeys = 20, 3

// mostLinesInSight is how long a tree may be before it pushes what is above it off a small terminal.
const mostLinesInSight = 12

const deposedRemark = "the old object of a replacement"

// Summary writes a plan as trees, with a line for each change and equal instances folded.
// What destroys something, or takes a grant away, comes first. It shows no values.
func Summary(w io.Writer, pl *plan.Plan, s Style) error {
	p := newPrinter(w, s)
	if pl.Empty() && !pl.Errored {
		p.noChanges(pl)
		return p.Flush()
	}
	var destructive, others []leaf
	add := func(c *plan.Change, remarks ...string) {
		l := leafOf(c, remarks...)
		if c.Action.Deletes() || len(c.Evicts) > 0 {
			destructive = append(destructive, l)
		} else {
			others = append(others, l)
		}
	}
	for _, c := range shownOf(pl.Changes) {
		add(c)
	}
	doubtful := doubtfulPreviews(pl)
	for _, c := range shownOf(pl.Previews()) {
		if doubtful[c] {
			add(c, "perhaps, in a later round")
		} else {
			add(c, "in a later round")
		}
	}
	for _, d := range pl.Deferred {
		for _, at := range d.Endangered() {
			destructive = append(destructive, leaf{at.Instance, change.Delete, "perhaps, in a later round, which would ask first"})
		}
		if len(shownOf(d.Previews)) == 0 {
			others = append(others, deferredLeaf(d))
		}
		for _, i := range d.Invocations {
			others = append(others, leaf{at: i.Addr, note: "invoked; in a later round"})
		}
	}
	for _, i := range pl.Invocations {
		others = append(others, leaf{at: i.Addr, note: "invoked"})
	}
	var drift []leaf
	if pl.Mode == plan.RefreshOnly {
		for _, c := range shownOf(pl.Drift) {
			drift = append(drift, leafOf(c))
		}
	}
	p.titledTree(BoldRed, "Destroyed, replaced or revoked:", destructive, mostDestroyedKeys)
	title := "Other changes:"
	if len(destructive) == 0 {
		title = "Changes:"
	}
	lines := p.titledTree(Bold, title, others, mostKeys)
	if p.Terminal && lines > mostLinesInSight {
		p.titledTree(BoldRed, "Once more, what is destroyed, replaced or revoked:", destructive, mostDestroyedKeys)
	}
	p.titledTree(Bold, "Changed outside tenon, and to be recorded in the state:", drift, mostKeys)
	p.outputNames(pl.Outputs)
	if pl.Errored {
		p.put("\n", p.Headed(BoldRed, "Planning failed,", Plain, "so this is not the whole plan."), "\n")
	}
	if len(destructive)+len(others) > 0 {
		p.summary(pl)
	}
	return p.Flush()
}

// doubtfulPreviews are those that their round may not make, and of which neither a [*] nor another remark says so.
func doubtfulPreviews(pl *plan.Plan) map[*plan.Change]bool {
	doubtful := map[*plan.Change]bool{}
	for _, d := range pl.Deferred {
		for _, c := range d.Previews {
			doubtful[c] = (!d.Certain || c.Guessed) && !c.Open() && !c.Undecided && c.LostWith == nil
		}
	}
	return doubtful
}

// Tally says how the changes of a failed apply ended, and names every one that was skipped or is half done.
func Tally(w io.Writer, result tally.Result, s Style) error {
	p := newPrinter(w, s)
	text := fmt.Sprintf("%d succeeded, %d failed, %d skipped", result.Succeeded, result.Failed, len(result.Skipped))
	if len(result.HalfDone) > 0 {
		text += fmt.Sprintf(", %d half done", len(result.HalfDone))
	}
	if len(result.Later) > 0 {
		text += ", and " + counted(len(result.Later), "deferred block") + " not reached"
	}
	var skipped, halves []leaf
	for _, c := range result.Skipped {
		l := leaf{at: c.Addr.Instance, action: c.Action}
		if c.Addr.Deposed != "" {
			l.note = deposedRemark
		}
		skipped = append(skipped, l)
	}
	for _, c := range result.HalfDone {
		note := "destroyed, and not created again"
		if c.Action == change.CreateThenDelete {
			note = "created, and the old object is still there"
		}
		halves = append(halves, leaf{c.Addr.Instance, c.Action, note})
	}
	for _, d := range result.Later {
		skipped = append(skipped, deferredLeaf(d))
	}
	p.titledTree(BoldYellow, "Skipped:", skipped, math.MaxInt)
	p.titledTree(BoldRed, "Half done:", halves, math.MaxInt)
	p.put("\n", p.Headed(Bold, "Changes:", Plain, text+"."), "\n")
	return p.Flush()
}

// titledTree writes nothing if there are no leaves. It gives the number of branches that it wrote.
func (p printer) titledTree(ink Ink, title string, leaves []leaf, mostKeys int) int {
	if len(leaves) == 0 {
		return 0
	}
	tree := treeOf(leaves)
	p.put("\n", p.Paint(ink, title), "\n")
	p.branches(tree, "", mostKeys)
	return sizeOf(tree)
}

func (p printer) outputNames(outputs []*plan.OutputChange) {
	var names []string
	for _, o := range outputs {
		if o.Action != change.NoOp {
			names = append(names, CleanLine(o.Name))
		}
	}
	if len(names) > 0 {
		p.put("\n", p.Headed(Bold, "Outputs that change:", Plain, strings.Join(names, ", ")), "\n")
	}
}

func deferredLeaf(d *plan.Deferral) leaf {
	return leaf{at: d.Addr.Instance(addr.NoKey), note: "deferred, because " + cause(d.Cause)}
}

// leafOf says nothing that names the instance, so that equal ones can be folded.
func leafOf(c *plan.Change, last ...string) leaf {
	var remarks []string
	remark := func(when bool, text string) {
		if when && text != "" {
			remarks = append(remarks, text)
		}
	}
	remark(c.Action == change.Update, someOf(changedAttributes(c)))
	remark(len(c.ReplacePaths) > 0 && c.Action.Replaces(), "forced by "+someOf(pathNames(c.ReplacePaths)))
	remark(c.Action != change.Read, briefReasons[c.Reason])
	remark(c.Addr.Deposed != "", deposedRemark)
	remark(c.Action.Forgets(), "the old object leaves the state and is not destroyed")
	remark(c.SharedWith != nil, "the remote object stays")
	remark(len(c.Evicts) > 0, "takes away "+counted(len(c.Evicts), "grant"))
	remark(c.Overwrites && c.Action == change.Create && len(c.Evicts) == 0, "overwrites what is there")
	remark(c.Import != nil, "imported")
	remark(c.MovedFrom != nil, "moved")
	remark(c.Undecided || c.LostWith != nil, "if needed")
	return leaf{c.Addr.Instance, c.Action, strings.Join(append(remarks, last...), "; ")}
}

var briefReasons = map[plan.Reason]string{
	plan.ReplaceTainted:        "tainted",
	plan.ReplaceByRequest:      "asked for by -replace",
	plan.ReplaceByTriggers:     "replace_triggered_by",
	plan.DeleteNoConfig:        "not in the configuration",
	plan.DeleteNoModule:        "its module is not in the configuration",
	plan.DeleteNoMoveTarget:    "moved to an address that is not in the configuration",
	plan.DeleteCountIndex:      "beyond count",
	plan.DeleteEachKey:         "not in for_each",
	plan.DeleteDisabled:        "enabled is false",
	plan.DeleteWrongRepetition: "count or for_each was added or removed",
}

// changedAttributes lists those whose new value is known, or else those that become unknown.
func changedAttributes(c *plan.Change) []string {
	before, _ := c.Before.Unmark()
	after, _ := c.After.Unmark()
	if c.Action != change.Update || before.IsNull() || after.IsNull() || !after.IsKnown() {
		return nil
	}
	var known, unknown []string
	for _, name := range slices.Sorted(maps.Keys(after.Type().AttributeTypes())) {
		switch value := after.GetAttr(name); {
		case before.Type().HasAttribute(name) && value.RawEquals(before.GetAttr(name)):
		case value.IsKnown():
			known = append(known, name)
		default:
			unknown = append(unknown, name)
		}
	}
	if known == nil {
		return unknown
	}
	return known
}

// pathNames leaves out keys, which may be secret.
func pathNames(paths []cty.Path) (names []string) {
	for _, path := range paths {
		var steps []string
		for _, step := range path {
			if attribute, ok := step.(cty.GetAttrStep); ok {
				steps = append(steps, attribute.Name)
			}
		}
		names = append(names, strings.Join(steps, "."))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func someOf(names []string) string {
	const most = 4
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most-1], ", "), len(names)-most+1)
	}
	return strings.Join(names, ", ")
}
