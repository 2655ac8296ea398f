package source

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"

	"elbow/analysis/work"
	"elbow/loaders/internal/message"
	"elbow/loaders/internal/notation"
)

const (
	// blockBytes is the initial size of the buffer of Lines.
	blockBytes = 4 << 20
	// maxBatchLines bounds the memory of a batch of very short lines.
	maxBatchLines = 128 << 10
	// PreviewLineCount is the number of lines from which a format is detected.
	PreviewLineCount = 200
)

// Line is a line without its terminator, or several lines that a quoted cell joins.
type Line struct {
	// Number counts from 1.
	Number int
	Text   []byte
}

// Lines reads text in batches of lines that end in LF, CRLF or CR. It skips blank lines.
type Lines struct {
	// IsQuoteOpen, unless nil, reports whether a quoted cell is open at the end of line.
	// wasOpen says whether one was open at its start.
	IsQuoteOpen func(line []byte, wasOpen bool) bool

	reader io.ReadCloser
	buffer []byte
	// buffer[start:end] has not been returned yet, and follows lineCount lines.
	start, end, lineCount int
	isAtEOF, endsInCR     bool
	batch, unread         []Line
}

// Lines returns a reader of the lines of Text.
func (f *File) Lines(ctx context.Context) (*Lines, error) {
	reader, err := f.Text(ctx)
	if err != nil {
		return nil, err
	}
	size := int64(blockBytes)
	if f.Size >= 0 {
		size = min(size, f.Size+bytes.MinRead)
	}
	return &Lines{reader: reader, buffer: make([]byte, size)}, nil
}

// Close releases the reader.
func (l *Lines) Close() error { return l.reader.Close() }

// ReadBatch returns the next lines, which are valid until the next call, or none at the end.
func (l *Lines) ReadBatch() ([]Line, error) {
	if unread := l.unread; len(unread) > 0 {
		l.unread = nil
		return unread, nil
	}
	l.batch = l.batch[:0]
	for len(l.batch) == 0 && (!l.isAtEOF || l.start < l.end) {
		if err := l.fillBuffer(); err != nil {
			return nil, err
		}
		if err := l.splitBuffer(maxBatchLines); err != nil {
			return nil, err
		}
	}
	return l.batch, nil
}

// Unread makes suffix, which is the end of the last batch, the next batch.
func (l *Lines) Unread(suffix []Line) { l.unread = suffix }

// VisitUntil calls visit with each line until it reports that it is done, or the text ends.
func (l *Lines) VisitUntil(visit func(Line) (isDone bool, err error)) error {
	for {
		batch, err := l.ReadBatch()
		if len(batch) == 0 {
			return err
		}
		for i, line := range batch {
			if isDone, err := visit(line); isDone || err != nil {
				l.Unread(batch[i+1:])
				return err
			}
		}
	}
}

// VisitLines calls visit with each non-blank line, and prefixes its error with the line number.
func (f *File) VisitLines(ctx context.Context, visit func(Line) error) error {
	lines, err := f.Lines(ctx)
	if err != nil {
		return err
	}
	defer Close(lines)
	return lines.VisitUntil(func(line Line) (bool, error) {
		if err := visit(line); err != nil {
			return true, message.AtLine(line.Number, "%w", err)
		}
		return false, nil
	})
}

// fillBuffer moves the pending text to the start of the buffer and reads more. It grows the buffer
// if one line fills it.
func (l *Lines) fillBuffer() error {
	pending := l.buffer[l.start:l.end]
	if len(pending) >= MaxLineBytes {
		return newLongLineError(l.lineCount + 1)
	}
	if len(pending) == len(l.buffer) {
		size := min(MaxLineBytes, 4*len(l.buffer))
		if CheckMemory(float64(size)) != nil {
			return newLineMemoryError(l.lineCount + 1)
		}
		l.buffer = make([]byte, size)
	}
	l.start, l.end = 0, copy(l.buffer, pending)
	count, err := io.ReadFull(l.reader, l.buffer[l.end:])
	l.end += count
	l.isAtEOF = errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
	if l.isAtEOF {
		return nil
	}
	return err
}

// splitBuffer moves complete lines from the buffer to the batch, until that has maxCount.
func (l *Lines) splitBuffer(maxCount int) error {
	text := l.buffer[:l.end]
	l.endsInCR = l.endsInCR && bytes.IndexByte(text, '\n') < 0 ||
		bytes.IndexByte(text, '\r') >= 0 && bytes.Count(text, []byte("\r")) > 2*bytes.Count(text, []byte("\n"))+1
	terminator := byte('\n')
	if l.endsInCR {
		terminator = '\r'
	}
	isQuoteOpen, joinedCount := false, 0
	for offset := l.start; offset < len(text) && len(l.batch) < maxCount; {
		length := bytes.IndexByte(text[offset:], terminator)
		if length < 0 {
			if !l.isAtEOF {
				return nil
			}
			length = len(text) - offset
		}
		end := offset + length
		joinedCount++
		isQuoteOpen = l.IsQuoteOpen != nil && l.IsQuoteOpen(text[offset:end], isQuoteOpen)
		offset = min(end+1, len(text))
		if !isQuoteOpen {
			l.appendLine(text[l.start:end])
			l.start = offset
			l.lineCount += joinedCount
			joinedCount = 0
		}
	}
	if isQuoteOpen && l.isAtEOF {
		return message.AtLine(l.lineCount+1, "a quote opens and never closes")
	}
	return nil
}

func (l *Lines) appendLine(text []byte) {
	const dosEndOfFile = 0x1a
	for len(text) > 0 && (text[len(text)-1] == '\r' || text[len(text)-1] == '\n' || text[len(text)-1] == dosEndOfFile) {
		text = text[:len(text)-1]
	}
	if len(text) > 0 && (text[0] > ' ' || len(bytes.TrimSpace(text)) > 0) {
		l.batch = append(l.batch, Line{l.lineCount + 1, text})
	}
}

// ReadPreview returns the complete lines in Head as UTF-8. If there are fewer than four, it reads
// on, and fails as soon as one of them exceeds MaxLineBytes.
func (f *File) ReadPreview(ctx context.Context) ([]byte, error) {
	const minLineCount = 4
	text, err := f.HeadText()
	if err != nil || f.IsFullyBuffered() {
		return text, err
	}
	reader, err := f.Text(work.WithoutProgress(ctx))
	if err != nil {
		return nil, err
	}
	defer Close(reader)
	var buffer []byte
	for {
		lineCount := max(bytes.Count(text, []byte("\n")), bytes.Count(text, []byte("\r")))
		end := findLastLineBreak(text)
		pendingBytes := len(text) - end - 1
		if pendingBytes >= MaxLineBytes {
			return nil, newLongLineError(lineCount + 1)
		} else if lineCount >= minLineCount || end >= MaxLineBytes/minLineCount {
			return text[:end], nil
		}
		size := min(4*len(text)+1, end+1+MaxLineBytes)
		if CheckMemory(float64(size)) != nil {
			return nil, newLineMemoryError(lineCount + 1)
		}
		buffer = slices.Grow(buffer, size-len(buffer))
		count, err := io.ReadFull(reader, buffer[len(buffer):size])
		buffer = buffer[:len(buffer)+count]
		text = buffer
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return text, nil
		} else if err != nil {
			return nil, err
		}
	}
}

func findLastLineBreak(text []byte) int {
	return max(bytes.LastIndexByte(text, '\n'), bytes.LastIndexByte(text, '\r'))
}

// SplitLines returns up to maxCount lines of preview, and stops at a quote that is never closed.
func SplitLines(preview []byte, isQuoteOpen func(line []byte, wasOpen bool) bool, maxCount int) []Line {
	l := Lines{IsQuoteOpen: isQuoteOpen, buffer: preview, end: len(preview), isAtEOF: true}
	_ = l.splitBuffer(maxCount) // the only error is the open quote
	return l.batch
}

func newLongLineError(lineNumber int) error {
	return message.AtLine(lineNumber, "it is longer than the limit of %d MiB, or opens a quote that never closes", MaxLineBytes>>20)
}

func newLineMemoryError(lineNumber int) error {
	return message.AtLine(lineNumber, "it is too long for the memory available, or opens a quote that never closes")
}

// IsComment reports whether line starts with #, % or //, after any indentation.
func IsComment(line Line) bool {
	return notation.CommentPrefixLength(bytes.TrimLeft(line.Text, " \t")) > 0
}
