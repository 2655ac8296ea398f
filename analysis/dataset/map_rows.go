package dataset

import (
	"cmp"
	"context"
	"slices"

	"elbow/analysis/internal/kernel"
	"elbow/analysis/work"
)

// RowFunc modifies the stored values of a row in place. values[e] is in column columns[e]. It must
// map 0 to 0, because it does not see the unstored cells of a sparse row.
type RowFunc func(columns []int32, values []float64) error

// MapRows returns a float64 copy of x, sparse if x is, in which modify has been applied to each row
// and only the ascending keptColumns remain. A nil keptColumns keeps all.
// x must not be standardized. The error is that of the first row that has one.
func MapRows(ctx context.Context, x Matrix, modify RowFunc, keptColumns []int32) (Matrix, error) {
	if keptColumns == nil {
		keptColumns = IndexRange(0, x.Cols())
	}
	if x.IsSparse() {
		return mapSparseRows(ctx, x, modify, keptColumns)
	}
	if err := work.CheckMemory(ctx, x.Rows()*len(keptColumns)*8); err != nil {
		return Matrix{}, err
	}
	cells := make([]float64, x.Rows()*len(keptColumns))
	return NewMatrix(x.Rows(), len(keptColumns), cells), visitModifiedRows(ctx, x, modify, func(i int, _ []int32, values []float64) {
		row := cells[i*len(keptColumns):]
		for j, column := range keptColumns {
			row[j] = values[column]
		}
	})
}

func mapSparseRows(ctx context.Context, x Matrix, modify RowFunc, keptColumns []int32) (Matrix, error) {
	const dropped = -1
	newColumns := slices.Repeat([]int32{dropped}, x.Cols())
	for j, column := range keptColumns {
		newColumns[column] = int32(j)
	}
	entryCounts := make([]int, x.Rows())
	err := work.SerialFor(ctx, x.Rows(), func(i int) {
		for _, column := range x.SparseIndices(i) {
			if newColumns[column] != dropped {
				entryCounts[i]++
			}
		}
	})
	if err != nil {
		return Matrix{}, err
	}
	builder := kernel.NewCSRBuilder[float64](len(keptColumns), entryCounts)
	return wrapCSR(builder.CSR), visitModifiedRows(ctx, x, modify, func(i int, columns []int32, values []float64) {
		for e, column := range columns {
			if newColumns[column] != dropped {
				builder.Append(int32(i), newColumns[column], values[e])
			}
		}
	})
}

// visitModifiedRows calls visit in parallel with the stored values of each row, after modify.
func visitModifiedRows(ctx context.Context, x Matrix, modify RowFunc, visit func(i int, columns []int32, values []float64)) error {
	const entriesPerTask = 1 << 16
	allColumns := IndexRange(0, x.Cols())
	rowsPerTask := entriesPerTask*x.Rows()/max(x.EntryCount(), 1) + 1
	failures := make([]error, kernel.CeilDiv(x.Rows(), rowsPerTask))
	err := work.ParallelFor(ctx, len(failures), func(_ context.Context, _, task int) error {
		var buffer []float64
		for i := task * rowsPerTask; i < min((task+1)*rowsPerTask, x.Rows()) && failures[task] == nil; i++ {
			columns, values := allColumns, x.ReadStoredValues(i, &buffer)
			if x.IsSparse() {
				columns = x.SparseIndices(i)
			}
			failures[task] = modify(columns, values)
			visit(i, columns, values)
		}
		return nil
	})
	return cmp.Or(err, cmp.Or(failures...))
}
