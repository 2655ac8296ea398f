package infer

import (
	"slices"

	"elbow/analysis/dataset"
)

// FindNameColumn returns the name of the ignored column of schema that best identifies a row: an
// id by its name, or else text that is not prose. It returns "" if there is none.
func FindNameColumn(schema *dataset.Schema) string {
	if schema == nil {
		return ""
	}
	for _, identifiesRow := range []func(dataset.Column) bool{
		func(column dataset.Column) bool { return isIDName(column.Name) && column.Type != dataset.TypeVector },
		func(column dataset.Column) bool {
			return column.Type == dataset.TypeText && !isFreeTextName(column.Name)
		},
	} {
		index := slices.IndexFunc(schema.Columns, func(column dataset.Column) bool { return column.Role == dataset.RoleIgnored && identifiesRow(column) })
		if index >= 0 {
			return schema.Columns[index].Name
		}
	}
	return ""
}
