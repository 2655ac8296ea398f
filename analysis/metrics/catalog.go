package metrics

// Key identifies a metric in options and in JSON.
type Key string

// The metrics.
const (
	Distance        Key = "distance"
	MMD2            Key = "mmd2"
	Detection       Key = "detection"
	Precision       Key = "precision"
	Recall          Key = "recall"
	Density         Key = "density"
	Coverage        Key = "coverage"
	KS              Key = "ks"
	Wasserstein     Key = "wasserstein"
	ACFGap          Key = "acf_gap"
	SpectralEntropy Key = "spectral_entropy"
	LabelEntropy    Key = "label_entropy"

	TrainOnSynthetic Key = "train_on_synthetic"
	DownstreamGain   Key = "downstream_gain"
	Consistency      Key = "consistency"

	CopyShare       Key = "copy_share"
	AttackAUC       Key = "attack_auc"
	DCRShare        Key = "dcr_share"
	SVMPrecision    Key = "svm_precision"
	SVMOutlierShare Key = "svm_outlier_share"
)

// Group is a category of metrics.
type Group string

// The groups.
const (
	Fidelity Group = "fidelity"
	Utility  Group = "utility"
	Privacy  Group = "privacy"
)

// Direction specifies which values of a metric are better.
type Direction string

// The directions.
const (
	Higher       Direction = "higher"
	Lower        Direction = "lower"
	NearBaseline Direction = "nearest the baseline"
)

// Metric describes a row of the table.
type Metric struct {
	Key Key
	// Title has at most 22 characters.
	Title       string
	Group       Group
	Better      Direction
	Explanation string
}

// Catalog returns every metric, ordered by group.
func Catalog() []Metric {
	return []Metric{
		{Distance, "Distance", Fidelity, Lower,
			"How far apart the summary statistics of the two sets are: by default the extremes, overall and per feature. " +
				"One outlier can decide it, and series with their steps shuffled score a perfect 0."},
		{MMD2, "MMD²", Fidelity, Lower,
			"The gap between the two distributions of whole rows, through a Gaussian kernel as wide as the median distance. " +
				"Two samples of one source score about 0, and may score a little below."},
		{Detection, "1-NN detection", Fidelity, NearBaseline,
			"How often a row's nearest neighbour comes from its own set, with both sets at the same size. " +
				"0.5 means that they cannot be told apart, 1 that the synthetic rows are unrealistic, and 0 that they are copies."},
		{Precision, "Precision", Fidelity, Higher,
			"The share of synthetic rows that look real. " +
				"A row does when it is nearer to some real row than that row's 5th real neighbour is."},
		{Recall, "Recall", Fidelity, Higher,
			"The share of real rows that are nearer to some synthetic row than that row's 5th synthetic neighbour is. " +
				"It falls when part of the data is missing. Wide noise also scores 1, so read it with coverage."},
		{Density, "Density", Fidelity, NearBaseline,
			"How many real neighbourhoods hold a synthetic row, on average, over the 5 that hold a real one. " +
				"Below 1 the rows lie where real data is rare, and above 1 they crowd where it is common."},
		{Coverage, "Coverage", Fidelity, Higher,
			"The share of real rows with a synthetic row nearer than their 5th real neighbour. " +
				"Unlike recall it is not fooled by noise, but it grows with the number of synthetic rows."},
		{KS, "Kolmogorov-Smirnov", Fidelity, Lower,
			"The widest gap between the real and the synthetic cumulative distribution of a feature, averaged over features. " +
				"It is blind to time order and to how features move together."},
		{Wasserstein, "Wasserstein", Fidelity, Lower,
			"How far a feature's values must move, on average, to match the real ones, averaged over features. " +
				"It is in the data's units, and blind to time order and to how features move together."},
		{ACFGap, "Autocorrelation gap", Fidelity, Lower,
			"The mean difference between the real and the synthetic autocorrelations at lags 1 to 10. " +
				"It catches series that have the right values in the wrong order."},
		{SpectralEntropy, "Spectral entropy", Fidelity, NearBaseline,
			"How evenly a series spreads its power over frequencies, averaged over series and features. " +
				"A constant scores 0, a pure tone little more, and white noise nearly 1."},
		{LabelEntropy, "Label entropy", Fidelity, NearBaseline,
			"How evenly the rows spread over the classes, in nats. " +
				"It falls when a class is rare or missing, and is 0 for a single class."},

		{TrainOnSynthetic, "Train on synthetic", Utility, Higher,
			"The holdout score of a new model trained on the synthetic rows alone. " +
				"The baseline is the same model trained on the real rows."},
		{DownstreamGain, "Downstream gain", Utility, Higher,
			"What adding the synthetic rows to the real ones does to a new model's holdout score. " +
				"Above 0 they help, and below 0 they mislead."},
		{Consistency, "Consistency", Utility, Higher,
			"The share of pairs of models that rank the same way whether trained on real or on synthetic rows. " +
				"At 1, choosing a model on the synthetic data picks the one that real data would. With so few models it is coarse."},

		{CopyShare, "Copied rows", Privacy, Lower,
			"The share of synthetic rows that sit on a real row: within a tenth of the way to that row's nearest distinct neighbour. " +
				"Real rows can do so by chance when values are coarse, and the baseline says how often."},
		{AttackAUC, "Attack AUC", Privacy, Lower,
			"How well the distance to the nearest synthetic row tells the generator's training rows from holdout rows. " +
				"0.5 is guessing, and 1 gives away every member."},
		{DCRShare, "Closest-record share", Privacy, Lower,
			"The share of synthetic rows that are closer to a training row than to a holdout row, with both sets at the same size. " +
				"A copy scores 1 and a fair generator about 0.5, but on small sets it is noisy."},
		{SVMPrecision, "SVM attack precision", Privacy, Lower,
			"A one-class SVM fitted on the synthetic rows picks the real rows that resemble them, and this is the share of its picks that were training rows. " +
				"The baseline is chance. The attack is weak and misses even exact copies."},
		{SVMOutlierShare, "SVM outlier share", Privacy, NearBaseline,
			"The share of training rows that the one-class SVM rejects, which is what TSGM reports as privacy. " +
				"The SVM rejects half of its own rows, so a copy and a fair generator both score about 0.5, and noise 1."},
	}
}
