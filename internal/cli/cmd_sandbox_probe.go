package cli

import (
	"context"

	"github.com/hashicorp/hcl/v2"

	"github.com/tenon-iac/tenon/internal/diag"
	"github.com/tenon-iac/tenon/internal/render"
	"github.com/tenon-iac/tenon/internal/sandbox/sim"
)

// probeReport is what "sandbox probe -json" prints.
type probeReport struct {
	FormatVersion string        `json:"format_version"`
	Attempts      []sim.Attempt `json:"attempts"`
}

func sandboxProbeCommand(a *app, f *flags) runner {
	asJSON := f.Bool("json", false, "Print a JSON object.")
	return func(ctx context.Context, _ []string) hcl.Diagnostics {
		// Passing here would be taken for proof, perhaps in the wrong directory.
		s, diags := a.project(f).ReopenSandbox(ctx, "No sandbox to probe", "Run \"tenon apply -sandbox\" first.")
		if diags != nil {
			return diags
		}
		attempts, err := s.Probe(ctx)
		if diags := diag.FromError("Cannot probe the sandbox", err).Extend(closeSandbox(s)); len(diags) > 0 {
			return diags
		}
		counts := map[sim.Outcome]int{}
		for _, attempt := range attempts {
			counts[attempt.Outcome]++
		}
		if counts[sim.Denied] > 0 {
			a.exitCode = exitError
		}
		if *asJSON {
			return a.printJSON(probeReport{"1.0", append([]sim.Attempt{}, attempts...)})
		}
		a.printAttempts(attempts)
		a.say(render.Plain, "Probe: %d allowed, %d denied, %d untried.", counts[sim.Allowed], counts[sim.Denied], counts[sim.Untried])
		return nil
	}
}

func (a *app) printAttempts(attempts []sim.Attempt) {
	if len(attempts) == 0 {
		a.printf("The sandbox holds no workload that the probe knows.\n")
	}
	inks := map[sim.Outcome]render.Ink{sim.Allowed: render.Green, sim.Denied: render.BoldRed, sim.Untried: render.Yellow}
	for _, attempt := range attempts {
		a.printf("%s: %s\n", a.outStyle.Paint(inks[attempt.Outcome], string(attempt.Outcome)), render.Clean(attempt.Who))
		a.printf("  what:  %s\n  where: %s\n", render.Clean(attempt.What), render.Clean(attempt.Where))
		if attempt.Why != "" {
			a.printf("  why:   %s\n", render.Clean(attempt.Why))
		}
		a.printf("\n")
	}
}
