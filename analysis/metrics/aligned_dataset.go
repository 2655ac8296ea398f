package metrics

import (
	"fmt"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/metrics/internal/dependence"
	"elbow/analysis/work"
)

// alignedDataset is a data set, or a subset of its rows, with the columns and scaling of the real
// set. Searches are cached by pointer, so a selection of all rows returns the receiver.
type alignedDataset struct {
	x dataset.Matrix
	// labels uses the class list that all aligned data sets share. It is nil without labels.
	labels *dataset.Labels
	// source is the input of Compare, and rows has the index in source of each row of x.
	source *dataset.Dataset
	rows   []int32
	// flattened is source with graphs converted to rows, and with the shared class list.
	flattened *dataset.Dataset
	// structure says which rows of x are related. It is nil if they are independent.
	structure *dependence.Structure

	seed    uint64
	samples map[int]*alignedDataset
}

func (s *alignedDataset) rowCount() int { return s.x.Rows() }

func (s *alignedDataset) countIndependentRows() int {
	return s.structure.CountIndependentRows(s.rowCount())
}

// selectRows returns the given rows, which are ascending.
func (s *alignedDataset) selectRows(rows []int32) *alignedDataset {
	if len(rows) == s.rowCount() {
		return s
	}
	return s.gatherRows(rows)
}

// gatherRows returns the given rows, in that order.
func (s *alignedDataset) gatherRows(rows []int32) *alignedDataset {
	return &alignedDataset{
		flattened: s.flattened,
		structure: s.structure.Select(rows),
		x:         s.x.Select(rows),
		labels:    s.labels.Select(rows),
		source:    s.source,
		rows:      dataset.Gather(s.rows, rows),
		seed:      s.seed,
	}
}

// sample returns a cached random sample of at most limit rows.
func (s *alignedDataset) sample(limit int) *alignedDataset {
	if s.samples[limit] == nil {
		if s.samples == nil {
			s.samples = map[int]*alignedDataset{}
		}
		s.samples[limit] = s.drawSample(limit, 0)
	}
	return s.samples[limit]
}

// drawSample returns a random sample of at most limit rows, seeded by sampleIndex.
func (s *alignedDataset) drawSample(limit, sampleIndex int) *alignedDataset {
	return s.selectRows(sampleRowIndices(s.rowCount(), limit, s.seed, sampleIndex))
}

// selectLabeled returns the rows that have a label. The result may be empty.
func (s *alignedDataset) selectLabeled() *alignedDataset {
	return s.selectRows(slices.DeleteFunc(dataset.IndexRange(0, s.rowCount()), func(row int32) bool {
		return s.labels == nil || s.labels.ClassIndices[row] == dataset.Unlabeled
	}))
}

// splitHalves returns a random split into halves, seeded by sampleIndex. It keeps each group in
// one half unless a group has more than a quarter of the rows.
// splitHalves returns a random split into halves, seeded by sampleIndex. It keeps each cluster of
// related rows in one half.
func (s *alignedDataset) splitHalves(sampleIndex int) (first, second *alignedDataset) {
	random := work.NewRandom(s.seed, fmt.Sprint("halves ", sampleIndex))
	order := make([]int32, s.rowCount())
	for i, row := range random.Perm(s.rowCount()) {
		order[i] = int32(row)
	}
	splitIndex := (s.rowCount() + 1) / 2
	if s.structure != nil {
		clusters := s.structure.Clusters
		ranks := random.Perm(s.structure.ClusterCount)
		slices.SortStableFunc(order, func(a, b int32) int { return ranks[clusters[a]] - ranks[clusters[b]] })
		lastCluster := clusters[order[splitIndex-1]]
		for splitIndex < s.rowCount() && clusters[order[splitIndex]] == lastCluster {
			splitIndex++
		}
	}
	slices.Sort(order[:splitIndex])
	slices.Sort(order[splitIndex:])
	return s.selectRows(order[:splitIndex]), s.selectRows(order[splitIndex:])
}

// sampleRowIndices returns a seeded sample of at most limit indices below rowCount, ascending.
func sampleRowIndices(rowCount, limit int, seed uint64, sampleIndex int) []int32 {
	rows := dataset.IndexRange(0, rowCount)
	if rowCount <= limit {
		return rows
	}
	random := work.NewRandom(seed, fmt.Sprint("sample ", sampleIndex))
	for i := range limit {
		j := i + random.IntN(rowCount-i)
		rows[i], rows[j] = rows[j], rows[i]
	}
	return slices.Sorted(slices.Values(rows[:limit]))
}

// layout is the [step, feature] shape of a row. A row that is not a series has one step, and one
// feature per column.
type layout struct {
	steps, features int
	set             *dataset.Dataset
}

func newLayout(set *dataset.Dataset) layout {
	if set.Kind == dataset.Series && set.Shape.Steps > 0 {
		return layout{set.Shape.Steps, set.X.Cols() / set.Shape.Steps, set}
	}
	return layout{1, set.X.Cols(), set}
}

func (l layout) featureName(feature int) string {
	if l.steps == 1 {
		return l.set.FeatureName(feature)
	}
	return l.set.ListChannelNames()[feature]
}

// copyChannel copies the values of feature in row to dst and returns dst.
func (l layout) copyChannel(dst, row []float64, feature int) []float64 {
	for t := range l.steps {
		dst[t] = row[t*l.features+feature]
	}
	return dst[:l.steps]
}
