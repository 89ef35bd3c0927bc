package render

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mitchellh/go-wordwrap"
)

// Style says how text may be drawn. The zero Style suits a pipe.
type Style struct {
	// Terminal says that a person reads the text as it is written, and no tool parses it.
	Terminal bool
	Color    bool
	// Width is the number of columns; 0 means that lines are never wrapped.
	Width int
	// ShowSensitive makes plans and states show sensitive values, as the user asked.
	ShowSensitive bool

	copies *copies
}

// Product is the program's name in the few lines that other tools search for
// to the letter. Those tools all know Terraform's name, and only some know OpenTofu's.
func (t Style) Product() string {
	if t.Terminal {
		return "tenon"
	}
	return "Terraform"
}

// Ink is a look for text, as the parameters of an ANSI escape sequence.
type Ink string

// The inks of tenon's output.
const (
	Plain      Ink = ""
	Bold       Ink = "1"
	Underline  Ink = "4"
	Dim        Ink = "90"
	Red        Ink = "31"
	Green      Ink = "32"
	Yellow     Ink = "33"
	Cyan       Ink = "36"
	BoldRed    Ink = "1;31"
	BoldGreen  Ink = "1;32"
	BoldYellow Ink = "1;33"
)

// Paint returns text in an ink, if the terminal has colour.
func (t Style) Paint(ink Ink, text string) string {
	if !t.Color || ink == Plain || text == "" {
		return text
	}
	return "\x1b[" + string(ink) + "m" + text + "\x1b[0m"
}

// Bold paints text bold.
func (t Style) Bold(text string) string { return t.Paint(Bold, text) }

// Red paints text red.
func (t Style) Red(text string) string { return t.Paint(Red, text) }

// Green paints text green.
func (t Style) Green(text string) string { return t.Paint(Green, text) }

// Yellow paints text yellow.
func (t Style) Yellow(text string) string { return t.Paint(Yellow, text) }

// Cyan paints text cyan.
func (t Style) Cyan(text string) string { return t.Paint(Cyan, text) }

// Dim paints text grey.
func (t Style) Dim(text string) string { return t.Paint(Dim, text) }

// Rule is a horizontal line.
func (t Style) Rule() string { return t.Dim(strings.Repeat("─", t.Columns()-1)) }

// Wrap folds text and indents every line of it.
func (t Style) Wrap(text string, indent int) string {
	margin := strings.Repeat(" ", indent)
	return margin + strings.ReplaceAll(t.Narrower(indent).Fold(text), "\n", "\n"+margin)
}

// Columns is the width to draw rules and tables in, which need one even in a pipe.
func (t Style) Columns() int {
	if t.Width <= 0 {
		return 78
	}
	return t.Width
}

// Narrower is the terminal that is left beside a margin.
func (t Style) Narrower(margin int) Style {
	if t.Width > 0 {
		t.Width = max(t.Width-margin, 20)
	}
	return t
}

// Fold breaks unpainted text between words. It leaves indented lines alone,
// since those are code or commands to copy, and hangs a list item from its dash.
func (t Style) Fold(text string) string {
	if t.Width <= 1 {
		return text
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if item, ok := strings.CutPrefix(line, "- "); ok {
			lines[i] = "- " + strings.ReplaceAll(t.Narrower(2).foldLine(item), "\n", "\n  ")
		} else if !strings.HasPrefix(line, " ") && !strings.HasPrefix(line, "\t") {
			lines[i] = t.foldLine(line)
		}
	}
	return strings.Join(lines, "\n")
}

func (t Style) foldLine(line string) string { return wordwrap.WrapString(line, uint(t.Width-1)) }

// Paragraph makes text that may hold a user's words safe to print, folds it and paints it.
func (t Style) Paragraph(ink Ink, text string) string {
	return t.Paint(ink, t.Fold(Clean(t.Unsigned(text))))
}

// Headed folds a heading and the text that runs on from it, each in its ink.
func (t Style) Headed(headInk Ink, head string, ink Ink, text string) string {
	// Folding puts newlines in place of spaces, so the heading keeps its length.
	folded := t.Fold(head + " " + text)
	head, gap, text := folded[:len(head)], folded[len(head):len(head)+1], folded[len(head)+1:]
	return t.Paint(headInk, head) + gap + t.Paint(ink, text)
}

// Clean spells out the characters with which a user's text could move the
// cursor, recolour the screen or reorder a line. Newlines and tabs stay.
func Clean(text string) string {
	if !strings.ContainsFunc(text, steers) {
		return text
	}
	var b strings.Builder
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		if steers(r) && r != utf8.RuneError {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// CleanLine is Clean for text that must not start a line of its own.
func CleanLine(text string) string { return strings.ReplaceAll(Clean(text), "\n", `\n`) }

// steers includes utf8.RuneError, which stands for a stray byte: some
// terminals take one for the start of an escape sequence.
func steers(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' && r != '\n' && r != '\t' || r == 0x7f
	}
	return r == utf8.RuneError || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
}
