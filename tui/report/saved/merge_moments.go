package saved

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"

	"elbow/analysis/diagnostic"
	"elbow/analysis/preprocess"
	"elbow/analysis/spectrum"
	"elbow/analysis/work"
)

// momentMerger accumulates moments files, one in memory at a time.
type momentMerger struct {
	total          *Moments
	firstFile      string
	isMerged       map[string]bool
	duplicateFiles []string
}

// openMoments returns the spectrum of the stacked rows of files, which are relative to directory.
// Any unreadable file is an error, because the result would lack its rows.
func openMoments(ctx context.Context, directory string, files []string) (Spectrum, error) {
	const readProgress = 0.8
	merger := momentMerger{isMerged: map[string]bool{}}
	readCtx := work.WithProgressRange(ctx, "merging moments", 0, readProgress)
	for i, file := range files {
		work.ReportProgress(readCtx, float64(i)/float64(len(files)))
		moments, err := readMoments(ctx, filepath.Join(directory, file))
		if err != nil {
			return Spectrum{}, err
		}
		if err := merger.addFile(file, moments); err != nil {
			return Spectrum{}, fmt.Errorf("%s: %w", directory, err)
		}
	}
	total := merger.total
	if len(files) > 1 {
		total.Name = getDirectoryName(directory)
	}
	merged, err := total.Analyze(work.WithProgressRange(ctx, "decomposing", readProgress, 1), spectrum.Options{})
	if err != nil {
		return Spectrum{}, err
	}
	if len(total.Digests) > 1 {
		merged.Diagnostics.Addf("merged from the moments of %d shards", len(total.Digests))
	}
	if len(merger.duplicateFiles) > 0 {
		merged.Diagnostics.Addf("shards saved more than once count once: %d left out, such as %s", len(merger.duplicateFiles), merger.duplicateFiles[0])
	}
	if total.CollapsedCount > 0 {
		merged.Diagnostics.Addf("shards that have collapsed: %d of %d; elbow info on one states how", total.CollapsedCount, len(total.Digests))
	}
	return merged, nil
}

func (m *momentMerger) addFile(file string, moments *Moments) error {
	newDigests := slices.DeleteFunc(slices.Clone(moments.Digests), func(digest string) bool { return m.isMerged[digest] })
	for _, digest := range newDigests {
		m.isMerged[digest] = true
	}
	if m.total == nil {
		m.total, m.firstFile = moments, file
		return nil
	}
	if err := diagnostic.CheckEqualOptions(m.firstFile, m.total.collectOptions(), file, moments.collectOptions()); err != nil {
		return err
	}
	if err := m.total.CheckSameColumns(moments.Moments); err != nil {
		return fmt.Errorf("cannot merge %s and %s, whose columns differ: %w", m.firstFile, file, err)
	}
	switch {
	case len(newDigests) == 0:
		m.duplicateFiles = append(m.duplicateFiles, file)
		return nil
	case len(newDigests) < len(moments.Digests):
		return fmt.Errorf("cannot merge %s: earlier files have %d of its %d shards", file, len(moments.Digests)-len(newDigests), len(moments.Digests))
	}
	m.total.Merge(moments.Moments)
	m.total.Digests = append(m.total.Digests, newDigests...)
	m.total.CollapsedCount += moments.CollapsedCount
	m.total.Decisions = collectDecisions([]Spectrum{{Decisions: m.total.Decisions}, {Decisions: moments.Decisions}})
	return nil
}

// collectOptions returns the value of each option that must be equal in shards to merge.
func (m *Moments) collectOptions() map[string]string {
	values := map[string]string{
		string(diagnostic.Transform): string(m.Profile.Transform),
		string(diagnostic.Scale):     string(cmp.Or(m.Scale, preprocess.ScaleAuto)),
		"no-center":                  strconv.FormatBool(m.NoCenter),
	}
	maps.Copy(values, m.ReadingFlags)
	return values
}
