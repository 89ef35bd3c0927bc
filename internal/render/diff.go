package render

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tenon-iac/tenon/internal/schema"
)

// edit is what happens to one part of a value.
type edit uint8

const (
	kept edit = iota
	added
	removed
	updated
)

// shape says how a node is printed.
type shape uint8

const (
	literalShape shape = iota // text
	arrowShape                // items[0] -> items[1]
	linesShape                // a heredoc; items are its lines
	jsonShape                 // jsonencode(items[0]); text is a remark
	objectShape               // attributes
	mapShape                  // keyed elements
	listShape                 // elements, with their unchanged neighbours
	setShape                  // elements, without neighbours
	blockShape                // attributes, then blocks
	secretShape               // a sensitive value; text is a warning
	unknownShape              // known after apply
)

// node is one part of a difference. It holds no value that is marked sensitive.
type node struct {
	shape shape
	edit  edit
	// forces is set if this change is why the object is replaced.
	forces bool
	// nullable is set on objects whose removed attributes become null.
	nullable bool
	// comma is set on an element of a map of nested objects, which ends in one.
	comma  bool
	key    string // as printed, in an object, a map or a block
	text   string
	items  []*node
	blocks []*node
}

// absent stands for a part that does not exist, which is not the same as null.
var absent = cty.NilVal

func isAbsent(v cty.Value) bool { return v.Type() == cty.NilType }

// orAbsent treats null as absent, as the attributes of a block do.
func orAbsent(v cty.Value) cty.Value {
	if isAbsent(v) || v.IsNull() {
		return absent
	}
	return v
}

// editOf is the edit of a part that exists on one side or both.
func editOf(before, after cty.Value, changed bool) edit {
	switch {
	case isAbsent(before):
		return added
	case isAbsent(after):
		return removed
	case changed:
		return updated
	}
	return kept
}

func anyChanged(nodes []*node) bool {
	return slices.ContainsFunc(nodes, func(n *node) bool { return n.edit != kept })
}

// diffValue compares two values, of which one may be absent. Where no schema
// gives their type, they are loose: maps read as objects and sets as lists.
func diffValue(before, after cty.Value, forcing *pathTree, loose bool) *node {
	if before.IsMarked() || after.IsMarked() {
		return diffSecret(before, after, forcing)
	}
	form := formOf(before, loose)
	if isAbsent(before) {
		form = formOf(after, loose)
	} else if !isAbsent(after) && form != formOf(after, loose) {
		return diffUnlike(before, after, forcing, loose)
	}
	var n *node
	switch form {
	case objectShape, mapShape:
		n = diffKeyed(form, before, after, func(key string, b, a cty.Value) *node {
			return diffValue(b, a, forcing.child(key), loose)
		})
	case listShape, setShape:
		n = diffSequence(form, before, after, forcing, func(b, a cty.Value, forcing *pathTree) *node {
			return diffValue(b, a, forcing, loose)
		})
	case unknownShape:
		n = &node{shape: unknownShape, edit: editOf(before, after, true)}
	case linesShape:
		n = diffLines(before, after)
	case jsonShape:
		n = diffJSON(before, after)
	default:
		n = diffLiteral(before, after)
	}
	n.forces = n.edit != kept && (forcing.ends() || forcing != nil && form == setShape)
	return n
}

// formOf is the shape in which a value is shown when it stands alone.
func formOf(v cty.Value, loose bool) shape {
	switch t := v.Type(); {
	case isAbsent(v) || v.IsNull():
	case !v.IsKnown():
		return unknownShape
	case t == cty.String:
		return formOfString(v.AsString())
	case t.IsMapType() && !loose:
		return mapShape
	case t.IsMapType() || t.IsObjectType():
		return objectShape
	case t.IsSetType() && !loose:
		return setShape
	case t.IsCollectionType() || t.IsTupleType():
		return listShape
	}
	return literalShape
}

// diffUnlike compares values that cannot be shown as one.
func diffUnlike(before, after cty.Value, forcing *pathTree, loose bool) *node {
	var n *node
	if isText(before) && isText(after) {
		n = diffLines(before, after)
	} else {
		n = arrow(diffValue(before, absent, nil, loose), diffValue(absent, after, nil, loose))
	}
	n.forces = forcing != nil
	return n
}

func arrow(from, to *node) *node {
	return &node{shape: arrowShape, edit: updated, items: []*node{from, to}}
}

func diffLiteral(before, after cty.Value) *node {
	if isAbsent(before) {
		return &node{edit: added, text: literal(after)}
	}
	old := &node{edit: removed, text: literal(before)}
	if isAbsent(after) {
		return old
	}
	if text := literal(after); text != old.text {
		return arrow(old, &node{edit: added, text: text})
	}
	old.edit = kept
	return old
}

// literal spells a known primitive value, or null.
func literal(v cty.Value) string {
	switch t := v.Type(); {
	case v.IsNull():
		return "null"
	case t == cty.String:
		return strconv.Quote(v.AsString())
	case t == cty.Bool:
		return strconv.FormatBool(v.True())
	case t == cty.Number:
		f := v.AsBigFloat()
		if n, accuracy := f.Int64(); accuracy == 0 {
			return strconv.FormatInt(n, 10)
		}
		return f.Text('f', -1)
	case t == jsonNumber:
		return *v.EncapsulatedValue().(*string)
	default:
		return "(" + t.FriendlyName() + ")"
	}
}

const (
	becomesSecret = "this attribute value will be marked as sensitive and will not\ndisplay in UI output after applying this change."
	becomesPublic = "this attribute value will no longer be marked as sensitive\nafter applying this change."
)

// diffSecret tells only whether a value changes, when either side is sensitive.
func diffSecret(before, after cty.Value, forcing *pathTree) *node {
	n := &node{shape: secretShape, edit: editOf(before, after, false)}
	if n.edit != kept {
		n.forces = forcing != nil
		return n
	}
	same := fingerprint(before) == fingerprint(after) && after.IsWhollyKnown()
	switch {
	case !before.IsMarked():
		n.text = becomesSecret
	case !after.IsMarked():
		n.text = becomesPublic
	case same:
		return n
	}
	if same {
		n.text += " The value is unchanged."
	}
	n.edit, n.forces = updated, forcing != nil && !same
	return n
}

// diffKeyed compares objects or maps key by key.
func diffKeyed(form shape, before, after cty.Value, diff func(key string, before, after cty.Value) *node) *node {
	b, a := entries(before), entries(after)
	keys := slices.AppendSeq(make([]string, 0, len(b)+len(a)), maps.Keys(b))
	keys = slices.AppendSeq(keys, maps.Keys(a))
	slices.Sort(keys)
	n := &node{shape: form, nullable: form == mapShape && !isAbsent(after)}
	for _, key := range slices.Compact(keys) {
		item := diff(key, b[key], a[key])
		item.key = key
		if form == mapShape || !isIdentifier(key) {
			item.key = strconv.Quote(key)
		}
		n.items = append(n.items, item)
	}
	n.edit = editOf(before, after, anyChanged(n.items))
	return n
}

// isIdentifier spares plain names the cost of HCL's scanner.
func isIdentifier(name string) bool {
	other := func(r rune) bool { return r != '_' && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') }
	return name != "" && !strings.ContainsFunc(name, other) || hclsyntax.ValidIdentifier(name) && Clean(name) == name
}

func entries(v cty.Value) map[string]cty.Value {
	if isAbsent(v) {
		return nil
	}
	return v.AsValueMap()
}

func elements(v cty.Value) []cty.Value {
	if isAbsent(v) {
		return nil
	}
	return schema.Slice(v)
}
