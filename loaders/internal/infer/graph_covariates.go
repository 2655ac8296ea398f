package infer

import (
	"context"
	"math"

	"elbow/analysis/dataset"
)

// covariateRules is in order of precedence.
var covariateRules = []roleRule{
	{"label-by-name", findLabelByName},
	{"label-among-covariates", findLabelAmongCovariates},
	{"group-by-name", findGroupByName},
}

// InferCovariateRoles finds the label and the group in a table with a row for each graph.
func (t *Table) InferCovariateRoles(ctx context.Context) error {
	return t.inferCovariateRoles(ctx, covariateRules)
}

func (t *Table) inferCovariateRoles(ctx context.Context, rules []roleRule) error {
	if err := t.applyFlags(); err != nil {
		return err
	}
	if err := t.applyRules(ctx, rules); err != nil {
		return err
	}
	return t.validate()
}

// findLabelAmongCovariates selects the only column of classes that is not a subject or a session,
// or else offers the plausible columns. A label file outranks the columns from the paths.
func findLabelAmongCovariates(t *Table) []dataset.Decision {
	if !t.needsLabel() {
		return nil
	}
	hasLabelFile := t.opt.Labels != ""
	var classes, others []*Column
	for _, c := range t.listUnassigned(func(c *Column) bool { return !hasLabelFile || !c.Declared.IsPartition }) {
		distinctCount := c.countDistinct(math.MaxInt)
		hasRepeats := distinctCount > 1 && distinctCount < t.RowCount()
		isDesignColumn := IsGroupName(c.Name) || hasWord(c.Name, "session", "ses", "scan", "run", "visit")
		isMeasurement := c.Type == dataset.TypeNumeric && distinctCount > 1 && c.Declared.Role != dataset.RoleID
		if !isDesignColumn && (c.Type == dataset.TypeCategorical && hasRepeats || c.isClassCode(maxNamedClassCodes)) {
			classes = append(classes, c)
		} else if hasRepeats || hasLabelFile && isMeasurement {
			others = append(others, c)
		}
	}
	if hasLabelFile && classes == nil && len(others) == 1 && !IsGroupName(others[0].Name) {
		return selectLabel(others, "the only usable column of the label file")
	}
	decisions := selectLabel(classes, "few values")
	if len(decisions) == 0 || hasLabelFile && len(decisions) > 1 {
		decisions = append(decisions, decideAll(others, labelCandidate, "its values vary between the graphs")...)
	}
	return decisions
}
