package loaders_test

import (
	"fmt"
	"testing"

	"elbow/analysis/dataset"
	"elbow/loaders"
)

// roles is the outcome of role inference.
type roles struct {
	Label, Group               string
	Features, Ignored, Choices []string
}

func getRoles(d *dataset.Dataset) roles {
	return roles{labelName(d.Labels), labelName(d.Groups), d.FeatureNames, d.LoadInfo.Ignored, d.LoadInfo.LabelChoices}
}

func names(list ...string) []string { return list }

// TestRolesOfColumns checks how the rules and the options combine. Package infer tests each rule.
func TestRolesOfColumns(t *testing.T) {
	const rowCount = 30
	class := func(i int) string { return []string{"ant", "bee", "cat"}[i/10] }
	sex := func(i int) string { return []string{"m", "f"}[i%2] }
	a := measurement
	b := func(i int) float64 { return measurement(i + 40) }
	c := func(i int) float64 { return measurement(i + 80) }
	counted := func(i int) string { return joinCells(i+100, a(i), b(i), class(i)) }
	lesions := func(i int) string { return joinCells(i/3, a(i), i/3%3) }
	for _, test := range []struct {
		name, header string
		row          func(i int) string
		opt          loaders.Options
		expected     roles
	}{
		{"counter", "n,a,b,kind", counted, loaders.Options{}, roles{Label: "kind", Features: names("a", "b"), Ignored: names("n")}},
		{"ignore none", "n,a,b,kind", counted, loaders.Options{Ignore: loaders.None}, roles{Label: "kind", Features: names("n", "a", "b")}},
		{"ignore none and a name", "n,a,b,kind", counted, loaders.Options{Ignore: "none, a"}, roles{Label: "kind", Features: names("n", "b"), Ignored: names("a")}},
		{"permuted counter", "", func(i int) string { return joinCells(7*i%30, a(i), b(i), class(i)) }, loaders.Options{}, roles{Label: "3", Features: names("column 1", "column 2"), Ignored: names("0")}},
		{"sampled counter", "", func(i int) string { return joinCells(7*i%41, a(i), b(i), class(i)) }, loaders.Options{}, roles{Label: "3", Features: names("column 1", "column 2"), Ignored: names("0")}},
		{"large id", "", func(i int) string { return joinCells(842000+977*i%1000, class(i), a(i)) }, loaders.Options{}, roles{Label: "1", Features: names("column 2"), Ignored: names("0")}},
		{"large id with repeats", "", func(i int) string { return joinCells(842000+977*(i%28)%1000, class(i), a(i)) }, loaders.Options{}, roles{Label: "1", Features: names("column 2"), Ignored: names("0")}},
		{"named id and date", "a,customerID,when,b,label", func(i int) string { return joinCells(a(i), 5*i*i, fmt.Sprint("2024-01-0", 1+i/10), i%4, i/10) }, loaders.Options{}, roles{Label: "label", Features: names("a", "b"), Ignored: names("customerID", "when")}},
		{"class names beside codes", "a,b,target,species", func(i int) string { return joinCells(a(i), b(i), i/10, class(i)) }, loaders.Options{}, roles{Label: "target", Features: names("a", "b"), Ignored: names("species")}},
		{"codes beside class names", "a,number,kind", func(i int) string { return joinCells(a(i), i/10, class(i)) }, loaders.Options{}, roles{Label: "kind", Features: names("a"), Ignored: names("number")}},
		{"subject", "subject,a,sick", func(i int) string { return joinCells(i/2, a(i), i/16) }, loaders.Options{}, roles{Label: "sick", Group: "subject", Features: names("a")}},
		{"subject as label", "subject,a,b", func(i int) string { return joinCells(i/2, a(i), b(i)) }, loaders.Options{Label: "subject"}, roles{Label: "subject", Features: names("a", "b")}},
		{"group none", "subject,a,label", func(i int) string { return joinCells(i/2, a(i), i/16) }, loaders.Options{Group: loaders.None}, roles{Label: "label", Features: names("a"), Ignored: names("subject")}},
		{"two candidates", "a,sex,sick", func(i int) string { return joinCells(a(i), sex(i), i/16) }, loaders.Options{}, roles{Features: names("a", "sex=f", "sex=m", "sick"), Choices: names("sick", "sex")}},
		{"label by position", "a,sex,kind", func(i int) string { return joinCells(a(i), sex(i), class(i)) }, loaders.Options{Label: "-1"}, roles{Label: "kind", Features: names("a", "sex=f", "sex=m")}},
		{"coordinates", "x,y,z", func(i int) string { return joinCells(a(i), b(i), c(i)) }, loaders.Options{}, roles{Features: names("x", "y", "z"), Choices: names("z")}},
		{"continuous y", "x1,x2,y", func(i int) string { return joinCells(a(i), b(i), c(i)) }, loaders.Options{}, roles{Label: "y", Features: names("x1", "x2")}},
		{"age", "height,age", func(i int) string { return joinCells(a(i), 20+i%9) }, loaders.Options{}, roles{Features: names("height", "age"), Choices: names("age")}},
		{"boolean and split", "a,wet,split,label", func(i int) string { return joinCells(a(i), i%2 == 0, class(i), i%3) }, loaders.Options{}, roles{Label: "label", Features: names("a", "wet"), Ignored: names("split")}},
		{"numbers as names", "0,1,2,3", func(i int) string { return joinCells(a(i), b(i), c(i), measurement(i+120)) }, loaders.Options{Ignore: "1"}, roles{Features: names("0", "2", "3"), Ignored: names("1")}},
		{"years as names", "name,2001,2002,2003,2004", func(i int) string { return joinCells(fmt.Sprint("n", i), a(i), 1.5, c(i), 0.5) }, loaders.Options{}, roles{Features: names("2001", "2002", "2003", "2004"), Ignored: names("name")}},
		{"repeated name", "a,a,label", func(i int) string { return joinCells(a(i), b(i), i%2) }, loaders.Options{}, roles{Label: "label", Features: names("a", "a.1")}},
		{"prefixed indicator", "a,label,label_0,label_x", func(i int) string { return joinCells(a(i), i/10, i < 10, i%2 == 0) }, loaders.Options{}, roles{Label: "label", Features: names("a", "label_x"), Ignored: names("label_0")}},
		{"indicator named after a class", "a,bee,winged,label", func(i int) string { return joinCells(a(i), i/10 == 1, i/10 == 1, class(i)) }, loaders.Options{}, roles{Label: "label", Features: names("a", "winged"), Ignored: names("bee")}},
		{"sibling indicator", "a,k_ant,k_bee", func(i int) string { return joinCells(a(i), i < 10, i/10 == 1) }, loaders.Options{Label: "k_bee"}, roles{Label: "k_bee", Features: names("a"), Ignored: names("k_ant")}},
		{"class beside an outcome", "survived,a,class", func(i int) string { return joinCells(i%2, a(i), i/10) }, loaders.Options{}, roles{Features: names("survived", "a", "class"), Choices: names("survived", "class")}},
		{"open-ended count", "kids,label", func(i int) string { return joinCells([]string{"0", "1", "3+"}[i%2+i/28*(2-i%2)], i%3) }, loaders.Options{}, roles{Label: "label", Features: names("kids=0", "kids=1", "kids=3+")}},
		{"contiguous users", "user,a,label", func(i int) string { return joinCells(i/3, a(i), i%2) }, loaders.Options{}, roles{Label: "label", Group: "user", Features: names("a")}},
		{"user as a count", "user,a,label", func(i int) string { return joinCells(7*i%11, a(i), i%2) }, loaders.Options{}, roles{Label: "label", Features: names("user", "a")}},
		{"named users", "user,a,label", func(i int) string { return joinCells(fmt.Sprint("u", i%5), a(i), i%2) }, loaders.Options{}, roles{Label: "label", Group: "user", Features: names("a")}},
		{"user as label", "a,b,user", func(i int) string { return joinCells(a(i), b(i), fmt.Sprint("u", i%5)) }, loaders.Options{}, roles{Label: "user", Features: names("a", "b")}},
		{"category id", "category_id,a,label", lesions, loaders.Options{}, roles{Label: "label", Features: names("a"), Ignored: names("category_id")}},
		{"large doses", "a,dose,label", func(i int) string { return joinCells(a(i), (1+i%3)*1e17, i%2) }, loaders.Options{}, roles{Label: "label", Features: names("a", "dose")}},
		{"interleaved pid", "pid,a,label", func(i int) string { return joinCells(7*i%10, a(i), 7*i%10%3) }, loaders.Options{}, roles{Label: "label", Group: "pid", Features: names("a")}},
		{"two mice", "mouse,a,label", func(i int) string { return joinCells(i/20, a(i), i%2) }, loaders.Options{}, roles{Label: "label", Features: names("mouse", "a")}},
		{"id with one label", "lesion_id,a,label", lesions, loaders.Options{}, roles{Label: "label", Group: "lesion_id", Features: names("a")}},
		{"id with one label and group none", "lesion_id,a,label", lesions, loaders.Options{Group: loaders.None}, roles{Label: "label", Features: names("a"), Ignored: names("lesion_id")}},
		{"id with several labels", "site_id,a,label", func(i int) string { return joinCells(i/3, a(i), i%2) }, loaders.Options{}, roles{Label: "label", Features: names("a"), Ignored: names("site_id")}},
		{"restarting index", "index,a,label", func(i int) string { return joinCells(i%18, a(i), i/18) }, loaders.Options{}, roles{Label: "label", Features: names("a"), Ignored: names("index")}},
		{"19-digit id", "a,spec,label", func(i int) string { return joinCells(a(i), 1237648704577142822+977*i*i, i%2) }, loaders.Options{}, roles{Label: "label", Features: names("a"), Ignored: names("spec")}},
		{"ids with a comment prefix", "tag,a,label", func(i int) string { return joinCells(fmt.Sprint("#", i), a(i), i%2) }, loaders.Options{}, roles{Label: "label", Features: names("a"), Ignored: names("tag")}},
	} {
		t.Run(test.name, func(t *testing.T) {
			d := mustOpen(t, writeFile(t, "t.csv", generateLines(test.header, rowCount, test.row)), test.opt)
			assertEqual(t, "roles", getRoles(d), test.expected)
			assertEqual(t, "row count", d.Len(), rowCount)
		})
	}
}

func TestLeakageAndMissingLabelsAreReported(t *testing.T) {
	d := openCSV(t, generateLines("a,attack,label", 90, func(i int) string {
		return joinCells(measurement(i), []string{"normal,EU", "flood,AS", "scan,AS", "scan,N/A"}[i%4])
	}))
	assertContains(t, formatLog(d), "attack alone determines the label", `label is missing in 22 of 90 rows, first as "N/A" on line 5`)
}
