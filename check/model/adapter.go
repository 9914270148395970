package model

import (
	"reflect"

	"github.com/testera-go/testera/check/model/internal/spec"
)

// Adapter binds actions to an implementation. It knows no model, so one adapter
// serves a model and all that are composed from it.
type Adapter struct {
	create      func() any
	handlers    map[reflect.Type]handler
	subscribe   func(impl any, emit func(event any))
	close       func(impl any)
	read        func(impl, state any)
	readType    reflect.Type
	distinguish func(impl any) any
	err         error
}

type handler struct {
	result reflect.Type // nil if there is none
	call   func(impl, action any) any
}

// Binding is one part of an [Adapter] for implementations of type I.
type Binding[I any] func(*Adapter)

// Adapt returns an adapter. create makes a fresh implementation for each test
// case. To model several live objects, let I be a struct that holds them all.
func Adapt[I any](create func() I, bindings ...Binding[I]) *Adapter {
	a := &Adapter{create: func() any { return create() }, handlers: map[reflect.Type]handler{}}
	for _, bind := range bindings {
		bind(a)
	}
	return a
}

// OnCommand performs the actions of type A, which have no result.
func OnCommand[I, A any](perform func(I, A)) Binding[I] {
	return handle[I, A](handler{call: func(impl, action any) any {
		perform(as[I](impl), action.(A))
		return nil
	}})
}

// OnCall performs the actions of type A, and returns their result.
func OnCall[I, A, R any](perform func(I, A) R) Binding[I] {
	return handle[I, A](handler{reflect.TypeFor[R](), func(impl, action any) any { return perform(as[I](impl), action.(A)) }})
}

func handle[I, A any](h handler) Binding[I] {
	return func(a *Adapter) {
		t := reflect.TypeFor[A]()
		if _, bound := a.handlers[t]; bound {
			a.err = spec.Errorf("the adapter binds %s twice", t.Name())
		}
		a.handlers[t] = h
	}
}

// OnEvents connects a new implementation to emit, which takes each [Event] as
// it happens. emit never blocks, and any goroutine may call it.
func OnEvents[I any](subscribe func(impl I, emit func(event any))) Binding[I] {
	return func(a *Adapter) { a.subscribe = func(impl any, emit func(any)) { subscribe(as[I](impl), emit) } }
}

// OnClose releases an implementation at the end of its test case.
func OnClose[I any](release func(I)) Binding[I] {
	return func(a *Adapter) { a.close = func(impl any) { release(as[I](impl)) } }
}

// ReadState opens the state. After each step, read gets a copy of the state
// that the model expects, and overwrites whatever the implementation shows of
// it; a difference is a failure. Without ReadState the state is hidden: the
// model tracks it, and only results and events can differ.
func ReadState[I, S any](read func(impl I, state *S)) Binding[I] {
	return func(a *Adapter) {
		a.readType, a.read = reflect.TypeFor[*S](), func(impl, state any) { read(as[I](impl), state.(*S)) }
	}
}

// Distinguish makes [Model.Traverse] tell apart states of the implementation
// that are one state of the model, such as two shapes of a tree with the same
// keys. inner may return any Go value, the implementation itself included.
func Distinguish[I any](inner func(I) any) Binding[I] {
	return func(a *Adapter) { a.distinguish = func(impl any) any { return inner(as[I](impl)) } }
}

// fits reports what keeps the adapter from running a model.
func (a *Adapter) fits(m *spec.Model) error {
	if a == nil {
		return spec.Errorf("the adapter is nil; make one with Adapt")
	}
	if a.err != nil {
		return a.err
	}
	if a.read != nil && m.Part(a.readType) == nil {
		return spec.Errorf("the adapter reads a %s, and the model's state is a %T", a.readType, m.Start)
	}
	for _, r := range m.Rules {
		h, bound := a.handlers[r.Type]
		switch name := r.Type.Name(); {
		case r.Kind == spec.Observable && a.subscribe == nil:
			return spec.Errorf("%s is an event, so the adapter needs OnEvents", name)
		case r.Kind != spec.Controllable:
		case r.Open && a.read == nil:
			return spec.Errorf("%s has a post-condition and no effect, so the adapter needs ReadState", name)
		case r.Result == nil && (!bound || h.result != nil):
			return spec.Errorf("%s has no result in the model, so the adapter needs an OnCommand for it", name)
		case r.Result != h.result:
			return spec.Errorf("%s has a result in the model, so the adapter needs an OnCall for it that returns %s", name, r.Result)
		}
	}
	return nil
}
