package assemble

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/format"
	"elbow/loaders/internal/format/images"
	"elbow/loaders/internal/format/unsupported"
	"elbow/loaders/internal/infer"
	"elbow/loaders/internal/source"
)

// Listing holds the names in one directory, in natural order.
type Listing struct {
	// Files may hold data, and Images are named like PNG or JPEG files.
	Files, Images, Directories []string
	// Unsupported has the files of a known format that is not read.
	Unsupported []string
	// IsZarr marks a Zarr array or group, whose entries are not listed.
	IsZarr bool
}

// MayBeDataFile reports whether the name of a file allows it to have one of l.Formats.
func (l Loader) MayBeDataFile(path string) bool {
	extension := infer.Extension(path)
	isSupported := slices.ContainsFunc(l.Formats, func(f format.Format) bool { return slices.Contains(f.Extensions, extension) })
	return infer.MayBeDataFile(path, isSupported)
}

// ListDirectory follows links, and omits hidden entries, pipes, devices and files that cannot be data.
func (l Loader) ListDirectory(directory string) (listing Listing, err error) {
	entries, err := os.ReadDir(directory)
	if slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return unsupported.IsZarrMetadataName(entry.Name()) }) {
		return Listing{IsZarr: true}, nil
	}
	for _, entry := range entries {
		mode := entry.Type()
		if mode&fs.ModeSymlink != 0 {
			if info, err := os.Stat(filepath.Join(directory, entry.Name())); err == nil {
				mode = info.Mode()
			}
		}
		switch {
		case mode.IsDir() && !infer.IsExcludedDirectory(entry.Name()):
			listing.Directories = append(listing.Directories, entry.Name())
		case mode.IsRegular() && l.MayBeDataFile(entry.Name()):
			listing.Files = append(listing.Files, entry.Name())
		case mode.IsRegular() && !strings.HasPrefix(entry.Name(), "."):
			listing.addOtherFile(entry.Name())
		}
	}
	if slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == infer.HuggingFaceInfoName }) {
		listing.Files = slices.DeleteFunc(listing.Files, infer.IsHuggingFaceStateName)
	}
	if main := slices.DeleteFunc(slices.Clone(listing.Files), infer.IsAuxiliaryName); len(main)+len(listing.Directories) > 0 {
		listing.Files = main
	}
	slices.SortFunc(listing.Files, dataset.CompareNatural)
	slices.SortFunc(listing.Images, dataset.CompareNatural)
	slices.SortFunc(listing.Directories, dataset.CompareNatural)
	return listing, source.TrimPathError(err)
}

// addOtherFile records a file that is no data file, if it is an image or has a known format.
func (l *Listing) addOtherFile(name string) {
	if slices.Contains(images.Extensions, strings.ToLower(filepath.Ext(name))) {
		l.Images = append(l.Images, name)
	} else if unsupported.FindByExtension(infer.Extension(name)) != nil {
		l.Unsupported = append(l.Unsupported, name)
	}
}

// VisitedSet holds the resolved paths of directories, so that symbolic links cannot form a cycle.
type VisitedSet map[string]bool

// Add reports whether directory can be resolved and is new to v.
func (v VisitedSet) Add(directory string) bool {
	resolved, err := filepath.EvalSymlinks(directory)
	if err == nil {
		resolved, err = filepath.Abs(resolved)
	}
	if err != nil || v[resolved] {
		return false
	}
	v[resolved] = true
	return true
}

// FileTree lists the data files below Root, by their relative paths.
type FileTree struct {
	Root  string
	Files []string
	// unreadable names the directories that could not be listed.
	unreadable []string
	visited    VisitedSet
	imageCount int
	// isZarr says that Root is a Zarr array or group.
	isZarr bool
}

// Walk lists the data files below root, at any depth.
func (l Loader) Walk(ctx context.Context, root string) (*FileTree, error) {
	tree := &FileTree{Root: root, visited: VisitedSet{}}
	return tree, l.walkDirectory(ctx, tree, "")
}

func (l Loader) walkDirectory(ctx context.Context, tree *FileTree, relative string) error {
	directory := filepath.Join(tree.Root, relative)
	if ctx.Err() != nil || !tree.visited.Add(directory) {
		return ctx.Err()
	}
	listing, err := l.ListDirectory(directory)
	if err != nil && relative == "" {
		return err
	} else if err != nil {
		tree.unreadable = append(tree.unreadable, relative)
	}
	tree.imageCount += len(listing.Images)
	tree.isZarr = tree.isZarr || listing.IsZarr && relative == ""
	tree.Files = append(tree.Files, JoinPaths(relative, listing.Files)...)
	for _, name := range listing.Directories {
		if relative == "" && name == infer.SyntheticDirectory && len(listing.Files)+len(listing.Directories) > 1 {
			continue
		}
		if err := l.walkDirectory(ctx, tree, filepath.Join(relative, name)); err != nil {
			return err
		}
	}
	return nil
}

// findSiblingDirectory returns a top-level directory with data other than the one that contains
// file. It returns "" if there is none, or if file is in the root.
func (t *FileTree) findSiblingDirectory(file string) string {
	own, _, isNested := strings.Cut(file, string(filepath.Separator))
	for _, other := range t.Files {
		if directory, _, found := strings.Cut(other, string(filepath.Separator)); isNested && found && directory != own {
			return directory
		}
	}
	return ""
}

// JoinPaths joins directory with each of names.
func JoinPaths(directory string, names []string) []string {
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = filepath.Join(directory, name)
	}
	return paths
}

// readDirectory reads the one data set that directory stands for.
func (l Loader) readDirectory(ctx context.Context, directory string) (*dataset.Dataset, error) {
	tree, err := l.Walk(ctx, directory)
	if err != nil {
		return nil, err
	} else if found := l.findDirectoryImages(ctx, tree); found != nil {
		return l.readImageDirectory(ctx, found)
	} else if tree.isZarr {
		return nil, unsupported.Zarr.Advice
	} else if len(tree.Files) == 0 {
		return nil, errors.New("the directory has no data files")
	}
	if tree.Files, err = dropRemovedDeltaFiles(directory, tree.Files); err != nil {
		return nil, err
	}
	paths := JoinPaths(directory, tree.Files)
	if matrices := FindTenXFiles(paths...); len(matrices) == 1 {
		return l.readTenX(ctx, matrices[0])
	} else if len(matrices) > 1 {
		return nil, fmt.Errorf("the directory has %d 10x matrices; open one, such as %s or %s", len(matrices), matrices[0].Matrix, matrices[1].Matrix)
	}
	if index := slices.IndexFunc(paths, IsTUEdgeFile); index >= 0 {
		if other := tree.findSiblingDirectory(tree.Files[index]); other != "" {
			return nil, fmt.Errorf("the directory has several data sets; open one, such as %s or %s", filepath.Dir(tree.Files[index]), other)
		}
		return l.readTU(ctx, paths[index])
	}
	topLevel := slices.DeleteFunc(slices.Clone(tree.Files), func(path string) bool { return strings.ContainsRune(path, filepath.Separator) })
	if len(topLevel) == 0 {
		topLevel = tree.Files
	}
	files, err := infer.SelectDataset(infer.GroupDatasetFiles(topLevel))
	// Only a training and test pair takes precedence over graphs in subdirectories.
	if err == nil && files.Test != nil {
		paths = JoinPaths(directory, files.Train)
	}
	if (l.Options.Kind == "" || l.Options.Kind == dataset.Graphs) && l.HoldsGraphs(ctx, paths) {
		return l.readPopulation(ctx, tree)
	}
	if err != nil {
		return nil, err
	}
	l.root = directory
	return l.readDatasetFiles(ctx, infer.DatasetFiles{Train: JoinPaths(directory, files.Train), Test: JoinPaths(directory, files.Test)})
}
