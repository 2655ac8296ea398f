package infer

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/config"
	"elbow/loaders/internal/message"
	"elbow/loaders/internal/notation"
)

// MissingColumnsError reports a table that lacks a feature of the reference data set.
type MissingColumnsError struct {
	// Columns lists every column of the reference that the table lacks.
	Columns []string
	message string
}

func (e *MissingColumnsError) Error() string { return e.message }

// ApplySchema gives the columns the roles that they have in reference. It returns the feature
// columns in the order of reference's features.
func (t *Table) ApplySchema(ctx context.Context, reference *dataset.Dataset) ([]*Column, error) {
	if !hasNamedFeatures(reference) || slices.ContainsFunc(t.Columns, isVector) && len(t.listUnassignedOfType(dataset.TypeNumeric)) < len(reference.Schema.Names(dataset.RoleFeature))/2+1 {
		t.adaptOptions(reference)
		err := t.InferRoles(ctx)
		return t.Features(), err
	}
	if err := t.adoptNames(reference); err != nil {
		return nil, err
	}
	var features []*Column
	for _, expected := range reference.Schema.Columns {
		c := t.lookupColumn(expected.Name)
		switch {
		case c == nil && expected.Role == dataset.RoleFeature:
			return nil, t.newMissingColumnsError(expected.Name, reference)
		case c == nil:
			continue
		case expected.Role == dataset.RoleFeature:
			if err := t.matchFeature(c, expected, reference.Name); err != nil {
				return nil, err
			}
			features = append(features, c)
		case expected.Role == dataset.RoleLabel:
			t.Label = c
		case expected.Role == dataset.RoleGroup:
			t.Group = c
		}
		c.Role = expected.Role
	}
	t.matchLabel(reference)
	if err := t.resolveRecordingColumns(); err != nil {
		return nil, err
	}
	for _, c := range t.listUnassigned(nil) {
		c.Role = dataset.RoleIgnored
	}
	return features, t.validate()
}

func hasNamedFeatures(d *dataset.Dataset) bool {
	return d.Schema != nil && d.FeatureNames != nil && !slices.ContainsFunc(d.Schema.Columns, func(column dataset.Column) bool {
		return column.Role == dataset.RoleFeature && column.Type == dataset.TypeVector
	})
}

// matchFeature gives c the type and the spellings of the expected column.
func (t *Table) matchFeature(c *Column, expected dataset.Column, referenceName string) error {
	if expected.Type == dataset.TypeCategorical {
		c.convertToText(dataset.TypeCategorical)
		c.mergeSpellings(expected.Categories, t.opt.Spelling)
	} else if !c.isNumericOrBoolean() && c.Type != dataset.TypeEmpty {
		return fmt.Errorf("%s holds text in this file and numbers in %s", c.Title(), referenceName)
	}
	c.Sentinels = expected.Sentinels
	c.replaceSentinels()
	return nil
}

// matchLabel finds a label that has another usual name than in reference, and aligns its spellings.
func (t *Table) matchLabel(reference *dataset.Dataset) {
	if reference.Labels == nil {
		return
	}
	renamed := t.listUnassigned(func(c *Column) bool { return isLabelName(c.Name) || strings.EqualFold(c.Name, reference.Labels.Name) })
	if t.Label == nil && len(renamed) > 0 {
		t.assign("renamed-label", decide(renamed[0], dataset.RoleLabel, "its name, in place of %s", reference.Labels.Name))
	}
	if t.Label != nil {
		t.Label.mergeSpellings(reference.Labels.Classes, t.opt.Spelling)
	}
}

func (t *Table) newMissingColumnsError(name string, reference *dataset.Dataset) error {
	keys := t.Keys()
	return &MissingColumnsError{
		Columns: slices.DeleteFunc(slices.Clone(reference.LoadInfo.FieldNames), func(field string) bool { return t.columnByKey[field] != nil }),
		message: fmt.Sprintf("it has no column %s, which %s has; its columns are %s", name, reference.Name, message.List(keys)),
	}
}

// adaptOptions rewrites the options, which name the columns of reference, for a table whose
// features cannot be matched by name.
func (t *Table) adaptOptions(reference *dataset.Dataset) {
	findName := func(labels *dataset.Labels) string {
		if labels != nil && t.HasNames() && t.columnByKey[labels.Name] != nil {
			return labels.Name
		}
		return ""
	}
	if label := findName(reference.Labels); label != "" || config.FindName(t.Keys(), t.opt.Label) < 0 && t.opt.Label != config.None {
		t.opt.Label = label
	}
	t.opt.Group, t.opt.Ignore = findName(reference.Groups), ""
	if len(t.Columns) == reference.X.Cols() && !slices.ContainsFunc(t.Columns, isVector) && !HasNamedLabel(t.Table) {
		t.opt.Label, t.opt.Group, t.opt.Ignore = config.None, config.None, config.None
	}
}

// adoptNames matches columns by position if either file has no header.
func (t *Table) adoptNames(reference *dataset.Dataset) error {
	fields := reference.LoadInfo.FieldNames
	hasNames := slices.ContainsFunc(fields, func(field string) bool { return notation.StripDigits(field) != "" })
	if t.HasNames() && (hasNames || slices.Equal(t.Keys(), fields)) {
		return nil
	}
	schema := reference.Schema
	withoutLabel := schema.Names(dataset.RoleFeature, dataset.RoleGroup, dataset.RoleID, dataset.RoleIgnored)
	for _, names := range [][]string{schema.Names(), withoutLabel, schema.Names(dataset.RoleFeature)} {
		if len(names) == len(t.Columns) {
			for j, c := range t.Columns {
				c.Name = names[j]
			}
			t.indexColumns()
			return nil
		}
	}
	return fmt.Errorf("it has %d columns, but %s has %d", len(t.Columns), reference.Name, len(fields))
}

// HasCertainLabel reports whether a declaration or a name, and not a guess from the values,
// selected the label of d.
func HasCertainLabel(d *dataset.Dataset) bool {
	return slices.ContainsFunc(d.LoadInfo.Decisions, func(decision dataset.Decision) bool {
		return decision.Outcome == string(dataset.RoleLabel) && !decision.IsSignificant
	})
}

// AreLabelsWithheld reports whether the labels of a test part are placeholders: all missing, or
// all -1 as in Hugging Face data sets.
func AreLabelsWithheld(test, train *dataset.Labels) bool {
	if test == nil || train == nil {
		return false
	}
	return len(test.Classes) == 0 || slices.Equal(test.Classes, []string{"-1"}) && !slices.Contains(train.Classes, "-1")
}

// AreGroupsRenumbered reports whether each part numbers its own cases: every id has one label
// within a part, and over a fifth of the shared ids have another label in the other part. A
// column with a subject name is trusted.
func AreGroupsRenumbered(train, test *dataset.Dataset) bool {
	trainLabels, testLabels := mapToSingleValue(train.Groups, train.Labels), mapToSingleValue(test.Groups, test.Labels)
	sharedCount, conflictCount := 0, 0
	for group, label := range testLabels {
		if trainLabel, found := trainLabels[group]; found {
			sharedCount++
			if trainLabel != label {
				conflictCount++
			}
		}
	}
	return 5*conflictCount > sharedCount && !IsGroupName(train.Groups.Name)
}

// mapToSingleValue maps each key to the value that all of its rows have, ignoring rows that lack
// either. It returns nil if some key has two values.
func mapToSingleValue(keys, values *dataset.Labels) map[string]string {
	if keys == nil || values == nil {
		return nil
	}
	valueByKey := map[string]string{}
	for row := range keys.ClassIndices {
		key, value := keys.Text(row), values.Text(row)
		if key == "" || value == "" {
			continue
		}
		if known, found := valueByKey[key]; found && known != value {
			return nil
		}
		valueByKey[key] = value
	}
	return valueByKey
}

// FindShardGroups returns the subject that each shard is named after, if all name one and they
// differ. It returns nil if each class has a single subject, as in speaker recognition, where a
// held-out subject could never be classified. shardIndices has the shard of each sample.
func FindShardGroups(paths []string, shardIndices []int32, labels *dataset.Labels) *dataset.Labels {
	subjects := make([]string, len(paths))
	for i, path := range paths {
		subjects[i] = findSubject(path)
	}
	if slices.Contains(subjects, "") || slices.Min(subjects) == slices.Max(subjects) {
		return nil
	}
	groups := dataset.NewLabels("subject", subjects).Select(shardIndices)
	if !labels.IsContinuous() && mapToSingleValue(labels, groups) != nil {
		return nil
	}
	return groups
}
