package schema

import (
	"github.com/zclconf/go-cty/cty"
)

// Mark is the type of the only two marks that values carry.
type Mark string

const (
	// Sensitive values are hidden in output.
	Sensitive Mark = "sensitive"
	// Ephemeral values are never stored in a plan or a state.
	Ephemeral Mark = "ephemeral"
)

// Unmark strips every mark from v, and returns the paths that were sensitive
// and those that were ephemeral.
func Unmark(v cty.Value) (plain cty.Value, sensitive, ephemeral []cty.Path) {
	if !ContainsMarked(v) {
		return v, nil, nil
	}
	plain, marked := v.UnmarkDeepWithPaths()
	for _, m := range marked {
		if _, ok := m.Marks[Sensitive]; ok {
			sensitive = append(sensitive, m.Path)
		}
		if _, ok := m.Marks[Ephemeral]; ok {
			ephemeral = append(ephemeral, m.Path)
		}
	}
	return plain, sensitive, ephemeral
}

// MarkSensitive marks the given paths of v. Paths that v lacks are ignored.
func MarkSensitive(v cty.Value, paths []cty.Path) cty.Value {
	if len(paths) == 0 {
		return v
	}
	marked := make([]cty.PathValueMarks, len(paths))
	for i, path := range paths {
		marked[i] = cty.PathValueMarks{Path: path, Marks: cty.NewValueMarks(Sensitive)}
	}
	return v.MarkWithPaths(marked)
}

// SensitivePaths lists the attributes of v that the schema calls sensitive.
func (b *Block) SensitivePaths(v cty.Value) []cty.Path {
	return b.find(v, nil, (*Block).HasSensitive, func(a *Attribute) bool { return a.Sensitive })
}

// WriteOnlyPaths lists the write-only attributes of v.
func (b *Block) WriteOnlyPaths(v cty.Value) []cty.Path {
	return b.find(v, nil, (*Block).HasWriteOnly, func(a *Attribute) bool { return a.WriteOnly })
}

// find lists the paths of the attributes that match, looking only into blocks
// that may hold one.
func (b *Block) find(v cty.Value, at cty.Path, may func(*Block) bool, match func(*Attribute) bool) []cty.Path {
	if v, _ = v.Unmark(); !may(b) || v.IsNull() || !v.IsKnown() {
		return nil
	}
	var paths []cty.Path
	descend := func(name string, n *Nested) {
		inner, _ := v.GetAttr(name).Unmark()
		switch {
		case !may(n.Block) || inner.IsNull() || !inner.IsKnown():
		case n.Nesting == Single || n.Nesting == Group:
			paths = append(paths, n.Block.find(inner, at.GetAttr(name), may, match)...)
		default:
			for key, element := range inner.Elements() {
				step := at.GetAttr(name).Index(key)
				if inner.Type().IsObjectType() {
					step = at.GetAttr(name).GetAttr(key.AsString())
				}
				paths = append(paths, n.Block.find(element, step, may, match)...)
			}
		}
	}
	for name, a := range b.Attributes {
		if match(a) {
			paths = append(paths, at.GetAttr(name))
		} else if a.Nested != nil {
			descend(name, a.Nested)
		}
	}
	for name, n := range b.Blocks {
		descend(name, n)
	}
	return paths
}
