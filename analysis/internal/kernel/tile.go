package kernel

// word is the element type of a tile. An int32 in a or b packs two int16 or four 8-bit values.
type word interface{ Float | int32 }

// TileRows is the row count of a tile at every level. The column count depends on the micro-kernel.
const TileRows = 6

// shortTileRows is the number of rows that full tiles leave of the Conv-LSTM's 16 samples.
const shortTileRows = 4

// maxTileCols is the largest tile column count of any micro-kernel.
const maxTileCols = 64

// tileFunc multiplies TileRows rows of a by consecutive panels of b, each one tile wide. It stores
// alpha times the result in adjacent tiles of c, or adds it to them if accumulate is true.
//
// Element (i, p) of a is a[i*aRowStride+p*aColStride]. Panel n starts at b[n*bPanelStride] and
// holds depth contiguous rows. depth and panels must be at least 1. Integer micro-kernels require
// alpha to be 1 and wrap around on overflow.
type tileFunc[T word] func(c, a, b []T, cRowStride, aRowStride, aColStride, bPanelStride, depth, panels int, alpha T, accumulate bool)

// tiler pairs a micro-kernel with its tile column count.
type tiler[T word] struct {
	width int
	run   tileFunc[T]
	// runShort, unless nil, is run for shortTileRows rows.
	runShort tileFunc[T]
}

// selectTile returns the micro-kernel for a tile of rowCount rows. isExact is false if it reads and
// writes more rows than that.
func (t *tiler[T]) selectTile(rowCount int) (run tileFunc[T], isExact bool) {
	if rowCount == shortTileRows && t.runShort != nil {
		return t.runShort, true
	}
	return t.run, rowCount == TileRows
}

const goTileCols = 4

// newGoTiler builds a portable micro-kernel from computeDots, which multiplies two rows of a by a
// panel.
func newGoTiler[T word](computeDots func(a []T, aRowStride, aColStride int, panel []T) [2][goTileCols]T) tiler[T] {
	return tiler[T]{width: goTileCols, run: func(c, a, b []T, cRowStride, aRowStride, aColStride, bPanelStride, depth, panels int, alpha T, accumulate bool) {
		for n := range panels {
			for i := 0; i < TileRows; i += 2 {
				for r, sums := range computeDots(a[i*aRowStride:], aRowStride, aColStride, b[n*bPanelStride:][:depth*goTileCols]) {
					out := c[(i+r)*cRowStride+n*goTileCols:][:goTileCols]
					if !accumulate {
						clear(out)
					}
					for j, sum := range sums {
						out[j] += alpha * sum
					}
				}
			}
		}
	}}
}

func computeFloatDots[T Float](a []T, aRowStride, aColStride int, b []T) [2][goTileCols]T {
	var s0, s1, s2, s3, t0, t1, t2, t3 T
	for p := 0; len(b) >= goTileCols; p, b = p+aColStride, b[goTileCols:] {
		x, y := a[p], a[p+aRowStride]
		s0, s1, s2, s3 = s0+x*b[0], s1+x*b[1], s2+x*b[2], s3+x*b[3]
		t0, t1, t2, t3 = t0+y*b[0], t1+y*b[1], t2+y*b[2], t3+y*b[3]
	}
	return [2][goTileCols]T{{s0, s1, s2, s3}, {t0, t1, t2, t3}}
}

// computeInt16Dots multiplies words of two int16 values. It packs the two rows of a into the halves
// of an int64, so that one multiplication computes both products.
func computeInt16Dots(a []int32, aRowStride, aColStride int, b []int32) [2][goTileCols]int32 {
	var s0, s1, s2, s3 int64
	for p := 0; len(b) >= goTileCols; p, b = p+aColStride, b[goTileCols:] {
		x, y := a[p], a[p+aRowStride]
		low, high := int64(int16(x))+int64(int16(y))<<32, int64(x>>16)+int64(y>>16)<<32
		dot := func(w int32) int64 { return low*int64(int16(w)) + high*int64(w>>16) }
		s0, s1, s2, s3 = s0+dot(b[0]), s1+dot(b[1]), s2+dot(b[2]), s3+dot(b[3])
	}
	var sums [2][goTileCols]int32
	for j, packedSums := range [...]int64{s0, s1, s2, s3} {
		sums[0][j], sums[1][j] = int32(packedSums), int32((packedSums-int64(int32(packedSums)))>>32)
	}
	return sums
}

// computeInt8Dots multiplies words of four bytes, signed in a and unsigned in b. Each row of a
// starts with an extra word, the initial value of its accumulators.
func computeInt8Dots(a []int32, aRowStride, aColStride int, b []int32) (sums [2][goTileCols]int32) {
	for r := range sums {
		row := a[r*aRowStride:]
		for j := range goTileCols {
			sum := row[0]
			for p := range len(b) / goTileCols {
				x, w := row[(p+1)*aColStride], b[p*goTileCols+j]
				sum += int32(int8(x))*int32(uint8(w)) + int32(int8(x>>8))*int32(uint8(w>>8)) +
					int32(int8(x>>16))*int32(uint8(w>>16)) + (x>>24)*int32(uint8(w>>24))
			}
			sums[r][j] = sum
		}
	}
	return sums
}
