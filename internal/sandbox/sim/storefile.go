package sim

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
)

const (
	storeFormat  = "tenon-sandbox"
	storeVersion = 1
)

// storeHeader is the first line of a store's file. Each later line is the JSON
// list of one update's writes, so an update is either whole or absent.
type storeHeader struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

// storeFile appends without syncing: a finished write outlives a killed
// process, and a simulation need not outlive a power cut.
type storeFile struct {
	path string
	log  *os.File
	size int64 // of the whole lines
	// limit is the size at which to look for overwritten values again.
	limit int64
	// grown says that the file was appended to since the last look.
	grown bool
}

const (
	// entryOverhead is the JSON around the key and value on an entry's own line.
	entryOverhead = len(`[{"key":"","value":}]` + "\n")
	// growthSlack spares a small file from being rewritten at every few updates.
	growthSlack = 1 << 20
	// wasteSlack is as much waste as is never worth a rewrite.
	wasteSlack = 4 << 10
)

// compact rewrites the file if over half of it is overwritten values. An update
// stores whole documents, so a policy that gains members one by one would
// otherwise take space that grows with their square. A failure leaves the file
// as it was, which is only larger.
func (f *storeFile) compact(root *node) {
	live := root.collect("", nil)
	var needed int64
	for _, e := range live {
		needed += int64(len(e.Key) + len(e.Value) + entryOverhead)
	}
	if f.size > 2*needed+wasteSlack {
		_ = f.rewrite(live)
	}
	f.limit = 2*f.size + growthSlack
	f.grown = false
}

// OpenStore opens or creates the store in the file at path. The caller must
// keep other processes away from it.
func OpenStore(path string) (*Store, error) {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	// What follows the last newline was being written when its process died,
	// and so was never answered.
	data = data[:bytes.LastIndexByte(data, '\n')+1]
	s := NewStore()
	if err := replay(data, s.root); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	s.file = &storeFile{path: path, size: int64(len(data))}
	if len(data) == 0 {
		err = s.file.rewrite(nil)
	} else {
		s.file.log, err = os.OpenFile(path, os.O_WRONLY, 0o600)
	}
	if err != nil {
		return nil, err
	}
	s.file.compact(s.root)
	return s, nil
}

// replay applies a file's lines to root.
func replay(data []byte, root *node) error {
	number := 0
	for line := range bytes.Lines(data) {
		if number++; number == 1 {
			if err := checkHeader(line); err != nil {
				return err
			}
			continue
		}
		var writes []Entry
		if err := json.Unmarshal(line, &writes); err != nil {
			return fmt.Errorf("line %d is damaged (%w); `tenon sandbox reset` starts afresh", number, err)
		}
		for _, w := range writes {
			root.set(w.Key, w.Value)
		}
	}
	return nil
}

func checkHeader(line []byte) error {
	var h storeHeader
	if json.Unmarshal(line, &h) != nil || h.Format != storeFormat {
		return errors.New("this is not a sandbox store; `tenon sandbox reset` starts afresh")
	}
	if h.Version != storeVersion {
		return fmt.Errorf("the store has version %d and this tenon reads version %d; upgrade tenon, or start afresh with `tenon sandbox reset`", h.Version, storeVersion)
	}
	return nil
}

func (f *storeFile) append(writes []Entry) error {
	line, err := json.Marshal(writes)
	if err != nil {
		return err
	}
	// Writing at the end of the whole lines covers any torn one. What may be
	// left of that holds no newline, and is dropped again at the next open.
	n, err := f.log.WriteAt(append(line, '\n'), f.size)
	if err != nil {
		return fmt.Errorf("saving the sandbox: %w", err)
	}
	f.size += int64(n)
	f.grown = true
	return nil
}

// rewrite replaces the file, by rename, with one that holds just entries.
func (f *storeFile) rewrite(entries []Entry) error {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	err := enc.Encode(storeHeader{storeFormat, storeVersion})
	for _, e := range entries {
		err = errors.Join(err, enc.Encode([]Entry{e}))
	}
	if err != nil {
		return err
	}
	if err := os.WriteFile(f.path+".new", buf.Bytes(), 0o600); err != nil {
		return err
	}
	if f.log != nil {
		_ = f.log.Close() // Windows cannot replace an open file.
	}
	renameErr := os.Rename(f.path+".new", f.path)
	if renameErr == nil {
		f.size = int64(buf.Len())
	}
	f.log, err = os.OpenFile(f.path, os.O_WRONLY, 0o600)
	return errors.Join(renameErr, err)
}
