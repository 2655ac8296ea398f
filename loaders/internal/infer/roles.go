package infer

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/config"
	"elbow/loaders/internal/message"
)

// roleRule assigns roles to columns. apply reads the table and returns a decision for each
// column that it assigns, with the column's Key as Subject and its role as Outcome.
type roleRule struct {
	name  string
	apply func(t *Table) []dataset.Decision
}

// The rules that other rules refer to by name.
const (
	flagRule     = "flag"
	declaredRule = "declared"
	textRule     = "text"
)

// labelCandidate is the Outcome that offers a column as the label without assigning it.
const labelCandidate dataset.Role = "label candidate"

// roleRules is in order of precedence. Flags are applied before it, and the columns that
// remain after it are features.
var roleRules = []roleRule{
	{declaredRule, findDeclaredRoles},
	{"label-by-name", findLabelByName},
	{"group-by-name", findGroupByName},
	{"unusable-type", findUnusableTypes},
	{textRule, findTextColumns},
	{"id", findIDColumns},
	{"metadata-name", findMetadataColumns},
	{"constant-category", findConstantCategories},
	{"short-vector", findShortVectors},
	{"label-by-values", findLabelByValues},
	{"group-as-label", findGroupAsLabel},
	{"label-duplicate", findLabelDuplicates},
	{"label-one-hot", findLabelIndicators},
	{"group-by-repeats", findGroupByRepeats},
	{"repeated-id", findRepeatedID},
	{"group-in-row-name", findGroupInRowName},
	{"group-duplicate", findGroupDuplicates},
	{"high-cardinality", findHighCardinality},
	{"label-choices", findLabelChoices},
	{"vector-column", findVectorFeature},
}

// decide returns the decision that gives c the role.
func decide(c *Column, role dataset.Role, evidence string, args ...any) dataset.Decision {
	decision := dataset.Decision{Subject: c.Key, Outcome: string(role), Evidence: fmt.Sprintf(evidence, args...)}
	switch role {
	case dataset.RoleLabel:
		decision.Flag = "--label"
	case labelCandidate:
		decision.Flag = "--label " + c.Key
	case dataset.RoleGroup:
		decision.Flag = "--group none"
	case dataset.RoleFeature:
		decision.Flag = "--ignore " + c.Key
	default:
		if c.isNumericOrBoolean() || c.Type == dataset.TypeCategorical {
			decision.Flag = "--keep " + c.Key
		}
	}
	return decision
}

// decideAll returns the same decision for each of columns.
func decideAll(columns []*Column, role dataset.Role, evidence string) (decisions []dataset.Decision) {
	for _, c := range columns {
		decisions = append(decisions, decide(c, role, "%s", evidence))
	}
	return decisions
}

// markSignificant marks the decisions that assign a role as significant, so that results show them.
func markSignificant(decisions []dataset.Decision) []dataset.Decision {
	for i := range decisions {
		if decisions[i].Outcome != string(labelCandidate) {
			decisions[i].IsSignificant = true
		}
	}
	return decisions
}

// applyRules runs rules in order, so that each sees the roles that earlier ones assigned.
func (t *Table) applyRules(ctx context.Context, rules []roleRule) error {
	for _, rule := range rules {
		if err := ctx.Err(); err != nil {
			return err
		}
		t.assign(rule.name, rule.apply(t)...)
	}
	return nil
}

// assign applies and records the decisions of a rule. A decision replaces an earlier one on
// the same column.
func (t *Table) assign(rule string, decisions ...dataset.Decision) {
	for _, decision := range decisions {
		decision.Rule = rule
		c, role := t.columnByKey[decision.Subject], dataset.Role(decision.Outcome)
		if c.Role != "" {
			t.Decisions = slices.DeleteFunc(t.Decisions, func(earlier dataset.Decision) bool { return earlier == c.decision })
		}
		t.Decide(decision)
		if role == labelCandidate {
			t.LabelChoices = append(t.LabelChoices, c)
			continue
		}
		if t.Group == c {
			t.Group = nil
		}
		c.Role, c.decision = role, decision
		switch role {
		case dataset.RoleLabel:
			t.Label = c
		case dataset.RoleGroup:
			t.Group = c
		}
	}
}

// applyFlags assigns the roles that the options name.
func (t *Table) applyFlags() error {
	type request struct {
		flag, name string
		role       dataset.Role
	}
	var requests []request
	for _, name := range t.opt.IgnoredNames() {
		requests = append(requests, request{"--ignore", name, dataset.RoleIgnored})
	}
	for _, name := range t.opt.KeptNames() {
		requests = append(requests, request{"--keep", name, dataset.RoleFeature})
	}
	requests = append(requests, request{"--sequence", t.opt.Sequence, dataset.RoleID}, request{"--time", t.opt.Time, dataset.RoleIgnored})
	requests = append(requests, request{"--label", t.opt.Label, dataset.RoleLabel}, request{"--group", t.opt.Group, dataset.RoleGroup})
	for _, r := range requests {
		if r.name == "" || r.name == config.None {
			continue
		}
		c, err := t.findColumn(r.flag, r.name)
		switch {
		case err != nil:
			return err
		case c == t.Label:
			return fmt.Errorf("%s cannot be both --label and --group", c.Title())
		case isVector(c) && r.role != dataset.RoleIgnored:
			return fmt.Errorf("%s %s: the column holds vectors", r.flag, r.name)
		case r.role == dataset.RoleFeature:
			if err := c.convertToFeature(); err != nil {
				return err
			}
		}
		t.assign(flagRule, dataset.Decision{Subject: c.Key, Outcome: string(r.role), Evidence: r.flag + " names it", Flag: r.flag})
	}
	return cmp.Or(t.resolveRecordingColumns(), t.checkArrayFlag())
}

// resolveRecordingColumns sets Sequence and Time from the options.
func (t *Table) resolveRecordingColumns() (err error) {
	if t.opt.Sequence != "" {
		t.Sequence, err = t.findColumn("--sequence", t.opt.Sequence)
	}
	if t.opt.Time != "" && err == nil {
		t.Time, err = t.findColumn("--time", t.opt.Time)
	}
	return err
}

// convertToFeature makes a text column categorical, and rejects a column that cannot be encoded.
func (c *Column) convertToFeature() error {
	const maxKeptCategories = 10_000
	switch {
	case c.Type == dataset.TypeEmpty || c.Type == dataset.TypeDatetime || c.vectorCount > 0:
		return fmt.Errorf("--keep %s: a column of type %s cannot be a feature", c.Key, c.Type)
	case c.distinctCount > maxKeptCategories:
		return fmt.Errorf("--keep %s: its %d distinct texts are more than the %d that can be one-hot encoded", c.Key, c.distinctCount, maxKeptCategories)
	case c.Type == dataset.TypeText:
		c.Type = dataset.TypeCategorical
	}
	return nil
}

// InferRoles assigns a role to every column of a table of samples.
func (t *Table) InferRoles(ctx context.Context) error {
	if err := t.applyFlags(); err != nil {
		return err
	}
	if err := t.applyRules(ctx, roleRules); err != nil {
		return err
	}
	t.warnTargetLeakage()
	for _, c := range t.listUnassigned(nil) {
		c.Role = dataset.RoleFeature
	}
	features := t.Features()
	if len(features) == 0 {
		return fmt.Errorf("no column is left as a feature among %s; see --label, --ignore and --keep", message.List(t.Keys()))
	} else if len(features) > 1 && slices.ContainsFunc(features, isVector) {
		return fmt.Errorf("--keep %s: a vector column is the only feature; exclude it with --ignore", t.opt.Keep)
	}
	t.warnGenesInRows()
	return cmp.Or(t.findSentinels(ctx), t.validate())
}

// InferLabelFileRoles finds the label in a file without features: its only column, the one
// that the options name, or the one that the rules select.
func (t *Table) InferLabelFileRoles(ctx context.Context) error {
	err := t.applyFlags()
	if err == nil && len(t.Columns) > 1 {
		err = t.applyRules(ctx, roleRules)
	}
	if err != nil {
		return err
	}
	if remaining := t.listUnassigned(nil); t.Label == nil && len(remaining) == 1 {
		t.LabelChoices = nil
		t.assign("only-column", decide(remaining[0], dataset.RoleLabel, "the only usable column of the label file"))
	}
	if t.Label == nil && t.LabelChoices == nil {
		return fmt.Errorf("the label column cannot be inferred; --label selects one of %s", message.List(t.Keys()))
	}
	return t.validate()
}
