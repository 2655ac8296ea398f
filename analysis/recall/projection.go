package recall

import (
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/neighbors"
	"elbow/analysis/preprocess"
)

// Projection maps a row x to the values (x − Mean) Componentsᵀ of the PCA cells. Before that, x
// passes through Transform, Columns, Standardization and IsNormalized, in that order.
type Projection struct {
	Transform preprocess.Transform
	// Columns lists the features that are kept. It is nil if all are.
	Columns []int32
	// Standardization is nil unless IsNormalized is set. Otherwise it is part of Mean and Components.
	Standardization *dataset.Scaling
	// IsNormalized reports that x is scaled to unit length.
	IsNormalized bool

	Mean []float64
	// Components has one component in each row.
	Components dataset.Matrix
	// Minima and Maxima have the range of each value, which Int8 divides into even steps.
	Minima, Maxima []float64
}

// newProjection returns the projection of r, a reduction by PCA whose values have ranges.
func (b *tableBuilder) newProjection(r *reduction, ranges *columnRanges) *Projection {
	p := &Projection{
		Transform: b.Transform, Columns: b.pipeline.SelectedColumns(), Standardization: b.pipeline.GetStandardization(),
		IsNormalized: b.Metric == neighbors.Cosine, Mean: b.pca.ComputeMean(), Components: b.pca.GetComponents(),
	}
	for j := range ranges.minima {
		p.Minima, p.Maxima = append(p.Minima, float64(ranges.minima[j])/r.scale), append(p.Maxima, float64(ranges.maxima[j])/r.scale)
	}
	if scaling := p.Standardization; scaling != nil && !p.IsNormalized {
		for j, mean := range p.Mean {
			p.Mean[j] = scaling.Mean[j] + mean/scaling.Factor[j]
		}
		p.Components = p.Components.Scaled(&dataset.Scaling{Mean: make([]float64, len(p.Mean)), Factor: scaling.Factor})
		p.Standardization = nil
	}
	return p
}

// GetProjection returns the projection on the first dimCount components, or on as many as the PCA
// cells have. It returns nil if r is incomplete or has no such cell.
func (r *Result) GetProjection(dimCount int) *Projection {
	if !r.IsComplete || r.projection == nil {
		return nil
	}
	p := *r.projection
	dimCount = min(dimCount, len(p.Minima))
	p.Components, p.Minima, p.Maxima = p.Components.Select(dataset.IndexRange(0, dimCount)), p.Minima[:dimCount], p.Maxima[:dimCount]
	return &p
}

// SuggestComponentCount returns the dimension count of the PCA cell that SelectSmallest selects
// for target, or 0 if there is no PCA cell.
func (r *Result) SuggestComponentCount(target float64) int {
	cells := slices.DeleteFunc(slices.Clone(r.Cells), func(cell Cell) bool { return cell.Method != PCA })
	if len(cells) == 0 {
		return 0
	}
	cell, _ := SelectSmallest(cells, target, false)
	return cell.Dims
}
