package infer

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// iterateWords splits name at punctuation and at each transition from lower to upper case.
func iterateWords(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start, previous := 0, ' '
		for offset, r := range name {
			if isSeparator(r) || unicode.IsLower(previous) && unicode.IsUpper(r) {
				if offset > start && !yield(name[start:offset]) {
					return
				}
				start = offset
				if isSeparator(r) {
					_, size := utf8.DecodeRuneInString(name[offset:])
					start += size
				}
			}
			previous = r
		}
		if start < len(name) {
			yield(name[start:])
		}
	}
}

// splitWords returns the words of name in lower case: "SubjectID" gives "subject" and "id".
func splitWords(name string) (words []string) {
	for word := range iterateWords(name) {
		words = append(words, strings.ToLower(word))
	}
	return words
}

func isSeparator(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// hasWord reports whether name contains one of words, ignoring case.
func hasWord(name string, words ...string) bool {
	for word := range iterateWords(name) {
		if slices.ContainsFunc(words, func(other string) bool { return len(word) == len(other) && strings.EqualFold(word, other) }) {
			return true
		}
	}
	return false
}

// isOneOf reports whether name, in lower case and without punctuation, is one of candidates.
func isOneOf(name string, candidates ...string) bool {
	normalized := make([]byte, 0, 64)
	for _, r := range name {
		if !isSeparator(r) {
			normalized = utf8.AppendRune(normalized, unicode.ToLower(r))
		}
	}
	return slices.ContainsFunc(candidates, func(candidate string) bool { return string(normalized) == candidate })
}

// replaceWord replaces the last occurrence of the word old and keeps upper case, so that
// "a_TRAIN.ts" becomes "a_TEST.ts". It returns "" if name does not contain old.
func replaceWord(name, old, replacement string) string {
	isLetter := func(offset int) bool {
		return offset >= 0 && offset < len(name) && unicode.IsLetter(rune(name[offset]))
	}
	for start := len(name) - len(old); start >= 0; start-- {
		end := start + len(old)
		if strings.EqualFold(name[start:end], old) && !isLetter(start-1) && !isLetter(end) {
			if name[start:end] == strings.ToUpper(old) {
				replacement = strings.ToUpper(replacement)
			}
			return name[:start] + replacement + name[end:]
		}
	}
	return ""
}

// replaceWords returns every result of replaceWord for a word in olds and one in replacements.
func replaceWords(name string, olds, replacements []string) (names []string) {
	for _, old := range olds {
		for _, replacement := range replacements {
			if replaced := replaceWord(name, old, replacement); replaced != "" {
				names = append(names, replaced)
			}
		}
	}
	return names
}

// JoinKey normalizes the spelling of an id: "sub-007" and "Sub_7" both give "sub/7".
func JoinKey(id string) string { return joinWords(strings.FieldsFunc(id, isSeparator)) }

func joinWords(words []string) string {
	normalized := make([]string, len(words))
	for i, word := range words {
		normalized[i] = cmp.Or(strings.TrimLeft(strings.ToLower(word), "0"), "0")
	}
	return strings.Join(normalized, "/")
}
