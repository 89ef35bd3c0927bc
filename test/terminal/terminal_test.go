//go:build unix

// Package terminal runs tenon on pseudo-terminals: a bare one for the bytes that it
// writes, and one under tmux for what a person sees.
package terminal

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/kballard/go-shellquote"

	"github.com/tenon-iac/tenon/internal/testkit"
)

// Each step waits for a file that the test makes, so no result depends on timing.
const configuration = `
variable "code" { default = 0 }
resource "terraform_data" "network" {
  provisioner "local-exec" {
    command = "until [ -f network ] || [ ! -f main.tf ]; do sleep 0.05; done"
    quiet   = true
  }
}
resource "terraform_data" "server_with_a_name_that_is_too_long_for_a_narrow_terminal" {
  count = 5
  input = terraform_data.network.id
  provisioner "local-exec" {
    command = "until [ -f servers ] || [ ! -f main.tf ]; do sleep 0.05; done; exit ${var.code}"
    quiet   = true
  }
}
resource "terraform_data" "app" {
  count = 2
  input = terraform_data.server_with_a_name_that_is_too_long_for_a_narrow_terminal[*].id
}
`

func write(t *testing.T, dir, name, text string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// window is tenon in a tmux server of its own.
type window struct {
	t           *testing.T
	dir, socket string
}

func open(t *testing.T, columns int, args ...string) window {
	if _, err := exec.LookPath("tmux"); err != nil {
		testkit.Missing(t, "tmux")
	}
	// A socket's path must be short.
	sockets, err := os.MkdirTemp("", "tmux")
	if err != nil {
		t.Fatal(err)
	}
	w := window{t, t.TempDir(), filepath.Join(sockets, "s")}
	write(t, w.dir, "main.tf", configuration)
	command := "trap : INT; " + shellquote.Join(append([]string{testkit.Tenon(t)}, args...)...) + `; echo "exit $?"; read x`
	w.tmux("new-session", "-d", "-x", strconv.Itoa(columns), "-y", "40", "-c", w.dir, "sh", "-c", command)
	t.Cleanup(func() {
		w.tmux("kill-server")
		_ = os.RemoveAll(sockets)
	})
	return w
}

func (w window) tmux(args ...string) string {
	w.t.Helper()
	cmd := exec.Command("tmux", append([]string{"-u", "-f", os.DevNull, "-S", w.socket}, args...)...)
	cmd.Env = append(testkit.Env(w.t), "TF_IN_AUTOMATION=", "NO_COLOR=")
	out, err := cmd.CombinedOutput()
	if err != nil {
		w.t.Fatalf("tmux %s: %v\n%s", args, err, out)
	}
	return string(out)
}

// await gives all that the terminal holds, its history too, once that matches a pattern.
func (w window) await(pattern string) (text string) {
	w.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		text = strings.TrimSpace(w.tmux("capture-pane", "-p", "-S", "-"))
		if regexp.MustCompile(pattern).MatchString(text) {
			return text
		}
	}
	w.t.Fatalf("the terminal never showed %q:\n%s", pattern, text)
	return ""
}

func (w window) endsClean(code string) string {
	w.t.Helper()
	text := w.await(`exit ` + code + `$`)
	if left := regexp.MustCompile(`Applying round|Planning round|  creating  `).FindString(text); left != "" {
		w.t.Errorf("the live area left %q behind:\n%s", left, text)
	}
	return text
}

func TestASlowApplyThroughResizes(t *testing.T) {
	t.Parallel()
	w := open(t, 140, "apply")
	w.await(`(?s)Changes:\n├─   \+ terraform_data.app\[0..1\] ×2\n.*Plan: 8 to add.*\n\nDo you want.*Enter a value:$`)
	w.tmux("send-keys", "yes", "Enter")
	w.await(`Applying round 1 .* 0 of 8 done, \w+\n  creating +terraform_data.network +\w+  holds up 7: terraform_data.server_with_a_name\w+$`)
	write(t, w.dir, "network", "")
	w.await(`network: Creation complete(?s:.*)1 of 8 done, \w+(\n  creating +terraform_data.server\w+\[\d\] +\w+  holds up 2: terraform_data.app){5}$`)
	for _, columns := range []string{"80", "45"} {
		w.tmux("resize-window", "-x", columns, "-y", "40")
		w.await(`1 of 8 done, \w+(\n  creating +t\S*…\S+\[\d\] +\w+  holds up 2){5}$`)
	}
	w.tmux("resize-window", "-x", "140", "-y", "40")
	write(t, w.dir, "servers", "")
	if text := w.endsClean("0"); strings.Count(text, "Creation complete") != 8 {
		t.Errorf("want a line for each of 8 objects:\n%s", text)
	}
}

func TestAFailure(t *testing.T) {
	t.Parallel()
	w := open(t, 80, "apply", "-auto-approve", "-var=code=1")
	write(t, w.dir, "network", "")
	write(t, w.dir, "servers", "")
	w.await(`(?s)The same error came 4 more times:.*Skipped:\n└─   \+ terraform_data.app\[0..1\] ×2\n\nChanges: 1 succeeded, 5 failed, 2 skipped\.`)
	if text := w.endsClean("1"); strings.Count(text, "Error:") != 1 {
		t.Errorf("want one error:\n%s", text)
	}
}

func TestAFailureNamesWhatItLeftDestroyed(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	write(t, dir, "main.tf", `
variable "code" {}
resource "terraform_data" "network" {
  triggers_replace = var.code
  provisioner "local-exec" { command = "exit ${var.code}" }
}
resource "terraform_data" "db" { triggers_replace = terraform_data.network.id }
`)
	var seen []byte
	for _, code := range []string{"0", "1"} {
		cmd := exec.Command(testkit.Tenon(t), "apply", "-auto-approve", "-no-color", "-var=code="+code)
		cmd.Dir, cmd.Env = dir, testkit.Env(t)
		terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 80})
		if err != nil {
			t.Fatal(err)
		}
		seen, _ = io.ReadAll(terminal) // it ends in an error when the program does
		_ = cmd.Wait()
		terminal.Close()
	}
	const want = "Half done:\r\n└─ -/+ terraform_data.db  destroyed, and not created again\r\n\r\nChanges: 0 succeeded, 1 failed, 0 skipped, 1 half done."
	if !strings.Contains(string(seen), want) {
		t.Errorf("got:\n%s", seen)
	}
}

func TestAnInterrupt(t *testing.T) {
	t.Parallel()
	w := open(t, 80, "apply", "-auto-approve")
	w.await(`creating +terraform_data.network`)
	w.tmux("send-keys", "C-c")
	w.await(`Interrupt received`)
	write(t, w.dir, "network", "")
	w.await(`(?s) 7 skipped\..*Apply interrupted`)
	w.endsClean("1")
}

func TestTheLiveAreaIsOnlyForThoseWhoWatch(t *testing.T) {
	for setting, want := range map[string]bool{"TERM=xterm": true, "TERM=dumb": false, "TF_IN_AUTOMATION=1": false, "NO_COLOR=1": false} {
		t.Run(setting, func(t *testing.T) {
			t.Parallel()
			cmd := exec.Command(testkit.Tenon(t), "apply", "-auto-approve")
			cmd.Dir, cmd.Env = t.TempDir(), append(testkit.Env(t), "TERM=xterm", "TF_IN_AUTOMATION=", "NO_COLOR=", setting)
			write(t, cmd.Dir, "main.tf", configuration)
			terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 80})
			if err != nil {
				t.Fatal(err)
			}
			defer terminal.Close()
			var seen strings.Builder
			for !strings.Contains(seen.String(), "Applying round 1") && !strings.Contains(seen.String(), "network: Creating...") {
				if _, err := io.CopyN(&seen, terminal, 1); err != nil {
					t.Fatalf("%v after:\n%s", err, &seen)
				}
			}
			write(t, cmd.Dir, "network", "")
			write(t, cmd.Dir, "servers", "")
			_, _ = io.Copy(&seen, terminal) // it ends in an error when the program does
			if err := cmd.Wait(); err != nil {
				t.Fatalf("%v:\n%s", err, &seen)
			}
			if moves := regexp.MustCompile("\x1b\\[[?0-9]*[AJlh]").MatchString(seen.String()); moves != want {
				t.Errorf("moves the cursor: %t\n%q", moves, &seen)
			}
		})
	}
}
