// Package safetensors reads Hugging Face's safetensors format: a length, a JSON header and the data.
package safetensors

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"elbow/loaders/internal/format"
	"elbow/loaders/internal/frame/array"
	"elbow/loaders/internal/message"
	"elbow/loaders/internal/source"
)

const lengthBytes = 8

// Format reads each tensor as an array, in the order of their names.
var Format = format.ArrayFormat{
	Name: "safetensors", Extensions: []string{".safetensors"}, Detect: detect, ReadHeaders: readHeader, IsEmbedding: true,
}.ToFormat()

var dtypeByName = map[string]array.DType{
	"BOOL": {Class: array.Bool, Size: 1}, "BF16": {Class: array.BFloat, Size: 2},
	"U8": {Class: array.Uint, Size: 1}, "U16": {Class: array.Uint, Size: 2}, "U32": {Class: array.Uint, Size: 4}, "U64": {Class: array.Uint, Size: 8},
	"I8": {Class: array.Int, Size: 1}, "I16": {Class: array.Int, Size: 2}, "I32": {Class: array.Int, Size: 4}, "I64": {Class: array.Int, Size: 8},
	"F16": {Class: array.Float, Size: 2}, "F32": {Class: array.Float, Size: 4}, "F64": {Class: array.Float, Size: 8},
}

func detect(_ context.Context, request *format.Request) bool {
	head := request.File.Head
	if len(head) <= lengthBytes || binary.LittleEndian.Uint32(head[4:]) != 0 {
		return false
	}
	members, isObject := bytes.CutPrefix(bytes.TrimSpace(head[lengthBytes:]), []byte("{"))
	return isObject && bytes.HasPrefix(bytes.TrimSpace(members), []byte(`"`))
}

func readHeader(ctx context.Context, file *source.File) ([]*array.Array, error) {
	length := int64(binary.LittleEndian.Uint64(file.Head))
	header, err := array.ReadHeader(ctx, file, lengthBytes, length)
	if err != nil {
		return nil, err
	}
	const decodedBytesPerByte = 16
	if err := source.CheckMemory(decodedBytesPerByte * float64(length)); err != nil {
		return nil, err
	}
	var entries map[string]json.RawMessage
	if err := json.Unmarshal(header, &entries); err != nil {
		return nil, fmt.Errorf("the safetensors header is damaged: %w", err)
	}
	delete(entries, "__metadata__")
	var arrays []*array.Array
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		a, err := parseTensor(file, lengthBytes+length, entries[name])
		if err != nil {
			return nil, fmt.Errorf("tensor %s: %w", message.Quote(name), err)
		}
		a.Name = name
		arrays = append(arrays, a)
	}
	return arrays, nil
}

func parseTensor(file *source.File, dataOffset int64, entry []byte) (*array.Array, error) {
	var tensor struct {
		DType   string   `json:"dtype"`
		Shape   []int    `json:"shape"`
		Offsets [2]int64 `json:"data_offsets"`
	}
	if err := json.Unmarshal(entry, &tensor); err != nil {
		return nil, err
	}
	start, end := tensor.Offsets[0], tensor.Offsets[1]
	if start < 0 || dataOffset+start < 0 || slices.ContainsFunc(tensor.Shape, func(size int) bool { return size < 0 }) {
		return nil, errors.New("its shape or offset is negative")
	}
	dtype, isSupported := dtypeByName[tensor.DType]
	if !isSupported {
		err := fmt.Errorf("elements of type %s are not supported; save the tensor as float32", message.Quote(tensor.DType))
		return array.NewUnsupported(tensor.Shape, array.Storage{}, err), nil
	}
	a, err := array.New(file, dataOffset+start, tensor.Shape, array.Storage{DType: dtype})
	if err == nil && float64(end-start) != float64(a.RowCount())*float64(a.RowWidth()*dtype.Size) {
		err = fmt.Errorf("its %d bytes do not match its shape %s", end-start, a.FormatShape())
	}
	return a, err
}
