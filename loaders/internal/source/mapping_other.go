//go:build !unix

package source

import (
	"errors"
	"os"
)

// mapFile is unsupported on Windows, where a mapping would keep other programs from replacing the file.
func mapFile(*os.File, int64) (*Mapping, error) { return nil, errors.ErrUnsupported }

func unmap([]byte) {}

func readVersion(*os.File) (fileVersion, error) { return fileVersion{}, nil }
