package infer

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"elbow/loaders/internal/message"
)

// DatasetFiles lists the shards of one data set and those of its test part.
type DatasetFiles struct{ Train, Test []string }

// GroupDatasetFiles groups paths, which are in natural order, into data sets. It omits label
// and group files, which are found through their samples.
func GroupDatasetFiles(paths []string) []DatasetFiles {
	var keys []string
	pathsByKey := map[string][]string{}
	for _, path := range paths {
		key := datasetKey(path)
		if pathsByKey[key] == nil {
			keys = append(keys, key)
		}
		pathsByKey[key] = append(pathsByKey[key], path)
	}
	isCompanion := map[string]bool{}
	for _, key := range keys {
		for _, companionNames := range []func(string) []string{LabelNames, GroupNames, TestNames} {
			if companion := findCompanionKey(key, pathsByKey, companionNames); companion != "" {
				isCompanion[companion] = true
			}
		}
	}
	var datasets []DatasetFiles
	for _, key := range keys {
		if isCompanion[key] {
			continue
		}
		files := DatasetFiles{Train: selectOneFormat(pathsByKey[key], "")}
		if testKey := findCompanionKey(key, pathsByKey, TestNames); testKey != "" {
			files.Test = selectOneFormat(pathsByKey[testKey], Extension(files.Train[0]))
		}
		datasets = append(datasets, files)
	}
	return datasets
}

// findCompanionKey returns the first of companionNames(key) that has files, or "". It applies
// companionNames twice, because a word may occur twice, as in "train/train.csv".
func findCompanionKey(key string, pathsByKey map[string][]string, companionNames func(string) []string) string {
	candidates := companionNames(key)
	for _, candidate := range candidates {
		candidates = append(candidates, companionNames(candidate)...)
	}
	for _, candidate := range candidates {
		if pathsByKey[candidate] != nil {
			return candidate
		}
	}
	return ""
}

// extensionPreference orders the formats of a data set that exists in several. "" stands for
// every extension that is not listed.
var extensionPreference = []string{".ts", ".npz", ".npy", ".safetensors", ".parquet", ".arff", ".csv", ".tsv", ".jsonl", ".xlsx", "", ".txt", ".json", ".xml"}

// selectOneFormat keeps the paths with the preferred extension, or else with the best one. Of
// a file that exists both compressed and uncompressed, it keeps one.
func selectOneFormat(paths []string, preferred string) []string {
	rank := func(path string) int {
		if Extension(path) == preferred {
			return -1
		}
		return cmp.Or(slices.Index(extensionPreference, Extension(path))+1, slices.Index(extensionPreference, "")+1)
	}
	best := Extension(slices.MinFunc(paths, func(a, b string) int { return rank(a) - rank(b) }))
	isSeen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		stem, directory := Stem(filepath.Base(path)), filepath.Dir(path)
		key := strings.Join(splitWords(stem), " ")
		if directory != "." && Stem(filepath.Base(directory)) != stem {
			key += directory
		}
		if Extension(path) != best || isSeen[key] {
			return true
		}
		isSeen[key] = true
		return false
	})
}

// SelectDataset returns the data set that a directory stands for: the only one, else the only
// one with a test part, else the only one named train or real.
func SelectDataset(datasets []DatasetFiles) (DatasetFiles, error) {
	for _, accept := range []func(DatasetFiles) bool{
		func(DatasetFiles) bool { return true },
		func(files DatasetFiles) bool { return files.Test != nil },
		func(files DatasetFiles) bool { return len(TestNames(ShardKey(files.Train[0]))) > 0 },
	} {
		if first := slices.IndexFunc(datasets, accept); first >= 0 && !slices.ContainsFunc(datasets[first+1:], accept) {
			return datasets[first], nil
		}
	}
	names := make([]string, len(datasets))
	for i, files := range datasets {
		names[i] = filepath.ToSlash(files.Train[0])
	}
	return DatasetFiles{}, fmt.Errorf("the directory has %d data sets; open one of %s", len(datasets), message.List(names))
}

// FindCompanionFile returns the entry of names whose stem is among companionNames(Stem(name)),
// preferring the extension of name, or "".
func FindCompanionFile(name string, names []string, companionNames func(string) []string) string {
	for _, stem := range companionNames(Stem(name)) {
		found := ""
		for _, other := range names {
			if len(other) >= len(stem) && strings.EqualFold(Stem(other), stem) && (found == "" || Extension(other) == Extension(name)) {
				found = other
			}
		}
		if found != "" {
			return found
		}
	}
	return ""
}
