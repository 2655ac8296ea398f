package notation

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"elbow/analysis/work"
)

func assertParsesLikeStrconv(t *testing.T, text string) {
	t.Helper()
	expected, err := strconv.ParseFloat(text, 64)
	isValid := (err == nil || errors.Is(err, strconv.ErrRange)) && !strings.ContainsAny(text, "xX_")
	actual, ok := ParseFloat([]byte(text))
	if ok != isValid || ok && math.Float64bits(actual) != math.Float64bits(expected) && !math.IsNaN(expected) {
		t.Fatalf("ParseFloat(%q) = %v, %v; expected %v, %v", text, actual, ok, expected, isValid)
	}
}

func TestParseFloatRoundsLikeStrconv(t *testing.T) {
	random := work.NewRandom(0, "numbers")
	for range 50_000 {
		digits := strconv.FormatUint(random.Uint64()>>random.IntN(64), 10)
		pointIndex := random.IntN(len(digits) + 1)
		assertParsesLikeStrconv(t, digits[:pointIndex]+"."+digits[pointIndex:])
		assertParsesLikeStrconv(t, fmt.Sprintf("-0.%s%se%d", strings.Repeat("0", random.IntN(12)), digits, random.IntN(40)-20))
		// These lie halfway between two floats, where rounding goes to the even one.
		assertParsesLikeStrconv(t, fmt.Sprintf("%d.%s", 1<<51+random.Uint64N(1<<52), []string{"5", "25", "75", "501"}[random.IntN(4)]))
	}
}

func FuzzParseFloat(f *testing.F) {
	for _, seed := range []string{"", "-", ".", "-.", "1.", ".5", "-0", "1e", "1e+", "1e5", "1e-400", "1e999", "0x10", "1_0", "nan", "-Inf", "18446744073709551616.0", "0.000000000000000000000000001"} {
		f.Add(seed)
	}
	f.Fuzz(assertParsesLikeStrconv)
}

// BenchmarkParseFloat parses one CSV line with ParseFloatPrefix, and with strconv after a search for each comma.
func BenchmarkParseFloat(b *testing.B) {
	random := work.NewRandom(0, "benchmark")
	for _, digitCount := range []int{6, 17} {
		var line []byte
		for range 10_000 {
			line = append(strconv.AppendFloat(line, random.NormFloat64(), 'g', digitCount, 64), ',')
		}
		b.Run(fmt.Sprintf("ParseFloatPrefix/%d digits", digitCount), func(b *testing.B) {
			for b.Loop() {
				for rest := line; len(rest) > 0; {
					_, length := ParseFloatPrefix(rest, '.')
					rest = rest[length+1:]
				}
			}
		})
		b.Run(fmt.Sprintf("strconv/%d digits", digitCount), func(b *testing.B) {
			text := string(line[:len(line)-1])
			for b.Loop() {
				for field := range strings.SplitSeq(text, ",") {
					if _, err := strconv.ParseFloat(field, 64); err != nil {
						b.Fatal(err)
					}
				}
			}
		})
	}
}
