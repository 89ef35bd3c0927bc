package project

import (
	"context"
	"errors"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tenon-iac/tenon/internal/engine"
	"github.com/tenon-iac/tenon/internal/plan"
	"github.com/tenon-iac/tenon/internal/render"
	"github.com/tenon-iac/tenon/internal/tally"
)

// View is how a project reaches its user.
type View interface {
	// Report shows diagnostics that the project does not return to its caller.
	Report(hcl.Diagnostics)
	// Say shows a paragraph about the work.
	Say(ink render.Ink, format string, args ...any)
	// Ask gives a line of answer. Its error is ErrInterrupted, or says in a clause
	// why there is no answer.
	Ask(context.Context, Question) (string, error)
	// WaitingForLock says that another command holds the state's lock.
	WaitingForLock()
	// AtAbort takes something quick to do if the process must end before the
	// project has closed what it opened.
	AtAbort(cleanUp func() error)
}

// Progress is the view of a run: its plans, and the operations as they happen.
type Progress interface {
	// Planning opens the plan of a round, which is to read so many objects, or with 0 an unknown number.
	Planning(round, objects int)
	// Applying opens the apply of a round.
	Applying(*tally.Round)
	// Observe is called from several goroutines.
	Observe(engine.Event)
	// Settle writes out the progress so far. It follows every call to the engine.
	Settle()
	// Note is a paragraph about the run.
	Note(ink render.Ink, format string, args ...any)
	// Plan shows a round that was just planned.
	Plan(*plan.Plan) hcl.Diagnostics
	// Access says what access that round gives and takes away.
	Access(lines string)
	// Reviewed follows all that is shown of a round, just before it may be approved.
	Reviewed(*plan.Plan) hcl.Diagnostics
	// SavedPlan opens the apply of a plan that has been reviewed already.
	SavedPlan(*plan.Plan)
	// Round opens a later round.
	Round(number int)
	// Gap sets what follows apart.
	Gap()
}

// silent is the Progress of a run that was given none.
type silent struct{}

func (silent) Planning(int, int)                   {}
func (silent) Applying(*tally.Round)               {}
func (silent) Access(string)                       {}
func (silent) Reviewed(*plan.Plan) hcl.Diagnostics { return nil }
func (silent) Observe(engine.Event)                {}
func (silent) Settle()                             {}
func (silent) Note(render.Ink, string, ...any)     {}
func (silent) Plan(*plan.Plan) hcl.Diagnostics     { return nil }
func (silent) SavedPlan(*plan.Plan)                {}
func (silent) Round(int)                           {}
func (silent) Gap()                                {}

// Question is something to ask the user.
type Question struct {
	Title, Detail string
	// Secret answers are not echoed.
	Secret bool
}

// ErrInterrupted is the error of a question whose context ended.
var ErrInterrupted = errors.New("interrupted")

// Confirm asks a question that only "yes" approves.
func Confirm(ctx context.Context, view View, title, detail string) (bool, error) {
	answer, err := view.Ask(ctx, Question{Title: title, Detail: strings.TrimSpace(detail + "\nOnly 'yes' will be accepted to approve.")})
	return err == nil && strings.TrimSpace(answer) == "yes", err
}
