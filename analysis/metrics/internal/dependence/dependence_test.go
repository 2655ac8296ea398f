package dependence

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"elbow/analysis/dataset"
	"elbow/analysis/reference"
	"elbow/analysis/work"
)

const steps = 16

// cutRandomWalk returns the windows of one random walk that begin at starts.
func cutRandomWalk(channels int, starts []int) *dataset.Dataset {
	random := work.NewRandom(0, "walk")
	walk := make([]float64, (slices.Max(starts)+steps)*channels)
	for i := channels; i < len(walk); i++ {
		walk[i] = walk[i-channels] + random.NormFloat64()
	}
	var values []float64
	for _, start := range starts {
		values = append(values, walk[start*channels:][:steps*channels]...)
	}
	return &dataset.Dataset{
		Kind: dataset.Series, Shape: dataset.Shape{Steps: steps, Channels: channels}, X: dataset.NewMatrix(len(starts), steps*channels, values),
	}
}

func listStarts(count, stride int) (starts []int) {
	for i := range count {
		starts = append(starts, i*stride)
	}
	return starts
}

func TestOverlapsAreDetectedInAnyOrder(t *testing.T) {
	reference.CheckProperty(t, func(r *rapid.T) {
		stride := rapid.IntRange(1, steps-minOverlapValues).Draw(r, "stride")
		starts := rapid.Permutation(listStarts(30, stride)).Draw(r, "starts")
		structure, err := Infer(t.Context(), cutRandomWalk(rapid.IntRange(1, 3).Draw(r, "channels"), starts))
		if err != nil || structure == nil {
			r.Fatalf("no structure: %v", err)
		}
		for a := range starts {
			for b := range starts {
				expected := max(starts[a]-starts[b], starts[b]-starts[a]) < steps
				if actual := structure.AreRelated(int32(a), int32(b)); actual != expected {
					r.Fatalf("windows at %d and %d: related is %t", starts[a], starts[b], actual)
				}
			}
		}
	})
}

func TestInferChoosesTheClusters(t *testing.T) {
	grouped := func(groupCount, rowCount int) *dataset.Dataset {
		groups := &dataset.Labels{}
		for row := range rowCount {
			groups.ClassIndices = append(groups.ClassIndices, int32(row%groupCount))
		}
		return &dataset.Dataset{Kind: dataset.Table, Groups: groups}
	}
	declared := cutRandomWalk(1, make([]int, 160))
	declared.Windows = &dataset.WindowLayout{RecordingIDs: make([]int32, 160), Starts: dataset.IndexRange(0, 160), Length: steps}
	shuffled := listStarts(200, 2*steps)
	work.NewRandom(0, "order").Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
	for _, c := range []struct {
		name                                  string
		set                                   *dataset.Dataset
		expectedClusters, expectedIndependent int
	}{
		{"subjects", grouped(12, 60), 12, 12},
		{"three sites", grouped(3, 60), 0, 60},
		{"one row per group", grouped(60, 60), 0, 60},
		{"declared windows", declared, 5, 10},
		{"adjacent windows", cutRandomWalk(2, listStarts(200, steps)), maxBlockCount, 200},
		{"unrelated series", cutRandomWalk(2, shuffled), 0, 200},
	} {
		t.Run(c.name, func(t *testing.T) {
			structure, err := Infer(t.Context(), c.set)
			if err != nil {
				t.Fatal(err)
			}
			clusterCount := 0
			if structure != nil {
				clusterCount = structure.ClusterCount
			}
			if independent := structure.CountIndependentRows(c.expectedIndependent); clusterCount != c.expectedClusters || independent != c.expectedIndependent {
				t.Errorf("%d clusters and %d independent rows, expected %d and %d", clusterCount, independent, c.expectedClusters, c.expectedIndependent)
			}
		})
	}
}

func TestDesignEffectFollowsKishFormula(t *testing.T) {
	const rowCount, clusterSize = 4000, 10
	random := work.NewRandom(0, "scores")
	for _, correlation := range []float64{0, 0.3, 1} {
		var scores []float64
		for range rowCount {
			center := random.NormFloat64()
			for range clusterSize {
				scores = append(scores, math.Sqrt(correlation)*center+math.Sqrt(1-correlation)*random.NormFloat64())
			}
		}
		actual := (*Structure)(nil).EstimateDesignEffect(rowCount, clusterSize, func(dst []float64, first int) { copy(dst, scores[first:]) }).Ratio
		if expected := 1 + (clusterSize-1)*correlation; math.Abs(actual/expected-1) > 0.07 {
			t.Errorf("intraclass correlation %v: design effect %v, expected %v", correlation, actual, expected)
		}
	}
}
