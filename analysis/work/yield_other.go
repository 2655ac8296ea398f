//go:build !linux

package work

func yieldThread() {}
