package source

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// adviseHugePages avoids most page faults, which otherwise cost more than reading a cached file.
func adviseHugePages(memory []byte) {
	_ = unix.Madvise(memory, unix.MADV_HUGEPAGE) // only a hint
}

// hasWriter probes with a read lease, which Linux refuses while any process has the file open for writing.
func hasWriter(file *os.File) bool {
	_, err := unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_RDLCK)
	if err == nil {
		_, _ = unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_UNLCK) // a lease that is held can be released
	}
	return errors.Is(err, unix.EAGAIN)
}
