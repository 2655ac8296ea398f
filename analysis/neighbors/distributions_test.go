package neighbors

import (
	"math"
	"math/rand/v2"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
)

// distribution generates test data that exercises one search method or is a worst case for one
// bound.
type distribution struct {
	name string
	// sampleValue returns the value in column. rowSeed is a random number shared by all columns of
	// a row.
	sampleValue func(r *rand.Rand, rowSeed uint64, column int) float64
}

// hashToNormal returns an approximately standard normal value that depends only on a and b.
func hashToNormal(a uint64, b int) float64 {
	h := (a + 1) * 0x9e3779b97f4a7c15
	h = (h ^ h>>29 + uint64(b)) * 0xbf58476d1ce4e5b9
	h = (h ^ h>>32) * 0x94d049bb133111eb
	return (float64(h>>48) + float64(h>>32&0xffff) + float64(h>>16&0xffff) - 1.5*0xffff) / 0x8000
}

func newNormalSampler(factor, offset float64) func(*rand.Rand, uint64, int) float64 {
	return func(r *rand.Rand, _ uint64, _ int) float64 { return r.NormFloat64()*factor + offset }
}

func newClusterSampler(clusterCount uint64, separation float64) func(*rand.Rand, uint64, int) float64 {
	return func(r *rand.Rand, rowSeed uint64, j int) float64 {
		return separation*hashToNormal(rowSeed%clusterCount, j) + r.NormFloat64()
	}
}

func newFirstColumnSampler(sampleFirstColumn func(r *rand.Rand) float64) func(*rand.Rand, uint64, int) float64 {
	return func(r *rand.Rand, _ uint64, j int) float64 {
		if j == 0 {
			return sampleFirstColumn(r)
		}
		return r.NormFloat64()
	}
}

// float32Distributions returns the distributions whose values are within the range of float32.
func listFloat32Distributions() []distribution {
	return []distribution{
		{"normal", newNormalSampler(1, 0)},
		{"offset", newNormalSampler(1, 1e6)},
		{"clusters", newClusterSampler(50, 1)},
		{"separated-clusters", newClusterSampler(3, 30)},
		{"many-clusters", newClusterSampler(400, 6)},
		{"decaying-variance", func(r *rand.Rand, rowSeed uint64, j int) float64 {
			return (hashToNormal(rowSeed%200, j) + r.NormFloat64()) / math.Pow(float64(j+1), 0.7)
		}},
		{"rank-2", func(_ *rand.Rand, rowSeed uint64, j int) float64 {
			return hashToNormal(rowSeed, 0)*hashToNormal(1, j) + hashToNormal(rowSeed, 1)*hashToNormal(2, j)
		}},
		{"heavy-tails", func(r *rand.Rand, _ uint64, _ int) float64 { return r.NormFloat64() / r.NormFloat64() }},
		{"lognormal-row-norms", func(r *rand.Rand, rowSeed uint64, _ int) float64 {
			return r.NormFloat64() * math.Exp(3*hashToNormal(rowSeed, 0))
		}},
		{"column-scale-100", newFirstColumnSampler(func(r *rand.Rand) float64 { return 100 * r.NormFloat64() })},
		{"column-scale-1e6", newFirstColumnSampler(func(r *rand.Rand) float64 { return 1e6 * r.NormFloat64() })},
		{"large-binary-column", newFirstColumnSampler(func(r *rand.Rand) float64 { return 1e7 * float64(r.IntN(2)) })},
		{"duplicates", func(_ *rand.Rand, rowSeed uint64, j int) float64 { return hashToNormal(rowSeed%20, j) }},
		{"near-duplicates", newClusterSampler(20, 1e6)},
		{"tenths", func(r *rand.Rand, _ uint64, _ int) float64 { return float64(r.IntN(3)) / 10 }},
		{"sparse", func(r *rand.Rand, _ uint64, _ int) float64 { return float64(r.IntN(40) / 39) }},
		{"constant", newNormalSampler(0, 7)},
	}
}

func listFloat64Distributions() []distribution {
	return []distribution{
		{"scale-1e300", newNormalSampler(1e300, 0)},
		{"overflowing", func(r *rand.Rand, _ uint64, _ int) float64 { return (2*r.Float64() - 1) * math.MaxFloat64 }},
		{"scale-1e-300", newNormalSampler(1e-300, 0)},
		{"subnormal", newNormalSampler(1e-322, 0)},
		{"offset-1e15", newNormalSampler(1, 1e15)},
		{"mixed-exponents", func(r *rand.Rand, rowSeed uint64, _ int) float64 {
			return math.Ldexp(r.NormFloat64(), int(rowSeed%1800)-900)
		}},
		{"sentinels", newFirstColumnSampler(func(r *rand.Rand) float64 { return 1e200 * float64(r.IntN(30)/29) })},
	}
}

func listByteDistributions() []distribution {
	return []distribution{
		{"uniform-bytes", func(r *rand.Rand, _ uint64, _ int) float64 { return float64(r.IntN(256)) }},
		{"extreme-bytes", func(r *rand.Rand, _ uint64, _ int) float64 { return float64(255 * r.IntN(2)) }},
		{"multiples", func(_ *rand.Rand, rowSeed uint64, j int) float64 {
			return float64(rowSeed >> 8 % 9 * (rowSeed >> (j % 3) % 4))
		}},
	}
}

func findDistribution(name string) distribution {
	all := slices.Concat(listFloat32Distributions(), listFloat64Distributions(), listByteDistributions())
	return all[slices.IndexFunc(all, func(dist distribution) bool { return dist.name == name })]
}

func generateMatrix[T dataset.Element](dist distribution, seed uint64, rows, cols int) dataset.Matrix {
	random := work.NewRandom(seed, dist.name)
	values := make([]T, rows*cols)
	for i := range rows {
		rowSeed := random.Uint64()
		for j := range cols {
			values[i*cols+j] = T(dist.sampleValue(random, rowSeed, j))
		}
	}
	return dataset.NewMatrix(rows, cols, values)
}
