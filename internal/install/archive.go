package install

import (
	"archive/tar"
	"archive/zip"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/tenon-iac/tenon/internal/source"
)

// entry is one member of an archive.
type entry struct {
	name string
	mode fs.FileMode
	size uint64
	// link is the target of a symbolic link or, if mode is regular, of a hard one.
	link string
	open func() (io.ReadCloser, error)
}

// archiveFormat is the format that a file name or URL path ends in, or "".
func archiveFormat(name string) string {
	for _, format := range []string{"zip", "tar.gz", "tgz", "tar.bz2", "tbz2", "tar", "tar.xz", "txz", "tar.zst"} {
		if strings.HasSuffix(name, "."+format) {
			return format
		}
	}
	return ""
}

// unpack extracts an archive into a new directory. It judges the whole archive
// before it writes, and writes through an os.Root, which no name or link can leave.
func unpack(archive, format, dir string, limit bound) error {
	content := tally{of: "the archive", limit: limit}
	err := walkArchive(archive, format, limit, func(e entry) error {
		if !filepath.IsLocal(e.name) {
			return fmt.Errorf("the archive's entry %q leads outside its folder", e.name)
		}
		return content.add(e.size)
	})
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := walkArchive(archive, format, limit, func(e entry) error { return extract(root, e) }); err != nil {
		return err
	}
	return checkLinks(root)
}

func extract(root *os.Root, e entry) error {
	name := filepath.Clean(e.name)
	if e.mode.IsDir() {
		return root.MkdirAll(name, 0o755)
	}
	if err := root.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	switch {
	case e.mode&fs.ModeSymlink != 0:
		return root.Symlink(e.link, name)
	case !e.mode.IsRegular():
		return fmt.Errorf("the archive's entry %q is not a file, a directory or a link", e.name)
	case e.link != "":
		return root.Link(e.link, name)
	}
	r, err := e.open()
	if err != nil {
		return err
	}
	defer r.Close()
	w, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o644|e.mode&0o111)
	if err != nil {
		return err
	}
	// Both readers fail rather than give more than the size that was declared.
	_, err = io.Copy(w, r)
	return errors.Join(err, w.Close())
}

// checkLinks refuses symbolic links through which a module could read the files around it.
func checkLinks(root *os.Root) error {
	return fs.WalkDir(root.FS(), ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil || d.Type()&fs.ModeSymlink == 0 {
			return err
		}
		if _, err := root.Stat(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("the archive's link %q leads outside its folder", name)
		}
		return nil
	})
}

func walkArchive(archive, format string, limit bound, visit func(entry) error) error {
	f, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer f.Close()
	var r io.Reader = f
	switch format {
	case "zip":
		return walkZip(f, visit)
	case "tar":
	case "tar.gz", "tgz":
		if r, err = gzip.NewReader(f); err != nil {
			return fmt.Errorf("the file is not a %s archive: %w", format, err)
		}
	case "tar.bz2", "tbz2":
		r = bzip2.NewReader(f)
	default:
		return fmt.Errorf("tenon does not support %q archives; use zip, tar, tar.gz or tar.bz2", format)
	}
	// Headers count too: the reader goes through any number of them for one entry.
	return walkTar(tar.NewReader(&talliedReader{r, tally{of: "the archive", limit: limit}}), visit)
}

func walkTar(r *tar.Reader, visit func(entry) error) error {
	for {
		h, err := r.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if _, over := errors.AsType[overLimit](err); over {
			return err
		} else if err != nil {
			return fmt.Errorf("the archive is damaged: %w", err)
		}
		e := entry{h.Name, h.FileInfo().Mode(), uint64(h.Size), h.Linkname, func() (io.ReadCloser, error) { return io.NopCloser(r), nil }}
		if h.Typeflag == tar.TypeXGlobalHeader {
			// It holds no file, but counts against the limit of entries.
			e = entry{name: ".", mode: fs.ModeDir}
		}
		if err := visit(e); err != nil {
			return err
		}
	}
}

// rationedReader fails once more than left bytes have been asked of it.
type rationedReader struct {
	io.ReaderAt
	left int64
}

func (r *rationedReader) ReadAt(p []byte, offset int64) (int, error) {
	if r.left -= int64(len(p)); r.left < 0 {
		return 0, errors.ErrUnsupported
	}
	return r.ReaderAt.ReadAt(p, offset)
}

func openZip(f *os.File) (*zip.Reader, error) {
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	rationed := &rationedReader{f, maxZipListing}
	r, err := zip.NewReader(rationed, info.Size())
	switch {
	case rationed.left < 0:
		return nil, fmt.Errorf("the archive's list of entries is larger than the limit of %s", source.Size(maxZipListing))
	case err != nil:
		return nil, fmt.Errorf("the file is not a zip archive: %w", err)
	}
	rationed.left = math.MaxInt64
	return r, nil
}

func walkZip(archive *os.File, visit func(entry) error) error {
	r, err := openZip(archive)
	if err != nil {
		return err
	}
	for _, f := range r.File {
		// Archives made on Windows may separate with backslashes.
		e := entry{name: strings.ReplaceAll(f.Name, `\`, "/"), mode: f.Mode(), size: f.UncompressedSize64, open: f.Open}
		if strings.HasSuffix(e.name, "/") {
			e.mode |= fs.ModeDir
		}
		if e.mode&fs.ModeSymlink != 0 {
			if e.link, err = zipLink(f); err != nil {
				return err
			}
		}
		if err := visit(e); err != nil {
			return err
		}
	}
	return nil
}

func zipLink(f *zip.File) (string, error) {
	r, err := f.Open()
	if err != nil {
		return "", err
	}
	defer r.Close()
	target, err := io.ReadAll(io.LimitReader(r, 4096))
	return string(target), err
}
