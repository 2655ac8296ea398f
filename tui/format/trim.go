package format

import "strings"

// NewAffixTrimmer returns a function that removes the prefix and the suffix common to all count
// names, at token boundaries: "scan_01_left.gml" and "scan_02_left.gml" become "01" and "02".
// If count is below 2, it returns the identity function.
func NewAffixTrimmer(count int, getName func(i int) string) func(string) string {
	const separators = "/_-.: "
	if count < 2 {
		return func(text string) string { return text }
	}
	prefix, suffix := getName(0), getName(0)
	for i := 1; i < count; i++ {
		name := getName(i)
		for !strings.HasPrefix(name, prefix) {
			prefix = prefix[:len(prefix)-1]
		}
		for !strings.HasSuffix(name, suffix) {
			suffix = suffix[1:]
		}
	}
	prefixLength := strings.LastIndexAny(prefix, separators) + 1
	suffixLength := 0
	if index := strings.IndexAny(suffix, separators); index >= 0 {
		suffixLength = len(suffix) - index
	}
	return func(text string) string {
		if prefixLength+suffixLength >= len(text) {
			return text
		}
		return text[prefixLength : len(text)-suffixLength]
	}
}
