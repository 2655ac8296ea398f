package source

import (
	"unsafe"

	"elbow/analysis/dataset"
)

// Allocate returns count zeros, of which the caller is about to overwrite most.
func Allocate[T dataset.Element](count int) []T {
	const minHugePageBytes = 4 << 20
	values := make([]T, count)
	if memory := AsBytes(values); len(memory) >= minHugePageBytes {
		adviseHugePages(memory)
	}
	return values
}

// AsBytes returns the memory of values, without a copy.
func AsBytes[T dataset.Element](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(T(0))))
}

// AsValues is the inverse of AsBytes. It omits an incomplete last value.
func AsValues[T dataset.Element](raw []byte) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(raw))), len(raw)/int(unsafe.Sizeof(T(0))))
}
