//go:build unix

package source

import (
	"os"

	"golang.org/x/sys/unix"
)

func mapFile(file *os.File, size int64) (*Mapping, error) {
	descriptor, err := unix.FcntlInt(file.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	handle := os.NewFile(uintptr(descriptor), file.Name())
	content, err := unix.Mmap(descriptor, 0, int(size), unix.PROT_READ, unix.MAP_SHARED)
	if err != nil {
		Close(handle)
		return nil, err
	}
	return &Mapping{Bytes: content, handle: handle}, nil
}

func unmap(content []byte) { _ = unix.Munmap(content) } // it fails only for a slice that is not mapped

func readVersion(file *os.File) (fileVersion, error) {
	var status unix.Stat_t
	err := unix.Fstat(int(file.Fd()), &status)
	return fileVersion{
		size: status.Size, modificationTime: status.Mtim.Nano(), statusChangeTime: status.Ctim.Nano(),
		linkCount: uint64(status.Nlink), //nolint:unconvert // its type depends on the system
	}, err
}
