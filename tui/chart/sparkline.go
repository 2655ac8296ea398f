package chart

import "slices"

// Sparkline returns a column for each of counts, with a height proportional to it. Only a count
// of 0 is blank. The full block is not used, so that adjacent lines stay separate.
func Sparkline(counts []int) string {
	levels := []rune(" ▁▂▃▄▅▆▇")
	maxCount := slices.Max(append([]int{1}, counts...))
	glyphs := make([]rune, len(counts))
	for i, count := range counts {
		glyphs[i] = levels[(count*(len(levels)-1)+maxCount-1)/maxCount]
	}
	return string(glyphs)
}
