//go:build unix

package cli_test

import (
	"io"
	"os"
	"os/exec"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"charm.land/cvt"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"
	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

const (
	// timeout fails a test that would otherwise hang.
	timeout = 2 * time.Minute

	up, down, right, left = "\x1b[A", "\x1b[B", "\x1b[C", "\x1b[D"
	enter, escape         = "\r", "\x1b"
	ctrlC, ctrlZ          = "\x03", "\x1a"
)

// terminal is a program in a pseudo-terminal of 120 × 40, with an emulator of its screen.
type terminal struct {
	tb           testing.TB
	command      *exec.Cmd
	master       *os.File
	fd           uintptr
	initialState *term.State
	exited       chan struct{}
	changed      chan struct{}
	// pendingReplies counts the replies that are delayed.
	pendingReplies atomic.Int32

	mutex    sync.Mutex
	emulator *cvt.Emulator
	modes    map[ansi.Mode]bool
	written  []byte
}

func startExplorer(tb testing.TB, args ...string) *terminal {
	return startTerminal(tb, exec.Command("elbow", args...))
}

// startTerminal runs command in an empty directory. Its Env adds to a fixed one, and its Stdin is kept if set.
func startTerminal(tb testing.TB, command *exec.Cmd) *terminal {
	return startTerminalWithReplies(tb, command, 0)
}

// startTerminalWithReplies is startTerminal with each query answered after replyDelay, or never if that is 0.
func startTerminalWithReplies(tb testing.TB, command *exec.Cmd, replyDelay time.Duration) *terminal {
	master, slave, err := pty.Open()
	if err != nil {
		tb.Fatal(err)
	}
	if err := pty.Setsize(master, &pty.Winsize{Cols: 120, Rows: 40}); err != nil {
		tb.Fatal(err)
	}
	// Only a non-blocking file can be closed during a read, which the hangup test needs.
	fd := must(unix.FcntlInt(master.Fd(), unix.F_DUPFD_CLOEXEC, 0))
	_, _ = master.Close(), unix.SetNonblock(fd, true)
	t := &terminal{
		tb: tb, command: command, master: os.NewFile(uintptr(fd), "pty"), fd: uintptr(fd), initialState: must(term.GetState(uintptr(fd))),
		exited: make(chan struct{}), changed: make(chan struct{}, 1), emulator: cvt.NewEmulator(120, 40), modes: map[ansi.Mode]bool{},
	}
	t.emulator.SetCallbacks(cvt.Callbacks{EnableMode: func(m ansi.Mode) { t.modes[m] = true }, DisableMode: func(m ansi.Mode) { t.modes[m] = false }})

	command.Dir = tb.TempDir()
	command.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + command.Dir, "TERM=xterm-256color", "COLORTERM=truecolor", "LANG=C.UTF-8"}, command.Env...)
	command.Stdout, command.Stderr, command.SysProcAttr = slave, slave, &syscall.SysProcAttr{Setsid: true, Setctty: true, Ctty: 1}
	if command.Stdin == nil {
		command.Stdin = slave
	}
	if err := command.Start(); err != nil {
		tb.Fatal(err)
	}
	var reading sync.WaitGroup
	reading.Go(func() { _, _ = io.Copy(t, t.master) })
	go t.forwardReplies(replyDelay)
	go func() {
		_ = command.Wait() // waitForExit reads the result
		close(t.exited)
	}()
	tb.Cleanup(func() {
		_ = command.Process.Kill()
		<-t.exited
		_, _ = slave.Close(), t.master.Close()
		reading.Wait()
		_ = t.emulator.InputPipe().(io.Closer).Close()
	})
	return t
}

// forwardReplies sends the emulator's replies to the program in order, each after delay. If delay is 0, it drops them.
func (t *terminal) forwardReplies(delay time.Duration) {
	previous := make(chan struct{})
	close(previous)
	for {
		reply := make([]byte, 256)
		count, err := t.emulator.Read(reply)
		if err != nil {
			return
		}
		if delay == 0 {
			continue
		}
		t.pendingReplies.Add(1)
		earlier, sent := previous, make(chan struct{})
		previous = sent
		time.AfterFunc(delay, func() {
			<-earlier
			_, _ = t.master.Write(reply[:count]) // the test may have ended
			t.pendingReplies.Add(-1)
			close(sent)
		})
	}
}

// Write receives the program's output.
func (t *terminal) Write(output []byte) (int, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	select {
	case t.changed <- struct{}{}:
	default:
	}
	t.written = append(t.written, output...)
	return t.emulator.Write(output)
}

func (t *terminal) getOutput() string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return string(t.written)
}

func (t *terminal) getScreen() string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.emulator.String()
}

func (t *terminal) sendKeys(keys string) { must(t.master.WriteString(keys)) }

func (t *terminal) waitUntil(description string, condition func() bool) {
	t.tb.Helper()
	for deadline := time.Now().Add(timeout); !condition(); {
		if time.Now().After(deadline) {
			t.tb.Fatalf("timeout waiting for %s:\n%s", description, t.getScreen())
		}
		select {
		case <-t.changed:
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// containsText reports whether the screen contains text, ignoring whitespace differences.
func (t *terminal) containsText(text string) bool {
	return strings.Contains(strings.Join(strings.Fields(t.getScreen()), " "), text)
}

func (t *terminal) waitForText(texts ...string) {
	t.tb.Helper()
	for _, text := range texts {
		t.waitUntil(text, func() bool { return t.containsText(text) })
	}
}

// waitForNoOutput waits for 300 ms without output, and returns the number of bytes written.
func (t *terminal) waitForNoOutput() (written int) {
	t.tb.Helper()
	t.waitUntil("an end to the output", func() bool {
		written = len(t.getOutput())
		time.Sleep(300 * time.Millisecond)
		return len(t.getOutput()) == written
	})
	return written
}

// waitForExit returns the exit status, or -1 for a program that a signal killed before it could clean up.
func (t *terminal) waitForExit() int {
	t.tb.Helper()
	select {
	case <-t.exited:
	case <-time.After(timeout):
		t.tb.Fatalf("timeout waiting for the program to exit:\n%s", t.getScreen())
	}
	return t.command.ProcessState.ExitCode()
}

// isScreenRestored reports whether the main screen is back, with a cursor and without the mouse.
func (t *terminal) isScreenRestored() bool {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return !t.emulator.IsAltScreen() && !t.emulator.CursorHidden() && !t.modes[ansi.ModeMouseButtonEvent] && !t.modes[ansi.ModeMouseExtSgr]
}

func (t *terminal) isRestored() bool {
	return t.isScreenRestored() && reflect.DeepEqual(t.initialState, must(term.GetState(t.fd)))
}
