package state

import (
	"encoding/json"
	"os"
	"testing"
)

func TestContentDigest(t *testing.T) {
	// The texts of a row are alike, and unlike those of any other.
	rows := [][]string{
		{`{"a":"é<","b":[1,0.00001,null]}`, "\ufeff{ \"b\": [1.0, 1e-05, null],\r\n \"\\u0061\": \"\\u00e9\\u003c\" }\n"},
		{`{"a":"é<","b":[0.00001,1,null]}`},
		{`1000000000000000000000`, `1e+21`},
		{`1000000000000000000001`},
		{`1`}, {`-1`}, {`"1"`}, {`[1]`}, {`[[],[]]`}, {`[[[]]]`}, {`{}`}, {`[]`}, {`null`}, {`"null"`},
		{`["a","b"]`}, {`["a\",\"b"]`}, {`1e99999999`}, {`1e99999999999999999999`},
		{``, `{"a":`},
	}
	seen := map[string]bool{}
	for _, row := range rows {
		sum := contentDigest([]byte(row[0]))
		if seen[sum] {
			t.Errorf("%s passes for an earlier text", row[0])
		}
		seen[sum] = true
		for _, text := range row[1:] {
			if contentDigest([]byte(text)) != sum {
				t.Errorf("%s differs from %s", text, row[0])
			}
		}
	}
}

// reformat sorts and indents the stored file, as a server that parses it may.
func (m machine) reformat() {
	var document any
	check(json.Unmarshal(m.store.file, &document))
	m.store.file = must(json.MarshalIndent(document, "", "\t"))
}

func TestJournalIsReplayedOntoAReformattedState(t *testing.T) {
	m := newMachine(t)
	s := m.locked()
	check(s.Commit(New()))
	for _, made := range [][2]string{{"t.a", "t.a"}, {"t.b", "t.a t.b"}} {
		create(s, made[0])
		after := m.killed()
		after.reformat()
		if got := after.locked(); !Equal(got.State(), stateOf(made[1])) {
			t.Errorf("recovered %v, want %s: %v", got.State().Addresses(), made[1], got.Warnings())
		}
		s.tend()
	}
}

func TestJournalOfVersion1WithContentDigests(t *testing.T) {
	m := newMachine(t)
	m.store.file = fixture("journal-v1-state.json")
	m.reformat()
	check(os.WriteFile(m.journal(), fixture("journal-v1-content"), 0o600))
	wantText(t, m.reader().State().Addresses(), "[t.a t.b t.c]")
}

func TestAttributesInAnotherOrderAreNotMissed(t *testing.T) {
	m := newMachine(t)
	s := m.locked()
	check(s.Commit(New()))
	made := object("")
	made.Attributes = []byte(`{"name":"n","id":"i"}`)
	check(s.Finish(at("t.a"), Write{at("t.a"), made}))
	after, theirs := m.killed(), s.State()
	theirs.Serial = 9
	after.store.file = must(Encode(theirs))
	after.reformat()
	if warnings := after.locked().Warnings(); warnings != nil {
		t.Error(warnings)
	}
}
