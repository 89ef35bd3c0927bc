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
// all, and lists the others with the words and values in which they differ, so that nothing is lost.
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
			together := rangeOf(d) == rangeOf(k.first)
			if len(own) == 0 || together && len(own) <= min(mostDifferentWords, len(words)/3) {
				k.others = append(k.others, otherLine(d, k.first, own))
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

func rangeOf(d Diagnostic) SourceRange {
	if d.Range == nil {
		return SourceRange{}
	}
	return *d.Range
}

func valuesOf(d Diagnostic) []SnippetValue {
	if d.Snippet == nil {
		return nil
	}
	return d.Snippet.Values
}

// otherLine names the object of an error, and says how that differs from the first of its kind.
func otherLine(d, first Diagnostic, own []string) string {
	line := "- " + d.Address
	if at, model := rangeOf(d), rangeOf(first); d.Range != nil && at != model {
		line += fmt.Sprintf(", on %s line %d", at.Filename, at.Start.Line)
		if at.Filename == model.Filename && at.Start.Line == model.Start.Line {
			line += fmt.Sprintf(", column %d", at.Start.Column)
		}
	}
	if len(own) > 0 {
		line += ", with " + strings.Join(own, " … ")
	}
	joint := ", where "
	for _, v := range valuesOf(d) {
		if !slices.Contains(valuesOf(first), v) {
			line += joint + v.Traversal + " " + v.Statement
			joint = " and "
		}
	}
	return CleanLine(line)
}
