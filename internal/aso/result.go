package aso

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/tenon-iac/tenon/internal/cloud/arm"
)

// Outcome says when an object needs its next step.
type Outcome int

// The outcomes. The object's Ready condition has the details.
const (
	// Ready needs a step only to look for drift.
	Ready Outcome = iota
	// Released means that the object may go: its finalizer is off.
	Released
	// UnderWay needs the next step after Result.After, once the object is stored.
	UnderWay
	// Disturbed met a fault that waiting may be enough to mend.
	Disturbed
	// Waiting needs a change in something that the Resolver was asked for.
	Waiting
	// Blocked needs someone to change something else, such as Azure.
	Blocked
	// Stopped needs a change in the object.
	Stopped
)

// Result is how a step ended.
type Result struct {
	Outcome Outcome
	// After is the least wait before the next step.
	After time.Duration
	// Notices are things that the user should know even of a ready object.
	Notices []Notice
}

// Notice is a warning about an object.
type Notice struct{ Reason, Message string }

// halt ends a step before the object is ready.
type halt struct {
	outcome         Outcome
	reason, message string
	after           time.Duration
	// unlikely marks a refusal that will probably stand until the object changes.
	unlikely bool
}

func (h *halt) Error() string { return h.message }

func halted(outcome Outcome, reason, format string, args ...any) *halt {
	return &halt{outcome: outcome, reason: reason, message: fmt.Sprintf(format, args...)}
}

func stopped(format string, args ...any) *halt {
	return halted(Stopped, ReasonFailedPermanently, format, args...)
}

// Refusal is an error with which a Resolver or a Connector says that trying
// again will not help until what it was asked for changes.
func Refusal(reason, format string, args ...any) error {
	return halted(Waiting, reason, format, args...)
}

func (h *halt) severity() Severity {
	switch h.outcome {
	case UnderWay:
		return Info
	case Stopped:
		return Error
	}
	return Warning
}

// classify sorts any error of a step.
func classify(err error) *halt {
	if h, ok := errors.AsType[*halt](err); ok {
		return h
	}
	h := &halt{outcome: Blocked, reason: ReasonFailed, message: err.Error(), after: arm.RetryAfter(err)}
	refusal, answered := errors.AsType[*arm.Error](err)
	if answered {
		// The cause comes first, since kubectl shows it in a table.
		h.reason = cmp.Or(refusal.Code, ReasonFailed)
		h.message = fmt.Sprintf("%s (%s %s)", refusal.Cause(), refusal.Method, refusal.Path)
	}
	h.message = strings.Join(strings.Fields(h.message), " ") // kubectl shows only one line.
	_, network := errors.AsType[net.Error](err)
	switch {
	case network, errors.Is(err, context.DeadlineExceeded), arm.Busy(err), answered && refusal.Status >= http.StatusInternalServerError,
		arm.HasStatus(err, http.StatusRequestTimeout, http.StatusPreconditionFailed, http.StatusTooManyRequests),
		arm.HasCode(err, "PrincipalNotFound", "FailedIdentityOperation", "InternalServerError", "ResourceGroupBeingDeleted"),
		arm.HasCode(err, "OperationNotAllowed") && strings.Contains(h.message, "in progress"):
		h.outcome = Disturbed
	case arm.HasCode(err, finalCodes...):
		h.outcome = Stopped
	case answered && !arm.Retryable(err):
		// Many services answer 400 for a fault that passes.
		h.unlikely = true
	}
	return h
}

// finalCodes are the errors that ASO, too, takes for mistakes in the request.
var finalCodes = []string{
	"InvalidGatewaySize", "InvalidGatewaySkuProvidedForGatewayVpnType", "InvalidRequestContent", "InvalidResourceType",
	"InvalidTemplate", "InvalidValuesForRequestParameters", "K8sVersionNotSupported", "LocationRequired",
	"MissingRequiredParameter", "PasswordTooLong", "PrivateIPAddressInReservedRange", "PrivateIPAddressNotInSubnet",
	"PropertyChangeNotAllowed", "PublicIpForGatewayIsRequired",
}
