package preprocess

import (
	"cmp"
	"context"
	"math"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
	"elbow/analysis/work"
)

// Transform is a function that is applied to each row. Each maps 0 to 0, so sparse rows stay sparse.
type Transform string

// The transforms. The zero value means TransformAuto.
const (
	// TransformAuto is TransformCounts for whole-number counts in a single-cell container, and
	// otherwise TransformNone.
	TransformAuto Transform = "auto"
	TransformNone Transform = "none"
	// TransformLog1p maps each value v to ln(1 + v).
	TransformLog1p Transform = "log1p"
	// TransformL2 scales each row to a Euclidean norm of 1.
	TransformL2 Transform = "l2"
	// TransformCounts scales each row to the median total of the training rows, then applies log1p.
	TransformCounts Transform = "counts"
)

// IsExplicit reports whether t is a transform that changes values whatever the data is.
func (t Transform) IsExplicit() bool { return t != "" && t != TransformAuto && t != TransformNone }

// rowTransform is a fitted Transform other than TransformAuto.
type rowTransform struct {
	kind Transform
	// targetTotal is the total of each row under TransformCounts, before log1p.
	targetTotal float64
	// getFeatureName names a column in errors.
	getFeatureName func(column int) string
}

// fitTransform resolves requested for train, whose imputed values are x.
func fitTransform(ctx context.Context, train *dataset.Dataset, x dataset.Matrix, requested Transform) (transform rowTransform, err error) {
	transform = rowTransform{kind: TransformNone, getFeatureName: train.FeatureName}
	if requested.IsExplicit() {
		transform.kind = requested
	} else if requested != TransformNone && train.IsSingleCell {
		if _, isCounts := classifyCells(ctx, train.X.Scaled(nil)); isCounts {
			transform.kind = TransformCounts
		}
	}
	if transform.kind == TransformCounts {
		transform.targetTotal, err = computeMedianTotal(ctx, x)
	}
	return transform, cmp.Or(err, ctx.Err())
}

// computeMedianTotal returns the median of the positive row totals of x, or 1 if there are none.
func computeMedianTotal(ctx context.Context, x dataset.Matrix) (float64, error) {
	var totals, buffer []float64
	err := work.SerialFor(ctx, x.Rows(), func(i int) {
		if total := dataset.Sum(x.ReadStoredValues(i, &buffer)); total > 0 {
			totals = append(totals, total)
		}
	})
	if len(totals) == 0 {
		return 1, err
	}
	slices.Sort(totals)
	return totals[(len(totals)-1)/2]/2 + totals[len(totals)/2]/2, err
}

// apply is a dataset.RowFunc.
func (t rowTransform) apply(columns []int32, values []float64) error {
	switch t.kind {
	case TransformL2:
		normalizeLength(values)
	case TransformLog1p, TransformCounts:
		if e := slices.IndexFunc(values, func(value float64) bool { return value < 0 }); e >= 0 {
			return diagnostic.ForOption(diagnostic.Transform, "%s needs values of at least 0, but %s has %g", t.kind, t.getFeatureName(int(columns[e])), values[e])
		}
		return t.applyLogarithm(values)
	}
	return nil
}

func (t rowTransform) applyLogarithm(values []float64) error {
	total, targetTotal := 1.0, 1.0
	if t.kind == TransformCounts {
		total, targetTotal = dataset.Sum(values), t.targetTotal
	}
	if math.IsInf(total, 0) || math.IsInf(targetTotal, 0) {
		return diagnostic.ForOption(diagnostic.Transform, "%s needs the total of each row, which overflows float64", t.kind)
	}
	// Counts repeat, and a logarithm costs many comparisons.
	var previousValue, previousResult float64
	for e, value := range values {
		if value == 0 {
			continue
		}
		if value != previousValue {
			previousValue, previousResult = value, math.Log1p(value/total*targetTotal)
		}
		values[e] = previousResult
	}
	return nil
}

// normalizeLength scales values to a Euclidean norm of 1, unless all are 0.
func normalizeLength(values []float64) {
	maxMagnitude := 0.0
	for _, value := range values {
		maxMagnitude = max(maxMagnitude, math.Abs(value))
	}
	if maxMagnitude == 0 {
		return
	}
	sumSquares := 0.0
	for e := range values {
		values[e] /= maxMagnitude // prevents overflow and underflow in the squares
		sumSquares += float64(values[e] * values[e])
	}
	norm := math.Sqrt(sumSquares)
	for e := range values {
		values[e] /= norm
	}
}
