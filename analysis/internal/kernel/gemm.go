package kernel

import (
	"context"
	"fmt"
	"sync"

	"elbow/analysis/work"
)

// Cache blocking parameters. A packed block of b stays in the L2 cache while it is multiplied by
// tiles of a in the L1 cache. The summation order depends only on blockDepth, not on the thread
// count.
const (
	blockDepth    = 256
	blockRowBytes = 1024 // row length of a block of b
	stripRows     = 8 * TileRows
	maxTaskRows   = 32 * stripRows
	// minParallelWork is the number of multiply-adds that amortizes starting a goroutine.
	minParallelWork = 1 << 22
)

// Gemm sets c = alpha a b + beta c. If beta is 0, c is not read. c must not overlap a or b.
func Gemm[T Float](ctx context.Context, alpha T, a, b Dense[T], beta T, c Dense[T]) error {
	if c.Transposed {
		a, b, c = b.T(), a.T(), c.T()
	}
	kernels := selectKernels(ctx)
	return matrixProduct[T]{kernels, kernels.selectFloatTiler[T](), alpha, beta, a, b, c, false}.run(ctx)
}

// Syrk sets the upper triangle of c = alpha a aᵀ + beta c, at half the cost of Gemm. It does not
// modify the strict lower triangle. c must not be a transposed view.
func Syrk[T Float](ctx context.Context, alpha T, a Dense[T], beta T, c Dense[T]) error {
	kernels := selectKernels(ctx)
	return matrixProduct[T]{kernels, kernels.selectFloatTiler[T](), alpha, beta, a, a.T(), c, true}.run(ctx)
}

func (kernels *kernelSet) selectFloatTiler[T Float]() tiler[T] {
	if t, ok := any(&kernels.float32).(*tiler[T]); ok {
		return *t
	}
	return *any(&kernels.float64).(*tiler[T])
}

// matrixProduct holds the operands of c = alpha a b + beta c.
type matrixProduct[T word] struct {
	kernels *kernelSet
	tiler[T]
	alpha, beta T
	a, b, c     Dense[T]
	upperOnly   bool // restricts reads and writes of c to the upper triangle
}

func (p matrixProduct[T]) run(ctx context.Context) error {
	m, depth := p.a.Dims()
	bRows, n := p.b.Dims()
	if bRows != depth || p.c.Rows != m || p.c.Cols != n || p.c.Transposed ||
		!p.a.isInBounds() || !p.b.isInBounds() || !p.c.isInBounds() {
		return fmt.Errorf("internal error: invalid operands for a matrix product: a is %d × %d, b is %d × %d, c is %d × %d",
			m, depth, bRows, n, p.c.Rows, p.c.Cols)
	}
	if m == 0 || n == 0 {
		return ctx.Err()
	}
	cols := blockRowBytes / sizeOf[T]()
	if m*n*depth >= minParallelWork && work.ThreadCount(ctx) > 1 {
		return p.runParallel(ctx, cols)
	}
	for j := 0; j < n; j += cols {
		for i := 0; i < m; i += maxTaskRows {
			if err := p.computeBlock(ctx, i, min(i+maxTaskRows, m), j, min(j+cols, n)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p matrixProduct[T]) runParallel(ctx context.Context, cols int) error {
	m, n := p.c.Rows, p.c.Cols
	colBlockCount := CeilDiv(n, cols)
	rowBlockCount := max(CeilDiv(m, maxTaskRows), CeilDiv(2*work.ThreadCount(ctx), colBlockCount))
	rows := RoundUp(CeilDiv(m, rowBlockCount), TileRows)
	rowBlockCount = CeilDiv(m, rows)
	return work.ParallelFor(ctx, rowBlockCount*colBlockCount, func(ctx context.Context, _, task int) error {
		// Tasks start at the rightmost column block, which has the most rows in an upper triangle.
		i := task % rowBlockCount * rows
		j := (colBlockCount - 1 - task/rowBlockCount) * cols
		return p.computeBlock(ctx, i, min(i+rows, m), j, min(j+cols, n))
	})
}

// packingBuffers holds the scratch buffers of computeBlock, sized for the largest element type.
type packingBuffers struct {
	b        [blockDepth * blockRowBytes / 8]float64
	a        [blockDepth * stripRows]float64
	edgeTile [TileRows * maxTileCols]float64
}

var packingPool = sync.Pool{New: func() any { return new(packingBuffers) }}

// computeBlock computes rows [rowStart, rowEnd) and columns [colStart, colEnd) of c.
func (p *matrixProduct[T]) computeBlock(ctx context.Context, rowStart, rowEnd, colStart, colEnd int) error {
	if p.upperOnly {
		rowEnd = min(rowEnd, colEnd)
	}
	if rowStart >= rowEnd {
		return nil
	}
	_, depth := p.a.Dims()
	if p.beta != 1 && (p.beta != 0 || depth == 0) {
		p.scaleBlock(rowStart, rowEnd, colStart, colEnd)
	}
	scratch := packingPool.Get().(*packingBuffers)
	defer packingPool.Put(scratch)
	for depthStart := 0; depthStart < depth && ctx.Err() == nil; depthStart += blockDepth {
		block := packedBlock[T]{
			matrixProduct: *p,
			colStart:      colStart,
			colEnd:        colEnd,
			depth:         min(blockDepth, depth-depthStart),
			accumulate:    depthStart > 0 || p.beta != 0,
			panels:        viewAs[T](scratch.b[:]),
			edgeTile:      viewAs[T](scratch.edgeTile[:]),
		}
		p.kernels.pack(block.panels, p.b.subMatrix(depthStart, colStart, block.depth, colEnd-colStart), p.width)
		for i := rowStart; i < rowEnd; i += stripRows {
			block.multiplyStrip(p.a.subMatrix(i, depthStart, min(stripRows, rowEnd-i), block.depth), i, viewAs[T](scratch.a[:]))
		}
		if (rowEnd-rowStart)*(colEnd-colStart)*block.depth >= minParallelWork {
			work.Yield(ctx)
		}
	}
	return ctx.Err()
}

// scaleBlock multiplies rows [rowStart, rowEnd) and columns [colStart, colEnd) of c by beta.
func (p *matrixProduct[T]) scaleBlock(rowStart, rowEnd, colStart, colEnd int) {
	for i := rowStart; i < rowEnd; i++ {
		row := p.c.Data[i*p.c.Stride:][p.firstColumn(i, colStart):colEnd]
		if p.beta == 0 {
			clear(row)
		}
		for j := range row {
			row[j] *= p.beta
		}
	}
}

// firstColumn returns the first writable column of row i of c that is at least colStart.
func (p *matrixProduct[T]) firstColumn(i, colStart int) int {
	if p.upperOnly {
		return max(i, colStart)
	}
	return colStart
}

// packedBlock is a block of b packed into panels, for columns [colStart, colEnd) of c.
type packedBlock[T word] struct {
	matrixProduct[T]
	colStart, colEnd, depth int
	accumulate              bool
	panels, edgeTile        []T
}

// multiplyStrip multiplies a, a strip of rows that starts at rowStart, by the block. Full tiles of
// an untransposed a are read in place, and other rows are first copied to packed.
func (block *packedBlock[T]) multiplyStrip(a Dense[T], rowStart int, packed []T) {
	rows, _ := a.Dims()
	inPlaceRows := 0
	if !a.Transposed {
		inPlaceRows = rows - rows%TileRows
		if _, isExact := block.selectTile(rows % TileRows); isExact {
			inPlaceRows = rows
		}
	}
	for i := 0; i < inPlaceRows; i += TileRows {
		block.multiplyTileRow(a.Data[i*a.Stride:], a.Stride, 1, rowStart+i, min(TileRows, rows-i))
	}
	if inPlaceRows < rows {
		block.kernels.pack(packed, a.subMatrix(inPlaceRows, 0, rows-inPlaceRows, block.depth).T(), TileRows)
	}
	for i := inPlaceRows; i < rows; i += TileRows {
		block.multiplyTileRow(packed[(i-inPlaceRows)*block.depth:], 1, TileRows, rowStart+i, min(TileRows, rows-i))
	}
}

// multiplyTileRow computes one row of tiles. A tile that crosses the diagonal or an edge of c is
// computed in edgeTile, with the same arithmetic.
func (block *packedBlock[T]) multiplyTileRow(a []T, aRowStride, aColStride, rowStart, rows int) {
	stride := block.c.Stride
	run, isExact := block.selectTile(rows)
	for j := block.firstColumn(rowStart-rowStart%block.width, block.colStart); j < block.colEnd; {
		b := block.panels[(j-block.colStart)*block.depth:]
		fullTileCount := (block.colEnd - j) / block.width
		if fullTileCount > 0 && isExact && block.firstColumn(rowStart+rows-1, j) == j {
			run(block.c.Data[rowStart*stride+j:], a, b, stride, aRowStride, aColStride,
				block.width*block.depth, block.depth, fullTileCount, block.alpha, block.accumulate)
			j += fullTileCount * block.width
			continue
		}
		end := min(j+block.width, block.colEnd)
		for i := 0; i < rows && block.accumulate; i++ {
			start := min(block.firstColumn(rowStart+i, j), end)
			copy(block.edgeTile[i*block.width+start-j:], block.c.Data[(rowStart+i)*stride:][start:end])
		}
		run(block.edgeTile, a, b, block.width, aRowStride, aColStride, 0, block.depth, 1, block.alpha, block.accumulate)
		for i := range rows {
			start := min(block.firstColumn(rowStart+i, j), end)
			copy(block.c.Data[(rowStart+i)*stride:][start:end], block.edgeTile[i*block.width+start-j:])
		}
		j = end
	}
}
