package hdf5

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/format"
	"elbow/loaders/internal/frame/array"
	"elbow/loaders/internal/source"
)

const maxRank = 32

// dataspace is the shape of a dataset or an attribute. A scalar has no axes.
type dataspace struct {
	shape []int
	// maxShape has undefined for an unlimited axis.
	maxShape []uint64
}

func parseDataspace(d *decoder) (space dataspace) {
	const hasMaxShape, nullSpace = 0x01, 2
	version, rank, flags := d.readInt(1), d.readInt(1), d.readInt(1)
	if version == 1 {
		d.skip(5)
	} else if d.readInt(1) == nullSpace {
		return dataspace{shape: []int{0}, maxShape: []uint64{0}}
	}
	if rank > maxRank {
		d.failf("has %d axes", rank)
	}
	space.shape = readSizes(d, rank, d.file.lengthBytes)
	for _, size := range space.shape {
		maxSize := uint64(size)
		if flags&hasMaxShape != 0 {
			maxSize = d.readOptional(d.file.lengthBytes)
		}
		if maxSize < uint64(size) {
			d.failf("exceeds its maximum shape")
		}
		space.maxShape = append(space.maxShape, maxSize)
	}
	return space
}

// readSizes reads count integers of size bytes.
func readSizes(d *decoder, count, size int) []int {
	sizes := make([]int, count)
	for i := range sizes {
		sizes[i] = d.readInt(size)
	}
	return sizes
}

// countElements returns the product of shape, as a float so that it cannot overflow.
func countElements(shape []int) float64 {
	if slices.Contains(shape, 0) {
		return 0
	}
	count := 1.0
	for _, size := range shape {
		count *= float64(size)
	}
	return count
}

// Dataset is an n-dimensional array in the file.
type Dataset struct {
	file *file
	dataspace
	datatype datatype
	layout   layout
	filters  []filter
	// fillValue is the element of storage that was never written. Nil means zeros.
	fillValue []byte
	// chunks caches the chunk index.
	chunks []chunk
	// storageError is set if the bytes of the elements cannot be read.
	storageError error
}

// Dataset returns o as a dataset, or nil if it is none.
func (o *Object) Dataset() *Dataset {
	if o == nil || o.messages[layoutMessage] == nil {
		return nil
	}
	if o.dataset == nil {
		var err error
		o.dataset, err = o.parseDataset()
		o.record(err)
	}
	return o.dataset
}

// Array returns the array of a dataset, or an unreadable array for a link to another file. It
// returns nil for any other object.
func (o *Object) Array() *array.Array {
	if o != nil && o.linkError != nil {
		return array.NewUnsupported(nil, array.Storage{}, o.linkError)
	}
	d := o.Dataset()
	if d == nil {
		return nil
	}
	axes := dataset.IndexRange(0, len(d.shape))
	a, reversedAxes := d.Transpose(axes), slices.Clone(axes)
	if d.datatype.axes != nil {
		return a
	}
	slices.Reverse(reversedAxes)
	return a.WithReversedReader(d.newRowReader(reversedAxes))
}

func (o *Object) parseDataset() (*Dataset, error) {
	typeDecoder, spaceDecoder := o.findMessage(datatypeMessage, "datatype"), o.findMessage(dataspaceMessage, "dataspace")
	if typeDecoder == nil || spaceDecoder == nil {
		return nil, format.NewDamageError(formatName, "a dataset lacks its datatype or its dataspace")
	}
	d := &Dataset{file: o.file, datatype: parseDatatype(typeDecoder, 0), dataspace: parseDataspace(spaceDecoder)}
	layoutDecoder := o.findMessage(layoutMessage, "data layout")
	d.layout = parseLayout(layoutDecoder)
	var filterErr, fillErr error
	d.filters, filterErr = parseFilters(o.findMessage(filterMessage, "filter pipeline"))
	d.fillValue, fillErr = o.parseFillValue()
	if err := cmp.Or(typeDecoder.err, spaceDecoder.err, layoutDecoder.err, filterErr, fillErr); err != nil {
		return nil, err
	}
	if o.messages[externalStorageMessage] != nil {
		d.storageError = errors.New("its elements are stored in another file, which is never opened; copy them with h5repack -l CONTI")
	} else {
		d.storageError = d.checkStorage()
	}
	return d, nil
}

func (o *Object) parseFillValue() ([]byte, error) {
	const hasValue = 0x20
	d := o.findMessage(fillValueMessage, "fill value")
	if d == nil {
		if d = o.findMessage(oldFillValueMessage, "fill value"); d == nil {
			return nil, nil
		}
	} else if version := d.readInt(1); version < 3 {
		d.skip(2) // the times of allocation and of filling
		if isDefined := d.readInt(1) != 0; !isDefined {
			return nil, d.err
		}
	} else if d.readInt(1)&hasValue == 0 {
		return nil, d.err
	}
	value := d.readBytes(d.readInt(4))
	if !slices.ContainsFunc(value, func(b byte) bool { return b != 0 }) {
		value = nil
	}
	return value, d.err
}

// checkStorage validates the layout against the shape, the file and the limits.
func (d *Dataset) checkStorage() error {
	l, byteCount := &d.layout, countElements(d.shape)*float64(d.datatype.size)
	switch {
	case l.class == virtualLayout:
		return errors.New("it is a virtual dataset, whose source files are never opened; open one of them instead")
	case byteCount > float64(d.file.maxArrayBytes):
		return fmt.Errorf("the header declares %.3g bytes in a file of %d, which is over the limit", byteCount, d.file.reader.Size())
	case d.fillValue != nil && len(d.fillValue) != d.datatype.size:
		return format.NewDamageError(formatName, "the fill value has %d bytes where %d are expected", len(d.fillValue), d.datatype.size)
	case l.class == compactLayout && float64(len(l.data)) < byteCount:
		return format.NewDamageError(formatName, "a compact dataset has %d bytes where %.0f are expected", len(l.data), byteCount)
	case l.class == contiguousLayout && l.address != undefined:
		return d.file.checkRange("dataset", l.address, uint64(byteCount))
	case l.class != chunkedLayout:
		return nil
	}
	chunkBytes := countElements(l.chunkShape) * float64(d.datatype.size)
	if len(l.chunkShape) != len(d.shape) || len(d.shape) == 0 || chunkBytes == 0 || chunkBytes > float64(d.file.maxArrayBytes) {
		return format.NewDamageError(formatName, "chunks of shape %v do not suit a dataset of shape %v", l.chunkShape, d.shape)
	}
	return checkFilters(d.filters)
}

// Shape returns the length of each axis. The caller must not modify it.
func (d *Dataset) Shape() []int { return d.shape }

// Transpose returns the array whose axis i is axis axes[i] of d. axes may omit axes of length 1.
func (d *Dataset) Transpose(axes []int32) *array.Array {
	t := d.datatype
	shape := slices.Concat(dataset.Gather(d.shape, axes), t.axes)
	err := cmp.Or(d.storageError, t.unsupported)
	if err == nil && len(axes) == 0 {
		err = errors.New("it is a scalar")
	} else if err == nil && t.Fields != nil && len(shape) != 1 {
		err = errors.New("records with more than one axis, such as complex numbers, are not supported")
	}
	if err != nil {
		return array.NewUnsupported(shape, t.Storage, err)
	}
	a := array.NewLazy(shape, t.Storage, d.newRowReader(axes))
	if !d.isContiguous(axes) {
		return a
	}
	_, superblockOffset, _ := d.file.reader.Outer()
	return a.WithContiguousRows(d.file.content, superblockOffset+int64(d.layout.address))
}

// isContiguous reports whether the file holds the elements of Transpose(axes) in C order.
func (d *Dataset) isContiguous(axes []int32) bool {
	return d.layout.class == contiguousLayout && d.layout.address != undefined && slices.IsSorted(axes)
}

func (d *Dataset) newRowReader(axes []int32) array.RowReader {
	return func(ctx context.Context, ranges []array.RowRange, destination []byte) error {
		return d.readRows(ctx, axes, ranges, destination)
	}
}

// readAll returns the bytes of all elements.
func (d *Dataset) readAll(ctx context.Context) ([]byte, error) {
	if d.storageError != nil || len(d.shape) == 0 || countElements(d.shape) == 0 {
		return nil, d.storageError
	}
	return d.readRanges(ctx, []array.RowRange{{End: d.shape[0]}})
}

// readRanges returns the bytes of the rows in ranges.
func (d *Dataset) readRanges(ctx context.Context, ranges []array.RowRange) ([]byte, error) {
	byteCount := float64(array.CountRows(ranges)) * countElements(d.shape[1:]) * float64(d.datatype.size)
	if err := source.CheckMemory(byteCount); err != nil {
		return nil, err
	}
	raw := make([]byte, int(byteCount))
	return raw, d.readRows(ctx, dataset.IndexRange(0, len(d.shape)), ranges, raw)
}

// FieldArrays returns an array for each field of a one-dimensional dataset of records, named
// after the field. It returns nil for any other dataset, and for a nil one.
func (d *Dataset) FieldArrays() (arrays []*array.Array) {
	if d == nil || len(d.shape) != 1 || d.datatype.axes != nil {
		return nil
	}
	for _, field := range d.datatype.Fields {
		shape, fieldBytes := []int{d.shape[0]}, field.Count*field.DType.Size
		if field.Count > 1 {
			shape = append(shape, field.Count)
		}
		a := array.NewLazy(shape, array.Storage{DType: field.DType}, func(ctx context.Context, ranges []array.RowRange, destination []byte) error {
			records, err := d.readRanges(ctx, ranges)
			for ; err == nil && len(records) > 0; records = records[d.datatype.size:] {
				destination = destination[copy(destination, records[field.Offset:][:fieldBytes]):]
			}
			return err
		})
		if d.storageError != nil {
			a = array.NewUnsupported(shape, array.Storage{DType: field.DType}, d.storageError)
		}
		a.Name = field.Name
		arrays = append(arrays, a)
	}
	return arrays
}

// ReadReferences returns the objects that the elements of d refer to, in C order.
func (d *Dataset) ReadReferences(ctx context.Context) (objects []*Object, err error) {
	if d.datatype.class != referenceClass || d.datatype.size != d.file.offsetBytes {
		return nil, errors.New("its elements are not references to objects")
	}
	raw, err := d.readAll(ctx)
	for addresses := d.file.newDecoder("reference", raw); err == nil && addresses.remaining() > 0; {
		var object *Object
		object, err = d.file.readObject(addresses.readAddress())
		objects = append(objects, object)
		err = cmp.Or(err, ctx.Err())
	}
	return objects, err
}
