package install

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"time"

	"github.com/klauspost/compress/zlib"
)

// git checks every byte of every object that it fetches, and a small pack can
// stand for terabytes. So the packs are read as they arrive, from the copy that
// GIT_TRACE_PACKFILE asks for, and their objects' sizes are added up.

const (
	offsetDelta = 6
	namedDelta  = 7
	idSize      = 20
)

var errNotAPack = errors.New("not a pack")

// meterPacks reads packs until they pass the tally's limit, or cannot be read. A
// delta counts as the file that it stands for if expand is set, and else as itself.
func meterPacks(packs io.Reader, content *tally, expand bool) error {
	for r := bufio.NewReaderSize(packs, 64<<10); ; {
		var header struct {
			Magic            [4]byte
			Version, Objects uint32
		}
		if err := binary.Read(r, binary.BigEndian, &header); err != nil {
			return err
		} else if string(header.Magic[:]) != "PACK" {
			return errNotAPack
		}
		var inflater io.ReadCloser
		for range header.Objects {
			size, delta, err := readObjectHeader(r)
			if err == nil && (!delta || !expand) {
				err = content.grow(size)
			}
			if err == nil {
				inflater, err = reopen(inflater, r)
			}
			if err == nil && delta && expand {
				err = meterDelta(inflater, content)
			}
			if err == nil {
				_, err = io.Copy(io.Discard, inflater)
			}
			if err != nil {
				return err
			}
		}
		if _, err := r.Discard(idSize); err != nil {
			return err
		}
	}
}

// readObjectHeader reads up to the start of an object's compressed data.
func readObjectHeader(r *bufio.Reader) (size uint64, delta bool, err error) {
	first, err := r.ReadByte()
	if err == nil && first&0x80 != 0 {
		size, err = binary.ReadUvarint(r)
	}
	size = min(size, 1<<56)<<4 | uint64(first&0x0f)
	switch kind := first >> 4 & 7; {
	case err != nil:
	case kind == offsetDelta:
		_, err = binary.ReadUvarint(r) // another encoding, but one that ends alike
		return size, true, err
	case kind == namedDelta:
		_, err = r.Discard(idSize)
		return size, true, err
	}
	return size, false, err
}

// reopen spares each object the cost of a new inflater's tables.
func reopen(inflater io.ReadCloser, r io.Reader) (io.ReadCloser, error) {
	if inflater == nil {
		return zlib.NewReader(r)
	}
	return inflater, inflater.(zlib.Resetter).Reset(r, nil)
}

// meterDelta reads the start of a delta: the size of its base, and of its result.
func meterDelta(delta io.Reader, content *tally) error {
	r := bufio.NewReaderSize(delta, 2*binary.MaxVarintLen64)
	if _, err := binary.ReadUvarint(r); err != nil {
		return err
	}
	size, err := binary.ReadUvarint(r)
	if err != nil {
		return err
	}
	return content.grow(size)
}

// growingFile waits at the end of a file for more, until its context ends.
type growingFile struct {
	ctx  context.Context
	file *os.File
}

func (g growingFile) Read(p []byte) (int, error) {
	for g.ctx.Err() == nil {
		if n, err := g.file.Read(p); n > 0 || !errors.Is(err, io.EOF) {
			return n, err
		}
		time.Sleep(5 * time.Millisecond)
	}
	return 0, g.ctx.Err()
}
