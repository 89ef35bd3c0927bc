package azure

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/tenon-iac/tenon/internal/sandbox/sim"
)

// storedBlob is one blob. Its content is the document under its key, and the
// rest lies below that, so that a lease does not store the content again.
type storedBlob struct {
	key     string
	content []byte

	ContentType string    `json:"contentType,omitempty"`
	ContentMD5  string    `json:"contentMD5,omitempty"`
	Metadata    doc       `json:"metadata,omitempty"`
	Etag        string    `json:"etag,omitempty"`
	Modified    time.Time `json:"modified,omitzero"`
	Lease       lease     `json:"lease,omitzero"`
}

func (b *storedBlob) propertiesKey() string { return b.key + "/properties" }

func snapshotsKey(blob string) string { return blob + "/snapshots" }

// serveBlob serves an authorized call on the blob under key.
func (r *request) serveBlob(key string) (sim.Reply, error) {
	if at := r.Query.Get("snapshot"); at != "" {
		if r.Method == http.MethodPut {
			return sim.Reply{}, badRequest("InvalidQueryParameterValue", "A snapshot cannot be changed.")
		}
		key = snapshotsKey(key) + "/" + sim.StableUUID(at)
	}
	b := &storedBlob{key: key}
	exists := r.Get(key, &b.content)
	r.Get(b.propertiesKey(), b)
	part := r.Query.Get("comp")
	uploading := r.Method == http.MethodPut && part == ""
	match := r.Header.Get("If-Match")
	switch {
	case !exists && !uploading:
		return sim.Reply{}, notFound("BlobNotFound", "The specified blob does not exist.")
	case exists && uploading && r.Header.Get("If-None-Match") == "*":
		return sim.Reply{}, conflict("BlobAlreadyExists", "The specified blob already exists.")
	case match != "" && (!exists || match != "*" && match != b.Etag):
		return sim.Reply{}, sim.Errorf(http.StatusPreconditionFailed, "ConditionNotMet", "The condition specified using HTTP conditional header(s) is not met.")
	case r.Method == http.MethodPut && part == "lease":
		return r.serveLease(b)
	}
	if err := r.checkLease(b.Lease, !r.reading() && part != "snapshot"); err != nil {
		return sim.Reply{}, err
	}
	switch {
	case r.reading() && (part == "" || part == "metadata"):
		return r.readBlob(b, part == ""), nil
	case r.Method == http.MethodDelete && part == "":
		return r.deleteBlob(b)
	case r.Method != http.MethodPut:
	case part == "":
		b.ContentType = cmp.Or(r.Header.Get("X-Ms-Blob-Content-Type"), r.Header.Get("Content-Type"))
		b.ContentMD5 = cmp.Or(r.Header.Get("X-Ms-Blob-Content-Md5"), r.Header.Get("Content-Md5"))
		b.Metadata = metadataOf(r.Header)
		r.Put(key, append([]byte{}, r.Body...))
		return r.changeBlob(b, http.StatusCreated), nil
	case part == "metadata":
		b.Metadata = metadataOf(r.Header)
		return r.changeBlob(b, http.StatusOK), nil
	case part == "properties":
		b.ContentType = r.Header.Get("X-Ms-Blob-Content-Type")
		b.ContentMD5 = r.Header.Get("X-Ms-Blob-Content-Md5")
		return r.changeBlob(b, http.StatusOK), nil
	case part == "snapshot":
		return r.snapshotBlob(*b), nil
	}
	return sim.Reply{}, r.Unimplemented()
}

// changeBlob stores a blob's properties as a new version.
func (r *request) changeBlob(b *storedBlob, status int) sim.Reply {
	b.Etag = fmt.Sprintf(`"0x8D%013X"`, r.Next("azure-blob"))
	b.Modified = r.Now
	r.Put(b.propertiesKey(), b)
	return sim.Reply{Status: status, Header: b.version()}
}

func (b *storedBlob) version() http.Header {
	return http.Header{"Etag": {b.Etag}, "Last-Modified": {b.Modified.Format(http.TimeFormat)}}
}

func (r *request) readBlob(b *storedBlob, withContent bool) sim.Reply {
	header := b.version()
	for name := range b.Metadata {
		value, _ := b.Metadata[name].(string)
		header.Set(metadataHeader+name, value)
	}
	if !withContent {
		return sim.Reply{Header: header}
	}
	header.Set("Content-Type", cmp.Or(b.ContentType, "application/octet-stream"))
	header.Set("Content-Length", strconv.Itoa(len(b.content)))
	header.Set("X-Ms-Blob-Type", "BlockBlob")
	if b.ContentMD5 != "" {
		header.Set("Content-Md5", b.ContentMD5)
	}
	b.Lease.describe(header, r.Now)
	return sim.Reply{Header: header, Body: b.content}
}

func (r *request) snapshotBlob(b storedBlob) sim.Reply {
	// The counter tells apart the snapshots of a stopped clock.
	at := fmt.Sprintf("%s.%07dZ", r.Now.Format("2006-01-02T15:04:05"), r.Next("azure-blob")%1e7)
	b.key = snapshotsKey(b.key) + "/" + sim.StableUUID(at)
	b.Lease = lease{}
	r.Put(b.key, b.content)
	r.Put(b.propertiesKey(), b)
	header := b.version()
	header.Set("X-Ms-Snapshot", at)
	return sim.Reply{Status: http.StatusCreated, Header: header}
}

func (r *request) deleteBlob(b *storedBlob) (sim.Reply, error) {
	switch snapshots := r.Header.Get("X-Ms-Delete-Snapshots"); {
	case snapshots == "only":
		r.DeleteTree(snapshotsKey(b.key))
	case snapshots == "" && len(r.Children(snapshotsKey(b.key))) > 0:
		return sim.Reply{}, conflict("SnapshotsPresent", "This operation is not permitted because the blob has snapshots.")
	default:
		r.DeleteTree(b.key)
	}
	return sim.Reply{Status: http.StatusAccepted}, nil
}
