package neighbors

import (
	"fmt"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
	"elbow/analysis/internal/kernel"
)

// rowSource gives access to the rows of validated Points in their storage type. At most one of
// byteRow, float32Row and float64Row is non-nil; all are nil for a scaled view.
type rowSource struct {
	matrix                   dataset.Matrix
	rowCount, cols, channels int
	byteRow                  func(i int) []uint8
	float32Row               func(i int) []float32
	float64Row               func(i int) []float64
}

// newRowSource validates points for metric and returns their row accessors.
func newRowSource(points Points, metric Metric) (rowSource, error) {
	source := rowSource{matrix: points.X, rowCount: points.X.Rows(), cols: points.X.Cols(), channels: max(points.Channels, 1)}
	lengths := []int{source.cols}
	if metric == DTW && points.Ragged != nil {
		source.rowCount = len(points.Ragged)
		source.float64Row = func(i int) []float64 { return points.Ragged[i] }
		lengths = nil
		for _, series := range points.Ragged {
			lengths = append(lengths, len(series))
		}
	} else {
		if points.X.HasMissing() {
			return source, diagnostic.New("distances are undefined for missing values").
				WithFix(diagnostic.Missing, "mean", "").WithFix(diagnostic.Missing, "drop", "")
		}
		source.byteRow, _ = points.X.StoredRows[uint8]()
		source.float32Row, _ = points.X.StoredRows[float32]()
		source.float64Row, _ = points.X.StoredRows[float64]()
	}
	for _, length := range lengths {
		if length == 0 && source.rowCount > 0 {
			return source, diagnostic.New("a sample has no feature values").
				WithFix(diagnostic.Ignore, "", "controls the excluded columns").WithFix(diagnostic.Label, "", "selects the label column")
		}
		if metric == DTW && length%source.channels != 0 {
			return source, diagnostic.New("series length %d is not a multiple of the channel count %d", length, source.channels).
				WithFix(diagnostic.Layout, "", "")
		}
	}
	if points.Groups != nil && len(points.Groups) != source.rowCount {
		return source, diagnostic.New("group ID count %d differs from sample count %d", len(points.Groups), source.rowCount).
			WithFix(diagnostic.Group, "", "")
	}
	if points.Hints != nil && len(points.Hints) != source.rowCount {
		return source, fmt.Errorf("internal error: hint list count %d differs from sample count %d", len(points.Hints), source.rowCount)
	}
	return source, nil
}

// row returns row i as float64 values. It aliases the storage if that is float64, and otherwise
// converts into buffer, which it resizes. The caller must not modify the result.
func (s *rowSource) row(i int32, buffer *[]float64) []float64 {
	if s.float64Row != nil {
		return s.float64Row(int(i))
	}
	*buffer = kernel.Resize(*buffer, s.cols)
	return s.matrix.Row(int(i), *buffer)
}

// prefetch issues a cache prefetch for row i.
func (s *rowSource) prefetch(routines kernel.Routines, i int32) {
	switch {
	case s.byteRow != nil:
		routines.Prefetch(s.byteRow(int(i)))
	case s.float32Row != nil:
		routines.Prefetch(s.float32Row(int(i)))
	case s.float64Row != nil:
		routines.Prefetch(s.float64Row(int(i)))
	}
}
