// Package recording reads HTTP traffic that other projects recorded against the
// real clouds: go-vcr cassettes, and Config Connector's _http.log files.
package recording

import (
	"fmt"
	"net/http"
	"os"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Exchange is one request and the answer that it got.
type Exchange struct {
	Method, URL, Body string

	Status int
	Header http.Header
	Answer string
}

// OK reports whether the answer is a success.
func (e Exchange) OK() bool {
	return e.Status >= http.StatusOK && e.Status < http.StatusMultipleChoices
}

// ReadCassette gives the exchanges of a go-vcr cassette, of version 1 or 2, in their order.
// YAML that is no cassette has none.
func ReadCassette(path string) ([]Exchange, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var cassette struct {
		Interactions []struct {
			Request  struct{ Method, URL, Body string }
			Response struct {
				Code    int
				Headers http.Header
				Body    string
			}
		}
	}
	if err := yaml.Unmarshal(data, &cassette); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	var exchanges []Exchange
	for _, i := range cassette.Interactions {
		exchanges = append(exchanges, Exchange{
			Method: i.Request.Method, URL: i.Request.URL, Body: i.Request.Body,
			Status: i.Response.Code, Header: i.Response.Headers, Answer: i.Response.Body,
		})
	}
	return exchanges, nil
}

// ReadHTTPLog gives the HTTP exchanges of an _http.log file, in their order, without
// their headers. It leaves out gRPC calls. Placeholders such as ${projectId} stay as they are.
func ReadHTTPLog(path string) ([]Exchange, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var exchanges []Exchange
	for entry := range strings.SplitSeq(string(data), "\n---\n") {
		if e, ok := parseLogEntry(entry); ok {
			exchanges = append(exchanges, e)
		}
	}
	return exchanges, nil
}

// parseLogEntry reads paragraphs: the request's head, its body, the answer's head, its body.
func parseLogEntry(entry string) (Exchange, bool) {
	paragraphs := strings.Split(strings.TrimSpace(entry), "\n\n")
	requestLine, _, _ := strings.Cut(paragraphs[0], "\n")
	method, url, _ := strings.Cut(requestLine, " ")
	if !strings.HasPrefix(url, "https://") {
		return Exchange{}, false
	}
	for i := 1; i < len(paragraphs); i++ {
		code, _, _ := strings.Cut(strings.TrimSpace(paragraphs[i]), " ")
		if status, err := strconv.Atoi(code); err == nil {
			return Exchange{
				Method: method, URL: url, Body: strings.TrimSpace(strings.Join(paragraphs[1:i], "\n\n")),
				Status: status, Answer: strings.Join(paragraphs[i+1:], "\n\n"),
			}, true
		}
	}
	return Exchange{}, false
}
