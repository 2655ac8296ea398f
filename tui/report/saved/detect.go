package saved

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"elbow/analysis/dataset"
	"elbow/loaders"
)

// fileClass classifies a file in a directory that may hold saved results.
type fileClass int

const (
	dataFile fileClass = iota
	resultFile
	// truncatedFile is the output of a failed job: empty, or a prefix of documentPrefix.
	truncatedFile
	// logFile is a log, script or README of a job scheduler or its user.
	logFile
	fileClassCount
)

// minMomentsBytes is a size below which a moments file can lack the prefix that identifies it.
const minMomentsBytes = 64

// documentPrefix is the start of every document that Encode writes.
const documentPrefix = `{"format":1,"datasets":`

// classifyFile classifies path by its name and its first bytes. It never reads from a pipe,
// because the loader would not get those bytes.
func classifyFile(path string) fileClass {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return dataFile
	}
	name := strings.ToLower(filepath.Base(path))
	prefix := readPrefix(path)
	switch {
	case loaders.IsSavedResult(prefix):
		return resultFile
	case info.Size() < minMomentsBytes && isMomentsName(name),
		strings.HasPrefix(documentPrefix, string(prefix)) && (filepath.Ext(name) == ".json" || name == "stdout"):
		return truncatedFile
	case info.Size() == 0 || isLogName(name):
		return logFile
	}
	return dataFile
}

// readPrefix returns the first bytes of the file at path, or nil if it cannot be read.
func readPrefix(path string) []byte {
	const prefixBytes = 512
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }() // the file is read-only
	prefix, _ := io.ReadAll(io.LimitReader(file, prefixBytes))
	return prefix
}

// isMomentsFile reports whether the result file at path holds moments, and not a JSON document.
func isMomentsFile(path string) bool {
	const zipMagic = "PK"
	return isMomentsName(path) || bytes.HasPrefix(readPrefix(path), []byte(zipMagic))
}

func isMomentsName(name string) bool { return strings.EqualFold(filepath.Ext(name), ".npz") }

func isLogName(name string) bool {
	extension := filepath.Ext(name)
	stem := strings.TrimSuffix(name, extension)
	return slices.Contains([]string{".log", ".out", ".err", ".seq", ".md", ".sh", ".sbatch", ".slurm"}, extension) ||
		slices.Contains([]string{"stderr", "seq", "joblog", "readme", "notes"}, stem)
}

// listResultFiles returns the result files and truncated files under directory, in natural
// order. It returns nil for a directory of data, even if that contains a few results.
func listResultFiles(ctx context.Context, directory string) []string {
	const (
		// minResultRatio is the factor by which result files must outnumber data files.
		minResultRatio = 3
		// maxDataFileLead ends the walk once data files outnumber result files by this count.
		maxDataFileLead = 16
	)
	var files []string
	var counts [fileClassCount]int
	err := fs.WalkDir(os.DirFS(directory), ".", func(name string, entry fs.DirEntry, err error) error {
		isHidden := name != "." && strings.HasPrefix(filepath.Base(name), ".")
		switch {
		case counts[dataFile] > counts[resultFile]+maxDataFileLead:
			return fs.SkipAll
		case err != nil:
			files = append(files, name) // reading it fails again, and that error is reported
		case entry.IsDir() && isHidden:
			return fs.SkipDir
		case !entry.IsDir() && !isHidden:
			class := classifyFile(filepath.Join(directory, name))
			counts[class]++
			if class == resultFile || class == truncatedFile {
				files = append(files, name)
			}
		}
		return ctx.Err()
	})
	if err != nil || counts[resultFile] <= minResultRatio*counts[dataFile] {
		return nil
	}
	slices.SortFunc(files, dataset.CompareNatural)
	return files
}
