package aso

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tenon-iac/tenon/internal/jsondoc"
)

// A sticky field is one that its service keeps when a PUT leaves it out. Taking
// it out of a spec has an effect only if its default is then sent, and that is
// right only if this object once set it: else another may have.

// stickyFields gives the kind's sticky fields that the spec sets, or those that it does not.
func (s *step) stickyFields(set bool) (fields []*Field) {
	for _, name := range s.kind.sticky {
		if (s.Spec[name] != nil) == set {
			fields = append(fields, s.spec.Child(name))
		}
	}
	return fields
}

// stickyNames is the value of Memo.Sticky for the spec.
func (s *step) stickyNames() string {
	var names []string
	for _, f := range s.stickyFields(true) {
		names = append(names, f.Name)
	}
	return strings.Join(names, " ")
}

// resetSticky puts in a body the default of each sticky field that was taken out of the spec.
func (s *step) resetSticky(body map[string]any) {
	for _, f := range s.stickyFields(false) {
		if !slices.Contains(strings.Fields(s.Status.Memo.Sticky), f.Name) {
			continue
		}
		var value any = f.usual
		if f.Type == Boolean {
			value = f.usual == "true"
		}
		jsondoc.Set(body, f.wire, value)
	}
}

// noteSticky warns of each sticky field that an adopted resource has kept.
func (s *step) noteSticky(live map[string]any) {
	for _, f := range s.stickyFields(false) {
		if value := jsondoc.At(live, f.wire...); !f.untouched(value) {
			s.notices = append(s.notices, Notice{"SettingKept", fmt.Sprintf(
				"The spec leaves out %s, and Azure keeps it at %v. For the default, write %s: %s.", f.Name, value, f.Name, f.usual)})
		}
	}
}
