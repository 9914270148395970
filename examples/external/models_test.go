package external_test

import (
	"os/exec"
	"regexp"
	"testing"
)

func TestHashMapModelFailsOnTheFaultyRelease(t *testing.T) {
	out, err := exec.Command("go", "test", "-modfile=faulty.mod", "./hashmapcopy").CombinedOutput()
	if shortest := regexp.MustCompile(`1\. put.*\s+2\. copyOver.*\s+3\. remove.*\s+4\. get`); err == nil || !shortest.Match(out) {
		t.Errorf("%v\n%s", err, out)
	}
}
