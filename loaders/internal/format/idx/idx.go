// Package idx reads the IDX format of MNIST.
package idx

import (
	"context"
	"encoding/binary"

	"elbow/loaders/internal/format"
	"elbow/loaders/internal/frame/array"
	"elbow/loaders/internal/source"
)

// Format reads IDX files: two zero bytes, a type code, the number of axes, and each axis' size.
var Format = format.ArrayFormat{Name: "IDX", Extensions: []string{".idx"}, Detect: detect, ReadHeaders: readHeader}.ToFormat()

var dtypeByCode = map[byte]array.DType{
	0x08: {Class: array.Uint, Size: 1}, 0x09: {Class: array.Int, Size: 1}, 0x0B: {Class: array.Int, Size: 2},
	0x0C: {Class: array.Int, Size: 4}, 0x0D: {Class: array.Float, Size: 4}, 0x0E: {Class: array.Float, Size: 8},
}

func detect(_ context.Context, request *format.Request) bool {
	const maxAxes = 8
	head := request.File.Head
	return len(head) >= 4 && request.HasMagic("\x00\x00") && dtypeByCode[head[2]].Size > 0 && head[3] >= 1 && head[3] <= maxAxes
}

func readHeader(_ context.Context, file *source.File) ([]*array.Array, error) {
	headerLength := 4 + 4*int(file.Head[3])
	if len(file.Head) < headerLength {
		return nil, array.ErrTruncatedHeader
	}
	var shape []int
	for offset := 4; offset < headerLength; offset += 4 {
		shape = append(shape, int(binary.BigEndian.Uint32(file.Head[offset:])))
	}
	dtype := dtypeByCode[file.Head[2]]
	dtype.IsBigEndian = true
	a, err := array.New(file, int64(headerLength), shape, array.Storage{DType: dtype})
	return []*array.Array{a}, err
}
