package work

import (
	"errors"
	"runtime/debug"
)

// ErrMemoryFault reports a failed read of a memory-mapped file.
var ErrMemoryFault = errors.New("an input file was truncated or became unreadable while it was in use")

// RecoverFault calls f, and returns ErrMemoryFault if f reads a page of a memory mapping that its
// file no longer backs. Without it, such a read terminates the process. Other panics propagate.
func RecoverFault(f func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		value := recover()
		if _, isFault := value.(interface{ Addr() uintptr }); isFault {
			err = ErrMemoryFault
		} else if value != nil {
			panic(value)
		}
	}()
	return f()
}
