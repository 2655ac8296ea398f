package assemble

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
	"elbow/loaders/internal/format/images"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/infer"
	"elbow/loaders/internal/message"
)

// selectImageColumn returns the column whose images are the samples, or nil. It empties the other
// image columns of table.
func (l Loader) selectImageColumn(parsed *parsedFile) *frame.Column {
	var selected *frame.Column
	if l.reference == nil || l.reference.Kind == dataset.Images {
		selected = infer.SelectImageColumn(parsed.Table, l.Options)
	}
	for _, column := range parsed.Table.Columns {
		if column.Declared.HasImages && column != selected {
			column.Declared.Role, column.Vectors = dataset.RoleIgnored, nil
			column.Cells = slices.Repeat([]frame.Cell{frame.MissingCell}, len(column.Cells))
		}
	}
	return selected
}

// readImageSamples decodes the images in column. The other columns of the table annotate them.
func (l Loader) readImageSamples(ctx context.Context, parsed *parsedFile, column *frame.Column) (*unshapedDataset, error) {
	const headerShare = 0.1
	table, name := parsed.Table, strings.TrimSuffix(column.Name, infer.ImageBytesSuffix)
	collection, err := l.newImageCollection(table, column)
	if err != nil {
		return nil, err
	}
	a, err := collection.ToArray(work.WithProgressRange(ctx, "", 0, headerShare))
	if err != nil {
		return nil, err
	}
	d := &unshapedDataset{Dataset: &dataset.Dataset{Kind: dataset.Images}, selection: table.Selection, axes: a.Shape[1:], isUint8: a.IsUint8()}
	d.Shape, d.Schema = collection.Shape, newVectorSchema(name, a.RowWidth())
	if d.X, err = a.ReadMatrix(work.WithProgressRange(ctx, "", headerShare, 1), nil); err != nil {
		return nil, err
	}
	parsed.UsesArray, parsed.hasImages = true, true
	parsed.Merge(collection.Log)
	annotations := *table
	annotations.Columns = slices.DeleteFunc(slices.Clone(table.Columns), func(other *frame.Column) bool { return other == column })
	if len(annotations.Columns) == 0 {
		return d, nil
	}
	return d, l.attachAnnotations(work.WithoutProgress(ctx), d, &annotations)
}

// newImageCollection lists the images of column, with the shape that the options or the reference require.
func (l Loader) newImageCollection(table *frame.Table, column *frame.Column) (*images.Collection, error) {
	size := l.Options.ImageSize
	if size > images.MaxSize {
		return nil, fmt.Errorf("--image-size %d is over the limit of %d", size, images.MaxSize)
	}
	c := &images.Collection{Sources: make([]images.Source, len(column.Cells)), Shape: dataset.Shape{Height: size, Width: size}}
	if l.reference != nil && (l.reference.Shape.Channels == 1 || l.reference.Shape.Channels == 3) {
		c.Shape = l.reference.Shape
		_, c.Is8Bit = l.reference.X.StoredRows[uint8]()
	}
	for row := range c.Sources {
		if content := column.Vector(row).Image; column.Declared.HasImagePaths {
			c.Sources[row].Path = string(content)
		} else {
			c.Sources[row].Data = content
		}
	}
	c.WrapError = func(row int, err error) error {
		if column.Declared.HasImagePaths {
			return message.InFile(c.Sources[row].Path, err)
		}
		return fmt.Errorf("%s: column %s: %w", table.Locate(row), message.Quote(column.Name), err)
	}
	return c, nil
}
