package cli

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"runtime/debug"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/tenon-iac/tenon/internal/render"
)

// The exit codes.
const (
	exitOK            = 0
	exitError         = 1
	exitChanges       = 2 // -detailed-exitcode found a change
	exitNeedsApproval = 3 // apply stopped before a round that was not approved
	// exitCrash replaces Go's own code for a panic, which would pass for exitChanges.
	exitCrash = 11
)

// app is one run of the program.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	// outStyle and errStyle say how to draw on stdout and stderr.
	outStyle, errStyle render.Style
	// input says whether questions may be asked; see Ask.
	input   bool
	answers *lineReader

	// log is TF_LOG's destination, and discards if that is unset.
	log *slog.Logger
	// pluginLog receives the plugins' own logs, or is nil.
	pluginLog      io.Writer
	logsToTerminal bool
	// chdir is the value of -chdir, and startDir the working directory before it.
	chdir, startDir string

	// exitCode, if a command sets it, replaces the code that follows from its
	// diagnostics.
	exitCode int
	failed   bool // an error has been reported

	diagOptions render.DiagnosticOptions
	// sources finds the text that diagnostics quote; see addSources.
	sources []func(filename string) []byte
	// divert, if set, takes diagnostics in place of the terminal, as -json needs.
	divert func(hcl.Diagnostics, render.DiagnosticOptions)
	// jsonFile is that of -json-into, or nil. copyTo then takes diagnostics as well as the terminal.
	jsonFile io.Writer
	copyTo   func(hcl.Diagnostics, render.DiagnosticOptions)
	// warnOnStdout is set by commands whose output is for people. Some CI systems
	// fail a step for anything on stderr, and Terraform warns on stdout.
	warnOnStdout bool
	warned       map[warning]bool
	// holdWarnings keeps warnings in heldWarnings until it is unset or there is an error.
	holdWarnings bool
	heldWarnings hcl.Diagnostics
	// muted, if set, is the cause of the warnings that the user turned off.
	muted error

	mu      sync.Mutex
	onAbort []func() error
	// onInterrupt, if set, tells the user about the first interrupt.
	onInterrupt func(message string)
}

// Main runs the program on the process's arguments and streams, and returns
// its exit code.
func Main() (code int) {
	a := newApp(os.Stdin, os.Stdout, os.Stderr)
	ctx, stop := a.watchSignals(context.Background())
	defer stop()
	defer func() {
		if fault := recover(); fault != nil {
			fmt.Fprintf(a.stderr, "\ntenon crashed. This is a bug in tenon; please report it with this text:\n\n%v\n\n%s", fault, debug.Stack())
			code = exitCrash
		}
	}()
	return a.run(ctx, os.Args[1:])
}

func newApp(stdin io.Reader, stdout, stderr io.Writer) *app {
	return &app{
		stdin: stdin, stdout: stdout, stderr: stderr,
		outStyle: styleOf(stdout), errStyle: styleOf(stderr),
		input:       inputByDefault(),
		answers:     newLineReader(stdin),
		log:         slog.New(slog.DiscardHandler),
		diagOptions: render.DiagnosticOptions{ConsolidateWarnings: true},
		warned:      map[warning]bool{},
	}
}

// run executes one command line.
func (a *app) run(ctx context.Context, args []string) int {
	closeLog, diags := a.openLog()
	defer closeLog()
	if !a.report(diags) {
		a.report(a.dispatch(ctx, args))
	}
	if a.exitCode == exitOK && a.failed {
		return exitError
	}
	return a.exitCode
}
