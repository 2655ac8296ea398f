package hdf5

import (
	"context"
	"slices"
	"sort"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
	"elbow/loaders/internal/frame/array"
	"elbow/loaders/internal/source"
)

// slabBytes is the size of one read from a contiguous dataset.
const slabBytes = 4 << 20

// transfer copies the selected rows of a dataset from its chunks to a destination in C order.
type transfer struct {
	*Dataset
	grid chunkGrid
	// axes has the axis of the dataset for each axis of the destination. ranges selects along axes[0].
	axes   []int32
	ranges []array.RowRange
	// firstRows has the destination row of the start of each range.
	firstRows   []int
	destination []byte
	// The strides are in bytes. chunkStrides is by axis of the dataset, and destinationStrides by
	// axis of the destination.
	chunkStrides, destinationStrides []int
}

// readRows is the array.RowReader of Transpose(axes).
func (d *Dataset) readRows(ctx context.Context, axes []int32, ranges []array.RowRange, destination []byte) error {
	t := &transfer{Dataset: d, grid: chunkGrid{d.shape, d.layout.chunkShape}, axes: axes, ranges: ranges, destination: destination}
	var chunks []chunk
	switch d.layout.class {
	case compactLayout:
		t.grid.chunkShape, chunks = d.shape, []chunk{{}}
	case contiguousLayout:
		if d.isContiguous(axes) {
			return t.readContiguous(ctx)
		}
		chunks = t.divideIntoRowBlocks()
	default:
		var err error
		if chunks, err = d.listChunks(); err != nil {
			return err
		}
	}
	if d.fillValue != nil && len(chunks) < t.grid.countChunks() {
		for filled := copy(destination, d.fillValue); filled < len(destination); {
			filled += copy(destination[filled:], destination[:filled])
		}
	}
	return t.copyChunks(ctx, chunks)
}

// readContiguous reads rows whose bytes are stored as the destination needs them.
func (t *transfer) readContiguous(ctx context.Context) error {
	type piece struct {
		buffer  []byte
		address uint64
	}
	var pieces []piece
	remaining, rowBytes := t.destination, len(t.destination)/array.CountRows(t.ranges)
	for _, r := range t.ranges {
		address, byteCount := t.layout.address+uint64(r.Start*rowBytes), (r.End-r.Start)*rowBytes
		for buffer := range slices.Chunk(remaining[:byteCount], slabBytes) {
			pieces = append(pieces, piece{buffer, address})
			address += slabBytes
		}
		remaining = remaining[byteCount:]
	}
	return work.ParallelForWithProgress(ctx, len(pieces), func(_ context.Context, _, i int) error {
		return t.file.readAt(pieces[i].buffer, pieces[i].address)
	})
}

// divideIntoRowBlocks presents a contiguous dataset as chunks of whole rows. The last may be short.
func (t *transfer) divideIntoRowBlocks() (blocks []chunk) {
	rowBytes := int(countElements(t.shape[1:])) * t.datatype.size
	slabRows := max(1, slabBytes/rowBytes)
	t.grid.chunkShape = append([]int{slabRows}, t.shape[1:]...)
	for row := 0; row < t.shape[0] && t.layout.address != undefined; row += slabRows {
		blocks = append(blocks, chunk{position: len(blocks), address: t.layout.address + uint64(row*rowBytes), size: min(slabRows, t.shape[0]-row) * rowBytes})
	}
	return blocks
}

// computeStrides returns the bytes between consecutive indices along each axis, in C order.
func computeStrides(shape []int, elementBytes int) []int {
	strides, stride := make([]int, len(shape)), elementBytes
	for axis, size := range slices.Backward(shape) {
		strides[axis] = stride
		stride *= size
	}
	return strides
}

// transferWorker is the scratch memory of one worker.
type transferWorker struct {
	chunkDecoder
	origin []int
	loops  []copyLoop
}

// copyChunks decodes, in parallel, those of chunks that hold a selected row.
func (t *transfer) copyChunks(ctx context.Context, chunks []chunk) error {
	const buffersPerWorker = 2
	t.chunkStrides = computeStrides(t.grid.chunkShape, t.datatype.size)
	t.destinationStrides = computeStrides(dataset.Gather(t.shape, t.axes), t.datatype.size)
	rowCount := 0
	for _, r := range t.ranges {
		t.firstRows = append(t.firstRows, rowCount)
		rowCount += r.End - r.Start
	}
	workers := make([]transferWorker, work.ThreadCount(ctx))
	if err := source.CheckMemory(float64(min(len(workers), len(chunks))*buffersPerWorker) * float64(t.getChunkBytes())); err != nil {
		return err
	}
	return work.ParallelForWithProgress(ctx, len(chunks), func(_ context.Context, worker, i int) error {
		return t.copyChunk(&workers[worker], chunks[i])
	})
}

func (t *transfer) getChunkBytes() int { return t.grid.chunkShape[0] * t.chunkStrides[0] }

func (t *transfer) copyChunk(w *transferWorker, c chunk) error {
	if w.origin == nil {
		w.origin, w.loops = make([]int, len(t.shape)), make([]copyLoop, len(t.axes))
	}
	t.grid.locate(c.position, w.origin)
	destination := t.destination
	for i, axis := range t.axes {
		count := min(t.grid.chunkShape[axis], t.shape[axis]-w.origin[axis])
		w.loops[i] = copyLoop{count, t.chunkStrides[axis], t.destinationStrides[i]}
		if i > 0 {
			destination = destination[w.origin[axis]*t.destinationStrides[i]:]
		}
	}
	rows := &w.loops[0]
	chunkStart := w.origin[t.axes[0]]
	chunkEnd := chunkStart + rows.count
	index := sort.Search(len(t.ranges), func(i int) bool { return t.ranges[i].End > chunkStart })
	if index == len(t.ranges) || t.ranges[index].Start >= chunkEnd {
		return nil
	}
	data, err := t.loadChunk(w, c)
	for ; err == nil && index < len(t.ranges) && t.ranges[index].Start < chunkEnd; index++ {
		r := t.ranges[index]
		start := max(r.Start, chunkStart)
		rows.count = min(r.End, chunkEnd) - start
		destinationRow := t.firstRows[index] + start - r.Start
		copyStrided(destination[destinationRow*rows.destinationStride:], data[(start-chunkStart)*rows.sourceStride:], w.loops, t.datatype.size)
	}
	return err
}

// loadChunk returns the elements of c, whose first is at w.origin.
func (t *transfer) loadChunk(w *transferWorker, c chunk) ([]byte, error) {
	switch t.layout.class {
	case compactLayout:
		return t.layout.data, nil
	case contiguousLayout:
		return w.decode(t.file, c, nil, c.size)
	}
	filters := t.filters
	for axis, start := range w.origin {
		if t.layout.skipsEdgeFilters && start+t.grid.chunkShape[axis] > t.shape[axis] {
			filters = nil
		}
	}
	return w.decode(t.file, c, filters, t.getChunkBytes())
}

// copyLoop is one axis of a strided copy. The strides are in bytes.
type copyLoop struct{ count, sourceStride, destinationStride int }

// copyStrided copies a run of runBytes for each combination of the indices of loops.
func copyStrided(destination, source []byte, loops []copyLoop, runBytes int) {
	for len(loops) > 0 {
		last := loops[len(loops)-1]
		if last.count > 1 && (last.sourceStride != runBytes || last.destinationStride != runBytes) {
			break
		}
		runBytes *= last.count
		loops = loops[:len(loops)-1]
	}
	switch len(loops) {
	case 0:
		copy(destination[:runBytes], source)
	case 1:
		for i := range loops[0].count {
			array.CopyElement(destination[i*loops[0].destinationStride:], source[i*loops[0].sourceStride:], runBytes)
		}
	default:
		for i := range loops[0].count {
			copyStrided(destination[i*loops[0].destinationStride:], source[i*loops[0].sourceStride:], loops[1:], runBytes)
		}
	}
}
