package torch

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"math/bits"
	"slices"

	"elbow/loaders/internal/source"
)

// The pickle opcodes that describe plain data, under their names in Python's pickletools.
const (
	opMark            = '('
	opStop            = '.'
	opProto           = 0x80
	opFrame           = 0x95
	opNone            = 'N'
	opNewTrue         = 0x88
	opNewFalse        = 0x89
	opBinInt          = 'J'
	opBinInt1         = 'K'
	opBinInt2         = 'M'
	opLong1           = 0x8a
	opBinFloat        = 'G'
	opBinUnicode      = 'X'
	opShortBinUnicode = 0x8c
	opBinString       = 'T'
	opShortBinString  = 'U'
	opEmptyTuple      = ')'
	opTuple           = 't'
	opTuple1          = 0x85
	opTuple2          = 0x86
	opTuple3          = 0x87
	opEmptyList       = ']'
	opAppend          = 'a'
	opAppends         = 'e'
	opEmptyDict       = '}'
	opSetItem         = 's'
	opSetItems        = 'u'
	opBinPut          = 'q'
	opLongBinPut      = 'r'
	opMemoize         = 0x94
	opBinGet          = 'h'
	opLongBinGet      = 'j'
	opGlobal          = 'c'
	opStackGlobal     = 0x93
	opBinPersID       = 'Q'
	opReduce          = 'R'
	opBuild           = 'b'
)

// operandBytes has the length of the little-endian integer that follows an opcode.
var operandBytes = [256]int{
	opProto: 1, opFrame: 8, opBinInt: 4, opBinInt1: 1, opBinInt2: 2, opLong1: 1, opBinFloat: 8,
	opBinUnicode: 4, opShortBinUnicode: 1, opBinString: 4, opShortBinString: 1,
	opBinPut: 1, opLongBinPut: 4, opBinGet: 1, opLongBinGet: 4,
}

// stackArguments has the number of values that an opcode removes from the stack. toMark stands
// for all values above the last mark.
var stackArguments = [256]int{
	opTuple: toMark, opAppends: toMark, opSetItems: toMark, opTuple1: 1, opTuple2: 2, opTuple3: 3,
	opAppend: 1, opSetItem: 2, opStackGlobal: 2, opBinPersID: 1, opReduce: 2, opBuild: 1, opStop: 1,
}

const toMark = -1

// A decoded value is nil, a bool, an int, a float64, a string, a global, a *storage, a *tensor,
// or one of these containers.
type (
	tuple []any
	list  struct{ items []any }
	// dict has alternating keys and values, in order of insertion.
	dict struct{ items []any }
)

var (
	errTruncated = errors.New("the PyTorch file is truncated")
	errDamaged   = errors.New("the pickle in the PyTorch file is damaged")
)

// unpickler decodes pickles as data. It imports and calls nothing.
type unpickler struct {
	reader *bufio.Reader
	// offset counts the bytes that were read.
	offset       int64
	stack        []any
	marks        []int
	memo         map[uint64]any
	storageByKey map[string]*storage
	memory       source.MemoryTracker
}

func newUnpickler(reader io.Reader) *unpickler {
	return &unpickler{reader: bufio.NewReader(reader), storageByKey: map[string]*storage{}}
}

// decode returns the value of the next pickle.
func (u *unpickler) decode(ctx context.Context) (any, error) {
	const bytesPerOpcode = 64
	u.stack, u.marks, u.memo = nil, nil, map[uint64]any{}
	for ctx.Err() == nil {
		opcode, err := u.readUint(1)
		if err != nil {
			return nil, err
		}
		operand, err := u.readUint(operandBytes[opcode])
		if err != nil {
			return nil, err
		}
		arguments, err := u.popValues(stackArguments[opcode])
		if err != nil {
			return nil, err
		} else if opcode == opStop {
			return arguments[0], nil
		} else if err := u.applyOpcode(byte(opcode), operand, arguments); err != nil {
			return nil, err
		} else if err := u.memory.Add(bytesPerOpcode); err != nil {
			return nil, err
		}
	}
	return nil, ctx.Err()
}

func (u *unpickler) readFull(buffer []byte) error {
	count, err := io.ReadFull(u.reader, buffer)
	u.offset += int64(count)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errTruncated
	}
	return err
}

func (u *unpickler) readUint(byteCount int) (uint64, error) {
	var word [8]byte
	err := u.readFull(word[:byteCount])
	return binary.LittleEndian.Uint64(word[:]), err
}

func (u *unpickler) readString(length uint64) (string, error) {
	if length > source.MaxLineBytes {
		return "", fmt.Errorf("a string declares %d bytes, over the limit of %d MiB", length, source.MaxLineBytes>>20)
	}
	text := make([]byte, length)
	if err := u.readFull(text); err != nil {
		return "", err
	}
	return string(text), u.memory.Add(len(text))
}

// readLong returns a two's complement integer of length bytes, or nil if an int cannot hold it.
func (u *unpickler) readLong(length int) (any, error) {
	if length > 8 {
		return nil, u.readFull(make([]byte, length))
	}
	word, err := u.readUint(length)
	unusedBits := 64 - 8*length
	return int(word) << unusedBits >> unusedBits, err
}

// readGlobal parses a module and a name, each on one line.
func (u *unpickler) readGlobal() (global, error) {
	var parts [2]string
	for i := range parts {
		line, err := u.reader.ReadSlice('\n')
		if err != nil {
			return "", errTruncated
		}
		u.offset += int64(len(line))
		parts[i] = string(line[:len(line)-1])
	}
	return resolveGlobal(parts[0], parts[1])
}

func (u *unpickler) popValues(count int) ([]any, error) {
	start := len(u.stack) - count
	if count == toMark && len(u.marks) > 0 {
		start, u.marks = u.marks[len(u.marks)-1], u.marks[:len(u.marks)-1]
	}
	if start < 0 || start > len(u.stack) {
		return nil, errDamaged
	}
	values := slices.Clone(u.stack[start:])
	u.stack = u.stack[:start]
	return values, nil
}

func (u *unpickler) applyOpcode(opcode byte, operand uint64, arguments []any) error {
	switch opcode {
	case opProto, opFrame:
		return nil
	case opMark:
		u.marks = append(u.marks, len(u.stack))
		return nil
	case opMemoize:
		return u.updateTop(opBinPut, uint64(len(u.memo)), nil)
	case opBinPut, opLongBinPut, opAppend, opAppends, opSetItem, opSetItems, opBuild:
		return u.updateTop(opcode, operand, arguments)
	}
	value, err := u.createValue(opcode, operand, arguments)
	u.stack = append(u.stack, value)
	return err
}

// updateTop applies an opcode that stores or extends the top of the stack.
func (u *unpickler) updateTop(opcode byte, operand uint64, arguments []any) error {
	if len(u.stack) == 0 {
		return errDamaged
	}
	top := u.stack[len(u.stack)-1]
	topList, isList := top.(*list)
	topDict, isDict := top.(*dict)
	switch {
	case opcode == opBinPut || opcode == opLongBinPut:
		u.memo[operand] = top
	case isList && (opcode == opAppend || opcode == opAppends):
		topList.items = append(topList.items, arguments...)
	case isDict && (opcode == opSetItem || opcode == opSetItems) && len(arguments)%2 == 0:
		topDict.items = append(topDict.items, arguments...)
	case isDict && opcode == opBuild: // the attributes of a state dict hold only version numbers
	default:
		return errDamaged
	}
	return nil
}

// createValue returns the value that an opcode pushes.
func (u *unpickler) createValue(opcode byte, operand uint64, arguments []any) (any, error) {
	switch opcode {
	case opNone:
		return nil, nil
	case opNewTrue, opNewFalse:
		return opcode == opNewTrue, nil
	case opBinInt, opBinInt1, opBinInt2:
		return int(int32(operand)), nil
	case opLong1:
		return u.readLong(int(operand))
	case opBinFloat:
		return math.Float64frombits(bits.ReverseBytes64(operand)), nil
	case opBinUnicode, opShortBinUnicode, opBinString, opShortBinString:
		return u.readString(operand)
	case opEmptyTuple, opTuple, opTuple1, opTuple2, opTuple3:
		return tuple(arguments), nil
	case opEmptyList:
		return &list{}, nil
	case opEmptyDict:
		return &dict{}, nil
	case opBinGet, opLongBinGet:
		if value, found := u.memo[operand]; found {
			return value, nil
		}
		return nil, errDamaged
	case opGlobal:
		return u.readGlobal()
	case opStackGlobal:
		module, _ := arguments[0].(string)
		name, _ := arguments[1].(string)
		return resolveGlobal(module, name)
	case opBinPersID:
		return u.resolveStorage(arguments[0])
	case opReduce:
		return buildObject(arguments[0], arguments[1])
	}
	return nil, fmt.Errorf("the pickle opcode %s does not describe a tensor or a plain container, and is never executed; %s", formatOpcode(opcode), saveAdvice)
}

// formatOpcode returns the name of a refused opcode, or its number if it is uncommon.
func formatOpcode(opcode byte) string {
	names := map[byte]string{
		'i': "INST", 'o': "OBJ", 0x81: "NEWOBJ", 0x92: "NEWOBJ_EX", 0x82: "EXT1", 0x83: "EXT2", 0x84: "EXT4",
		'P': "PERSID", 'B': "BINBYTES", 'C': "SHORT_BINBYTES", 0x8f: "EMPTY_SET", 0x91: "FROZENSET",
	}
	return cmp.Or(names[opcode], fmt.Sprintf("%#02x", opcode))
}
