package app

import (
	"context"
	"fmt"

	"elbow/analysis/knn"
	"elbow/analysis/sweep"
	"elbow/tui/job"
)

// Search is the result of a neighbor search. It is partial while the search runs.
type Search struct {
	*knn.SearchResult
	Input *Input
	// IsDone reports that the neighbors of all scored rows are known.
	IsDone bool
	key    job.Key
}

// SearchNeighbors finds the neighbors of the scored rows of input.
func SearchNeighbors(e *Executor, input *Input, options knn.Options) *Search {
	if input == nil {
		return nil
	}
	return runSearch(e, input, job.NewKey(input.Key, "search", options), "searching",
		func(ctx context.Context, publish func(*knn.SearchResult)) (*knn.SearchResult, error) {
			result, err := knn.Search(ctx, input.Dataset, options, publish)
			return result, input.wrapError(err)
		})
}

// SuggestK adds the neighbors that select k to a search that was run with NoSuggest. It
// returns search itself until they are known.
func SuggestK(e *Executor, search *Search) *Search {
	if search == nil || !search.IsDone {
		return search
	}
	extended := runSearch(e, search.Input, job.NewKey(search.key, "suggest"), "suggesting k",
		func(ctx context.Context, _ func(*knn.SearchResult)) (*knn.SearchResult, error) {
			return search.SuggestK(ctx)
		})
	if extended == nil {
		return search
	}
	return extended
}

func runSearch(e *Executor, input *Input, key job.Key, stage string, run func(context.Context, func(*knn.SearchResult)) (*knn.SearchResult, error)) *Search {
	result := e.Run(job.Spec[*knn.SearchResult]{Key: key, Stage: stage, SizeBytes: (*knn.SearchResult).SizeBytes, Run: run})
	if result.Value == nil {
		return nil
	}
	return &Search{SearchResult: result.Value, Input: input, IsDone: result.Done, key: key}
}

// wrapError prefixes err with the path of the input. It returns nil if err is nil.
func (input *Input) wrapError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", input.Path, err)
}

// Curve is the score for each k under one voting rule.
type Curve struct {
	*knn.Curve
	Input *Input
	// Tuned is the outcome with k selected on training rows. It is nil until k is suggested.
	Tuned *knn.Outcome
	// PermutationTest is set by PermuteCurve.
	PermutationTest *knn.PermutationTest
	key             job.Key
	// isComplete reports that every row is scored.
	isComplete bool
}

// ScoreCurve counts the votes of the neighbors in search.
func ScoreCurve(e *Executor, search *Search, vote knn.Vote) *Curve {
	if search == nil {
		return nil
	}
	key := job.NewKey(search.key, "curve", vote, search.ScoredRowCount(), search.IsDone)
	return e.Run(job.Spec[*Curve]{
		Key: key, Stage: "voting",
		SizeBytes: func(curve *Curve) int { return curve.Result.SizeBytes() },
		Run: func(context.Context, func(*Curve)) (*Curve, error) {
			curve := search.Score(vote)
			return &Curve{Curve: curve, Input: search.Input, Tuned: curve.TunedOutcome(), key: key, isComplete: search.IsDone}, nil
		},
	}).Value
}

// ResolveK returns requestedK, or the suggested k if requestedK is 0, clamped to the curve.
func (c *Curve) ResolveK(requestedK int) int {
	if requestedK == 0 {
		requestedK = c.SuggestedK
	}
	return max(1, min(requestedK, len(c.Points)))
}

// ComputeOutcome returns the predictions at requestedK, or the tuned outcome if requestedK is 0.
func ComputeOutcome(e *Executor, curve *Curve, requestedK int) *knn.Outcome {
	const bytesPerPrediction = 100
	if curve == nil {
		return nil
	}
	if requestedK == 0 && curve.Tuned != nil {
		return curve.Tuned
	}
	// The search retains enough neighbors for a requested k past the end of the curve.
	k := max(curve.ResolveK(requestedK), min(requestedK, curve.Result.NeighborCount()))
	return e.Run(job.Spec[*knn.Outcome]{
		Key: job.NewKey(curve.key, k), Stage: "voting",
		SizeBytes: func(outcome *knn.Outcome) int { return bytesPerPrediction * len(outcome.Predictions) },
		Run:       func(context.Context, func(*knn.Outcome)) (*knn.Outcome, error) { return curve.OutcomeAt(k), nil },
	}).Value
}

// Sweep is the score for each k and each number of dimensions under one voting rule.
type Sweep struct {
	*sweep.Result
	Input *Input
	Vote  knn.Vote
	// key is empty until the sweep is complete.
	key job.Key
}

// RunSweep runs the sweep on input. The result is partial while it runs. If only options.Vote
// differs from a cached sweep, the votes are counted again without a new search.
func RunSweep(e *Executor, input *Input, options sweep.Options) *Sweep {
	if input == nil {
		return nil
	}
	wrapResult := func(result *sweep.Result) *Sweep { return &Sweep{Result: result, Input: input, Vote: options.Vote} }
	key := job.NewKey(input.Key, "sweep", options.KNN, options.Dims)
	votedKey := job.NewKey(key, options.Vote)
	wrapComplete := func(result *sweep.Result) *Sweep {
		return &Sweep{Result: result, Input: input, Vote: options.Vote, key: votedKey}
	}
	searched := e.Run(job.Spec[*Sweep]{
		Key: key, Stage: "sweeping",
		SizeBytes: func(result *Sweep) int { return result.SizeBytes() },
		Run: func(ctx context.Context, publish func(*Sweep)) (*Sweep, error) {
			result, err := sweep.Run(ctx, input.Dataset, options, mapPublisher(publish, wrapResult))
			return wrapComplete(result), input.wrapError(err)
		},
	})
	if searched.Value == nil || searched.Value.Vote == options.Vote {
		return searched.Value
	}
	if !searched.Done {
		return nil
	}
	return e.Run(job.Spec[*Sweep]{
		Key: votedKey, Stage: "voting",
		Run: func(context.Context, func(*Sweep)) (*Sweep, error) {
			return wrapComplete(searched.Value.Score(options.Vote)), nil
		},
	}).Value
}
