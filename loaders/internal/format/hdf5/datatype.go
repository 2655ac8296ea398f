package hdf5

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"elbow/loaders/internal/frame/array"
	"elbow/loaders/internal/notation"
	"elbow/loaders/internal/source"
)

type typeClass int

const (
	integerClass typeClass = iota
	floatClass
	timeClass
	stringClass
	bitFieldClass
	opaqueClass
	compoundClass
	referenceClass
	enumClass
	variableLengthClass
	arrayClass
	complexClass
)

// isBigEndian is a bit in the flags of the numeric classes.
const isBigEndian = 0x01

// datatype is the encoding of one element of a dataset.
type datatype struct {
	array.Storage
	class typeClass
	// size is in bytes. An element of arrayClass holds Storage elements in the shape axes.
	size int
	axes []int
	// unsupported is set if the elements cannot be decoded.
	unsupported error
}

func (t *datatype) markUnsupported(description string) {
	t.unsupported = fmt.Errorf("%s are not supported; save the array as real numbers or as strings", description)
}

// parseDatatype consumes a datatype message. depth counts the datatypes that enclose it.
func parseDatatype(d *decoder, depth int) datatype {
	const maxDepth, isSpacePadded, isString = 16, 2, 1
	first, flags := d.readInt(1), d.readInt(3)
	t, version := datatype{class: typeClass(first & 0x0f), size: d.readInt(4)}, first>>4
	t.DType = array.DType{Class: array.Void, Size: t.size}
	if t.size == 0 || depth > maxDepth {
		d.failf("is empty or is nested too deeply")
		return t
	}
	switch t.class {
	case integerClass, bitFieldClass:
		t.parseInteger(d, flags)
	case floatClass:
		t.parseFloat(d, flags)
	case stringClass:
		t.DType.Class, t.DType.Decoder = array.Coded, fixedString{isSpacePadded: flags&0x0f == isSpacePadded}
	case compoundClass:
		t.parseCompound(d, version, flags&0xffff, depth)
	case enumClass:
		t.parseEnum(d, version, flags&0xffff, depth)
	case variableLengthClass:
		parseDatatype(d, depth+1)
		if flags&0x0f == isString {
			t.DType.Class, t.DType.Decoder = array.Coded, d.file
		} else {
			t.markUnsupported("lists of variable length")
		}
	case arrayClass:
		t.parseArray(d, version, depth)
	case timeClass:
		d.skip(2)
		t.markUnsupported("HDF5 time values")
	case opaqueClass:
		d.skip(flags & 0xff)
		t.markUnsupported("opaque elements")
	case referenceClass:
		t.markUnsupported("references to objects")
	case complexClass:
		parseDatatype(d, depth+1)
		t.markUnsupported("complex numbers")
	default:
		d.failf("has the unknown class %d", t.class)
	}
	if t.size > source.MaxLineBytes {
		t.markUnsupported(fmt.Sprintf("elements of %d bytes", t.size))
	}
	return t
}

func (t *datatype) parseInteger(d *decoder, flags int) {
	const isSigned = 0x08
	bitOffset, precision := d.readInt(2), d.readInt(2)
	t.DType.Class, t.DType.IsBigEndian = array.Uint, flags&isBigEndian != 0 && t.size > 1
	if flags&isSigned != 0 && t.class == integerClass {
		t.DType.Class = array.Int
	}
	if bitOffset != 0 || precision != 8*t.size || t.DType.Validate() != nil {
		t.markUnsupported(fmt.Sprintf("integers of %d bits in %d bytes", precision, t.size))
	}
}

func (t *datatype) parseFloat(d *decoder, flags int) {
	const isVAX = 0x40
	type layout struct{ size, exponentBits, mantissaBits int }
	classByLayout := map[layout]array.Class{{2, 5, 10}: array.Float, {2, 8, 7}: array.BFloat, {4, 8, 23}: array.Float, {8, 11, 52}: array.Float}
	d.skip(5) // the bit offset, the precision and the position of the exponent
	exponentBits := d.readInt(1)
	d.skip(1) // the position of the mantissa
	mantissaBits := d.readInt(1)
	d.skip(4) // the bias
	class, isKnown := classByLayout[layout{t.size, exponentBits, mantissaBits}]
	t.DType.Class, t.DType.IsBigEndian = cmp.Or(class, array.Float), flags&isBigEndian != 0
	if !isKnown || flags&isVAX != 0 {
		t.markUnsupported(fmt.Sprintf("floating-point numbers of %d bytes with %d exponent bits", t.size, exponentBits))
	}
}

// getNameAlignment returns the padding of member names in a datatype of that version.
func getNameAlignment(version int) int {
	if version < 3 {
		return 8
	}
	return 1
}

// parseCompound flattens nested members to names such as "a.b", and omits unsupported members.
func (t *datatype) parseCompound(d *decoder, version, memberCount, depth int) {
	const oldAxisCount = 4
	for i := 0; i < memberCount && d.err == nil; i++ {
		name, offsetBytes := notation.Sanitize(d.readName(getNameAlignment(version))), 4
		if version >= 3 {
			offsetBytes = countBytes(t.size)
		}
		offset := d.readInt(offsetBytes)
		var oldAxes []int
		if version == 1 {
			rank := d.readInt(1)
			d.skip(11) // the permutation
			oldAxes = readSizes(d, oldAxisCount, 4)[:min(rank, oldAxisCount)]
		}
		member := parseDatatype(d, depth+1)
		if float64(offset)+countElements(oldAxes)*float64(member.size) > float64(t.size) {
			d.failf("has a member outside its element")
		} else if count := int(countElements(slices.Concat(oldAxes, member.axes))); member.unsupported == nil {
			t.addMember(name, offset, count, member)
		}
	}
	if t.Fields == nil {
		t.markUnsupported("records without numbers or strings")
	}
}

func (t *datatype) addMember(name string, offset, count int, member datatype) {
	if member.Fields == nil && count > 0 {
		t.Fields = append(t.Fields, array.Field{Name: name, DType: member.DType, Offset: offset, Count: count})
	} else if count == 1 {
		for _, field := range member.Fields {
			field.Name, field.Offset = name+"."+field.Name, offset+field.Offset
			t.Fields = append(t.Fields, field)
		}
	}
}

func (t *datatype) parseEnum(d *decoder, version, memberCount, depth int) {
	base := parseDatatype(d, depth+1)
	if base.class != integerClass || base.size != t.size {
		d.failf("enumerates values that are not integers of its size")
	}
	var names []string
	for len(names) < memberCount && d.err == nil {
		names = append(names, notation.Sanitize(d.readName(getNameAlignment(version))))
	}
	e := &enumeration{base: base.DType, nameByValue: map[string]string{}}
	for _, name := range names {
		e.nameByValue[string(d.readBytes(t.size))] = name
	}
	t.DType.Class, t.DType.Decoder, t.unsupported = array.Coded, e, base.unsupported
	// h5py stores booleans this way.
	if len(names) == 2 && e.nameByValue["\x00"] == "FALSE" && e.nameByValue["\x01"] == "TRUE" {
		t.DType = array.DType{Class: array.Bool, Size: 1}
	}
}

func (t *datatype) parseArray(d *decoder, version, depth int) {
	rank := d.readInt(1)
	if version < 3 {
		d.skip(3)
	}
	axes := readSizes(d, rank, 4)
	if version < 3 {
		d.skip(4 * rank) // the permutation
	}
	base := parseDatatype(d, depth+1)
	if countElements(axes)*float64(base.size) != float64(t.size) {
		d.failf("has axes that do not match its size")
	}
	t.Storage, t.axes, t.unsupported = base.Storage, slices.Concat(axes, base.axes), base.unsupported
}

// fixedString decodes strings of a fixed length.
type fixedString struct{ isSpacePadded bool }

func (s fixedString) DecodeText(raw []byte) (string, error) {
	raw = cutAtNUL(raw)
	if s.isSpacePadded {
		raw = bytes.TrimRight(raw, " ")
	}
	return notation.Sanitize(raw), nil
}

// enumeration decodes an integer as its name, or as a number if it has no name.
type enumeration struct {
	base        array.DType
	nameByValue map[string]string
}

func (e *enumeration) DecodeText(raw []byte) (string, error) {
	if name, found := e.nameByValue[string(raw)]; found {
		return name, nil
	}
	return e.base.DecodeText(raw)
}
