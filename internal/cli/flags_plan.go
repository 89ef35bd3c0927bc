package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/engine"
	"github.com/tenon-iac/tenon/internal/plan"
	"github.com/tenon-iac/tenon/internal/project"
	"github.com/tenon-iac/tenon/internal/source"
	"github.com/tenon-iac/tenon/internal/view"
)

// planFlags are the flags that plan, apply, destroy and refresh share.
type planFlags struct {
	flags                           *flags
	looks                           *viewOptions
	options                         plan.Options
	destroy, refreshOnly, mayForget bool
}

// planningFlags declares what every command that plans takes.
func (a *app) planningFlags(f *flags) *planFlags {
	p := &planFlags{flags: f, looks: a.viewFlags(f)}
	f.vars()
	f.cloud()
	f.locking()
	f.parallelism()
	a.inputFlag(f)
	f.offSwitch(&p.options.SkipRefresh, "refresh", "Do not read the remote objects first. Faster, but blind to changes made outside tenon.")
	f.targets(&p.options.Targets, "target", "Limit the run to `ADDRESS` and what it depends on. May be repeated.")
	f.targets(&p.options.Excludes, "exclude", "Leave out `ADDRESS` and what depends on it. May be repeated.")
	f.Func("deprecation", "With module:none as `SCOPE`, do not warn of modules' deprecated variables and outputs.", a.setDeprecation)
	f.refuse("allow-deferral", "It always defers what it cannot plan yet, so remove the option.")
	return p
}

func (a *app) setDeprecation(scope string) error {
	switch scope {
	case "module:all":
		a.muted = nil
	case "module:none":
		a.muted = engine.ErrDeprecated
	default:
		return errors.New("write module:all or module:none; module:local is not supported")
	}
	return nil
}

// modeFlags declares the choice of mode, for plan and apply.
func (p *planFlags) modeFlags(f *flags) {
	f.BoolVar(&p.destroy, "destroy", false, "Plan to destroy everything that the state holds.")
	f.BoolVar(&p.refreshOnly, "refresh-only", false, "Only bring the state up to date with the remote objects.")
	f.BoolVar(&f.options.Strict, "strict", false, "Stop if the access check finds anything broken or doubtful.")
	f.Func("invoke", "Invoke the action at `ADDRESS`, and change no resource.", func(text string) error {
		if p.options.Invoke != nil {
			return errors.New("only one action can be invoked at a time")
		}
		action, err := addr.ParseAction(text)
		p.options.Invoke = &action
		return err
	})
	f.Func("replace", "Replace the instance at `ADDRESS`, even if it has not changed. May be repeated.", func(text string) error {
		instance, err := addr.ParseInstance(text)
		if err == nil && instance.Mode != addr.Managed {
			return fmt.Errorf("%s is not a managed resource", instance)
		}
		p.options.Replace = append(p.options.Replace, instance)
		return err
	})
}

// targets declares -NAME and -NAME-file.
func (f *flags) targets(list *[]addr.Target, name, usage string) {
	add := func(text string) error {
		target, err := addr.ParseTarget(text)
		*list = append(*list, target)
		return err
	}
	f.Func(name, usage, add)
	f.Func(name+"-file", "Like -"+name+", for each line of `FILE`. Lines that start with # are comments.", func(path string) error {
		before := len(*list)
		if err := eachAddress(path, add); err != nil {
			return err
		}
		// No targets means everything, which nobody who passes a list intends.
		if name == "target" && len(*list) == before {
			return fmt.Errorf("%s holds no address", path)
		}
		return nil
	})
}

func eachAddress(path string, use func(string) error) error {
	text, err := source.ReadFile(path, source.MaxFile)
	if err != nil {
		return err
	}
	for i, line := range strings.Split(string(text), "\n") {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		if err := use(line); err != nil {
			return fmt.Errorf("%s line %d: %w", path, i+1, err)
		}
	}
	return nil
}

// resolve completes the options, and refuses those that contradict each other.
func (p *planFlags) resolve() hcl.Diagnostics {
	o := &p.options
	conflict := func(detail string) hcl.Diagnostics { return errorf("Incompatible options", "%s", detail) }
	switch {
	case p.looks.json && p.looks.summary:
		return conflict("-summary is text, and -json prints none. Use -json-into=FILE to have both.")
	case p.destroy && p.refreshOnly:
		return conflict("-destroy and -refresh-only are different modes. Choose one.")
	case p.refreshOnly && o.SkipRefresh:
		return conflict("With -refresh=false, a refresh-only run would have nothing to do.")
	case len(o.Replace) > 0 && (p.destroy || p.refreshOnly):
		return conflict("-replace works only in a normal plan, not with -destroy or -refresh-only.")
	case len(o.Targets) > 0 && len(o.Excludes) > 0:
		return conflict("-target and -exclude cannot be used together, nor can their -file forms.")
	case o.Invoke != nil && (p.destroy || len(o.Targets)+len(o.Excludes)+len(o.Replace) > 0):
		return conflict("-invoke changes no resource, so it does not go with -destroy, -target, -exclude or -replace.")
	case p.destroy:
		o.Mode = plan.Destroy
	case p.refreshOnly || o.Invoke != nil:
		o.Mode = plan.RefreshOnly
	}
	return nil
}

// openToPlan opens the working directory for a fresh plan.
func (a *app) openToPlan(ctx context.Context, pf *planFlags, v view.Run) (*project.Run, hcl.Diagnostics) {
	if diags := pf.resolve(); diags != nil {
		return nil, diags
	}
	return a.project(pf.flags).Open(ctx, project.Request{Operation: pf.flags.Name(), MayBeEmpty: pf.destroy, Progress: v})
}
