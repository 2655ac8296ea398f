package knn

import (
	"context"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
	"elbow/analysis/spectrum"
)

// elbowCount is the number of elbows that Evaluator.Elbows returns.
const elbowCount = 3

// Evaluator is one split of one data set, which can be searched at several dimension counts.
type Evaluator struct {
	*evaluationPlan
	source featureSource
}

// featureSource supplies the feature vector of each sample.
type featureSource struct {
	featureCount int
	// unreduced has all features, and PCA reduces it. It is unset if computeFeatures is set.
	unreduced featureData
	// computeFeatures builds the features of one dimension count, for sources that do not use PCA.
	computeFeatures func(ctx context.Context, dims int) (featureData, error)
	// findElbows is set together with computeFeatures.
	findElbows func(context.Context) ([]int, error)
}

func (s *featureSource) usesPCA() bool { return s.computeFeatures == nil }

// featureData has a feature vector for each row of the training set and of the test set.
type featureData struct {
	train, test *dataset.Dataset
	// rowGram, unless it is nil, is that of all rows of train without preprocessing. It is for
	// cross-validation, where test is train.
	rowGram *spectrum.RowGram
	// trainPCA, unless it is nil, is fitted on all training rows of the split.
	trainPCA *spectrum.PCA
}

// NewEvaluator validates options, splits set and computes graph features.
func NewEvaluator(ctx context.Context, set *dataset.Dataset, options Options) (*Evaluator, error) {
	plan, err := newEvaluationPlan(ctx, set, options)
	if err != nil {
		return nil, err
	}
	return newEvaluatorFromPlan(ctx, *plan)
}

// newEvaluatorFromPlan takes a copy of the plan, because it completes plan.setup.
func newEvaluatorFromPlan(ctx context.Context, plan evaluationPlan) (*Evaluator, error) {
	source := featureSource{featureCount: plan.set.X.Cols(), unreduced: featureData{train: plan.set, test: plan.split.TestSet}}
	if plan.set.Kind == dataset.Graphs {
		var err error
		if source, err = plan.newGraphSource(ctx); err != nil {
			return nil, err
		}
	}
	if plan.options.TopFeatures > 0 {
		source.featureCount = min(source.featureCount, plan.options.TopFeatures)
	}
	plan.setup.FeatureCount = source.featureCount
	return &Evaluator{evaluationPlan: &plan, source: source}, nil
}

// Setup returns the settings that are independent of the dimension count. Each SearchResult has the rest.
func (e *Evaluator) Setup() Setup { return e.setup }

// ClampDims returns the dimension count that a request for dims yields: FeatureCount if dims is 0
// or at least that, and otherwise at most as many principal components as every fold can fit.
func (e *Evaluator) ClampDims(dims int) int {
	switch {
	case dims == 0 || dims >= e.source.featureCount:
		return e.source.featureCount
	case e.source.usesPCA():
		return min(dims, max(1, e.setup.LargestK-1))
	default:
		return dims
	}
}

// ValidateDims returns an error if the data cannot supply dims dimensions, unless Options.ShouldClampDims is set.
func (e *Evaluator) ValidateDims(dims int) error {
	clamped := e.ClampDims(dims)
	switch {
	case clamped >= dims || e.options.ShouldClampDims:
		return nil
	case clamped == e.source.featureCount:
		return diagnostic.ForOption(diagnostic.Dims, "must be at most %d, the number of features, not %d", clamped, dims)
	default:
		return diagnostic.ForOption(diagnostic.Dims, "must be at most %d, the number of principal components of the training rows, not %d", clamped, dims)
	}
}

// Elbows returns the first three elbows of the training rows' spectrum, or for the Spectrum and
// LowRank features those of the population of training graphs.
func (e *Evaluator) Elbows(ctx context.Context) ([]int, error) {
	if !e.source.usesPCA() {
		return e.source.findElbows(ctx)
	}
	if e.source.featureCount == 1 {
		return []int{1}, nil
	}
	fold, err := e.preprocessFold(ctx, e.source.unreduced, e.split.Train, nil, 0)
	if err != nil {
		return nil, err
	}
	pca, err := spectrum.FitPCA(ctx, fold.unreduced.train.X, 0)
	if err != nil {
		return nil, err
	}
	if !e.isCrossValidated() {
		e.source.unreduced.trainPCA = pca // Search reuses it for its single fit
	}
	return spectrum.FindElbows(pca.Values, elbowCount)
}

// Search searches at ClampDims of each of the ascending dimCounts, with one PCA fit for all of them.
// onSnapshot, which may be nil, is called whenever the result for dimCounts[i] is updated.
// Options.K, if set, replaces the suggested k.
func (e *Evaluator) Search(ctx context.Context, dimCounts []int, onSnapshot func(i int, result *SearchResult)) ([]*SearchResult, error) {
	request := searchRequest{
		Evaluator: e, shouldScore: true, shouldTune: true, maxQueries: maxRepeatedTuningQueries,
		fixedK: min(e.options.K, e.setup.MaxK), onSnapshot: onSnapshot,
	}
	return request.searchEach(ctx, dimCounts)
}
