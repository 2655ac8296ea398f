package array

import (
	"context"
	"slices"
	"unsafe"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/source"
)

const (
	// minMappedBytes is the size from which an array is mapped. A smaller one is quick to copy,
	// and the copy does not depend on its file.
	minMappedBytes = 16 << 20
	// copyMemoryFactor is the multiple of its size that must be available for an optional copy,
	// which leaves memory for the analysis.
	copyMemoryFactor = 2
)

// WithContiguousRows returns a, a lazy array whose rows are also stored in C order at offset in file.
func (a *Array) WithContiguousRows(file *source.File, offset int64) *Array {
	a.segments[0].contiguousFile, a.segments[0].offset = file, offset
	return a
}

// MapMatrix is ReadMatrix, except that the result may be a read-only mapping of the files. It
// copies the rows if they are few, and if that makes reading them faster or safer and they fit in memory.
func (a *Array) MapMatrix(ctx context.Context, rows []int32) (dataset.Matrix, error) {
	switch {
	case a.readError != nil || !a.IsNumeric() || a.RowCount() > source.MaxRows:
		return a.ReadMatrix(ctx, rows)
	case a.fitsUint8():
		return a.mapMatrixOf[uint8](ctx, rows)
	case a.FitsFloat32():
		return a.mapMatrixOf[float32](ctx, rows)
	}
	return a.mapMatrixOf[float64](ctx, rows)
}

func (a *Array) mapMatrixOf[T dataset.Element](ctx context.Context, rows []int32) (x dataset.Matrix, err error) {
	rowCount := len(rows)
	if rows == nil {
		rowCount = a.RowCount()
	}
	copyBytes := float64(rowCount) * float64(a.RowWidth()) * float64(unsafe.Sizeof(T(0)))
	if copyBytes < minMappedBytes {
		return a.ReadMatrix(ctx, rows)
	}
	hasMemoryForCopy := source.CheckMemory(copyMemoryFactor*copyBytes) == nil
	isNative := a.allSegments(func(s segment) bool { return s.DType.isNative[T]() && !s.IsFortran })
	if hasMemoryForCopy && (!isNative || rows != nil) {
		return a.ReadMatrix(ctx, rows)
	}
	mappings := a.mapFiles()
	switch {
	case mappings == nil || hasMemoryForCopy && slices.ContainsFunc(mappings, (*source.Mapping).HasWriter):
		return a.ReadMatrix(ctx, rows)
	case isNative:
		x = dataset.NewMappedMatrix(a.RowWidth(), a.listShards[T](mappings))
	default:
		x = a.newDecodedMatrix(mappings)
	}
	if rows != nil {
		x = x.Select(rows)
	}
	return x, a.checkMappedPrefixes(ctx, mappings)
}

// mapFiles returns the mapping of each segment, or nil unless all can be mapped. A segment without
// rows is removed, because the mapping of a file that has only a header is not needed.
func (a *Array) mapFiles() (mappings []*source.Mapping) {
	a.segments = slices.DeleteFunc(a.segments, func(s segment) bool { return s.rowCount == 0 })
	for _, s := range a.segments {
		file := s.file
		if file == nil && !a.IsReversed {
			file = s.contiguousFile
		}
		if file == nil || s.IsFortran && len(a.Shape) > 2 || file.Map() == nil {
			return nil
		}
		mappings = append(mappings, file.Map())
	}
	return mappings
}

// getStoredBytes returns the rows of s in mapping, with their length prefixes.
func (s *segment) getStoredBytes(mapping *source.Mapping) []byte {
	return mapping.Bytes[s.offset:][:s.rowCount*s.rowBytes()]
}

// listShards presents the rows of each segment as values of type T.
func (a *Array) listShards[T dataset.Element](mappings []*source.Mapping) (shards []dataset.Shard[T]) {
	for i, s := range a.segments {
		raw := s.getStoredBytes(mappings[i])
		if s.HasLengthPrefix {
			raw = raw[prefixBytes:]
		}
		stride := s.rowBytes() / int(unsafe.Sizeof(T(0)))
		shards = append(shards, dataset.Shard[T]{Mapping: mappings[i], RowCount: s.rowCount, Values: source.AsValues[T](raw), Stride: stride})
	}
	return shards
}

func (a *Array) newDecodedMatrix(mappings []*source.Mapping) dataset.Matrix {
	shards := a.listShards[byte](mappings)
	decoders := make([]dataset.DecodeFunc, len(shards))
	for i, s := range a.segments {
		dtype, columnStride := s.DType, s.DType.Size
		if s.IsFortran {
			shards[i].Stride, columnStride = dtype.Size, s.rowCount*dtype.Size
		}
		decoders[i] = func(dst []float64, raw []byte, from int) {
			for j := range dst {
				dst[j] = dtype.decodeNumber(raw[(from+j)*columnStride:])
			}
		}
	}
	return dataset.NewDecodedMatrix(a.RowWidth(), shards, decoders)
}

// checkMappedPrefixes fails at the first row whose length prefix differs from the width.
func (a *Array) checkMappedPrefixes(ctx context.Context, mappings []*source.Mapping) error {
	firstRow := 0
	for i, s := range a.segments {
		stored := s.getStoredBytes(mappings[i])
		for row := 0; s.HasLengthPrefix && row < s.rowCount && ctx.Err() == nil; row++ {
			if err := s.checkPrefix(stored[row*s.rowBytes():], firstRow+row); err != nil {
				return err
			}
		}
		firstRow += s.rowCount
	}
	return ctx.Err()
}
