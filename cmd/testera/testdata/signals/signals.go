// Package signals has targets that last long enough to be interrupted.
package signals

import (
	"os/exec"
	"time"
)

// Wait has a child process of its own.
//
//testera:post no result
func Wait() error { return exec.Command("sleep", "3600").Run() }

// Sum takes a millisecond.
//
//testera:post result = (sum i: xs.inds | xs[i])
//testera:case full #xs = 5
func Sum(xs []int) (result int) {
	time.Sleep(time.Millisecond)
	for _, x := range xs {
		result += x
	}
	return result
}
