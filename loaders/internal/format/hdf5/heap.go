package hdf5

import (
	"cmp"
	"errors"
	"math/bits"

	"elbow/loaders/internal/notation"
)

// readLocalHeap returns the data segment of a local heap.
func (f *file) readLocalHeap(address uint64) ([]byte, error) {
	d := f.readSigned("local heap", "HEAP", address, uint64(8+2*f.lengthBytes+f.offsetBytes))
	d.skip(4) // the version
	size := d.readLength()
	d.skip(f.lengthBytes) // the free list
	if dataAddress := d.readAddress(); d.err == nil {
		d = f.read("local heap", dataAddress, uint64(size))
	}
	return d.data, d.err
}

// DecodeText returns the variable-length string that raw locates in a global heap. It makes a
// file the array.TextDecoder of such strings.
func (f *file) DecodeText(raw []byte) (string, error) {
	d := decoder{file: f, structure: "string reference", data: raw}
	length, address, index := d.readInt(4), d.readAddress(), d.readUint(4)
	if d.err != nil || length == 0 || address == 0 {
		return "", d.err
	}
	texts, isCached := f.globalHeaps[address]
	if !isCached {
		// A collection that fails is cached as empty, so that it is read once.
		texts, d.err = f.readGlobalHeap(address)
		f.globalHeaps[address] = texts
	}
	text, found := texts[index]
	if !found {
		d.failf("names object %d, which its global heap lacks", index)
	}
	return text, d.err
}

// readGlobalHeap returns the objects of a global heap collection as texts, by their indices.
func (f *file) readGlobalHeap(address uint64) (map[uint64]string, error) {
	const structure, headerBytes, alignment, freeSpaceIndex = "global heap", 16, 8, 0
	d := f.readSigned(structure, "GCOL", address, headerBytes)
	d.skip(4) // the version
	if size := d.readLength(); d.err == nil {
		d = f.read(structure, address, uint64(size))
	}
	d.skip(headerBytes)
	texts := map[uint64]string{}
	for d.remaining() >= headerBytes {
		index := d.readUint(2)
		if index == freeSpaceIndex {
			break
		}
		d.skip(6) // the reference count
		size := d.readLength()
		d.skip(alignment - f.lengthBytes)
		texts[index] = notation.Sanitize(cutAtNUL(d.readPadded(size, alignment)))
	}
	return texts, d.err
}

// fractalHeap holds the links or the attributes of an object that has many.
type fractalHeap struct {
	file *file
	// idBytes is the size of a heap ID, which has an offset and a length of the given sizes.
	idBytes, offsetBytes, lengthBytes int
	// The doubling table has width blocks in a row. Its first two rows have blocks of
	// startBlockBytes, and blocks above maxDirectBytes are tables themselves.
	width, startBlockBytes, maxDirectBytes int
	rootAddress                            uint64
	isRootDirect                           bool
	hugeIndexAddress                       uint64
	// hugeObjects caches the index at hugeIndexAddress.
	hugeObjects map[uint64]extent
}

func (f *file) readFractalHeap(address uint64) (*fractalHeap, error) {
	const fixedHeaderBytes, lengthFieldCount, addressFieldCount, maxBlockBytes = 26, 12, 3, 1 << 32
	d := f.readSigned("fractal heap", "FRHP", address, uint64(fixedHeaderBytes+lengthFieldCount*f.lengthBytes+addressFieldCount*f.offsetBytes))
	d.skip(1) // the version
	h := &fractalHeap{file: f, idBytes: d.readInt(2)}
	if filterBytes := d.readInt(2); filterBytes > 0 {
		return nil, errors.New("compressed HDF5 groups are not supported; rewrite the file with h5repack")
	}
	d.skip(1) // the flags
	maxManagedBytes := d.readInt(4)
	d.skip(f.lengthBytes) // the next huge ID
	h.hugeIndexAddress = d.readAddress()
	d.skip(9*f.lengthBytes + f.offsetBytes) // free space and statistics
	h.width, h.startBlockBytes, h.maxDirectBytes = d.readInt(2), d.readLength(), d.readLength()
	h.offsetBytes = divideUp(d.readInt(2), 8)
	h.lengthBytes = min(divideUp(floorLog2(h.maxDirectBytes), 8), countBytes(maxManagedBytes))
	d.skip(2) // the initial number of rows
	h.rootAddress = d.readAddress()
	h.isRootDirect = d.readInt(2) == 0
	d.verifyChecksum()
	if bits.OnesCount(uint(h.width)) != 1 || bits.OnesCount(uint(h.startBlockBytes)) != 1 || h.startBlockBytes > min(h.maxDirectBytes, maxBlockBytes) {
		d.failf("has an invalid doubling table")
	}
	return h, d.err
}

// readObject returns the object whose heap ID is next in id.
func (h *fractalHeap) readObject(id *decoder) ([]byte, error) {
	const managed, huge, tiny, tinyLengthMask = 0, 1, 2, 0x0f
	var location extent
	var err error
	switch first := id.readInt(1); first >> 4 {
	case managed:
		offset, size := id.readInt(h.offsetBytes), id.readUint(h.lengthBytes)
		location.size = size
		location.address, err = h.locateManaged(offset)
	case huge:
		location, err = h.locateHuge(id)
	case tiny:
		data := id.readBytes(first&tinyLengthMask + 1)
		return data, id.err
	default:
		id.failf("has an invalid heap ID")
	}
	if err := cmp.Or(id.err, err); err != nil {
		return nil, err
	}
	d := h.file.read("fractal heap object", location.address, location.size)
	return d.data, d.err
}

// locateManaged returns the address of an offset in the heap's linear space.
func (h *fractalHeap) locateManaged(offset int) (uint64, error) {
	f, address := h.file, h.rootAddress
	indirectHeaderBytes := 5 + f.offsetBytes + h.offsetBytes
	// Each step lowers offset or ends at a direct block, so no cycle of blocks can be followed.
	for isDirect := h.isRootDirect; !isDirect; {
		row, blockBytes := bits.Len(uint(offset/(h.width*h.startBlockBytes))), h.startBlockBytes
		if row > 0 {
			blockBytes <<= row - 1
			offset -= h.width * blockBytes
		}
		entryOffset := indirectHeaderBytes + (row*h.width+offset/blockBytes)*f.offsetBytes
		header, entry := f.readSigned("fractal heap block", "FHIB", address, 4), f.read("fractal heap block", address+uint64(entryOffset), uint64(f.offsetBytes))
		address = entry.readAddress()
		if err := cmp.Or(header.err, entry.err); err != nil {
			return 0, err
		}
		offset %= blockBytes
		isDirect = blockBytes <= h.maxDirectBytes
	}
	return address + uint64(offset), f.readSigned("fractal heap block", "FHDB", address, 4).err
}

// locateHuge finds an object that is stored outside the blocks, from the rest of its heap ID.
func (h *fractalHeap) locateHuge(id *decoder) (extent, error) {
	if h.idBytes > h.file.offsetBytes+h.file.lengthBytes {
		return extent{id.readAddress(), uint64(id.readLength())}, nil
	}
	if h.hugeObjects == nil {
		h.hugeObjects = map[uint64]extent{}
		err := h.file.visitBTree2(h.hugeIndexAddress, func(record *decoder) error {
			location := extent{record.readAddress(), uint64(record.readLength())}
			h.hugeObjects[record.readUint(h.file.lengthBytes)] = location
			return record.err
		})
		if err != nil {
			return extent{}, err
		}
	}
	location, found := h.hugeObjects[id.readUint(min(h.idBytes-1, 8))]
	if !found {
		id.failf("names an object that its fractal heap lacks")
	}
	return location, nil
}
