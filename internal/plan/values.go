package plan

import (
	"maps"
	"math/big"
	"reflect"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"

	"github.com/tenon-iac/tenon/internal/schema"
)

// A value or a type starts with a tag. A value's type follows from its content,
// so only null, unknown and empty values are written with one.
const (
	tagZero = iota
	tagSensitive
	tagNull
	tagUnknown
	tagRefined
	tagBool
	tagInteger
	tagNumber
	tagString
	tagEmpty
	tagList
	tagSet
	tagTuple
	tagMap
	tagObject
	tagDynamic
)

func (e *encoder) value(v cty.Value) {
	switch t := v.Type(); {
	case t == cty.NilType:
		e.uint(tagZero)
	case v.HasMark(schema.Ephemeral):
		fail("it holds an ephemeral value")
	case v.IsMarked():
		plain, _ := v.Unmark()
		e.uint(tagSensitive)
		e.value(plain)
	case v.IsNull():
		e.uint(tagNull)
		e.valueType(t)
	case !v.IsKnown():
		e.unknown(v)
	case t == cty.String:
		e.uint(tagString)
		e.string(v.AsString())
	case t == cty.Bool:
		e.uint(tagBool)
		e.bool(v.True())
	case t == cty.Number:
		e.number(v.AsBigFloat())
	case t.IsCollectionType() && v.LengthInt() == 0:
		e.uint(tagEmpty)
		e.valueType(t)
	default:
		e.elements(v)
	}
}

func (e *encoder) unknown(v cty.Value) {
	if v.RawEquals(cty.UnknownVal(v.Type())) {
		e.uint(tagUnknown)
		e.valueType(v.Type())
		return
	}
	refinements, err := msgpack.Marshal(v, v.Type())
	if err != nil {
		fail("an unknown value cannot be written: %s", err)
	}
	e.uint(tagRefined)
	e.valueType(v.Type())
	e.bytes(refinements)
}

// number keeps the precision, on which arithmetic with a variable depends.
func (e *encoder) number(f *big.Float) {
	if n, accuracy := f.Int64(); accuracy == big.Exact {
		e.uint(tagInteger)
		e.uint(int(f.Prec()))
		e.int(n)
		return
	}
	encoded, _ := reasonable(f).GobEncode() // it never fails
	e.uint(tagNumber)
	e.bytes(encoded)
}

// reasonable refuses a number that would take minutes to print.
func reasonable(f *big.Float) *big.Float {
	const limit = 1 << 16
	if exponent := f.MantExp(nil); f.Prec() > limit || exponent > limit || exponent < -limit {
		fail("it holds a number of more than %d binary digits", limit)
	}
	return f
}

// tagOf tells the types that hold others apart.
func tagOf(t cty.Type) int {
	switch {
	case t.IsObjectType():
		return tagObject
	case t.IsMapType():
		return tagMap
	case t.IsListType():
		return tagList
	case t.IsSetType():
		return tagSet
	case !t.IsTupleType():
		fail("it holds a value of type %s", t.FriendlyName())
	}
	return tagTuple
}

func (e *encoder) elements(v cty.Value) {
	tag := tagOf(v.Type())
	e.uint(tag)
	e.uint(v.LengthInt())
	e.enter()
	if tag == tagObject {
		for name := range v.Type().AttributeTypes() {
			e.string(name)
			e.value(v.GetAttr(name))
		}
	} else {
		for key, element := range schema.Elements(v) {
			if tag == tagMap {
				e.string(key.AsString())
			}
			e.value(element)
		}
	}
	e.leave()
}

func (d *decoder) value() cty.Value {
	d.enter()
	defer d.leave()
	switch tag := d.uint(); tag {
	case tagZero:
		return cty.NilVal
	case tagSensitive:
		return d.element().Mark(schema.Sensitive)
	case tagNull:
		return cty.NullVal(d.someType().Type)
	case tagUnknown:
		return cty.UnknownVal(d.someType().Type)
	case tagRefined:
		t := d.someType().Type
		encoded := d.bytes()
		if len(encoded) == 0 || !isExtension(encoded[0]) {
			fail("an unknown value in it is malformed")
		}
		v, err := msgpack.Unmarshal(encoded, t)
		if err != nil {
			fail("an unknown value in it is malformed")
		}
		return v
	case tagBool:
		return cty.BoolVal(d.bool())
	case tagInteger:
		return cty.NumberVal(reasonable(new(big.Float).SetPrec(uint(d.uint())).SetInt64(d.int())))
	case tagNumber:
		f := new(big.Float)
		if f.GobDecode(d.bytes()) != nil {
			fail("a number in it is malformed")
		}
		return cty.NumberVal(reasonable(f))
	case tagString:
		return cty.StringVal(d.string())
	case tagEmpty:
		return empty(d.someType().Type)
	case tagList:
		return cty.ListVal(d.sequence())
	case tagSet:
		return cty.SetVal(d.sequence())
	case tagTuple:
		return cty.TupleVal(d.sequence())
	case tagMap:
		return cty.MapVal(d.keyed())
	case tagObject:
		return cty.ObjectVal(d.keyed())
	}
	panic(fault("it holds a value of an unknown kind"))
}

// isExtension reports whether a MessagePack code is that of an unknown value.
// Others may declare any length, which the library would allocate.
func isExtension(code byte) bool { return code == 0xc7 || code == 0xc8 || code >= 0xd4 && code <= 0xd8 }

func empty(t cty.Type) cty.Value {
	switch {
	case t.IsListType():
		return cty.ListValEmpty(t.ElementType())
	case t.IsSetType():
		return cty.SetValEmpty(t.ElementType())
	}
	return cty.MapValEmpty(t.ElementType())
}

// element is a value that is not the zero Value.
func (d *decoder) element() cty.Value {
	v := d.value()
	if v.Type() == cty.NilType {
		fail("a value in it has a gap")
	}
	return v
}

func (d *decoder) sequence() []cty.Value {
	n := d.count(d.uint())
	values := make([]cty.Value, 0, room(n))
	for range n {
		values = append(values, d.element())
	}
	return values
}

func (d *decoder) keyed() map[string]cty.Value {
	n := d.count(d.uint())
	values := make(map[string]cty.Value, room(n))
	for range n {
		key := d.string()
		values[key] = d.element()
	}
	return values
}

// valueType writes a type. It knows an object type that it has
// seen before without looking into it, since a schema's types are shared.
func (e *encoder) valueType(t cty.Type) {
	switch {
	case t == cty.NilType:
		e.uint(tagZero)
	case t == cty.String:
		e.uint(tagString)
	case t == cty.Number:
		e.uint(tagNumber)
	case t == cty.Bool:
		e.uint(tagBool)
	case t == cty.DynamicPseudoType:
		e.uint(tagDynamic)
	case t.IsObjectType():
		e.uint(tagObject)
		e.objectType(t)
	case t.IsTupleType():
		e.uint(tagTuple)
		e.uint(t.Length())
		for _, element := range t.TupleElementTypes() {
			e.valueType(element)
		}
	default:
		e.uint(tagOf(t))
		e.valueType(t.ElementType())
	}
}

func (e *encoder) objectType(t cty.Type) {
	attributes := t.AttributeTypes()
	identity := reflect.ValueOf(attributes).UnsafePointer()
	n, ok := e.objects[identity]
	if ok {
		e.uint(refFirst + n)
		return
	}
	e.uint(refNew)
	e.uint(len(attributes))
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		e.string(name)
		e.bool(t.AttributeOptional(name))
		e.valueType(attributes[name])
	}
	e.objects[identity] = len(e.objects)
}

// sizedType knows how many types it is made of. Object types refer to earlier
// ones, so a short file could otherwise hold one too large to compare.
type sizedType struct {
	cty.Type
	size int
}

const maxTypeSize = 1 << 24

func (d *decoder) valueType() sizedType {
	d.enter()
	defer d.leave()
	collection := func(of func(cty.Type) cty.Type) sizedType {
		element := d.someType()
		return sizedType{of(element.Type), element.size + 1}
	}
	switch tag := d.uint(); tag {
	case tagZero:
		return sizedType{}
	case tagString:
		return sizedType{cty.String, 1}
	case tagNumber:
		return sizedType{cty.Number, 1}
	case tagBool:
		return sizedType{cty.Bool, 1}
	case tagDynamic:
		return sizedType{cty.DynamicPseudoType, 1}
	case tagList:
		return collection(cty.List)
	case tagSet:
		return collection(cty.Set)
	case tagMap:
		return collection(cty.Map)
	case tagTuple:
		var elements []cty.Type
		size := 1
		for range d.count(d.uint()) {
			element := d.someType()
			elements, size = append(elements, element.Type), size+element.size
		}
		return sizedType{cty.Tuple(elements), size}
	case tagObject:
		return d.objectType()
	}
	panic(fault("it holds a type of an unknown kind"))
}

// someType is a type that is not NilType.
func (d *decoder) someType() sizedType {
	t := d.valueType()
	if t.size == 0 || t.size > maxTypeSize {
		fail("a type in it is missing or too large")
	}
	return t
}

func (d *decoder) objectType() sizedType {
	if ref := d.uint(); ref != refNew {
		return earlier(d.types, ref)
	}
	attributes, size := map[string]cty.Type{}, 1
	var optional []string
	for range d.count(d.uint()) {
		name := d.string()
		if d.bool() {
			optional = append(optional, name)
		}
		t := d.someType()
		attributes[name], size = t.Type, size+t.size
	}
	d.types = append(d.types, sizedType{cty.ObjectWithOptionalAttrs(attributes, optional), size})
	return d.types[len(d.types)-1]
}
