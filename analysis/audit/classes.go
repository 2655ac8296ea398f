package audit

import (
	"context"
	"math"
	"slices"
	"strings"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
)

const (
	// classSizeExponent scales each vote by a power of the size of its class. At -1 all classes
	// would have the same total weight, and a rare class would win far outside its own region.
	classSizeExponent = -0.25
	// minReliability is the factor of the vote of a row whose own neighbors all contradict it.
	minReliability = 0.02
	// shareSmoothing is added to both vote shares of the score. Without it, a row with no support
	// at all would have the highest score, however divided its neighbors are.
	shareSmoothing = 0.15
)

// voteSummary summarizes the votes on one row.
type voteSummary struct {
	// own is the weight for the row's class. topOther and secondOther are the two largest of other classes.
	own, topOther, secondOther, total float64
	topOtherClass                     int32
}

// computeScore maps the ratio of the top other class's share to the own share onto [0, 1].
func (t voteSummary) computeScore() float64 {
	own, topOther := t.own/t.total, t.topOther/t.total
	return neutralScore + neutralScore*(topOther-own)*(1+2*shareSmoothing)/(topOther+own+2*shareSmoothing)
}

// computeMargin returns the lead of the winning class over the next, as a share of all votes.
func (t voteSummary) computeMargin() float64 {
	if t.isContradicted() {
		return (t.topOther - max(t.own, t.secondOther)) / t.total
	}
	return (t.own - t.topOther) / t.total
}

func (t voteSummary) isContradicted() bool { return t.topOther > t.own }

// classVoter counts the votes of a voteGraph.
type classVoter struct {
	*labeledRows
	graph        *voteGraph
	classWeights []float64
}

// countVotes returns a voteSummary for every row. getReliability returns the factor of the vote of voter on row.
func (v classVoter) countVotes(ctx context.Context, getReliability func(row, voter int32, weight float64) float64) ([]voteSummary, error) {
	summaries := make([]voteSummary, len(v.classes))
	votes := make([]float64, len(v.classWeights))
	return summaries, work.SerialFor(ctx, len(v.rows), func(i int) {
		row := v.rows[i]
		voters, weights := v.graph.getLinks(row)
		for link, voter := range voters {
			weight, class := float64(weights[link]), v.classes[voter]
			votes[class] += weight * v.classWeights[class] * getReliability(row, voter, weight)
		}
		result := voteSummary{topOtherClass: dataset.Unlabeled}
		for _, voter := range voters {
			class := v.classes[voter]
			switch vote := votes[class]; {
			case class == v.classes[row]:
				result.own += vote
			case vote > result.topOther:
				result.topOther, result.secondOther, result.topOtherClass = vote, result.topOther, class
			case vote > result.secondOther:
				result.secondOther = vote
			}
			result.total += votes[class]
			votes[class] = 0
		}
		summaries[row] = result
	})
}

// countReweightedVotes counts twice. The second count discounts the voters that the first one
// contradicts. A row's own vote is removed from its voters' first counts: otherwise it would
// raise the reliability of the voters that agree with it, and random labels would look consistent.
func (v classVoter) countReweightedVotes(ctx context.Context) ([]voteSummary, error) {
	first, err := v.countVotes(ctx, func(int32, int32, float64) float64 { return 1 })
	if err != nil {
		return nil, err
	}
	return v.countVotes(ctx, func(row, voter int32, weight float64) float64 {
		others := first[voter]
		switch class := v.classes[row]; class {
		case v.classes[voter]:
			others.own -= weight * v.classWeights[class]
		case others.topOtherClass:
			others.topOther = max(others.topOther-weight*v.classWeights[class], others.secondOther)
		}
		if others.topOther <= 0 || !others.isContradicted() {
			return 1
		}
		support := max(others.own, 0) / others.topOther
		return max(support*support, minReliability)
	})
}

func (a *auditor) auditClasses(ctx context.Context, graph *voteGraph, labeled *labeledRows, classNames []string) ([]LabelIssue, error) {
	voter := classVoter{labeledRows: labeled, graph: graph, classWeights: make([]float64, len(classNames))}
	for class, size := range countRowsByClass(labeled.classes, labeled.rows, len(classNames)) {
		voter.classWeights[class] = math.Pow(float64(size+1), classSizeExponent)
	}
	summaries, err := voter.countReweightedVotes(ctx)
	if err != nil {
		return nil, err
	}
	isScorable := a.findScorableClasses(labeled, classNames)
	issues := make([]LabelIssue, len(labeled.rows))
	var outcomes []voteOutcome
	for i, row := range labeled.rows {
		class, votes := labeled.classes[row], summaries[row]
		issues[i] = LabelIssue{Row: row, SuggestedClass: class, SuggestedValue: math.NaN()}
		if !isScorable[class] {
			continue
		}
		issues[i].Score = min(max(votes.computeScore(), 0), 1)
		if votes.isContradicted() {
			issues[i].SuggestedClass = votes.topOtherClass
		}
		outcomes = append(outcomes, voteOutcome{issue: &issues[i], class: class, margin: votes.computeMargin()})
	}
	err = work.Shuffle(ctx, work.NewRandom(a.options.Seed, "equal margins"), outcomes)
	markProbablyWrong(outcomes, len(classNames))
	return issues, err
}

func countRowsByClass(classes, rows []int32, classCount int) []int {
	sizes := make([]int, classCount)
	for _, row := range rows {
		sizes[classes[row]]++
	}
	return sizes
}

// findScorableClasses reports for each class whether it has rows in several groups. No neighbor can
// support any other class, so it adds a diagnostic that names those.
func (a *auditor) findScorableClasses(labeled *labeledRows, classNames []string) []bool {
	const noGroup, maxNamedClasses = -1, 5
	isScorable := make([]bool, len(classNames))
	lastGroups := slices.Repeat([]int32{noGroup}, len(classNames))
	for _, row := range labeled.rows {
		class, group := labeled.classes[row], labeled.groupIDs[row]
		isScorable[class] = isScorable[class] || lastGroups[class] != noGroup && lastGroups[class] != group
		lastGroups[class] = group
	}
	var names []string
	for class, name := range classNames {
		if !isScorable[class] && lastGroups[class] != noGroup {
			names = append(names, name)
		}
	}
	if len(names) > 0 {
		a.Diagnostics.Addf("classes with only one row or group have no neighbor to support them, and score 0: %s (%d in all)",
			strings.Join(names[:min(len(names), maxNamedClasses)], ", "), len(names))
	}
	return isScorable
}
