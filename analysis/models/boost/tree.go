package boost

import (
	"cmp"
	"slices"

	"elbow/analysis/dataset"
)

// derivatives are those of the loss with respect to the log odds, for a row or summed over rows.
type derivatives struct{ gradient, hessian float64 }

func (d derivatives) plus(other derivatives) derivatives {
	return derivatives{d.gradient + other.gradient, d.hessian + other.hessian}
}

func (d derivatives) minus(other derivatives) derivatives {
	return derivatives{d.gradient - other.gradient, d.hessian - other.hessian}
}

// newtonStep returns the change in log odds that minimizes the second-order loss.
func (d derivatives) newtonStep() float64 { return -d.gradient / (d.hessian + l2Penalty) }

// gain returns twice the loss reduction of newtonStep.
func (d derivatives) gain() float64 { return -d.gradient * d.newtonStep() }

// histograms has the derivatives of a node's rows by bin, for each eligible feature.
type histograms [][]derivatives

// treeBuilder grows the trees of one Model, and keeps the predictions for its training rows.
type treeBuilder struct {
	features         []Feature
	eligibleFeatures []int
	logOdds          []float64
	derivatives      []derivatives
	gains            []float64
	// naturalOrder has every bin, in ascending order.
	naturalOrder []int32
	// buffers has the memory of the histograms that are computed at each depth.
	buffers [maxDepth][]derivatives
}

// buildTree fits a tree to rows, which it reorders, and adds its values to b.logOdds.
func (b *treeBuilder) buildTree(rows []int32) *node {
	return b.buildNode(rows, b.computeHistograms(rows, 0), 0)
}

// computeHistograms overwrites the histograms that it last returned for depth.
func (b *treeBuilder) computeHistograms(rows []int32, depth int) histograms {
	size := 0
	for _, feature := range b.eligibleFeatures {
		size += b.features[feature].BinCount
	}
	b.buffers[depth] = append(b.buffers[depth][:0], make([]derivatives, size)...)
	buffer := b.buffers[depth]
	result := make(histograms, len(b.eligibleFeatures))
	for i, feature := range b.eligibleFeatures {
		bins, binCount := b.features[feature].Bins, b.features[feature].BinCount
		histogram := buffer[:binCount]
		for _, row := range rows {
			histogram[bins[row]] = histogram[bins[row]].plus(b.derivatives[row])
		}
		result[i] = histogram
		buffer = buffer[binCount:]
	}
	return result
}

// buildNode overwrites h, which is nil at maxDepth.
func (b *treeBuilder) buildNode(rows []int32, h histograms, depth int) *node {
	var total derivatives
	for _, row := range rows {
		total = total.plus(b.derivatives[row])
	}
	n, gain := b.findBestSplit(h, total)
	if n == nil {
		leaf := &node{value: learningRate * total.newtonStep()}
		for _, row := range rows {
			b.logOdds[row] += leaf.value
		}
		return leaf
	}
	b.gains[n.feature] += gain
	bins := b.features[n.feature].Bins
	leftCount := 0
	for i, row := range rows {
		if n.goesLeft.contains(bins[row]) {
			rows[i], rows[leftCount] = rows[leftCount], row
			leftCount++
		}
	}
	smallerRows, largerRows := rows[:leftCount], rows[leftCount:]
	smaller, larger := &n.left, &n.right
	if len(smallerRows) > len(largerRows) {
		smallerRows, largerRows = largerRows, smallerRows
		smaller, larger = larger, smaller
	}
	// The histograms of the larger child are those of the parent minus those of the smaller.
	var smallerHistograms, largerHistograms histograms
	if depth+1 < maxDepth {
		smallerHistograms, largerHistograms = b.computeHistograms(smallerRows, depth+1), h
		for i, histogram := range smallerHistograms {
			for bin, sum := range histogram {
				h[i][bin] = h[i][bin].minus(sum)
			}
		}
	}
	*smaller = b.buildNode(smallerRows, smallerHistograms, depth+1)
	*larger = b.buildNode(largerRows, largerHistograms, depth+1)
	return n
}

// findBestSplit returns a node without children, or nil if no split reduces the loss.
func (b *treeBuilder) findBestSplit(h histograms, total derivatives) (best *node, bestGain float64) {
	if total.hessian < 2*minLeafHessian {
		return nil, 0
	}
	for i, histogram := range h {
		feature := b.eligibleFeatures[i]
		order := b.naturalOrder[:len(histogram)]
		if !b.features[feature].IsOrdered {
			// The best subset of categories is a prefix of this order.
			order = slices.Clone(order)
			slices.SortStableFunc(order, func(x, y int32) int { return cmp.Compare(h[i][x].newtonStep(), h[i][y].newtonStep()) })
			histogram = dataset.Gather(histogram, order)
		}
		if leftBinCount, gain := findBestPrefix(histogram, total); gain > bestGain {
			best, bestGain = &node{feature: feature}, gain
			for _, bin := range order[:leftBinCount] {
				best.goesLeft.add(int(bin))
			}
		}
	}
	return best, bestGain
}

// findBestPrefix returns the number of leading bins of histogram, which sums to total, that
// gives the best split, and the gain of that split. The gain is 0 if there is none.
func findBestPrefix(histogram []derivatives, total derivatives) (binCount int, gain float64) {
	var left derivatives
	bestGain := total.gain()
	for bin, sum := range histogram {
		left = left.plus(sum)
		right := total.minus(left)
		if right.hessian < minLeafHessian {
			break
		}
		// left.gain() + right.gain() as one fraction, which is compared without a division.
		leftWeight, rightWeight := left.hessian+l2Penalty, right.hessian+l2Penalty
		numerator := left.gradient*left.gradient*rightWeight + right.gradient*right.gradient*leftWeight
		if numerator > bestGain*leftWeight*rightWeight && left.hessian >= minLeafHessian {
			binCount, bestGain = bin+1, numerator/(leftWeight*rightWeight)
		}
	}
	return binCount, bestGain - total.gain()
}
