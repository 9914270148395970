package main

import (
	"regexp"
	"testing"
)

// Timings of two styles can be compared only if they describe the same inputs.
func TestStylesAgree(t *testing.T) {
	b := &bench{}
	if err := b.setUp(t.TempDir()); err != nil {
		t.Fatal(err)
	}
	trials := must(b.trials("korat"))
	args := []string{b.testera, "check", "--bound", "5", "--run", `\.Len$`}
	for _, trial := range trials {
		args = append(args, "./"+trial.subject)
		for _, s := range styles {
			args = append(args, "./"+must(b.restyle(trial.subject, s)))
		}
	}
	output := must(execute(b.dir, args...)).output
	for _, trial := range trials {
		found := regexp.MustCompile(`PASS \S*\b`+trial.subject+`[._].*: ([\d,]+) inputs`).FindAllStringSubmatch(output, -1)
		if len(found) != 3 || found[0][1] != found[1][1] || found[0][1] != found[2][1] {
			t.Errorf("%s: %q", trial.subject, found)
		}
	}
}
