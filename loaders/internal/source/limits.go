package source

import (
	"fmt"
	"math"
)

// The limits on a file. Each is far above real use.
const (
	// MaxLineBytes is the maximum length of a line, a quoted cell or a header.
	MaxLineBytes = 64 << 20
	// MaxRows keeps row and node indices within an int32.
	MaxRows = math.MaxInt32
	// MaxColumns is the maximum number of values in one sample.
	MaxColumns = 1 << 26
	// MaxTableColumns is the maximum number of columns in a table, each of which has its own
	// name, type and statistics.
	MaxTableColumns = 1 << 22
	// MaxDepth is the maximum nesting depth of brackets or elements.
	MaxDepth = 300

	// A compressed file may expand to minDecompressionLimit bytes or maxCompressionRatio times its size.
	minDecompressionLimit = 1 << 30
	maxCompressionRatio   = 500
	maxCompressionLayers  = 3
)

// ErrDecompressionLimit reports a file that expands to more than its DecompressionLimit.
var ErrDecompressionLimit = fmt.Errorf("it decompresses to over 1 GiB and over %d times its size, which is the limit; if that is intended, decompress it first", maxCompressionRatio)

// CheckColumnCount fails if a table with columnCount columns exceeds MaxTableColumns or the memory.
func CheckColumnCount(columnCount int) error {
	const bytesPerColumn = 1 << 10
	if columnCount > MaxTableColumns {
		return fmt.Errorf("the row has more fields than the limit of %d", MaxTableColumns)
	}
	return CheckMemory(bytesPerColumn * float64(columnCount))
}

// DecompressionLimit returns the maximum size of the decompressed content, in bytes.
func (f *File) DecompressionLimit() int64 {
	return max(minDecompressionLimit, maxCompressionRatio*f.StoredSize)
}
