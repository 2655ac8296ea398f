package option

import (
	"testing"

	"elbow/analysis/dataset"
	"elbow/loaders"
)

func TestSetColumnRole(t *testing.T) {
	const id, width, class, comma = 0, 1, 2, 3
	schema := &dataset.Schema{Columns: []dataset.Column{
		id: {Name: "id", Role: dataset.RoleID}, width: {Name: "width", Role: dataset.RoleFeature},
		class: {Name: "class", Role: dataset.RoleLabel}, comma: {Name: "a,b", Role: dataset.RoleFeature},
	}}
	for _, test := range []struct {
		name             string
		index            int
		role             dataset.Role
		before, expected loaders.Options
	}{
		{name: "id to feature", index: id, role: dataset.RoleFeature, expected: loaders.Options{Keep: "id"}},
		{name: "label to feature", index: class, role: dataset.RoleFeature, expected: loaders.Options{Label: loaders.None, Keep: "class"}},
		{name: "label to group", index: class, role: dataset.RoleGroup, before: loaders.Options{Label: "class"}, expected: loaders.Options{Group: "class"}},
		{name: "ignored list grows", index: width, role: dataset.RoleIgnored, before: loaders.Options{Ignore: "none,id", Keep: "width"}, expected: loaders.Options{Ignore: "none,id,width"}},
		{name: "ignored by position to label", index: width, role: dataset.RoleLabel, before: loaders.Options{Ignore: "1,id"}, expected: loaders.Options{Ignore: "id", Label: "width"}},
		{name: "comma in the name", index: comma, role: dataset.RoleIgnored, expected: loaders.Options{Ignore: "3"}},
		{name: "reset", index: class, before: loaders.Options{Label: loaders.None, Keep: "Class,id"}, expected: loaders.Options{Keep: "id"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			settings := Settings{Read: test.before}
			settings.SetColumnRole(schema, test.index, test.role)
			if settings.Read != test.expected {
				t.Errorf("options = %+v, expected %+v", settings.Read, test.expected)
			}
		})
	}
}
