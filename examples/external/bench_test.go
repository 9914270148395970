package external_test

import (
	"os/exec"
	"regexp"
	"testing"
)

func TestOrderedMapsAgree(t *testing.T) {
	out, err := exec.Command(buildTestera(t), "bench", "--bound", "4", "./orderedmaps").CombinedOutput()
	// Three operations on five maps, each with 4! orders of the keys and 9 places to look.
	if lines := regexp.MustCompile(`/size=4 +216 `).FindAll(out, -1); err != nil || len(lines) != 15 {
		t.Errorf("%v\n%s", err, out)
	}
}
