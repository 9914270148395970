package model_test

import (
	"fmt"
	"testing"

	"github.com/testera-go/testera/check/model"
)

// Stack is the implementation. It has room for two values, and drops a third.
type Stack struct{ values []int }

func (s *Stack) Push(x int) {
	if len(s.values) < 2 {
		s.values = append(s.values, x)
	}
}

func (s *Stack) Pop() (top int) {
	top, s.values = s.values[len(s.values)-1], s.values[:len(s.values)-1]
	return top
}

// The actions.
type (
	Push int
	Pop  struct{}
)

func stackModel(most int) *model.Model[[]int] {
	m := model.New([]int{})
	model.Command(m, func(s *[]int, x Push) { *s = append(*s, int(x)) }).Over(1, 2).
		When("not full", func(s *[]int, _ Push) bool { return len(*s) < most })
	model.Call(m, func(s *[]int, _ Pop) (top int) {
		top, *s = (*s)[len(*s)-1], (*s)[:len(*s)-1]
		return top
	}).When("not empty", func(s *[]int, _ Pop) bool { return len(*s) > 0 })
	return m
}

var stackAdapter = model.Adapt(func() *Stack { return &Stack{} },
	model.OnCommand(func(s *Stack, x Push) { s.Push(int(x)) }),
	model.OnCall(func(s *Stack, _ Pop) int { return s.Pop() }))

// silent stands in for the t of a test, which would log each report and fail on any but a pass.
type silent struct{ testing.TB }

func (silent) Helper()      {}
func (silent) Log(...any)   {}
func (silent) Error(...any) {}

func ExampleModel_Explore() {
	machine := stackModel(2).Explore(silent{})
	fmt.Println(machine.States, "states,", machine.Transitions, "transitions")
	// Output: 7 states, 12 transitions
}

func ExampleMachine_Suite() {
	suite := stackModel(2).Explore(silent{}).Suite(model.Transitions)
	report := suite.Run(silent{}, stackAdapter)
	fmt.Println(report.Verdict, "after", report.Steps, "steps")
	// Output: pass after 12 steps
}

func ExampleModel_Replay() {
	report := stackModel(3).Replay(silent{}, stackAdapter, model.Case{Push(1), Push(1), Push(2), Pop{}})
	fmt.Println(report.Verdict)
	fmt.Println(report.Failure.Message)
	// Output:
	// fail
	// Pop returned 1, and the model returns 2
}

func ExampleModel_Run() {
	for _, most := range []int{2, 3} {
		fmt.Println(most, stackModel(most).Run(silent{}, stackAdapter).Verdict)
	}
	// Output:
	// 2 pass
	// 3 fail
}
