package metrics

import (
	"cmp"
	"slices"
	"strings"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
	"elbow/analysis/preprocess"
)

// ModelFamily is the kind of model that the utility metrics train.
type ModelFamily string

// The model families.
const (
	KNN      ModelFamily = "knn"
	ConvLSTM ModelFamily = "convlstm"
)

// Discrepancy is the norm that Distance takes of the differences between statistics.
type Discrepancy string

// The discrepancies.
const (
	L2   Discrepancy = "l2"
	L1   Discrepancy = "l1"
	LInf Discrepancy = "max"
)

// The defaults of Options.
const (
	DefaultEpochs  = 50
	DefaultRepeats = 3
	// DefaultStats are the statistics of TSGM's tutorial, in the syntax of ParseStats.
	DefaultStats = "max,min,max:feature,min:feature"
)

// Options configure Compare. The zero value selects every metric, with KNN models.
type Options struct {
	Models ModelFamily
	// Epochs and Repeats apply to the Conv-LSTM. Repeats is the number of seeds per fit.
	Epochs, Repeats int
	// Only limits the table to these metrics.
	Only        []Key
	Stats       []Stat
	Discrepancy Discrepancy
	// Config applies to every metric but the tests of columns and pairs, which are in source units.
	preprocess.Config
	Seed uint64
	// Adjacency configures the adjacency matrices by which graphs are compared.
	Adjacency dataset.AdjacencyOptions
}

// ParseKeys parses a list of metric keys, such as "distance,copy_share". It returns nil if text is
// blank.
func ParseKeys(text string) ([]Key, error) {
	var keys, known []Key
	for _, metric := range Catalog() {
		known = append(known, metric.Key)
	}
	for _, token := range splitTokens(text) {
		if err := validateChoice(diagnostic.Only, "metric", Key(token), known...); err != nil {
			return nil, err
		}
		keys = append(keys, Key(token))
	}
	return keys, nil
}

// ParseStats parses a list of statistics, such as "mean,std:feature,max:step". It returns nil if
// text is blank.
func ParseStats(text string) ([]Stat, error) {
	var stats []Stat
	for _, token := range splitTokens(text) {
		summary, axis, _ := strings.Cut(token, ":")
		stat := Stat{Summary(summary), Axis(axis)}
		if err := stat.validate(); err != nil {
			return nil, err
		}
		stats = append(stats, stat)
	}
	return stats, nil
}

func splitTokens(text string) []string {
	return strings.Fields(strings.ReplaceAll(text, ",", " "))
}

func validateChoice[T ~string](option diagnostic.Option, noun string, token T, choices ...T) error {
	if slices.Contains(choices, token) {
		return nil
	}
	names := make([]string, len(choices))
	for i, name := range choices {
		names[i] = string(name)
	}
	return diagnostic.ForOption(option, "has no %s %q: choose from %s", noun, token, strings.Join(names, ", "))
}

// withDefaults validates opt and replaces its zero fields with the defaults.
func (opt Options) withDefaults() (Options, error) {
	opt.Models = cmp.Or(opt.Models, KNN)
	opt.Discrepancy = cmp.Or(opt.Discrepancy, L2)
	opt.Epochs = cmp.Or(opt.Epochs, DefaultEpochs)
	opt.Repeats = cmp.Or(opt.Repeats, DefaultRepeats)
	if opt.Epochs < 1 {
		return opt, diagnostic.ForOption(diagnostic.Epochs, "must be at least 1, not %d", opt.Epochs)
	}
	if opt.Repeats < 1 {
		return opt, diagnostic.ForOption(diagnostic.Repeats, "must be at least 1, not %d", opt.Repeats)
	}
	err := cmp.Or(
		validateChoice(diagnostic.Models, "model family", opt.Models, KNN, ConvLSTM),
		validateChoice(diagnostic.Discrepancy, "norm", opt.Discrepancy, L2, L1, LInf),
	)
	for _, stat := range opt.Stats {
		err = cmp.Or(err, stat.validate())
	}
	for _, key := range opt.Only {
		_, unknown := ParseKeys(string(key))
		err = cmp.Or(err, unknown)
	}
	if err == nil && len(opt.Stats) == 0 {
		opt.Stats, err = ParseStats(DefaultStats)
	}
	return opt, err
}

// includes reports whether opt.Only selects any of keys.
func (opt Options) includes(keys ...Key) bool {
	return len(opt.Only) == 0 || slices.ContainsFunc(keys, func(key Key) bool { return slices.Contains(opt.Only, key) })
}
