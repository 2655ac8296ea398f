package cli_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestAuditReportsSourceRows(t *testing.T) {
	const rowCount, blankRow, wrongRow = 120, 2, 40
	t.Chdir(t.TempDir())
	lines := []string{"id,x,y,label"}
	for row := range rowCount {
		x, label := fmt.Sprint(float64(100*(row%2))+float64(row*37%101)/10), []string{"cat", "dog"}[row%2]
		switch row {
		case blankRow:
			x = ""
		case wrongRow:
			label = "dog"
		}
		lines = append(lines, fmt.Sprintf("pet-%d,%s,%g,%s", row, x, float64(row*row%103)/10, label))
	}
	for name, text := range map[string]string{"pets.csv": strings.Join(lines, "\n"), "new.csv": lines[0] + "\nnew-0,500,3,dog\n" + lines[8]} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	const command = "audit pets.csv --test new.csv --missing drop --scale none --top 3"
	d := runJSON(t, command)
	for path, expected := range map[string]any{
		"probably_wrong": 1, "label_issues.0.row": wrongRow, "label_issues.0.name": "pet-40", "label_issues.0.label": "dog", "label_issues.0.suggested": "cat",
		"duplicates.0.row": 1, "duplicates.0.part": "test", "duplicates.0.other_row": 7, "duplicates.0.across_split": true,
		"outliers.0.name": "new-0", "outlier_count": 1,
	} {
		d.assertEqual(path, expected)
	}
	if actual := len(d.get("label_issues").([]any)); actual != 3 {
		t.Errorf("%d label issues, expected 3", actual)
	}
	assertContains(t, mustRun(t, command+" --out issues.csv"), "1 of 121 labels is probably wrong", "1 across the split")
	assertContains(t, string(must(os.ReadFile("issues.csv"))), "label,40,training,pet-40,dog,yes,", "duplicate,1,test,pet-7,dog,yes,,,7,training,dog,0")
}

func TestAuditCountsUnlabeledRows(t *testing.T) {
	writePets(t)
	assertContains(t, mustRun(t, "audit train.csv --label label --ignore target"), "rows without a label, checked only as duplicates and outliers: 1")
}
