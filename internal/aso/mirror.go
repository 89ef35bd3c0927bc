package aso

import (
	"slices"

	"github.com/tenon-iac/tenon/internal/jsondoc"
)

// mirror is a resource as its status shows it. That has the fields of ASO's
// status, which leaves out the keys that some services give with every GET.
func (s *step) mirror(live map[string]any) map[string]any {
	var status map[string]any
	if s.kind.standard {
		status = jsondoc.Object(flatten(live))
	} else {
		status = s.mirrorFields(s.kind.file().Kinds[s.kind.Name].Status[s.apiVersion], live)
	}
	// These are the Status's own.
	for _, name := range []string{"id", "conditions", "tenon"} {
		delete(status, name)
	}
	if status["name"] == nil {
		status["name"] = s.id.Name()
	}
	return status
}

func (s *step) mirrorFields(shape int, live any) map[string]any {
	fields := map[string]any{}
	for _, t := range s.kind.file().Shapes[shape] {
		if !chosen(t.When, live) {
			continue
		}
		if value := s.mirrorValue(&t, jsondoc.At(live, t.wire()...)); value != nil {
			fields[t.Name] = value
		}
	}
	return fields
}

// mirrorValue is nil for a value that is not to be shown.
func (s *step) mirrorValue(t *tableField, live any) any {
	item := t.Item
	if item == nil {
		item = t // Within open JSON, all is open JSON.
	}
	switch live := live.(type) {
	case string:
		if slices.Contains(s.secrets, live) {
			return nil
		}
	case []any:
		items := []any{}
		for _, found := range live {
			if value := s.mirrorValue(item, found); value != nil {
				items = append(items, value)
			}
		}
		return items
	case map[string]any:
		if t.Type == Struct {
			return s.mirrorFields(t.Shape, live)
		}
		entries := map[string]any{}
		for name, found := range live {
			if value := s.mirrorValue(item, found); value != nil {
				entries[name] = value
			}
		}
		return entries
	}
	return live
}

// flatten lifts the content of each "properties" wrapper into the object that
// holds it, and drops nulls.
func flatten(v any) any {
	switch v := v.(type) {
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = flatten(item)
		}
		return items
	case map[string]any:
		flat, wrapped := map[string]any{}, jsondoc.Object(v["properties"])
		if wrapped != nil {
			flat = jsondoc.Object(flatten(wrapped))
		}
		for name, value := range v {
			if value != nil && (name != "properties" || wrapped == nil) {
				flat[name] = flatten(value)
			}
		}
		return flat
	}
	return v
}
