package neighbors

import (
	"fmt"
	"testing"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
)

// benchmarkIndex measures index construction and search on one thread.
func benchmarkIndex(b *testing.B, rows, queries dataset.Matrix, options Options) {
	ctx := work.WithThreads(b.Context(), 1)
	var index *Index
	var err error
	b.Run("index", func(b *testing.B) {
		for b.Loop() {
			index, err = NewIndex(ctx, Points{X: rows}, options)
			requireNoError(b, err)
		}
	})
	b.Run("search", func(b *testing.B) {
		if index == nil {
			index, err = NewIndex(ctx, Points{X: rows}, options)
			requireNoError(b, err)
		}
		for b.Loop() {
			_, err = index.Search(ctx, Points{X: queries}, 25)
			requireNoError(b, err)
		}
		b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*queries.Rows()), "µs/query")
	})
}

func BenchmarkMNIST(b *testing.B) {
	mnist := openDataset(b, "mnist")
	for _, metric := range listVectorMetrics() {
		b.Run(string(metric), func(b *testing.B) {
			benchmarkIndex(b, mnist.X, mnist.Test.X.Select(makeIndexRange(960)), Options{Metric: metric})
		})
	}
}

func BenchmarkDistributions(b *testing.B) {
	for _, dist := range listFloat32Distributions() {
		b.Run(dist.name, func(b *testing.B) {
			benchmarkIndex(b, generateMatrix[float32](dist, 1, 100_000, 384), generateMatrix[float32](dist, 2, 384, 384), Options{})
		})
	}
}

func BenchmarkColumnCounts(b *testing.B) {
	for _, cols := range []int{2, 4, 6, 8, 16, 40} {
		b.Run(fmt.Sprint(cols), func(b *testing.B) {
			normal := findDistribution("normal")
			benchmarkIndex(b, generateMatrix[float64](normal, 1, 200_000, cols), generateMatrix[float64](normal, 2, 960, cols), Options{})
		})
	}
}

func BenchmarkSmallDataset(b *testing.B) {
	normal := findDistribution("normal")
	benchmarkIndex(b, generateMatrix[float64](normal, 1, 150, 13), generateMatrix[float64](normal, 2, 30, 13), Options{})
}

func BenchmarkDTW(b *testing.B) {
	for _, window := range []int{0, 15} {
		b.Run(fmt.Sprint(window), func(b *testing.B) {
			clusters := findDistribution("clusters")
			rows, queries := generateMatrix[float64](clusters, 1, 1000, 150), generateMatrix[float64](clusters, 2, 10, 150)
			benchmarkIndex(b, rows, queries, Options{Metric: DTW, Window: window})
		})
	}
}
