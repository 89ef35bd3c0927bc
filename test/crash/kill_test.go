//go:build unix

// Package crash_test kills, interrupts and starves the tenon program in mid-apply.
package crash_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/sandbox"
	"github.com/tenon-iac/tenon/internal/sandbox/sandboxtest"
	"github.com/tenon-iac/tenon/internal/state"
	"github.com/tenon-iac/tenon/test/workdir"
)

var (
	kills = flag.Int("kills", 5, "how many times each of the two kill tests kills tenon in mid-apply")
	seed  = flag.Uint64("seed", 1, "chooses the moments of the kills")
)

// trial is one directory, and the kills that it suffers.
type trial struct {
	*workdir.Dir
	random *rand.Rand
	flags  string
	// journal is the journal's path, and lines about how many a whole run adds to it.
	journal string
	lines   int
	number  uint64
	tally   *tally
}

type tally struct{ kills, recoveries, interrupted int }

func trials(t *testing.T, run func(*trial)) {
	var total tally
	// A kill that leaves nothing to recover is checked, but proves too little to count.
	for n := uint64(0); total.recoveries < *kills && !t.Failed(); n++ {
		if n > 20+20*uint64(total.recoveries) {
			t.Fatalf("the kills miss the applies: %+v in %d trials", total, n)
		}
		t.Run(fmt.Sprint(n), func(t *testing.T) {
			random := rand.New(rand.NewPCG(*seed, n))
			run(&trial{Dir: workdir.New(t, ""), random: random, journal: "terraform.tfstate.journal", number: n, tally: &total})
		})
	}
	t.Logf("%+v", total)
}

var progress = regexp.MustCompile(`(?m)^(\S+?)(?: \(deposed object \w+\))?: (Creating\.\.\.|Destroying\.\.\.|Creation complete|Destruction complete)(?:.*\[id=(.*)\])?`)

func (tr *trial) readJournal() string { return strings.TrimRight(tr.Read(tr.journal), "\x00") }

// kill kills a command at a random point of its progress, and checks that the
// state then has all that the command had reported. The journal tells the progress:
// output comes in batches, and a fast machine is done before the first.
func (tr *trial) kill(command string) (s *state.State, interrupted int) {
	tr.T.Helper()
	old := tr.readJournal()
	p := tr.Start("tenon " + command + " -auto-approve " + tr.flags)
	lines := tr.random.IntN(tr.lines)
	p.Await("progress", func() bool {
		return p.Ended() || strings.Count(strings.TrimPrefix(tr.readJournal(), old), "\n") >= lines
	})
	time.Sleep(time.Duration(tr.random.IntN(1000)) * time.Microsecond)
	if p.Kill() {
		tr.tally.kills++
	} else {
		p.Expect(0)
	}
	s, warnings := tr.Pull(tr.flags)
	interrupted = strings.Count(warnings, "\n  - ")
	if strings.Contains(warnings, "Recovered") && tr.readJournal() != old {
		tr.tally.recoveries++
		tr.tally.interrupted += interrupted
	}
	if strings.Contains(warnings, "damaged") || strings.Contains(warnings, "not replayed") {
		tr.T.Fatal(warnings)
	}
	tr.checkReported(s, p.Output(), command == "destroy")
	return s, interrupted
}

func (tr *trial) checkReported(s *state.State, output string, destroying bool) {
	tr.T.Helper()
	for _, line := range progress.FindAllStringSubmatch(output, -1) {
		instance, err := addr.ParseInstance(line[1])
		if err != nil {
			tr.T.Fatal(err)
		}
		object := s.Objects[instance.Current()]
		if line[2] == "Creation complete" && (object == nil || object.Tainted || !hasID(object, line[3])) ||
			line[2] == "Destruction complete" && destroying && object != nil {
			tr.T.Fatalf("the state does not reflect %q:\n%s", line[0], output)
		}
	}
}

func hasID(object *state.Object, id string) bool {
	return strings.Contains(string(object.Attributes), fmt.Sprintf(`"id":%q`, id))
}

// converge applies, and checks that nothing is left to do or to warn about.
func (tr *trial) converge(objects int) *state.State {
	tr.T.Helper()
	tr.Run("tenon apply -auto-approve " + tr.flags)
	if out := tr.Run("tenon plan -detailed-exitcode " + tr.flags); strings.Contains(out, "nterrupted") {
		tr.T.Fatal(out)
	}
	s, _ := tr.Pull(tr.flags)
	if len(s.Objects) != objects {
		tr.T.Fatalf("the state has %v, want %d objects", s.Addresses(), objects)
	}
	return s
}

const sideEffects = `
resource "terraform_data" "a" {
  count            = 12
  triggers_replace = %d
  provisioner "local-exec" { command = "echo ${self.id} >> effects" }
  lifecycle { create_before_destroy = true }
}
resource "terraform_data" "b" {
  count            = 12
  triggers_replace = terraform_data.a[count.index].id
  provisioner "local-exec" { command = "echo ${self.id} >> effects" }
}
`

func TestKillsWithSideEffects(t *testing.T) {
	trials(t, func(tr *trial) {
		for generation := range 2 {
			tr.Write("main.tf", fmt.Sprintf(sideEffects, generation))
			tr.lines = 96 + 60*generation
			tr.killAndAccount()
			tr.lines /= 3
			killed := tr.killAndAccount()
			after := tr.converge(24)
			for address, object := range killed.Objects {
				finished := address.Name == "a" && !object.Tainted && strings.Contains(string(object.Attributes), fmt.Sprintf(`"value":%d,`, generation))
				if finished && address.Deposed == "" && string(after.Objects[address].Attributes) != string(object.Attributes) {
					tr.T.Fatalf("%s was finished, and was made again", address)
				}
			}
		}
		tr.lines = 48
		tr.kill("destroy")
		tr.Run("tenon destroy -auto-approve")
		if s, _ := tr.Pull(""); len(s.Objects) > 0 {
			tr.T.Fatalf("destroy left %v", s.Addresses())
		}
	})
}

// killAndAccount checks that every side effect of a killed apply has its object
// in the state, and that no snapshot was left half written.
func (tr *trial) killAndAccount() *state.State {
	tr.T.Helper()
	tr.Remove("effects")
	s, _ := tr.kill("apply")
	recorded, _ := state.Encode(s)
	for id := range strings.FieldsSeq(tr.Read("effects")) {
		if !strings.Contains(string(recorded), `"id":"`+id) {
			tr.T.Fatalf("the object %s had its effect, and is not in the state", id)
		}
	}
	if file := tr.Read("terraform.tfstate"); file != "" || len(s.Objects) > 0 {
		if _, err := state.Decode([]byte(file)); err != nil {
			tr.T.Fatal(err)
		}
	}
	return s
}

// The role assignments have random names, so one that was lost would stay behind.
const cloudObjects = `
provider "google" { project = "crash-test" }
provider "azurerm" {
  features {}
}
resource "google_pubsub_topic" "t" {
  count = 5
  name  = "doomed-${count.index}"
}
resource "google_pubsub_subscription" "s" {
  count = 5
  name  = "doomed-${count.index}"
  topic = google_pubsub_topic.t[count.index].id
}
resource "azurerm_resource_group" "g" {
  name     = "doomed"
  location = "westeurope"
}
resource "azurerm_user_assigned_identity" "i" {
  count               = 5
  name                = "doomed-${count.index}"
  location            = "westeurope"
  resource_group_name = azurerm_resource_group.g.name
}
resource "azurerm_role_assignment" "r" {
  count                = 5
  scope                = "/subscriptions/11111111-1111-1111-1111-111111111111"
  description          = "doomed"
  role_definition_name = "Reader"
  principal_id         = azurerm_user_assigned_identity.i[count.index].principal_id
}
`

func TestKillsWithCloudObjects(t *testing.T) {
	const objects = 21
	trials(t, func(tr *trial) {
		tr.Write("main.tf", cloudObjects)
		tr.flags, tr.journal, tr.lines = "-sandbox", filepath.Join(sandbox.Dir("."), tr.journal), 3*objects
		// The cloud either outlives tenon, as a real one does, or dies with it.
		var served *sandbox.Sandbox
		if tr.number%2 == 0 {
			served = sandboxtest.Serve(tr.T, tr.Path)
		}
		s, interrupted := tr.kill("apply")
		if got := tr.inCloud(served); len(got) > len(s.Objects)+interrupted {
			tr.T.Fatalf("the cloud has %v, but the state has %v and names %d operations", got, s.Addresses(), interrupted)
		}
		tr.lines = objects
		tr.kill("apply")
		tr.converge(objects)
		if got := tr.inCloud(served); len(got) != objects {
			tr.T.Fatalf("the cloud has %d objects, want %d: %v", len(got), objects, got)
		}
		tr.lines = 2 * objects
		tr.kill("destroy")
		tr.Run("tenon destroy -auto-approve -sandbox")
		if got := tr.inCloud(served); len(got) > 0 {
			tr.T.Fatalf("destroy left %v", got)
		}
	})
}

// inCloud lists the configuration's objects, by asking the cloud and not the state.
func (tr *trial) inCloud(cloud *sandbox.Sandbox) (keys []string) {
	tr.T.Helper()
	if cloud == nil {
		cloud = sandboxtest.Start(tr.T, sandbox.Options{Dir: sandbox.Dir(tr.Path)})
		defer cloud.Close()
	}
	entries, err := cloud.Entries(tr.T.Context())
	if err != nil {
		tr.T.Fatal(err)
	}
	for _, entry := range entries {
		if strings.Contains(entry.Key, "doomed") || strings.Contains(string(entry.Value), `"description":"doomed"`) {
			keys = append(keys, entry.Key)
		}
	}
	return keys
}
