// Package view says what a plan or an apply shows, and shows it to people and to programs.
package view

import (
	"fmt"
	"time"

	"github.com/hashicorp/hcl/v2"

	"github.com/tenon-iac/tenon/internal/project"
	"github.com/tenon-iac/tenon/internal/render"
	"github.com/tenon-iac/tenon/internal/state"
)

// Run is what plan, apply, destroy and refresh show: text, or a -json stream.
type Run interface {
	project.Progress
	// Planned ends the plan command; command applies the file, if one was saved.
	Planned(file, command string)
	Applied(project.Outcome)
	// Failed ends an apply that an error or an interrupt cut short.
	Failed(o project.Outcome, headline string)
	// Stopped ends an apply that saved its next round; command applies that.
	Stopped(o project.Outcome, command string)
	Outputs(*state.State) hcl.Diagnostics
	Close()
}

// Closing is what follows the counts of a completed apply: its time, and what the sandbox made of it.
func Closing(o project.Outcome) string {
	if o.Rehearsal == nil {
		return Timing(o)
	}
	return Timing(o) + "\n" + o.Rehearsal.String()
}

// Timing says how long an apply took.
func Timing(o project.Outcome) string {
	elapsed := o.Elapsed.Round(time.Millisecond)
	switch {
	case elapsed > time.Minute:
		elapsed = elapsed.Round(time.Second)
	case elapsed > time.Second:
		elapsed = elapsed.Round(100 * time.Millisecond)
	}
	if o.Rounds > 1 {
		return fmt.Sprintf("Took %s, in %d rounds.", elapsed, o.Rounds)
	}
	return fmt.Sprintf("Took %s.", elapsed)
}

// StopHeadline says where an apply stopped for approval.
func StopHeadline(o project.Outcome) string {
	return fmt.Sprintf("Apply stopped before round %d, which needs approval. So far: %s.", o.Next.Number, render.Done(o.Done))
}
