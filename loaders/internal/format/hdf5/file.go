// Package hdf5 reads HDF5 files, following version 4.0 of the HDF5 File Format Specification. It
// exports the Format of plain HDF5, and the objects on which the layouts above HDF5 are built.
// It never opens another file, so external links, external storage and virtual datasets are errors.
package hdf5

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"

	"elbow/loaders/internal/format"
	"elbow/loaders/internal/source"
)

const (
	signature = "\x89HDF\r\n\x1a\n"
	// minUserBlockBytes is the first offset after 0 at which the superblock may start. Each later
	// offset is twice the one before.
	minUserBlockBytes = 512
	// undefined is an address or a length whose stored bits are all set.
	undefined = math.MaxUint64
)

// file is an open HDF5 file. Only readAt may be called concurrently.
type file struct {
	content *source.File
	// reader starts at the superblock, from which addresses count.
	reader                   *io.SectionReader
	offsetBytes, lengthBytes int
	// maxArrayBytes limits the declared size of a dataset and of a chunk.
	maxArrayBytes int64
	// metadataBudget is the number of bytes of metadata that may still be read. It bounds the work
	// on a file whose structures overlap or are shared many times.
	metadataBudget int64
	// skipsChecksums lets a fuzzer reach the code behind the checksums.
	skipsChecksums bool

	root        *Object
	objects     map[uint64]*Object
	globalHeaps map[uint64]map[uint64]string
	// err is the first failure of a method of Object that returns no error.
	err error
}

// formatName names the format in errors.
const formatName = "HDF5 file"

// findSuperblock returns the offset of the signature among the first size bytes of reader, or -1.
func findSuperblock(reader io.ReaderAt, size int64) int64 {
	buffer := make([]byte, len(signature))
	for offset := int64(0); offset < size; offset = max(2*offset, minUserBlockBytes) {
		if _, err := reader.ReadAt(buffer, offset); err == nil && string(buffer) == signature {
			return offset
		}
	}
	return -1
}

// open reads the superblock and the root group of content.
func (f *file) open(ctx context.Context, content *source.File) error {
	const freeMetadataBytes, maxMetadataPasses = 16 << 20, 4
	reader, err := content.RandomAccess(ctx)
	if err != nil {
		return err
	}
	start := findSuperblock(reader, reader.Size())
	if start < 0 {
		return errors.New("the file has no HDF5 signature")
	}
	f.content, f.reader = content, io.NewSectionReader(reader, start, reader.Size()-start)
	f.maxArrayBytes, f.metadataBudget = content.DecompressionLimit(), freeMetadataBytes+maxMetadataPasses*reader.Size()
	f.objects, f.globalHeaps = map[uint64]*Object{}, map[uint64]map[uint64]string{}
	rootAddress, err := f.readSuperblock()
	if err == nil {
		f.root, err = f.readObject(rootAddress)
	}
	return err
}

// readSuperblock sets the sizes of offsets and lengths, and returns the address of the root group.
func (f *file) readSuperblock() (rootAddress uint64, err error) {
	const maxSuperblockBytes, maxVersion = 128, 3
	d := f.read("superblock", 0, min(maxSuperblockBytes, uint64(f.reader.Size())))
	d.skip(len(signature))
	version := d.readInt(1)
	if version > maxVersion {
		return 0, fmt.Errorf("version %d of the HDF5 superblock is not supported", version)
	}
	hasSymbolTableEntry := version < 2
	if hasSymbolTableEntry {
		d.skip(4) // the versions of other structures
	}
	f.offsetBytes, f.lengthBytes = d.readInt(1), d.readInt(1)
	for _, size := range []int{f.offsetBytes, f.lengthBytes} {
		if size != 2 && size != 4 && size != 8 && d.err == nil {
			return 0, format.NewDamageError(formatName, "the superblock declares addresses or lengths of %d bytes", size)
		}
	}
	d.skip(1)
	if hasSymbolTableEntry {
		d.skip(8 + 4*version) // B-tree parameters and flags
	}
	baseAddress := d.readAddress()
	d.readAddress() // free space, or the superblock extension
	endAddress := d.readAddress()
	if hasSymbolTableEntry {
		d.skip(f.offsetBytes + f.lengthBytes) // the driver's block and the name of the root
	}
	rootAddress = d.readAddress()
	if !hasSymbolTableEntry {
		d.verifyChecksum()
	}
	if d.err != nil && f.reader.Size() < maxSuperblockBytes {
		return 0, errors.New("the file is truncated inside its HDF5 superblock")
	} else if d.err == nil && endAddress > baseAddress && endAddress-baseAddress > uint64(f.reader.Size()) {
		return 0, fmt.Errorf("the file is truncated: its HDF5 superblock declares %d bytes and %d are present", endAddress-baseAddress, f.reader.Size())
	}
	return rootAddress, d.err
}

// checkRange fails unless the file has size bytes at address. structure names them in the error.
func (f *file) checkRange(structure string, address, size uint64) error {
	if fileSize := uint64(f.reader.Size()); address > fileSize || size > fileSize-address {
		return format.NewDamageError(formatName, "the %s at address %d extends past the end of the file", structure, address)
	}
	return nil
}

func (f *file) readAt(destination []byte, address uint64) error {
	_, err := f.reader.ReadAt(destination, int64(address))
	if errors.Is(err, io.EOF) {
		return errors.New("the file is truncated")
	}
	return source.TrimPathError(err)
}

// spendBudget fails once the metadata that has been read exceeds the budget.
func (f *file) spendBudget(byteCount int) error {
	f.metadataBudget -= int64(byteCount)
	if f.metadataBudget < 0 {
		return format.NewDamageError(formatName, "its metadata forms a cycle or overlaps")
	}
	return nil
}

// read returns a decoder of the size bytes of metadata at address. A failure is in its err.
func (f *file) read(structure string, address, size uint64) *decoder {
	d := &decoder{file: f, structure: structure}
	if d.err = f.checkRange(structure, address, size); d.err != nil {
		return d
	}
	if d.err = cmp.Or(f.spendBudget(int(size)), source.CheckMemory(float64(size))); d.err == nil && size > 0 {
		d.data = make([]byte, size)
		d.err = f.readAt(d.data, address)
	}
	return d
}

// readSigned is read for a structure that starts with magic, which it consumes.
func (f *file) readSigned(structure, magic string, address, size uint64) *decoder {
	d := f.read(structure, address, size)
	if !bytes.Equal(d.readBytes(len(magic)), []byte(magic)) {
		d.failf("at address %d lacks the signature %s", address, magic)
	}
	return d
}

// visitedSet holds the addresses that one traversal has reached.
type visitedSet map[uint64]bool

// add fails if address is already in v.
func (v visitedSet) add(structure string, address uint64) error {
	if v[address] {
		return format.NewDamageError(formatName, "the %s at address %d is part of a cycle", structure, address)
	}
	v[address] = true
	return nil
}
