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

	"github.com/klauspost/compress/zip"
	"github.com/klauspost/compress/zstd"
)

// ZipMagic starts a zip archive, such as a workbook or an .npz file.
const ZipMagic = "PK\x03\x04"

const bzip2Method = 12

// zipMethods are the supported compression methods.
var zipMethods = []uint16{zip.Store, zip.Deflate, bzip2Method, zstd.ZipMethodWinZip}

// ZipEntries lists the entries of a zip archive, except for directories and hidden files.
func (f *File) ZipEntries(ctx context.Context) ([]*zip.File, error) {
	reader, err := f.RandomAccess(ctx)
	if err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(reader, reader.Size())
	if err != nil {
		return nil, errors.New("the zip archive is truncated or damaged")
	}
	archive.RegisterDecompressor(bzip2Method, func(compressed io.Reader) io.ReadCloser { return io.NopCloser(bzip2.NewReader(compressed)) })
	archive.RegisterDecompressor(zstd.ZipMethodWinZip, zstd.ZipDecompressor())
	return slices.DeleteFunc(archive.File, func(entry *zip.File) bool {
		return entry.FileInfo().IsDir() || strings.HasPrefix(path.Base(entry.Name), ".")
	}), nil
}

// OpenZipEntry opens one of the ZipEntries of f. The result is valid while f is open.
func (f *File) OpenZipEntry(ctx context.Context, entry *zip.File) (*File, error) {
	storedSize := int64(min(uint64(f.StoredSize), entry.CompressedSize64))
	inner := &File{Name: entry.Name, Size: -1, StoredSize: storedSize, stored: f.stored}
	zipLayer, err := inner.newZipLayer(entry)
	if err != nil {
		return nil, err
	}
	inner.layers = []layer{*zipLayer}
	return inner, inner.readHead(ctx)
}

func (f *File) newZipLayer(entry *zip.File) (*layer, error) {
	const encryptedFlag = 1
	switch {
	case entry.Flags&encryptedFlag != 0:
		return nil, errors.New("encrypted zip archives are not supported; extract it first")
	case !slices.Contains(zipMethods, entry.Method):
		return nil, fmt.Errorf("zip compression method %d is not supported; extract the archive first", entry.Method)
	case entry.UncompressedSize64 > uint64(f.DecompressionLimit()):
		return nil, ErrDecompressionLimit
	}
	open := func(ctx context.Context, _ *bufio.Reader) (io.ReadCloser, error) {
		reader, err := entry.Open()
		if err != nil {
			return nil, err
		}
		return readCloser{&progressReader{ctx: ctx, reader: reader, size: int64(entry.UncompressedSize64)}, reader}, nil
	}
	return &layer{name: "zip", open: open, isSizeChecked: true}, nil
}
