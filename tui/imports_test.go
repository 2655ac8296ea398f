package tui_test

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

func TestImportRules(t *testing.T) {
	output, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "elbow/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for _, rule := range []struct {
		name string
		// importer and forbidden are regular expressions for import paths, without the module prefix.
		importer, forbidden string
	}{
		{"analyses know no interface and no loader", `analysis/.*`, `(tui|loaders)(/.*)?`},
		{"loaders know no interface", `loaders(/.*)?`, `tui(/.*)?`},
		{"only the root model imports panes", `tui/.*`, `tui/pane/.*`},
		{"commands, steps and reports know no pane", `tui/(cli|app|report)(/.*)?`, `tui/pane`},
		{"steps format nothing", `tui/app`, `tui/(report|chart|export)`},
		{"saved results know no step", `tui/report/saved`, `tui/(app|report)`},
	} {
		t.Run(rule.name, func(t *testing.T) {
			importer := regexp.MustCompile("^elbow/" + rule.importer + "$")
			forbidden := regexp.MustCompile("^elbow/" + rule.forbidden + "$")
			packageCount := 0
			for line := range strings.Lines(string(output)) {
				paths := strings.Fields(line)
				if !importer.MatchString(paths[0]) {
					continue
				}
				packageCount++
				for _, imported := range paths[1:] {
					if forbidden.MatchString(imported) {
						t.Errorf("%s imports %s", paths[0], imported)
					}
				}
			}
			if packageCount == 0 {
				t.Errorf("no package matches %s", importer)
			}
		})
	}
}
