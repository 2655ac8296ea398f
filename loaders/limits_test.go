package loaders_test

import (
	"strings"
	"testing"

	"elbow/loaders"
)

func TestRowWithTooManyFieldsIsRejected(t *testing.T) {
	const fieldLimit = 1 << 22
	row := strings.Repeat("1,", fieldLimit) + "1"
	for name, content := range map[string]string{
		"first-line.csv": row + "\n1,2\n",
		"later-line.csv": strings.Repeat("1,2\n", 10) + row + "\n",
		"lists.json":     "[[" + row + "]]",
	} {
		t.Run(name, func(t *testing.T) {
			assertOpenError(t, writeFile(t, name, content), loaders.Options{}, "limit of 4194304")
		})
	}
}
