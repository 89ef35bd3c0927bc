package cli

import (
	"github.com/tenon-iac/tenon/internal/render"
	"github.com/tenon-iac/tenon/internal/view"
)

const summaryHelp = "Show a plan only as a tree, with one line for each change."

// viewOptions are the flags that choose and shape a view.
type viewOptions struct{ json, concise, summary bool }

func (a *app) viewFlags(f *flags) *viewOptions {
	o := &viewOptions{}
	f.BoolVar(&o.json, "json", false, "Print one JSON message to a line, and ask no questions.")
	f.BoolVar(&o.concise, "concise", false, "Leave out the progress of each resource.")
	f.BoolVar(&o.summary, "summary", false, summaryHelp)
	a.sensitiveFlag(f)
	a.warningFlags(f)
	return o
}

func (a *app) sensitiveFlag(f *flags) {
	f.BoolVar(&a.outStyle.ShowSensitive, "show-sensitive", false, "Show sensitive values.")
}

func (a *app) openView(o *viewOptions) view.Run {
	outliveReader()
	if o.json {
		return newJSONView(a, o.concise)
	}
	a.warnOnStdout = true
	screen := a.takeScreen()
	text := view.NewText(view.TextOptions{
		Out: a.stdout, Style: a.outStyle, Screen: screen, Concise: o.concise, SummaryOnly: o.summary, Automated: automated(), PrintFailure: printFailure,
		PlanShown: func() { a.holdWarnings = false },
		Closed: func() {
			a.holdWarnings = false
			a.report(nil)
		},
	})
	if a.jsonFile != nil {
		return view.Both(text, newFileView(a, o.concise))
	}
	return text
}

// newJSONView keeps stdout to one JSON message a line, diagnostics included.
func newJSONView(a *app, concise bool) *view.JSON {
	v := &view.JSON{Stream: render.NewStream(a.stdout), Concise: concise, ShowSensitive: a.outStyle.ShowSensitive}
	a.input, a.divert = false, v.Diagnostics
	a.announceInterruptsTo(v.Stream.Log)
	return v
}

// newFileView streams to the file of -json-into, beside the usual output.
func newFileView(a *app, concise bool) *view.JSON {
	v := &view.JSON{Stream: render.NewStream(a.jsonFile), Concise: concise, ShowSensitive: a.outStyle.ShowSensitive}
	a.copyTo = v.Diagnostics
	return v
}
