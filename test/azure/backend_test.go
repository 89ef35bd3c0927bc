package azure_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/tenon-iac/tenon/internal/builtin/kit"
	"github.com/tenon-iac/tenon/internal/testkit"
)

const (
	stateGroup   = subscription + "/resourceGroups/rg-state"
	stateAccount = stateGroup + "/providers/Microsoft.Storage/storageAccounts/states"
)

// makeAccount makes a storage account with no settings, as another tool would.
func (p *project) makeAccount() {
	p.t.Helper()
	p.send(http.MethodPut, stateGroup, kit.Doc{"location": "northeurope"})
	p.send(http.MethodPut, stateAccount, kit.Doc{"location": "northeurope", "kind": "StorageV2", "sku": kit.Doc{"name": "Standard_LRS"}})
}

// The apply holds the lock from when it makes the file "held" until the test removes that.
const lockedConfig = `
terraform {
  backend "azurerm" {
    resource_group_name  = "rg-state"
    storage_account_name = "states"
    container_name       = "states"
    key                  = "team/a.tfstate"
    snapshot             = true
  }
}
resource "terraform_data" "it" {
  provisioner "local-exec" {
    command = "touch held; for i in $(seq 600); do [ -e held ] || break; sleep 0.1; done"
  }
}
`

func TestThePeersLockTheirStateInTheSandbox(t *testing.T) {
	t.Parallel()
	for _, peer := range []string{"tofu", "terraform"} {
		t.Run(peer, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, "")
			x := tool{project: p, command: []string{testkit.Tenon(t), "sandbox", "exec", "-force", "--", testkit.Peer(t, peer)}}
			p.makeAccount()
			p.send(http.MethodPut, stateAccount+"/blobServices/default/containers/states", kit.Doc{})
			p.write("main.tf", lockedConfig)
			x.run("init")

			applied := make(chan error, 1)
			go func() {
				out, err := x.try("apply", "-auto-approve")
				if err != nil {
					err = fmt.Errorf("%w\n%s", err, out)
				}
				applied <- err
			}()
			held := filepath.Join(p.dir, "held")
			for _, err := os.Stat(held); err != nil; _, err = os.Stat(held) {
				select {
				case err := <-applied:
					t.Fatalf("the apply ended early: %v", err)
				case <-time.After(20 * time.Millisecond):
				}
			}
			out, err := x.try("plan")
			if err == nil || !regexp.MustCompile(`Operation: +OperationTypeApply`).MatchString(out) {
				t.Errorf("a plan beside the apply was not told who holds the lock: %v\n%s", err, out)
			}
			p.must(os.Remove(held))
			p.must(<-applied)
			x.wantNoChanges()
		})
	}
}
