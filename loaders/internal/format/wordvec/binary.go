package wordvec

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"

	"elbow/loaders/internal/format"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/source"
)

// BinaryFormat reads a header of two counts, and then each word, a space and its float32 values.
var BinaryFormat = format.Format{Name: "word2vec binary", Extensions: []string{".bin"}, Detect: detectBinary, Read: readBinary}

func detectBinary(_ context.Context, request *format.Request) bool {
	line, rest, _ := bytes.Cut(request.File.Head, []byte("\n"))
	_, _, ok := parseCounts(line)
	return request.Text == nil && ok && bytes.IndexByte(rest, ' ') >= 0
}

func readBinary(ctx context.Context, request *format.Request) (*format.Content, error) {
	const maxWordBytes, batchBytes = 64 << 10, 1 << 20
	stream, err := request.File.Reader(ctx)
	if err != nil {
		return nil, err
	}
	defer source.Close(stream)
	reader := bufio.NewReaderSize(stream, maxWordBytes)
	line, err := reader.ReadSlice('\n')
	if err != nil {
		return nil, err
	}
	wordCount, width, _ := parseCounts(bytes.TrimSpace(line))
	builder := newBuilder(request)
	var buffer bytes.Buffer // grows with the bytes that are read, not with the declared width
	var ends []int
	for builder.TotalCount < wordCount {
		buffer.Reset()
		for ends = append(ends[:0], 0); buffer.Len() < batchBytes && builder.TotalCount+len(ends) <= wordCount; ends = append(ends, buffer.Len()) {
			err := copyEntry(&buffer, reader, width)
			if errors.Is(err, io.EOF) || errors.Is(err, bufio.ErrBufferFull) {
				return nil, newTruncatedError(wordCount, builder.TotalCount+len(ends)-1)
			} else if err != nil {
				return nil, err
			}
		}
		err := builder.AddRecords(ctx, len(ends)-1, nil, func(_, i int, record *frame.Record) error {
			word, raw, _ := bytes.Cut(buffer.Bytes()[ends[i]:ends[i+1]], []byte(" "))
			values := make([]float32, width)
			copy(source.AsBytes(values), raw)
			record.AddText(bytes.Trim(word, "\n"))
			record.AddVector(frame.Vector{Float32: values})
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return format.NewTableContent(builder)
}

// copyEntry appends the next word, its space and its width values to buffer.
func copyEntry(buffer *bytes.Buffer, reader *bufio.Reader, width int) error {
	word, err := reader.ReadSlice(' ')
	if err != nil {
		return err
	}
	buffer.Write(word)
	for remaining := 4 * width; remaining > 0; {
		values, err := reader.Peek(min(remaining, reader.Size()))
		if err != nil {
			return err
		}
		buffer.Write(values)
		_, _ = reader.Discard(len(values)) // Peek has buffered them
		remaining -= len(values)
	}
	return nil
}
