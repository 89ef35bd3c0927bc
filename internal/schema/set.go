package schema

import (
	"bytes"
	"cmp"
	"hash/crc32"
	"iter"
	"reflect"
	"slices"
	"strconv"

	"github.com/zclconf/go-cty/cty"
)

// cty sorts a set at each iteration, by a merge in place that writes out both members for
// each of its n log² n comparisons, and it has no unsorted view. So this file reads a large
// set's buckets by reflection, and sorts them itself. It leaves the set to cty if they do
// not look as it expects, and a test notices when they do not.

// largeSet is the size from which that is worth it.
const largeSet = 16

// member is a set's member, with the number of its bucket.
type member struct {
	value  cty.Value
	bucket int
}

// field gives access to an unexported field of a struct that is addressable.
func field(of reflect.Value, name string) (reflect.Value, bool) {
	f := of.FieldByName(name)
	if !f.IsValid() {
		return f, false
	}
	return reflect.NewAt(f.Type(), f.Addr().UnsafePointer()).Elem(), true
}

// unsorted lists the members of a large set, in no order but that within each bucket.
func unsorted(set cty.Value) ([]member, bool) {
	if !set.Type().IsSetType() || set.IsMarked() || !set.IsKnown() || set.IsNull() || set.LengthInt() < largeSet {
		return nil, false
	}
	inner, ok := field(reflect.ValueOf(new(set)).Elem(), "v")
	if !ok || inner.Kind() != reflect.Interface || inner.Elem().Kind() != reflect.Struct {
		return nil, false
	}
	copied := reflect.New(inner.Elem().Type()).Elem()
	copied.Set(inner.Elem())
	vals, ok := field(copied, "vals")
	if !ok {
		return nil, false
	}
	buckets, ok := vals.Interface().(map[int][]any)
	// Each member is a null of its type, into which its content is put.
	value := cty.NullVal(set.Type().ElementType())
	slot, _ := field(reflect.ValueOf(&value).Elem(), "v")
	content, isAny := slot.Addr().Interface().(*any)
	if !ok || !isAny {
		return nil, false
	}
	members := make([]member, 0, len(buckets))
	for bucket, contents := range buckets {
		for _, *content = range contents {
			members = append(members, member{value, bucket})
		}
	}
	return members, len(members) == set.LengthInt()
}

// SortedMembers lists a large set in cty's order. It gives false for any other
// value, and for a set of numbers or one with a null or unknown member.
func SortedMembers(set cty.Value) ([]cty.Value, bool) {
	members, ok := unsorted(set)
	if !ok {
		return nil, false
	}
	type keyed struct {
		key []byte
		at  int
	}
	order := make([]keyed, len(members))
	for i, m := range members {
		switch ty := m.value.Type(); {
		case !m.value.IsKnown() || m.value.IsNull() || ty == cty.Number || ty == cty.Bool:
			return nil, false
		case ty == cty.String:
			order[i] = keyed{[]byte(m.value.AsString()), i}
		default:
			// cty orders other members by the text whose checksum names their bucket.
			order[i] = keyed{appendSortKey(nil, m.value), i}
			if int(crc32.ChecksumIEEE(order[i].key)) != m.bucket {
				return nil, false
			}
		}
	}
	slices.SortFunc(order, func(a, b keyed) int { return cmp.Or(bytes.Compare(a.key, b.key), a.at-b.at) })
	sorted := make([]cty.Value, len(order))
	for i, k := range order {
		sorted[i] = members[k.at].value
	}
	return sorted, true
}

func appendSortKey(key []byte, v cty.Value) []byte {
	ty, brackets := v.Type(), "<>"
	switch {
	case !v.IsKnown():
		return append(key, '?')
	case v.IsNull():
		return append(key, '~')
	case ty == cty.String:
		return strconv.AppendQuote(key, v.AsString())
	case ty == cty.Number:
		return append(key, v.AsBigFloat().String()...)
	case ty == cty.Bool && v.True():
		return append(key, 'T')
	case ty == cty.Bool:
		return append(key, 'F')
	case !v.CanIterateElements():
		return key
	case ty.IsMapType():
		brackets = "{}"
	case ty.IsCollectionType():
		brackets = "[]"
	}
	key = append(key, brackets[0])
	for name, element := range Elements(v) {
		if ty.IsMapType() {
			key = append(appendSortKey(key, name), ':')
		}
		key = append(appendSortKey(key, element), ';')
	}
	return append(key, brackets[1])
}

// Elements is v.Elements(), but quick for a large set.
func Elements(v cty.Value) iter.Seq2[cty.Value, cty.Value] {
	return func(yield func(key, element cty.Value) bool) {
		if members, ok := SortedMembers(v); ok {
			for _, m := range members {
				if !yield(m, m) {
					return
				}
			}
			return
		}
		for it := v.ElementIterator(); it.Next(); {
			if !yield(it.Element()) {
				return
			}
		}
	}
}

// Slice is v.AsValueSlice(), but quick for a large set.
func Slice(v cty.Value) []cty.Value {
	if members, ok := SortedMembers(v); ok {
		return members
	}
	return v.AsValueSlice()
}
