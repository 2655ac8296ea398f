package hdf5

import (
	"bytes"
	"fmt"
	"math"
	"math/bits"

	"elbow/loaders/internal/format"
)

const checksumBytes = 4

// decoder consumes the little-endian fields of one structure. After a failure, which err keeps,
// every read returns a zero value.
type decoder struct {
	file *file
	// structure names the data in errors.
	structure string
	data      []byte
	position  int
	err       error
}

func (f *file) newDecoder(structure string, data []byte) *decoder {
	return &decoder{file: f, structure: structure, data: data}
}

// failf records damage to the structure, unless there is an earlier failure.
func (d *decoder) failf(detail string, args ...any) {
	if d.err == nil {
		d.err = format.NewDamageError(formatName, "the %s %s", d.structure, fmt.Sprintf(detail, args...))
	}
}

// remaining returns the number of unread bytes, which is 0 after a failure.
func (d *decoder) remaining() int {
	if d.err != nil {
		return 0
	}
	return len(d.data) - d.position
}

func (d *decoder) readBytes(count int) []byte {
	if count < 0 || count > d.remaining() {
		d.failf("is shorter than its fields")
		return nil
	}
	d.position += count
	return d.data[d.position-count : d.position]
}

func (d *decoder) skip(count int) { d.readBytes(count) }

// readPadded reads count bytes, and skips the padding to the next multiple of alignment.
func (d *decoder) readPadded(count, alignment int) []byte {
	data := d.readBytes(count)
	d.skip(min(d.remaining(), (alignment-len(data)%alignment)%alignment))
	return data
}

// readName reads a NUL-terminated name that is padded to a multiple of alignment.
func (d *decoder) readName(alignment int) []byte {
	length := bytes.IndexByte(d.data[d.position:], 0)
	if length < 0 {
		d.failf("has an unterminated name")
	}
	return cutAtNUL(d.readPadded(length+1, alignment))
}

func cutAtNUL(text []byte) []byte {
	text, _, _ = bytes.Cut(text, []byte{0})
	return text
}

// readUint reads an unsigned integer of size bytes.
func (d *decoder) readUint(size int) (value uint64) {
	if size > 8 {
		d.failf("has an integer of %d bytes", size)
	}
	for i, b := range d.readBytes(size) {
		value |= uint64(b) << (8 * i)
	}
	return value
}

// readInt is readUint for a value that is small enough for sums and for products with small sizes.
func (d *decoder) readInt(size int) int {
	const maxValue = 1 << 48
	value := d.readUint(size)
	if value > maxValue {
		d.failf("declares the size %d", value)
		return 0
	}
	return int(value)
}

// readOptional is readUint that returns undefined if all stored bits are set.
func (d *decoder) readOptional(size int) uint64 {
	value := d.readUint(size)
	if value == math.MaxUint64>>(64-8*min(size, 8)) {
		return undefined
	}
	return value
}

func (d *decoder) readAddress() uint64 { return d.readOptional(d.file.offsetBytes) }

func (d *decoder) readLength() int { return d.readInt(d.file.lengthBytes) }

// verifyChecksum reads the checksum of all bytes before it.
func (d *decoder) verifyChecksum() {
	covered := d.data[:d.position]
	if uint32(d.readUint(checksumBytes)) != computeLookup3(covered) && !d.file.skipsChecksums {
		d.failf("has a wrong checksum")
	}
}

// floorLog2 returns -1 for 0.
func floorLog2(value int) int { return bits.Len(uint(value)) - 1 }

// countBytes returns the size of a field that holds integers up to maxValue.
func countBytes(maxValue int) int { return max(floorLog2(maxValue), 0)/8 + 1 }

func divideUp(dividend, divisor int) int { return (dividend + divisor - 1) / divisor }
