package app

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"elbow/analysis/dataset"
	"elbow/loaders"
	"elbow/tui/option"
)

// archiveInput is a data set with the settings that loaded it.
type archiveInput struct {
	RankCandidate
	settings option.Settings
}

// loadSharingRoles loads paths, or returns nil until all are loaded. The label and the group that
// settings name need to exist in only one of them.
func loadSharingRoles(e *Executor, paths []string, settings *option.Settings) []archiveInput {
	inputs := make([]archiveInput, len(paths))
	loadErrors := make([]error, len(paths))
	for i, path := range paths {
		inputs[i].settings = *settings
		inputs[i].Input, loadErrors[i] = loadDefaultArray(e, path, settings)
	}
	hasRoles := slices.ContainsFunc(inputs, func(input archiveInput) bool { return input.Input != nil })
	for i, path := range paths {
		input := &inputs[i]
		if loadErrors[i] != nil && hasRoles && !errors.Is(loadErrors[i], context.Canceled) {
			read := &input.settings.Read
			read.Label, read.Group = disableIfNamed(read.Label), disableIfNamed(read.Group)
			var retryErr error
			if input.Input, retryErr = tryLoad(e, path, &input.settings); retryErr == nil {
				loadErrors[i] = nil
			}
		}
		if input.Input == nil {
			e.markIncomplete(loadErrors[i])
		}
	}
	if !e.IsComplete() {
		return nil
	}
	for i := range inputs {
		input := &inputs[i]
		input.Title = input.Name
		if slices.ContainsFunc(inputs, func(other archiveInput) bool { return other.Name == input.Name && other.Path != input.Path }) {
			input.Title = input.Path
		}
	}
	return inputs
}

// loadDefaultArray is tryLoad. If the array that the loader selects does not fit the labels, but
// other arrays are candidates, it loads the first of those.
func loadDefaultArray(e *Executor, path string, settings *option.Settings) (*Input, error) {
	input, err := tryLoad(e, path, settings)
	if err == nil || settings.Read.Array != "" || errors.Is(err, context.Canceled) {
		return input, err
	}
	retry := *settings
	retry.Read.Label, retry.Read.Group, retry.Read.Labels = loaders.None, loaders.None, ""
	unlabeled, retryErr := tryLoad(e, path, &retry)
	switch {
	case unlabeled == nil && retryErr == nil:
		return nil, nil
	case unlabeled == nil || !unlabeled.HasCandidateArrays():
		return nil, err
	}
	arrays, _ := partitionArrays(unlabeled.Dataset)
	retry = *settings
	retry.Read.Array = arrays[0].Name
	return tryLoad(e, path, &retry)
}

// tryLoad is loadParts that leaves the status of e unchanged. Both results are nil while it runs.
func tryLoad(e *Executor, path string, settings *option.Settings) (*Input, error) {
	attempt := e.Detach()
	input := loadParts(attempt, path, settings)
	return input, attempt.Err()
}

func disableIfNamed(column string) string {
	if column == "" {
		return ""
	}
	return loaders.None
}

// loadArrays loads each of arrays from the path of input, or returns input itself if there are fewer
// than two. An array that cannot be read, such as a checkpoint of NaNs, gets a note in place of a candidate.
func loadArrays(e *Executor, input archiveInput, arrays []dataset.ArrayInfo, shouldPrefixTitles bool) (candidates []RankCandidate, notes []string) {
	if len(arrays) < 2 {
		return []RankCandidate{input.RankCandidate}, nil
	}
	var lastErr error
	for _, array := range arrays {
		title := array.Name
		if shouldPrefixTitles {
			title = input.Title + ":" + array.Name
		}
		input.settings.Read.Array = array.Name
		loaded, err := tryLoad(e, input.Path, &input.settings)
		switch {
		case loaded != nil:
			candidates = append(candidates, RankCandidate{Input: loaded, Title: title, Array: array.Name})
		case err == nil || errors.Is(err, context.Canceled):
			e.markIncomplete(err)
		case input.settings.Test != "":
			e.markIncomplete(fmt.Errorf("%s: %w", title, err))
		default:
			notes, lastErr = append(notes, title+" is no candidate: "+option.FormatError(err)), err
		}
	}
	if len(notes) == len(arrays) {
		e.markIncomplete(lastErr)
	}
	return candidates, notes
}
