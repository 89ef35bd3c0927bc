// Command cloud times a plan with no change through the real azurerm and google
// plugins, for tenon and a peer. The objects are in the sandbox, whose faults stand
// for the distance to a cloud and for its limits. It prints a Markdown table.
//
//	go run ./bench/cloud
//	go run ./bench/cloud -clouds azure -size 2000 -faults latency,bucket
package main

import (
	"cmp"
	"embed"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/tenon-iac/tenon/internal/sandbox/sim"
)

//go:embed *.tf
var shapes embed.FS

// perGroup is how many resources a shape has for each of var.n.
const perGroup = 5

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "cloud:", err)
		os.Exit(1)
	}
}

func run() error {
	clouds := flag.String("clouds", "azure,google", "the clouds to plan in")
	size := flag.Int("size", 500, "the number of resources")
	spec := flag.String("faults", "latency=100ms", "the sandbox's faults during the plans")
	runs := flag.Int("runs", 1, "how many plans each tool makes; the one with the median time is shown")
	peers := flag.String("peers", cmp.Or(os.Getenv("TENON_PEERS"), ".peers"), "where .ci/peers installed the peers")
	peer := flag.String("peer", "tofu", "the peer: tofu or terraform")
	tenon := flag.String("tenon", "", "the program to measure, in place of a fresh build")
	flag.Parse()

	faults, err := sim.ParseFaults(*spec)
	if err != nil {
		return err
	}
	if *size < perGroup || *runs < 1 {
		return fmt.Errorf("give a size of %d or more, and at least one run", perGroup)
	}
	scratch, err := os.MkdirTemp("", "tenon-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	t := trial{scratch: scratch, groups: *size / perGroup, faults: faults, runs: *runs}
	if err := t.findTools(*tenon, *peers, *peer); err != nil {
		return err
	}

	fmt.Println("| Cloud | Tool | Wall s | CPU s | Requests | Throttled | Most at once | Times faster |")
	fmt.Println("| --- | --- | --- | --- | --- | --- | --- | --- |")
	for cloud := range strings.SplitSeq(*clouds, ",") {
		theirs, ours, err := t.compare(cloud)
		if err != nil {
			return fmt.Errorf("%s: %w", cloud, err)
		}
		fmt.Printf("| %s | %s | %s | |\n", cloud, *peer, theirs)
		fmt.Printf("| %s | tenon | %s | %.1f |\n", cloud, ours, theirs.wall.Seconds()/ours.wall.Seconds())
	}
	return nil
}

// findTools builds tenon unless it is given, and has both tools install plugins from the peers' mirror.
func (t *trial) findTools(tenon, peers, peer string) (err error) {
	if peers, err = filepath.Abs(peers); err != nil {
		return err
	}
	t.peer = filepath.Join(peers, "bin", peer)
	if _, err := os.Stat(t.peer); err != nil {
		return fmt.Errorf("%w; run .ci/peers", err)
	}
	if t.tenon, err = filepath.Abs(cmp.Or(tenon, filepath.Join(t.scratch, "tenon"))); err != nil {
		return err
	}
	if tenon == "" {
		if out, err := exec.Command("go", "build", "-o", t.tenon, "github.com/tenon-iac/tenon/cmd/tenon").CombinedOutput(); err != nil {
			return fmt.Errorf("building tenon: %w\n%s", err, out)
		}
	}
	rc := filepath.Join(t.scratch, "terraformrc")
	t.env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.scratch, "TF_CLI_CONFIG_FILE=" + rc, "CHECKPOINT_DISABLE=1"}
	mirror := fmt.Sprintf("provider_installation {\n  filesystem_mirror {\n    path = %q\n  }\n}\n", filepath.Join(peers, "plugins"))
	return os.WriteFile(rc, []byte(mirror), 0o600)
}
