package source

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"sync"

	"elbow/analysis/work"
)

// Stdin is the path that denotes standard input.
const Stdin = "-"

// Streams caches the content of standard input and of pipes, which can be read only once, and
// records the paths of the regular files that were opened. It is safe for concurrent use.
type Streams struct {
	stdin        io.Reader
	mutex        sync.Mutex
	streamByPath map[string]*stream
	isOpened     map[string]bool
}

// stream has its content or err set when done is closed.
type stream struct {
	done    chan struct{}
	content *io.SectionReader
	err     error
}

// NewStreams returns Streams that read stdin when Stdin is first opened.
func NewStreams(stdin io.Reader) *Streams {
	return &Streams{stdin: stdin, streamByPath: map[string]*stream{}, isOpened: map[string]bool{}}
}

// Files lists the files opened so far, including implicit ones such as label files. s may be nil.
func (s *Streams) Files() []string {
	if s == nil {
		return nil
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Sorted(maps.Keys(s.isOpened))
}

func (s *Streams) recordFile(path string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.isOpened[path] = true
}

// waitForContent returns the whole content of a stream. A read from a pipe cannot be interrupted,
// so it continues after ctx is canceled, and a later call gets its result.
func (s *Streams) waitForContent(ctx context.Context, path string, spoolToDisk bool) (*io.SectionReader, error) {
	s.mutex.Lock()
	pending, isStarted := s.streamByPath[path]
	if !isStarted {
		pending = &stream{done: make(chan struct{})}
		s.streamByPath[path] = pending
		go func() {
			defer close(pending.done)
			pending.err = work.RecoverPanic(func() (err error) {
				pending.content, err = s.readStream(path, spoolToDisk)
				return err
			})
		}()
	}
	s.mutex.Unlock()
	select {
	case <-pending.done:
		return pending.content, pending.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (s *Streams) readStream(path string, spoolToDisk bool) (*io.SectionReader, error) {
	if path == Stdin {
		if s.stdin == nil {
			return nil, errors.New("there is no standard input to read")
		}
		return bufferStream(s.stdin, spoolToDisk)
	}
	pipe, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer Close(pipe)
	return bufferStream(pipe, spoolToDisk)
}

// bufferStream reads all of reader into memory, or with spoolToDisk into a temporary file if it
// has blockBytes or more.
func bufferStream(reader io.Reader, spoolToDisk bool) (*io.SectionReader, error) {
	if spoolToDisk {
		prefix, err := ReadAll(io.LimitReader(reader, blockBytes), blockBytes)
		if err != nil {
			return nil, err
		}
		reader = io.MultiReader(bytes.NewReader(prefix), reader)
		if len(prefix) == blockBytes {
			if file := createUnlinkedFile(); file != nil {
				return spoolToFile(reader, file)
			}
		}
	}
	content, err := ReadAll(reader, 0)
	return io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content))), err
}

func spoolToFile(reader io.Reader, file *os.File) (*io.SectionReader, error) {
	size, err := io.Copy(file, reader)
	if err != nil {
		Close(file)
		return nil, fmt.Errorf("cannot buffer it in %s: %w; set TMPDIR to a directory with free space", os.TempDir(), TrimPathError(err))
	}
	return io.NewSectionReader(file, 0, size), nil
}

// createUnlinkedFile returns a temporary file that the system frees when the process exits for any
// reason. It returns nil if an open file cannot be unlinked, as on Windows.
func createUnlinkedFile() *os.File {
	file, err := os.CreateTemp("", "elbow-")
	if err != nil {
		return nil
	}
	if os.Remove(file.Name()) != nil {
		Close(file)
		_ = os.Remove(file.Name()) // a failure leaves only an empty file
		return nil
	}
	return file
}
