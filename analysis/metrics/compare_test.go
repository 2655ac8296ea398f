package metrics

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
	"elbow/analysis/preprocess"
	"elbow/analysis/synth"
	"elbow/analysis/work"
)

// formatCells serializes the cells of table without pointers, so that snapshots with NaN values
// can be compared.
// cellContents is a deep copy of the texts and numbers in the cells of a table.
type cellContents struct {
	texts   []string
	numbers []float64
}

func copyCellContents(table *Table) (contents cellContents) {
	for _, row := range table.Rows {
		for _, cell := range append([]Cell{row.Baseline}, row.Cells...) {
			contents.texts = append(contents.texts, string(row.Key), cell.Reason.Message)
			contents.numbers = append(contents.numbers, float64(cell.State), cell.Value, cell.Spread)
			for _, plot := range cell.Evidence.Plots {
				contents.texts = append(append(contents.texts, plot.Title), plot.Ticks...)
				contents.numbers = append(contents.numbers, plot.X...)
				for _, line := range plot.Lines {
					contents.texts = append(contents.texts, line.Name)
					contents.numbers = append(contents.numbers, line.Y...)
				}
			}
		}
	}
	for _, candidate := range table.Candidates {
		contents.numbers = append(contents.numbers, listFindingNumbers(candidate)...)
	}
	return contents
}

// equal treats NaN as equal to NaN.
func (c cellContents) equal(other cellContents) bool {
	return slices.Equal(c.texts, other.texts) && floats.Same(c.numbers, other.numbers)
}

func asSeries(set *dataset.Dataset, steps int) *dataset.Dataset {
	series := *set
	series.Kind, series.Shape = dataset.Series, dataset.Shape{Steps: steps, Channels: set.X.Cols() / steps}
	return &series
}

// listFindingNumbers returns the numbers in the columns, pairs, detector and copies of candidate.
func listFindingNumbers(candidate Candidate) (numbers []float64) {
	for _, column := range candidate.Columns {
		numbers = slices.Concat(numbers, []float64{column.Distance, column.PValue}, column.Histogram.Centers, column.Histogram.Synthetic)
	}
	if candidate.Pairs != nil {
		for _, pair := range candidate.Pairs.Ranked {
			numbers = append(append(numbers, pair.Real, pair.Synthetic, pair.Distance, pair.PValue), slices.Concat(pair.Grid.Real...)...)
		}
	}
	if candidate.Detector != nil {
		numbers = append(numbers, candidate.Detector.AUC, candidate.Detector.PValue)
	}
	for _, entry := range candidate.Copies {
		numbers = append(numbers, entry.Distance)
	}
	return numbers
}

// assertComplete checks that each cell has either a value with valid plots, or a reason.
func assertComplete(t *testing.T, table *Table) {
	t.Helper()
	for _, row := range table.Rows {
		for i, cell := range append([]Cell{row.Baseline}, row.Cells...) {
			finite := !math.IsNaN(cell.Value) && !math.IsInf(cell.Value, 0)
			if cell.State == Pending || finite != (cell.State == Measured) || finite != (cell.Reason.Message == "") || finite && i > 0 && len(cell.Evidence.Plots) == 0 {
				t.Errorf("%s, column %d: %+v", row.Key, i, cell)
			}
			for _, plot := range cell.Evidence.Plots {
				ragged := slices.ContainsFunc(plot.Lines, func(line Line) bool { return len(line.Y) != len(plot.X) })
				if ragged || len(plot.Lines) == 0 || len(plot.X) == 0 || len(plot.X) > maxPlotPoints || !slices.IsSorted(plot.X) {
					t.Errorf("%s: cannot draw %+v", row.Key, plot)
				}
			}
		}
	}
	for _, candidate := range table.Candidates {
		if candidate.Verdict == "" || candidate.Reason.Message == "" || strings.Contains(candidate.Reason.Message, "NaN") {
			t.Errorf("verdict: %+v", candidate)
		}
		if !slices.ContainsFunc(listFindingNumbers(candidate), func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }) {
			continue
		}
		t.Errorf("%s has a finding that is not finite: %v", candidate.Name, listFindingNumbers(candidate))
	}
}

func TestDegenerateDatasetsGiveCompleteTables(t *testing.T) {
	random := work.NewRandom(0, "awkward")
	kinds := []generator{newNormalGenerator(6), newDiscreteGenerator(6, 1), newDiscreteGenerator(6, 2), listGenerators()["heavy tails"]}
	stats, _ := ParseStats("median,std:feature,power:step")
	for run := range 120 {
		draw := func(name string) *dataset.Dataset {
			set := kinds[random.IntN(len(kinds))].generate(name, []int{1, 2, 3, 6, 7, 40}[random.IntN(6)], uint64(run))
			switch random.IntN(8) {
			case 0:
				set.Labels = nil
			case 1:
				set.Labels.ClassIndices[0] = dataset.Unlabeled
			case 2:
				set.Groups = &dataset.Labels{Classes: make([]string, set.Len()), ClassIndices: dataset.IndexRange(0, set.Len())}
			}
			return asSeries(set, []int{1, 2, 3, 6}[run%4])
		}
		opt, holdout := Options{Stats: stats[:run%4]}, draw("holdout")
		if run%3 == 0 {
			holdout = nil
		}
		if run%23 == 0 {
			opt.Models, opt.Epochs, opt.Repeats = ConvLSTM, 1, 1
		}
		assertComplete(t, mustCompare(t, draw("real"), holdout, opt, draw("a"), draw("b")))
	}
}

func TestSnapshotsAreImmutableAndIndependentOfThreadCount(t *testing.T) {
	s := newNormalGenerator(8)
	training := asSeries(s.generate("real", 500, 0), 4)
	holdout := asSeries(s.generate("holdout", 700, 0), 4)
	candidate := asSeries(s.generate("fair", 490, 0), 4)
	var snapshots []*Table
	var contents []cellContents
	table, err := Compare(work.WithThreads(t.Context(), 1), training, holdout, []*dataset.Dataset{candidate}, Options{}, func(partial *Table) {
		snapshots = append(snapshots, partial)
		contents = append(contents, copyCellContents(partial))
	})
	if err != nil {
		t.Fatal(err)
	}
	for i, snapshot := range snapshots {
		if !copyCellContents(snapshot).equal(contents[i]) {
			t.Fatalf("snapshot %d changed after it was published", i)
		}
	}
	if len(slices.CompactFunc(contents, cellContents.equal)) < 10 {
		t.Error("the rows did not arrive one stage at a time")
	}
	threaded, err := Compare(work.WithThreads(t.Context(), 5), training, holdout, []*dataset.Dataset{candidate}, Options{}, nil)
	if err != nil || !copyCellContents(threaded).equal(copyCellContents(table)) {
		t.Errorf("five threads give another table (%v)", err)
	}
}

func TestCancellationStopsEveryStage(t *testing.T) {
	s := newNormalGenerator(4)
	for cancelAt := 1; cancelAt < 20; cancelAt++ {
		ctx, cancel := context.WithCancel(t.Context())
		calls := 0
		_, err := Compare(ctx, s.generate("real", 40, 0), s.generate("holdout", 50, 0), []*dataset.Dataset{s.generate("fair", 40, 0)}, Options{}, func(*Table) {
			calls++
			if calls == cancelAt {
				cancel()
			}
		})
		cancel()
		if !errors.Is(err, context.Canceled) {
			t.Errorf("cancelled at call %d: %v", cancelAt, err)
		}
	}
}

func TestSingleMetricKeepsItsValueAndIsInconclusive(t *testing.T) {
	s := newNormalGenerator(6)
	training := asSeries(s.generate("real", 60, 0), 3)
	holdout := asSeries(s.generate("holdout", 80, 0), 3)
	fair := asSeries(s.generate("fair", 50, 0), 3)
	for _, row := range mustCompare(t, training, holdout, Options{}, fair).Rows {
		table := mustCompare(t, training, holdout, Options{Only: []Key{row.Key}}, fair)
		assertValues(t, table, map[Key]float64{row.Key: row.Cells[0].Value})
		if len(table.Rows) != 1 || table.Candidates[0].Verdict != Inconclusive {
			t.Errorf("only %s: %d rows, %+v", row.Key, len(table.Rows), table.Candidates[0])
		}
		if utf8.RuneCountInString(row.Title) > 22 {
			t.Errorf("the title %q is too long", row.Title)
		}
	}
}

func TestClassesMatchByName(t *testing.T) {
	s := newNormalGenerator(4)
	training := s.generate("real", 60, 0)
	holdout := s.generate("holdout", 60, 0)
	fair := s.generate("fair", 60, 0)
	reordered := *fair
	reordered.Labels = &dataset.Labels{Classes: []string{"true", "false"}}
	for _, class := range fair.Labels.ClassIndices {
		reordered.Labels.ClassIndices = append(reordered.Labels.ClassIndices, 1-class)
	}
	expected := copyCellContents(mustCompare(t, training, holdout, Options{}, fair))
	if actual := copyCellContents(mustCompare(t, training, holdout, Options{}, &reordered)); !actual.equal(expected) {
		t.Error("the order of classes changes the table")
	}
}

func TestInvalidInputIsReported(t *testing.T) {
	set := newNormalGenerator(6).generate("real", 9, 0)
	for _, c := range []struct {
		name                string
		training, candidate *dataset.Dataset
		opt                 Options
		expectedText        string
		expectedOption      diagnostic.Option
	}{
		{name: "column count", candidate: newNormalGenerator(5).generate("other", 9, 0), expectedText: "real has rows of 6 columns, but other has rows of 5"},
		{name: "step count", training: asSeries(set, 2), candidate: asSeries(set, 3), expectedText: "2 steps × 3 features, but real has series of 3 steps"},
		{name: "kind", candidate: synth.GenerateBrains(), expectedText: "graphs on 72 nodes"},
		{name: "no rows", candidate: set.Select([]int32{}), expectedText: "has no values"},
		{name: "overflow", candidate: mapRows(set, func(_ int, row []float64) { row[0] = 1e300 }), expectedText: "rescale"},
		{name: "unknown metric", opt: Options{Only: []Key{"speed"}}, expectedText: "speed", expectedOption: diagnostic.Only},
		{name: "unknown axis", opt: Options{Stats: []Stat{{Max, "row"}}}, expectedText: "row", expectedOption: diagnostic.Stats},
		{name: "negative epochs", opt: Options{Epochs: -1}, expectedText: "-1", expectedOption: diagnostic.Epochs},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := Compare(t.Context(), cmp.Or(c.training, set), nil, []*dataset.Dataset{cmp.Or(c.candidate, set)}, c.opt, nil)
			if err == nil || !strings.Contains(err.Error(), c.expectedText) {
				t.Fatalf("error %v, expected it to contain %q", err, c.expectedText)
			}
			if actual, _ := errors.AsType[diagnostic.Diagnostic](err); actual.Option != c.expectedOption {
				t.Errorf("option %q, expected %q", actual.Option, c.expectedOption)
			}
		})
	}
}

func TestScalingAndImputationAreFittedOnRealRows(t *testing.T) {
	training := &dataset.Dataset{Kind: dataset.Table, X: dataset.NewMatrix(2, 1, []float64{0, 4})}
	candidate := &dataset.Dataset{Kind: dataset.Table, X: dataset.NewMatrix(2, 1, []float64{math.NaN(), 22}).WithMissing()}
	table := mustCompare(t, training, nil, Options{Scale: preprocess.ScaleStandard, Stats: []Stat{{Summary: Mean}}}, candidate)
	assertValues(t, table, map[Key]float64{Distance: 5})
}

func TestStatisticsAreTakenOverPooledValues(t *testing.T) {
	training := asSeries(&dataset.Dataset{X: dataset.NewMatrix(2, 4, []float64{1, 10, 2, 20, 3, 30, 10, 60})}, 2)
	zero := mapRows(training, func(_ int, row []float64) { clear(row) })
	for text, expected := range map[string]float64{
		"median": 10, "median:feature": 2.5 + 25, "median:step": 6.5 + 15, "power:feature": 28.5 + 1250,
		"std:feature": math.Sqrt(12.5) + math.Sqrt(350), "max:step,min": 30 + 60 + 1,
	} {
		stats, err := ParseStats(text)
		if err != nil {
			t.Fatal(err)
		}
		assertValues(t, mustCompare(t, training, nil, Options{Stats: stats, Discrepancy: L1, Scale: preprocess.ScaleNone}, zero), map[Key]float64{Distance: expected})
	}
	assertValues(t, mustCompare(t, training, nil, Options{Discrepancy: LInf, Scale: preprocess.ScaleNone}, zero), map[Key]float64{Distance: 60})
}

func TestMedianOfManyValues(t *testing.T) {
	for _, s := range []generator{newNormalGenerator(50_001), newDiscreteGenerator(50_001, 3)} {
		values := s.generate("values", 1, 0).X.Row(0, make([]float64, s.cols))
		if actual, expected := computeMedian(values), stat.Quantile(0.5, stat.Empirical, slices.Sorted(slices.Values(values)), nil); actual != expected {
			t.Errorf("median %v, expected %v", actual, expected)
		}
	}
}

func TestCopyShareFollowsItsDefinition(t *testing.T) {
	s := newNormalGenerator(1) // in one dimension many distance ratios are near copyRatio
	training, fair := s.generate("real", 200, 0), s.generate("fair", 900, 0)
	row, _ := training.X.StoredRows[float64]()
	copies := 0.0
	for i := range fair.Len() {
		v := fair.X.Row(i, make([]float64, 1))[0]
		for a := range training.Len() {
			neighborDistance := math.Inf(1)
			for b := range training.Len() {
				if a != b {
					neighborDistance = min(neighborDistance, math.Abs(row(a)[0]-row(b)[0]))
				}
			}
			if math.Abs(v-row(a)[0]) < neighborDistance/10 {
				copies++
			}
		}
	}
	assertValues(t, mustCompare(t, training, nil, Options{Only: []Key{CopyShare}}, fair), map[Key]float64{CopyShare: copies / 900})
}

func TestSortedHoldoutDoesNotBiasDCRShare(t *testing.T) {
	s := newNormalGenerator(3)
	sorted := func(set *dataset.Dataset) *dataset.Dataset {
		return mapRows(set, func(i int, row []float64) { row[0] += float64(20 * (4 * i / set.Len())) })
	}
	table := mustCompare(t, sorted(s.generate("real", 200, 0)), sorted(s.generate("holdout", 800, 0)), Options{Only: []Key{DCRShare}}, sorted(s.generate("fair", 200, 0)))
	if actual := table.Row(DCRShare).Cells[0].Value; math.Abs(actual-0.5) > 0.15 {
		t.Errorf("a fair generator scores %v", actual)
	}
}

func TestContinuousLabelIsScoredByRSquared(t *testing.T) {
	draw := func(name string) *dataset.Dataset {
		set := newNormalGenerator(2).generate(name, 300, 0)
		var texts []string
		for i := range set.Len() {
			texts = append(texts, strconv.FormatFloat(set.X.Row(i, make([]float64, 2))[0], 'g', -1, 64))
		}
		set.Labels = dataset.NewLabels("y", texts)
		return set
	}
	table := mustCompare(t, draw("real"), draw("holdout"), Options{}, draw("fair"))
	if score := table.Row(TrainOnSynthetic).Cells[0].Value; !(score > 0.9) || table.Row(LabelEntropy).Cells[0].State != Skipped || table.Candidates[0].Verdict != Good {
		t.Errorf("R² %v, %+v", score, table.Candidates[0])
	}
}

func TestGraphsAreComparedByTheirEdges(t *testing.T) {
	brains, rows := synth.GenerateBrains(), dataset.IndexRange(0, 80)
	table := mustCompare(t, brains.Select(rows[:40]), nil, Options{}, brains.Select(rows[40:]), brains.Select(rows[5:45]))
	assertComplete(t, table)
	pair := table.Row(CopyShare).Cells[1].Evidence.Pair
	if table.Candidates[0].Verdict != Good || table.Candidates[1].Verdict != Leak || pair.Real.Graphs[pair.RealRow] != pair.Synthetic.Graphs[pair.SyntheticRow] {
		t.Errorf("%+v, closest rows %d and %d", table.Candidates, pair.RealRow, pair.SyntheticRow)
	}
}

func TestConvLSTMUtility(t *testing.T) {
	s := newNormalGenerator(7)
	training, holdout := asSeries(s.generate("real", 12, 0), 7), asSeries(s.generate("holdout", 40, 0), 7)
	updateCount := 0
	opt := Options{Models: ConvLSTM, Epochs: 2, Repeats: 2, Only: utilityKeys()}
	table, err := Compare(t.Context(), training, holdout, []*dataset.Dataset{training}, opt, func(partial *Table) {
		if partial.Training != nil {
			updateCount++
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	assertComplete(t, table)
	// Equal training rows and seeds give equal networks.
	row := table.Row(TrainOnSynthetic)
	if row.Cells[0].Value != row.Baseline.Value || math.IsNaN(row.Cells[0].Spread) {
		t.Errorf("a copy scores %+v against %+v", row.Cells[0].Value, row.Baseline)
	}
	if expected := opt.Epochs * opt.Repeats * (3 + 3 + 1); updateCount != expected || table.Training != nil {
		t.Errorf("the loss curve grew %d times, expected %d", updateCount, expected)
	}
}

func BenchmarkCompare(b *testing.B) {
	for _, size := range [][2]int{{1000, 20}, {20_000, 20}, {10_000, 784}} {
		s := newNormalGenerator(size[1])
		training := s.generate("real", size[0], 0)
		holdout := s.generate("holdout", size[0]/4, 0)
		fair := s.generate("fair", size[0], 0)
		b.Run(fmt.Sprint(size[0], "x", size[1]), func(b *testing.B) {
			for b.Loop() {
				if _, err := Compare(b.Context(), training, holdout, []*dataset.Dataset{fair}, Options{}, nil); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
