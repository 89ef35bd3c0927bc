package sim

import (
	"iter"
	"net/url"
	"slices"
	"strings"
)

// This file keeps the list of the objects that are in the store only because a
// configuration counts on them. Each cloud's assume.go decides which those are.

const assumedKey = "assumed"

// Assumption is such an object.
type Assumption struct {
	// Key is where the object is stored, and Name what users call it.
	Key  string `json:"key"`
	Name string `json:"name"`
}

func assumptionKey(key string) string { return assumedKey + "/" + url.PathEscape(key) }

// Assume marks the object under a key as assumed.
func (tx *Tx) Assume(key, name string) { tx.Put(assumptionKey(key), Assumption{key, name}) }

// IsAssumed reports whether the object under a key is a stand-in, whose settings
// are made up and so are no ground for a refusal.
func (tx *Tx) IsAssumed(key string) bool { return tx.Has(assumptionKey(key)) }

// Unassume takes the mark off.
func (tx *Tx) Unassume(key string) { tx.Delete(assumptionKey(key)) }

// Assumptions lists the marks, sorted by name. Some may have outlived their objects.
func (tx *Tx) Assumptions() []Assumption {
	all := Load[Assumption](tx, tx.Children(assumedKey))
	slices.SortFunc(all, func(a, b Assumption) int { return strings.Compare(a.Name, b.Name) })
	return all
}

// Names gives the arguments that may hold the name of a block's own object: name,
// and those that are called after its type, as table_id is in google_bigquery_table.
func (b Block) Names() []Pattern {
	word := b.Type[strings.LastIndexByte(b.Type, '_')+1:]
	var names []Pattern
	for argument, value := range b.Arguments {
		stem := "_" + strings.TrimSuffix(strings.TrimSuffix(argument, "_id"), "_name")
		if argument == "name" || stem != "_"+argument && strings.HasSuffix(stem, "_"+word) {
			names = append(names, value)
		}
	}
	return names
}

// Mentions reports whether an argument is a name, or an ID that ends in it.
func (b Block) Mentions(name string) bool {
	for _, value := range b.Arguments {
		last := value[strings.LastIndexByte(string(value), '/')+1:]
		if last != "*" && last.Matches(name) {
			return true
		}
	}
	return false
}

// Any reports whether a block passes a test.
func Any(blocks iter.Seq[Block], test func(Block) bool) bool {
	for b := range blocks {
		if test(b) {
			return true
		}
	}
	return false
}
