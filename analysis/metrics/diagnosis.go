package metrics

import (
	"context"
	"math"
	"slices"
	"strings"

	"elbow/analysis/dataset"
	"elbow/analysis/metrics/columns"
	"elbow/analysis/metrics/detector"
	"elbow/analysis/metrics/pairs"
	"elbow/analysis/work"
)

// columnData holds the real set by source column.
type columnData struct {
	reader   *columns.Reader
	training *columns.Table
	// baseline has the comparison of two real samples. It is nil until it is known.
	baseline []columns.Result
}

// readColumns returns the source columns of a sample of s.
func (c *comparison) readColumns(ctx context.Context, s *alignedDataset) (*columns.Table, error) {
	const maxValues, minRows = 1 << 22, 100
	limit := max(minRows, maxValues/(c.columnData.reader.ColumnCount()*c.layout.steps))
	if c.layout.set.Kind != dataset.Table || c.layout.features > pairs.MaxUnscreenedColumns {
		limit = max(minRows, limit/2)
	}
	c.reportSampling("columns", limit)
	sample := s.sample(limit)
	return c.columnData.reader.Read(ctx, sample.flattened.Select(sample.rows), sample.structure)
}

// loadColumnData sets c.columnData unless it is already set.
func (c *comparison) loadColumnData(ctx context.Context) (err error) {
	if c.columnData == nil {
		c.columnData = &columnData{reader: columns.NewReader(c.training.flattened, c.hasContinuousLabel)}
		if c.layout.features > columns.MaxColumns {
			c.addDiagnosticf("columns: %d of the %d are tested, evenly spaced", columns.MaxColumns, c.layout.features)
		}
		c.columnData.training, err = c.readColumns(ctx, c.training)
	}
	return err
}

// checkDrift tests the holdout's columns like a candidate's. If any differs, the holdout does
// not show what a faithful generator scores, and c.baselineHoldout becomes nil.
func (c *comparison) checkDrift(ctx context.Context) error {
	if c.holdout == nil {
		return nil
	}
	if err := c.loadColumnData(ctx); err != nil {
		return err
	}
	holdout, err := c.readColumns(ctx, c.holdout)
	if err != nil {
		return err
	}
	results, err := columns.Compare(ctx, c.columnData.training, holdout)
	if err != nil {
		return err
	}
	columns.SortWorstFirst(results)
	drifted := listFailedColumns(results)
	if len(drifted) == 0 {
		if c.holdout.rowCount() >= min(minVerdictRows, c.training.rowCount()/2) {
			c.columnData.baseline = results
		}
		return nil
	}
	c.baselineHoldout = nil
	for _, column := range drifted {
		c.table.DriftedColumns = append(c.table.DriftedColumns, column.Name)
	}
	c.addDiagnosticf("the holdout has drifted from %s, so it is no baseline for fidelity or copies, and it distorts the attacks: %s",
		c.table.Real, describeColumns(drifted))
	return nil
}

// computeColumnBaseline compares two halves of the real set, unless the baseline is known.
func (c *comparison) computeColumnBaseline(ctx context.Context) error {
	if c.columnData.baseline != nil {
		return nil
	}
	first, second := c.training.splitHalves(0)
	if second.rowCount() == 0 {
		return nil
	}
	firstTable, err := c.readColumns(ctx, first)
	if err != nil {
		return err
	}
	secondTable, err := c.readColumns(ctx, second)
	if err != nil {
		return err
	}
	c.columnData.baseline, err = columns.Compare(ctx, firstTable, secondTable)
	return err
}

// diagnoseCandidates sets the Columns, Pairs and Detector of each candidate.
// diagnoseCandidates sets the Columns, Pairs and Detector of each candidate.
func (c *comparison) diagnoseCandidates(ctx context.Context) error {
	defer func() { c.columnData = nil }()
	return c.measureCandidates(ctx, func(ctx context.Context, i int, _ *alignedDataset) (cellsByKey, error) {
		table, err := c.compareColumnsAndPairs(work.WithoutProgress(ctx), i)
		if err != nil {
			return nil, err
		}
		c.table.Candidates[i].Detector, err = detector.Run(ctx, c.columnData.training, table, c.opt.Seed)
		return nil, err
	})
}

// compareColumnsAndPairs sets the results of candidate i, and returns its columns.
func (c *comparison) compareColumnsAndPairs(ctx context.Context, i int) (*columns.Table, error) {
	if err := c.loadColumnData(ctx); err != nil {
		return nil, err
	}
	if err := c.computeColumnBaseline(ctx); err != nil {
		return nil, err
	}
	table, err := c.readColumns(ctx, c.candidates[i])
	if err != nil {
		return nil, err
	}
	result, training := &c.table.Candidates[i], c.columnData.training
	if result.Columns, err = c.compareColumns(ctx, table, result.Name); err != nil {
		return nil, err
	}
	result.IsMinMaxScaled = looksMinMaxScaled(result.Columns, training)
	if result.IsMinMaxScaled {
		c.addDiagnosticf("%s looks min-max scaled and %s does not: invert the scaling before comparing", result.Name, c.table.Real)
	}
	result.Pairs, err = pairs.Compare(ctx, training, table, c.opt.Seed)
	if result.Pairs != nil && result.Pairs.IsScreened {
		c.addDiagnosticf("pairs are screened past %d columns: the %d whose rank correlation changed most, of %d, are tested",
			pairs.MaxUnscreenedColumns, pairs.ScreenedPairCount, result.Pairs.PairCount)
	}
	return table, err
}

// compareColumns returns the results for table, the columns of the named candidate, worst first.
func (c *comparison) compareColumns(ctx context.Context, table *columns.Table, name string) ([]columns.Result, error) {
	results, err := columns.Compare(ctx, c.columnData.training, table)
	if err != nil {
		return nil, err
	}
	baselines := map[string]float64{}
	for _, baseline := range c.columnData.baseline {
		baselines[baseline.Name] = baseline.Distance
	}
	for i := range results {
		if baseline, found := baselines[results[i].Name]; found {
			results[i].Baseline = baseline
		}
	}
	var absent []string
	for _, column := range table.Columns {
		if column.Len() == 0 && !column.IsLabel {
			absent = append(absent, column.Name)
		}
	}
	if absent != nil {
		c.addDiagnosticf("not compared, because %s has no such column: %s", name, strings.Join(absent, ", "))
	}
	columns.SortWorstFirst(results)
	return results, nil
}

func listFailedColumns(results []columns.Result) []columns.Result {
	return slices.DeleteFunc(slices.Clone(results), func(result columns.Result) bool {
		return len(result.Problems) == 0 || result.Kind == columns.Text
	})
}

// looksMinMaxScaled reports whether all numeric features of a candidate lie in about [-1, 1] and
// most span a good part of [0, 1], while a failed column has real values far outside.
func looksMinMaxScaled(results []columns.Result, training *columns.Table) bool {
	const maxMagnitude, minSpan, minRealMagnitude = 1.2, 0.3, 2
	label := training.Columns[len(training.Columns)-1]
	var numericCount, spanningCount int
	hasLargeRealValues := false
	for _, result := range results {
		if result.Kind != columns.Numeric || label.IsLabel && result.Name == label.Name {
			continue
		}
		if max(-result.Range.Min, result.Range.Max) > maxMagnitude {
			return false
		}
		numericCount++
		if result.Range.Max-result.Range.Min >= minSpan {
			spanningCount++
		}
		realMagnitude := max(math.Abs(result.RealRange.Min), math.Abs(result.RealRange.Max))
		hasLargeRealValues = hasLargeRealValues || realMagnitude > minRealMagnitude && len(result.Problems) > 0
	}
	return hasLargeRealValues && 2*spanningCount >= numericCount
}
