package loaders

import (
	"cmp"
	"context"
	"embed"
	"fmt"
	"slices"
	"strings"

	"elbow/analysis/dataset"
	"elbow/analysis/synth"
	"elbow/loaders/internal/assemble"
	"elbow/loaders/internal/message"
)

const (
	demoPrefix      = "demo:"
	sineConst       = "sine-const"
	generatedFormat = "generated"
)

// demo/SOURCES.md has the credit and the license of the files.
//
//go:embed demo/digits.csv.gz demo/wine.csv demo/checkpoints.npz
var demoFiles embed.FS

const (
	digitsCredit      = "E. Alpaydin and C. Kaynak, UCI Machine Learning Repository, CC BY 4.0"
	wineCredit        = "S. Aeberhard and M. Forina, UCI Machine Learning Repository, CC BY 4.0"
	checkpointsCredit = "MNIST by Y. LeCun, C. Cortes and C. Burges, CC BY-SA 3.0"
)

// defaultCheckpoint is the array of demo:checkpoints that opens unless another is requested.
const defaultCheckpoint = "epoch10"

// Demos lists the data sets that are built in.
func Demos() []Entry {
	describeSeries := func(variant synth.Variant, description string) Entry {
		return Entry{
			Path: strings.TrimSuffix(demoPrefix+sineConst+"/"+string(variant), "/"), Description: description,
			Kind: dataset.Series, Format: generatedFormat, Shape: []int{200, 100, 5},
		}
	}
	candidates := []Entry{
		describeSeries(synth.Copy, "a candidate for sine-const: the real series plus 0.00001"),
		describeSeries(synth.Fresh, "a candidate for sine-const: a fresh draw from the same generator"),
		describeSeries(synth.Noise, "a candidate for sine-const: noise with the same mean and spread"),
	}
	original := describeSeries(synth.Real, "sines and constants, with a holdout and three synthetic candidates")
	original.HasTest = true
	for _, candidate := range candidates {
		original.Candidates = append(original.Candidates, candidate.Path)
	}
	checkpoints := Entry{
		Path: demoPrefix + "checkpoints", Description: "four embeddings of the same digits, to rank (" + checkpointsCredit + ")",
		Kind: dataset.Table, Format: "npz", Shape: []int{1000, 64},
	}
	return append([]Entry{
		{Path: demoPrefix + "digits", Description: "handwritten digits (" + digitsCredit + ")", Kind: dataset.Images, Format: "CSV", Shape: []int{1797, 8, 8}},
		{Path: demoPrefix + "wine", Description: "wines of three cultivars (" + wineCredit + ")", Kind: dataset.Table, Format: "CSV", Shape: []int{178, 13}},
		{Path: demoPrefix + "brains", Description: fmt.Sprintf("brain-like graphs in two classes, with a planted rank of %d", synth.BrainRank), Kind: dataset.Graphs, Format: generatedFormat, Shape: []int{80, 72}},
		original,
	}, append(candidates, checkpoints)...)
}

func loadDemo(ctx context.Context, loader assemble.Loader, path string) (d *dataset.Dataset, err error) {
	var paths []string
	for _, entry := range Demos() {
		paths = append(paths, entry.Path)
	}
	if !slices.Contains(paths, path) {
		return nil, fmt.Errorf("no such demo; the demos are %s", message.List(paths))
	}
	name, variant, _ := strings.Cut(strings.TrimPrefix(path, demoPrefix), "/")
	switch name {
	case "digits":
		loader.Options.Kind = cmp.Or(loader.Options.Kind, dataset.Images)
		return loadEmbedded(ctx, loader, "digits.csv.gz", digitsCredit)
	case "wine":
		return loadEmbedded(ctx, loader, "wine.csv", wineCredit)
	case "checkpoints":
		return loadCheckpoints(ctx, loader)
	case "brains":
		d = synth.GenerateBrains()
	case sineConst:
		if d, err = synth.GenerateSineConstDemo(synth.Variant(variant)); err != nil {
			return nil, err
		}
	}
	d.LoadInfo.Format = generatedFormat
	return loader.ApplyOptions(d)
}

func loadCheckpoints(ctx context.Context, loader assemble.Loader) (*dataset.Dataset, error) {
	isDefault := loader.Options.Array == ""
	loader.Options.Array = cmp.Or(loader.Options.Array, defaultCheckpoint)
	d, err := loadEmbedded(ctx, loader, "checkpoints.npz", checkpointsCredit)
	if err != nil || !isDefault {
		return d, err
	}
	for i := range d.LoadInfo.Decisions {
		if decision := &d.LoadInfo.Decisions[i]; decision.Subject == defaultCheckpoint {
			decision.Rule, decision.Evidence, decision.IsSignificant = "demo-default", "the demo's default", true
		}
	}
	return d, nil
}

func loadEmbedded(ctx context.Context, loader assemble.Loader, name, credit string) (*dataset.Dataset, error) {
	content, err := demoFiles.ReadFile("demo/" + name)
	if err != nil {
		return nil, err
	}
	d, err := loader.LoadBytes(ctx, name, content)
	if err == nil {
		d.LoadInfo.Credit = credit
	}
	return d, err
}
