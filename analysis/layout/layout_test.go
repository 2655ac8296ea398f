package layout

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"elbow/analysis/dataset"
	"elbow/analysis/neighbors"
	"elbow/analysis/reference"
	"elbow/analysis/work"
)

const clusterCount = 6

// generateClusters returns Gaussian clusters with orthogonal centers. Row i is in cluster i % clusterCount.
func generateClusters(rowCount, cols int) *dataset.Dataset {
	random := work.NewRandom(1, "clusters")
	values := make([]float64, rowCount*cols)
	for i := range values {
		values[i] = random.NormFloat64()
		if i%cols == i/cols%clusterCount {
			values[i] += 12
		}
	}
	return newTable(rowCount, cols, values)
}

func newTable(rowCount, cols int, values []float64) *dataset.Dataset {
	return &dataset.Dataset{Kind: dataset.Table, HasCommonUnit: true, X: dataset.NewMatrix(rowCount, cols, values)}
}

func mustLayOut(ctx context.Context, t rapid.TB, data *dataset.Dataset, spaceOptions SpaceOptions, options Options) *Layout {
	t.Helper()
	space, err := NewSpace(ctx, data, spaceOptions)
	if err != nil {
		t.Fatal(err)
	}
	result, err := space.ComputeLayout(ctx, options, nil)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// sortOtherRows returns the other rows of x by their distance to query, by brute force.
func sortOtherRows(x dataset.Matrix, query int, metric neighbors.Metric) []int32 {
	queryRow, buffer := x.Row(query, make([]float64, x.Cols())), make([]float64, x.Cols())
	distances := make([]float64, x.Rows())
	for row := range distances {
		distances[row] = neighbors.Distance(queryRow, x.Row(row, buffer), 1, neighbors.Options{Metric: metric})
	}
	rows := slices.Delete(dataset.IndexRange(0, x.Rows()), query, query+1)
	slices.SortStableFunc(rows, func(a, b int32) int { return cmp.Compare(distances[a], distances[b]) })
	return rows
}

func assertClustersAreSeparate(t *testing.T, points []Point) {
	t.Helper()
	plane := ToMatrix(points)
	for row := range points {
		if nearest := sortOtherRows(plane, row, neighbors.Euclidean)[0]; int(nearest)%clusterCount != row%clusterCount {
			t.Fatalf("the nearest point to row %d is row %d, of another cluster", row, nearest)
		}
	}
}

func TestUMAPSeparatesClustersAndKeepsMoreNeighborsThanPCA(t *testing.T) {
	data := generateClusters(300, 10)
	umap := mustLayOut(t.Context(), t, data, SpaceOptions{}, Options{})
	pca := mustLayOut(t.Context(), t, data, SpaceOptions{}, Options{Method: PCA})
	assertClustersAreSeparate(t, umap.Points)
	if umap.Recall.Share < pca.Recall.Share+0.1 {
		t.Errorf("the recall of UMAP is %.3f, and that of PCA %.3f", umap.Recall.Share, pca.Recall.Share)
	}
}

func TestRecallAndNeighborsMatchBruteForce(t *testing.T) {
	data := generateClusters(120, 8)
	for _, metric := range []neighbors.Metric{neighbors.Euclidean, neighbors.Cosine, neighbors.Manhattan} {
		for name, options := range map[string]Options{"few": {NeighborCount: 4}, "many": {NeighborCount: 30}, "pca": {Method: PCA}} {
			t.Run(string(metric)+"/"+name, func(t *testing.T) {
				result := mustLayOut(t.Context(), t, data, SpaceOptions{Metric: metric}, options)
				matchCount := 0
				for row := range data.Len() {
					expected := sortOtherRows(data.X, row, metric)[:15]
					if actual, _, err := result.Space.FindNeighbors(t.Context(), row); !slices.Equal(actual, expected) {
						t.Fatalf("row %d: neighbors %v and error %v, expected %v", row, actual, err, expected)
					}
					inPlane := sortOtherRows(ToMatrix(result.Points), row, neighbors.Euclidean)[:15]
					matchCount += len(slices.DeleteFunc(inPlane, func(other int32) bool { return !slices.Contains(expected, other) }))
				}
				if expected := float64(matchCount) / (15 * 120); result.Recall.Share != expected {
					t.Errorf("recall %v, expected %v", result.Recall.Share, expected)
				}
			})
		}
	}
}

func TestLayoutDependsOnlyOnTheSeed(t *testing.T) {
	if testing.Short() {
		t.Skip("three layouts of several chunks are slow under the race detector")
	}
	data := generateClusters(2*chunkSize+50, 8)
	layOut := func(threadCount int, seed uint64) []Point {
		return mustLayOut(work.WithThreads(t.Context(), threadCount), t, data, SpaceOptions{Seed: seed}, Options{}).Points
	}
	expected := layOut(1, 3)
	if !slices.Equal(layOut(5, 3), expected) {
		t.Error("the layouts on 1 and 5 threads differ")
	}
	if slices.Equal(layOut(1, 4), expected) {
		t.Error("the layouts of seeds 3 and 4 are equal")
	}
}

func TestPCAShowsTheRequestedComponents(t *testing.T) {
	// The columns are orthogonal and centered, with norms in the ratio 3 : 2 : 1.
	data := newTable(4, 3, []float64{3, 2, 1, 3, -2, -1, -3, 2, -1, -3, -2, 1})
	result := mustLayOut(t.Context(), t, data, SpaceOptions{MinComponentCount: 3}, Options{Method: PCA, Components: [2]int{3, 1}})
	for i, expected := range []Point{{1, 3}, {-1, 3}, {-1, -3}, {1, -3}} {
		if actual := result.Points[i]; math.Hypot(actual[0]-expected[0], actual[1]-expected[1]) > 1e-9 {
			t.Errorf("point %d is %v, expected %v", i, actual, expected)
		}
	}
	if shares := result.VarianceShares; math.Abs(shares[0]-1.0/14)+math.Abs(shares[1]-9.0/14) > 1e-9 {
		t.Errorf("variance shares %v, expected 1/14 and 9/14", shares)
	}
}

func TestSampleIsExtendedToAllRows(t *testing.T) {
	data := generateClusters(400, 8)
	for _, method := range []Method{UMAP, PCA} {
		t.Run(string(method), func(t *testing.T) {
			result := mustLayOut(t.Context(), t, data, SpaceOptions{MaxRows: 200}, Options{Method: method})
			points, err := result.ExtendToAllRows(t.Context())
			if err != nil || len(result.Points) != 200 || len(points) != 400 {
				t.Fatalf("%d points extended to %d with error %v, expected 200 and 400", len(result.Points), len(points), err)
			}
			if !slices.Equal(dataset.Gather(points, result.Space.Rows), result.Points) {
				t.Error("the points of the sample moved")
			}
			if method == UMAP {
				assertClustersAreSeparate(t, points)
			}
		})
	}
}

func TestObserverSeesPCAFirstAndCanCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	pca := mustLayOut(ctx, t, generateClusters(60, 8), SpaceOptions{}, Options{Method: PCA})
	var snapshots []*Layout
	_, err := pca.Space.ComputeLayout(ctx, Options{}, func(getSnapshot func() *Layout) {
		if snapshots = append(snapshots, getSnapshot()); len(snapshots) == 3 {
			cancel()
		}
	})
	if !errors.Is(err, context.Canceled) || len(snapshots) != 3 {
		t.Fatalf("error %v after %d snapshots, expected cancellation after 3", err, len(snapshots))
	}
	if !slices.Equal(snapshots[0].Points, pca.Points) || snapshots[0].Stage != Initialized || snapshots[1].Stage != Optimizing {
		t.Error("the first snapshot is not the principal components, or the second is not UMAP")
	}
}

func TestInvalidInput(t *testing.T) {
	clusters := generateClusters(20, 8)
	for _, c := range []struct {
		name     string
		data     *dataset.Dataset
		metric   neighbors.Metric
		options  Options
		expected string
	}{
		{name: "empty", data: newTable(0, 2, nil), expected: "at least 4 rows, but there are 0"},
		{name: "three rows", data: generateClusters(3, 8), expected: "at least 4 rows, but there are 3"},
		{name: "constant", data: newTable(9, 2, make([]float64, 18)), expected: "identical"},
		{name: "dtw on a table", data: clusters, metric: neighbors.DTW, expected: "only to series"},
		{name: "too many neighbors", data: clusters, options: Options{NeighborCount: 20}, expected: "less than the 20 rows"},
		{name: "missing component", data: clusters, options: Options{Method: PCA, Components: [2]int{1, 9}}, expected: "at most 8"},
		{name: "neighbors of pca", data: clusters, options: Options{Method: PCA, NeighborCount: 5}, expected: "only to the umap"},
	} {
		t.Run(c.name, func(t *testing.T) {
			space, err := NewSpace(t.Context(), c.data, SpaceOptions{Metric: c.metric})
			if err == nil {
				_, err = space.ComputeLayout(t.Context(), c.options, nil)
			}
			if err == nil || !strings.Contains(err.Error(), c.expected) {
				t.Errorf("error %v, expected %q", err, c.expected)
			}
		})
	}
}

func TestLayoutIsFiniteForDuplicatesAndExtremeScales(t *testing.T) {
	reference.CheckProperty(t, func(t *rapid.T) {
		rowCount, cols := rapid.IntRange(MinRowCount, 12).Draw(t, "rowCount"), rapid.IntRange(1, 3).Draw(t, "cols")
		scale := rapid.SampledFrom([]float64{1, 1e-200, 1e200}).Draw(t, "scale")
		values := rapid.SliceOfN(rapid.SampledFrom([]float64{0, scale, 2 * scale}), rowCount*cols, rowCount*cols).Draw(t, "values")
		values[0] = 5 * scale
		minDistance := OptionalFloat{rapid.SampledFrom([]float64{0, 0.1, 1}).Draw(t, "minDistance"), true}
		result := mustLayOut(t.Context(), t, newTable(rowCount, cols, values), SpaceOptions{}, Options{MinDistance: minDistance})
		for _, point := range result.Points {
			if isBounded := math.Hypot(point[0], point[1]) < 1e3; !isBounded {
				t.Fatalf("point %v is not bounded", point)
			}
		}
	})
}

func TestRecallCountsTiedNeighbors(t *testing.T) {
	const distinctCount, copyCount = 4, 50
	data := generateClusters(distinctCount, 8)
	data = &dataset.Dataset{Kind: dataset.Table, X: data.X.Select(slices.Repeat(dataset.IndexRange(0, distinctCount), copyCount))}
	if actual := mustLayOut(t.Context(), t, data, SpaceOptions{}, Options{}).Recall.Share; actual < 0.95 {
		t.Errorf("recall %.2f, expected about 1: every copy of a row is one of its nearest neighbors", actual)
	}
}
