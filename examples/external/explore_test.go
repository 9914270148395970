package external_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"testing"
)

// The bugs behind constants need pre-filled states. The ranges here are just wide enough.
func TestPrefilledStates(t *testing.T) {
	testera := buildTestera(t)
	for _, c := range []struct {
		pkg, typ, sizes, kind string
		calls                 int
	}{
		{"./dequecopy", "Pair", "0..20", "panic", 3},
		{"./btreeseek", "Set", "250..260", "post", 257},
	} {
		explore := func(modfile string) (report struct {
			Verdict, Kind string
			Calls         []string
		}) {
			cmd := exec.Command(testera, "explore", "--json", "--tags", "explore", "--type", c.typ, "--sizes", c.sizes, c.pkg)
			cmd.Env, cmd.Stderr = append(os.Environ(), "GOFLAGS=-modfile="+modfile), os.Stderr
			out, _ := cmd.Output()
			if err := json.Unmarshal(out, &report); err != nil {
				t.Fatal(err)
			}
			return report
		}
		if r := explore("go.mod"); r.Verdict != "pass" {
			t.Errorf("%s, fixed release: %+v", c.pkg, r)
		}
		if r := explore("faulty.mod"); r.Kind != c.kind || len(r.Calls) != c.calls {
			t.Errorf("%s, faulty release: %+v", c.pkg, r)
		}
	}
}
