package array

import "slices"

// CanSliceRows reports whether each row of a is contiguous in one uncompressed file.
func (a *Array) CanSliceRows() bool {
	if len(a.segments) > 1 || len(a.Shape) < 2 || a.readError != nil || a.isLazy() {
		return false
	}
	first := a.segments[0]
	return first.file.Size >= 0 && !first.IsFortran && !first.HasLengthPrefix
}

// SliceRows returns a view of the rows in [start, end). It requires CanSliceRows.
func (a *Array) SliceRows(start, end int) *Array {
	view := *a
	view.Shape, view.segments = slices.Clone(a.Shape), slices.Clone(a.segments)
	view.Shape[0], view.segments[0].rowCount = end-start, end-start
	view.segments[0].offset += int64(start) * int64(a.segments[0].rowBytes())
	return &view
}
