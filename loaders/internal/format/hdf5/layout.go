package hdf5

import "fmt"

type layoutClass int

const (
	compactLayout layoutClass = iota
	contiguousLayout
	chunkedLayout
	virtualLayout
)

// indexKind is the structure that locates the chunks of a dataset.
type indexKind int

const (
	btree1Index indexKind = iota
	singleChunkIndex
	implicitIndex
	fixedArrayIndex
	extensibleArrayIndex
	btree2Index
)

// layout says where the elements of a dataset are.
type layout struct {
	class layoutClass
	// data has the elements of a compact dataset.
	data []byte
	// address locates the elements of a contiguous dataset, or the index of a chunked one.
	address    uint64
	chunkShape []int
	index      indexKind
	// skipsEdgeFilters says that a chunk which extends past the dataset is stored unfiltered.
	skipsEdgeFilters bool
	// singleChunk has the size and the mask of a filtered singleChunkIndex.
	singleChunk chunk
}

func parseLayout(d *decoder) (l layout) {
	const maxVersion = 5
	version := d.readInt(1)
	if version < 3 {
		return parseOldLayout(d)
	} else if version > maxVersion {
		d.err = fmt.Errorf("version %d of the HDF5 data layout is not supported", version)
	}
	l.class = layoutClass(d.readInt(1))
	switch {
	case l.class == compactLayout:
		l.data = d.readBytes(d.readInt(2))
	case l.class == contiguousLayout:
		l.address = d.readAddress()
	case l.class == chunkedLayout && version == 3:
		sizeCount := d.readInt(1)
		l.address = d.readAddress()
		l.chunkShape = readChunkShape(d, sizeCount, 4)
	case l.class == chunkedLayout:
		l.parseChunkIndex(d)
	case l.class != virtualLayout:
		d.failf("has the unknown class %d", l.class)
	}
	return l
}

// parseOldLayout parses versions 1 and 2.
func parseOldLayout(d *decoder) (l layout) {
	sizeCount := d.readInt(1)
	l.class = layoutClass(d.readInt(1))
	d.skip(5)
	if l.class > chunkedLayout {
		d.failf("has the unknown class %d", l.class)
	} else if l.class != compactLayout {
		l.address = d.readAddress()
	}
	l.chunkShape = readChunkShape(d, sizeCount, 4)
	if l.class == compactLayout {
		l.data = d.readBytes(d.readInt(4))
	}
	return l
}

// readChunkShape reads count sizes and drops the last, which is the size of an element.
func readChunkShape(d *decoder, count, size int) []int {
	return readSizes(d, count, size)[:max(0, count-1)]
}

// parseChunkIndex parses the properties of a chunked layout of version 4 or 5.
func (l *layout) parseChunkIndex(d *decoder) {
	const skipsEdgeFilters, isSingleChunkFiltered = 0x01, 0x02
	flags, sizeCount, sizeBytes := d.readInt(1), d.readInt(1), d.readInt(1)
	l.chunkShape = readChunkShape(d, sizeCount, sizeBytes)
	l.skipsEdgeFilters = flags&skipsEdgeFilters != 0
	l.index = indexKind(d.readInt(1))
	// The header of each index repeats the parameters that are skipped here.
	switch l.index {
	case singleChunkIndex:
		if flags&isSingleChunkFiltered != 0 {
			l.singleChunk = chunk{size: d.readLength(), skippedFilters: uint32(d.readUint(4))}
		}
	case implicitIndex:
	case fixedArrayIndex:
		d.skip(1)
	case extensibleArrayIndex:
		d.skip(5)
	case btree2Index:
		d.skip(6)
	default:
		d.failf("has the unknown chunk index %d", l.index)
	}
	l.address = d.readAddress()
}
