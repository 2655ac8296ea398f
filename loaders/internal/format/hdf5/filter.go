package hdf5

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/klauspost/compress/zlib"

	"elbow/loaders/internal/format"
	"elbow/loaders/internal/message"
	"elbow/loaders/internal/notation"
)

// The identifiers of the supported filters.
const (
	deflateFilter    = 1
	shuffleFilter    = 2
	fletcher32Filter = 3
	lzfFilter        = 32000
)

// unsupportedFilterNames has the registered names of common filters, which a file may omit.
var unsupportedFilterNames = map[int]string{
	4: "szip", 5: "nbit", 6: "scaleoffset", 305: "lzo", 307: "bzip2", 32001: "blosc", 32004: "lz4",
	32008: "bitshuffle", 32013: "zfp", 32015: "zstd", 32026: "blosc2",
}

// filter is one step that was applied to each chunk before it was stored.
type filter struct {
	id         int
	name       string
	parameters []int
}

// parseFilters accepts a nil d, which stands for no filters.
func parseFilters(d *decoder) (filters []filter, _ error) {
	const firstNamedID, maxFilterCount = 256, 32
	if d == nil {
		return nil, nil
	}
	version, count := d.readInt(1), d.readInt(1)
	if version == 1 {
		d.skip(6)
	}
	if count > maxFilterCount {
		d.failf("has %d filters", count)
	}
	for len(filters) < count && d.err == nil {
		id, nameBytes := d.readInt(2), 0
		if version == 1 || id >= firstNamedID {
			nameBytes = d.readInt(2)
		}
		d.skip(2) // the flags
		parameterCount := d.readInt(2)
		filters = append(filters, filter{id, notation.Sanitize(cutAtNUL(d.readBytes(nameBytes))), readSizes(d, parameterCount, 4)})
		if version == 1 && parameterCount%2 == 1 {
			d.skip(4)
		}
	}
	return filters, d.err
}

func checkFilters(filters []filter) error {
	for _, f := range filters {
		if !slices.Contains([]int{deflateFilter, shuffleFilter, fletcher32Filter, lzfFilter}, f.id) {
			return fmt.Errorf("the HDF5 filter %s (%d) is not supported; save the file with gzip or lzf compression, or run h5repack -f GZIP=4",
				message.Quote(cmp.Or(unsupportedFilterNames[f.id], f.name, "unnamed")), f.id)
		}
	}
	return nil
}

// chunkDecoder reads chunks into buffers that it reuses. Each worker has its own.
type chunkDecoder struct {
	// current holds the chunk, and spare receives the output of the next filter.
	current, spare []byte
	compressed     bytes.Reader
	inflater       io.ReadCloser
}

// resize returns buffer with the given length and undefined content.
func resize(buffer []byte, length int) []byte { return slices.Grow(buffer[:0], length)[:length] }

// decode returns the chunkBytes of c, which are valid until the next call.
func (d *chunkDecoder) decode(f *file, c chunk, filters []filter, chunkBytes int) ([]byte, error) {
	d.current = resize(d.current, c.size)
	if err := f.readAt(d.current, c.address); err != nil {
		return nil, err
	}
	for i, step := range slices.Backward(filters) {
		if c.skippedFilters>>i&1 != 0 {
			continue
		}
		if err := d.reverseFilter(step, chunkBytes+checksumBytes*i); err != nil {
			return nil, format.NewDamageError(formatName, "the chunk at address %d: %w", c.address, err)
		}
	}
	if len(d.current) != chunkBytes {
		return nil, format.NewDamageError(formatName, "the chunk at address %d has %d bytes where %d are expected", c.address, len(d.current), chunkBytes)
	}
	return d.current, nil
}

var errChunkTooLong = errors.New("it decompresses to more than its declared size")

// reverseFilter replaces d.current with the input of step, which has at most maxBytes.
func (d *chunkDecoder) reverseFilter(step filter, maxBytes int) (err error) {
	// Neither deflate nor LZF expands further, so a short chunk cannot cause a large allocation.
	const maxExpansion = 1032
	maxBytes = min(maxBytes, maxExpansion*len(d.current))
	switch step.id {
	case fletcher32Filter:
		end := len(d.current) - checksumBytes
		if end < 0 || !hasFletcher32(d.current[:end], binary.LittleEndian.Uint32(d.current[end:])) {
			return errors.New("its Fletcher-32 checksum is wrong")
		}
		d.current = d.current[:end]
		return nil
	case shuffleFilter:
		if len(step.parameters) == 0 || step.parameters[0] <= 1 {
			return nil
		}
		d.spare = resize(d.spare, len(d.current))
		unshuffle(d.spare, d.current, step.parameters[0])
	case deflateFilter:
		d.spare, err = d.inflate(resize(d.spare, maxBytes+1))
	case lzfFilter:
		d.spare, err = decompressLZF(resize(d.spare, maxBytes), d.current)
	}
	d.current, d.spare = d.spare, d.current
	return err
}

// inflate decompresses d.current into buffer, which must be longer than the result.
func (d *chunkDecoder) inflate(buffer []byte) (_ []byte, err error) {
	d.compressed.Reset(d.current)
	if resetter, ok := d.inflater.(zlib.Resetter); ok {
		err = resetter.Reset(&d.compressed, nil)
	} else {
		d.inflater, err = zlib.NewReader(&d.compressed)
	}
	length := 0
	for err == nil && length < len(buffer) {
		var count int
		count, err = d.inflater.Read(buffer[length:])
		length += count
	}
	if errors.Is(err, io.EOF) {
		return buffer[:length], nil
	}
	return buffer, cmp.Or(err, errChunkTooLong)
}

// unshuffle interleaves the byte planes of source into elements of elementBytes.
func unshuffle(destination, source []byte, elementBytes int) {
	count := len(source) / elementBytes
	copy(destination[count*elementBytes:], source[count*elementBytes:])
	plane := 0
	for ; plane+4 <= elementBytes && count > 0; plane += 4 {
		planes := source[plane*count:]
		first, second, third, fourth := planes[:count], planes[count:][:count], planes[2*count:][:count], planes[3*count:][:count]
		for i := range first {
			word := uint32(first[i]) | uint32(second[i])<<8 | uint32(third[i])<<16 | uint32(fourth[i])<<24
			binary.LittleEndian.PutUint32(destination[i*elementBytes+plane:], word)
		}
	}
	for ; plane < elementBytes && count > 0; plane++ {
		for i, value := range source[plane*count:][:count] {
			destination[i*elementBytes+plane] = value
		}
	}
}

// decompressLZF returns the start of buffer, filled from an LZF stream. A control byte below 32
// starts a literal run, and any other holds the length and the high bits of a back reference.
func decompressLZF(buffer, stream []byte) ([]byte, error) {
	const literalLimit, extendedLength, minMatchLength = 32, 7, 2
	errInvalid := errors.New("its LZF stream is invalid")
	end := 0
	for len(stream) > 0 {
		control := int(stream[0])
		stream = stream[1:]
		if control < literalLimit {
			if control >= len(stream) || control >= len(buffer)-end {
				return buffer, errInvalid
			}
			end += copy(buffer[end:], stream[:control+1])
			stream = stream[control+1:]
			continue
		}
		length := control >> 5
		if length == extendedLength && len(stream) > 0 {
			length += int(stream[0])
			stream = stream[1:]
		}
		if len(stream) == 0 {
			return buffer, errInvalid
		}
		start, matchEnd := end-(control%literalLimit<<8|int(stream[0]))-1, end+length+minMatchLength
		stream = stream[1:]
		if start < 0 || matchEnd > len(buffer) {
			return buffer, errInvalid
		}
		for end < matchEnd {
			end += copy(buffer[end:matchEnd], buffer[start:end])
		}
	}
	return buffer[:end], nil
}
