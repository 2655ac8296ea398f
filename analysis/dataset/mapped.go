package dataset

import (
	"slices"
	"unsafe"
)

// Mapping is a file that is mapped into memory read-only. It is unmapped once it is unreachable.
// A slice of its memory does not keep it reachable, so code that reads a mapped Matrix must keep
// that Matrix alive until it has finished, and then call CheckMappings.
type Mapping interface {
	// CheckUnchanged fails if the file has been modified since it was opened.
	CheckUnchanged() error
}

// Shard is consecutive rows of a Matrix in one Mapping.
type Shard[T Element] struct {
	Mapping  Mapping
	RowCount int
	// Row i starts at Values[i*Stride].
	Values []T
	Stride int
}

// DecodeFunc writes the len(dst) cells that start at column from of a row to dst. raw starts at that row.
type DecodeFunc func(dst []float64, raw []byte, from int)

// NewMappedMatrix wraps the rows of shards, of cols values each, without copying them.
func NewMappedMatrix[T Element](cols int, shards []Shard[T]) Matrix {
	mapped := newMappedStorage(shards)
	return Matrix{rows: mapped.rowCount, cols: cols, view: &storageView{storage: mapped}}
}

// NewDecodedMatrix is NewMappedMatrix for cells that are not stored as rows of an Element, such
// as float16 values. decoders[i] converts the cells of shards[i] whenever they are read.
func NewDecodedMatrix(cols int, shards []Shard[byte], decoders []DecodeFunc) Matrix {
	decoded := &decodedStorage{mappedStorage: newMappedStorage(shards), decoders: decoders}
	return Matrix{rows: decoded.rowCount, cols: cols, view: &storageView{storage: decoded}}
}

// fileStorage is a storage whose cells are in Mappings.
type fileStorage interface {
	checkMappings() error
}

func (m Matrix) getFileStorage() (file fileStorage, isMapped bool) {
	if m.view != nil {
		file, isMapped = m.view.storage.(fileStorage)
	}
	return file, isMapped
}

// IsMapped reports whether the cells of m are in read-only files, and not on the heap.
func (m Matrix) IsMapped() bool {
	_, isMapped := m.getFileStorage()
	return isMapped
}

// CheckMappings fails if a file that holds the cells of m has been modified. Whatever has been
// computed from m is then invalid.
func (m Matrix) CheckMappings() error {
	if file, isMapped := m.getFileStorage(); isMapped {
		return file.checkMappings()
	}
	return nil
}

// ListMappedMatrices returns the mapped matrices of d, of its test part and of its recording. d may be nil.
func (d *Dataset) ListMappedMatrices() []Matrix {
	if d == nil {
		return nil
	}
	matrices := append(d.Test.ListMappedMatrices(), d.Recording.ListMappedMatrices()...)
	if d.X.IsMapped() {
		matrices = append(matrices, d.X)
	}
	return matrices
}

// mappedStorage holds rows in one or more Mappings.
type mappedStorage[T Element] struct {
	shards []Shard[T]
	// firstRows has the index of the first row of each shard.
	firstRows []int
	rowCount  int
}

func newMappedStorage[T Element](shards []Shard[T]) *mappedStorage[T] {
	s := &mappedStorage[T]{shards: shards}
	for _, shard := range shards {
		s.firstRows = append(s.firstRows, s.rowCount)
		s.rowCount += shard.RowCount
	}
	return s
}

// locateRow returns the shard that holds row, and the values of that shard from row on.
func (s *mappedStorage[T]) locateRow(row int) (shardIndex int, values []T) {
	if len(s.shards) > 1 {
		shardIndex, _ = slices.BinarySearch(s.firstRows[1:], row+1)
	}
	shard := &s.shards[shardIndex]
	return shardIndex, shard.Values[(row-s.firstRows[shardIndex])*shard.Stride:]
}

func (s *mappedStorage[T]) readSegment(dst []float64, row, from int, scaling *Scaling) {
	_, values := s.locateRow(row)
	convertSegment(dst, values[from:], from, scaling)
}

func (s *mappedStorage[T]) sizeBytes() (size int) {
	for _, shard := range s.shards {
		size += len(shard.Values) * int(unsafe.Sizeof(T(0)))
	}
	return size
}

func (s *mappedStorage[T]) checkMappings() error {
	for _, shard := range s.shards {
		if err := shard.Mapping.CheckUnchanged(); err != nil {
			return err
		}
	}
	return nil
}

// decodedStorage holds encoded rows in one or more Mappings.
type decodedStorage struct {
	*mappedStorage[byte]
	decoders []DecodeFunc
}

func (s *decodedStorage) readSegment(dst []float64, row, from int, scaling *Scaling) {
	shardIndex, raw := s.locateRow(row)
	s.decoders[shardIndex](dst, raw, from)
	if scaling != nil {
		convertSegment(dst, dst, from, scaling)
	}
}
