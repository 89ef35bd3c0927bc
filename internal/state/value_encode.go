package state

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"sync"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tenon-iac/tenon/internal/schema"
)

// maxNesting bounds a value that is stored with its type. A type takes two levels
// of JSON for each of its own, and encoding/json, which the peers use too, reads
// no file with more than 10,000.
const maxNesting = 4000

var errNonconforming = errors.New("the value does not have the type that its schema gives")

var scratch = sync.Pool{New: func() any { return new([]byte) }}

// EncodeAttributes writes a wholly known, unmarked value of type ty as state
// holds it. The bytes are those that cty's json.Marshal gives.
func EncodeAttributes(v cty.Value, ty cty.Type) (json.RawMessage, error) {
	buffer := scratch.Get().(*[]byte)
	defer scratch.Put(buffer)
	b, err := appendValue((*buffer)[:0], v, ty)
	if errors.Is(err, errNonconforming) {
		if v, err = convert.Convert(v, ty); err == nil {
			b, err = appendValue((*buffer)[:0], v, ty)
		}
	}
	if err != nil {
		return nil, err
	}
	*buffer = b
	return bytes.Clone(b), nil
}

// within places an error below one step of a path. Paths are built only on the
// way out of a failure, so success pays nothing for them.
func within(step cty.PathStep, err error) error {
	if errors.Is(err, errNonconforming) {
		return err
	}
	return cty.Path{step}.NewError(err)
}

func appendValue(b []byte, v cty.Value, ty cty.Type) ([]byte, error) {
	actual := v.Type()
	switch {
	case v.IsMarked():
		return nil, errors.New("a marked value cannot be stored")
	case !v.IsKnown():
		return nil, errors.New("an unknown value cannot be stored")
	case ty == cty.DynamicPseudoType && actual != cty.DynamicPseudoType:
		b, err := appendTyped(append(b, '{'), v)
		return append(b, '}'), err
	case v.IsNull():
		return append(b, "null"...), nil
	case ty == cty.String && actual == cty.String:
		return appendString(b, v.AsString()), nil
	case ty == cty.Bool && actual == cty.Bool:
		return strconv.AppendBool(b, v.True()), nil
	case ty == cty.Number && actual == cty.Number:
		return appendNumber(b, v.AsBigFloat())
	case ty.IsObjectType() && actual.IsObjectType():
		return appendObject(b, v, ty.AttributeTypes())
	case ty.IsMapType() && actual.IsMapType():
		return appendMap(b, v, ty.ElementType())
	case ty.IsListType() && actual.IsListType(), ty.IsSetType() && actual.IsSetType(),
		ty.IsTupleType() && actual.IsTupleType() && ty.Length() == actual.Length():
		return appendSequence(b, v, ty)
	}
	return nil, errNonconforming
}

// appendTyped appends the members "value" and "type" to an open object.
func appendTyped(b []byte, v cty.Value) ([]byte, error) {
	if deeper(v.Type(), maxNesting) {
		return nil, fmt.Errorf("a value that is nested more than %d deep cannot be stored", maxNesting)
	}
	b, err := appendValue(append(b, `"value":`...), v, v.Type())
	if err != nil {
		return nil, err
	}
	return appendType(append(b, `,"type":`...), v.Type())
}

func deeper(ty cty.Type, limit int) bool {
	switch {
	case limit < 0:
		return true
	case ty.IsCollectionType():
		return deeper(ty.ElementType(), limit-1)
	case ty.IsTupleType():
		return slices.ContainsFunc(ty.TupleElementTypes(), func(element cty.Type) bool { return deeper(element, limit-1) })
	case ty.IsObjectType():
		for _, attribute := range ty.AttributeTypes() {
			if deeper(attribute, limit-1) {
				return true
			}
		}
	}
	return false
}

func appendNumber(b []byte, f *big.Float) ([]byte, error) {
	if f.IsInf() || schema.TooLong(f) {
		return nil, errors.New("the number is infinite, or has too many digits to be stored")
	} else if n, accuracy := f.Int64(); accuracy == big.Exact && f.IsInt() && n != 0 && f.MantExp(nil) < int(f.Prec()) {
		return strconv.AppendInt(b, n, 10), nil
	}
	return f.Append(b, 'f', -1), nil
}

func sortedNames[V any](buffer []string, m map[string]V) []string {
	for name := range m {
		buffer = append(buffer, name)
	}
	slices.Sort(buffer)
	return buffer
}

func appendObject(b []byte, v cty.Value, types map[string]cty.Type) (_ []byte, err error) {
	actual := v.Type().AttributeTypes()
	b = append(b, '{')
	for _, name := range sortedNames(make([]string, 0, 16), types) {
		if _, ok := actual[name]; !ok {
			return nil, errNonconforming
		}
		if b, err = appendValue(appendName(b, name), v.GetAttr(name), types[name]); err != nil {
			return nil, within(cty.GetAttrStep{Name: name}, err)
		}
	}
	return append(b, '}'), nil
}

func appendMap(b []byte, v cty.Value, element cty.Type) (_ []byte, err error) {
	b = append(b, '{')
	for it := v.ElementIterator(); it.Next(); {
		key, value := it.Element()
		if b, err = appendValue(appendName(b, key.AsString()), value, element); err != nil {
			return nil, within(cty.IndexStep{Key: key}, err)
		}
	}
	return append(b, '}'), nil
}

func appendSequence(b []byte, v cty.Value, ty cty.Type) (_ []byte, err error) {
	b = append(b, '[')
	i := 0
	for key, value := range schema.Elements(v) {
		if b, err = appendValue(appendComma(b), value, elementType(ty, i)); err != nil {
			return nil, within(cty.IndexStep{Key: key}, err)
		}
		i++
	}
	return append(b, ']'), nil
}

func elementType(sequence cty.Type, i int) cty.Type {
	if sequence.IsTupleType() {
		return sequence.TupleElementType(i)
	}
	return sequence.ElementType()
}

func appendType(b []byte, ty cty.Type) (_ []byte, err error) {
	switch {
	case ty == cty.DynamicPseudoType:
		return append(b, `"dynamic"`...), nil
	case ty.IsPrimitiveType():
		return appendString(b, ty.FriendlyName()), nil
	case ty.IsListType():
		b, err = appendType(append(b, `["list",`...), ty.ElementType())
	case ty.IsSetType():
		b, err = appendType(append(b, `["set",`...), ty.ElementType())
	case ty.IsMapType():
		b, err = appendType(append(b, `["map",`...), ty.ElementType())
	case ty.IsTupleType():
		b = append(b, `["tuple",[`...)
		for _, element := range ty.TupleElementTypes() {
			if b, err = appendType(appendComma(b), element); err != nil {
				return nil, err
			}
		}
		b = append(b, ']')
	case ty.IsObjectType():
		b = append(b, `["object",{`...)
		types := ty.AttributeTypes()
		for _, name := range sortedNames(make([]string, 0, 16), types) {
			if b, err = appendType(appendName(b, name), types[name]); err != nil {
				return nil, err
			}
		}
		b = append(b, '}')
	default:
		return nil, fmt.Errorf("a value of type %s cannot be stored", ty.FriendlyName())
	}
	return append(b, ']'), err
}
