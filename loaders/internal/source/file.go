// Package source opens files and pipes, decompresses and decodes them, and enforces the size limits.
package source

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"elbow/analysis/work"
)

// headBytes is the maximum length of File.Head.
const headBytes = 128 << 10

// File is the decompressed content of a file. It can be read many times.
type File struct {
	// Name is the base name without compression suffixes.
	Name string
	// Head is the start of the content, from which its format is detected.
	Head []byte
	// Size is the length of the content, or -1 until a compressed file has been decompressed.
	Size int64
	// StoredSize is the length before decompression.
	StoredSize int64

	stored io.ReaderAt
	closer io.Closer
	layers []layer
	// isCompressed stays set after the content has replaced stored and layers.
	isCompressed bool
	// version is that of a regular file when it was opened. mapping caches Map, and stays mapped until Close.
	version fileVersion
	mapping *Mapping
	// isExpansionProbed says that isOverLimit caches exceedsDecompressionLimit.
	isExpansionProbed, isOverLimit bool
	// decodedHead caches Head, converted from encoding to UTF-8.
	decodedHead []byte
	encoding    string
}

// Options configure Open.
type Options struct {
	// Streams supplies Stdin and caches pipes. It may be nil.
	Streams *Streams
	// Encoding is the name of the text encoding. Empty means UTF-8.
	Encoding string
	// SpoolToDisk buffers a long pipe in a temporary file instead of memory.
	SpoolToDisk bool
}

// Open opens a regular file, a pipe or Stdin.
func Open(ctx context.Context, path string, opt Options) (*File, error) {
	streams := cmp.Or(opt.Streams, NewStreams(nil))
	if path != Stdin {
		info, err := os.Stat(path)
		switch {
		case err != nil:
			return nil, TrimPathError(err)
		case info.Mode().IsRegular():
			streams.recordFile(path)
			return openRegular(ctx, path, info.Size(), opt.Encoding)
		case info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) == 0:
			return nil, errors.New("this is not a file or a pipe")
		}
	}
	content, err := streams.waitForContent(ctx, path, opt.SpoolToDisk)
	if err != nil {
		return nil, TrimPathError(err)
	}
	return newFile(ctx, path, content, content.Size(), opt.Encoding)
}

func openRegular(ctx context.Context, path string, size int64, encoding string) (*File, error) {
	handle, err := os.Open(path)
	if err != nil {
		return nil, TrimPathError(err)
	}
	version, _ := readVersion(handle) // after a failure, no later version matches
	f, err := newFile(ctx, path, handle, size, encoding)
	if err != nil {
		Close(handle)
		return nil, err
	}
	f.closer, f.version = handle, version
	return f, nil
}

// FromBytes is Open for data that is in memory.
func FromBytes(ctx context.Context, path string, data []byte, encoding string) (*File, error) {
	return newFile(ctx, path, bytes.NewReader(data), int64(len(data)), encoding)
}

func newFile(ctx context.Context, path string, stored io.ReaderAt, size int64, encoding string) (*File, error) {
	f := &File{Name: TrimCompressionSuffix(filepath.Base(path)), Size: size, StoredSize: size, stored: stored, encoding: encoding}
	return f, f.detectLayers(ctx)
}

// TrimPathError removes the operation and the path from a system error, since callers name the file.
func TrimPathError(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// setContent replaces the stored bytes with the decompressed content.
func (f *File) setContent(content []byte) {
	f.stored, f.layers = bytes.NewReader(content), nil
	f.Size, f.StoredSize = int64(len(content)), int64(len(content))
}

// Close releases the file.
func (f *File) Close() error {
	if f.closer == nil {
		return nil
	}
	return f.closer.Close()
}

// Ext returns the extension of Name in lower case, with its dot.
func (f *File) Ext() string { return strings.ToLower(filepath.Ext(f.Name)) }

// IsFullyBuffered reports whether Head holds all of the content.
func (f *File) IsFullyBuffered() bool { return f.Size == int64(len(f.Head)) }

func (f *File) readHead(ctx context.Context) error {
	const typicalCompressionRatio = 8
	reader, err := f.Reader(work.WithoutProgress(ctx))
	if err != nil {
		return err
	}
	defer Close(reader)
	sizeHint := f.Size
	if sizeHint < 0 {
		sizeHint = typicalCompressionRatio * f.StoredSize
	}
	if f.Head, err = ReadAll(io.LimitReader(reader, headBytes), min(sizeHint, headBytes)); err != nil {
		return err
	}
	if len(f.Head) < headBytes {
		f.setContent(f.Head)
	}
	return nil
}

// Reader reads the content from its start. It reports progress and stops when ctx is canceled.
func (f *File) Reader(ctx context.Context) (io.ReadCloser, error) { return f.ReaderFrom(ctx, 0) }

// ReaderFrom is Reader from offset on. Compressed content is decompressed up to offset.
func (f *File) ReaderFrom(ctx context.Context, offset int64) (io.ReadCloser, error) {
	const bufferBytes = 64 << 10
	storedOffset, skippedBytes := int64(0), offset
	if f.layers == nil {
		storedOffset, skippedBytes = min(offset, f.StoredSize), 0
	}
	section := io.NewSectionReader(f.stored, storedOffset, f.StoredSize-storedOffset)
	stored := &progressReader{ctx: ctx, reader: section, offset: storedOffset, size: f.StoredSize}
	reader := io.NopCloser(stored)
	for _, layer := range f.layers {
		decoder, err := layer.open(ctx, bufio.NewReaderSize(reader, bufferBytes))
		if err != nil {
			return nil, layer.describeError(err)
		}
		reader = &decompressor{ReadCloser: decoder, layer: layer, file: f, stored: stored}
	}
	if _, err := io.CopyN(io.Discard, reader, skippedBytes); err != nil && !errors.Is(err, io.EOF) {
		Close(reader)
		return nil, err
	}
	return reader, nil
}

// RandomAccess returns a reader at any offset of the content, and sets Size. It decompresses a
// compressed file into memory.
func (f *File) RandomAccess(ctx context.Context) (*io.SectionReader, error) {
	if f.Size < 0 {
		reader, err := f.Reader(ctx)
		if err != nil {
			return nil, err
		}
		defer Close(reader)
		content, err := ReadAll(reader, f.StoredSize)
		if err != nil {
			return nil, err
		}
		f.setContent(content)
	}
	return io.NewSectionReader(f.stored, 0, f.Size), nil
}

// progressReader reports offset/size as progress, and checks for cancellation before each read.
type progressReader struct {
	ctx          context.Context
	reader       io.Reader
	offset, size int64
}

func (p *progressReader) Read(buffer []byte) (int, error) {
	const maxReadBytes = 4 << 20
	if err := p.ctx.Err(); err != nil {
		return 0, err
	}
	count, err := p.reader.Read(buffer[:min(len(buffer), maxReadBytes)])
	p.offset += int64(count)
	work.ReportProgress(p.ctx, float64(p.offset)/float64(p.size+1))
	return count, err
}

type readCloser struct {
	io.Reader
	io.Closer
}

// Close closes a reader and ignores the error, which cannot mean that data was lost.
func Close(reader io.Closer) { _ = reader.Close() }
