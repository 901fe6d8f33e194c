package testenv

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

const shownOutputBytes = 8 << 10

// Process is a program that a test has started. It is killed, with its children, when the test ends,
// and its output is shown if the test has failed.
type Process struct {
	t      testing.TB
	cmd    *exec.Cmd
	output lockedBuffer
	exited chan struct{}
}

// Start runs cmd in a process group of its own, and collects both its outputs.
func Start(t testing.TB, cmd *exec.Cmd) *Process {
	t.Helper()
	p := &Process{t: t, cmd: cmd, exited: make(chan struct{})}
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &p.output, &p.output, time.Second
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Setpgid = true
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		_ = cmd.Wait() // Wait reports the exit code.
		close(p.exited)
	}()
	t.Cleanup(func() {
		p.Kill()
		output := p.Output()
		if _, race, found := strings.Cut(output, "WARNING: DATA RACE"); found {
			t.Errorf("%s has a data race:%s", p, race[:min(len(race), shownOutputBytes)])
		} else if t.Failed() {
			t.Logf("output of %s:\n%s", p, output[max(0, len(output)-shownOutputBytes):])
		}
	})
	return p
}

func (p *Process) String() string {
	return strings.Join(append([]string{filepath.Base(p.cmd.Path)}, p.cmd.Args[1:]...), " ")
}

// PID is the process's id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Output is everything printed so far.
func (p *Process) Output() string { return p.output.String() }

// Exited reports whether the process has ended.
func (p *Process) Exited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// Await is Eventually, except that it fails at once if the process ends first.
func (p *Process) Await(what string, done func() bool) {
	p.t.Helper()
	Eventually(p.t, what, func() bool {
		exited := p.Exited()
		if done() {
			return true
		}
		if exited {
			p.t.Fatalf("%s ended while the test waited for %s", p, what)
		}
		return false
	})
}

// AwaitOutput waits until the process has printed text.
func (p *Process) AwaitOutput(text string) {
	p.t.Helper()
	p.Await("the output "+text, func() bool { return strings.Contains(p.Output(), text) })
}

// AwaitListening waits until address takes connections.
func (p *Process) AwaitListening(address string) {
	p.t.Helper()
	p.Await("a listener on "+address, func() bool { return Accepts(address) })
}

// Signal sends a signal to the process and its children, unless it has ended.
func (p *Process) Signal(signal syscall.Signal) {
	if !p.Exited() {
		_ = syscall.Kill(-p.PID(), signal) // It may have ended just now.
	}
}

// Wait returns the exit code, which is -1 after a fatal signal.
func (p *Process) Wait() int {
	p.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(Patience):
		p.t.Fatalf("%s did not end", p)
	}
	return p.cmd.ProcessState.ExitCode()
}

// Kill is kill -9. It returns once the process has gone.
func (p *Process) Kill() {
	p.t.Helper()
	p.Signal(syscall.SIGKILL)
	p.Wait()
}

// Terminate sends SIGTERM and returns the exit code.
func (p *Process) Terminate() int {
	p.t.Helper()
	p.Signal(syscall.SIGTERM)
	return p.Wait()
}

// Freeze stops the process where it stands, with its sockets open.
func (p *Process) Freeze() { p.Signal(syscall.SIGSTOP) }

// Thaw undoes Freeze.
func (p *Process) Thaw() { p.Signal(syscall.SIGCONT) }

type lockedBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}
