// Package reference provides tests with the real data sets and expected results that are too large
// for the repository. They are in the directory $ELBOW_SHARED, or in ../shared relative to the checkout.
package reference

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// DataPath returns the path of the file or directory data/name. If that does not exist, the test is
// skipped, or fails if ELBOW_SHARED is set.
func DataPath(tb testing.TB, name string) string {
	tb.Helper()
	return resolvePath(tb, filepath.Join("data", name))
}

// LoadExpected decodes the JSON file expected/name. A missing file is handled as in DataPath.
func LoadExpected[T any](tb testing.TB, name string) T {
	tb.Helper()
	content, err := os.ReadFile(resolvePath(tb, filepath.Join("expected", name)))
	if err != nil {
		tb.Fatal(err)
	}
	var expected T
	if err := json.Unmarshal(content, &expected); err != nil {
		tb.Fatalf("%s: %v", name, err)
	}
	return expected
}

func resolvePath(tb testing.TB, name string) string {
	tb.Helper()
	root, isRequired := os.LookupEnv("ELBOW_SHARED")
	if !isRequired {
		_, sourceFile, _, _ := runtime.Caller(0)
		root = filepath.Join(filepath.Dir(sourceFile), "..", "..", "..", "shared")
	}
	path := filepath.Join(root, name)
	if _, err := os.Stat(path); err != nil {
		if isRequired {
			tb.Fatal(err)
		}
		tb.Skipf("no reference data: %v", err)
	}
	if testing.Short() {
		tb.Skip("reference data is not used with -short")
	}
	return path
}
