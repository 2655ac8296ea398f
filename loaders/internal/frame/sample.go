package frame

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
	"elbow/loaders/internal/config"
)

// Selection says which data rows of a file were kept.
type Selection struct {
	// TotalCount counts the data rows in the file, including those that sampling excluded.
	TotalCount int
	// SourceRows lists the kept rows in ascending order, from 0. Nil means all rows.
	SourceRows []int32
}

// RowCount returns the number of kept rows.
func (s Selection) RowCount() int {
	if s.SourceRows == nil {
		return s.TotalCount
	}
	return len(s.SourceRows)
}

// SourceRow returns the file's data row for kept row i.
func (s Selection) SourceRow(i int) int {
	if s.SourceRows == nil {
		return i
	}
	return int(s.SourceRows[i])
}

// Select returns the selection of the given kept rows.
func (s Selection) Select(rows []int32) Selection {
	if s.SourceRows != nil {
		rows = dataset.Gather(s.SourceRows, rows)
	}
	return Selection{s.TotalCount, rows}
}

// Sampler keeps the Options.MaxRows rows whose numbers have the lowest hashes. That is a uniform
// sample that needs no row count in advance, and does not depend on the format or the sharding.
type Sampler struct {
	size            int
	salt, threshold uint64
}

// NewSampler returns the Sampler for opt, which accepts every row if opt.MaxRows is 0.
func NewSampler(opt config.Options) *Sampler {
	return &Sampler{size: opt.MaxRows, salt: work.NewRandom(opt.Seed, "max-rows").Uint64(), threshold: math.MaxUint64}
}

func (s *Sampler) hash(row int32) uint64 {
	return rand.NewPCG(s.salt, rand.NewPCG(uint64(row), s.salt).Uint64()).Uint64()
}

// accepts reports whether row can still enter the sample.
func (s *Sampler) accepts(row int) bool { return s.size == 0 || s.hash(int32(row)) <= s.threshold }

// trim returns the ascending indices of the rows that stay in the sample, or nil if all do.
func (s *Sampler) trim(rows []int32) []int32 {
	if len(rows) <= s.size {
		return nil
	}
	hashes := make([]uint64, len(rows))
	for i, row := range rows {
		hashes[i] = s.hash(row)
	}
	kept := dataset.IndexRange(0, len(rows))
	slices.SortFunc(kept, func(a, b int32) int { return cmp.Compare(hashes[a], hashes[b]) })
	kept = kept[:s.size]
	s.threshold = hashes[kept[s.size-1]]
	slices.Sort(kept)
	return kept
}

// SampleRows returns the sample of the rowCount rows that follow firstRow rows of earlier shards.
func SampleRows(firstRow, rowCount int, opt config.Options) Selection {
	selection := Selection{TotalCount: rowCount}
	if opt.MaxRows <= 0 || rowCount > math.MaxInt32 {
		return selection
	}
	sampler := NewSampler(opt)
	selection.SourceRows = []int32{}
	for row := range rowCount {
		if sampler.accepts(firstRow + row) {
			selection.SourceRows = append(selection.SourceRows, int32(firstRow+row))
		}
		if len(selection.SourceRows)/2 >= opt.MaxRows || row == rowCount-1 {
			if kept := sampler.trim(selection.SourceRows); kept != nil {
				selection = selection.Select(kept)
			}
		}
	}
	return selection
}
