package source

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"hash/crc32"
	"strings"
	"testing"
)

// tableText is the decompressed content of every test file.
const tableText = "a,b\n1,2\n"

func encodeGzip(content string) string {
	var compressed bytes.Buffer
	w := gzip.NewWriter(&compressed)
	_, _ = w.Write([]byte(content)) // a bytes.Buffer does not fail
	_ = w.Close()
	return compressed.String()
}

// encodeZstd returns a frame with a window of 2^windowLog bytes and tableText as one raw block.
func encodeZstd(windowLog byte) string {
	const minWindowLog, isLastBlock = 10, 1
	return "\x28\xb5\x2f\xfd\x00" + string([]byte{(windowLog - minWindowLog) << 3, byte(len(tableText))<<3 | isLastBlock, 0, 0}) + tableText
}

// encodeZip returns an archive of one entry, whose compressed bytes are given.
func encodeZip(method, flags uint16, compressed string) string {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	entry, _ := w.CreateRaw(&zip.FileHeader{
		Name: "a.csv", Method: method, Flags: flags, CRC32: crc32.ChecksumIEEE([]byte(tableText)),
		CompressedSize64: uint64(len(compressed)), UncompressedSize64: uint64(len(tableText)),
	})
	_, _ = entry.Write([]byte(compressed)) // a bytes.Buffer does not fail
	_ = w.Close()
	return archive.String()
}

func TestCompressionVariants(t *testing.T) {
	const bzip2Text = "\x42\x5a\x68\x39\x31\x41\x59\x26\x53\x59\xbf\x87\x40\x7f\x00\x00\x03\x59\x00\x00\x10\x00\x04\x30\x00\x30\x00\x20\x00\x30\xc0\x08\x69\xb2\x88\x23\x27\x8b\xb9\x22\x9c\x28\x48\x5f\xc3\xa0\x3f\x80"
	const lzmaMethod, zstdMethod = 14, 93
	for name, test := range map[string]struct{ content, expectedError string }{
		"gzip members":               {content: encodeGzip(tableText[:3]) + encodeGzip("") + encodeGzip(tableText[3:])},
		"gzip with zero padding":     {content: encodeGzip(tableText) + strings.Repeat("\x00", 512)},
		"gzip with trailing data":    {encodeGzip(tableText) + "\x00signature", "trailing data"},
		"truncated gzip":             {encodeGzip(tableText)[:20], "truncated"},
		"zstd with a long window":    {content: encodeZstd(28)},
		"zstd over the window limit": {encodeZstd(32), "window is over the limit"},
		"zstd skippable frame":       {content: "\x5e\x2a\x4d\x18\x02\x00\x00\x00ab" + encodeZstd(20)},
		"zip with bzip2":             {content: encodeZip(bzip2Method, 0, bzip2Text)},
		"zip with zstd":              {content: encodeZip(zstdMethod, 0, encodeZstd(20))},
		"zip with LZMA":              {encodeZip(lzmaMethod, 0, tableText), "compression method 14 is not supported"},
		"encrypted zip":              {encodeZip(zip.Store, 1, tableText), "encrypted"},
	} {
		t.Run(name, func(t *testing.T) {
			file, err := FromBytes(t.Context(), "a", []byte(test.content), "")
			if test.expectedError != "" {
				if err == nil || !strings.Contains(err.Error(), test.expectedError) {
					t.Errorf("the error is %v, expected %q", err, test.expectedError)
				}
			} else if err != nil || string(file.Head) != tableText {
				t.Errorf("the content is %q with error %v, expected %q", file.Head, err, tableText)
			}
		})
	}
}
