package kit

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// Inline is the path of a block whose fields lie in the enclosing JSON object.
const Inline = "."

// Field ties one attribute or block to its place in the API's JSON. Its type,
// and whether it is required or computed, come from the upstream schema.
// Methods return a changed copy, so that they chain.
type Field struct {
	name, path string
	fields     []Field
	nested     bool // One or Many
	many       bool
	carried    bool
	lingers    func(Values) bool
	extension  cty.Type

	fallback, absent any
	computed         bool
	forceNew         bool
	follows          []string
	volatile         bool

	normalize func(string) string
	same      func(old, new string) bool
	sameValue func(old, new cty.Value) bool
	unordered bool
	key       string
	checks    []func(string) error

	encode, decode func(any) any
	derive         func(Doc) any
	write          func(Doc, Values)
	when           func(Doc) bool
	otherwise      Doc
	wrapper        string

	readOnly, secret, sticky, always, omitEmpty bool
}

// Attr is an attribute at a dotted JSON path, relative to the enclosing block.
// A step that is a number indexes an array.
func Attr(name, path string) Field { return Field{name: name, path: path} }

// Local is an attribute or block with no place in the JSON: part of the URL, a
// switch for the provider itself, or one that hooks, Derive and Write handle.
func Local(name string) Field { return Field{name: name} }

// One is a block (or a list of objects) of at most one element, which the API
// has as an object.
func One(name, path string, fields ...Field) Field {
	return Field{name: name, path: path, fields: fields, nested: true, omitEmpty: path == Inline}
}

// Many is a list or set of blocks (or of objects), which the API has as an array.
func Many(name, path string, fields ...Field) Field {
	return Field{name: name, path: path, fields: fields, nested: true, many: true}
}

// Carry is an attribute that is not implemented, but to which the plugin gives
// a default. The default goes into state, and may be written in configuration.
// With a nil default and Computed, it is a block that the API fills in, which
// state may so have although the configuration does not.
func Carry(name string, fallback any) Field {
	return Field{name: name, carried: true, fallback: fallback}
}

// Lingers says, from the resource's state, when the plugin too would leave a
// carried field that the configuration lacks. That is then a warning, not an error.
func (f Field) Lingers(when func(state Values) bool) Field { f.lingers = when; return f }

// Extension adds a computed attribute that upstream lacks to the top level of the schema.
func (f Field) Extension(ty cty.Type) Field { f.extension = ty; return f }

// Default is the value when the configuration has none, and when the API has none.
func (f Field) Default(value any) Field { f.fallback = value; return f }

// Absent is the value when the API has none, where that is not the default.
func (f Field) Absent(value any) Field { f.absent = value; return f }

// Computed leaves the field to the API when it is not configured. The schema
// says so itself for attributes, but not for blocks or inside a list of objects.
func (f Field) Computed() Field { f.computed = true; return f }

// ForceNew makes any change to the field, or within it, replace the object.
func (f Field) ForceNew() Field { f.forceNew = true; return f }

// Follows makes a top-level computed field unknown when one of the named
// fields changes, or, given no names, when anything does.
func (f Field) Follows(names ...string) Field { f.follows, f.volatile = names, true; return f }

// Normalize rewrites each string in the value, from configuration and from the API.
func (f Field) Normalize(to func(string) string) Field { f.normalize = to; return f }

// Same says when a string in the value means what the one in state means. When
// reading, new is the API's. Null is given as "".
func (f Field) Same(same func(old, new string) bool) Field { f.same = same; return f }

// Fold ignores differences of case.
func (f Field) Fold() Field { return f.Same(strings.EqualFold) }

// SameValue says, for the whole known value, when new (from configuration; maybe
// null) asks for no change to old (from the API). Reading keeps the API's value.
func (f Field) SameValue(same func(old, new cty.Value) bool) Field { f.sameValue = same; return f }

// Unordered ignores the order of a list.
func (f Field) Unordered() Field { f.unordered = true; return f }

// Key names the field that identifies an element of a Many. Order is then
// ignored, an edited element keeps its unknown properties wherever it moves, and
// one that has appeared since the plan is left alone.
func (f Field) Key(name string) Field { f.key, f.unordered = name, true; return f }

// Check validates each known string or number in the value, other than "".
// Its error completes the sentence "NAME ...".
func (f Field) Check(check func(string) error) Field {
	f.checks = append(slices.Clip(f.checks), check)
	return f
}

// OneOf allows only the given values.
func (f Field) OneOf(values ...string) Field {
	return f.Check(func(s string) error {
		if slices.Contains(values, s) {
			return nil
		}
		return fmt.Errorf("must be one of %s", strings.Join(values, ", "))
	})
}

// Enum is OneOf for an API that answers in any case.
func (f Field) Enum(values ...string) Field {
	return f.OneOf(values...).Normalize(func(s string) string {
		if i := slices.IndexFunc(values, func(v string) bool { return strings.EqualFold(v, s) }); i >= 0 {
			return values[i]
		}
		return s
	})
}

// Between allows only whole numbers in a range, ends included.
func (f Field) Between(least, most int64) Field {
	return f.Check(func(s string) error {
		if n, err := strconv.ParseInt(s, 10, 64); err != nil || n < least || n > most {
			return fmt.Errorf("must be a whole number from %d to %d", least, most)
		}
		return nil
	})
}

// Match allows only strings that match the whole pattern. The wording completes "must be".
func (f Field) Match(pattern, wording string) Field {
	re := regexp.MustCompile("^(?:" + pattern + ")$")
	return f.Check(func(s string) error {
		if !re.MatchString(s) {
			return fmt.Errorf("must be %s", wording)
		}
		return nil
	})
}

// Codec converts between the value, in its JSON form (string, bool,
// json.Number, []any, map[string]any), and the API's. Neither function is given
// nil, either may be nil, and a nil result means "none".
func (f Field) Codec(encode, decode func(any) any) Field {
	f.encode, f.decode = encode, decode
	return f
}

// Words is the codec of a bool that the API spells with two words.
func (f Field) Words(yes, no string) Field {
	return f.Codec(
		func(v any) any {
			if v == true {
				return yes
			}
			return no
		},
		func(v any) any { return strings.EqualFold(Text(v), yes) })
}

// Not is the codec of a bool that the API has the other way round.
func (f Field) Not() Field {
	not := func(v any) any { return v != true }
	return f.Codec(not, not)
}

// Quoted is the codec of a number that the API has as a string.
func (f Field) Quoted() Field { return f.Codec(func(v any) any { return Text(v) }, nil) }

// Wrapped is the codec of a list of strings that the API has as one property of
// each of a list of objects. An object that stays keeps its other properties.
func (f Field) Wrapped(property string) Field {
	f.wrapper = property
	return f.Codec(wrapping(property))
}

// Inside is the codec of a value that the API has as one property of an object,
// where the object comes and goes as a whole.
func (f Field) Inside(property string) Field { return f.Codec(boxing(property)) }

func boxing(property string) (box, unbox func(any) any) {
	return func(v any) any { return map[string]any{property: v} }, func(v any) any { return AsDoc(v).Get(property) }
}

// Bare is the codec of a Many whose elements the API has as the bare values of one property.
func (f Field) Bare(property string) Field {
	wrap, unwrap := wrapping(property)
	return f.Codec(unwrap, wrap)
}

func wrapping(property string) (wrap, unwrap func(any) any) {
	each := func(convert func(any) any) func(any) any {
		return func(v any) any {
			items, _ := v.([]any)
			out := make([]any, len(items))
			for i, item := range items {
				out[i] = convert(item)
			}
			return out
		}
	}
	box, unbox := boxing(property)
	return each(box), each(unbox)
}

// Derive reads the value from the whole enclosing JSON object instead of the
// path. For a One or Many it returns the JSON that their fields are read from.
func (f Field) Derive(from func(enclosing Doc) any) Field { f.derive = from; return f }

// Write writes the value into the enclosing JSON object instead of the path,
// on create and when it changes. It is given the enclosing block's values.
func (f Field) Write(to func(enclosing Doc, v Values)) Field { f.write = to; return f }

// When says whether a One's JSON object, or an element of a Many, counts as a block.
func (f Field) When(present func(Doc) bool) Field { f.when = present; return f }

// Otherwise is the JSON object to send when a One is removed, for an API that
// takes a missing one to mean "as before".
func (f Field) Otherwise(off Doc) Field { f.otherwise = off; return f }

// OmitEmpty reads a One that holds only zeros and defaults as no block, unless state has one.
func (f Field) OmitEmpty() Field { f.omitEmpty = true; return f }

// ReadOnly is read but never sent.
func (f Field) ReadOnly() Field { f.readOnly = true; return f }

// Secret is sent but never read. Merge always writes it, as the live object lacks it.
func (f Field) Secret() Field { f.secret = true; return f }

// Sticky keeps the value in state when the API has none.
func (f Field) Sticky() Field { f.sticky = true; return f }

// Always sends the zero value rather than leave the property out.
func (f Field) Always() Field { f.always = true; return f }
