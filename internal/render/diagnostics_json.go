package render

import (
	"bytes"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hcled"

	"github.com/tenon-iac/tenon/internal/diag"
	"github.com/tenon-iac/tenon/internal/source"
)

// Diagnostic is the JSON form of a diagnostic. The text form is drawn from it,
// so the two hide the same things.
type Diagnostic struct {
	Severity string       `json:"severity"`
	Summary  string       `json:"summary"`
	Detail   string       `json:"detail"`
	Address  string       `json:"address,omitempty"`
	Range    *SourceRange `json:"range,omitempty"`
	Snippet  *Snippet     `json:"snippet,omitempty"`
}

// SourceRange is a span of a file.
type SourceRange struct {
	Filename string         `json:"filename"`
	Start    SourcePosition `json:"start"`
	End      SourcePosition `json:"end"`
}

// SourcePosition is a place in a file.
type SourcePosition struct {
	Line   int `json:"line"`
	Column int `json:"column"`
	Byte   int `json:"byte"`
}

// Snippet is the lines of source that a diagnostic is about.
type Snippet struct {
	// Context is the header of the block around the code.
	Context   *string `json:"context"`
	Code      string  `json:"code"`
	StartLine int     `json:"start_line"`
	// HighlightStart and HighlightEnd are byte offsets into Code.
	HighlightStart int            `json:"highlight_start_offset"`
	HighlightEnd   int            `json:"highlight_end_offset"`
	Values         []SnippetValue `json:"values"`
}

// SnippetValue says what one reference in the code stood for.
type SnippetValue struct {
	Traversal string `json:"traversal"`
	Statement string `json:"statement"`
}

// DescribeDiagnostics gives the JSON forms of diagnostics, in the order of the
// text form. The result is never nil.
func DescribeDiagnostics(diags hcl.Diagnostics, o DiagnosticOptions) []Diagnostic {
	return describeGroups(groupDiagnostics(diags, o), o)
}

func describeGroups(groups []*diagnosticGroup, o DiagnosticOptions) []Diagnostic {
	described, sources := []Diagnostic{}, newSourceCache(o.Source)
	for _, g := range groups {
		described = append(described, g.describe(sources))
	}
	return described
}

func describeDiagnostic(d *hcl.Diagnostic, sources *sourceCache) Diagnostic {
	hide := diag.HideSignatures
	out := Diagnostic{Severity: "error", Summary: hide(d.Summary), Detail: hide(safeDetail(d)), Address: hide(diag.Address(d))}
	if d.Severity == hcl.DiagWarning {
		out.Severity = "warning"
	}
	if d.Subject == nil || d.Subject.Filename == "" {
		return out
	}
	at := *d.Subject
	if at.End.Byte <= at.Start.Byte {
		at.End = hcl.Pos{Line: at.Start.Line, Column: at.Start.Column + 1, Byte: at.Start.Byte + 1}
	}
	out.Range = &SourceRange{at.Filename, SourcePosition(at.Start), SourcePosition(at.End)}
	shown := at
	if d.Context != nil && d.Context.Filename == at.Filename {
		shown = hcl.RangeOver(at, *d.Context)
	}
	if out.Snippet = snippetOf(sources.file(at.Filename), shown, at); out.Snippet != nil {
		out.Snippet.Code, out.Snippet.Values = hide(out.Snippet.Code), valuesInvolved(d)
		for i, v := range out.Snippet.Values {
			out.Snippet.Values[i] = SnippetValue{hide(v.Traversal), hide(v.Statement)}
		}
	}
	return out
}

// snippetOf cuts out the whole lines that shown touches.
func snippetOf(file *hcl.File, shown, fault hcl.Range) *Snippet {
	text := file.Bytes
	if len(text) == 0 || shown.Start.Byte < 0 || fault.Start.Byte > len(text) {
		return nil
	}
	start := bytes.LastIndexByte(text[:shown.Start.Byte], '\n') + 1
	end := min(shown.End.Byte-1, len(text))
	if n := bytes.IndexByte(text[end:], '\n'); n >= 0 {
		end += n
	} else {
		end = len(text)
	}
	code := strings.TrimSuffix(string(text[start:end]), "\r")
	s := &Snippet{
		Code: code, StartLine: shown.Start.Line,
		HighlightStart: min(fault.Start.Byte-start, len(code)), HighlightEnd: min(fault.End.Byte-start, len(code)),
	}
	if context := hcled.ContextString(file, fault.Start.Byte); context != "" {
		s.Context = &context
	}
	return s
}

// sourceCache parses each quoted file once, to find the blocks in it.
type sourceCache struct {
	read  func(filename string) []byte
	files map[string]*hcl.File
}

func newSourceCache(read func(string) []byte) *sourceCache {
	return &sourceCache{read, map[string]*hcl.File{}}
}

func (c *sourceCache) file(name string) *hcl.File {
	file := c.files[name]
	if file != nil {
		return file
	}
	file = &hcl.File{}
	if c.read != nil {
		file.Bytes = c.read(name)
	}
	// source.Parse keeps a file that is too deep for the parser from reaching it.
	if len(file.Bytes) <= mostForContext && !strings.HasSuffix(name, ".json") {
		file, _ = source.Parse(name, file.Bytes)
	}
	c.files[name] = file
	return file
}

// mostForContext is the size of the largest file that is worth parsing again
// only to name a block.
const mostForContext = 1 << 20
