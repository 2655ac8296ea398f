package cli_test

import (
	"os"
	"strings"
	"testing"
)

// The input does not exist, so an error about the output shows that it was checked first.
func TestOutputFilesAreCheckedBeforeReading(t *testing.T) {
	t.Chdir(t.TempDir())
	must(0, os.WriteFile("file", nil, 0o600))
	must(0, os.Mkdir("read-only", 0o500))
	for _, test := range []struct {
		name, directory, expectedError string
		needsPermissions               bool
	}{
		{name: "missing directory", directory: "missing", expectedError: "does not exist"},
		{name: "file as the directory", directory: "file", expectedError: "file/"},
		{name: "read-only directory", directory: "read-only", expectedError: "not writable", needsPermissions: true},
	} {
		t.Run(test.name, func(t *testing.T) {
			if test.needsPermissions && os.Geteuid() <= 0 {
				t.Skip("root and Windows ignore the mode of a directory")
			}
			for command, name := range map[string]string{"info --out": "a.json", "scree --projection": "a.npy", "knn --predictions": "a.csv"} {
				status, _, stderr := runCommand(t, command, test.directory+"/"+name, "no-input.csv")
				if status != 1 || !strings.Contains(stderr, test.expectedError) || strings.Contains(stderr, "no-input") {
					t.Errorf("%s: status %d: %s; expected %q", command, status, stderr, test.expectedError)
				}
			}
		})
	}
}
