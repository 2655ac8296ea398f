package cli_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"strings"
	"testing"
)

// writeRandomCSV writes header and count rows to path. Each seed gives formatRow another generator.
func writeRandomCSV(t *testing.T, path, header string, seed uint64, count int, formatRow func(i int, random *rand.Rand) string) {
	t.Helper()
	random := rand.New(rand.NewPCG(seed, 0))
	lines := []string{header}
	for i := range count {
		lines = append(lines, formatRow(i, random))
	}
	if err := os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
}

// saveComparison runs elbow compare with args, and returns the file that --out writes to path.
func saveComparison(t *testing.T, args, path string) string {
	t.Helper()
	mustRun(t, "compare --force "+args+" --out", path)
	return string(must(os.ReadFile(path)))
}

func assertContains(t *testing.T, actual string, texts ...string) {
	t.Helper()
	for _, expected := range texts {
		if !strings.Contains(actual, expected) {
			t.Errorf("expected %q in:\n%.3000s", expected, actual)
		}
	}
}

func assertOmits(t *testing.T, actual, pattern string) {
	t.Helper()
	if match := regexp.MustCompile(".{0,60}(" + pattern + ").{0,60}").FindString(actual); match != "" {
		t.Errorf("expected no match of %s, found: %s", pattern, match)
	}
}

func TestHTMLReportHidesRealValuesUnlessAsked(t *testing.T) {
	for name, header := range map[string]string{
		"plain names": "email,salary,job,label", "a name with a quote": `email,salary,"job 5""",label`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			formatEmail := func(i int) string { return fmt.Sprintf("person%d@secret.example", i*i*7919) }
			writeRandomCSV(t, "real.csv", header, 1, 400, func(i int, random *rand.Rand) string {
				salary, job, label := 1000+random.IntN(1000), []string{"clerk", "nurse"}[i%2], []string{"low", "high"}[random.IntN(2)]
				if i < 72 {
					job = fmt.Sprint("secretjob", i%9)
				}
				if i > 390 {
					label = "secretclass"
				}
				if i == 100 {
					salary = 3217
				}
				return fmt.Sprintf("%s,%d,%s,%s", formatEmail(i), salary, job, label)
			})
			for path, firstEmail := range map[string]int{"leaked.csv": 0, "broken.csv": 1000} {
				writeRandomCSV(t, path, header, 2, 400, func(i int, random *rand.Rand) string {
					salary := 1000 + random.IntN(1000) + 4000*(i%10/9)
					return fmt.Sprintf("%s,%d,%s,%s", formatEmail(firstEmail+i), salary, []string{"clerk", "nurse"}[i%2], []string{"low", "high"}[random.IntN(2)])
				})
			}
			const args = "real.csv leaked.csv broken.csv"
			page := saveComparison(t, args, "report.html")
			assertOmits(t, page, `secret|\b3217 `)
			assertContains(t, page, "verdict leak", "verdict incomplete", "a rare category", "above the real maximum", "clerk", "<svg")
			assertContains(t, saveComparison(t, args+" --show-rows", "report.html"), "@secret.example", "secretjob", "secretclass", "above 3217 ")
		})
	}
}

func TestHTMLReportHidesCategoriesOfOneGroup(t *testing.T) {
	t.Chdir(t.TempDir())
	for seed, path := range []string{"real.csv", "synthetic.csv"} {
		writeRandomCSV(t, path, "subject,town,dose", uint64(seed), 480, func(i int, random *rand.Rand) string {
			subject, town := i/20, "capital"
			if subject < 6 && seed == 0 {
				town = fmt.Sprint("secrettown", subject)
			}
			return fmt.Sprintf("secret%d,%s,%.3f", subject+100*seed, town, random.Float64())
		})
	}
	page := saveComparison(t, "real.csv synthetic.csv --group subject --label none", "report.html")
	assertOmits(t, page, "secret")
	assertContains(t, page, "capital", "rare categories")
}

func TestExportsKeepUserTextAsText(t *testing.T) {
	t.Chdir(t.TempDir())
	const header = "<script>a</script>,</text><img src=x>,[link](https://example.org)|x"
	for seed, path := range []string{"real.csv", "synthetic.csv"} {
		writeRandomCSV(t, path, header, uint64(seed), 200, func(i int, random *rand.Rand) string {
			x := random.Float64()
			return fmt.Sprintf("%.4f,%.4f,%s", x, x*float64(1-2*seed)+random.Float64()/4, []string{"<b>one", "<i>two"}[i%(2-seed)])
		})
	}
	const args = "real.csv synthetic.csv --label none"
	page := saveComparison(t, args+" --show-rows", "report.html")
	assertOmits(t, page, `<script|<img|<b>|<i>|<link|@import|url\(|href="[^#]`)
	assertContains(t, page, "&lt;script&gt;a&lt;/script&gt;", "&lt;b&gt;one", "Change in each association", "default-src 'none'")

	markdown := saveComparison(t, args, "report.md")
	assertOmits(t, markdown, `[^\\][<\[]|https://`)
	const expectedStart = "### Synthetic data against real.csv\n\n| rank | candidate | verdict | reason |\n| --- | --- | --- | --- |\n| 1 | synthetic.csv | "
	if !strings.HasPrefix(markdown, expectedStart) {
		t.Errorf("expected the verdicts first:\n%s", markdown)
	}
}

func TestHTMLFlagsThatCannotApplyAreUsageErrors(t *testing.T) {
	t.Chdir(t.TempDir())
	for line, expected := range map[string]string{
		"compare demo:sine-const --show-rows": "--show-rows needs --out", "knn demo:wine --out report.html": "file extension",
	} {
		if status, _, stderr := runCommand(t, line); status != 2 || !strings.Contains(stderr, expected) {
			t.Errorf("%s: status %d: %s", line, status, stderr)
		}
	}
}

func TestCompareCutsARecordingToTheCandidateLength(t *testing.T) {
	t.Chdir(t.TempDir())
	writeRandomCSV(t, "recording.csv", "open,close", 1, 200, func(i int, random *rand.Rand) string {
		return fmt.Sprintf("%.4f,%.4f", math.Sin(float64(i)/3)+random.Float64(), random.Float64())
	})
	mustRun(t, "gen sine-const --rows 40 --steps 12 --features 2 --out windows.npz")
	inferred, explicit := runJSON(t, "compare recording.csv windows.npz"), runJSON(t, "compare recording.csv windows.npz --steps 12")
	inferred.assertEqual("candidates", explicit.get("candidates"))
	assertContains(t, inferred.get("notes.0").(string), "recording.csv is cut into windows of 12 steps")
	runJSON(t, "compare recording.csv windows.npz --stride 4").assertEqual("candidates", runJSON(t, "compare recording.csv windows.npz --stride 4 --steps 12").get("candidates"))
	if status, _, stderr := runCommand(t, "compare recording.csv recording.csv --stride 4"); status == 0 || !strings.Contains(stderr, "--stride") {
		t.Errorf("status %d for a stride without windows: %s", status, stderr)
	}

	mustRun(t, "gen sine-const --rows 40 --steps 12 --features 3 --out other.npz")
	if status, _, stderr := runCommand(t, "compare recording.csv other.npz"); status != 1 {
		t.Errorf("status %d for another number of channels: %s", status, stderr)
	}
}

func TestCompareTextLeadsWithRankAndFindings(t *testing.T) {
	t.Chdir(t.TempDir())
	for seed, file := range []struct {
		path       string
		low, width float64
	}{{"real.csv", 100, 50}, {"holdout.csv", 130, 50}, {"scaled.csv", 0, 1}, {"fair.csv", 100, 50}} {
		writeRandomCSV(t, file.path, "height,weight", uint64(seed), 200, func(_ int, random *rand.Rand) string {
			return fmt.Sprintf("%.4f,%.4f", file.low+file.width*random.Float64(), file.low+file.width*random.Float64())
		})
	}
	text := mustRun(t, "compare real.csv scaled.csv fair.csv --holdout holdout.csv")
	if !strings.HasPrefix(text, "#1 fair    good") {
		t.Errorf("expected the best candidate first:\n%s", text)
	}
	assertContains(t, text, "#2 scaled  unfaithful", "worst columns: ", "worst pairs: height × weight", "The holdout has drifted", "Undo the min-max scaling of scaled.csv")
	assertOmits(t, text, "★|Autocorrelation")
}
