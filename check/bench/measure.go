package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/testera-go/testera/check"
	"github.com/testera-go/testera/check/bench/stopwatch"
	"github.com/testera-go/testera/check/session"
	"github.com/testera-go/testera/gen/corpus"
	"github.com/testera-go/testera/gen/heap"
	"github.com/testera-go/testera/gen/layout"
	"github.com/testera-go/testera/gen/render"
)

// Measurement is the cost of one implementation on the inputs of one size. Times are in nanoseconds.
type Measurement struct {
	Size   int     `json:"size"`
	Inputs int64   `json:"inputs"`
	Mean   float64 `json:"mean_ns"`
	Median float64 `json:"median_ns"`
	Worst  float64 `json:"worst_ns"`
	// Allocs and Bytes are means over the inputs.
	Allocs float64 `json:"allocs"`
	Bytes  float64 `json:"bytes"`
	// WorstInput is the input that took the worst time, which ReplayID holds and Replay times again.
	WorstInput string `json:"worst_input"`
	ReplayID   string `json:"replay_id"`
	Replay     string `json:"replay,omitempty"`

	worst     stopwatch.Job
	confirmed float64 // its time in the run-off
}

// Finding is the error for a call that failed, or that disagreed with another implementation.
type Finding struct{ *check.Failure }

func (f *Finding) Error() string { return f.Message }

// Disagreement is the kind of failure in which implementations differ.
const Disagreement check.Kind = "disagreement"

// Noise only ever adds time, so the least of several passes is the best estimate.
// A slow input is told from a disturbed one by more passes, beside the slowest so far.
const (
	surveyPasses  = 3
	heatPasses    = 9
	confirmPasses = 60
	// contenders of each chunk enter a heat, which leaders survive.
	contenders, leaders = 48, 8
)

// Measure times some of the [Subject.Series], or by default all, on every input of
// a stratum, and checks that they agree with the first. An input on which the
// contract demands a panic is left out.
func (s *Subject) Measure(ctx context.Context, stratum *Stratum, series ...int) ([]Measurement, error) {
	if series == nil {
		for i := range s.Series() {
			series = append(series, i)
		}
	}
	m := &meter{Subject: s, layout: stratum.layout, options: stratum.options}
	tallies := make([]tally, len(series))
	var done int64
	err := s.eachChunk(ctx, stratum, func(chunk [][]stopwatch.Job) error {
		if err := m.agree(ctx, chunk, series); err != nil {
			return err
		}
		for i, which := range series {
			jobs := make([]stopwatch.Job, len(chunk))
			for j := range chunk {
				jobs[j] = chunk[j][which]
			}
			if err := m.survey(ctx, jobs, &tallies[i]); err != nil {
				return err
			}
		}
		if done += int64(len(chunk)); s.Progress != nil {
			s.Progress(stratum.Size, done)
		}
		return nil
	})
	measurements := make([]Measurement, len(series))
	for i := 0; i < len(series) && err == nil; i++ {
		measurements[i], err = m.conclude(ctx, &tallies[i])
	}
	return measurements, err
}

// A meter makes the requests about the inputs of one layout.
type meter struct {
	*Subject
	layout  *layout.Layout
	options layout.Options
}

// tally sums up the times of one implementation, in flat memory.
type tally struct {
	inputs        int64
	nanos         float64
	allocs, bytes uint64
	// histogram counts the times by their logarithm, to within half a percent.
	histogram map[int]int64
	leaders   []timedJob
}

type timedJob struct {
	stopwatch.Job
	nanos float64
}

const bucketsPerLog = 200

func (t *tally) add(nanos float64) {
	if t.histogram == nil {
		t.histogram = map[int]int64{}
	}
	t.inputs++
	t.nanos += nanos
	t.histogram[int(math.Round(math.Log1p(nanos)*bucketsPerLog))]++
}

func (t *tally) median() float64 {
	seen := int64(0)
	for _, bucket := range slices.Sorted(maps.Keys(t.histogram)) {
		if seen += t.histogram[bucket]; 2*seen >= t.inputs {
			return math.Expm1(float64(bucket) / bucketsPerLog)
		}
	}
	return 0
}

// survey times some jobs, and lets the slowest of them run against the leaders.
func (m *meter) survey(ctx context.Context, jobs []stopwatch.Job, t *tally) error {
	ranked, reply, err := m.rank(ctx, jobs, surveyPasses)
	if err != nil || len(ranked) == 0 {
		return err
	}
	for _, job := range ranked {
		t.add(job.nanos)
	}
	t.allocs, t.bytes = t.allocs+reply.Allocs, t.bytes+reply.Bytes
	if t.leaders = append(t.leaders, ranked[:min(contenders, len(ranked))]...); len(t.leaders) > leaders {
		t.leaders, err = m.heat(ctx, t.leaders, heatPasses)
	}
	return err
}

// heat times jobs side by side, and returns the slowest, in order.
func (m *meter) heat(ctx context.Context, entrants []timedJob, passes int) ([]timedJob, error) {
	jobs, total := make([]stopwatch.Job, len(entrants)), 0.0
	for i, e := range entrants {
		jobs[i], total = e.Job, total+e.nanos
	}
	ranked, _, err := m.rank(ctx, jobs, affordable(passes, total))
	return ranked[:min(leaders, len(ranked))], err
}

// affordable cuts down the passes over slow calls, which stand out from the noise at once.
func affordable(passes int, nanosEach float64) int {
	const mostNanos = 100e6
	return int(max(surveyPasses, min(float64(passes), mostNanos/nanosEach)))
}

// rank times jobs, and returns those that did not panic, the slowest first.
func (m *meter) rank(ctx context.Context, jobs []stopwatch.Job, passes int) ([]timedJob, stopwatch.Reply, error) {
	reply, err := m.ask(ctx, stopwatch.Request{Jobs: jobs, Passes: passes})
	var ranked []timedJob
	for i, nanos := range reply.Nanos {
		if !math.IsNaN(nanos) {
			ranked = append(ranked, timedJob{jobs[i], nanos})
		}
	}
	slices.SortStableFunc(ranked, func(a, b timedJob) int { return cmp.Compare(b.nanos, a.nanos) })
	return ranked, reply, err
}

// conclude confirms the worst input. A measurement of no inputs is zero.
func (m *meter) conclude(ctx context.Context, t *tally) (Measurement, error) {
	if t.inputs == 0 {
		return Measurement{}, nil
	}
	final, err := m.heat(ctx, t.leaders, confirmPasses)
	if err != nil || len(final) == 0 {
		return Measurement{}, cmp.Or(err, errors.New("a call that returned at first panicked when it was repeated"))
	}
	n, worst := float64(t.inputs), final[0].Heap(m.layout)
	result := Measurement{
		Size: m.Schema.Size(worst), Inputs: t.inputs, Mean: t.nanos / n, Median: t.median(),
		Allocs: float64(t.allocs) / n, Bytes: float64(t.bytes) / n,
	}
	result.worst = stopwatch.Job{Input: worst, Call: final[0].Call}
	result.setWorst(final[0].nanos)
	result.WorstInput, result.ReplayID, result.Replay = m.show(worst)
	return result, nil
}

// More passes find a quieter moment, so where all inputs cost about the same, the worst may seem the quickest.
func (m *Measurement) setWorst(nanos float64) { m.Worst = max(nanos, m.Mean, m.Median) }

// runOff times the worst inputs of all sizes side by side, so that a change in the machine's speed favours none.
func (s *Subject) runOff(ctx context.Context, series []Series) error {
	var all []*Measurement
	var jobs []stopwatch.Job
	total := 0.0
	for _, each := range series {
		for i := range each.Sizes {
			m := &each.Sizes[i]
			all, jobs, total = append(all, m), append(jobs, m.worst), total+m.Worst
		}
	}
	reply, err := (&meter{Subject: s}).ask(ctx, stopwatch.Request{Jobs: jobs, Passes: affordable(confirmPasses, total)})
	for i, nanos := range reply.Nanos {
		if !math.IsNaN(nanos) {
			all[i].setWorst(nanos)
			all[i].confirmed = nanos
		}
	}
	return err
}

func (s *Subject) show(input *heap.Heap) (text, id, command string) {
	id = (&check.Replay{Target: s.Target, Bound: s.Schema.Bound, Input: corpus.Encode(s.Schema, input)}).ID()
	return render.Input(s.Schema, input).String(), id, s.ReplayCommand(id)
}

// agree checks that the given implementations have the outcome of the first on each input.
func (m *meter) agree(ctx context.Context, chunk [][]stopwatch.Job, series []int) error {
	series = slices.Compact(append([]int{0}, series...))
	if len(series) < 2 {
		return nil
	}
	request := stopwatch.Request{Agreeing: len(series)}
	for _, jobs := range chunk {
		for _, which := range series {
			request.Jobs = append(request.Jobs, jobs[which])
		}
	}
	reply, err := m.ask(ctx, request)
	if finding := (*Finding)(nil); errors.As(err, &finding) && reply.Fault != nil {
		name := m.Implementations[series[reply.Fault.Job%len(series)]]
		if finding.Kind == Disagreement {
			finding.Message = fmt.Sprintf("%s gives %s, and %s gives %s", name, describe(reply.Fault.Got), m.Implementations[0], describe(reply.Fault.Want))
		} else {
			finding.Message = name + ": " + finding.Message
		}
	}
	return err
}

// describe writes an outcome on one line.
func describe(o stopwatch.Outcome) string {
	lines := strings.Split(strings.TrimSpace(render.Input(o.Schema, o.Heap).String()), "\n")
	_, lines[0], _ = strings.Cut(lines[0], " = ")
	return strings.Join(lines, "; ")
}

// ask makes a request, and turns a fault or a death into a [Finding].
func (m *meter) ask(ctx context.Context, request stopwatch.Request) (stopwatch.Reply, error) {
	if err := context.Cause(ctx); err != nil {
		return stopwatch.Reply{}, err
	}
	request.Options = m.options
	reply, err := m.Serve(ctx, m.layout, request)
	var failure *check.Failure
	var job int
	switch death := (*session.Death)(nil); {
	case errors.As(err, &death) && death.Input >= 0:
		failure, job = check.ExplainDeath(death), stopwatch.JobAt(death.Input)
	case err != nil || reply.Fault == nil:
		return reply, err
	case reply.Fault.Stack != "":
		failure, job = &check.Failure{Kind: check.Panic, Message: reply.Fault.Panic, Trace: check.TrimTrace(reply.Fault.Stack)}, reply.Fault.Job
	default:
		failure, job = &check.Failure{Kind: Disagreement}, reply.Fault.Job
	}
	input := request.Jobs[job].Heap(m.layout)
	failure.Size = m.Schema.Size(input)
	failure.Input, failure.ReplayID, failure.Replay = m.show(input)
	return reply, &Finding{failure}
}
