//go:build unix

package cli_test

import (
	"fmt"
	"slices"
	"testing"
	"time"
)

// The benchmarks time the real binary through a pseudo-terminal, from a key to the screen that shows it.

type timings []time.Duration

func (s *timings) measure(action func()) {
	startTime := time.Now()
	action()
	*s = append(*s, time.Since(startTime))
}

func (s *timings) reportPercentiles(b *testing.B) {
	slices.Sort(*s)
	b.ReportMetric(0, "ns/op")
	for _, percentile := range []int{50, 99} {
		b.ReportMetric((*s)[(len(*s)-1)*percentile/100].Seconds()*1000, fmt.Sprintf("p%d-ms", percentile))
	}
}

func (t *terminal) quit() {
	t.sendKeys("q")
	t.waitForExit()
}

func (t *terminal) quitAndGetCPUTime() time.Duration {
	t.quit()
	return t.command.ProcessState.UserTime() + t.command.ProcessState.SystemTime()
}

func BenchmarkFirstFrame(b *testing.B) {
	var times timings
	for b.Loop() {
		var term *terminal
		times.measure(func() {
			term = startExplorer(b)
			term.waitForText("demo:wine")
		})
		term.quit()
	}
	times.reportPercentiles(b)
}

// startLongSearch starts a search of several minutes and waits for its first curve.
func startLongSearch(b *testing.B) *terminal {
	term := startExplorer(b, resolveDataPath(b, "mnist"), "--k", "3", "--metric", "manhattan", "--scale", "standard")
	term.waitForText("60,000")
	term.sendKeys("3")
	term.waitForText("so far")
	return term
}

func BenchmarkKeyDuringSearch(b *testing.B) {
	var times timings
	term := startLongSearch(b)
	for i := 0; b.Loop(); i++ {
		time.Sleep(time.Duration(20+i%9) * time.Millisecond) // avoids synchronizing with the frame rate
		times.measure(func() {
			term.sendKeys([]string{right, left}[i%2])
			term.waitForText(fmt.Sprintf("k = %d ", 4-i%2))
		})
	}
	if !term.containsText("cancel") {
		b.Fatal("the search ended first; lower -benchtime")
	}
	times.reportPercentiles(b)
}

func BenchmarkCancel(b *testing.B) {
	var times timings
	term := startLongSearch(b)
	for b.Loop() {
		term.waitForText("cancel")
		times.measure(func() {
			term.sendKeys(escape)
			term.waitForText("Cancelled")
		})
		term.sendKeys("r")
	}
	times.reportPercentiles(b)
}

// BenchmarkIdle subtracts the CPU time of a short session from that of a long one.
func BenchmarkIdle(b *testing.B) {
	const idle = 10 * time.Second
	measureSession := func(duration time.Duration) time.Duration {
		term := startExplorer(b)
		term.waitForText("demo:wine")
		time.Sleep(duration)
		return term.quitAndGetCPUTime()
	}
	var used time.Duration
	for b.Loop() {
		used += measureSession(time.Second+idle) - measureSession(time.Second)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(100*used.Seconds()/idle.Seconds()/float64(b.N), "%cpu")
}

func BenchmarkFirstEstimateOnMNIST(b *testing.B) {
	var times timings
	for b.Loop() {
		term := startExplorer(b, resolveDataPath(b, "mnist"))
		term.waitForText("10 classes")
		times.measure(func() {
			term.sendKeys("3")
			term.waitForText("k = ")
		})
		term.quit()
	}
	times.reportPercentiles(b)
}
