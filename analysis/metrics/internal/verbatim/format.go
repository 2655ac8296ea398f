package verbatim

import (
	"slices"
	"strconv"
)

// format models a value as a template, such as "user@example.org", and independent digits.
type format struct {
	// collisionRate estimates the probability that two values are equal. maxCollisionRate also
	// allows for templates that are too rare to repeat in the sample.
	collisionRate, maxCollisionRate float64
}

// splitDigits separates the decimal digits of text from its other bytes.
func splitDigits(text string) (template, digits string) {
	var templateBytes, digitBytes []byte
	for _, b := range []byte(text) {
		if b >= '0' && b <= '9' {
			digitBytes = append(digitBytes, b)
		} else {
			templateBytes = append(templateBytes, b)
		}
	}
	return string(templateBytes), string(digitBytes)
}

// fitFormat fits the model to distinct values, of which there is at least one.
func fitFormat(values []string) format {
	const maxDigits, absent = 24, 10
	templateCounts := map[string]int{}
	var digitCounts [maxDigits][absent + 1]float64
	for _, value := range values {
		template, digits := splitDigits(value)
		templateCounts[template]++
		for position := range digitCounts {
			digit := byte(absent)
			if position < len(digits) {
				digit = digits[len(digits)-1-position] - '0'
			}
			digitCounts[position][digit]++
		}
	}
	total := float64(len(values))
	digitRate := 1.0
	for _, counts := range digitCounts {
		rate := 0.0
		for _, count := range counts {
			rate += count * count / (total * total)
		}
		digitRate *= rate
	}
	equalTemplatePairs := 0
	for _, count := range templateCounts {
		equalTemplatePairs += count * (count - 1)
	}
	templateRate := float64(equalTemplatePairs) / (total * total)
	if digitRate == 1 {
		return format{maxCollisionRate: 1}
	}
	return format{collisionRate: digitRate * templateRate, maxCollisionRate: digitRate * (templateRate + 1/total)}
}

// isCounter reports whether the numbers in the distinct values are mostly evenly spaced, as in
// 1, 2, 3 or "P-010", "P-020". Any generator of such a column repeats the real values.
func isCounter(values []string) bool {
	numbersByTemplate := map[string][]uint64{}
	for _, value := range values {
		template, digits := splitDigits(value)
		if number, err := strconv.ParseUint(digits, 10, 64); err == nil {
			numbersByTemplate[template] = append(numbersByTemplate[template], number)
		}
	}
	countByStep := map[uint64]int{}
	for _, numbers := range numbersByTemplate {
		slices.Sort(numbers)
		for i := 1; i < len(numbers); i++ {
			step := numbers[i] - numbers[i-1]
			countByStep[step]++
			if 2*countByStep[step] >= len(values) {
				return true
			}
		}
	}
	return false
}
