package cli

import (
	"errors"
	"os"
	"strconv"
	"strings"

	"github.com/tenon-iac/tenon/internal/config"
	"github.com/tenon-iac/tenon/internal/project"
)

// This file holds the groups of flags that several commands share. Most of them
// fill in flags.options, from which app.project opens the working directory.

func (f *flags) vars() {
	f.Func("var", "Set an input variable, as `NAME=VALUE`. May be repeated.", func(arg string) error {
		name, _, ok := strings.Cut(arg, "=")
		if !ok || name == "" || strings.TrimSpace(name) != name {
			return errors.New("write NAME=VALUE, with no space before the equals sign")
		}
		f.options.Vars = append(f.options.Vars, config.VarArg{Text: arg})
		return nil
	})
	f.Func("var-file", "Read input variables from `FILE`, after terraform.tfvars and *.auto.tfvars. May be repeated.", func(path string) error {
		if path == "" {
			return errors.New("name a file")
		}
		f.options.Vars = append(f.options.Vars, config.VarArg{File: true, Text: path})
		return nil
	})
}

func (f *flags) locking() {
	f.offSwitch(&f.options.NoLock, "lock", "Do not lock the state. Dangerous if anyone else may be using it.")
	f.DurationVar(&f.options.LockTimeout, "lock-timeout", 0, "Keep trying for the state lock for this `DURATION`, such as 30s.")
}

// statePath declares -state alone, for a command that only reads.
func (f *flags) statePath() {
	f.StringVar(&f.options.Paths.In, "state", "", "Use the local state in `FILE`.")
}

func (f *flags) statePaths() {
	f.statePath()
	f.StringVar(&f.options.Paths.Out, "state-out", "", "Write the local state to `FILE`, and leave the one that was read alone.")
	f.StringVar(&f.options.Paths.Backup, "backup", "", "Keep the previous local state in `FILE`; \"-\" keeps none.")
}

// sandboxOnly is for a command that needs no provider. It accepts the other two
// flags, so that a script can give every command the same ones.
func (f *flags) sandboxOnly() {
	f.sandboxFlag()
	f.unlisted((*flags).providerFlags)
}

func (f *flags) cloud() {
	f.sandboxFlag()
	f.providerFlags()
}

func (f *flags) sandboxFlag() {
	o := &f.options.Cloud
	o.Providers = os.Getenv("TENON_PROVIDERS")
	f.BoolVar(&o.Sandbox, "sandbox", false, "Use the simulated cloud, and its own state, in .tenon/sandbox.")
	// Anything but a clear "no" means the sandbox, which is the safe reading.
	setting := os.Getenv("TENON_SANDBOX")
	on, err := strconv.ParseBool(setting)
	o.Sandbox = setting != "" && (on || err != nil)
}

func (f *flags) providerFlags() {
	o := &f.options.Cloud
	f.Func("sandbox-allow", "Let the provider or provisioner `NAME` act for real in the sandbox. May be repeated.", func(names string) error {
		o.Allow = append(o.Allow, strings.Split(names, ",")...)
		return nil
	})
	f.Func("providers", "Serve azurerm and google with this `KIND` of provider: builtin or plugin. With -sandbox, the default is builtin where that is enough.", func(kind string) error {
		if kind != project.ProvidersBuiltIn && kind != project.ProvidersPlugin {
			return errors.New("write builtin or plugin")
		}
		o.Providers = kind
		return nil
	})
}

// inputFlag declares -input, which sets a.input.
func (a *app) inputFlag(f *flags) {
	byDefault := a.input
	f.BoolVar(&a.input, "input", true, "Never ask a question; fail where an answer is needed.")
	a.input = byDefault
}

// warningFlags declares the flags that shorten diagnostics.
func (a *app) warningFlags(f *flags) {
	o := &a.diagOptions
	f.BoolVar(&o.CompactWarnings, "compact-warnings", false, "Show only the summary and place of each warning, unless there are errors too.")
	f.BoolVar(&o.ConsolidateWarnings, "consolidate-warnings", true, "Show every repeat of a warning, not only the first.")
	f.BoolVar(&o.ConsolidateErrors, "consolidate-errors", false, "Show only the first of the errors that share a summary.")
}

func (f *flags) parallelism() {
	f.Func("parallelism", "Run at most `N` operations at once. The default is 10, and more for the reads of a refresh in Azure or Google Cloud.", func(text string) error {
		n, err := strconv.Atoi(text)
		if err != nil || n < 1 {
			return errors.New("write a whole number, at least 1")
		}
		f.options.Parallelism = n
		return nil
	})
}
