package graphml_test

import (
	"fmt"
	"strings"
	"testing"

	"elbow/analysis/work"
	"elbow/loaders/internal/config"
	"elbow/loaders/internal/format"
	"elbow/loaders/internal/format/graphml"
	"elbow/loaders/internal/infer"
	"elbow/loaders/internal/source"
)

// BenchmarkRead compares the fast path with the lexer, which reads all single-quoted attributes.
func BenchmarkRead(b *testing.B) {
	const nodeCount, edgeCount = 70, 1000
	random := work.NewRandom(0, "benchmark")
	var text strings.Builder
	text.WriteString(`<graphml><key id="w" for="edge" attr.name="weight" attr.type="double"/><graph edgedefault="undirected">`)
	for e := range edgeCount {
		fmt.Fprintf(&text, "<edge source=\"n%d\" target=\"n%d\">\n  <data key=\"w\">%d</data>\n</edge>\n", random.IntN(nodeCount), random.IntN(nodeCount), e)
	}
	text.WriteString("</graph></graphml>")
	for _, c := range []struct{ name, quote string }{{"fast-path", `"`}, {"lexer", "'"}} {
		b.Run(c.name, func(b *testing.B) {
			file, err := source.FromBytes(b.Context(), "a.graphml", []byte(strings.ReplaceAll(text.String(), `"`, c.quote)), "")
			if err != nil {
				b.Fatal(err)
			}
			request := &format.Request{File: file, Options: config.Options{}, Rules: infer.FormatRules()}
			b.SetBytes(file.Size)
			for b.Loop() {
				if _, err := graphml.Format.Read(b.Context(), request); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
