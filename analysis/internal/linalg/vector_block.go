package linalg

import (
	"context"

	"elbow/analysis/internal/kernel"
	"elbow/analysis/work"
)

// vectorBlock holds a block of column vectors, the layout that Operator.Apply takes, and the
// buffers of a three-term recurrence on them.
type vectorBlock struct{ current, previous, product, scratch dense }

// vectorBlockPool holds one size × width vectorBlock per worker, allocated on first use.
type vectorBlockPool struct {
	size, width int
	byWorker    []*vectorBlock
}

func newVectorBlockPool(ctx context.Context, size, width int) *vectorBlockPool {
	return &vectorBlockPool{size, width, make([]*vectorBlock, work.ThreadCount(ctx))}
}

// transformRows loads the rows of src into blocks in parallel, calls transform on each block, and
// stores its current vectors in the corresponding rows of dst. dst may alias src.
func (p *vectorBlockPool) transformRows(ctx context.Context, dst, src dense, transform func(context.Context, *vectorBlock) error) error {
	return work.ParallelFor(ctx, kernel.CeilDiv(src.Rows, p.width), func(ctx context.Context, worker, i int) error {
		if p.byWorker[worker] == nil {
			newBuffer := func() dense { return kernel.NewDense[float64](p.size, p.width, nil) }
			p.byWorker[worker] = &vectorBlock{newBuffer(), newBuffer(), newBuffer(), newBuffer()}
		}
		block := p.byWorker[worker]
		start, end := i*p.width, min((i+1)*p.width, src.Rows)
		clear(block.current.Data)
		transpose(block.current, src.SliceRows(start, end))
		if err := transform(ctx, block); err != nil {
			return err
		}
		usedColumns := block.current
		usedColumns.Cols = end - start
		transpose(dst.SliceRows(start, end), usedColumns)
		return nil
	})
}
