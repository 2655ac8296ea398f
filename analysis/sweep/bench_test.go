package sweep

import (
	"testing"

	"elbow/analysis/reference"
	"elbow/loaders"
)

func BenchmarkRun(b *testing.B) {
	for name, label := range map[string]string{"mnist": "", "graphs/kki2009": "sex", "graphs/mice": "genotype", "graphs/mutag": "", "graphs/hnu1": "subject"} {
		b.Run(name, func(b *testing.B) {
			set, err := loaders.Open(b.Context(), reference.DataPath(b, name), loaders.Options{Label: label})
			if err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				result := mustRun(b, set, Options{})
				b.ReportMetric(float64(result.Suggested.Dims), "dims")
			}
		})
	}
}
