// Package gcp calls Google Cloud's JSON APIs: credentials, retries, paging and
// long-running operations. It knows nothing about resource types.
package gcp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"golang.org/x/oauth2"
)

const (
	// maxAttempts is about 50 seconds of failures.
	maxAttempts = 9
	// patientAttempts is about three minutes, and never under 80 seconds. Google's
	// rate quotas are refilled by the minute.
	patientAttempts = 17
	// maxResponse is far above any resource or page, and far below what would hurt.
	maxResponse = 32 << 20
)

// Client sends requests as one identity. It is safe for concurrent use.
type Client struct {
	config    Config
	endpoints map[Service]string
	tokens    func() (oauth2.TokenSource, error)
	http      *http.Client
	// enabled holds the names that NoteEnabled was given.
	enabled sync.Map
}

// New makes a client. Credentials are looked for at the first request, so a
// plan that reads nothing needs none.
func New(config Config) (*Client, error) {
	endpoints, err := resolveEndpoints(config.Endpoints)
	if err != nil {
		return nil, err
	}
	config.Timeout = cmp.Or(config.Timeout, 2*time.Minute)
	config.FirstDelay = cmp.Or(config.FirstDelay, firstDelay)
	if config.Transport == nil {
		config.Transport = http.DefaultTransport
	}
	c := &Client{config: config, endpoints: endpoints}
	c.useTokens(c.tokenSource)
	return c, nil
}

func (c *Client) useTokens(find func() (oauth2.TokenSource, error)) {
	c.tokens = sync.OnceValues(find)
	c.http = &http.Client{Transport: authorizer{c}, Timeout: c.config.Timeout, CheckRedirect: sameOrigin}
}

// Token is a current access token.
func (c *Client) Token() (string, error) {
	source, err := c.tokens()
	if err != nil {
		return "", credentialsError{err}
	}
	token, err := source.Token()
	if err != nil {
		return "", credentialsError{err}
	}
	return token.AccessToken, nil
}

// HTTP is the signed client beneath Do, for bodies that are not JSON. It does
// not retry, and follows no redirect to another host.
func (c *Client) HTTP() *http.Client { return c.http }

// Endpoint is the base URL of a service, with a final slash.
func (c *Client) Endpoint(service Service) string { return c.endpoints[service] }

// NoteEnabled says that an API, such as pubsub.googleapis.com, has just been
// turned on. For some minutes it may still answer that it is off.
func (c *Client) NoteEnabled(api string) { c.enabled.Store(api, true) }

// attempts is how often to try a request that fails with err.
func (c *Client) attempts(err error) int {
	if e, ok := errors.AsType[*Error](err); ok {
		if _, justEnabled := c.enabled.Load(e.disabled); justEnabled || e.throttled() {
			return patientAttempts
		}
	}
	if transient(err) {
		return maxAttempts
	}
	return 1
}

// Request is one call of a JSON API.
type Request struct {
	Method  string // GET if empty
	Service Service
	// Name is the unescaped path below the service, such as projects/p/topics/t.
	Name string
	// Leaf, if set, is one more segment, which may hold slashes: a stored object's name.
	Leaf string
	// Verb is a custom method, such as getIamPolicy.
	Verb  string
	Query url.Values
	Body  any
	// Project pays under UserProjectOverride. The default is the one in Name.
	Project string
}

// Do sends a request, repeating it while the failure is transient, and decodes
// the answer into out unless that is nil. Numbers in open documents are
// json.Number. A refusal by the service is an *Error.
func (c *Client) Do(ctx context.Context, req Request, out any) error {
	target, err := c.url(req)
	if err != nil {
		return err
	}
	var body []byte
	if req.Body != nil {
		if body, err = json.Marshal(req.Body); err != nil {
			return err
		}
	}

	pace, inDoubt := c.Backoff(), false
	for attempt := 1; ; attempt++ {
		answer, err := c.send(ctx, req, target, body)
		if err == nil && out != nil && len(answer) == 0 && cmp.Or(req.Method, http.MethodGet) == http.MethodGet {
			return fmt.Errorf("the answer about %s is empty", req.Name)
		}
		if err == nil {
			return decode(answer, req, out)
		}
		var after time.Duration
		refusal, refused := errors.AsType[*Error](err)
		if refused {
			refusal.Repeated, after = inDoubt, refusal.retryAfter
		}
		if attempt >= c.attempts(err) || pace.WaitAtLeast(ctx, after) != nil {
			return err
		}
		inDoubt = inDoubt || InDoubt(err)
	}
}

func (c *Client) url(req Request) (string, error) {
	path, err := escapeName(req.Name, req.Leaf)
	if err != nil {
		return "", err
	}
	if req.Verb != "" {
		path += ":" + req.Verb
	}
	if len(req.Query) > 0 {
		path += "?" + req.Query.Encode()
	}
	return c.endpoints[req.Service] + path, nil
}

func (c *Client) send(ctx context.Context, req Request, target string, body []byte) ([]byte, error) {
	httpReq, err := http.NewRequestWithContext(ctx, req.Method, target, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	for name, value := range map[string]string{
		"Content-Type":          "application/json",
		"User-Agent":            c.config.UserAgent,
		"X-Goog-Request-Reason": c.config.RequestReason,
		"X-Goog-User-Project":   c.payer(req),
	} {
		if value != "" {
			httpReq.Header.Set(name, value)
		}
	}
	resp, err := c.http.Do(httpReq)
	if err != nil {
		if cause, ok := errors.AsType[credentialsError](err); ok {
			return nil, cause
		}
		return nil, err
	}
	defer resp.Body.Close()
	if resp.StatusCode >= http.StatusMultipleChoices {
		return nil, refusalOf(req, resp)
	}
	answer, err := io.ReadAll(io.LimitReader(resp.Body, maxResponse+1))
	if len(answer) > maxResponse {
		err = fmt.Errorf("it is larger than the limit of %d MiB; check the endpoint and the proxy", maxResponse>>20)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the answer about %s: %w", req.Name, err)
	}
	return answer, nil
}

// refusalOf keeps a 404 that the API did not write from passing for a missing
// resource. A wrong endpoint would otherwise empty the state.
func refusalOf(req Request, resp *http.Response) error {
	refusal := ReadError(resp)
	if refusal.bare && refusal.Code == http.StatusNotFound {
		return fmt.Errorf("the 404 for %s is not the API's own; check %s_custom_endpoint, %s and any proxy: %s",
			req.Name, req.Service, req.Service.EndpointVariable(), refusal.Message)
	}
	return refusal
}

// payer is the project to charge for a request, or "" for the credentials' own.
func (c *Client) payer(req Request) string {
	if !c.config.UserProjectOverride {
		return ""
	}
	var own string
	if parts := strings.Split(req.Name, "/"); len(parts) > 1 && parts[0] == "projects" && parts[1] != "-" {
		own = parts[1]
	}
	return cmp.Or(c.config.BillingProject, req.Project, own)
}

func decode(answer []byte, req Request, out any) error {
	if out == nil || len(answer) == 0 {
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(answer))
	decoder.UseNumber()
	if err := decoder.Decode(out); err != nil {
		return fmt.Errorf("the answer about %s is not the JSON that was expected: %w", req.Name, err)
	}
	return nil
}
