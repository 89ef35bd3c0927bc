package sim

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// Faults are the troubles of a real cloud. The zero value has none.
type Faults struct {
	// Seed chooses which requests are throttled or fail.
	Seed uint64
	// Throttle is the share of requests answered with 429.
	Throttle float64
	// Errors is the share of requests answered with a passing 500 or 503.
	Errors float64
	// RetryAfter is the wait that a throttled client is told to keep.
	RetryAfter time.Duration
	// Slow is how long each long operation runs.
	Slow time.Duration
	// Lag is how long a new principal stays unknown to other services.
	Lag time.Duration
	// Page, if positive, is the most items that one page of a list holds.
	Page int
	// Stale is how long after a write every second read misses it, for the types
	// that the real clouds read from replicas.
	Stale time.Duration
	// Sparse makes new storage accounts like old ones, whose answers leave out
	// the settings that nobody has set.
	Sparse bool
	// Latency is the time of a round trip to the cloud.
	Latency time.Duration
	// Bucket, if positive, is how many reads ARM allows in a burst. It then allows a tenth of that each second.
	Bucket int
}

// ParseFaults reads a list such as "throttle,lag=5s,seed=7". A bare name takes
// a default, and "all" stands for every fault but stale, sparse, latency and bucket.
func ParseFaults(spec string) (Faults, error) {
	f := Faults{RetryAfter: time.Second}
	defaults := map[string]string{"throttle": "0.1", "errors": "0.05", "slow": "1s", "lag": "2s", "page": "2"}
	for item := range strings.SplitSeq(spec, ",") {
		name, value, given := strings.Cut(strings.TrimSpace(item), "=")
		var err error
		switch {
		case name == "" && !given:
		case name == "all" && !given:
			for name, value := range defaults {
				err = errors.Join(err, f.set(name, value))
			}
		case name == "stale" && !given:
			f.Stale = 2 * time.Second
		case name == "sparse" && !given:
			f.Sparse = true
		case given:
			err = f.set(name, value)
		case name == "latency":
			f.Latency = 100 * time.Millisecond
		case name == "bucket":
			f.Bucket = 250
		default:
			err = f.set(name, defaults[name])
		}
		if err != nil {
			return Faults{}, fmt.Errorf("sandbox fault %q: %w", item, err)
		}
	}
	return f, nil
}

func (f *Faults) set(name, value string) (err error) {
	switch name {
	case "throttle":
		f.Throttle, err = parseShare(value)
	case "errors":
		f.Errors, err = parseShare(value)
	case "slow":
		f.Slow, err = parseWait(value)
	case "lag":
		f.Lag, err = parseWait(value)
	case "stale":
		f.Stale, err = parseWait(value)
	case "retry-after":
		f.RetryAfter, err = parseWait(value)
	case "page":
		f.Page, err = parseCount(value)
	case "latency":
		f.Latency, err = parseWait(value)
	case "bucket":
		f.Bucket, err = parseCount(value)
	case "seed":
		if f.Seed, err = strconv.ParseUint(value, 10, 64); err != nil {
			err = errors.New("give a whole number, such as 7")
		}
	default:
		err = errors.New("the choices are all, throttle, errors, slow, lag, page, stale, sparse, latency, bucket, retry-after and seed")
	}
	return err
}

func parseShare(s string) (float64, error) {
	if share, err := strconv.ParseFloat(s, 64); err == nil && share >= 0 && share <= 1 {
		return share, nil
	}
	return 0, errors.New("give a share from 0 to 1, such as 0.1")
}

func parseCount(s string) (int, error) {
	if n, err := strconv.Atoi(s); err == nil && n > 0 {
		return n, nil
	}
	return 0, errors.New("give a positive whole number, such as 2")
}

func parseWait(s string) (time.Duration, error) {
	if d, err := time.ParseDuration(s); err == nil && d >= 0 {
		return d, nil
	}
	return 0, errors.New("give a duration, such as 500ms or 2s")
}

// maxFaultRun keeps faults passing: a client that tries three times gets through.
const maxFaultRun = 2

// attempts counts the requests with one method and URL.
type attempts struct{ total, faultRun int }

// strike decides whether a request fails before it is handled. The choice
// depends on the request and its repeats, not on how clients interleave.
func (f Faults) strike(request string, seen *attempts) *Error {
	seen.total++
	sum := sha256.Sum256(fmt.Appendf(nil, "%d %d %s", f.Seed, seen.total, request))
	draw := float64(binary.BigEndian.Uint32(sum[:])) / (math.MaxUint32 + 1)
	if seen.faultRun >= maxFaultRun || draw >= f.Throttle+f.Errors {
		seen.faultRun = 0
		return nil
	}
	seen.faultRun++
	switch {
	case draw < f.Throttle:
		err := Errorf(http.StatusTooManyRequests, "", "Too many requests (a fault switched on in the sandbox).")
		err.Header = RetryAfter(f.RetryAfter)
		return err
	case sum[4]%2 == 0:
		return Errorf(http.StatusInternalServerError, "", "Internal error (a fault switched on in the sandbox).")
	default:
		return Errorf(http.StatusServiceUnavailable, "", "The service is unavailable (a fault switched on in the sandbox).")
	}
}

// RetryAfter is the header that asks a client to wait for d: in whole seconds,
// rounded down, and exactly for the clients that read milliseconds.
func RetryAfter(d time.Duration) http.Header {
	return http.Header{
		"Retry-After":    {strconv.Itoa(int(d / time.Second))},
		"Retry-After-Ms": {strconv.FormatInt(max(d.Milliseconds(), 1), 10)},
	}
}
