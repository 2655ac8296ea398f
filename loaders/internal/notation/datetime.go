package notation

import (
	"math"
	"strings"
	"time"
)

var datetimePattern = LazyRegexp(`(?i)^(?:\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}\b|\d{4}-\d\d(?:$|-\d\dT)|\d{1,2}:\d\d\b|` +
	`(?:\w{3,9},? )?(?:\d{1,2}\.?[- ])?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?[- ]\d{1,4}\b)`)

// IsDatetime reports whether text starts with a date or a time of day.
func IsDatetime(text string) bool { return datetimePattern().MatchString(text) }

// dateLayouts is in order of preference: month-first precedes day-first where both fit.
var (
	dateLayouts = []string{
		"2006-1-2", "2006/1/2", "2006.1.2", "1/2/2006", "2/1/2006", "2.1.2006", "2-1-2006", "1-2-2006", "1/2/06", "2/1/06", "2.1.06", "2006-01",
		"2 Jan 2006", "2-Jan-2006", "2-Jan-06", "2 January 2006", "Jan 2, 2006", "January 2, 2006", "Jan 2 2006", "Jan 2006", "Jan-06", "January 2006", "",
	}
	timeLayouts = []string{"", " 15:04:05", "T15:04:05", "T15:04:05Z07:00", " 15:04:05Z07:00", " 15:04:05 MST", " 15:04", "T15:04", " 3:04:05 PM", " 3:04 PM"}
)

// ParseDatetimes converts the distinct texts of one column to Unix seconds. It uses the date
// layout that parses the most of a sample, and returns NaN for a text that does not fit it.
func ParseDatetimes(texts []string) []float64 {
	const sampleSize = 64
	bestLayout, bestCount := "", 0
	for _, layout := range dateLayouts {
		count, parser := 0, datetimeParser{dateLayout: layout}
		for i := 0; i < len(texts); i += len(texts)/sampleSize + 1 {
			if !math.IsNaN(parser.parse(texts[i])) {
				count++
			}
		}
		if count > bestCount {
			bestLayout, bestCount = layout, count
		}
	}
	seconds, parser := make([]float64, len(texts)), datetimeParser{dateLayout: bestLayout}
	for i, text := range texts {
		seconds[i] = math.NaN()
		if bestCount > 0 {
			seconds[i] = parser.parse(text)
		}
	}
	return seconds
}

// datetimeParser parses one date layout with any time layout, trying the last match first.
type datetimeParser struct{ dateLayout, lastLayout string }

func (p *datetimeParser) parse(text string) float64 {
	parsed, err := time.Parse(p.lastLayout, text)
	for i := 0; err != nil && i < len(timeLayouts); i++ {
		p.lastLayout = strings.TrimSpace(p.dateLayout + timeLayouts[i])
		parsed, err = time.Parse(p.lastLayout, text)
	}
	if err != nil || text == "" {
		return math.NaN()
	}
	return float64(parsed.Unix()) + float64(parsed.Nanosecond())/1e9
}
