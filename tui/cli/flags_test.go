package cli_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"strconv"
	"strings"
	"testing"
)

var commandNames = []string{"info", "scree", "map", "knn", "sweep", "compare", "rank", "recall", "gen"}

func TestEveryDiagnosticOptionIsAFlag(t *testing.T) {
	var usage strings.Builder
	for _, command := range commandNames {
		usage.WriteString(mustRun(t, command+" --help"))
	}
	file, err := parser.ParseFile(token.NewFileSet(), "../../analysis/diagnostic/option.go", nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	constantCount := 0
	for node := range ast.Preorder(file) {
		literal, isLiteral := node.(*ast.BasicLit)
		if !isLiteral {
			continue
		}
		constantCount++
		if name := must(strconv.Unquote(literal.Value)); !strings.Contains(usage.String(), "  --"+name+" ") {
			t.Errorf("no command has the flag --%s", name)
		}
	}
	if constantCount == 0 {
		t.Error("found no diagnostic.Option constant")
	}
}
