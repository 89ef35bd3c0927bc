package kit

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tenon-iac/tenon/internal/diag"
)

// Subject is the object that a hook works on.
type Subject struct {
	// Values are the object as it is to be: planned when planning, creating and
	// updating; the state when reading and deleting; a data source's configuration.
	Values
	// Prior is the state before the change. It reads as empty for a new object.
	Prior Values
	// Config is the configuration, the only place to find write-only values.
	Config Values
	// Meta is the module's provider_meta.
	Meta Values
	// TypeName is the resource type.
	TypeName string

	nodes []*node
	diags hcl.Diagnostics
}

// IsNew reports whether the object is being created, or is a data source.
func (s *Subject) IsNew() bool { return s.Prior.Raw.IsNull() }

// Changed reports whether the value at any of the paths differs from Prior's.
func (s *Subject) Changed(paths ...string) bool {
	return slices.ContainsFunc(paths, func(path string) bool {
		old, new := s.Prior.Get(path), s.Get(path)
		if old.IsNull() || new.IsNull() {
			return !isZero(old) || !isZero(new)
		}
		return !s.node(path).equal(old, new)
	})
}

// node finds the field at a path, or else one that compares plainly.
func (s *Subject) node(path string) *node {
	n := &node{children: s.nodes}
	for step := range strings.SplitSeq(path, ".") {
		if inner := find(n.children, step); inner != nil {
			n = inner
		} else if strings.Trim(step, "0123456789") != "" || strings.HasSuffix(path, "."+step) {
			return &node{}
		}
	}
	return n
}

// Set changes the value at a path to a cty.Value, or to anything that marshals
// to JSON. A value that means the same as the present one changes nothing.
func (s *Subject) Set(path string, value any) {
	s.change(path, func(ty cty.Type) (cty.Value, error) {
		v, err := fromJSON(value, ty)
		if now := s.Get(path); err == nil && !now.IsNull() && !v.IsNull() && s.node(path).equal(now, v) {
			return now, nil
		}
		return v, err
	})
}

func (s *Subject) change(path string, with func(cty.Type) (cty.Value, error)) {
	var err error
	if s.Raw, err = replace(s.Raw, strings.Split(path, "."), with); err != nil {
		s.diags = s.diags.Extend(diag.FromError("Bug in a built-in provider", fmt.Errorf("setting %s of %s: %w", path, s.TypeName, err)))
	}
}

// Warn adds a warning about the attribute at a path, or about the object if that is "".
func (s *Subject) Warn(path, summary, detail string, args ...any) {
	warning := diag.Warnf(diag.Nowhere, summary, detail, args...)
	if path != "" {
		warning = diag.WithPath(warning, ctyPath(path))
	}
	s.diags = s.diags.Extend(warning)
}

// Plan is a change that a hook may amend. Set predicts a value.
type Plan struct {
	Subject
	// Replacing is set when a new object takes the place of one in state.
	Replacing bool

	replace []cty.Path
}

// Unknown leaves the values at the paths to be found at apply.
func (p *Plan) Unknown(paths ...string) {
	for _, path := range paths {
		p.change(path, func(ty cty.Type) (cty.Value, error) { return cty.UnknownVal(ty), nil })
	}
}

// Replace makes the change at a path, such as "rule.0.name", force a new
// object. It does nothing if the value there does not change.
func (p *Plan) Replace(path string) {
	if !p.IsNew() && p.Changed(path) {
		p.replace = append(p.replace, ctyPath(path))
	}
}

// Op is one create, read, update, delete or import.
type Op struct {
	Subject
	// Progress tells the user why the operation is taking long. It is never nil.
	Progress func(message string)
	// Answer, if a create or an update sets it, is the object as the API has just
	// given it. It stands in for the Read that follows, which may lag behind.
	Answer Doc

	creating func(importID string) error
	created  bool
	failed   bool
	unseen   bool
}

// ID is the object's id attribute.
func (op *Op) ID() string { return op.String("id") }

// Creating journals the import ID of the object about to be created. Call it
// once sure that no such object exists, and create nothing if it fails.
func (op *Op) Creating(importID string) error {
	if op.creating == nil {
		return errors.New("an object may be created only during apply")
	}
	return op.creating(importID)
}

// Created sets the id, and records that the object exists: if the create fails
// from here on, the object still goes into state.
func (op *Op) Created(id string) {
	op.Set("id", id)
	op.created = true
}

// JustCreated tells a Read that it follows a create that succeeded.
func (op *Op) JustCreated() bool { return op.created && !op.failed }

// Shows reports whether doc, the object as the API has it, has every top-level
// field that the update changes as planned. A replica that is behind does not.
func (op *Op) Shows(doc Doc) bool {
	read, err := readObject(op.nodes, doc, op.Raw)
	return err == nil && !slices.ContainsFunc(op.nodes, func(n *node) bool {
		planned := attr(op.Raw, n)
		return n.sent() && planned.IsWhollyKnown() && op.Changed(n.name) && !n.equal(planned, attr(read, n))
	})
}

// Body is the JSON of every field that has a value.
func (op *Op) Body() Doc {
	body := Doc{}
	writeObject(op.nodes, body, edit{cty.NullVal(op.Raw.Type()), op.Raw, op.Config.Raw})
	return body
}

// Merge writes the fields that change into live, the object as the API has it
// now, and returns it. All else in it stays, at any depth. Merged into an empty
// Doc, the changes make the body of a PATCH.
func (op *Op) Merge(live Doc) Doc {
	writeObject(op.nodes, live, edit{op.Prior.Raw, op.Raw, op.Config.Raw})
	return live
}

// Restore writes the secrets in state into live, and returns it. What Merge
// then changes in the result is only what the plan changes.
func (op *Op) Restore(live Doc) Doc {
	writeObject(op.nodes, live, edit{op.Prior.Raw, op.Prior.Raw, op.Config.Raw})
	return live
}

// Mask lists, sorted, the JSON paths of the top-level fields that change.
func (op *Op) Mask() []string {
	return mask(op.nodes, edit{op.Prior.Raw, op.Raw, op.Config.Raw})
}
