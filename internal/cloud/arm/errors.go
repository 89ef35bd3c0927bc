package arm

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Error is ARM's refusal of a request, or the failure of a long operation.
type Error struct {
	Method, Path string `json:"-"`
	// Status is the HTTP status, or 0 for an operation that failed.
	Status     int           `json:"-"`
	RetryAfter time.Duration `json:"-"`

	Code    string  `json:"code"`
	Message string  `json:"message"`
	Details []Error `json:"details"`

	// foreign marks an answer that is not JSON, and so may not be ARM's.
	foreign bool
}

func (e *Error) Error() string {
	outcome := "the operation failed"
	if e.Status != 0 {
		outcome = strconv.Itoa(e.Status)
	}
	return fmt.Sprintf("%s %s: %s %s", e.Method, e.Path, outcome, e.explain())
}

func (e *Error) explain() string { return strings.TrimPrefix(e.Code+": "+e.Cause(), ": ") }

// Cause is ARM's message, with those of its details.
func (e *Error) Cause() string {
	text := e.Message
	for _, detail := range e.Details {
		text += " (" + detail.explain() + ")"
	}
	return text
}

func (e *Error) hasCode(codes []string) bool {
	return slices.ContainsFunc(codes, func(code string) bool { return strings.EqualFold(code, e.Code) }) ||
		slices.ContainsFunc(e.Details, func(detail Error) bool { return detail.hasCode(codes) })
}

// parseError reads an error body. Some services leave out the envelope.
func parseError(body []byte) *Error {
	var wrapped struct{ Error *Error }
	e := &Error{}
	if _ = json.Unmarshal(body, &wrapped); wrapped.Error != nil {
		return wrapped.Error
	}
	_ = json.Unmarshal(body, e) // what is not JSON has only its status to tell
	return e
}

// HasCode reports whether err is an Error with one of the codes, in itself or its details.
func HasCode(err error, codes ...string) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.hasCode(codes)
}

// HasStatus reports whether err is an Error with one of the HTTP statuses.
func HasStatus(err error, statuses ...int) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && slices.Contains(statuses, e.Status)
}

// NotFound reports whether ARM said that the resource, or a parent of it, does
// not exist. A subscription that the caller cannot see, a type that the cloud
// lacks and a proxy's error page are not such answers: taking them for one would
// drop everything from state.
func NotFound(err error) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Status == http.StatusNotFound && !e.foreign && !HasCode(err,
		"SubscriptionNotFound", "MissingSubscription", "SubscriptionNotRegistered", "MissingSubscriptionRegistration",
		"InvalidResourceType", "InvalidResourceNamespace", "ResourceTypeNotSupported", "NoRegisteredProviderFound")
}

// Busy reports whether another operation is in the way, so that the same request will work later.
func Busy(err error) bool {
	// DNS has no code of its own for this.
	if HasCode(err, "Conflict") && strings.Contains(err.Error(), "Another operation is pending") {
		return true
	}
	return HasCode(err, "AnotherOperationInProgress", "RetryableError", "RetryableErrorDueToAnotherOperation",
		"ReferencedResourceNotProvisioned", "StorageAccountOperationInProgress", "ServerBusy", "ServiceBusy",
		"ConflictingServerOperation", "ServerIsBusy", "ServerBusyWithOtherOperation",
		"ConcurrentFederatedIdentityCredentialsWritesForSingleManagedIdentity")
}

// passing reports whether err is a fault of the service or the network that may soon be over.
func passing(err error) bool {
	if e, ok := errors.AsType[*url.Error](err); ok && !errors.As(err, new(signInError)) {
		return e.Op != "parse"
	}
	return HasStatus(err, http.StatusRequestTimeout, http.StatusInternalServerError,
		http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout)
}

// invited reports whether a request may be sent again: ARM's contract also has
// a client repeat whatever was answered with Retry-After.
// A new storage account refuses its first uses. That is not Busy, whose retries
// have no bound, because an account whose creation failed says the same for ever.
func invited(err error) bool {
	return passing(err) || RetryAfter(err) > 0 || HasCode(err, "StorageAccountIsNotProvisioned")
}

// Retryable sorts errors for a caller that reconciles for ever: true if the
// same request may work once the world has changed, false if someone must
// change the request. Client.Do retries only the short-lived among these.
func Retryable(err error) bool {
	e, ok := errors.AsType[*Error](err)
	switch {
	case !ok:
		return passing(err) || errors.As(err, new(signInError))
	case HasCode(err, "RequestDisallowedByPolicy", "PropertyChangeNotAllowed"):
		return false
	}
	return e.Status != http.StatusBadRequest || e.RetryAfter > 0 || Busy(err) ||
		HasCode(err, "PrincipalNotFound", "InvalidResourceReference", "RoleDefinitionDoesNotExist")
}

// RetryAfter is how long ARM asked the caller to wait after err, or zero.
func RetryAfter(err error) time.Duration {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.RetryAfter
	}
	return 0
}

// longestWait is the most that ARM's contract lets a service ask for.
const longestWait = 10 * time.Minute

func retryAfter(h http.Header) time.Duration {
	var wait time.Duration
	if n, err := strconv.ParseInt(h.Get("Retry-After-Ms"), 10, 32); err == nil {
		wait = time.Duration(n) * time.Millisecond
	} else if n, err := strconv.ParseInt(h.Get("Retry-After"), 10, 32); err == nil {
		wait = time.Duration(n) * time.Second
	} else if at, err := http.ParseTime(h.Get("Retry-After")); err == nil {
		wait = time.Until(at)
	}
	return min(max(wait, 0), longestWait)
}
