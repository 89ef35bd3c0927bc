// Package live keeps an area at the foot of a terminal that shows what a run is doing,
// while all other output scrolls above it.
package live

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
)

const (
	eraseBelow = "\r\x1b[J"
	// With wrapping off, a line takes one row even if the terminal has just shrunk.
	wrapOff, wrapOn = "\x1b[?7l", "\x1b[?7h"
)

// Screen is a terminal with an area below its output. It is safe for concurrent use.
//
// Between writes the cursor rests on an empty row just above the area. Erasing from there
// removes the area, however a resize has refolded it, and an echoed ^C too. The terminal's
// modes are left as they were, so a process that is killed has nothing to restore.
type Screen struct {
	terminal io.Writer
	// Size gives the terminal's present size.
	Size func() (columns, rows int)

	mu   sync.Mutex
	area []string
	// drawn says that the area is on the terminal. It is not while the output stands in mid-line.
	drawn, midLine, closed bool
}

// NewScreen takes a terminal that understands ANSI escapes.
func NewScreen(terminal io.Writer, size func() (columns, rows int)) *Screen {
	return &Screen{terminal: terminal, Size: size}
}

// Show replaces the area's lines. With none it removes the area.
func (s *Screen) Show(lines []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed || slices.Equal(lines, s.area) {
		return
	}
	s.area = lines
	s.put(s.erasure() + s.drawing())
}

// Close removes the area for good.
func (s *Screen) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.area, s.closed = nil, true
	s.put(s.erasure())
}

// Above returns a writer to a stream of the terminal, whose text goes above the area.
func (s *Screen) Above(stream io.Writer) io.Writer { return above{s, stream} }

type above struct {
	*Screen
	stream io.Writer
}

func (a above) Write(text []byte) (int, error) {
	if len(text) == 0 {
		return 0, nil
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.put(a.erasure())
	n, err := a.stream.Write(text)
	a.midLine = text[len(text)-1] != '\n'
	a.put(a.drawing())
	return n, err
}

func (s *Screen) erasure() string {
	if !s.drawn {
		return ""
	}
	s.drawn = false
	return eraseBelow
}

func (s *Screen) drawing() string {
	if len(s.area) == 0 || s.midLine {
		return ""
	}
	s.drawn = true
	return fmt.Sprintf("%s\n%s%s\r\x1b[%dA", wrapOff, strings.Join(s.area, "\n"), wrapOn, len(s.area))
}

func (s *Screen) put(text string) {
	if text != "" {
		_, _ = io.WriteString(s.terminal, text) // a terminal that has gone shows nothing
	}
}
