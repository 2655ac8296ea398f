// Package rank compares several representations of the same rows, such as the embeddings of
// different models, on one split.
package rank

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
	"elbow/analysis/health"
	"elbow/analysis/knn"
	"elbow/analysis/paired"
	"elbow/analysis/spectrum"
	"elbow/analysis/sweep"
	"elbow/analysis/work"
)

// Input is one representation of the rows.
type Input struct {
	Name string
	Data *dataset.Dataset
}

// Options configures Run. The zero value selects the defaults.
type Options struct {
	// KNN configures each search. Its K, if set, replaces the k that training rows select.
	KNN  knn.Options
	Vote knn.Vote
}

// Candidate holds the results of one Input. A result that is pending or does not apply is nil or NaN.
type Candidate struct {
	Name string
	// Dims is the number of features, or for graphs the node count of the largest.
	Dims int
	// Health is nil for graphs. CanCollapse is health.Applies.
	Health      *health.Report
	CanCollapse bool
	// SingularValues and EffectiveRank are without centering if CanCollapse is set.
	SingularValues []float64
	EffectiveRank  float64
	// NeighborOverlap is the mean share of each row's nearest neighbors that the first candidate has too.
	NeighborOverlap float64

	Score *Score
	// Difference is set for all candidates but the best, once all have a Score.
	Difference *Difference
	// Sweep has the smallest sufficient dimension count.
	Sweep *sweep.Result
}

// Score is the result of a candidate on the scored rows.
type Score struct {
	knn.Score
	Setup knn.Setup
	K     int
}

// Difference compares a candidate with the best one.
type Difference struct {
	// Comparison has the best candidate as its baseline. Its PValue has Holm's correction.
	knn.Comparison
	// Value is the candidate's score minus the best score.
	Value float64
}

// IsSignificant reports whether chance does not explain d.
func (d *Difference) IsSignificant() bool { return d.PValue < paired.SignificanceLevel }

// NoCandidate is the Result.BestIndex while there is no best candidate.
const NoCandidate = -1

// Result is a complete ranking or a snapshot of a running one. It is immutable.
type Result struct {
	// Candidates is in the order of the inputs.
	Candidates []Candidate
	RowCount   int
	// Labels are those that the candidates share, or nil.
	Labels *dataset.Labels
	// BestIndex is the first candidate with the highest score, once all have one.
	BestIndex   int
	IsDone      bool
	Diagnostics diagnostic.List
}

// SizeBytes estimates the memory of r, excluding its data sets.
func (r *Result) SizeBytes() int {
	size := 0
	for _, candidate := range r.Candidates {
		if candidate.Sweep != nil {
			size += candidate.Sweep.SizeBytes()
		}
	}
	return size
}

// ranker builds a Result.
type ranker struct {
	Result
	inputs     []Input
	options    Options
	onSnapshot func(*Result)

	// firstNeighbors has the neighbors of each query in the first candidate. It is nil if they are undefined.
	firstNeighbors [][]int32
	// search is that of any candidate, for its split. outcomes has one entry for each scored candidate.
	search   *knn.SearchResult
	outcomes []*knn.Outcome
}

// stage computes some results of each candidate, in order.
type stage struct {
	name string
	// endProgress is the fraction of the work at which the stage ends, if there are labels.
	endProgress float64
	run         func(ctx context.Context, index int) error
}

// Run ranks inputs, which must have the same rows in the same order. Labels and groups come from
// any input that has them. onSnapshot, which may be nil, is called after each new result.
func Run(ctx context.Context, inputs []Input, options Options, onSnapshot func(*Result)) (*Result, error) {
	const minRowCount = 2
	if len(inputs) == 0 {
		return nil, errors.New("there are no candidates to rank")
	}
	if options.Vote.Scoring == knn.ScoreAUC {
		return nil, diagnostic.ForOption(diagnostic.Scoring, "auc has no paired test, so it cannot rank candidates").WithFix(diagnostic.Scoring, string(knn.ScoreBalanced), "")
	}
	r := &ranker{options: options, onSnapshot: onSnapshot, BestIndex: NoCandidate, RowCount: inputs[0].Data.Len()}
	if r.RowCount < minRowCount {
		return nil, fmt.Errorf("ranking needs at least %d rows, and %s has %d", minRowCount, inputs[0].Name, r.RowCount)
	}
	var err error
	if r.inputs, err = alignInputs(inputs, &r.Diagnostics); err != nil {
		return nil, err
	}
	r.Labels = r.inputs[0].Data.Labels
	for _, input := range r.inputs {
		r.Candidates = append(r.Candidates, Candidate{Name: input.Name, Dims: countDims(input.Data), EffectiveRank: math.NaN(), NeighborOverlap: math.NaN()})
	}
	r.publishSnapshot()
	if err := r.runStages(ctx); err != nil {
		return nil, err
	}
	r.IsDone = true
	return new(r.Result), nil
}

func countDims(data *dataset.Dataset) int {
	dimCount := data.X.Cols()
	for _, graph := range data.Graphs {
		dimCount = max(dimCount, graph.NodeCount())
	}
	return dimCount
}

// runStages computes the cheapest results first.
func (r *ranker) runStages(ctx context.Context) error {
	stages := []stage{{"checking", 0.05, r.measureHealth}, {"scoring", 0.3, r.scoreCandidate}, {"matching neighbours of", 0.35, r.measureOverlap}, {"sweeping", 1, r.sweepCandidate}}
	if r.Labels == nil {
		stages = []stage{{"checking", 0.5, r.measureHealth}, {"matching neighbours of", 1, r.measureOverlap}}
	}
	startProgress := 0.0
	for _, stage := range stages {
		stageCtx := work.WithProgressRange(ctx, "", startProgress, stage.endProgress)
		for i, input := range r.inputs {
			if err := stage.run(work.WithItemRange(stageCtx, stage.name+" "+input.Name, i, i+1, len(r.inputs)), i); err != nil {
				return fmt.Errorf("%s: %w", input.Name, err)
			}
			r.publishSnapshot()
		}
		startProgress = stage.endProgress
	}
	return nil
}

func (r *ranker) publishSnapshot() {
	if r.onSnapshot != nil {
		snapshot := r.Result
		snapshot.Candidates, snapshot.Diagnostics = slices.Clone(r.Candidates), slices.Clone(r.Diagnostics)
		r.onSnapshot(&snapshot)
	}
}

func (r *ranker) measureHealth(ctx context.Context, index int) error {
	data, candidate := r.inputs[index].Data, &r.Candidates[index]
	if err := r.options.KNN.ValidateForKind(data.Kind); err != nil {
		return err
	}
	report, err := health.Measure(ctx, data)
	if err != nil {
		return err
	}
	candidate.Health, candidate.CanCollapse = report, health.Applies(data)
	results, err := spectrum.Analyze(ctx, data, spectrum.Options{Config: r.options.KNN.Config, Adjacency: r.options.KNN.Adjacency, NoCenter: candidate.CanCollapse})
	if err != nil {
		return err
	}
	candidate.SingularValues, candidate.EffectiveRank = results[0].Values, results[0].Estimates.EffectiveRank
	if results[0].Rank() == 0 {
		candidate.EffectiveRank = 0
	}
	return nil
}
