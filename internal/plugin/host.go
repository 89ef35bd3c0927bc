// Package plugin runs Terraform provider plugins, of protocols 5 and 6, behind
// the provider interface.
//
// The protocols' generated Go code is internal to terraform-plugin-go, so
// messages are read and written here by field number. That also lets a schema
// stay in its wire form until one of its types is used.
package plugin

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/hashicorp/go-hclog"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/provider"
)

// Options say where plugins are and how they run.
type Options struct {
	// Find gives the path of a provider's program.
	Find func(addr.Provider) (path string, err error)
	// Env is the plugins' whole environment. The host also
	// reads TF_REATTACH_PROVIDERS and the TF_LOG variables from it.
	Env []string
	// Dir is the plugins' working directory; "" means this process's.
	Dir string
	// Log receives the plugins' logs, at the level of TF_LOG_PROVIDER, else of
	// TF_LOG, else all of them. Nil turns them off at their source.
	Log io.Writer
}

// Host starts plugins, and sees to it that none outlives it. It is safe for
// concurrent use.
type Host struct {
	options  Options
	logger   hclog.Logger
	attached []attachment

	mu       sync.Mutex
	closed   bool
	catalogs map[addr.Provider]*catalogSlot
	running  map[*connection]struct{}

	// prestarts counts the calls of Prestart that are at work, and cancels ends them.
	prestarts sync.WaitGroup
	cancels   []context.CancelFunc
}

// catalogSlot lets the first instance of a plugin fetch the schema for all.
type catalogSlot struct {
	mu      sync.Mutex
	catalog *catalog
	// early, or earlyErr, is what Prestart has left for the first call of Start.
	early    *instance
	earlyErr error
}

// NewHost starts nothing yet. It fails if TF_REATTACH_PROVIDERS is malformed.
func NewHost(o Options) (*Host, error) {
	attached, err := parseAttachments(lookup(o.Env, "TF_REATTACH_PROVIDERS"))
	if err != nil {
		return nil, err
	}
	return &Host{
		options: o, logger: newLogger(o), attached: attached,
		catalogs: map[addr.Provider]*catalogSlot{}, running: map[*connection]struct{}{},
	}, nil
}

// Start is a provider.Factory. The result is also a provider.Mover, Functions
// and Opener. Instances of one plugin share its schema, so after the first,
// an instance has no process until it is called.
func (h *Host) Start(ctx context.Context, source addr.Provider) (provider.Provider, error) {
	slot := h.slotOf(source)
	slot.mu.Lock()
	defer slot.mu.Unlock()
	p, err := slot.early, slot.earlyErr
	slot.early, slot.earlyErr = nil, nil
	if p == nil && err == nil {
		p, err = h.newInstance(ctx, source, slot)
	}
	if err != nil {
		return nil, err
	}
	return p, nil
}

// Prestart begins to start a plugin that will probably be wanted, and returns at once.
// If that fails, only a call of Start hears of it.
func (h *Host) Prestart(ctx context.Context, source addr.Provider) {
	slot := h.slotOf(source)
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closed {
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	h.cancels = append(h.cancels, cancel)
	h.prestarts.Go(func() {
		slot.mu.Lock()
		defer slot.mu.Unlock()
		if slot.catalog == nil {
			slot.early, slot.earlyErr = h.newInstance(ctx, source, slot)
		}
	})
}

func (h *Host) slotOf(source addr.Provider) *catalogSlot {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.catalogs[source] == nil {
		h.catalogs[source] = &catalogSlot{}
	}
	return h.catalogs[source]
}

// newInstance fetches the schema, unless the slot has it. The caller holds the slot's lock.
func (h *Host) newInstance(ctx context.Context, source addr.Provider, slot *catalogSlot) (*instance, error) {
	p := &instance{host: h, source: source, catalog: slot.catalog}
	if p.catalog != nil {
		return p, nil
	}
	conn, err := h.connect(ctx, source)
	if err != nil {
		return nil, err
	}
	if slot.catalog, err = fetchCatalog(ctx, conn); err != nil {
		h.disconnect(conn)
		return nil, fmt.Errorf("reading the schema of %s: %w", source.Short(), err)
	}
	p.catalog, p.conn = slot.catalog, conn
	return p, nil
}

// Reattached reports whether TF_REATTACH_PROVIDERS names the provider, which
// then needs no installing.
func (h *Host) Reattached(source addr.Provider) bool { return h.attachmentOf(source) != nil }

var errClosed = errors.New("the plugin has been shut down")

func (h *Host) connect(ctx context.Context, source addr.Provider) (*connection, error) {
	conn, err := h.open(ctx, source)
	if err != nil {
		return nil, err
	}
	h.mu.Lock()
	closed := h.closed
	h.running[conn] = struct{}{}
	h.mu.Unlock()
	if closed {
		h.disconnect(conn)
		return nil, errClosed
	}
	return conn, nil
}

func (h *Host) open(ctx context.Context, source addr.Provider) (*connection, error) {
	if a := h.attachmentOf(source); a != nil {
		return a.dial(ctx, source)
	}
	if h.options.Find == nil {
		return nil, fmt.Errorf(`the provider %s is not installed; run "tenon init"`, source.Short())
	}
	path, err := h.options.Find(source)
	if err != nil {
		return nil, err
	}
	return h.launch(ctx, source, path)
}

func (h *Host) disconnect(conn *connection) {
	conn.close()
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.running, conn)
}

// Close ends every plugin that still runs, and waits until they are gone.
// Calls in flight fail.
func (h *Host) Close() {
	var closing sync.WaitGroup
	h.mu.Lock()
	h.closed = true
	for _, cancel := range h.cancels {
		cancel()
	}
	for conn := range h.running {
		closing.Go(func() { h.disconnect(conn) })
	}
	h.mu.Unlock()
	closing.Wait()
	h.prestarts.Wait()
}
