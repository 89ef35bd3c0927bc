package main

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"

	"github.com/tenon-iac/tenon/bench/internal/recording"
	"github.com/tenon-iac/tenon/internal/sandbox"
	"github.com/tenon-iac/tenon/internal/sandbox/sim"
)

// purpose is what the replay does with an exchange.
type purpose int

const (
	// skipped exchanges are not sent: other hosts, polls, and writes that the cloud refused.
	skipped purpose = iota
	// setUp exchanges are sent and not counted.
	setUp
	read
	write
)

// dialect is what differs between the two projects' recordings. One serves one recording.
type dialect interface {
	token() string
	purposeOf(i int) purpose
	// translate puts the sandbox's names and IDs in the place of the recording's.
	translate(text string) string
	// learn notes the IDs that the sandbox chose in its answer to an exchange.
	learn(i int, answer any)
	// typeOf groups the report's lines.
	typeOf(e recording.Exchange) string
}

// session is the replay of one recording.
type session struct {
	dialect
	path  string
	world http.Handler
	score *score
	// counted holds the writes so far: a controller sends the same one again and again.
	counted map[string]bool
	// settled holds the latest read of each path, since earlier ones show unfinished objects.
	settled map[string]comparison
	// deleted lists the paths that the cloud may show for a while, and the sandbox does not.
	deleted []string
}

func replay(ctx context.Context, path string, exchanges []recording.Exchange, d dialect, outside *sim.Configuration, total *score) (err error) {
	if len(exchanges) == 0 {
		return nil
	}
	box, err := sandbox.Start(ctx, sandbox.Options{})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, box.Close()) }()
	box.World.Declare(path, outside)
	s := session{dialect: d, path: path, world: box.World, score: total, counted: map[string]bool{}, settled: map[string]comparison{}}
	for i, e := range exchanges {
		if err := s.play(ctx, i, e); err != nil {
			return err
		}
	}
	total.recordings++
	for _, c := range s.settled {
		total.addRead(c)
	}
	return nil
}

func (s *session) play(ctx context.Context, i int, e recording.Exchange) error {
	purpose := s.purposeOf(i)
	if purpose == skipped {
		return nil
	}
	e.URL, e.Body = s.translate(e.URL), s.translate(e.Body)
	request, err := http.NewRequestWithContext(ctx, e.Method, e.URL, strings.NewReader(e.Body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+s.token())
	request.Header.Set("Content-Type", "application/json")
	reply := httptest.NewRecorder()
	s.world.ServeHTTP(reply, request)
	took := reply.Code < http.StatusMultipleChoices
	var answer any
	if took {
		answer = decode(reply.Body.String())
		s.learn(i, answer)
	}

	object := strings.ToLower(request.URL.Host+request.URL.Path) + "/"
	switch {
	case e.Method == http.MethodDelete:
		s.deleted = append(s.deleted, object)
	case purpose != read:
		s.deleted = slices.DeleteFunc(s.deleted, func(gone string) bool { return gone == object })
	}
	sent := e.Method + e.URL + e.Body
	switch {
	case purpose == read && !slices.ContainsFunc(s.deleted, func(gone string) bool { return strings.HasPrefix(object, gone) }):
		s.settled[object] = compare(s.typeOf(e), decode(s.translate(e.Answer)), answer)
	case purpose == write && !s.counted[sent]:
		s.counted[sent] = true
		s.score.addWrite(e.Method, took)
		if !took {
			s.score.refusals = append(s.score.refusals, refusal{s.path, s.typeOf(e), e, reply.Code, reply.Body.String()})
		}
	}
	return nil
}

// decode gives nil for what is not JSON.
func decode(text string) any {
	var document any
	_ = json.Unmarshal([]byte(text), &document)
	return document
}
