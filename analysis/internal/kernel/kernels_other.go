//go:build !amd64 && !arm64

package kernel

func detectCPULevels() []Level { return []Level{Go} }

func (Level) kernelSet() *kernelSet { return &goKernels }
