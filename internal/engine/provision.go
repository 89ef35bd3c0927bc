package engine

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/ambient"
	"github.com/tenon-iac/tenon/internal/change"
	"github.com/tenon-iac/tenon/internal/config"
	"github.com/tenon-iac/tenon/internal/diag"
	"github.com/tenon-iac/tenon/internal/lang"
	"github.com/tenon-iac/tenon/internal/schema"
)

// provisioner is a provisioner block. Only local-exec has a body, and can run.
type provisioner struct {
	config *config.Provisioner
	body   *lang.Body
	refs   []lang.Ref
}

var localExec = &schema.Block{Attributes: map[string]*schema.Attribute{
	"command":     {Type: cty.String, Required: true},
	"interpreter": {Type: cty.List(cty.String), Optional: true},
	"working_dir": {Type: cty.String, Optional: true},
	"environment": {Type: cty.Map(cty.String), Optional: true},
	"quiet":       {Type: cty.Bool, Optional: true},
}}

func compileProvisioners(c *lang.Compiler, blocks []*config.Provisioner) []*provisioner {
	var provisioners []*provisioner
	for _, block := range blocks {
		p, first := &provisioner{config: block}, len(c.Refs)
		if block.Type == "local-exec" {
			p.body = c.Body(block.Body, localExec, block.Range)
		}
		p.refs = slices.Clone(c.Refs[first:])
		provisioners = append(provisioners, p)
	}
	return provisioners
}

func (p *provisioner) onCreate() bool { return !p.config.OnDestroy }

// provisioners are those of a resource block, or of the removed block in its place.
func (g *graph) provisioners(at addr.Block) []*provisioner {
	if r := g.resource(at); r != nil {
		return r.provisioners
	}
	if r := g.removal(at); r != nil {
		return r.provisioners
	}
	return nil
}

// refuseProvisioners fails the plan of an action that needs a provisioner which cannot run.
func refuseProvisioners(provisioners []*provisioner, action change.Action) hcl.Diagnostics {
	for _, p := range provisioners {
		if p.body == nil && !p.config.Skipped && (p.onCreate() && (action == change.Create || action.Replaces()) || !p.onCreate() && action.Deletes()) {
			return diag.Errorf(p.config.Range, "Unsupported provisioner", "tenon does not support the %q provisioner. Use local-exec, or apply this change with OpenTofu or Terraform.", p.config.Type)
		}
	}
	return nil
}

// provision runs the create-time or the destroy-time provisioners, in order.
func (s *subject) provision(provisioners []*provisioner, onDestroy bool, scope lang.Scope) {
	for _, p := range provisioners {
		if p.config.OnDestroy != onDestroy || p.body == nil || p.config.Skipped || s.failed {
			continue
		}
		settings, diags := p.body.Value(scope)
		if !s.ok(diags) {
			return
		}
		end := s.watch(Provisioning, s.null())
		err := s.execute(settings)
		end(err == nil, s.null())
		if err != nil && (!p.config.ContinueOnFailure || s.walk.ctx.Err() != nil) {
			s.ok(diag.Errorf(p.config.Range, "local-exec provisioner error", "%v", err))
		}
	}
}

// keptOutput is how many lines of a failed command's output its error shows.
const keptOutput = 40

// execute runs a local-exec command, and passes its output on line by line.
func (s *subject) execute(settings cty.Value) error {
	secret := settings.ContainsMarked()
	settings, _ = settings.UnmarkDeep()
	cmd, err := s.command(settings)
	if err != nil {
		return err
	}
	say := func(line string) {
		s.walk.emit(Event{Step: Provisioning, Phase: Progress, Object: s.addr, Message: line})
	}
	switch {
	case secret:
		say("(output suppressed due to sensitive value in config)")
	case settings.GetAttr("quiet").RawEquals(cty.True):
		say("local-exec: Executing: Suppressed by quiet=true")
	default:
		say(fmt.Sprintf("Executing: %q", cmd.Args))
	}
	reader, writer := io.Pipe()
	cmd.Stdout, cmd.Stderr = writer, writer
	go func() {
		err = cmd.Run()
		_ = writer.Close()
	}()
	var tail []string
	for lines := bufio.NewReader(reader); ; {
		line, _, readErr := lines.ReadLine()
		if readErr != nil {
			break
		}
		if !secret {
			say(string(line))
			tail = append(tail[max(0, len(tail)-keptOutput+1):], string(line))
		}
	}
	switch {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return nil
	case s.walk.ctx.Err() != nil:
		return errors.New("the command was stopped by the interrupt")
	case secret:
		return fmt.Errorf("the command failed with exit code %d; it and its output are hidden, as its settings are sensitive", cmd.ProcessState.ExitCode())
	}
	return fmt.Errorf("running %q: %w. Output: %s", settings.GetAttr("command").AsString(), err, strings.Join(tail, "\n"))
}

func (s *subject) command(settings cty.Value) (*exec.Cmd, error) {
	script := settings.GetAttr("command")
	if !settings.IsWhollyKnown() || script.IsNull() || script.AsString() == "" {
		return nil, fmt.Errorf("the command of %s must be a known string that is not empty", s.addr)
	}
	args := []string{"/bin/sh", "-c"}
	if runtime.GOOS == "windows" {
		args = []string{"cmd", "/C"}
	}
	if interpreter := settings.GetAttr("interpreter"); !interpreter.IsNull() && interpreter.LengthInt() > 0 {
		args = nil
		for _, word := range interpreter.Elements() {
			if !word.IsNull() {
				args = append(args, word.AsString())
			}
		}
	}
	args = append(args, script.AsString())
	cmd := ambient.Env{Vars: s.walk.engine.Environ}.Command(s.walk.ctx, args[0], args[1:]...)
	// A command may leave a daemon behind that holds its output open.
	cmd.WaitDelay = time.Second
	if cmd.Dir = s.walk.cwd; !settings.GetAttr("working_dir").IsNull() {
		if cmd.Dir = settings.GetAttr("working_dir").AsString(); !filepath.IsAbs(cmd.Dir) {
			cmd.Dir = filepath.Join(s.walk.cwd, cmd.Dir)
		}
	}
	if environment := settings.GetAttr("environment"); !environment.IsNull() {
		for name, value := range environment.Elements() {
			if !value.IsNull() {
				cmd.Env = append(cmd.Env, name.AsString()+"="+value.AsString())
			}
		}
	}
	return cmd, nil
}
