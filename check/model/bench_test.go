package model_test

import (
	"maps"
	"testing"

	"github.com/testera-go/testera/check/model"
)

type (
	insert   int
	remove   int
	contains int
)

// setModel has 2^keys states, with three calls for each key in each.
func setModel(keys int64) *model.Model[map[int]bool] {
	m := model.New(map[int]bool{})
	model.Command(m, func(s *map[int]bool, k insert) { (*s)[int(k)] = true }).Range("", 1, keys)
	model.Command(m, func(s *map[int]bool, k remove) { delete(*s, int(k)) }).Range("", 1, keys)
	model.Call(m, func(s *map[int]bool, k contains) bool { return (*s)[int(k)] }).Range("", 1, keys)
	return m
}

type set = map[int]bool

func setAdapter(more ...model.Binding[set]) *model.Adapter {
	return model.Adapt(func() set { return set{} }, append(more,
		model.OnCommand(func(s set, k insert) { s[int(k)] = true }),
		model.OnCommand(func(s set, k remove) { delete(s, int(k)) }),
		model.OnCall(func(s set, k contains) bool { return s[int(k)] }))...)
}

// quiet keeps reports that pass out of a benchmark's output.
type quiet struct{ testing.TB }

func (quiet) Log(...any) {}

func BenchmarkSet(b *testing.B) {
	open := model.ReadState(func(s set, state *set) { *state = maps.Clone(s) })
	machine := setModel(10).Explore(quiet{b})
	for _, way := range []struct {
		name string
		run  func(t testing.TB) (steps int)
	}{
		{"Explore", func(t testing.TB) int { return setModel(12).Explore(t).Transitions }},
		{"Tour", func(testing.TB) int { return len(machine.Suite(model.Transitions).Cases[0]) }},
		{"Pairs", func(testing.TB) int { return len(machine.Suite(model.Pairs).Cases[0]) }},
		{"Run", func(t testing.TB) int { return int(setModel(20).Run(t, setAdapter(), model.Cases(500)).Steps) }},
		{"RunOpen", func(t testing.TB) int { return int(setModel(20).Run(t, setAdapter(open), model.Cases(500)).Steps) }},
		{"Traverse", func(t testing.TB) int { return int(setModel(9).Traverse(t, setAdapter()).Steps) }},
	} {
		b.Run(way.name, func(b *testing.B) {
			steps := 0
			for b.Loop() {
				steps += way.run(quiet{b})
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(steps), "ns/step")
		})
	}
}
