package assemble

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"elbow/loaders/internal/source"
)

// dropRemovedDeltaFiles keeps those of files, relative to directory, that are in the current
// version of the Delta table there. It keeps all if directory is no Delta table.
func dropRemovedDeltaFiles(directory string, files []string) ([]string, error) {
	entries, _ := os.ReadDir(filepath.Join(directory, "_delta_log")) // an ordinary directory has none
	if len(entries) == 0 {
		return files, nil
	}
	isLive, version := map[string]bool{}, 0
	for _, entry := range entries {
		if entry.Name() != fmt.Sprintf("%020d.json", version) {
			continue
		}
		version++
		if err := replayDeltaCommit(filepath.Join(directory, "_delta_log", entry.Name()), isLive); err != nil {
			return nil, fmt.Errorf("version %d of the Delta log: %w", version-1, err)
		}
	}
	files = slices.DeleteFunc(files, func(file string) bool { return !isLive[filepath.ToSlash(file)] })
	if len(files) == 0 {
		return nil, errors.New("the Delta table is empty, or its log starts at a checkpoint, which is not supported; export the table to Parquet")
	}
	return files, nil
}

// replayDeltaCommit applies the add and remove actions of one commit file to isLive.
func replayDeltaCommit(path string, isLive map[string]bool) error {
	type fileAction struct {
		Path           string
		DeletionVector any
	}
	file, err := os.Open(path)
	if err != nil {
		return source.TrimPathError(err)
	}
	defer source.Close(file)
	for decoder := json.NewDecoder(file); decoder.More(); {
		var action struct{ Add, Remove *fileAction }
		if err := decoder.Decode(&action); err != nil {
			return err
		}
		change := cmp.Or(action.Add, action.Remove)
		if change == nil {
			continue
		} else if change.DeletionVector != nil {
			return errors.New("deletion vectors are not supported; export the table to Parquet")
		}
		name, err := url.PathUnescape(change.Path)
		if err != nil {
			return err
		}
		isLive[name] = action.Add != nil
	}
	return nil
}
