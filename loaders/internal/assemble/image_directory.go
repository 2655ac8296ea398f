package assemble

import (
	"context"
	"path/filepath"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
	"elbow/loaders/internal/config"
	"elbow/loaders/internal/format"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/infer"
	"elbow/loaders/internal/message"
)

// ImageFormatName is the format of an ImageDirectory.
const ImageFormatName = "image files"

// ImagePart is the images of a training or a test part.
type ImagePart struct {
	directory string
	Paths     []string
	// classes has the class of each path, or is nil if the images are in directory itself.
	classes []string
	// ClassCount counts the subdirectories with images.
	ClassCount int
	// skipped names the other subdirectories, and the images beside the classes.
	skipped []string
}

// ImageDirectory is a data set of image files. Test has no paths if there is no test part.
type ImageDirectory struct{ Train, Test ImagePart }

// FindImages returns the images of directory, which has that listing: in one subdirectory for each
// class or else directly in it, and optionally below "train" and "test". It returns nil if there are none.
func (l Loader) FindImages(ctx context.Context, directory string, listing Listing) *ImageDirectory {
	found := &ImageDirectory{}
	for _, name := range listing.Directories {
		if !infer.IsTrainName(name) {
			continue
		}
		found.Train = l.findImagePartIn(ctx, filepath.Join(directory, name))
		if test := config.FindName(listing.Directories, infer.HeldOutNames(name)...); test >= 0 && found.Train.Paths != nil {
			found.Test = l.findImagePartIn(ctx, filepath.Join(directory, listing.Directories[test]))
		}
		break
	}
	if found.Train.Paths == nil {
		found.Train = l.findImagePart(ctx, directory, listing)
	}
	if found.Train.Paths == nil {
		return nil
	}
	return found
}

// IsLabeledDataset reports whether d is a data set, and not the figures beside dataFileCount
// data files: it has classes or a test part, and many more images than that.
func (d *ImageDirectory) IsLabeledDataset(dataFileCount int) bool {
	const minImagesPerClass, minImagesPerDataFile = 3, 20
	imageCount := len(d.Train.Paths)
	hasStructure := d.Train.ClassCount > 1 || d.Test.Paths != nil
	return hasStructure && imageCount >= minImagesPerClass*d.Train.ClassCount && imageCount >= minImagesPerDataFile*dataFileCount
}

// listUnwrapped lists directory, or its only subdirectory if it has nothing else, as in "cat/images".
// An unreadable directory is empty.
func (l Loader) listUnwrapped(directory string) (string, Listing) {
	listing, _ := l.ListDirectory(directory)
	if len(listing.Directories) == 1 && len(listing.Images) == 0 {
		directory = filepath.Join(directory, listing.Directories[0])
		listing, _ = l.ListDirectory(directory)
	}
	return directory, listing
}

func (l Loader) findImagePartIn(ctx context.Context, directory string) ImagePart {
	listing, _ := l.ListDirectory(directory) // an unreadable directory has no images
	if part := l.findImagePart(ctx, directory, listing); part.Paths != nil {
		return part
	}
	directory, listing = l.listUnwrapped(directory)
	return l.findImagePart(ctx, directory, listing)
}

// findImagePart takes the subdirectories as classes if most of them hold images, and together more
// than directory itself. A subdirectory that holds mostly data files is no class.
func (l Loader) findImagePart(ctx context.Context, directory string, listing Listing) ImagePart {
	part, flat := ImagePart{directory: directory}, ImagePart{directory: directory}
	if len(listing.Images) > 0 {
		flat.Paths = JoinPaths(directory, listing.Images)
	}
	for _, class := range listing.Directories {
		classDirectory, members := l.listUnwrapped(filepath.Join(directory, class))
		if len(members.Images) <= len(members.Files) {
			part.skipped = append(part.skipped, class)
		} else {
			part.ClassCount++
			part.Paths = append(part.Paths, JoinPaths(classDirectory, members.Images)...)
			part.classes = append(part.classes, slices.Repeat([]string{class}, len(members.Images))...)
		}
		if 2*len(part.skipped) >= len(listing.Directories) || ctx.Err() != nil {
			return flat
		}
	}
	if len(part.Paths) <= len(flat.Paths) {
		return flat
	}
	part.skipped = append(part.skipped, listing.Images...)
	return part
}

// findDirectoryImages returns the images that tree stands for, or nil if it stands for its data files.
func (l Loader) findDirectoryImages(ctx context.Context, tree *FileTree) *ImageDirectory {
	if tree.imageCount == 0 {
		return nil
	}
	listing, _ := l.ListDirectory(tree.Root) // Walk has reported any error
	found := l.FindImages(ctx, tree.Root, listing)
	if found == nil && len(listing.Directories) == 1 {
		directory, inner := l.listUnwrapped(tree.Root)
		found = l.FindImages(ctx, directory, inner)
	}
	if found != nil && (len(tree.Files) == 0 || l.Options.ImageSize > 0 || found.IsLabeledDataset(len(tree.Files))) {
		return found
	}
	return nil
}

func (l Loader) readImageDirectory(ctx context.Context, found *ImageDirectory) (*dataset.Dataset, error) {
	if found.Test.Paths == nil || l.reference != nil {
		return l.readImagePart(ctx, found.Train)
	}
	train, err := l.readImagePart(work.WithProgressRange(ctx, "", 0, trainProgressShare), found.Train)
	if err != nil {
		return nil, err
	}
	test, err := l.WithSchema(train).readImagePart(work.WithProgressRange(ctx, "", trainProgressShare, 1), found.Test)
	if err != nil {
		return nil, err
	}
	train.Name, test.Name = filepath.Base(found.Train.directory), filepath.Base(found.Test.directory)
	return WithTest(train, test)
}

// readImagePart reads a table with the columns image, file and, if there are several classes, label.
func (l Loader) readImagePart(ctx context.Context, part ImagePart) (*dataset.Dataset, error) {
	image := &frame.Column{Name: "image", Declared: frame.Declaration{HasImages: true, HasImagePaths: true}}
	file := &frame.Column{Name: "file", Declared: frame.Declaration{Type: dataset.TypeText, Role: dataset.RoleID}}
	label := &frame.Column{Name: "label", Declared: frame.Declaration{Type: dataset.TypeCategorical, Role: dataset.RoleLabel}}
	columns := []*frame.Column{image, file}
	// The only subdirectory of a test part is a class if the reference has it.
	hasLabels := part.ClassCount > 1 || part.ClassCount == 1 && l.reference != nil && l.reference.Labels != nil && slices.Contains(l.reference.Labels.Classes, part.classes[0])
	if hasLabels {
		columns = append(columns, label)
	}
	table, err := frame.NewTable(columns, l.sampleFileRows(len(part.Paths)))
	if err != nil {
		return nil, err
	}
	for row := range table.RowCount() {
		path := part.Paths[table.SourceRow(row)]
		relative, _ := filepath.Rel(part.directory, path) // path is below the directory
		image.Cells = append(image.Cells, image.InternVector(frame.Vector{Image: []byte(path)}))
		file.Cells = append(file.Cells, file.InternText([]byte(filepath.ToSlash(relative))))
		if hasLabels {
			label.Cells = append(label.Cells, label.InternText([]byte(part.classes[table.SourceRow(row)])))
		}
	}
	content := &format.Content{Format: ImageFormatName, Table: table}
	if part.skipped != nil {
		content.Warnf("left out, since they are not directories of PNG or JPEG images: %s", frame.NormalizeText([]byte(message.List(part.skipped))))
	}
	return l.buildDataset(ctx, &parsedFile{Content: content, name: filepath.Base(part.directory)})
}
