package operator

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/tenon-iac/tenon/internal/sandbox"
)

// team is ten objects: a group, three identities, and for each identity a storage account and a role on it.
func team(n int) []string {
	const owned = "apiVersion: %s\nkind: %s\nmetadata: {name: %s}\nspec: {owner: {name: team%d}, location: northeurope, %s}"
	manifests := []string{group(fmt.Sprint("team", n))}
	for i := range 3 {
		name := fmt.Sprintf("app%dx%d", n, i)
		manifests = append(manifests,
			fmt.Sprintf("apiVersion: authorization.azure.com/v1api20220401\nkind: RoleAssignment\nmetadata: {name: %s}\nspec: {owner: {group: storage.azure.com, kind: StorageAccount, name: %[1]s},"+
				" principalIdFromConfig: {name: %[1]s, key: id}, roleDefinitionReference: {wellKnownName: Storage Blob Data Reader}}", name),
			fmt.Sprintf(owned, "managedidentity.azure.com/v1api20230131", "UserAssignedIdentity", name, n, "operatorSpec: {configMaps: {principalId: {name: "+name+", key: id}}}"),
			fmt.Sprintf(owned, "storage.azure.com/v1api20230101", "StorageAccount", name, n, "kind: StorageV2, sku: {name: Standard_LRS}"))
	}
	return manifests
}

// BenchmarkThousandObjects times 1,000 objects from the first creation until
// all are ready, and reports the operator's peak memory.
func BenchmarkThousandObjects(b *testing.B) {
	const teams = 100
	for range b.N {
		b.StopTimer()
		s := newScene(b, sandbox.Options{})
		p := s.operator()
		b.StartTimer()
		var creators errgroup.Group
		creators.SetLimit(8)
		for n := range teams {
			for _, u := range s.parse(team(n)...) {
				creators.Go(func() error { return s.Create(b.Context(), u) })
			}
		}
		must(b, creators.Wait())
		// The log is cheaper to watch than the API server.
		for goal := teams; goal <= 10*teams; goal += teams {
			s.eventually("the log to show more of them", func() error {
				if ready := strings.Count(p.output(), `"msg":"Succeeded"`); ready < goal {
					return fmt.Errorf("%d are ready", ready)
				}
				return nil
			})
		}
		if ready := len(s.awaitReady()); ready != 10*teams {
			b.Fatalf("%d are ready", ready)
		}
		b.StopTimer()
		if status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid)); err == nil {
			var peak float64
			_, line, _ := strings.Cut(string(status), "VmHWM:")
			_, err := fmt.Sscan(line, &peak)
			must(b, err)
			b.ReportMetric(peak/1024, "operator-MiB")
		}
		p.end(syscall.SIGTERM)
		b.ReportMetric((p.cmd.ProcessState.UserTime() + p.cmd.ProcessState.SystemTime()).Seconds(), "operator-CPU-s")
	}
}
