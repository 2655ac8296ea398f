package metrics

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
)

// sampleFunc draws a data set. Different names give independent draws from one distribution.
type sampleFunc func(name string, rowCount int, seed uint64) *dataset.Dataset

// newGroupedSampler draws groups of about groupSize consecutive rows. intraclassCorrelation is
// the share of the variance that is between groups.
func newGroupedSampler(cols, groupSize int, intraclassCorrelation float64) sampleFunc {
	return func(name string, rowCount int, seed uint64) *dataset.Dataset {
		random := work.NewRandom(seed, name+" groups")
		center := make([]float64, cols)
		var groups, labels []string
		group, remaining := 0, 0
		set := mapRows(newNormalGenerator(cols).generate(name, rowCount, seed), func(_ int, row []float64) {
			if remaining == 0 {
				group++
				remaining = groupSize/2 + 1 + random.IntN(groupSize)
				for j := range center {
					center[j] = random.NormFloat64()
				}
			}
			remaining--
			for j := range row {
				row[j] = math.Sqrt(intraclassCorrelation)*center[j] + math.Sqrt(1-intraclassCorrelation)*row[j]
			}
			groups = append(groups, strconv.Itoa(group))
			labels = append(labels, strconv.FormatBool(center[0] > 0))
		})
		set.Groups, set.Labels = dataset.NewLabels("subject", groups), dataset.NewLabels("y", labels)
		return set
	}
}

// generateRecording returns a stationary AR(1) process with unit variance, as [step, channel].
func generateRecording(random *rand.Rand, stepCount, channels int, autocorrelation float64) []float64 {
	values := make([]float64, stepCount*channels)
	for i := range values {
		values[i] = random.NormFloat64()
		if i >= channels {
			values[i] = autocorrelation*values[i-channels] + math.Sqrt(1-autocorrelation*autocorrelation)*values[i]
		}
	}
	return values
}

// windowSteps is the length of the generated series.
const windowSteps = 24

// cutWindows returns rowCount windows of recording, without a declared layout.
func cutWindows(name string, recording []float64, channels, rowCount, stride int) *dataset.Dataset {
	var values []float64
	for row := range rowCount {
		values = append(values, recording[row*stride*channels:][:windowSteps*channels]...)
	}
	return asSeries(&dataset.Dataset{Name: name, X: dataset.NewMatrix(rowCount, windowSteps*channels, values)}, windowSteps)
}

func newWindowSampler(channels, stride int, autocorrelation float64) sampleFunc {
	return func(name string, rowCount int, seed uint64) *dataset.Dataset {
		recording := generateRecording(work.NewRandom(seed, name), rowCount*stride+windowSteps, channels, autocorrelation)
		return cutWindows(name, recording, channels, rowCount, stride)
	}
}

func shuffleRows(set *dataset.Dataset, seed uint64) *dataset.Dataset {
	order := dataset.IndexRange(0, set.Len())
	work.NewRandom(seed, set.Name+" order").Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	return set.Select(order)
}

// person is a row of a table with every type of column.
type person struct {
	id, email, sex, region, label string
	joined, age, gain, weight     float64
	isMarried                     bool
}

var regions = []string{"east", "north", "south"}

func generatePeople(name string, rowCount int, seed uint64) []person {
	const firstDay, secondsPerDay = 16_000, 86_400
	random := work.NewRandom(seed, name)
	people := make([]person, rowCount)
	for i := range people {
		p := person{
			id:     strconv.Itoa(i + 1),
			email:  fmt.Sprintf("user%08d@example.org", random.IntN(1e8)),
			sex:    []string{"f", "m"}[random.IntN(2)],
			region: regions[[]int{0, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1}[random.IntN(15)]],
			label:  []string{"high", "low", "low"}[random.IntN(3)],
			joined: float64(firstDay+random.IntN(3000)) * secondsPerDay,
			age:    float64(18 + random.IntN(60)),
			weight: math.Round(math.Exp(12 + random.NormFloat64()/2)),
		}
		p.isMarried = random.Float64() < (p.age-15)/70
		if random.Float64() < 0.1 {
			p.gain = math.Round(5000 * random.ExpFloat64())
		}
		if random.Float64() < 0.03 {
			p.age = math.NaN()
		}
		people[i] = p
	}
	return people
}

// encodePeople builds the Dataset that a loader returns for people.
func encodePeople(name string, people []person) *dataset.Dataset {
	encodeText := func(field func(person) string) (*dataset.Labels, dataset.Values) {
		texts := make([]string, len(people))
		for i, p := range people {
			texts[i] = field(p)
		}
		labels := dataset.NewLabels("label", texts)
		return labels, dataset.Values{Codes: labels.ClassIndices, Dictionary: labels.Classes}
	}
	_, ids := encodeText(func(p person) string { return p.id })
	_, emails := encodeText(func(p person) string { return p.email })
	_, sexes := encodeText(func(p person) string { return p.sex })
	_, regionValues := encodeText(func(p person) string { return p.region })
	labels, labelValues := encodeText(func(p person) string { return p.label })
	var values, dates []float64
	for _, p := range people {
		values = append(values, p.age, p.gain, p.weight)
		for _, isSet := range []bool{p.isMarried, p.sex == "f", p.sex == "m", p.region == "east", p.region == "north", p.region == "south"} {
			values = append(values, float64(slices.Index([]bool{false, true}, isSet)))
		}
		dates = append(dates, p.joined)
	}
	const feature = dataset.RoleFeature
	names := []string{"age", "gain", "weight", "married", "sex=f", "sex=m", "region=east", "region=north", "region=south"}
	return &dataset.Dataset{
		Name: name, Kind: dataset.Table, X: dataset.NewMatrix(len(people), len(names), values).WithMissing(), FeatureNames: names, Labels: labels,
		Schema: &dataset.Schema{Columns: []dataset.Column{
			{Name: "id", Type: dataset.TypeNumeric, Role: dataset.RoleID, Stored: ids},
			{Name: "email", Type: dataset.TypeText, Role: dataset.RoleID, Stored: emails},
			{Name: "joined", Type: dataset.TypeDatetime, Role: dataset.RoleIgnored, Stored: dataset.Values{Numbers: dates}},
			{Name: "age", Type: dataset.TypeNumeric, Role: feature, FirstFeature: 0, FeatureCount: 1},
			{Name: "gain", Type: dataset.TypeNumeric, Role: feature, FirstFeature: 1, FeatureCount: 1},
			{Name: "weight", Type: dataset.TypeNumeric, Role: feature, FirstFeature: 2, FeatureCount: 1},
			{Name: "married", Type: dataset.TypeBoolean, Role: feature, FirstFeature: 3, FeatureCount: 1},
			{Name: "sex", Type: dataset.TypeCategorical, Role: feature, FirstFeature: 4, FeatureCount: 2, Categories: []string{"f", "m"}, Stored: sexes},
			{Name: "region", Type: dataset.TypeCategorical, Role: feature, FirstFeature: 6, FeatureCount: 3, Categories: regions, Stored: regionValues},
			{Name: "label", Type: dataset.TypeCategorical, Role: dataset.RoleLabel, Stored: labelValues},
		}},
	}
}

func samplePeople(name string, rowCount int, seed uint64) *dataset.Dataset {
	return encodePeople(name, generatePeople(name, rowCount, seed))
}
