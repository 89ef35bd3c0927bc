package project

import (
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/tenon-iac/tenon/internal/config"
	"github.com/tenon-iac/tenon/internal/diag"
	"github.com/tenon-iac/tenon/internal/encryption"
	"github.com/tenon-iac/tenon/internal/state"
)

// keyring is the encryption of one root module. It is evaluated at first use, so
// a command that opens no state or plan needs no passphrase.
type keyring struct {
	root    *config.Config
	ciphers func() (*encryption.Ciphers, hcl.Diagnostics)
}

// encryptAs makes a root module's encryption the one that states and plans are opened with.
func (p *Project) encryptAs(root *config.Config) {
	if p.keyring != nil && p.keyring.root == root {
		return
	}
	options := encryption.Options{Blocks: root.Module.Encryption, Evaluate: root.EvaluateEarly, Env: p.env, Sandbox: p.options.Cloud.Sandbox}
	p.keyring = &keyring{root, sync.OnceValues(func() (*encryption.Ciphers, hcl.Diagnostics) { return encryption.New(options) })}
}

// ciphers reads the root module if the command has not. A mistake there matters only
// beside an encryption block: -state and saved plans do not otherwise need the module.
func (p *Project) ciphers() (*encryption.Ciphers, hcl.Diagnostics) {
	p.findingKeys.Lock()
	defer p.findingKeys.Unlock()
	if p.keyring == nil {
		workspace, _ := p.Workspace() // whatever opens the state reports a bad one
		// Diagnostics must quote a saved plan's files, not those of the same names on disk.
		loader := p.unlistedLoader(p.options.Vars, workspace)
		loader.ReadOnly = true
		root, diags := loader.LoadRoot(p.env.Dir)
		if diags.HasErrors() && root.Module.Encryption != nil {
			return nil, diags
		}
		if len(diags) == 0 {
			p.parsedForKeys = loader.Sources()
		}
		p.encryptAs(root)
	}
	return p.keyring.ciphers()
}

func (p *Project) planCipher() (state.Cipher, error) {
	ciphers, diags := p.ciphers()
	if diags.HasErrors() {
		return nil, diags
	}
	return ciphers.Plan, nil
}

// chooseEncryption keeps, for a saved plan, the directory's settings, which opened the
// plan. The plan's own count where the directory has none, lest a new state be left in the clear.
func (r *Run) chooseEncryption() {
	if r.saved == nil || r.keyring == nil || r.keyring.root.Module.Encryption == nil && r.config.Module.Encryption != nil {
		r.encryptAs(r.config)
	}
}

// ParseState reads a state that the user names, to show it or to store it. It may be
// in the clear, as "state pull" prints it, or encrypted, as backups are.
func (p *Project) ParseState(name string, file []byte) (*state.State, hcl.Diagnostics) {
	const summary = "Failed to read the state file"
	if _, encrypted := state.Encrypted(file); encrypted {
		ciphers, diags := p.ciphers()
		if diags.HasErrors() {
			return nil, diags
		}
		plain, _, err := state.Decrypt(ciphers.State, name, file)
		if err != nil {
			return nil, diag.FromError(summary, err)
		}
		file = plain
	}
	s, err := state.Parse(name, file)
	return s, diag.FromError(summary, err)
}
