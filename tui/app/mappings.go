package app

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
	"elbow/tui/job"
)

// mappedInputs lists the matrices of loaded data sets that are mapped from their files.
type mappedInputs []dataset.Matrix

func (m mappedInputs) check() error {
	for _, x := range m {
		if err := x.CheckMappings(); err != nil {
			return err
		}
	}
	return nil
}

// guardRun returns a Run function that keeps m mapped until spec.Run has returned. It discards
// the results, partial ones too, once a file has been modified.
func (m mappedInputs) guardRun[T any](spec job.Spec[T]) func(context.Context, func(T)) (T, error) {
	return func(ctx context.Context, publish func(T)) (value T, err error) {
		if publishUnchecked := publish; publish != nil {
			publish = func(partial T) {
				if m.check() == nil {
					publishUnchecked(partial)
				}
			}
		}
		value, err = spec.Run(ctx, publish)
		if checkErr := m.check(); checkErr != nil && !errors.Is(err, context.Canceled) {
			return *new(T), checkErr
		}
		return value, err
	}
}

// trackMappings makes the later steps depend on the mapped files of loaded. If one of them has
// been modified, it records the error and returns false.
func (e *Executor) trackMappings(loaded *dataset.Dataset) bool {
	for _, x := range loaded.ListMappedMatrices() {
		if slices.Contains(*e.mappedInputs, x) {
			continue
		}
		if err := x.CheckMappings(); err != nil {
			e.markIncomplete(err)
			return false
		}
		*e.mappedInputs = append(*e.mappedInputs, x)
	}
	return true
}

// CheckMappings fails if a mapped file that a step has loaded has been modified since. Code that
// reads samples outside a step calls it afterwards.
func (e *Executor) CheckMappings() error { return e.mappedInputs.check() }

// ReadSamples calls read, and fails if a mapped file was modified before read returned.
func (e *Executor) ReadSamples(read func() error) error {
	err := work.RecoverFault(read)
	return cmp.Or(e.CheckMappings(), err)
}
