package recall

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"elbow/analysis/dataset"
	"elbow/analysis/neighbors"
)

// naiveTable computes cells from their definition, in float64 and with gonum's PCA.
type naiveTable struct {
	// vectors has the searched rows, followed by the test rows if there are any.
	vectors  [][]float64
	rowCount int
	options  Options
	// queries indexes vectors, and so does groups.
	queries, groups []int32
}

func newNaiveTable(data *dataset.Dataset, options Options) naiveTable {
	n := naiveTable{vectors: readRows(data.X), rowCount: data.Len(), options: options.withDefaults()}
	n.queries = dataset.IndexRange(0, min(n.rowCount, n.options.QueryCount))
	if data.Test != nil {
		n.vectors = append(n.vectors, readRows(data.Test.X)...)
		n.queries = dataset.IndexRange(n.rowCount, len(n.vectors))
	}
	n.groups = dataset.IndexRange(0, len(n.vectors))
	if data.Groups != nil {
		n.groups = data.Groups.ClassIndices
	}
	return n
}

func readRows(x dataset.Matrix) [][]float64 {
	rows := make([][]float64, x.Rows())
	for i := range rows {
		rows[i] = x.Row(i, make([]float64, x.Cols()))
	}
	return rows
}

func (n naiveTable) truncate(dimCount int) *mat.Dense {
	truncated := mat.NewDense(len(n.vectors), dimCount, nil)
	for i, vector := range n.vectors {
		truncated.SetRow(i, vector[:dimCount])
		if norm := floats.Norm(vector[:dimCount], 2); n.options.Metric == neighbors.Cosine && norm > 0 {
			floats.Scale(1/norm, truncated.RawRowView(i))
		}
	}
	return truncated
}

func (n naiveTable) project(dimCount int) *mat.Dense {
	cols := len(n.vectors[0])
	full := n.truncate(cols)
	var pca stat.PC
	var components, scores mat.Dense
	pca.PrincipalComponents(full.Slice(0, n.rowCount, 0, cols), nil)
	pca.VectorsTo(&components)
	scores.Mul(full, components.Slice(0, cols, 0, dimCount))
	return &scores
}

func (n naiveTable) encode(values *mat.Dense, precision Precision) {
	_, cols := values.Dims()
	for j := range cols {
		column := mat.Col(nil, j, values)
		minimum, maximum, mean := floats.Min(column[:n.rowCount]), floats.Max(column[:n.rowCount]), stat.Mean(column[:n.rowCount], nil)
		for i, value := range column {
			switch step := (maximum - minimum) / 255; {
			case precision == Binary && value > mean:
				values.Set(i, j, 1)
			case precision == Binary:
				values.Set(i, j, 0)
			case precision == Int8 && step > 0:
				values.Set(i, j, minimum+step*math.Round((min(max(value, minimum), maximum)-minimum)/step))
			}
		}
	}
}

// sortRows returns the eligible rows of query from the nearest, and the distance of every row.
func (n naiveTable) sortRows(query int32, getVector func(i int) []float64, metric neighbors.Metric) (rows []int, distances []float64) {
	for row := range n.rowCount {
		distances = append(distances, neighbors.Distance(getVector(int(query)), getVector(row), 0, neighbors.Options{Metric: metric}))
		if n.groups[row] != n.groups[query] {
			rows = append(rows, row)
		}
	}
	slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(distances[a], distances[b]) })
	return rows, distances
}

// measureCell returns cell with its recalls computed again.
func (n naiveTable) measureCell(cell Cell) Cell {
	reduced, metric := n.truncate(cell.Dims), n.options.Metric
	if cell.Method == PCA {
		reduced = n.project(cell.Dims)
	}
	if cell.Method == PCA || cell.Precision == Binary || metric == neighbors.Cosine {
		metric = neighbors.Euclidean
	}
	n.encode(reduced, cell.Precision)
	k := n.options.K
	cell.Recall, cell.RerankedRecall = 0, 0
	for _, query := range n.queries {
		trueRows, trueDistances := n.sortRows(query, func(i int) []float64 { return n.vectors[i] }, n.options.Metric)
		measure := func(returned []int) (share float64) {
			for _, row := range returned[:k] {
				if trueDistances[row] <= trueDistances[trueRows[k-1]] {
					share += 1 / float64(k*len(n.queries))
				}
			}
			return share
		}
		rows, _ := n.sortRows(query, reduced.RawRowView, metric)
		cell.Recall += measure(rows)
		candidates := rows[:min(len(rows), n.options.Rerank*k)]
		slices.SortFunc(candidates, func(a, b int) int { return cmp.Compare(trueDistances[a], trueDistances[b]) })
		cell.RerankedRecall += measure(candidates)
	}
	return cell
}
