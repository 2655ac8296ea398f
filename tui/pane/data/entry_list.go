package data

import (
	"path/filepath"
	"slices"
	"strings"

	"elbow/loaders"
)

// entryList has the entries of the browser: the command-line paths, the results of a directory
// scan, and the demos.
type entryList struct {
	directory             string
	fixed, scanned, demos []loaders.Entry

	filter string
	// visible has the entries of fixed, scanned[:filteredCount] and demos that match filter.
	visible          []*loaders.Entry
	filteredCount    int
	visibleDemoCount int
	cursor           int
}

// newEntryList puts the cursor on paths[0], which may be empty.
func newEntryList(directory string, paths []string) entryList {
	list := entryList{directory: directory}
	// The Metrics pane finds a demo's candidates itself, so they are not listed.
	demos := loaders.Demos()
	for _, demo := range loaders.Demos() {
		demos = slices.DeleteFunc(demos, func(entry loaders.Entry) bool { return slices.Contains(demo.Candidates, entry.Path) })
	}
	for _, path := range paths {
		if path != "" && findEntry(demos, path) < 0 && findEntry(list.fixed, path) < 0 {
			list.fixed = append(list.fixed, loaders.Entry{Path: path})
		}
	}
	list.demos = demos
	list.resetVisible()
	list.cursor = max(0, findEntry(slices.Concat(list.fixed, demos), paths[0]))
	return list
}

// findEntry returns the index of the entry with that path, or -1.
func findEntry(entries []loaders.Entry, path string) int {
	return slices.IndexFunc(entries, func(entry loaders.Entry) bool { return entry.Path == path })
}

// setScanned updates the list with the scan results so far. The cursor stays on its entry,
// except that it stays in the first row unless that entry has openPath.
func (l *entryList) setScanned(entries []loaders.Entry, openPath string) {
	l.scanned = entries
	if len(entries) < l.filteredCount {
		l.resetVisible()
	}
	var matches []*loaders.Entry
	for ; l.filteredCount < len(entries); l.filteredCount++ {
		entry := &entries[l.filteredCount]
		index := slices.IndexFunc(l.fixed, func(fixed loaders.Entry) bool { return filepath.Clean(fixed.Path) == entry.Path })
		if index < 0 {
			matches = l.appendIfMatching(matches, entry)
			continue
		}
		// A command-line path gets the scanned details and keeps its spelling.
		path := l.fixed[index].Path
		l.fixed[index] = *entry
		l.fixed[index].Path = path
	}
	firstDemo := len(l.visible) - l.visibleDemoCount
	if selected := l.getSelected(); selected != nil && l.cursor >= firstDemo && (l.cursor > 0 || selected.Path == openPath) {
		l.cursor += len(matches)
	}
	l.visible = slices.Insert(l.visible, firstDemo, matches...)
}

func (l *entryList) appendIfMatching(matches []*loaders.Entry, entry *loaders.Entry) []*loaders.Entry {
	if strings.Contains(strings.ToLower(entry.Path), l.filter) || string(entry.Kind) == l.filter {
		return append(matches, entry)
	}
	return matches
}

// resetVisible filters fixed and demos again. The next setScanned filters the scan results.
func (l *entryList) resetVisible() {
	l.visible, l.filteredCount, l.cursor = nil, 0, 0
	for i := range l.fixed {
		l.visible = l.appendIfMatching(l.visible, &l.fixed[i])
	}
	fixedCount := len(l.visible)
	for i := range l.demos {
		l.visible = l.appendIfMatching(l.visible, &l.demos[i])
	}
	l.visibleDemoCount = len(l.visible) - fixedCount
}

func (l *entryList) setFilter(text string) {
	l.filter = strings.ToLower(text)
	l.resetVisible()
}

func (l *entryList) setDirectory(directory string) {
	l.directory = directory
	l.setFilter("")
}

// remove deletes the command-line path from the list.
func (l *entryList) remove(path string) {
	l.fixed = slices.DeleteFunc(l.fixed, func(entry loaders.Entry) bool { return entry.Path == path })
	l.resetVisible()
}

// hasOnlyOtherPaths reports whether the scan has found data sets and path is not one of them.
func (l *entryList) hasOnlyOtherPaths(path string) bool {
	return len(l.scanned) > 0 && findEntry(l.scanned, filepath.Clean(path)) < 0
}

// getSelected returns the entry under the cursor, or nil if no entry is visible.
func (l *entryList) getSelected() *loaders.Entry {
	if l.cursor >= len(l.visible) {
		return nil
	}
	return l.visible[l.cursor]
}
