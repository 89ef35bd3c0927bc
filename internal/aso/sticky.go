package aso

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/tenon-iac/tenon/internal/cloud/arm"
	"github.com/tenon-iac/tenon/internal/jsondoc"
)

// A sticky field is one that its service keeps when a PUT leaves it out. Taking
// it out of a spec has an effect only if its default is then sent, and that is
// right only if this object once set it: else another may have.

// stickyFields gives the kind's sticky fields that the spec sets, or those that it does not.
func (s *step) stickyFields(set bool) (fields []*Field) {
	for _, name := range s.kind.sticky {
		if f := s.spec.Child(name); f != nil && (s.Spec[name] != nil) == set {
			fields = append(fields, f)
		}
	}
	return fields
}

// stickyNames is the value of Memo.Sticky for the spec, with the names of an earlier value added.
func (s *step) stickyNames(earlier string) string {
	names := strings.Fields(earlier)
	for _, f := range s.stickyFields(true) {
		names = append(names, f.Name)
	}
	slices.Sort(names)
	return strings.Join(slices.Compact(names), " ")
}

// everSet names the sticky fields that this object has sent, and not reset since.
func (s *step) everSet() string { return s.Status.Memo.Sticky + " " + s.receipt().Sticky }

// noteSent adds to everSet the fields of a write that has, or may yet have, an
// effect, since the spec may lose them before that is known. err is the write's.
func (s *step) noteSent(err error) {
	if refusal, answered := errors.AsType[*arm.Error](err); answered && refusal.Status < http.StatusInternalServerError {
		return
	}
	s.Status.Memo.Sticky = s.stickyNames(s.everSet())
	s.keep(Receipt{Sticky: s.Status.Memo.Sticky})
}

// takenOut gives those of everSet that the spec no longer has.
func (s *step) takenOut() []*Field {
	return slices.DeleteFunc(s.stickyFields(false), func(f *Field) bool { return !slices.Contains(strings.Fields(s.everSet()), f.Name) })
}

// resetSticky puts in a body the default of each sticky field that was taken out of the spec.
func (s *step) resetSticky(body map[string]any) {
	for _, f := range s.takenOut() {
		value := f.usualValue()
		f.addBlanks(value)
		jsondoc.Set(body, f.wire, value)
	}
}

// usualValue is a field's default in ARM's form.
func (f *Field) usualValue() any {
	switch f.Type {
	case Boolean:
		return f.usual == "true"
	case Struct:
		value := map[string]any{}
		for _, child := range f.Fields {
			if child.usual != "" && child.usual != derived {
				jsondoc.Set(value, child.wire, child.usualValue())
			}
		}
		return value
	}
	return f.usual
}

// checkSticky deals with the sticky fields that an adopted resource has kept. In
// a cluster no earlier spec had them, so they get a warning. With no cluster one
// may have, and the resource is not ready until the spec says what is meant.
func (s *step) checkSticky(live map[string]any) error {
	var doubts []string
	for _, f := range s.stickyFields(false) {
		value := jsondoc.At(live, f.wire...)
		switch {
		case f.untouched(value) || value == "Premium": // That tier comes with the SKU.
		case f.Type == Struct:
			// To keep these, a spec would have to take over rules and identities that others manage.
			s.notices = append(s.notices, Notice{ReasonSettingKept, fmt.Sprintf("The spec leaves out %s, and Azure keeps what it has. To change that, write the field.", f.Name)})
		default:
			doubts = append(doubts, fmt.Sprintf("The spec leaves out %[1]s, and Azure keeps it at %[2]v. Write %[1]s: %[3]s for the default, or %[1]s: %[2]v to keep it.", f.Name, value, f.usual))
		}
	}
	switch {
	case doubts == nil:
	case s.keeper != nil:
		return halted(Stopped, ReasonSettingKept, "%s", strings.Join(doubts, " "))
	default:
		s.notices = append(s.notices, Notice{ReasonSettingKept, strings.Join(doubts, " ")})
	}
	return nil
}
