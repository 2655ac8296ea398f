package saved

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"elbow/analysis/dataset"
	"elbow/analysis/spectrum"
	"elbow/analysis/work"
)

// Open reads the saved result at path, or the directory of saved results. It returns nil after
// a cheap check if path is anything else, such as data or an unreadable file.
//
// The graphs in a directory are merged into the populations that a single run would give, and
// precede its other results. Its moments are merged into one spectrum, which is first.
// An empty, truncated or invalid file counts as a failed graph.
func Open(ctx context.Context, path string) ([]Spectrum, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		files := listResultFiles(ctx, path)
		if len(files) == 0 {
			return nil, ctx.Err()
		}
		return openFiles(ctx, path, files)
	}
	if classifyFile(path) != resultFile {
		return nil, nil
	}
	if isMomentsFile(path) {
		return openFiles(ctx, filepath.Dir(path), []string{filepath.Base(path)})
	}
	spectra, err := readFile(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return spectra, nil
}

// openFiles returns the merged moments among files, and then the results of the documents.
func openFiles(ctx context.Context, directory string, files []string) ([]Spectrum, error) {
	var momentFiles, documentFiles []string
	for _, file := range files {
		if isMomentsFile(filepath.Join(directory, file)) {
			momentFiles = append(momentFiles, file)
		} else {
			documentFiles = append(documentFiles, file)
		}
	}
	if momentFiles == nil {
		return openDocuments(ctx, directory, documentFiles)
	}
	merged, err := openMoments(ctx, directory, momentFiles)
	if err != nil {
		return nil, err
	}
	var others []Spectrum
	if documentFiles != nil {
		others, err = openDocuments(ctx, directory, documentFiles)
	}
	return append([]Spectrum{merged}, others...), err
}

func readFile(path string) ([]Spectrum, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if len(content) == 0 {
		return nil, errors.New("the file is empty: its job failed or has not finished")
	}
	return decodeDocument(content)
}

// openDocuments reads and merges files, which are relative to directory.
func openDocuments(ctx context.Context, directory string, files []string) ([]Spectrum, error) {
	contents := make([][]Spectrum, len(files))
	readErrors := make([]error, len(files))
	progressCtx := work.WithProgressRange(ctx, "reading saved results", 0, 1)
	err := work.ParallelForWithProgress(progressCtx, len(files), func(_ context.Context, _, i int) error {
		path := filepath.Join(directory, files[i])
		contents[i], readErrors[i] = readFile(path)
		if errors.Is(readErrors[i], errNewerFormat) {
			return fmt.Errorf("%s: %w", path, readErrors[i])
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	var populations, others []Spectrum
	var failures []dataset.Rejection
	for i, file := range files {
		if readErrors[i] != nil {
			failures = append(failures, dataset.Rejection{File: file, Reason: readErrors[i].Error()})
		}
		for _, s := range contents[i] {
			if s.Population == nil {
				others = append(others, s)
				continue
			}
			s.Name = file // identifies the population in the errors of spectrum.Merge
			populations = append(populations, s)
		}
	}
	if len(populations) == 0 {
		return reportFailures(directory, others, failures)
	}
	merged, err := mergePopulations(directory, populations, failures)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", directory, err)
	}
	return append(merged, others...), nil
}

// mergePopulations names the merged results after directory. Each has the decisions of all populations.
func mergePopulations(directory string, populations []Spectrum, failures []dataset.Rejection) ([]Spectrum, error) {
	parts := make([]*spectrum.Result, len(populations))
	for i, population := range populations {
		parts[i] = population.Result
	}
	results, err := spectrum.Merge(getDirectoryName(directory), parts, failures)
	if err != nil {
		return nil, err
	}
	decisions := collectDecisions(populations)
	merged := make([]Spectrum, len(results))
	for i, result := range results {
		merged[i] = Spectrum{Result: result, Decisions: decisions}
	}
	return merged, nil
}

// getDirectoryName returns the last element of the absolute path of directory.
func getDirectoryName(directory string) string {
	if absolute, err := filepath.Abs(directory); err == nil {
		directory = absolute
	}
	return filepath.Base(directory)
}

// reportFailures adds failures to the diagnostics of spectra, which have no load report. If
// spectra is empty, the first failure is the error.
func reportFailures(directory string, spectra []Spectrum, failures []dataset.Rejection) ([]Spectrum, error) {
	if len(spectra) == 0 {
		return nil, fmt.Errorf("%s: %s", filepath.Join(directory, failures[0].File), failures[0].Reason)
	}
	for _, failure := range failures {
		spectra[0].Diagnostics.Addf("left out %s: %s", failure.File, failure.Reason)
	}
	return spectra, nil
}
