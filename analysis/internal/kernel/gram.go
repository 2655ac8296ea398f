package kernel

import (
	"cmp"
	"context"
	"sync"

	"elbow/analysis/work"
)

const (
	// gramBlockDepth is the inner dimension of one matrix product, in words.
	gramBlockDepth = 1024
	// gramFlushRows is the number of rows accumulated in int32 before the sums are added to the
	// int64 result. The overflow limit is 33,025 rows.
	gramFlushRows = 32768
	// maxGramSumCells limits the total size of the partitions' int32 sums.
	maxGramSumCells = 1 << 23
)

// byteGram accumulates the upper triangle of the Gram matrix of byte rows.
type byteGram struct {
	microKernel   tiler[int32]
	valuesPerWord int
	// zeroCols is 1 if the micro-kernel adds a bias to each product, and otherwise 0. That many
	// columns of zeros precede the data, and their products equal the bias.
	zeroCols int
	readRow  func(i int) []uint8

	mutex  sync.Mutex // guards totals
	cols   int
	totals []int64
}

// GramBytes returns XᵀX exactly, as a full cols × cols matrix, where readRow(i) is row i of X.
// readRow is called concurrently.
func GramBytes(ctx context.Context, rows, cols int, readRow func(i int) []uint8) ([]int64, error) {
	kernels := selectKernels(ctx)
	g := byteGram{microKernel: kernels.int16Params.tiler, valuesPerWord: 2, readRow: readRow, cols: cols}
	if kernels.byteTiler.run != nil {
		g.microKernel, g.valuesPerWord, g.zeroCols = kernels.byteTiler, 4, 1
	}
	return g.compute(ctx, rows)
}

func (g *byteGram) compute(ctx context.Context, rows int) ([]int64, error) {
	cols := g.cols
	g.totals = make([]int64, cols*cols)
	// Integer sums do not depend on their order, so each thread takes its own rows if memory allows.
	partitionCount := work.ThreadCount(ctx)
	for partitionCount > 1 && (partitionCount*cols*cols > maxGramSumCells || partitionCount*gramBlockDepth > rows) {
		partitionCount /= 2
	}
	err := work.ParallelFor(ctx, partitionCount, func(taskCtx context.Context, _, partition int) error {
		return g.addRows(taskCtx, partition*rows/partitionCount, (partition+1)*rows/partitionCount, func(fraction float64) {
			if partition == 0 {
				work.ReportProgress(ctx, fraction)
			}
		})
	})
	for i := 0; i < cols && ctx.Err() == nil; i++ {
		for j := range i {
			g.totals[i*cols+j] = g.totals[j*cols+i]
		}
	}
	return g.totals, cmp.Or(err, ctx.Err())
}

// addRows adds the products of rows [firstRow, endRow) to g.totals.
func (g *byteGram) addRows(ctx context.Context, firstRow, endRow int, reportProgress func(fraction float64)) error {
	rows, paddedCols := endRow-firstRow, g.zeroCols+g.cols
	sums := NewDense[int32](paddedCols, paddedCols, nil)
	words := make([]int32, min(CeilDiv(rows, g.valuesPerWord), gramBlockDepth)*paddedCols)
	for start := 0; start < rows; start += gramBlockDepth * g.valuesPerWord {
		end := min(start+gramBlockDepth*g.valuesPerWord, rows)
		x := NewDense(CeilDiv(end-start, g.valuesPerWord), paddedCols, words)
		if err := interleaveRows(ctx, x.SliceCols(g.zeroCols, paddedCols), g.valuesPerWord, firstRow+start, firstRow+end, g.readRow); err != nil {
			return err
		}
		beta := int32(min(start%gramFlushRows, 1))
		if err := (matrixProduct[int32]{selectKernels(ctx), g.microKernel, 1, beta, x.T(), x, sums, true}).run(ctx); err != nil {
			return err
		}
		if end%gramFlushRows == 0 || end == rows {
			g.flush(sums)
		}
		reportProgress(float64(end) / float64(rows))
	}
	return nil
}

// flush adds sums, without their bias, to g.totals.
func (g *byteGram) flush(sums Dense[int32]) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	biases := make([]int32, g.cols)
	if g.zeroCols > 0 {
		biases = sums.Row(0)[g.zeroCols:]
	}
	for i := range g.cols {
		totals, row := g.totals[i*g.cols:][:g.cols], sums.Row(g.zeroCols + i)[g.zeroCols:]
		for j := i; j < len(totals); j++ {
			totals[j] += int64(row[j]) - int64(biases[j])
		}
	}
}

// interleaveRows packs rows [start, end) into x, with valuesPerWord consecutive rows in the words
// of each row of x.
func interleaveRows(ctx context.Context, x Dense[int32], valuesPerWord, start, end int, readRow func(i int) []uint8) error {
	const taskRows = 128
	kernels := selectKernels(ctx)
	zeros := make([]uint8, x.Cols)
	vectorLength := roundDownToBlock(x.Cols)
	readRowOrZeros := func(i int) []uint8 {
		if i < end {
			return readRow(i)
		}
		return zeros
	}
	return work.ParallelFor(ctx, CeilDiv(x.Rows, taskRows), func(_ context.Context, _, task int) error {
		for p := task * taskRows; p < min((task+1)*taskRows, x.Rows); p++ {
			dst := x.Row(p)
			clear(dst)
			for i := start + p*valuesPerWord; i < start+(p+1)*valuesPerWord; i += 2 {
				low, high := readRowOrZeros(i), readRowOrZeros(i+1)
				if vectorLength > 0 {
					kernels.interleave(dst[:vectorLength], low[:vectorLength], high[:vectorLength])
				}
				interleaveGo(dst[vectorLength:], low[vectorLength:], high[vectorLength:])
			}
		}
		return nil
	})
}

// interleaveGo shifts each word of dst left by 8 bits, and writes low[j] to byte 0 and high[j] to
// byte 2 of word j.
func interleaveGo(dst []int32, low, high []uint8) {
	low, high = low[:len(dst)], high[:len(dst)]
	for j, word := range dst {
		dst[j] = word<<8 | int32(low[j]) | int32(high[j])<<16
	}
}
