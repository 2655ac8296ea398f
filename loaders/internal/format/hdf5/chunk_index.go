package hdf5

import (
	"cmp"
	"slices"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/format"
)

// chunk is one stored block of a chunked dataset.
type chunk struct {
	// position is the C-order index in the grid of chunks that covers the dataset.
	position int
	address  uint64
	size     int
	// skippedFilters has bit i set if filter i was not applied.
	skippedFilters uint32
}

// chunkGrid divides a shape into chunks.
type chunkGrid struct {
	shape, chunkShape []int
}

func (g chunkGrid) countAlong(axis int) int { return divideUp(g.shape[axis], g.chunkShape[axis]) }

func (g chunkGrid) countChunks() int {
	count := 1
	for axis := range g.shape {
		count *= g.countAlong(axis)
	}
	return count
}

// locate writes the index of the first element of the chunk at position to origin.
func (g chunkGrid) locate(position int, origin []int) {
	for axis := len(g.shape) - 1; axis >= 0; axis-- {
		origin[axis] = position % g.countAlong(axis) * g.chunkShape[axis]
		position /= g.countAlong(axis)
	}
}

// indexReader collects the chunks of a dataset that is not empty.
type indexReader struct {
	*Dataset
	grid       chunkGrid
	chunkBytes int
	// linearAxes is the order of the axes in an array index, slowest first.
	linearAxes []int32
	// coordinates is scratch memory for a position in units of chunks.
	coordinates []int
	found       []chunk
}

// listChunks returns the stored chunks of d, in order of position.
func (d *Dataset) listChunks() ([]chunk, error) {
	if d.chunks != nil || d.layout.address == undefined {
		return d.chunks, nil
	}
	r := &indexReader{
		Dataset: d, grid: chunkGrid{d.shape, d.layout.chunkShape}, chunkBytes: int(countElements(d.layout.chunkShape)) * d.datatype.size,
		linearAxes: dataset.IndexRange(0, len(d.shape)), coordinates: make([]int, len(d.shape)),
	}
	if err := r.readIndex(); err != nil {
		return nil, err
	}
	slices.SortFunc(r.found, func(a, b chunk) int { return cmp.Compare(a.position, b.position) })
	storedBytes := 0
	for i, c := range r.found {
		if err := d.file.checkRange("chunk", c.address, uint64(c.size)); err != nil {
			return nil, err
		}
		storedBytes += c.size
		if i > 0 && c.position == r.found[i-1].position || int64(storedBytes) > d.file.reader.Size() {
			return nil, format.NewDamageError(formatName, "the chunks of a dataset overlap")
		}
	}
	d.chunks = r.found
	return d.chunks, nil
}

func (r *indexReader) readIndex() error {
	address := r.layout.address
	switch r.layout.index {
	case singleChunkIndex:
		c := r.layout.singleChunk
		c.address, c.size = address, cmp.Or(c.size, r.chunkBytes)
		r.addChunk(c)
		return nil
	case implicitIndex:
		return r.readImplicitIndex()
	case fixedArrayIndex:
		return r.readFixedArray(address)
	case extensibleArrayIndex:
		if axis := slices.Index(r.maxShape, undefined); axis > 0 {
			r.linearAxes = slices.Insert(slices.Delete(r.linearAxes, axis, axis+1), 0, int32(axis))
		}
		return r.readExtensibleArray(address)
	case btree2Index:
		return r.file.visitBTree2(address, r.parseBTree2Record)
	}
	return r.file.visitBTree1(address, 8+8*(len(r.shape)+1), r.parseBTree1Key)
}

// addChunk adds c at r.coordinates, unless it is unallocated or the dataset has shrunk past it.
func (r *indexReader) addChunk(c chunk) {
	for axis, coordinate := range r.coordinates {
		if coordinate >= r.grid.countAlong(axis) {
			return
		}
		c.position = c.position*r.grid.countAlong(axis) + coordinate
	}
	if c.address != undefined {
		r.found = append(r.found, c)
	}
}

// addLinearChunk adds c at an index that counts over the grid of the maximum shape.
func (r *indexReader) addLinearChunk(index int, c chunk) {
	for _, axis := range slices.Backward(r.linearAxes[1:]) {
		count := (r.maxShape[axis]-1)/uint64(r.grid.chunkShape[axis]) + 1
		r.coordinates[axis] = int(uint64(index) % count)
		index = int(uint64(index) / count)
	}
	r.coordinates[r.linearAxes[0]] = index
	r.addChunk(c)
}

// readImplicitIndex lists chunks that are all allocated, one after the other.
func (r *indexReader) readImplicitIndex() error {
	count := 1.0
	for axis, size := range r.maxShape {
		count *= float64((size-1)/uint64(r.grid.chunkShape[axis]) + 1)
	}
	if count*float64(r.chunkBytes) > float64(r.file.reader.Size()) {
		return format.NewDamageError(formatName, "the chunks of a dataset extend past the end of the file")
	}
	for index := range int(count) {
		r.addLinearChunk(index, chunk{address: r.layout.address + uint64(index*r.chunkBytes), size: r.chunkBytes})
	}
	return nil
}

// parseEntry consumes an entry of entryBytes: an address, then a size and a mask if it has room.
func (r *indexReader) parseEntry(d *decoder, entryBytes int) chunk {
	const maskBytes = 4
	c := chunk{address: d.readAddress(), size: r.chunkBytes}
	if entryBytes != r.file.offsetBytes {
		c.size = d.readInt(entryBytes - r.file.offsetBytes - maskBytes)
		c.skippedFilters = uint32(d.readUint(maskBytes))
	}
	return c
}

func (r *indexReader) parseBTree1Key(key *decoder, address uint64) error {
	c := chunk{address: address, size: key.readInt(4), skippedFilters: uint32(key.readUint(4))}
	for axis, size := range r.grid.chunkShape {
		offset := key.readInt(8)
		if offset%size != 0 {
			key.failf("has a chunk that is not on the grid")
		}
		r.coordinates[axis] = offset / size
	}
	r.addChunk(c)
	return key.err
}

func (r *indexReader) parseBTree2Record(record *decoder) error {
	c := r.parseEntry(record, record.remaining()-8*len(r.shape))
	for axis := range r.coordinates {
		r.coordinates[axis] = record.readInt(8)
	}
	r.addChunk(c)
	return record.err
}
