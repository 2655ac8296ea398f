package source

import (
	"bufio"
	"compress/bzip2"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"elbow/analysis/work"
)

const gzipMagic = "\x1f\x8b\x08"

// layer is one compression of the content.
type layer struct {
	name string
	open func(ctx context.Context, compressed *bufio.Reader) (io.ReadCloser, error)
	// isSizeChecked says that the decoder enforces a declared size within the decompression limit.
	isSizeChecked bool
}

// TrimCompressionSuffix returns name without its compression suffixes.
func TrimCompressionSuffix(name string) string {
	for {
		extension := path.Ext(name)
		if !slices.Contains([]string{".gz", ".gzip", ".zst", ".zstd", ".bz2", ".zip"}, strings.ToLower(extension)) {
			return name
		}
		name = strings.TrimSuffix(name, extension)
	}
}

// detectLayers identifies each layer of compression by its magic bytes, and sets Head.
func (f *File) detectLayers(ctx context.Context) error {
	for range maxCompressionLayers + 1 {
		if err := f.readHead(ctx); err != nil {
			return err
		}
		next, err := f.detectLayer(ctx)
		if next == nil {
			return err
		}
		f.layers = append(f.layers, *next)
		f.Size, f.isCompressed = -1, true
	}
	return fmt.Errorf("it has more than %d layers of compression", maxCompressionLayers)
}

// detectLayer returns the compression of Head, or nil if it has none.
func (f *File) detectLayer(ctx context.Context) (*layer, error) {
	hasBytes := func(offset int, magic string) bool {
		return len(f.Head) >= offset+len(magic) && string(f.Head[offset:][:len(magic)]) == magic
	}
	switch {
	case hasBytes(0, gzipMagic):
		return &layer{name: "gzip", open: openGzip}, nil
	case hasBytes(0, "\x28\xb5\x2f\xfd"), hasBytes(1, "\x2a\x4d\x18") && f.Head[0]>>4 == 5: // a frame, or a skippable frame
		return &layer{name: "zstd", open: openZstd}, nil
	case hasBytes(0, "BZh") && hasBytes(4, "1AY&SY"):
		return &layer{name: "bzip2", open: openBzip2}, nil
	case hasBytes(0, ZipMagic):
		entries, err := f.ZipEntries(ctx)
		if err != nil || len(entries) != 1 || strings.HasSuffix(entries[0].Name, ".npy") {
			return nil, err
		}
		f.Name = TrimCompressionSuffix(path.Base(entries[0].Name))
		return f.newZipLayer(entries[0])
	}
	return nil, nil
}

// gzipReader reads concatenated gzip members. It skips zeros after a member, as gzip and Python do.
type gzipReader struct {
	*gzip.Reader
	compressed *bufio.Reader
}

var errTrailingData = errors.New("the gzip stream has trailing data that is not gzip; decompress it with gzip -d first")

func openGzip(_ context.Context, compressed *bufio.Reader) (io.ReadCloser, error) {
	member, err := gzip.NewReader(compressed)
	return gzipReader{member, compressed}, err
}

func (r gzipReader) Read(buffer []byte) (int, error) {
	r.Multistream(false)
	count, err := r.Reader.Read(buffer)
	if !errors.Is(err, io.EOF) {
		return count, err
	}
	next, err := r.compressed.Peek(1)
	for ; err == nil && next[0] == 0; next, err = r.compressed.Peek(1) {
		_, _ = r.compressed.Discard(1) // Peek has buffered the byte
	}
	if err != nil {
		return count, err
	} else if next[0] != gzipMagic[0] {
		return count, errTrailingData
	}
	return count, r.Reset(r.compressed)
}

// openZstd accepts the 2 GiB window of zstd --long=31 if it fits in memory.
func openZstd(_ context.Context, compressed *bufio.Reader) (io.ReadCloser, error) {
	const maxWindowBytes = 1 << 31
	windowBytes := uint64(max(minCheckedBytes, min(maxWindowBytes, measureAvailableMemory())))
	decoder, err := zstd.NewReader(compressed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(windowBytes))
	if err != nil {
		return nil, err
	}
	return decoder.IOReadCloser(), nil
}

func openBzip2(_ context.Context, compressed *bufio.Reader) (io.ReadCloser, error) {
	return io.NopCloser(bzip2.NewReader(compressed)), nil
}

// describeError converts an error of the layer's decoder to a message for the user.
func (l layer) describeError(err error) error {
	switch {
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded), errors.Is(err, ErrDecompressionLimit), errors.Is(err, errTrailingData):
		return err
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return errors.New("the zstd window is over the limit of 2 GiB or of the memory available; decompress it with zstd -d --long=31 first")
	case errors.Is(err, zstd.ErrUnknownDictionary):
		return errors.New("the zstd stream needs a dictionary; decompress it with zstd -d -D DICTIONARY first")
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return fmt.Errorf("the %s stream is truncated", l.name)
	}
	return fmt.Errorf("the %s stream is damaged: %w", l.name, err)
}

// decompressor reads one layer, and enforces the decompression limit.
type decompressor struct {
	io.ReadCloser
	layer       layer
	file        *File
	stored      *progressReader
	outputBytes int64
}

func (d *decompressor) Read(buffer []byte) (int, error) {
	const maxReadBytes, minProbedBytes, minProbedRatio = 1 << 20, 1 << 20, 100
	if err := d.stored.ctx.Err(); err != nil {
		return 0, err
	}
	count, err := d.ReadCloser.Read(buffer[:min(len(buffer), maxReadBytes)])
	d.outputBytes += int64(count)
	isHighlyCompressed := d.outputBytes > max(minProbedBytes, minProbedRatio*d.stored.offset) && !d.layer.isSizeChecked
	if d.outputBytes > d.file.DecompressionLimit() || isHighlyCompressed && d.file.exceedsDecompressionLimit(d.stored.ctx) {
		return count, ErrDecompressionLimit
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = d.layer.describeError(err)
	}
	return count, err
}

// exceedsDecompressionLimit decompresses the content once without storing it. Parsed data takes
// several times the memory of its text, so a reader would run out of memory before the limit.
func (f *File) exceedsDecompressionLimit(ctx context.Context) bool {
	if f.isExpansionProbed {
		return f.isOverLimit
	}
	f.isExpansionProbed = true
	if reader, err := f.Reader(work.WithoutProgress(ctx)); err == nil {
		defer Close(reader)
		_, err = io.Copy(io.Discard, reader)
		f.isOverLimit = errors.Is(err, ErrDecompressionLimit)
	}
	return f.isOverLimit
}
