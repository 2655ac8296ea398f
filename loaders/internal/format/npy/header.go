package npy

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"elbow/loaders/internal/frame/array"
	"elbow/loaders/internal/message"
	"elbow/loaders/internal/notation"
	"elbow/loaders/internal/source"
)

var (
	errPickled       = errors.New("the array holds pickled Python objects, which are never executed; save it again with a numeric dtype (or str for labels)")
	errInvalidHeader = errors.New("the .npy header is damaged")
)

const stringLiteral = `(?:u?'(?:[^'\\]|\\.)*'|u?"(?:[^"\\]|\\.)*")`

// The header is a Python dictionary literal with three keys. The npyio library supports neither
// records nor float16, so it is parsed here.
var (
	shapePattern = notation.LazyRegexp(`['"]shape['"]\s*:\s*\(([^)]*)\)`)
	orderPattern = notation.LazyRegexp(`['"]fortran_order['"]\s*:\s*(True|False)`)
	descrPattern = notation.LazyRegexp(`['"]descr['"]\s*:\s*(?:['"]([^'"]*)['"]|\[(.*)\])`)
	fieldPattern = notation.LazyRegexp(`\((?:\(` + stringLiteral + `,\s*)?(` + stringLiteral + `)\)?,\s*['"]([^'"]*)['"](?:,\s*\(([^)]*)\))?\)`)
)

// secondsByUnit has the units of datetime64. Years and months have their Gregorian mean length.
var secondsByUnit = map[string]float64{
	"Y": 31556952, "M": 2629746, "W": 604800, "D": 86400, "h": 3600, "m": 60, "s": 1,
	"ms": 1e-3, "us": 1e-6, "ns": 1e-9, "ps": 1e-12, "fs": 1e-15, "as": 1e-18,
}

// parseHeader returns the array that header describes, whose data starts at dataOffset in file.
func parseHeader(header string, file *source.File, dataOffset int64) (*array.Array, error) {
	tuple := shapePattern().FindStringSubmatch(header)
	order := orderPattern().FindStringSubmatch(header)
	descr := descrPattern().FindStringSubmatch(header)
	if tuple == nil || order == nil || descr == nil {
		return nil, errInvalidHeader
	}
	shape, err := parseShape(tuple[1])
	if err != nil {
		return nil, err
	}
	var storage array.Storage
	switch fieldList := descr[2]; {
	case fieldList == "":
		storage.DType, err = parseDType(descr[1])
		storage.IsFortran = order[1] == "True" && len(shape) > 1
	case len(shape) != 1 || strings.Trim(fieldPattern().ReplaceAllString(fieldList, ""), ", ") != "":
		err = errors.New("a record dtype is supported only with one axis and without nested fields")
	default:
		storage, err = parseFields(fieldList)
	}
	if err != nil {
		return array.NewUnsupported(shape, storage, err), nil
	}
	return array.New(file, dataOffset, shape, storage)
}

func parseShape(tuple string) ([]int, error) {
	var shape []int
	// Python 2 writes a long integer with the suffix L.
	for text := range strings.FieldsFuncSeq(tuple, func(r rune) bool { return strings.ContainsRune(", L", r) }) {
		size, err := strconv.Atoi(text)
		if err != nil || size < 0 {
			return nil, errInvalidHeader
		}
		shape = append(shape, size)
	}
	return shape, nil
}

// parseDType parses a type such as "<f8", "|S10" or "<M8[15m]".
func parseDType(descr string) (array.DType, error) {
	code, unit, _ := strings.Cut(strings.Trim(descr, "<>|=]"), "[")
	if strings.HasPrefix(code, "O") {
		return array.DType{}, errPickled
	}
	size, err := strconv.ParseInt(code[min(1, len(code)):], 10, 32)
	if err != nil || array.Class(code[0]) == array.BFloat {
		return array.DType{}, fmt.Errorf("the dtype %s is not supported; save the array with a real numeric dtype such as float64", message.Quote(descr))
	}
	dtype := array.DType{Class: array.Class(code[0]), Size: int(size), IsBigEndian: descr[0] == '>'}
	switch dtype.Class {
	case array.UTF32:
		dtype.Size *= 4
	case array.Datetime:
		baseUnit := notation.StripDigits(unit)
		multiplier, _ := strconv.Atoi(strings.TrimSuffix(unit, baseUnit)) // 0 if there is none
		dtype.UnitSeconds = float64(max(1, multiplier)) * secondsByUnit[baseUnit]
	}
	return dtype, dtype.Validate()
}

// unquote returns the printable value of a Python string literal.
func unquote(literal string) string {
	literal = strings.TrimPrefix(literal, "u")
	var text []rune
	for rest := literal[1 : len(literal)-1]; rest != ""; {
		r, _, tail, err := strconv.UnquoteChar(rest, literal[0])
		if err != nil {
			r, tail = rune(rest[0]), rest[1:]
		}
		text, rest = append(text, r), tail
	}
	return notation.Sanitize([]byte(string(text)))
}

// parseFields parses a record dtype, which is a list of (name, type) or (name, type, shape).
// A name may be a pair (title, name).
func parseFields(list string) (array.Storage, error) {
	const overLimit = source.MaxLineBytes + 1
	storage := array.Storage{DType: array.DType{Class: array.Void}}
	for _, match := range fieldPattern().FindAllStringSubmatch(list, -1) {
		dtype, err := parseDType(match[2])
		if err != nil {
			return storage, err
		}
		shape, err := parseShape(match[3])
		if err != nil {
			return storage, err
		}
		count := 1
		for _, size := range shape {
			count = min(count*min(size, overLimit), overLimit)
		}
		if isPadding := dtype.Class == array.Void || count == 0; !isPadding {
			storage.Fields = append(storage.Fields, array.Field{Name: unquote(match[1]), DType: dtype, Offset: storage.DType.Size, Count: count})
		}
		storage.DType.Size = min(storage.DType.Size+count*dtype.Size, overLimit)
	}
	return storage, storage.DType.Validate()
}
