package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
	"elbow/analysis/knn"
	"elbow/analysis/rank"
	"elbow/loaders"
	"elbow/tui/job"
	"elbow/tui/option"
)

// RankCandidate is a loaded candidate of a ranking.
type RankCandidate struct {
	*Input
	// Title is the name of the candidate in the ranking.
	Title string
	// Array is the array of Path that holds the candidate, if Path has several candidates.
	Array string
}

// Ranking is the comparison of candidates. It is partial while it runs.
type Ranking struct {
	*rank.Result
	// Inputs is parallel to Result.Candidates.
	Inputs []RankCandidate
	Vote   knn.Vote
	// OmittedArrays describes each array that is no candidate, because of its row count or its values.
	OmittedArrays []string
}

// Rank compares the data sets at paths. An archive supplies all its candidate arrays if it is the
// only path, or if its loader could only guess which of them holds the samples. A label file among
// paths, as a shell pattern includes it, supplies the labels.
func Rank(e *Executor, paths []string, settings *option.Settings) *Ranking {
	if index := slices.IndexFunc(paths, loaders.IsLabelFile); index >= 0 && len(paths) > 1 && cmp.Or(settings.Read.Labels, paths[index]) == paths[index] {
		settings = new(*settings)
		settings.Read.Labels, paths = paths[index], slices.Concat(paths[:index], paths[index+1:])
	}
	if settings.Test != "" && len(paths) > 1 {
		e.markIncomplete(diagnostic.ForOption(diagnostic.Test, "is one file, so it needs one path with the same arrays, not %d paths; each path may have a test part of its own", len(paths)))
		return nil
	}
	inputs := loadSharingRoles(e, paths, settings)
	if inputs == nil {
		return nil
	}
	ranking := Ranking{Vote: settings.RankOptions().Vote}
	for _, input := range inputs {
		arrays, omitted := partitionArrays(input.Dataset)
		isGuessed := slices.ContainsFunc(input.LoadInfo.Decisions, func(d dataset.Decision) bool { return d.Flag == "--array" && d.IsSignificant })
		if settings.Read.Array != "" || len(paths) > 1 && !isGuessed {
			arrays, omitted = nil, nil
		}
		if len(paths) == 1 && len(arrays) == 1 && len(omitted) > 0 {
			e.markIncomplete(fmt.Errorf("%s: %s has %d rows, but %s has %d: candidates must have the same rows",
				input.Path, arrays[0].Name, arrays[0].Shape[0], omitted[0].Name, omitted[0].Shape[0]))
			return nil
		}
		for _, array := range omitted {
			ranking.OmittedArrays = append(ranking.OmittedArrays, fmt.Sprintf("%s is no candidate: it has %d rows, not %d", array.Name, array.Shape[0], arrays[0].Shape[0]))
		}
		candidates, notes := loadArrays(e, input, arrays, len(paths) > 1)
		ranking.Inputs, ranking.OmittedArrays = append(ranking.Inputs, candidates...), append(ranking.OmittedArrays, notes...)
	}
	for i := range ranking.Inputs {
		ranking.Inputs[i].Input = EncodeForMetric(e, ranking.Inputs[i].Input, settings)
	}
	if !e.IsComplete() {
		return nil
	}
	return ranking.run(e, settings.RankOptions())
}

func (r Ranking) run(e *Executor, options rank.Options) *Ranking {
	inputs := make([]rank.Input, len(r.Inputs))
	var keys []job.Key
	for i, input := range r.Inputs {
		e.recordDataset(input.Dataset)
		inputs[i], keys = rank.Input{Name: input.Title, Data: input.Dataset}, append(keys, input.Key)
	}
	wrapResult := func(result *rank.Result) *Ranking {
		ranking := r
		ranking.Result = result
		return &ranking
	}
	return e.Run(job.Spec[*Ranking]{
		Key: job.NewKey(keys, "rank", options, r.OmittedArrays), Stage: "ranking", SizeBytes: func(ranking *Ranking) int { return ranking.SizeBytes() },
		Run: func(ctx context.Context, publish func(*Ranking)) (*Ranking, error) {
			result, err := rank.Run(ctx, inputs, options, mapPublisher(publish, wrapResult))
			return wrapResult(result), err
		},
	}).Value
}
