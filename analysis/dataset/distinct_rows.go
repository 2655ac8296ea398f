package dataset

import (
	"context"
	"hash/maphash"
	"math/bits"
	"unsafe"

	"gonum.org/v1/gonum/floats"

	"elbow/analysis/work"
)

// FindDistinctRows returns the index of the first occurrence of each distinct row in the vertical
// concatenation of parts. Row i equals row firstRows[inverseIndices[i]].
func FindDistinctRows(ctx context.Context, parts ...Matrix) (firstRows, inverseIndices []int32, err error) {
	hashes, err := hashRows(ctx, parts)
	if err != nil {
		return nil, nil, err
	}
	// An open-addressing table of row+1, where 0 is empty. It is several times smaller and faster
	// than a map, which matters for millions of narrow rows.
	slots := make([]int32, 2<<bits.Len(uint(len(hashes))))
	mask := uint64(len(slots) - 1)
	inverseIndices = make([]int32, len(hashes))
	err = work.SerialFor(ctx, len(hashes), func(row int) {
		slot := hashes[row] & mask
		for slots[slot] != 0 && hashes[slots[slot]-1] != hashes[row] {
			slot = (slot + 1) & mask
		}
		if slots[slot] != 0 {
			inverseIndices[row] = inverseIndices[slots[slot]-1]
			return
		}
		slots[slot] = int32(row + 1)
		inverseIndices[row] = int32(len(firstRows))
		firstRows = append(firstRows, int32(row))
	})
	return firstRows, inverseIndices, err
}

// CountDistinctRows is the length of the firstRows of FindDistinctRows, and is faster.
func CountDistinctRows(ctx context.Context, x Matrix) (int, error) {
	const highExponentBit = 1 << 62 // a float64 without it is finite
	hashes, err := hashRows(ctx, []Matrix{x})
	for i := range hashes {
		hashes[i] &^= highExponentBit
	}
	numbers := unsafe.Slice((*float64)(unsafe.Pointer(unsafe.SliceData(hashes))), len(hashes))
	return new(distinctCounter).summarize(numbers).DistinctCount, err
}

// hashRows returns a 64-bit hash of each row of parts. Two unequal rows collide with probability 2^-64.
func hashRows(ctx context.Context, parts []Matrix) ([]uint64, error) {
	const cellsPerTask = 1 << 18
	newHasher := selectRowHasher(parts)
	var hashes []uint64
	for _, x := range parts {
		offset := len(hashes)
		hashes = append(hashes, make([]uint64, x.Rows())...)
		rowsPerTask := cellsPerTask*x.Rows()/max(x.EntryCount(), 1) + 1
		err := work.ParallelForChunks(ctx, x.Rows(), rowsPerTask, func(_ context.Context, _, start, end int) error {
			hashRow := newHasher(x)
			for i := start; i < end; i++ {
				hashes[offset+i] = hashRow(i)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return hashes, nil
}

// rowHasher hashes row i of one matrix. It is not safe for concurrent use.
type rowHasher func(i int) uint64

// selectRowHasher returns a constructor for the fastest rowHasher that applies to all of parts.
func selectRowHasher(parts []Matrix) func(x Matrix) rowHasher {
	seed := maphash.MakeSeed()
	areAllBytes, areAllSparse := true, true
	for _, x := range parts {
		_, isBytes := x.StoredRows[uint8]()
		areAllBytes = areAllBytes && isBytes
		areAllSparse = areAllSparse && x.IsSparse() && x.view.scaling == parts[0].view.scaling
	}
	return func(x Matrix) rowHasher {
		switch {
		case areAllBytes:
			getBytes, _ := x.StoredRows[uint8]()
			return func(i int) uint64 { return maphash.Bytes(seed, getBytes(i)) }
		case areAllSparse:
			return newSparseRowHasher(seed, x)
		default:
			buffer := make([]float64, x.Cols())
			return func(i int) uint64 { return HashValues(seed, x.Row(i, buffer)) }
		}
	}
}

// newSparseRowHasher hashes the column and the value of each entry that differs from an unstored cell.
func newSparseRowHasher(seed maphash.Seed, x Matrix) rowHasher {
	fillValues := x.FillValues()
	var buffer, pairs []float64
	return func(i int) uint64 {
		columns, values := x.SparseRow(i, &buffer)
		pairs = pairs[:0]
		for entry, column := range columns {
			if values[entry] != fillValues[column] {
				pairs = append(pairs, float64(column), values[entry])
			}
		}
		return HashValues(seed, pairs)
	}
}

// HashValues hashes values, after it replaces each -0 among them by 0.
func HashValues(seed maphash.Seed, values []float64) uint64 {
	floats.AddConst(0, values)
	return maphash.Bytes(seed, unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), 8*len(values)))
}
