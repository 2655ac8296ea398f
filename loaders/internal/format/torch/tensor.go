package torch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"elbow/loaders/internal/frame/array"
	"elbow/loaders/internal/notation"
	"elbow/loaders/internal/source"
)

// global is the qualified name of an allowed Python class, function or dtype.
type global string

// The constructors that are interpreted.
const (
	orderedDict      global = "collections.OrderedDict"
	torchSize        global = "torch.Size"
	rebuildTensorV1  global = "torch._utils._rebuild_tensor"
	rebuildTensorV2  global = "torch._utils._rebuild_tensor_v2"
	rebuildTensorV3  global = "torch._utils._rebuild_tensor_v3"
	rebuildParameter global = "torch._utils._rebuild_parameter"
)

var constructors = []global{orderedDict, torchSize, rebuildTensorV1, rebuildTensorV2, rebuildTensorV3, rebuildParameter}

// dtypeByGlobal has the storage classes, and the dtypes that have none.
var dtypeByGlobal = map[global]array.DType{
	"torch.DoubleStorage":          {Class: array.Float, Size: 8},
	"torch.FloatStorage":           {Class: array.Float, Size: 4},
	"torch.HalfStorage":            {Class: array.Float, Size: 2},
	"torch.BFloat16Storage":        {Class: array.BFloat, Size: 2},
	"torch.LongStorage":            {Class: array.Int, Size: 8},
	"torch.IntStorage":             {Class: array.Int, Size: 4},
	"torch.ShortStorage":           {Class: array.Int, Size: 2},
	"torch.CharStorage":            {Class: array.Int, Size: 1},
	"torch.ByteStorage":            {Class: array.Uint, Size: 1},
	"torch.BoolStorage":            {Class: array.Bool, Size: 1},
	"torch.storage.UntypedStorage": {Class: array.Uint, Size: 1},
	"torch.uint16":                 {Class: array.Uint, Size: 2},
	"torch.uint32":                 {Class: array.Uint, Size: 4},
	"torch.uint64":                 {Class: array.Uint, Size: 8},
}

const saveAdvice = "save only dense, real tensors, alone or in dicts, lists and tuples"

// resolveGlobal refuses every name but those of constructors and dtypeByGlobal.
func resolveGlobal(module, name string) (global, error) {
	const maxNameBytes = 100
	if module == "torch.cuda" {
		module = "torch"
	}
	qualified := global(module + "." + name)
	if _, isDType := dtypeByGlobal[qualified]; isDType || slices.Contains(constructors, qualified) {
		return qualified, nil
	}
	printable := notation.Sanitize([]byte(qualified[:min(len(qualified), maxNameBytes)]))
	if strings.HasPrefix(module, "torch.nn.") || strings.HasPrefix(module, "__torch__") {
		return "", fmt.Errorf("it holds a pickled model (%s), not tensors, and is never executed; save model.state_dict() or the model's outputs", printable)
	}
	return "", fmt.Errorf("it holds the Python object %s, which is never executed; %s", printable, saveAdvice)
}

// storage is the bytes that one or more tensors share.
type storage struct {
	dtype array.DType
	// The bytes are byteCount bytes from offset in file, which is nil until they are located.
	file              *source.File
	offset, byteCount int64
	isBigEndian       bool
}

// resolveStorage parses the persistent id ("storage", class, key, device, length).
func (u *unpickler) resolveStorage(id any) (*storage, error) {
	const fieldCount = 5
	fields, _ := id.(tuple)
	if len(fields) < fieldCount || fields[0] != "storage" {
		return nil, fmt.Errorf("it holds a persistent object that is not a tensor storage, such as a model; %s", saveAdvice)
	} else if len(fields) > fieldCount && fields[fieldCount] != nil {
		return nil, errors.New("the storage views of PyTorch 0.3 are not supported; load the file and save it again")
	}
	class, _ := fields[1].(global)
	key, isKey := fields[2].(string)
	dtype, isClass := dtypeByGlobal[class]
	if !isKey || !isClass {
		return nil, errDamaged
	}
	if u.storageByKey[key] == nil {
		u.storageByKey[key] = &storage{dtype: dtype}
	}
	return u.storageByKey[key], nil
}

// tensor is a view of a storage, from the element with index firstElement on.
type tensor struct {
	storage        *storage
	dtype          array.DType
	firstElement   int
	shape, strides []int
}

// buildObject returns the value that a call of constructor with arguments describes.
func buildObject(constructor, arguments any) (any, error) {
	name, _ := constructor.(global)
	values, _ := arguments.(tuple)
	switch {
	case name == orderedDict:
		return buildOrderedDict(values), nil
	case (name == torchSize || name == rebuildParameter) && len(values) > 0:
		return values[0], nil
	case name == rebuildTensorV1 || name == rebuildTensorV2 || name == rebuildTensorV3:
		return buildTensor(name, values)
	}
	return nil, errDamaged
}

// buildOrderedDict takes no arguments from Python 3, and a list of pairs from Python 2.
func buildOrderedDict(arguments tuple) *dict {
	built := &dict{}
	if len(arguments) == 0 {
		return built
	}
	if pairs, isList := arguments[0].(*list); isList {
		for _, item := range pairs.items {
			if pair, isPair := item.(*list); isPair && len(pair.items) == 2 {
				built.items = append(built.items, pair.items...)
			}
		}
		pairs.items = nil // a reference to the same list must not copy it again
	}
	return built
}

// buildTensor parses (storage, offset, shape, strides, requires_grad, hooks, dtype, flags). Only
// version 3 has the dtype, and the arguments after the strides are optional.
func buildTensor(constructor global, arguments tuple) (*tensor, error) {
	const requiredCount, dtypeIndex = 4, 6
	if len(arguments) < requiredCount {
		return nil, errDamaged
	}
	shared, isStorage := arguments[0].(*storage)
	firstElement, isInt := arguments[1].(int)
	shape, isShape := parseSizes(arguments[2])
	strides, isStrides := parseSizes(arguments[3])
	if !isStorage || !isInt || firstElement < 0 || !isShape || !isStrides || len(shape) != len(strides) {
		return nil, errDamaged
	}
	t := &tensor{storage: shared, dtype: shared.dtype, firstElement: firstElement, shape: shape, strides: strides}
	flags := arguments[min(dtypeIndex, len(arguments)):]
	if constructor == rebuildTensorV3 && len(flags) > 0 {
		name, _ := flags[0].(global)
		t.dtype, flags = dtypeByGlobal[name], flags[1:]
	}
	if len(flags) > 0 {
		return nil, errors.New("a lazily negated or conjugated tensor is not supported; save tensor.clone()")
	}
	return t, t.dtype.Validate()
}

// parseSizes returns a tuple of integers that are not negative.
func parseSizes(value any) (sizes []int, ok bool) {
	const maxAxes = 64
	items, isTuple := value.(tuple)
	if !isTuple || len(items) > maxAxes {
		return nil, false
	}
	for _, item := range items {
		size, isInt := item.(int)
		if !isInt || size < 0 {
			return nil, false
		}
		sizes = append(sizes, size)
	}
	return sizes, true
}

func (t *tensor) startOffset() int64 {
	return t.storage.offset + int64(t.firstElement)*int64(t.dtype.Size)
}

// toView checks that t lies within its storage.
func (t *tensor) toView() (array.Strided, error) {
	// An axis of stride 0 repeats its values, so the storage does not bound the size of t.
	const maxRepeatedElements = 1 << 24
	view := array.Strided{DType: t.dtype, Shape: t.shape, Strides: t.strides}
	view.DType.IsBigEndian = t.storage.isBigEndian
	span, elementCount := view.CountSpan(), 1.0
	for _, size := range t.shape {
		elementCount *= float64(size)
	}
	if t.storage.file == nil || span > 0 && (float64(t.firstElement)+span)*float64(t.dtype.Size) > float64(t.storage.byteCount) {
		return view, errors.New("the PyTorch file is truncated or damaged: a tensor extends past the end of its storage")
	} else if elementCount > span+maxRepeatedElements {
		return view, fmt.Errorf("a tensor repeats %.0f stored values to %.0f, which is over the limit; save tensor.contiguous()", span, elementCount)
	}
	view.Open = func(ctx context.Context) (io.ReadCloser, error) {
		return t.storage.file.ReaderFrom(ctx, t.startOffset())
	}
	return view, nil
}

// toArray returns t as an array. A contiguous one is read directly, without a copy of its storage.
func (t *tensor) toArray() (*array.Array, error) {
	view, err := t.toView()
	if err != nil {
		return nil, err
	}
	expectedStride := 1
	for axis, size := range slices.Backward(t.shape) {
		if size != 1 && t.strides[axis] != expectedStride {
			return view.ToArray(), nil
		}
		expectedStride *= size
	}
	return array.New(t.storage.file, t.startOffset(), slices.Clone(t.shape), array.Storage{DType: view.DType})
}
