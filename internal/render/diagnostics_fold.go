package render

import (
	"fmt"
	"slices"
	"strings"
)

const (
	// mostDifferentWords is how far two errors of one block may differ and still be
	// taken for the same: enough for a name, an ID and a request's ID.
	mostDifferentWords = 4
	// mostKinds bounds the search, which would be quadratic among errors that all differ.
	mostKinds = 200
)

// foldErrors merges the errors of several objects that say the same. The first stands for
// all, and lists the others with the words in which they differ, so that nothing is lost.
func foldErrors(all []Diagnostic) []Diagnostic {
	type kind struct {
		first  Diagnostic
		words  []string
		others []string
	}
	var kinds []*kind
next:
	for _, d := range all {
		words := strings.Fields(d.Summary + " " + d.Detail)
		for _, k := range kinds[max(len(kinds)-mostKinds, 0):] {
			if d.Severity != "error" || k.first.Severity != "error" || d.Address == "" || k.first.Address == "" || len(words) != len(k.words) {
				continue
			}
			own := differentWords(words, k.words)
			together := placeName(d) == placeName(k.first)
			if len(own) == 0 || together && len(own) <= min(mostDifferentWords, len(words)/3) {
				k.others = append(k.others, otherLine(d, together, own))
				continue next
			}
		}
		kinds = append(kinds, &kind{first: d, words: words})
	}
	var folded []Diagnostic
	for _, k := range kinds {
		if len(k.others) > 0 {
			k.first.Detail += fmt.Sprintf("\n\nThe same error came %s:\n%s", counted(len(k.others), "more time"), strings.Join(k.others, "\n"))
		}
		folded = append(folded, k.first)
	}
	return folded
}

func differentWords(words, model []string) (own []string) {
	for i, word := range words {
		if word != model[i] && !slices.Contains(own, word) {
			own = append(own, word)
		}
	}
	return own
}

func placeName(d Diagnostic) string {
	if d.Range == nil {
		return ""
	}
	return fmt.Sprintf("%s line %d", d.Range.Filename, d.Range.Start.Line)
}

func otherLine(d Diagnostic, samePlace bool, own []string) string {
	line := "- " + d.Address
	if !samePlace && d.Range != nil {
		line += ", on " + placeName(d)
	}
	if len(own) > 0 {
		line += ", with " + strings.Join(own, " … ")
	}
	return CleanLine(line)
}
