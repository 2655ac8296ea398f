package source

import (
	"math"
	"strings"
	"testing"
	"testing/fstest"
)

func TestAvailableMemoryIsTheTightestLimit(t *testing.T) {
	const status = "VmSize:\t 1000000 kB\nVmData:\t  100000 kB\n"
	for name, test := range map[string]struct {
		files    map[string]string
		expected float64
	}{
		"no proc file system": {nil, math.Inf(1)},
		"busy machine":        {map[string]string{"proc/meminfo": "MemTotal: 16000000 kB\nMemAvailable:   8000000 kB\n"}, 8192e6 - reservedBytes},
		"ulimit -d": {map[string]string{
			"proc/self/status": status,
			"proc/self/limits": "Max data size   500000000   unlimited  bytes\nMax address space   unlimited   unlimited  bytes\n",
		}, 500e6 - 102.4e6 - reservedBytes},
		"ulimit -v": {map[string]string{
			"proc/self/status": status,
			"proc/self/limits": "Max data size   unlimited   unlimited  bytes\nMax address space   2000000000   unlimited  bytes\n",
		}, 2e9 - 1024e6 - arenaBytes - reservedBytes},
		"cgroup v2 whose parent is used by other processes": {map[string]string{
			"proc/self/cgroup":                      "0::/job/step\n",
			"sys/fs/cgroup/job/step/memory.max":     "max\n",
			"sys/fs/cgroup/job/step/memory.current": "1000\n",
			"sys/fs/cgroup/job/memory.max":          "4000000000\n",
			"sys/fs/cgroup/job/memory.current":      "3500000000\n",
			"sys/fs/cgroup/job/memory.stat":         "anon 3200000000\ninactive_file 200000000\nactive_file 100000000\n",
		}, 800e6 - reservedBytes},
		"cgroup v1 mounted at the container's root": {map[string]string{
			"proc/self/cgroup":                           "5:cpu:/\n4:memory:/docker/abc\n0::/\n",
			"sys/fs/cgroup/memory/memory.limit_in_bytes": "2000000000\n",
			"sys/fs/cgroup/memory/memory.usage_in_bytes": "1500000000\n",
			"sys/fs/cgroup/memory/memory.stat":           "inactive_file 1\ntotal_inactive_file 100000000\ntotal_active_file 0\n",
		}, 600e6 - reservedBytes},
		"full cgroup": {map[string]string{
			"proc/self/cgroup": "0::/\n", "sys/fs/cgroup/memory.max": "400000000\n", "sys/fs/cgroup/memory.current": "400000000\n",
		}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			files := fstest.MapFS{}
			for path, text := range test.files {
				files[path] = &fstest.MapFile{Data: []byte(text)}
			}
			if actual := (rootFS{files}).measureAvailableMemory(); actual != test.expected {
				t.Errorf("available memory is %.0f, expected %.0f", actual, test.expected)
			}
		})
	}
}

func TestCheckMemoryRejectsOnlyWhatCannotFit(t *testing.T) {
	if err := CheckMemory(1e18); err == nil || !strings.Contains(err.Error(), "--max-rows") {
		t.Errorf("the error is %v, expected one that names --max-rows", err)
	}
	if err := CheckMemory(2 * minCheckedBytes); err != nil {
		t.Error(err)
	}
}
