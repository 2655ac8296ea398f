//go:build !amd64

package kernel

func countVotesAVX2(_, _, _ []ByteLanes, _ []int32, _ int8) { panic(noAVX2) }
func countMatchesAVX2(_, _ []ByteLanes, _ *ByteLanes)       { panic(noAVX2) }
