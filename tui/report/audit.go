package report

import (
	"cmp"
	"slices"

	"elbow/analysis/audit"
	"elbow/analysis/knn"
	"elbow/tui/app"
	"elbow/tui/chart"
	"elbow/tui/export"
	"elbow/tui/format"
	"elbow/tui/option"
	"elbow/tui/sample"
)

// AuditList is one ranked list of an audit.
type AuditList struct {
	Title string
	// Headline gives the answer, and Explanation says what it rests on.
	Headline, Explanation chart.Text
	// Table has a row for each entry. The first NotableCount of them are findings.
	Table        chart.Table
	NotableCount int
	// Describe says in a sentence what is wrong with entry i.
	Describe func(i int) chart.Text
	// BuildNeighborhood shows the row of entry i beside its neighbors.
	BuildNeighborhood func(i int) sample.Neighborhood
	// exportEntry returns the cells of listAuditColumns.
	exportEntry func(i int) []any
}

// NewAudit returns the output of elbow audit. top limits each list. If it is 0, the text has only
// a few findings of each kind.
func NewAudit(result *app.Audit, top int) Report {
	const defaultPrintedCount = 10
	lists := []AuditList{ListDuplicates(result), ListOutliers(result)}
	if result.Labels != nil {
		lists = slices.Insert(lists, 0, ListLabelIssues(result))
	}
	var text chart.VStack
	for _, list := range lists {
		text = append(text, list.Headline)
	}
	text = append(text, DiscriminabilityLine(result), AuditSettingsLine(result), DiagnosticList(result.Diagnostics))
	for _, list := range lists {
		count := min(list.NotableCount, defaultPrintedCount)
		if top > 0 {
			count = min(list.Table.RowCount, top)
		}
		if count > 0 {
			text = append(text, chart.Text{}, list.buildSection(count))
		}
	}
	return Report{Text: text, Content: AuditContent(result, lists, top)}
}

// buildSection shows the first count entries, and the first one beside its neighbors.
func (l AuditList) buildSection(count int) chart.VStack {
	const maxNeighbors = 3
	table := l.Table
	table.RowCount = count
	table = appendSummaryColumn(table, func(i int) sample.Member { return l.BuildNeighborhood(i).Subject })
	// Print widens a bare table to its longest summary.
	section := chart.VStack{chart.Heading(l.Title), l.Explanation, chart.FixedHeight{Widget: table, Height: count + 1}}
	if l.NotableCount > count {
		section = append(section, chart.Text{chart.Muted("and " + format.Count(l.NotableCount-count) + " more; --top N lists N")})
	}
	first := l.BuildNeighborhood(0)
	first.Neighbors = first.Neighbors[:min(len(first.Neighbors), maxNeighbors)]
	return append(section, chart.Text{}, l.Describe(0), first.Abridge())
}

// appendSummaryColumn adds the text or the leading source columns of each row to table, if it has any.
func appendSummaryColumn(table chart.Table, getMember func(i int) sample.Member) chart.Table {
	if getMember(0).Summarize() == "" {
		return table
	}
	getCells := table.Row
	table.Columns = append(slices.Clone(table.Columns), chart.Column{Title: "content", IsProse: true, Shrinkable: true})
	table.Row = func(i int) []chart.Span { return append(getCells(i), chart.Muted(getMember(i).Summarize())) }
	return table
}

// DiscriminabilityLine is empty unless result has repeat scans.
func DiscriminabilityLine(result *app.Audit) chart.VStack {
	measured := result.Discriminability
	if measured == nil {
		return nil
	}
	return chart.VStack{chart.Text{
		chart.Accent("Discriminability " + format.Fixed(measured.Value, 3)),
		chart.Plain(": how often a scan is nearer to a repeat of its " + measured.Group + " than to another's scan (chance is 0.5)"),
	}}
}

// AuditSettingsLine shows the settings that produced result.
func AuditSettingsLine(result *app.Audit) chart.Widget {
	setup := result.Setup
	return chart.SettingsLine(
		formatLabelName(setup.Label), string(setup.Metric), string(setup.Features), formatDims(setup),
		format.SelectText(setup.Group != "", "rows of the same "+setup.Group+" do not vote", ""),
		formatFeatureSteps(setup.FeatureSteps), formatScaling(setup.Standardized, setup.ScaleReason), formatImputation(setup),
	)
}

// AuditContent exports at most top entries of each of lists, or option.DefaultAuditTop if top is 0.
func AuditContent(result *app.Audit, lists []AuditList, top int) *export.Content {
	top = cmp.Or(top, option.DefaultAuditTop)
	return &export.Content{Title: "Audit of " + result.Input.Name, Document: newAuditDocument(result, top), Table: func() export.Table {
		return export.Table{Columns: listAuditColumns(), RowCount: countAuditEntries(lists, top), Row: func(i int) []any {
			remaining := lists
			for i >= countAuditEntries(remaining[:1], top) {
				i -= countAuditEntries(remaining[:1], top)
				remaining = remaining[1:]
			}
			return remaining[0].exportEntry(i)
		}}
	}}
}

func countAuditEntries(lists []AuditList, top int) int {
	count := 0
	for _, list := range lists {
		count += min(list.Table.RowCount, top)
	}
	return count
}

func listAuditColumns() []string {
	return []string{"issue", "row", "part", "name", "label", "flagged", "score", "suggested", "other_row", "other_part", "other_label", "distance"}
}

// locateMember resolves a row of result.
func locateMember(result *audit.Result, row int32) sample.Member {
	part, index := result.Locate(row)
	member := sample.Member{Dataset: part, Row: index}
	if result.HasTestPart() {
		member.Part = format.SelectText(result.IsInTestPart(row), sample.TestPart, sample.TrainingPart)
	}
	return member
}

func buildAuditNeighborhood(result *audit.Result, row int32, neighborRows []int32, distances []float64) sample.Neighborhood {
	neighborhood := sample.Neighborhood{Subject: locateMember(result, row), HighlightsOtherLabels: result.Task == knn.Classify}
	for rank, other := range neighborRows {
		member := locateMember(result, other)
		member.Distance = distances[rank]
		neighborhood.Neighbors = append(neighborhood.Neighbors, member)
	}
	return neighborhood
}
