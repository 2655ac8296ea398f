// Package boost is a binary classifier: gradient-boosted trees with the logistic loss, on
// features that are already discretized.
package boost

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"elbow/analysis/dataset"
)

const (
	treeCount    = 40
	maxDepth     = 4
	learningRate = 0.3
	// l2Penalty is added to the sum of hessians of each leaf.
	l2Penalty = 5
	// minLeafHessian is the smallest sum of hessians in a leaf: 8 rows at a probability of 0.5.
	minLeafHessian = 2
	// MaxFeaturesPerTree is the size of the random subset of features that a tree may split on.
	MaxFeaturesPerTree = 32
	// maxBinCount is the number of values of a uint8.
	maxBinCount = 256
)

// Feature is a discretized input.
type Feature struct {
	// Bins has each row's bin, below BinCount.
	Bins     []uint8
	BinCount int
	// IsOrdered restricts splits to thresholds. Otherwise a split is any subset of the bins.
	IsOrdered bool
}

// Model is a fitted ensemble.
type Model struct {
	trees []*node
	// Gains has the total loss reduction of the splits on each feature.
	Gains []float64
}

// node is a leaf with a value if its children are nil.
type node struct {
	value       float64
	feature     int
	goesLeft    binSet
	left, right *node
}

type binSet [maxBinCount / 64]uint64

func (s *binSet) add(bin int) { s[bin/64] |= 1 << (bin % 64) }

func (s *binSet) contains(bin uint8) bool { return s[bin/64]>>(bin%64)&1 == 1 }

// Fit trains on the given rows of features and labels. random selects the features of each tree.
func Fit(ctx context.Context, features []Feature, labels []bool, rows []int32, random *rand.Rand) (*Model, error) {
	b := &treeBuilder{
		features:     features,
		naturalOrder: dataset.IndexRange(0, maxBinCount),
		logOdds:      make([]float64, len(labels)),
		derivatives:  make([]derivatives, len(labels)),
		gains:        make([]float64, len(features)),
	}
	model := &Model{Gains: b.gains}
	for range treeCount {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for _, row := range rows {
			probability := 1 / (1 + math.Exp(-b.logOdds[row]))
			b.derivatives[row] = derivatives{gradient: probability, hessian: probability * (1 - probability)}
			if labels[row] {
				b.derivatives[row].gradient--
			}
		}
		b.eligibleFeatures = random.Perm(len(features))[:min(len(features), MaxFeaturesPerTree)]
		model.trees = append(model.trees, b.buildTree(slices.Clone(rows)))
	}
	return model, nil
}

// PredictLogOdds returns the log odds that the label of row is true. features must be
// discretized like those of Fit.
func (m *Model) PredictLogOdds(features []Feature, row int32) (logOdds float64) {
	for _, n := range m.trees {
		for n.left != nil {
			if n.goesLeft.contains(features[n.feature].Bins[row]) {
				n = n.left
			} else {
				n = n.right
			}
		}
		logOdds += n.value
	}
	return logOdds
}
