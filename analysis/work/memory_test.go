package work

import (
	"errors"
	"testing"
)

func TestCheckMemory(t *testing.T) {
	const limit = 1 << 30
	errFull := errors.New("full")
	ctx := WithMemoryCheck(t.Context(), func(byteCount float64) error {
		if byteCount > limit {
			return errFull
		}
		return nil
	})
	if err := CheckMemory(ctx, limit); err != nil {
		t.Errorf("at the limit: error %v, expected none", err)
	}
	if err := CheckMemory(ctx, 1000*limit); !errors.Is(err, errFull) {
		t.Errorf("above the limit: error %v, expected %v", err, errFull)
	}
	if err := CheckMemory(t.Context(), 1000*limit); err != nil {
		t.Errorf("without a check: error %v, expected none", err)
	}
}
