package render

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tenon-iac/tenon/internal/diag"
)

// DiagnosticOptions say how to print diagnostics.
type DiagnosticOptions struct {
	// Source gives the text of a file, or nil if it may not be quoted. It may be nil.
	Source func(filename string) []byte
	// CompactWarnings prints one line for each warning, if there are no errors.
	CompactWarnings bool
	// ConsolidateWarnings and ConsolidateErrors print only the first of those
	// that have a place and share a summary.
	ConsolidateWarnings, ConsolidateErrors bool
}

// Diagnostics prints warnings and then errors, for a person to read. On a terminal, equal errors are folded.
func Diagnostics(w io.Writer, t Style, diags hcl.Diagnostics, o DiagnosticOptions) {
	groups := groupDiagnostics(diags, o)
	if o.CompactWarnings && len(groups) > 0 && !diags.HasErrors() {
		fmt.Fprint(w, compactWarnings(t, groups))
		return
	}
	described := describeGroups(groups, o)
	if t.Terminal {
		described = foldErrors(described)
	}
	for _, d := range described {
		fmt.Fprint(w, d.text(t))
	}
}

// diagnosticGroup is a diagnostic, and how many more like it are left out.
type diagnosticGroup struct {
	first *hcl.Diagnostic
	more  int
}

// groupDiagnostics orders diagnostics by place, since the engine's own order
// changes from run to run, and drops exact repeats.
func groupDiagnostics(diags hcl.Diagnostics, o DiagnosticOptions) []*diagnosticGroup {
	type kind struct {
		severity hcl.DiagnosticSeverity
		summary  string
	}
	type identity struct {
		kind
		detail, address string
		at              hcl.Range
	}
	var groups []*diagnosticGroup
	seen, byKind := map[identity]bool{}, map[kind]*diagnosticGroup{}
	for _, d := range slices.SortedStableFunc(slices.Values(diags), compareDiagnostics) {
		id := identity{kind{d.Severity, d.Summary}, d.Detail, diag.Address(d), placeOf(d)}
		if seen[id] {
			continue
		}
		seen[id] = true
		consolidate := d.Subject != nil &&
			(d.Severity == hcl.DiagWarning && o.ConsolidateWarnings || d.Severity == hcl.DiagError && o.ConsolidateErrors)
		if g := byKind[id.kind]; consolidate && g != nil {
			g.more++
			continue
		}
		groups = append(groups, &diagnosticGroup{first: d})
		if consolidate {
			byKind[id.kind] = groups[len(groups)-1]
		}
	}
	return groups
}

func placeOf(d *hcl.Diagnostic) hcl.Range {
	if d.Subject == nil {
		return diag.Nowhere
	}
	return *d.Subject
}

func compareDiagnostics(a, b *hcl.Diagnostic) int {
	p, q := placeOf(a), placeOf(b)
	switch {
	case a.Severity != b.Severity:
		return int(b.Severity - a.Severity)
	case p.Filename != q.Filename:
		return strings.Compare(p.Filename, q.Filename)
	case p.Start.Byte != q.Start.Byte:
		return p.Start.Byte - q.Start.Byte
	default:
		return strings.Compare(diag.Address(a), diag.Address(b))
	}
}

func (g *diagnosticGroup) describe(sources *sourceCache) Diagnostic {
	d := describeDiagnostic(g.first, sources)
	switch {
	case g.more == 1:
		d.Detail += fmt.Sprintf("\n\n(and one more similar %s elsewhere)", d.Severity)
	case g.more > 1:
		d.Detail += fmt.Sprintf("\n\n(and %d more similar %ss elsewhere)", g.more, d.Severity)
	}
	return d
}

func compactWarnings(t Style, groups []*diagnosticGroup) string {
	var b strings.Builder
	b.WriteString("\n" + t.Paint(BoldYellow, "Warnings:") + "\n\n")
	for _, g := range groups {
		fmt.Fprintf(&b, "- %s\n", CleanLine(g.first.Summary))
		if at := g.first.Subject; at != nil {
			fmt.Fprintf(&b, "  on %s line %d", CleanLine(at.Filename), at.Start.Line)
			if g.more > 0 {
				fmt.Fprintf(&b, " (and %d more)", g.more)
			}
			b.WriteString("\n")
		}
	}
	b.WriteString("\n" + t.Fold("Leave out -compact-warnings to see them in full.") + "\n")
	return b.String()
}

// text draws the diagnostic, beside a coloured rule if there is colour.
func (d Diagnostic) text(t Style) string {
	label, color, strong := "Error: ", Red, BoldRed
	if d.Severity == "warning" {
		label, color, strong = "Warning: ", Yellow, BoldYellow
	}
	inner := t
	if t.Color {
		inner = t.Narrower(2)
	}
	var lines []string
	for i, line := range strings.Split(inner.Fold(label+Clean(d.Summary)), "\n") {
		if rest, ok := strings.CutPrefix(line, label); ok && i == 0 {
			lines = append(lines, t.Paint(strong, label)+t.Paint(Bold, rest))
		} else {
			lines = append(lines, t.Paint(Bold, line))
		}
	}
	if place := d.placeLines(t); len(place) > 0 {
		lines = append(append(lines, ""), place...)
	}
	if detail := strings.Trim(Clean(d.Detail), "\n"); detail != "" {
		lines = append(append(lines, ""), strings.Split(inner.Fold(detail), "\n")...)
	}
	if !t.Color {
		return "\n" + strings.Join(lines, "\n") + "\n"
	}
	rule := "\n" + t.Paint(color, "│") + " "
	return t.Paint(color, "╷") + rule + strings.Join(lines, rule) + "\n" + t.Paint(color, "╵") + "\n"
}

// placeLines say where the diagnostic arose, and with which values.
func (d Diagnostic) placeLines(t Style) []string {
	var lines []string
	if d.Address != "" {
		with := "  with " + CleanLine(d.Address)
		if d.Range != nil {
			with += ","
		}
		lines = append(lines, with)
	}
	if d.Range == nil {
		return lines
	}
	on := fmt.Sprintf("  on %s line %d", CleanLine(d.Range.Filename), d.Range.Start.Line)
	if d.Snippet == nil {
		return append(lines, on)
	}
	if d.Snippet.Context != nil {
		in := "in " + CleanLine(*d.Snippet.Context)
		if t.Width > 0 && Cells(on+in)+len("| , :") > t.Width {
			lines, on = append(lines, on+","), "  "+in
		} else {
			on += ", " + in
		}
	}
	lines = append(append(lines, on+":"), d.Snippet.codeLines(t)...)
	if len(d.Snippet.Values) > 0 {
		lines = append(lines, t.Paint(Dim, "    ├────────────────"))
	}
	for _, v := range d.Snippet.Values {
		lines = append(lines, t.Paint(Dim, "    │ ")+t.Paint(Bold, CleanLine(v.Traversal))+" "+CleanLine(v.Statement))
	}
	return lines
}

// The most of a snippet that is printed: a generated file may be one long line.
const (
	maxSnippetLines = 12
	maxSnippetRunes = 120 // of each of the parts before, in and after the underline
)

// codeLines number the snippet's lines and underline the part at fault.
func (s *Snippet) codeLines(t Style) []string {
	var lines []string
	code, offset := strings.Split(s.Code, "\n"), 0
	for i, line := range code {
		if i == maxSnippetLines {
			return append(lines, "      …")
		}
		start, end := s.HighlightStart-offset, s.HighlightEnd-offset
		offset += len(line) + 1
		line = strings.TrimSuffix(line, "\r")
		start = min(max(start, 0), len(line))
		end = min(max(end, start), len(line))
		before := fmt.Sprintf("%4d: %s", s.StartLine+i, codeText(keepTail(line[:start])))
		fault := codeText(keepHead(line[start:end], maxSnippetRunes))
		lines = append(lines, before+t.Paint(Underline, fault)+codeText(keepHead(line[end:], maxSnippetRunes)))
		if !t.Color && fault != "" && s.HighlightEnd-s.HighlightStart == end-start {
			lines = append(lines, strings.Repeat(" ", Cells(before))+strings.Repeat("^", Cells(fault)))
		}
	}
	return lines
}

func codeText(code string) string { return strings.ReplaceAll(Clean(code), "\t", "  ") }

func keepHead(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most]) + "…"
	}
	return text
}

func keepTail(text string) string {
	if runes := []rune(text); len(runes) > maxSnippetRunes {
		return "…" + string(runes[len(runes)-maxSnippetRunes:])
	}
	return text
}
