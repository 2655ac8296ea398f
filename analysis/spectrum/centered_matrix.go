package spectrum

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"elbow/analysis/dataset"
	"elbow/analysis/internal/kernel"
	"elbow/analysis/internal/linalg"
	"elbow/analysis/work"
)

// maxPartitions is the maximum number of partial sums in centeredMatrix.sumOverPanels.
const maxPartitions = 32

type denseMatrix = kernel.Dense[float64]

// indexRange is the half-open interval [start, end).
type indexRange struct{ start, end int }

func (r indexRange) len() int { return r.end - r.start }

// splitRange partitions [0, length) into consecutive ranges of at most maxSize indices.
func splitRange(length, maxSize int) []indexRange {
	ranges := make([]indexRange, 0, length/maxSize+1)
	for start := 0; start < length; start += maxSize {
		ranges = append(ranges, indexRange{start, min(start+maxSize, length)})
	}
	return ranges
}

// readCenteredTile applies centering to the block rows × cols of x and stores it in buffer.
func readCenteredTile(ctx context.Context, x dataset.Matrix, centering dataset.Centering, rows, cols indexRange, buffer *[]float64) denseMatrix {
	*buffer = kernel.Resize(*buffer, rows.len()*cols.len())
	tile := kernel.NewDense(rows.len(), cols.len(), *buffer)
	readRow := centering.NewRowReader(ctx, x)
	for i := range tile.Rows {
		readRow(rows.start+i, cols.start, tile.Row(i))
	}
	return tile
}

// centeredMatrix is a matrix to decompose. It is centered one tile at a time, and never copied.
type centeredMatrix struct {
	x dataset.Matrix
	// Centering.Scale is a power of two that prevents overflow and underflow in the squares.
	dataset.Centering
	// effectiveRows excludes the degree of freedom that centering removes, and effectiveCols the
	// columns that are 0 after centering. Their minimum bounds the rank.
	effectiveRows, effectiveCols int
	// sparse is nil unless x is sparse enough for the sparse products, which then replace the panels.
	sparse *sparseOperand

	// panelBuffers has a buffer for each worker, and partitionSums one for each partition. Both
	// are reused between passes.
	panelBuffers, partitionSums [][]float64

	// eigensystem and curve cache the full decomposition. eigensystem is nil until it is computed.
	eigensystem *linalg.Eigensystem
	curve       Curve
}

// newCenteredMatrix subtracts origin from each row of x, or the column means if origin is nil.
func newCenteredMatrix(ctx context.Context, x dataset.Matrix, origin []float64) (*centeredMatrix, error) {
	if x.Rows() == 0 || x.Cols() == 0 {
		return nil, errEmpty
	}
	subtractsMean := origin == nil
	if subtractsMean {
		origin = x.Row(0, make([]float64, x.Cols()))
	}
	stats, err := dataset.ComputeColumnStats(ctx, x, origin)
	if err != nil {
		return nil, err
	}
	if isNonFinite(floats.Norm(stats.Sum, 1)) {
		return nil, errOverflow
	}
	m := &centeredMatrix{
		x:      x,
		Origin: origin, Shift: stats.Sum, Scale: kernel.UnitScale(floats.Max(stats.MaxAbs)),
		effectiveRows: x.Rows(),
		effectiveCols: countAbove(stats.MaxAbs, 0),
		panelBuffers:  make([][]float64, work.ThreadCount(ctx)),
		partitionSums: make([][]float64, maxPartitions),
	}
	if subtractsMean {
		divideInPlace(m.Shift, float64(x.Rows()))
		m.effectiveRows--
	} else {
		clear(m.Shift)
	}
	m.sparse, err = newSparseOperand(ctx, m)
	return m, err
}

func (m *centeredMatrix) isWide() bool { return m.x.Cols() > m.x.Rows() }

// minSize returns min(rows, columns), which is the number of singular values.
func (m *centeredMatrix) minSize() int { return min(m.x.Rows(), m.x.Cols()) }

// maxSize returns max(rows, columns).
func (m *centeredMatrix) maxSize() int { return max(m.x.Rows(), m.x.Cols()) }

// splitPanels partitions the longer dimension into ranges whose panels fit in the CPU cache.
func (m *centeredMatrix) splitPanels() []indexRange {
	const (
		minPanelLength = 256
		panelCells     = 1 << 16
	)
	return splitRange(m.maxSize(), max(minPanelLength, panelCells/m.minSize()))
}

// readPanel returns the centered panel for a range of the longer dimension, in the buffer of
// worker. It is transposed if m is wide, so that it always has minSize columns.
func (m *centeredMatrix) readPanel(ctx context.Context, panelRange indexRange, worker int) denseMatrix {
	fullRange := indexRange{0, m.minSize()}
	if m.isWide() {
		return readCenteredTile(ctx, m.x, m.Centering, fullRange, panelRange, &m.panelBuffers[worker]).T()
	}
	return readCenteredTile(ctx, m.x, m.Centering, panelRange, fullRange, &m.panelBuffers[worker])
}

// choosePartitionCount returns the number of partial sums of sumCells elements each. It depends
// only on the shape, so that the order of summation is independent of the thread count.
func (m *centeredMatrix) choosePartitionCount(panelCount, sumCells int) int {
	const (
		minPanelsPerPartition = 4
		// The partial sums may use minCellBudget cells, or 1/matrixToBudgetRatio of the matrix.
		minCellBudget       = 1 << 23
		matrixToBudgetRatio = 32
	)
	cellBudget := max(minCellBudget, m.x.Rows()*m.x.Cols()/matrixToBudgetRatio)
	count := maxPartitions
	for count > 1 && (count*minPanelsPerPartition > panelCount || count*sumCells > cellBudget) {
		count /= 2
	}
	return count
}

// sumOverPanels calls accumulate for each panel, and adds the accumulated terms to total.
func (m *centeredMatrix) sumOverPanels(ctx context.Context, total denseMatrix, accumulate func(ctx context.Context, panel, sum denseMatrix) error) error {
	panels := m.splitPanels()
	partitionCount := m.choosePartitionCount(len(panels), len(total.Data))
	sums := slices.Repeat([]denseMatrix{total}, partitionCount)
	err := work.ParallelForWithProgress(ctx, partitionCount, func(taskCtx context.Context, worker, partition int) error {
		if partition > 0 {
			m.partitionSums[partition] = kernel.Resize(m.partitionSums[partition], len(total.Data))
			sums[partition].Data = m.partitionSums[partition]
			clear(sums[partition].Data)
		}
		start, end := partition*len(panels)/partitionCount, (partition+1)*len(panels)/partitionCount
		for i := start; i < end; i++ {
			if err := accumulate(taskCtx, m.readPanel(taskCtx, panels[i], worker), sums[partition]); err != nil {
				return err
			}
			if partitionCount == 1 {
				work.ReportProgress(ctx, float64(i)/float64(len(panels)))
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, sum := range sums[1:] {
		floats.Add(total.Data, sum.Data)
	}
	return nil
}
