package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/tenon-iac/tenon/internal/render"
)

// watchSignals returns a context that the first interrupt cancels. The second
// ends the process.
func (a *app) watchSignals(parent context.Context) (ctx context.Context, stop func()) {
	ctx, cancel := context.WithCancel(parent)
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	go func() {
		if _, open := <-signals; !open {
			return
		}
		a.announceInterrupt()
		cancel()
		// A closing terminal may hang up more than once; that is no second request.
		for s := range signals {
			if s != syscall.SIGHUP {
				a.abort()
			}
		}
	}()
	return ctx, func() {
		signal.Stop(signals)
		close(signals)
		cancel()
	}
}

// outliveReader keeps the process alive if the reader of its output goes away,
// as in "tenon apply | head", so that it can still save state, unlock and stop
// its plugins.
func outliveReader() { signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) }

// announceInterruptsTo redirects the notice of the first interrupt.
func (a *app) announceInterruptsTo(announce func(message string)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.onInterrupt = announce
}

func (a *app) announceInterrupt() {
	const message = "Interrupt received. Stopping gracefully; interrupt again to stop at once."
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.onInterrupt != nil {
		a.onInterrupt(message)
		return
	}
	fmt.Fprintf(a.stderr, "\n%s\n", render.Style{Width: a.errStyle.Width}.Fold(message))
}

// AtAbort adds something quick to do before a second interrupt ends the
// process, such as killing child processes. Deferred calls do not run then.
func (a *app) AtAbort(cleanUp func() error) {
	outliveReader() // what needs cleaning up needs it after a closed pipe too
	a.mu.Lock()
	defer a.mu.Unlock()
	a.onAbort = append(a.onAbort, cleanUp)
}

func (a *app) abort() {
	a.mu.Lock()
	for _, cleanUp := range slices.Backward(a.onAbort) {
		if err := cleanUp(); err != nil {
			fmt.Fprintln(a.stderr, render.Clean(err.Error()))
		}
	}
	fmt.Fprintln(a.stderr, "\nTwo interrupts received; stopped at once. If operations were under way, the next command will name them.")
	os.Exit(exitError)
}
