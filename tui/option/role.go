package option

import (
	"slices"
	"strconv"
	"strings"

	"elbow/analysis/dataset"
	"elbow/loaders"
)

// SetColumnRole changes the reading options so that column index of schema gets role. If role
// is empty, it only removes the column from the options, so that its role is inferred.
func (s *Settings) SetColumnRole(schema *dataset.Schema, index int, role dataset.Role) {
	column, options := &schema.Columns[index], &s.Read
	// An option can also name a column by its position, or in another case.
	isColumn := func(text string) bool {
		text = strings.TrimSpace(text)
		isAlias := text == strconv.Itoa(index) || strings.EqualFold(text, column.Name)
		return text != "" && text != loaders.None && (text == column.Name || isAlias && schema.Find(text) < 0)
	}
	reference := column.Name
	if reference == loaders.None || strings.Contains(reference, ",") || strings.TrimSpace(reference) != reference || schema.Find(reference) != index {
		reference = strconv.Itoa(index)
	}
	updateList := func(list *string, isMember bool) {
		names := slices.DeleteFunc(strings.Split(*list, ","), func(name string) bool { return name == "" || isColumn(name) })
		if isMember {
			names = append(names, reference)
		}
		*list = strings.Join(names, ",")
	}
	updateSingle := func(value *string, optionRole dataset.Role) {
		switch {
		case role == optionRole:
			*value = reference
		case column.Role == optionRole && role == dataset.RoleFeature:
			*value = loaders.None
		case isColumn(*value), role == "" && *value == loaders.None:
			*value = ""
		}
	}
	updateList(&options.Ignore, role == dataset.RoleIgnored)
	updateList(&options.Keep, role == dataset.RoleFeature)
	updateSingle(&options.Label, dataset.RoleLabel)
	updateSingle(&options.Group, dataset.RoleGroup)
}
