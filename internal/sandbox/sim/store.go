package sim

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
)

// Store holds the simulated objects: JSON documents under keys whose parts are
// separated by slashes. Each cloud keeps to keys below its own first part.
type Store struct {
	mu   sync.Mutex
	root *node
	file *storeFile // nil in memory
}

// node is one part of a key. A tree makes a listing cost what it returns.
type node struct {
	value    json.RawMessage
	children map[string]*node
}

// Entry is a stored document. In a list of writes, a nil Value is a deletion.
type Entry struct {
	Key   string          `json:"key"`
	Value json.RawMessage `json:"value,omitempty"`
}

// NewStore makes a store in memory that starts with the given entries.
func NewStore(entries ...Entry) *Store {
	s := &Store{root: &node{}}
	for _, e := range entries {
		s.root.set(e.Key, e.Value)
	}
	return s
}

// Update runs f alone. Its writes are kept, all together, only if it returns
// nil; they are in the file before Update returns.
func (s *Store) Update(f func(*Tx) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	tx := &Tx{root: s.root, file: s.file}
	defer tx.rollBack()
	if err := f(tx); err != nil {
		return cmp.Or(tx.err, err)
	}
	if err := tx.Commit(); err != nil {
		return err
	}
	if s.file != nil && s.file.size > s.file.limit {
		s.file.compact(s.root)
	}
	return nil
}

// Entries lists everything in the store, sorted by key part.
func (s *Store) Entries() []Entry {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.root.collect("", nil)
}

// Clear empties the store.
func (s *Store) Clear() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file != nil {
		if err := s.file.rewrite(nil); err != nil {
			return err
		}
	}
	s.root = &node{}
	return nil
}

// Close releases the store's file, if it has one.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file == nil {
		return nil
	}
	if s.file.grown {
		s.file.compact(s.root)
	}
	return s.file.log.Close()
}

// Tx reads and writes the store inside Update. A document that cannot be
// encoded or decoded fails the whole update, so its methods return no errors.
type Tx struct {
	root   *node
	file   *storeFile
	writes []Entry
	undo   []Entry
	err    error
}

// Commit keeps the writes made so far, even if the update goes on to fail.
func (tx *Tx) Commit() error {
	if tx.err == nil && tx.file != nil && len(tx.writes) > 0 {
		tx.err = tx.file.append(tx.writes)
	}
	if tx.err == nil {
		tx.writes, tx.undo = nil, nil
	}
	return tx.err
}

// Has reports whether a document is stored under key.
func (tx *Tx) Has(key string) bool { return tx.root.find(key).value != nil }

// Get decodes the document under key into v and reports whether there is one.
// Numbers in open documents arrive as json.Number.
func (tx *Tx) Get(key string, v any) bool {
	raw := tx.root.find(key).value
	if raw == nil {
		return false
	}
	if err := decodeJSON(raw, v); err != nil {
		tx.err = fmt.Errorf("the sandbox's record %q is damaged: %w", key, err)
	}
	return true
}

// Put stores v under key.
func (tx *Tx) Put(key string, v any) {
	raw, err := json.Marshal(v)
	if err != nil {
		tx.err = fmt.Errorf("storing %q: %w", key, err)
		return
	}
	tx.write(key, raw)
}

// Delete removes the document under key, and leaves those below it.
func (tx *Tx) Delete(key string) {
	if tx.Has(key) {
		tx.write(key, nil)
	}
}

// DeleteTree removes the document under key and all below it.
func (tx *Tx) DeleteTree(key string) {
	for _, below := range tx.Below(key) {
		tx.write(below, nil)
	}
	tx.Delete(key)
}

// Children lists, sorted, the keys of the documents exactly one part below key.
func (tx *Tx) Children(key string) []string {
	var keys []string
	for part, child := range tx.root.find(key).children {
		if child.value != nil {
			keys = append(keys, key+"/"+part)
		}
	}
	slices.Sort(keys)
	return keys
}

// Below lists the keys of the documents at any depth below key, parents first.
func (tx *Tx) Below(key string) []string {
	var keys []string
	for _, e := range tx.root.find(key).collect(key+"/", nil) {
		keys = append(keys, e.Key)
	}
	return keys
}

// Next counts up from 1, separately for each name.
func (tx *Tx) Next(name string) int64 {
	var n int64
	tx.Get("counters/"+name, &n)
	tx.Put("counters/"+name, n+1)
	return n + 1
}

// Load decodes the documents under keys, in order, skipping absent ones.
func Load[T any](tx *Tx, keys []string) []T {
	docs := make([]T, 0, len(keys))
	for _, key := range keys {
		var doc T
		if tx.Get(key, &doc) {
			docs = append(docs, doc)
		}
	}
	return docs
}

func (tx *Tx) write(key string, value json.RawMessage) {
	tx.undo = append(tx.undo, Entry{key, tx.root.find(key).value})
	tx.writes = append(tx.writes, Entry{key, value})
	tx.root.set(key, value)
}

func (tx *Tx) rollBack() {
	for _, e := range slices.Backward(tx.undo) {
		tx.root.set(e.Key, e.Value)
	}
}

// find returns an empty node for a key that has none.
func (n *node) find(key string) *node {
	for part := range strings.SplitSeq(key, "/") {
		if n = n.children[part]; n == nil {
			return &node{}
		}
	}
	return n
}

// set stores or, for nil, removes a value, and prunes the branches left empty.
func (n *node) set(key string, value json.RawMessage) {
	part, rest, deeper := strings.Cut(key, "/")
	child := n.children[part]
	if child == nil {
		child = &node{}
		if n.children == nil {
			n.children = map[string]*node{}
		}
		n.children[part] = child
	}
	if deeper {
		child.set(rest, value)
	} else {
		child.value = value
	}
	if child.value == nil && len(child.children) == 0 {
		delete(n.children, part)
	}
}

func (n *node) collect(prefix string, entries []Entry) []Entry {
	for _, part := range slices.Sorted(maps.Keys(n.children)) {
		child := n.children[part]
		if child.value != nil {
			entries = append(entries, Entry{prefix + part, child.value})
		}
		entries = child.collect(prefix+part+"/", entries)
	}
	return entries
}
