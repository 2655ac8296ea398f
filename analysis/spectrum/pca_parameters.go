package spectrum

import (
	"gonum.org/v1/gonum/floats"

	"elbow/analysis/dataset"
)

// ComputeMean returns the mean of each column of the training rows.
func (p *PCA) ComputeMean() []float64 {
	return floats.AddTo(make([]float64, len(p.matrix.Origin)), p.matrix.Origin, p.matrix.Shift)
}

// GetComponents returns a matrix with one component in each row.
func (p *PCA) GetComponents() dataset.Matrix {
	return dataset.NewMatrix(p.components.Rows, p.components.Cols, p.components.Data)
}
