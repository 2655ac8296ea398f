package job

// StaleValue retains the last value while its replacement is computed, which prevents flicker.
// It discards the value when its key changes.
type StaleValue[T comparable] struct {
	Value T
	key   Key
}

// Update stores next if it is not the zero value or if key has changed, and returns the stored value.
func (s *StaleValue[T]) Update(key Key, next T) T {
	var zero T
	if next != zero || key != s.key {
		s.Value, s.key = next, key
	}
	return s.Value
}
