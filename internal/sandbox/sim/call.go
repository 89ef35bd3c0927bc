// Package sim is what the sandbox's clouds share: the store, the clock, faults,
// tokens, and the World that turns an HTTP request into one atomic Call.
package sim

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/google/uuid"
)

// aliasSuffix is under a top-level domain that is reserved for testing.
const aliasSuffix = ".tenon.test"

// Alias is the name that clients are given for a real host. It exists nowhere
// but in the sandbox's proxy, so a client that ignores the proxy reaches
// nothing. Handlers always see the real name.
func Alias(host string) string { return host + aliasSuffix }

// Cloud is one simulated cloud.
type Cloud interface {
	// Serves reports whether a real host name, in lower case, is this cloud's.
	Serves(host string) bool
	// Handle answers a call. If it returns an error, its writes are undone.
	Handle(c *Call) (Reply, error)
	// Refusal puts an error in the cloud's own shape. The World's own errors
	// have no Code: it follows from their Status.
	Refusal(c *Call, err *Error) Reply
	// Env is the variables that point the cloud's clients at the sandbox.
	Env() map[string]string
	// Trials lists what the cloud's workloads need. The call, which is no
	// request, is on a copy of the store, where it may put stand-ins.
	Trials(c *Call) ([]Trial, error)
}

// Call is one request. It has the store to itself until it is answered.
type Call struct {
	*Tx
	Method string
	Host   string // the real name: lower case, with no port or alias suffix
	Path   string // unescaped
	Query  url.Values
	Header http.Header
	Body   []byte
	// Origin is the scheme and host as the client wrote them, for links.
	Origin string
	// Token is nil unless the request has a valid bearer token.
	Token  *Token
	Now    time.Time
	Faults Faults
	// Declared is what the commands that use the sandbox have in their configurations.
	Declared Declared
	// UnknownRole is set by a handler that refuses a caller who holds a role with
	// unknown permissions. The refusal names it in UnknownRoleHeader.
	UnknownRole string
	// Doubt is set by a handler that lets a workload through without knowing that
	// the real cloud would. It says why. If the call succeeds, its attempt is Untried.
	Doubt string
	// Notes are filled in by the handler.
	Notes Notes

	behind bool // see Misses
}

// UnknownRoleHeader tells the probe that the real cloud might have allowed a
// call. Its value is escaped as in a URL's query.
const UnknownRoleHeader = "Tenon-Unknown-Role"

// Decode reads the JSON body into v, with numbers in open documents as
// json.Number. An empty body leaves v as it is.
func (c *Call) Decode(v any) error {
	if len(bytes.TrimSpace(c.Body)) == 0 {
		return nil
	}
	if err := decodeJSON(c.Body, v); err != nil {
		return Errorf(http.StatusBadRequest, "", "The request's body is not valid: %v.", err)
	}
	return nil
}

func decodeJSON(data []byte, v any) error {
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.UseNumber()
	if err := dec.Decode(v); err != nil {
		return err
	}
	if _, err := dec.Token(); !errors.Is(err, io.EOF) {
		return errors.New("text follows the JSON value")
	}
	return nil
}

// Unimplemented refuses a route that the sandbox lacks. It is a 400 because
// plugins retry a 5xx until they time out, and take a 404 for a missing object.
func (c *Call) Unimplemented() *Error {
	return Errorf(http.StatusBadRequest, "", "The tenon sandbox does not implement %s https://%s%s.", c.Method, c.Host, c.Path)
}

// NewUUID is an ID that this store has not given out before. The sequence is
// the same in every sandbox.
func (tx *Tx) NewUUID() string {
	return StableUUID(fmt.Sprint("sequence ", tx.Next("uuid")))
}

// StableUUID is an ID that depends on name alone.
func StableUUID(name string) string {
	return uuid.NewSHA1(uuid.NameSpaceURL, []byte(name)).String()
}

// Page cuts sorted keys down to the page after the key `after`, which is empty
// for the first. It returns the `after` of the next page, empty on the last.
// Faults may make pages smaller than size.
func (c *Call) Page(keys []string, after string, size int) (page []string, next string) {
	if c.Faults.Page > 0 {
		size = min(size, c.Faults.Page)
	}
	start, found := slices.BinarySearch(keys, after)
	if found {
		start++
	}
	if page = keys[start:]; size > 0 && len(page) > size {
		return page[:size], page[size-1]
	}
	return page, ""
}

// Reply is an answer.
type Reply struct {
	Status int // 0 means 200
	Header http.Header
	// Body is sent as it is if it is a []byte, as nothing if nil, else as JSON.
	Body any
}

// OK answers 200 with body.
func OK(body any) (Reply, error) { return Reply{Body: body}, nil }

// Error is a refusal.
type Error struct {
	Status  int
	Code    string // such as ResourceGroupNotFound or NOT_FOUND
	Message string
	Header  http.Header
}

// Errorf makes an Error.
func Errorf(status int, code, format string, args ...any) *Error {
	return &Error{Status: status, Code: code, Message: fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string { return fmt.Sprintf("%d %s: %s", e.Status, e.Code, e.Message) }
