// Package message formats the parts of the loaders' errors and diagnostics.
package message

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// Quote quotes text from a file, truncated to 40 characters.
func Quote[T string | []byte](text T) string {
	const maxLength = 40
	if utf8.RuneCountInString(string(text)) > maxLength {
		return fmt.Sprintf("%.*q…", maxLength, text)
	}
	return fmt.Sprintf("%q", text)
}

// List joins the first 12 names with commas, and counts the rest.
func List(names []string) string {
	const maxNames = 12
	if len(names) > maxNames {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:maxNames], ", "), len(names)-maxNames)
	}
	return strings.Join(names, ", ")
}

// Count formats a number with its noun: "1 row", "2 rows".
func Count(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", count, noun)
}

// AtLine returns a formatted error with lineNumber, counted from 1, as its prefix.
func AtLine(lineNumber int, format string, args ...any) error {
	return fmt.Errorf("line %d: %w", lineNumber, fmt.Errorf(format, args...))
}

// FieldCountError reports a row with the wrong number of fields.
func FieldCountError(actual, expected int) error {
	return fmt.Errorf("found %s where %d are expected", Count(actual, "field"), expected)
}

// fileError is a one-line error with the name of its file as the prefix.
type fileError struct {
	name string
	err  error
}

func (e *fileError) Error() string {
	return e.name + ": " + strings.Join(strings.Fields(e.err.Error()), " ")
}

func (e *fileError) Unwrap() error { return e.err }

// InFile prefixes err with path, unless err is nil or already names a file.
func InFile(path string, err error) error {
	if _, isNamed := errors.AsType[*fileError](err); isNamed || err == nil {
		return err
	}
	if path == "-" {
		path = "standard input"
	}
	return &fileError{path, err}
}
