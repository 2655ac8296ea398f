package metrics

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
)

// Common rows repeat by chance, which hides a few copies from the test of the copy rate. A real
// row with many possible values between it and its nearest neighbor, such as an outlier, does
// not repeat by chance. The test in this file counts only the copies of such rows.

// nearExactMatches has rows of one set that equal a real row, or almost.
type nearExactMatches struct {
	queries *alignedDataset
	// matches is parallel to queries, and indices lists its near-exact entries.
	matches []nearestMatch
	indices []int
	// rowCount is the number of rows of the set that they represent.
	rowCount int
}

// checkImprobableCopies is the copyCheck for a handful of verbatim rows.
func (c *comparison) checkImprobableCopies(ctx context.Context, s *copySearch) (string, error) {
	const minCopyCount, prior = 3, 1e-3
	candidate, err := c.findNearExactMatches(ctx, s.all, s.matches)
	if err != nil || len(candidate.indices) == 0 {
		return "", err
	}
	training, err := c.findNearExactMatches(ctx, c.training, c.copyBaseline.trainingMatches)
	if err != nil {
		return "", err
	}
	grid, err := c.newValueGrid(ctx)
	if err != nil {
		return "", err
	}
	// Fewer than 0.01 of the candidate's rows are expected to equal a row with this many alternatives.
	minLogVolume := math.Log(100 * float64(max(c.training.rowCount(), s.all.rowCount())))
	copies := grid.selectImprobable(candidate, minLogVolume)
	copiedRows := map[int32]bool{}
	for _, i := range copies {
		copiedRows[candidate.matches[i].row] = true
	}
	test := testCopyRate(
		copyCounts{rowCount: candidate.rowCount, copyCount: len(copiedRows)},
		copyCounts{rowCount: training.rowCount, copyCount: len(grid.selectImprobable(training, minLogVolume))},
		copyCounts{}, prior)
	isLeak := len(copiedRows) >= minCopyCount && test.isSignificant()
	for _, i := range copies {
		s.add(c.newCopy(candidate.queries, i, candidate.matches[i], isLeak))
	}
	if !isLeak {
		return "", nil
	}
	return fmt.Sprintf("%d of %d rows copy a real row that is too unusual to recur by chance (real data: %d of %d)",
		len(copies), test.candidate.rowCount, test.baseline.copyCount, test.baseline.rowCount), nil
}

// findNearExactMatches takes the matches of the queries of s. If those are only a sample, it
// finds the exact copies among all rows of s by hashing, and keeps the most extreme.
func (c *comparison) findNearExactMatches(ctx context.Context, s *alignedDataset, matches []nearestMatch) (nearExactMatches, error) {
	result := nearExactMatches{queries: s, matches: matches, rowCount: s.rowCount()}
	if len(matches) < s.rowCount() {
		rows, totalCount, err := c.findRepeatedRows(ctx, s)
		if err != nil || totalCount == 0 {
			return nearExactMatches{rowCount: s.rowCount()}, err
		}
		var selfIndices []int32
		if s == c.training {
			selfIndices = dataset.Gather(c.copyBaseline.inverseIndices, rows)
		}
		result.queries = s.selectRows(rows)
		result.rowCount = s.rowCount() * len(rows) / totalCount
		if result.matches, err = c.findNearestMatches(ctx, result.queries, selfIndices); err != nil {
			return result, err
		}
	}
	for i, match := range result.matches {
		if match.isCopyWithin(nearExactCopy) {
			result.indices = append(result.indices, i)
		}
	}
	return result, nil
}

// findRepeatedRows returns the rows of s that equal another row in the real set, and their
// number. If there are more than maxPairwiseRows, it returns those with the largest norms.
func (c *comparison) findRepeatedRows(ctx context.Context, s *alignedDataset) (rows []int32, totalCount int, err error) {
	distinct := c.copyBaseline.distinct
	minMultiplicity := 1
	if s == c.training {
		minMultiplicity = 2
	}
	if slices.Max(c.copyBaseline.multiplicity) < minMultiplicity {
		return nil, 0, nil
	}
	firstRows, inverseIndices, err := dataset.FindDistinctRows(ctx, distinct.x, s.x)
	if err != nil {
		return nil, 0, err
	}
	buffer, squaredNorms := make([]float64, s.x.Cols()), make([]float64, s.rowCount())
	err = work.SerialFor(ctx, s.rowCount(), func(i int) {
		first := int(firstRows[inverseIndices[distinct.rowCount()+i]])
		if first < distinct.rowCount() && c.copyBaseline.multiplicity[first] >= minMultiplicity {
			rows = append(rows, int32(i))
			squaredNorms[i] = floats.Dot(s.x.Row(i, buffer), buffer)
		}
	})
	slices.SortStableFunc(rows, func(a, b int32) int { return cmp.Compare(squaredNorms[b], squaredNorms[a]) })
	return slices.Sorted(slices.Values(rows[:min(len(rows), maxPairwiseRows)])), len(rows), err
}

// valueGrid estimates how many values each feature of the real rows can take.
type valueGrid struct {
	distinct dataset.Matrix
	// sorted has a sample of each feature's values, and resolutions a typical small difference
	// between adjacent ones.
	sorted      [][]float64
	resolutions []float64
}

func (c *comparison) newValueGrid(ctx context.Context) (*valueGrid, error) {
	const maxValues, minRows, resolutionQuantile = 1 << 17, 100, 0.1
	cols := c.training.x.Cols()
	sorted, err := layout{steps: 1, features: cols}.sortFeatures(ctx, c.training.sample(max(minRows, maxValues/cols)))
	if err != nil {
		return nil, err
	}
	grid := &valueGrid{distinct: c.copyBaseline.distinct.x, sorted: sorted, resolutions: make([]float64, cols)}
	for feature, values := range sorted {
		var differences []float64
		for i := 1; i < len(values); i++ {
			if values[i] > values[i-1] {
				differences = append(differences, values[i]-values[i-1])
			}
		}
		slices.Sort(differences)
		grid.resolutions[feature] = append(differences, math.Inf(1))[int(resolutionQuantile*float64(len(differences)))]
	}
	return grid, nil
}

// selectImprobable returns the entries of m.indices for which the box between the real row and
// its nearest neighbor has at least exp(minLogVolume) cells as small as the error of the copy.
func (g *valueGrid) selectImprobable(m nearExactMatches, minLogVolume float64) (indices []int) {
	cols := g.distinct.Cols()
	query, original, neighbor := make([]float64, cols), make([]float64, cols), make([]float64, cols)
	for _, i := range m.indices {
		m.queries.x.Row(i, query)
		g.distinct.Row(int(m.matches[i].row), original)
		g.distinct.Row(int(m.matches[i].secondRow), neighbor)
		logVolume := 0.0
		for j := 0; j < cols && logVolume < minLogVolume; j++ {
			cellCount := 1 + 2*math.Abs(original[j]-neighbor[j])/max(g.resolutions[j], math.Abs(query[j]-original[j]))
			// A value that several rows have is at least as likely as its frequency.
			first, _ := slices.BinarySearch(g.sorted[j], original[j])
			end, _ := slices.BinarySearch(g.sorted[j], math.Nextafter(original[j], math.Inf(1)))
			if end-first > 2 {
				cellCount = min(cellCount, float64(len(g.sorted[j]))/float64(end-first))
			}
			logVolume += math.Log(cellCount)
		}
		if logVolume >= minLogVolume {
			indices = append(indices, i)
		}
	}
	return indices
}
