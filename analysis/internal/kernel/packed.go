package kernel

import "context"

// Packed holds a right-hand operand in the micro-kernels' panel layout, for repeated products with
// a few rows, as in a recurrent network. It is not safe for concurrent use.
type Packed[T Float] struct {
	packedBlock[T]
	remainderRows []T
}

// Pack copies b, which must not be empty, reusing the buffers of the previous call.
func (p *Packed[T]) Pack(ctx context.Context, b Dense[T]) {
	p.kernels = selectKernels(ctx)
	p.alpha = 1
	p.tiler = p.kernels.selectFloatTiler[T]()
	p.depth, p.colEnd = b.Dims()
	if size := p.depth * RoundUp(p.colEnd, p.width); len(p.panels) < size || len(p.remainderRows) < p.depth*TileRows {
		p.panels = make([]T, size)
		p.remainderRows = make([]T, p.depth*TileRows)
		p.edgeTile = make([]T, TileRows*maxTileCols)
	}
	p.kernels.pack(p.panels, b, p.width)
}

// Multiply sets c = a b, where b is the packed matrix. a and c must not be transposed views.
func (p *Packed[T]) Multiply(a, c Dense[T]) {
	// The assembly has no bounds checks, so index the last elements here.
	_, _ = a.Data[(a.Rows-1)*a.Stride+p.depth-1], c.Data[(a.Rows-1)*c.Stride+p.colEnd-1]
	// All rows of a pass over one chunk of the panels while it is in cache.
	const chunkBytes = 64 << 10
	chunkCols := RoundUp(CeilDiv(chunkBytes, p.depth*sizeOf[T]()), p.width)
	chunk := p.packedBlock
	chunk.c = c
	for ; chunk.colStart < p.colEnd; chunk.colStart += chunkCols {
		chunk.colEnd, chunk.panels = min(chunk.colStart+chunkCols, p.colEnd), p.panels[chunk.colStart*p.depth:]
		chunk.multiplyStrip(a, 0, p.remainderRows)
	}
}
