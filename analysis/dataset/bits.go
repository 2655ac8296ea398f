package dataset

// BitsPerByte is the number of columns into which UnpackBits expands each column.
const BitsPerByte = 8

// UnpackBits returns a view with a 0/1 column for each bit of x, most significant first, as
// numpy.unpackbits orders them. The values of x must be integers from −128 to 255.
func UnpackBits(x Matrix) Matrix {
	return Matrix{rows: x.rows, cols: BitsPerByte * x.cols, view: &storageView{storage: bitStorage{x}}}
}

// bitStorage expands the bytes of a Matrix when they are read.
type bitStorage struct{ packed Matrix }

func (s bitStorage) readSegment(dst []float64, row, from int, scaling *Scaling) {
	if len(dst) == 0 {
		return
	}
	// The bytes are read into dst, and expanded from its end so that none is overwritten before its use.
	firstByte, lastByte := from/BitsPerByte, (from+len(dst)-1)/BitsPerByte
	s.packed.RowSegment(row, firstByte, dst[:lastByte-firstByte+1])
	for j := len(dst) - 1; j >= 0; j-- {
		bit := uint(from%BitsPerByte + j)
		dst[j] = float64(int(dst[bit/BitsPerByte]) >> (BitsPerByte - 1 - bit%BitsPerByte) & 1)
	}
	scaling.scaleSegment(dst, from)
}

func (s bitStorage) sizeBytes() int { return s.packed.SizeBytes() }

// IsPackedBits reports whether m is a view of UnpackBits.
func (m Matrix) IsPackedBits() bool {
	if m.view == nil {
		return false
	}
	_, isPacked := m.view.storage.(bitStorage)
	return isPacked
}
