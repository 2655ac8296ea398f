package metrics

import (
	"math"
	"strings"
	"testing"

	"elbow/analysis/dataset"
	"elbow/analysis/reference"
	"elbow/analysis/work"
	"elbow/loaders"
)

type expectedScores struct {
	Files    string
	Distance float64            `json:"distance_without_labels"`
	ByStat   map[string]float64 `json:"distance_by_statistic"`
	Summary  struct {
		Spectral float64 `json:"spectral_entropy_sum_nonconstant"`
		Shannon  float64 `json:"shannon_entropy"`
	}
	Privacy struct {
		Borderline int `json:"real_within_1e-3_of_boundary"`
		Tight      struct {
			Score     float64
			Precision *float64 `json:"true_precision"`
		} `json:"tight_tol"`
	} `json:"privacy_without_labels"`
	Others struct {
		MMD2        float64         `json:"mmd2_unbiased_median"`
		Balls       map[Key]float64 `json:"prdc_k5"`
		KS          float64         `json:"ks_mean"`
		Wasserstein float64         `json:"wasserstein_mean"`
		ACF         float64         `json:"acf_gap_lags_1_10"`
		Detection   float64         `json:"two_sample_1nn_accuracy"`
		AUC         float64         `json:"nearest_synthetic_attack_auc"`
		DCR         float64         `json:"dcr_share_closer_to_real"`
		KNN         struct {
			Real      float64 `json:"train_real"`
			Synthetic float64 `json:"train_synthetic"`
			Both      float64 `json:"train_both"`
		} `json:"knn1_accuracy"`
	} `json:"not_in_tsgm"`
}

type expectedCase struct {
	Real, Holdout string
	Candidates    map[string]expectedScores
	AgainstItself expectedScores `json:"real_vs_holdout"`
}

func loadExpectedCases(t *testing.T) map[string]expectedCase {
	return reference.LoadExpected[struct{ Cases map[string]expectedCase }](t, "metrics.json").Cases
}

func openSeries(t *testing.T, name string) *dataset.Dataset {
	t.Helper()
	set, err := loaders.Open(t.Context(), reference.DataPath(t, "series/"+strings.Replace(name, "{X,y}", "X", 1)), loaders.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func mustCompare(t *testing.T, training, holdout *dataset.Dataset, opt Options, candidates ...*dataset.Dataset) *Table {
	t.Helper()
	table, err := Compare(t.Context(), training, holdout, candidates, opt, nil)
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func assertValues(t *testing.T, table *Table, expected map[Key]float64) {
	t.Helper()
	for key, value := range expected {
		if cell := table.Row(key).Cells[0]; !(math.Abs(cell.Value-value) <= max(1e-12, 1e-9*math.Abs(value))) {
			t.Errorf("%s = %v %s, expected %v", key, cell.Value, cell.Reason, value)
		}
	}
}

func assertFidelity(t *testing.T, training, other *dataset.Dataset, table *Table, expected expectedScores) {
	t.Helper()
	assertValues(t, table, expected.Others.Balls)
	assertValues(t, table, map[Key]float64{
		Distance: expected.Distance, MMD2: expected.Others.MMD2, KS: expected.Others.KS, Wasserstein: expected.Others.Wasserstein, ACFGap: expected.Others.ACF,
	})
	for _, summary := range []Summary{Max, Min, Mean} {
		for name, axis := range map[string]Axis{"/None": Overall, "/1": PerFeature, "/2": PerStep} {
			one := mustCompare(t, training, nil, Options{Only: []Key{Distance}, Stats: []Stat{{summary, axis}}}, other)
			assertValues(t, one, map[Key]float64{Distance: expected.ByStat[string(summary)+name]})
		}
	}
}

func assertCandidate(t *testing.T, training, holdout *dataset.Dataset, expected expectedScores) {
	candidate := openSeries(t, expected.Files)
	table, knn := mustCompare(t, training, holdout, Options{}, candidate), expected.Others.KNN
	assertFidelity(t, training, candidate, table, expected)
	assertValues(t, table, map[Key]float64{
		Detection: expected.Others.Detection, AttackAUC: expected.Others.AUC, DCRShare: expected.Others.DCR,
		TrainOnSynthetic: knn.Synthetic, DownstreamGain: knn.Both - knn.Real,
		LabelEntropy: expected.Summary.Shannon, SpectralEntropy: expected.Summary.Spectral / float64(candidate.Len()*candidate.Shape.Channels),
	})
	if actual := table.Row(TrainOnSynthetic).Baseline.Value; actual != knn.Real {
		t.Errorf("trained on real: %v, expected %v", actual, knn.Real)
	}
	if cell := table.Row(Consistency).Cells[0]; cell.State != Measured {
		t.Errorf("consistency: %s", cell.Reason)
	}
	svm := expected.Privacy.Tight
	if actual := table.Row(SVMOutlierShare).Cells[0].Value; !(math.Abs(actual-svm.Score)*float64(training.Len()) < float64(expected.Privacy.Borderline)+0.5) {
		t.Errorf("outlier share %v, expected %v", actual, svm.Score)
	}
	if svm.Precision == nil && table.Row(SVMPrecision).Cells[0].State != Skipped {
		t.Error("the SVM has a precision without inliers")
	} else if svm.Precision != nil && expected.Privacy.Borderline == 0 {
		assertValues(t, table, map[Key]float64{SVMPrecision: *svm.Precision})
	}
}

func TestMatchesTheReferenceValues(t *testing.T) {
	for name, c := range loadExpectedCases(t) {
		training, holdout := openSeries(t, c.Real), openSeries(t, c.Holdout)
		t.Run(name+"/holdout", func(t *testing.T) {
			assertFidelity(t, training, holdout, mustCompare(t, training, nil, Options{}, holdout), c.AgainstItself)
		})
		for candidate, expected := range c.Candidates {
			t.Run(name+"/"+candidate, func(t *testing.T) { assertCandidate(t, training, holdout, expected) })
		}
	}
}

// GunPoint's rows are dense, so only the near-exact copy test detects the copies.
func TestTenPercentCopiesAreDetectedInEverySplit(t *testing.T) {
	rows := openSeries(t, "GunPoint/GunPoint_TEST.ts")
	for seed := range uint64(30) {
		order := dataset.IndexRange(0, rows.Len())
		work.NewRandom(seed, "split").Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
		training, fair := rows.Select(order[:50]), rows.Select(order[100:])
		table := mustCompare(t, training, rows.Select(order[50:100]), Options{Only: verdictKeys()}, fair, withCopies(fair, training, 5))
		if fair, copied := table.Candidates[0], table.Candidates[1]; fair.Verdict == Leak || copied.Verdict != Leak {
			t.Errorf("seed %d: fair is %s (%s), copied is %s (%s)", seed, fair.Verdict, fair.Reason, copied.Verdict, copied.Reason)
		}
	}
}

func TestVerdictsOnTheReferenceSets(t *testing.T) {
	verdicts := map[string]Verdict{
		"synthetic": Leak, "near_copy": Leak, "time_shuffled": Unfaithful, "noise": Unfaithful,
		"mode_dropped": Incomplete, "gaussian": Distinguishable, "fresh": Good,
	}
	for name, c := range loadExpectedCases(t) {
		training := openSeries(t, c.Real)
		training.Test = nil
		for _, holdout := range []*dataset.Dataset{openSeries(t, c.Holdout), nil} {
			for kind, expected := range c.Candidates {
				candidate := openSeries(t, expected.Files)
				assertVerdict := func(candidate *dataset.Dataset, verdict Verdict) {
					t.Helper()
					if actual := mustCompare(t, training, holdout, Options{Only: verdictKeys()}, candidate).Candidates[0]; actual.Verdict != verdict {
						t.Errorf("%s/%s, holdout %t: %s (%s), expected %s", name, kind, holdout != nil, actual.Verdict, actual.Reason, verdict)
					}
				}
				assertVerdict(candidate, verdicts[kind])
				if verdicts[kind] == Incomplete {
					unlabeled := *candidate
					unlabeled.Labels = nil
					assertVerdict(&unlabeled, Incomplete)
				}
				if verdicts[kind] == Distinguishable || verdicts[kind] == Good {
					assertVerdict(withCopies(candidate, training, training.Len()/10), Leak)
				}
			}
		}
	}
}
