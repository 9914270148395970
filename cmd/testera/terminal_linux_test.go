package main

import (
	"io"
	"os"
	"strconv"
	"testing"

	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"
)

// openTerminal returns a terminal 12 columns wide, and a function that closes it and returns what it showed.
func openTerminal(t *testing.T) (*os.File, func() string) {
	t.Setenv("TERM", "xterm")
	must := func(err error) {
		if err != nil {
			t.Skip("no pseudo-terminal: ", err)
		}
	}
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	must(err)
	t.Cleanup(func() { _ = screen.Close() })
	must(unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0))
	must(unix.IoctlSetWinsize(int(screen.Fd()), unix.TIOCSWINSZ, &unix.Winsize{Row: 24, Col: 12}))
	number, err := unix.IoctlGetInt(int(screen.Fd()), unix.TIOCGPTN)
	must(err)
	terminal, err := os.OpenFile("/dev/pts/"+strconv.Itoa(number), os.O_WRONLY|unix.O_NOCTTY, 0)
	must(err)
	return terminal, func() string {
		_ = terminal.Close()
		shown, _ := io.ReadAll(screen) // it ends in an error
		return string(shown)
	}
}

func TestProgressFitsTheTerminalAndMakesWayForOutput(t *testing.T) {
	terminal, shown := openTerminal(t)
	s := &statusLine{to: terminal}
	s.show("wider than the terminal")
	_, _ = s.Write([]byte("half a line"))
	s.show("again")
	s.clear()
	if got, want := shown(), "\rwider than \x1b[K\r\x1b[Khalf a line\r\n\ragain\x1b[K\r\x1b[K"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestColourNeedsATerminalAndNoNoColor(t *testing.T) {
	terminal, shown := openTerminal(t)
	defer shown()
	for _, c := range []struct {
		to      io.Writer
		noColor string
		want    bool
	}{{terminal, "", true}, {terminal, "1", false}, {io.Discard, "", false}} {
		t.Setenv("NO_COLOR", c.noColor)
		cmd := &cobra.Command{}
		cmd.SetOut(c.to)
		if got := useColour(cmd); got != c.want {
			t.Errorf("to %T with NO_COLOR=%s: got %t", c.to, c.noColor, got)
		}
	}
}
