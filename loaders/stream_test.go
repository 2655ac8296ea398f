package loaders_test

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"

	"elbow/analysis/work"
	"elbow/loaders"
)

func TestStandardInputCanBeReopened(t *testing.T) {
	opt := loaders.Options{Streams: loaders.NewStreams(strings.NewReader("a,b\n1.5,2\n2.5,4\n"))}
	assertEqual(t, "features", mustOpen(t, loaders.Stdin, opt).FeatureNames, names("a", "b"))
	opt.Label = "b"
	assertEqual(t, "features after reopening", mustOpen(t, loaders.Stdin, opt).FeatureNames, names("a"))
}

func TestCancellationEndsBlockedRead(t *testing.T) {
	reader, writer := io.Pipe()
	t.Cleanup(func() { _ = writer.Close() })
	ctx, cancel := context.WithCancel(t.Context())
	ctx = work.WithProgress(ctx, func(work.Progress) { cancel() })
	if _, err := loaders.Open(ctx, loaders.Stdin, loaders.Options{Streams: loaders.NewStreams(reader)}); !errors.Is(err, context.Canceled) {
		t.Errorf("error = %v, expected context.Canceled", err)
	}
}
