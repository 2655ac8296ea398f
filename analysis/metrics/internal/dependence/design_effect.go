package dependence

import "math"

// DesignEffect is the factor by which clustering multiplies the variance of a mean.
type DesignEffect struct {
	// Ratio is between 1 and maxRatio, the value for clusters of identical observations.
	Ratio, maxRatio float64
	// The numbers of observations and of clusters that have a score.
	observationCount, clusterCount float64
}

// ScoreFunc sets scores[i] to the score of observation first+i, or to NaN to skip it.
type ScoreFunc func(scores []float64, first int)

// scoreTotals sums the scores that are not NaN.
type scoreTotals struct{ sum, sumOfSquares, count float64 }

func (t *scoreTotals) add(scores []float64) {
	sum, sumOfSquares, count := t.sum, t.sumOfSquares, 0
	for _, score := range scores {
		if !math.IsNaN(score) {
			sum += score
			sumOfSquares += score * score
			count++
		}
	}
	*t = scoreTotals{sum, sumOfSquares, t.count + float64(count)}
}

// followsTimeline reports whether the steps of a row are clustered by time. Overlapping windows
// repeat a step, and all repetitions then belong to one cluster.
func (s *Structure) followsTimeline(steps int) bool {
	return s != nil && s.Windows != nil && s.positions != nil && steps > 1
}

func (s *Structure) sumByCluster(rowCount, steps int, score ScoreFunc) []scoreTotals {
	totals := make([]scoreTotals, rowCount)
	if s != nil {
		totals = make([]scoreTotals, s.ClusterCount)
	}
	scores := make([]float64, steps)
	for row := range rowCount {
		score(scores, row*steps)
		if !s.followsTimeline(steps) {
			totals[s.ClusterOf(row)].add(scores)
			continue
		}
		for step := 0; step < steps; {
			block := (s.positions[row] + step) / s.blockLength
			end := min((block+1)*s.blockLength-s.positions[row], steps)
			totals[block].add(scores[step:end])
			step = end
		}
	}
	return totals
}

// EstimateDesignEffect returns the design effect of the mean of score over rowCount rows with
// steps consecutive observations each. s may be nil, and then each row is a cluster.
func (s *Structure) EstimateDesignEffect(rowCount, steps int, score ScoreFunc) DesignEffect {
	if s == nil && steps == 1 {
		return DesignEffect{Ratio: 1, maxRatio: 1, observationCount: float64(rowCount), clusterCount: float64(rowCount)}
	}
	clusters := s.sumByCluster(rowCount, steps, score)
	var total scoreTotals
	for _, cluster := range clusters {
		total = scoreTotals{total.sum + cluster.sum, total.sumOfSquares + cluster.sumOfSquares, total.count + cluster.count}
	}
	effect := DesignEffect{Ratio: 1, observationCount: total.count}
	mean := total.sum / total.count
	betweenSquares := 0.0
	for _, cluster := range clusters {
		if cluster.count > 0 {
			residual := cluster.sum - cluster.count*mean
			betweenSquares += residual * residual
			effect.maxRatio += cluster.count * cluster.count / total.count
			effect.clusterCount++
		}
	}
	const roundingError = 1e-12
	totalSquares := total.sumOfSquares - total.count*mean*mean
	if totalSquares > roundingError*total.sumOfSquares {
		// Centering on the sample mean removes this share of the variance between clusters.
		leverage := effect.maxRatio / total.count
		effect = effect.AtLeast(betweenSquares / totalSquares / max(1-leverage, roundingError))
	}
	if s.followsTimeline(steps) {
		repetitionsPerStep := float64(rowCount*steps) / float64(s.blockLength*s.ClusterCount)
		effect = effect.AtLeast(repetitionsPerStep)
	}
	return effect
}

// ClusterOf returns the cluster of row, which is row itself if s is nil.
func (s *Structure) ClusterOf(row int) int {
	if s == nil {
		return row
	}
	return int(s.Clusters[row])
}

// AtLeast returns e with its Ratio raised to ratio, as far as its cluster sizes allow.
func (e DesignEffect) AtLeast(ratio float64) DesignEffect {
	e.Ratio = max(e.Ratio, min(ratio, e.maxRatio))
	return e
}

// Correction adapts a two-sample test to clustered observations.
type Correction struct {
	// Real and Synthetic are the design effects by which to divide the two sample sizes.
	Real, Synthetic float64
	// Pooled is the design effect of the difference between the two means.
	Pooled           float64
	degreesOfFreedom float64
}

// NewCorrection combines the design effects of two samples. Under the null hypothesis both have
// the same dependence, so each takes the larger estimate.
func NewCorrection(realEffect, syntheticEffect DesignEffect) Correction {
	ratio := max(realEffect.Ratio, syntheticEffect.Ratio)
	realEffect, syntheticEffect = realEffect.AtLeast(ratio), syntheticEffect.AtLeast(ratio)
	// Satterthwaite's approximation. Only the variance between clusters is uncertain.
	var variance, independentVariance, uncertainty float64
	for _, effect := range []DesignEffect{realEffect, syntheticEffect} {
		weight := 1 / max(1, effect.observationCount)
		variance += weight * effect.Ratio
		independentVariance += weight
		excess := weight * (effect.Ratio - 1)
		uncertainty += excess * excess / max(1, effect.clusterCount-1)
	}
	return Correction{realEffect.Ratio, syntheticEffect.Ratio, variance / independentVariance, variance * variance / uncertainty}
}

// AdjustLogP accounts for design effects that were estimated from few clusters. It converts
// logP, a normal tail, to approximately the tail of Student's t.
func (c Correction) AdjustLogP(logP float64) float64 {
	if math.IsInf(c.degreesOfFreedom, 1) {
		return logP
	}
	return -c.degreesOfFreedom / 2 * math.Log1p(-2*logP/c.degreesOfFreedom)
}
