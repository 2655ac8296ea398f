package discover

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
	"elbow/loaders/internal/config"
	"elbow/loaders/internal/format"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/frame/array"
	"elbow/loaders/internal/infer"
	"elbow/loaders/internal/source"
)

// describeFile describes one file from its header. ok is false if it is unreadable or not data.
func (s scanner) describeFile(ctx context.Context, path string) (entry Entry, ok bool) {
	err := work.RecoverPanic(func() error {
		return s.WithFile(work.WithoutProgress(ctx), path, func(ctx context.Context, file *source.File) error {
			if IsSavedResult(file.Head) {
				entry, ok = Entry{Format: "scree results", Saved: true}, true
				return nil
			}
			return s.Detect(ctx, file, func(f *format.Format, request *format.Request) (err error) {
				entry, ok, err = s.describeFormat(ctx, f, request)
				return err
			})
		})
	})
	return withFiles(entry, path, []string{path}), ok && err == nil
}

func (s scanner) describeFormat(ctx context.Context, f *format.Format, request *format.Request) (entry Entry, isData bool, err error) {
	var description format.Description
	if f.Describe != nil {
		if description, err = f.Describe(ctx, request); err != nil {
			return entry, false, err
		}
	}
	entry = Entry{Format: cmp.Or(description.Format, f.Name), Kind: cmp.Or(description.Kind, dataset.Table), Shape: description.Shape}
	switch {
	case description.Arrays != nil:
		isData, err = entry.describeArrays(description.Arrays)
		return entry, isData, err
	case description.Kind == "" && request.Text != nil && request.File.IsFullyBuffered() && s.IsGraph(ctx, request.File):
		return Entry{Format: entry.Format, Kind: dataset.Graphs}, true, nil
	case description.Kind == "" && infer.IsUCRName(request.File.Name):
		entry.Kind = dataset.Series
	}
	return entry, !description.IsNotData, nil
}

func (e *Entry) describeArrays(archive infer.Archive) (isData bool, err error) {
	if len(archive) == 0 {
		return false, nil
	}
	var samples *array.Array
	if len(archive) == 1 {
		samples = infer.OrientArray(archive[0], 0, &frame.Log{})
	} else {
		roles, err := infer.AssignArrayRoles(archive, config.Options{})
		if err != nil {
			return false, err
		}
		samples, e.HasTest = roles.Samples, roles.TestSamples != nil
	}
	e.Shape, e.Arrays, e.IsStandalone = slices.Clone(samples.Shape), archive.List(samples), !samples.IsShardable()
	if len(samples.Shape) > 2 {
		e.Kind, _ = infer.DetectKind(infer.Samples{Axes: samples.Shape[1:], IsUint8: samples.IsUint8()})
	}
	return len(samples.Shape) > 1 || samples.IsRecord(), nil
}

// IsSavedResult reports whether text starts the output of "scree --json": as it is written,
// indented, or with sorted keys. A file of "scree --moments" counts too.
func IsSavedResult(text []byte) bool {
	const zipMagic, zipNameOffset = "PK\x03\x04", 30
	if bytes.HasPrefix(text, []byte(zipMagic)) {
		return bytes.HasPrefix(text[min(len(text), zipNameOffset):], []byte(infer.MomentsVersionArray))
	}
	text = bytes.Join(bytes.Fields(text[:min(len(text), 4<<10)]), nil)
	if rest, ok := bytes.CutPrefix(text, []byte(`{"format":`)); ok {
		return bytes.HasPrefix(bytes.TrimLeft(rest, "0123456789"), []byte(`,"datasets":`))
	}
	return bytes.HasPrefix(text, []byte(`{"datasets":[{`)) && (bytes.Contains(text, []byte(`"dims_for_variance":`)) || bytes.Contains(text, []byte(`"decisions":[`)))
}
