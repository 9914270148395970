package stopwatch

import (
	"bytes"
	"reflect"

	"github.com/testera-go/testera/gen/bind"
)

// compare returns the first task whose outcome differs from that of the first in its run.
func (s *Stopwatch) compare(tasks []task, run int) *Fault {
	var want any
	var wantKey, key []byte
	for i := range tasks {
		s.begin(i)
		got := s.outcome(&tasks[i])
		if i%run == 0 {
			want, wantKey = got, bind.AppendKey(wantKey[:0], got)
		} else if key = bind.AppendKey(key[:0], got); !bytes.Equal(key, wantKey) {
			fault := &Fault{Job: i}
			fault.Want.Schema, fault.Want.Heap = bind.Describe(want)
			fault.Got.Schema, fault.Got.Heap = bind.Describe(got)
			return fault
		}
	}
	return nil
}

// outcome makes a call, and returns what implementations must agree on: the
// results, and the other arguments as it left them. Of a staged target it is
// the results after the first, where a func stands for what it returns.
func (s *Stopwatch) outcome(t *task) any {
	var in instance
	if !s.survives(func() { in = s.build(t); in.run(t) }) {
		return "a panic"
	}
	var parts []any
	target := s.binding.Target
	for i := range target.Results {
		switch result := reflect.ValueOf(in.Result(i)); {
		case s.staged && i == 0:
		case s.staged && result.Kind() == reflect.Func && result.Type().NumIn() == 0 && !result.IsNil():
			for _, returned := range result.Call(nil) {
				parts = append(parts, returned.Interface())
			}
		default:
			parts = append(parts, in.Result(i))
		}
	}
	for i := range target.Params {
		if !s.staged && i != s.compared {
			parts = append(parts, in.Arg(i))
		}
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return parts
}
