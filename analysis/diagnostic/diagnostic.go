// Package diagnostic defines the warnings and errors that an analysis reports. A Diagnostic
// refers to options by value, and the user interface spells them as flags.
package diagnostic

import (
	"fmt"
	"slices"
)

// Diagnostic is a finding for the user. It is a warning in a result's List, and it is also an
// error that errors.AsType can extract.
type Diagnostic struct {
	// Option is the option whose value is invalid or has no effect. It is empty if the data is
	// the cause. When it is set, Message reads as a predicate: "must be at least 2, not 1".
	Option  Option
	Message string
	// Fixes are alternative option changes that resolve the finding.
	Fixes []Fix
	// Cause is an optional sentinel for errors.Is.
	Cause error
}

// Fix is a suggested change to one option.
type Fix struct {
	Option Option
	// Value is empty when the user has to choose it.
	Value string
	// Effect is an optional predicate, such as "keeps the official split".
	Effect string
}

// New formats a Diagnostic about the data.
func New(format string, args ...any) Diagnostic {
	return Diagnostic{Message: fmt.Sprintf(format, args...)}
}

// ForOption formats a Diagnostic about the value of option.
func ForOption(option Option, format string, args ...any) Diagnostic {
	return Diagnostic{Option: option, Message: fmt.Sprintf(format, args...)}
}

// WithFix returns d with one more Fix. value and effect may be empty.
func (d Diagnostic) WithFix(option Option, value, effect string) Diagnostic {
	d.Fixes = append(slices.Clip(d.Fixes), Fix{Option: option, Value: value, Effect: effect})
	return d
}

// WithCause returns d with cause as the error that Unwrap returns.
func (d Diagnostic) WithCause(cause error) Diagnostic {
	d.Cause = cause
	return d
}

// Error returns the message. The user interface adds the option and the fixes.
func (d Diagnostic) Error() string { return d.Message }

// Unwrap returns Cause.
func (d Diagnostic) Unwrap() error { return d.Cause }

// List holds diagnostics in the order they were reported, without duplicates.
type List []Diagnostic

// Add appends each diagnostic that l does not contain. It never writes to the array behind a
// copy of l, so snapshots of a result can share a List.
func (l *List) Add(diagnostics ...Diagnostic) {
	for _, d := range diagnostics {
		if !l.Contains(d) {
			*l = append(slices.Clip(*l), d)
		}
	}
}

// Addf adds New(format, args...).
func (l *List) Addf(format string, args ...any) { l.Add(New(format, args...)) }

// Contains reports whether l has a diagnostic with the option and the message of d.
func (l *List) Contains(d Diagnostic) bool {
	return slices.ContainsFunc(*l, func(other Diagnostic) bool { return other.Option == d.Option && other.Message == d.Message })
}
