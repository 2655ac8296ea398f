package assemble

import (
	"fmt"
	"slices"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/config"
	"elbow/loaders/internal/frame"
)

// checkOptionsApply returns an error that names the first option that had no effect on d, which
// was built from parsed. The options need not apply to a file that follows a reference.
func (l Loader) checkOptionsApply(parsed *parsedFile, d *dataset.Dataset) error {
	if l.reference != nil {
		return nil
	}
	opt, hasLabelFile := l.Options, l.Options.Labels != ""
	isGraph, isTable := d.Kind == dataset.Graphs, parsed.Table != nil
	hasArray := parsed.UsesArray || len(parsed.Arrays) > 0 && parsed.Arrays[0].Name != "" || isTable && slices.ContainsFunc(parsed.Table.Columns, hasVectors)
	isInUse := func(name string) bool { return config.FindName(d.LoadInfo.Ignored, name) < 0 }
	hasAxes := d.Kind == dataset.Series || d.Kind == dataset.Images
	for _, check := range []struct {
		flag              string
		isGiven, isObeyed bool
		reason            string
	}{
		{"--array", opt.Array != "" && opt.Array != config.None, hasArray, "the file has no arrays, sheets or vector columns to select from"},
		{"--header", opt.Header != "", parsed.IsGrid || hasLabelFile || isGraph, "the format has no header row"},
		{"--decimal", opt.Decimal != "", parsed.IsGrid || isGraph, "the format defines its own notation for numbers"},
		{"--encoding", opt.Encoding != "", parsed.IsText || hasLabelFile || d.Labels != nil && !isTable, "the file is not text"},
		{"--layout", opt.Layout == config.FeaturesFirst, hasAxes || parsed.UsesLayout || parsed.isTransposed, "the samples have no channels"},
		{"--ignore", len(opt.IgnoredNames()) > 0, isTable || !slices.ContainsFunc(opt.IgnoredNames(), isInUse), "the samples have no such column"},
		{"--transpose", opt.Transpose, parsed.isTransposed, "the data is not a table or a matrix"},
		{"--image-size", opt.ImageSize > 0, parsed.hasImages, "the samples are not PNG or JPEG images"},
		{"--keep", opt.Keep != "", isTable, "the samples have no columns with roles"},
		{"--steps", opt.Steps > 0, d.Recording != nil, "the rows of the file are not time steps"},
		{"--sequence", opt.Sequence != "", d.Recording != nil && isTable, "the file is not a table with a row for each time step"},
		{"--time", opt.Time != "", d.Recording != nil && isTable, "it needs a table, and --steps or --sequence"},
		{"--stride", opt.Stride > 0, opt.Steps > 0, "it needs --steps"},
	} {
		if check.isGiven && !check.isObeyed {
			return fmt.Errorf("%s does not apply: %s", check.flag, check.reason)
		}
	}
	return nil
}

func hasVectors(c *frame.Column) bool { return len(c.Vectors) > 0 }
