// Package vecs reads fvecs, ivecs and bvecs files, in which each vector starts with its length.
package vecs

import (
	"context"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"

	"elbow/loaders/internal/format"
	"elbow/loaders/internal/frame/array"
)

const prefixBytes = 4

// Format reads the element type that the extension gives, and float32 under any other extension.
var Format = format.Format{Name: "fvecs", Extensions: slices.Sorted(maps.Keys(dtypeByExtension)), Detect: detect, Describe: describe, Read: read}

var dtypeByExtension = map[string]array.DType{
	".fvecs": {Class: array.Float, Size: 4}, ".ivecs": {Class: array.Int, Size: 4}, ".bvecs": {Class: array.Uint, Size: 1},
}

func detect(_ context.Context, request *format.Request) bool {
	const maxWidth = 1 << 24
	head := request.File.Head
	if request.Text != nil || len(head) < prefixBytes {
		return false
	}
	width := int(binary.LittleEndian.Uint32(head))
	if width == 0 || width >= maxWidth {
		return false
	}
	_, hasExtension := dtypeByExtension[request.File.Ext()]
	secondRow := prefixBytes + 4*width
	return hasExtension || secondRow+prefixBytes <= len(head) && int(binary.LittleEndian.Uint32(head[secondRow:])) == width
}

func describe(ctx context.Context, request *format.Request) (format.Description, error) {
	if request.File.Size < 0 {
		return format.Description{}, nil // the row count would take a full decompression
	}
	content, err := read(ctx, request)
	if err != nil {
		return format.Description{}, err
	}
	return format.Description{Arrays: content.Arrays}, nil
}

// read derives the row count from the file size, since there is no header.
func read(ctx context.Context, request *format.Request) (*format.Content, error) {
	file := request.File
	if _, err := file.RandomAccess(ctx); err != nil {
		return nil, err
	}
	dtype, found := dtypeByExtension[file.Ext()]
	if !found {
		dtype = dtypeByExtension[".fvecs"]
	}
	width := int(binary.LittleEndian.Uint32(file.Head))
	rowBytes := prefixBytes + width*dtype.Size
	rowCount := int(file.Size) / rowBytes
	if int(file.Size)%rowBytes != 0 {
		return nil, fmt.Errorf("the file is truncated or its vectors differ in length: %d vectors of %d values are complete", rowCount, width)
	}
	a, err := array.New(file, 0, []int{rowCount, width}, array.Storage{DType: dtype, HasLengthPrefix: true})
	return &format.Content{Arrays: []*array.Array{a}, IsEmbedding: true}, err
}
