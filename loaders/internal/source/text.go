package source

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	utf "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// newDecoder decodes by the byte order mark, else by encoding, else as UTF-8. UTF-8 is passed
// through unchanged, because replacing its invalid bytes would merge distinct labels.
func newDecoder(encoding string) (transform.Transformer, error) {
	if encoding == "" {
		return utf.BOMOverride(transform.Nop), nil
	}
	named, err := htmlindex.Get(strings.NewReplacer("latin-", "latin", "-sig", "").Replace(strings.ToLower(encoding)))
	switch {
	case err != nil:
		return nil, fmt.Errorf("--encoding %s is unknown; try windows-1252, latin2, utf-16le or shift_jis", encoding)
	case named == utf.UTF8:
		return newDecoder("")
	}
	return utf.BOMOverride(named.NewDecoder()), nil
}

// Text returns a reader of the content as UTF-8.
func (f *File) Text(ctx context.Context) (io.ReadCloser, error) {
	const maxBufferBytes = 256 << 10
	decoder, err := newDecoder(f.encoding)
	if err != nil {
		return nil, err
	}
	reader, err := f.Reader(ctx)
	if err != nil {
		return nil, err
	}
	if startsInASCII := len(f.Head) > 0 && f.Head[0] < utf8.RuneSelf; startsInASCII && f.encoding == "" {
		return reader, nil // without a byte order mark, the decoder would only copy the text
	}
	return readCloser{transform.NewReader(bufio.NewReaderSize(reader, int(min(f.StoredSize, maxBufferBytes))), decoder), reader}, nil
}

// ReadAllText returns all of the content as UTF-8.
func (f *File) ReadAllText(ctx context.Context) ([]byte, error) {
	if f.IsFullyBuffered() {
		return f.HeadText()
	}
	reader, err := f.Text(ctx)
	if err != nil {
		return nil, err
	}
	defer Close(reader)
	return ReadAll(reader, f.StoredSize)
}

// HeadText returns Head as UTF-8.
func (f *File) HeadText() ([]byte, error) {
	if f.decodedHead != nil {
		return f.decodedHead, nil
	}
	decoder, err := newDecoder(f.encoding)
	if err != nil {
		return nil, err
	}
	// The extra byte of capacity avoids a copy in the XML lexer, which appends a NUL.
	f.decodedHead, _, err = transform.Append(decoder, make([]byte, 0, len(f.Head)+1), f.Head)
	return f.decodedHead, err
}

// LineNumberAt returns the number, from 1, of the line that contains text[offset].
func LineNumberAt(text []byte, offset int) int {
	return 1 + bytes.Count(text[:max(0, min(offset, len(text)))], []byte("\n"))
}
