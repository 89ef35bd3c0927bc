package azure

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/tenon-iac/tenon/internal/sandbox/sim"
)

const (
	copySource = "X-Ms-Copy-Source"
	// foreignSource marks a copy of something that the sandbox does not have.
	foreignSource = "Tenon-Foreign-Source"
)

// blobHeaders are set with the prefix X-Ms-Blob-, and read without it.
var blobHeaders = []string{"Cache-Control", "Content-Disposition", "Content-Encoding", "Content-Language"}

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
	// Type is empty for a block blob. The pages of a page blob are not kept.
	Type string `json:"type,omitempty"`
	Tier string `json:"tier,omitempty"`
	// Headers are the further ones that a read answers with.
	Headers map[string]string `json:"headers,omitempty"`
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
	case r.Method == http.MethodGet && part == "" && (b.Type == "PageBlob" || b.Headers[foreignSource] != ""):
	case r.reading() && (part == "" || part == "metadata"):
		return r.readBlob(b, part == ""), nil
	case r.Method == http.MethodDelete && part == "":
		return r.deleteBlob(b)
	case r.Method != http.MethodPut:
	case part == "" && r.Header.Get(copySource) != "":
		return r.copyBlob(b)
	case part == "":
		b.Type, b.Tier = r.Header.Get("X-Ms-Blob-Type"), r.Header.Get("X-Ms-Access-Tier")
		b.Headers = r.contentHeaders("X-Ms-Blob-", blobHeaders...)
		if scope := r.Header.Get("X-Ms-Encryption-Scope"); scope != "" {
			b.Headers["X-Ms-Encryption-Scope"] = scope
		}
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
		kept := maps.Clone(b.Headers)
		maps.DeleteFunc(kept, func(name, _ string) bool { return !strings.HasPrefix(name, "X-Ms-") && name != foreignSource })
		b.Headers = r.contentHeaders("X-Ms-Blob-", blobHeaders...)
		maps.Copy(b.Headers, kept)
		return r.changeBlob(b, http.StatusOK), nil
	case part == "tier":
		b.Tier = r.Header.Get("X-Ms-Access-Tier")
		return r.changeBlob(b, http.StatusOK), nil
	case part == "page" && b.Type == "PageBlob":
		return r.changeBlob(b, http.StatusCreated), nil
	case part == "appendblock" && b.Type == "AppendBlob":
		r.Put(key, append(b.content, r.Body...))
		return r.changeBlob(b, http.StatusCreated), nil
	case part == "snapshot":
		return r.snapshotBlob(*b), nil
	}
	return sim.Reply{}, r.Unimplemented()
}

// copyBlob copies at once. A source outside the sandbox is taken to exist, and
// gives a blob whose content cannot be read.
func (r *request) copyBlob(b *storedBlob) (sim.Reply, error) {
	from, err := url.Parse(r.Header.Get(copySource))
	if err != nil {
		return sim.Reply{}, badRequest("InvalidHeaderValue", "The source of the copy is not a valid URL.")
	}
	source := storedBlob{Headers: map[string]string{}}
	if account := r.storageAccountAt(sim.RealHost(from.Host)); account != nil && !r.isAssumed(account.id()) {
		container, name, _ := strings.Cut(strings.TrimPrefix(from.Path, "/"), "/")
		source.key = blobsKey(containerID(account, container)) + "/" + url.PathEscape(name)
		if !r.Get(source.key, &source.content) {
			return sim.Reply{}, notFound("CannotVerifyCopySource", "The source of the copy does not exist.")
		}
		r.Get(source.propertiesKey(), &source)
	} else {
		source.Headers[foreignSource] = "true"
	}
	source.key, source.Lease, source.Metadata = b.key, b.Lease, metadataOf(r.Header)
	source.Headers[copySource], source.Headers["X-Ms-Copy-Status"] = from.String(), "success"
	r.Put(b.key, append([]byte{}, source.content...))
	reply := r.changeBlob(&source, http.StatusAccepted)
	reply.Header.Set("X-Ms-Copy-Status", "success")
	return reply, nil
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
	header.Set("X-Ms-Blob-Type", cmp.Or(b.Type, "BlockBlob"))
	if cmp.Or(b.Type, "BlockBlob") == "BlockBlob" {
		header.Set("X-Ms-Access-Tier", cmp.Or(b.Tier, "Hot"))
	}
	for name, value := range b.Headers {
		header.Set(name, value)
	}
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
