package reference

import (
	"flag"
	"testing"

	"pgregory.net/rapid"
)

// Property tests use a fixed seed so that runs are reproducible. Flags are parsed after init, so
// -rapid.seed=0 still selects a random seed.
func init() {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
}

// CheckProperty runs a seeded property test.
func CheckProperty(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	rapid.Check(t, property)
}
