package option

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

const maxCount = math.MaxInt32

// Accessor reads and writes one field of Settings as text.
type Accessor struct {
	// Placeholder represents the value in the usage text. It is empty for a boolean flag.
	Placeholder string
	// Default describes the zero value.
	Default string
	// Choices lists the values of an enumeration, or suggested values.
	Choices []string
	// Get returns "" for the default, and Set restores the default from "".
	Get func(*Settings) string
	Set func(*Settings, string) error
}

// IsBoolean reports whether the flag takes no value.
func (a Accessor) IsBoolean() bool { return a.Placeholder == "" }

// GetOrDefault returns the value in settings, or Default if it is not set.
func (a Accessor) GetOrDefault(settings *Settings) string { return cmp.Or(a.Get(settings), a.Default) }

// Step moves delta positions through choices, with wraparound. Without choices it adds delta to
// an integer value, if the sum is valid.
func (a Accessor) Step(settings *Settings, choices []string, delta int) {
	current := a.GetOrDefault(settings)
	if len(choices) == 0 {
		if value, err := strconv.Atoi(current); err == nil {
			_ = a.Set(settings, strconv.Itoa(value+delta)) // an error leaves the value unchanged
		}
		return
	}
	if !slices.Contains(choices, a.Default) {
		choices = append([]string{""}, choices...)
	}
	index := max(0, slices.Index(choices, current))
	_ = a.Set(settings, choices[(index+delta+len(choices))%len(choices)]) // every choice is valid
}

// newAccessor returns the Accessor of the field that getField points to. parse and format
// convert its nonzero values.
func newAccessor[T any](placeholder, defaultText string, getField func(*Settings) *T, parse func(string) (T, error), format func(T) string) Accessor {
	var zero T
	return Accessor{
		Placeholder: placeholder, Default: defaultText,
		Get: func(settings *Settings) string {
			if text := format(*getField(settings)); text != format(zero) {
				return text
			}
			return ""
		},
		Set: func(settings *Settings, text string) error {
			if text == "" {
				*getField(settings) = zero
				return nil
			}
			value, err := parse(text)
			if err == nil {
				*getField(settings) = value
			}
			return err
		},
	}
}

func stringAccessor(placeholder, defaultText string, getField func(*Settings) *string) Accessor {
	return newAccessor(placeholder, defaultText, getField, func(text string) (string, error) { return text, nil }, func(text string) string { return text })
}

// enumAccessor stores defaultValue as the zero value, so that both have the same job key.
func enumAccessor[T ~string](defaultValue T, getField func(*Settings) *T, otherValues ...T) Accessor {
	choices := []string{string(defaultValue)}
	for _, value := range otherValues {
		choices = append(choices, string(value))
	}
	parse := func(text string) (T, error) {
		switch {
		case text == string(defaultValue):
			return "", nil
		case slices.Contains(choices, text):
			return T(text), nil
		}
		return "", fmt.Errorf("choose from %s", strings.Join(choices, ", "))
	}
	accessor := newAccessor(strings.Join(choices, "|"), string(defaultValue), getField, parse, func(value T) string { return string(value) })
	accessor.Choices = choices
	return accessor
}

func boolAccessor(getField func(*Settings) *bool) Accessor {
	accessor := newAccessor("", "false", getField, strconv.ParseBool, strconv.FormatBool)
	accessor.Choices = []string{"false", "true"}
	return accessor
}

func newIntParser(minValue, maxValue int) func(string) (int, error) {
	return func(text string) (int, error) {
		value, err := strconv.Atoi(strings.TrimSpace(text))
		if err != nil || value < minValue || value > maxValue {
			return 0, fmt.Errorf("expected an integer from %d to %d", minValue, maxValue)
		}
		return value, nil
	}
}

// countAccessor accepts positive integers.
func countAccessor(defaultText string, getField func(*Settings) *int) Accessor {
	return newAccessor("N", defaultText, getField, newIntParser(1, maxCount), strconv.Itoa)
}

// floatAccessor accepts the numbers for which isValid is true. validValues describes them.
func floatAccessor(placeholder, defaultText string, getField func(*Settings) *float64, isValid func(float64) bool, validValues string) Accessor {
	parse := func(text string) (float64, error) {
		value, err := strconv.ParseFloat(text, 64)
		if err != nil || !isValid(value) {
			return 0, fmt.Errorf("expected %s", validValues)
		}
		return value, nil
	}
	return newAccessor(placeholder, defaultText, getField, parse, formatFloat)
}

func formatFloat(value float64) string { return strconv.FormatFloat(value, 'g', -1, 64) }

func joinWithCommas[T any](items []T) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = fmt.Sprint(item)
	}
	return strings.Join(texts, ",")
}
