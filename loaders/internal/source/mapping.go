package source

import (
	"errors"
	"fmt"
	"os"
	"runtime"
)

// ErrModified is the cause of each error of Mapping.CheckUnchanged.
var ErrModified = errors.New("the file was modified while it was in use")

// Mapping is the content of a file, mapped into memory read-only. It implements dataset.Mapping.
type Mapping struct {
	// Bytes is valid while the Mapping is reachable. Read it under work.RecoverFault.
	Bytes []byte
	// handle follows the mapped file when its path is renamed, removed or replaced.
	handle  *os.File
	version fileVersion
}

// fileVersion is the metadata by which a modification of a file is detected.
type fileVersion struct {
	size, modificationTime, statusChangeTime int64
	linkCount                                uint64
}

// hasSameContent compares the status change times too, because a writer can restore the
// modification time. A file that has been replaced or removed keeps its content, and loses a link.
func (v fileVersion) hasSameContent(other fileVersion) bool {
	isStatusExplained := v.statusChangeTime == other.statusChangeTime || v.linkCount != other.linkCount
	return v.size == other.size && v.modificationTime == other.modificationTime && isStatusExplained
}

// Map returns the content of f as a Mapping, which outlives f. It returns nil unless f is an
// uncompressed regular file that the system can map.
func (f *File) Map() *Mapping {
	handle, isRegular := f.closer.(*os.File)
	if f.mapping != nil || !isRegular || f.isCompressed {
		return f.mapping
	}
	mapping, err := mapFile(handle, f.Size)
	if err != nil {
		return nil
	}
	runtime.AddCleanup(mapping, unmap, mapping.Bytes) // the handle closes itself
	mapping.version, f.mapping = f.version, mapping
	return mapping
}

// CheckUnchanged fails if the file has been modified since it was opened.
func (m *Mapping) CheckUnchanged() error {
	if version, err := readVersion(m.handle); err != nil || !version.hasSameContent(m.version) {
		return fmt.Errorf("%s: %w", m.handle.Name(), ErrModified)
	}
	return nil
}

// HasWriter reports whether the file is known to be open for writing. A writer with its own
// mapping can change the content without an update of the metadata that CheckUnchanged reads.
func (m *Mapping) HasWriter() bool { return hasWriter(m.handle) }
