package assemble

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
	"elbow/loaders/internal/config"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/infer"
	"elbow/loaders/internal/source"
)

// labelFile holds labels and groups that are stored apart from their samples.
type labelFile struct {
	labels, groups *dataset.Labels
	// table is set if the file is one, and may have ids to join on.
	table *infer.Table
	// hasRequestedLabel and hasRequestedGroup say that those options name columns of this file.
	hasRequestedLabel, hasRequestedGroup bool
	frame.Log
}

// findLabelFile reads the file that Options.Labels names, or else the companions of parsed.paths.
func (l Loader) findLabelFile(ctx context.Context, parsed *parsedFile) (*labelFile, error) {
	switch {
	case l.Options.Label == config.None:
		return nil, nil
	case l.Options.Labels != "":
		return l.readLabelFiles(ctx, []string{l.Options.Labels}, parsed.rowCount())
	case parsed.Table != nil && (l.Options.Label != "" && l.reference == nil || infer.HasNamedLabel(parsed.Table)):
		return nil, nil
	}
	paths := l.findCompanions(parsed.paths, infer.LabelNames)
	if len(paths) == 0 {
		return nil, nil
	} else if len(paths) < len(parsed.paths) {
		return nil, fmt.Errorf("only %d of the %d shards have a label file; --label none reads them without labels", len(paths), len(parsed.paths))
	}
	l.Options.Label, l.Options.Group = "", ""
	file, err := l.readLabelFiles(ctx, paths, parsed.rowCount())
	// Beside a table, such a file may be a list of the classes instead.
	if parsed.Table != nil && (err != nil || file.labels != nil && len(file.labels.ClassIndices) != parsed.rowCount()) {
		parsed.Warnf("%s does not have a label for each row, and is not used", filepath.Base(paths[0]))
		return nil, ctx.Err()
	}
	return file, err
}

// attachGroupFile gives d, if it has no groups, those of the companions of paths, such as
// subject_train.txt beside X_train.txt.
func (l Loader) attachGroupFile(ctx context.Context, d *unshapedDataset, paths []string) error {
	companions := l.findCompanions(paths, infer.GroupNames)
	if l.Options.Group != "" || d.Groups != nil || len(companions) < max(1, len(paths)) {
		return nil
	}
	l.Options.Label = ""
	file, err := l.readLabelFiles(ctx, companions, d.selection.TotalCount)
	if err != nil || file.labels == nil || len(file.labels.ClassIndices) != d.selection.TotalCount {
		d.LoadInfo.Diagnostics.Addf("%s does not have a group for each row, and is not used", filepath.Base(companions[0]))
		return ctx.Err()
	}
	groups := labelFile{groups: file.labels, table: file.table}
	groups.Decide(newCompanionDecision(file.labels, dataset.RoleGroup, companions[0], "--group none"))
	return groups.attach(d)
}

func newCompanionDecision(labels *dataset.Labels, role dataset.Role, path, flag string) dataset.Decision {
	return dataset.Decision{Subject: labels.Name, Outcome: string(role), Rule: "companion-file", Evidence: "it comes from " + DisplayName(path), Flag: flag}
}

// findCompanions returns the companion of each of paths that has one.
func (l Loader) findCompanions(paths []string, companionNames func(string) []string) (companions []string) {
	listings := map[string][]string{}
	for _, path := range paths {
		if companion := l.findCompanion(path, companionNames, listings); companion != "" {
			companions = append(companions, companion)
		}
	}
	return companions
}

// findCompanion returns the file beside path that has one of companionNames, or "". listings
// caches the data files of each directory.
func (l Loader) findCompanion(path string, companionNames func(string) []string, listings map[string][]string) string {
	directory, name := filepath.Split(path)
	if len(companionNames(infer.Stem(name))) == 0 {
		return ""
	}
	if listings[directory] == nil {
		listing, _ := l.ListDirectory(cmp.Or(directory, ".")) // an unreadable directory has no companion
		listings[directory] = slices.Concat(listing.Files, slices.DeleteFunc(listing.Directories, func(name string) bool { return !l.MayBeDataFile(name) }))
	}
	companion := infer.FindCompanionFile(name, listings[directory], companionNames)
	// Some archives put each file in a directory of the same name.
	if parent := filepath.Clean(directory); companion == "" && directory != "" && infer.Stem(filepath.Base(parent)) == infer.Stem(name) {
		return l.findCompanion(parent, companionNames, listings)
	} else if companion == "" {
		return ""
	}
	companion = filepath.Join(directory, companion)
	if entries, err := os.ReadDir(companion); err == nil && len(entries) == 1 {
		return filepath.Join(companion, entries[0].Name())
	} else if err == nil {
		return ""
	}
	return companion
}

// readLabelFiles reads and concatenates label files. sampleCount is 0 if it is unknown.
func (l Loader) readLabelFiles(ctx context.Context, paths []string, sampleCount int) (*labelFile, error) {
	files := make([]*labelFile, len(paths))
	for i, path := range paths {
		err := l.WithFile(work.WithoutProgress(ctx), path, func(ctx context.Context, file *source.File) (err error) {
			files[i], err = l.readLabelFile(ctx, file, DisplayName(path), sampleCount)
			return err
		})
		if err != nil || files[i].labels == nil {
			return files[i], err
		}
	}
	all := files[0]
	if len(files) > 1 {
		var texts []string
		for _, file := range files {
			for row := range file.labels.ClassIndices {
				texts = append(texts, file.labels.Text(row))
			}
		}
		all = &labelFile{labels: dataset.NewLabels(all.labels.Name, texts)}
	}
	all.Decide(newCompanionDecision(all.labels, dataset.RoleLabel, paths[0], "--label none"))
	return all, nil
}

func (l Loader) readLabelFile(ctx context.Context, file *source.File, name string, sampleCount int) (*labelFile, error) {
	parsed, err := l.parseLabelFile(ctx, file, sampleCount)
	if err != nil {
		return nil, err
	}
	if parsed.Table == nil {
		a, err := infer.Archive(parsed.Arrays).FindLabelArray(l.Options.Label)
		if err != nil {
			return nil, err
		}
		labels, err := a.ReadLabels(ctx, name)
		return &labelFile{labels: labels}, err
	}
	result := &labelFile{hasRequestedLabel: l.Options.Label != "", hasRequestedGroup: config.FindName(parsed.Table.Keys(), l.Options.Group) >= 0}
	opt := config.Options{Label: l.Options.Label, Encoding: l.Options.Encoding, Spelling: l.Options.Spelling}
	if result.hasRequestedGroup || l.Options.Group == config.None {
		opt.Group = l.Options.Group
	}
	if result.table, err = infer.NewTable(ctx, parsed.Table, opt); err != nil {
		return nil, err
	}
	if err := result.table.InferLabelFileRoles(ctx); err != nil {
		return nil, err
	}
	if result.labels, err = result.table.ReadLabels(ctx, result.table.Label); err != nil {
		return nil, err
	}
	if result.labels != nil && !parsed.Table.HasNames() {
		result.labels.Name = name
	}
	result.groups, err = result.table.ReadLabels(ctx, result.table.Group)
	return result, err
}

// parseLabelFile parses file with or without a header, whichever gives sampleCount rows. The
// count is the best evidence of whether the first text in a column of texts is its name.
func (l Loader) parseLabelFile(ctx context.Context, file *source.File, sampleCount int) (*parsedFile, error) {
	plain := l.withOptions(config.Options{Kind: dataset.Table, Header: l.labelFileHeader})
	parsed, err := plain.parseFile(ctx, file, 0)
	switch {
	case err != nil || plain.Options.Header != "" || parsed.Table == nil || sampleCount == 0:
		return parsed, err
	case parsed.rowCount() == sampleCount+1 && !parsed.Table.HasNames():
		plain.Options.Header = config.HeaderYes
	case parsed.rowCount() == sampleCount-1 && parsed.Table.HasNames():
		plain.Options.Header = config.HeaderNo
	default:
		return parsed, nil
	}
	reparsed, err := plain.parseFile(ctx, file, 0)
	if err == nil && reparsed.rowCount() == sampleCount && infer.HasPlausibleLabelHeader(reparsed.Table) == (plain.Options.Header == config.HeaderYes) {
		return reparsed, nil
	}
	return parsed, nil
}

// attach gives d the labels of its rows: by id if both files have ids, else by position.
func (f *labelFile) attach(d *unshapedDataset) (err error) {
	var rows []int32
	if d.table != nil && f.table != nil {
		if rows, err = infer.JoinLabels(d.table, f.table); err != nil {
			return err
		}
	}
	for _, labels := range []*dataset.Labels{f.labels, f.groups} {
		if labels != nil && rows == nil && len(labels.ClassIndices) != d.selection.TotalCount {
			return fmt.Errorf("found %d samples but %d labels in %s; --label none reads the samples without labels", d.selection.TotalCount, len(labels.ClassIndices), labels.Name)
		}
	}
	if rows == nil {
		rows = d.selection.SourceRows
	}
	labels, groups := f.labels, f.groups
	if rows != nil {
		labels, groups = labels.Select(rows), groups.Select(rows)
	}
	attachColumn(d.Dataset, dataset.RoleLabel, labels)
	attachColumn(d.Dataset, dataset.RoleGroup, groups)
	if f.table != nil && f.table.Label == nil {
		d.LoadInfo.LabelChoices = f.table.LabelChoiceKeys()
	}
	addLog(d.Dataset, f.Log)
	return nil
}
