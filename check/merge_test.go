package check_test

import (
	"bytes"
	"encoding/xml"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/testera-go/testera/check"
)

// shards returns the passing reports of one target, with the given numbers of inputs.
func shards(inputs ...int64) []*check.Report {
	var reports []*check.Report
	for i, n := range inputs {
		reports = append(reports, &check.Report{
			Version: 1, Package: "p", Target: "F", Verdict: check.Passed, Bound: 4, Code: "c", Inputs: n,
			Cases: []check.Case{{Name: "odd", Inputs: n / 2}}, Shard: &check.Shard{Index: i, Count: len(inputs), Targets: 1},
		})
	}
	return reports
}

func failing(r *check.Report, size int) {
	r.Verdict, r.Failure = check.Failed, &check.Failure{Kind: check.Post, Size: size}
}

func TestMergeJudgesTheWhole(t *testing.T) {
	yes, no, index := true, false, 0
	command := func(r []*check.Report) {
		for _, shard := range r {
			shard.Index, shard.Expect, shard.Satisfiable = &index, &yes, &no
		}
	}
	for name, c := range map[string]struct {
		inputs []int64
		change func([]*check.Report)
		want   check.Verdict
		size   int
	}{
		"an empty shard":   {[]int64{4, 0, 6}, func([]*check.Report) {}, check.Passed, 0},
		"all empty":        {[]int64{0, 0}, func([]*check.Report) {}, check.Vacuous, 0},
		"all rejected":     {[]int64{0, 0}, func(r []*check.Report) { r[1].Rejected = 3 }, check.Vacuous, 0},
		"one unfinished":   {[]int64{0, 0}, func(r []*check.Report) { r[1].Verdict = check.Incomplete }, check.Incomplete, 0},
		"two failures":     {[]int64{2, 2, 2}, func(r []*check.Report) { r[0].Verdict = check.Errored; failing(r[1], 5); failing(r[2], 3) }, check.Failed, 3},
		"no instance":      {[]int64{0, 0}, command, check.Failed, 0},
		"a single witness": {[]int64{0, 1}, func(r []*check.Report) { command(r); r[0].Verdict, r[1].Satisfiable = check.Incomplete, &yes }, check.Passed, 0},
	} {
		reports := shards(c.inputs...)
		c.change(reports)
		merged, err := check.Merge(reports)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		var total int64
		for _, n := range c.inputs {
			total += n
		}
		got := merged[0]
		if len(merged) != 1 || got.Verdict != c.want || got.Inputs != total || got.Cases[0].Inputs != total/2 || got.Shard != nil || got.Failure != nil && got.Size != c.size {
			t.Errorf("%s: merged to %+v", name, got)
		}
	}
}

func TestMergeKeepsTheAnswerOfTheShardThatSolvedACommand(t *testing.T) {
	reports, no := shards(0, 0), false
	for _, r := range reports {
		r.Index = new(int)
	}
	reports[1].Satisfiable = &no
	if merged, err := check.Merge(reports); err != nil || merged[0].Verdict != check.Passed || merged[0].Satisfiable == nil {
		t.Errorf("merged to %+v, with error %v", merged, err)
	}
}

func TestMergeRefusesShardsThatAreNotOneRun(t *testing.T) {
	for want, change := range map[string]func([]*check.Report) []*check.Report{
		"shard 1/3 is missing":              func(r []*check.Report) []*check.Report { return append(r[:1], r[2]) },
		"2 of 3 shards are missing: 0, 1":   func(r []*check.Report) []*check.Report { return r[2:] },
		"shard 0/3 is repeated":             func(r []*check.Report) []*check.Report { return append(r, r[0]) },
		"different code":                    func(r []*check.Report) []*check.Report { r[2].Code = "d"; return r },
		"shard 2/3 has bound 5":             func(r []*check.Report) []*check.Report { r[2].Bound = 5; return r },
		"0/3 and 2/4 are not of the same":   func(r []*check.Report) []*check.Report { r[2].Shard.Count = 4; return r },
		"of a whole run":                    func(r []*check.Report) []*check.Report { r[1].Shard = nil; return r },
		"there is no shard 7/3":             func(r []*check.Report) []*check.Report { r[1].Shard.Index = 7; return r },
		"cut short: it has 1 of its 2":      func(r []*check.Report) []*check.Report { r[1].Shard.Targets = 2; return r },
		"999999999 of 1000000000 shards ar": func(r []*check.Report) []*check.Report { r[0].Shard.Count = 1e9; return r[:1] },
	} {
		if _, err := check.Merge(change(shards(1, 2, 3))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

const storedReport = `{"version":1,"package":"p","target":"F","verdict":"fail","bound":4,"inputs":7,"seconds":0.5,"kind":"post","size":2,"shard":{"index":0,"count":1}}` + "\n"

func readReports(t *testing.T, text string) ([]*check.Report, error) {
	file := filepath.Join(t.TempDir(), "report.json")
	if err := os.WriteFile(file, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return check.ReadReports(file)
}

func TestAStoredReportIsReadHoweverItWasSaved(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(storedReport)
	for _, text := range []string{storedReport, "\uFEFF" + strings.TrimSpace(storedReport) + "\r\n\r\n", utf16} {
		reports, err := readReports(t, text)
		if err != nil {
			t.Fatal(err)
		}
		var written strings.Builder
		if err := reports[0].WriteJSON(&written); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(storedReport, written.String()); diff != "" {
			t.Error(diff)
		}
	}
}

func TestOtherFilesAreNotReports(t *testing.T) {
	for text, want := range map[string]string{
		"":                               "holds no report",
		storedReport + storedReport[:40]: "report.json:2: not a whole report",
		`{"version":2}`:                  "has version 2",
		`{"version":1,"verdict":"fail"}`: "not a report",
	} {
		if _, err := readReports(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestJUnitShowsOnlyAPassAsOne(t *testing.T) {
	var reports []*check.Report
	for _, verdict := range []check.Verdict{check.Passed, check.Failed, check.Vacuous, check.Incomplete, check.Errored, check.Skipped} {
		reports = append(reports, &check.Report{Package: "p", Target: "F", Verdict: verdict, Seconds: 1e-7})
	}
	const message = `</failure> & "]]>`
	reports[1].Failure = &check.Failure{Kind: check.Panic, Message: message, Trace: "\x00\x1b"}
	var file bytes.Buffer
	if err := check.WriteJUnit(&file, reports); err != nil {
		t.Fatal(err)
	}
	var got struct {
		Tests    int    `xml:"tests,attr"`
		Failures int    `xml:"failures,attr"`
		Errors   int    `xml:"errors,attr"`
		Skipped  int    `xml:"skipped,attr"`
		Time     string `xml:"time,attr"`
		Failure  struct {
			Message string `xml:"message,attr"`
		} `xml:"testsuite>testcase>failure"`
	}
	if err := xml.Unmarshal(file.Bytes(), &got); err != nil {
		t.Fatal(err)
	}
	if got.Tests != 6 || got.Failures != 1 || got.Errors != 3 || got.Skipped != 1 || got.Time != "0.000" || got.Failure.Message != message {
		t.Errorf("read %+v from\n%s", got, &file)
	}
}

func TestExitStatus(t *testing.T) {
	for _, c := range []struct {
		summary check.Summary
		want    int
	}{
		{check.Summary{check.Passed: 1, check.Skipped: 1}, 0},
		{check.Summary{check.Failed: 1, check.Errored: 1, check.Incomplete: 1}, 1},
		{check.Summary{check.Passed: 1, check.Vacuous: 1, check.Incomplete: 1}, 2},
		{check.Summary{check.Skipped: 1}, 2},
		{check.Summary{check.Passed: 1, check.Incomplete: 1}, 3},
	} {
		if got := c.summary.ExitStatus(); got != c.want {
			t.Errorf("%v: status %d, want %d", c.summary, got, c.want)
		}
	}
}
