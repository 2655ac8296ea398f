package infer

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/config"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/frame/array"
	"elbow/loaders/internal/message"
)

// ArrayRoles gives the use of each array of a container. Every field but Samples may be nil.
type ArrayRoles struct {
	Samples, Labels, Groups, FeatureNames, TestSamples, TestLabels *array.Array
	// LabelChoices names the plausible label arrays when no rule selects one.
	LabelChoices []string
	frame.Log
}

// MomentsVersionArray is the first array of a file of "scree --moments", which holds no samples.
const MomentsVersionArray = "elbow_moments_version"

// Archive is the named arrays of a container such as an .npz file.
type Archive []*array.Array

// Names returns the name of each array.
func (a Archive) Names() []string {
	names := make([]string, len(a))
	for i, entry := range a {
		names[i] = entry.Name
	}
	return names
}

// Find returns the first array that has one of names as its full path, or nil.
func (a Archive) Find(names ...string) *array.Array {
	if index := config.FindName(a.Names(), names...); index >= 0 {
		return a[index]
	}
	return nil
}

// FindPath returns the array that a user names: by its path, else by a unique last path element.
func (a Archive) FindPath(name string) *array.Array {
	if found := a.Find(name, strings.TrimPrefix(name, "/")); found != nil {
		return found
	}
	return a.filter(func(x *array.Array) bool { return strings.HasSuffix(x.Name, "/"+name) }).only()
}

// findSibling is Find that first tries each of names in the group of samples.
func (a Archive) findSibling(samples *array.Array, names ...string) *array.Array {
	group, _ := path.Split(samples.Name)
	siblings := make([]string, len(names))
	for i, name := range names {
		siblings[i] = group + name
	}
	return a.Find(append(siblings, names...)...)
}

// sampleArrayNames is in order of precedence.
var sampleArrayNames = []string{"x_train", "train_x", "train_images", "x", "data", "images", "features", "embeddings"}

// arrayRule selects the array for one role, or returns nil.
type arrayRule struct {
	name, evidence string
	isSignificant  bool
	find           func(a Archive, roles *ArrayRoles) *array.Array
}

// The rules for each role, in order of precedence.
var (
	sampleArrayRules = []arrayRule{
		{declaredRule, "the file declares it", false, func(a Archive, _ *ArrayRoles) *array.Array {
			return a.filter(func(x *array.Array) bool { return x.Declared.IsSamples }).first()
		}},
		{"array-by-name", "its name", false, func(a Archive, _ *ArrayRoles) *array.Array {
			return a.Find(sampleArrayNames...)
		}},
		{"array-with-test-part", "it has a test part", false, func(a Archive, _ *ArrayRoles) *array.Array {
			return a.filter(func(x *array.Array) bool { return isMatrix(x) && a.Find(TestNames(x.Name)...) != nil }).first()
		}},
		{"only-matrix", "the only numeric array with two or more axes", false, func(a Archive, _ *ArrayRoles) *array.Array {
			return a.filter(isMatrix).only()
		}},
		{"array-by-name", "its name", false, func(a Archive, _ *ArrayRoles) *array.Array {
			return a.filter(func(x *array.Array) bool {
				return isMatrix(x) && config.FindName(sampleArrayNames, path.Base(x.Name)) >= 0
			}).only()
		}},
		{"largest-array", "the largest array", true, func(a Archive, _ *ArrayRoles) *array.Array { return a.filter(isMatrix).Largest() }},
		{"largest-table", "the largest array of records", true, func(a Archive, _ *ArrayRoles) *array.Array { return a.filter((*array.Array).IsRecord).Largest() }},
	}
	groupArrayRules = []arrayRule{
		{"array-by-name", "its name", false, func(a Archive, roles *ArrayRoles) *array.Array {
			return a.filter(func(x *array.Array) bool { return x.RowCount() == roles.Samples.RowCount() }).
				findSibling(roles.Samples, "groups", "group", "subjects", "subject", "subject_id")
		}},
	}
	labelArrayRules = []arrayRule{
		{"array-by-name", "its name", false, func(a Archive, roles *ArrayRoles) *array.Array {
			return a.findLabelsByName(roles.Samples)
		}},
		{"only-list", "the only other array with one value per sample", false, func(a Archive, roles *ArrayRoles) *array.Array {
			return a.findLabelCandidates(roles).only()
		}},
	}
)

// AssignArrayRoles assigns the arrays of a container.
func AssignArrayRoles(a Archive, opt config.Options) (roles *ArrayRoles, err error) {
	if a.Find(MomentsVersionArray) != nil {
		return nil, errors.New("the file has the moments of a shard and no samples; elbow scree opens it")
	}
	roles = &ArrayRoles{}
	if roles.Samples, err = a.selectArray(roles, dataset.RoleFeature, "--array", opt.Array, sampleArrayRules); roles.Samples == nil {
		return nil, cmp.Or(err, fmt.Errorf("no array is numeric with two or more axes; --array selects one of %s", message.List(a.Names())))
	}
	if roles.Samples.IsRecord() {
		return roles, nil
	}
	roles.TestSamples = a.Find(TestNames(roles.Samples.Name)...)
	if roles.Samples.Declared.ReadAnnotations != nil {
		return roles, nil
	}
	roles.FeatureNames = a.findSibling(roles.Samples, "feature_names", "columns")
	a.orientSamples(roles, opt)
	if roles.Groups, err = a.selectArray(roles, dataset.RoleGroup, "--group", opt.Group, groupArrayRules); err != nil {
		return nil, err
	}
	if roles.Labels, err = a.selectArray(roles, dataset.RoleLabel, "--label", opt.Label, labelArrayRules); err != nil {
		return nil, err
	}
	if roles.Labels != nil {
		roles.TestLabels = a.Find(TestNames(roles.Labels.Name)...)
	} else if opt.Label == "" {
		roles.LabelChoices = a.findLabelCandidates(roles).Names()
	}
	if roles.Groups == roles.Labels {
		roles.Groups = nil
	}
	return roles, nil
}

func (a Archive) findLabelsByName(samples *array.Array) *array.Array {
	others := a.filter(func(x *array.Array) bool { return x.Name != samples.Name })
	return cmp.Or(others.Find(LabelNames(samples.Name)...), others.findSibling(samples, labelNames...))
}

// selectArray returns the array that flag names, else the one that the first matching rule finds.
func (a Archive) selectArray(roles *ArrayRoles, role dataset.Role, flag, requestedName string, rules []arrayRule) (*array.Array, error) {
	if requestedName != "" {
		found := a.FindPath(requestedName)
		if found == nil && requestedName != config.None {
			return nil, fmt.Errorf("%s %s: no such array; the arrays are %s", flag, requestedName, message.List(a.Names()))
		}
		rules = []arrayRule{{flagRule, flag + " names it", false, func(Archive, *ArrayRoles) *array.Array { return found }}}
	}
	for _, rule := range rules {
		if found := rule.find(a, roles); found != nil {
			roles.Decide(dataset.Decision{Subject: found.Name, Outcome: string(role), Rule: rule.name, Evidence: rule.evidence, Flag: flag, IsSignificant: rule.isSignificant})
			return found, nil
		}
	}
	return nil, nil
}

// FindLabelArray returns the array of a label file: the requested one, or one with a label name.
func (a Archive) FindLabelArray(requestedName string) (*array.Array, error) {
	if found := cmp.Or(a.only(), a.Find(append([]string{requestedName}, labelNames...)...)); found != nil {
		return found, nil
	}
	return nil, fmt.Errorf("the label array cannot be inferred; --label selects one of %s", message.List(a.Names()))
}

func (a Archive) findLabelCandidates(roles *ArrayRoles) Archive {
	return a.filter(func(x *array.Array) bool {
		hasValuePerSample := len(x.Shape) > 0 && x.RowCount() == roles.Samples.RowCount() && x.RowWidth() == 1
		return hasValuePerSample && x != roles.Samples && x != roles.Groups && !hasWord(x.Name, "id", "ids", "idx", "index", "indices", "axis0", "axis1", "names", "bias", "mean", "std", "test")
	})
}

func isMatrix(x *array.Array) bool { return x.IsNumeric() && len(x.Shape) >= 2 }

func (a Archive) filter(accept func(*array.Array) bool) Archive {
	return slices.DeleteFunc(slices.Clone(a), func(x *array.Array) bool { return !accept(x) })
}

func (a Archive) first() *array.Array { return a[:min(len(a), 1)].only() }

func (a Archive) only() *array.Array {
	if len(a) != 1 {
		return nil
	}
	return a[0]
}

// List describes the arrays that can hold samples, or returns nil if there are fewer than two.
func (a Archive) List(samples *array.Array) (list []dataset.ArrayInfo) {
	for _, x := range a {
		if isMatrix(x) || x.IsRecord() {
			list = append(list, dataset.ArrayInfo{Name: x.Name, Shape: x.Shape, IsSelected: x.Name == samples.Name})
		}
	}
	if len(list) < 2 {
		return nil
	}
	return list
}

// Largest returns the array with the most elements, or nil if a is empty.
func (a Archive) Largest() *array.Array {
	if len(a) == 0 {
		return nil
	}
	return slices.MaxFunc(a, func(x, y *array.Array) int { return cmp.Compare(x.RowCount()*x.RowWidth(), y.RowCount()*y.RowWidth()) })
}
