package funcs

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty"
)

// paddings give, for the functions in which one number decides how long the
// result is, the bytes that the numbers ask for.
var paddings = map[string]func(args []cty.Value) float64{
	"format":     func(args []cty.Value) float64 { return widths(args[0]) },
	"formatlist": func(args []cty.Value) float64 { return widths(args[0]) * rows(args[1:]) },
	"indent":     indentation,
}

// settled is v without its marks, if it is known and not null.
func settled(v cty.Value) (cty.Value, bool) {
	v, _ = v.Unmark()
	return v, v.IsKnown() && !v.IsNull()
}

// verb matches up to the letter of a format's verb, with its width and precision.
var verb = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`%%|%[0#+ -]*(\d*)(?:\.(\d*))?(?:\[\d+\])?([a-zA-Z])`)
})

func widths(format cty.Value) (sum float64) {
	// Nearly no format has a number of three digits, and shorter ones cannot add up to much.
	if format, ok := settled(format); ok && hasDigits(format.AsString(), 3) {
		for _, match := range verb().FindAllStringSubmatch(format.AsString(), -1) {
			width, _ := strconv.ParseFloat(match[1], 64)
			precision, _ := strconv.ParseFloat(match[2], 64)
			if sum += width; match[3] != "s" && match[3] != "q" { // there it cuts short
				sum += precision
			}
		}
	}
	return sum
}

func hasDigits(s string, inARow int) bool {
	run := 0
	for i := 0; i < len(s) && run < inARow; i++ {
		if run++; s[i] < '0' || s[i] > '9' {
			run = 0
		}
	}
	return run == inARow
}

func rows(args []cty.Value) float64 {
	for _, arg := range args {
		if arg, ok := settled(arg); ok && isSequence(arg.Type()) {
			return float64(arg.LengthInt())
		}
	}
	return 1
}

func indentation(args []cty.Value) float64 {
	spaces, spacesKnown := settled(args[0])
	text, textKnown := settled(args[1])
	if !spacesKnown || !textKnown {
		return 0
	}
	n, _ := spaces.AsBigFloat().Float64()
	return n * float64(max(strings.Count(text.AsString(), "\n"), 1))
}
