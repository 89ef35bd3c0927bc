package sim

import (
	"net/http"
	"strings"
	"time"
)

// armHost is the only host whose reads come out of a bucket.
const armHost = "management.azure.com"

// refillTime is how long an empty bucket takes to fill: ARM's holds 250 reads, and gains 25 a second.
const refillTime = 10 * time.Second

// reader is whom a bucket belongs to. The subscription is empty for reads of the tenant.
type reader struct{ principal, subscription string }

// buckets holds, for each reader, the time at which its bucket will be full again.
type buckets map[reader]time.Time

// take draws one read from the caller's bucket, or refuses the call if that is
// empty. A refused call draws nothing. Calls that are not reads of ARM pass.
func (b buckets) take(c *Call) *Error {
	if c.Faults.Bucket == 0 || c.Host != armHost || c.Method != http.MethodGet && c.Method != http.MethodHead {
		return nil
	}
	who := reader{principal: c.Token.Principal}
	if rest, ok := strings.CutPrefix(strings.ToLower(c.Path), "/subscriptions/"); ok {
		who.subscription, _, _ = strings.Cut(rest, "/")
	}
	full := b[who]
	if full.Before(c.Now) {
		full = c.Now
	}
	full = full.Add(refillTime / time.Duration(c.Faults.Bucket))
	if full.Sub(c.Now) > refillTime {
		err := Errorf(http.StatusTooManyRequests, "", "Too many reads of this subscription (a fault switched on in the sandbox).")
		err.Header = RetryAfter(c.Faults.RetryAfter)
		return err
	}
	b[who] = full
	return nil
}
