// Package model tests an implementation against a model program: a state, and
// actions that say when they may happen and what they do to it.
//
//	type push int
//	type pop struct{}
//
//	func TestStack(t *testing.T) {
//		m := model.New([]int{})
//		model.Command(m, func(s *[]int, x push) { *s = append(*s, int(x)) })
//		model.Call(m, func(s *[]int, _ pop) (top int) {
//			top, *s = (*s)[len(*s)-1], (*s)[:len(*s)-1]
//			return top
//		}).When("not empty", func(s *[]int, _ pop) bool { return len(*s) > 0 })
//
//		m.Run(t, model.Adapt(NewStack,
//			model.OnCommand(func(s *Stack, x push) { s.Push(int(x)) }),
//			model.OnCall(func(s *Stack, _ pop) int { return s.Pop() })))
//	}
//
// [Model.Explore] checks the model by itself, and gives the state machine that
// offline suites are made from. [Model.Run], [Model.Traverse], [Model.Pursue],
// [Model.Replay] and [Model.Concurrently] run an implementation beside it. Each
// fails the test unless its verdict is a pass.
package model
