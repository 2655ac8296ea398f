package discover

import (
	"path/filepath"

	"elbow/loaders/internal/assemble"
	"elbow/loaders/internal/format/unsupported"
	"elbow/loaders/internal/infer"
)

// scanUnsupported emits an entry with advice for a Zarr directory, or for each file of a known format
// that is not read. Files whose names differ only in numbers share one entry.
func (s scanner) scanUnsupported(directory string, listing assemble.Listing) {
	if listing.IsZarr {
		s.emit(Entry{Path: directory, Format: unsupported.Zarr.Name, Advice: unsupported.Zarr.Advice})
	}
	isEmitted := map[string]bool{}
	for _, name := range listing.Unsupported {
		known, path := unsupported.FindByExtension(infer.Extension(name)), filepath.Join(directory, name)
		if key := known.Name + " " + infer.ShardKey(name); !isEmitted[key] {
			isEmitted[key] = true
			s.emit(withFiles(Entry{Format: known.Name, Advice: known.Advice}, path, []string{path}))
		}
	}
}
