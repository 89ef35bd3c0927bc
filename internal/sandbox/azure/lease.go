package azure

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/tenon-iac/tenon/internal/sandbox/sim"
)

const (
	leaseHeader    = "X-Ms-Lease-Id"
	proposedHeader = "X-Ms-Proposed-Lease-Id"
)

// lease is the lock on a blob, with which the azurerm backends lock a state.
// The zero value is no lease.
type lease struct {
	ID string `json:"id"`
	// Seconds is how long it lasts from Since, or -1 for no end.
	Seconds int       `json:"seconds"`
	Since   time.Time `json:"since"`
}

func (l lease) held(now time.Time) bool {
	return l.ID != "" && (l.Seconds < 0 || now.Before(l.Since.Add(time.Duration(l.Seconds)*time.Second)))
}

func (l lease) describe(header http.Header, now time.Time) {
	status, state := "unlocked", "available"
	switch {
	case l.held(now):
		status, state = "locked", "leased"
		header.Set("X-Ms-Lease-Duration", "fixed")
		if l.Seconds < 0 {
			header.Set("X-Ms-Lease-Duration", "infinite")
		}
	case l.ID != "":
		state = "expired"
	}
	header.Set("X-Ms-Lease-Status", status)
	header.Set("X-Ms-Lease-State", state)
}

// checkLease refuses a call that names another lease than the blob's, and a
// change to a leased blob that names none.
func (r *request) checkLease(l lease, changes bool) error {
	given := r.Header.Get(leaseHeader)
	switch {
	case given == "" && changes && l.held(r.Now):
		return sim.Errorf(http.StatusPreconditionFailed, "LeaseIdMissing", "There is currently a lease on the blob and no lease ID was specified in the request.")
	case given == "":
		return nil
	case !l.held(r.Now):
		return sim.Errorf(http.StatusPreconditionFailed, "LeaseNotPresentWithBlobOperation", "There is currently no lease on the blob.")
	case !strings.EqualFold(given, l.ID):
		return sim.Errorf(http.StatusPreconditionFailed, "LeaseIdMismatchWithBlobOperation", "The lease ID specified did not match the lease ID for the blob.")
	}
	return nil
}

// serveLease serves Lease Blob. A break takes effect at once.
func (r *request) serveLease(b *storedBlob) (sim.Reply, error) {
	reply := sim.Reply{Header: b.version()}
	proposed := r.Header.Get(proposedHeader)
	switch action := strings.ToLower(r.Header.Get("X-Ms-Lease-Action")); {
	case action == "acquire":
		seconds, err := strconv.Atoi(r.Header.Get("X-Ms-Lease-Duration"))
		if err != nil || seconds != -1 && (seconds < 15 || seconds > 60) {
			return sim.Reply{}, badRequest("InvalidHeaderValue", "x-ms-lease-duration must be -1, or from 15 to 60.")
		}
		if b.Lease.held(r.Now) && !strings.EqualFold(proposed, b.Lease.ID) {
			return sim.Reply{}, conflict("LeaseAlreadyPresent", "There is already a lease present.")
		}
		b.Lease = lease{ID: cmp.Or(proposed, sim.StableUUID(b.key+r.Now.String())), Seconds: seconds, Since: r.Now}
		reply.Status = http.StatusCreated
	case b.Lease.ID == "":
		return sim.Reply{}, conflict("LeaseNotPresentWithLeaseOperation", "There is currently no lease on the blob.")
	case action == "break":
		b.Lease = lease{}
		reply.Status = http.StatusAccepted
		reply.Header.Set("X-Ms-Lease-Time", "0")
	case !strings.EqualFold(r.Header.Get(leaseHeader), b.Lease.ID):
		return sim.Reply{}, conflict("LeaseIdMismatchWithLeaseOperation", "The lease ID specified did not match the lease ID for the blob.")
	case action == "release":
		b.Lease = lease{}
	case action == "renew":
		b.Lease.Since = r.Now
	case action == "change" && proposed != "":
		b.Lease.ID = proposed
	default:
		return sim.Reply{}, badRequest("InvalidHeaderValue", "x-ms-lease-action must be acquire, renew, release, break, or change with a proposed ID.")
	}
	if b.Lease.ID != "" {
		reply.Header.Set(leaseHeader, b.Lease.ID)
	}
	r.Put(b.propertiesKey(), b)
	return reply, nil
}
