package hdf5

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"slices"
	"testing"

	"elbow/analysis/work"
	"elbow/loaders/internal/config"
)

// readEverything reads the attributes and the small arrays of content, and joins the errors.
func readEverything(ctx context.Context, content []byte, skipsChecksums bool) error {
	const maxArrayBytes = 1 << 18
	f := &file{skipsChecksums: skipsChecksums}
	if err := f.openBytes(ctx, content); err != nil {
		return err
	}
	f.maxArrayBytes = maxArrayBytes
	var failures []error
	f.root.Texts("long")
	f.root.Walk(func(_ string, member *Object) bool {
		if member.attributes != nil {
			return true // another link has led here
		}
		member.findAttribute("")
		for name := range member.attributes {
			member.Texts(name)
		}
		d := member.Dataset()
		if d == nil || d.storageError != nil {
			return true
		}
		for _, a := range append(d.FieldArrays(), member.Array(), member.Array().ReverseAxes()) {
			var err error
			if a != nil && a.IsNumeric() {
				_, err = a.ReadMatrix(ctx, nil)
			} else if a != nil {
				_, err = a.ReadTable(ctx, config.Options{})
			}
			failures = append(failures, err)
		}
		return true
	})
	return errors.Join(append(failures, f.err)...)
}

func TestCycleInChunkTreeEnds(t *testing.T) {
	const firstChildOffset = 24 + 8 + 3*8 // the node header, and the key of a two-dimensional chunk
	content := readFixture(t, "deep-earliest")
	rootNode := openRoot(t, content).Get("complete/fixed").Dataset().layout.address
	binary.LittleEndian.PutUint64(content[rootNode+firstChildOffset:], rootNode)
	assertErrorContains(t, readEverything(t.Context(), content, false), "cycle")
}

func TestDamagedMetadataFailsItsChecksum(t *testing.T) {
	for _, magic := range []string{"OHDR", "BTLF", "BTIN", "FADB", "EAIB", "EASB", "EADB"} {
		t.Run(magic, func(t *testing.T) {
			content := readFixture(t, "deep-latest")
			content[bytes.Index(content, []byte(magic))+12] ^= 0x01
			assertErrorContains(t, readEverything(t.Context(), content, false), "checksum")
		})
	}
}

func TestTruncatedFile(t *testing.T) {
	for _, fixture := range []string{"layouts-earliest", "layouts-latest"} {
		content := readFixture(t, fixture)
		for _, length := range []int{len(signature), 40, len(content) / 2, len(content) - 1} {
			assertErrorContains(t, readEverything(t.Context(), content[:length], false), "truncated")
		}
	}
}

// FuzzRead changes bytes of a fixture, because a valid file is too long for a fuzzer to mutate
// quickly. Each edit is three bytes of position and one of value. No input may cause a panic.
func FuzzRead(f *testing.F) {
	const editBytes, positionMask = 4, 1<<24 - 1
	var fixtures [][]byte
	for i, name := range slices.Concat(objectFixtures, layoutFixtures) {
		fixtures = append(fixtures, readFixture(f, name))
		f.Add(uint8(i), []byte{0, 1, 0, 0xff, 0x80, 3, 0, 1})
	}
	f.Fuzz(func(t *testing.T, index uint8, edits []byte) {
		content := slices.Clone(fixtures[int(index)%len(fixtures)])
		for ; len(edits) >= editBytes; edits = edits[editBytes:] {
			content[int(binary.LittleEndian.Uint32(edits)&positionMask)%len(content)] = edits[editBytes-1]
		}
		if panicked, ok := errors.AsType[*work.PanicError](readEverything(t.Context(), content, true)); ok {
			t.Fatalf("%v\n%s", panicked.Value, panicked.Stack)
		}
	})
}
