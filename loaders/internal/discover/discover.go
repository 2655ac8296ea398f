// Package discover finds the data sets below a directory, reading only the start of each file.
package discover

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/assemble"
	"elbow/loaders/internal/format/tenx"
	"elbow/loaders/internal/infer"
	"elbow/loaders/internal/message"
)

// Entry is a data set that can be opened, as far as names and headers describe it.
type Entry struct {
	// Path is the argument for loaders.Open.
	Path string
	// Description is set for the demos.
	Description string
	Kind        dataset.Kind
	Format      string
	// Shape is the number of samples, then the axes of one or the nodes of a graph. An axis that
	// the headers do not give is 0. A text table counts all of its columns.
	Shape []int
	Bytes int64
	Files int
	// HasTest marks an entry with an official test part.
	HasTest bool
	// Arrays lists the arrays of a container that can be opened, if it has more than one.
	Arrays []dataset.ArrayInfo
	// Advice is set for a known format that loaders.Open does not read, and says how to convert it.
	Advice error
	// Saved marks results of "scree --json", which loaders.Open does not read.
	Saved bool
	// Candidates lists the paths of the synthetic data sets that accompany this one.
	Candidates []string
	// IsStandalone marks a file that cannot be joined with others as a shard.
	IsStandalone bool
}

type scanner struct {
	assemble.Loader
	emit func(Entry)
}

// Scan calls emit for each data set below root, in breadth-first order. It skips whatever it
// cannot read, except root itself.
func Scan(ctx context.Context, loader assemble.Loader, root string, emit func(Entry)) error {
	s, visited := scanner{loader, emit}, assemble.VisitedSet{}
	for queue := []string{root}; len(queue) > 0 && ctx.Err() == nil; queue = queue[1:] {
		directory := queue[0]
		if !visited.Add(directory) && directory != root {
			continue
		}
		listing, err := s.ListDirectory(directory)
		if err != nil && directory == root {
			return message.InFile(root, err)
		}
		if entry, ok := s.describeImages(ctx, directory, listing); ok {
			emit(entry)
			s.scanFiles(ctx, directory, listing)
			continue
		}
		if entry, ok := s.describeNested(ctx, directory, listing); ok {
			emit(entry)
			continue
		}
		s.scanFiles(ctx, directory, listing)
		s.scanUnsupported(directory, listing)
		queue = append(queue, assemble.JoinPaths(directory, listing.Directories)...)
	}
	return ctx.Err()
}

// describeImages describes a directory of classes or of splits that hold images, without opening one.
func (s scanner) describeImages(ctx context.Context, directory string, listing assemble.Listing) (Entry, bool) {
	found := s.FindImages(ctx, directory, listing)
	if found == nil || !found.IsLabeledDataset(len(listing.Files)) {
		return Entry{}, false
	}
	entry := Entry{Kind: dataset.Images, Format: assemble.ImageFormatName, Shape: []int{len(found.Train.Paths), 0, 0}, HasTest: found.Test.Paths != nil}
	return withFiles(entry, directory, slices.Concat(found.Train.Paths, found.Test.Paths)), true
}

// describeNested describes a data set that has a directory for each subject, file, partition or split.
func (s scanner) describeNested(ctx context.Context, directory string, listing assemble.Listing) (Entry, bool) {
	const maxTopLevelFiles = 5
	if len(listing.Directories) < 2 || len(listing.Files) > maxTopLevelFiles {
		return Entry{}, false
	}
	haveSimilarNames, areFilesOrPartitions := true, true
	for _, name := range listing.Directories {
		_, _, isPartition := infer.ParsePartition(name)
		haveSimilarNames = haveSimilarNames && infer.ShardKey(name) == infer.ShardKey(listing.Directories[0])
		areFilesOrPartitions = areFilesOrPartitions && (isPartition || s.MayBeDataFile(name))
	}
	if _, err := os.Stat(filepath.Join(directory, infer.HuggingFaceSplitsName)); err == nil {
		areFilesOrPartitions = true
	}
	if !areFilesOrPartitions && (!haveSimilarNames || !s.containsGraphs(ctx, filepath.Join(directory, listing.Directories[0]))) {
		return Entry{}, false
	}
	tree, err := s.Walk(ctx, directory)
	if err != nil {
		return Entry{}, false
	} else if !areFilesOrPartitions {
		return s.describePopulation(ctx, directory, tree.Files)
	}
	files, err := infer.SelectDataset(infer.GroupDatasetFiles(tree.Files))
	if err != nil {
		return Entry{}, false
	}
	return s.describeDatasetFiles(ctx, directory, files)
}

func (s scanner) containsGraphs(ctx context.Context, directory string) bool {
	tree, err := s.Walk(ctx, directory)
	return err == nil && s.HoldsGraphs(ctx, assemble.JoinPaths(directory, tree.Files))
}

// scanFiles emits the data sets that the files of one directory form.
func (s scanner) scanFiles(ctx context.Context, directory string, listing assemble.Listing) {
	listing.Files = s.scanTenXFiles(ctx, directory, listing.Files)
	if entry, ok := s.describeWholeDirectory(ctx, directory, listing); ok {
		s.emit(entry)
		return
	}
	datasets := s.groupReadableFiles(ctx, directory, listing.Files)
	if files, err := infer.SelectDataset(datasets); err == nil && (files.Test != nil || len(datasets) == 1 && len(files.Train) > 1) {
		if entry, ok := s.describeDatasetFiles(ctx, directory, files); ok {
			datasets = slices.DeleteFunc(datasets, func(other infer.DatasetFiles) bool { return other.Train[0] == files.Train[0] })
			entry.Candidates = s.findCandidates(directory, files, datasets)
			s.emit(entry)
		}
	}
	for _, files := range datasets {
		for _, path := range assemble.JoinPaths(directory, slices.Concat(files.Train, files.Test)) {
			if entry, ok := s.describeFile(ctx, path); ok {
				s.emit(entry)
			} else if ctx.Err() != nil {
				return
			}
		}
	}
}

// scanTenXFiles emits each 10x matrix among names, and returns the other names.
func (s scanner) scanTenXFiles(ctx context.Context, directory string, names []string) []string {
	matrices := assemble.FindTenXFiles(assemble.JoinPaths(directory, names)...)
	for _, files := range matrices {
		names = slices.DeleteFunc(names, func(name string) bool { return slices.Contains(files.Paths(), filepath.Join(directory, name)) })
		path := files.Matrix
		if len(matrices) == 1 && len(names) == 0 {
			path = directory
		}
		if reader, err := s.ReadTenXNames(ctx, files); err == nil {
			s.emit(withFiles(Entry{Kind: dataset.Table, Format: tenx.DirectoryName, Shape: reader.Shape()}, path, files.Paths()))
		}
	}
	return names
}

// groupReadableFiles groups names into data sets. An unreadable file does not hide another format
// of the same data set, or its label file.
func (s scanner) groupReadableFiles(ctx context.Context, directory string, names []string) []infer.DatasetFiles {
	datasets := infer.GroupDatasetFiles(names)
	isUnreadable, listedCount := map[string]bool{}, 0
	for _, files := range datasets {
		listedCount += len(files.Train)
	}
	for i := 0; i < len(datasets) && listedCount < len(names); i++ {
		if _, ok := s.describeFile(ctx, filepath.Join(directory, datasets[i].Train[0])); !ok && ctx.Err() == nil {
			for _, name := range datasets[i].Train {
				isUnreadable[name] = true
			}
		}
	}
	if len(isUnreadable) == 0 {
		return datasets
	}
	return s.groupReadableFiles(ctx, directory, slices.DeleteFunc(slices.Clone(names), func(name string) bool { return isUnreadable[name] }))
}

// describeWholeDirectory describes a TU collection, a directory of saved results or a population.
func (s scanner) describeWholeDirectory(ctx context.Context, directory string, listing assemble.Listing) (Entry, bool) {
	paths := assemble.JoinPaths(directory, listing.Files)
	if slices.ContainsFunc(paths, assemble.IsTUEdgeFile) {
		return withFiles(Entry{Kind: dataset.Graphs, Format: "TU", Shape: []int{0, 0}}, directory, paths), true
	} else if len(paths) < 2 {
		return Entry{}, false
	}
	if !slices.ContainsFunc(paths, func(path string) bool { return infer.Extension(path) != ".json" && infer.Extension(path) != ".npz" }) {
		first, _ := s.describeFile(ctx, paths[0])
		last, _ := s.describeFile(ctx, paths[len(paths)-1])
		if first.Saved && last.Saved {
			return withFiles(first, directory, paths), true
		}
	}
	if s.HoldsGraphs(ctx, paths) {
		return s.describePopulation(ctx, directory, listing.Files)
	}
	return Entry{}, false
}

// findCandidates lists the data sets beside one named real, and those in the synthetic directory.
func (s scanner) findCandidates(directory string, original infer.DatasetFiles, others []infer.DatasetFiles) (paths []string) {
	for _, files := range others {
		if infer.IsRealName(original.Train[0]) {
			paths = append(paths, assemble.JoinPaths(directory, files.Train)...)
		}
	}
	synthetic := filepath.Join(directory, infer.SyntheticDirectory)
	listing, _ := s.ListDirectory(synthetic) // a missing or unreadable directory has no candidates
	for _, files := range infer.GroupDatasetFiles(listing.Files) {
		paths = append(paths, assemble.JoinPaths(synthetic, files.Train)...)
	}
	return paths
}

// describePopulation makes one entry of files that are mostly graphs.
func (s scanner) describePopulation(ctx context.Context, directory string, names []string) (Entry, bool) {
	paths := assemble.JoinPaths(directory, assemble.SelectPopulationFiles(names))
	if len(paths) < 2 || 2*len(paths) < len(names) {
		return Entry{}, false
	}
	first, _ := s.describeFile(ctx, paths[0])
	return withFiles(Entry{Kind: dataset.Graphs, Format: first.Format, Shape: []int{len(paths), 0}}, directory, paths), true
}

func (s scanner) describeDatasetFiles(ctx context.Context, directory string, files infer.DatasetFiles) (Entry, bool) {
	entry, ok := s.describeFile(ctx, filepath.Join(directory, files.Train[0]))
	if entry.IsStandalone && len(files.Train) > 1 {
		return Entry{}, false
	}
	entry.HasTest = files.Test != nil
	if len(files.Train) > 1 && entry.Shape != nil {
		entry.Shape[0] = 0
	}
	return withFiles(entry, directory, assemble.JoinPaths(directory, slices.Concat(files.Train, files.Test))), ok
}

// withFiles returns entry with its Path, and with the number and the total size of its files.
func withFiles(entry Entry, path string, files []string) Entry {
	entry.Path, entry.Files, entry.Bytes = path, len(files), 0
	for _, file := range files {
		if info, err := os.Stat(file); err == nil {
			entry.Bytes += info.Size()
		}
	}
	return entry
}
