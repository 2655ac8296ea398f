package infer

import (
	"context"

	"elbow/analysis/dataset"
)

// annotationRules is in order of precedence.
var annotationRules = []roleRule{
	{declaredRule, findDeclaredRoles},
	{"label-by-name", findLabelByName},
	{"label-by-word", findLabelByWord},
	{"group-by-name", findGroupByName},
	{"label-among-covariates", findLabelAmongCovariates},
}

// InferAnnotationRoles finds the label and the group in a table that annotates the rows of a matrix.
func (t *Table) InferAnnotationRoles(ctx context.Context) error {
	return t.inferCovariateRoles(ctx, annotationRules)
}

// findLabelByWord selects a column of classes with a name such as "bulk_labels" or "cell_type_major".
func findLabelByWord(t *Table) []dataset.Decision {
	if !t.needsLabel() {
		return nil
	}
	return selectLabel(t.listUnassigned(func(c *Column) bool {
		hasLabelWord := hasWord(c.Name, "label", "labels", "celltype", "celltypes", "annotation", "annotations") ||
			hasWord(c.Name, "cell") && hasWord(c.Name, "type", "types")
		return hasLabelWord && c.Type == dataset.TypeCategorical && c.distinctCount > 1
	}), "its name")
}
