package dataset

import "strconv"

// WindowLayout locates samples that are windows of longer recordings. Two windows of one
// recording overlap when their starts differ by less than Length.
type WindowLayout struct {
	// RecordingIDs has each sample's recording, numbered from 0. The recordings of a test part
	// are numbered separately, and are different recordings.
	RecordingIDs []int32
	// Starts has the index, within its recording, of each sample's first step.
	Starts []int32
	// Length is the number of steps in a window.
	Length int
}

// Select returns the layout of the given samples, in that order. w may be nil.
func (w *WindowLayout) Select(rows []int32) *WindowLayout {
	if w == nil {
		return nil
	}
	return &WindowLayout{RecordingIDs: Gather(w.RecordingIDs, rows), Starts: Gather(w.Starts, rows), Length: w.Length}
}

// ListChannelNames returns the name of each channel of a set of series: that of its source
// column, or else its index.
func (d *Dataset) ListChannelNames() []string {
	channelCount := max(1, d.Shape.Channels)
	names := d.Schema.Names(RoleFeature)
	if d.Recording != nil {
		names = d.Recording.FeatureNames
	}
	if len(names) == channelCount {
		return names
	}
	names = make([]string, channelCount)
	for channel := range names {
		names[channel] = "channel " + strconv.Itoa(channel)
	}
	return names
}
