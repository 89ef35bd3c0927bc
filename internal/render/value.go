package render

import (
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tenon-iac/tenon/internal/schema"
)

// Value spells a value much as a configuration would, with the conversions
// that show its type. It is the form of `output` and `console`.
func Value(v cty.Value) string {
	var b strings.Builder
	writeValue(&b, v, "")
	return b.String()
}

func writeValue(b *strings.Builder, v cty.Value, indent string) {
	switch t := v.Type(); {
	case isAbsent(v):
		b.WriteString("null")
	case v.HasMark(schema.Ephemeral) && !v.HasMark(schema.Sensitive):
		b.WriteString("(ephemeral value)")
	case v.IsMarked():
		b.WriteString("(sensitive value)")
	case !v.IsKnown():
		b.WriteString("(known after apply)")
	case v.IsNull():
		b.WriteString(typedNull(t))
	case t == cty.String && strings.Contains(v.AsString(), "\n"):
		writeHeredoc(b, v.AsString(), indent)
	case t.IsCollectionType():
		b.WriteString(conversion(t) + "(")
		writeElements(b, v, indent)
		b.WriteString(")")
	case v.CanIterateElements():
		writeElements(b, v, indent)
	default:
		b.WriteString(literal(v))
	}
}

// conversion names the function that gives a primitive or a collection its type.
func conversion(t cty.Type) string {
	switch {
	case t.IsListType():
		return "tolist"
	case t.IsSetType():
		return "toset"
	case t.IsMapType():
		return "tomap"
	}
	return "to" + t.FriendlyName()
}

func typedNull(t cty.Type) string {
	switch {
	case t.IsPrimitiveType():
		return conversion(t) + "(null)"
	case t.IsCollectionType():
		return conversion(t) + "(null) /* of " + t.ElementType().FriendlyName() + " */"
	case t == cty.DynamicPseudoType:
		return "null"
	}
	return "null /* " + t.FriendlyName() + " */"
}

func writeHeredoc(b *strings.Builder, text, indent string) {
	lines := strings.Split(Clean(text), "\n")
	marker := "EOT"
	for slices.ContainsFunc(lines, func(line string) bool { return strings.TrimSpace(line) == marker }) {
		marker += "_"
	}
	b.WriteString("<<")
	if indent != "" {
		b.WriteString("-")
	}
	b.WriteString(marker)
	for _, line := range append(lines, marker) {
		b.WriteString("\n" + indent + line)
	}
}

func writeElements(b *strings.Builder, v cty.Value, indent string) {
	keyed := v.Type().IsMapType() || v.Type().IsObjectType()
	brackets, inner := "[]", indent+"  "
	if keyed {
		brackets = "{}"
	}
	b.WriteByte(brackets[0])
	for key, element := range schema.Elements(v) {
		b.WriteString("\n" + inner)
		if keyed {
			b.WriteString(strconv.Quote(key.AsString()) + " = ")
		}
		writeValue(b, element, inner)
		if !keyed {
			b.WriteByte(',')
		}
	}
	if v.LengthInt() > 0 {
		b.WriteString("\n" + indent)
	}
	b.WriteByte(brackets[1])
}
