// Package audit finds the rows of a data set that are probably wrong: labels that their neighbors
// contradict, near-duplicates and outliers. docs/methods/audit.md explains the methods.
//
// A row is an index into the concatenation of a data set and its test part. Result.Locate resolves it.
package audit

import (
	"context"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
	"elbow/analysis/knn"
	"elbow/analysis/work"
)

// minRowCount is the smallest number of rows in which a row has enough neighbors to be scored.
const minRowCount = 5

// Result holds the findings of an audit. It is immutable.
type Result struct {
	// Setup describes the features and the metric. Task, Label and Group are set if Labels is.
	knn.Setup
	// Labels is nil if the labels cannot be audited. Diagnostics then has the reason.
	Labels *LabelAudit
	// Duplicates has those across the split first, then ascends by distance.
	Duplicates []Duplicate
	// Outliers ranks all rows, the most isolated first.
	Outliers []Outlier
	// Discriminability is nil except for graphs of which several belong to one group.
	Discriminability *Discriminability

	parts []*dataset.Dataset
	// nearest has the neighbors of every row, whatever their groups and labels.
	nearest *neighborTable
}

// Run audits data and its test part. Of the options of the split, only Seed, TestSize and
// AllowCopies apply.
func Run(ctx context.Context, data *dataset.Dataset, options knn.Options) (*Result, error) {
	const featureProgress = 0.1
	result := &Result{parts: []*dataset.Dataset{data}}
	if data.Test != nil {
		result.parts = append(result.parts, data.Test)
	}
	if data.Len() < minRowCount {
		return nil, diagnostic.New("an audit compares each row with its neighbors, and needs at least %d rows, not %d", minRowCount, data.Len())
	}
	points, setup, err := knn.ComputePoints(work.WithProgressRange(ctx, "preparing", 0, featureProgress), data, options)
	if err != nil {
		return nil, err
	}
	result.Setup = setup
	a := &auditor{Result: result, options: options, space: newSpace(points, setup, options.Seed)}
	return result, a.runChecks(work.WithProgressRange(ctx, "auditing", featureProgress, 1))
}

// auditor fills in a Result.
type auditor struct {
	*Result
	options knn.Options
	space   *space
}

func (a *auditor) runChecks(ctx context.Context) error {
	labeled, err := a.selectLabeledRows(ctx)
	if err != nil {
		return err
	}
	originals, err := a.space.findOriginals(ctx)
	if err != nil {
		return err
	}
	nearestProgress := 1.0
	if labeled != nil && labeled.needsOwnSearch {
		nearestProgress = 0.5
	}
	allRows := dataset.IndexRange(0, a.RowCount())
	if a.nearest, err = a.space.findNeighbors(work.WithProgressRange(ctx, "", 0, nearestProgress), allRows, allRows); err != nil {
		return err
	}
	if labeled != nil {
		if err := a.auditLabels(work.WithProgressRange(ctx, "", nearestProgress, 1), labeled); err != nil {
			return err
		}
	}
	ctx = work.WithoutProgress(ctx)
	if a.Duplicates, err = a.findDuplicates(ctx, originals); err != nil {
		return err
	}
	a.Outliers = rankOutliers(a.nearest, a.Metric)
	a.Discriminability, err = a.measureDiscriminability(ctx)
	return err
}

// RowCount returns the number of audited rows.
func (r *Result) RowCount() int {
	count := 0
	for _, part := range r.parts {
		count += part.Len()
	}
	return count
}

// HasTestPart reports whether the rows are from two parts, which number their source rows separately.
func (r *Result) HasTestPart() bool { return len(r.parts) > 1 }

// Locate returns the part that has row, and the index of row in it.
func (r *Result) Locate(row int32) (part *dataset.Dataset, index int) {
	if r.IsInTestPart(row) {
		return r.parts[1], int(row) - r.parts[0].Len()
	}
	return r.parts[0], int(row)
}

// IsInTestPart reports whether row is in the test part.
func (r *Result) IsInTestPart(row int32) bool { return int(row) >= r.parts[0].Len() }

// ListNeighbors returns the nearest rows of row, nearest first. The caller must not modify them.
func (r *Result) ListNeighbors(row int32) (rows []int32, distances []float64) {
	return r.nearest.getNeighbors(row)
}

// SizeBytes estimates the memory of r, excluding its data set.
func (r *Result) SizeBytes() int {
	const bytesPerNeighbor, bytesPerFinding = 12, 100
	rowBytes := neighborCount*bytesPerNeighbor + bytesPerFinding
	if r.Labels != nil && r.Labels.voters != r.nearest {
		rowBytes += neighborCount * bytesPerNeighbor
	}
	return r.RowCount() * rowBytes
}
