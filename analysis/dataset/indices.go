package dataset

// Gather returns values[index] for each index in indices. It returns nil if values is nil.
func Gather[T any](values []T, indices []int32) []T {
	if values == nil {
		return nil
	}
	gathered := make([]T, len(indices))
	for i, index := range indices {
		gathered[i] = values[index]
	}
	return gathered
}

// IndexRange returns the indices in [from, to), in ascending order.
func IndexRange(from, to int) []int32 {
	indices := make([]int32, to-from)
	for i := range indices {
		indices[i] = int32(from + i)
	}
	return indices
}

// composeIndices returns outer[inner[i]] for each i, where a nil outer is the identity.
func composeIndices(outer, inner []int32) []int32 {
	if outer == nil {
		return inner
	}
	return Gather(outer, inner)
}

// resolveIndex returns indices[i], where a nil indices is the identity.
func resolveIndex(indices []int32, i int) int {
	if indices == nil {
		return i
	}
	return int(indices[i])
}
