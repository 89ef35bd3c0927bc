package state

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"math/big"
	"slices"

	"github.com/tenon-iac/tenon/internal/source"
)

// snapshotID identifies a stored file. Lineage and serial alone would not: someone
// else may store the very serial that a killed process had announced.
type snapshotID struct {
	Lineage string `json:"lineage"`
	Serial  uint64 `json:"serial"`
	Digest  string `json:"sha256"`
	// Content is the contentDigest of the file, or "". A server may keep the JSON
	// in a database, and give it back in another layout.
	Content string `json:"content_sha256,omitempty"`
}

// identify spares a local file, which stays as it was written, the second digest.
func identify(store Store, s *State, file []byte) snapshotID {
	id := snapshotID{Lineage: s.Lineage, Serial: s.Serial, Digest: digest(file)}
	if _, local := store.(LocalStore); !local {
		id.Content = contentDigest(file)
	}
	return id
}

func (id snapshotID) names(other snapshotID) bool {
	return id.Lineage == other.Lineage && id.Serial == other.Serial &&
		(id.Digest == other.Digest || id.Content != "" && id.Content == other.Content)
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// contentDigest is the same for JSON texts that differ only in white space, the order
// of names, or the spelling of strings and numbers. It is "" for what is not JSON.
func contentDigest(file []byte) string {
	text, err := source.Decode("", file)
	if err != nil || !json.Valid(text) {
		return ""
	}
	s := scanner{data: text}
	return digest(s.appendCanonical(make([]byte, 0, len(text))))
}

// appendCanonical appends the next value in one form. Journals hold digests of
// that form, so it is part of their format.
func (s *scanner) appendCanonical(b []byte) []byte {
	switch s.peek() {
	case '{':
		var members [][]byte
		for name := range s.fields() {
			members = append(members, s.appendCanonical(append(appendString(nil, string(name)), ':')))
		}
		slices.SortFunc(members, bytes.Compare)
		b = append(b, '{')
		for _, member := range members {
			b = append(appendComma(b), member...)
		}
		return append(b, '}')
	case '[':
		b = append(b, '[')
		for range s.elements() {
			b = s.appendCanonical(appendComma(b))
		}
		return append(b, ']')
	case '"':
		return appendString(b, string(s.text()))
	case 't', 'f', 'n':
		return append(b, s.raw()...)
	}
	// With cty's precision, and in binary: a large exponent is slow to print in decimal.
	raw := s.raw()
	number, _, err := big.ParseFloat(string(raw), 10, 512, big.ToNearestEven)
	if err != nil {
		return append(b, raw...)
	}
	return number.Append(b, 'p', 0)
}
