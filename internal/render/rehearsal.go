package render

import (
	"fmt"
	"strings"
)

// maxListed bounds each list in the text of a Rehearsal.
const maxListed = 20

// Rehearsal says how the sandbox treated the objects of a run. Its lists are sorted
// and never nil. They hold addresses, but for the last two.
type Rehearsal struct {
	// Behaviour are simulated by code of their own, and Generic only stored under the rules of all types.
	Behaviour []string `json:"behaviour"`
	Generic   []string `json:"generic"`
	Mocked    []string `json:"mocked"`
	// Real are those of the providers that were allowed to act for real.
	Real []string `json:"real"`
	// Assumed holds the clouds' own names, and Skipped says where each provisioner is.
	Assumed []string `json:"assumed"`
	Skipped []string `json:"skipped_provisioners"`
}

// Counts is the summary in one line.
func (r *Rehearsal) Counts() string {
	text := fmt.Sprintf("Sandbox: %d simulated with behaviour, %d stored generically, %d mocked, %d assumed",
		len(r.Behaviour), len(r.Generic), len(r.Mocked), len(r.Assumed))
	if len(r.Real) > 0 {
		text += fmt.Sprintf(", %d real", len(r.Real))
	}
	return text + "."
}

// String is Counts, and then what was not rehearsed.
func (r *Rehearsal) String() string {
	return r.Counts() + titledList("Mocked, so not rehearsed:", r.Mocked) + titledList("Provisioners skipped:", r.Skipped) + AssumedList(r.Assumed)
}

// AssumedList starts with a line break, unless it is empty.
func AssumedList(names []string) string { return titledList("Assumed to exist:", names) }

func titledList(title string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	lines := []string{"\n" + title}
	for _, item := range items[:min(len(items), maxListed)] {
		lines = append(lines, CleanLine(item))
	}
	if len(items) > maxListed {
		lines = append(lines, fmt.Sprintf("and %d more, which the summary of -json lists", len(items)-maxListed))
	}
	return strings.Join(lines, "\n  ")
}

// Rehearsed sends tenon's own message that closes a run in the sandbox. testFile is "" outside a test.
func (s *Stream) Rehearsed(r *Rehearsal, testFile string) {
	s.send(streamMessage{Type: "sandbox_summary", Message: r.Counts(), Sandbox: r, TestMessage: &TestMessage{File: testFile}})
}
