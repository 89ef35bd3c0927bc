package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tenon-iac/tenon/internal/plan"
	"github.com/tenon-iac/tenon/internal/schema"
)

// deferred writes the work that waits for a later round.
func (p printer) deferred(pl *plan.Plan) {
	if len(pl.Deferred) == 0 {
		return
	}
	p.put("\n", p.Bold(p.Cyan("Deferred to a later round of the same apply:")), "\n")
	for _, d := range pl.Deferred {
		p.deferral(d, pl.Schemas)
	}
	p.paragraph("tenon plans the deferred blocks again once the values that they wait for are known. Approving this plan approves the previews; a round that goes beyond them needs approval of its own.")
}

func (p printer) deferral(d *plan.Deferral, schemas schema.Set) {
	p.put("\n")
	p.line(2, p.Bold("# "+CleanLine(d.Addr.String())), " is ", p.Bold(p.Cyan("deferred")))
	because := cause(d.Cause)
	if d.Range.Filename != "" {
		because += fmt.Sprintf(" (%s:%d)", CleanLine(d.Range.Filename), d.Range.Start.Line)
	}
	p.fact("because", because)
	label := "waits for"
	if d.Cause == plan.ProviderAsked {
		label = "reason"
	}
	for _, name := range d.WaitsFor {
		p.fact(label, CleanLine(name))
		label = ""
	}
	label = "keeps"
	for _, object := range d.Kept {
		p.fact(label, CleanLine(object.String()))
		label = ""
	}
	p.fact("preview", outlook(d))
	indent := 0 // Atlantis colours a diff only at the peers' margin
	if p.Terminal {
		indent = step
	}
	for _, c := range shownOf(d.Previews) {
		verb := "may"
		if d.Certain && !c.Open() && !c.Undecided && !c.Guessed {
			verb = "will"
		}
		p.change(c, schemas, verb, indent)
	}
}

// fact is one row of the table under a deferral's heading.
func (p printer) fact(label, text string) {
	if label != "" {
		label += ":"
	}
	const indent, margin = 2, 15
	for line := range strings.SplitSeq(p.Narrower(indent+margin).Fold(text), "\n") {
		p.line(indent, fmt.Sprintf("%-*s", margin, "#   "+label), line)
		label = ""
	}
}

func cause(c plan.Cause) string {
	switch c {
	case plan.UnknownCount, plan.UnknownForEach, plan.UnknownEnabled:
		return string(c) + " is not known yet"
	case plan.UnknownProvider:
		return "its provider's configuration is not known yet"
	case plan.UnknownImport:
		return "what to import is not known yet"
	case plan.ProviderAsked:
		return "its provider cannot plan it yet"
	case plan.Upstream:
		return "it depends on a deferred block"
	case plan.UnknownArgument:
		return "an argument that would force a replacement is not known yet"
	case plan.NamesReplaced:
		return "it names an object that is replaced, and is read again after that"
	case plan.SharesName:
		return "what it creates may have the name of an object that a later round destroys"
	case plan.SharesEphemeral:
		return "a deferred block must get the same ephemeral value"
	case plan.Held:
		return "deferred objects depend on what it would destroy"
	}
	return CleanLine(string(c))
}

// outlook says how far a deferral's previews bind the later round.
func outlook(d *plan.Deferral) string {
	keyed, open := 0, false
	for _, c := range d.Previews {
		if c.Open() {
			open = true
		} else if worthShowing(c) {
			keyed++
		}
	}
	these := fmt.Sprintf("these %d changes", keyed)
	if keyed == 1 {
		these = "this change"
	}
	switch {
	case open && d.Cap > 0:
		return "the keys cannot be foreseen; approval covers up to " + counted(d.Cap, "instance") + " of the form [*]"
	case open:
		return "the keys cannot be foreseen; any new instance will need approval"
	case keyed == 0:
		return "no change is foreseen; any change will need approval"
	case isExact(d):
		return these
	}
	return "at most " + these
}

// isExact reports whether a deferral's previews are its changes, and not only the most that those can be.
func isExact(d *plan.Deferral) bool {
	return d.Certain && !slices.ContainsFunc(d.Previews, func(c *plan.Change) bool {
		return c.Open() || c.Undecided || c.Guessed && worthShowing(c)
	})
}

// deferredSummary says how much of the plan's total is previews, and what later rounds may want beyond it.
func (p printer) deferredSummary(pl *plan.Plan) {
	if len(pl.Deferred) == 0 {
		return
	}
	exact, endangered := true, 0
	for _, d := range pl.Deferred {
		exact = exact && isExact(d)
		endangered += len(d.Endangered())
	}
	text := counted(len(pl.Deferred), "block")
	switch previewed := nonZero(pl.Previewed()); {
	case previewed == "":
		text += ", with no change previewed."
	case exact:
		text += ". The total includes their previews: " + previewed + "."
	default:
		text += ". The total includes their previews: at most " + previewed + "."
	}
	p.put(p.Headed(Bold, "Deferred:", Plain, text), "\n")
	if endangered > 0 {
		p.put(p.Yellow(p.Fold("Not in the total: a later round may also want to destroy "+counted(endangered, "kept object")+", which would need a further approval.")), "\n")
	}
}
