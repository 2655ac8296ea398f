// Package torch reads the tensors that torch.save writes. It decodes the pickle as data: nothing is
// executed, and any object other than a tensor or a plain container is refused by name.
package torch

import (
	"context"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/klauspost/compress/zip"

	"elbow/analysis/work"
	"elbow/loaders/internal/format"
	"elbow/loaders/internal/frame/array"
	"elbow/loaders/internal/source"
)

const (
	// pickleSuffix ends the name of the pickle in an archive.
	pickleSuffix = "/data.pkl"
	// legacyMagic is the pickled integer that starts a file of PyTorch before 1.6.
	legacyMagic = "\x80\x02\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19"
)

// Format reads both the zip format and the legacy format.
var Format = format.ArrayFormat{
	Name:       "PyTorch",
	Extensions: []string{".pt", ".pth"},
	Detect: func(ctx context.Context, request *format.Request) bool {
		return request.HasMagic(legacyMagic) || request.HasZipEntry(ctx, pickleSuffix) && request.HasZipEntry(ctx, "/version")
	},
	ReadHeaders: func(ctx context.Context, file *source.File) ([]*array.Array, error) {
		decode := decodeLegacy
		if strings.HasPrefix(string(file.Head), source.ZipMagic) {
			decode = decodeArchive
		}
		root, err := decode(work.WithoutProgress(ctx), file)
		if err != nil {
			return nil, err
		}
		return listArrays(root)
	},
}.ToFormat()

// decodeArchive decodes the pickle of a zip archive, which has an entry for each storage.
func decodeArchive(ctx context.Context, file *source.File) (any, error) {
	entries, err := file.ZipEntries(ctx)
	if err != nil {
		return nil, err
	}
	pickleEntry := entries[slices.IndexFunc(entries, func(entry *zip.File) bool { return strings.HasSuffix(entry.Name, pickleSuffix) })]
	directory := strings.TrimSuffix(pickleEntry.Name, pickleSuffix)
	pickleFile, err := file.OpenZipEntry(ctx, pickleEntry)
	if err != nil {
		return nil, err
	}
	reader, err := pickleFile.Reader(ctx)
	if err != nil {
		return nil, err
	}
	defer source.Close(reader)
	u := newUnpickler(reader)
	root, err := u.decode(ctx)
	if err != nil {
		return nil, err
	}
	isBigEndian, err := readByteOrder(ctx, file, entries, directory+"/byteorder")
	for _, entry := range entries {
		if shared := u.storageByKey[strings.TrimPrefix(entry.Name, directory+"/data/")]; shared != nil && err == nil {
			shared.isBigEndian = isBigEndian
			err = shared.locateEntry(ctx, file, entry)
		}
	}
	return root, err
}

// readByteOrder reads the entry with that name. An archive without it is little-endian.
func readByteOrder(ctx context.Context, file *source.File, entries []*zip.File, name string) (isBigEndian bool, err error) {
	index := slices.IndexFunc(entries, func(entry *zip.File) bool { return entry.Name == name })
	if index < 0 {
		return false, nil
	}
	record, err := file.OpenZipEntry(ctx, entries[index])
	return err == nil && string(record.Head) == "big", err
}

// locateEntry points s at a zip entry. torch.save does not compress, so the bytes are usually in file itself.
func (s *storage) locateEntry(ctx context.Context, file *source.File, entry *zip.File) (err error) {
	if entry.Method != zip.Store {
		s.byteCount = int64(entry.UncompressedSize64)
		s.file, err = file.OpenZipEntry(ctx, entry)
		return err
	}
	if s.offset, err = entry.DataOffset(); err != nil || entry.UncompressedSize64 > uint64(max(0, file.Size-s.offset)) {
		return errTruncated
	}
	s.file, s.byteCount = file, int64(entry.UncompressedSize64)
	return nil
}

// decodeLegacy decodes five pickles: the magic, the version, the platform, the object and the keys
// of the storages. Each storage follows in the order of the keys, after its number of elements.
func decodeLegacy(ctx context.Context, file *source.File) (any, error) {
	const objectIndex, keysIndex, countBytes = 3, 4, 8
	reader, err := file.RandomAccess(ctx)
	if err != nil {
		return nil, err
	}
	u := newUnpickler(reader)
	var pickles [keysIndex + 1]any
	for i := range pickles {
		if pickles[i], err = u.decode(ctx); err != nil {
			return nil, err
		}
	}
	keys, isList := pickles[keysIndex].(*list)
	if !isList {
		return nil, errDamaged
	}
	offset := u.offset
	for _, item := range keys.items {
		key, _ := item.(string)
		shared := u.storageByKey[key]
		if shared == nil {
			return nil, errDamaged
		}
		var word [countBytes]byte
		_, err := reader.ReadAt(word[:], offset)
		elementCount := binary.LittleEndian.Uint64(word[:])
		if err != nil || elementCount > uint64(file.Size-offset-countBytes)/uint64(shared.dtype.Size) {
			return nil, errTruncated
		}
		shared.file, shared.offset, shared.byteCount = file, offset+countBytes, int64(elementCount)*int64(shared.dtype.Size)
		offset = shared.offset + shared.byteCount
	}
	return pickles[objectIndex], nil
}
