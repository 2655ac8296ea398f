package spectrum

import (
	"context"

	"elbow/analysis/dataset"
)

// Loadings holds the weight of each feature in the leading principal components.
type Loadings struct {
	// components has a unit vector in each row, with an element for each selected feature.
	components denseMatrix
	// selectedFeatures has the feature of each element, or is nil if all are selected.
	selectedFeatures []int32
	featureCount     int
}

// ComputeLoadings returns at most count components of data, which must not hold graphs. They are
// the axes of Embed.
func ComputeLoadings(ctx context.Context, data *dataset.Dataset, options Options, count int) (*Loadings, error) {
	pca, samples, err := fitSamplePCA(ctx, data, options, count)
	if err != nil {
		return nil, err
	}
	return &Loadings{components: pca.components, selectedFeatures: samples.pipeline.SelectedColumns(), featureCount: data.X.Cols()}, nil
}

// ComponentCount returns the number of components.
func (l *Loadings) ComponentCount() int { return l.components.Rows }

// GetComponent returns the loading of each feature of the data on the component at index. It is 0
// for a feature that preprocessing excludes. The caller must not modify the result.
func (l *Loadings) GetComponent(index int) []float64 {
	if l.selectedFeatures == nil {
		return l.components.Row(index)
	}
	loadings := make([]float64, l.featureCount)
	for j, loading := range l.components.Row(index) {
		loadings[l.selectedFeatures[j]] = loading
	}
	return loadings
}

// SizeBytes estimates the memory that l uses.
func (l *Loadings) SizeBytes() int {
	const bytesPerValue = 8
	return bytesPerValue * cap(l.components.Data)
}
