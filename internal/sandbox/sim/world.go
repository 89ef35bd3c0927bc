package sim

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	maxBody = 4 << 20 // ARM's limit
	// maxLogBytes bounds the request log of a sandbox that runs for days.
	maxLogBytes = 32 << 20
)

// World serves clouds over one store. Set its fields before the first request.
type World struct {
	Store  *Store
	Clouds []Cloud
	Clock  Clock
	// Observe, if set, is called once a request has taken effect and before it
	// is answered, from many goroutines.
	Observe func(Request)

	mu       sync.Mutex
	faults   Faults
	attempts map[string]*attempts
	buckets  buckets
	behind   map[string]bool // whether the next request for a URL goes to a stale replica
	log      []Request
	logBytes int
	usage    recorder

	// configurations are keyed by command, and declared joins them.
	configurations map[string]Configuration
	declared       Declared
}

// Request is an entry in the request log.
type Request struct {
	Method    string
	Host      string // the real name
	Path      string
	Query     url.Values
	Body      string
	Principal string // empty without a valid token
	Status    int
	Injected  bool // a fault answered, not a handler
}

func (r Request) String() string {
	return fmt.Sprintf("%d %s %s%s", r.Status, r.Method, r.Host, r.Path)
}

// SetFaults switches faults on or off from the next request.
func (w *World) SetFaults(f Faults) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.faults, w.attempts, w.buckets = f, map[string]*attempts{}, buckets{}
	w.behind = map[string]bool{}
}

// Travel waits for some round trips of the latency fault, or until the client has gone.
func (w *World) Travel(ctx context.Context, trips int) {
	w.mu.Lock()
	latency := w.faults.Latency
	w.mu.Unlock()
	if latency == 0 {
		return
	}
	select {
	case <-time.After(time.Duration(trips) * latency):
	case <-ctx.Done():
	}
}

// Requests lists the requests answered so far, oldest first.
func (w *World) Requests() []Request {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.log)
}

// Serves reports whether a host, real or an alias, belongs to one of the clouds.
func (w *World) Serves(hostPort string) bool { return w.cloudOf(RealHost(hostPort)) != nil }

// RealHost is the name that handlers see for a host that a client wrote.
func RealHost(hostPort string) string {
	host := strings.ToLower((&url.URL{Host: hostPort}).Hostname())
	return strings.TrimSuffix(host, aliasSuffix)
}

func (w *World) cloudOf(host string) Cloud {
	for _, cloud := range w.Clouds {
		if cloud.Serves(host) {
			return cloud
		}
	}
	return nil
}

// ServeHTTP answers a request for any of the clouds' hosts.
func (w *World) ServeHTTP(out http.ResponseWriter, r *http.Request) {
	c := w.newCall(r)
	cloud := w.cloudOf(c.Host)
	if cloud == nil {
		http.Error(out, NoRoute(c.Host), http.StatusForbidden)
		return
	}
	var reply Reply
	var err error
	injected := false
	if c.Body, err = io.ReadAll(http.MaxBytesReader(out, r.Body, maxBody)); err != nil {
		err = Errorf(http.StatusRequestEntityTooLarge, "", "The request's body is cut off or over %d bytes.", maxBody)
	} else if fault := w.disturb(c); fault != nil {
		err, injected = fault, true
	} else {
		w.chooseReplica(c)
		reply, err = w.handle(cloud, c)
	}
	if err != nil {
		reply = refuse(cloud, c, err)
	}
	reply.Status = cmp.Or(reply.Status, http.StatusOK)
	w.record(c, reply.Status, injected)
	w.Travel(r.Context(), 1)
	if c.Doubt != "" && err == nil {
		out.Header().Set(DoubtHeader, url.QueryEscape(c.Doubt))
	}
	reply.send(out)
}

// NoRoute is what a client is told about a host outside the sandbox.
func NoRoute(host string) string {
	return fmt.Sprintf("The tenon sandbox does not simulate %q, and never passes a request on.", host)
}

func (w *World) newCall(r *http.Request) *Call {
	c := &Call{
		Method: r.Method, Host: RealHost(r.Host), Path: r.URL.Path, Query: r.URL.Query(),
		Header: r.Header, Origin: "https://" + r.Host, Now: w.Clock.Now(),
	}
	c.Declared = w.declaredNow()
	if r.TLS == nil {
		c.Origin = "http://" + r.Host
	}
	if scheme, signed, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		c.Token, _ = Verify(signed, c.Now)
	}
	return c
}

// disturb spares requests without a token, since plugins do not retry sign-in
// and discovery.
func (w *World) disturb(c *Call) *Error {
	w.mu.Lock()
	defer w.mu.Unlock()
	c.Faults = w.faults
	if c.Token == nil {
		return nil
	}
	if refusal := w.buckets.take(c); refusal != nil {
		return refusal
	}
	if w.faults.Throttle+w.faults.Errors == 0 {
		return nil
	}
	request := c.Method + " " + c.Host + c.Path
	if w.attempts[request] == nil {
		w.attempts[request] = &attempts{}
	}
	return w.faults.strike(request, w.attempts[request])
}

func (w *World) handle(cloud Cloud, c *Call) (reply Reply, err error) {
	// A dropped connection would be retried for minutes, and would hide the bug.
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("a bug in the handler of %s %s: %v", c.Method, c.Path, p)
		}
	}()
	err = w.Store.Update(func(tx *Tx) (err error) {
		w.usage.begin(tx)
		c.Tx = tx
		defer func() { c.Tx = nil }()
		reply, err = cloud.Handle(c)
		return err
	})
	if !c.Notes.Deployer || len(c.Notes.Needs)+len(c.Notes.Unknown) == 0 {
		return reply, err
	}
	// An update of its own, since a refusal undoes the handler's.
	unrecorded := w.Store.Update(func(tx *Tx) error {
		w.usage.add(tx, c, err == nil)
		return nil
	})
	return reply, cmp.Or(unrecorded, err)
}

func refuse(cloud Cloud, c *Call, err error) Reply {
	refusal, ok := errors.AsType[*Error](err)
	if !ok {
		refusal = Errorf(http.StatusBadRequest, "", "The tenon sandbox failed: %v.", err)
	}
	reply := cloud.Refusal(c, refusal)
	reply.Status = cmp.Or(reply.Status, refusal.Status)
	if reply.Header == nil {
		reply.Header = http.Header{}
	}
	maps.Copy(reply.Header, refusal.Header)
	if c.UnknownRole != "" {
		reply.Header.Set(UnknownRoleHeader, url.QueryEscape(c.UnknownRole))
	}
	return reply
}

func (w *World) record(c *Call, status int, injected bool) {
	r := Request{Method: c.Method, Host: c.Host, Path: c.Path, Query: c.Query, Body: string(c.Body), Status: status, Injected: injected}
	if c.Token != nil {
		r.Principal = c.Token.Principal
	}
	w.mu.Lock()
	w.log = append(w.log, r)
	for w.logBytes += r.size(); w.logBytes > maxLogBytes; w.log = w.log[1:] {
		w.logBytes -= w.log[0].size()
	}
	w.mu.Unlock()
	if w.Observe != nil {
		w.Observe(r)
	}
}

// size is roughly the memory that the entry takes.
func (r Request) size() int { return 512 + len(r.Path) + len(r.Body) }

func (r Reply) send(out http.ResponseWriter) {
	body, raw := r.Body.([]byte)
	if !raw && r.Body != nil {
		var err error
		if body, err = json.Marshal(r.Body); err != nil {
			http.Error(out, "The tenon sandbox failed: "+err.Error(), http.StatusBadRequest)
			return
		}
		out.Header().Set("Content-Type", "application/json; charset=utf-8")
	}
	maps.Copy(out.Header(), r.Header)
	out.WriteHeader(r.Status)
	_, _ = out.Write(body) // The client may have gone.
}
