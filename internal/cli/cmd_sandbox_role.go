package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tenon-iac/tenon/internal/diag"
	"github.com/tenon-iac/tenon/internal/leastrole"
	"github.com/tenon-iac/tenon/internal/render"
	"github.com/tenon-iac/tenon/internal/sandbox/sim"
)

func sandboxRoleCommand(a *app, f *flags) runner {
	format := "text"
	f.Func("format", "Print the roles as `FORMAT`: text (the default, which is HCL), json or markdown.", func(name string) error {
		if !slices.Contains([]string{"text", "json", "markdown"}, name) {
			return errors.New("it must be text, json or markdown")
		}
		format = name
		return nil
	})
	f.refuse("json", "Write -format=json.")
	return func(ctx context.Context, _ []string) hcl.Diagnostics {
		s, diags := a.project(f).ReopenSandbox(ctx, "No sandbox to learn from", "Run \"tenon apply -sandbox\" and \"tenon destroy -sandbox\" first.")
		if diags != nil {
			return diags
		}
		usage, err := s.Usage(ctx)
		if diags := diag.FromError("Cannot read the sandbox's record of calls", err).Extend(closeSandbox(s)); len(diags) > 0 {
			return diags
		}
		report := leastrole.Of(usage)
		switch format {
		case "json":
			return a.printJSON(report)
		case "markdown":
			writeRoles(markdownRoles{a}, report)
		default:
			writeRoles(hclRoles{a}, report)
		}
		return nil
	}
}

// rolePage is a form of the report. Only names and HCL may hold a user's text.
type rolePage interface {
	heading(text string)
	sentence(text string)
	// names and sentences write a list under its lead, or nothing if it is empty.
	names(lead string, names []string)
	sentences(lead string, sentences []string)
	code(hcl string)
}

func writeRoles(page rolePage, report leastrole.Report) {
	for _, warning := range report.Warnings {
		page.sentence("Warning: " + warning)
	}
	if len(report.Clouds) == 0 && report.Complete {
		page.sentence(`The deployer has made no call in this sandbox. Run "tenon apply -sandbox" first.`)
	}
	for _, cloud := range report.Clouds {
		page.heading("The deployer's least role on " + map[sim.CloudName]string{sim.Azure: "Azure", sim.Google: "Google Cloud"}[cloud.Name])
		phases := "Phases seen: " + listPhases(cloud.Seen) + "."
		if len(cloud.Unseen) > 0 {
			phases += " Not seen: " + listPhases(cloud.Unseen) + ". The role may lack what that needs."
		}
		page.sentence(phases)
		if slices.Contains(cloud.Seen, sim.Update) {
			page.names("No update was seen of:", cloud.NotUpdated)
		}
		if slices.Contains(cloud.Seen, sim.Destroy) {
			page.names("No delete was seen of:", cloud.NotDestroyed)
		}
		page.names("The permissions of these calls are not known, and are in no role:", cloud.UnknownCalls)
		for _, role := range cloud.Roles {
			page.code(role.HCL)
			page.names("No built-in role names these, so check them against the cloud's own list:", role.Unconfirmed)
			page.names("With these, the holder can give itself more:", role.Granting)
			page.names("The smallest built-in roles found that cover it, together:", role.BuiltIn)
			page.names("They lack:", role.Uncovered)
		}
		page.sentences("The sandbox cannot see:", cloud.CannotSee)
	}
}

func listPhases(phases []sim.Phase) string {
	if len(phases) == 0 {
		return "none"
	}
	var words []string
	for _, phase := range phases {
		words = append(words, string(phase))
	}
	return strings.Join(words, ", ")
}

// hclRoles writes a file that can be applied: all but the roles is comments.
type hclRoles struct{ *app }

func (p hclRoles) heading(text string)  { p.printf("# %s\n", text) }
func (p hclRoles) sentence(text string) { p.printf("# %s\n", text) }
func (p hclRoles) code(hcl string)      { p.printf("\n%s\n", render.Clean(hcl)) }

func (p hclRoles) names(lead string, names []string) {
	if len(names) > 0 {
		p.sentence(lead)
	}
	for _, name := range names {
		p.printf("#   %s\n", render.CleanLine(name))
	}
}

func (p hclRoles) sentences(lead string, sentences []string) {
	p.names(lead, sentences)
	p.printf("\n")
}

type markdownRoles struct{ *app }

func (p markdownRoles) heading(text string)  { p.printf("### %s\n\n", text) }
func (p markdownRoles) sentence(text string) { p.printf("%s\n\n", text) }

// code needs no longer fence: each string of the HCL is on one line, after a quote.
func (p markdownRoles) code(hcl string) { p.printf("```hcl\n%s```\n\n", render.Clean(hcl)) }

// names puts each in a code span, with more backticks around it than it holds.
func (p markdownRoles) names(lead string, names []string) {
	var spans []string
	for _, name := range names {
		text, fence := render.CleanLine(name), "`"
		if ticks := strings.Count(text, "`"); ticks > 0 {
			text, fence = " "+text+" ", strings.Repeat("`", ticks+1)
		}
		spans = append(spans, fmt.Sprint(fence, text, fence))
	}
	p.sentences(lead, spans)
}

func (p markdownRoles) sentences(lead string, sentences []string) {
	if len(sentences) > 0 {
		p.printf("%s\n\n- %s\n\n", lead, strings.Join(sentences, "\n- "))
	}
}
