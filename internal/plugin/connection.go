package plugin

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/provider"
)

// method is a call, by its name in protocol 6.
type method string

const (
	getSchema          method = "GetProviderSchema"
	getIdentitySchemas method = "GetResourceIdentitySchemas"
	validateProvider   method = "ValidateProviderConfig"
	validateResource   method = "ValidateResourceConfig"
	validateData       method = "ValidateDataResourceConfig"
	validateEphemeral  method = "ValidateEphemeralResourceConfig"
	configure          method = "ConfigureProvider"
	upgradeState       method = "UpgradeResourceState"
	upgradeIdentity    method = "UpgradeResourceIdentity"
	moveState          method = "MoveResourceState"
	readResource       method = "ReadResource"
	planChange         method = "PlanResourceChange"
	applyChange        method = "ApplyResourceChange"
	importState        method = "ImportResourceState"
	readData           method = "ReadDataSource"
	openEphemeral      method = "OpenEphemeralResource"
	renewEphemeral     method = "RenewEphemeralResource"
	closeEphemeral     method = "CloseEphemeralResource"
	validateAction     method = "ValidateActionConfig"
	planAction         method = "PlanAction"
	invokeAction       method = "InvokeAction"
	callFunction       method = "CallFunction"
	stop               method = "StopProvider"
)

func (m method) path(protocol int) string {
	if protocol == 6 {
		return "/tfplugin6.Provider/" + string(m)
	}
	switch m {
	case getSchema:
		m = "GetSchema"
	case validateProvider:
		m = "PrepareProviderConfig"
	case validateResource:
		m = "ValidateResourceTypeConfig"
	case validateData:
		m = "ValidateDataSourceConfig"
	case configure:
		m = "Configure"
	case stop:
		m = "Stop"
	}
	return "/tfplugin5.Provider/" + string(m)
}

// maxMessage limits one answer. The plugins' own library sends and takes no more.
const maxMessage = 256 << 20

// connection is the line to one running plugin.
type connection struct {
	source   addr.Provider
	protocol int
	grpc     *grpc.ClientConn
	options  []grpc.CallOption
	child    *process // nil if the plugin was reattached
	close    func()

	closing, crashReported atomic.Bool
}

func newConnection(source addr.Provider, protocol int, conn *grpc.ClientConn, child *process, shutDown func()) *connection {
	c := &connection{source: source, protocol: protocol, grpc: conn, child: child}
	c.options = []grpc.CallOption{grpc.ForceCodecV2(rawCodec{}), grpc.MaxCallRecvMsgSize(maxMessage)}
	c.close = sync.OnceFunc(func() {
		c.closing.Store(true)
		shutDown()
	})
	return c
}

var (
	errInterrupted   = errors.New("tenon was interrupted before the plugin was called")
	errUnimplemented = errors.New("the plugin does not have this call; a newer version of the provider may")
)

// crash is the error of a call whose plugin has died.
type crash struct {
	detail string
	// first is set for the call that is given the plugin's output.
	first bool
}

func (c crash) Error() string { return c.detail }

func (c crash) Is(target error) bool { return c.first && target == provider.ErrCrashed }

// unanswered is the error of a call that the plugin may have acted on.
type unanswered struct{ error }

func (u unanswered) Unwrap() error { return u.error }

// call makes one call. If ctx ends meanwhile, it asks the plugin to stop, and
// goes on waiting: the answer may hold an object that exists by now.
func (c *connection) call(ctx context.Context, m method, request message) (message, error) {
	if ctx.Err() != nil {
		return nil, errInterrupted
	}
	answered := make(chan struct{})
	defer close(answered)
	defer context.AfterFunc(ctx, func() { c.stopUntil(answered) })()
	reachable := !c.closing.Load() && (c.child == nil || !c.child.hasExited())
	var response message
	if err := c.grpc.Invoke(context.Background(), m.path(c.protocol), &request, &response, c.options...); err != nil {
		if err = c.explain(m, err); reachable && !errors.Is(err, errUnimplemented) {
			err = unanswered{err}
		}
		return nil, err
	}
	if !response.valid() {
		return nil, unanswered{fmt.Errorf("its answer to %s is malformed", m)}
	}
	return response, nil
}

// stopUntil repeats itself, since a stop affects only the calls that the
// plugin has already begun, and may overtake the one that it is meant for.
func (c *connection) stopUntil(answered <-chan struct{}) {
	for pause := 250 * time.Millisecond; ; pause *= 4 {
		_ = c.grpc.Invoke(context.Background(), stop.path(c.protocol), new(message), new(message), c.options...)
		select {
		case <-answered:
			return
		case <-time.After(pause):
		}
	}
}

func (c *connection) explain(m method, err error) error {
	switch code := status.Code(err); {
	case c.closing.Load():
		return errClosed
	case code == codes.Unimplemented:
		return fmt.Errorf("%s: %w", m, errUnimplemented)
	case code == codes.ResourceExhausted:
		return fmt.Errorf("%s: a message to or from the plugin is too large (%s). The limit is %d MiB, and 4 MiB in old plugins; "+
			"split the object, or give large content by a file's name", m, status.Convert(err).Message(), maxMessage>>20)
	case c.child != nil && (code == codes.Unavailable || code == codes.Internal || code == codes.Canceled):
		select {
		case <-c.child.drained:
			return c.crash(m)
		case <-time.After(3 * time.Second):
		}
	}
	return fmt.Errorf("%s: %s", m, status.Convert(err).Message())
}

// crash gives the plugin's output to the first call that finds it dead.
func (c *connection) crash(m method) error {
	if c.crashReported.Swap(true) {
		return crash{detail: fmt.Sprintf("The plugin for %s had crashed, so this call has no result.", c.source.Short())}
	}
	return crash{first: true, detail: fmt.Sprintf("The plugin for %s ended (%s) without answering %s. Unless the system killed it, this is a bug in the provider; report it to its maintainers.%s",
		c.source.Short(), c.child.cmd.ProcessState, m, c.child.output.report())}
}
