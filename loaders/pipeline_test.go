package loaders_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
)

// stages lists the directories of internal. Each may import only itself and those before it.
var stages = []string{"message", "notation", "source", "config", "frame", "format", "infer", "assemble", "discover"}

func TestImportsFollowThePipeline(t *testing.T) {
	getStage := func(path string) int {
		name, _, _ := strings.Cut(path, "/")
		return slices.Index(stages, name)
	}
	requireNoError(t, fs.WalkDir(os.DirFS("internal"), ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), "internal/"+path, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			imported, isInternal := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "elbow/loaders/internal/")
			if isInternal && getStage(imported) > getStage(path) {
				t.Errorf("%s imports %s, which is a later stage", path, imported)
			}
		}
		return nil
	}))
}
