package source

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
)

// openRepeated opens a zstd file of prefix, followed by mebibyteCount MiB of the two bytes in pattern.
func openRepeated(t *testing.T, prefix, pattern string, mebibyteCount int) *File {
	t.Helper()
	encoder, _ := zstd.NewWriter(nil)
	frame := encoder.EncodeAll(bytes.Repeat([]byte(pattern), 1<<19), nil)
	file, err := FromBytes(t.Context(), "a.zst", append(encoder.EncodeAll([]byte(prefix), nil), bytes.Repeat(frame, mebibyteCount)...), "")
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestOverlongLineIsRejectedInThePreview(t *testing.T) {
	for name, test := range map[string]struct{ prefix, expected string }{
		"first line":  {"1", "line 1: it is longer than the limit of 64 MiB"},
		"second line": {"a,b\n", "line 2: it is longer than the limit of 64 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := openRepeated(t, test.prefix, "1,", MaxLineBytes>>20+1).ReadPreview(t.Context())
			if err == nil || !strings.HasPrefix(err.Error(), test.expected) {
				t.Errorf("the error is %v, expected %q", err, test.expected)
			}
		})
	}
}

func TestDecompressionLimitIsReportedBeforeItIsReached(t *testing.T) {
	if testing.Short() {
		t.Skip("decompresses a gigabyte")
	}
	const maxDeliveredBytes = 16 << 20
	reader, err := openRepeated(t, "x\n", "1\n", minDecompressionLimit>>20+1).Reader(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if count, err := io.Copy(io.Discard, reader); !errors.Is(err, ErrDecompressionLimit) || count > maxDeliveredBytes {
		t.Errorf("the error is %v after %d bytes, expected ErrDecompressionLimit within %d", err, count, maxDeliveredBytes)
	}
}

func TestHighlyCompressedFileWithinTheLimitIsReadInFull(t *testing.T) {
	const mebibyteCount = 10
	lineCount := 0
	err := openRepeated(t, "x\n", "1\n", mebibyteCount).VisitLines(t.Context(), func(Line) error {
		lineCount++
		return nil
	})
	if expected := 1 + mebibyteCount<<19; err != nil || lineCount != expected {
		t.Errorf("read %d lines with error %v, expected %d", lineCount, err, expected)
	}
}
