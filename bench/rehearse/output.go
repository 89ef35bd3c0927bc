package main

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

// output is what a command said with -json.
type output struct {
	text []byte
	// err is nil if the command exited with 0.
	err      error
	problems []problem
	// began says that a change was begun, so the plan had no error.
	began bool
	// unfinished are the operations that were begun and did not succeed, oldest first.
	unfinished []hook
}

type message struct {
	Type       string  `json:"type"`
	Diagnostic problem `json:"diagnostic"`
	Hook       hook    `json:"hook"`
}

type hook struct {
	Action   string `json:"action"`
	Resource struct {
		Addr string `json:"addr"`
		Type string `json:"resource_type"`
	} `json:"resource"`
}

// problem is a diagnostic.
type problem struct {
	Severity string `json:"severity"`
	Summary  string `json:"summary"`
	Detail   string `json:"detail"`
	Address  string `json:"address"`
	Snippet  struct {
		Context string `json:"context"`
		Values  []struct {
			Traversal string `json:"traversal"`
		} `json:"values"`
	} `json:"snippet"`
}

func readOutput(text []byte) output {
	out := output{text: text}
	for line := range bytes.Lines(text) {
		var m message
		if json.Unmarshal(line, &m) != nil {
			continue
		}
		switch m.Type {
		case "diagnostic":
			if m.Diagnostic.Severity == "error" {
				out.problems = append(out.problems, m.Diagnostic)
			}
		case "apply_start":
			out.began = out.began || m.Hook.Action != "read"
			out.unfinished = append(out.unfinished, m.Hook)
		case "apply_complete":
			out.unfinished = slices.DeleteFunc(out.unfinished, func(h hook) bool { return h == m.Hook })
		}
	}
	return out
}

// result describes a command that failed, by its first error.
func (o output) result(ctx context.Context, outcome outcome) result {
	switch {
	case ctx.Err() != nil && len(o.unfinished) > 0:
		last := o.unfinished[len(o.unfinished)-1]
		return result{Outcome: timedOut, Type: last.Resource.Type, Message: "still at its " + last.Action}
	case ctx.Err() != nil:
		return result{Outcome: timedOut, Message: "in no operation"}
	case len(o.problems) == 0:
		return result{Outcome: outcome, Message: o.err.Error()}
	}
	first := o.problems[0]
	if at := slices.IndexFunc(o.problems, func(p problem) bool { return strings.Contains(p.Detail, "panic: ") }); at >= 0 {
		first = o.problems[at] // The others only say that the plugin had gone.
	}
	text := strings.Join(strings.Fields(first.Summary+": "+first.Detail), " ")
	return result{Outcome: outcome, Type: first.resourceType(), Message: strings.TrimSuffix(text, ":")}
}

var (
	typeInContext = regexp.MustCompile(`^(?:resource|(data)) "([^"]+)"`)
	typeInAddress = regexp.MustCompile(`^(?:module\.[^.\[]+(?:\[[^\]]*\])?\.)*(?:(data)\.)?([^.]+)\.`)
	// languageError matches the summaries of errors that no cloud's answer can cause.
	languageError = regexp.MustCompile(`^(Unsupported (argument|block type)|Missing required argument|Invalid (data source|resource type)|Reference to undeclared)`)
)

func (p problem) isCrash() bool { return strings.Contains(p.Summary, "plugin crashed") }

// resourceType is the type of the block that the problem is in, after "data." for a data source.
func (p problem) resourceType() string {
	found := typeInAddress.FindStringSubmatch(p.Address)
	if found == nil {
		found = typeInContext.FindStringSubmatch(p.Snippet.Context)
	}
	if found == nil {
		return ""
	}
	return strings.TrimPrefix(found[1]+"."+found[2], ".")
}

// sandboxIsToBlame reports whether a plan might have passed in a real cloud: each
// of its errors is in a data source, comes from one's value, names the sandbox, or is a
// plugin's crash, which an answer that lacks a field can cause.
// A plan that failed and gave no error counts too.
func (o output) sandboxIsToBlame() bool {
	return !slices.ContainsFunc(o.problems, func(p problem) bool {
		blamed := strings.HasPrefix(p.resourceType(), "data.") || strings.Contains(p.Summary+p.Detail, "sandbox") || p.isCrash()
		for _, v := range p.Snippet.Values {
			blamed = blamed || strings.HasPrefix(v.Traversal, "data.")
		}
		return !blamed || languageError.MatchString(p.Summary)
	})
}

// firstChange reads a plan's JSON for the first resource that would change. It gives
// its type, and the actions with the arguments that differ; or "" if there is none.
func firstChange(planJSON []byte) (resourceType, change string) {
	var plan struct {
		Changes []struct {
			Mode   string `json:"mode"`
			Type   string `json:"type"`
			Change struct {
				Actions []string       `json:"actions"`
				Before  map[string]any `json:"before"`
				After   map[string]any `json:"after"`
			} `json:"change"`
		} `json:"resource_changes"`
	}
	_ = json.Unmarshal(planJSON, &plan) // What is no plan has no changes.
	for _, c := range plan.Changes {
		if c.Mode != "managed" || slices.Equal(c.Change.Actions, []string{"no-op"}) {
			continue
		}
		differing := slices.DeleteFunc(slices.Sorted(maps.Keys(c.Change.After)), func(name string) bool {
			return c.Change.Before == nil || reflect.DeepEqual(c.Change.Before[name], c.Change.After[name])
		})
		return c.Type, strings.TrimSpace(strings.Join(c.Change.Actions, "+") + " " + strings.Join(differing, ", "))
	}
	return "", ""
}
