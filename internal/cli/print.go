package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"syscall"

	"github.com/hashicorp/hcl/v2"

	"github.com/tenon-iac/tenon/internal/diag"
	"github.com/tenon-iac/tenon/internal/render"
)

// printf writes to stdout. Users' text goes through render.Clean first.
func (a *app) printf(format string, args ...any) { fmt.Fprintf(a.stdout, format, args...) }

// say writes a paragraph to stdout, cleaned, wrapped and in an ink.
func (a *app) say(ink render.Ink, format string, args ...any) {
	fmt.Fprintln(a.stdout, a.outStyle.Paragraph(ink, fmt.Sprintf(format, args...)))
}

// printJSON writes v to stdout as an indented document.
func (a *app) printJSON(v any) hcl.Diagnostics {
	encoder := json.NewEncoder(a.stdout)
	encoder.SetIndent("", "  ")
	return printFailure(encoder.Encode(v))
}

// printFailure reports an error of printing, unless it is only that the reader
// has seen enough, as in "tenon plan | head".
func printFailure(err error) hcl.Diagnostics {
	if errors.Is(err, syscall.EPIPE) {
		return nil
	}
	return diag.FromError("Cannot print the result", err)
}

// printDocument prints JSON that is already encoded, or the error of encoding it.
func (a *app) printDocument(document []byte, err error) hcl.Diagnostics {
	if err == nil {
		_, err = a.stdout.Write(append(document, '\n'))
	}
	return printFailure(err)
}
