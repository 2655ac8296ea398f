package dataset

import (
	"cmp"
	"strings"
)

// CompareNatural compares a and b in natural sort order, where digit sequences compare as numbers:
// "n2" precedes "n10".
func CompareNatural(a, b string) int {
	for restA, restB := a, b; restA != "" || restB != ""; {
		lengthA, lengthB := countLeadingDigits(restA), countLeadingDigits(restB)
		var order int
		if lengthA > 0 && lengthB > 0 {
			digitsA, digitsB := strings.TrimLeft(restA[:lengthA], "0"), strings.TrimLeft(restB[:lengthB], "0")
			order = cmp.Or(cmp.Compare(len(digitsA), len(digitsB)), strings.Compare(digitsA, digitsB))
		} else {
			lengthA, lengthB = min(1, len(restA)), min(1, len(restB))
			order = strings.Compare(restA[:lengthA], restB[:lengthB])
		}
		if order != 0 {
			return order
		}
		restA, restB = restA[lengthA:], restB[lengthB:]
	}
	return strings.Compare(a, b)
}

func countLeadingDigits(text string) int {
	count := 0
	for count < len(text) && '0' <= text[count] && text[count] <= '9' {
		count++
	}
	return count
}
