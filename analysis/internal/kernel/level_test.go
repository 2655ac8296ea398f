package kernel

import (
	"slices"
	"testing"
)

func TestTruncateLevels(t *testing.T) {
	all := []Level{Go, AVX2, AVX512}
	for _, testCase := range []struct {
		name     string
		maxLevel Level
		expected []Level
	}{
		{"unset", "", all},
		{"intermediate level", AVX2, all[:2]},
		{"lowest level", Go, all[:1]},
		{"unsupported level", NEON, all},
	} {
		t.Run(testCase.name, func(t *testing.T) {
			if actual := truncateLevels(all, testCase.maxLevel); !slices.Equal(actual, testCase.expected) {
				t.Errorf("levels %v, expected %v", actual, testCase.expected)
			}
		})
	}
}

func TestWithLevelIgnoresUnsupportedLevels(t *testing.T) {
	for _, level := range []Level{Go, AVX2, AVX512, NEON} {
		if actual := LevelOf(WithLevel(t.Context(), level)); (actual == level) != slices.Contains(Levels(), level) {
			t.Errorf("requested %s with supported levels %v, selected %s", level, Levels(), actual)
		}
	}
}
