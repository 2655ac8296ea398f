package metrics

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"elbow/analysis/diagnostic"
)

// Verdict is the overall assessment of a candidate.
type Verdict string

// The verdicts. A candidate gets the first that applies.
const (
	Inconclusive    Verdict = "inconclusive"
	Leak            Verdict = "leak"
	Unfaithful      Verdict = "unfaithful"
	Incomplete      Verdict = "incomplete"
	Distinguishable Verdict = "distinguishable"
	Good            Verdict = "good"
)

// ListVerdicts returns all verdicts, from best to worst.
func ListVerdicts() []Verdict {
	return []Verdict{Good, Inconclusive, Distinguishable, Incomplete, Unfaithful, Leak}
}

// Severity returns the index of v in ListVerdicts, or -1 for the empty Verdict.
func (v Verdict) Severity() int { return slices.Index(ListVerdicts(), v) }

const (
	// minVerdictRows is the row count below which only the copy tests apply.
	minVerdictRows = 30
	// significanceLevel is the false positive rate of one test, and criticalZ the matching
	// one-sided z-score.
	significanceLevel, criticalZ = 1e-3, 3.09
	// minAUCAdvantage is the minimum effect size of AttackAUC for a Leak.
	minAUCAdvantage = 0.05
	// The minimum precision and recall, as fractions of their baselines.
	minPrecisionRatio, minRecallRatio = 0.5, 0.7
)

// verdictInputs holds the inputs of a verdict other than the candidate's cells.
type verdictInputs struct {
	// baseline has the scores of real samples with the candidate's row count.
	baseline cellsByKey
	// selfCoverage has, for Precision and Recall, the share of the balls' own rows that they cover.
	// In discrete data it can be far below baseline, because the balls shrink in steps as rows are added.
	selfCoverage map[Key]float64
	attack       attackBaseline
	// copyReason and labelReason are empty if the copy tests and the label test pass.
	copyReason, labelReason string
	// copyBaselineShare is the CopyShare of real rows.
	copyBaselineShare float64
}

func (f *verdictInputs) addBaseline(results cellsByKey) {
	if f.baseline == nil {
		f.baseline = cellsByKey{}
	}
	maps.Copy(f.baseline, results)
}

// verdictEvaluator computes the verdict of one candidate.
type verdictEvaluator struct {
	*comparison
	verdictInputs
	candidateIndex int
	// rowCount is the smaller of the row counts of the candidate and the real set.
	rowCount int
	// independentRowCount is the smaller of their numbers of independent rows, after sampling.
	independentRowCount int
}

func (c *comparison) computeVerdicts(context.Context) error {
	for i, candidate := range c.candidates {
		t := verdictEvaluator{
			comparison:          c,
			verdictInputs:       c.verdictInputs[i],
			candidateIndex:      i,
			rowCount:            min(c.training.rowCount(), candidate.rowCount()),
			independentRowCount: min(c.training.sample(maxPairwiseRows).countIndependentRows(), candidate.sample(maxPairwiseRows).countIndependentRows()),
		}
		column := &c.table.Candidates[i]
		column.Verdict, column.Reason = t.computeVerdict()
		column.isEligibleForBest = t.rowCount >= minVerdictRows && column.Verdict != Leak && column.Verdict != Unfaithful &&
			len(t.findExcluded(CopyShare, Precision)) == 0
	}
	c.table.rankCandidates()
	return nil
}

// value returns the candidate's value for key. It is NaN, which fails every comparison, if the
// metric is skipped or excluded.
func (t verdictEvaluator) value(key Key) float64 {
	if row := t.table.Row(key); row != nil {
		return row.Cells[t.candidateIndex].Value
	}
	return math.NaN()
}

func (t verdictEvaluator) findExcluded(keys ...Key) (names []string) {
	for _, key := range keys {
		if !t.opt.includes(key) {
			names = append(names, string(key))
		}
	}
	return names
}

func (t verdictEvaluator) computeVerdict() (Verdict, diagnostic.Diagnostic) {
	if t.copyReason != "" {
		return Leak, diagnostic.New("%s", t.copyReason)
	}
	if t.rowCount < minVerdictRows {
		return Inconclusive, diagnostic.New("too few rows to conclude anything: %d real and %d synthetic, where each needs %d",
			t.training.rowCount(), t.candidates[t.candidateIndex].rowCount(), minVerdictRows)
	}
	findings := describeFindings(&t.table.Candidates[t.candidateIndex])
	rules := []struct {
		verdict Verdict
		needs   []Key
		reason  string
	}{
		{Leak, []Key{CopyShare, AttackAUC}, t.checkMembershipLeak()},
		{Leak, nil, t.checkLowDetection()},
		{Unfaithful, []Key{Precision}, t.withFindings(t.checkBelowBaseline(Precision, minPrecisionRatio, "of its rows look real"))},
		{Incomplete, nil, t.withFindings(t.checkMissingClasses())},
		{Incomplete, []Key{Recall}, t.withFindings(t.checkBelowBaseline(Recall, minRecallRatio, "of the real rows are within its reach"))},
		{Distinguishable, []Key{Detection}, t.checkDetection(findings)},
		{Unfaithful, nil, t.withFindings(t.labelReason)},
		{Distinguishable, nil, findings},
	}
	var unchecked []string
	for _, rule := range rules {
		if rule.reason != "" && unchecked != nil {
			return rule.verdict, diagnostic.New("%s", rule.reason).WithFix(diagnostic.Only, "", "leaves out "+strings.Join(unchecked, ", "))
		}
		if rule.reason != "" {
			return rule.verdict, diagnostic.New("%s", rule.reason)
		}
		unchecked = append(unchecked, t.findExcluded(rule.needs...)...)
	}
	if t.holdout == nil {
		unchecked = slices.DeleteFunc(unchecked, func(name string) bool { return name == string(AttackAUC) })
	}
	if len(unchecked) > 0 {
		return Inconclusive, diagnostic.ForOption(diagnostic.Only, "leaves out metrics that a verdict needs: %s", strings.Join(unchecked, ", "))
	}
	return Good, diagnostic.New("%s", t.formatPassReason())
}

// Each check returns the reason for its verdict, or "" if the candidate passes.

func (t verdictEvaluator) checkMembershipLeak() string {
	if auc := t.value(AttackAUC); auc > t.attack.nullAUC+max(minAUCAdvantage, criticalZ*t.attack.standardError) {
		return fmt.Sprintf("nearness to its rows gives away the training rows: AUC %.2f (real data: %.2f)", auc, t.attack.nullAUC)
	}
	return ""
}

// checkBelowBaseline fails if the share for key is below minRatio times both its baseline and its
// selfCoverage. With related rows, whose shares vary more, the difference must be significant too.
func (t verdictEvaluator) checkBelowBaseline(key Key, minRatio float64, meaning string) string {
	value, baseline := t.value(key), t.baseline[key].Value
	expected := min(baseline, t.selfCoverage[key])
	limit := minRatio * expected
	if t.independentRowCount < min(t.rowCount, maxPairwiseRows) {
		pooled := (value + expected) / 2
		limit = min(limit, expected-criticalZ*math.Sqrt(2*pooled*(1-pooled)/float64(t.independentRowCount)))
	}
	if value < limit {
		return fmt.Sprintf("%s: %.0f%% %s (real data: %.0f%%)", key, 100*value, meaning, 100*baseline)
	}
	return ""
}

// withFindings appends the failed columns and pairs to a reason that is about whole rows.
// withFindings appends the failed columns and pairs to a reason that is about whole rows, unless
// they single out no column.
func (t verdictEvaluator) withFindings(reason string) string {
	candidate := &t.table.Candidates[t.candidateIndex]
	findings := describeFindings(candidate)
	if reason == "" || findings == "" || !candidate.IsMinMaxScaled && failsEveryFeature(candidate, t.layout.features) {
		return reason
	}
	return reason + "; " + findings
}

func (t verdictEvaluator) checkMissingClasses() string {
	missing := t.findMissingClasses(t.candidates[t.candidateIndex])
	switch len(missing) {
	case 0:
		return ""
	case 1:
		return fmt.Sprintf("it has no row of class %q", missing[0])
	default:
		return fmt.Sprintf("it has no row of %d classes, among them %q and %q", len(missing), missing[0], missing[1])
	}
}

// detectionStandardError returns an upper bound on the null standard error of Detection. In the
// worst case all rows are mutual neighbors, and each pair is one Bernoulli trial.
func (t verdictEvaluator) detectionStandardError() float64 {
	return 0.5 / math.Sqrt(float64(t.independentRowCount))
}

// checkDetection gives findings as its reason if there are any, because they name the columns.
func (t verdictEvaluator) checkDetection(findings string) string {
	detection, limit := t.value(Detection), chanceAccuracy+criticalZ*t.detectionStandardError()
	if detection > limit {
		return cmp.Or(findings, fmt.Sprintf("1-NN tells its rows from real ones %.0f%% of the time (chance: 50%%, at most %.0f%%)", 100*detection, 100*limit))
	}
	return ""
}

// checkLowDetection fails if synthetic rows are nearer to real rows than real rows are.
func (t verdictEvaluator) checkLowDetection() string {
	detection, limit := t.value(Detection), chanceAccuracy-max(minAUCAdvantage, criticalZ*t.detectionStandardError())
	if detection < limit {
		return fmt.Sprintf("its rows are paired with real rows: detection %.2f (chance: 0.50, at least %.2f)", detection, limit)
	}
	return ""
}

func (t verdictEvaluator) formatPassReason() string {
	reason := fmt.Sprintf("detection %.2f, precision %.2f, recall %.2f, %.0f%% copied",
		t.value(Detection), t.value(Precision), t.value(Recall), 100*t.value(CopyShare))
	if t.value(CopyShare) > 0 {
		reason += fmt.Sprintf(" (real data: %.0f%%)", 100*t.copyBaselineShare)
	}
	if t.holdout == nil {
		return reason + "; no holdout to test an attack"
	}
	return reason + fmt.Sprintf(", attack AUC %.2f", t.value(AttackAUC))
}
