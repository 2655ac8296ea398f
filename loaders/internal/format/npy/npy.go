// Package npy reads and writes NumPy's .npy and .npz formats.
package npy

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"strings"

	"golang.org/x/text/encoding/charmap"

	"elbow/loaders/internal/format"
	"elbow/loaders/internal/frame/array"
	"elbow/loaders/internal/message"
	"elbow/loaders/internal/notation"
	"elbow/loaders/internal/source"
)

const magic = "\x93NUMPY"

// maxHeaderBytes suffices for 100,000 record fields. NumPy itself stops at 10,000 bytes by default.
const maxHeaderBytes = 4 << 20

// Format reads .npy files.
var Format = format.ArrayFormat{
	Name:       "npy",
	Extensions: []string{".npy"},
	Detect:     func(_ context.Context, request *format.Request) bool { return request.HasMagic(magic) },
	ReadHeaders: func(ctx context.Context, file *source.File) ([]*array.Array, error) {
		a, err := readHeader(ctx, file)
		return []*array.Array{a}, err
	},
}.ToFormat()

// NPZFormat reads zip archives of .npy files.
var NPZFormat = format.ArrayFormat{
	Name:       "npz",
	Extensions: []string{".npz"},
	Detect: func(ctx context.Context, request *format.Request) bool {
		return request.HasZipEntry(ctx, ".npy") && !request.HasZipEntry(ctx, ".pkl")
	},
	ReadHeaders: ReadArchiveHeaders,
}.ToFormat()

func readHeader(ctx context.Context, file *source.File) (*array.Array, error) {
	// The magic is followed by two version bytes, and a length of 2 bytes, or 4 from version 2 on.
	const lengthOffset, firstUTF8Version = len(magic) + 2, 3
	if !bytes.HasPrefix(file.Head, []byte(magic)) {
		return nil, errInvalidHeader
	}
	if len(file.Head) < lengthOffset+4 {
		return nil, array.ErrTruncatedHeader
	}
	offset, length := int64(lengthOffset+2), int64(binary.LittleEndian.Uint16(file.Head[lengthOffset:]))
	if file.Head[len(magic)] > 1 {
		offset, length = int64(lengthOffset+4), int64(binary.LittleEndian.Uint32(file.Head[lengthOffset:]))
	}
	header, err := array.ReadHeader(ctx, file, offset, length)
	if err != nil {
		return nil, err
	}
	header = bytes.TrimSpace(header)
	if len(header) > maxHeaderBytes {
		return nil, fmt.Errorf("the header has %d bytes, over the limit of %d MiB", len(header), maxHeaderBytes>>20)
	}
	if file.Head[len(magic)] < firstUTF8Version {
		header, _ = charmap.ISO8859_1.NewDecoder().Bytes(header) // every byte is valid Latin-1
	}
	return parseHeader(notation.Sanitize(header), file, offset+length)
}

// ReadArchiveHeaders returns the arrays of an .npz file, without reading their elements.
func ReadArchiveHeaders(ctx context.Context, file *source.File) ([]*array.Array, error) {
	entries, err := file.ZipEntries(ctx)
	if err != nil {
		return nil, err
	}
	var arrays []*array.Array
	for _, entry := range entries {
		name, isArray := strings.CutSuffix(entry.Name, ".npy")
		if !isArray {
			continue
		}
		entryFile, err := file.OpenZipEntry(ctx, entry)
		if err != nil {
			return nil, err
		}
		a, err := readHeader(ctx, entryFile)
		if err != nil {
			return nil, fmt.Errorf("array %s: %w", message.Quote(name), err)
		}
		a.Name = notation.Sanitize([]byte(name))
		arrays = append(arrays, a)
	}
	return arrays, nil
}
