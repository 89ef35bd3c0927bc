package view

import (
	"github.com/hashicorp/hcl/v2"

	"github.com/tenon-iac/tenon/internal/engine"
	"github.com/tenon-iac/tenon/internal/plan"
	"github.com/tenon-iac/tenon/internal/project"
	"github.com/tenon-iac/tenon/internal/render"
	"github.com/tenon-iac/tenon/internal/state"
)

// Both shows a run in two ways at once, as -json-into asks.
func Both(text Run, json *JSON) Run { return both{text, json} }

type both struct {
	Run
	json *JSON
}

func (v both) Observe(e engine.Event)    { v.Run.Observe(e); v.json.Observe(e) }
func (v both) Settle()                   { v.Run.Settle(); v.json.Settle() }
func (v both) SavedPlan(p *plan.Plan)    { v.Run.SavedPlan(p); v.json.SavedPlan(p) }
func (v both) Round(number int)          { v.Run.Round(number); v.json.Round(number) }
func (v both) Applied(o project.Outcome) { v.Run.Applied(o); v.json.Applied(o) }
func (v both) Access(lines string)       { v.Run.Access(lines); v.json.Access(lines) }
func (v both) Close()                    { v.Run.Close(); v.json.Close() }

func (v both) Note(ink render.Ink, format string, args ...any) {
	v.Run.Note(ink, format, args...)
	v.json.Note(ink, format, args...)
}

func (v both) Failed(o project.Outcome, headline string) {
	v.Run.Failed(o, headline)
	v.json.Failed(o, headline)
}

func (v both) Stopped(o project.Outcome, command string) {
	v.Run.Stopped(o, command)
	v.json.Stopped(o, command)
}

func (v both) Plan(p *plan.Plan) hcl.Diagnostics {
	return append(v.Run.Plan(p), v.json.Plan(p)...)
}

func (v both) Outputs(s *state.State) hcl.Diagnostics {
	return append(v.Run.Outputs(s), v.json.Outputs(s)...)
}
