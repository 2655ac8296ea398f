// Package gen generates the assembly of package kernel. It is a separate module, so that building
// elbow does not download avo.
//
// Each directory with a go:generate directive is a program that writes one assembly file and its Go
// declarations. Run all of them from the repository root with:
//
//	go generate -C analysis/internal/kernel/_gen ./...
package gen
