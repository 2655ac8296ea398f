//go:build !linux

package source

import "os"

func adviseHugePages([]byte) {}

func hasWriter(*os.File) bool { return false }
