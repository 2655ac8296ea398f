package source

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"strings"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

const (
	// minCheckedBytes is the size below which an allocation costs less than querying the system.
	minCheckedBytes = 8 << 20
	// reservedBytes is left for the allocations that are too small to be checked.
	reservedBytes = 32 << 20
	// arenaBytes is the unit in which the Go runtime reserves address space.
	arenaBytes = 64 << 20
)

// ErrOutOfMemory is the cause of each error of CheckMemory.
var ErrOutOfMemory = errors.New("not enough memory")

// CheckMemory fails unless byteCount more bytes fit in memory. byteCount is a float so that a
// product of declared sizes cannot overflow.
func CheckMemory(byteCount float64) error {
	if byteCount < minCheckedBytes {
		return nil
	}
	available := measureAvailableMemory()
	limitGarbage(available)
	if byteCount > available {
		return fmt.Errorf("%w: the data needs %.2f GB more and %.2f GB is available; take a sample with --max-rows", ErrOutOfMemory, byteCount/1e9, available/1e9)
	}
	return nil
}

// limitGarbage makes the garbage collector run before the heap grows by availableBytes, unless
// GOMEMLIMIT is set. By default garbage may grow as large as the live heap.
func limitGarbage(availableBytes float64) {
	const usableFraction = 0.75
	if os.Getenv("GOMEMLIMIT") != "" || math.IsInf(availableBytes, 1) {
		return
	}
	mapped := []metrics.Sample{{Name: "/memory/classes/total:bytes"}}
	metrics.Read(mapped)
	debug.SetMemoryLimit(int64(mapped[0].Value.Uint64()) + int64(usableFraction*availableBytes))
}

// MemoryTracker sums the memory of data whose size is unknown until it has been read.
type MemoryTracker struct{ usedBytes, checkedBytes float64 }

// Add fails once a second copy of the total, which assembling the data takes, would not fit.
func (m *MemoryTracker) Add(byteCount int) error {
	m.usedBytes += float64(byteCount)
	if m.usedBytes < m.checkedBytes+minCheckedBytes {
		return nil
	}
	m.checkedBytes = m.usedBytes
	return CheckMemory(m.usedBytes)
}

// ReadAll is io.ReadAll within the available memory. It expects about sizeHint bytes.
func ReadAll(r io.Reader, sizeHint int64) ([]byte, error) {
	var buffer bytes.Buffer
	for step := sizeHint + bytes.MinRead; ; step = int64(buffer.Len()) {
		if CheckMemory(float64(int64(buffer.Len())+step)) != nil {
			return nil, errors.New("it does not fit in the memory available; save it as an uncompressed file and use --max-rows")
		}
		buffer.Grow(int(step) + bytes.MinRead)
		if count, err := buffer.ReadFrom(io.LimitReader(r, step)); err != nil || count < step {
			return buffer.Bytes(), err
		}
	}
}

func measureAvailableMemory() float64 {
	available := rootFS{os.DirFS("/")}.measureAvailableMemory()
	if total, err := memlimit.FromSystem(); err == nil {
		available = min(available, float64(total))
	}
	return available
}

// rootFS is a file system with Linux's proc and sys directories. Other systems lack its files.
type rootFS struct{ fs.FS }

// measureAvailableMemory returns the bytes that the process can still allocate: the minimum over
// the machine, its cgroups, ulimit -d and ulimit -v. It is infinite if none is known.
func (r rootFS) measureAvailableMemory() float64 {
	const kibibyte = 1024
	unlimited := math.Inf(1)
	limits, status := r.readText("proc/self/limits"), r.readText("proc/self/status")
	available := min(
		kibibyte*parseNumberAfter(r.readText("proc/meminfo"), "MemAvailable:", unlimited),
		parseNumberAfter(limits, "Max data size", unlimited)-kibibyte*parseNumberAfter(status, "VmData:", 0),
		parseNumberAfter(limits, "Max address space", unlimited)-kibibyte*parseNumberAfter(status, "VmSize:", 0)-arenaBytes,
	)
	for line := range strings.Lines(r.readText("proc/self/cgroup")) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3) // hierarchy, controllers and path
		if len(fields) == 3 && fields[1] == "" {
			available = min(available, r.measureCgroup(cgroupV2, fields[2]))
		} else if len(fields) == 3 && slices.Contains(strings.Split(fields[1], ","), "memory") {
			available = min(available, r.measureCgroup(cgroupV1, fields[2]))
		}
	}
	return max(0, available-reservedBytes)
}

// cgroupFiles names the files of one version of the memory controller.
type cgroupFiles struct{ mountPoint, limit, usage, statPrefix string }

var (
	cgroupV1 = cgroupFiles{"sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "\ntotal_"}
	cgroupV2 = cgroupFiles{"sys/fs/cgroup", "memory.max", "memory.current", "\n"}
)

// measureCgroup returns the least unused memory of the cgroup at name and its ancestors. Their
// usage includes other processes, and excludes the page cache, which the kernel reclaims.
func (r rootFS) measureCgroup(files cgroupFiles, name string) float64 {
	const unlimitedV1 = 1 << 62
	available := math.Inf(1)
	for name = path.Clean("/" + name); ; name = path.Dir(name) {
		read := func(file string) string { return r.readText(path.Join(files.mountPoint, name, file)) }
		if limit := parseNumberAfter(read(files.limit), "", unlimitedV1); limit < unlimitedV1 {
			stat := "\n" + read("memory.stat")
			cache := parseNumberAfter(stat, files.statPrefix+"active_file ", 0) + parseNumberAfter(stat, files.statPrefix+"inactive_file ", 0)
			available = min(available, limit-parseNumberAfter(read(files.usage), "", 0)+cache)
		}
		if name == "/" {
			return available
		}
	}
}

// readText returns the content of a file, or "" if it cannot be read.
func (r rootFS) readText(name string) string {
	text, _ := fs.ReadFile(r, name)
	return string(text)
}

// parseNumberAfter returns the number that follows key in text, or else fallback.
func parseNumberAfter(text, key string, fallback float64) float64 {
	var number uint64
	_, rest, _ := strings.Cut(text, key)
	if _, err := fmt.Sscan(rest, &number); err != nil {
		return fallback
	}
	return float64(number)
}
