package export

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// ErrExists is returned when File.Path exists and File.Overwrite is false.
var ErrExists = errors.New("the file exists")

// File is an output destination.
type File struct {
	Path      string
	Overwrite bool
	// Inputs are the input files and directories, which are never overwritten.
	Inputs []string
}

// Check validates the preconditions of Save, so that a command can fail before it computes.
func (f File) Check() error {
	info, err := os.Stat(f.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if _, err := os.Stat(filepath.Dir(f.Path)); err != nil {
			return fmt.Errorf("%s: the parent directory does not exist", f.Path)
		}
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s: not a regular file", f.Path)
	case f.isInput():
		return fmt.Errorf("%s: the path is part of the input, which elbow never modifies; choose another output path", f.Path)
	case !f.Overwrite:
		return fmt.Errorf("%s: %w", f.Path, ErrExists)
	}
	return f.checkDirectoryIsWritable()
}

// checkDirectoryIsWritable creates and removes a file, because permission bits do not account
// for access control lists and read-only mounts.
func (f File) checkDirectoryIsWritable() error {
	probe, err := os.CreateTemp(filepath.Dir(f.resolvePath()), ".elbow-")
	if pathErr, isPathError := errors.AsType[*fs.PathError](err); isPathError {
		err = pathErr.Err
	}
	if err != nil {
		return fmt.Errorf("%s: the parent directory is not writable: %w", f.Path, err)
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

// isInput reports whether f.Path or one of its ancestor directories is in f.Inputs.
func (f File) isInput() bool {
	path, _ := filepath.Abs(f.resolvePath())
	for !f.matchesInput(path) {
		parent := filepath.Dir(path)
		if parent == path {
			return false
		}
		path = parent
	}
	return true
}

// matchesInput reports whether path is the same file or directory as an entry of f.Inputs.
func (f File) matchesInput(path string) bool {
	info, err := os.Stat(path)
	return err == nil && slices.ContainsFunc(f.Inputs, func(input string) bool {
		inputInfo, err := os.Stat(input)
		return err == nil && os.SameFile(info, inputInfo)
	})
}

// resolvePath resolves symbolic links in f.Path, so that Save replaces the link's target.
func (f File) resolvePath() string {
	if resolved, err := filepath.EvalSymlinks(f.Path); err == nil {
		return resolved
	}
	return f.Path
}

// Save writes the file atomically: it calls write on a temporary file, syncs that, and moves it to f.Path.
func (f File) Save(write func(io.Writer) error) error {
	if err := f.Check(); err != nil {
		return err
	}
	targetPath := f.resolvePath()
	temporaryPath := filepath.Join(filepath.Dir(targetPath), ".elbow-"+rand.Text())
	defer func() { _ = os.Remove(temporaryPath) }() // fails harmlessly after a rename
	err := writeSynced(temporaryPath, targetPath, write)
	if err == nil {
		err = f.commitFile(temporaryPath, targetPath)
	}
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err // omit temporaryPath from the message
	}
	if err != nil {
		return fmt.Errorf("%s: %w", f.Path, err)
	}
	return nil
}

// writeSynced creates path with the permissions of targetPath, if that exists, then writes and syncs it.
func writeSynced(path, targetPath string, write func(io.Writer) error) error {
	mode := fs.FileMode(0o666)
	if info, err := os.Stat(targetPath); err == nil {
		mode = info.Mode().Perm()
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(file)
	err = write(buffered)
	if err == nil {
		err = errors.Join(buffered.Flush(), file.Sync())
	}
	return errors.Join(err, file.Close())
}

// commitFile moves temporaryPath to targetPath. Without f.Overwrite it uses a hard link, which fails
// if targetPath was created after Check. It falls back to a rename if hard links are unsupported.
func (f File) commitFile(temporaryPath, targetPath string) error {
	if !f.Overwrite {
		err := os.Link(temporaryPath, targetPath)
		if err == nil {
			return nil
		}
		if errors.Is(err, fs.ErrExist) {
			return ErrExists
		}
	}
	return os.Rename(temporaryPath, targetPath)
}
